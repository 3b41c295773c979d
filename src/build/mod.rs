//! Turns a submission into a program.

use anyhow::Result;

use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{Confinement, Subject};
use crate::submission::Submission;

pub enum Outcome {
    /// Drop it on the thread that ran it.
    Built(Box<dyn Subject>),
    /// The student's error, shown once, at their own file and line.
    Failed(String),
    /// It needs another platform or a newer compiler, so it may well be right.
    Doubtful(String),
}

pub struct Build {
    pub outcome: Outcome,
    /// The files that make up the program; empty for an executable.
    pub sources: Vec<Source>,
    /// What was forgiven, in the student's terms.
    pub notes: Vec<String>,
    /// Compiler warnings that could explain a wrong result.
    pub warnings: Vec<String>,
    /// The compiler and its version.
    pub toolchain: String,
}

/// The compilers, the cache and the sandbox. One serves every thread.
pub struct Workshop {}

impl Workshop {
    /// Fails where programs cannot be run at all.
    pub fn open() -> Result<Self> {
        todo!()
    }

    pub fn confinement(&self) -> Confinement {
        todo!()
    }

    /// Builds the sources that are in one of `languages` (any, if empty). An error is labcheck's own.
    pub fn build(
        &self,
        submission: &Submission,
        languages: &[Language],
        limits: &Limits,
    ) -> Result<Build> {
        todo!()
    }

    /// A built-in reference, run and steered like any submission.
    pub fn builtin(&self, id: &str, limits: &Limits) -> Result<Build> {
        todo!()
    }
}
