//! When a student's number is the solution's.

use itertools::Itertools;

use super::Wanted;
use crate::assignment::Tolerance;
use crate::judge::read::Figure;
use crate::judge::text::numbers::{Number, numbers};

/// Beyond this a float cannot tell whole numbers apart.
const EXACT: f64 = 1e15;

/// How the solution writes one value.
pub struct Precision {
    /// The decimals that it always shows, as money has two.
    pub fixed: Option<i32>,
    most: i32,
    /// Whole numbers are filled with zeros.
    is_padded: bool,
    tolerance: Tolerance,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Match {
    Same,
    /// With other decimals or zeros than the solution keeps to.
    OtherForm,
    /// One off in the last decimal place, as a tie that is rounded the other way.
    LastPlace,
    No,
}

fn has_padding(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Precision {
    pub fn of(all: &[Wanted<'_>], tolerance: Tolerance) -> Self {
        let decimals = all.iter().map(|wanted| wanted.number.decimals);
        let most = decimals.clone().max().unwrap_or(0);
        let ends_in_zero = all.iter().filter(|wanted| wanted.text.ends_with('0')).count();
        // Python shows a whole float as 3.0, which is no choice of the author's.
        let is_chosen = if most == 1 {
            all.len() >= 8 && ends_in_zero * 2 < all.len()
        } else {
            ends_in_zero > 0 || all.len() >= 3
        };
        let fixed =
            ((1..=5).contains(&most) && is_chosen && { decimals }.all_equal()).then_some(most);
        Self {
            fixed,
            most,
            is_padded: all.iter().any(|wanted| has_padding(wanted.text)),
            tolerance,
        }
    }

    /// `1,871.5` may be one number, or row 1 of a table with commas.
    pub fn compare(&self, wanted: &Wanted<'_>, figure: &Figure) -> Match {
        let parts = figure.text.split(',').filter(|part| part.len() < figure.text.len());
        let parts =
            parts.filter_map(|part| Some(self.compare_one(wanted, &numbers(part).next()?, part)));
        parts.fold(self.compare_one(wanted, &figure.number, &figure.text), Match::min)
    }

    fn compare_one(&self, wanted: &Wanted<'_>, shown: &Number, text: &str) -> Match {
        let number = &wanted.number;
        let off = (number.value - shown.value).abs();
        if self
            .tolerance
            .around(number.value)
            .is_some_and(|tolerance| off <= tolerance * (1.0 + 1e-9))
        {
            return Match::Same;
        }
        if self.most == 0 && number.exponent.is_none() {
            let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
            return match () {
                _ if number.value.abs() >= EXACT
                    && shown.exponent.is_some()
                    && off <= number.value.abs() * 1e-5 =>
                {
                    Match::OtherForm
                }
                // The solution may only have rounded it.
                _ if off != 0.0
                    && [shown.value.round(), shown.value.trunc()].contains(&number.value) =>
                {
                    Match::OtherForm
                }
                _ if off != 0.0
                    || (number.value.abs() >= EXACT && digits(wanted.text) != digits(text)) =>
                {
                    Match::No
                }
                _ if self.is_padded
                    && has_padding(wanted.text)
                    && digits(wanted.text) != digits(text) =>
                {
                    Match::OtherForm
                }
                _ => Match::Same,
            };
        }
        // Without a format, a C++ stream shows six digits and drops the zeros at their end.
        let whole_digits = (number.value.abs().max(1.0).log10() as i32) + 1;
        let known = self.fixed.unwrap_or(number.decimals.max(6 - whole_digits).min(self.most));
        let half = |decimals: i32, exponent: Option<i32>, value: f64| match exponent {
            Some(exponent) if exponent > 0 && decimals == 0 => value.abs() * 5e-6,
            _ => 0.5 * 10f64.powi(-decimals),
        };
        let (own, theirs) = (
            half(known, number.exponent, number.value),
            half(shown.decimals, shown.exponent, shown.value),
        );
        let noise = number.value.abs() * 1e-12;
        let agrees = off
            <= noise
                + if shown.decimals == known && number.exponent.or(shown.exponent).is_none() {
                    0.0
                } else if shown.decimals > known {
                    own
                } else {
                    own + theirs
                };
        let keeps_form = match self.fixed {
            Some(decimals) => shown.decimals == decimals || (decimals == 1 && off <= noise),
            None => shown.decimals > 0 || off <= noise + own,
        };
        match () {
            _ if agrees && keeps_form => Match::Same,
            _ if agrees => Match::OtherForm,
            _ if shown.decimals >= known && off <= 2.0 * own + noise => Match::LastPlace,
            _ => Match::No,
        }
    }

    /// Pairs each wanted number with a figure of its own, in order where that can be.
    pub fn pair<'f>(
        &self,
        wanted: &[(usize, Wanted<'_>)],
        figures: impl Iterator<Item = &'f Figure>,
    ) -> Vec<Option<(Match, &'f Figure)>> {
        let mut figures = figures.map(Some).collect_vec();
        let mut from = 0;
        let mut pair = |(_, wanted): &(usize, Wanted<'_>)| {
            let mut best: Option<(Match, usize)> = None;
            for at in (from..figures.len()).chain(0..from) {
                let found = figures[at].map_or(Match::No, |figure| self.compare(wanted, figure));
                if found < best.map_or(Match::No, |(best, _)| best) {
                    best = Some((found, at));
                }
                if found == Match::Same {
                    break;
                }
            }
            let (found, at) = best?;
            from = at;
            Some((found, figures[at].take()?))
        };
        wanted.iter().map(&mut pair).collect()
    }

    /// The first wanted number that no figure stands for.
    pub fn missing<'f>(
        &self,
        wanted: &[(usize, Wanted<'_>)],
        figures: impl Iterator<Item = &'f Figure>,
    ) -> Option<usize> {
        self.pair(wanted, figures).iter().position(Option::is_none)
    }
}
