//! What a slip rests on: a run that shows a fault, or something that has to be asked.

use std::collections::HashSet;

use itertools::Itertools;

use super::slip::{Ask, Judged, Kind, Slip};
use crate::judge::chance::trust::Trust;
use crate::judge::findings::{Asked, Basis, Finding};
use crate::judge::read::{Exit, Flow, Reading};
use crate::judge::runs::digest;
use crate::judge::text::numbers::numbers;
use crate::run::Ending;

const OWN_WAY: &str = "to answer this input in a way of its own";
const OWN_LUCK: &str =
    "to use random numbers as this program does, which labcheck could not match to the solution's";
const MISANSWERED: &str =
    "to run as this program does, which labcheck may not have answered as it expects";
const ROUNDING: &str =
    "to fall on the other side of an edge that fractions reach only within rounding";

pub struct Evidence<'r, 'a> {
    readings: &'r [Reading<'a>],
    trust: Trust<'r>,
    /// The kinds of line that the program prints in the typed cases, and where it is right.
    known_lines: HashSet<u64>,
    /// It takes all the lines in most runs, so they go to the prompts that they are meant for.
    takes_the_input: bool,
    /// No wrong result was seen, so its luck is the solution's as far as can be seen.
    has_no_other_slips: bool,
    /// A digest of all that it prints, but for hidden cases.
    behaviour: String,
}

impl<'r, 'a> Evidence<'r, 'a> {
    pub fn new<'s>(
        readings: &'r [Reading<'a>],
        trust: Trust<'r>,
        slips: impl Iterator<Item = &'s Slip> + Clone,
        open_cases: &[String],
    ) -> Self {
        let open = readings.iter().filter(|reading| open_cases.contains(&reading.example.case));
        let behaviour = digest(open.map(|reading| &*reading.run));
        let has_no_other_slips =
            slips.clone().all(|slip| !slip.kind.spreads() || !readings[slip.reading].is_safe());
        let astray = slips
            .filter(|slip| slip.kind.spreads() || slip.place.is_none())
            .map(|slip| (slip.reading, slip.at.0))
            .into_grouping_map()
            .min();
        let known = readings.iter().enumerate().flat_map(|(index, reading)| {
            let is_known =
                reading.example.is_typed() || (reading.is_safe() && !astray.contains_key(&index));
            reading.replies().filter(move |_| is_known).flat_map(|(.., said)| &said.lines)
        });
        let safe = readings
            .iter()
            .filter(|reading| reading.is_safe() && reading.flow != Flow::BrokeOff)
            .collect_vec();
        let whole = safe.iter().filter(|reading| reading.flow != Flow::EndedEarly).count();
        Self {
            known_lines: known.map(|line| line.shape).collect(),
            takes_the_input: whole * 3 >= safe.len(),
            readings,
            trust,
            has_no_other_slips,
            behaviour,
        }
    }

    /// Whether the program has said something by then that it says in no other run, as a refusal is.
    fn has_new_words(&self, slip: &Slip) -> bool {
        let said = self.readings[slip.reading]
            .replies()
            .take_while(|(reply, ..)| *reply <= slip.at.0)
            .flat_map(|(.., said)| &said.lines);
        { said }.any(|line| {
            line.wording.contains(char::is_alphabetic) && !self.known_lines.contains(&line.shape)
        })
    }

    /// A program is free to turn down odd input that the solution merely puts up with.
    pub fn is_forgiven(&self, slip: &Slip) -> bool {
        let example = self.readings[slip.reading].example;
        example.doubt.is_some() && !example.handled && self.has_new_words(slip)
    }

    pub fn may_be_luck(&self, slip: &Slip) -> bool {
        let reading = &self.readings[slip.reading];
        // A script can keep a loop from ever drawing what it waits for, but cannot crash a program.
        let is_crash =
            matches!(reading.run.ending, Ending::Crashed(_)) && slip.kind == Kind::BrokeOff;
        let is_own_hang = slip.kind == Kind::BrokeOff && !reading.run.steered();
        let is_missing =
            (slip.is_never_shown() || slip.kind == Kind::Crossed) && self.has_no_other_slips;
        !is_crash
            && !is_own_hang
            && !is_missing
            && !self.trust.holds(slip.reading, reading, slip.at.0)
    }

    /// What keeps `slip` from being evidence, if anything does.
    pub fn doubt(&self, slip: &Slip, all: &Judged) -> Option<Ask> {
        let reading = &self.readings[slip.reading];
        let is_inexact = |slip: &Slip| {
            self.readings[slip.reading]
                .example
                .input()
                .flat_map(numbers)
                .any(|number| (number.value * 4.0).fract() != 0.0)
        };
        let is_rare = all.slips.len() * 3 <= all.seen.len();
        let is_refused = slip.is_never_shown()
            && is_rare
            && !reading.example.is_typed()
            && self.has_new_words(slip);
        let is_outcome = matches!(slip.kind, Kind::Wrong { numbers: None } | Kind::Flow);
        let is_rounding = is_outcome
            && !reading.example.is_typed()
            && all.slips.len() * 8 <= all.seen.len()
            && all.slips.iter().all(is_inexact);
        let keeps_its_question = slip.question.is_some()
            && (reading.is_safe() || (!slip.kind.spreads() && slip.place.is_some()));
        match &reading.example.doubt {
            _ if self.may_be_luck(slip) => Ask::particular(OWN_LUCK.into()),
            None if is_refused => Ask::particular(OWN_WAY.into()),
            _ if keeps_its_question => slip.question.clone(),
            Some(doubt) => {
                Ask::general(format!("to differ from the solution on {doubt}, which no case types"))
            }
            None if slip.kind == Kind::BrokeOff => None,
            None if self.may_be_misanswered(slip) => Ask::particular(MISANSWERED.into()),
            None if !reading.example.is_typed() && self.has_new_words(slip) => {
                Ask::particular(OWN_WAY.into())
            }
            None if is_rounding => Ask::general(ROUNDING.into()),
            None => None,
        }
    }

    fn may_be_misanswered(&self, slip: &Slip) -> bool {
        let reading = &self.readings[slip.reading];
        let is_after_a_guess = reading.exit != Exit::Plain
            && slip.at.0 >= reading.last()
            && self.follows_the_guess(slip);
        let reads_nothing = slip.kind == Kind::Flow && reading.reads_nothing();
        (!self.takes_the_input && !reads_nothing) || is_after_a_guess
    }

    fn follows_the_guess(&self, slip: &Slip) -> bool {
        let reading = &self.readings[slip.reading];
        let first_turn = reading.run.typed_in.last().map_or(0, |turn| turn + 1);
        slip.place
            .zip(reading.said(slip.at.0))
            .is_none_or(|(at, said)| said.passage.place(at).0 > first_turn)
    }

    pub fn asked(&self, ask: &Ask) -> Asked {
        Asked::new(&ask.about, if ask.is_general { "" } else { &self.behaviour })
    }

    pub fn finding(&self, slip: &Slip, doubt: Option<Ask>, credit: f64) -> Finding {
        let reading = &self.readings[slip.reading];
        let said = reading.said(slip.at.0);
        let file = reading.example.replies[slip.at.0].file.as_ref();
        let place = said
            .filter(|_| file.is_none())
            .map(|said| said.passage.place(slip.place.unwrap_or(said.text().len())));
        let asked = doubt.map(|ask| self.asked(&ask));
        let whole = || {
            said.map(|said| {
                // Where a run ends in the wrong place, it is the last lines that show it.
                let from =
                    if slip.kind == Kind::Flow { said.lines.len().saturating_sub(6) } else { 0 };
                said.lines[from..]
                    .iter()
                    .take(6)
                    .map(|line| said.line_at(line.span.start))
                    .join("\n")
            })
        };
        Finding {
            expected: Some(slip.expected.clone())
                .filter(|text| !text.is_empty() && slip.kind != Kind::BrokeOff),
            appeared: slip
                .place
                .zip(said)
                .map(|(at, said)| said.line_at(at))
                .filter(|_| slip.kind != Kind::Flow)
                .or_else(whole)
                .filter(|_| slip.kind != Kind::BrokeOff),
            run: Some(reading.run.clone()),
            turn: place.map(|(turn, _)| turn),
            at: place.map(|(_, at)| at),
            credit: credit.min((4.0 * (1.0 - slip.share)).floor() / 4.0),
            ..Finding::new(
                asked.map_or(Basis::Evidence, |asked| Basis::Doubt(Some(asked))),
                file.map_or(slip.message.clone(), |file| format!("In {file}: {}", slip.message)),
            )
        }
    }
}
