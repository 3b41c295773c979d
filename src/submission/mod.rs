//! What a student handed in.

mod data;
mod gather;
mod kind;
mod part_names;
mod programs;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use crate::cache;
use crate::language::{Language, Source};
use crate::limits::Limits;
pub use gather::Gatherer;
pub use programs::SentProgram;

/// A student's files, with zips opened and IDE litter set aside.
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// Source files of any language, sorted by name.
    pub sources: Vec<Source>,
    /// A Linux executable. Used only when there is no source.
    pub executable: Option<Vec<u8>>,
    /// The text files that the source may open, by name.
    pub data: BTreeMap<String, String>,
    /// The names of everything else that was sent.
    pub others: Vec<String>,
    /// What was left unread, and why.
    pub notes: Vec<String>,
    /// One of the others is a program for Windows, macOS or the JVM.
    pub has_foreign_program: bool,
    pub origins: Vec<programs::Origin>,
}

impl Submission {
    /// Reads an executable, a source file, a folder or a zip.
    pub fn open(path: &Path, limits: &Limits) -> Result<Self> {
        let mut gatherer = Gatherer::new(limits);
        gatherer.add_path(path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(gatherer.finish())
    }

    /// Takes files by their `/`-separated names; zips among them are opened. An error names the
    /// limit passed, or the zip that is damaged.
    pub fn from_files(files: Vec<(String, Vec<u8>)>, limits: &Limits) -> Result<Self> {
        let mut gatherer = Gatherer::new(limits);
        for (name, bytes) in files {
            gatherer.add(&name, &mut bytes.as_slice(), 0)?;
        }
        Ok(gatherer.finish())
    }

    /// The sources to build: of those in `languages` (any, if empty), the language with most text.
    pub fn sources_in(&self, languages: &[Language]) -> Vec<Source> {
        let akin =
            |language: Language| self.sources.iter().filter(move |s| language.takes(s.language));
        let allowed =
            |found: &Language| languages.is_empty() || languages.iter().any(|l| l.takes(*found));
        let found = self.sources.iter().map(|source| source.language).filter(allowed);
        let most =
            found.max_by_key(|language| akin(*language).map(|s| s.text.len()).sum::<usize>());
        most.into_iter().flat_map(akin).cloned().collect()
    }

    /// Why there is nothing here to grade in one of `languages` (any, if empty), naming what was
    /// sent instead; `None` when there is.
    pub fn why_unusable(&self, languages: &[Language]) -> Option<String> {
        const MOST_NAMES: usize = 8;
        if self.executable.is_some() || !self.sources_in(languages).is_empty() {
            return None;
        }
        let wanted: Vec<String> = match languages {
            [] => vec!["C, C++, Java or Python source".to_owned()],
            _ => languages.iter().map(|l| format!("{l} source (.{})", l.extension())).collect(),
        };
        let sent = self.sources.iter().map(|source| &source.name).chain(&self.others);
        let mut sent: Vec<String> = sent.cloned().collect();
        if sent.len() > MOST_NAMES {
            let more = sent.split_off(MOST_NAMES).len();
            sent.push(format!("and {more} more"));
        }
        let mut why = match sent.is_empty() {
            true => format!("there is no {} here, and no other file", wanted.join(" or ")),
            false => format!("there is no {} here, only {}", wanted.join(" or "), sent.join(", ")),
        };
        if self.has_foreign_program {
            why += ". A program built for Windows, macOS or Java cannot be checked: give the source instead";
        }
        for note in self.notes.iter().take(MOST_NAMES) {
            why += &format!(". {}", note.trim_end_matches('.'));
        }
        Some(why)
    }

    /// The same, where an executable will not do.
    pub fn why_no_source(&self, languages: &[Language]) -> Option<String> {
        self.why_unusable(languages).or_else(|| {
            self.sources.is_empty().then(|| "it is an executable, with no source".into())
        })
    }

    /// Changes whenever anything that grading reads does.
    pub fn fingerprint(&self) -> String {
        let executable = self.executable.as_ref().map(|bytes| blake3::hash(bytes).to_string());
        let mut parts = vec![executable.as_deref().unwrap_or("")];
        parts
            .extend(self.sources.iter().flat_map(|s| [&*s.name, s.language.extension(), &*s.text]));
        parts.extend(self.data.iter().flat_map(|(name, text)| [&**name, &**text]));
        parts.extend(self.notes.iter().map(String::as_str));
        cache::key("submission", &parts)
    }
}
