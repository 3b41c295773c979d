//! `results.json`, whose fields are a contract, and the class that it is about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::assignment::{Assignment, Check};
use crate::class::sheet::names::Directory;
use crate::class::sheet::table;
use crate::judge::{Report, Verdict, hundredths};
use crate::language::Source;
use crate::run::Confinement;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lms {
    Brightspace,
    Canvas,
    Moodle,
    Blackboard,
    /// One entry a student, or a roster of the instructor's own making.
    Plain,
}

impl fmt::Display for Lms {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// What is known before anything is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub assignment: String,
    pub title: String,
    pub rubric: Rubric,
    pub lms: Lms,
    pub sandbox: Confinement,
    #[serde(rename = "members")]
    pub identities: Vec<Identity>,
    /// What the instructor should know that is about no one student.
    pub notices: Vec<String>,
}

impl Class {
    pub fn directory(&self) -> Directory {
        Directory::new(self.identities.iter().map(|m| (&*m.id, &*m.name, &*m.other_ids)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub id: String,
    pub name: String,
    /// Marks made before there was a roster are found by these.
    pub other_ids: Vec<String>,
    /// The id as a file name that nobody else in the class has.
    pub file_name: String,
}

impl Identity {
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }
}

fn label(name: &str, id: &str) -> String {
    if name == id { name.to_owned() } else { format!("{name} ({id})") }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rubric {
    /// Of the assignment's manifest, scripts and snapshots.
    pub fingerprint: String,
    pub requirements: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub rule: String,
    pub max_points: f64,
    pub manual: bool,
}

impl Item {
    /// Its column's title in a sheet that also has the columns `others`.
    pub fn title(&self, others: &[&str]) -> String {
        let is_taken = others.iter().any(|other| table::key(other) == table::key(&self.id));
        format!("{}{}", self.id, if is_taken { " points" } else { "" })
    }
}

impl Rubric {
    pub fn new(assignment: &Assignment, skip: &[String]) -> Self {
        let kept = assignment.manifest.requirements.iter().filter(|r| !skip.contains(&r.id));
        let requirements = kept.map(|requirement| Item {
            id: requirement.id.clone(),
            rule: requirement.rule.clone(),
            max_points: requirement.points,
            manual: requirement.check == Check::Manual,
        });
        Self { fingerprint: assignment.fingerprint(), requirements: requirements.collect() }
    }

    pub fn max_score(&self) -> f64 {
        hundredths(self.requirements.iter().map(|item| item.max_points).sum())
    }
}

/// A late penalty, an adjustment or a final score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Amount {
    Points(f64),
    /// Of the maximum.
    Percent(f64),
}

impl Amount {
    /// Reads `2`, `-1,5` and `10%`.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().strip_suffix('%') {
            Some(percent) => table::number(percent).map(Self::Percent),
            None => table::number(text).map(Self::Points),
        }
    }

    pub fn points(self, max_score: f64) -> f64 {
        match self {
            Self::Points(points) => points,
            Self::Percent(percent) => max_score * percent / 100.0,
        }
    }

    /// The same share of any maximum as it is of `max_score`.
    pub fn as_share(self, max_score: f64) -> Self {
        Self::Percent(self.points(max_score) * 100.0 / max_score.max(f64::EPSILON))
    }

    /// As a penalty for each of `days`.
    pub fn cost(self, days: u32, max_score: f64) -> f64 {
        hundredths(self.points(max_score) * f64::from(days))
    }
}

impl FromStr for Amount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let amount = Self::parse(text).filter(|amount| amount.points(1.0) >= 0.0);
        amount.ok_or("give points, like 2, or a share of the maximum, like 10%")
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Points(points) => write!(f, "{points}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Manual {
    /// Give full marks
    Full,
    /// Leave them out of the maximum
    Omit,
}

const MOST_SHARDS: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number @ 1.., of @ ..=MOST_SHARDS)) if number <= of => Ok(Self { number, of }),
            _ => Err(format!("write it like 2/4: I is from 1 to N, and N at most {MOST_SHARDS}")),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// All that is known of a student before the instructor's marks.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Assessment {
    pub status: Standing,
    pub submitted: Option<String>,
    pub days_late: u32,
    /// For a project: the days by which each part that was graded is late, if it is.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub late_parts: BTreeMap<String, u32>,
    pub replaced: bool,
    pub sources: Vec<Source>,
    /// The data files that came with them, until any mend has been judged.
    #[serde(skip)]
    pub data: std::collections::BTreeMap<String, String>,
    pub report: Option<Report>,
    /// For the student.
    pub notes: Vec<String>,
    /// For the instructor.
    pub attention: Vec<String>,
    /// What the LMS knows this student's feedback by.
    pub upload_prefix: Option<String>,
    /// The error was labcheck's, not the submission's.
    pub is_own_failure: bool,
    /// Of the text of `sources`.
    pub fingerprint: Option<String>,
    /// The instructor's mend of `sources`, which was judged in their place. Empty without one.
    pub mended: Vec<Source>,
    pub shape: Option<Shape>,
    /// The ids in the download that this work came under.
    pub senders: Vec<String>,
    /// For an unmatched sender: the ids on the roster that may be theirs.
    pub could_be: Vec<String>,
    pub basis: Basis,
}

impl Assessment {
    /// What the report is about.
    pub fn judged_sources(&self) -> &[Source] {
        if self.mended.is_empty() { &self.sources } else { &self.mended }
    }
}

/// Fingerprints of what an assessment was made from. When one changes, it must be made again.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    pub attempts: String,
    /// The extension and the mend; empty with neither.
    pub marks: String,
}

/// A program without its comments, layout, names and quoted text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub digest: String,
    pub tokens: usize,
}

/// A sender who has no certain match.
#[derive(Clone, Serialize, Deserialize)]
pub struct Unmatched {
    pub sender: String,
    pub sent_as: String,
    pub could_be: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Results {
    pub assignment: String,
    pub title: String,
    /// The version of labcheck.
    pub labcheck: String,
    pub lms: Lms,
    pub rubric: Rubric,
    pub toolchains: BTreeSet<String>,
    pub sandbox: Confinement,
    pub due: Option<String>,
    /// For the parts of a project that have their own, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub part_due: BTreeMap<String, String>,
    pub late_penalty: Option<Amount>,
    pub manual: Option<Manual>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    #[serde(default)]
    pub lms_zone: Option<String>,
    #[serde(default)]
    pub skip: Vec<String>,
    /// The files that marks were read from.
    #[serde(default)]
    pub marks_files: Vec<String>,
    /// While there is any such reason, nothing is exported.
    #[serde(default)]
    pub export_waits: Vec<String>,
    pub notices: Vec<String>,
    pub students: Vec<Student>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Graded,
    Late,
    #[default]
    Missing,
    /// It is not certain who on the roster sent it, or what this student sent.
    Unmatched,
    Error,
}

impl Standing {
    pub const ALL: [Self; 5] =
        [Self::Graded, Self::Late, Self::Missing, Self::Unmatched, Self::Error];
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    pub id: String,
    pub name: String,
    pub status: Standing,
    /// After any penalty. Only the `graded` have one.
    pub score: Option<f64>,
    pub max_score: f64,
    pub open_points: f64,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub submitted: Option<String>,
    pub days_late: u32,
    pub penalty: f64,
    pub replaced: bool,
    pub files: Vec<String>,
    /// Of the source's text.
    pub fingerprint: Option<String>,
    pub toolchain: Option<String>,
    pub page: String,
    /// Shown on the student's page.
    pub notes: Vec<String>,
    /// For the instructor only: it may name other students.
    pub attention: Vec<String>,
    pub comment: String,
    pub marks: BTreeMap<String, Mark>,
    pub requirements: Vec<Verdict>,
    pub deductions: Vec<Deduction>,
    /// What moved the score, beside the requirements and the penalty.
    pub adjustments: Vec<Adjustment>,
    pub line_comments: Vec<LineComment>,
    /// When the deductions, line comments, adjustment and final score last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub annotated: Option<Annotated>,
    pub mended: bool,
    /// Kept out of every export.
    pub held: bool,
    /// Why the score is not final, beside any open points.
    pub waits: Vec<String>,
    pub private_note: String,
    /// Whose share of the class they are in.
    pub marker: Option<String>,
    /// As in an assessment.
    pub could_be: Vec<String>,
}

impl Student {
    pub fn label(&self) -> String {
        label(&self.name, &self.id)
    }

    pub fn is_exported(&self) -> bool {
        self.is_final && !self.held
    }

    /// `submitted`, to the minute, for people.
    pub fn sent(&self) -> Option<String> {
        Some(self.submitted.as_ref()?.get(..16)?.replace('T', " "))
    }
}

/// A row of `deductions.csv`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deduction {
    pub id: String,
    pub text: String,
    pub points: f64,
    /// What it comes off: a requirement, or else the whole score.
    pub requirement: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adjustment {
    pub reason: String,
    pub points: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineComment {
    /// Empty for the first file.
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Annotated {
    pub digest: String,
    /// As in a mark.
    pub made_on: Option<String>,
}

/// Points that a person gave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub points: f64,
    pub file: String,
    /// The `fingerprint` of the attempt that they were looking at.
    pub made_on: Option<String>,
}

/// The students of an earlier run.
#[derive(Default)]
pub struct Earlier<'a>(BTreeMap<&'a str, &'a Student>);

impl<'a> Earlier<'a> {
    pub fn new(results: Option<&'a Results>) -> Self {
        Self(results.iter().flat_map(|r| &r.students).map(|s| (s.id.as_str(), s)).collect())
    }

    pub fn find(&self, identity: &Identity) -> Option<&'a Student> {
        let ids = std::iter::once(&identity.id).chain(&identity.other_ids);
        let found: Vec<_> = ids.filter_map(|id| self.0.get(id.as_str()).copied()).collect();
        // Someone just matched had two rows, and their work was on the download's.
        let unmatched_work = |s: &&&Student| s.status == Standing::Unmatched && !s.files.is_empty();
        found.iter().find(unmatched_work).or(found.first()).copied()
    }
}
