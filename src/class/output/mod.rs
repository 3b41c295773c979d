//! Everything that `grade` writes. A file that would not change is left alone.

mod agenda;
mod bundle;
mod grades;
mod import;
mod moves;
mod overview;
mod pages;
mod summary;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

pub use summary::Summary;

use super::assess::Assessment;
use super::dates;
use super::download::Lms;
use super::folder::{FEEDBACK_ZIP, Folder, GRADES, IMPORT, INDEX, RESULTS};
use super::marks::{self, Marks};
use super::policy::Policy;
use super::results::{Class, Earlier, Results, Standing, Student};
use super::score::Scorer;
use super::stored;

/// What the class report and the terminal's summary are both made from.
struct Outcome<'a> {
    results: &'a Results,
    policy: &'a Policy,
    agenda: Vec<agenda::Group<'a>>,
    moves: Vec<moves::Move<'a>>,
    /// How many scores are in the import file.
    exported: Option<usize>,
}

/// Scores each member as soon as they are assessed, so that no transcript stays in memory.
pub fn publish(
    folder: &Folder,
    class: &Class,
    policy: &Policy,
    marks: &Marks,
    confirms_marks: bool,
    assess: impl Fn(usize) -> Result<Assessment> + Sync,
) -> Result<Summary> {
    marks::offer_rows(folder, class)?;
    let earlier = Earlier::new(folder.earlier.as_ref());
    let scorer = Scorer { class, settings: &policy.settings, confirms_marks };
    let everyone: Vec<_> = (0..class.members.len()).collect();
    let graded = for_each_student(&everyone, |index| {
        let (member, mut work) = (&class.members[index], assess(index)?);
        let before = earlier.find(member);
        let mut student = scorer.score(member, &mut work, &marks.students[index], before);
        pages::write_page(folder, &class.title, &student, &work)?;
        let warning = pages::write_sources(folder, member, &student, &work.sources, before)?;
        student.attention.extend(warning);
        let upload = bundle::Upload::new(class.lms, member, &student, work.upload_prefix);
        Ok((student, (upload, work.is_own_failure)))
    })?;
    let (students, (uploads, failures)): (Vec<_>, (Vec<_>, Vec<_>)) = graded.into_iter().unzip();
    pages::remove_strangers(folder, &class.members)?;
    bundle::write(folder, &folder.join(FEEDBACK_ZIP), uploads.into_iter().flatten().collect())?;

    let mut results = results(class, policy, students);
    results.notices.extend(marks.notices.iter().cloned());
    let exported = write_import(folder, policy, &mut results)?;
    stored::update(&folder.join(GRADES), &grades::sheet(&results)?)?;
    let outcome = Outcome {
        results: &results,
        policy,
        agenda: agenda::groups(&results),
        moves: moves::since(folder.earlier.as_ref(), &results, &class.members),
        exported,
    };
    stored::update(&folder.join(INDEX), overview::page(&outcome)?.as_bytes())?;
    // Last, so that after a killed run the next still says what moved.
    stored::save(&folder.join(RESULTS), &results)?;
    Ok(Summary::of_class(&outcome, &folder.path, failures.contains(&true)))
}

fn write_import(folder: &Folder, policy: &Policy, results: &mut Results) -> Result<Option<usize>> {
    let Some(gradebook) = &policy.gradebook else {
        return stored::remove(&folder.join(IMPORT)).map(|()| None);
    };
    let import = import::file(gradebook, results)?;
    stored::update(&folder.join(IMPORT), &import.bytes)?;
    results.notices.extend(import.notices);
    Ok(Some(import.scores))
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
    if policy.due().is_some() && undated > 0 {
        notices.push(match class.lms {
            Lms::Canvas => "Canvas gives no times, so its LATE flag decides, not --due.".into(),
            _ => {
                format!("No time is known for {undated} of the submissions: they count as on time.")
            }
        });
    }
    Results {
        assignment: class.assignment.clone(),
        title: class.title.clone(),
        labcheck: env!("CARGO_PKG_VERSION").into(),
        lms: class.lms,
        rubric: class.rubric.clone(),
        toolchains: toolchains.filter(|toolchain| !toolchain.is_empty()).collect(),
        sandbox: class.sandbox,
        due: policy.due().map(dates::stamp),
        late_penalty: policy.settings.late_penalty,
        manual: policy.settings.manual,
        shard: None,
        notices,
        students,
    }
}
