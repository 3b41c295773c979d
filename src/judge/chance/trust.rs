//! Whether a program had the solution's luck in a run, so that a difference is not the dice's doing.

use std::collections::{BTreeSet, HashMap};

use crate::assignment::marked::Slot;
use crate::assignment::{Example, Model, ShownDraw};
use crate::judge::checks::slip::{Judged, Kind};
use crate::judge::read::{Exit, Flow, Reading};

/// How the program shows one of the draws that the solution shows.
pub struct Shown<'a> {
    pub judged: Vec<&'a Judged>,
    /// Its words for the outcomes are known to be those for the same outcomes.
    pub is_identified: bool,
}

pub struct Trust<'a> {
    model: &'a Model,
    /// Every draw that the solution shows, the program nearly always shows alike.
    shows_alike: bool,
    /// The first reply of each reading in which it does not.
    first_unlike: HashMap<usize, usize>,
    /// Nearly every run ends where the solution's does.
    ends_alike: bool,
}

/// How often `example` shows a draw of this kind.
pub fn times_shown(example: &Example, shown: &ShownDraw) -> usize {
    let Some(slot) = Slot::named(&shown.line) else { return 0 };
    example.lines().filter(|line| slot.in_line(line).is_some()).count()
}

impl<'a> Trust<'a> {
    /// The `ignored` runs tell nothing about how the program uses draws.
    pub fn new(
        model: &'a Model,
        shown: &[Shown<'_>],
        readings: &[Reading<'_>],
        ignored: &BTreeSet<usize>,
    ) -> Self {
        let mut first_unlike: HashMap<usize, usize> = HashMap::new();
        let slips = || {
            shown
                .iter()
                .flat_map(|shown| &shown.judged)
                .flat_map(|judged| &judged.slips)
                .filter(|slip| !ignored.contains(&slip.reading))
        };
        for slip in slips().filter(|slip| !matches!(slip.kind, Kind::Length | Kind::Crossed)) {
            first_unlike
                .entry(slip.reading)
                .and_modify(|reply| *reply = slip.at.0.min(*reply))
                .or_insert(slip.at.0);
        }
        let safe = || {
            readings
                .iter()
                .enumerate()
                .filter(|(index, reading)| reading.is_safe() && !ignored.contains(index))
        };
        let is_rare = |count: usize| count * 8 <= safe().count();
        let shows_alike = shown.iter().all(|shown| shown.is_identified)
            && is_rare(safe().filter(|(index, _)| first_unlike.contains_key(index)).count())
            && !slips().any(|slip| readings[slip.reading].is_safe() && slip.is_never_shown());
        for (reading, reply) in
            shown.iter().flat_map(|shown| &shown.judged).flat_map(|judged| &judged.unconfirmed)
        {
            first_unlike
                .entry(*reading)
                .and_modify(|first| *first = *reply.min(first))
                .or_insert(*reply);
        }
        let ends_alike =
            is_rare(safe().filter(|(_, reading)| reading.flow != Flow::Followed).count());
        Self { model, shows_alike, first_unlike, ends_alike }
    }

    pub fn holds(&self, index: usize, reading: &Reading<'_>, reply: usize) -> bool {
        let example = reading.example;
        if example.replies.iter().take(reply + 1).all(|reply| reply.draws.is_empty()) {
            return true;
        }
        let shown: usize =
            self.model.shown_draws.iter().map(|shown| times_shown(example, shown)).sum();
        let is_confirmed = match example.draws().count().saturating_sub(shown) {
            0 => true,
            // A secret is confirmed by the line that ends the game.
            1 => {
                self.model.draws_end_it
                    && self.ends_alike
                    && reading.flow == Flow::Followed
                    && reading.exit != Exit::Quit
            }
            _ => false,
        };
        // A call with other bounds makes something else of the same draw.
        let bounds =
            reading.run.turns.iter().flat_map(|turn| &turn.calls).filter_map(|call| call.bound);
        let has_same_bounds = bounds.take(example.draws().count()).all(|bound| {
            example.draws().any(|draw| {
                bound.is_multiple_of(draw.parts().1)
                    || draw.parts().1.is_multiple_of(bound) && bound > 1
            })
        });
        reading.run.steered()
            && has_same_bounds
            && is_confirmed
            && self.shows_alike
            && self.first_unlike.get(&index).is_none_or(|first| *first > reply)
    }
}
