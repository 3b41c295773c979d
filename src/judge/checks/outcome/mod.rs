//! The `outcome` check: the program's text must tell apart what the solution's does, in any words.

mod counted;
mod told;

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::slip::{self, Judged, Slip, quoted};
use crate::assignment::marked::{Kind, Line, SLOT, Slot, template};
use crate::assignment::{Model, Reply};
use crate::judge::read::{Flow, Reading, Said, filled};

/// The things that the solution may say at one point.
pub struct Choice {
    /// The slot that holds a word, or else the template of each rival line.
    slot: Option<Slot>,
    line: Option<String>,
    templates: Vec<String>,
    /// Each word or pattern. One past the last stands for saying none of them.
    names: Vec<String>,
    /// The prompts that it answers.
    prompts: HashSet<Option<String>>,
    /// A reply may say several, so it is their number that counts.
    is_counted: bool,
    /// It goes with whether the solution reads on.
    pub decides_flow: bool,
}

/// A reply in which the solution made the choice.
struct Sighting<'r> {
    reading: usize,
    at: (usize, usize),
    said: &'r Said,
    /// Which of the names, as often as it was said.
    outcomes: Vec<usize>,
    /// The program's kinds of line, and 0 if it ended there.
    text: BTreeSet<u64>,
    is_edge: bool,
}

fn prompt_before(replies: &[Reply], at: usize) -> Option<String> {
    let before = &replies[at.checked_sub(1)?];
    Some(
        replies[at]
            .file
            .as_deref()
            .or(before.prompt().map(Line::template))
            .unwrap_or_default()
            .to_owned(),
    )
}

impl Choice {
    pub fn new(line: Option<&str>, outcomes: &[String], model: &Model) -> Self {
        let slot = line.and_then(Slot::named);
        let words = model
            .lines()
            .filter_map(|line| slot.as_ref()?.in_line(line))
            .filter(|piece| piece.kind == Kind::Word);
        let names = outcomes
            .iter()
            .cloned()
            .chain(words.map(|piece| piece.text.clone()))
            .unique()
            .collect();
        let templates = outcomes.iter().map(|pattern| template(pattern)).collect();
        let mut choice = Self {
            slot,
            line: line.map(String::from),
            templates,
            names,
            prompts: HashSet::new(),
            is_counted: false,
            decides_flow: false,
        };
        let replies = || {
            model.examples.iter().flat_map(|example| {
                (0..example.replies.len()).map(move |at| (&example.replies, at))
            })
        };
        for (replies, at) in replies() {
            let count = choice.said_in(&replies[at]).len();
            choice.is_counted |= count > 1;
            choice.prompts.extend((count > 0).then(|| prompt_before(replies, at)));
        }
        let ways =
            replies().filter(|(replies, at)| choice.applies(replies, *at)).map(|(replies, at)| {
                (
                    choice.said_in(&replies[at]).first().map(|(_, outcome)| *outcome),
                    (replies[at].typed.is_some(), replies[at].prompt().map(Line::template)),
                )
            });
        let ways = ways.unique().into_group_map();
        choice.decides_flow =
            ways.values().any(|own| own.len() == 1 && ways.values().any(|other| other != own));
        choice
    }

    /// Each outcome in `reply`, with the index of its line.
    fn said_in(&self, reply: &Reply) -> Vec<(usize, usize)> {
        match &self.slot {
            Some(slot) => filled(reply, slot, Kind::Word)
                .into_iter()
                .filter_map(|(at, piece)| {
                    Some((at, self.names.iter().position(|name| *name == piece.text)?))
                })
                .collect(),
            None => reply
                .lines
                .iter()
                .enumerate()
                .filter_map(|(at, line)| {
                    Some((at, self.templates.iter().position(|known| known == line.template())?))
                })
                .collect(),
        }
    }

    /// The patterns by which a manifest names it.
    pub fn lines(&self) -> &[String] {
        self.line.as_ref().map_or(&self.names, std::slice::from_ref)
    }

    pub fn applies(&self, replies: &[Reply], at: usize) -> bool {
        match self.slot {
            Some(_) => !self.said_in(&replies[at]).is_empty(),
            None => self.prompts.contains(&prompt_before(replies, at)),
        }
    }

    /// How a message names an outcome. Saying none of them has no name.
    fn name(&self, outcome: usize) -> Option<String> {
        self.names.get(outcome).map(|name| quoted(&name.replace(SLOT, "…")))
    }

    /// `is_spoilt` says whether a run has gone wrong before a place, so that it tells nothing there.
    fn sightings<'r>(
        &self,
        readings: &'r [Reading<'_>],
        is_spoilt: &dyn Fn(usize, (usize, usize)) -> bool,
    ) -> Vec<Sighting<'r>> {
        let mut sightings = Vec::new();
        for (index, reading) in readings.iter().enumerate() {
            for (at, reply, said) in
                reading.replies().filter(|(at, ..)| self.applies(&reading.example.replies, *at))
            {
                let found = self.said_in(reply);
                let place = (at, found.first().map_or(reply.lines.len(), |(line, _)| *line));
                if is_spoilt(index, place)
                    || (reading.flow == Flow::BrokeOff && at == reading.last())
                {
                    continue;
                }
                let ends = (at == reading.last() && reading.flow != Flow::AsksMore).then_some(0);
                let mut outcomes = found.into_iter().map(|(_, outcome)| outcome).collect_vec();
                outcomes
                    .extend((outcomes.is_empty() && !self.is_counted).then_some(self.names.len()));
                let text = said.lines.iter().map(|line| line.shape).chain(ends).collect();
                sightings.push(Sighting {
                    reading: index,
                    at: place,
                    said,
                    outcomes,
                    text,
                    is_edge: reading.example.edge,
                });
            }
        }
        sightings
    }

    pub fn judge(
        &self,
        readings: &[Reading<'_>],
        is_spoilt: &dyn Fn(usize, (usize, usize)) -> bool,
    ) -> Judged {
        let (all, clean) =
            (self.sightings(readings, &|_, _| false), self.sightings(readings, is_spoilt));
        // Where nearly every run has gone wrong before, the choice may be right for all that.
        let sightings = if clean.len() * 5 < all.len() { all } else { clean };
        let slips = match self.is_counted {
            true => counted::slips(self, &sightings, readings),
            false => told::Told::new(self, &sightings, readings).slips(),
        };
        Judged {
            seen: sightings.iter().map(|seen| seen.reading).collect(),
            slips,
            unconfirmed: Vec::new(),
        }
    }

    /// How near the runs are to the solution's, if any came to this choice: the share of them that
    /// tell it rightly, and from -1 to 1 how far their words go with the solution's, and not across them.
    pub fn fit(&self, readings: &[Reading<'_>]) -> Option<(f64, f64)> {
        let sightings = self.sightings(readings, &|_, _| false);
        let seen = sightings.iter().map(|seen| seen.reading).dedup().count();
        if seen == 0 {
            return None;
        }
        let (mut slips, straightness) = if self.is_counted {
            let slips = counted::slips(self, &sightings, readings);
            (slips, counted::share_in_own_words(self, &sightings))
        } else {
            let told = told::Told::new(self, &sightings, readings);
            (told.slips(), told.straightness())
        };
        slips.retain(|slip| slip.kind != slip::Kind::Crossed);
        let wrong = match slips.iter().any(Slip::is_never_shown) {
            true => seen,
            false => slips.iter().map(|slip| slip.reading).unique().count(),
        };
        Some((1.0 - wrong as f64 / seen as f64, straightness))
    }
}
