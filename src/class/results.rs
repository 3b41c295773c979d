//! `results.json`, whose fields are a contract, and the class that it is about.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::deadline::Penalty;
use super::download::Lms;
use super::names::Directory;
use super::policy::Manual;
use super::shard::Shard;
use super::table;
use crate::assignment::{Assignment, Check};
use crate::judge::{Verdict, hundredths};
use crate::run::Confinement;

/// What is known before anything is judged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Class {
    pub assignment: String,
    pub title: String,
    pub rubric: Rubric,
    pub lms: Lms,
    pub sandbox: Confinement,
    pub members: Vec<Member>,
    /// What the instructor should know that is about no one student.
    pub notices: Vec<String>,
}

impl Class {
    pub fn directory(&self) -> Directory {
        Directory::new(self.members.iter().map(|m| (&*m.id, &*m.name, &*m.other_ids)))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: String,
    pub name: String,
    /// Marks made before there was a roster are found by these.
    pub other_ids: Vec<String>,
    /// The id as a file name that nobody else in the class has.
    pub file_name: String,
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

#[derive(Debug, Serialize, Deserialize)]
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
    pub late_penalty: Option<Penalty>,
    pub manual: Option<Manual>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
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
}

impl Student {
    /// `submitted`, to the minute, for people.
    pub fn sent(&self) -> Option<String> {
        Some(self.submitted.as_ref()?.get(..16)?.replace('T', " "))
    }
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

    pub fn find(&self, member: &Member) -> Option<&'a Student> {
        let ids = std::iter::once(&member.id).chain(&member.other_ids);
        let found: Vec<_> = ids.filter_map(|id| self.0.get(id.as_str()).copied()).collect();
        // Someone just matched had two rows, and their work was on the download's.
        let unmatched_work = |s: &&&Student| s.status == Standing::Unmatched && !s.files.is_empty();
        found.iter().find(unmatched_work).or(found.first()).copied()
    }
}
