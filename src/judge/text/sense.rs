//! The little that labcheck reads into words. It can raise a question, and never costs a point.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use itertools::Itertools;

use super::words::words;

/// A listed word counts for its side, and for the other after "not". A win that is the computer's is a
/// loss. A comparative mostly gives advice, so "lower" goes with "high".
const OPPOSITES: [(&str, &str); 5] = [
    (
        "yes true right correct good approved accepted success successful complete ok pass passed",
        "no not isnt cannot cant false wrong incorrect invalid error sorry refused declined denied insufficient fail failed",
    ),
    ("you", "computer cpu dealer house"),
    ("win wins won winner victory", "lose loses loose lost loser defeat"),
    (
        "high large big above over lower smaller less down",
        "low small below under higher larger bigger greater more up",
    ),
    (
        "max maximum largest highest biggest greatest longest most",
        "min minimum smallest lowest shortest least",
    ),
];
const PLAYERS: usize = 1;
const WINNING: usize = 2;
const STEM: usize = 5;

/// How strongly a text holds each stem, pair of words and row of opposites.
#[derive(Clone, Default)]
pub struct Sense(BTreeMap<String, f64>);

/// A listed word's row, and 1 or -1 for its side.
fn side(word: &str) -> Option<(usize, f64)> {
    static SIDES: LazyLock<HashMap<&str, (usize, f64)>> = LazyLock::new(|| {
        let lists = OPPOSITES
            .iter()
            .enumerate()
            .flat_map(|(row, (left, right))| [(left, (row, 1.0)), (right, (row, -1.0))]);
        lists.flat_map(|(list, side)| list.split(' ').map(move |word| (word, side))).collect()
    });
    SIDES.get(word).copied()
}

/// Whether `line` turns something down.
pub fn is_negative(line: &str) -> bool {
    Sense::of([line], &[]).weight("~0") < 0.0
}

/// The beginnings of the words that are long enough to mean something.
pub fn stems(text: &str) -> impl Iterator<Item = String> {
    words(text).filter(|word| word.text.len() > 2).map(|word| stem(&word.text))
}

fn stem(word: &str) -> String {
    word.trim_end_matches('s').chars().take(STEM).collect()
}

impl Sense {
    /// Words of under four letters count only in a pair, or if they are among `named`.
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>, named: &[String]) -> Self {
        let mut sense = BTreeMap::new();
        for line in lines {
            let said = words(line)
                .map(|word| word.text)
                .filter(|word| word.starts_with(char::is_alphabetic))
                .collect_vec();
            // The sign is all that tells the grade B+ from B-.
            let marks = line.split([' ', ':']).map(|word| word.trim_end_matches(['.', '!', ',']));
            let grades = marks.filter(|word| matches!(word.as_bytes(), [b'A'..=b'z', b'+' | b'-']));
            sense.extend(grades.map(|grade| (grade.to_lowercase(), 1.0)));
            let sides = said.iter().map(|word| side(word)).collect_vec();
            let mut rows = [0.0f64; OPPOSITES.len()];
            for (at, word) in said.iter().enumerate() {
                let before = at.checked_sub(1).map(|before| (&said[before], sides[before]));
                let is_denied =
                    before.is_some_and(|(word, side)| side == Some((0, -1.0)) && word.len() <= 4);
                match sides[at] {
                    Some((WINNING, side)) => {
                        let is_theirs = sides.contains(&Some((PLAYERS, -1.0)))
                            && before.is_none_or(|(_, side)| side != Some((PLAYERS, 1.0)));
                        rows[WINNING] += if is_denied != is_theirs { -side } else { side };
                        sense.extend(before.map(|(before, _)| (format!("{before} {word}"), 1.0)));
                    }
                    Some((PLAYERS, _)) => {}
                    Some((row, side)) => rows[row] += if is_denied { -side } else { side },
                    None if word.chars().count() > 3 || named.contains(word) => {
                        sense.extend([(stem(word), 1.0)])
                    }
                    None => {}
                }
            }
            // A point or a total that is the computer's is one that it won.
            if sides.iter().flatten().all(|(row, _)| *row != WINNING)
                && sides.contains(&Some((PLAYERS, -1.0)))
            {
                rows[WINNING] = -0.5;
            }
            for (row, sum) in rows.iter().enumerate() {
                *sense.entry(format!("~{row}")).or_default() += sum.clamp(-1.0, 1.0);
            }
        }
        Self(sense)
    }

    pub fn weighted_sum(all: impl Iterator<Item = (Self, f64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (sense, share) in all {
            sense
                .0
                .into_iter()
                .for_each(|(feature, weight)| *sum.entry(feature).or_default() += weight * share);
        }
        Self(sum)
    }

    /// An opposite that only one of two texts has tells them apart only if they are otherwise alike,
    /// as "even" and "not even" are. Else the other may well be put with such a word too.
    pub fn as_rivals(mut pair: [Self; 2]) -> [Self; 2] {
        let stems = |sense: &Self| {
            sense.0.keys().filter(|feature| !feature.starts_with('~')).cloned().collect_vec()
        };
        let shared =
            stems(&pair[0]).into_iter().filter(|stem| pair[1].0.contains_key(stem)).count();
        if pair.iter().any(|sense| stems(sense).len() > 2 * shared) {
            for row in (0..OPPOSITES.len()).map(|row| format!("~{row}")) {
                if pair.iter().any(|sense| sense.weight(&row) == 0.0) {
                    pair.iter_mut().for_each(|sense| sense.0.retain(|feature, _| *feature != row));
                }
            }
        }
        pair
    }

    pub fn only_opposites(mut self) -> Self {
        self.0.retain(|feature, _| feature.starts_with('~'));
        self
    }

    fn weight(&self, feature: &str) -> f64 {
        self.0.get(feature).copied().unwrap_or(0.0)
    }
}

/// Above 0 where the student's two texts differ as the solution's two do, and below where they are crossed.
pub fn straightness(solution: [&Sense; 2], student: [&Sense; 2]) -> f64 {
    let difference = |[a, b]: [&Sense; 2], feature: &str| {
        Some(a.weight(feature) - b.weight(feature)).filter(|by| by.abs() >= 0.3).unwrap_or(0.0)
    };
    let features = solution.iter().flat_map(|sense| sense.0.keys()).unique();
    features.map(|feature| difference(solution, feature) * difference(student, feature)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossed_words_are_told_from_other_words() {
        let sign = |solution: [&str; 2], student: [&str; 2]| {
            let [a, b] = [solution, student].map(|pair| pair.map(|text| Sense::of([text], &[])));
            straightness(a.each_ref(), b.each_ref()).partial_cmp(&0.0).unwrap() as i32
        };
        assert_eq!(sign(["Too high", "Too low"], ["Go lower", "Go higher"]), 1);
        assert_eq!(sign(["Too high", "Too low"], ["Go higher", "Go lower"]), -1);
        assert_eq!(sign(["Too high", "Too low"], ["Zu hoch", "Zu tief"]), 0);
        assert_eq!(sign(["You win", "Computer wins"], ["You lose", "You won"]), -1);
        assert_eq!(sign(["Valid", "Not valid"], ["That is correct", "That is not correct"]), 1);
        assert_eq!(sign(["Width", "Height"], ["the heights", "the widths"]), -1);
    }
}
