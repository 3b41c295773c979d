//! A program's output as a person sees it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::judge::ScreenLine;
use crate::run::Turn;
use crate::text::{boundary, clip, pattern};

const WIDEST_LINE: usize = 1000;
/// A longer screen keeps its start, its end and the lines around each marked place.
const LONGEST_SHOWN: usize = 400;
const LONGEST_IN_FULL: usize = 20_000;
const KEPT_AT_ENDS: usize = 40;
const KEPT_AROUND_MARKS: usize = 12;

/// Without colour codes or carriage returns. Moving the cursor to another line breaks the line.
pub fn plain(output: &str) -> Cow<'_, str> {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9AB]|[c78=>M])|\r+\n?",
        )
    });
    if !output.contains('\x1b') && !output.contains('\r') {
        return output.into();
    }
    let mut text = String::with_capacity(output.len());
    let mut copied = 0;
    for code in CODE.find_iter(output) {
        text.push_str(&output[copied..code.start()]);
        copied = code.end();
        let moves = code.as_str().ends_with(['\r', 'H', 'f', 'c']) || code.as_str().ends_with("2J");
        if code.as_str().ends_with('\n') || (moves && !text.is_empty() && !text.ends_with('\n')) {
            text.push('\n');
        }
    }
    (text + &output[copied..]).into()
}

/// Cuts a flood where it has nothing new to say, so that what came before it can still be judged.
pub fn cut_flood(output: &mut String) {
    const MOST_REPEATS: usize = 200;
    const LONGEST_LINE: usize = 8192;
    let mut seen = BTreeSet::new();
    let (mut kept, mut repeats) = (0, 0);
    for line in output.split_inclusive('\n') {
        repeats = if seen.insert(line) { 0 } else { repeats + 1 };
        kept += line.len().min(LONGEST_LINE);
        if repeats > MOST_REPEATS || line.len() > LONGEST_LINE {
            break;
        }
    }
    output.truncate(boundary(output, kept));
}

/// The screen line, from 1, of a place in a turn. With no place it is the turn's first line of text.
pub fn line_of(turns: &[Turn], turn: usize, at: Option<usize>) -> usize {
    let breaks = |text: &str| text.matches('\n').count();
    let turn = turn.min(turns.len() - 1);
    let before: usize = turns[..turn].iter().map(|turn| breaks(&turn.output) + 1).sum();
    let Turn { output, typed, .. } = &turns[turn];
    let shown = if typed.is_some() { output } else { output.trim_end() };
    let at = at.or_else(|| shown.find(|c: char| !c.is_whitespace())).unwrap_or(0);
    before + breaks(&shown[..boundary(shown, at)]) + 1
}

/// The lines of a run, shortened around the `marked` ones unless it was asked for `in_full`.
pub fn lines(turns: &[Turn], marked: &[usize], in_full: bool) -> Vec<ScreenLine> {
    let outputs: Vec<_> = turns.iter().map(|turn| plain(&turn.output)).collect();
    let all = || {
        turns.iter().zip(&outputs).flat_map(|(turn, output)| {
            let (whole, last) = output.split_at(output.rfind('\n').map_or(0, |at| at + 1));
            let last = (turn.typed.is_some() || !last.is_empty()).then_some((last, &turn.typed));
            whole.lines().map(|line| (line, &None)).chain(last)
        })
    };
    let count = all().count();
    let is_kept = |number: usize| {
        count <= if in_full { LONGEST_IN_FULL } else { LONGEST_SHOWN }
            || number <= KEPT_AT_ENDS
            || number + KEPT_AT_ENDS > count
            || marked.iter().any(|mark| mark.abs_diff(number) <= KEPT_AROUND_MARKS)
    };
    let line = |((output, typed), number): ((&str, &Option<String>), usize)| ScreenLine {
        number,
        output: clip(output, WIDEST_LINE),
        typed: typed.clone(),
    };
    all().zip(1..).filter(|(_, number)| is_kept(*number)).map(line).collect()
}
