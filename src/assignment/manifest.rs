//! `assignment.toml`, after `extends` is applied. The comments here become the JSON schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::limits::Limits;
use crate::reference::Draw;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The version of this format and of the script API: 1.
    pub version: u32,
    pub id: String,
    pub title: String,
    /// A few sentences for `show`.
    #[serde(default)]
    pub summary: String,
    /// The languages that students may use; any, if empty.
    #[serde(default)]
    pub languages: Vec<Language>,
    /// A student's bundle has none.
    pub reference: Option<Reference>,
    /// The Lua file that judges the requirements whose `check` is `script`.
    pub script: Option<String>,
    #[serde(default)]
    pub limits: Limits,
    /// Free-form data for the script, such as its vocabulary.
    #[serde(default)]
    pub settings: serde_json::Map<String, serde_json::Value>,
    #[serde(default, rename = "requirement")]
    pub requirements: Vec<Requirement>,
    #[serde(default, rename = "case")]
    pub cases: Vec<Case>,
}

/// The solution that snapshots are made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Reference {
    /// One of labcheck's own, by id.
    Builtin(String),
    /// A source file or folder inside the assignment's folder.
    Source(String),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    /// The rule in the handout's terms, as students read it.
    pub rule: String,
    pub points: f64,
    pub check: Check,
}

/// Who or what judges a requirement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    /// It compiles.
    Builds,
    /// Every run ends by itself, without a crash.
    Finishes,
    /// The instructor scores it.
    Manual,
    /// The script's `judge_runs` decides.
    Script,
    /// The script's `judge_source` decides.
    SourceScript,
    /// The output matches the snapshots; spacing, letter case and punctuation are forgiven.
    Transcript,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// The lines to type, one for each read.
    #[serde(default)]
    pub input: Vec<String>,
    /// What the random calls return: K/N is the point K/N between 0 and 1.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub draws: Vec<Draw>,
    /// Counts in `grade`, and is left out of self-checks.
    #[serde(default)]
    pub hidden: bool,
    /// Text files laid out in the program's folder, by name.
    #[serde(default)]
    pub files: BTreeMap<String, String>,
    /// Files that the program must write.
    #[serde(default)]
    pub output_files: Vec<String>,
}
