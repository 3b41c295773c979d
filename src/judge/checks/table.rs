//! Rows of numbers, in any layout.

use super::Mismatch;
use super::in_order::agrees;
use crate::assignment::Tolerance;
use crate::judge::text::numbers::{Number, numbers};
use crate::judge::text::passage::{excerpt, lines};

struct Row<'a> {
    start: usize,
    line: &'a str,
    cells: Vec<Number>,
}

/// A row is a line with two numbers or more.
fn rows_of(text: &str) -> Vec<Row<'_>> {
    let row = |(start, line)| Row { start, line, cells: numbers(line).collect() };
    lines(text).map(row).filter(|row| row.cells.len() > 1).collect()
}

pub fn rows(expected: &str, actual: &str, tolerance: Tolerance) -> Option<Mismatch> {
    let (wanted, shown) = (rows_of(expected), rows_of(actual));
    let last = wanted.last()?;
    let same = |a: &Row<'_>, b: &Row<'_>| {
        a.cells.len() == b.cells.len()
            && a.cells
                .iter()
                .zip(&b.cells)
                .all(|cells| agrees((cells.0, a.line), (cells.1, b.line), tolerance))
    };
    let is_surplus = |row: &Row<'_>, neighbour: &Row<'_>| {
        let (upper, lower) =
            if row.start < neighbour.start { (row, neighbour) } else { (neighbour, row) };
        let letters = |row: &Row<'_>| row.line.replace(|c: char| !c.is_alphabetic(), "");
        upper.start + upper.line.len() == lower.start
            && row.cells.len() == neighbour.cells.len()
            && letters(row) == letters(neighbour)
    };
    let mismatch = |message: String, expected_at, row: Option<&Row<'_>>| Mismatch {
        message,
        expected_at,
        actual_at: row.map(|row| row.start),
        found: row.map(|row| row.line.to_owned()).unwrap_or_default(),
    };
    let mut next = 0;
    for (number, row) in wanted.iter().enumerate() {
        // Other lines may hold numbers too, but the table's rows come in order with none added.
        let found = shown[next..].iter().position(|other| same(row, other)).map(|at| next + at);
        let Some(at) = found else {
            let rest = || shown[next..].iter();
            let alike = rest().find(|other| other.cells.len() == row.cells.len()).or(rest().next());
            let message = format!("Row {} of the table is wrong or missing.", number + 1);
            return Some(mismatch(message, row.start, alike));
        };
        if at > next && is_surplus(&shown[at - 1], &shown[at]) {
            let message = format!("The table has a row too many before row {}.", number + 1);
            return Some(mismatch(message, row.start, Some(&shown[at - 1])));
        }
        next = at + 1;
    }
    let extra = shown.get(next).filter(|row| is_surplus(row, &shown[next - 1]))?;
    let message = format!("The table should end after {} rows.", wanted.len());
    Some(mismatch(message, last.start + last.line.trim_end().len(), Some(extra)))
}

/// The solution's table and the program's where they part: the headings, and then row for row.
pub fn around(mismatch: &Mismatch, expected: &str, actual: &str) -> [Option<String>; 2] {
    const NEIGHBOURS: usize = 2;
    let sides = [(expected, Some(mismatch.expected_at)), (actual, mismatch.actual_at)];
    let sides = sides.map(|(text, at)| {
        let rows = rows_of(text);
        let before = rows.partition_point(|row| at.is_none_or(|at| row.start < at));
        (text, rows, before)
    });
    let lead = sides.iter().map(|(_, _, before)| *before).fold(NEIGHBOURS, usize::min);
    sides.map(|(text, rows, before)| {
        let shown = &rows[before - lead..rows.len().min(before + NEIGHBOURS + 1)];
        let is_heading =
            |line: &str| line.contains(char::is_alphabetic) && numbers(line).count() < 2;
        let above = lines(&text[..shown.first().map_or(0, |row| row.start)]);
        let heading = above.filter(|(_, line)| is_heading(line)).last();
        let heading = heading.map(|(start, _)| excerpt(text, start)).unwrap_or_default();
        let rows = shown.iter().map(|row| excerpt(text, row.start));
        Some([heading].into_iter().chain(rows).collect::<Vec<_>>().join("\n"))
    })
}
