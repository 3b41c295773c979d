//! Finds a pause in unusual words, by trying Enter at it. That is sounder than knowing its English.

use anyhow::Result;
use itertools::Itertools;

use super::habits::prompt_keys;
use super::lines::asks_for_a_value;
use crate::judge::runs::Run;
use crate::run::{Ending, Turn};

const MOST_PROMPTS: usize = 6;

/// Whether a prompt that reads like a question took more than Enter, from labcheck and not from the case.
fn took_a_value(run: &Run) -> bool {
    let is_silent = |turn: &Turn| turn.output.trim().is_empty();
    let is_nudged = |(at, turn): &(usize, &Turn)| {
        let is_own = turn.typed.as_ref().is_some_and(|line| !line.is_empty());
        is_silent(turn) && is_own && !run.typed_in.contains(at)
    };
    run.turns.iter().enumerate().filter(is_nudged).any(|(at, _)| {
        let prompt = run.turns[..at].iter().rfind(|turn| !is_silent(turn));
        prompt.is_some_and(|turn| asks_for_a_value(&turn.output))
    })
}

/// Where `run` went astray: the prompts of its own that, answered with Enter, let it take all `lines` and
/// end. `model` is the reference's run, and `retry` makes the run again with some prompts as pauses.
pub fn find(
    run: &Run,
    model: &[Turn],
    lines: usize,
    mut retry: impl FnMut(&[String]) -> Result<Run>,
) -> Result<Option<Vec<String>>> {
    if !matches!(run.ending, Ending::Waiting | Ending::Crashed(_)) {
        return Ok(None);
    }
    let known = prompt_keys(&model[..model.len().saturating_sub(1)]).collect_vec();
    let own = |run: &Run| {
        let reads = run.turns.len() - usize::from(run.ending != Ending::Waiting);
        let own = prompt_keys(&run.turns[..reads]).filter(|key| !known.contains(key));
        own.unique().take(MOST_PROMPTS).collect_vec()
    };
    for first in own(run) {
        let mut pauses = vec![first];
        // A second pause may come into sight only when the first is passed.
        loop {
            let again = retry(&pauses)?;
            if again.ending == Ending::Exited
                && again.typed_in.len() == lines
                && !took_a_value(&again)
            {
                return Ok(Some(pauses));
            }
            let next = own(&again).into_iter().find(|key| !pauses.contains(key));
            let is_astray = matches!(again.ending, Ending::Waiting | Ending::Crashed(_));
            match next.filter(|_| is_astray && pauses.len() < MOST_PROMPTS) {
                Some(next) => pauses.push(next),
                None => break,
            }
        }
    }
    Ok(None)
}
