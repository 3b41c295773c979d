//! Tables in a program's output: their headings, and two of them row by row.

use itertools::Itertools;
use serde::Serialize;

use crate::judge::ScreenLine;

/// A line of the expected text, and the one that appeared in its place.
#[derive(Debug, Serialize)]
pub struct Pair<'a> {
    is_heading: bool,
    sides: [Vec<Cell<'a>>; 2],
}

#[derive(Debug, Serialize)]
struct Cell<'a> {
    text: &'a str,
    differs: bool,
}

/// The line, cut at `gap` and at every tab and bar.
fn split<'a>(line: &'a str, gap: &'a str) -> Vec<&'a str> {
    let pieces = line.split(['\t', '|', '│']).flat_map(|piece| piece.split(gap));
    pieces.map(str::trim).filter(|piece| piece.contains(char::is_alphanumeric)).collect()
}

fn cells(row: &str) -> Vec<&str> {
    let by_spaces = split(row, " ");
    if by_spaces.len() > 1 { by_spaces } else { split(row, ",") }
}

/// One heading for each of `count` columns, if the line has just as many.
fn headings(line: &str, count: usize) -> Option<Vec<&str>> {
    ["\t", "  ", ",", " "].map(|gap| split(line, gap)).into_iter().find(|all| all.len() == count)
}

/// A cell's value, and how many decimals it shows.
fn number(cell: &str) -> Option<(f64, usize)> {
    let digits = cell.trim_matches(|c: char| !c.is_alphanumeric() && c != '-').replace(',', "");
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    Some((digits.parse().ok().filter(|value: &f64| value.is_finite())?, decimals))
}

/// Whether the line is mostly numbers, and has two or more.
pub fn is_row(line: &str) -> bool {
    let cells = cells(line);
    let numbers = cells.iter().filter_map(|cell| number(cell)).count();
    numbers >= 2 && 2 * numbers >= cells.len()
}

/// Whether the line stands in columns, which wrapping would break.
pub fn has_columns(line: &str) -> bool {
    is_row(line) || split(line, "  ").len() > 2
}

/// The place in `screen` of the headings over the row at `at`.
pub fn heading_over(screen: &[ScreenLine], at: usize) -> Option<usize> {
    screen.get(at).filter(|line| is_row(&line.output))?;
    let has_words = |line: &ScreenLine| line.output.contains(char::is_alphabetic);
    let above = screen[..at].iter().rposition(|line| has_words(line) && !is_row(&line.output))?;
    // Where lines were left out just below it, it may belong to something else.
    let leads_on = screen[above + 1].number == screen[above].number + 1;
    (leads_on && screen[above].typed.is_none()).then_some(above)
}

/// Two texts line by line. The rows of a table are cut into cells; other lines stay whole.
pub fn side_by_side<'a>(expected: &'a str, appeared: &'a str) -> Vec<Pair<'a>> {
    let texts = [expected, appeared];
    let is_table = expected.lines().skip(1).any(is_row);
    let widths =
        texts.map(|text| text.lines().find(|line| is_row(line)).map(|row| cells(row).len()));
    let pair = |lines: [&'a str; 2]| {
        let cut = |side: usize| match lines[side] {
            "" => Vec::new(),
            line if !is_table => vec![line],
            line if is_row(line) => cells(line),
            line => widths[side].and_then(|count| headings(line, count)).unwrap_or(vec![line]),
        };
        let (left, right) = (cut(0), cut(1));
        let differs = |at: usize| match is_table {
            true => left.len() == right.len() && are_other_numbers(left[at], right[at]),
            false => lines[0].trim_end() != lines[1].trim_end(),
        };
        let marked = |cells: &[&'a str]| {
            cells.iter().enumerate().map(|(at, text)| Cell { text, differs: differs(at) }).collect()
        };
        Pair {
            is_heading: is_table && !lines.into_iter().any(is_row),
            sides: [marked(&left), marked(&right)],
        }
    };
    let lines = expected.lines().zip_longest(appeared.lines());
    lines.map(|lines| pair(lines.or("", "").into())).collect()
}

/// Rounding alone makes no difference.
fn are_other_numbers(a: &str, b: &str) -> bool {
    let (Some((a, a_decimals)), Some((b, b_decimals))) = (number(a), number(b)) else {
        return false;
    };
    (a - b).abs() > 0.501 / 10f64.powf(a_decimals.min(b_decimals) as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair as one line, with a star on what differs.
    fn shown(expected: &str, appeared: &str) -> Vec<String> {
        let cell = |cell: &Cell| format!("{}{}", cell.text, if cell.differs { "*" } else { "" });
        let side = |cells: &Vec<Cell>| cells.iter().map(cell).join("/");
        let pairs = side_by_side(expected, appeared);
        pairs.iter().map(|pair| pair.sides.iter().map(side).join(" = ")).collect()
    }

    #[test]
    fn tables_in_any_layout_stand_cell_by_cell() {
        assert_eq!(
            shown("n  its root\n2  1.41\n3  1.73\n4  2.00", "| N | Root |\n2,1.4142\n| 3 | 1.5 |"),
            ["n/its root = N/Root", "2/1.41 = 2/1.4142", "3/1.73* = 3/1.5*", "4/2.00 = "]
        );
    }

    #[test]
    fn rows_with_other_columns_are_not_marked_and_drawings_stay_whole() {
        assert_eq!(
            shown("a b\n1 2", "all of it here\n9 1 2"),
            ["a/b = all of it here", "1/2 = 9/1/2"]
        );
        assert_eq!(shown(" #\n# #", " #\n##"), [" # =  #", "# #* = ##*"]);
    }
}
