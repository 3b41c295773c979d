//! Letter case, zeros, signs and layout, in a text whose words and values are right. Each counts where
//! the solution shows that it carries meaning, or everywhere if the requirement names it.

use itertools::Itertools;

use super::transcript::gist;
use super::{Comparison, Mismatch, Shortfall};
use crate::assignment::Detail;
use crate::judge::text::numbers::numbers;
use crate::judge::text::passage::lines;
use crate::judge::text::words::words;

/// Fewer rows than this are no picture.
const FEWEST_ROWS: usize = 3;

/// Some text, and the byte where it starts.
type Piece<'t> = (usize, &'t str);

pub fn shortfall(comparison: &Comparison<'_>, expected: &str, actual: &str) -> Option<Shortfall> {
    let is_strict = |detail| comparison.requirement.strict.contains(&detail);
    let made = &comparison.snapshot.made_words;
    let symbols = comparison.requirement.symbols;
    let sure = letter_case(expected, actual, |word| {
        is_strict(Detail::Case) || made.iter().any(|known| known == word)
    })
    .or_else(|| zeros(expected, actual, is_strict(Detail::Zeros)))
    .or_else(|| signs(comparison, expected, actual, is_strict(Detail::Signs)))
    .or_else(|| is_strict(Detail::Layout).then(|| spaces(expected, actual))?);
    sure.map(|mismatch| (mismatch, None)).or_else(|| picture(expected, actual, symbols))
}

fn mismatch(wanted: Piece<'_>, found: Option<Piece<'_>>, why: &str) -> Mismatch {
    let message = match found {
        Some((_, found)) => format!("`{found}` stands where `{}` was expected: {why}.", wanted.1),
        None => format!("`{}` is missing here: {why}.", wanted.1),
    };
    Mismatch {
        message,
        expected_at: wanted.0,
        actual_at: found.map(|(at, _)| at),
        found: found.map_or("", |(_, text)| text).to_owned(),
    }
}

fn letter_case(expected: &str, actual: &str, counts: impl Fn(&str) -> bool) -> Option<Mismatch> {
    fn own(text: &str) -> impl Iterator<Item = Piece<'_>> {
        words(text).map(move |word| (word.span.start, &text[word.span]))
    }
    let counted = own(expected)
        .filter(|(_, word)| word.starts_with(char::is_alphabetic) && counts(word))
        .collect_vec();
    let times = counted.iter().map(|(_, word)| *word).counts();
    let wanted = *counted
        .iter()
        .unique_by(|(_, word)| *word)
        .find(|(_, word)| actual.matches(word).count() < times[word])?;
    let found = own(actual)
        .find(|(_, word)| *word != wanted.1 && word.to_lowercase() == wanted.1.to_lowercase())?;
    Some(mismatch(wanted, Some(found), "letter case counts here"))
}

fn zeros(expected: &str, actual: &str, is_strict: bool) -> Option<Mismatch> {
    fn written(text: &str) -> impl Iterator<Item = (f64, Piece<'_>)> {
        let digits = |number: &'_ str| {
            number.len()
                - number.trim_start_matches(|c: char| !c.is_ascii_digit() && c != '.').len()
        };
        numbers(text).map(move |number| {
            (
                number.value,
                (
                    number.span.start,
                    &text[number.span.start + digits(&text[number.span.clone()])..number.span.end],
                ),
            )
        })
    }
    let is_padded = |text: &str| {
        text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut left = written(actual).map(|(_, (_, text))| text).counts();
    let mut counted = written(expected).filter(|(_, (_, text))| is_strict || is_padded(text));
    let (value, wanted) = counted.find(|(_, (_, text))| {
        left.get_mut(text).filter(|times| **times > 0).map(|times| *times -= 1).is_none()
    })?;
    let (_, found) =
        written(actual).find(|(other, (_, text))| *other == value && *text != wanted.1)?;
    Some(mismatch(wanted, Some(found), "its zeros count here"))
}

/// Each line of the solution's, with the program's next line of the same words and values.
fn paired<'t>(expected: &'t str, actual: &'t str) -> Vec<(Piece<'t>, Option<Piece<'t>>)> {
    let filled = |text| {
        lines(text).map(|(at, line)| (at, line.trim_end())).filter(|(_, line)| !line.is_empty())
    };
    let key = |line: &str| {
        Some(gist(line, false)).filter(|gist| !gist.is_empty()).unwrap_or_else(|| gist(line, true))
    };
    let mut theirs = filled(actual).into_group_map_by(|(_, line)| key(line));
    theirs.values_mut().for_each(|lines| lines.reverse());
    filled(expected).map(|line| (line, theirs.get_mut(&key(line.1)).and_then(Vec::pop))).collect()
}

pub fn signs_in(line: &str) -> String {
    line.chars()
        .filter(|c| !c.is_alphanumeric() && !c.is_whitespace() && !".,:;!?'\"".contains(*c))
        .collect()
}

/// Signs count where the solution prints the same kind of line with the program's signs too.
fn signs(
    comparison: &Comparison<'_>,
    expected: &str,
    actual: &str,
    is_strict: bool,
) -> Option<Mismatch> {
    paired(expected, actual).into_iter().find_map(|(wanted, found)| {
        let found = found.filter(|found| signs_in(found.1) != signs_in(wanted.1))?;
        let bare = |line: &str| signs_in(line).replace('-', "");
        let is_rival =
            bare(found.1) != bare(wanted.1) && comparison.known_lines.has_with_signs(found.1);
        (is_strict || is_rival).then(|| mismatch(wanted, Some(found), "its signs count here"))
    })
}

fn spaces(expected: &str, actual: &str) -> Option<Mismatch> {
    let blanks = |line: &str| line.replace(|c: char| !c.is_whitespace(), "x");
    let (wanted, found) = paired(expected, actual)
        .into_iter()
        .find(|(wanted, found)| found.is_none_or(|found| blanks(found.1) != blanks(wanted.1)))?;
    Some(mismatch(wanted, found, "its spacing counts"))
}

/// The rows of a picture keep their places, though all of it may be shifted.
fn picture(expected: &str, actual: &str, symbols: bool) -> Option<Shortfall> {
    let indent = |line: &str| (line.len() - line.trim_start_matches(' ').len()) as isize;
    let is_drawn = |line: &str| !line.contains(char::is_alphanumeric);
    let rows = paired(expected, actual)
        .into_iter()
        .filter_map(|(wanted, found)| Some((wanted, found?)))
        .collect_vec();
    let (drawn, worded): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|(wanted, _)| is_drawn(wanted.1));
    let touch = |a: &(Piece<'_>, Piece<'_>), b: &(Piece<'_>, Piece<'_>)| {
        expected[a.0.0..b.0.0].matches('\n').count() == 1
    };
    let moved = |rows: &[(Piece<'_>, Piece<'_>)]| {
        let shift = |(wanted, found): &(Piece<'_>, Piece<'_>)| indent(found.1) - indent(wanted.1);
        let (wanted, found) = rows.iter().find(|row| shift(row) != shift(&rows[0]))?;
        Some(mismatch(*wanted, Some(*found), "the rows of a picture must line up"))
    };
    for rows in drawn.chunk_by(touch).filter(|rows| symbols && rows.len() > 1) {
        let is_hollow = |line: &str| line.trim().contains("  ");
        let respaced = || rows.iter().filter(|(wanted, found)| wanted.1.trim() != found.1.trim());
        // With a space after each mark all widths change, and only the way that it leans is left.
        let is_restyled = respaced().any(|(wanted, _)| !is_hollow(wanted.1));
        let leans = |a: &(Piece<'_>, Piece<'_>), b: &(Piece<'_>, Piece<'_>)| {
            indent(a.0.1).cmp(&indent(b.0.1)) != indent(a.1.1).cmp(&indent(b.1.1))
        };
        if let Some(moved) = moved(rows)
            .filter(|_| !is_restyled || rows.iter().tuple_windows().any(|(a, b)| leans(a, b)))
        {
            return Some((moved, None));
        }
        if let Some((wanted, found)) =
            respaced().find(|(wanted, found)| is_hollow(wanted.1) || is_hollow(found.1))
        {
            let question = is_restyled.then_some("to draw the picture with other spacing");
            return Some((
                mismatch(*wanted, Some(*found), "the spaces of a picture count"),
                question,
            ));
        }
    }
    // Digits or letters can make a pyramid too, and so can a column that is set to the right.
    let slopes = |a: &(Piece<'_>, Piece<'_>), b: &(Piece<'_>, Piece<'_>)| {
        touch(a, b) && indent(a.0.1) > indent(b.0.1) && a.0.1.len() < b.0.1.len()
    };
    let moved = worded.chunk_by(slopes).filter(|rows| rows.len() >= FEWEST_ROWS).find_map(moved)?;
    Some((moved, Some("not to line up these rows as the solution does")))
}
