//! From one program to its report.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::rc::Rc;
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail};

use crate::assignment::{Assignment, Check, Manifest};
use crate::build::{Outcome, Toolchains};
use crate::cache::{self, BUILD_STAMP};
use crate::cancel;
use crate::judge::{self, Options, Report, Status, Verdict, hundredths};
use crate::language::{Language, Source};
use crate::run::{Ending, Plan, Program, Transcript, Typist};
use crate::submission::Submission;

const UNIT: f64 = 1e6;

/// An assignment that is no project, ready to grade from any number of threads.
pub struct ProgramGrader<'a> {
    toolchains: &'a Toolchains,
    manifest: Manifest,
    /// With `UNIT` points for each requirement, so that a change of points needs no new run.
    unweighted: Assignment,
    options: Options,
    /// Everything but the submission and its compiler that decides a report.
    fingerprint: String,
}

impl<'a> ProgramGrader<'a> {
    /// Refuses stale snapshots and options that do not fit the assignment.
    pub fn new(
        toolchains: &'a Toolchains,
        assignment: &Assignment,
        options: Options,
    ) -> Result<Self> {
        assignment.ensure_fresh()?;
        assignment.ensure_decisive()?;
        options.check(assignment)?;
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
        Ok(Self {
            toolchains,
            manifest: assignment.manifest.clone(),
            unweighted,
            options,
            fingerprint,
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The report on a program that was not judged: its first requirement fails, and blocks the rest.
    pub fn absent(&self, why: &str) -> Report {
        let Manifest { id, title, requirements, .. } = &self.manifest;
        let mut report = Report::blank(id, title, self.toolchains.confinement());
        for own in requirements.iter().filter(|own| !self.options.skip.contains(&own.id)) {
            let status =
                if report.requirements.is_empty() { Status::Fail } else { Status::Skipped };
            report
                .requirements
                .push(Verdict::unjudged(&own.id, &own.rule, own.points, status, why));
        }
        report.total();
        report
    }

    /// `None` where the rubric has no such requirement.
    pub fn build_status(&self, report: &Report) -> Option<Status> {
        let builds = self.manifest.requirements.iter().find(|r| r.check == Check::Builds)?;
        report.requirements.iter().find(|verdict| verdict.id == builds.id).map(|v| v.status)
    }

    pub fn builds(&self, report: &Report) -> bool {
        self.build_status(report).map_or(!report.runs.is_empty(), |status| status == Status::Pass)
    }

    /// With every question open.
    pub fn grade(&self, submission: &Submission) -> Result<Report> {
        let manifest = &self.manifest;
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
        let Manifest { languages, limits, .. } = &self.manifest;
        let mut build = self.toolchains.build_for(&self.unweighted, submission, languages)?;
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
        let sources = if self.unweighted.replaces_main() || !self.unweighted.provided.is_empty() {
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
        let mut by_running = self.manifest.requirements.iter().filter(|r| r.check.needs_runs());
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
