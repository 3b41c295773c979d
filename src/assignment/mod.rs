//! An assignment: a folder of data, on disk or embedded.

mod manifest;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

pub use manifest::{Case, Check, Manifest, Reference, Requirement};

use crate::run::Transcript;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub manifest: Manifest,
    /// `None` for a built-in.
    pub folder: Option<PathBuf>,
    /// Lua files by name, its own over those that it extends.
    pub scripts: BTreeMap<String, String>,
    /// By case name.
    pub snapshots: BTreeMap<String, Transcript>,
}

impl Assignment {
    /// Loads a built-in id or a folder.
    pub fn load(name: &str) -> Result<Self> {
        todo!()
    }

    /// Refuses stale snapshots, naming the command that mends them.
    pub fn ensure_fresh(&self) -> Result<()> {
        todo!()
    }

    /// The assignment as a self-check sees it.
    pub fn without_hidden_cases(self) -> Self {
        todo!()
    }

    /// Changes whenever anything that grading reads does.
    pub fn fingerprint(&self) -> String {
        todo!()
    }

    /// The files of a folder that stands alone: the flattened manifest, scripts and snapshots.
    /// It holds no sample and no solution source, and names a source reference only if
    /// `manifest.reference` still does.
    pub fn standalone_files(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        todo!()
    }
}
