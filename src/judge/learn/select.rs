//! Chooses about a hundred of the explored runs, which between them do all that was seen.

use std::collections::HashMap;

use itertools::Itertools;

use super::fields::Fields;
use super::literals::Literals;
use super::safety::Doubt;
use super::solution::{Trial, outcome};
use super::templates::is_number;
use crate::assignment::marked::Kind;

const ENOUGH: usize = 90;
const MOST: usize = 140;
const MOST_BYTES: usize = 250_000;

pub type Candidate = (Trial, Option<Doubt>);

/// Something that a run does, and in how many runs it is wanted.
type Trait = (String, usize);

/// The shortest come first, so that a fault is shown on the smallest input that has it.
pub fn select(candidates: Vec<Candidate>, fields: &Fields, literals: &Literals) -> Vec<Candidate> {
    let traits =
        candidates.iter().map(|candidate| traits(candidate, fields, literals)).collect_vec();
    let length =
        |trial: &Trial| (trial.replies.len(), trial.calls.len(), trial.input().concat().len());
    let shortest_first =
        (0..candidates.len()).sorted_by_key(|at| length(&candidates[*at].0)).collect_vec();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let (mut chosen, mut count, mut bytes) = (vec![false; candidates.len()], 0, 0);
    // Each round allows one more run of each trait. The later ones even out the outcomes.
    for round in 1..=ENOUGH {
        for (place, shortest) in shortest_first.iter().enumerate() {
            let at = if round == 1 { *shortest } else { place };
            let is_plain = candidates[at].1.is_none() && !candidates[at].0.edge;
            let wants = |(name, wanted): &Trait| {
                let is_filler = is_plain && count < ENOUGH && name.starts_with("outcome");
                counts.get(name.as_str()).copied().unwrap_or(0)
                    < if is_filler { round } else { round.min(*wanted) }
            };
            let size = candidates[at].0.size();
            if !chosen[at]
                && count < MOST
                && bytes + size <= MOST_BYTES
                && traits[at].iter().any(wants)
            {
                (chosen[at], count, bytes) = (true, count + 1, bytes + size);
                traits[at].iter().for_each(|(name, _)| *counts.entry(name).or_default() += 1);
            }
        }
    }
    let kept = candidates
        .into_iter()
        .zip(chosen)
        .filter(|(_, chosen)| *chosen)
        .map(|(candidate, _)| candidate);
    kept.sorted_by_key(|(trial, doubt)| (doubt.is_some(), length(trial))).collect()
}

fn traits((trial, doubt): &Candidate, fields: &Fields, literals: &Literals) -> Vec<Trait> {
    let entries = fields.entries(&trial.replies);
    let kinds = trial.replies.iter().map(|reply| {
        let templates = reply
            .lines
            .iter()
            .map(|line| super::templates::with_rows_joined(line).0.template().to_owned());
        templates.sorted().dedup().join("\n")
    });
    let kinds = kinds.collect_vec();
    let order = (2..=3).contains(&entries.len()).then(|| {
        entries.iter().array_combinations().map(|[a, b]| a.value.total_cmp(&b.value)).collect_vec()
    });
    if let Some(Doubt { text, .. }) = doubt {
        let is_outside = |column: usize, value: f64| {
            !(fields.columns[column].low..=fields.columns[column].high).contains(&value)
        };
        let throughout = entries.iter().all(|entry| is_outside(entry.column, entry.value));
        let named = entries.iter().filter(|entry| {
            is_outside(entry.column, entry.value) && literals.compared.contains(&entry.value)
        });
        let named = named.map(|entry| (format!("{text} {}", entry.value), 1));
        let length = (format!("{text} {throughout} {}", (trial.replies.len() / 3).min(6)), 1);
        let divisors = entries
            .iter()
            .take(1)
            .flat_map(|entry| literals.divisors.iter().map(|by| entry.value % by == 0.0))
            .collect_vec();
        let named = named
            .chain(order.map(|order| (format!("{text} {order:?}"), 1)))
            .chain(divisors.contains(&true).then(|| (format!("{text} {divisors:?}"), 4)));
        return [
            (text.clone(), if fields.fields.iter().any(|field| field.takes_text) { 30 } else { 4 }),
            length,
        ]
        .into_iter()
        .chain(named)
        .collect();
    }
    let mut traits = vec![(format!("length {}", trial.replies.len()), 1)];
    let role = if trial.edge { "edge" } else { "outcome" };
    for (at, reply) in trial.replies.iter().enumerate() {
        traits.push((format!("{role} {}", kinds[at]), 4));
        traits.extend(kinds.get(at + 1).map(|next| (format!("then {}\n\n{next}", kinds[at]), 2)));
        traits.extend(
            kinds
                .get(at + 2)
                .filter(|last| kinds[at + 1] == kinds[at] && **last != kinds[at])
                .map(|_| (format!("twice {}", kinds[at]), 2)),
        );
        let history = fields.history(&trial.replies, at.saturating_sub(1));
        let history = if trial.edge { &history } else { history.get(..3).unwrap_or_default() };
        traits.extend(
            (!history.is_empty()).then(|| (format!("after {history} {role} {}", kinds[at]), 1)),
        );
        let answer = at.checked_sub(1).and_then(|before| trial.replies[before].typed.as_ref());
        if let Some(word) = answer.filter(|word| literals.has_word(word)) {
            traits.push((format!("after {word} {}", outcome(reply)), 1));
        }
        for line in reply.lines.iter().take(40) {
            for (index, slot) in line.slots().enumerate().take(8) {
                let is_notable = is_number(slot)
                    && (slot.text.starts_with('-')
                        || slot.text.parse().is_ok_and(|value: f64| value == 0.0 || value == 1.0));
                if slot.kind == Kind::Word {
                    traits.push((
                        format!("{role} {} {index} {}", line.template(), slot.text),
                        if trial.edge { 4 } else { 3 },
                    ));
                } else if is_notable {
                    traits.push((format!("value {} {index} {:.1}", line.template(), slot.text), 1));
                }
            }
        }
    }
    for entry in &entries {
        let (column, value) = (&fields.columns[entry.column], entry.value);
        let is_named = literals
            .numbers
            .iter()
            .any(|constant| (constant - value).abs() <= column.unit() * 1.001);
        if value == column.low
            || value == column.high
            || column.is_closed
            || (is_named && entries.len() <= 2)
            || literals.compared.contains(&value)
        {
            traits.push((format!("typed {} {value}", entry.column), 1));
        }
        let divisors = literals.divisors.iter().map(|by| value % by == 0.0).collect_vec();
        traits.push((format!("typed {} {divisors:?} {}", entry.column, value.fract() == 0.0), 2));
    }
    if let [first, _, ..] = &entries[..] {
        traits.extend(order.map(|order| (format!("order {order:?}"), 1)));
        let column = &fields.columns[first.column];
        if entries.iter().map(|entry| entry.value).all_equal()
            && ([column.low, column.high].contains(&first.value)
                || literals.compared.contains(&first.value))
        {
            traits.push((format!("all {}", first.value), 1));
        }
    }
    let draws = trial.draws();
    if draws.iter().take(2).all(|draw| draw.parts().1 <= 6) {
        traits.push((format!("opening {}", draws.iter().take(2).join(" ")), 1));
    }
    let is_notable = |(k, n): (u32, u32)| n <= 13 || k == 0 || k + 1 == n;
    traits.extend(
        draws
            .iter()
            .take(12)
            .filter(|draw| is_notable(draw.parts()))
            .map(|draw| (format!("draw {draw}"), 1)),
    );
    traits.extend(
        draws
            .iter()
            .take(1)
            .filter(|draw| is_notable(draw.parts()))
            .map(|draw| (format!("first {draw}"), 1)),
    );
    traits.extend(
        draws
            .iter()
            .take(12)
            .tuple_windows()
            .any(|(a, b)| a == b)
            .then(|| ("equal draws".to_owned(), 2)),
    );
    traits.into_iter().unique().collect()
}
