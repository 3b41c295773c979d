//! Turns a process's events into the turns of a transcript.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::flood::Size;
use super::runaways::{DeadEnd, Place, Runaways};
use super::{Ending, Event, Exit, Limit, Plan, Process, Reply, Room, Transcript, Turn, Typist};
use crate::limits::Limits;
use crate::text;

/// How much of a flood is kept. How far it really got depends on the machine's speed.
const FLOOD: Size = Size { lines: 12_000, bytes: 2 * 1024 * 1024 };
const MOST_DRAWS: usize = 2000;

/// The turns so far, whatever kind of program makes them.
pub struct Record<'a> {
    plan: &'a Plan,
    most_inputs: usize,
    turns: Vec<Turn>,
    current: Turn,
    printed: Vec<u8>,
    lines: usize,
    /// How often this turn has been found long, but unlike the flood of an earlier run.
    flood_tests_passed: usize,
    draws: usize,
}

impl<'a> Record<'a> {
    pub fn new(plan: &'a Plan, most_inputs: u32) -> Self {
        Self {
            plan,
            most_inputs: most_inputs as usize,
            turns: Vec::new(),
            current: Turn::default(),
            printed: Vec::new(),
            lines: 0,
            flood_tests_passed: 0,
            draws: 0,
        }
    }

    /// Says whether the plan has now seen enough.
    pub fn print(&mut self, bytes: &[u8]) -> bool {
        self.lines += bytes.iter().filter(|byte| **byte == b'\n').count();
        self.printed.extend_from_slice(bytes);
        let enough = self.plan.stop_after_lines.filter(|most| self.lines >= *most);
        enough.inspect(|&lines| self.keep(Size { lines, bytes: usize::MAX })).is_some()
    }

    pub fn draw(&mut self, draw: crate::reference::Draw) {
        self.draws += 1;
        self.current.draws.extend((self.draws <= MOST_DRAWS).then_some(draw));
    }

    pub fn seed(&mut self) {
        self.current.seeds += 1;
    }

    /// The start of what this turn has printed.
    fn start(&self, most: Size) -> &[u8] {
        let lines = self.printed.split_inclusive(|byte| *byte == b'\n').take(most.lines);
        &self.printed[..most.bytes.min(lines.map(<[u8]>::len).sum())]
    }

    fn keep(&mut self, most: Size) {
        self.printed.truncate(self.start(most).len());
    }

    fn close_turn(&mut self) {
        self.current.output = text::utf8_or_windows(&std::mem::take(&mut self.printed));
        (self.lines, self.flood_tests_passed) = (0, 0);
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
            self.keep(FLOOD);
            // How often a runaway drew is a matter of speed too.
            self.current.draws.truncate(100);
            self.current.seeds = self.current.seeds.min(100);
        }
        if self.turns.last().is_none_or(|turn| turn.typed.is_some()) {
            self.close_turn();
        }
        Transcript { turns: self.turns, ending, files }
    }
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
    record: Record<'a>,
    /// The steering code's account of a crash: tab-separated fields.
    pub crash: Option<String>,
    runaways: &'a Runaways,
    /// Added to the patience at a dead end, for what the language itself computes.
    pub overhead: Duration,
    /// Whether the steering code needs telling when a line is typed.
    pub tells_lines: bool,
}

impl<'a> Dialogue<'a> {
    /// Lays out the plan's files in an empty room.
    pub fn prepare(
        room: &Room,
        plan: &'a Plan,
        limits: &Limits,
        runaways: &'a Runaways,
    ) -> Result<Self> {
        room.clear()?;
        for (name, content) in &plan.files {
            room.put(name, content)?;
        }
        let record = Record::new(plan, limits.inputs);
        Ok(Self { record, crash: None, runaways, overhead: Duration::ZERO, tells_lines: false })
    }

    pub fn hold(&mut self, process: &mut Process, typist: &mut Typist<'_>) -> Result<Close> {
        loop {
            process.stands_at(self.dead_end());
            let event = process.next_event()?;
            let done = self.read_notes(&mut process.notes);
            let seen_enough = self.record.print(&process.output);
            process.output.clear();
            let flood = self.cut_another_flood().then_some(Ending::Limit(Limit::Output));
            if let Some(ending) = flood.or(seen_enough.then_some(Ending::Stopped)) {
                process.hear_notes()?;
                self.read_notes(&mut process.notes);
                return Ok(Close::Cut(ending));
            }
            match event {
                Event::Progress if done => return Ok(Close::Done),
                Event::Progress => {}
                Event::Ended(exit) => return Ok(Close::Ended(exit)),
                Event::Limit(limit) => return Ok(Close::Cut(Ending::Limit(limit))),
                Event::Reading { keys } => {
                    let mut line = match self.record.ask(keys, typist)? {
                        Ok(line) => line,
                        Err(ending) => return Ok(Close::Asking(ending)),
                    };
                    if !keys || line.is_empty() {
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

    fn dead_end(&self) -> Option<DeadEnd> {
        let Record { plan, turns, printed, .. } = &self.record;
        let mut found = self.runaways.dead_end(plan, || Place::after(turns.last(), printed))?;
        if found.limit != Limit::Wall {
            found.patience += self.overhead;
        }
        Some(found)
    }

    /// Says whether this turn has printed more than a program that has flooded before may.
    fn cut_another_flood(&mut self) -> bool {
        let record = &mut self.record;
        for test in self.runaways.flood_tests(record.plan).iter().skip(record.flood_tests_passed) {
            if record.lines <= test.size.lines && record.printed.len() <= test.size.bytes {
                break;
            }
            let allowed = record.start(test.size);
            if allowed.len() == record.printed.len() {
                break;
            }
            if test.finds_flood_in(allowed) {
                record.keep(test.size);
                return true;
            }
            record.flood_tests_passed += 1;
        }
        false
    }

    /// Takes the whole lines from `notes`, and says whether one was `done`.
    fn read_notes(&mut self, notes: &mut Vec<u8>) -> bool {
        let whole = notes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        let mut done = false;
        for note in String::from_utf8_lossy(notes.drain(..whole).as_slice()).lines() {
            match note.split_once(' ').unwrap_or((note, "")) {
                ("draw", draw) => draw.parse().into_iter().for_each(|draw| self.record.draw(draw)),
                ("seed", _) => self.record.seed(),
                ("crash", account) => drop(self.crash.get_or_insert_with(|| account.to_owned())),
                ("done", _) => done = true,
                _ => {}
            }
        }
        done
    }

    /// The end of what it printed, where a C++ library leaves its last words.
    pub fn last_output(&mut self) -> &mut Vec<u8> {
        &mut self.record.printed
    }

    pub fn finish(self, room: &Room, ending: Ending) -> Transcript {
        let read = |name: &String| Some((name.clone(), text::decode(&room.take(name)?)));
        let files = self.record.plan.collect.iter().filter_map(read).collect();
        self.record.finish(ending, files)
    }
}
