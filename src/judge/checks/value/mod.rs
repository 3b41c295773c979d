//! The `value` check: what the solution works out must be in the program's reply to the same line.

mod compare;
mod differences;
pub mod labels;
mod numbers;
mod places;
mod text;

use itertools::Itertools;

pub use compare::Precision;
pub use numbers::Numbers;

use super::slip::{Judged, quoted};
use crate::assignment::marked::{Kind, Slot, with_blanks};
use crate::assignment::{Model, Tolerance};
use crate::judge::read::{Reading, Said, filled};
use crate::judge::text::columns::heading_of;
use crate::judge::text::numbers::{Number, numbers};

/// One slot of the solution's output.
pub struct Value {
    pub pattern: String,
    /// That of its column, in a table.
    heading: Option<String>,
    pub slot: Slot,
    /// The numbers that it can be, where it is a draw.
    drawn_from: Option<[f64; 2]>,
    pub precision: Precision,
}

/// A reply in which the solution has the value.
struct Sighting<'r, T> {
    reading: usize,
    reply: usize,
    said: &'r Said,
    /// Each with the index of its line.
    wanted: Vec<(usize, T)>,
}

/// A number of the solution's, and how it is written.
#[derive(Clone)]
pub struct Wanted<'a> {
    pub number: Number,
    pub text: &'a str,
}

/// The numbers that a slot holds, unless it holds text.
pub fn numbers_in(text: &str) -> Option<Vec<Wanted<'_>>> {
    let found = numbers(text)
        .map(|number| Wanted { text: &text[number.span.clone()], number })
        .collect_vec();
    let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
    (!found.is_empty()
        && letters(text) == found.iter().map(|wanted| letters(wanted.text)).sum::<usize>())
    .then_some(found)
}

impl Value {
    pub fn new(pattern: &str, tolerance: Tolerance, model: &Model) -> Option<Self> {
        let slot = Slot::named(pattern)?;
        let all = model
            .lines()
            .filter_map(|line| numbers_in(&slot.in_line(line)?.text))
            .flatten()
            .collect_vec();
        Some(Self {
            pattern: pattern.to_owned(),
            drawn_from: model
                .shown_draws
                .iter()
                .find(|shown| shown.line == pattern)
                .and_then(|shown| shown.range),
            heading: heading_of(&slot, model),
            precision: Precision::of(&all, tolerance),
            slot,
        })
    }

    /// How a message names it.
    fn name(&self) -> String {
        quoted(&self.heading.clone().unwrap_or_else(|| with_blanks(&self.pattern)))
    }

    fn sightings<'r, T>(
        &self,
        readings: &'r [Reading<'_>],
        read: impl Fn(&'r str) -> Vec<T>,
    ) -> Vec<Sighting<'r, T>> {
        let mut sightings = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            for (reply, wanted, said) in reading.replies() {
                // Before anything has happened, a running total is only where it starts.
                let is_opening = reply == 0
                    && wanted.draws.is_empty()
                    && wanted.typed.is_some()
                    && reading.example.replies[1..]
                        .iter()
                        .any(|later| !filled(later, &self.slot, Kind::Value).is_empty());
                let wanted = filled(wanted, &self.slot, Kind::Value).into_iter();
                let wanted = wanted
                    .flat_map(|(line, piece)| {
                        read(&piece.text).into_iter().map(move |item| (line, item))
                    })
                    .collect_vec();
                if !wanted.is_empty() && !is_opening {
                    sightings.push(Sighting { reading: index, reply, said, wanted });
                }
            }
        }
        sightings
    }

    /// How many of its values stand anywhere in their replies, and how many there are.
    pub fn found(&self, readings: &[Reading<'_>]) -> (usize, usize) {
        let numbers =
            self.sightings(readings, |text| numbers_in(text).unwrap_or_default()).into_iter();
        let numbers = numbers
            .map(|seen| self.precision.missing(&seen.wanted, seen.said.figures.iter()).is_none());
        let texts =
            self.sightings(readings, text::of_slot).into_iter().map(|seen| text::is_shown(&seen));
        let replies = readings.iter().flat_map(|reading| {
            reading
                .example
                .replies
                .iter()
                .skip(reading.last() + 1)
                .filter(|reply| reply.file.is_none())
        });
        let unreached =
            replies.filter(|reply| !filled(reply, &self.slot, Kind::Value).is_empty()).count();
        numbers
            .chain(texts)
            .fold((0, unreached), |(found, all), is_found| (found + usize::from(is_found), all + 1))
    }
}

/// Judges the values together, since a place that holds one of them is not another's.
pub fn judge<'r>(
    values: &'r [Value],
    readings: &'r [Reading<'_>],
) -> (Vec<Judged>, Vec<Numbers<'r>>) {
    let mut all = values.iter().map(|value| Numbers::new(value, readings)).collect_vec();
    let taken = all.iter().flat_map(Numbers::sure_places).collect_vec();
    all.iter_mut().for_each(|numbers| numbers.find_places(&taken));
    let mut judged = all
        .iter()
        .zip(values)
        .map(|(numbers, value)| numbers.judge().merge(text::judge(value, readings)))
        .collect_vec();
    for (index, slip) in labels::crossed(&all, readings) {
        judged[index].slips.push(slip);
    }
    (judged, all)
}
