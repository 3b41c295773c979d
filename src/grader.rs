//! From a submission to its report: the one path that every command takes.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::{Result, bail, ensure};

use crate::assignment::{Assignment, Manifest};
use crate::build::{Outcome, Workshop};
use crate::cache::{self, BUILD_STAMP};
use crate::judge::{self, Options, Report, Status};
use crate::language::{Language, Source};
use crate::run::{Ending, Plan, Subject, Transcript, Typist};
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
        self.workshop.remembered(&key, || self.grade_afresh(submission, &sources, abandoned))
    }

    fn grade_afresh(
        &self,
        submission: &Submission,
        sources: &[Source],
        abandoned: Arc<AtomicBool>,
    ) -> Result<Report> {
        let Manifest { languages, limits, .. } = &self.assignment.manifest;
        let mut build = self.workshop.build(submission, languages, limits)?;
        let (on_limit, limit_met) = mpsc::channel();
        if let Outcome::Built(subject) = build.outcome {
            build.outcome = Outcome::Built(Box::new(Watched { subject, abandoned, on_limit }));
        } else {
            // The thread below waits for as long as a sender lives.
            drop(on_limit);
        }
        let warnings = std::mem::take(&mut build.warnings);
        let look_closer = || self.workshop.closer_warnings(sources, limits);
        thread::scope(|scope| {
            // A runaway is slow enough to judge without a second compile after it.
            let meanwhile = scope.spawn(move || limit_met.recv().ok().map(|()| look_closer()));
            let mut report =
                judge::judge(self.assignment, build, &self.options, self.workshop.confinement())?;
            let early = meanwhile.join().unwrap_or_else(|panic| resume_unwind(panic));
            if !report.runs.is_empty() && self.has_failed_a_run(&report) {
                report.warnings = early.unwrap_or_else(look_closer)?.unwrap_or(warnings);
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

struct Watched {
    subject: Box<dyn Subject>,
    abandoned: Arc<AtomicBool>,
    on_limit: mpsc::Sender<()>,
}

impl Subject for Watched {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        ensure!(!self.abandoned.load(Ordering::Relaxed), "the check was abandoned");
        let run = self.subject.run(plan, typist)?;
        if matches!(run.ending, Ending::Limit(_)) {
            // Only the first is listened for.
            self.on_limit.send(()).ok();
        }
        Ok(run)
    }
}
