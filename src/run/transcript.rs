//! What a run asks of a program, and what came of it.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::reference::Draw;

/// Everything that decides a run, apart from what is typed.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub args: Vec<String>,
    /// What its random calls return, in a cycle. Empty leaves the program its own randomness.
    pub draws: Vec<Draw>,
    /// Picks the pinned clock, process id and entropy. Different numbers start years apart.
    pub start: u32,
    /// Text files laid out in its folder.
    pub files: BTreeMap<String, String>,
    /// Files to read back when it has ended.
    pub collect: Vec<String>,
    /// Stop it once one turn's output has this many lines; the output is cut there.
    pub stop_after_lines: Option<usize>,
    pub stakes: Stakes,
    /// The most lines that the reference prints in one turn.
    pub expected_lines: usize,
}

/// What meeting a limit in a run would cost. The less, the sooner a runaway is cut off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stakes {
    /// Nothing, though the program may yet prove correct.
    #[default]
    Probe,
    /// It would fail `finishes`.
    Decisive,
    /// It has failed `finishes` already.
    Lost,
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
    /// cannot be steered, such as `mt19937`, leaves none.
    pub draws: Vec<Draw>,
    /// How often it seeded or made a generator during this turn.
    pub seeds: u32,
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
pub trait Subject {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript>;
}
