//! Runs of the solution, with each draw told as one outcome of so many.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::templates::{Marker, with_rows_joined};
use crate::assignment::marked::Kind;
use crate::assignment::{Case, Reply};
use crate::judge::runs::RunRequest;
use crate::reference::Draw;
use crate::run::{self, Call, END_OF_INPUT, Ending, Limit, Plan, Program, Turn};

/// After this many runs that had to be waited out, no more input is made up.
const MOST_HANGS: usize = 2;

/// How a random call whose bound is not known turns its number into an outcome.
#[derive(Clone, Copy)]
pub struct Die {
    pub sides: u32,
    pub by_remainder: bool,
}

impl Die {
    pub const FINEST: Self = Self { sides: Draw::FINEST, by_remainder: false };

    pub fn outcome(self, draw: Draw) -> Draw {
        let (k, n) = draw.parts();
        let is_whole = n == Draw::FINEST || n.is_multiple_of(self.sides);
        let k = if self.by_remainder && is_whole { k % self.sides } else { draw.below(self.sides) };
        Draw::new(k, self.sides).unwrap_or(draw)
    }
}

#[derive(Clone)]
pub struct Trial {
    /// The case that gave it its arguments and files.
    pub case: usize,
    pub replies: Vec<Reply>,
    pub calls: Vec<Call>,
    pub finished: bool,
    pub edge: bool,
}

impl Trial {
    pub fn input(&self) -> Vec<String> {
        self.replies.iter().filter_map(|reply| reply.typed.clone()).collect()
    }

    pub fn draws(&self) -> Vec<Draw> {
        self.replies.iter().flat_map(|reply| reply.draws.iter().copied()).collect()
    }

    pub fn prints_as(&self, other: &Self) -> bool {
        self.replies
            .iter()
            .map(|reply| &reply.lines)
            .eq(other.replies.iter().map(|reply| &reply.lines))
    }

    pub fn size(&self) -> usize {
        let lines = self.replies.iter().flat_map(|reply| &reply.lines);
        lines.flat_map(|line| line.pieces()).map(|piece| piece.text.len() + 3).sum::<usize>()
            + 6 * self.calls.len()
    }
}

/// The kinds of line in a reply, and the words chosen in them.
pub fn outcome(reply: &Reply) -> String {
    let kinds = reply.lines.iter().map(|line| {
        let mut words = line.slots().filter(|slot| slot.kind == Kind::Word).map(|slot| &slot.text);
        format!("{}{}", with_rows_joined(line).0.template(), words.join(" "))
    });
    kinds.sorted().dedup().join("\n")
}

/// Gives the next line to type. The last reply holds the prompt.
pub type Answerer<'a> = dyn FnMut(&[Reply]) -> Option<String> + 'a;

pub struct Solution<'a> {
    program: &'a mut dyn Program,
    pub cases: &'a [Case],
    pub marker: &'a Marker<'a>,
    /// By call site.
    pub dice: HashMap<u32, Die>,
    /// The sites that only pick a turn of phrase.
    pub held: Vec<u32>,
    /// A run that prints more than this in a turn is cut short.
    pub most_lines: Option<usize>,
    pub runs_made: usize,
    pub lines_seen: usize,
    pub hangs: usize,
    tick: &'a dyn Fn(),
}

impl<'a> Solution<'a> {
    pub fn new(
        program: &'a mut dyn Program,
        cases: &'a [Case],
        marker: &'a Marker<'a>,
        tick: &'a dyn Fn(),
    ) -> Self {
        Self {
            program,
            cases,
            marker,
            dice: HashMap::new(),
            held: Vec::new(),
            most_lines: None,
            runs_made: 0,
            lines_seen: 0,
            hangs: 0,
            tick,
        }
    }

    pub fn hangs_too_often(&self) -> bool {
        self.hangs >= MOST_HANGS
    }

    pub fn plan(&self, case: usize, draws: Vec<Draw>) -> Plan {
        Plan {
            draws,
            held_sites: self.held.clone(),
            stop_after_lines: self.most_lines,
            ..RunRequest::of(&self.cases[case]).plan
        }
    }

    /// Types `input` whatever is asked.
    pub fn replay(&mut self, case: usize, plan: &Plan, input: &[String]) -> Result<Trial> {
        self.run(case, plan, &mut |so_far| input.get(so_far.len() - 1).cloned())
    }

    pub fn run(&mut self, case: usize, plan: &Plan, answer: &mut Answerer<'_>) -> Result<Trial> {
        let (marker, dice) = (self.marker, &self.dice);
        let outcomes = |turn: &Turn| {
            let outcome = |(draw, call): (&Draw, &Call)| {
                let named = call.bound.map(|sides| Die { sides, by_remainder: false });
                named.or(dice.get(&call.site).copied()).map_or(*draw, |die| die.outcome(*draw))
            };
            turn.draws.iter().zip(&turn.calls).map(outcome).collect_vec()
        };
        let (mut so_far, mut given) = (Vec::<Reply>::new(), HashSet::new());
        let transcript = self.program.run(plan, &mut |turns| {
            let turn = &turns[turns.len() - 1];
            given.extend(marker.given(&turns[turns.len().saturating_sub(2)..]));
            so_far.push(Reply {
                draws: outcomes(turn),
                typed: Some(String::new()),
                ..marker.reply(turn, &given)
            });
            // Nothing can be typed after the end of input.
            let line =
                answer(&so_far).map(|line| line.split_inclusive(END_OF_INPUT).take(1).collect());
            so_far.last_mut().into_iter().for_each(|reply| reply.typed = line.clone());
            Ok(line.map_or(run::Reply::Nothing, run::Reply::Line))
        })?;
        let mut replies = marker.replies(&transcript);
        replies
            .iter_mut()
            .zip(&transcript.turns)
            .for_each(|(reply, turn)| reply.draws = outcomes(turn));
        self.runs_made += 1;
        self.lines_seen += replies.iter().map(|reply| reply.lines.len()).sum::<usize>();
        self.hangs += usize::from(matches!(
            transcript.ending,
            Ending::Limit(Limit::Cpu | Limit::Wall | Limit::Memory)
        ));
        (self.tick)();
        Ok(Trial {
            case,
            replies,
            calls: transcript.turns.iter().flat_map(|turn| turn.calls.iter().copied()).collect(),
            finished: transcript.ending == Ending::Exited,
            edge: false,
        })
    }
}

/// Whether a solution's random numbers follow from what it is given, and not from the clock.
pub fn is_seeded_by_input(program: &mut dyn Program, case: &Case) -> Result<bool> {
    let mut first_draws = |args: &[String], input: &[String], start| -> Result<Vec<Draw>> {
        let plan =
            Plan { args: args.to_vec(), draws: Vec::new(), start, ..RunRequest::of(case).plan };
        let run = program.run(&plan, &mut |turns| {
            let drawn = turns.iter().map(|turn| turn.draws.len()).sum::<usize>();
            Ok(input
                .get(turns.len() - 1)
                .filter(|_| drawn < 16)
                .cloned()
                .map_or(run::Reply::Stop, run::Reply::Line))
        })?;
        Ok(run.turns.iter().flat_map(|turn| turn.draws.iter().copied()).take(16).collect())
    };
    let usual = first_draws(&case.args, &case.input, 0)?;
    // A coin can fall the same way a few times by chance.
    for start in 1..24 {
        if usual.is_empty() || first_draws(&case.args, &case.input, start)? != usual {
            return Ok(false);
        }
    }
    let given = [&case.args[..], &case.input].concat();
    for (at, step) in (0..given.len().min(8)).cartesian_product(1..=6) {
        let Ok(number) = given[at].trim().parse::<i64>() else { continue };
        let mut changed = given.clone();
        changed[at] = number.saturating_add(step).to_string();
        let (args, input) = changed.split_at(case.args.len());
        if first_draws(args, input, 0)?.iter().zip(&usual).any(|(a, b)| a != b) {
            return Ok(true);
        }
    }
    Ok(false)
}
