//! Other readings of a program's text, under which it may be the solution's after all.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::judge::text::numbers::numbers;
use crate::judge::text::words::words;
use crate::text::pattern;

/// `5,120,300` is a list where the other text has `5, 120, 300`. No byte moves.
pub fn with_commas_apart(expected: &str, actual: &str) -> Option<[String; 2]> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9], +-?[0-9]"));
    (LIST.is_match(expected) || LIST.is_match(actual))
        .then(|| [expected, actual].map(|text| text.replace(',', ";")))
}

/// With the solution's number wherever the program may have rounded a tie the other way, and whether
/// that is sure. Java rounds the decimal digits up; C and Python round the binary value to even.
pub fn with_ties_as(expected: &str, actual: &str, is_java: bool) -> Option<(String, bool)> {
    let wanted: Vec<_> = numbers(expected)
        .filter(|number| number.decimals > 0 && number.exponent.is_none())
        .take(2000)
        .collect();
    let (mut text, mut is_sure, mut next) = (actual.to_owned(), true, 0);
    let mut edits = Vec::new();
    for shown in numbers(actual).filter(|number| number.decimals > 0).take(4000) {
        let Some(own) = wanted.get(next) else { break };
        let steps = (shown.value.abs() - own.value.abs()) * 10f64.powi(own.decimals);
        let is_beside = own.decimals == shown.decimals
            && own.value * shown.value >= 0.0
            && (steps.abs() - 1.0).abs() < 1e-3;
        let middle = (own.value + shown.value) * 2f64.powi(own.decimals);
        let (is_exact, is_up) = ((middle - middle.round()).abs() < 1e-9, is_java && steps > 0.0);
        if is_beside && (is_exact || is_up) {
            is_sure &= is_exact && is_up;
            edits.push((shown.span, &expected[own.span.clone()]));
        }
        next += usize::from(is_beside || shown.value == own.value);
    }
    edits.iter().rev().for_each(|(span, number)| text.replace_range(span.clone(), number));
    (!edits.is_empty()).then_some((text, is_sure))
}

/// With each word that is one slip of the finger from one of the solution's spelt as that. No line moves.
pub fn respelt(expected: &str, actual: &str, made_words: &[String]) -> String {
    let is_long = |word: &str| word.starts_with(char::is_alphabetic) && word.chars().count() > 3;
    let said: HashSet<_> = words(actual).map(|word| word.text).collect();
    let own = words(expected)
        .filter(|word| !made_words.iter().any(|made| *made == expected[word.span.clone()]));
    let missing: Vec<_> =
        own.filter(|word| is_long(&word.text) && !said.contains(&word.text)).take(50).collect();
    let mut text = actual.to_owned();
    for word in words(actual).take(5000).collect::<Vec<_>>().into_iter().rev() {
        if let Some(meant) =
            missing.iter().find(|meant| strsim::osa_distance(&meant.text, &word.text) == 1)
        {
            text.replace_range(word.span, &expected[meant.span.clone()]);
        }
    }
    text
}
