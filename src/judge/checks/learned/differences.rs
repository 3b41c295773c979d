//! Every place where a program's runs depart from the solution's.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::lab::{Lab, Owner};
use crate::assignment::Model;
use crate::judge::chance::trust::{Shown, Trust};
use crate::judge::checks::flow;
use crate::judge::checks::outcome::Choice;
use crate::judge::checks::slip::{Judged, Kind, Slip};
use crate::judge::play::draws::PERMUTED;
use crate::judge::read::{Flow, Reading};
use crate::limits::Limits;

/// How one program differs from the solution, in a manifest's terms.
#[derive(Default)]
pub struct Change {
    pub lines: Vec<String>,
    /// It reads more or fewer lines.
    pub flow: bool,
}

/// In the order of the lab's own lists.
pub struct Differences {
    values: Vec<Judged>,
    choices: Vec<Judged>,
    flow: Judged,
    endings: Judged,
}

impl Differences {
    /// A choice is judged only up to the first wrong value of a run.
    pub fn new(lab: &Lab<'_>, values: Vec<Judged>, readings: &[Reading<'_>]) -> Self {
        let slips = values.iter().flat_map(|judged| &judged.slips);
        let first_wrong = slips
            .filter(|slip| slip.kind.spreads())
            .map(|slip| (slip.reading, slip.at))
            .into_grouping_map()
            .min();
        let is_spoilt = |reading: usize, at: (usize, usize)| {
            first_wrong.get(&reading).is_some_and(|wrong| *wrong < at)
        };
        let choices = lab.choices.iter().map(|choice| choice.judge(readings, &is_spoilt)).collect();
        let everywhere = || Judged { seen: (0..readings.len()).collect(), ..Judged::default() };
        Self { values, choices, flow: everywhere(), endings: everywhere() }
    }

    /// How far the program is seen to have had the solution's luck.
    pub fn trust<'m>(
        &self,
        lab: &Lab<'_>,
        model: &'m Model,
        readings: &[Reading<'_>],
        ignored: &BTreeSet<usize>,
    ) -> Trust<'m> {
        let shown = model.shown_draws.iter().zip(&lab.shown).map(|(draw, (value, choice))| {
            let words = &self.choices[*choice];
            let is_crossed = words.slips.iter().any(|slip| slip.kind == Kind::Crossed);
            let is_identified = words.seen.is_empty()
                || (draw.outcomes <= PERMUTED && !is_crossed)
                || lab.choices[*choice].fit(readings).is_some_and(|(_, straight)| straight > 0.8);
            Shown { judged: vec![&self.values[*value], words], is_identified }
        });
        Trust::new(model, &shown.collect_vec(), readings, ignored)
    }

    /// A run that ends in the wrong place is the fault of the rule or the choice that decides that, if
    /// one does.
    pub fn add_endings(&mut self, lab: &Lab<'_>, readings: &[Reading<'_>], limits: &Limits) {
        let is_required = lab.flow_owner.is_some();
        for slip in flow::slips(readings, limits, is_required) {
            if is_required && slip.kind == Kind::Flow {
                self.flow.slips.push(slip);
            } else if let Some(choice) = deciding_choice(lab, &slip, &readings[slip.reading]) {
                self.choices[choice].slips.push(slip);
            } else {
                self.endings.slips.push(slip);
            }
        }
    }

    /// Keeps nothing of these runs but their endings.
    pub fn set_aside(&mut self, runs: &BTreeSet<usize>) {
        for judged in self.values.iter_mut().chain(&mut self.choices) {
            judged.slips.retain(|slip| !runs.contains(&slip.reading));
            judged.seen.retain(|reading| !runs.contains(reading));
        }
    }

    /// Where each run first goes another way, and what is missing from it before that.
    pub fn change(&self, lab: &Lab<'_>, readings: &[Reading<'_>]) -> Change {
        let names = lab.values.iter().map(|value| std::slice::from_ref(&value.pattern));
        let names = names.chain(lab.choices.iter().map(Choice::lines));
        let all = self.values.iter().chain(&self.choices).zip(names);
        let slips = all.flat_map(|(judged, lines)| judged.slips.iter().map(move |it| (it, lines)));
        let by_run = slips
            .filter(|(slip, _)| slip.kind.spreads() || slip.place.is_none())
            .sorted_by_key(|(slip, _)| (slip.reading, slip.at))
            .chunk_by(|(slip, _)| slip.reading);
        let firsts = by_run
            .into_iter()
            .flat_map(|(_, slips)| slips.take_while_inclusive(|(slip, _)| !slip.kind.spreads()));
        Change {
            lines: firsts.flat_map(|(_, lines)| lines).unique().cloned().collect(),
            flow: readings.iter().any(|reading| reading.flow != Flow::Followed),
        }
    }

    /// One list, and the owner of each of its items.
    pub fn with_owners<'l>(self, lab: &'l Lab<'_>) -> (Vec<Judged>, Vec<&'l Owner>) {
        let values = self.values.into_iter().zip(&lab.value_owners);
        let choices = self.choices.into_iter().zip(&lab.choice_owners);
        let flow = Some(self.flow).zip(lab.flow_owner.as_ref());
        values.chain(choices).chain(flow).chain([(self.endings, &lab.ending_owner)]).unzip()
    }
}

fn deciding_choice(lab: &Lab<'_>, slip: &Slip, reading: &Reading<'_>) -> Option<usize> {
    if slip.kind != Kind::Flow || slip.question.is_some() {
        return None;
    }
    lab.choices.iter().zip(&lab.choice_owners).position(|(choice, owner)| {
        *owner != Owner::Nobody
            && choice.decides_flow
            && choice.applies(&reading.example.replies, slip.at.0)
    })
}
