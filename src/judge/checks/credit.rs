//! Partial credit for `transcript`: a slip in the wording is told from a wrong result.

use std::collections::HashSet;

use super::transcript::gist;
use super::{Comparison, Shortfall, filters};
use crate::judge::findings::Basis;
use crate::judge::runs::Run;
use crate::judge::text::numbers::numbers;
use crate::judge::text::passage::lines;
use crate::judge::text::words::find_phrase;
use crate::text::boundary;

/// What a case earns when only its wording is off.
const FOR_RESULTS: f64 = 0.875;
/// The most that a case with a wrong result earns, by the results that are right.
const FOR_SOME_RESULTS: f64 = 0.75;

/// What is still wrong once misspellings, and a prompt in other words, are let pass.
pub fn beyond_wording(
    comparison: &Comparison<'_>,
    expected: &str,
    actual: &str,
    ends_in_prompt: bool,
) -> Option<Shortfall> {
    let respelt = filters::respelt(expected, actual, &comparison.snapshot.made_words);
    let whole = comparison.forgiven(expected, &respelt)?;
    let (before, last) =
        expected.split_at(expected.trim_end().rfind('\n').map_or(0, |end| end + 1));
    let asks = !last.ends_with('\n') || last.trim_end().ends_with([':', '?', '>']);
    let (mut mismatch, question) = match ends_in_prompt
        && asks
        && whole.0.expected_at >= before.len()
        && !is_result(comparison, last)
    {
        true => comparison.forgiven(before, &respelt).and(Some(whole))?,
        false => whole,
    };
    // The same line and column of the text as it was printed.
    mismatch.actual_at = mismatch.actual_at.and_then(|at| {
        let ((start, _), (own, line)) =
            lines(&respelt).zip(lines(actual)).take_while(|((start, _), _)| *start <= at).last()?;
        Some(own + boundary(line, at - start))
    });
    Some((mismatch, question))
}

/// Whether a line shows something that the solution worked out.
fn is_result(Comparison { case, snapshot, .. }: &Comparison<'_>, line: &str) -> bool {
    let is_typed =
        |value| case.input.iter().flat_map(|line| numbers(line)).any(|typed| typed.value == value);
    numbers(line).any(|number| !is_typed(number.value))
        || snapshot.made_words.iter().any(|word| find_phrase(line, word).is_some())
}

/// The share that one case earns.
pub fn share(comparison: &Comparison<'_>, run: &Run, basis: &Basis, is_wording: bool) -> f64 {
    match basis {
        Basis::Met | Basis::Doubt(_) => return 1.0,
        Basis::Evidence if is_wording => return FOR_RESULTS,
        Basis::Evidence | Basis::Blocked(_) => {}
    }
    let (expected, actual) = comparison.passages(run);
    let (mut right, mut all) = (0.0, 0.0);
    // What comes before any input is a banner or a menu.
    for (at, passage) in expected.iter().enumerate().skip(usize::from(expected.len() > 1)) {
        let said: HashSet<_> = actual
            .get(at)
            .into_iter()
            .flat_map(|own| own.text.lines())
            .map(|line| gist(line, false))
            .collect();
        for line in passage.text.lines().filter(|line| is_result(comparison, line)) {
            right += f64::from(said.contains(&gist(line, false)));
            all += 1.0;
        }
    }
    // The wrong result is one that has no number in it.
    FOR_SOME_RESULTS * right / if right == all { 2.0 * all + 1.0 } else { all }
}
