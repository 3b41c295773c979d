//! What the terminal says when a run is over.

use std::path::Path;

use anstyle::Style;

use super::Outcome;
use super::agenda::Group;
use crate::class::dates;
use crate::class::download::Lms;
use crate::class::folder::{FEEDBACK_ZIP, IMPORT, INDEX};
use crate::class::policy::{Manual, Policy};
use crate::class::results::{Results, Standing, Student};
use crate::class::shard::Shard;
use crate::text::visible;

const MOST_LINES: usize = 10;
const MOST_NAMES: usize = 20;
const BOLD: Style = Style::new().bold();

pub struct Summary {
    /// It carries colour codes, so print it through `anstream`.
    pub text: String,
    /// labcheck itself failed on everything that it tried to grade.
    pub is_failure: bool,
}

impl Summary {
    pub(in crate::class) fn of_shard(
        results: &Results,
        shard: Shard,
        out: &Path,
        failed: bool,
    ) -> Self {
        let mut summary = Self::new(results, failed);
        let groups = super::agenda::groups(results);
        let errors = groups.iter().find(|group| group.students[0].0.status == Standing::Error);
        errors.into_iter().for_each(|group| summary.list(group));
        summary.line(&format!(
            "Shard {shard} is in {}. When all are done: labcheck merge SHARD... --out DIR",
            out.display()
        ));
        summary
    }

    pub(super) fn of_class(outcome: &Outcome, out: &Path, failed: bool) -> Self {
        let mut summary = Self::new(outcome.results, failed);
        summary.line(&terms(outcome.results.lms, outcome.policy).join(" · "));
        if !outcome.moves.is_empty() {
            summary.heading(&format!("Moved since the last run ({})", outcome.moves.len()));
            let moves = outcome.moves.iter();
            summary.items(
                moves.map(|m| format!("{}: {} → {}: {}", label(m.student), m.from, m.to, m.why)),
            );
        }
        for group in &outcome.agenda {
            summary.list(group);
            if !group.advice.is_empty() {
                summary.line(&format!("  → {}", group.advice));
            }
        }
        if !outcome.results.notices.is_empty() {
            summary.heading("Notices");
            summary.items(outcome.results.notices.iter().cloned());
        }
        summary.text.push('\n');
        summary.next_steps(outcome, out);
        summary
    }

    fn new(results: &Results, failed: bool) -> Self {
        let counts = counts(results);
        let is_failure = failed && counts.iter().all(|(status, _)| *status != Standing::Graded);
        let counts = counts.iter().map(|(status, count)| format!("{count} {status}"));
        let counts = counts.collect::<Vec<_>>().join(", ");
        let counts = if counts.is_empty() { "no students" } else { &counts };
        Self { text: format!("{BOLD}{}: {counts}{BOLD:#}\n", visible(&results.title)), is_failure }
    }

    fn next_steps(&mut self, outcome: &Outcome, out: &Path) {
        let path = |name| out.join(name).display().to_string();
        self.line(&format!("Report: {}", path(INDEX)));
        if let Some(exported) = outcome.exported {
            let all = outcome.results.students.len();
            self.line(&format!("Scores: {} ({exported} of {all} students)", path(IMPORT)));
        }
        let is_waiting = outcome.agenda.iter().any(|group| group.is_blocking);
        self.line(&match outcome.policy.roster().map(|roster| roster.lms) {
            _ if is_waiting => "Next:   only final scores are exported. Settle what waits above, \
                                and run `labcheck grade` again."
                .into(),
            None => format!("Next:   run again with --roster, to get {IMPORT} for your gradebook."),
            Some(_) if outcome.exported == Some(0) => {
                "Next:   see above why nobody has a score.".into()
            }
            Some(Lms::Plain) => format!("Next:   copy the scores from {IMPORT} to your gradebook."),
            Some(lms) if lms == outcome.results.lms && lms != Lms::Blackboard => {
                format!("Next:   upload {IMPORT} and {FEEDBACK_ZIP} to {lms}.")
            }
            Some(lms) => format!("Next:   upload {IMPORT} to {lms}."),
        });
    }

    fn list(&mut self, group: &Group) {
        self.heading(&format!("{} ({})", group.title, group.students.len()));
        let (bare, detailed): (Vec<_>, Vec<_>) =
            group.students.iter().partition(|s| s.1.is_empty());
        self.items(
            detailed.iter().map(|(s, details)| format!("{}: {}", label(s), details.join(" "))),
        );
        if !bare.is_empty() {
            let names = bare.iter().take(MOST_NAMES).map(|(student, _)| student.name.clone());
            let more = rest(bare.len(), MOST_NAMES);
            self.line(&format!("  {}", names.chain(more).collect::<Vec<_>>().join(", ")));
        }
    }

    fn items(&mut self, items: impl ExactSizeIterator<Item = String>) {
        let more = rest(items.len(), MOST_LINES);
        for item in items.take(MOST_LINES).chain(more) {
            self.line(&format!("  {}", item.replace('\n', "\n    ")));
        }
    }

    fn heading(&mut self, text: &str) {
        self.text += &format!("\n{BOLD}{}{BOLD:#}\n", visible(text));
    }

    fn line(&mut self, text: &str) {
        self.text += &format!("{}\n", visible(text));
    }
}

fn rest(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("and {} more, in {INDEX}", count - shown))
}

fn label(student: &Student) -> String {
    let Student { name, id, .. } = student;
    if name == id { name.clone() } else { format!("{name} ({id})") }
}

/// How many students have each status that occurs.
pub fn counts(results: &Results) -> Vec<(Standing, usize)> {
    let count = |status| (status, results.students.iter().filter(|s| s.status == status).count());
    Standing::ALL.into_iter().map(count).filter(|(_, count)| *count > 0).collect()
}

/// The options in force, which may have been given long ago.
pub fn terms(lms: Lms, policy: &Policy) -> Vec<String> {
    let settings = &policy.settings;
    let download = match lms {
        Lms::Plain => "One entry a student".to_owned(),
        lms => format!("{lms} download"),
    };
    let due = match policy.due() {
        Some(due) => format!("due {}", dates::show(due)),
        None if lms == Lms::Canvas => "late as Canvas says".to_owned(),
        None => "no deadline".to_owned(),
    };
    let column = policy.gradebook.as_ref().map(|gradebook| &gradebook.column).and_then(|column| {
        column.maximum.map(|maximum| format!("{} out of {maximum}", column.item))
    });
    let others = [
        settings.lms_zone.as_ref().map(|zone| format!("LMS times in {zone}")),
        settings.late_penalty.map(|penalty| format!("{penalty} off a day")),
        settings.manual.map(|manual| match manual {
            Manual::Full => "manual items at full marks".to_owned(),
            Manual::Omit => "manual items left out".to_owned(),
        }),
        (!settings.skip.is_empty()).then(|| format!("without {}", settings.skip.join(", "))),
        column,
    ];
    [download, due].into_iter().chain(others.into_iter().flatten()).collect()
}
