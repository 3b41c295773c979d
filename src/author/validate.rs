//! `labcheck validate`: tests the tests.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::samples::{self, LABELS, Sample};
use super::snapshots::Drift;
use super::{counted, mutants, reference};
use crate::assignment::{Assignment, Check};
use crate::build::{Outcome, Toolchains};
use crate::judge::{self, Options, Report, Status};
use crate::submission::Submission;
use crate::text::visible;

/// Which solution to mutate, and how far.
pub struct Mutation<'a> {
    pub solution: Option<&'a Path>,
    pub most: usize,
}

struct Validation<'a> {
    toolchains: &'a Toolchains,
    assignment: &'a Assignment,
    out: &'a mut dyn Write,
    sound: bool,
}

/// Returns whether everything held. Mutants that survive are listed for the author to judge.
pub fn run(assignment: &Assignment, mutation: &Mutation<'_>, out: &mut dyn Write) -> Result<bool> {
    let mut validation =
        Validation { toolchains: &Toolchains::open()?, assignment, out, sound: true };
    if validation.snapshots()? {
        validation.rubric()?;
        validation.reference()?;
        let samples = samples::of(assignment)?;
        let reports = validation.samples(&samples)?;
        validation.mutants(mutation, samples.iter().zip(&reports))?;
    }
    Ok(validation.sound)
}

fn has_full_marks(report: &Report) -> bool {
    report
        .requirements
        .iter()
        .all(|verdict| matches!(verdict.status, Status::Pass | Status::Manual))
}

impl Validation<'_> {
    fn step(&mut self, held: &str, broken: &str, problems: &[String]) -> Result<()> {
        self.sound &= problems.is_empty();
        match problems {
            [] => writeln!(self.out, "ok    {held}")?,
            _ => writeln!(self.out, "FAIL  {broken}\n{}", problems.join("\n"))?,
        }
        Ok(())
    }

    fn snapshots(&mut self) -> Result<bool> {
        let fresh = Drift::find(self.toolchains, self.assignment)?.is_empty();
        let advice = format!("  See how with `labcheck snapshot {}`.", self.assignment.operand());
        let problems = Vec::from_iter((!fresh).then_some(advice));
        self.step("The snapshots are fresh.", "The snapshots are stale.", &problems)?;
        Ok(fresh)
    }

    fn rubric(&mut self) -> Result<()> {
        let idle = self
            .assignment
            .manifest
            .requirements
            .iter()
            .filter_map(|own| self.assignment.compares_nothing(own));
        let problems: Vec<_> = idle
            .chain(self.assignment.warnings())
            .map(|why| visible(&format!("  {why}")))
            .collect();
        self.step(
            "Every requirement and setting has an effect.",
            "Something has no effect.",
            &problems,
        )
    }

    fn reference(&mut self) -> Result<()> {
        let report = reference::grade(self.toolchains, self.assignment)?;
        let problems = reference::shortfalls(&report, &[Status::Fail, Status::Review]);
        self.step("The reference earns full marks.", "The reference falls short.", &problems)
    }

    fn samples(&mut self, samples: &[Sample]) -> Result<Vec<Report>> {
        if samples.is_empty() {
            match self.assignment.folder {
                Some(_) => {
                    writeln!(self.out, "note  There are no samples; list some in {LABELS}.")?
                }
                None => writeln!(
                    self.out,
                    "note  Samples are not built in. To grade them, name the folder fixtures/{} of \
                     labcheck's source.",
                    self.assignment.manifest.id
                )?,
            }
            return Ok(Vec::new());
        }
        let reports = samples::grade(self.toolchains, self.assignment, samples)?;
        let held = format!("Every sample gets its label ({}).", counted(samples.len(), "sample"));
        self.step(
            &held,
            "Some samples do not get their labels.",
            &samples::mislabelled(samples, &reports),
        )?;

        let verdicts = || reports.iter().flat_map(|report| &report.requirements);
        let is_failed =
            |id: &str| verdicts().any(|verdict| verdict.id == id && verdict.status == Status::Fail);
        let untested: Vec<_> = (self.assignment.manifest.requirements.iter())
            .filter(|requirement| requirement.check != Check::Manual && !is_failed(&requirement.id))
            .map(|requirement| {
                format!("  {}: add a sample that breaks it to {LABELS}", requirement.id)
            })
            .collect();
        let held = "Every requirement is failed by some sample.";
        self.step(held, "Some requirements are failed by no sample.", &untested)?;
        Ok(reports)
    }

    /// The solution that was named, else the reference's source, else the plainest correct sample.
    fn solution<'s>(
        &self,
        named: Option<&Path>,
        graded: impl Iterator<Item = (&'s Sample, &'s Report)>,
    ) -> Result<Option<(String, Submission)>> {
        if let Some(path) = named {
            let solution = Submission::open(path, &self.assignment.manifest.limits)?;
            ensure!(!solution.sources.is_empty(), "{} holds no source to mutate", path.display());
            return Ok(Some((path.display().to_string(), solution)));
        }
        if let Some(own) = self.assignment.reference_source()?.filter(|own| !own.sources.is_empty())
        {
            return Ok(Some(("the reference".to_owned(), own)));
        }
        let correct = graded.filter(|(sample, report)| {
            sample.label.is_correct() && has_full_marks(report) && !report.files.is_empty()
        });
        let plainest = correct
            .map(|(sample, _)| sample)
            .min_by_key(|sample| !sample.label.name.starts_with("plain"));
        plainest
            .map(|sample| Ok((sample.label.name.clone(), sample.open(self.assignment)?)))
            .transpose()
    }

    /// `None` if it does not compile.
    fn grade(
        toolchains: &Toolchains,
        assignment: &Assignment,
        solution: &Submission,
    ) -> Result<Option<Report>> {
        let build = toolchains.build_for(assignment, solution, &[])?;
        let compiles = matches!(build.outcome, Outcome::Built(_));
        let judged =
            || judge::judge(assignment, build, &Options::default(), toolchains.confinement());
        let mut report = compiles.then(judged).transpose()?;
        report.iter_mut().for_each(|report| report.settle(&assignment.answers));
        Ok(report)
    }

    fn mutants<'s>(
        &mut self,
        mutation: &Mutation<'_>,
        graded: impl Iterator<Item = (&'s Sample, &'s Report)>,
    ) -> Result<()> {
        if mutation.most == 0 {
            return Ok(());
        }
        let Self { toolchains, assignment, .. } = *self;
        let Some((name, solution)) = self.solution(mutation.solution, graded)? else {
            writeln!(
                self.out,
                "note  There is no correct source to mutate; name one with --solution."
            )?;
            return Ok(());
        };
        if !Self::grade(toolchains, assignment, &solution)?
            .is_some_and(|report| has_full_marks(&report))
        {
            let advice = format!("  `labcheck check` shows why {name} does not.");
            return self.step(
                "",
                "Only a solution that earns full marks can be mutated.",
                &[advice],
            );
        }
        let all = mutants::all(&solution.sources);
        let count = all.len().min(mutation.most);
        let chosen: Vec<_> = (0..count).map(|index| &all[index * all.len() / count]).collect();
        let fate = |mutant: &&mutants::Mutant| {
            let mutated =
                Submission { sources: mutant.apply(&solution.sources), ..solution.clone() };
            let report = Self::grade(toolchains, assignment, &mutated)
                .with_context(|| format!("cannot grade the mutant at {}", mutant.description))?;
            Ok(report.map_or(Fate::Unbuilt, |report| Fate::of(&report)))
        };
        let bar = ProgressBar::new(count as u64);
        let fates: Result<Vec<_>> = chosen.par_iter().map(fate).inspect(|_| bar.inc(1)).collect();
        bar.finish_and_clear();
        let fates = fates?;

        let with = |wanted: Fate| -> Vec<String> {
            let found = chosen.iter().zip(&fates).filter(|(_, fate)| **fate == wanted);
            found.map(|(mutant, _)| format!("  {}", visible(&mutant.description))).collect()
        };
        let [unbuilt, caught, doubted, survived] =
            [Fate::Unbuilt, Fate::Caught, Fate::Doubted, Fate::Survived].map(with);
        let share = if count < all.len() { format!(" (of {})", all.len()) } else { String::new() };
        writeln!(
            self.out,
            "\n{}{share} of {name}: {} caught, {} asked about, {} missed, {} did not compile.",
            counted(count, "mutant"),
            caught.len(),
            doubted.len(),
            survived.len(),
            unbuilt.len(),
        )?;
        if !doubted.is_empty() {
            writeln!(self.out, "\nAsked about, or left for review:\n{}", doubted.join("\n"))?;
        }
        if !survived.is_empty() {
            let advice = "Where one is a real fault, add a case or a rule that catches it.";
            writeln!(
                self.out,
                "\nMissed: these still earn full marks. {advice}\n{}",
                survived.join("\n")
            )?;
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Unbuilt,
    Caught,
    Doubted,
    Survived,
}

impl Fate {
    fn of(report: &Report) -> Self {
        match (report.has_failure(), has_full_marks(report)) {
            (true, _) => Self::Caught,
            (false, false) => Self::Doubted,
            (false, true) => Self::Survived,
        }
    }
}
