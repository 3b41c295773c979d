//! Tells a fault from dice that fell another way.
//!
//! `6 - rand() % 6` is as fair a die as `rand() % 6 + 1`, yet shows another face for the same draw.
//! So a difference is a fault only when the program's draws cannot be its cause. To find out, the
//! program is run again with one draw changed at a time.

use anyhow::Result;

use super::{Comparison, Difference};
use crate::judge::session::{Record, Session};
use crate::reference::Draw;
use crate::run::Plan;

/// With more draws than this before a difference, there are too many to try.
const MOST_DRAWS: usize = 24;
const RUNS: usize = 96;
const FEWEST_RUNS_A_DRAW: usize = 8;
const MOST_RUNS_A_DRAW: usize = 24;

const UNSTEERABLE: &str = "The reference's own output changes from run to run by this point, so \
                           this may be chance.";
const NOT_TAKEN: &str = "The program did not take the random numbers that labcheck chose, so this \
                         may be chance.";
const OTHER_IDIOM: &str = "This depends on a random number, which the program may use in another \
                           way than the reference and still be right.";

/// Why `difference` may be chance, if it may.
pub fn doubt(
    comparison: &Comparison<'_>,
    session: &mut Session<'_>,
    run: &Record,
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

    let plan = &run.order.plan;
    let length = taken(run.turns.len()).next_multiple_of(plan.draws.len());
    let draws: Vec<Draw> = plan.draws.iter().copied().cycle().take(length).collect();
    let mut try_draws = |draws: Vec<Draw>| -> Result<Effect> {
        let other = session.experiment(case, Plan { draws, ..plan.clone() })?;
        let outputs =
            |run: &Record| run.turns.iter().map(|turn| turn.output.clone()).collect::<Vec<_>>();
        Ok(match comparison.difference(&other) {
            _ if outputs(&other) == outputs(run) && other.files == run.files => Effect::None,
            Some(now) if now.progress < difference.progress => Effect::Earlier,
            Some(now) if now.progress == difference.progress && now.found == difference.found => {
                Effect::Later
            }
            _ => Effect::Here,
        })
    };
    let each = (RUNS / count).clamp(FEWEST_RUNS_A_DRAW, MOST_RUNS_A_DRAW);
    for index in (0..count).rev() {
        let (mut earlier, mut later) = (false, false);
        for other in alternatives(draws[index]).take(each) {
            let mut changed = draws.clone();
            changed[index] = other;
            match try_draws(changed)? {
                Effect::Here => return Ok(Some(OTHER_IDIOM)),
                Effect::Earlier => earlier = true,
                Effect::Later => later = true,
                Effect::None => {}
            }
        }
        // With both, the output so far gives away only part of the draw, as "too high" does. With
        // neither, the draw may stand for an event so rare that no try met it.
        if earlier == later {
            return Ok(Some(OTHER_IDIOM));
        }
    }
    Ok(None)
}

/// Where changing a draw first changes the output, as seen from the difference.
enum Effect {
    None,
    Earlier,
    Here,
    Later,
}

/// The neighbours of a draw, both ends of its range, and then points spread over all of it.
fn alternatives(draw: Draw) -> impl Iterator<Item = Draw> {
    const GOLDEN: u32 = 0x9e37_79b9;
    let (k, n) = draw.parts();
    let near = [k + 1, k.wrapping_sub(1)].map(|k| Draw::new(k, n));
    let ends = [0, Draw::FINEST - 1].map(|k| Draw::new(k, Draw::FINEST));
    let spread = (1u32..).map(|step| Draw::new(step.wrapping_mul(GOLDEN) >> 1, Draw::FINEST));
    near.into_iter().chain(ends).chain(spread).flatten()
}
