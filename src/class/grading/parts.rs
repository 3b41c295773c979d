//! A project: each part is assessed as an assignment is, and the assessments are joined.

use anyhow::{Result, anyhow, ensure};
use itertools::Itertools;

use super::assess::{Assessor, uploads};
use super::attempts::{Attempts, listed, sentence, unusable_replacement};
use super::marks::Marking;
use crate::assignment::{in_part, of_part};
use crate::class::matching::StudentWork;
use crate::class::model::{Assessment, Standing};
use crate::grader::{Choice, NO_PROGRAM, PartReport, Placed, Placing, Unchecked};
use crate::language::Source;
use crate::submission::Submission;

/// The folder for the programs that count for no part. No part's id begins so.
const UNUSED: &str = "_unused";

/// One student's work on one part.
struct Part<'a> {
    attempts: Attempts<'a>,
    placed: Placed,
    found: Assessment,
}

impl Assessor<'_> {
    pub(super) fn fill_project(
        &self,
        whole: &mut Assessment,
        student: &StudentWork,
        marking: &Marking,
    ) -> Result<()> {
        let replacements = match self.replacement(whole, student)? {
            Some(replacement) => self.place_replacement(whole, &replacement)?,
            None => Vec::new(),
        };
        let Some(Placing { parts: placed, unused }) = self.place_uploads(whole, student)? else {
            return Ok(());
        };
        let (mut parts, mut replacements) = (Vec::new(), replacements.into_iter());
        for (grader, placed) in self.grader.labs.iter().zip(placed) {
            let attempts = self.attempts(grader, student, marking);
            let mut part = Part { attempts, placed, found: Assessment::default() };
            let filled = part.fill(student, replacements.next().flatten());
            whole.is_own_failure = part.found.is_own_failure;
            filled?;
            parts.push(part);
        }
        whole.status = standing(&parts);
        whole.sources = parts.iter().flat_map(Part::sources).collect();
        if !unused.is_empty() {
            record_unused(whole, &unused, parts.iter().any(|part| part.placed.doubt.is_some()));
        }
        if let Some(mended) = self.mend(whole, marking)? {
            parts.iter_mut().try_for_each(|part| part.judge_mend(&mended))?;
            whole.mended = mended;
        }
        let reports = parts.into_iter().map(|part| part.add_to(whole)).collect_vec();
        if whole.status == Standing::Graded {
            whole.report = Some(self.grader.join(reports));
        } else {
            let told = |part: &PartReport| format!("{}: {}", part.report.assignment, part.chosen);
            whole.notes.extend(reports.iter().map(told));
        }
        Ok(())
    }

    /// For each part, the work that stands in for it, if any.
    fn place_replacement(
        &self,
        whole: &mut Assessment,
        replacement: &Submission,
    ) -> Result<Vec<Option<Choice>>> {
        let placing = self.place(whole, &[Some(replacement)])?;
        let parts = placing.parts.into_iter().map(|mut part| part.programs.pop()).collect_vec();
        let none = || anyhow!("it holds no program for any part").context(unusable_replacement());
        ensure!(parts.iter().any(Option::is_some), none());
        Ok(parts)
    }

    /// `None` if there is nothing to grade.
    fn place_uploads(
        &self,
        whole: &mut Assessment,
        student: &StudentWork,
    ) -> Result<Option<Placing>> {
        let read = self.read_all(student);
        let mut has_source = whole.replaced;
        for (upload, number) in read.iter().zip(1..) {
            let why = match upload {
                Ok(upload) => upload.why_no_source(&self.assignment.manifest.languages),
                Err(error) => Some(format!("{error:#}")),
            };
            has_source |= why.is_none();
            let note =
                why.map(|why| sentence(&format!("Nothing to grade in upload {number}: {why}")));
            whole.notes.extend(note);
        }
        if !has_source {
            return read.into_iter().find_map(Result::err).map_or(Ok(None), Err);
        }
        whole.attention.extend(whole.notes.iter().cloned());
        self.place(whole, &read.iter().map(|upload| upload.as_ref().ok()).collect_vec()).map(Some)
    }

    fn place(&self, whole: &mut Assessment, uploads: &[Option<&Submission>]) -> Result<Placing> {
        let placing = self.grader.place(uploads);
        whole.is_own_failure = placing.as_ref().is_err_and(|error| !error.is::<Unchecked>());
        placing
    }
}

fn standing(parts: &[Part]) -> Standing {
    let has = |status| parts.iter().any(|part| part.found.status == status);
    if has(Standing::Graded) {
        Standing::Graded
    } else if has(Standing::Late) {
        Standing::Late
    } else {
        Standing::Missing
    }
}

/// With a doubt, the instructor needs to see them.
fn record_unused(whole: &mut Assessment, unused: &[Choice], has_doubt: bool) {
    let names = unused.iter().map(|choice| choice.name.clone()).collect_vec();
    let note = format!("Not taken for any part: {}.", listed(&names));
    whole.notes.push(note.clone());
    whole.attention.push(note);
    for (choice, number) in unused.iter().zip(1..).filter(|_| has_doubt) {
        whole.sources.extend(under(&format!("{UNUSED}-{number}"), &choice.work.sources));
    }
}

fn under(folder: &str, sources: &[Source]) -> Vec<Source> {
    let moved = |own: &Source| Source { name: in_part(folder, &own.name), ..own.clone() };
    sources.iter().map(moved).collect()
}

impl Part<'_> {
    fn id(&self) -> &str {
        &self.attempts.grader.manifest().id
    }

    fn sources(&self) -> Vec<Source> {
        under(self.id(), &self.found.sources)
    }

    fn fill(&mut self, student: &StudentWork, replacement: Option<Choice>) -> Result<()> {
        if let Some(choice) = replacement {
            self.placed = Placed::default();
            return self.attempts.fill_from_replacement(&mut self.found, choice.work);
        }
        self.attempts.fill(&mut self.found, &uploads(student, Some(&self.placed)), None)?;
        if self.found.status != Standing::Missing {
            self.attempts.record_extension(&mut self.found);
        }
        Ok(())
    }

    /// `mended` is the whole project's sources.
    fn judge_mend(&mut self, mended: &[Source]) -> Result<()> {
        let own = |source: &Source| {
            Some(Source { name: of_part(self.id(), &source.name)?.to_owned(), ..source.clone() })
        };
        let own = mended.iter().filter_map(own).collect_vec();
        if own == self.found.sources || self.found.report.is_none() {
            return Ok(());
        }
        self.attempts.judge_mend(&mut self.found, own)
    }

    /// Adds to `whole` all but the report, which it gives.
    fn add_to(mut self, whole: &mut Assessment) -> PartReport {
        self.attempts.record_failed_build(&mut self.found);
        let id = self.id().to_owned();
        let Assessment { status, report, days_late, submitted, mut notes, mut attention, .. } =
            self.found;
        let why = match status {
            Standing::Late => "This part came after its deadline, so it was not graded.",
            _ => NO_PROGRAM,
        };
        if report.is_none() && whole.status == Standing::Graded {
            attention.push(why.to_owned());
        }
        notes.extend((status == Standing::Missing).then(|| why.to_owned()));
        whole.attention.extend(attention.iter().map(|note| format!("{id}: {note}")));
        if status == whole.status {
            whole.days_late = whole.days_late.max(days_late);
            whole.submitted = whole.submitted.take().max(submitted);
            whole.late_parts.extend((days_late > 0).then_some((id, days_late)));
        }
        let mut report = report.unwrap_or_else(|| self.attempts.grader.absent(why));
        if status != Standing::Late {
            self.placed.leave_open(&mut report);
        }
        PartReport { report, chosen: notes.join(" ") }
    }
}
