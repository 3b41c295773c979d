//! The files that a new assignment takes from elsewhere.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::samples::{self, LABELS, Sample};
use crate::assignment::Assignment;
use crate::files::stays_inside;
use crate::language::Language;
use crate::limits::Limits;
use crate::submission::Submission;

/// By `/`-separated name in the new folder.
pub type Files = BTreeMap<String, Vec<u8>>;

/// An instructor's solution, as an assignment keeps it.
pub struct Solution {
    pub submission: Submission,
    /// What the manifest calls it.
    pub name: String,
    pub files: Files,
}

impl Solution {
    pub fn open(path: &Path) -> Result<Self> {
        let submission = Submission::open(path, &Limits::default())?;
        if let Some(why) = submission.why_unusable(&[]) {
            bail!("{} cannot be the reference: {why}", path.display());
        }
        let own_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let is_one_source = path.is_file() && Language::of(&own_name).is_some();
        let name = if is_one_source { own_name } else { "solution".to_owned() };
        let files = match (&submission.sources[..], &submission.executable) {
            _ if is_one_source => tree(path, &name)?,
            ([], Some(executable)) => Files::from([(name.clone(), executable.clone())]),
            (sources, _) => (sources.iter())
                .map(|source| (format!("{name}/{}", source.name), source.text.clone().into_bytes()))
                .chain(
                    submission
                        .data
                        .iter()
                        .map(|(file, text)| (format!("{name}/{file}"), text.clone().into_bytes())),
                )
                .collect(),
        };
        Ok(Self { submission, name, files })
    }
}

/// A file, or every file in a folder, as it would be named under `name`.
pub fn tree(path: &Path, name: &str) -> Result<Files> {
    let mut files = Files::new();
    for entry in WalkDir::new(path) {
        let entry = entry.with_context(|| format!("cannot read {}", path.display()))?;
        if entry.path().is_file() {
            let below = entry.path().strip_prefix(path)?.iter().map(|part| part.to_string_lossy());
            let parts: Vec<_> =
                [name.into()].into_iter().chain(below).filter(|part| !part.is_empty()).collect();
            let bytes = fs::read(entry.path())
                .with_context(|| format!("cannot read {}", entry.path().display()))?;
            files.insert(parts.join("/"), bytes);
        }
    }
    Ok(files)
}

/// An assignment's samples and their labels, those that it borrows from other folders too.
pub fn samples(assignment: &Assignment) -> Result<Files> {
    let (mut files, mut labels) = (Files::new(), Vec::new());
    for Sample { mut label, path } in samples::of(assignment)? {
        if !stays_inside(&label.name) {
            let own_name = path.file_name().unwrap_or_default().to_string_lossy();
            label.name = format!("borrowed-{}/{own_name}", labels.len() + 1);
        }
        files.extend(tree(&path, &format!("samples/{}", label.name.trim_end_matches('/')))?);
        labels.push(label);
    }
    if !labels.is_empty() {
        files.insert(LABELS.to_owned(), samples::render(&labels).into_bytes());
    }
    Ok(files)
}
