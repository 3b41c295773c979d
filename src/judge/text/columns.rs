//! The headings of a table.

use itertools::Itertools;

use crate::assignment::Model;
use crate::assignment::marked::{Line, Slot};

/// The heading of one of `count` columns, if `line` has just as many.
pub fn heading(line: &str, count: usize, index: usize) -> Option<String> {
    let line = line.replace(['\t', '|'], "  ");
    let cells = |gap| {
        line.split(gap)
            .map(str::trim)
            .filter(|cell| cell.contains(char::is_alphanumeric))
            .collect_vec()
    };
    let cells = ["  ", ",", " "].into_iter().map(cells).find(|cells| cells.len() == count)?;
    cells.get(index).filter(|cell| cell.contains(char::is_alphabetic)).map(|cell| cell.to_string())
}

/// The heading over a slot of the solution's, where its own line has no words.
pub fn heading_of(slot: &Slot, model: &Model) -> Option<String> {
    let replies = model.examples.iter().flat_map(|example| &example.replies);
    let (lines, at) = { replies }.find_map(|reply| {
        Some((&reply.lines, reply.lines.iter().position(|line| slot.in_line(line).is_some())?))
    })?;
    let above =
        lines[..at].iter().map(Line::text).rfind(|text| text.contains(char::is_alphanumeric))?;
    heading(&above, lines[at].slots().count(), slot.index)
        .filter(|_| !lines[at].pattern(None).contains(char::is_alphabetic))
}
