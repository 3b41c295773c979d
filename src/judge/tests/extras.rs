//! Banners, spacing, colours and debug lines in a correct program move no verdict.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::*;
use crate::assignment::Reference;
use crate::run::Builtin;

const SEEDS: u64 = 6;
const BANNERS: [&str; 4] = [
    "=== Lab 3 by A. Student, CS 101, Fall 2026 ===\n",
    "*************************\n* Version 1.0, 12/03/26 *\n*************************\n",
    "Written by Pat Example (id 2024017), section 2\n\n",
    "Loading... 100%\n",
];
const DEBUG_LINES: [&str; 5] =
    ["DEBUG: i = 3\n", "[debug] x=42 y=0\n", "here 1\n", "got to line 57\n", "----------\n"];
const FAREWELLS: [&str; 3] =
    ["", "\nThanks for using my program!\n", "\nProcess returned 0 (0x0)\n"];
/// The middle of a long table is left as it is, which keeps the test quick.
const DRESSED_LINES: usize = 150;

/// A correct program, with one student's habits added to what it prints.
struct Dressed {
    program: Builtin,
    seed: u64,
}

/// The same turn is dressed in the same way in every run, as a program's own habits would.
fn dress(seed: u64, index: usize, turn: &Turn, is_the_end: bool) -> Turn {
    let mut habits = ChaCha8Rng::seed_from_u64(seed);
    let (banner, farewell) = (BANNERS[seed as usize % 4], FAREWELLS[seed as usize % 3]);
    let gap = *[" ", "  ", " \t"].choose(&mut habits).unwrap();
    habits.set_stream(index as u64 + 1);
    let mut output = String::from(if index == 0 { banner } else { "" });
    for (number, line) in turn.output.split_inclusive('\n').enumerate() {
        if number >= DRESSED_LINES {
            output.push_str(line);
            continue;
        }
        match habits.random_range(0..12) {
            0 => output.push_str(DEBUG_LINES.choose(&mut habits).unwrap()),
            1 => output.push('\n'),
            2 => output.push_str("    "),
            _ => {}
        }
        let line = line.replace(' ', gap);
        output += &match habits.random_range(0..6) {
            0 => format!("\x1b[1;32m{line}\x1b[0m"),
            1 => line.replace(' ', "\x1b[0m \x1b[38;5;208m"),
            2 => line.replace('\n', " \r\n"),
            _ => line,
        };
    }
    output.push_str(if is_the_end { farewell } else { "" });
    Turn { output, ..turn.clone() }
}

impl Program for Dressed {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let (seed, mut seen) = (self.seed, Vec::<Turn>::new());
        let mut catch_up = |turns: &[Turn], ended: bool| {
            seen.pop();
            for (index, turn) in turns.iter().enumerate().skip(seen.len()) {
                seen.push(dress(seed, index, turn, ended && index + 1 == turns.len()));
            }
            seen.clone()
        };
        let made = self.program.run(plan, &mut |turns| typist(&catch_up(turns, false)))?;
        Ok(Transcript { turns: catch_up(&made.turns, made.ending == Ending::Exited), ..made })
    }
}

#[test]
fn extra_output_moves_no_verdict_of_a_built_in_assignment() {
    let builtins = Assignment::builtins().unwrap();
    assert!(!builtins.is_empty());
    let trials: Vec<_> =
        builtins.iter().flat_map(|lab| (0..SEEDS).map(move |seed| (lab, seed))).collect();
    let moved = |(lab, seed): (&Assignment, u64)| {
        let Some(Reference::Builtin(id)) = &lab.manifest.reference else { panic!("it has none") };
        let program = Builtin::new(id, &lab.manifest.limits).unwrap();
        let build = build(Outcome::Built(Box::new(Dressed { program, seed })), None);
        let report = judge(lab, build, &Options::default(), Confinement::default()).unwrap();
        let judged = lab.manifest.requirements.iter().zip(report.requirements);
        let moved = judged
            .filter(|(rule, verdict)| rule.check.needs_runs() && verdict.status != Status::Pass);
        moved.map(|(_, verdict)| format!("{id}, seed {seed}: {verdict:?}")).collect::<Vec<_>>()
    };
    let moved: Vec<_> = trials.into_par_iter().flat_map(moved).collect();
    assert!(moved.is_empty(), "{}", moved.join("\n"));
}
