//! Works out which numbers of a row are its key.

use std::ops::Range;

use super::FEWEST_ROWS;
use super::lines::{Line, Number};

/// Only the start decides, so that a flood of numbers after a table cannot outvote it.
const DECIDING_LINES: usize = 15_000;

#[derive(Debug)]
pub struct Layout {
    /// How many numbers most rows have.
    pub numbers: usize,
    /// One number, or one for each digit when the digits stand apart.
    pub key: Range<usize>,
    pub digits: usize,
    /// What the key usually adds from row to row.
    pub step: i64,
}

/// Columns that might be the key.
struct Candidate {
    span: Range<usize>,
    distinct: usize,
    /// It keeps its width, where a row number grows.
    padded: bool,
}

impl Layout {
    pub fn infer(lines: &[Line], numbers: &[Number], digits: usize) -> Option<Self> {
        let counts = lines.iter().map(|line| line.numbers.len()).filter(|&count| count > 1);
        let count = commonest(counts.take(DECIDING_LINES).collect())?;
        let regular = lines.iter().filter(|line| line.numbers.len() == count).take(DECIDING_LINES);
        let rows: Vec<&[Number]> = regular.map(|line| &numbers[line.numbers.clone()]).collect();
        let key = key(&rows, digits)?;
        let value = |row: &[Number]| Number::joined(&row[key.clone()]).value;
        let step =
            commonest(rows.windows(2).map(|pair| value(pair[1]) - value(pair[0])).collect())?;
        Some(Self { numbers: count, key, digits, step })
    }

    /// The columns that hold the same `digits` digits in every row, joined or apart.
    pub fn constants(&self, rows: &[&[Number]]) -> Vec<Range<usize>> {
        let fixed = |column: usize, width: usize| {
            column < self.numbers
                && !self.key.contains(&column)
                && rows[0][column].width == width
                && rows.iter().all(|row| row[column] == rows[0][column])
        };
        let (mut spans, mut column) = (Vec::new(), 0);
        while column < self.numbers {
            let apart = column..column + self.digits;
            if fixed(column, self.digits) {
                spans.push(column..column + 1);
            } else if apart.clone().all(|column| fixed(column, 1)) {
                column = apart.end - 1;
                spans.push(apart);
            }
            column += 1;
        }
        spans
    }
}

/// A row number varies as much as the key does, but comes first and is seldom padded.
fn key(rows: &[&[Number]], digits: usize) -> Option<Range<usize>> {
    let count = rows[0].len();
    let mostly = |holds: &dyn Fn(&[Number]) -> bool, percent: usize| {
        let step = (rows.len() / 500) | 1;
        let sample = || rows.iter().step_by(step);
        sample().filter(|row| holds(row)).count() * 100 >= sample().count() * percent
    };
    let single: Vec<bool> = (0..count).map(|at| mostly(&|row| row[at].width == 1, 90)).collect();
    let candidate = |span: Range<usize>| {
        let mut values: Vec<i64> =
            rows.iter().map(|row| Number::joined(&row[span.clone()]).value).collect();
        values.sort();
        values.dedup();
        let padded = mostly(&|row| Number::joined(&row[span.clone()]).width == digits, 95);
        Candidate { span, distinct: values.len(), padded }
    };

    let mut candidates: Vec<Candidate> =
        (0..count).filter(|&at| !single[at]).map(|at| candidate(at..at + 1)).collect();
    let apart = (0..count)
        .map(|at| at..at + digits)
        .filter(|span| single.get(span.clone()).is_some_and(|all| !all.contains(&false)));
    let apart = apart.rev().map(candidate).max_by_key(|candidate| candidate.distinct);
    candidates.extend(apart.filter(|candidate| candidate.distinct * 4 >= rows.len()));

    let most = candidates.iter().map(|candidate| candidate.distinct).max()?;
    candidates
        .into_iter()
        .filter(|it| it.distinct >= FEWEST_ROWS && (it.padded || it.distinct * 10 >= most * 9))
        .max_by_key(|it| (it.span.end < count, it.padded, it.span.start))
        .map(|candidate| candidate.span)
}

/// The commonest value, if it comes up often enough to make a table.
fn commonest<T: Copy + Ord>(mut values: Vec<T>) -> Option<T> {
    values.sort();
    let longest = values.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    (longest.len() >= FEWEST_ROWS - 1).then(|| longest[0])
}
