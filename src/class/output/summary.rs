//! What the terminal says when a run is over.

use std::path::Path;

use anstyle::Style;
use anyhow::Result;

use super::todo::Group;
use super::{Overview, copies};
use crate::class::grading::policy::Policy;
use crate::class::grading::questions::Shared;
use crate::class::model::Lms;
use crate::class::model::{Manual, Results, Shard, Standing};
use crate::class::sheet::dates;
use crate::class::store::folder::{COPIES, FEEDBACK_ZIP, GRADES, IMPORT, INDEX, QUESTIONS};
use crate::report::html;
use crate::text::{shell_word, visible};

const MOST_LINES: usize = 10;
const MOST_NAMES: usize = 20;
pub const KEEPING_ANSWERS: &str = "Copy that file into the assignment's folder, and the answers hold \
    for self-checks and next term.";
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
        let groups = super::todo::groups(results, &[]);
        let errors = groups.iter().find(|group| group.students[0].0.status == Standing::Error);
        errors.into_iter().for_each(|group| summary.list(group));
        summary.line(&format!(
            "Shard {shard} is in {}. When all are done: labcheck merge SHARD... --out DIR",
            out.display()
        ));
        summary
    }

    pub(super) fn of_class(overview: &Overview, failed: bool) -> Result<Self> {
        let mut summary = Self::new(overview.results, failed);
        summary.line(&terms(overview.results, overview.policy).join(" · "));
        if !overview.changes.is_empty() {
            summary.heading(&format!("Moved since the last run ({})", overview.changes.len()));
            let changes = overview.changes.iter();
            summary.items(
                changes.map(|m| format!("{}: {} → {}: {}", m.student.label(), m.from, m.to, m.why)),
            );
        }
        if !overview.results.export_waits.is_empty() {
            summary.heading("Nothing is exported yet");
            summary.items(overview.results.export_waits.iter().cloned());
        }
        summary.questions(overview)?;
        for group in &overview.todo {
            summary.list(group);
            if !group.advice.is_empty() {
                summary.line(&format!("  → {}", group.advice));
            }
        }
        if !overview.copies.is_empty() {
            summary.heading(&format!("Possible copies ({})", overview.copies.len()));
            summary.items(overview.copies.iter().map(|group| {
                let labels = copies::programs(overview.judged, group).into_iter().map(|p| p.0);
                format!("{}: {}", names(labels), group.likeness())
            }));
            summary.line(&format!("  → They stand side by side in {COPIES}. No score is changed."));
        }
        if !overview.results.notices.is_empty() {
            summary.heading("Notices");
            summary.items(overview.results.notices.iter().cloned());
        }
        summary.text.push('\n');
        summary.next_steps(overview, overview.folder);
        Ok(summary)
    }

    fn questions(&mut self, overview: &Overview) -> Result<()> {
        if overview.questions.is_empty() {
            return Ok(());
        }
        self.heading(&format!("Open questions ({})", overview.questions.len()));
        for Shared { question, students } in overview.questions.iter().take(MOST_LINES) {
            let plural = if students.len() == 1 { "" } else { "s" };
            self.line(&format!(
                "  {} ({} student{plural}): {}",
                question.id,
                students.len(),
                question.text
            ));
            let Some(run) = overview.run(students[0], question.case.as_deref())? else { continue };
            self.line(&format!("    In {}'s run:", overview.results.students[students[0]].name));
            for row in html::evidence(&run, question.line).excerpt {
                let typed = row.typed.map(|typed| format!("«{typed}»")).unwrap_or_default();
                self.line(&format!(
                    "    {} {}{typed}",
                    if row.marked { ">" } else { "|" },
                    row.output
                ));
            }
        }
        self.items(rest(overview.questions.len(), MOST_LINES).into_iter());
        self.line(&format!("  → Answer `right` or `wrong` in {QUESTIONS}, or in `labcheck mark`."));
        self.line(&format!("    {KEEPING_ANSWERS}"));
        Ok(())
    }

    fn new(results: &Results, failed: bool) -> Self {
        let counts = counts(results);
        let is_failure = failed && counts.iter().all(|(status, _)| *status != Standing::Graded);
        let counts = counts.iter().map(|(status, count)| format!("{count} {status}"));
        let counts = counts.collect::<Vec<_>>().join(", ");
        let counts = if counts.is_empty() { "no students" } else { &counts };
        Self { text: format!("{BOLD}{}: {counts}{BOLD:#}\n", visible(&results.title)), is_failure }
    }

    fn next_steps(&mut self, overview: &Overview, out: &Path) {
        let path = |name| out.join(name).display().to_string();
        self.line(&format!("Report: {}", path(INDEX)));
        if let Some(exported) = overview.exported {
            let all = overview.results.students.len();
            self.line(&format!("Scores: {} ({exported} of {all} students)", path(IMPORT)));
        }
        self.line(&format!("Marks:  labcheck mark {}", shell_word(&out.to_string_lossy())));
        let is_waiting = overview.todo.iter().any(|group| group.is_blocking)
            || !overview.questions.is_empty()
            || !overview.results.export_waits.is_empty();
        self.line(&match overview.policy.roster().map(|roster| roster.lms) {
            _ if is_waiting => "Next:   only final scores are exported. Settle what waits above, \
                                and run `labcheck grade` again."
                .into(),
            None => format!("Next:   run again with --roster, to get {IMPORT} for your gradebook."),
            Some(_) if overview.exported.is_none() => {
                format!("Next:   see above why there is no {IMPORT}. The scores are in {GRADES}.")
            }
            Some(_) if overview.exported == Some(0) => {
                "Next:   see above why nobody has a score.".into()
            }
            Some(Lms::Plain) => format!("Next:   copy the scores from {IMPORT} to your gradebook."),
            Some(lms) if lms == overview.results.lms && lms != Lms::Blackboard => {
                format!("Next:   upload {IMPORT} and {FEEDBACK_ZIP} to {lms}.")
            }
            Some(lms) => format!("Next:   upload {IMPORT} to {lms}."),
        });
        let is_moodle = overview.policy.roster().is_some_and(|roster| roster.lms == Lms::Moodle);
        if is_moodle && overview.exported > Some(0) {
            self.line(&format!(
                "Moodle: upload {IMPORT} before {FEEDBACK_ZIP}. For any later import, tick “Allow \
                 updating records that have been modified more recently in Moodle than in the \
                 spreadsheet”, or Moodle skips those scores in silence."
            ));
        }
    }

    fn list(&mut self, group: &Group) {
        self.heading(&format!("{} ({})", group.title, group.students.len()));
        let (bare, detailed): (Vec<_>, Vec<_>) =
            group.students.iter().partition(|s| s.1.is_empty());
        self.items(
            detailed.iter().map(|(s, details)| format!("{}: {}", s.label(), details.join(" "))),
        );
        if !bare.is_empty() {
            self.line(&format!("  {}", names(bare.iter().map(|(student, _)| student.label()))));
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

fn names(all: impl ExactSizeIterator<Item = String>) -> String {
    let more = rest(all.len(), MOST_NAMES);
    all.take(MOST_NAMES).chain(more).collect::<Vec<_>>().join(", ")
}

fn rest(count: usize, shown: usize) -> Option<String> {
    (count > shown).then(|| format!("and {} more, in {INDEX}", count - shown))
}

/// How many students have each status that occurs.
pub fn counts(results: &Results) -> Vec<(Standing, usize)> {
    let count = |status| (status, results.students.iter().filter(|s| s.status == status).count());
    Standing::ALL.into_iter().map(count).filter(|(_, count)| *count > 0).collect()
}

/// The options in force, which may have been given long ago.
pub fn terms(results: &Results, policy: &Policy) -> Vec<String> {
    let (lms, settings) = (results.lms, &policy.settings);
    let download = match lms {
        Lms::Plain => "One entry a student".to_owned(),
        lms => format!("{lms} download"),
    };
    let due = match policy.due() {
        Some(due) => format!("due {}", dates::show(due)),
        None if lms == Lms::Canvas => "late as Canvas says".to_owned(),
        None if !settings.part_due.is_empty() => "no deadline for other parts".to_owned(),
        None => "no deadline".to_owned(),
    };
    let part_due = settings.part_due.iter();
    let part_due = part_due.map(|(part, due)| format!("{part} due {}", dates::show(&due.time)));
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
        Some(format!("marks from {}", results.marks_files.join(", "))),
    ];
    [download]
        .into_iter()
        .chain(part_due)
        .chain([due])
        .chain(others.into_iter().flatten())
        .collect()
}
