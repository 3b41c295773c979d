//! Transcripts and source in, verdicts out.

mod chance;
mod checks;
mod findings;
pub mod learn;
mod play;
mod read;
mod report;
mod runs;
mod script;
mod source;
#[cfg(test)]
mod tests;
mod text;

use std::rc::Rc;

use anyhow::{Result, bail};
use itertools::Itertools;

pub use checks::learned::{Change, change};
pub use checks::shows_something;
pub use play::lines::Lines;
pub use report::{
    Answer, Answers, Question, REPORT_VERSION, Report, ScreenLine, Section, ShownFile, ShownRun,
    Status, Verdict, hundredths,
};
pub use runs::RunRequest;
pub use text::ending::explanation;
pub use text::screen::{lines as screen_lines, plain};
pub use text::sense::stems;

use self::findings::{Basis, Finding, Findings};
use self::runs::{Run, Runs};
use self::text::{ending, screen};
use crate::assignment::{Assignment, Case, Check, Example, Requirement, suggestion};
use crate::build::{Build, Outcome};
use crate::language::Language;
use crate::run::Confinement;

const EXACT_ID: &str = "transcript";
const EXACT_RULE: &str = "The output matches the reference's exactly, character for character.";

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Options {
    /// Requirements to drop from the rubric.
    pub skip: Vec<String>,
    /// Add `transcript`, a strict match with the snapshots.
    pub exact: bool,
    /// Show this run in full.
    pub case: Option<String>,
}

impl Options {
    /// Refuses a `skip` that names no requirement.
    pub fn check(&self, assignment: &Assignment) -> Result<()> {
        let whole = Self { skip: Vec::new(), ..self.clone() }.rubric(assignment);
        let ids = || whole.iter().map(|requirement| requirement.id.as_str());
        match self.skip.iter().find(|skipped| !ids().any(|id| id == *skipped)) {
            Some(id) => bail!("there is no requirement `{id}` to skip; {}", suggestion(id, ids())),
            None => Ok(()),
        }
    }

    fn rubric(&self, assignment: &Assignment) -> Vec<Requirement> {
        let mut rubric = assignment.manifest.requirements.clone();
        if self.exact {
            let exact = |points| Requirement::new(EXACT_ID, EXACT_RULE, points, Check::Exact);
            match rubric.iter_mut().find(|requirement| requirement.id == EXACT_ID) {
                Some(forgiving) => *forgiving = exact(forgiving.points),
                None => rubric.push(exact(1.0)),
            }
        }
        rubric.retain(|requirement| !self.skip.contains(&requirement.id));
        rubric
    }
}

/// An error is labcheck's own or the assignment's, and never a grade.
pub fn judge(
    assignment: &Assignment,
    build: Build,
    options: &Options,
    sandbox: Confinement,
) -> Result<Report> {
    let Build { mut outcome, sources, notes, toolchain, warnings } = build;
    let mut findings = Findings::new(options.rubric(assignment));
    judge_build(&outcome, &notes, &mut findings);
    judge_warnings(&outcome, &warnings, &mut findings);

    let roots = source::parse(&sources).unwrap_or_else(|| {
        findings.fill(Check::reads_source, &Finding::doubt("The source could not be parsed."));
        Vec::new()
    });
    for requirement in findings.rubric.clone() {
        if requirement.check == Check::Source && !roots.is_empty() {
            source::judge(&requirement, &roots, &mut findings)?;
        }
    }
    let mut shown = Vec::new();
    if let Outcome::Built(program) = &mut outcome {
        let mut runs = Runs::new(assignment, program.as_mut(), options.case.as_deref());
        // A script that has lost all its rules to the engine does not know the dialogue either.
        let manifest = &assignment.manifest;
        let is_scripted = manifest.has(Check::Script) || !manifest.has(Check::Learned);
        script::judge(assignment, roots, is_scripted.then_some(&mut runs), &mut findings)?;
        if let Some(model) =
            assignment.model.as_ref().filter(|_| !findings.ids(Check::is_learned).is_empty())
        {
            checks::learned::judge(assignment, model, &mut runs, &mut findings)?;
        }
        let is_java = sources.iter().any(|source| source.language == Language::Java);
        checks::judge(assignment, is_java, &mut runs, &mut findings)?;
        judge_endings(assignment, &runs, &mut findings);
        runs.refusal.iter().for_each(|what| findings.doubt_after_refusal(what));
        shown.extend(asked_for(assignment, &mut runs, options)?);
        // The first run is only an example, which is no reason to show a hidden case.
        let is_hidden = |name: &String| assignment.case(name).is_ok_and(|case| case.hidden);
        shown.extend(runs.first.filter(|run| !run.request.case.as_ref().is_some_and(is_hidden)));
    } else {
        script::judge(assignment, roots, None, &mut findings)?;
    }

    let (requirements, mut records) = findings.close(!sources.is_empty());
    records.extend(shown);
    let mut runs: Vec<ShownRun> = Vec::new();
    for record in records {
        if runs.iter().all(|run| run.name != record.request.name) {
            runs.push(show(assignment, &record, &requirements, options));
        }
    }
    let mut report = Report {
        version: REPORT_VERSION,
        assignment: assignment.manifest.id.clone(),
        title: assignment.manifest.title.clone(),
        score: 0.0,
        max_score: 0.0,
        open_points: 0.0,
        is_final: false,
        requirements,
        warnings: Vec::new(),
        runs,
        files: sources.into_iter().map(|source| source.name).collect(),
        runs_made: 0,
        toolchain,
        sandbox,
        parts: Vec::new(),
    };
    report.total();
    Ok(report)
}

fn judge_build(outcome: &Outcome, notes: &[String], findings: &mut Findings) {
    // A rubric without `builds` still has to show a compiler's error somewhere.
    let builds = findings.ids(|check| check == Check::Builds);
    let first =
        builds.first().cloned().or_else(|| findings.ids(Check::needs_runs).into_iter().next());
    let Some(first) = first else { return };
    notes.iter().for_each(|note| findings.note(&first, note));
    let (own, others) = match outcome {
        Outcome::Built(_) => {
            return findings.fill(|check| check == Check::Builds, &Finding::default());
        }
        Outcome::Failed(why) => (
            Finding::new(Basis::Evidence, why),
            Finding::new(Basis::Blocked(vec![first.clone()]), "The program did not compile."),
        ),
        Outcome::Doubtful(why) => {
            (Finding::doubt(why), Finding::doubt("The program could not be built here."))
        }
    };
    findings.add(&first, own);
    findings.fill(|check| check.needs_runs() || check == Check::Builds, &others);
}

fn judge_warnings(outcome: &Outcome, warnings: &[String], findings: &mut Findings) {
    let finding = match outcome {
        Outcome::Built(_) if warnings.is_empty() => Finding::default(),
        Outcome::Built(_) => Finding::new(
            Basis::Evidence,
            format!("The compiler warns about it.\n{}", warnings.join("\n")),
        ),
        Outcome::Failed(_) => Finding::blocked("The program did not compile."),
        Outcome::Doubtful(_) => Finding::doubt("The program could not be built here."),
    };
    findings.fill(|check| check == Check::NoWarnings, &finding);
}

fn judge_endings(assignment: &Assignment, runs: &Runs<'_>, findings: &mut Findings) {
    let finishes = |check| check == Check::Finishes;
    if let Some(run) = &runs.fault {
        let finding = Finding {
            run: Some(run.clone()),
            ..Finding::new(Basis::Evidence, explanation(&run.ending, &assignment.manifest.limits))
        };
        findings.add_all(finishes, &finding);
    } else if runs.counted {
        findings.fill(finishes, &Finding::default());
    }
    if findings.has_failed(finishes) {
        let blocked = Finding::blocked("The program did not get far enough.");
        findings.fill(Check::needs_runs, &Finding { run: runs.cut.clone(), ..blocked });
    }
}

/// The run that `--case` names. A case that judging had no use for is run now.
fn asked_for(
    assignment: &Assignment,
    runs: &mut Runs<'_>,
    options: &Options,
) -> Result<Option<Rc<Run>>> {
    let (Some(name), None) = (&options.case, &runs.asked_for) else {
        return Ok(runs.asked_for.clone());
    };
    let cases = &assignment.manifest.cases;
    if let Some(case) = cases.iter().find(|case| case.name == *name) {
        return runs.case(case).map(Some);
    }
    let known = cases.iter().map(|case| case.name.as_str()).chain(runs.names().sorted()).unique();
    bail!("there is no case or run named `{name}`; {}", suggestion(name, known))
}

fn show(
    assignment: &Assignment,
    record: &Run,
    verdicts: &[Verdict],
    options: &Options,
) -> ShownRun {
    let RunRequest { name, plan, case, example, .. } = &record.request;
    let here = verdicts.iter().filter(|verdict| verdict.case.as_ref() == Some(name));
    let asked = verdicts
        .iter()
        .flat_map(|verdict| &verdict.questions)
        .filter(|question| question.case.as_ref() == Some(name));
    let marked: Vec<_> = here
        .filter_map(|verdict| verdict.line)
        .chain(asked.filter_map(|question| question.line))
        .collect();
    let in_full = options.case.as_ref() == Some(name);
    let case = assignment.manifest.cases.iter().find(|known| Some(&known.name) == case.as_ref());
    let typed: Vec<_> = record.turns.iter().filter_map(|turn| turn.typed.clone()).collect();
    let model = case.or_else(|| most_alike(assignment, &plan.args, &typed));
    let snapshot = model.and_then(|case| assignment.snapshots.get(&case.name));
    let example = assignment
        .model
        .iter()
        .flat_map(|model| &model.examples)
        .find(|known| Some(&known.name) == example.as_ref());
    let turns = example.map(Example::turns).or(snapshot.map(|made| made.transcript.turns.clone()));
    let reference = turns.map(|turns| screen::lines(&turns, &marked, in_full));
    // The rest of a learned run's script is only there in case the program asks for more.
    let taken =
        example.map_or(usize::MAX, |_| record.turns.iter().map(|turn| turn.draws.len()).sum());
    ShownRun {
        name: name.clone(),
        hidden: case.is_some_and(|case| case.hidden),
        args: plan.args.clone(),
        typed,
        draws: plan.draws.iter().take(taken).map(ToString::to_string).collect(),
        took_draws: record.steered(),
        ending: ending::summary(&record.ending).to_owned(),
        screen: screen::lines(&record.turns, &marked, in_full),
        reference: reference.unwrap_or_default(),
        files: ShownFile::all(&plan.files, &record.files),
    }
}

/// An open case to show beside a run that a script made up.
fn most_alike<'a>(
    assignment: &'a Assignment,
    args: &[String],
    typed: &[String],
) -> Option<&'a Case> {
    let cases = assignment.manifest.cases.iter().filter(|case| !case.hidden && case.args == args);
    let alike =
        cases.filter(|case| case.input.len() == typed.len() && case.input.first() == typed.first());
    alike.min_by_key(|case| case.input.iter().zip(typed).filter(|(a, b)| a != b).count())
}
