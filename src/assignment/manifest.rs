//! `assignment.toml`. The comments here become the JSON schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::limits::Limits;
use crate::reference::Draw;

pub const VERSION: u32 = 1;

/// A labcheck assignment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The version of this format and of the script API: 1.
    pub version: u32,
    /// An assignment to build on: a folder, relative to this one, or a built-in id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    /// Inherited cases to leave out, by name; `*` stands for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop_cases: Vec<String>,
    /// Inherited requirements to leave out, by id; `*` stands for all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drop_requirements: Vec<String>,
    /// A short name of letters, digits, `-` and `_`.
    pub id: String,
    /// The heading of its reports.
    pub title: String,
    /// A few sentences for `show`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary: String,
    /// The languages that students may use; any, if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub languages: Vec<Language>,
    /// A student's bundle has none.
    pub reference: Option<Reference>,
    /// The Lua file that judges the requirements whose `check` is `script`.
    pub script: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
    /// Free-form data for the script, such as its vocabulary.
    #[serde(default, skip_serializing_if = "is_default")]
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
    /// Its name in reports and in `--skip`.
    pub id: String,
    /// The rule in the handout's terms, as students read it.
    pub rule: String,
    pub points: f64,
    pub check: Check,
    /// For a check that compares runs: the cases to use; all, if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cases: Vec<String>,
    /// For `transcript` and `files`: punctuation and other symbols count too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub symbols: bool,
    /// For `words`: the phrases to find, in place of the reference's words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub words: Vec<String>,
    /// For `words`, `numbers` and `table`: only the reference's lines that hold this text count.
    pub lines_with: Option<String>,
    /// For `numbers` and `table`: how far off a value may be. If left out, it must round to the
    /// reference's.
    pub tolerance: Option<f64>,
    /// For `source`: a tree-sitter query for each language.
    #[serde(default, skip_serializing_if = "is_default")]
    pub query: BTreeMap<Language, String>,
    /// For `source`: the fewest matches that pass; 1 if neither bound is given.
    pub at_least: Option<usize>,
    /// For `source`: the most matches that pass.
    pub at_most: Option<usize>,
}

impl Requirement {
    pub fn new(id: &str, rule: &str, points: f64, check: Check) -> Self {
        Self {
            id: id.to_owned(),
            rule: rule.to_owned(),
            points,
            check,
            cases: Vec::new(),
            symbols: false,
            words: Vec::new(),
            lines_with: None,
            tolerance: None,
            query: BTreeMap::new(),
            at_least: None,
            at_most: None,
        }
    }

    pub fn uses(&self, case: &Case) -> bool {
        (self.cases.is_empty() || self.cases.contains(&case.name))
            && (self.check != Check::Files || !case.output_files.is_empty())
    }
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
    /// The output matches the snapshots character for character.
    Exact,
    /// The reference's words appear in order; anything may stand between them.
    Words,
    /// The reference's numbers appear in order; the wording is free.
    Numbers,
    /// The reference's rows of numbers appear, one a line; the layout is free.
    Table,
    /// The cases' `output_files` match the reference's.
    Files,
    /// A tree-sitter query matches the source.
    Source,
}

impl Check {
    pub fn reads_source(self) -> bool {
        matches!(self, Self::SourceScript | Self::Source)
    }

    /// Whether it sets the program's runs beside the snapshots, with no script.
    pub fn compares(self) -> bool {
        use Check::{Exact, Files, Numbers, Table, Transcript, Words};
        matches!(self, Transcript | Exact | Words | Numbers | Table | Files)
    }

    pub fn needs_runs(self) -> bool {
        self.compares() || matches!(self, Self::Finishes | Self::Script)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Letters, digits, `-` and `_`. Its snapshot is `snapshots/NAME.txt`.
    pub name: String,
    /// The program's command-line arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// The lines to type, one for each read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Vec<String>,
    /// What the random calls return: K/N is the point K/N between 0 and 1.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Vec<String>")]
    pub draws: Vec<Draw>,
    /// Counts in `grade`, and is left out of self-checks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Text files laid out in the program's folder, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: BTreeMap<String, String>,
    /// Files that the program must write.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output_files: Vec<String>,
}

/// The JSON schema of one manifest, for editors.
pub fn schema() -> String {
    let mut schema = schemars::schema_for!(Manifest).to_value();
    // A manifest that extends another gives only what differs.
    schema["required"] = serde_json::json!(["version"]);
    schema["$defs"]["Requirement"]["required"] = serde_json::json!(["id"]);
    format!("{schema:#}\n")
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Whether `name` can be a file's name and a command's argument anywhere.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 100
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
