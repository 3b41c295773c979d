//! The `random` check: seeding, range and odds.

use anyhow::Result;
use itertools::Itertools;

use super::value::Numbers;
use crate::assignment::marked::Kind;
use crate::assignment::{Chance, Example, ShownDraw};
use crate::judge::chance::reach::{self, Shortfall, Target};
use crate::judge::chance::sequential::Test;
use crate::judge::chance::trust::times_shown;
use crate::judge::findings::{Asked, Basis, Finding};
use crate::judge::play::draws::DrawMap;
use crate::judge::play::habits::Habits;
use crate::judge::play::player::Player;
use crate::judge::read::{Flow, Reading, Said, filled};
use crate::reference::Draw;
use crate::run::{Call, Plan};

/// A coin falls the same way under this many clocks only if it is not tossed anew.
const STARTS: u32 = 32;
/// Enough to meet a value out of range that comes half the time.
const FREE_RUNS: u32 = 12;
/// With more outcomes than this, it takes too many runs to miss one.
const MOST_OUTCOMES: u32 = 120;
const MOST_HANGS: usize = 4;

pub struct Randomness<'p, 'r, 'a> {
    pub player: &'p mut Player<'r, 'a>,
    pub habits: &'p Habits,
    pub readings: &'p [Reading<'a>],
    /// Where the program shows each drawn number.
    pub shown: Vec<(&'p ShownDraw, &'p Numbers<'p>)>,
    /// The readings that differ from the solution's, perhaps by luck, each with the reply where.
    pub unmatched: Vec<(usize, usize)>,
}

fn screen<'r>(reading: &'r Reading<'_>) -> impl Iterator<Item = &'r str> {
    reading
        .run
        .turns
        .iter()
        .map(|turn| turn.output.as_str())
        .chain(reading.run.files.values().map(String::as_str))
}

fn draws(reading: &Reading<'_>) -> Vec<Draw> {
    reading.run.turns.iter().flat_map(|turn| turn.draws.iter().copied()).collect()
}

fn calls<'r>(reading: &'r Reading<'_>) -> impl Iterator<Item = &'r Call> {
    reading.run.turns.iter().flat_map(|turn| &turn.calls)
}

fn shown_by(reading: &Reading<'_>, message: String) -> Finding {
    Finding { run: Some(reading.run.clone()), ..Finding::new(Basis::Evidence, message) }
}

impl<'a> Randomness<'_, '_, 'a> {
    /// `None` if no run came as far as a draw.
    pub fn judge(mut self) -> Result<Option<Finding>> {
        let with_draws = self
            .readings
            .iter()
            .filter(|reading| reading.is_safe() && reading.example.draws().next().is_some());
        let whole = with_draws.filter(|reading| {
            reading.flow != Flow::BrokeOff && (reading.last() > 0 || reading.flow == Flow::Followed)
        });
        let Some(example) = whole
            .take(12)
            .max_by_key(|reading| reading.example.replies.len())
            .map(|reading| reading.example)
        else {
            return Ok(None);
        };
        let free = self.free_runs(example)?;
        let is_same = free.iter().all(|other| screen(other).eq(screen(&free[0])));
        let found = match self.player.model.chance {
            Chance::Seeded if !is_same && !free.iter().map(draws).all_equal() => {
                let message = "On the same input the program gives other random numbers in each run. Seed the generator with what is typed.";
                return Ok(Some(shown_by(&free[0], message.into())));
            }
            Chance::Seeded | Chance::None => None,
            Chance::Fresh
                if is_same
                    && free.len() == STARTS as usize
                    && free.iter().map(draws).all_equal() =>
            {
                Some(self.never_varies(&free[0]))
            }
            Chance::Fresh | Chance::Fixed => match reseeds(&free)
                .or(self.out_of_range(example, &free)?)
                .or_else(|| self.too_few_outcomes())
            {
                None => match self.never_drawn(example)? {
                    None => self.too_rare()?.or_else(|| self.other_bound()),
                    found => found,
                },
                found => found,
            },
        };
        Ok(Some(found.unwrap_or_else(|| Finding::new(Basis::Met, ""))))
    }

    fn free_runs(&mut self, example: &'a Example) -> Result<Vec<Reading<'a>>> {
        let mut free: Vec<Reading<'a>> = Vec::new();
        let enough = if self.shown.is_empty() { 4 } else { FREE_RUNS };
        for start in 1..=STARTS {
            let varies = !free
                .iter()
                .map(|reading| (draws(reading), screen(reading).collect_vec()))
                .all_equal();
            if (start > enough && varies) || (start > 1 && self.player.hangs >= MOST_HANGS) {
                break;
            }
            free.push(self.player.play_freely(example, self.habits, start)?);
        }
        Ok(free)
    }

    fn never_varies(&self, run: &Reading<'_>) -> Finding {
        let message = format!(
            "The program did the very same in {STARTS} runs that were started years apart."
        );
        if !draws(run).is_empty() {
            return shown_by(
                run,
                format!(
                    "{message} Seed its generator from the clock, once, and not with a fixed number."
                ),
            );
        }
        let finding = shown_by(run, format!("{message} It draws no random number."));
        let is_plain = run.last() == run.example.input().count()
            && self
                .player
                .model
                .shown_draws
                .iter()
                .any(|shown| times_shown(run.example, shown) > 0);
        let asked = Asked::new("to draw no random number and do the same in every run", "");
        if is_plain { finding } else { Finding { basis: Basis::Doubt(Some(asked)), ..finding } }
    }

    fn out_of_range(
        &mut self,
        example: &'a Example,
        free: &[Reading<'a>],
    ) -> Result<Option<Finding>> {
        let mut extremes = Vec::new();
        let is_worth_it = !self.shown.is_empty() && self.player.hangs < MOST_HANGS;
        for draw in [Draw::new(0, 2), Draw::new(99_999, 100_000)]
            .into_iter()
            .flatten()
            .filter(|_| is_worth_it)
        {
            let draws = DrawMap::default().script(example.draws().map(|_| draw));
            extremes.push(self.player.play_with(
                example,
                self.habits,
                Plan { draws, ..self.player.plan(example, self.habits)? },
            )?);
        }
        for (shown, numbers) in self.shown.iter().filter(|(_, numbers)| numbers.is_alone_in_place())
        {
            let Some([low, high]) = shown.range else { continue };
            let inside = |value: f64| (low..=high).contains(&value);
            let own = self
                .player
                .model
                .lines()
                .filter_map(|line| numbers.value.slot.in_line(line)?.text.parse().ok());
            let mut matched = self.readings.iter().enumerate().filter(|(index, reading)| {
                reading.is_safe() && self.unmatched.iter().all(|(other, _)| other != index)
            });
            let has_other_numbers = matched.any(|(_, reading)| {
                let places = reading.replies().filter_map(|(.., said)| numbers.in_place(said));
                places.flat_map(|(figures, _)| figures).any(|figure| !inside(figure.number.value))
            });
            // A range that moves with the input is not known, and a place may serve for a total too.
            if has_other_numbers || !{ own }.all(inside) {
                continue;
            }
            for reading in free
                .iter()
                .chain(&extremes)
                .chain(self.readings.iter().filter(|reading| reading.is_safe()))
            {
                let figures = reading
                    .replies()
                    .filter_map(|(.., said)| Some((said, numbers.in_place(said)?.0)));
                let outside = figures
                    .flat_map(|(said, figures)| {
                        figures.into_iter().map(move |figure| (said, figure))
                    })
                    .find(|(_, figure)| !inside(figure.number.value));
                if let Some((said, figure)) = outside {
                    let (turn, at) = said.passage.place(figure.number.span.start);
                    let message = format!(
                        "The program drew {}, and the solution draws only from {low} to {high}.",
                        figure.text
                    );
                    return Ok(Some(Finding {
                        turn: Some(turn),
                        at: Some(at),
                        appeared: Some(said.line_at(figure.number.span.start)),
                        ..shown_by(reading, message)
                    }));
                }
            }
        }
        Ok(None)
    }

    /// A number that the solution draws, and that no script and no number of free runs brings up.
    fn never_drawn(&mut self, example: &'a Example) -> Result<Option<Finding>> {
        for (shown, numbers) in self.shown.iter().filter(|(shown, numbers)| {
            !self.unmatched.is_empty()
                && shown.outcomes <= MOST_OUTCOMES
                && numbers.is_alone_in_place()
        }) {
            let drawn = |reading: &Reading| {
                let figures = reading
                    .replies()
                    .filter_map(|(.., said)| numbers.in_place(said))
                    .flat_map(|(figures, _)| figures);
                figures.map(|figure| figure.number.value).collect_vec()
            };
            let seen = self.readings.iter().flat_map(drawn).collect_vec();
            let own = |example: &Example| {
                example
                    .lines()
                    .filter_map(|line| numbers.value.slot.in_line(line)?.text.parse::<f64>().ok())
                    .collect_vec()
            };
            // A range that moves with the input is known only for that input.
            let alike = self.player.model.examples.iter().filter(|other| {
                other.draws().next().map(|draw| draw.parts().1)
                    == example.draws().next().map(|draw| draw.parts().1)
            });
            let Some(missing) =
                alike.flat_map(own).find(|value| !seen.contains(value)).filter(|_| {
                    shown
                        .range
                        .is_some_and(|[low, high]| high - low + 1.0 == f64::from(shown.outcomes))
                })
            else {
                continue;
            };
            let Some((reply, wanted)) = example
                .replies
                .iter()
                .map(|reply| filled(reply, &numbers.value.slot, Kind::Value).len())
                .find_position(|count| *count > 0)
            else {
                continue;
            };
            let test = Test {
                fair: (1.0 / f64::from(shown.outcomes), 1.0),
                faulty: vec![0.0],
                false_alarm: 1e-6,
                miss: 0.01,
            };
            for start in 1.. {
                let reading = self.player.play_freely(example, self.habits, start)?;
                // A program may show some outcomes as words.
                let is_legible = reading
                    .said(reply)
                    .and_then(|said| numbers.in_place(said))
                    .is_some_and(|(figures, _)| figures.len() >= wanted.min(2));
                if !is_legible
                    || self.player.hangs >= MOST_HANGS
                    || drawn(&reading).contains(&missing)
                {
                    break;
                }
                if test.decide(0, start) == Some(false) {
                    let message = format!(
                        "The solution draws {missing} once in {} times, and the program never did in {start} runs. Check the range of its random call.",
                        shown.outcomes
                    );
                    return Ok(Some(shown_by(&reading, message)));
                }
            }
        }
        Ok(None)
    }

    /// In every run, its calls together have fewer outcomes than the solution shows.
    fn too_few_outcomes(&self) -> Option<Finding> {
        let model = self.player.model;
        let whole = self
            .readings
            .iter()
            .filter(|reading| reading.is_safe() && reading.flow == Flow::Followed);
        let counts = whole.map(|reading| {
            let drawn = |shown: &ShownDraw| {
                reading.example.draws().filter(|draw| draw.parts().1 == shown.outcomes).count()
            };
            let dice = model.shown_draws.iter().filter(|shown| shown.outcomes != Draw::FINEST);
            let kinds = dice.into_group_map_by(|shown| shown.outcomes).into_values();
            let wanted = kinds.map(|all| {
                f64::from(all[0].outcomes).powi(
                    all.iter()
                        .map(|shown| times_shown(reading.example, shown))
                        .sum::<usize>()
                        .min(drawn(all[0])) as i32,
                )
            });
            let own = calls(reading).map(|call| call.bound.map_or(f64::INFINITY, f64::from));
            (reading, own.product::<f64>(), wanted.product::<f64>())
        });
        let counts = counts.filter(|(_, _, wanted)| *wanted > 1.0).collect_vec();
        let is_short =
            |(reading, own, wanted): &(&Reading, f64, f64)| reading.run.steered() && own < wanted;
        let (reading, own, wanted) = counts.first().filter(|_| {
            !self.unmatched.is_empty() && counts.len() >= 3 && counts.iter().all(is_short)
        })?;
        let message = format!(
            "The program's random calls in this run allow {own} different results, and the solution's allow {wanted}. Check the range of each call, and that a new number is drawn each time."
        );
        Some(shown_by(reading, message))
    }

    fn too_rare(&mut self) -> Result<Option<Finding>> {
        let safe = || self.readings.iter().filter(|reading| reading.is_safe());
        let can_end =
            safe().filter(|reading| reading.flow == Flow::Followed).count() * 2 > safe().count();
        let targets = self.unmatched.iter().map(|(reading, reply)| {
            let example = self.readings[*reading].example;
            // Where no draw is shown, only the end of the run tells what was drawn.
            Target {
                example,
                reply: if self.shown.is_empty() { example.input().count() } else { *reply },
                reading: *reading,
            }
        });
        let lines = |said: &Said| {
            self.shown.iter().map(|(_, numbers)| numbers.lines_in(said)).collect_vec()
        };
        // Two dice may take one line or two.
        let replies = safe()
            .flat_map(Reading::replies)
            .map(|(.., said)| lines(said).concat().into_iter().unique().count());
        let fewest_lines = replies.filter(|count| *count > 0).min().unwrap_or(1);
        let shown = |said: &Said, draws: usize| {
            let lines =
                Some(lines(said)).filter(|lines| lines.iter().all(|own| !own.is_empty()))?;
            let first = lines
                .concat()
                .into_iter()
                .sorted()
                .dedup()
                .take(fewest_lines * draws.div_ceil(lines.len().max(1)))
                .collect_vec();
            Some(
                said.figures
                    .iter()
                    .filter(|figure| first.contains(&figure.line))
                    .map(|figure| figure.number.value)
                    .collect(),
            )
        };
        let found = reach::shortfall(self.player, self.habits, targets.collect(), can_end, &shown)?;
        Ok(found.map(|Shortfall { target, hits, runs }| {
            let message = format!("By chance the solution does this once in about {:.0} runs. With its own random numbers, the program did it {} in {runs} runs. Check the range of each random call, and that a new number is drawn each time.", 1.0 / target.chance(), if hits == 0 { "never".to_owned() } else { format!("{hits} times") });
            let turns = target.example.turns();
            let expected = turns.iter().take(target.reply + 1).map(|turn| format!("{}{}", turn.output, turn.typed.as_ref().map_or(String::new(), |typed| format!("«{typed}»")))).join("\n");
            Finding { expected: Some(expected.trim().to_owned()), ..shown_by(&self.readings[target.reading], message) }
        }))
    }

    /// A call with an outcome or so too many, which the solution's draws never reach.
    fn other_bound(&self) -> Option<Finding> {
        let kinds = self
            .readings
            .iter()
            .flat_map(|reading| reading.example.draws())
            .map(|draw| draw.parts().1)
            .unique()
            .collect_vec();
        self.readings.iter().filter(|reading| reading.is_safe()).find_map(|reading| {
            let pairs = calls(reading).zip(reading.example.draws()).filter_map(|(call, draw)| Some((call.bound?, draw.parts().1)));
            let (own, wanted) = { pairs }.find(|(own, wanted)| own > wanted && *own < wanted.saturating_mul(2) && !kinds.contains(own))?;
            let about = format!("to draw one of {own} numbers where the solution draws one of {wanted}");
            let finding = shown_by(reading, format!("The program draws one of {own} numbers where the solution draws one of {wanted}."));
            Some(Finding { basis: Basis::Doubt(Some(Asked::new(&about, ""))), ..finding })
        })
    }
}

/// Seeding before each draw gives the same number again and again, until the clock moves on.
fn reseeds(free: &[Reading<'_>]) -> Option<Finding> {
    let turns = free.iter().flat_map(|reading| &reading.run.turns);
    let pairs = turns
        .flat_map(|turn| turn.draws.iter().tuple_windows())
        .filter(|(a, b)| a.parts().1 == b.parts().1)
        .collect_vec();
    let by_luck: f64 = pairs.iter().map(|(draw, _)| 1.0 / f64::from(draw.parts().1)).product();
    let message = "Random numbers that the program draws one after another are always the same. Seed the generator once, and not before each draw.";
    (by_luck < 1e-7 && pairs.iter().all(|(a, b)| a == b))
        .then(|| shown_by(&free[0], message.into()))
}
