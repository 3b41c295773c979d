//! From a solution and its typed cases to a model of the lab, and the rubric that follows from it.

mod choices;
mod dice;
mod explore;
mod fields;
mod literals;
mod rubric;
mod safety;
mod select;
mod solution;
mod templates;
mod user;
mod values;

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

pub use explore::RUNS;

pub use solution::is_seeded_by_input;

use self::dice::Dice;
use self::explore::Explorer;
use self::fields::Fields;
use self::literals::Literals;
use self::safety::{Doubt, Safety};
use self::solution::{Solution, Trial};
use self::templates::Marker;
use crate::assignment::{Assignment, Chance, Example, Model, Reply, Requirement};
use crate::language::Source;
use crate::run::{Plan, Program};

const MOST_TEMPLATES: usize = 300;
const MOST_REQUIREMENTS: usize = 40;
/// Half of what is read of a student's reply.
const LONGEST_REPLY: usize = 2500;
/// A coin falls the same way this often only if it is not tossed anew.
const STARTS: u32 = 24;

pub struct Learned {
    pub model: Model,
    /// With no points yet.
    pub rubric: Vec<Requirement>,
    pub runs_made: usize,
    /// Sentences of the source that no run printed.
    pub never_printed: Vec<String>,
}

/// Refuses at once a solution that prints too much to be explored.
pub fn ensure_learnable(assignment: &Assignment) -> Result<()> {
    for case in assignment.whole_cases() {
        let turns = &assignment.snapshots[&case.name].transcript.turns;
        let lines = turns.iter().map(|turn| turn.output.lines().count()).max().unwrap_or(0);
        ensure!(
            lines <= LONGEST_REPLY,
            "the solution prints too much to learn: {lines} lines at once in `{}`, and the limit is \
             {LONGEST_REPLY}. Grade it with `--wording fixed`.",
            case.name
        );
    }
    Ok(())
}

/// `assignment` has fresh snapshots. `tick` is called after each run.
pub fn learn(
    assignment: &Assignment,
    program: &mut dyn Program,
    sources: &[Source],
    tick: &dyn Fn(),
) -> Result<Learned> {
    ensure_learnable(assignment)?;
    let cases = &assignment.manifest.cases;
    let literals = Literals::of(sources, cases);
    let marker = Marker::new(&literals);
    let drew = cases.iter().position(|case| {
        assignment.snapshots[&case.name].transcript.turns.iter().any(|turn| !turn.draws.is_empty())
    });
    let is_seeded = match drew {
        Some(case) => cases[case].draws.is_empty() && is_seeded_by_input(program, &cases[case])?,
        None => false,
    };
    let mut solution = Solution::new(program, cases, &marker, tick);
    let (mut dice, mut random) = (Dice::default(), ChaCha8Rng::seed_from_u64(0));
    let typed = typed_runs(&mut solution, (!is_seeded).then_some(&mut dice), &mut random)?;

    let open = typed.iter().filter(|trial| !cases[trial.case].hidden).collect_vec();
    let replies = open.iter().map(|trial| &trial.replies[..]).collect_vec();
    let fields = Fields::of(&replies, &marker);
    let longest_reply =
        replies.iter().copied().flatten().map(|reply| reply.lines.len()).max().unwrap_or(0);
    solution.most_lines = Some(2 * longest_reply + 150);
    let mut explorer = Explorer {
        solution: &mut solution,
        dice: &mut dice,
        fields: &fields,
        safety: Safety::of(&replies, &fields, &literals),
        random,
        scripts_draws: !is_seeded,
        found: Vec::new(),
        seen: HashSet::new(),
    };
    explorer.explore(&open)?;
    let Explorer { found, safety, .. } = explorer;
    let is_hidden = |trial: &Trial| {
        typed.iter().any(|case| {
            cases[case.case].hidden
                && case.input() == trial.input()
                && case.draws() == trial.draws()
        })
    };
    let candidates = found.into_iter().filter(|trial| !is_hidden(trial)).filter_map(|trial| {
        let mut doubts = safety.doubts(&trial.replies, trial.edge);
        // A question is about one thing.
        (doubts.len() <= 1).then(|| (trial, doubts.pop()))
    });
    let mut examples = typed
        .iter()
        .map(|trial| example(cases[trial.case].name.clone(), assignment, trial, None))
        .collect_vec();
    let mut names =
        (1..).map(|number| format!("other-{number}")).filter(|name| assignment.case(name).is_err());
    for (trial, doubt) in select::select(candidates.collect(), &fields, &literals) {
        let plan = solution.plan(trial.case, if is_seeded { Vec::new() } else { trial.draws() });
        if trial.calls.is_empty()
            || solution.replay(trial.case, &plan, &trial.input())?.prints_as(&trial)
        {
            examples.push(example(names.next().unwrap_or_default(), assignment, &trial, doubt));
        }
    }
    let takes_text = fields.fields.iter().any(|field| field.takes_text)
        || cases.iter().any(|case| !case.files.is_empty() || !case.args.is_empty());
    skip_pauses(&mut examples, &fields);
    templates::refine(&mut examples, takes_text);

    let chance = match examples.iter().find(|example| example.draws().next().is_some()) {
        None => Chance::None,
        Some(_) if is_seeded => Chance::Seeded,
        Some(example) => freshness(&mut solution, example)?,
    };
    let explored = open.iter().map(|trial| cases[trial.case].name.clone()).collect();
    let model = Model {
        explored,
        chance,
        draws_end_it: dice.end_it,
        shown_draws: dice.shown,
        examples,
        ..Model::default()
    };
    let kinds = model.lines().map(|line| line.template()).unique().count();
    let too_many = "Grade it with `--wording fixed`, or split it into smaller labs.";
    ensure!(
        kinds <= MOST_TEMPLATES,
        "the solution has too many paths to learn: it prints {kinds} kinds of line, and the limit is {MOST_TEMPLATES}. {too_many}"
    );
    let rubric = rubric::rubric(&model, cases, &literals);
    ensure!(
        rubric.len() <= MOST_REQUIREMENTS,
        "the solution has too many paths to learn: it would take {} requirements, and the limit is {MOST_REQUIREMENTS}. {too_many}",
        rubric.len()
    );
    let printed = model.lines().map(|line| line.text()).unique().join("\n");
    let is_sentence = |text: &&String| {
        text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count() > 1
    };
    let never_printed = literals
        .fragments
        .keys()
        .filter(is_sentence)
        .filter(|text| !printed.contains(*text) && solution.held.is_empty());
    Ok(Learned {
        never_printed: never_printed.cloned().collect(),
        runs_made: solution.runs_made,
        model,
        rubric,
    })
}

/// The cases again, each with its draws as outcomes of so many, where that prints the same.
fn typed_runs(
    solution: &mut Solution<'_>,
    mut dice: Option<&mut Dice>,
    random: &mut ChaCha8Rng,
) -> Result<Vec<Trial>> {
    let cases = solution.cases;
    let mut recorded = Vec::new();
    for (at, case) in cases.iter().enumerate() {
        let mut plan = solution.plan(at, case.draws.clone());
        let trial = solution.replay(at, &plan, &case.input)?;
        if dice.is_some() && plan.draws.is_empty() {
            plan.draws = trial.draws();
        }
        let usual = solution.replay(at, &plan, &case.input)?;
        for entropy in 1..=8 {
            if !solution
                .replay(at, &Plan { entropy, ..plan.clone() }, &case.input)?
                .prints_as(&usual)
            {
                bail!(
                    "the solution varies by itself: it prints something else in each run of `{}`, whatever it draws. \
                     Take its random numbers from rand(), <random>, Java's Random or Python's random, and print no \
                     process id.",
                    case.name
                );
            }
        }
        recorded.push(trial);
    }
    let Some(dice) = dice.as_mut() else { return Ok(recorded) };
    // A run of many turns tells the most about a draw.
    for trial in recorded.iter().sorted_by_key(|trial| usize::MAX - trial.replies.len()) {
        let held = std::mem::take(&mut solution.held);
        dice.study(solution, trial, random)?;
        solution.held.extend(held);
    }
    let mut typed = Vec::new();
    for trial in recorded {
        let kept = trial
            .draws()
            .into_iter()
            .zip(&trial.calls)
            .filter(|(_, call)| !solution.held.contains(&call.site));
        let plan = solution.plan(trial.case, kept.map(|(draw, _)| draw).collect());
        let mut read = solution.replay(trial.case, &plan, &trial.input())?;
        let again = solution.replay(
            trial.case,
            &Plan { draws: read.draws(), ..plan.clone() },
            &trial.input(),
        )?;
        if !again.prints_as(&read) {
            let mut raw = plan.draws.iter().copied().cycle();
            read.replies
                .iter_mut()
                .flat_map(|reply| &mut reply.draws)
                .for_each(|draw| *draw = raw.next().unwrap_or(*draw));
        }
        typed.push(if read.finished { read } else { trial });
    }
    Ok(typed)
}

fn example(name: String, assignment: &Assignment, trial: &Trial, doubt: Option<Doubt>) -> Example {
    let case = assignment.manifest.cases[trial.case].name.clone();
    let follows_clock = assignment.snapshots[&case].varies_from.is_some() && trial.calls.is_empty();
    let doubt = doubt.or(follows_clock
        .then(|| Doubt { text: "a run whose output follows the clock".into(), handled: true }));
    Example {
        name,
        case,
        handled: doubt.as_ref().is_some_and(|doubt| doubt.handled),
        doubt: doubt.map(|doubt| doubt.text),
        edge: trial.edge,
        replies: trial.replies.clone(),
    }
}

/// The solution's own pauses are no part of the lab.
fn skip_pauses(examples: &mut [Example], fields: &Fields) {
    for example in examples {
        let mut replies: Vec<Reply> = Vec::new();
        let mut paused: Option<Reply> = None;
        for (turn, mut reply) in std::mem::take(&mut example.replies).into_iter().enumerate() {
            let field = fields.at(&reply, turn).filter(|_| reply.typed.is_some());
            let is_pause =
                field.is_some_and(|field| fields.fields[field].lines.iter().all(String::is_empty));
            if let Some(before) = paused.take() {
                reply.lines.splice(..0, before.lines);
                reply.draws.splice(..0, before.draws);
            }
            if is_pause { paused = Some(reply) } else { replies.push(reply) }
        }
        example.replies = replies;
    }
}

fn freshness(solution: &mut Solution<'_>, example: &Example) -> Result<Chance> {
    let case = solution.cases.iter().position(|case| case.name == example.case).unwrap_or(0);
    let input = example.input().map(String::from).collect_vec();
    let mut draws = |start| {
        solution
            .replay(case, &Plan { start, ..solution.plan(case, Vec::new()) }, &input)
            .map(|run| run.draws())
    };
    let first = draws(0)?;
    for start in 1..STARTS {
        if draws(start)? != first {
            return Ok(Chance::Fresh);
        }
    }
    Ok(Chance::Fixed)
}
