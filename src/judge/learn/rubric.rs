//! One requirement for each value and each choice, named and worded from the solution's own labels.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::choices::{Choice, choices};
use super::literals::Literals;
use super::values::{Value, values};
use crate::assignment::marked::{JUDGED_SLOT, Line, SLOT, with_blanks};
use crate::assignment::{Case, Chance, Check, Model, Requirement};
use crate::judge::text::columns::heading_of;
use crate::judge::text::words::words;
use crate::text::clip;

const RANDOM: &str =
    "Its random numbers have the right range and odds, and differ from run to run.";
const FIXED: &str = "Its random numbers have the right range and odds.";
const SEEDED: &str = "The same seed gives the same random numbers in every run.";
const SCREEN: &str = "The program prints the same words and values as the sample run. Spacing and capitals are free.";
/// The words that an id does without.
const FILLERS: &str = "the a an is are was were be must of for and or to x it";
const MOST_QUOTED: usize = 6;

/// In the order in which the solution prints things, with no points yet.
pub fn rubric(model: &Model, cases: &[Case], literals: &Literals) -> Vec<Requirement> {
    let values = values(model, cases, literals);
    let position = |line: &Line| {
        let place = |example: &crate::assignment::Example| {
            example.lines().position(|other| other.template() == line.template())
        };
        model.examples.iter().find_map(place)
    };
    let chosen = choices(model, &values).into_iter().map(|choice| match choice {
        Choice::Word { line, index } => (position(line), word(line, index)),
        Choice::Lines(lines) => (position(lines[0]), outcome(&lines)),
    });
    let all =
        values.iter().map(|judged| (position(judged.line), value(judged, model))).chain(chosen);
    let mut rubric = all
        .sorted_by_key(|(position, _)| *position)
        .map(|(_, requirement)| requirement)
        .collect_vec();
    if rubric.is_empty() {
        // With nothing that varies, the words are the result.
        let draws = model.lines().filter(|line| line.is_drawing()).count() >= 3;
        rubric.push(Requirement {
            symbols: draws,
            ..Requirement::new("transcript", SCREEN, 0.0, Check::Transcript)
        });
    }
    let chance = match model.chance {
        Chance::None => None,
        Chance::Fresh => Some(RANDOM),
        Chance::Fixed => Some(FIXED),
        Chance::Seeded => Some(SEEDED),
    };
    rubric.extend(chance.map(|rule| Requirement::new("random", rule, 0.0, Check::Random)));
    rubric
}

fn quoted(pattern: &str) -> String {
    format!("\"{}\"", clip(&with_blanks(pattern), 70))
}

fn either(mut items: Vec<String>) -> String {
    if items.len() > MOST_QUOTED {
        return items[..MOST_QUOTED].join(", ") + " and so on";
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// The words of `text` that an id can hold.
fn id_words(text: &str) -> Vec<String> {
    let bare: String = text
        .nfd()
        .filter(|c| c.is_ascii() || !unicode_normalization::char::is_combining_mark(*c))
        .collect();
    let is_telling = |word: &String| {
        word.is_ascii()
            && word.starts_with(char::is_alphabetic)
            && !FILLERS.split(' ').any(|filler| filler == word)
    };
    words(&bare).map(|word| clip(&word.text, 20).replace('…', "")).filter(is_telling).collect()
}

/// The label just before a slot, or else the one after it. The second of "_ and _" is named as the first.
fn slot_id(pattern: &str) -> Option<String> {
    let (before, after) = pattern.split_once(JUDGED_SLOT)?;
    let label = |text: &str| Some(id_words(text)).filter(|words| !words.is_empty());
    let mut earlier = before.rsplit(SLOT);
    let near = earlier.next()?;
    let words = label(near).map(|words| words[words.len().saturating_sub(3)..].to_vec());
    let following = || {
        label(after.split(SLOT).next()?)
            .filter(|_| !after.contains(SLOT) || !pattern.starts_with(char::is_alphabetic))
    };
    Some(
        words
            .or_else(following)
            .or_else(|| earlier.find_map(label))
            .or_else(|| label(after))?
            .iter()
            .take(3)
            .join("-"),
    )
}

fn value(Value { slot, line }: &Value<'_>, model: &Model) -> Requirement {
    let pattern = line.pattern(Some(slot.index));
    let heading = heading_of(slot, model);
    let (id, rule) = match heading {
        _ if line.is_drawing() => {
            (Some("drawing".to_owned()), "It draws the right picture.".to_owned())
        }
        Some(heading) => (
            Some(id_words(&heading).iter().take(3).join("-")),
            format!("It shows the right values for {}, in any layout.", quoted(&heading)),
        ),
        None => (
            slot_id(&pattern),
            format!("It shows the right value for {}, in any words.", quoted(&pattern)),
        ),
    };
    let id = id.filter(|id| !id.is_empty()).unwrap_or_else(|| "value".to_owned());
    Requirement { line: Some(pattern), ..Requirement::new(&id, &rule, 0.0, Check::Value) }
}

fn word(line: &Line, index: usize) -> Requirement {
    let pattern = line.pattern(Some(index));
    let rule = format!("It gives the right answer for {}, in any words.", quoted(&pattern));
    let id = slot_id(&pattern).unwrap_or_else(|| "outcome".to_owned());
    Requirement { line: Some(pattern), ..Requirement::new(&id, &rule, 0.0, Check::Outcome) }
}

fn outcome(lines: &[&Line]) -> Requirement {
    let outcomes = lines.iter().map(|line| line.pattern(None)).collect_vec();
    let all = outcomes.iter().map(|pattern| id_words(pattern)).collect_vec();
    let own_word = |words: &Vec<String>| {
        words
            .iter()
            .find(|word| all.iter().filter(|other| other.contains(word)).count() == 1)
            .cloned()
    };
    let id = match &all[..] {
        [only] => only.iter().take(3).join("-"),
        several if several.concat().concat().len() <= 24 => {
            several.iter().map(|words| words.join("-")).filter(|id| !id.is_empty()).join("-or-")
        }
        several => several
            .iter()
            .take(3)
            .filter_map(|words| own_word(words).or(words.last().cloned()))
            .unique()
            .join("-or-"),
    };
    let said = either(outcomes.iter().map(|pattern| quoted(pattern)).collect());
    let rule = format!("It says {said} just when it should, in any words.");
    Requirement {
        outcomes,
        ..Requirement::new(if id.is_empty() { "outcome" } else { &id }, &rule, 0.0, Check::Outcome)
    }
}
