//! One value that is a number, or a list of them, in all of a program's runs.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::compare::Match;
use super::labels;
use super::places::{Record, records};
use super::{Sighting, Value, Wanted, numbers_in};
use crate::judge::checks::slip::{Judged, Kind};
use crate::judge::read::{Figure, Place, Reading, Said};
use crate::judge::text::numbers::numbers;

pub(super) type Seen<'r> = Sighting<'r, Wanted<'r>>;

pub struct Numbers<'r> {
    pub value: &'r Value,
    pub(super) readings: &'r [Reading<'r>],
    pub(super) sightings: Vec<Seen<'r>>,
    /// The kinds of line that mostly hold the value, if there are any. Elsewhere it stands by accident.
    shapes: HashSet<u64>,
    /// Where it belongs, the surest first, each with the factor that it is off by.
    pub(super) places: Vec<(Place, Option<f64>)>,
}

impl<'r> Numbers<'r> {
    pub(super) fn new(value: &'r Value, readings: &'r [Reading<'r>]) -> Self {
        let sightings = value.sightings(readings, |text| numbers_in(text).unwrap_or_default());
        // For each kind of line: in how many replies it is, holds the value, and only lists what was typed.
        let mut tallies: HashMap<u64, [usize; 3]> = HashMap::new();
        for seen in &sightings {
            let typed = readings[seen.reading]
                .example
                .input()
                .take(seen.reply)
                .flat_map(numbers)
                .map(|number| number.value)
                .collect_vec();
            let wanted = seen.wanted.iter().map(|(_, wanted)| wanted.number.value).collect_vec();
            for (shape, figures) in
                seen.said.figures.iter().into_group_map_by(|figure| seen.said.shape_of(figure))
            {
                let shown = figures.iter().map(|figure| figure.number.value).collect_vec();
                let is_echo = shown.len() > 1
                    && shown != wanted
                    && (typed == shown
                        || typed[..typed.len().saturating_sub(1)] == shown
                        || typed.get(1..) == Some(&shown));
                let holds = value
                    .precision
                    .pair(&seen.wanted, figures.into_iter())
                    .iter()
                    .any(Option::is_some);
                let tally = tallies.entry(shape).or_default();
                [true, holds, is_echo]
                    .into_iter()
                    .zip(tally)
                    .for_each(|(counts, tally)| *tally += usize::from(counts));
            }
        }
        tallies.retain(|_, [all, _, echoes]| *echoes * 5 < *all * 3);
        if tallies.values().any(|[all, holds, _]| holds * 5 >= all * 3) {
            tallies.retain(|_, [all, holds, _]| *holds * 5 >= *all * 3);
        }
        Self {
            value,
            readings,
            sightings,
            shapes: tallies.into_keys().collect(),
            places: Vec::new(),
        }
    }

    pub(super) fn sure_places(&self) -> Vec<Place> {
        let records = records(&self.sightings, &self.value.precision);
        records.into_iter().filter(|(_, record)| record.is_sure()).map(|(place, _)| place).collect()
    }

    /// `taken` are the places that some value is sure to have.
    pub(super) fn find_places(&mut self, taken: &[Place]) {
        let records = records(&self.sightings, &self.value.precision);
        let figures = |place: Place| {
            self.sightings
                .iter()
                .flat_map(move |seen| seen.said.at(place).map(move |figure| (seen, figure)))
        };
        let is_echo = |place: Place| {
            figures(place).all(|(seen, figure)| {
                self.readings[seen.reading]
                    .example
                    .input()
                    .flat_map(numbers)
                    .any(|typed| typed.value == figure.number.value)
            })
        };
        let has_label = |place: Place| {
            figures(place)
                .next()
                .is_some_and(|(seen, figure)| labels::shares_a_word(self.value, seen.said, figure))
        };
        let is_free = |place: Place| {
            figures(place)
                .all(|(_, figure)| figure.places.iter().all(|place| !taken.contains(place)))
        };
        let ranked = records
            .iter()
            .sorted_by_key(|(place, record)| {
                (usize::MAX - record.exact, usize::MAX - record.hits(), **place)
            })
            .collect_vec();
        let is_its_own = |(place, record): &&(&Place, &Record)| {
            record.is_sure()
                || (is_free(**place)
                    && (record.is_often_right() || (record.is_near() && !is_echo(**place))))
        };
        let mut places = ranked
            .iter()
            .filter(is_its_own)
            .map(|(place, record)| (**place, record.factor()))
            .collect_vec();
        if places.is_empty() {
            // The one number that nothing else explains, if it has the value's label or goes with the value.
            let is_single = self.sightings.len() == 1;
            let unexplained = ranked.iter().filter(|(place, record)| {
                (record.varies() || is_single)
                    && is_free(**place)
                    && !is_echo(**place)
                    && (has_label(**place)
                        || record.is_related()
                        || self.value.drawn_from.is_some_and(|range| record.keeps_to(range)))
            });
            let unexplained = unexplained.unique_by(|(place, _)| {
                figures(**place)
                    .next()
                    .map(|(seen, figure)| (seen.reading, seen.reply, figure.number.span.start))
            });
            places.extend(
                unexplained.exactly_one().ok().map(|(place, record)| (**place, record.factor())),
            );
        }
        self.places = places;
    }

    /// The figures in `said` that stand where the value belongs.
    pub fn in_place<'s>(&self, said: &'s Said) -> Option<(Vec<&'s Figure>, Option<f64>)> {
        self.places
            .iter()
            .map(|(place, factor)| (said.at(*place).collect_vec(), *factor))
            .find(|(figures, _)| !figures.is_empty())
    }

    /// The lines of `said` that have a figure in the value's place.
    pub fn lines_in(&self, said: &Said) -> Vec<usize> {
        self.in_place(said)
            .into_iter()
            .flat_map(|(figures, _)| figures)
            .map(|figure| figure.line)
            .dedup()
            .collect()
    }

    /// Whether its place holds as many numbers as the solution shows, as a rule, and so nothing else.
    pub fn is_alone_in_place(&self) -> bool {
        let counts = self
            .sightings
            .iter()
            .filter_map(|seen| Some(self.in_place(seen.said)?.0.len() == seen.wanted.len()))
            .counts();
        counts.get(&true) > counts.get(&false)
    }

    /// A reply in which the value is right in its place.
    pub fn example(&self) -> Option<(usize, usize, usize, &'r Figure)> {
        self.sightings.iter().find_map(|seen| {
            let (figures, _) = self.in_place(seen.said)?;
            let (_, figure) = self
                .value
                .precision
                .pair(&seen.wanted, figures.into_iter())
                .into_iter()
                .next()??;
            Some((seen.reading, seen.reply, seen.wanted[0].0, figure))
        })
    }

    /// Whether the value stands in its own places, as far as the program's reply goes.
    fn is_confirmed(&self, seen: &Seen<'_>) -> bool {
        let is_in_place =
            |figure: &&Figure| self.places.iter().any(|(place, _)| figure.places.contains(place));
        let figures = seen.said.figures.iter().filter(is_in_place).collect_vec();
        let wanted = &seen.wanted[..figures.len().clamp(1, seen.wanted.len())];
        self.value.precision.missing(wanted, figures.into_iter()).is_none()
    }

    pub(super) fn judge(&self) -> Judged {
        let mut judged = Judged::default();
        let mut last_places = Vec::new();
        for seen in &self.sightings {
            let credible = seen
                .said
                .figures
                .iter()
                .filter(|figure| self.shapes.contains(&seen.said.shape_of(figure)));
            let own = self
                .in_place(seen.said)
                .map(|(figures, _)| self.value.precision.pair(&seen.wanted, figures.into_iter()));
            let paired = own
                .filter(|paired| paired.iter().all(Option::is_some))
                .unwrap_or_else(|| self.value.precision.pair(&seen.wanted, credible));
            let slip = match paired.iter().position(Option::is_none) {
                Some(_) if seen.wanted.len() > 1 && self.is_run_together(seen) => None,
                Some(missing) => Some(self.missing(seen, missing, &paired)),
                None => {
                    let worst =
                        paired.iter().flatten().enumerate().max_by_key(|(_, (found, _))| *found);
                    match worst.map(|(at, (found, figure))| (at, *found, *figure)) {
                        Some((at, Match::LastPlace, figure)) => {
                            last_places.push(self.nearly(seen, at, figure));
                            self.surplus(seen)
                        }
                        Some((at, Match::OtherForm, figure)) => {
                            Some(self.other_form(seen, at, figure))
                        }
                        _ => self.surplus(seen),
                    }
                }
            };
            judged.unconfirmed.extend(
                (self.value.drawn_from.is_some() && !self.is_confirmed(seen))
                    .then_some((seen.reading, seen.reply)),
            );
            let reading = &self.readings[seen.reading];
            let is_unfinished = reading.strays_in(seen.reply)
                && slip.as_ref().is_some_and(|slip| {
                    !matches!(slip.kind, Kind::Wrong { .. })
                        && slip.place.is_none_or(|_| slip.kind == Kind::Length)
                });
            if !is_unfinished {
                judged.seen.insert(seen.reading);
                judged.slips.extend(slip);
            }
        }
        judged.slips.extend(self.despite_an_error());
        // Ties fall either way, and are rare. A cut in place of rounding is not.
        let is_list = self.sightings.iter().any(|seen| seen.wanted.len() > 3);
        if last_places.len() * if is_list { 2 } else { 5 } > self.sightings.len() {
            judged.slips.extend(last_places);
        }
        judged
    }

    /// `5,120,300` reads as one number.
    fn is_run_together(&self, seen: &Seen<'_>) -> bool {
        seen.said
            .text()
            .replace(' ', "")
            .contains(&seen.wanted.iter().map(|(_, wanted)| wanted.text).join(","))
    }
}
