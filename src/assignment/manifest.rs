//! `assignment.toml`. The comments here become the JSON schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::project::Part;
use crate::language::Language;
use crate::limits::Limits;
use crate::reference::Draw;

pub const VERSION: u32 = 2;

/// A labcheck assignment.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The version of this format and of the script API: 1 or 2. `wording`, calls and parts need 2.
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
    /// `free` learns the lab from its solution, for the checks `value`, `outcome`, `random` and `learned`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wording: Wording,
    /// A student's bundle has none.
    pub reference: Option<Reference>,
    /// The Lua file that judges the requirements whose `check` is `script`.
    pub script: Option<String>,
    /// Files in `provided/` that every program is given: headers, libraries, starter files and data.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provide: Vec<String>,
    /// A main program in `provided/`, which is run in place of the student's own.
    pub driver: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub build: BuildOptions,
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,
    /// Free-form data for the script, such as its vocabulary.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: serde_json::Map<String, serde_json::Value>,
    #[serde(default, rename = "requirement", skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<Requirement>,
    #[serde(default, rename = "case", skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<Case>,
    /// The assignments that a project is made of, in order. It has no rubric or cases of its own.
    #[serde(default, rename = "part", skip_serializing_if = "is_default")]
    pub parts: Vec<Part>,
}

impl Manifest {
    pub fn has(&self, check: Check) -> bool {
        self.requirements.iter().any(|requirement| requirement.check == check)
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Wording {
    /// Students word their programs as they like
    Free,
    /// Students print the solution's words
    #[default]
    Fixed,
}

/// The course's own way to compile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BuildOptions {
    /// The language standard, such as `c99`, `c++11`, `gnu++20` or `java11`.
    pub standard: Option<String>,
    /// Compiler flags, such as `-Wall`, `-DSIZE=10` or Java's `-Xlint:all`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flags: Vec<String>,
}

impl BuildOptions {
    pub fn java_release(&self) -> Option<u32> {
        self.standard.as_ref()?.strip_prefix("java")?.parse().ok()
    }

    /// The standard, if it is one of that language.
    pub fn native_standard(&self, is_c: bool) -> Option<&str> {
        self.standard
            .as_deref()
            .filter(|name| !name.starts_with("java") && name.contains("++") != is_c)
    }

    pub fn java_flags(&self) -> impl Iterator<Item = &String> {
        self.flags.iter().filter(|flag| flag.starts_with("-Xlint"))
    }

    pub fn native_flags(&self) -> impl Iterator<Item = &String> {
        self.flags.iter().filter(|flag| !flag.starts_with("-Xlint"))
    }
}

/// What `transcript` and `files` forgive, unless it is named under `strict`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// Letter case, in every word.
    Case,
    /// Every sign and operator.
    Signs,
    /// The digits of each number as they are written, with the zeros at both ends.
    Zeros,
    /// The spaces in each line.
    Layout,
}

/// How far off a number may be.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tolerance {
    absolute: Option<f64>,
    relative: Option<f64>,
}

impl Tolerance {
    pub fn around(self, value: f64) -> Option<f64> {
        self.absolute
            .into_iter()
            .chain(self.relative.map(|share| share * value.abs()))
            .reduce(f64::max)
    }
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
    /// For `value` and `outcome`: the solution's line, with `{}` for what is judged and `_` for
    /// whatever else varies in it.
    pub line: Option<String>,
    /// For `outcome`, in place of `line`: the solution's lines that must be told apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcomes: Vec<String>,
    /// For `learned`: the solution's lines that it judges, each as a `line` or as one of `outcomes`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lines: Vec<String>,
    /// For `learned`: the program must also read as many lines as the solution does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flow: bool,
    /// For a check that compares runs: the cases to use; all, if empty.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cases: Vec<String>,
    /// For `transcript` and `files`: punctuation and other symbols count too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub symbols: bool,
    /// For `transcript` and `files`: what counts everywhere, and not only where it carries meaning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub strict: Vec<Detail>,
    /// For `transcript` and `files`: the lines may come in any order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_order: bool,
    /// For `transcript`: a failure keeps a share of the points for what is right.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial_credit: bool,
    /// For `calls`: only the cases of this function.
    pub function: Option<String>,
    /// For `words`: the phrases to find, in place of the reference's words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub words: Vec<String>,
    /// For `words`, `numbers` and `table`: only the reference's lines that hold this text count.
    pub lines_with: Option<String>,
    /// For `value`, `learned`, `calls`, `numbers` and `table`: how far off a value may be. If left out, it must round to the
    /// reference's.
    pub tolerance: Option<f64>,
    /// The same, as a share of the value: 0.01 is 1%.
    pub relative_tolerance: Option<f64>,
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
            line: None,
            outcomes: Vec::new(),
            lines: Vec::new(),
            flow: false,
            cases: Vec::new(),
            symbols: false,
            words: Vec::new(),
            lines_with: None,
            tolerance: None,
            relative_tolerance: None,
            strict: Vec::new(),
            any_order: false,
            partial_credit: false,
            function: None,
            query: BTreeMap::new(),
            at_least: None,
            at_most: None,
        }
    }

    pub fn tolerance(&self) -> Tolerance {
        Tolerance { absolute: self.tolerance, relative: self.relative_tolerance }
    }

    pub fn uses(&self, case: &Case) -> bool {
        (self.cases.is_empty() || self.cases.contains(&case.name))
            && (self.function.is_none() || self.function == case.function)
            && match self.check {
                Check::Files => !case.output_files.is_empty(),
                check => (check == Check::Calls) == case.call.is_some(),
            }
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
    /// A value that the solution works out appears, in any wording.
    Value,
    /// The program tells apart what the solution tells apart, in any wording.
    Outcome,
    /// Its random numbers have the solution's range and odds, and are seeded as the solution's are.
    Random,
    /// Several values and outcomes at once, in place of a built-in rule that the solution breaks.
    Learned,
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
    /// Each call returns, raises, changes and prints what the solution's does.
    Calls,
    /// It ends with the solution's exit code.
    ExitCode,
    /// The compiler has no warning about it.
    NoWarnings,
    /// A tree-sitter query matches the source.
    Source,
}

impl std::fmt::Display for Check {
    /// As a manifest writes it.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl Check {
    pub fn reads_source(self) -> bool {
        matches!(self, Self::SourceScript | Self::Source | Self::NoWarnings)
    }

    /// Whether it sets the program's runs beside the snapshots, with no script.
    pub fn compares(self) -> bool {
        use Check::{Calls, Exact, ExitCode, Files, Numbers, Table, Transcript, Words};
        matches!(self, Transcript | Exact | Words | Numbers | Table | Files | Calls | ExitCode)
    }

    /// Whether it rests on what was learned from the solution.
    pub fn is_learned(self) -> bool {
        matches!(self, Self::Value | Self::Outcome | Self::Random | Self::Learned)
    }

    pub fn needs_runs(self) -> bool {
        self.compares() || self.is_learned() || matches!(self, Self::Finishes | Self::Script)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Letters, digits, `-` and `_`. Its snapshot is `snapshots/NAME.txt`.
    pub name: String,
    /// A call, or a few statements, in the solution's language. It is run in place of the program.
    pub call: Option<String>,
    /// The function or class that the call tests.
    pub function: Option<String>,
    /// The program's command-line arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
    /// The lines to type, one for each read. `\u0004` at the end of the last is the end of input.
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

impl Case {
    /// Its call, or nothing.
    pub fn code(&self) -> &str {
        self.call.as_deref().unwrap_or_default()
    }

    pub fn ends_input(&self) -> bool {
        self.input.last().is_some_and(|line| line.ends_with(crate::run::END_OF_INPUT))
    }
}

/// The JSON schema of one manifest, for editors.
pub fn schema() -> String {
    let mut schema = schemars::schema_for!(Manifest).to_value();
    // A manifest that extends another gives only what differs.
    schema["required"] = serde_json::json!(["version"]);
    schema["$defs"]["Requirement"]["required"] = serde_json::json!(["id"]);
    format!("{schema:#}\n")
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Whether `name` can be a file's name and a command's argument anywhere.
pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 100
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
