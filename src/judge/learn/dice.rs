//! What each of the solution's random calls is for: how many outcomes it has, and where it shows.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use rand::Rng;
use rand_chacha::ChaCha8Rng;

use super::solution::{Die, Solution, Trial};
use super::templates::is_number;
use crate::assignment::marked::{Kind, Line};
use crate::assignment::{Reply, ShownDraw};
use crate::judge::text::numbers::numbers;
use crate::reference::Draw;

const MOST_SITES: usize = 16;
/// A bound is accepted if this many random numbers give what their outcomes give.
const SAMPLES: usize = 40;
/// The most outcomes of one call that are tried side by side.
const SWEPT: u32 = 13;
const SCRIPT: usize = 400;

pub fn fine_draw(random: &mut ChaCha8Rng) -> Draw {
    Draw::fine(random.random())
}

/// `start`, and then draws at random.
pub fn script(start: &[Draw], random: &mut ChaCha8Rng) -> Vec<Draw> {
    start.iter().copied().chain(std::iter::repeat_with(|| fine_draw(random)).take(SCRIPT)).collect()
}

#[derive(Default)]
pub struct Dice {
    pub shown: Vec<ShownDraw>,
    pub end_it: bool,
}

impl Dice {
    /// Studies each call site in `trial` that is new. Returns whether there was one.
    pub fn study(
        &mut self,
        solution: &mut Solution<'_>,
        trial: &Trial,
        random: &mut ChaCha8Rng,
    ) -> Result<bool> {
        let mut found = false;
        let (input, draws) = (trial.input(), script(&trial.draws(), random));
        let held = solution.held.clone();
        for (at, call) in trial.calls.iter().enumerate() {
            if solution.dice.contains_key(&call.site) || solution.dice.len() >= MOST_SITES {
                continue;
            }
            found = true;
            let mut known: HashMap<(u32, u32), Trial> = HashMap::new();
            let literals = &solution.marker.literals;
            let candidates = bounds(&literals.numbers, draws[at]);
            let mut with = |draw: Draw| -> Result<Trial> {
                if let Some(run) = known.get(&draw.parts()) {
                    return Ok(run.clone());
                }
                let mut plan = solution.plan(trial.case, draws.clone());
                (plan.draws[at], plan.held_sites) = (draw, held.clone());
                let run = solution.replay(trial.case, &plan, &input)?;
                known.insert(draw.parts(), run.clone());
                Ok(run)
            };
            let die = match call.bound {
                Some(sides) => Die { sides, by_remainder: false },
                None => infer(&candidates, &mut with, random)?,
            };
            let steps = die.sides.min(SWEPT);
            let faces = (0..steps).map(|step| {
                (u64::from(step) * u64::from(die.sides - 1) / u64::from((steps - 1).max(1))) as u32
            });
            let sweep: Vec<_> =
                faces.filter_map(|k| Draw::new(k, die.sides)).map(with).try_collect()?;
            solution.dice.insert(call.site, die);
            let has_more_to_show = trial.calls.iter().any(|other| other.site != call.site)
                || trial
                    .replies
                    .iter()
                    .flat_map(|reply| &reply.lines)
                    .any(|line| line.slots().any(is_number));
            if has_more_to_show && picks_a_phrase(&sweep, solution) {
                solution.held.push(call.site);
                continue;
            }
            self.end_it |= !sweep.iter().map(|run| (run.finished, run.replies.len())).all_equal();
            let shown = showing(&sweep, die.sides)
                .filter(|new| self.shown.iter().all(|old| old.line != new.line));
            self.shown.extend(shown);
        }
        Ok(found)
    }
}

/// The bounds that a call may have, the likeliest first.
fn bounds(constants: &[f64], scripted: Draw) -> Vec<u32> {
    let whole = constants
        .iter()
        .filter(|value| value.fract() == 0.0)
        .map(|value| *value as i64)
        .take(40)
        .collect_vec();
    let spans =
        whole.iter().array_combinations().flat_map(|[low, high]| [high - low + 1, high - low]);
    let written = [i64::from(scripted.parts().1)].into_iter().chain(whole.iter().copied());
    let all = written.chain(spans.sorted()).chain([100, 1000]).chain(2..=13).chain([26, 52]);
    all.filter(|sides| (2..=1_000_000).contains(sides))
        .map(|sides| sides as u32)
        .unique()
        .take(80)
        .collect()
}

fn infer(
    candidates: &[u32],
    with: &mut dyn FnMut(Draw) -> Result<Trial>,
    random: &mut ChaCha8Rng,
) -> Result<Die> {
    let samples = (0..SAMPLES).map(|_| fine_draw(random)).collect_vec();
    'next: for (sides, by_remainder) in candidates.iter().copied().cartesian_product([true, false])
    {
        let die = Die { sides, by_remainder };
        for sample in &samples {
            if !with(*sample)?.prints_as(&with(die.outcome(*sample))?) {
                continue 'next;
            }
        }
        return Ok(die);
    }
    Ok(Die::FINEST)
}

fn lines(run: &Trial) -> Vec<&Line> {
    run.replies.iter().flat_map(|reply: &Reply| &reply.lines).collect()
}

/// Whether the draw only picks one of several sentences from a list.
fn picks_a_phrase(sweep: &[Trial], solution: &Solution<'_>) -> bool {
    let all = sweep.iter().map(lines).collect_vec();
    let fragments = &solution.marker.literals.fragments;
    let sentences = fragments.iter().filter(|(text, kind)| {
        **kind == Kind::Word && text.len() > 3 && text.ends_with(['.', '!'])
    });
    let sentences =
        sentences.map(|(text, _)| text).sorted_by_key(|text| usize::MAX - text.len()).collect_vec();
    let without = |line: &&Line| {
        sentences.iter().fold(line.text(), |text, sentence| text.replace(*sentence, ""))
    };
    !all.iter().all_equal()
        && all.iter().map(|lines| lines.iter().map(without).collect_vec()).all_equal()
}

/// The first slot that is different for every outcome.
fn showing(sweep: &[Trial], outcomes: u32) -> Option<ShownDraw> {
    let all = sweep.iter().map(lines).collect_vec();
    let at = (0..all.iter().map(Vec::len).min()?)
        .find(|at| !all.iter().map(|lines| lines[*at]).all_equal())?;
    let line = all[0][at];
    if all.iter().any(|lines| lines[at].template() != line.template()) {
        return None;
    }
    (0..line.slots().count()).find_map(|index| {
        let slots = all.iter().filter_map(|lines| lines[at].slots().nth(index)).collect_vec();
        let values: Option<Vec<f64>> = slots
            .iter()
            .map(|slot| {
                numbers(&slot.text).next().filter(|_| is_number(slot)).map(|number| number.value)
            })
            .collect();
        // A fraction shows only in a number, and has no range that runs could exhaust.
        let is_fraction = outcomes == Draw::FINEST;
        if is_fraction && values.is_none() {
            return None;
        }
        let is_fixed_range =
            |values: &Vec<f64>| !is_fraction && values.iter().all(|value| value.fract() == 0.0);
        let range = values
            .filter(is_fixed_range)
            .and_then(|values| values.into_iter().minmax().into_option());
        slots.iter().all_unique().then(|| ShownDraw {
            line: line.pattern(Some(index)),
            outcomes,
            range: range.map(Into::into),
        })
    })
}
