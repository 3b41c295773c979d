//! From all that one student sent to their assessment.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::attempts::{Attempts, Upload, sentence, unusable_replacement};
use super::marks::Marking;
use super::policy::Policy;
use super::{copies, mends};
use crate::assignment::{Assignment, of_part};
use crate::build::Toolchains;
use crate::cache::{self, BUILD_STAMP};
use crate::class::lms::download::{Attempt, Download};
use crate::class::matching::StudentWork;
use crate::class::model::{Assessment, Basis, Standing};
use crate::class::store::versioned;
use crate::grader::{Grader, Placed, ProgramGrader};
use crate::language::Source;
use crate::submission::Submission;

pub struct Assessor<'a> {
    pub download: &'a Download,
    pub replacements: Option<&'a Download>,
    pub assignment: &'a Assignment,
    pub grader: &'a Grader<'a>,
    pub policy: &'a Policy,
    pub toolchains: &'a Toolchains,
    /// The results folder.
    pub folder: &'a Path,
}

pub fn basis(student: &StudentWork, marking: &Marking) -> Basis {
    let attempts = student.attempts.iter().chain(&student.replacement);
    let attempts: Vec<_> = attempts.map(Attempt::listing).collect();
    let attempts = versioned::fingerprint(&(attempts, &student.doubt, student.is_shared));
    Basis { attempts, marks: marking.basis() }
}

impl Assessor<'_> {
    /// Whatever goes wrong becomes this student's `error`, and stops nobody else. `shown` is the
    /// fingerprint of the attempt that counted in the last run.
    pub fn assess(
        &self,
        student: &StudentWork,
        marking: &Marking,
        shown: Option<&str>,
    ) -> Assessment {
        let mut found = Assessment::default();
        let done =
            catch_unwind(AssertUnwindSafe(|| self.fill(&mut found, student, marking, shown)));
        if let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("labcheck crashed on it"))) {
            (found.status, found.report) = (Standing::Error, None);
            found.attention.insert(0, sentence(&format!("{error:#}")));
        }
        if !found.replaced {
            found.attention.extend(student.attention.iter().cloned());
        }
        if let Some(doubt) = &student.doubt {
            found.status = Standing::Unmatched;
            found.attention.insert(0, doubt.clone());
        }
        // One upload would show one student's marks to the whole team.
        found.upload_prefix.take_if(|_| student.is_shared || student.doubt.is_some());
        Assessment {
            fingerprint: versioned::fingerprint_of(&found.sources),
            senders: student.senders.clone(),
            could_be: student.could_be.clone(),
            basis: basis(student, marking),
            ..found
        }
    }

    fn fill(
        &self,
        found: &mut Assessment,
        student: &StudentWork,
        marking: &Marking,
        shown: Option<&str>,
    ) -> Result<()> {
        found.upload_prefix = student.attempts.last().map(|attempt| attempt.prefix.clone());
        match self.assignment.is_project() {
            true => self.fill_project(found, student, marking)?,
            false => {
                self.fill_lab(found, student, marking, shown.filter(|_| marking.is_marked()))?
            }
        }
        found.data.clear();
        if let Some(fingerprint) = versioned::fingerprint_of(&found.sources) {
            let key = cache::key("shape", &[&BUILD_STAMP, &fingerprint]);
            found.shape = self.toolchains.remembered(&key, || Ok(copies::shape(&found.sources)))?;
        }
        Ok(())
    }

    fn fill_lab(
        &self,
        found: &mut Assessment,
        student: &StudentWork,
        marking: &Marking,
        marked: Option<&str>,
    ) -> Result<()> {
        let attempts = self.attempts(&self.grader.labs[0], student, marking);
        let mut picked = None;
        if let Some(whole) = self.replacement(found, student)? {
            let own = self.grader.pick(&[Some(&whole)])?;
            let own = own.and_then(|mut own| own.programs.pop());
            attempts.fill_from_replacement(found, own.map_or(whole, |own| own.work))?;
        } else {
            picked = self.pick(student)?;
            attempts.fill(found, &uploads(student, picked.as_ref()), marked)?;
        }
        attempts.record_extension(found);
        if let Some(mended) = self.mend(found, marking)? {
            attempts.judge_mend(found, mended)?;
        }
        attempts.record_failed_build(found);
        match (picked, &mut found.report) {
            (Some(picked), Some(report)) => picked.leave_open(report),
            (Some(picked), None) if picked.programs.is_empty() => {
                found.notes.push("What was sent is other parts of the project.".into());
            }
            _ => {}
        }
        Ok(())
    }

    /// This part's work, where they sent other parts of its project too.
    fn pick(&self, student: &StudentWork) -> Result<Option<Placed>> {
        if !self.grader.may_be_in_project() {
            return Ok(None);
        }
        let read = self.read_all(student);
        let read: Vec<_> = read.iter().map(|upload| upload.as_ref().ok()).collect();
        self.grader.pick(&read)
    }

    pub(super) fn read_all(&self, student: &StudentWork) -> Vec<Result<Submission>> {
        let limits = &self.assignment.manifest.limits;
        student.attempts.iter().map(|attempt| self.download.read_all(attempt, limits)).collect()
    }

    pub(super) fn replacement(
        &self,
        found: &mut Assessment,
        student: &StudentWork,
    ) -> Result<Option<Submission>> {
        let Some((folder, entry)) = self.replacements.zip(student.replacement.as_ref()) else {
            return Ok(None);
        };
        found.replaced = true;
        folder
            .read(entry, &self.assignment.manifest.limits)
            .with_context(unusable_replacement)
            .map(Some)
    }

    /// The instructor's mend of `found.sources`, if anything was graded.
    pub(super) fn mend(
        &self,
        found: &mut Assessment,
        marking: &Marking,
    ) -> Result<Option<Vec<Source>>> {
        let Some(name) = marking.mend.as_ref().filter(|_| found.status == Standing::Graded) else {
            return Ok(None);
        };
        found.fingerprint = versioned::fingerprint_of(&found.sources);
        let mended = mends::read(self.folder, name, found)?;
        if mended.is_none() {
            let note = "Their mend was made on another attempt, so it is not used. Check any deduction for it.";
            found.attention.push(note.into());
        }
        Ok(mended)
    }

    pub(super) fn attempts<'b>(
        &'b self,
        grader: &'b ProgramGrader,
        student: &StudentWork,
        marking: &Marking,
    ) -> Attempts<'b> {
        let (id, settings) = (&grader.manifest().id, &self.policy.settings);
        let deadline = self.policy.deadline(id);
        let mut attempts = Attempts {
            download: self.download,
            grader,
            extension: deadline.longest(marking.extension.as_ref(), student.own_due),
            deadline,
            late_penalty: settings.late_penalty,
            answers: self.assignment.answers.clone(),
        };
        if self.assignment.is_project() {
            let kept = self.assignment.manifest.requirements.iter();
            let whole =
                kept.filter(|own| !settings.skip.contains(&own.id)).map(|own| own.points).sum();
            attempts.late_penalty = settings.late_penalty.map(|penalty| penalty.as_share(whole));
            let own = |(name, answer): (String, _)| Some((of_part(id, &name)?.to_owned(), answer));
            attempts.answers = attempts.answers.into_iter().filter_map(own).collect();
        }
        attempts
    }
}

/// The student's attempts at one part, or else all of them.
pub(super) fn uploads<'a>(student: &'a StudentWork, part: Option<&'a Placed>) -> Vec<Upload<'a>> {
    let Some(part) = part else {
        return student.attempts.iter().map(|attempt| Upload { attempt, choice: None }).collect();
    };
    let choices = part.programs.iter();
    choices
        .map(|own| Upload { attempt: &student.attempts[own.upload], choice: Some(own) })
        .collect()
}
