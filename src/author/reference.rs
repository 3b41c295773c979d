//! Builds and runs an assignment's reference solution.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::lessons::{self, Lessons};
use crate::assignment::{Assignment, Case, MANIFEST, Reference, Snapshot, Wording};
use crate::build::{Build, Outcome, Toolchains};
use crate::judge::{self, Lines, Options, Report, RunRequest, Status, explanation, plain};
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{END_OF_INPUT, Ending, Plan, Program, Reply, Transcript, Turn};
use crate::text::{utf8_or_windows, visible};

/// How many other clocks and entropies are tried to see whether a case's output is settled.
const OTHER_STARTS: u32 = 12;

pub fn build(toolchains: &Toolchains, assignment: &Assignment) -> Result<Build> {
    let manifest = &assignment.manifest;
    if let Some(Reference::Builtin(id)) = &manifest.reference {
        return toolchains.builtin(id, &manifest.limits);
    }
    let solution = assignment.reference_source()?.with_context(|| {
        format!("this assignment has no reference; name one under [reference] in its {MANIFEST}")
    })?;
    if let Some(why) = solution.why_unusable(&[]) {
        bail!("the reference cannot be used: {why}");
    }
    // It may be in another language than the students'.
    toolchains.build_for(assignment, &solution, &[])
}

pub fn program(build: Build) -> Result<Box<dyn Program>> {
    match build.outcome {
        Outcome::Built(program) => Ok(program),
        Outcome::Failed(why) | Outcome::Doubtful(why) => {
            bail!("the reference does not build:\n{why}")
        }
    }
}

/// Runs the reference on every case, and in free wording explores it. Nothing is written.
pub fn with_fresh_snapshots(
    toolchains: &Toolchains,
    assignment: &Assignment,
) -> Result<(Assignment, Lessons)> {
    let manifest = &assignment.manifest;
    let build = build(toolchains, assignment)?;
    let is_about_chance = |file: &Source| {
        ["rand", "Rand", "secrets", "mt19937"].iter().any(|word| file.text.contains(word))
    };
    let may_draw_unseen = build.sources.is_empty() || build.sources.iter().any(is_about_chance);
    let provided = assignment.provided.iter().filter_map(|(name, text)| {
        Some(Source { name: name.clone(), language: Language::of(name)?, text: text.clone() })
    });
    let sources: Vec<_> =
        build.sources.iter().cloned().chain(assignment.driver()).chain(provided).collect();
    let mut program = program(build)?;
    let may_vary = matches!(manifest.reference, Some(Reference::Source(_)));
    let (mut snapshots, mut faults) = (BTreeMap::new(), Vec::new());
    for case in &manifest.cases {
        let mut transcript = run_case(program.as_mut(), case, 0)?;
        if transcript.ending != Ending::Exited {
            faults.push(unfinished(case, &transcript, &manifest.limits));
            // Other cases may lack a line too, but a solution that hangs is not waited for again.
            if transcript.ending == Ending::Waiting {
                continue;
            }
            break;
        }
        let mut varies_from = None;
        // One more run shows a clock. It takes more to show a coin that the case does not script.
        let drew = transcript.turns.iter().any(|turn| !turn.draws.is_empty());
        let is_unscripted = if drew { case.draws.is_empty() } else { may_draw_unseen };
        for start in (1..=if is_unscripted { OTHER_STARTS } else { 1 }).filter(|_| may_vary) {
            let changed = first_change(&transcript, &run_case(program.as_mut(), case, start)?);
            varies_from = varies_from.into_iter().chain(changed).min();
        }
        // The snapshots of version 1 hold neither an exit code nor made words.
        let is_current = manifest.version > 1 && !sources.is_empty();
        transcript.exit_code *= i32::from(manifest.version > 1);
        let mut snapshot = Snapshot::new(case, transcript, varies_from);
        if is_current {
            snapshot.made_words = made_words(case, &snapshot.transcript, &sources);
        }
        snapshots.insert(case.name.clone(), snapshot);
    }
    ensure!(faults.is_empty(), faults.join("\n"));
    let fresh = assignment.with_snapshots(snapshots)?;
    match manifest.wording {
        Wording::Free if assignment.whole_cases().next().is_some() => {
            lessons::learn(&fresh, program.as_mut(), &sources)
        }
        _ => Ok((fresh, Lessons::default())),
    }
}

/// The words of the output that are neither the solution's own nor given to it just so.
fn made_words(case: &Case, transcript: &Transcript, sources: &[Source]) -> Vec<String> {
    const MOST: usize = 200;
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|c: char| !c.is_alphabetic())
            .filter(|word| word.to_lowercase() != word.to_uppercase())
    }
    let given = case.input.iter().chain(&case.args).chain(case.files.values()).chain(&case.call);
    let given: HashSet<_> = given.flat_map(|text| words(text)).collect();
    let lower: HashSet<_> = given.iter().map(|word| word.to_lowercase()).collect();
    let code: String =
        sources.iter().map(|source| source.text.replace("\\n", " ").replace("\\t", " ")).collect();
    let own: HashSet<_> = words(&code).collect();
    let lower_code = code.to_lowercase();
    // A literal may be put together, as a plural is.
    let is_own = |word: &str| {
        own.contains(word)
            || (!lower.contains(&word.to_lowercase())
                && lower_code.contains(word.to_lowercase().trim_end_matches('s')))
    };
    let texts = transcript.turns.iter().map(|turn| &turn.output).chain(transcript.files.values());
    let text = texts.map(|text| plain(text)).join("\n");
    // What a call returns is compared as a value.
    let text = text.lines().filter_map(|line| line.split(['▶', '◀']).next()).join("\n");
    let is_plain = |word: &str| {
        ["true", "false", "none", "null", "inf", "nan", "infinity", "e"]
            .contains(&&*word.to_lowercase())
    };
    let made = words(&text)
        .filter(|word| !given.is_empty() && !given.contains(word) && !is_plain(word))
        .unique();
    made.filter(|word| !is_own(word)).take(MOST).map(String::from).collect()
}

pub fn run_case(program: &mut dyn Program, case: &Case, start: u32) -> Result<Transcript> {
    let mut typist = Lines::verbatim(&case.input);
    program.run(&Plan { start, ..RunRequest::of(case).plan }, &mut |turns| Ok(typist.reply(turns)))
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
pub fn grade(toolchains: &Toolchains, assignment: &Assignment) -> Result<Report> {
    let build = build(toolchains, assignment)?;
    let mut report =
        judge::judge(assignment, build, &Options::default(), toolchains.confinement())?;
    report.settle(&assignment.answers);
    Ok(report)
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
    let toolchains = Toolchains::open()?;
    let mut program = program(build(&toolchains, assignment)?)?;
    let start = options.seed.map_or_else(|| rand::random::<u16>().into(), |seed| seed as u32);
    let files = assignment.manifest.cases.iter().flat_map(|case| case.files.clone()).collect();
    let plan = Plan { args: options.args, draws: options.draws, start, files, ..Plan::default() };
    let run = play(program.as_mut(), &plan, &mut io::stdin().lock(), &mut io::stdout(), false)?;
    match run.transcript.ending {
        Ending::Exited => Ok(()),
        _ if run.met_the_end => bail!("the input ended while the reference still wanted more"),
        Ending::Waiting => bail!("the input ended while the reference still wanted more"),
        ending => bail!(explanation(&ending, &assignment.manifest.limits)),
    }
}

pub struct Played {
    pub transcript: Transcript,
    /// It read on when the input had ended.
    pub met_the_end: bool,
    /// The last line that it was given had no newline, and was typed with one.
    pub lacked_newline: bool,
}

/// Connects a program to `input` and `screen`. `echo` shows the lines that it is given.
pub fn play(
    program: &mut dyn Program,
    plan: &Plan,
    input: &mut dyn BufRead,
    screen: &mut dyn Write,
    echo: bool,
) -> Result<Played> {
    let mut show = |text: &str| screen.write_all(text.as_bytes()).and_then(|()| screen.flush());
    let (mut shown, mut met_the_end, mut lacked_newline) = (0, false, false);
    let transcript = program.run(plan, &mut |turns: &[Turn]| {
        turns[shown..].iter().try_for_each(|turn| show(&turn.output))?;
        shown = turns.len();
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            met_the_end = true;
            show(if turns[shown - 1].output.is_empty() { "" } else { "\n" })?;
            return Ok(Reply::Line(END_OF_INPUT.into()));
        }
        lacked_newline = !line.ends_with(b"\n");
        let line = utf8_or_windows(&line)
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\n', '\r'])
            .to_owned();
        if echo {
            show(&format!("{}\n", visible(&line)))?;
        }
        Ok(Reply::Line(line))
    })?;
    if !met_the_end || transcript.ending == Ending::Exited {
        transcript.turns.iter().skip(shown).try_for_each(|turn| show(&turn.output))?;
    }
    Ok(Played { transcript, met_the_end, lacked_newline })
}
