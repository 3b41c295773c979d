//! Builds and runs an assignment's reference solution.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, bail};

use crate::assignment::{Assignment, Case, MANIFEST, Reference, Snapshot};
use crate::build::{Build, Outcome, Workshop};
use crate::judge::{self, Lines, Options, Order, Report, Status, explanation, plain};
use crate::language::Source;
use crate::limits::Limits;
use crate::run::{Ending, Plan, Reply, Subject, Transcript, Turn};
use crate::text::{utf8_or_windows, visible};

/// How many other clocks and entropies are tried to see whether a case's output is settled.
const OTHER_STARTS: u32 = 12;

pub fn build(workshop: &Workshop, assignment: &Assignment) -> Result<Build> {
    let manifest = &assignment.manifest;
    if let Some(Reference::Builtin(id)) = &manifest.reference {
        return workshop.builtin(id, &manifest.limits);
    }
    let solution = assignment.reference_source()?.with_context(|| {
        format!("this assignment has no reference; name one under [reference] in its {MANIFEST}")
    })?;
    if let Some(why) = solution.why_unusable(&[]) {
        bail!("the reference cannot be used: {why}");
    }
    // It may be in another language than the students'.
    workshop.build(&solution, &[], &manifest.limits)
}

pub fn program(build: Build) -> Result<Box<dyn Subject>> {
    match build.outcome {
        Outcome::Built(subject) => Ok(subject),
        Outcome::Failed(why) | Outcome::Doubtful(why) => {
            bail!("the reference does not build:\n{why}")
        }
    }
}

/// Runs the reference on every case. Nothing is written.
pub fn with_fresh_snapshots(workshop: &Workshop, assignment: &Assignment) -> Result<Assignment> {
    let manifest = &assignment.manifest;
    let build = build(workshop, assignment)?;
    let is_about_chance = |file: &Source| {
        ["rand", "Rand", "secrets", "mt19937"].iter().any(|word| file.text.contains(word))
    };
    let may_draw_unseen = build.sources.is_empty() || build.sources.iter().any(is_about_chance);
    let mut program = program(build)?;
    let may_vary = matches!(manifest.reference, Some(Reference::Source(_)));
    let mut snapshots = BTreeMap::new();
    for case in &manifest.cases {
        let transcript = run_case(program.as_mut(), case, 0)?;
        if transcript.ending != Ending::Exited {
            bail!(unfinished(case, &transcript, &manifest.limits));
        }
        let mut varies_from = None;
        // One more run shows a clock. It takes more to show a coin that the case does not script.
        let drew = transcript.turns.iter().any(|turn| !turn.draws.is_empty());
        let is_unscripted = if drew { case.draws.is_empty() } else { may_draw_unseen };
        for start in (1..=if is_unscripted { OTHER_STARTS } else { 1 }).filter(|_| may_vary) {
            let changed = first_change(&transcript, &run_case(program.as_mut(), case, start)?);
            varies_from = varies_from.into_iter().chain(changed).min();
        }
        snapshots.insert(case.name.clone(), Snapshot::new(case, transcript, varies_from));
    }
    assignment.with_snapshots(snapshots)
}

fn run_case(program: &mut dyn Subject, case: &Case, start: u32) -> Result<Transcript> {
    let mut typist = Lines::verbatim(&case.input);
    program.run(&Plan { start, ..Order::of(case).plan }, &mut |turns| Ok(typist.reply(turns)))
}

fn first_change(a: &Transcript, b: &Transcript) -> Option<usize> {
    let changed = a.turns.iter().zip(&b.turns).position(|(a, b)| a.output != b.output);
    let last = a.turns.len().min(b.turns.len()) - 1;
    changed.or((a.turns.len() != b.turns.len() || a.files != b.files).then_some(last))
}

fn unfinished(case: &Case, transcript: &Transcript, limits: &Limits) -> String {
    let why = match &transcript.ending {
        Ending::Waiting => {
            let question =
                transcript.turns.last().map(|turn| plain(&turn.output)).unwrap_or_default();
            let question = question.trim_end().rsplit('\n').next().unwrap_or_default();
            format!(
                "It waits for more input, after `{question}`. Add a line to the case's `input`."
            )
        }
        ending => explanation(ending, limits),
    };
    format!("the reference does not finish the case `{}`. {why}", case.name)
}

/// The reference's own report.
pub fn grade(workshop: &Workshop, assignment: &Assignment) -> Result<Report> {
    let build = build(workshop, assignment)?;
    judge::judge(assignment, build, &Options::default(), workshop.confinement())
}

/// Each requirement that has one of `statuses`, with the reason, a few lines each.
pub fn shortfalls(report: &Report, statuses: &[Status]) -> Vec<String> {
    let short = report.requirements.iter().filter(|verdict| statuses.contains(&verdict.status));
    let describe = |verdict: &judge::Verdict| {
        let mut text = format!("  {}: {}\n    {}", verdict.id, verdict.rule, verdict.message);
        let details = [
            ("expected", &verdict.expected),
            ("appeared", &verdict.appeared),
            ("run", &verdict.case),
        ];
        for (label, value) in details {
            text.extend(value.as_ref().map(|value| format!("\n    {label}: {value}")));
        }
        visible(&text)
    };
    short.map(describe).collect()
}

/// Plays an instructor's solution at this terminal, as `labcheck reference` does a built-in.
pub fn play_source(assignment: &Assignment, options: crate::reference::Options) -> Result<()> {
    let workshop = Workshop::open()?;
    let mut program = program(build(&workshop, assignment)?)?;
    let start = options.seed.map_or_else(|| rand::random::<u16>().into(), |seed| seed as u32);
    let files = assignment.manifest.cases.iter().flat_map(|case| case.files.clone()).collect();
    let plan = Plan { args: options.args, draws: options.draws, start, files, ..Plan::default() };
    match play(program.as_mut(), &plan, false)?.ending {
        Ending::Exited => Ok(()),
        Ending::Waiting => bail!("the input ended while the reference still wanted more"),
        ending => bail!(explanation(&ending, &assignment.manifest.limits)),
    }
}

/// Connects a program to labcheck's own input and output. `echo` shows the lines that were piped in.
pub fn play(program: &mut dyn Subject, plan: &Plan, echo: bool) -> Result<Transcript> {
    let show = |text: &str| {
        let mut out = io::stdout().lock();
        out.write_all(text.as_bytes()).and_then(|()| out.flush())
    };
    let mut shown = 0;
    let transcript = program.run(plan, &mut |turns: &[Turn]| {
        turns[shown..].iter().try_for_each(|turn| show(&turn.output))?;
        shown = turns.len();
        let mut line = Vec::new();
        if io::stdin().lock().read_until(b'\n', &mut line)? == 0 {
            show("\n")?;
            return Ok(Reply::Nothing);
        }
        let line = utf8_or_windows(&line).trim_end_matches(['\n', '\r']).to_owned();
        if echo {
            show(&format!("{}\n", visible(&line)))?;
        }
        Ok(Reply::Line(line))
    })?;
    transcript.turns.iter().skip(shown).try_for_each(|turn| show(&turn.output))?;
    Ok(transcript)
}
