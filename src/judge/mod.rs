//! Transcripts and source in, verdicts out.

mod book;
mod compare;
mod ending;
mod kit;
mod screen;
mod script;
mod session;
mod syntax;
#[cfg(test)]
mod tests;
mod typist;
mod verdict;

use std::rc::Rc;

use anyhow::{Result, bail};

pub use ending::explanation;
pub use screen::{lines as screen_lines, plain};
pub use session::Order;
pub use typist::Lines;
pub use verdict::{REPORT_VERSION, Report, ScreenLine, ShownRun, Status, Verdict, hundredths};

use self::book::{Book, Finding};
use self::session::{Record, Session};
use crate::assignment::{Assignment, Case, Check, Requirement, suggestion};
use crate::build::{Build, Outcome};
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
    let Build { mut outcome, sources, notes, toolchain, .. } = build;
    let mut book = Book::new(options.rubric(assignment));
    judge_build(&outcome, &notes, &mut book);

    let roots = syntax::parse(&sources).unwrap_or_else(|| {
        book.fill(Check::reads_source, Status::Review, "The source could not be parsed.");
        Vec::new()
    });
    for requirement in book.rubric.clone() {
        if requirement.check == Check::Source && !roots.is_empty() {
            syntax::judge(&requirement, &roots, &mut book)?;
        }
    }
    let mut shown = Vec::new();
    if let Outcome::Built(subject) = &mut outcome {
        let mut session = Session::new(assignment, subject.as_mut(), options.case.as_deref());
        script::judge(assignment, roots, Some(&mut session), &mut book)?;
        compare::judge(assignment, &mut session, &mut book)?;
        judge_endings(assignment, &session, &mut book);
        shown.extend(asked_for(assignment, &mut session, options)?);
        // The first run is only an example, which is no reason to show a hidden case.
        let is_hidden = |name: &String| assignment.case(name).is_ok_and(|case| case.hidden);
        shown.extend(session.first.filter(|run| !run.order.case.as_ref().is_some_and(is_hidden)));
    } else {
        script::judge(assignment, roots, None, &mut book)?;
    }

    let (requirements, mut records) = book.close(!sources.is_empty());
    records.extend(shown);
    let mut runs: Vec<ShownRun> = Vec::new();
    for record in records {
        if runs.iter().all(|run| run.name != record.order.name) {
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
        toolchain,
        sandbox,
    };
    report.total();
    Ok(report)
}

fn judge_build(outcome: &Outcome, notes: &[String], book: &mut Book) {
    // A rubric without `builds` still has to show a compiler's error somewhere.
    let builds = book.ids(|check| check == Check::Builds);
    let first = builds.first().cloned().or_else(|| book.ids(Check::needs_runs).into_iter().next());
    let Some(first) = first else { return };
    notes.iter().for_each(|note| book.note(&first, note));
    let (status, why, blocked, blocked_why) = match outcome {
        Outcome::Built(_) => return book.fill(|check| check == Check::Builds, Status::Pass, ""),
        Outcome::Failed(why) => {
            (Status::Fail, why, Status::Skipped, "The program did not compile.")
        }
        Outcome::Doubtful(why) => {
            (Status::Review, why, Status::Review, "The program could not be built here.")
        }
    };
    book.enter(&first, status, Finding::new(why));
    book.fill(|check| check.needs_runs() || check == Check::Builds, blocked, blocked_why);
}

fn judge_endings(assignment: &Assignment, session: &Session<'_>, book: &mut Book) {
    let finishes = |check| check == Check::Finishes;
    if let Some(run) = &session.fault {
        let finding = Finding {
            run: Some(run.clone()),
            ..Finding::new(explanation(&run.ending, &assignment.manifest.limits))
        };
        book.enter_all(finishes, Status::Fail, &finding);
    } else if session.counted {
        book.fill(finishes, Status::Pass, "");
    }
    if book.has_failed(finishes) {
        book.fill(Check::needs_runs, Status::Skipped, "The program did not get far enough.");
    }
}

/// The run that `--case` names. A case that judging had no use for is run now.
fn asked_for(
    assignment: &Assignment,
    session: &mut Session<'_>,
    options: &Options,
) -> Result<Option<Rc<Record>>> {
    let (Some(name), None) = (&options.case, &session.asked_for) else {
        return Ok(session.asked_for.clone());
    };
    let cases = &assignment.manifest.cases;
    if let Some(case) = cases.iter().find(|case| case.name == *name) {
        return session.case(case).map(Some);
    }
    let mut known: Vec<_> =
        cases.iter().map(|case| case.name.as_str()).chain(session.names()).collect();
    known.sort_unstable();
    known.dedup();
    bail!("there is no case or run named `{name}`; {}", suggestion(name, known))
}

fn show(
    assignment: &Assignment,
    record: &Record,
    verdicts: &[Verdict],
    options: &Options,
) -> ShownRun {
    let Order { name, plan, case, .. } = &record.order;
    let here = verdicts.iter().filter(|verdict| verdict.case.as_ref() == Some(name));
    let marked: Vec<_> = here.filter_map(|verdict| verdict.line).collect();
    let in_full = options.case.as_ref() == Some(name);
    let case = assignment.manifest.cases.iter().find(|known| Some(&known.name) == case.as_ref());
    let typed: Vec<_> = record.turns.iter().filter_map(|turn| turn.typed.clone()).collect();
    let model = case.or_else(|| most_alike(assignment, &plan.args, &typed));
    let snapshot = model.and_then(|case| assignment.snapshots.get(&case.name));
    let reference = snapshot.map(|made| screen::lines(&made.transcript.turns, &marked, in_full));
    ShownRun {
        name: name.clone(),
        hidden: case.is_some_and(|case| case.hidden),
        args: plan.args.clone(),
        typed,
        draws: plan.draws.iter().map(ToString::to_string).collect(),
        took_draws: record.steered(),
        ending: ending::summary(&record.ending).to_owned(),
        screen: screen::lines(&record.turns, &marked, in_full),
        reference: reference.unwrap_or_default(),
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
