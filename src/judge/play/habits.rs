//! What a user would find out about a stranger's program before the case can be typed at it.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::draws::DrawMap;
use crate::judge::text::screen::plain;
use crate::judge::text::words::words;
use crate::run::Turn;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits {
    /// The answer to each question that is no part of the lab, by its prompt. `None` is for a prompt
    /// that only reads like one.
    pub side_prompts: BTreeMap<String, Option<String>>,
    pub spelling: Spelling,
    /// It prints 1.234,5 for 1,234.5.
    pub has_decimal_comma: bool,
    pub draws: DrawMap,
}

/// The one form in which a program takes a word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spelling {
    case: Option<Case>,
    /// `yes` for `y`, and the other way round.
    other_length: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Case {
    Lower,
    Upper,
    Capital,
}

const YES_AND_NO: [(&str, &str); 4] = [("y", "yes"), ("yes", "y"), ("n", "no"), ("no", "n")];

pub fn is_yes_or_no(line: &str) -> bool {
    YES_AND_NO.iter().any(|(word, _)| line.trim().eq_ignore_ascii_case(word))
}

impl Spelling {
    pub fn all() -> impl Iterator<Item = Self> {
        let cases = [None, Some(Case::Lower), Some(Case::Upper), Some(Case::Capital)];
        [false, true]
            .into_iter()
            .cartesian_product(cases)
            .map(|(other_length, case)| Self { case, other_length })
    }

    pub fn apply(self, line: &str) -> String {
        let other = YES_AND_NO
            .iter()
            .find(|(word, _)| self.other_length && line.eq_ignore_ascii_case(word));
        let line = other.map_or(line, |(_, other)| other);
        match self.case {
            None => line.to_owned(),
            Some(Case::Lower) => line.to_lowercase(),
            Some(Case::Upper) => line.to_uppercase(),
            Some(Case::Capital) => line
                .chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(line.to_lowercase().chars().skip(1))
                .collect(),
        }
    }
}

/// The same for one prompt in every run. A read with no words is known by the prompt `before` it.
pub fn prompt_key(text: &str, before: &str) -> String {
    let mut lines = text.lines().rev().filter(|line| !line.trim().is_empty());
    let Some(last) = lines.next() else { return format!("{}+", before.trim_end_matches('+')) };
    let letters = |line: &str| {
        words(line)
            .map(|word| word.text)
            .filter(|word| word.starts_with(char::is_alphabetic))
            .join(" ")
    };
    // A bare `>` says nothing of what is asked.
    [last]
        .into_iter()
        .chain(lines.take(1))
        .map(letters)
        .find(|key| !key.is_empty())
        .unwrap_or_else(|| ">".to_owned())
}

/// The key of each turn's prompt.
pub fn prompt_keys<'a>(turns: impl IntoIterator<Item = &'a Turn>) -> impl Iterator<Item = String> {
    turns.into_iter().scan(String::new(), |key, turn| {
        *key = prompt_key(&plain(&turn.output), key);
        Some(key.clone())
    })
}

/// The answers that the end of `text` holds out: in brackets or quotes, beside a slash, or heading a line.
pub fn offered(text: &str) -> Vec<String> {
    let lines = text.lines().rev().filter(|line| !line.trim().is_empty()).take(4).collect_vec();
    let of_line = |line: &&str| {
        let is_offered = |span: &std::ops::Range<usize>| {
            let (before, after) = (line[..span.start].trim_end(), line[span.end..].trim_start());
            let word = &line[span.clone()];
            before.ends_with(['/', '(', '[', '\'', '"', '<'])
                || after.starts_with(['/', ')', ']', '='])
                || word.chars().count() == 1
                || !word.contains(char::is_lowercase)
        };
        words(line)
            .map(|word| word.span)
            .filter(is_offered)
            .map(|span| line[span].to_owned())
            .filter(|word| word.len() <= 8)
            .collect_vec()
    };
    lines.iter().rev().flat_map(of_line).unique().take(6).collect()
}
