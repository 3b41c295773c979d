//! Where a program shows a value. A wrong number is evidence only where the right one belongs.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::Wanted;
use super::compare::{Match, Precision};
use super::numbers::Seen;
use crate::judge::read::{Figure, Place};

/// How one place did in the replies that have both it and the value.
#[derive(Default)]
pub struct Record<'r> {
    pub replies: usize,
    /// The replies in which it holds the value and nothing else.
    pub exact: usize,
    /// The wanted numbers, with what stood in their place, and whether that was right.
    pub pairs: Vec<(&'r Wanted<'r>, &'r Figure, bool)>,
}

pub fn records<'r>(
    sightings: &'r [Seen<'r>],
    precision: &Precision,
) -> BTreeMap<Place, Record<'r>> {
    let mut records: BTreeMap<Place, Record<'r>> = BTreeMap::new();
    for seen in sightings {
        let by_place = seen
            .said
            .figures
            .iter()
            .flat_map(|figure| figure.places.map(|place| (place, figure)))
            .into_group_map();
        for (place, figures) in by_place {
            let record = records.entry(place).or_default();
            record.replies += 1;
            // A row of several numbers is no place for one, nor is one number a place for a long list.
            if figures.len() > 3 * seen.wanted.len() + 2 {
                continue;
            }
            let paired = precision.pair(&seen.wanted, figures.iter().copied());
            record.exact +=
                usize::from(figures.len() == paired.len() && paired.iter().all(Option::is_some));
            for (at, ((_, wanted), found)) in seen.wanted.iter().zip(paired).enumerate() {
                match found {
                    Some((found, figure)) => record.pairs.push((wanted, figure, found < Match::No)),
                    None => {
                        record.pairs.extend(figures.get(at).map(|figure| (wanted, *figure, false)))
                    }
                }
            }
        }
    }
    records
}

impl Record<'_> {
    pub fn hits(&self) -> usize {
        self.pairs.iter().filter(|(.., is_right)| *is_right).count()
    }

    pub fn is_sure(&self) -> bool {
        self.exact * 10 >= self.replies * 9 && self.varies() && self.replies >= 2
    }

    pub fn varies(&self) -> bool {
        !self.pairs.iter().map(|(_, figure, _)| &figure.text).all_equal()
    }

    /// Whether it holds several numbers, all from `low` to `high`.
    pub fn keeps_to(&self, [low, high]: [f64; 2]) -> bool {
        let mut shown = self.pairs.iter().map(|(_, figure, _)| figure.number.value);
        shown.clone().map(f64::to_bits).unique().count() >= 3
            && shown.all(|value| (low..=high).contains(&value))
    }

    fn hits_by_luck(&self) -> f64 {
        let shown: HashMap<u64, usize> =
            self.pairs.iter().map(|(_, figure, _)| figure.number.value.to_bits()).counts();
        let matches =
            self.pairs.iter().filter_map(|(wanted, ..)| shown.get(&wanted.number.value.to_bits()));
        matches.sum::<usize>() as f64 / self.pairs.len().max(1) as f64
    }

    /// Whether it is right now and then, and otherwise rises with the value, as by a wrong formula, or
    /// is off to one side only, as a count that takes in too much.
    pub fn is_related(&self) -> bool {
        let points =
            self.pairs.iter().map(|(wanted, figure, _)| (wanted.number.value, figure.number.value));
        let shown = points
            .sorted_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(_, shown)| shown)
            .dedup()
            .collect_vec();
        if self.hits() > 0 && shown.len() >= 12 && shown.is_sorted() {
            return true;
        }
        let sides = self
            .pairs
            .iter()
            .filter(|(.., is_right)| !is_right)
            .map(|(wanted, figure, _)| figure.number.value > wanted.number.value);
        self.pairs.len() >= 20
            && self.hits() * 6 >= self.pairs.len()
            && self.hits() as f64 > self.hits_by_luck()
            && { sides }.all_equal()
    }

    /// Whether it is right far more often than an unrelated number would be.
    pub fn is_often_right(&self) -> bool {
        let (count, hits) = (self.pairs.len() as f64, self.hits() as f64);
        let right = self
            .pairs
            .iter()
            .filter(|(.., is_right)| *is_right)
            .map(|(wanted, ..)| wanted.text)
            .unique()
            .collect_vec();
        let is_unmistakable = |text: &&&str| {
            text.trim_matches(['-', '0', '.']).chars().filter(char::is_ascii_digit).count() >= 3
        };
        let by_luck = self.hits_by_luck();
        self.varies()
            && ((right.iter().filter(is_unmistakable).count() >= if count > 8.0 { 2 } else { 1 }
                && hits >= 0.05 * count)
                || (right.len() >= 2 && hits >= 0.6 * count)
                || (right.len() >= 2
                    && hits >= 0.15 * count
                    && hits >= by_luck + 2.5 * by_luck.sqrt()))
    }

    /// Whether it follows the value closely, as one that is off by one does.
    pub fn is_near(&self) -> bool {
        let is_near = |(wanted, figure, _): &&(&Wanted, &Figure, bool)| {
            (wanted.number.value - figure.number.value).abs()
                <= (0.1 * wanted.number.value.abs()).max(1.0)
        };
        let near = self.pairs.iter().filter(is_near).collect_vec();
        let shown = near.iter().map(|(_, figure, _)| figure.number.value).minmax().into_option();
        near.len() * 10 >= self.pairs.len() * 9
            && near.iter().map(|(_, figure, _)| &figure.text).unique().count() >= 4
            && shown.is_some_and(|(low, high)| high - low >= 3.0)
    }

    /// The one factor between it and the value, if there is one: 100 for a percent, or nearly 1 for a shorter pi.
    pub fn factor(&self) -> Option<f64> {
        let pairs = || {
            self.pairs
                .iter()
                .map(|(wanted, figure, _)| (&wanted.number, &figure.number))
                .filter(|(wanted, _)| wanted.value != 0.0)
        };
        let (wanted, shown) = pairs().max_by(|a, b| a.0.value.abs().total_cmp(&b.0.value.abs()))?;
        let factor = shown.value / wanted.value;
        let unit = |decimals: i32| if decimals == 0 { 0.0 } else { 10f64.powi(-decimals) };
        let mut pairs = pairs();
        pairs
            .all(|(wanted, shown)| {
                (shown.value - factor * wanted.value).abs()
                    <= 1.5 * (unit(shown.decimals) + factor.abs() * unit(wanted.decimals))
                        + 1e-5 * shown.value.abs()
            })
            .then_some(factor)
    }
}
