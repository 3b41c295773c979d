//! Picks the attempt that counts for one student, and has it judged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};

use super::dates;
use super::deadline::{Deadline, Extension, Lateness};
use super::download::{Attempt, Download};
use super::folder::REPLACEMENTS;
use super::results::Standing;
use super::seating::Seat;
use crate::assignment::{Check, Manifest};
use crate::grader::Grader;
use crate::judge::{Report, Status};
use crate::language::Source;
use crate::submission::Submission;
use crate::text::file_name;

const MOST_NAMES: usize = 12;

/// All that is known of a student before the instructor's marks.
#[derive(Default, Serialize, Deserialize)]
pub struct Assessment {
    pub status: Standing,
    pub submitted: Option<String>,
    pub days_late: u32,
    pub replaced: bool,
    pub sources: Vec<Source>,
    pub report: Option<Report>,
    /// For the student.
    pub notes: Vec<String>,
    /// For the instructor.
    pub attention: Vec<String>,
    /// What the LMS knows this student's feedback by.
    pub upload_prefix: Option<String>,
    /// The error was labcheck's, not the submission's.
    pub is_own_failure: bool,
}

pub struct Assessor<'a> {
    pub download: &'a Download,
    pub replacements: Option<&'a Download>,
    pub grader: &'a Grader<'a>,
    pub manifest: &'a Manifest,
    pub deadline: Deadline,
    pub grades_late_work: bool,
}

impl Assessor<'_> {
    /// Whatever goes wrong becomes this student's `error`, and stops nobody else.
    pub fn assess(&self, seat: &Seat, extension: Option<&Extension>) -> Assessment {
        let mut found = Assessment::default();
        let done = catch_unwind(AssertUnwindSafe(|| self.fill(&mut found, seat, extension)));
        if let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("labcheck crashed on it"))) {
            found.status = Standing::Error;
            found.attention.insert(0, sentence(&format!("{error:#}")));
        }
        if let Some(doubt) = &seat.doubt {
            found.status = Standing::Unmatched;
            found.attention.insert(0, doubt.clone());
        }
        // One upload would show one student's marks to the whole team.
        found.upload_prefix.take_if(|_| seat.is_shared || seat.doubt.is_some());
        found
    }

    fn fill(&self, found: &mut Assessment, seat: &Seat, extra: Option<&Extension>) -> Result<()> {
        found.upload_prefix = seat.attempts.last().map(|attempt| attempt.prefix.clone());
        if let (Some(folder), Some(replacement)) = (self.replacements, &seat.replacement) {
            return self.fill_from_replacement(found, folder, replacement);
        }
        let counts = |attempt: &&Attempt| {
            self.grades_late_work || self.deadline.lateness(attempt, extra) == Lateness::OnTime
        };
        let (counting, late): (Vec<_>, Vec<_>) = seat.attempts.iter().partition(counts);
        if let Some((attempt, submission)) = self.last_with_source(found, &counting)? {
            self.record_attempt(found, attempt, &submission);
            self.record_lateness(found, self.deadline.lateness(attempt, extra));
            record_other_attempts(found, &counting, &late);
            let report = self.judge(found, &submission)?;
            return self.keep_best(found, submission, report, &counting);
        }
        match self.last_with_source(found, &late) {
            Ok(None) => return Ok(()),
            Ok(Some((attempt, submission))) => {
                self.record_attempt(found, attempt, &submission);
                found.days_late = self.deadline.lateness(attempt, extra).days();
                found.sources = submission.sources;
            }
            Err(error) => found.attention.push(sentence(&format!("{error:#}"))),
        }
        found.status = Standing::Late;
        found.notes.push("It came after the deadline, so it was not graded.".into());
        Ok(())
    }

    fn fill_from_replacement(
        &self,
        found: &mut Assessment,
        folder: &Download,
        replacement: &Attempt,
    ) -> Result<()> {
        found.replaced = true;
        let whose = || format!("the entry in {REPLACEMENTS}/ cannot be graded");
        let submission = folder.read(replacement, &self.manifest.limits).with_context(whose)?;
        if let Some(why) = self.why_no_source(&submission) {
            return Err(anyhow!(why).context(whose()));
        }
        found.notes.push("A replacement from your instructor was graded.".into());
        found.attention.extend(submission.notes.iter().map(|note| sentence(note)));
        let report = self.judge(found, &submission)?;
        self.keep_best(found, submission, report, &[])
    }

    /// An attempt that cannot be read is an error: the one before it may not be what they meant.
    fn last_with_source<'a>(
        &self,
        found: &mut Assessment,
        attempts: &[&'a Attempt],
    ) -> Result<Option<(&'a Attempt, Submission)>> {
        for attempt in attempts.iter().rev() {
            let submission = self.download.read(attempt, &self.manifest.limits)?;
            let Some(why) = self.why_no_source(&submission) else {
                return Ok(Some((attempt, submission)));
            };
            let when = self.deadline.sent_at(attempt).map(|at| format!(" on {}", dates::show(&at)));
            let note =
                format!("Nothing to grade in what was sent{}: {why}", when.unwrap_or_default());
            found.notes.push(sentence(&note));
        }
        Ok(None)
    }

    fn why_no_source(&self, submission: &Submission) -> Option<String> {
        submission.why_unusable(&self.manifest.languages).or_else(|| {
            submission.sources.is_empty().then(|| "it is an executable, with no source".into())
        })
    }

    fn record_attempt(&self, found: &mut Assessment, attempt: &Attempt, sent: &Submission) {
        // Any note so far is about a later attempt that held no source.
        found.attention.extend(found.notes.iter().cloned());
        found.attention.extend(sent.notes.iter().map(|note| sentence(note)));
        found.upload_prefix = Some(attempt.prefix.clone());
        if let Some(time) = self.deadline.sent_at(attempt) {
            found.submitted = Some(dates::stamp(&time));
            found.notes.insert(0, format!("Sent on {}.", dates::show(&time)));
        }
        if !sent.others.is_empty() {
            found.notes.push(format!("Also sent, and not graded: {}.", listed(&sent.others)));
        }
    }

    fn record_lateness(&self, found: &mut Assessment, lateness: Lateness) {
        found.days_late = lateness.days();
        if lateness == Lateness::Flagged {
            let note = "The LMS says late, but not by how much, so it counts as one day.";
            found.attention.push(note.into());
        }
    }

    fn judge(&self, found: &mut Assessment, submission: &Submission) -> Result<Report> {
        found.sources = submission.sources.clone();
        found.is_own_failure = true;
        let report = self.grader.grade(submission)?;
        found.is_own_failure = false;
        Ok(report)
    }

    /// A student may send a program's files one at a time, or send again only the one they mended.
    /// So when the last attempt does not build alone, it is tried on top of the others.
    fn keep_best(
        &self,
        found: &mut Assessment,
        last: Submission,
        mut report: Report,
        attempts: &[&Attempt],
    ) -> Result<()> {
        if attempts.len() > 1 && !self.builds(&report) {
            let all = attempts.iter().map(|a| self.download.read(a, &self.manifest.limits));
            let whole = overlay(all.flatten());
            if whole.sources.len() > last.sources.len() {
                let joined = self.judge(found, &whole)?;
                let is_used =
                    |s: &Source| joined.files.iter().any(|f| file_name(f) == file_name(&s.name));
                if self.builds(&joined) && last.sources.iter().all(is_used) {
                    report = joined;
                    let note = "The last attempt did not build alone, so the files that it lacks \
                                were taken from the other attempts.";
                    found.notes.push(note.into());
                    found.attention.push(note.into());
                } else {
                    found.sources = last.sources;
                }
            }
        }
        let unused = found.sources.iter().map(|source| source.name.clone());
        let unused: Vec<_> = unused.filter(|name| !report.files.contains(name)).collect();
        if !unused.is_empty() && !report.files.is_empty() {
            let note = format!("Graded {}, and not {}.", listed(&report.files), listed(&unused));
            found.notes.push(note.clone());
            found.attention.push(note);
        }
        if self.build_status(&report) == Some(Status::Fail) {
            found.attention.push(format!(
                "It does not compile, so it was never run. A mended copy can go in {REPLACEMENTS}/."
            ));
        }
        (found.status, found.report) = (Standing::Graded, Some(report));
        Ok(())
    }

    /// `None` where the rubric has no such requirement.
    fn build_status(&self, report: &Report) -> Option<Status> {
        let builds = self.manifest.requirements.iter().find(|r| r.check == Check::Builds)?;
        report.requirements.iter().find(|verdict| verdict.id == builds.id).map(|v| v.status)
    }

    fn builds(&self, report: &Report) -> bool {
        self.build_status(report).map_or(!report.runs.is_empty(), |status| status == Status::Pass)
    }
}

fn record_other_attempts(found: &mut Assessment, counting: &[&Attempt], late: &[&Attempt]) {
    if counting.len() > 1 {
        found.notes.push(format!("Of {} attempts, the last with source counts.", counting.len()));
        if counting.iter().any(|attempt| attempt.time.is_none()) {
            found.attention.push(format!(
                "Their attempts have no readable times, so the last by name was graded. \
                 To pick another, put it in {REPLACEMENTS}/."
            ));
        }
    }
    if !late.is_empty() {
        let note = "A later attempt came after the deadline, and was not graded.";
        found.notes.push(note.into());
        found.attention.push(note.into());
    }
}

/// A file that is sent again takes the old one's place, in whatever folder that was.
fn overlay(oldest_first: impl Iterator<Item = Submission>) -> Submission {
    let mut sources = Vec::<Source>::new();
    for new in oldest_first.flat_map(|submission| submission.sources) {
        match sources.iter_mut().find(|old| file_name(&old.name) == file_name(&new.name)) {
            Some(old) => old.text = new.text,
            None => sources.push(new),
        }
    }
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    Submission { sources, ..Submission::default() }
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMES) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

fn sentence(text: &str) -> String {
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    let is_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let first =
        if is_word && !text.starts_with("labcheck") { &first.to_uppercase() } else { first };
    format!("{first}{}.", rest.trim_end().trim_end_matches('.'))
}
