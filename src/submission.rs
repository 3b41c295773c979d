//! What a student handed in.

use std::path::Path;

use anyhow::Result;

use crate::language::{Language, Source};
use crate::limits::Limits;

/// A student's files, with zips opened and IDE litter set aside.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// Source files of any language, sorted by name.
    pub sources: Vec<Source>,
    /// A Linux executable. Used only when there is no source.
    pub executable: Option<Vec<u8>>,
    /// The names of everything else that was sent.
    pub others: Vec<String>,
    /// What was left unread, and why.
    pub notes: Vec<String>,
}

impl Submission {
    /// Reads an executable, a source file, a folder or a zip.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self> {
        todo!()
    }

    /// Takes files by their `/`-separated names; zips among them are opened. An error names the
    /// limit passed, or the zip that is damaged.
    pub fn from_files(files: Vec<(String, Vec<u8>)>, limits: &Limits) -> Result<Self> {
        todo!()
    }

    /// Why there is nothing here to grade in one of `languages` (any, if empty), naming what was
    /// sent instead; `None` when there is.
    pub fn why_unusable(&self, languages: &[Language]) -> Option<String> {
        todo!()
    }

    /// Changes whenever anything that grading reads does.
    pub fn fingerprint(&self) -> String {
        todo!()
    }
}
