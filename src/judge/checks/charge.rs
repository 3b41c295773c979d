//! One fault costs one requirement: what merely follows from an earlier slip is not charged again.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;

use super::evidence::Evidence;
use super::slip::{Ask, Judged, Kind, Slip};
use crate::judge::findings::{Basis, Finding};
use crate::judge::read::Reading;

/// A requirement that is wrong only after another in this share of its runs follows from that one.
const FOLLOWS: f64 = 0.35;
const MOST_CREDIT: f64 = 0.75;

#[derive(Default)]
pub struct Charge {
    /// Empty if no run came as far as the requirement.
    pub findings: Vec<Finding>,
    /// The reading that shows its failure.
    pub shown_in: Option<usize>,
    /// The requirement that its own differences follow from.
    pub follows: Option<usize>,
}

/// `blames_luck` says that `random` has failed, which explains the runs that could not be matched.
pub fn charge(
    all: &[Judged],
    evidence: &Evidence<'_, '_>,
    readings: &[Reading<'_>],
    blames_luck: bool,
) -> Vec<Charge> {
    let spreading = all.iter().enumerate().flat_map(|(owner, judged)| {
        judged
            .slips
            .iter()
            .filter(|slip| slip.kind.spreads())
            .map(move |slip| (slip.reading, (owner, slip)))
    });
    let by_reading = spreading.into_group_map();
    let earlier = |owner: usize, slip: &Slip| {
        let before =
            by_reading.get(&slip.reading).into_iter().flatten().filter(|(other, cause)| {
                (cause.at, *other) < (slip.at, owner)
                    || (slip.is_never_shown() && cause.at.0 == slip.at.0 && *other != owner)
            });
        before.min_by_key(|(other, cause)| (cause.at, *other)).copied()
    };
    // Causes come first: the requirements that most often go wrong first in a run.
    let first_share = |owner: &usize| {
        let slips = &all[*owner].slips;
        let first = slips.iter().filter(|slip| {
            slip.kind != Kind::Length
                && earlier(*owner, slip).is_none_or(|(other, _)| other == *owner)
        });
        100 * first.count() / slips.len().max(1)
    };
    let causes_first = (0..all.len()).sorted_by_key(|owner| Reverse(first_share(owner)));
    let mut charges = all.iter().map(|_| Charge::default()).collect_vec();
    for owner in causes_first {
        let judged = &all[owner];
        let slips = judged.slips.iter().filter(|slip| !evidence.is_forgiven(slip)).collect_vec();
        let slipped: BTreeSet<_> = slips.iter().map(|slip| slip.reading).collect();
        let right = judged
            .seen
            .difference(&slipped)
            .filter(|reading| readings[**reading].is_safe())
            .count();
        let (mut own, caused): (Vec<&Slip>, Vec<&Slip>) = slips
            .iter()
            .partition(|slip| slip.kind == Kind::Crossed || earlier(owner, slip).is_none());
        let runs_after = |other: &usize| {
            let firsts = all[*other]
                .slips
                .iter()
                .map(|slip| (slip.reading, slip.at.0))
                .into_grouping_map()
                .min();
            slips
                .iter()
                .filter(|slip| firsts.get(&slip.reading).is_some_and(|first| *first <= slip.at.0))
                .unique_by(|slip| slip.reading)
                .count()
        };
        let causes = caused
            .iter()
            .filter_map(|slip| earlier(owner, slip))
            .map(|(other, _)| other)
            .filter(|other| *other != owner);
        let cause = causes
            .unique()
            .max_by_key(|other| (charges[*other].shown_in.is_some(), runs_after(other)));
        if cause.is_some_and(|other| {
            charges[other].shown_in.is_some()
                && runs_after(&other) as f64 >= FOLLOWS * slipped.len() as f64
        }) {
            own.retain(|slip| !slip.kind.spreads() || slip.kind == Kind::BrokeOff);
        }
        if blames_luck && right >= 3 {
            own.retain(|slip| !evidence.may_be_luck(slip));
        }
        let seen = judged.seen.iter().filter(|reading| readings[**reading].is_safe()).count();
        let credit = ((4 * right / seen.max(1)) as f64 / 4.0).min(MOST_CREDIT);
        let size = |slip: &&Slip| {
            let example = readings[slip.reading].example;
            let typed = example.input().take(slip.at.0).map(|line| line.len() + 4).sum::<usize>();
            (example.doubt.is_some(), typed + 3 * example.draws().count(), slip.reading)
        };
        let doubts = own
            .into_iter()
            .sorted_by_key(size)
            .map(|slip| (slip, evidence.doubt(slip, judged)))
            .collect_vec();
        let charge = &mut charges[owner];
        if let Some((slip, _)) = doubts.iter().find(|(_, doubt)| doubt.is_none()) {
            (charge.shown_in, charge.findings) =
                (Some(slip.reading), vec![evidence.finding(slip, None, credit)]);
            continue;
        }
        // Odd input adds nothing where the same goes wrong on safe input.
        let is_wrong_on_safe = doubts.iter().any(|(slip, _)| {
            readings[slip.reading].is_safe() && (slip.kind.spreads() || slip.place.is_none())
        });
        let asked = doubts
            .into_iter()
            .filter(|(slip, _)| !is_wrong_on_safe || readings[slip.reading].is_safe())
            .unique_by(|(_, doubt)| doubt.as_ref().map(|ask| ask.about.clone()));
        charge.findings =
            asked.map(|(slip, doubt)| evidence.finding(slip, doubt, credit)).collect();
        if !charge.findings.is_empty() || judged.seen.is_empty() {
            continue;
        }
        charge.follows = cause;
        let is_in_step = caused
            .iter()
            .filter(|slip| {
                by_reading[&slip.reading]
                    .iter()
                    .any(|(_, cause)| cause.at < slip.at && is_in_step(slip, cause))
            })
            .count()
            * 5
            >= caused.len() * 4;
        charge.findings = vec![match caused.iter().min_by_key(|slip| size(slip)) {
            Some(slip) if right * 10 < seen && !is_in_step => {
                let doubt = evidence.doubt(slip, judged).or(Ask::particular(
                    "to show this, given that the program went wrong before it".into(),
                ));
                evidence.finding(slip, doubt, 0.0)
            }
            _ => Finding::new(Basis::Met, ""),
        }];
    }
    charges
}

/// Whether one number is off by the same amount or factor as an earlier one, or by its inverse.
fn is_in_step(slip: &Slip, cause: &Slip) -> bool {
    let (
        Kind::Wrong { numbers: Some((wanted, shown)) },
        Kind::Wrong { numbers: Some((first_wanted, first_shown)) },
    ) = (slip.kind, cause.kind)
    else {
        return false;
    };
    let (factor, by) = (first_shown / first_wanted, first_shown - first_wanted);
    [wanted * factor, wanted / factor, wanted + by, wanted - by].iter().any(|follows| {
        (follows - shown).abs() <= 0.011 + shown.abs() * 0.006 / first_wanted.abs().max(1.0)
    })
}
