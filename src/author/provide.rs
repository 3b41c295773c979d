//! The instructor's files that go with every program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{Array, DocumentMut, value};

use super::record::input_file;
use crate::assignment::{Assignment, PROVIDED};
use crate::files;
use crate::language::Language;
use crate::text::decode;

#[derive(clap::Args)]
pub struct Provision {
    /// A header, library, starter or data file of yours, which every program is given
    #[arg(long, value_name = "FILE")]
    provide: Vec<PathBuf>,
    /// A main program of yours, which is run against the student's functions or classes
    #[arg(long, value_name = "FILE")]
    pub driver: Option<PathBuf>,
}

impl Provision {
    /// Copies the files into `folder`, and returns the assignment with a manifest that names them.
    pub fn add_to(
        &self,
        assignment: &Assignment,
        folder: &Path,
        has_calls: bool,
    ) -> Result<Assignment> {
        let manifest = &assignment.manifest;
        let mut document: DocumentMut = assignment.manifest_text()?.parse()?;
        let copy = |path: &PathBuf| -> Result<String> {
            let (name, text) = input_file(path)?;
            let kept = folder.join(PROVIDED).join(&name);
            let is_named =
                manifest.provide.iter().chain(&manifest.driver).any(|known| *known == name);
            ensure!(
                !is_named || std::fs::read(&kept).is_ok_and(|bytes| decode(&bytes) == text),
                "the assignment has another {name} already. To change it, edit {} and accept the snapshots again.",
                kept.display()
            );
            files::write(&kept, text).map(|()| name)
        };
        let mut names = manifest.provide.clone();
        for name in self.provide.iter().map(copy) {
            names.extend(Some(name?).filter(|name| !names.contains(name)));
        }
        if names != manifest.provide {
            document["provide"] = value(Array::from_iter(names));
        }
        if let Some(driver) = &self.driver {
            let name = driver.file_name().unwrap_or_default().to_string_lossy();
            ensure!(
                manifest.driver.as_deref() == Some(&*name)
                    || assignment.whole_cases().next().is_none(),
                "the cases so far were recorded without this driver; choose another folder"
            );
            document["driver"] = value(copy(driver)?);
        }
        if has_calls || self.driver.is_some() {
            let sources = assignment
                .reference_source()?
                .map(|solution| solution.sources_in(&[]))
                .unwrap_or_default();
            let first =
                sources.iter().find(|source| source.language == Language::C).or(sources.first());
            let own = first.context("calls and a driver need the source of a solution")?.language;
            let driver = self.driver.as_ref().map(|path| Language::of(&path.to_string_lossy()));
            let language = driver.unwrap_or(Some(own)).filter(|language| language.takes(own));
            let language = language
                .with_context(|| format!("the driver must be in {own}, as the solution is"))?;
            if manifest.languages.is_empty() {
                document["languages"] =
                    value(Array::from_iter(serde_json::json!(language).as_str()));
            }
        }
        assignment.edited(document.to_string())
    }
}
