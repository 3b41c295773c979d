//! Tells a fault from dice that fell another way.
//!
//! `6 - rand() % 6` is as fair a die as `rand() % 6 + 1`, yet shows another face for the same draw.
//! So a difference is a fault only when the program's draws cannot be its cause. To find out, the
//! program is run again with one draw changed at a time.

use anyhow::Result;

use super::{Comparison, Difference};
use crate::judge::runs::{Run, Runs};
use crate::reference::Draw;
use crate::run::Plan;

/// With more draws than this before a difference, there are too many to try.
const MOST_DRAWS: usize = 24;
const OTHER_STARTS: u32 = 8;
const MOST_RUNS: usize = 400;
/// How many points are tried across a draw's whole range, besides its ends.
const SPREAD: u32 = 6;
/// How often the step away from a draw is doubled, and how often the gap that is left is halved.
const DOUBLINGS: u32 = 7;
const HALVINGS: u32 = 10;

const UNSTEERABLE: &str = "The reference's own output changes from run to run by this point, so \
                           this may be chance.";
const NOT_TAKEN: &str = "The program did not take the random numbers that labcheck chose, so this \
                         may be chance.";
const OTHER_IDIOM: &str = "This depends on a random number, which the program may use in another \
                           way than the reference and still be right.";

/// Why `difference` may be chance, if it may.
pub fn doubt(
    comparison: &Comparison<'_>,
    runs: &mut Runs<'_>,
    run: &Run,
    difference: &Difference,
) -> Result<Option<&'static str>> {
    let Comparison { case, snapshot, .. } = comparison;
    let typed = difference.progress.0;
    let by_then =
        |turn: Option<usize>| turn.is_some_and(|turn| turn.min(case.input.len()) <= typed);
    if !by_then(snapshot.random_from()) {
        return Ok(None);
    }
    if by_then(snapshot.varies_from) {
        return Ok(Some(UNSTEERABLE));
    }
    // The reference seeds its generator with what is typed, so only the same numbers every time can be right.
    if case.draws.is_empty() && snapshot.transcript.turns.iter().skip(1).any(|turn| turn.seeds > 0)
    {
        for start in 1..=OTHER_STARTS {
            let other = runs.experiment(case, Plan { start, ..run.request.plan.clone() })?;
            if other
                .turns
                .iter()
                .zip(&run.turns)
                .any(|(a, b)| a.output != b.output && a.draws != b.draws)
            {
                return Ok(None);
            }
        }
    }
    let until = run.typed_in.get(typed).map_or(run.turns.len(), |turn| turn + 1);
    let taken =
        |turns: usize| run.turns[..turns].iter().map(|turn| turn.draws.len()).sum::<usize>();
    let count = taken(until);
    if !run.steered() || count == 0 {
        return Ok(Some(NOT_TAKEN));
    }
    if count > MOST_DRAWS {
        return Ok(Some(OTHER_IDIOM));
    }

    let plan = &run.request.plan;
    let length = taken(run.turns.len()).next_multiple_of(plan.draws.len());
    let draws: Vec<Draw> = plan.draws.iter().copied().cycle().take(length).collect();
    // Another requirement that holds here may be the one that sees how the dice fell.
    let rubric = comparison.assignment.manifest.requirements.iter();
    let witnesses: Vec<_> = rubric
        .filter(|requirement| requirement.check.compares() && requirement.uses(case))
        .map(|requirement| Comparison { requirement, ..*comparison })
        .filter(|witness| witness.difference(run).is_none())
        .collect();
    let mut made = 0;
    for index in (0..count).rev() {
        let mut effects = Vec::new();
        survey(draws[index], &mut |other| {
            made += 1;
            if made > MOST_RUNS || effects.contains(&Effect::Here) {
                effects.push(Effect::Here);
                return Ok(true);
            }
            let mut draws = draws.clone();
            draws[index] = other;
            let other = runs.experiment(case, Plan { draws, ..plan.clone() })?;
            let mut objections = witnesses.iter().filter_map(|witness| witness.difference(&other));
            effects.push(match objections.any(|objection| objection.progress.0 <= typed) {
                true => Effect::Earlier,
                false => effect(comparison, run, difference, &other),
            });
            Ok(effects.last() != Some(&Effect::None))
        })?;
        // With both an earlier and a later effect, the output so far gives away only part of the
        // draw, as "too high" does. With neither, it may stand for an event that no try met.
        let has = |effect| effects.contains(&effect);
        if has(Effect::Here) || has(Effect::Earlier) == has(Effect::Later) {
            return Ok(Some(OTHER_IDIOM));
        }
    }
    Ok(None)
}

/// Where changing a draw first changes the output, as seen from the difference.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    Earlier,
    Here,
    Later,
}

fn effect(comparison: &Comparison<'_>, run: &Run, base: &Difference, other: &Run) -> Effect {
    let same_screen = run.turns.iter().map(|t| &t.output).eq(other.turns.iter().map(|t| &t.output));
    if same_screen && run.files == other.files {
        return Effect::None;
    }
    // Other words on the same line are another branch: "Right" for "Too low".
    let is_branch = |now: &Difference| {
        (now.progress.0, &now.finding.expected) == (base.progress.0, &base.finding.expected)
            && !base.found.contains(|c: char| c.is_ascii_digit())
    };
    match comparison.difference(other) {
        Some(now) if now.progress < base.progress && is_branch(&now) => Effect::Here,
        Some(now) if now.progress < base.progress => Effect::Earlier,
        Some(now) if now.progress == base.progress && now.found == base.found => Effect::Later,
        _ => Effect::Here,
    }
}

/// Tries points all over the range, and on each side of `draw` the nearest that `changes` the output.
fn survey(draw: Draw, changes: &mut dyn FnMut(Draw) -> Result<bool>) -> Result<()> {
    const GOLDEN: u32 = 0x9e37_79b9;
    let spread =
        (1..=SPREAD).map(|step| step.wrapping_mul(GOLDEN) >> 1).chain([0, Draw::FINEST - 1]);
    for point in spread.filter_map(|k| Draw::new(k, Draw::FINEST)) {
        changes(point)?;
    }
    let (k, n) = draw.parts();
    for (room, upwards) in [(n - 1 - k, true), (k, false)] {
        let mut changes_at = |distance: u32| {
            let point = Draw::new(if upwards { k + distance } else { k - distance }, n);
            point.map_or(Ok(false), &mut *changes)
        };
        // Small steps first, since a program that takes a remainder goes round within them.
        let steps = (0..DOUBLINGS).map(|power| 1 << power).filter(|step| *step < room);
        let (mut same, mut other) = (0, 0);
        for step in steps.chain((room > 0).then_some(room)) {
            if changes_at(step)? {
                other = step;
                break;
            }
            same = step;
        }
        for _ in 0..HALVINGS {
            if other <= same + 1 {
                break;
            }
            let middle = same.midpoint(other);
            *(if changes_at(middle)? { &mut other } else { &mut same }) = middle;
        }
    }
    Ok(())
}
