//! In what way a program's number differs from the solution's, and whether that has to be asked about.

use itertools::Itertools;

use super::compare::Match;
use super::numbers::{Numbers, Seen};
use crate::assignment::marked::Line;
use crate::judge::checks::slip::{Ask, Kind, Slip, quoted};
use crate::judge::read::Figure;
use crate::judge::text::numbers::numbers;
use crate::judge::text::sense::is_negative;

/// A difference below this share may be a `float`'s, where the solution has a `double`.
const TINY: f64 = 1e-4;

impl Numbers<'_> {
    fn slip(
        &self,
        seen: &Seen<'_>,
        at: usize,
        kind: Kind,
        figure: Option<&Figure>,
        message: String,
    ) -> Slip {
        let slip =
            Slip::new(self.readings, seen.reading, (seen.reply, seen.wanted[at].0), kind, message);
        Slip { place: figure.map(|figure| figure.number.span.start), ..slip }
    }

    fn wrong(&self, seen: &Seen<'_>, at: usize, figure: &Figure) -> Slip {
        let wanted = &seen.wanted[at].1;
        let kind = Kind::Wrong { numbers: Some((wanted.number.value, figure.number.value)) };
        self.slip(
            seen,
            at,
            kind,
            Some(figure),
            format!("The program shows {} where the solution gives {}.", figure.text, wanted.text),
        )
    }

    pub(super) fn nearly(&self, seen: &Seen<'_>, at: usize, figure: &Figure) -> Slip {
        let question =
            Ask::general("for a result to be a little off in its last digits".to_owned());
        Slip { question, ..self.wrong(seen, at, figure) }
    }

    pub(super) fn other_form(&self, seen: &Seen<'_>, at: usize, figure: &Figure) -> Slip {
        let (wanted, name) = (&seen.wanted[at].1, self.value.name());
        let about = match self.value.precision.fixed {
            Some(decimals) => format!(
                "to show a result with other than the solution's {decimals} decimal{}",
                if decimals == 1 { "" } else { "s" }
            ),
            None if wanted.number.decimals == 0 && wanted.text.starts_with('0') => {
                format!("to show {name} without its leading zeros")
            }
            None if wanted.number.decimals < figure.number.decimals => {
                format!("to show {name} with decimals")
            }
            None => format!("to round {name} to fewer digits"),
        };
        let message =
            format!("The program shows {} where the solution shows {}.", figure.text, wanted.text);
        Slip {
            question: Ask::general(about),
            ..self.slip(seen, at, Kind::Form, Some(figure), message)
        }
    }

    pub(super) fn missing(
        &self,
        seen: &Seen<'_>,
        at: usize,
        paired: &[Option<(Match, &Figure)>],
    ) -> Slip {
        let Some((figures, factor)) = self.in_place(seen.said) else {
            return self.absent(seen, at);
        };
        let (precision, name) = (&self.value.precision, self.value.name());
        let own = precision.pair(&seen.wanted, figures.iter().copied());
        let is_used =
            |figure: &&&Figure| own.iter().flatten().any(|(_, used)| std::ptr::eq(*used, **figure));
        let at = if figures.len() == seen.wanted.len() {
            own.iter().position(Option::is_none).unwrap_or(at)
        } else {
            at
        };
        let Some(figure) = figures
            .get(at)
            .filter(|figure| !is_used(figure))
            .or_else(|| figures.iter().find(|figure| !is_used(figure)))
        else {
            let message = format!(
                "The program shows {} of these values, and the solution {}: {} is missing.",
                figures.len(),
                seen.wanted.len(),
                seen.wanted[at].1.text
            );
            let only_first = paired.iter().skip(1).all(Option::is_some) && seen.wanted.len() > 2;
            let question = Ask::general(format!("to leave out the first of the values for {name}"))
                .filter(|_| only_first && self.is_usually_off_by(-1));
            return Slip { question, ..self.length(seen, at, figures.last().copied(), message) };
        };
        let (wanted, shown) = (&seen.wanted[at].1.number, &figure.number);
        let is_whole = wanted.decimals == 0 && precision.fixed.is_none() && shown.decimals == 0;
        // As in "36 dollars 55" or "1 250".
        let is_followed = seen.said.figures.iter().any(|other| {
            other.line == figure.line
                && other.number.span.start > shown.span.start
                && !self.is_explained(seen, other)
        });
        let is_first_part = is_followed
            && shown.decimals == 0
            && [1.0, 1e3, 1e6, 1e9]
                .iter()
                .any(|by| (wanted.value / by).trunc() == shown.value && shown.value != 0.0);
        let is_power_of_ten = |factor: f64| {
            factor > 0.0
                && (factor.log10() - factor.log10().round()).abs() < 0.01
                && factor.log10().round() != 0.0
        };
        let about = match factor {
            _ if wanted.value == -shown.value => format!("to show {name} with the other sign"),
            Some(factor) if is_power_of_ten(factor) => {
                format!("to show {name} in other units, or as a percent")
            }
            Some(factor) if !is_whole && (factor - 1.0).abs() < 0.01 => {
                return self.nearly(seen, at, figure);
            }
            _ if !is_whole && (wanted.value - shown.value).abs() <= TINY * wanted.value.abs() => {
                return self.nearly(seen, at, figure);
            }
            _ if is_first_part => format!("to show {name} in parts, or in groups of digits"),
            _ if shown.percent && !self.value.pattern.contains('%') => {
                format!("to show {name} as a percent")
            }
            _ => return self.wrong(seen, at, figure),
        };
        Slip { kind: Kind::Form, question: Ask::general(about), ..self.wrong(seen, at, figure) }
    }

    /// Too few or too many rows show last in a reply, after whatever caused them.
    fn length(&self, seen: &Seen<'_>, at: usize, figure: Option<&Figure>, message: String) -> Slip {
        let slip = self.slip(seen, at, Kind::Length, figure, message);
        Slip { at: (seen.reply, usize::MAX - 1), ..slip }
    }

    fn is_usually_off_by(&self, rows: isize) -> bool {
        let differences = self
            .sightings
            .iter()
            .filter_map(|seen| {
                Some(self.in_place(seen.said)?.0.len() as isize - seen.wanted.len() as isize)
            })
            .collect_vec();
        differences.iter().filter(|by| **by == rows).count() * 2 > differences.len()
    }

    fn absent(&self, seen: &Seen<'_>, at: usize) -> Slip {
        let (wanted, name) = (&seen.wanted[at].1, self.value.name());
        let reading = &self.readings[seen.reading];
        let has = |reply: Option<usize>| {
            reply.and_then(|reply| reading.said(reply)).is_some_and(|said| {
                self.value.precision.missing(&seen.wanted, said.figures.iter()).is_none()
            })
        };
        let is_ever_shown = !self.places.is_empty();
        let about = match () {
            _ if is_ever_shown && [0.0, 1.0].contains(&wanted.number.value) => {
                format!("to leave out the number for {name} when it is {}", wanted.number.value)
            }
            _ if is_ever_shown => format!("to show no number for {name} in some runs"),
            _ if self.is_displaced()
                && (has(seen.reply.checked_sub(1)) || has(Some(seen.reply + 1))) =>
            {
                format!("to show {name} one typed line earlier or later than the solution")
            }
            _ => format!("not to show the solution's number for {name}"),
        };
        // What stands there in its place differs from program to program.
        let is_general = is_ever_shown
            || seen.said.figures.iter().all(|figure| self.is_explained(seen, figure))
            || self.is_displaced();
        let slip = self.slip(
            seen,
            at,
            Kind::Form,
            None,
            format!("The solution gives {} here, and the program does not show that.", wanted.text),
        );
        Slip { question: Some(Ask { about, is_general }), ..slip }
    }

    /// Whether the value is all but always in the reply before or after.
    fn is_displaced(&self) -> bool {
        [-1, 1].into_iter().any(|by| {
            let found = self.sightings.iter().take(40).filter(|seen| {
                let said = seen
                    .reply
                    .checked_add_signed(by)
                    .and_then(|reply| self.readings[seen.reading].said(reply));
                said.is_some_and(|said| {
                    self.value.precision.missing(&seen.wanted, said.figures.iter()).is_none()
                })
            });
            found.count() * 10 >= self.sightings.len().min(40) * 7
        })
    }

    /// Whether the solution's reply or the input has this number too.
    fn is_explained(&self, seen: &Seen<'_>, figure: &Figure) -> bool {
        let example = self.readings[seen.reading].example;
        let texts = example.replies[seen.reply]
            .lines
            .iter()
            .map(Line::text)
            .chain(example.input().map(String::from));
        { texts }.any(|text| {
            numbers(&text).any(|number| (number.value - figure.number.value).abs() < 0.01)
        })
    }

    /// A final result, shown in a run that the solution ends with an error in its place.
    pub(super) fn despite_an_error(&self) -> Option<Slip> {
        let is_final = self
            .sightings
            .iter()
            .all(|seen| self.readings[seen.reading].example.replies[seen.reply].typed.is_none());
        let mut without = self.readings.iter().enumerate().filter(|(index, _)| {
            is_final && self.sightings.iter().all(|seen| seen.reading != *index)
        });
        without.find_map(|(index, reading)| {
            let (reply, wanted, said) =
                reading.replies().find(|(_, wanted, _)| wanted.typed.is_none())?;
            let line = wanted.lines.iter().position(|line| is_negative(&line.text()))?;
            let (figures, _) = self
                .in_place(said)
                .filter(|_| wanted.lines.iter().all(|line| line.slots().next().is_none()))?;
            let figure = figures.into_iter().find(|figure| {
                figure.number.value != 0.0
                    && reading
                        .example
                        .input()
                        .flat_map(numbers)
                        .all(|typed| typed.value != figure.number.value)
            })?;
            let error = quoted(&wanted.lines[line].text());
            let slip = Slip::new(
                self.readings,
                index,
                (reply, line),
                Kind::Form,
                format!("The program shows a result here, and the solution only says {error}."),
            );
            Some(Slip {
                place: Some(figure.number.span.start),
                question: Ask::general(format!(
                    "to show a result where the solution only says {error}"
                )),
                ..slip
            })
        })
    }

    /// A row too many, or rows in another order.
    pub(super) fn surplus(&self, seen: &Seen<'_>) -> Option<Slip> {
        // A state that is shown from turn to turn may be shown once more.
        let is_list = self.sightings.iter().any(|seen| seen.wanted.len() > 1)
            && self.sightings.iter().map(|seen| seen.reading).all_unique();
        let (figures, _) = self.in_place(seen.said).filter(|_| is_list)?;
        let (precision, name, last) =
            (&self.value.precision, self.value.name(), seen.wanted.len() - 1);
        let own = precision
            .pair(&seen.wanted, figures.iter().copied())
            .into_iter()
            .collect::<Option<Vec<_>>>()?;
        let extra = figures
            .iter()
            .filter(|figure| own.iter().all(|(_, used)| !std::ptr::eq(*used, **figure)))
            .collect_vec();
        // In a table, the other columns of a row are no further rows.
        let is_table =
            self.sightings.iter().all(|seen| seen.wanted.iter().map(|(line, _)| line).all_unique());
        let is_beside = |figure: &Figure| {
            is_table
                && self.is_explained(seen, figure)
                && own.iter().any(|(_, used)| used.line == figure.line)
        };
        let extra = extra.into_iter().filter(|figure| !is_beside(figure)).collect_vec();
        if extra.is_empty() {
            let is_in_order = own.iter().map(|(_, figure)| figure.number.span.start).is_sorted();
            let slip = self.slip(
                seen,
                0,
                Kind::Form,
                figures.first().copied(),
                "The program shows these values in another order.".into(),
            );
            return (!is_in_order).then(|| Slip {
                question: Ask::general(format!("to show the values for {name} in another order")),
                ..slip
            });
        }
        let is_usual = !self.is_alone_in_place();
        let figure = extra
            .iter()
            .find(|figure| !is_usual || !self.is_explained(seen, figure))
            .filter(|_| !is_usual || extra.len() <= 2)?;
        let message = format!(
            "The program shows {} of these values, and the solution {}: {} is too many.",
            figures.len(),
            seen.wanted.len(),
            figure.text
        );
        let end = if std::ptr::eq(**figure, figures[0]) { "before" } else { "after" };
        let question = Ask::general(format!("to show a further value {end} those for {name}"))
            .filter(|_| is_usual || figure.number.value == 0.0);
        Some(Slip { question, ..self.length(seen, last, Some(figure), message) })
    }
}
