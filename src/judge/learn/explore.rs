//! Makes up runs of the solution: other draws, other users, and the edges between its outcomes.

use std::collections::HashSet;

use anyhow::Result;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::dice::{Dice, script};
use super::fields::{Entry, Fields};
use super::safety::Safety;
use super::solution::{Solution, Trial, outcome};
use super::user::User;
use crate::assignment::Reply;
use crate::reference::Draw;
use crate::run::Plan;

const USERS: usize = 500;
/// Fewer users are enough once this many in a row have done nothing new.
const MOST_REPEATS: usize = 80;
/// Where runs are long, the users and the search for edges each end after this many lines of output.
const MOST_LINES: usize = 30_000;
const RUNS_FOR_EDGES: usize = 450;
/// A column is taken to have no edge once this many of its numbers in a row showed none.
const MOST_IDLE: usize = 20;
const RUNS_FOR_ONE_NUMBER: usize = 40;
/// Up to this many outcomes, every pair of opening draws is tried.
const PAIRED: u32 = 6;
/// About how many runs exploring takes.
pub const RUNS: u64 = (USERS + RUNS_FOR_EDGES + 250) as u64;

pub struct Explorer<'a, 's> {
    pub solution: &'a mut Solution<'s>,
    pub dice: &'a mut Dice,
    pub fields: &'a Fields,
    pub safety: Safety<'a>,
    pub random: ChaCha8Rng,
    pub scripts_draws: bool,
    /// The runs that ended by themselves, each once.
    pub found: Vec<Trial>,
    pub seen: HashSet<(usize, Vec<String>, String)>,
}

impl Explorer<'_, '_> {
    pub fn explore(&mut self, typed: &[&Trial]) -> Result<()> {
        for trial in typed {
            self.is_new(trial);
        }
        for (number, trial) in typed
            .iter()
            .filter(|trial| self.scripts_draws && !trial.calls.is_empty())
            .copied()
            .collect_vec()
            .into_iter()
            .enumerate()
        {
            self.vary_draws(trial, number == 0)?;
        }
        self.try_fractions(typed)?;
        let most_lines = self.solution.lines_seen + MOST_LINES;
        let (mut repeats, mut constants) =
            (0, self.solution.marker.literals.compared.iter().copied().take(40));
        for base in typed.iter().cycle().take(USERS) {
            if repeats >= MOST_REPEATS
                || self.solution.lines_seen >= most_lines
                || self.solution.hangs_too_often()
            {
                break;
            }
            let (trial, _) = self.play(base.case, &[], &[], constants.next())?;
            repeats = if self.keep(trial) { 0 } else { repeats + 1 };
        }
        self.find_edges(typed)
    }

    fn is_new(&mut self, trial: &Trial) -> bool {
        // Cases that differ only in what is typed are one case here.
        let cases = self.solution.cases;
        let given = |case: usize| (&cases[case].args, &cases[case].files);
        let case =
            (0..cases.len()).find(|other| given(*other) == given(trial.case)).unwrap_or(trial.case);
        self.seen.insert((case, trial.input(), trial.draws().iter().join(" ")))
    }

    fn keep(&mut self, trial: Trial) -> bool {
        let is_new = self.is_new(&trial);
        if is_new && trial.finished && !self.safety.is_nonsense(&trial.replies) {
            self.found.push(trial);
        } else if trial.edge {
            let twin = self.found.iter_mut().find(|old| old.replies == trial.replies);
            twin.into_iter().for_each(|twin| twin.edge = true);
        }
        is_new
    }

    /// Types the lines of `guide` for as long as it is asked for the same things, and makes up the
    /// rest. Returns the run, and how many of the guide's lines it took.
    fn play(
        &mut self,
        case: usize,
        draws: &[Draw],
        guide: &[Reply],
        constant: Option<f64>,
    ) -> Result<(Trial, usize)> {
        let draws = if self.scripts_draws { script(draws, &mut self.random) } else { Vec::new() };
        let plan = self.solution.plan(case, draws);
        let (fields, longest) = (self.fields, self.safety.longest());
        let mut user = User::new(fields, self.solution.marker.literals, &mut self.random, longest)
            .keeping_to(constant);
        let mut followed = 0;
        let mut trial = self.solution.run(case, &plan, &mut |so_far| {
            let turn = so_far.len() - 1;
            let is_asked = |guide: &&Reply| {
                followed == turn && fields.at(guide, turn) == fields.at(&so_far[turn], turn)
            };
            match guide.get(turn).filter(is_asked).and_then(|guide| guide.typed.clone()) {
                Some(line) => {
                    followed += 1;
                    Some(line)
                }
                None if turn >= 2 * longest + 12 => None,
                None => user.answer(so_far),
            }
        })?;
        // Its draws were read before their call was understood.
        if self.scripts_draws && self.dice.study(self.solution, &trial, &mut self.random)? {
            trial.finished = false;
        }
        Ok((trial, followed))
    }

    fn vary_draws(&mut self, base: &Trial, thoroughly: bool) -> Result<()> {
        let sides = base.draws().iter().take(2).map(|draw| draw.parts().1).collect_vec();
        let faces = |sides: u32| {
            (0..sides.min(13))
                .chain([sides / 2, sides.saturating_sub(2), sides - 1])
                .unique()
                .filter_map(move |k| Draw::new(k, sides))
        };
        let mut openings = vec![Vec::new(); 12];
        if thoroughly {
            let depth = if sides.iter().all(|sides| *sides <= PAIRED) { 2 } else { 1 };
            openings.extend(
                sides
                    .iter()
                    .take(depth)
                    .map(|sides| faces(*sides).collect_vec())
                    .multi_cartesian_product(),
            );
        }
        for opening in openings {
            let (trial, followed) = self.play(base.case, &opening, &base.replies, None)?;
            if trial.finished && followed == trial.input().len() {
                self.safety.accept(&trial.replies);
            }
            self.keep(trial);
        }
        Ok(())
    }

    /// A solution that reads a whole number crashes on a fraction, drops it, or takes it for the next line.
    fn try_fractions(&mut self, typed: &[&Trial]) -> Result<()> {
        let places = typed.iter().flat_map(|trial| {
            self.fields.entries(&trial.replies).into_iter().map(move |entry| (trial, entry))
        });
        for (base, entry) in places.unique_by(|(_, entry)| entry.column).collect_vec() {
            let column = &self.fields.columns[entry.column];
            if column.decimals == 0 && !column.is_closed && !self.solution.hangs_too_often() {
                let mut input = base.input();
                input[entry.turn].insert_str(entry.span.end, ".5");
                let plan = self.solution.plan(base.case, base.draws());
                let trial =
                    self.solution.replay(base.case, &Plan { shortened: true, ..plan }, &input)?;
                let is_alike = trial.finished
                    && trial.replies.len() == base.replies.len()
                    && self.safety.new_line(&trial.replies).is_none();
                column.takes_fractions.set(
                    is_alike && !trial.prints_as(base) && !self.safety.is_nonsense(&trial.replies),
                );
                self.solution.hangs = 0;
            }
        }
        Ok(())
    }

    fn find_edges(&mut self, typed: &[&Trial]) -> Result<()> {
        let is_plain = |trial: &&Trial| self.safety.doubts(&trial.replies, false).is_empty();
        let plain =
            typed.iter().copied().chain(self.found.iter().filter(is_plain)).cloned().collect_vec();
        let places = plain.iter().flat_map(|trial| {
            self.fields.entries(&trial.replies).into_iter().map(move |entry| (trial, entry))
        });
        let mut by_kind = places
            .into_group_map_by(|(trial, entry)| {
                (entry.column, self.fields.history(&trial.replies, entry.turn))
            })
            .into_iter()
            .sorted_by_key(|(key, _)| (key.1.len(), key.clone()))
            .collect_vec();
        by_kind.retain(|((column, _), _)| {
            let column = &self.fields.columns[*column];
            !column.is_closed && !column.is_binary && column.low < column.high
        });
        if plain.iter().map(|trial| trial.replies.iter().map(outcome).collect_vec()).all_equal() {
            by_kind.clear();
        }
        let most_lines = self.solution.lines_seen + MOST_LINES;
        let (end, mut idle) = (self.solution.runs_made + RUNS_FOR_EDGES, 0);
        for (_, places) in by_kind.iter().cycle() {
            if self.solution.runs_made >= end
                || self.solution.lines_seen >= most_lines
                || idle >= MOST_IDLE * by_kind.len().min(3)
                || self.solution.hangs_too_often()
            {
                break;
            }
            // A float holds quarters exactly, so that two right programs agree at the very edge.
            let is_exact = |(trial, _): &&&(&Trial, Entry)| {
                self.fields
                    .entries(&trial.replies)
                    .iter()
                    .all(|entry| (entry.value * 4.0).fract() == 0.0)
            };
            let some = places.choose_multiple(&mut self.random, 6).collect_vec();
            let (trial, entry) = some.iter().find(is_exact).unwrap_or(&some[0]);
            idle = if self.bisect(trial, entry)? { 0 } else { idle + 1 };
        }
        Ok(())
    }

    /// Moves one typed number across its range, and closes in on each place where the outcome changes.
    fn bisect(&mut self, base: &Trial, entry: &Entry) -> Result<bool> {
        let column = &self.fields.columns[entry.column];
        let step = match column.decimals {
            0 => 1.0,
            _ if column.high - column.low < 8.0 => column.unit(),
            1 => 0.5,
            _ => 0.25,
        };
        let mut budget = RUNS_FOR_ONE_NUMBER;
        let attempt = |explorer: &mut Self, steps: i64| -> Result<(i64, Vec<String>, Trial)> {
            let mut guide = base.replies.clone();
            let line = guide[entry.turn].typed.get_or_insert_default();
            line.replace_range(entry.span.clone(), &column.spell(steps as f64 * step));
            let (trial, followed) = explorer.play(base.case, &base.draws(), &guide, None)?;
            Ok((steps, trial.replies.iter().take(followed + 1).map(outcome).collect(), trial))
        };
        let (low, high) = ((column.low / step).ceil() as i64, (column.high / step).floor() as i64);
        let points = [low, low.midpoint(high), (entry.value / step) as i64, high]
            .into_iter()
            .sorted()
            .dedup();
        let points: Vec<_> = points.map(|steps| attempt(self, steps)).try_collect()?;
        let mut spans = points.into_iter().tuple_windows().collect_vec();
        let mut found = false;
        while let Some((below, above)) = spans.pop() {
            if below.1 == above.1 {
                continue;
            }
            if above.0 - below.0 <= 1 {
                found = true;
                for trial in [below.2, above.2] {
                    self.keep(Trial { edge: true, ..trial });
                }
            } else if budget > 0 && !self.solution.hangs_too_often() {
                budget -= 1;
                let middle = attempt(self, below.0.midpoint(above.0))?;
                spans.extend([(below, middle.clone()), (middle, above)]);
            }
        }
        Ok(found)
    }
}
