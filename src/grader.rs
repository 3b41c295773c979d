//! From a submission to its report: the one path that every command takes.

use anyhow::{Result, bail};

use crate::assignment::Assignment;
use crate::build::Workshop;
use crate::judge::{self, Options, Report};
use crate::submission::Submission;

/// One assignment, ready to grade from any number of threads.
pub struct Grader<'a> {
    workshop: &'a Workshop,
    assignment: &'a Assignment,
    options: Options,
}

impl<'a> Grader<'a> {
    /// Refuses stale snapshots and options that do not fit the assignment.
    pub fn new(
        workshop: &'a Workshop,
        assignment: &'a Assignment,
        options: Options,
    ) -> Result<Self> {
        assignment.ensure_fresh()?;
        options.check(assignment)?;
        Ok(Self { workshop, assignment, options })
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let manifest = &self.assignment.manifest;
        if let Some(why) = submission.why_unusable(&manifest.languages) {
            bail!(why);
        }
        let build = self.workshop.build(submission, &manifest.languages, &manifest.limits)?;
        judge::judge(self.assignment, build, &self.options, self.workshop.confinement())
    }
}
