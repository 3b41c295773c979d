//! A project: an assignment made of others, its parts.
//!
//! Once it is loaded, its manifest lists the parts' requirements and cases as `PART/NAME`, so whatever
//! only reads a rubric takes it for any other assignment.

use std::collections::BTreeMap;
use std::io::Write;
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::{Folder, MANIFEST, builtin_ids};
use super::lint::{Problem, Step};
use super::manifest::{Case, Manifest, Requirement, Wording, is_default};
use super::{Assignment, suggestion};
use crate::judge::hundredths;

/// What the parts' weights share out.
const POINTS: f64 = 100.0;
/// Finding the parts tries every set of them.
const MOST_PARTS: usize = 12;

/// One part of a project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// A folder, relative to this one, or a built-in id.
    pub assignment: String,
    /// Its share of the project's 100 points, beside the other weights.
    pub weight: f64,
}

/// The name in a project of something that a part calls `name`.
pub fn in_part(part: &str, name: &str) -> String {
    format!("{part}/{name}")
}

/// The reverse of `in_part`; `None` for a name of another part.
pub fn of_part<'a>(part: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(part)?.strip_prefix('/')
}

pub(super) fn lint(manifest: &Manifest) -> Result<(), Problem> {
    let problem = |path, text: &str, help: &str| {
        Err(Problem { path, text: text.to_owned(), help: help.to_owned() })
    };
    if manifest.version < 2 {
        return problem(vec![Step::Key("version")], "parts need version 2", "write `version = 2`");
    }
    if manifest.parts.len() > MOST_PARTS {
        let help = format!("a project has at most {MOST_PARTS}");
        return problem(vec![Step::Key("part")], "there are too many parts", &help);
    }
    let of_parts = [
        ("requirement", !manifest.requirements.is_empty()),
        ("case", !manifest.cases.is_empty()),
        ("languages", !manifest.languages.is_empty()),
        ("wording", manifest.wording != Wording::default()),
        ("reference", manifest.reference.is_some()),
        ("script", manifest.script.is_some()),
        ("provide", !manifest.provide.is_empty()),
        ("driver", manifest.driver.is_some()),
        ("build", !is_default(&manifest.build)),
        ("settings", !manifest.settings.is_empty()),
    ];
    if let Some((key, _)) = of_parts.into_iter().find(|(_, is_given)| *is_given) {
        let text = format!("a project has no `{key}` of its own");
        return problem(vec![Step::Key(key)], &text, "move it to the manifest of a part");
    }
    match manifest.parts.iter().position(|part| !(part.weight > 0.0 && part.weight <= 1e6)) {
        Some(at) => problem(
            vec![Step::Key("part"), Step::Item(at), Step::Key("weight")],
            "this weight is out of range",
            "give more than 0, and at most 1000000",
        ),
        None => Ok(()),
    }
}

impl Assignment {
    pub fn is_project(&self) -> bool {
        !self.manifest.parts.is_empty()
    }

    /// A project's parts, or else the assignment itself.
    pub fn labs(&self) -> &[Self] {
        if self.is_project() { &self.parts } else { slice::from_ref(self) }
    }

    /// Runs `test` on each of its `labs`, under a heading if it is a part, and says whether all held.
    pub fn holds_for_each_lab(
        &self,
        out: &mut dyn Write,
        mut test: impl FnMut(&Self, &mut dyn Write) -> Result<bool>,
    ) -> Result<bool> {
        if !self.is_project() {
            return test(self, out);
        }
        let mut holds = true;
        for part in &self.parts {
            writeln!(out, "{}:", part.manifest.id)?;
            // As its author wrote it, with its own points.
            holds &= test(&Self::read(&part.home, None)?, out)?;
        }
        Ok(holds)
    }

    /// Refuses a project, for a `command` that works on one program.
    pub fn ensure_no_project(&self, command: &str) -> Result<()> {
        let Some(first) = self.parts.first() else { return Ok(()) };
        bail!(
            "{} is a project, with the parts {}. Name one: labcheck {command} {}",
            self.manifest.id,
            self.part_ids().join(", "),
            first.operand()
        )
    }

    pub fn part_ids(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| part.manifest.id.as_str())
    }

    pub fn builtin_projects() -> Result<Vec<Self>> {
        let projects = builtin_ids().map(Folder::Builtin).filter(holds_project);
        projects.map(|folder| Self::read(&folder, None)?.with_parts()).collect()
    }

    /// The project that has a part of this id: the one in the folder above, or a built-in.
    pub fn project(&self) -> Result<Option<Self>> {
        let own = self.folder.as_ref().and_then(|folder| folder.canonicalize().ok());
        let above = own.and_then(|own| Some(Folder::Disk(own.parent()?.to_owned())));
        let above = above.filter(holds_project).map(|above| Self::read(&above, None)?.with_parts());
        let projects = above.transpose()?.into_iter().chain(Self::builtin_projects()?);
        Ok({ projects }.find(|project| project.part_ids().contains(&*self.manifest.id)))
    }

    /// Reads the parts that its manifest names, if any.
    pub(super) fn with_parts(mut self) -> Result<Self> {
        let weights = self.manifest.parts.iter().map(|part| part.weight).collect_vec();
        for (part, points) in self.manifest.parts.iter().zip(share_out(POINTS, &weights)) {
            let read = self.read_part(&part.assignment, points).with_context(|| {
                format!("the part `{}` in {}", part.assignment, self.home.label(MANIFEST))
            })?;
            self.parts.push(read);
        }
        for part in &self.parts {
            for (id, answer) in &part.answers {
                self.answers.entry(in_part(&part.manifest.id, id)).or_insert(*answer);
            }
        }
        Ok(self.with_each_part(|part| part))
    }

    fn read_part(&self, name: &str, points: f64) -> Result<Self> {
        let folder = self.home.neighbour(name).with_context(|| {
            let help = suggestion(name, builtin_ids());
            format!("it is neither a folder with {MANIFEST} nor a built-in; {help}")
        })?;
        let mut part = Self::read(&folder, None)?;
        let id = &part.manifest.id;
        ensure!(!part.is_project(), "it is a project itself, and a part is one program");
        ensure!(
            !self.part_ids().any(|other| other.eq_ignore_ascii_case(id)),
            "another part has the id `{id}` too; give each its own"
        );
        let requirements = &mut part.manifest.requirements;
        let own = requirements.iter().map(|requirement| requirement.points).collect_vec();
        ensure!(own.iter().sum::<f64>() > 0.0, "its rubric has no points to give a weight to");
        for (requirement, points) in requirements.iter_mut().zip(share_out(points, &own)) {
            requirement.points = points;
        }
        Ok(part)
    }

    /// Changes each part, and lists in the manifest what they then hold.
    pub(super) fn with_each_part(mut self, change: impl FnMut(Self) -> Self) -> Self {
        if !self.is_project() {
            return self;
        }
        self.parts = self.parts.into_iter().map(change).collect();
        let Manifest { requirements, cases, languages, .. } = &mut self.manifest;
        (*requirements, *cases, *languages) = Default::default();
        for Self { manifest: part, .. } in &self.parts {
            requirements.extend(
                part.requirements
                    .iter()
                    .map(|own| Requirement { id: in_part(&part.id, &own.id), ..own.clone() }),
            );
            cases.extend(
                part.cases
                    .iter()
                    .map(|own| Case { name: in_part(&part.id, &own.name), ..own.clone() }),
            );
        }
        let of_parts = self.parts.iter().map(|part| &part.manifest.languages);
        if of_parts.clone().all(|own| !own.is_empty()) {
            languages.extend(of_parts.flatten().sorted().dedup());
        }
        self
    }

    /// The manifest of a project whose parts lie in folders named after their ids.
    pub fn manifest_over_parts(&self) -> Manifest {
        let mut manifest = self.manifest.clone();
        (manifest.requirements, manifest.cases, manifest.languages) = Default::default();
        for (part, id) in manifest.parts.iter_mut().zip(self.part_ids()) {
            part.assignment = id.to_owned();
        }
        manifest
    }

    /// As `standalone_files`, but for the project's own answers.
    pub(super) fn standalone_parts(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let manifest = toml::to_string(&self.manifest_over_parts())?;
        let mut files = BTreeMap::from([(MANIFEST.to_owned(), manifest.into_bytes())]);
        for part in &self.parts {
            let own = part.standalone_files()?.into_iter();
            files.extend(own.map(|(name, bytes)| (in_part(&part.manifest.id, &name), bytes)));
        }
        Ok(files)
    }
}

pub(super) fn holds_project(folder: &Folder) -> bool {
    let text = folder.read(MANIFEST).ok().flatten().unwrap_or_default();
    text.parse::<toml::Table>().is_ok_and(|manifest| manifest.contains_key("part"))
}

/// In hundredths that add up to `points`, so that full marks are the whole of it.
fn share_out(points: f64, weights: &[f64]) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    let (mut weighed, mut given) = (0.0, 0.0);
    let share = |weight: &f64| {
        weighed += weight;
        let before = std::mem::replace(&mut given, hundredths(points * weighed / total));
        hundredths(given - before)
    };
    weights.iter().map(share).collect()
}
