//! The result of judging one submission. Its JSON is a contract.

use serde::{Deserialize, Serialize};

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
    pub toolchain: String,
    pub sandbox: Confinement,
}

impl Report {
    /// Works out the totals from the verdicts.
    pub fn total(&mut self) {
        let sum =
            |points: fn(&Verdict) -> f64| hundredths(self.requirements.iter().map(points).sum());
        self.score = sum(|verdict| verdict.points);
        self.max_score = sum(|verdict| verdict.max_points);
        self.open_points = sum(|verdict| if verdict.open { verdict.max_points } else { 0.0 });
        self.is_final = self.open_points == 0.0;
    }

    pub fn has_failure(&self) -> bool {
        self.requirements.iter().any(|verdict| verdict.status == Status::Fail)
    }
}

/// Rounds points as they are shown. Adding zero turns the -0 of an empty sum into 0.
pub fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
