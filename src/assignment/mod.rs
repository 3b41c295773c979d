//! An assignment: a folder of data, on disk or embedded.

mod flatten;
mod folder;
mod layers;
mod lint;
mod manifest;
pub mod marked;
mod mistake;
mod model;
mod project;
pub mod query;
mod released;
mod snapshot;
#[cfg(test)]
mod tests;
mod warnings;
mod zipped;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

pub use folder::{MANIFEST, builtin_ids, is_builtin_requirement};
pub use manifest::{
    BuildOptions, Case, Check, Detail, Manifest, Reference, Requirement, Tolerance, Wording,
    is_plain_name, schema,
};
pub use mistake::{Document, suggestion};
pub use model::{Chance, Example, Fact, Model, Reply, ShownDraw};
pub use project::{in_part, of_part};
pub use snapshot::Snapshot;
pub use zipped::is_zip_name;

use self::folder::Folder;
use self::layers::Layers;
use self::snapshot::Unreadable;
use crate::judge::Answers;
use crate::language::{Language, Source};
use crate::submission::Submission;
use crate::text::shell_word;

pub const SNAPSHOTS: &str = "snapshots";
/// Says which reference made the snapshots. No case's name begins as this file's does.
pub const MADE_BY: &str = "snapshots/_made-by.txt";
pub const LEARNED: &str = "snapshots/_learned.toml";
pub const PROVIDED: &str = "provided";
const QUESTIONS: &str = "questions.csv";

#[derive(Clone, Debug)]
pub struct Assignment {
    /// With `extends` applied.
    pub manifest: Manifest,
    /// `None` for a built-in or a zip.
    pub folder: Option<PathBuf>,
    /// Lua files by name, its own over those that it extends.
    pub scripts: BTreeMap<String, Document>,
    /// The files that `provide` names, and their text.
    pub provided: BTreeMap<String, String>,
    driver: Option<String>,
    /// By case name. A missing or damaged one is left out.
    pub snapshots: BTreeMap<String, Snapshot>,
    /// What was learned from the solution, in free wording.
    pub model: Option<Model>,
    /// The instructor's answers to questions, from `questions.csv`.
    pub answers: Answers,
    /// A project's parts, with their points scaled by their weights.
    pub parts: Vec<Self>,
    home: Folder,
    /// The text of its own manifest, where that is yet to be written.
    edited: Option<String>,
    /// The folder that a source reference's name is relative to.
    reference_home: Option<PathBuf>,
    made_by: Option<String>,
}

impl Assignment {
    /// Loads a built-in id or a folder.
    pub fn load(name: &str) -> Result<Self> {
        Self::read(&Folder::find(name)?, None)?.with_parts()
    }

    /// Every built-in but the projects, whatever folders stand in the working directory.
    pub fn builtins() -> Result<Vec<Self>> {
        let labs = builtin_ids().map(Folder::Builtin).filter(|lab| !project::holds_project(lab));
        labs.map(|lab| Self::read(&lab, None)).collect()
    }

    /// The same assignment with another manifest. Nothing is written.
    pub fn edited(&self, manifest: String) -> Result<Self> {
        let Self { snapshots, model, made_by, .. } = self.clone();
        Ok(Self { snapshots, model, made_by, ..Self::read(&self.home, Some(manifest))? })
    }

    /// Its own manifest, without those that it extends.
    pub fn manifest_text(&self) -> Result<String> {
        let stored = || Ok(self.home.read(MANIFEST)?.unwrap_or_default().into_owned());
        self.edited.clone().map_or_else(stored, Ok)
    }

    fn read(folder: &Folder, edited: Option<String>) -> Result<Self> {
        let layers = Layers::read(folder.clone(), edited.clone())?;
        let mut scripts = BTreeMap::new();
        for folder in layers.folders().rev() {
            for name in folder.script_names()? {
                let text = folder.read(&name)?.unwrap_or_default().into_owned();
                scripts.insert(name.clone(), Document { label: folder.label(&name), text });
            }
        }
        let (manifest, home) =
            layers.merge(&scripts.keys().map(String::as_str).collect::<Vec<_>>())?;
        let given = |name: &String| -> Result<String> {
            let name = format!("{PROVIDED}/{name}");
            let found = layers.folders().find_map(|folder| folder.read(&name).transpose());
            Ok(found
                .with_context(|| {
                    format!("{} is missing, and {MANIFEST} names it", folder.label(&name))
                })??
                .into_owned())
        };
        let provided = manifest
            .provide
            .iter()
            .map(|name| Ok((name.clone(), given(name)?)))
            .collect::<Result<_>>()?;
        let driver = manifest.driver.as_ref().map(given).transpose()?;
        let mut snapshots = BTreeMap::new();
        for case in &manifest.cases {
            let snapshot = stored(folder, &snapshot_name(case), Snapshot::parse)?;
            snapshots.extend(snapshot.map(|snapshot| (case.name.clone(), snapshot)));
        }
        let model =
            stored(folder, LEARNED, Model::parse)?.filter(|_| manifest.wording == Wording::Free);
        let answers = folder.read(QUESTIONS)?;
        let answers = answers
            .map(|text| crate::class::read_answers(text.as_bytes(), &folder.label(QUESTIONS)));
        Ok(Self {
            manifest,
            folder: folder.path().map(PathBuf::from),
            scripts,
            provided,
            driver,
            snapshots,
            model,
            answers: answers.transpose()?.unwrap_or_default(),
            parts: Vec::new(),
            home: folder.clone(),
            edited,
            reference_home: home.and_then(Folder::path).map(PathBuf::from),
            made_by: folder.read(MADE_BY)?.map(|text| text.trim().to_owned()),
        })
    }

    pub fn case(&self, name: &str) -> Result<&Case> {
        let cases = || self.manifest.cases.iter();
        cases().find(|case| case.name == name).with_context(|| {
            let help = suggestion(name, cases().map(|case| case.name.as_str()));
            format!("there is no case `{name}`; {help}")
        })
    }

    pub fn driver(&self) -> Option<Source> {
        let name = self.manifest.driver.clone()?;
        Some(Source { language: Language::of(&name)?, name, text: self.driver.clone()? })
    }

    /// Whether calls or a driver take the place of the student's `main`.
    pub fn replaces_main(&self) -> bool {
        self.driver.is_some() || self.manifest.cases.iter().any(|case| case.call.is_some())
    }

    /// The cases that run the whole program.
    pub fn whole_cases(&self) -> impl Iterator<Item = &Case> {
        self.manifest.cases.iter().filter(|case| case.call.is_none())
    }

    /// What belongs in `provided/`, by its name in the assignment's folder.
    fn provided_files(&self) -> impl Iterator<Item = (String, String)> {
        let all = self.provided.iter().chain(self.manifest.driver.iter().zip(&self.driver));
        all.map(|(name, text)| (format!("{PROVIDED}/{name}"), text.clone()))
    }

    /// How a shell command names this assignment.
    pub fn operand(&self) -> String {
        match &self.folder {
            Some(folder) => shell_word(&folder.to_string_lossy()),
            None => self.manifest.id.clone(),
        }
    }

    /// Where the reference is, if it is the instructor's own solution.
    pub fn reference_path(&self) -> Option<PathBuf> {
        match self.manifest.reference.as_ref()? {
            Reference::Source(name) => Some(self.reference_home.as_ref()?.join(name)),
            Reference::Builtin(_) => None,
        }
    }

    pub fn reference_source(&self) -> Result<Option<Submission>> {
        let opened =
            self.reference_path().map(|path| Submission::open(&path, &self.manifest.limits));
        opened
            .transpose()
            .with_context(|| format!("cannot open the reference that {MANIFEST} names"))
    }

    /// Changes whenever the reference's source does.
    fn reference_stamp(&self) -> Result<Option<String>> {
        if let Some(Reference::Builtin(id)) = &self.manifest.reference {
            return Ok(Some(format!("the built-in reference {id}")));
        }
        Ok(self.reference_source()?.map(|solution| {
            let mut hasher = blake3::Hasher::new();
            for source in &solution.sources {
                hasher.update(blake3::hash(source.text.as_bytes()).as_bytes());
            }
            for (_, text) in self.provided_files() {
                hasher.update(blake3::hash(text.as_bytes()).as_bytes());
            }
            hasher.update(solution.executable.as_deref().unwrap_or_default());
            format!("a solution whose digest is {}", &hasher.finalize().to_hex()[..16])
        }))
    }

    /// Why the snapshots no longer follow from the cases and the reference, if they do not.
    pub fn staleness(&self) -> Result<Option<String>> {
        for case in &self.manifest.cases {
            let name = &case.name;
            match self.snapshots.get(name) {
                None => return Ok(Some(format!("the snapshot of `{name}` is missing or damaged"))),
                Some(snapshot) if !snapshot.is_of(case) => {
                    return Ok(Some(format!("the case `{name}` has changed")));
                }
                Some(_) => {}
            }
        }
        if self.manifest.wording == Wording::Free && self.whole_cases().next().is_some() {
            let Some(model) = &self.model else {
                return Ok(Some("what was learned from the solution is missing or damaged".into()));
            };
            let typed = model
                .examples
                .iter()
                .filter(|example| example.is_typed())
                .map(|example| &example.name);
            let open = self.whole_cases().filter(|case| !case.hidden).map(|case| &case.name);
            if !typed.sorted().eq(self.whole_cases().map(|case| &case.name).sorted())
                || !model.explored.iter().sorted().eq(open.sorted())
            {
                return Ok(Some("a case has been added, removed, hidden or shown".into()));
            }
        }
        let stamp = self.reference_stamp()?.filter(|_| !self.manifest.cases.is_empty());
        let changed = stamp.is_some() && stamp != self.made_by;
        Ok(changed.then(|| "the reference has changed".to_owned()))
    }

    /// Refuses stale snapshots, naming the command that mends them.
    pub fn ensure_fresh(&self) -> Result<()> {
        if self.is_project() {
            return self.parts.iter().try_for_each(Self::ensure_fresh);
        }
        let Some(why) = self.staleness()? else { return Ok(()) };
        let remedy = match self.manifest.reference {
            Some(_) => format!("Run `labcheck snapshot {} --accept`.", self.operand()),
            None => "This copy has no reference, so ask your instructor for a new one.".to_owned(),
        };
        bail!("the snapshots are stale: {why}. {remedy}")
    }

    /// Refuses a requirement that every program would pass.
    pub fn ensure_decisive(&self) -> Result<()> {
        match self.manifest.requirements.iter().find_map(|item| self.compares_nothing(item)) {
            Some(why) => bail!("{why}. Mend or remove it in {MANIFEST}."),
            None => Ok(()),
        }
    }

    /// The same assignment with snapshots that its reference has just made.
    pub fn with_snapshots(&self, snapshots: BTreeMap<String, Snapshot>) -> Result<Self> {
        Ok(Self { snapshots, made_by: self.reference_stamp()?, ..self.clone() })
    }

    /// The assignment as a self-check sees it.
    pub fn without_hidden_cases(mut self) -> Self {
        if self.is_project() {
            return self.with_each_part(Self::without_hidden_cases);
        }
        let Manifest { cases, requirements, .. } = &mut self.manifest;
        let has_hidden = cases.iter().any(|case| case.hidden);
        cases.retain(|case| !case.hidden);
        let is_shown = |name: &String| cases.iter().any(|case| case.name == *name);
        self.snapshots.retain(|name, _| is_shown(name));
        self.model
            .iter_mut()
            .for_each(|model| model.examples.retain(|example| is_shown(&example.case)));
        let mut emptied = Vec::new();
        for requirement in requirements.iter_mut().filter(|item| !item.cases.is_empty()) {
            requirement.cases.retain(is_shown);
            // An empty list would mean every case.
            emptied.extend(requirement.cases.is_empty().then(|| requirement.id.clone()));
        }
        // With nothing left to judge a requirement by, its points stay open.
        for at in (0..self.manifest.requirements.len()).filter(|_| has_hidden) {
            let Requirement { id, rule, points, check, .. } = &self.manifest.requirements[at];
            if emptied.contains(id)
                || self.compares_nothing(&self.manifest.requirements[at]).is_some()
                || (check.is_learned() && self.whole_cases().next().is_none())
            {
                self.manifest.requirements[at] = Requirement::new(id, rule, *points, Check::Manual);
            }
        }
        self
    }

    /// The assignment as it is handed to others: grading needs only the snapshots.
    pub fn without_reference(mut self) -> Self {
        self.manifest.reference = None;
        self.with_each_part(Self::without_reference)
    }

    /// Changes whenever anything that grading reads does.
    pub fn fingerprint(&self) -> String {
        let scripts = self.scripts.iter().map(|(name, script)| (name, &script.text));
        let rules = serde_json::json!((&self.manifest, scripts.collect::<Vec<_>>()));
        let snapshots =
            serde_json::json!((self.snapshot_files(), self.provided_files().collect_vec()));
        let parts = self.parts.iter().map(Self::fingerprint).join("");
        blake3::hash(format!("{rules}{snapshots}{parts}").as_bytes()).to_hex().to_string()
    }

    /// What belongs in `snapshots/`, by its name in the assignment's folder.
    pub fn snapshot_files(&self) -> BTreeMap<String, String> {
        let snapshots = self.manifest.cases.iter().filter_map(|case| {
            Some((snapshot_name(case), self.snapshots.get(&case.name)?.render(case)))
        });
        let made_by = self.made_by.iter().filter(|_| self.manifest.reference.is_some());
        let learned = self.model.iter().map(|model| (LEARNED.to_owned(), model.render()));
        snapshots
            .chain(learned)
            .chain(made_by.map(|stamp| (MADE_BY.to_owned(), format!("{stamp}\n"))))
            .collect()
    }

    /// The manifest as one file for a person to edit, with the TOML in `changes` applied.
    pub fn editable_manifest(&self, changes: String) -> Result<String> {
        Layers::read(self.home.clone(), self.edited.clone())?.flattened(changes)
    }

    /// The files of a folder that stands alone: the flattened manifest, scripts and snapshots.
    /// It holds no sample and no solution source, and names a source reference only if
    /// `manifest.reference` still does.
    pub fn standalone_files(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut files = self.snapshot_files();
        files.extend(self.provided_files());
        files.extend(self.scripts.iter().map(|(name, script)| (name.clone(), script.text.clone())));
        // A question's words may come from a hidden case, and its row names students.
        let answers = self.answers.iter().map(|(id, answer)| {
            [id.clone(), serde_json::json!(answer).as_str().unwrap_or_default().to_owned()]
        });
        let rows = answers.map(|row| row.join(",") + "\n").join("");
        files.extend(
            (!rows.is_empty()).then(|| (QUESTIONS.to_owned(), format!("id,answer\n{rows}"))),
        );
        files.insert(MANIFEST.to_owned(), toml::to_string(&self.manifest)?);
        let files = files.into_iter().map(|(name, text)| (name, text.into_bytes()));
        let parts = self.is_project().then(|| self.standalone_parts()).transpose()?;
        Ok(files.chain(parts.unwrap_or_default()).collect())
    }
}

fn snapshot_name(case: &Case) -> String {
    format!("{SNAPSHOTS}/{}.txt", case.name)
}

/// `None` if the file is missing or damaged.
fn stored<T>(
    folder: &Folder,
    name: &str,
    parse: fn(&str) -> Result<T, Unreadable>,
) -> Result<Option<T>> {
    match folder.read(name)?.map(|text| parse(&text)) {
        Some(Err(Unreadable::Newer)) => {
            bail!("{} was written by a newer labcheck; update this one", folder.label(name))
        }
        parsed => Ok(parsed.and_then(Result::ok)),
    }
}
