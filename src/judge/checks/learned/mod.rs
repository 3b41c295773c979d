//! The checks that rest on what was learned from the solution: `value`, `outcome`, `random` and `learned`.

mod differences;
mod lab;

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use itertools::Itertools;

pub use self::differences::Change;
use self::differences::Differences;
use self::lab::{Lab, Owner};
use super::charge::{Charge, charge};
use super::evidence::Evidence;
use super::random::Randomness;
use super::slip::{Ask, Judged, Kind};
use super::value;
use crate::assignment::{Assignment, Check, Example, Model};
use crate::judge::findings::{Basis, Finding, Findings};
use crate::judge::play::habits::Habits;
use crate::judge::play::player::Player;
use crate::judge::play::search::search;
use crate::judge::read::{Flow, Reading};
use crate::judge::runs::Runs;
use crate::run::{Plan, Program};

/// No more runs are made of a program that had to be waited out this often.
const MOST_HANGS: usize = 3;
const NOT_REACHED: &str = "The program did not get far enough.";

pub fn judge<'a>(
    assignment: &'a Assignment,
    model: &'a Model,
    runs: &mut Runs<'a>,
    findings: &mut Findings,
) -> Result<()> {
    let lab = Lab::new(assignment, model, findings);
    let mut player = Player::new(runs, assignment, model);
    player.tries_quitting = lab.flow_owner.is_none();
    let (habits, readings) = play(&mut player, &lab)?;

    let (values, numbers) = value::judge(&lab.values, &readings);
    let mut differences = Differences::new(&lab, values, &readings);
    let out_of_step = out_of_step(model, &readings);
    // Where draws decide the ending, other luck may be why a run is out of step.
    let ignored = if model.draws_end_it { &BTreeSet::new() } else { &out_of_step };
    let trust = differences.trust(&lab, model, &readings, ignored);
    differences.set_aside(&out_of_step);
    differences.add_endings(&lab, &readings, &assignment.manifest.limits);
    let (mut judged, owners) = differences.with_owners(&lab);
    let slips = judged.iter().flat_map(|judged| &judged.slips);
    let evidence = Evidence::new(&readings, trust, slips, &model.explored);

    let drawn = model.shown_draws.iter().zip(&lab.shown).filter(|(draw, _)| draw.range.is_some());
    let randomness = Randomness {
        player: &mut player,
        habits: &habits,
        readings: &readings,
        shown: drawn.map(|(draw, (value, _))| (draw, &numbers[*value])).collect(),
        unmatched: unmatched(&judged, &evidence, &readings),
    };
    let is_random = |check| check == Check::Random;
    let random = if findings.ids(is_random).is_empty() { None } else { randomness.judge()? };
    let blames_luck = random.as_ref().is_some_and(|finding| finding.basis == Basis::Evidence);
    if let Some(mut finding) = random {
        let is_new = |run: &&mut _| !readings.iter().any(|reading| Rc::ptr_eq(&reading.run, run));
        finding.run.iter_mut().filter(is_new).for_each(|run| player.runs.list(run));
        findings.add_all(is_random, &finding);
    }

    // What nobody asks for has served its turn, and must not hide a slip that someone does ask for.
    for (judged, _) in judged.iter_mut().zip(&owners).filter(|(_, own)| ***own == Owner::Nobody) {
        judged.slips.retain(|slip| evidence.may_be_luck(slip) && blames_luck);
    }
    let mut charges = charge(&judged, &evidence, &readings, blames_luck);
    let costly = charges.iter_mut().zip(&owners).filter(|(_, owner)| owner.id().is_some());
    confirm(
        costly.map(|(charge, _)| charge).collect(),
        &mut player,
        &habits,
        &readings,
        &evidence,
    )?;
    let unreached = unreached(&charges, &judged, &owners, &readings, model);
    enter(charges, &owners, findings);
    findings.fill(Check::is_learned, &unreached);
    if let Some(id) =
        lab.ending_owner.id().filter(|_| habits.spelling != Habits::default().spelling)
    {
        let note =
            "The program takes its answers in one spelling only, so labcheck typed them that way.";
        findings.note(id, note);
    }
    Ok(())
}

/// How an earlier solution differs, in the typed cases, from the one that `model` was learned from.
pub fn change(assignment: &Assignment, model: &Model, earlier: &mut dyn Program) -> Result<Change> {
    let mut model = model.clone();
    model.examples.retain(Example::is_typed);
    let lab = Lab::new(assignment, &model, &Findings::new(Vec::new()));
    let mut runs = Runs::new(assignment, earlier, None);
    let mut player = Player::new(&mut runs, assignment, &model);
    player.tries_quitting = false;
    let (_, readings) = play(&mut player, &lab)?;
    let (values, _) = value::judge(&lab.values, &readings);
    let mut differences = Differences::new(&lab, values, &readings);
    differences.set_aside(&readings.iter().positions(|it| it.flow != Flow::Followed).collect());
    Ok(differences.change(&lab, &readings))
}

/// In a built-in's rubric one rule judges how many lines are read. A run that reads another number has
/// its lines at the wrong prompts, so its results are left alone while other runs can show them.
fn out_of_step(model: &Model, readings: &[Reading<'_>]) -> BTreeSet<usize> {
    let can_follow = readings.iter().any(|it| it.is_safe() && it.flow == Flow::Followed);
    let strays =
        readings.iter().positions(|it| matches!(it.flow, Flow::EndedEarly | Flow::AsksMore));
    strays.filter(|_| can_follow && !model.facts.is_empty()).collect()
}

/// Finds the program's habits, and makes each of the solution's runs with them.
fn play<'a>(player: &mut Player<'_, 'a>, lab: &Lab<'_>) -> Result<(Habits, Vec<Reading<'a>>)> {
    let (habits, mut sample) = search(player, &|readings| lab.fit(readings))?;
    let mut readings = Vec::new();
    for example in &player.model.examples {
        match sample.iter().position(|reading| std::ptr::eq(reading.example, example)) {
            Some(at) => readings.push(sample.swap_remove(at)),
            None if player.hangs < MOST_HANGS => readings.push(player.play(example, &habits)?),
            None => {}
        }
    }
    free_the_stuck(player, &habits, &mut readings)?;
    for reading in &mut readings {
        player.runs.list(&mut reading.run);
    }
    Ok((habits, readings))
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

/// The safe runs that may differ only by luck, each with the reply where it first does.
fn unmatched(
    judged: &[Judged],
    evidence: &Evidence<'_, '_>,
    readings: &[Reading<'_>],
) -> Vec<(usize, usize)> {
    let slips = judged.iter().flat_map(|judged| &judged.slips);
    let by_luck =
        slips.filter(|slip| readings[slip.reading].is_safe() && evidence.may_be_luck(slip));
    let firsts = by_luck.map(|slip| (slip.reading, slip.at.0)).into_grouping_map().min();
    firsts.into_iter().sorted().collect()
}

/// A failure that a new process does not repeat becomes a question.
fn confirm<'a>(
    charges: Vec<&mut Charge>,
    player: &mut Player<'_, 'a>,
    habits: &Habits,
    readings: &[Reading<'a>],
    evidence: &Evidence<'_, '_>,
) -> Result<()> {
    let failing: BTreeSet<_> = charges.iter().filter_map(|charge| charge.shown_in).collect();
    let mut unsteady = Vec::new();
    for at in failing.into_iter().filter(|at| !readings[*at].run.has_met_a_limit()) {
        let Reading { example, run, .. } = &readings[at];
        let plan = Plan { fresh: true, ..run.request.plan.clone() };
        let again = player.play_with(example, habits, plan)?.run;
        let [first, second] = [run, &again].map(|run| run.turns.iter().map(|turn| &turn.output));
        unsteady.extend(first.ne(second).then_some(Some(at)));
    }
    let about = "to do this in one run, and not in a second one".into();
    let asked = evidence.asked(&Ask { about, is_general: false });
    for charge in charges.into_iter().filter(|charge| unsteady.contains(&charge.shown_in)) {
        charge.findings[0].basis = Basis::Doubt(Some(asked.clone()));
    }
    Ok(())
}

/// What no run came to stands or falls with whatever kept the runs from it.
fn unreached(
    charges: &[Charge],
    judged: &[Judged],
    owners: &[&Owner],
    readings: &[Reading<'_>],
    model: &Model,
) -> Finding {
    let ends_runs = |judged: &Judged| {
        judged.slips.iter().any(|slip| {
            matches!(slip.kind, Kind::Flow | Kind::BrokeOff) && readings[slip.reading].is_safe()
        })
    };
    let enders = itertools::izip!(charges, judged, owners).filter(|(_, all, _)| ends_runs(all));
    let in_the_way = enders
        .filter_map(|(charge, _, owner)| Some((owner.id()?, charge.findings.first()?)))
        .filter(|(_, finding)| finding.basis != Basis::Met)
        .collect_vec();
    let failure = in_the_way.iter().find(|(_, finding)| finding.basis == Basis::Evidence);
    let strays = |reading: &Reading| reading.is_safe() && reading.flow != Flow::Followed;
    match (failure, in_the_way.last()) {
        (Some((id, _)), _) => Finding::new(Basis::Blocked(vec![id.to_string()]), NOT_REACHED),
        (None, Some((_, doubt))) => Finding { credit: 0.0, ..Finding::clone(doubt) },
        _ if readings.len() < model.examples.len() => {
            Finding::doubt("The program was too slow for every run to be made.")
        }
        _ if readings.iter().any(strays) => Finding::blocked(NOT_REACHED),
        // Only odd input leads there, and the program may turn that down.
        _ => Finding::default(),
    }
}

fn enter(charges: Vec<Charge>, owners: &[&Owner], findings: &mut Findings) {
    for (charge, id) in charges.into_iter().zip(owners.iter().map(|owner| owner.id())) {
        let Some(id) = id else { continue };
        let cause = charge.follows.and_then(|cause| owners[cause].id());
        if let Some(cause) = cause.filter(|cause| *cause != id) {
            let note = format!(
                "Where this differs from the solution, that follows from `{cause}`, and is not \
                 counted twice."
            );
            findings.note(id, &note);
        }
        charge.findings.into_iter().for_each(|finding| findings.add(id, finding));
    }
}
