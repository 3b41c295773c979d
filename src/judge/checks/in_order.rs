//! Words or numbers that must appear in order, with anything between them.

use super::Mismatch;
use crate::assignment::Tolerance;
use crate::judge::text::align::align;
use crate::judge::text::numbers::{self, Number};
use crate::judge::text::passage::lines;
use crate::judge::text::words::{self, Word};

fn texts(words: &[Word]) -> Vec<&str> {
    words.iter().map(|word| word.text.as_str()).collect()
}

/// The reference's words; its numbers are left to the `numbers` check.
pub fn words(expected: &str, actual: &str) -> Option<Mismatch> {
    let letters = |text| -> Vec<Word> {
        words::words(text).filter(|word| word.text.starts_with(char::is_alphabetic)).collect()
    };
    let (wanted, said) = (letters(expected), letters(actual));
    let mut rest = said.iter();
    if wanted.iter().all(|word| rest.any(|other| other.text == word.text)) {
        return None;
    }
    let partners = align(&texts(&wanted), &texts(&said));
    let missing = partners.iter().position(Option::is_none)?;
    let after = missing.checked_sub(1).and_then(|before| partners[before]).map_or(0, |at| at + 1);
    let span = wanted[missing].span.clone();
    Some(Mismatch {
        message: format!("The word `{}` is missing here.", &expected[span.clone()]),
        expected_at: span.start,
        actual_at: said.get(after).or(said.last()).map(|word| word.span.start),
        found: texts(&said[after..]).join(" "),
    })
}

/// `phrases` has one phrase a line. The words of each must stand together.
pub fn phrases(phrases: &str, actual: &str) -> Option<Mismatch> {
    let said: Vec<_> = words::words(actual).collect();
    let said = texts(&said);
    let mut rest = &said[..];
    for (start, phrase) in lines(phrases) {
        let wanted: Vec<_> = words::words(phrase).collect();
        let wanted = texts(&wanted);
        let Some(at) = (0..=rest.len()).find(|at| rest[*at..].starts_with(&wanted)) else {
            let how = if start == 0 { "" } else { " after the phrases before it" };
            let message = format!("`{}` does not appear{how}.", phrase.trim());
            return Some(Mismatch {
                message,
                expected_at: start,
                actual_at: None,
                found: rest.join(" "),
            });
        };
        rest = &rest[at + wanted.len()..];
    }
    None
}

/// With no tolerance, more digits than the reference shows are fine if they round to its value.
/// Each number comes with the text that it stands in.
pub fn agrees(
    (wanted, expected): (&Number, &str),
    (shown, actual): (&Number, &str),
    tolerance: Tolerance,
) -> bool {
    let tolerance = tolerance.around(wanted.value);
    // A float cannot tell long whole numbers apart.
    if tolerance.is_none()
        && wanted.value.abs() >= 1e15
        && wanted.decimals == 0
        && wanted.exponent.is_none()
        && shown.exponent.is_none()
    {
        let digits = |text: &str| {
            text.split('.').next().unwrap_or_default().replace(|c: char| !c.is_ascii_digit(), "")
        };
        return wanted.value == shown.value
            && digits(&expected[wanted.span.clone()]) == digits(&actual[shown.span.clone()]);
    }
    let rounding = match shown.decimals > wanted.decimals && wanted.decimals > 0 {
        true => 0.5 * 10f64.powi(-wanted.decimals),
        false => 0.0,
    };
    // The last digits of a float tell only the order in which it was worked out.
    let slack = if wanted.decimals + shown.decimals > 0 { wanted.value.abs() * 1e-12 } else { 0.0 };
    wanted.value == shown.value
        || (wanted.value - shown.value).abs() <= tolerance.unwrap_or(rounding) + slack
}

pub fn numbers(expected: &str, actual: &str, tolerance: Tolerance) -> Option<Mismatch> {
    let shown: Vec<_> = numbers::numbers(actual).collect();
    let mut rest = &shown[..];
    for wanted in numbers::numbers(expected) {
        let Some(at) =
            rest.iter().position(|shown| agrees((&wanted, expected), (shown, actual), tolerance))
        else {
            let found: Vec<_> = rest.iter().map(|number| &actual[number.span.clone()]).collect();
            return Some(Mismatch {
                message: format!("The number {} is missing here.", &expected[wanted.span.clone()]),
                expected_at: wanted.span.start,
                actual_at: rest.first().or(shown.last()).map(|number| number.span.start),
                found: found.join(" "),
            });
        };
        rest = &rest[at + 1..];
    }
    None
}
