//! From a submission to its report: the one path that every command takes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail, ensure};

use crate::assignment::Assignment;
use crate::build::{Outcome, Workshop};
use crate::cache::{self, BUILD_STAMP};
use crate::judge::{self, Options, Report, Status};
use crate::language::Language;
use crate::run::{Plan, Subject, Transcript, Typist};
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
        self.grade_unless(submission, Arc::default())
    }

    /// Once `abandoned` is set, it ends with an error in place of its next run.
    pub fn grade_unless(
        &self,
        submission: &Submission,
        abandoned: Arc<AtomicBool>,
    ) -> Result<Report> {
        let manifest = &self.assignment.manifest;
        if let Some(why) = submission.why_unusable(&manifest.languages) {
            bail!(why);
        }
        let sources = submission.sources_in(&manifest.languages);
        let language = sources.first().map(|source| source.language);
        let toolchain = self.workshop.toolchain(language.unwrap_or(Language::Cpp))?;
        let key = cache::key("report", &[&self.fingerprint, &toolchain, &submission.fingerprint()]);
        self.workshop.remembered(&key, || {
            let mut build =
                self.workshop.build(submission, &manifest.languages, &manifest.limits)?;
            if let Outcome::Built(subject) = build.outcome {
                build.outcome = Outcome::Built(Box::new(Abandonable { subject, abandoned }));
            }
            let warnings = std::mem::take(&mut build.warnings);
            let mut report =
                judge::judge(self.assignment, build, &self.options, self.workshop.confinement())?;
            if !report.runs.is_empty() && self.has_failed_a_run(&report) {
                let closer = self.workshop.closer_warnings(&sources, &manifest.limits)?;
                report.warnings = closer.unwrap_or(warnings);
            }
            Ok(report)
        })
    }

    /// A warning beside a program that behaves would only be noise.
    fn has_failed_a_run(&self, report: &Report) -> bool {
        let mut by_running =
            self.assignment.manifest.requirements.iter().filter(|r| r.check.needs_runs());
        let failed = report.requirements.iter().filter(|verdict| verdict.status == Status::Fail);
        by_running.any(|rule| failed.clone().any(|verdict| verdict.id == rule.id))
    }
}

struct Abandonable {
    subject: Box<dyn Subject>,
    abandoned: Arc<AtomicBool>,
}

impl Subject for Abandonable {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        ensure!(!self.abandoned.load(Ordering::Relaxed), "the check was abandoned");
        self.subject.run(plan, typist)
    }
}
