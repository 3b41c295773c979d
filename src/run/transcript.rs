//! What a run asks of a program, and what came of it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::reference::Draw;

/// Ctrl-D. A typed line that ends in it has no newline, and every later read finds the end of input.
pub const END_OF_INPUT: char = '\u{4}';

/// Everything that decides a run, apart from what is typed.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub args: Vec<String>,
    /// The case whose call is made, in place of a run of the whole program.
    pub call: Option<String>,
    /// What it prints to standard error is dropped.
    pub mutes_errors: bool,
    /// What its random calls return, in a cycle. Empty leaves the program its own randomness.
    pub draws: Vec<Draw>,
    /// Picks the pinned clock, process id and entropy. Different numbers start years apart.
    pub start: u32,
    /// Other numbers give another process id and other entropy, on the same clock.
    pub entropy: u32,
    /// Random calls from these sites take nothing from `draws` and are not logged. They return their
    /// first outcome, until so many have done so that the program may be waiting for another.
    pub held_sites: Vec<u32>,
    /// Run it in a process that has served no other run.
    pub fresh: bool,
    /// Text files laid out in its folder.
    pub files: BTreeMap<String, String>,
    /// Files to read back when it has ended.
    pub collect: Vec<String>,
    /// Stop it once one turn's output has this many lines; the output is cut there.
    pub stop_after_lines: Option<usize>,
    /// It gets a tenth of the time, so a limit that it meets is no evidence of a fault.
    pub shortened: bool,
}

/// What a program printed up to one read, and the answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Standard output and error as printed, colour codes and all. Typed input is never echoed.
    pub output: String,
    /// `None` in the last turn.
    pub typed: Option<String>,
    /// It waits for single keys, as `getch` does, rather than for a line.
    pub keys: bool,
    /// What its random calls returned during this turn (the first 2,000 of a run). A generator that
    /// cannot be steered, such as NumPy's, leaves none.
    pub draws: Vec<Draw>,
    /// The call behind each of `draws`. Snapshots do not keep these.
    #[serde(skip)]
    pub calls: Vec<Call>,
    /// How often it seeded or made a generator during this turn.
    pub seeds: u32,
}

/// One random call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// The same in every run of one program for the same place in its code and the same callers.
    pub site: u32,
    /// How many outcomes it asked for, if it said: `rand()` and `random()` do not.
    pub bound: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Cpu,
    /// It sat idle without asking for input.
    Wall,
    Memory,
    Output,
    Inputs,
    Processes,
    Files,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// It ended by itself, with any exit code.
    Exited,
    /// A signal or an uncaught exception, told in plain words.
    Crashed(String),
    Limit(Limit),
    /// It wanted more input, and the typist had none.
    Waiting,
    /// labcheck had seen enough.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    /// Never empty.
    pub turns: Vec<Turn>,
    pub ending: Ending,
    /// Those of the plan's `collect` that it wrote.
    pub files: BTreeMap<String, String>,
    /// 0 unless it ended by itself.
    #[serde(default)]
    pub exit_code: i32,
    /// What the sandbox had refused it, if it then crashed or gave up with an exit code.
    #[serde(skip)]
    pub refusal: Option<String>,
}

/// A typist's answer to a program that is blocked on input.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    Line(String),
    /// Nothing is left to type: the run ends as `Waiting`.
    Nothing,
    /// The run ends as `Stopped`.
    Stop,
}

/// Gets the turns so far; the last holds the question.
pub type Typist<'a> = dyn FnMut(&[Turn]) -> Result<Reply> + 'a;

/// A program that can be run again and again. An error is labcheck's failure, never the program's.
pub trait Program {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript>;
}
