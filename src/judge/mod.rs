//! Transcripts and source in, verdicts out.

mod verdict;

use anyhow::Result;

pub use verdict::{Report, ScreenLine, ShownRun, Status, Verdict, hundredths};

use crate::assignment::Assignment;
use crate::build::Build;
use crate::run::Confinement;

#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Options {
    /// Requirements to drop from the rubric.
    pub skip: Vec<String>,
    /// Add `transcript`, a strict match with the snapshots.
    pub exact: bool,
    /// Show this run in full.
    pub case: Option<String>,
}

impl Options {
    /// Refuses a `skip` that names no requirement.
    pub fn check(&self, assignment: &Assignment) -> Result<()> {
        todo!()
    }
}

/// An error is labcheck's own or the assignment's, and never a grade.
pub fn judge(
    assignment: &Assignment,
    build: Build,
    options: &Options,
    sandbox: Confinement,
) -> Result<Report> {
    todo!()
}
