//! From a submission to its report: the one path that every command takes.

use anyhow::{Result, bail};

use crate::assignment::Assignment;
use crate::build::Workshop;
use crate::cache::{self, BUILD_STAMP};
use crate::judge::{self, Options, Report};
use crate::language::Language;
use crate::submission::Submission;

/// One assignment, ready to grade from any number of threads.
pub struct Grader<'a> {
    workshop: &'a Workshop,
    assignment: &'a Assignment,
    options: Options,
    /// Everything but the submission and its compiler that decides a report.
    fingerprint: String,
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
        let settings = serde_json::to_string(&(&options, workshop.confinement()))?;
        let fingerprint =
            cache::key("grader", &[&BUILD_STAMP, &assignment.fingerprint(), &settings]);
        Ok(Self { workshop, assignment, options, fingerprint })
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let manifest = &self.assignment.manifest;
        if let Some(why) = submission.why_unusable(&manifest.languages) {
            bail!(why);
        }
        let language = submission.sources_in(&manifest.languages).first().map(|s| s.language);
        let toolchain = self.workshop.toolchain(language.unwrap_or(Language::Cpp))?;
        let key = cache::key("report", &[&self.fingerprint, &toolchain, &submission.fingerprint()]);
        let cache = self.workshop.cache();
        if let Some(report) = cache.and_then(|cache| serde_json::from_slice(&cache.get(&key)?).ok())
        {
            return Ok(report);
        }
        let build = self.workshop.build(submission, &manifest.languages, &manifest.limits)?;
        let report =
            judge::judge(self.assignment, build, &self.options, self.workshop.confinement())?;
        if let Some(cache) = cache {
            cache.put(&key, serde_json::to_vec(&report)?);
        }
        Ok(report)
    }
}
