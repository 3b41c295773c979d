//! What a program's runs have shown of how it runs away, so that an endless loop is paid for once
//! and not in every run. docs/sandbox.md gives the rules.

use std::time::Duration;

use super::flood::{Flood, FloodTest, Size};
use super::{Budget, Ending, Limit, Plan, Stakes, Transcript, Turn};
use crate::limits::MB;

/// Enough for an interpreter to start on a slow machine.
const LEAST_CPU: Duration = Duration::from_millis(150);
const LEAST_MEMORY: u64 = 64 * MB;
const LEAST_TASKS: u32 = 16;
/// A later run may pause, or print, this many times as much as any before it did without harm.
pub const MARGIN: u32 = 3;
/// How much of the end of the output tells one place from another.
const LAST_BYTES: usize = 200;

/// The last thing on the screen, without its numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    line: String,
    /// What was typed there, until the program answers it. Another answer may take it elsewhere.
    typed: Option<String>,
}

impl Place {
    pub fn after(earlier: Option<&Turn>, printed: &[u8]) -> Self {
        let last_line = |text: &[u8]| {
            let line = tail(text).trim_ascii_end().rsplit(|byte| *byte == b'\n').next();
            shape(line.unwrap_or_default())
        };
        match (last_line(printed), earlier) {
            (line, Some(asked)) if line.is_empty() => {
                Self { line: last_line(asked.output.as_bytes()), typed: asked.typed.clone() }
            }
            (line, _) => Self { line, typed: None },
        }
    }

    /// The same, but perhaps for what was typed.
    fn is_like(&self, other: &Self) -> bool {
        self.line == other.line && self.typed.is_some() == other.typed.is_some()
    }

    fn at_the_end(turns: &[Turn]) -> Self {
        let mut latest = turns.iter().rev();
        let printed = latest.next().map_or("", |turn| &turn.output);
        Self::after(latest.next(), printed.as_bytes())
    }
}

pub fn tail(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(LAST_BYTES)..]
}

/// Its ASCII words and signs, with one `#` for each number.
pub fn shape(text: &[u8]) -> String {
    let signs = text.iter().filter(|byte| byte.is_ascii_graphic());
    let mut signs: Vec<_> = signs.map(|&c| if c.is_ascii_digit() { b'#' } else { c }).collect();
    signs.dedup_by(|a, b| (*a, *b) == (b'#', b'#'));
    signs.into_iter().map(char::from).collect()
}

/// A place where the program has run into `limit`, and how long a silence there is enough to say
/// that it has done so again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DeadEnd {
    pub limit: Limit,
    pub patience: Duration,
    /// The student will be told of this limit, so memory must be seen to grow.
    pub needs_proof: bool,
}

/// How long a run went without output or input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silences {
    /// The longest that it came out of.
    pub survived: Duration,
    /// The one that it is in.
    pub last: Duration,
}

struct Hit {
    limit: Limit,
    /// `None` unless it had fallen silent.
    place: Option<Place>,
}

#[derive(Default)]
pub struct Runaways {
    hits: Vec<Hit>,
    longest_silence: Duration,
    longest_turn: Size,
    flood: Option<Flood>,
}

impl Runaways {
    pub fn note(&mut self, run: &Transcript, silences: Silences) {
        // The library's last words on running out of memory end a silence, but are no way out of it.
        if run.ending != Ending::Limit(Limit::Memory) {
            self.longest_silence = self.longest_silence.max(silences.survived);
        }
        let mut whole = &run.turns[..];
        if let (Ending::Limit(limit), Some((last, earlier))) = (&run.ending, whole.split_last()) {
            let is_silent = match limit {
                Limit::Output | Limit::Inputs | Limit::Processes | Limit::Files => false,
                Limit::Cpu => silences.last > silences.survived,
                Limit::Wall | Limit::Memory => true,
            };
            let place = is_silent.then(|| Place::at_the_end(whole));
            self.hits.push(Hit { limit: *limit, place });
            if *limit == Limit::Output {
                self.flood.get_or_insert_with(|| Flood::new(&last.output));
            }
            whole = earlier;
        } else {
            self.longest_silence = self.longest_silence.max(silences.last);
        }
        for Turn { output, .. } in whole {
            let Size { lines, bytes } = &mut self.longest_turn;
            *lines = output.bytes().filter(|byte| *byte == b'\n').count().max(*lines);
            *bytes = output.len().max(*bytes);
        }
    }

    /// What a run may spend, away from the places where the program has run away.
    pub fn budget(&self, full: Budget, plan: &Plan) -> Budget {
        let is_decisive = plan.stakes == Stakes::Decisive;
        let share = |limits: &[Limit], of_decisive| match self
            .hits
            .iter()
            .filter(|hit| limits.contains(&hit.limit))
            .count()
        {
            0 => 1,
            _ if is_decisive => of_decisive,
            1..=2 => 10,
            _ => 40,
        };
        // Less time could hide that memory grows, and have the wrong limit named.
        let silent: &[_] = if is_decisive { &[Limit::Cpu] } else { &[Limit::Cpu, Limit::Memory] };
        let never_pauses =
            |hit: &Hit| hit.place.is_none() && matches!(hit.limit, Limit::Cpu | Limit::Output);
        let is_hurried = !is_decisive && self.hits.iter().any(never_pauses);
        let slack = MARGIN * self.longest_silence;
        Budget {
            cpu: if is_hurried { full.cpu / 3 } else { full.cpu },
            silent_cpu: (full.cpu / share(silent, 3)).max(LEAST_CPU) + slack,
            idle: full.idle.min(full.idle / share(&[Limit::Wall], 3) + slack),
            memory: (full.memory / u64::from(share(&[Limit::Memory], 1)))
                .max(full.memory.min(LEAST_MEMORY)),
            tasks: (full.tasks / share(&[Limit::Processes], 1)).max(full.tasks.min(LEAST_TASKS)),
            ..full
        }
    }

    /// `place` is worked out only for a program that has run away.
    pub fn dead_end(&self, plan: &Plan, place: impl FnOnce() -> Place) -> Option<DeadEnd> {
        let place = (!self.hits.is_empty()).then(place)?;
        let hits = self.hits.iter().filter_map(|hit| Some((hit.place.as_ref()?, hit.limit)));
        let alike: Vec<_> = hits.filter(|(there, _)| there.is_like(&place)).collect();
        let &(_, limit) = alike.iter().max_by_key(|(there, _)| **there == place)?;
        let same = alike.iter().filter(|(there, _)| **there == place).count();
        let milliseconds = match (plan.stakes, same, alike.len()) {
            (Stakes::Decisive, 0, _) | (Stakes::Probe, 0, ..5) => return None,
            (Stakes::Decisive, ..) => 300,
            (_, 8.., _) => 10,
            (_, 3.., _) | (_, _, 5..) | (Stakes::Lost, _, 3..) => 40,
            _ => 100,
        };
        let patience = Duration::from_millis(milliseconds) + MARGIN * self.longest_silence;
        Some(DeadEnd { limit, patience, needs_proof: plan.stakes == Stakes::Decisive })
    }

    /// Once it has flooded, where a later turn is tested for another flood, the earliest first.
    pub fn flood_tests(&self, plan: &Plan) -> Vec<FloodTest<'_>> {
        self.flood.as_ref().map_or(Vec::new(), |flood| flood.tests(self.longest_turn, plan))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Limits;

    const MS: Duration = Duration::from_millis(1);

    fn turn(output: &str, typed: Option<&str>) -> Turn {
        Turn { output: output.into(), typed: typed.map(String::from), ..Turn::default() }
    }

    fn after(times: usize, limit: Limit, turns: &[Turn], survived: Duration) -> Runaways {
        let (turns, ending) = (turns.to_vec(), Ending::Limit(limit));
        let run = Transcript { turns, ending, files: Default::default() };
        let mut runaways = Runaways::default();
        (0..times).for_each(|_| runaways.note(&run, Silences { survived, last: 3000 * MS }));
        runaways
    }

    fn patience(runaways: &Runaways, plan: &Plan, typed: &str, printed: &str) -> Option<Duration> {
        let place = || Place::after(Some(&turn("Next? ", Some(typed))), printed.as_bytes());
        runaways.dead_end(plan, place).map(|end| end.patience)
    }

    fn decisive() -> Plan {
        Plan { stakes: Stakes::Decisive, ..Plan::default() }
    }

    #[test]
    fn patience_falls_at_a_dead_end_whatever_its_numbers() {
        let turns = [turn("Hello\nTotal: 12\n", None)];
        let at = |times, plan| {
            patience(
                &after(times, Limit::Cpu, &turns, Duration::ZERO),
                &plan,
                "",
                "Total:  345\n\n",
            )
        };
        assert_eq!([1, 3, 8].map(|n| at(n, Plan::default())), [100, 40, 10].map(|n| Some(n * MS)));
        assert_eq!(at(8, decisive()), Some(300 * MS));
        let runaways = after(8, Limit::Cpu, &turns, Duration::ZERO);
        assert_eq!(patience(&runaways, &Plan::default(), "", "Total: 12\nBye"), None);
    }

    #[test]
    fn a_slow_program_keeps_room_for_its_pauses() {
        let runaways = after(8, Limit::Cpu, &[turn("Wait", None)], 200 * MS);
        assert_eq!(patience(&runaways, &Plan::default(), "", "Wait"), Some(610 * MS));
        let budget = runaways.budget(Budget::for_run(&Limits::default()), &Plan::default());
        assert_eq!((budget.silent_cpu, budget.cpu), (750 * MS, 3000 * MS));
    }

    #[test]
    fn a_hang_on_one_answer_says_nothing_of_another_until_finishes_is_lost() {
        let turns = [turn("Next? ", Some("7")), turn("\n", None)];
        let runaways = after(4, Limit::Cpu, &turns, Duration::ZERO);
        assert!(patience(&runaways, &Plan::default(), "7", "").is_some());
        assert!(patience(&runaways, &Plan::default(), "2", "").is_none());
        let budget = runaways.budget(Budget::for_run(&Limits::default()), &decisive());
        assert_eq!(budget.silent_cpu, 1000 * MS);
        let lost = Plan { stakes: Stakes::Lost, ..Plan::default() };
        assert_eq!(patience(&runaways, &lost, "2", ""), Some(40 * MS));
    }

    #[test]
    fn only_a_run_that_counts_gets_every_thread_again() {
        let runaways = after(1, Limit::Processes, &[turn("", None)], Duration::ZERO);
        let tasks = |plan| runaways.budget(Budget::for_run(&Limits::default()), &plan).tasks;
        assert_eq!([decisive(), Plan::default()].map(tasks), [64, 16]);
    }
}
