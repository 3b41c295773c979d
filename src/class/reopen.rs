//! A results folder, taken up again without the command that graded it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::grade::{self, Grading};
use super::grading::policy::Policy;
use super::grading::{Decisions, copies};
use super::lms::download::Download;
use super::model::{Results, Rubric};
use super::sheet::dates;
use super::store::folder::{MEMORY, RESULTS, ResultsFolder, SHARD};
use super::store::judged::{Judged, Work};
use super::store::sheets::Sheets;
use super::store::{release, versioned};
use crate::assignment::Assignment;
use crate::build::Toolchains;

pub fn reopen(path: &Path) -> Result<(ResultsFolder, Policy, Judged)> {
    let shown = path.display();
    ensure!(!path.join(SHARD).exists(), "{shown} holds a shard; `labcheck merge` the shards first");
    let results =
        if path.is_dir() { versioned::load::<Results>(&path.join(RESULTS))? } else { None };
    let results = results.with_context(|| {
        format!("{shown} is no results folder; give the --out of `labcheck grade`")
    })?;
    let again = "run `labcheck grade` on it again";
    let is_whole = Policy::recall(&path.join(MEMORY))?.settings.assignment.is_some();
    ensure!(is_whole, "{shown} has lost its hidden folder {MEMORY}; copy that too, or {again}");
    let folder = ResultsFolder::claim(path, &results.assignment, &[])?;
    let policy = Policy::of_folder(&folder, &results.assignment)?;
    let has_roster = policy.settings.roster.is_none() || policy.gradebook.is_some();
    ensure!(has_roster, "the copy of the roster in {shown} is damaged; {again}");
    let unfinished = || format!("the last run in {shown} did not finish; {again}");
    let judged = match Judged::load(path)? {
        Some(judged) => judged,
        None => {
            let terms = (policy.due().map(dates::stamp), policy.settings.late_penalty);
            let is_finished = terms == (results.due.clone(), results.late_penalty);
            ensure!(is_finished, unfinished());
            of_release(path, &results, &policy)?
        }
    };
    ensure!(judged.policy == policy.basis(), unfinished());
    Ok((folder, policy, judged))
}

fn of_release(path: &Path, results: &Results, policy: &Policy) -> Result<Judged> {
    let class = release::class(results);
    let decisions = Decisions::read(&Sheets::read(path)?, &class, policy)?;
    let assessments = release::assessments(path, results, &class)?.into_iter();
    let work = assessments.zip(&decisions.marks.students).map(|(mut work, marking)| {
        work.shape = copies::shape(&work.sources);
        // An extension may be newer than these results. That matters only where something was late.
        let is_late =
            work.days_late > 0 || work.notes.iter().any(|note| note.contains("after the deadline"));
        if !is_late && marking.mend.is_none() {
            work.basis.marks = marking.basis();
        }
        Work::keep(path, work)
    });
    let judged = Judged {
        work: work.collect::<Result<_>>()?,
        class,
        unmatched: Vec::new(),
        answers: Default::default(),
        download: String::new(),
        policy: policy.basis(),
        matches: decisions.matches,
        elsewhere: Vec::new(),
    };
    judged.save(path)?;
    Ok(judged)
}

pub enum Rejudged {
    Done(Box<Judged>),
    /// Why only `labcheck grade` can do it.
    Impossible(anyhow::Error),
}

/// Judges those whose extension, mend or match has changed. An `Err` is a fault in the sheets.
pub fn judge_again(
    folder: &ResultsFolder,
    policy: &Policy,
    sheets: &Sheets,
    results: Option<&Results>,
    before: &Judged,
) -> Result<Rejudged> {
    let (assignment, toolchains, download) = match inputs(folder, policy, before) {
        Ok(inputs) => inputs,
        Err(why) => return Ok(Rejudged::Impossible(why)),
    };
    let grading = Grading { assignment: &assignment, toolchains: &toolchains, download };
    let judged =
        grade::with_threads(None, || grading.judge(folder, policy, sheets, results, Some(before)))?;
    Ok(Rejudged::Done(Box::new(judged)))
}

/// What the class was judged from, if it is all still there and the same. The next lab's download
/// may well have taken this one's name.
fn inputs(
    folder: &ResultsFolder,
    policy: &Policy,
    before: &Judged,
) -> Result<(Assignment, Toolchains, Download)> {
    let settings = &policy.settings;
    let origin =
        settings.origin.as_ref().context("this folder does not say where the download is")?;
    let roster = settings.roster.as_ref().map(PathBuf::from);
    let download = grade::open_download(&origin.download, &folder.path, roster)?;
    ensure!(download.listing() == before.download, "{} has changed", origin.download.display());
    let assignment = Assignment::load(&origin.assignment)?;
    assignment.ensure_fresh()?;
    ensure!(
        Rubric::new(&assignment, &settings.skip) == before.class.rubric,
        "the assignment has changed"
    );
    let toolchains = Toolchains::open()?;
    let sandbox = toolchains.confinement();
    let is_allowed = sandbox.is_complete() || sandbox == before.class.sandbox;
    ensure!(is_allowed, "the sandbox is incomplete here ({sandbox})");
    Ok((assignment, toolchains, download))
}
