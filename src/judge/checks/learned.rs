//! The checks that rest on what was learned from the solution: `value`, `outcome` and `random`.

use anyhow::Result;
use itertools::Itertools;

use super::charge::charge;
use super::evidence::Evidence;
use super::flow;
use super::outcome::Choice;
use super::random::Randomness;
use super::slip::{Ask, Judged, Kind};
use super::value::{self, Value};
use crate::assignment::{Assignment, Chance, Check, Model, Requirement};
use crate::judge::chance::trust::{Shown, Trust};
use crate::judge::findings::{Basis, Finding, Findings};
use crate::judge::play::draws::PERMUTED;
use crate::judge::play::habits::Habits;
use crate::judge::play::player::Player;
use crate::judge::play::search::{Fit, search};
use crate::judge::read::{Flow, Reading};
use crate::judge::runs::Runs;
use crate::run::Plan;

/// No more runs are made of a program that had to be waited out this often.
const MOST_HANGS: usize = 3;

/// What is looked for. Each has its requirement, unless it is only a draw that the solution shows.
struct Lab<'a> {
    model: &'a Model,
    values: Vec<Value>,
    choices: Vec<Choice>,
    /// For each value, and then each choice.
    requirements: Vec<Option<&'a Requirement>>,
    /// For each draw that the solution shows: its value and its choice.
    shown: Vec<(usize, usize)>,
}

impl<'a> Lab<'a> {
    fn new(assignment: &'a Assignment, model: &'a Model) -> Self {
        let with = |check: Check| {
            let own = assignment
                .manifest
                .requirements
                .iter()
                .filter(move |requirement| requirement.check == check);
            let own = own
                .map(|requirement| (Some(requirement), requirement.line.as_deref()))
                .collect_vec();
            let drawn = model.shown_draws.iter().map(|shown| (None, Some(shown.line.as_str())));
            own.iter()
                .copied()
                .chain(drawn.filter(|(_, line)| own.iter().all(|(_, known)| known != line)))
                .collect_vec()
        };
        let (values, choices) = (with(Check::Value), with(Check::Outcome));
        let index = |list: &[(Option<&Requirement>, Option<&str>)], line: &str| {
            list.iter().position(|(_, known)| *known == Some(line)).unwrap_or(0)
        };
        Self {
            model,
            values: values
                .iter()
                .filter_map(|(own, line)| {
                    Value::new(
                        line.unwrap_or_default(),
                        own.map(Requirement::tolerance).unwrap_or_default(),
                        model,
                    )
                })
                .collect(),
            choices: choices
                .iter()
                .map(|(own, line)| Choice::new(*line, own.map_or(&[], |own| &own.outcomes), model))
                .collect(),
            shown: model
                .shown_draws
                .iter()
                .map(|shown| (index(&values, &shown.line), index(&choices, &shown.line)))
                .collect(),
            requirements: values.iter().chain(&choices).map(|(own, _)| *own).collect(),
        }
    }

    fn fit(&self, readings: &[Reading<'_>]) -> Fit {
        let share = |part: usize, all: usize| if all == 0 { 1.0 } else { part as f64 / all as f64 };
        let way = |reading: &Reading| match reading.flow {
            Flow::Followed => 1.0,
            Flow::BrokeOff => 0.0,
            _ => 0.3 * share(reading.last(), reading.example.input().count()),
        };
        let flows = readings.iter().map(way).sum::<f64>() / readings.len().max(1) as f64;
        let (found, all) = self
            .values
            .iter()
            .map(|value| value.found(readings))
            .fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        let (mut told, mut straight, mut count) = (0.0, 0.0, 0.0);
        for choice in &self.choices {
            let judged = choice.judge(readings, &|_, _| false);
            let slips = judged.slips.iter().filter(|slip| slip.kind != Kind::Crossed).collect_vec();
            if !judged.seen.is_empty() {
                let is_untold = slips.iter().any(|slip| slip.is_never_shown());
                told += if is_untold {
                    0.0
                } else {
                    1.0 - share(
                        slips.iter().map(|slip| slip.reading).unique().count(),
                        judged.seen.len(),
                    )
                };
                straight += choice.straightness(readings);
                count += 1.0;
            }
        }
        let (told, straight) =
            if count == 0.0 { (1.0, 1.0) } else { (told / count, straight / count) };
        let values = share(found, all);
        let is_perfect = flows == 1.0
            && values == 1.0
            && told == 1.0
            && (straight > 0.6 || self.model.chance == Chance::None);
        Fit {
            score: 0.35 * flows + 0.35 * values + 0.15 * told + 0.15 * straight,
            values,
            is_perfect,
        }
    }
}

pub fn judge<'a>(
    assignment: &'a Assignment,
    model: &'a Model,
    runs: &mut Runs<'a>,
    findings: &mut Findings,
) -> Result<()> {
    let lab = Lab::new(assignment, model);
    let mut player = Player::new(runs, assignment, model);
    let (habits, mut sample) = search(&mut player, &|readings| lab.fit(readings))?;
    let mut readings = Vec::new();
    for example in &model.examples {
        match sample.iter().position(|reading| std::ptr::eq(reading.example, example)) {
            Some(at) => readings.push(sample.swap_remove(at)),
            None if player.hangs < MOST_HANGS => readings.push(player.play(example, &habits)?),
            None => {}
        }
    }
    free_the_stuck(&mut player, &habits, &mut readings)?;
    for reading in &mut readings {
        player.runs.list(&mut reading.run);
    }

    let (mut judged, numbers) = value::judge(&lab.values, &readings);
    let first_wrong = judged
        .iter()
        .flat_map(|judged| &judged.slips)
        .filter(|slip| slip.kind.spreads())
        .map(|slip| (slip.reading, slip.at))
        .into_grouping_map()
        .min();
    let is_spoilt = |reading: usize, at: (usize, usize)| {
        first_wrong.get(&reading).is_some_and(|wrong| *wrong < at)
    };
    judged.extend(lab.choices.iter().map(|choice| choice.judge(&readings, &is_spoilt)));
    let shown = model.shown_draws.iter().zip(&lab.shown).map(|(draw, (value, choice))| {
        let words = &judged[lab.values.len() + choice];
        let is_crossed = words.slips.iter().any(|slip| slip.kind == Kind::Crossed);
        let is_identified = words.seen.is_empty()
            || (draw.outcomes <= PERMUTED && !is_crossed)
            || lab.choices[*choice].straightness(&readings) > 0.8;
        Shown { judged: vec![&judged[*value], words], is_identified }
    });
    let trust = Trust::new(model, &shown.collect_vec(), &readings);

    // A run that ends in the wrong place is the fault of the choice that decides that, if one does.
    let mut endings = Judged { seen: (0..readings.len()).collect(), ..Judged::default() };
    for slip in flow::slips(&readings, &assignment.manifest.limits) {
        let replies = &readings[slip.reading].example.replies;
        let decides = |at: &usize| {
            slip.kind == Kind::Flow
                && slip.question.is_none()
                && lab.requirements[lab.values.len() + at].is_some()
                && lab.choices[*at].decides_flow
                && lab.choices[*at].applies(replies, slip.at.0)
        };
        (0..lab.choices.len())
            .find(decides)
            .map_or(&mut endings, |at| &mut judged[lab.values.len() + at])
            .slips
            .push(slip);
    }
    judged.push(endings);
    let evidence = Evidence::new(
        &readings,
        trust,
        judged.iter().flat_map(|judged| &judged.slips),
        &model.explored,
    );

    let by_luck = judged
        .iter()
        .flat_map(|judged| &judged.slips)
        .filter(|slip| readings[slip.reading].is_safe() && evidence.may_be_luck(slip));
    let unmatched = by_luck
        .map(|slip| (slip.reading, slip.at.0))
        .into_grouping_map()
        .min()
        .into_iter()
        .sorted()
        .collect();
    let shown = model
        .shown_draws
        .iter()
        .zip(&lab.shown)
        .filter(|(draw, _)| draw.range.is_some())
        .map(|(draw, (value, _))| (draw, &numbers[*value]))
        .collect();
    let random = match findings.ids(|check| check == Check::Random).is_empty() {
        true => None,
        false => Randomness {
            player: &mut player,
            habits: &habits,
            readings: &readings,
            shown,
            unmatched,
        }
        .judge()?,
    };
    let blames_luck = random.as_ref().is_some_and(|finding| finding.basis == Basis::Evidence);
    if let Some(mut finding) = random {
        finding
            .run
            .iter_mut()
            .filter(|run| !readings.iter().any(|reading| std::rc::Rc::ptr_eq(&reading.run, run)))
            .for_each(|run| player.runs.list(run));
        findings.add_all(|check| check == Check::Random, &finding);
    }

    // What no requirement asks for has served its turn, and must not hide a slip that one does.
    judged
        .iter_mut()
        .zip(&lab.requirements)
        .filter(|(_, own)| own.is_none_or(|own| findings.check_of(&own.id).is_none()))
        .for_each(|(judged, _)| {
            judged.slips.retain(|slip| evidence.may_be_luck(slip) && blames_luck);
        });
    let finishes = findings
        .ids(|check| check == Check::Finishes)
        .into_iter()
        .chain(findings.ids(Check::is_learned))
        .next();
    let ids = lab
        .requirements
        .iter()
        .map(|own| own.map(|own| own.id.clone()))
        .chain([finishes])
        .collect_vec();
    let mut in_the_way: Option<(String, Finding)> = None;
    for ((id, judged), mut charge) in
        ids.iter().zip(&judged).zip(charge(&judged, &evidence, &readings, blames_luck))
    {
        let Some(id) = id else { continue };
        if let Some(reading) =
            charge.shown_in.map(|at| &readings[at]).filter(|reading| !reading.run.has_met_a_limit())
        {
            let again = player.play_with(
                reading.example,
                &habits,
                Plan { fresh: true, ..reading.run.request.plan.clone() },
            )?;
            if !again.run.turns.iter().map(|turn| &turn.output).eq(reading
                .run
                .turns
                .iter()
                .map(|turn| &turn.output))
            {
                charge.findings[0].basis = Basis::Doubt(Some(evidence.asked(&Ask {
                    about: "to do this in one run, and not in a second one".into(),
                    is_general: false,
                })));
            }
        }
        let ends_runs = judged.slips.iter().any(|slip| {
            matches!(slip.kind, Kind::Flow | Kind::BrokeOff) && readings[slip.reading].is_safe()
        });
        if ends_runs && in_the_way.as_ref().is_none_or(|(_, held)| held.basis != Basis::Evidence) {
            in_the_way = charge
                .findings
                .first()
                .filter(|finding| finding.basis != Basis::Met)
                .map(|finding| (id.clone(), finding.clone()))
                .or(in_the_way);
        }
        if let Some(cause) = charge.follows.and_then(|cause| ids[cause].as_ref()) {
            findings.note(id, &format!("Where this differs from the solution, that follows from `{cause}`, and is not counted twice."));
        }
        charge.findings.into_iter().for_each(|finding| findings.add(id, finding));
    }
    // What no run came to stands or falls with whatever kept the runs from it.
    let unreached = match in_the_way {
        Some((id, Finding { basis: Basis::Evidence, .. })) => {
            Finding::new(Basis::Blocked(vec![id]), "The program did not get far enough.")
        }
        Some((_, doubt)) => Finding { credit: 0.0, ..doubt },
        None if readings.len() < model.examples.len() => {
            Finding::doubt("The program was too slow for every run to be made.")
        }
        None => Finding::new(Basis::Met, ""),
    };
    findings.fill(Check::is_learned, &unreached);
    if habits.spelling != Habits::default().spelling {
        let note =
            "The program takes its answers in one spelling only, so labcheck typed them that way.";
        ids.last().into_iter().flatten().for_each(|id| findings.note(id, note));
    }
    Ok(())
}

/// A loop that draws until it gets something new can spin on a script. If the program ends by its own
/// draws, the run tells nothing; if not, that run is the evidence.
fn free_the_stuck<'a>(
    player: &mut Player<'_, 'a>,
    habits: &Habits,
    readings: &mut [Reading<'a>],
) -> Result<()> {
    let stuck = readings.iter_mut().find(|reading| {
        reading.is_safe() && reading.run.steered() && reading.run.has_met_a_limit()
    });
    if let Some(reading) = stuck {
        let free = player.play_freely(reading.example, habits, 0)?;
        if free.run.has_met_a_limit() {
            *reading = free;
        }
    }
    Ok(())
}
