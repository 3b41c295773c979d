//! The whole output, strictly or with spacing, letter case and punctuation forgiven.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::Mismatch;
use super::passage::lines;
use crate::assignment::Assignment;
use crate::judge::kit::numbers::{Number, numbers};
use crate::judge::screen::plain;
use crate::text::clip;

/// How many ways of matching the lines so far are followed at once.
const MOST_READINGS: usize = 32;
/// Stands on both sides of a number in a gist.
const FENCE: char = '\0';

pub fn exact(expected: &str, actual: &str) -> Option<Mismatch> {
    if expected == actual {
        return None;
    }
    let pairs = expected.chars().zip(actual.chars());
    let at = pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    let name = |text: &str| match text[at..].chars().next() {
        None => "nothing more".to_owned(),
        Some('\n') => "a line break".to_owned(),
        Some(' ') => "a space".to_owned(),
        Some('\t') => "a tab".to_owned(),
        Some(c) => format!("`{c}`"),
    };
    let column = actual[..at].chars().rev().take_while(|c| *c != '\n').count() + 1;
    let (wanted, found) = (name(expected), name(actual));
    let message =
        format!("In column {column} the reference has {wanted}, and the program {found}.");
    let found = actual[at..].split_whitespace().next().unwrap_or_default().to_owned();
    Some(Mismatch { message, expected_at: at, actual_at: Some(at), found })
}

/// A text with nothing left but what counts: letters in lower case, and numbers by their value.
#[derive(Default)]
struct Gist {
    text: String,
    /// For each byte of `text`, the byte of the original that it came from.
    origins: Vec<usize>,
}

impl Gist {
    fn of(text: &str, symbols: bool) -> Self {
        let (mut gist, mut done) = (Self::default(), 0);
        for number in numbers(text) {
            let digits = text[number.span.clone()].find(|c: char| c.is_ascii_digit() || c == '.');
            let digits = number.span.start + digits.unwrap_or(0);
            gist.push_letters(
                text,
                done..if symbols { digits } else { number.span.start },
                symbols,
            );
            let value = spelling(&number, text);
            gist.text.extend([FENCE].into_iter().chain(value.chars()).chain([FENCE]));
            gist.origins.resize(gist.text.len(), number.span.start);
            done = number.span.end;
        }
        gist.push_letters(text, done..text.len(), symbols);
        gist
    }

    fn push_letters(&mut self, text: &str, span: std::ops::Range<usize>, symbols: bool) {
        for (at, c) in text[span.clone()].char_indices() {
            if c.is_alphanumeric() || (symbols && !c.is_whitespace() && !c.is_control()) {
                self.text.extend(c.to_lowercase());
                self.origins.resize(self.text.len(), span.start + at);
            }
        }
    }

    /// The same for two lines that differ only in their numbers.
    fn shape(line: &str) -> String {
        Self::of(line, false).text.split(FENCE).step_by(2).collect::<Vec<_>>().join("#")
    }
}

/// The same for two numbers of the same value.
fn spelling(number: &Number, text: &str) -> String {
    if number.decimals > 0 || number.exponent.is_some() {
        // The last digits of a float tell only the order in which it was worked out.
        let rounded = format!("{:.12e}", number.value).parse().unwrap_or(number.value);
        (if number.value.fract() == 0.0 { number.value } else { rounded } + 0.0).to_string()
    } else if number.value.abs() < 1e15 {
        (number.value + 0.0).to_string()
    } else {
        // A float cannot tell long whole numbers apart.
        text[number.span.clone()].replace(',', "")
    }
}

/// The kinds of line that the reference prints in any case. One of them out of its place is a
/// wrong branch or a round too many, where any other extra line is a banner or a remark.
pub struct Repertoire<'a> {
    assignment: &'a Assignment,
    shapes: OnceCell<HashSet<String>>,
}

impl<'a> Repertoire<'a> {
    pub fn of(assignment: &'a Assignment) -> Self {
        Self { assignment, shapes: OnceCell::new() }
    }

    fn has(&self, line: &str) -> bool {
        let shapes = self.shapes.get_or_init(|| {
            let turns = self.assignment.snapshots.values().flat_map(|made| &made.transcript.turns);
            turns
                .flat_map(|turn| plain(&turn.output).lines().map(Gist::shape).collect::<Vec<_>>())
                .collect()
        });
        shapes.contains(&Gist::shape(line))
    }
}

/// The program's lines, less those that may be left out, must spell the reference's text. With no
/// `repertoire` none may be left out.
pub fn forgiving(
    expected: &str,
    actual: &str,
    symbols: bool,
    repertoire: Option<&Repertoire<'_>>,
) -> Option<Mismatch> {
    if expected == actual {
        return None;
    }
    let wanted = Gist::of(expected, symbols);
    let goal = wanted.text.as_bytes();
    // A line of a drawing has no words to tell it from its neighbours, so there lines count too.
    let breaks: BTreeSet<_> = (1..goal.len())
        .filter(|at| {
            symbols && expected[wanted.origins[at - 1]..wanted.origins[*at]].contains('\n')
        })
        .collect();
    let mut readings = BTreeSet::from([0]);
    // The furthest that any line got in the reference's text, and where that line went astray.
    let mut furthest: (usize, Option<usize>) = (0, None);
    let mut surplus = None;
    for (start, line) in lines(actual) {
        let gist = Gist::of(line, symbols);
        if gist.text.is_empty() {
            continue;
        }
        let mut next = BTreeSet::new();
        for &from in readings.iter().rev().take(MOST_READINGS) {
            let same =
                goal[from..].iter().zip(gist.text.bytes()).take_while(|(a, b)| **a == *b).count();
            let same = breaks.range(from + 1..).next().map_or(same, |end| same.min(end - from));
            let ends_well =
                !symbols || from + same == goal.len() || breaks.contains(&(from + same));
            let astray = match gist.origins.get(same) {
                Some(at) => Some(start + at),
                None if ends_well => None,
                None => Some(start + line.trim_end().len()),
            };
            next.extend(astray.is_none().then_some(from + same));
            if from + same > furthest.0 || (from + same == furthest.0 && furthest.1.is_none()) {
                furthest = (from + same, astray);
            }
        }
        if repertoire.is_some_and(|repertoire| !repertoire.has(line)) {
            next.extend(readings.iter().rev().take(MOST_READINGS));
        }
        readings = next;
        if readings.is_empty() {
            surplus = Some(start + gist.origins[0]);
            break;
        }
    }
    if readings.contains(&goal.len()) {
        return None;
    }
    let (expected_at, actual_at) = match wanted.origins.get(furthest.0) {
        Some(at) => (*at, furthest.1),
        None => (expected.len(), surplus.or(furthest.1)),
    };
    let found = actual_at.map(|at| token(actual, at)).unwrap_or_default();
    let message = match (token(expected, expected_at), &found) {
        _ if expected_at == expected.len() => {
            "The program prints more here than it should.".to_owned()
        }
        (wanted, found) if found.is_empty() => format!("`{wanted}` is missing here."),
        (wanted, found) => format!("`{found}` stands where `{wanted}` was expected."),
    };
    Some(Mismatch { message, expected_at, actual_at, found })
}

/// The word or number around byte `at`.
fn token(text: &str, at: usize) -> String {
    let start = text[..at].trim_end_matches(char::is_alphabetic).len();
    let start = if text[at..].starts_with(char::is_alphabetic) { start } else { at };
    let word = text[start..].split(char::is_whitespace).next().unwrap_or_default();
    let bare = word.trim_end_matches(|c: char| c.is_ascii_punctuation());
    clip(if bare.is_empty() { word } else { bare }, 40)
}
