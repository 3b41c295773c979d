//! Picks the attempt at one program that counts, and has it judged.

use anyhow::{Result, anyhow};

use super::deadline::{Deadline, Extension, Lateness};
use crate::class::lms::download::{Attempt, Download};
use crate::class::model::{Amount, Assessment, Standing};
use crate::class::sheet::dates;
use crate::class::store::folder::REPLACEMENTS;
use crate::class::store::versioned;
use crate::grader::{Choice, ProgramGrader};
use crate::judge::{Answers, Report, Status};
use crate::language::Source;
use crate::report::points;
use crate::submission::Submission;
use crate::text::file_name;

const MOST_NAMES: usize = 12;

/// The terms on which one student's attempts at an assignment, or at one part of a project, count.
pub struct Attempts<'a> {
    pub download: &'a Download,
    pub grader: &'a ProgramGrader<'a>,
    pub deadline: Deadline,
    pub extension: Option<Extension>,
    pub late_penalty: Option<Amount>,
    /// Those kept with the assignment. Reports are stored without them, to be overruled.
    pub answers: Answers,
}

#[derive(Clone, Copy)]
pub struct Upload<'a> {
    pub attempt: &'a Attempt,
    /// The one of its programs that is for this part. Without it, all that was sent is.
    pub choice: Option<&'a Choice>,
}

impl Attempts<'_> {
    /// `uploads` are oldest first. `marked` is the fingerprint of one that has marks.
    pub fn fill(
        &self,
        found: &mut Assessment,
        uploads: &[Upload],
        marked: Option<&str>,
    ) -> Result<()> {
        let is_on_time = |upload: &Upload| self.lateness(upload) == Lateness::OnTime;
        let (on_time, late): (Vec<_>, Vec<_>) = uploads.iter().copied().partition(is_on_time);
        let Some(penalty) = self.late_penalty else {
            return self.fill_from_attempts(found, &on_time, &late);
        };
        self.fill_from_attempts(found, uploads, &[])?;
        if found.days_late > 0 && !on_time.is_empty() {
            let mut early = Assessment::default();
            match self.fill_from_attempts(&mut early, &on_time, &[]) {
                Ok(()) => keep_better(found, early, penalty, &self.answers, marked),
                Err(error) if early.is_own_failure => return Err(error),
                Err(error) => found
                    .attention
                    .push(sentence(&format!("their attempt on time cannot be read: {error:#}"))),
            }
        }
        Ok(())
    }

    pub fn record_extension(&self, found: &mut Assessment) {
        let own = self.extension.as_ref().and_then(|extension| self.deadline.extended(extension));
        let Some(own) = own.as_ref().map(dates::show) else { return };
        found.notes.push(format!("Your deadline, with the extension: {own}."));
        if found.days_late > 0 {
            found.attention.push(format!("Late even for their own deadline, {own}."));
        }
    }

    /// Judges the instructor's `mended` copy of the sources in their place.
    pub fn judge_mend(&self, found: &mut Assessment, mended: Vec<Source>) -> Result<()> {
        let original = std::mem::take(&mut found.sources);
        let data = found.data.clone();
        let work = Submission { sources: mended, data, ..Submission::default() };
        let report = self.judge(found, &work);
        found.mended = std::mem::replace(&mut found.sources, original);
        found.report = Some(report?);
        found.notes.push("Your instructor mended your program, and graded that. The change is shown above your source.".into());
        Ok(())
    }

    pub fn record_failed_build(&self, found: &mut Assessment) {
        let status = found.report.as_ref().and_then(|report| self.grader.build_status(report));
        if status == Some(Status::Fail) {
            found.attention.push(format!(
                "It does not compile, so it was never run. Mend it in `labcheck mark`, or put a \
                 mended copy in {REPLACEMENTS}/."
            ));
        }
    }

    fn lateness(&self, upload: &Upload) -> Lateness {
        self.deadline.lateness(upload.attempt, self.extension.as_ref())
    }

    fn read(&self, upload: &Upload) -> Result<Submission> {
        match upload.choice {
            Some(choice) => Ok(choice.work.clone()),
            None => self.download.read(upload.attempt, &self.grader.manifest().limits),
        }
    }

    /// Judges the last of `counting` that has source. With none, the last of `late` is only kept.
    fn fill_from_attempts(
        &self,
        found: &mut Assessment,
        counting: &[Upload],
        late: &[Upload],
    ) -> Result<()> {
        if let Some((attempt, submission)) = self.last_with_source(found, counting)? {
            self.record_attempt(found, attempt, &submission);
            self.record_lateness(found, self.lateness(attempt));
            record_other_attempts(found, counting, late);
            let report = self.judge(found, &submission)?;
            return self.keep_what_builds(found, submission, report, counting);
        }
        match self.last_with_source(found, late) {
            Ok(None) => return Ok(()),
            Ok(Some((attempt, submission))) => {
                self.record_attempt(found, attempt, &submission);
                found.days_late = self.lateness(attempt).days();
                found.sources = submission.sources;
            }
            Err(error) => found.attention.push(sentence(&format!("{error:#}"))),
        }
        found.status = Standing::Late;
        found.notes.push("It came after the deadline, so it was not graded.".into());
        Ok(())
    }

    pub fn fill_from_replacement(
        &self,
        found: &mut Assessment,
        submission: Submission,
    ) -> Result<()> {
        found.replaced = true;
        if let Some(why) = self.why_no_source(&submission) {
            return Err(anyhow!(why).context(unusable_replacement()));
        }
        found.notes.push("A replacement from your instructor was graded.".into());
        found.attention.extend(submission.notes.iter().map(|note| sentence(note)));
        let report = self.judge(found, &submission)?;
        self.keep_what_builds(found, submission, report, &[])
    }

    /// An attempt that cannot be read is an error: the one before it may not be what they meant.
    fn last_with_source<'a>(
        &self,
        found: &mut Assessment,
        attempts: &'a [Upload<'a>],
    ) -> Result<Option<(&'a Upload<'a>, Submission)>> {
        for upload in attempts.iter().rev() {
            let submission = self.read(upload)?;
            let Some(why) = self.why_no_source(&submission) else {
                return Ok(Some((upload, submission)));
            };
            let when =
                self.deadline.sent_at(upload.attempt).map(|at| format!(" on {}", dates::show(&at)));
            let note =
                format!("Nothing to grade in what was sent{}: {why}", when.unwrap_or_default());
            found.notes.push(sentence(&note));
        }
        Ok(None)
    }

    fn why_no_source(&self, submission: &Submission) -> Option<String> {
        submission.why_no_source(&self.grader.manifest().languages)
    }

    fn record_attempt(&self, found: &mut Assessment, upload: &Upload, sent: &Submission) {
        let Upload { attempt, choice } = upload;
        // Any note so far is about a later attempt that held no source.
        found.attention.extend(found.notes.iter().cloned());
        found.attention.extend(sent.notes.iter().map(|note| sentence(note)));
        found.upload_prefix = Some(attempt.prefix.clone());
        if let Some(time) = self.deadline.sent_at(attempt) {
            found.submitted = Some(dates::stamp(&time));
            found.notes.insert(0, format!("Sent on {}.", dates::show(&time)));
        }
        if let Some(choice) = choice {
            found.notes.insert(0, choice.sentence());
            found.attention.extend((!choice.is_sure()).then(|| choice.sentence()));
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
        found.data = submission.data.clone();
        found.is_own_failure = true;
        let report = self.grader.grade(submission)?;
        found.is_own_failure = false;
        Ok(report)
    }

    /// A student may send a program's files one at a time, or send again only the one they mended.
    /// So when the last attempt does not build alone, it is tried on top of the others.
    fn keep_what_builds(
        &self,
        found: &mut Assessment,
        last: Submission,
        mut report: Report,
        attempts: &[Upload],
    ) -> Result<()> {
        if attempts.len() > 1 && !self.grader.builds(&report) {
            let all = attempts.iter().map(|a| self.read(a));
            let whole = overlay(all.flatten());
            if whole.sources.len() > last.sources.len() {
                let joined = self.judge(found, &whole)?;
                let is_used =
                    |s: &Source| joined.files.iter().any(|f| file_name(f) == file_name(&s.name));
                if self.grader.builds(&joined) && last.sources.iter().all(is_used) {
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
        (found.status, found.report) = (Standing::Graded, Some(report));
        Ok(())
    }
}

/// Of a `late` attempt less its penalty and an `early` one on time, the better counts, unless the
/// other has been `marked` by hand.
fn keep_better(
    late: &mut Assessment,
    early: Assessment,
    penalty: Amount,
    answers: &Answers,
    marked: Option<&str>,
) {
    let (Some(mut of_late), Some(mut of_early)) = (late.report.clone(), early.report.clone())
    else {
        return;
    };
    of_late.settle(answers);
    of_early.settle(answers);
    let late_score = (of_late.score - penalty.cost(late.days_late, of_late.max_score)).max(0.0);
    let is_early_better = of_early.score >= late_score;
    let is_marked =
        |work: &Assessment| versioned::fingerprint_of(&work.sources).as_deref() == marked;
    let keeps_early =
        if is_marked(&early) == is_marked(late) { is_early_better } else { is_marked(&early) };
    let scores = format!(
        "By automatic points, the attempt on time earns {}, and the late one {} after its penalty.",
        points(of_early.score),
        points(late_score)
    );
    let loser = if keeps_early { of_late } else { of_early };
    let has_doubts = loser.requirements.iter().any(|verdict| verdict.status == Status::Review);
    if keeps_early {
        *late = early;
    }
    let which = if keeps_early { "The one on time counts" } else { "The late one counts" };
    late.notes.push(format!("{scores} {which}."));
    if keeps_early != is_early_better {
        late.attention.push(format!("{scores} {which}, since it has marks."));
    } else if has_doubts {
        late.attention.push(format!("{scores} {which}, though the other has points left open."));
    }
}

fn record_other_attempts(found: &mut Assessment, counting: &[Upload], late: &[Upload]) {
    if counting.len() > 1 {
        found.notes.push(format!("Of {} attempts, the last with source counts.", counting.len()));
        if counting.iter().any(|upload| upload.attempt.time.is_none()) {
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
    let mut data = std::collections::BTreeMap::new();
    for new in oldest_first.flat_map(|submission| {
        data.extend(submission.data);
        submission.sources
    }) {
        match sources.iter_mut().find(|old| file_name(&old.name) == file_name(&new.name)) {
            Some(old) => old.text = new.text,
            None => sources.push(new),
        }
    }
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    Submission { sources, data, ..Submission::default() }
}

pub fn unusable_replacement() -> String {
    format!("the entry in {REPLACEMENTS}/ cannot be graded")
}

pub fn listed(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMES) {
        Some((shown, rest @ [_, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

pub fn sentence(text: &str) -> String {
    let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    let is_word = text.split(' ').next().is_some_and(|word| word.chars().all(char::is_alphabetic));
    let first =
        if is_word && !text.starts_with("labcheck") { &first.to_uppercase() } else { first };
    format!("{first}{}.", rest.trim_end().trim_end_matches('.'))
}
