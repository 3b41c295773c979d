//! From a submission to its report: the one path that every command takes.
//!
//! For a project, `placing` finds each part's program, `program` grades it, and `sections` joins the
//! reports.

mod fit;
mod placing;
mod program;
mod reading;
mod sections;

use std::fmt;
use std::sync::{Arc, Mutex, Once, PoisonError};

use anyhow::{Context, Result, ensure};

pub use placing::{Choice, Placed, Placing};
pub use program::ProgramGrader;
pub use sections::PartReport;

use self::fit::Project;
use crate::assignment::{Assignment, of_part};
use crate::build::{SEVERAL_PROGRAMS, Toolchains};
use crate::judge::{Options, Report, Status};
use crate::submission::Submission;
use crate::text::visible;

pub const NO_PROGRAM: &str = "No program was found for this part.";

/// Why a submission gets no report. The sender can mend it, and labcheck is not at fault.
#[derive(Debug)]
pub struct Unchecked(pub String);

impl fmt::Display for Unchecked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "nothing was checked. {}", self.0)
    }
}

impl std::error::Error for Unchecked {}

/// One assignment, ready to grade from any number of threads.
pub struct Grader<'a> {
    toolchains: &'a Toolchains,
    assignment: &'a Assignment,
    /// One for each of the assignment's `labs`.
    pub labs: Vec<ProgramGrader<'a>>,
    /// The project that it is, or is a part of, once that has been looked up.
    project: Mutex<Option<Option<Arc<Project<'a>>>>>,
}

impl<'a> Grader<'a> {
    /// Refuses stale snapshots and options that do not fit the assignment.
    pub fn new(
        toolchains: &'a Toolchains,
        assignment: &'a Assignment,
        options: Options,
    ) -> Result<Self> {
        let labs = match assignment.is_project() {
            true => options_of_parts(assignment, &options)?,
            false => vec![options],
        };
        let labs = assignment.labs().iter().zip(labs);
        let labs = labs.map(|(lab, options)| ProgramGrader::new(toolchains, lab, options));
        let labs = labs.collect::<Result<_>>()?;
        // A server makes a grader for every upload.
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            let warnings = assignment.labs().iter().flat_map(Assignment::warnings);
            warnings.for_each(|why| eprintln!("warning: {}", visible(&why)))
        });
        Ok(Self { toolchains, assignment, labs, project: Mutex::default() })
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let mut report = match self.assignment.is_project() {
            true => self.grade_project(submission)?,
            false => self.grade_lab(submission)?,
        };
        report.settle(&self.assignment.answers);
        Ok(report)
    }

    fn grade_project(&self, submission: &Submission) -> Result<Report> {
        let why = "A project is checked from its source files, and there are none here.";
        ensure!(!submission.sources.is_empty(), Unchecked(why.to_owned()));
        let placing = self.place(&[Some(submission)])?;
        let parts = self.labs.iter().zip(&placing.parts);
        let parts = parts.map(|(lab, placed)| PartReport::of_last(lab, placed));
        Ok(self.join(parts.collect::<Result<_>>()?))
    }

    fn grade_lab(&self, submission: &Submission) -> Result<Report> {
        let lab = &self.labs[0];
        let report = match self.pick(&[Some(submission)])? {
            None => lab.grade(submission)?,
            Some(placed) => {
                let why = "These are other parts of the project, and none of them is this part.";
                ensure!(!placed.programs.is_empty(), Unchecked(why.to_owned()));
                let PartReport { mut report, chosen } = PartReport::of_last(lab, &placed)?;
                report
                    .requirements
                    .iter_mut()
                    .take(1)
                    .for_each(|first| first.notes.push(chosen.clone()));
                report
            }
        };
        let mut doubts = report.requirements.iter().filter(|own| own.status == Status::Review);
        match doubts.find(|doubt| doubt.message.starts_with(SEVERAL_PROGRAMS)) {
            Some(doubt) => Err(Unchecked(doubt.message.clone()).into()),
            None => Ok(report),
        }
    }

    /// Finds each part of a project in `uploads`, oldest first. One that could not be read is `None`.
    pub fn place(&self, uploads: &[Option<&Submission>]) -> Result<Placing> {
        let project = self.project()?.context("the assignment is in no project")?;
        placing::place(&project, uploads)
    }

    /// Where `uploads` hold other parts of a project that this assignment is in: the work for this
    /// part. Otherwise it is all taken for this one.
    pub fn pick(&self, uploads: &[Option<&Submission>]) -> Result<Option<Placed>> {
        let files = uploads.iter().flatten().map(|upload| upload.sources.len());
        if files.sum::<usize>() < 2 {
            return Ok(None);
        }
        let Some(project) = self.project()? else { return Ok(None) };
        let own = project.ids().iter().position(|id| *id == self.assignment.manifest.id);
        let programs = uploads.iter().flatten().flat_map(|upload| project.programs(upload));
        let Some(own) = own.filter(|_| programs.count() > 1) else { return Ok(None) };
        Ok(self.place(uploads)?.only(own))
    }

    /// A project that cannot be read is an error only for those whose work needs it.
    pub fn may_be_in_project(&self) -> bool {
        !matches!(self.project(), Ok(None))
    }

    fn project(&self) -> Result<Option<Arc<Project<'a>>>> {
        let mut known = self.project.lock().unwrap_or_else(PoisonError::into_inner);
        if known.is_none() {
            *known = Some(Project::of(self.toolchains, self.assignment)?.map(Arc::new));
        }
        Ok(known.clone().flatten())
    }
}

/// A project's options name requirements and runs as `PART/NAME`.
fn options_of_parts(project: &Assignment, options: &Options) -> Result<Vec<Options>> {
    options.check(project)?;
    if let Some(case) = &options.case {
        let is_in_part = project.part_ids().any(|id| of_part(id, case).is_some());
        let first = &project.parts[0].manifest.id;
        ensure!(is_in_part, "a project's runs are named after their part, such as {first}/{case}");
    }
    let own = |id| {
        let own = |name: &String| of_part(id, name).map(str::to_owned);
        Options {
            skip: options.skip.iter().filter_map(own).collect(),
            case: options.case.as_ref().and_then(own),
            exact: options.exact,
        }
    };
    Ok(project.part_ids().map(own).collect())
}
