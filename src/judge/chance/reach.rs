//! Free runs that look for a run of the solution's. One that is likely, and never or too rarely
//! comes, is evidence whatever the program does with its draws.

use anyhow::Result;
use itertools::Itertools;

use super::sequential::Test;
use crate::assignment::marked::{Kind, Slot};
use crate::assignment::{Example, Model};
use crate::judge::play::habits::Habits;
use crate::judge::play::player::Player;
use crate::judge::read::{Flow, Reading, Said, filled};

/// A less likely run would take too many tries.
const LEAST_CHANCE: f64 = 1.0 / 120.0;
const MOST_RUNS: u32 = 1800;
const MOST_HANGS: usize = 4;

/// A run of the solution's, as far as one reply.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub example: &'a Example,
    pub reply: usize,
    /// The reading in which the program missed it under scripted draws.
    pub reading: usize,
}

pub struct Shortfall<'a> {
    pub target: Target<'a>,
    pub hits: u32,
    pub runs: u32,
}

impl Target<'_> {
    pub fn chance(&self) -> f64 {
        let draws = self.example.replies.iter().take(self.reply + 1).flat_map(|reply| &reply.draws);
        draws.map(|draw| 1.0 / f64::from(draw.parts().1)).product()
    }

    /// The drawn numbers that each reply shows.
    fn drawn(&self, model: &Model) -> Vec<Vec<f64>> {
        let slots =
            model.shown_draws.iter().filter_map(|shown| Slot::named(&shown.line)).collect_vec();
        let of_reply = |reply| {
            slots
                .iter()
                .flat_map(|slot| filled(reply, slot, Kind::Value))
                .filter_map(|(_, piece)| piece.text.parse().ok())
                .collect()
        };
        self.example.replies.iter().take(self.reply + 1).map(of_reply).collect()
    }

    /// `None` if the program shows the drawn numbers in some other way in this run, as words for some.
    fn is_met(
        &self,
        drawn: &[Vec<f64>],
        reading: &Reading<'_>,
        shown: &ShownNumbers<'_>,
    ) -> Option<bool> {
        let mut has_all = true;
        for (reply, values) in drawn.iter().enumerate().filter(|(_, values)| !values.is_empty()) {
            let Some(said) = reading.said(reply) else { return Some(false) };
            let mut shown = shown(said, values.len())?;
            has_all &= values.iter().all(|value| {
                shown
                    .iter()
                    .position(|other| other == value)
                    .map(|at| shown.swap_remove(at))
                    .is_some()
            });
        }
        Some(has_all && (!drawn.concat().is_empty() || reading.flow == Flow::Followed))
    }
}

/// The numbers in the lines of a reply where a program shows its first so many draws.
pub type ShownNumbers<'a> = dyn Fn(&Said, usize) -> Option<Vec<f64>> + 'a;

/// `can_end` says that the program is known to end as the solution does when its luck is the same.
pub fn shortfall<'a>(
    player: &mut Player<'_, 'a>,
    habits: &Habits,
    targets: Vec<Target<'a>>,
    can_end: bool,
    shown: &ShownNumbers<'_>,
) -> Result<Option<Shortfall<'a>>> {
    let model = player.model;
    let is_testable = |target: &Target| {
        let ends_by_luck =
            can_end && model.draws_end_it && target.example.replies[target.reply].typed.is_none();
        target.chance() >= LEAST_CHANCE
            && (ends_by_luck || !target.drawn(model).concat().is_empty())
    };
    // Runs on one input serve all the targets that have it.
    let groups = targets.into_iter().filter(is_testable).into_group_map_by(|target| {
        (&target.example.case, target.example.input().take(target.reply).collect_vec())
    });
    let Some((_, targets)) = groups.into_iter().min_by_key(|((case, input), targets)| {
        (usize::MAX - targets.len(), input.len(), input.clone(), *case)
    }) else {
        return Ok(None);
    };
    let example = targets[0].example;
    let mut open = targets.into_iter().map(|target| (target, target.drawn(model), 0)).collect_vec();
    for runs in 1..=MOST_RUNS {
        let reading = player.play_freely(example, habits, runs)?;
        let mut found = None;
        let mut is_legible = player.hangs < MOST_HANGS;
        open.retain_mut(|(target, drawn, hits)| {
            let is_met = target.is_met(drawn, &reading, shown);
            is_legible &= is_met.is_some();
            *hits += u32::from(is_met == Some(true));
            let chance = target.chance();
            let faulty = if chance >= 0.1 { vec![0.0, chance / 2.0] } else { vec![0.0] };
            let passes = Test { fair: (chance, chance), faulty, false_alarm: 1e-6, miss: 0.05 }
                .decide(*hits, runs);
            if passes == Some(false) {
                found.get_or_insert(Shortfall { target: *target, hits: *hits, runs });
            }
            passes.is_none()
        });
        if !is_legible || found.is_some() || open.is_empty() {
            return Ok(found.filter(|_| is_legible));
        }
    }
    Ok(None)
}
