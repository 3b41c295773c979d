//! Learns a program's own words for each outcome from its runs, and finds where it says another's.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::{Choice, Sighting};
use crate::judge::checks::slip::{Ask, Kind, Slip, quoted};
use crate::judge::read::{Reading, SaidLine, feature};
use crate::judge::text::numbers::{Number, numbers};
use crate::judge::text::sense::{Sense, is_negative, straightness};
use crate::judge::text::words::{find_phrase, words};

/// Words that are crossed by more than this are asked about.
const CROSSED: f64 = -0.4;

/// All that the program said under one outcome.
struct Group<'s, 'r> {
    seen: Vec<(&'s Sighting<'r>, &'r HashSet<u64>)>,
    texts: HashSet<&'s BTreeSet<u64>>,
    /// Its kinds of line, with their wording.
    lines: BTreeMap<u64, &'r str>,
    /// How often each line, word and pair of words comes, away from the edges where faults lie.
    rates: HashMap<u64, f64>,
}

pub struct Told<'s, 'r> {
    choice: &'s Choice,
    readings: &'s [Reading<'s>],
    groups: BTreeMap<usize, Group<'s, 'r>>,
    /// The solution's words that count though they are short.
    named: Vec<String>,
}

pub fn has_word(text: &str, word: &str) -> bool {
    // A capital is all that tells the grade A from the article.
    let (text, word) = if word.chars().count() > 2 {
        (text.to_lowercase(), word.to_lowercase())
    } else {
        (text.to_owned(), word.to_owned())
    };
    find_phrase(&text, &word)
        .is_some_and(|at| word.len() > 2 || !text[at + word.len()..].starts_with(['+', '-']))
}

impl<'s, 'r> Told<'s, 'r> {
    pub fn new(
        choice: &'s Choice,
        sightings: &'s [Sighting<'r>],
        readings: &'s [Reading<'s>],
    ) -> Self {
        let patterns = choice
            .names
            .iter()
            .map(|name| words(name).map(|word| word.text).collect_vec())
            .collect_vec();
        let named = patterns
            .iter()
            .filter(|words| choice.slot.is_some() || words.len() == 1)
            .filter_map(|words| words.first().cloned())
            .collect_vec();
        let group = |(outcome, seen): (usize, Vec<&'s Sighting<'r>>)| {
            let seen = seen.into_iter().map(|seen| (seen, seen.said.features())).collect_vec();
            // What it does on odd input tells how it words an outcome only if nothing else does.
            let is_safe = |seen: &Sighting| readings[seen.reading].is_safe();
            let has_safe = seen.iter().any(|(seen, _)| is_safe(seen));
            let sound = seen.iter().filter(|(seen, _)| !has_safe || is_safe(seen)).collect_vec();
            let plain = sound.iter().filter(|(seen, _)| !seen.is_edge).count();
            let usual = sound.iter().filter(|(seen, _)| plain < 3 || !seen.is_edge).collect_vec();
            let texts = sound.iter().map(|(seen, _)| &seen.text).collect();
            let counts = usual.iter().flat_map(|(_, features)| *features).counts();
            let rates = counts
                .into_iter()
                .map(|(feature, count)| (*feature, count as f64 / usual.len() as f64))
                .collect();
            let lines = sound
                .iter()
                .flat_map(|(seen, _)| &seen.said.lines)
                .map(|line| (line.shape, line.wording.as_str()));
            let lines = lines
                .chain(sound.iter().any(|(seen, _)| seen.text.contains(&0)).then_some((0, "")))
                .collect();
            (outcome, Group { texts, lines, rates, seen })
        };
        let groups = sightings
            .iter()
            .into_group_map_by(|seen| seen.outcomes[0])
            .into_iter()
            .map(group)
            .collect();
        Self { choice, readings, groups, named }
    }

    fn name(&self, outcome: usize) -> String {
        self.choice.name(outcome).unwrap_or_default()
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.groups.keys().copied().array_combinations().map(|[a, b]| (a, b))
    }

    fn rate(&self, outcome: usize, shape: u64) -> f64 {
        self.groups[&outcome].rates.get(&shape).copied().unwrap_or(0.0)
    }

    /// Of the lines that come more often under `a` than under `b`.
    fn sense(&self, a: usize, b: usize) -> Sense {
        let shares = self.groups[&a]
            .lines
            .iter()
            .map(|(shape, wording)| (*wording, self.rate(a, *shape) - self.rate(b, *shape)));
        Sense::weighted_sum(
            shares
                .filter(|(_, share)| *share > 0.0)
                .map(|(wording, share)| (Sense::of([wording], &self.named), share)),
        )
    }

    fn straightness_of(&self, (a, b): (usize, usize)) -> f64 {
        let own = [a, b].map(|outcome| {
            Sense::of(self.choice.names.get(outcome).map(String::as_str), &self.named)
        });
        // Beside a line stands all that the solution says otherwise, so its mere words tell nothing.
        let own = own
            .map(|sense| if b == self.choice.names.len() { sense.only_opposites() } else { sense });
        let own = if b == self.choice.names.len() { own } else { Sense::as_rivals(own) };
        let theirs = if b == self.choice.names.len() { Sense::default() } else { self.sense(b, a) };
        straightness(own.each_ref(), [&self.sense(a, b), &theirs])
    }

    pub fn straightness(&self) -> f64 {
        let all = self
            .pairs()
            .filter(|(_, b)| *b < self.choice.names.len())
            .map(|pair| self.straightness_of(pair).clamp(-1.0, 1.0))
            .collect_vec();
        if all.is_empty() { 1.0 } else { all.iter().sum::<f64>() / all.len() as f64 }
    }

    /// What the program says nearly always under `a`, and mostly not under `b`.
    fn markers(&self, a: usize, b: usize) -> Vec<&u64> {
        let theirs = &self.groups[&b].rates;
        let is_marker = |(feature, rate): &(&u64, &f64)| {
            **rate >= 0.8 && theirs.get(*feature).is_none_or(|rate| *rate < 0.5)
        };
        self.groups[&a].rates.iter().filter(is_marker).map(|(feature, _)| feature).collect()
    }

    /// The program's line that most belongs to `a` and not to `b`.
    fn telling_line(&self, seen: &Sighting<'_>, a: usize, b: usize) -> Option<usize> {
        let markers = self.markers(a, b);
        let weight = |line: &&SaidLine| {
            self.rate(a, line.shape) - self.rate(b, line.shape)
                + words(&line.wording)
                    .filter(|word| markers.contains(&&feature(&word.text)))
                    .count() as f64
        };
        seen.said
            .lines
            .iter()
            .rev()
            .max_by(|x, y| weight(x).total_cmp(&weight(y)))
            .map(|line| line.span.start)
    }

    fn slip(
        &self,
        seen: &Sighting<'_>,
        kind: Kind,
        place: Option<usize>,
        message: String,
        question: Option<Ask>,
    ) -> Slip {
        Slip { place, question, ..Slip::new(self.readings, seen.reading, seen.at, kind, message) }
    }

    /// `slip` stands for every reply with one of these outcomes.
    fn throughout(&self, slip: Slip, outcomes: impl IntoIterator<Item = usize>) -> Slip {
        let named =
            self.groups.keys().filter(|outcome| **outcome < self.choice.names.len()).count();
        let wrong = outcomes
            .into_iter()
            .unique()
            .filter(|outcome| *outcome < self.choice.names.len())
            .count();
        Slip { share: wrong as f64 / named.max(1) as f64, ..slip }
    }

    pub fn slips(&self) -> Vec<Slip> {
        let mut slips = Vec::new();
        let mut untold: Vec<((usize, usize), &Sighting<'_>)> = Vec::new();
        let mut explained = HashSet::new();
        let in_own_words = self.in_own_words();
        for (a, b) in self.pairs().flat_map(|(a, b)| [(a, b), (b, a)]) {
            let (theirs, own) = (&self.groups[&a], &self.groups[&b]);
            let (for_a, for_b) = (self.markers(a, b), self.markers(b, a));
            let usual_for_b = own
                .rates
                .iter()
                .filter(|(feature, rate)| **rate >= 0.5 && !theirs.rates.contains_key(*feature))
                .map(|(feature, _)| feature)
                .collect_vec();
            let is_bare = |text: &BTreeSet<u64>, other: &Group| {
                text.iter().all(|line| other.lines.contains_key(line))
            };
            let theirs_can_be_bare = theirs.texts.iter().any(|text| is_bare(text, own));
            let mut in_doubt = None;
            let pair = (a.min(b), a.max(b));
            for (seen, features) in &own.seen {
                let is_same_text = theirs.texts.contains(&seen.text);
                let has = |markers: &[&u64]| {
                    markers.iter().filter(|marker| features.contains(**marker)).count()
                };
                let has_only_theirs = self.choice.slot.is_some()
                    && in_own_words.len() >= 2
                    && in_own_words.contains(&a)
                    && !has_word(seen.said.text(), &self.choice.names[b]);
                let lacks_its_own = !usual_for_b.is_empty() && has(&usual_for_b) == 0;
                let says_a = match for_a.len() {
                    _ if has(&for_b) > 0 => false,
                    0 => is_same_text && (!for_b.is_empty() || has_only_theirs),
                    count => {
                        has(&for_a) * 5 >= count * 4
                            && (is_same_text
                                || (theirs.seen.len() >= 4
                                    && own.seen.len() >= 4
                                    && lacks_its_own
                                    && b < self.choice.names.len()))
                    }
                };
                if says_a {
                    let message = match [a, b].map(|outcome| self.choice.name(outcome)) {
                        [Some(said), Some(wanted)] => format!(
                            "The solution says {wanted} here, but the program gives its answer for {said}."
                        ),
                        [Some(said), None] => format!(
                            "The program gives its answer for {said} here, and the solution does not say that."
                        ),
                        [None, wanted] => format!(
                            "The solution says {} here, but the program answers as it does when that does not apply.",
                            wanted.unwrap_or_default()
                        ),
                    };
                    let question = Ask::particular(format!(
                        "to answer like this where the solution says {}",
                        self.name(b)
                    ))
                    .filter(|_| !is_same_text);
                    let about = "to say the neighbouring outcome where the result is within rounding of the edge";
                    let question = question.or(Ask::general(about.into())
                        .filter(|_| self.is_within_rounding(seen, theirs)));
                    let kind = if is_same_text { Kind::WRONG } else { Kind::Form };
                    slips.push(self.slip(
                        seen,
                        kind,
                        self.telling_line(seen, a, b),
                        message,
                        question,
                    ));
                    explained.insert(pair);
                } else if b < self.choice.names.len()
                    && !for_b.is_empty()
                    && has(&for_b) == 0
                    && is_bare(&seen.text, theirs)
                {
                    let name = self.name(b);
                    let question = Ask::particular(format!("to say nothing here of {name}"));
                    slips.push(self.slip(
                        seen,
                        Kind::Form,
                        None,
                        format!(
                            "The solution says {name} here, and the program says nothing of it."
                        ),
                        question,
                    ));
                } else if is_same_text
                    || (for_a.is_empty()
                        && for_b.is_empty()
                        && is_bare(&seen.text, theirs)
                        && theirs_can_be_bare)
                {
                    in_doubt = in_doubt
                        .filter(|held: &&Sighting| {
                            self.readings[held.reading].is_safe()
                                || !self.readings[seen.reading].is_safe()
                        })
                        .or(Some(*seen));
                }
            }
            untold.extend(in_doubt.map(|seen| (pair, seen)));
        }
        untold.retain(|(pair, _)| !explained.contains(pair));
        if let Some(((a, b), seen)) = untold.iter().min_by_key(|(pair, seen)| {
            (!self.readings[seen.reading].is_safe(), *pair, seen.outcomes[0])
        }) {
            let more =
                if untold.iter().map(|(pair, _)| pair).all_equal() { "" } else { ", among others" };
            let own = self.name(*a);
            let when = self
                .choice
                .name(*b)
                .map_or(format!("whether or not the solution says {own}"), |other| {
                    format!("whether the solution says {own} or {other}")
                });
            let message = format!("The program uses the same words {when}.");
            let slip = self.slip(
                seen,
                Kind::Form,
                None,
                message,
                Ask::general(format!("to use the same words {when}{more}")),
            );
            slips.push(self.throughout(slip, untold.iter().flat_map(|((a, b), _)| [*a, *b])));
        }
        if slips.is_empty() {
            slips.extend(self.unsaid());
        }
        slips.extend(self.crossed().chain(self.strays()));
        slips
    }

    /// Whether the solution shows a rounded result here that is all but one under the `other` outcome.
    /// A table of 18.5 to 24.9 does not say where 24.95 belongs.
    fn is_within_rounding(&self, seen: &Sighting<'_>, other: &Group<'_, '_>) -> bool {
        let results = |seen: &Sighting| {
            let lines = &self.readings[seen.reading].example.replies[seen.at.0].lines;
            let slots =
                lines.iter().flat_map(|line| line.slots()).map(|slot| numbers(&slot.text).next());
            slots.flatten().filter(|number| number.decimals > 0).collect_vec()
        };
        let own = results(seen);
        let is_exact = |number: &Number| number.decimals >= 2 && number.value.fract() == 0.0;
        let is_beside = |(a, b): (&Number, Number)| {
            !is_exact(a) && (seen.is_edge || (a.value - b.value).abs() <= 0.015 * a.value.abs())
        };
        !self.readings[seen.reading].example.is_typed()
            && other.seen.iter().any(|(other, _)| own.iter().zip(results(other)).any(is_beside))
    }

    /// The outcomes for which the program uses the solution's own word.
    fn in_own_words(&self) -> Vec<usize> {
        let rate = |word: &str, group: &Group| {
            group.seen.iter().filter(|(seen, _)| has_word(seen.said.text(), word)).count() as f64
                / group.seen.len() as f64
        };
        let is_own = |outcome: &usize| {
            let word = self.choice.names.get(*outcome);
            word.is_some_and(|word| {
                rate(word, &self.groups[outcome]) >= 0.8
                    && self.groups.values().any(|other| rate(word, other) < 0.2)
            })
        };
        self.groups.keys().copied().filter(|_| self.choice.slot.is_some()).filter(is_own).collect()
    }

    /// A line of the solution's for which the program has none: all that it prints there, it prints elsewhere too.
    fn unsaid(&self) -> Option<Slip> {
        let mut lines =
            self.groups.range(..self.choice.names.len()).filter(|_| self.choice.slot.is_none());
        lines.find_map(|(outcome, group)| {
            let replies =
                self.readings.iter().filter(|reading| reading.is_safe()).flat_map(Reading::replies);
            let elsewhere = replies.filter(|(_, reply, _)| {
                self.choice.said_in(reply).iter().all(|(_, said)| said != outcome)
            });
            let known =
                elsewhere.flat_map(|(.., said)| &said.lines).map(|line| line.shape).counts();
            let (seen, _) =
                group.seen.iter().min_by_key(|(seen, _)| !self.readings[seen.reading].is_safe())?;
            let name = self.name(*outcome);
            let message = format!(
                "The solution says {name} here, and the program has no words of its own for that."
            );
            let is_unsaid = group.lines.keys().all(|shape| {
                *shape == 0 || known.get(shape).is_some_and(|count| 3 * count >= group.seen.len())
            }) && group.lines.values().all(|wording| !is_negative(wording));
            let slip = self.slip(
                seen,
                Kind::Form,
                None,
                message,
                Ask::general(format!("to say nothing where the solution says {name}")),
            );
            is_unsaid.then(|| self.throughout(slip, [*outcome]))
        })
    }

    fn crossed(&self) -> impl Iterator<Item = Slip> {
        let worst = self
            .pairs()
            .map(|pair| (self.straightness_of(pair), pair))
            .filter(|(by, _)| *by < CROSSED)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        worst.into_iter().filter_map(|(_, (a, b))| {
            let (seen, _) = self.groups[&a]
                .seen
                .iter()
                .min_by_key(|(seen, _)| !self.readings[seen.reading].is_safe())?;
            let place = self.telling_line(seen, a, b);
            let line = seen.said.lines.iter().find(|line| Some(line.span.start) == place);
            let (theirs, own) = (
                quoted(
                    &line.map_or("nothing".into(), |line| line.wording.replace(['#', '@'], "…")),
                ),
                self.name(a),
            );
            let message = format!("The program says {theirs} where the solution says {own}.");
            let question = Ask::general(format!("to say {theirs} where the solution says {own}"));
            Some(self.throughout(self.slip(seen, Kind::Crossed, place, message, question), [a, b]))
        })
    }

    /// Where the solution says none of the rival lines: the program's line for one of them.
    fn strays(&self) -> Vec<Slip> {
        let none = self.choice.names.len();
        let Some(otherwise) = self.groups.get(&none).filter(|_| self.groups.len() > 2) else {
            return Vec::new();
        };
        let mut slips = Vec::new();
        for ((seen, _), (outcome, group)) in
            otherwise.seen.iter().cartesian_product(self.groups.range(..none))
        {
            let rivals =
                self.groups.range(..none).filter(|(rival, _)| *rival != outcome).collect_vec();
            let is_its_own = |shape: u64| {
                group.rates.get(&shape) >= Some(&0.9)
                    && rivals.iter().all(|(_, rival)| !rival.lines.contains_key(&shape))
            };
            let mut its_lines = group.lines.keys().filter(|shape| is_its_own(**shape));
            let Some(line) = seen
                .said
                .lines
                .iter()
                .find(|line| is_its_own(line.shape))
                .filter(|_| its_lines.all(|shape| seen.text.contains(shape)))
            else {
                continue;
            };
            let sense = |text: &str| Sense::of([text], &self.named);
            let is_in_own_words = rivals.iter().all(|(rival, _)| {
                straightness(
                    [&sense(&self.choice.names[*outcome]), &sense(&self.choice.names[**rival])],
                    [&sense(&line.wording), &Sense::default()],
                ) > 0.0
            });
            let name = self.name(*outcome);
            let message =
                format!("The program prints its line for {name} here, and the solution does not.");
            let question = Ask::particular(format!(
                "to print its line for {name} where the solution does not"
            ))
            .filter(|_| !is_in_own_words);
            slips.push(self.slip(
                seen,
                if is_in_own_words { Kind::WRONG } else { Kind::Form },
                Some(line.span.start),
                message,
                question,
            ));
        }
        slips
    }
}
