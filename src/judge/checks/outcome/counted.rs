//! Outcomes that come many times in one reply, as in a row of coin flips.

use std::collections::HashMap;

use itertools::Itertools;

use super::told::has_word;
use super::{Choice, Sighting};
use crate::judge::checks::slip::{Ask, Kind, Slip};
use crate::judge::read::Reading;
use crate::judge::text::words::words;

/// How often each line and each word comes in a reply.
fn counts(seen: &Sighting<'_>) -> HashMap<String, usize> {
    let lines = seen.said.lines.iter();
    lines
        .flat_map(|line| {
            words(&line.wording).map(|word| word.text).chain([format!("#{}", line.wording.trim())])
        })
        .counts()
}

/// The share of the replies that hold each of the solution's words.
pub fn share_in_own_words(choice: &Choice, sightings: &[Sighting<'_>]) -> f64 {
    let has_all = |seen: &&Sighting| {
        choice.slot.is_none()
            || seen
                .outcomes
                .iter()
                .all(|outcome| has_word(seen.said.text(), &choice.names[*outcome]))
    };
    sightings.iter().filter(has_all).count() as f64 / sightings.len().max(1) as f64
}

/// For each outcome, something that the program prints must come as often, but for a heading.
pub fn slips(choice: &Choice, sightings: &[Sighting<'_>], readings: &[Reading<'_>]) -> Vec<Slip> {
    let counted = sightings.iter().map(counts).collect_vec();
    let mut slips = Vec::new();
    for (outcome, name) in choice.names.iter().enumerate() {
        let wanted = sightings
            .iter()
            .map(|seen| seen.outcomes.iter().filter(|said| **said == outcome).count())
            .collect_vec();
        let with_it = wanted.iter().positions(|count| *count > 0).collect_vec();
        let Some(first) = with_it.first() else { continue };
        let is_own = |feature: &str| {
            words(name).map(|word| word.text).eq(words(feature).map(|word| word.text))
        };
        let misses = |feature: &String| {
            let surplus = |at: usize| {
                counted[at].get(feature).copied().unwrap_or(0) as isize - wanted[at] as isize
            };
            // The solution's own word may come again in a sentence about the result.
            let is_fine = |at: usize, usual: isize| {
                surplus(at) == usual
                    || (choice.slot.is_some()
                        && is_own(feature)
                        && wanted[at] > 0
                        && (0..=2).contains(&surplus(at)))
            };
            let usual = (0..wanted.len())
                .map(surplus)
                .counts()
                .into_iter()
                .filter(|(by, _)| *by >= 0)
                .max_by_key(|(by, count)| (*count, -by))
                .map_or(0, |(by, _)| by);
            (0..wanted.len()).filter(|at| !is_fine(*at, usual)).collect_vec()
        };
        let features =
            with_it.iter().take(5).flat_map(|at| counted[*at].keys()).unique().sorted().take(400);
        let best = features
            .map(|feature| (misses(feature), feature))
            .min_by_key(|(misses, feature)| (misses.len(), !is_own(feature)));
        let (misses, is_own) =
            best.map_or((vec![*first], false), |(misses, feature)| (misses, is_own(feature)));
        let name = choice.name(outcome).unwrap_or_default();
        let is_mostly_right =
            misses.iter().filter(|at| wanted[**at] > 0).count() * 2 < with_it.len();
        for at in misses {
            let seen = &sightings[at];
            let message = format!(
                "The solution says {name} {} time{} here, and nothing in the program's reply comes as often.",
                wanted[at],
                if wanted[at] == 1 { "" } else { "s" }
            );
            let is_sure = is_own && is_mostly_right;
            let question = Ask::particular(format!(
                "not to say {name}, or anything for it, as often as the solution"
            ))
            .filter(|_| !is_sure);
            slips.push(Slip {
                question,
                ..Slip::new(
                    readings,
                    seen.reading,
                    seen.at,
                    if is_sure { Kind::WRONG } else { Kind::Form },
                    message,
                )
            });
        }
    }
    slips
}
