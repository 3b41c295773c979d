//! The whole output, strictly or with spacing, letter case and punctuation forgiven.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::Mismatch;
use super::details::signs_in;
use crate::assignment::{Assignment, Case};
use crate::judge::text::numbers::{Number, numbers};
use crate::judge::text::passage::lines;
use crate::judge::text::screen::plain;
use crate::judge::text::words::words;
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
            let is_shown = !c.is_whitespace() && !c.is_control();
            if c.is_alphanumeric()
                || is_combining_mark(c)
                || (is_shown && (symbols || has_meaning(text, span.start + at, c)))
            {
                c.to_lowercase().for_each(|c| decompose_canonical(c, |part| self.text.push(part)));
                self.origins.resize(self.text.len(), span.start + at);
            }
        }
    }

    /// The same for two lines that differ only in their numbers.
    fn shape(line: &str) -> String {
        Self::of(line, false).text.split(FENCE).step_by(2).collect::<Vec<_>>().join("#")
    }
}

pub fn gist(text: &str, symbols: bool) -> String {
    Gist::of(text, symbols).text
}

/// Whether the sign at byte `at` is part of a value: that of `B+`, `-inf` or `3 < 5`.
fn has_meaning(text: &str, at: usize, sign: char) -> bool {
    let (before, after) = (&text[..at], &text[at + sign.len_utf8()..]);
    match sign {
        '-' if after.get(..3).is_some_and(|word| word.eq_ignore_ascii_case("inf")) => {
            !before.ends_with(|c: char| c.is_alphanumeric() || c == '-')
                && words(after)
                    .next()
                    .is_some_and(|word| ["inf", "infinity"].contains(&&*word.text))
        }
        '+' | '-' | '#' => {
            let word = &before[before.trim_end_matches(char::is_alphanumeric).len()..];
            let is_grade = matches!(word.to_uppercase().as_bytes(), [b'A'..=b'G' | b'O'] | b"AB");
            is_grade && !after.starts_with(|c: char| c.is_alphanumeric() || "+->".contains(c))
        }
        '<' | '>' => {
            before.trim_end_matches(' ').ends_with(|c: char| c.is_ascii_digit())
                && after
                    .trim_start_matches([' ', '=', '-'])
                    .starts_with(|c: char| c.is_ascii_digit())
        }
        _ => false,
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
pub struct KnownLines<'a> {
    assignment: &'a Assignment,
    shapes: OnceCell<Shapes>,
}

/// With the case whose typed words a line may hold.
type Known<'a> = (&'a KnownLines<'a>, &'a Case);

#[derive(Default)]
struct Shapes {
    plain: HashSet<String>,
    /// Of the lines that pick one word from the input, whichever it is.
    picking: HashSet<String>,
    with_signs: HashSet<(String, String)>,
}

/// The shape of a line without its one word from the input, if it has just one.
fn picking_shape(line: &str, case: &Case) -> Option<String> {
    let given = case.input.iter().chain(&case.args).chain(case.files.values());
    let is_given = |word: &str| {
        word.starts_with(char::is_alphabetic)
            && given.clone().flat_map(|text| words(text)).take(2000).any(|typed| typed.text == word)
    };
    let word = words(line).take(12).filter(|word| is_given(&word.text)).exactly_one().ok()?;
    Some(format!(
        "{}@{}",
        Gist::shape(&line[..word.span.start]),
        Gist::shape(&line[word.span.end..])
    ))
}

impl<'a> KnownLines<'a> {
    pub fn of(assignment: &'a Assignment) -> Self {
        Self { assignment, shapes: OnceCell::new() }
    }

    fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| {
            let mut shapes = Shapes::default();
            for case in &self.assignment.manifest.cases {
                let turns = self
                    .assignment
                    .snapshots
                    .get(&case.name)
                    .into_iter()
                    .flat_map(|made| &made.transcript.turns);
                let text = turns.map(|turn| plain(&turn.output)).join("\n");
                for line in text.lines() {
                    shapes.with_signs.insert((Gist::shape(line), signs_in(line)));
                    shapes.plain.insert(Gist::shape(line));
                }
                // One such line may be an echo. Several that differ are a list of answers.
                let picking =
                    text.lines().take(200).unique().filter_map(|line| picking_shape(line, case));
                shapes.picking.extend(picking.duplicates());
            }
            shapes
        })
    }

    fn has(&self, line: &str, case: &Case) -> bool {
        let Shapes { plain, picking, .. } = self.shapes();
        plain.contains(&Gist::shape(line))
            || (!picking.is_empty()
                && picking_shape(line, case).is_some_and(|shape| picking.contains(&shape)))
    }

    pub fn has_with_signs(&self, line: &str) -> bool {
        let key = (Gist::shape(line), signs_in(line));
        !key.0.is_empty() && self.shapes().with_signs.contains(&key)
    }
}

/// Each of the reference's lines is one of the program's, wherever it stands.
pub fn in_any_order(
    expected: &str,
    actual: &str,
    symbols: bool,
    known_lines: Option<Known<'_>>,
) -> Option<Mismatch> {
    let filled = |text| {
        lines(text)
            .map(move |(at, line)| (gist(line, symbols), at, line.trim()))
            .filter(|(gist, ..)| !gist.is_empty())
    };
    let mut wanted = filled(expected).map(|(gist, ..)| gist).counts();
    let mut is_wanted = |gist: &String| {
        wanted.get_mut(gist).filter(|times| **times > 0).map(|times| *times -= 1).is_some()
    };
    let extra = filled(actual).filter(|(gist, ..)| !is_wanted(gist)).collect_vec();
    let surplus = extra
        .iter()
        .find(|(.., line)| known_lines.is_none_or(|(known, case)| known.has(line, case)));
    let (message, expected_at) =
        match (filled(expected).find(|(gist, ..)| wanted[gist] > 0), surplus) {
            (Some((_, at, line)), _) => (format!("The line `{}` is missing.", clip(line, 80)), at),
            (None, Some((.., line))) => {
                (format!("The line `{}` is one too many.", clip(line, 80)), expected.len())
            }
            (None, None) => return None,
        };
    let found = surplus.map_or("", |(.., line)| line).to_owned();
    Some(Mismatch { message, expected_at, actual_at: surplus.map(|(_, at, _)| *at), found })
}

/// The program's lines, less those that may be left out, must spell the reference's text. With no
/// `known_lines` none may be left out.
pub fn forgiving(
    expected: &str,
    actual: &str,
    symbols: bool,
    known_lines: Option<Known<'_>>,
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
        if known_lines.is_some_and(|(known, case)| !known.has(line, case)) {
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
    let start = if text[at..].starts_with(|c: char| c.is_alphabetic() || "+-#".contains(c)) {
        start
    } else {
        at
    };
    let word = text[start..].split(char::is_whitespace).next().unwrap_or_default();
    let bare = word.trim_end_matches(|c: char| c.is_ascii_punctuation() && !"+-#".contains(c));
    clip(if bare.is_empty() { word } else { bare }, 40)
}
