//! Everything that `grade` writes. A file that would not change is left alone.

mod bundle;
mod changes;
pub mod copies;
pub mod faults;
mod grades;
mod index;
pub mod pages;
mod summary;
mod todo;

use std::path::Path;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

pub use summary::Summary;

use super::grading::copies::Copies;
use super::grading::policy::Policy;
use super::grading::score::Scorer;
use super::grading::{self, Decisions, marks, questions};
use super::lms::import;
use super::matching::matches;
use super::model::{Class, Earlier, Lms, Results, Standing, Student};
use super::sheet::dates;
use super::store::folder::{
    FEEDBACK_ZIP, GRADES, IMPORT, INDEX, MATCHES, QUESTIONS, RESULTS, ResultsFolder,
};
use super::store::judged::Judged;
use super::store::sheets::Sheets;
use super::store::versioned;
use crate::judge::{Answers, ShownRun};

/// A class with the instructor's decisions applied.
#[derive(Clone)]
pub struct Scored {
    pub results: Results,
    /// The assignment's, and over them the results folder's.
    pub answers: Answers,
    import: Option<Vec<u8>>,
    /// How many scores are in the import file.
    pub exported: Option<usize>,
}

/// What the class report and the terminal's summary are both made from.
struct Overview<'a> {
    folder: &'a Path,
    judged: &'a Judged,
    results: &'a Results,
    policy: &'a Policy,
    todo: Vec<todo::Group<'a>>,
    changes: Vec<changes::ScoreChange<'a>>,
    /// The open ones.
    questions: Vec<questions::Shared<'a>>,
    copies: Vec<Copies<'a>>,
    exported: Option<usize>,
}

impl Overview<'_> {
    fn run(&self, student: usize, name: Option<&str>) -> Result<Option<ShownRun>> {
        let report = self.judged.work[student].whole(self.folder)?.report;
        Ok(report.into_iter().flat_map(|report| report.runs).find(|run| Some(&*run.name) == name))
    }
}

/// From a judged class to all of the results folder.
pub fn publish(
    folder: &ResultsFolder,
    judged: &Judged,
    policy: &Policy,
    sheets: &mut Sheets,
    confirms_marks: bool,
) -> Result<Summary> {
    let earlier = folder.earlier.as_ref();
    offer_rows(sheets, judged, policy, earlier);
    let decisions = Decisions::read(sheets, &judged.class, policy)?;
    sheets.save()?;
    judged.save(&folder.path)?;
    let mut scored = score(judged, policy, &decisions, earlier, confirms_marks)?;
    let unwritten = sheets
        .unwritten()
        .map(|file| format!("{file} could not be written; is it open elsewhere?"));
    scored.results.notices.extend(unwritten);
    scored.write_import(&folder.path)?;
    write(folder, judged, policy, &mut scored, earlier)
}

/// Gives the instructor's sheets a row for each new student, sender and question.
pub fn offer_rows(
    sheets: &mut Sheets,
    judged: &Judged,
    policy: &Policy,
    earlier: Option<&Results>,
) {
    marks::offer_rows(sheets, &judged.class, policy, earlier);
    sheets.update(MATCHES, |table| matches::ask(table, &judged.unmatched));
    let asked = questions::shared(judged.verdicts());
    sheets.update(QUESTIONS, |table| questions::ask(table, &asked, &judged.answers));
}

/// Writes nothing.
pub fn score(
    judged: &Judged,
    policy: &Policy,
    decisions: &Decisions,
    earlier: Option<&Results>,
    confirms_marks: bool,
) -> Result<Scored> {
    let (class, marks, earlier) = (&judged.class, &decisions.marks, Earlier::new(earlier));
    let answers: Answers =
        judged.answers.clone().into_iter().chain(decisions.answers.clone()).collect();
    let scorer = Scorer { class, settings: &policy.settings, answers: &answers, confirms_marks };
    let students = class.identities.iter().zip(&judged.work).zip(&marks.students);
    let students = students
        .map(|((who, work), marking)| scorer.score(who, &work.brief, marking, earlier.find(who)));
    let mut results = results(class, policy, students.collect());
    results.marks_files = marks.files.clone();
    results.export_waits = marks.unread.clone();
    if decisions.matches != judged.matches {
        results
            .export_waits
            .push(format!("{MATCHES} has changed, and counts once `labcheck grade` has run."));
    }
    results.notices.extend(marks.notices.iter().cloned());
    for (id, _) in judged.answers.iter().filter(|(id, kept)| answers[*id] != **kept) {
        results
            .notices
            .push(format!("{QUESTIONS} overrules the assignment's own answer to `{id}`."));
    }
    let refusal = policy.gradebook.as_ref().and_then(|gradebook| gradebook.why_no_import());
    if let Some(why) = &refusal {
        results.notices.insert(0, format!("{IMPORT} is not written. {why}"));
    }
    let gradebook = policy.gradebook.as_ref().filter(|_| refusal.is_none());
    let import = gradebook.map(|gradebook| import::file(gradebook, &results)).transpose()?;
    results.notices.extend(import.iter().flat_map(|import| import.notices.clone()));
    Ok(Scored {
        results,
        answers,
        exported: import.as_ref().map(|import| import.scores),
        import: import.map(|import| import.bytes),
    })
}

impl Scored {
    pub fn write_import(&self, folder: &Path) -> Result<()> {
        match &self.import {
            Some(bytes) => versioned::update(&folder.join(IMPORT), bytes),
            None => versioned::remove(&folder.join(IMPORT)),
        }
    }
}

/// Writes all but the import file. `earlier` is what was written last.
pub fn write(
    folder: &ResultsFolder,
    judged: &Judged,
    policy: &Policy,
    scored: &mut Scored,
    earlier: Option<&Results>,
) -> Result<Summary> {
    let (class, before) = (&judged.class, Earlier::new(earlier));
    scored.results.students.par_iter_mut().enumerate().try_for_each(
        |(at, student)| -> Result<()> {
            let (identity, work) = (&class.identities[at], &judged.work[at]);
            pages::Page { class, policy, student, work }.write(&folder.path)?;
            let warning = pages::write_sources(
                folder,
                identity,
                student,
                &work.brief.sources,
                before.find(identity),
            )?;
            student.attention.extend(warning);
            Ok(())
        },
    )?;
    pages::remove_strangers(folder, &class.identities)?;
    let results = &scored.results;
    let (uploads, by_hand) = bundle::uploads(judged, results);
    bundle::write(folder, &folder.join(FEEDBACK_ZIP), &uploads)?;
    versioned::update(&folder.join(GRADES), &grades::sheet(results)?)?;
    let overview = Overview {
        folder: &folder.path,
        judged,
        results,
        policy,
        todo: todo::groups(results, &by_hand),
        changes: changes::since(earlier, results, &class.identities),
        questions: questions::shared(
            results.students.iter().map(|s| if s.is_final { &[] } else { &s.requirements[..] }),
        ),
        copies: grading::copies::groups(judged),
        exported: scored.exported,
    };
    copies::write(&folder.path, judged, &overview.copies)?;
    versioned::update(&folder.join(INDEX), index::page(&overview)?.as_bytes())?;
    // Last, so that after a killed run the next still says what moved.
    versioned::save(&folder.join(RESULTS), results)?;
    Summary::of_class(&overview, judged.work.iter().any(|work| work.brief.is_own_failure))
}

/// Works on all cores, behind a progress bar, and keeps the order.
pub fn for_each_student<T: Send>(
    students: &[usize],
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let style = ProgressStyle::with_template("Grading {bar:30} {pos} of {len}, {eta} to go")?;
    let bar = ProgressBar::new(students.len() as u64).with_style(style);
    let bar = bar.with_finish(ProgressFinish::AndClear);
    bar.tick();
    students.par_iter().with_max_len(1).map(|index| work(*index).inspect(|_| bar.inc(1))).collect()
}

pub fn results(class: &Class, policy: &Policy, students: Vec<Student>) -> Results {
    let toolchains = students.iter().filter_map(|student| student.toolchain.clone());
    let mut notices = class.notices.clone();
    if !class.sandbox.is_complete() {
        notices.push(format!("The programs ran without a full sandbox: {}.", class.sandbox));
    }
    let is_undated =
        |s: &&Student| s.status == Standing::Graded && s.submitted.is_none() && !s.replaced;
    let undated = students.iter().filter(is_undated).count();
    if policy.first_due().is_some() && undated > 0 {
        notices.push(match class.lms {
            Lms::Canvas => "Canvas gives no times, so its LATE flag decides, not --due.".into(),
            _ => {
                format!("No time is known for {undated} of the submissions: they count as on time.")
            }
        });
    }
    let goes_to = policy.roster().map_or(class.lms, |roster| roster.lms);
    if goes_to == Lms::Canvas && policy.settings.late_penalty.is_some() {
        let warning =
            "Canvas may apply its own late policy on top of --late-penalty. Use only one.";
        notices.push(warning.into());
    }
    let part_due = policy.settings.part_due.iter();
    Results {
        assignment: class.assignment.clone(),
        title: class.title.clone(),
        labcheck: env!("CARGO_PKG_VERSION").into(),
        lms: class.lms,
        rubric: class.rubric.clone(),
        toolchains: toolchains.filter(|toolchain| !toolchain.is_empty()).collect(),
        sandbox: class.sandbox,
        due: policy.due().map(dates::stamp),
        part_due: part_due.map(|(part, due)| (part.clone(), dates::stamp(&due.time))).collect(),
        late_penalty: policy.settings.late_penalty,
        manual: policy.settings.manual,
        shard: None,
        lms_zone: policy.settings.lms_zone.clone(),
        skip: policy.settings.skip.clone(),
        marks_files: Vec::new(),
        export_waits: Vec::new(),
        notices,
        students,
    }
}
