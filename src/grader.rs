//! From a submission to its report: the one path that every command takes.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::rc::Rc;
use std::sync::{Once, mpsc};
use std::thread;

use anyhow::{Result, bail};

use crate::assignment::{Assignment, Manifest};
use crate::build::{Outcome, Toolchains};
use crate::cache::{self, BUILD_STAMP};
use crate::cancel;
use crate::judge::{self, Options, Report, Status, hundredths};
use crate::language::{Language, Source};
use crate::run::{Ending, Plan, Program, Transcript, Typist};
use crate::submission::Submission;
use crate::text::visible;

const UNIT: f64 = 1e6;

/// One assignment, ready to grade from any number of threads.
pub struct Grader<'a> {
    toolchains: &'a Toolchains,
    assignment: &'a Assignment,
    /// With `UNIT` points for each requirement, so that a change of points needs no new run.
    unweighted: Assignment,
    options: Options,
    /// Everything but the submission and its compiler that decides a report.
    fingerprint: String,
}

impl<'a> Grader<'a> {
    /// Refuses stale snapshots and options that do not fit the assignment.
    pub fn new(
        toolchains: &'a Toolchains,
        assignment: &'a Assignment,
        options: Options,
    ) -> Result<Self> {
        assignment.ensure_fresh()?;
        assignment.ensure_decisive()?;
        options.check(assignment)?;
        // A server makes a grader for every upload.
        static WARNED: Once = Once::new();
        WARNED.call_once(|| {
            assignment.warnings().iter().for_each(|why| eprintln!("warning: {}", visible(why)))
        });
        let mut unweighted = assignment.clone();
        unweighted
            .manifest
            .requirements
            .iter_mut()
            .for_each(|requirement| requirement.points = UNIT);
        unweighted.model.iter_mut().for_each(|model| model.offered.clear());
        let settings = serde_json::to_string(&(&options, toolchains.confinement()))?;
        let fingerprint =
            cache::key("grader", &[&BUILD_STAMP, &unweighted.fingerprint(), &settings]);
        Ok(Self { toolchains, assignment, unweighted, options, fingerprint })
    }

    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let mut report = self.grade_unsettled(submission)?;
        report.settle(&self.assignment.answers);
        Ok(report)
    }

    /// With every question open, even those that the assignment has an answer to.
    pub fn grade_unsettled(&self, submission: &Submission) -> Result<Report> {
        let manifest = &self.assignment.manifest;
        if let Some(why) = submission.why_unusable(&manifest.languages) {
            bail!(why);
        }
        let sources = submission.sources_in(&manifest.languages);
        let language = sources.first().map(|source| source.language);
        let toolchain = self.toolchains.version(language.unwrap_or(Language::Cpp))?;
        let key = cache::key("report", &[&self.fingerprint, &toolchain, &submission.fingerprint()]);
        let mut report =
            self.toolchains.remembered(&key, || self.grade_afresh(submission, &sources))?;
        for verdict in &mut report.requirements {
            if let Some(own) = manifest.requirements.iter().find(|own| own.id == verdict.id) {
                (verdict.points, verdict.max_points) =
                    (hundredths(own.points * (verdict.points / UNIT)), own.points);
            }
        }
        report.total();
        Ok(report)
    }

    fn grade_afresh(&self, submission: &Submission, sources: &[Source]) -> Result<Report> {
        let Manifest { languages, limits, .. } = &self.assignment.manifest;
        let mut build = self.toolchains.build_for(self.assignment, submission, languages)?;
        let (on_limit, limit_met) = mpsc::channel();
        let runs_made = Rc::new(Cell::new(0));
        if let Outcome::Built(program) = build.outcome {
            build.outcome = Outcome::Built(Box::new(Watched {
                program,
                on_limit,
                runs_made: runs_made.clone(),
            }));
        } else {
            // The thread below waits for as long as a sender lives.
            drop(on_limit);
        }
        let warnings = build.warnings.clone();
        // The closer look is at a program by itself.
        let sources = if self.assignment.replaces_main() || !self.assignment.provided.is_empty() {
            &[]
        } else {
            sources
        };
        let look_closer = || self.toolchains.closer_warnings(sources, limits);
        thread::scope(|scope| {
            // A runaway is slow enough to judge without a second compile after it.
            let meanwhile = scope
                .spawn(cancel::inherited(move || limit_met.recv().ok().map(|()| look_closer())));
            let mut report = judge::judge(
                &self.unweighted,
                build,
                &self.options,
                self.toolchains.confinement(),
            )?;
            report.runs_made = runs_made.get();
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
    program: Box<dyn Program>,
    on_limit: mpsc::Sender<()>,
    runs_made: Rc<Cell<usize>>,
}

impl Program for Watched {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        self.runs_made.set(self.runs_made.get() + 1);
        let run = self.program.run(plan, typist)?;
        if matches!(run.ending, Ending::Limit(_)) {
            // Only the first is listened for.
            self.on_limit.send(()).ok();
        }
        Ok(run)
    }
}
