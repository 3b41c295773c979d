//! The result of judging one submission. Its JSON is a contract.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::assignment::of_part;
use crate::run::Confinement;

pub const REPORT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// labcheck cannot tell.
    Review,
    /// The instructor scores it.
    Manual,
    /// Blocked by another failure, or a source rule with no source.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub id: String,
    pub status: Status,
    pub points: f64,
    pub max_points: f64,
    /// What went wrong, or why there is no verdict. Empty on a pass.
    pub message: String,
    pub rule: String,
    /// Its points are neither earned nor lost yet.
    pub open: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub appeared: Option<String>,
    /// The run that shows it: a name in the report's `runs`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    /// The place in that run's `screen`, as a line's `number`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Under `review`: what has to be answered to settle it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<Question>,
}

/// What labcheck cannot tell, put so that `right` clears the program and `wrong` fails it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// The same from run to run, and from student to student.
    pub id: String,
    pub text: String,
    /// What was seen: the verdict's message, if the answer is `wrong`.
    pub fault: String,
    /// The share of the points that the requirement earns even then.
    pub credit: f64,
    /// As in a verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub appeared: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Right,
    Wrong,
}

/// By the question's id.
pub type Answers = BTreeMap<String, Answer>;

impl Verdict {
    /// One that rests on no run, and has earned nothing.
    pub fn unjudged(id: &str, rule: &str, max_points: f64, status: Status, message: &str) -> Self {
        Self {
            id: id.to_owned(),
            status,
            points: 0.0,
            max_points,
            message: message.to_owned(),
            rule: rule.to_owned(),
            open: matches!(status, Status::Review | Status::Manual),
            notes: Vec::new(),
            expected: None,
            appeared: None,
            case: None,
            line: None,
            questions: Vec::new(),
        }
    }

    fn settle(&mut self, answers: &Answers) {
        if self.questions.is_empty() {
            return;
        }
        let answer = |question: &Question| answers.get(&question.id).copied();
        let wrong = self.questions.iter().filter(|asked| answer(asked) == Some(Answer::Wrong));
        let worst = wrong.min_by(|a, b| a.credit.total_cmp(&b.credit)).cloned();
        self.questions.retain(|asked| worst.is_none() && answer(asked).is_none());
        let shown = worst.as_ref().or(self.questions.first());
        (self.status, self.message, self.points) = match shown {
            None => (Status::Pass, String::new(), self.max_points),
            Some(open) if worst.is_none() => (Status::Review, open.fault.clone(), 0.0),
            Some(wrong) => {
                (Status::Fail, wrong.fault.clone(), hundredths(self.max_points * wrong.credit))
            }
        };
        self.open = self.status == Status::Review;
        self.expected = shown.and_then(|question| question.expected.clone());
        self.appeared = shown.and_then(|question| question.appeared.clone());
        self.case = shown.and_then(|question| question.case.clone());
        self.line = shown.and_then(|question| question.line);
    }
}

/// One line of a screen. Colour codes are gone; other control characters are not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScreenLine {
    /// From 1. A gap in the numbers is where a long screen was shortened.
    pub number: usize,
    pub output: String,
    /// What was typed at the end of this line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub typed: Option<String>,
}

/// A run that a verdict points to, that `--case` asked for, or the first one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownRun {
    pub name: String,
    pub hidden: bool,
    pub args: Vec<String>,
    pub typed: Vec<String>,
    /// The scripted draws; empty when the program kept its own randomness.
    pub draws: Vec<String>,
    /// Whether the program used any of them.
    pub took_draws: bool,
    /// How it ended, in plain words.
    pub ending: String,
    pub screen: Vec<ScreenLine>,
    /// The reference's screen in this case, or in the open case most like this run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<ScreenLine>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<ShownFile>,
}

/// A file that a run was given, or wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownFile {
    pub name: String,
    pub written: bool,
    /// Its first lines.
    pub text: String,
}

impl ShownFile {
    pub fn all(given: &BTreeMap<String, String>, written: &BTreeMap<String, String>) -> Vec<Self> {
        const MOST_LINES: usize = 20;
        let shown = |(name, text): (&String, &String), written| {
            let mut lines: Vec<_> =
                text.lines().take(MOST_LINES).map(|line| crate::text::clip(line, 200)).collect();
            let more = text.lines().count() - lines.len();
            lines.extend((more > 0).then(|| format!("… and {more} more")));
            Self { name: name.clone(), written, text: lines.join("\n") }
        };
        given
            .iter()
            .map(|file| shown(file, false))
            .chain(written.iter().map(|file| shown(file, true)))
            .collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub assignment: String,
    pub title: String,
    pub score: f64,
    pub max_score: f64,
    pub open_points: f64,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub requirements: Vec<Verdict>,
    /// Compiler warnings that may explain a failure.
    pub warnings: Vec<String>,
    pub runs: Vec<ShownRun>,
    /// The names of the source files that were judged.
    pub files: Vec<String>,
    /// How often the program was run.
    #[serde(default)]
    pub runs_made: usize,
    pub toolchain: String,
    pub sandbox: Confinement,
    /// Only a project has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Section>,
}

/// One part of a project. Its requirements, runs and files are those named `ID/...`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Section {
    pub id: String,
    pub title: String,
    /// Which work was taken for it, and why.
    pub chosen: String,
    pub score: f64,
    pub max_score: f64,
    pub open_points: f64,
}

impl Section {
    pub fn has(&self, verdict: &Verdict) -> bool {
        of_part(&self.id, &verdict.id).is_some()
    }
}

/// The points earned, the maximum, and the points still open.
fn totals<'a>(verdicts: impl Iterator<Item = &'a Verdict> + Clone) -> (f64, f64, f64) {
    let sum = |points: fn(&Verdict) -> f64| hundredths(verdicts.clone().map(points).sum());
    let open = sum(|verdict| if verdict.open { verdict.max_points } else { 0.0 });
    (sum(|verdict| verdict.points), sum(|verdict| verdict.max_points), open)
}

impl Report {
    /// One with no verdicts yet.
    pub fn blank(assignment: &str, title: &str, sandbox: Confinement) -> Self {
        Self {
            version: REPORT_VERSION,
            assignment: assignment.to_owned(),
            title: title.to_owned(),
            score: 0.0,
            max_score: 0.0,
            open_points: 0.0,
            is_final: false,
            requirements: Vec::new(),
            warnings: Vec::new(),
            runs: Vec::new(),
            files: Vec::new(),
            runs_made: 0,
            toolchain: String::new(),
            sandbox,
            parts: Vec::new(),
        }
    }

    /// Works out the totals from the verdicts.
    pub fn total(&mut self) {
        (self.score, self.max_score, self.open_points) = totals(self.requirements.iter());
        self.is_final = self.open_points == 0.0;
        for part in &mut self.parts {
            (part.score, part.max_score, part.open_points) =
                totals(self.requirements.iter().filter(|verdict| part.has(verdict)));
        }
    }

    /// Applies the instructor's answers. Questions without one stay open.
    pub fn settle(&mut self, answers: &Answers) {
        self.requirements.iter_mut().for_each(|verdict| verdict.settle(answers));
        self.total();
    }

    pub fn has_failure(&self) -> bool {
        self.requirements.iter().any(|verdict| verdict.status == Status::Fail)
    }
}

/// Rounds points as they are shown. Adding zero turns the -0 of an empty sum into 0.
pub fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
