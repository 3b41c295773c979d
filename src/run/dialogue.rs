//! Turns a process's events into the turns of a transcript.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    Call, END_OF_INPUT, Ending, Event, Exit, Limit, Plan, Process, Reply, Sandbox, Transcript,
    Turn, Typist, refusal,
};
use crate::limits::Limits;
use crate::reference::Draw;
use crate::text;

/// How much of a flood is kept. How far it really got depends on the machine's speed.
const FLOOD_LINES: usize = 12_000;
const FLOOD_BYTES: usize = 2 * 1024 * 1024;
const MOST_DRAWS: usize = 2000;

/// The turns so far, whatever kind of program makes them.
pub struct Recorder<'a> {
    plan: &'a Plan,
    most_inputs: usize,
    turns: Vec<Turn>,
    current: Turn,
    printed: Vec<u8>,
    lines: usize,
    draws: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(plan: &'a Plan, most_inputs: u32) -> Self {
        Self {
            plan,
            most_inputs: most_inputs as usize,
            turns: Vec::new(),
            current: Turn::default(),
            printed: Vec::new(),
            lines: 0,
            draws: 0,
        }
    }

    /// Says whether the plan has now seen enough.
    pub fn print(&mut self, bytes: &[u8]) -> bool {
        self.lines += bytes.iter().filter(|byte| **byte == b'\n').count();
        self.printed.extend_from_slice(bytes);
        let enough = self.plan.stop_after_lines.filter(|most| self.lines >= *most);
        enough.inspect(|&lines| self.keep(lines)).is_some()
    }

    pub fn draw(&mut self, draw: Draw, call: Call) {
        self.draws += 1;
        if self.draws <= MOST_DRAWS {
            self.current.draws.push(draw);
            self.current.calls.push(call);
        }
    }

    pub fn seed(&mut self) {
        self.current.seeds += 1;
    }

    /// Cuts this turn's output after so many lines.
    fn keep(&mut self, lines: usize) {
        let kept = self.printed.split_inclusive(|byte| *byte == b'\n').take(lines);
        self.printed.truncate(kept.map(<[u8]>::len).sum());
    }

    fn close_turn(&mut self) {
        self.current.output = text::utf8_or_windows(&std::mem::take(&mut self.printed));
        self.lines = 0;
        self.turns.push(std::mem::take(&mut self.current));
    }

    /// The line to type at a read, or how the run ends instead.
    pub fn ask(&mut self, keys: bool, typist: &mut Typist<'_>) -> Result<Result<String, Ending>> {
        self.current.keys = keys;
        self.close_turn();
        if self.turns.len() > self.most_inputs {
            return Ok(Err(Ending::Limit(Limit::Inputs)));
        }
        Ok(match typist(&self.turns)? {
            Reply::Line(line) => {
                self.turns.last_mut().into_iter().for_each(|turn| turn.typed = Some(line.clone()));
                Ok(line)
            }
            Reply::Nothing => Err(Ending::Waiting),
            Reply::Stop => Err(Ending::Stopped),
        })
    }

    pub fn finish(mut self, ending: Ending, files: BTreeMap<String, String>) -> Transcript {
        if matches!(ending, Ending::Limit(_)) && ending != Ending::Limit(Limit::Inputs) {
            self.keep(FLOOD_LINES);
            self.printed.truncate(FLOOD_BYTES);
            // How often a runaway drew is a matter of speed too.
            self.current.draws.truncate(100);
            self.current.calls.truncate(100);
            self.current.seeds = self.current.seeds.min(100);
        }
        if self.turns.last().is_none_or(|turn| turn.typed.is_some()) {
            self.close_turn();
        }
        Transcript { turns: self.turns, ending, files, exit_code: 0, refusal: None }
    }
}

/// `K/N SITE BOUND`, where a bound of 0 is none.
fn noted_draw(fields: &str) -> Option<(Draw, Call)> {
    let mut fields = fields.split(' ');
    let (draw, site) = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let bound = fields.next()?.parse().ok().filter(|bound| *bound > 0);
    Some((draw, Call { site, bound }))
}

/// Why a dialogue ended.
pub enum Close {
    /// At a read, which is still open.
    Asking(Ending),
    /// While it was running.
    Cut(Ending),
    Ended(Exit),
    /// A resident process has finished this run.
    Done,
}

pub struct Dialogue<'a> {
    recorder: Recorder<'a>,
    /// The steering code's account of a crash: tab-separated fields.
    pub crash: Option<String>,
    /// Whether the steering code needs telling when a line is typed.
    pub tells_lines: bool,
    exit_code: Option<i32>,
    /// The first thing that the sandbox refused it.
    refusal: Option<String>,
    /// How often it has read since its input ended, if that has.
    reads_past_end: Option<usize>,
}

impl<'a> Dialogue<'a> {
    /// Lays out the plan's files in an empty sandbox.
    pub fn prepare(sandbox: &Sandbox, plan: &'a Plan, limits: &Limits) -> Result<Self> {
        sandbox.clear()?;
        for (name, content) in &plan.files {
            sandbox.put(name, content)?;
        }
        let recorder = Recorder::new(plan, limits.inputs);
        Ok(Self {
            recorder,
            crash: None,
            tells_lines: false,
            exit_code: None,
            refusal: None,
            reads_past_end: None,
        })
    }

    pub fn hold(&mut self, process: &mut Process, typist: &mut Typist<'_>) -> Result<Close> {
        loop {
            let event = process.next_event()?;
            self.refusal = self.refusal.take().or(process.refusal.take());
            let done = self.read_notes(&mut process.notes);
            let seen_enough = self.recorder.print(&process.output);
            process.output.clear();
            if seen_enough {
                process.hear_notes()?;
                self.read_notes(&mut process.notes);
                return Ok(Close::Cut(Ending::Stopped));
            }
            match event {
                Event::Progress if done => return Ok(Close::Done),
                Event::Progress => {}
                Event::Ended(exit) => {
                    if let Exit::Code(code) = exit {
                        self.exit_code.get_or_insert(code);
                    }
                    return Ok(Close::Ended(exit));
                }
                Event::Limit(limit) => return Ok(Close::Cut(Ending::Limit(limit))),
                Event::Reading { keys } => {
                    // As on a pipe, the end is for good.
                    if let Some(reads) = &mut self.reads_past_end {
                        *reads += 1;
                        if *reads > self.recorder.most_inputs {
                            return Ok(Close::Asking(Ending::Limit(Limit::Inputs)));
                        }
                        process.type_in(&[END_OF_INPUT as u8])?;
                        continue;
                    }
                    let mut line = match self.recorder.ask(keys, typist)? {
                        Ok(line) => line,
                        Err(ending) => return Ok(Close::Asking(ending)),
                    };
                    if line.ends_with(END_OF_INPUT) {
                        self.reads_past_end = Some(0);
                    } else if !keys || line.is_empty() {
                        line.push('\n');
                    }
                    if self.tells_lines {
                        process.tell(b".")?;
                    }
                    process.type_in(line.as_bytes())?;
                }
            }
        }
    }

    /// Takes the whole lines from `notes`, and says whether one was `done`.
    fn read_notes(&mut self, notes: &mut Vec<u8>) -> bool {
        let whole = notes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let mut done = false;
        for note in String::from_utf8_lossy(notes.drain(..whole).as_slice()).lines() {
            match note.split_once(' ').unwrap_or((note, "")) {
                ("draw", fields) => {
                    if let Some((draw, call)) = noted_draw(fields) {
                        self.recorder.draw(draw, call);
                    }
                }
                ("seed", _) => self.recorder.seed(),
                ("crash", account) => drop(self.crash.get_or_insert_with(|| account.to_owned())),
                ("exit", code) => self.exit_code = code.parse().ok().map(|code: i32| code & 0xff),
                ("refused", path) => drop(self.refusal.get_or_insert(format!("the file {path}"))),
                ("done", _) => done = true,
                _ => {}
            }
        }
        done
    }

    /// The end of what it printed, where a C++ library leaves its last words.
    pub fn last_output(&mut self) -> &mut Vec<u8> {
        &mut self.recorder.printed
    }

    pub fn finish(self, sandbox: &Sandbox, ending: Ending) -> Transcript {
        let read = |name: &String| Some((name.clone(), text::decode(&sandbox.take(name)?)));
        let files = self.recorder.plan.collect.iter().filter_map(read).collect();
        let exit_code = self.exit_code.filter(|_| ending == Ending::Exited).unwrap_or(0);
        let run = Transcript { exit_code, ..self.recorder.finish(ending, files) };
        let crash = match &run.ending {
            Ending::Crashed(how) => how,
            _ if exit_code != 0 => "",
            _ => return run,
        };
        let last_words = run.turns.last().map_or("", |turn| &turn.output);
        let told = || [crash, last_words].into_iter().find_map(refusal::told_in);
        Transcript { refusal: self.refusal.or_else(told), ..run }
    }
}
