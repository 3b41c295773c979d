//! An assignment: a folder of data, on disk or embedded.

mod flatten;
mod folder;
mod layers;
mod lint;
mod manifest;
mod mistake;
pub mod query;
mod snapshot;
#[cfg(test)]
mod tests;
mod zipped;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

pub use folder::{MANIFEST, builtin_ids};
pub use manifest::{Case, Check, Manifest, Reference, Requirement, is_plain_name, schema};
pub use mistake::{Document, suggestion};
pub use snapshot::Snapshot;
pub use zipped::is_zip_name;

use self::folder::Folder;
use self::layers::Layers;
use self::snapshot::Unreadable;
use crate::submission::Submission;
use crate::text::shell_word;

pub const SNAPSHOTS: &str = "snapshots";
/// Says which reference made the snapshots. No case's name begins as this file's does.
const MADE_BY: &str = "snapshots/_made-by.txt";

#[derive(Clone, Debug)]
pub struct Assignment {
    /// With `extends` applied.
    pub manifest: Manifest,
    /// `None` for a built-in or a zip.
    pub folder: Option<PathBuf>,
    /// Lua files by name, its own over those that it extends.
    pub scripts: BTreeMap<String, Document>,
    /// By case name. A missing or damaged one is left out.
    pub snapshots: BTreeMap<String, Snapshot>,
    home: Folder,
    /// The folder that a source reference's name is relative to.
    reference_home: Option<PathBuf>,
    made_by: Option<String>,
}

impl Assignment {
    /// Loads a built-in id or a folder.
    pub fn load(name: &str) -> Result<Self> {
        Self::read(&Folder::find(name)?)
    }

    /// Every built-in assignment, whatever folders stand in the working directory.
    pub fn builtins() -> Result<Vec<Self>> {
        builtin_ids().map(|id| Self::read(&Folder::Builtin(id))).collect()
    }

    fn read(folder: &Folder) -> Result<Self> {
        let layers = Layers::read(folder.clone())?;
        let mut scripts = BTreeMap::new();
        for folder in layers.folders().rev() {
            for name in folder.script_names()? {
                let text = folder.read(&name)?.unwrap_or_default().into_owned();
                scripts.insert(name.clone(), Document { label: folder.label(&name), text });
            }
        }
        let (manifest, home) =
            layers.merge(&scripts.keys().map(String::as_str).collect::<Vec<_>>())?;
        let mut snapshots = BTreeMap::new();
        for case in &manifest.cases {
            let name = snapshot_name(case);
            match folder.read(&name)?.map(|text| Snapshot::parse(&text)) {
                Some(Ok(snapshot)) => drop(snapshots.insert(case.name.clone(), snapshot)),
                Some(Err(Unreadable::Newer)) => {
                    bail!(
                        "{} was written by a newer labcheck; update this one",
                        folder.label(&name)
                    )
                }
                Some(Err(Unreadable::Damaged)) | None => {}
            }
        }
        Ok(Self {
            manifest,
            folder: folder.path().map(PathBuf::from),
            scripts,
            snapshots,
            home: folder.clone(),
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
        let stamp = self.reference_stamp()?.filter(|_| !self.manifest.cases.is_empty());
        let changed = stamp.is_some() && stamp != self.made_by;
        Ok(changed.then(|| "the reference has changed".to_owned()))
    }

    /// Refuses stale snapshots, naming the command that mends them.
    pub fn ensure_fresh(&self) -> Result<()> {
        let Some(why) = self.staleness()? else { return Ok(()) };
        let remedy = match self.manifest.reference {
            Some(_) => format!("Run `labcheck snapshot {} --accept`.", self.operand()),
            None => "This copy has no reference, so ask your instructor for a new one.".to_owned(),
        };
        bail!("the snapshots are stale: {why}. {remedy}")
    }

    /// The same assignment with snapshots that its reference has just made.
    pub fn with_snapshots(&self, snapshots: BTreeMap<String, Snapshot>) -> Result<Self> {
        Ok(Self { snapshots, made_by: self.reference_stamp()?, ..self.clone() })
    }

    /// The assignment as a self-check sees it.
    pub fn without_hidden_cases(mut self) -> Self {
        let Manifest { cases, requirements, .. } = &mut self.manifest;
        cases.retain(|case| !case.hidden);
        let is_shown = |name: &String| cases.iter().any(|case| case.name == *name);
        self.snapshots.retain(|name, _| is_shown(name));
        for requirement in requirements.iter_mut().filter(|item| !item.cases.is_empty()) {
            requirement.cases.retain(is_shown);
            // With no case left its points stay open; an empty list would mean every case.
            if requirement.cases.is_empty() {
                let Requirement { id, rule, points, .. } = requirement;
                *requirement = Requirement::new(id, rule, *points, Check::Manual);
            }
        }
        self
    }

    /// The assignment as it is handed to others: grading needs only the snapshots.
    pub fn without_reference(mut self) -> Self {
        self.manifest.reference = None;
        self
    }

    /// Changes whenever anything that grading reads does.
    pub fn fingerprint(&self) -> String {
        let scripts = self.scripts.iter().map(|(name, script)| (name, &script.text));
        let rules = serde_json::json!((&self.manifest, scripts.collect::<Vec<_>>()));
        let snapshots = serde_json::json!(self.snapshot_files());
        blake3::hash(format!("{rules}{snapshots}").as_bytes()).to_hex().to_string()
    }

    /// What belongs in `snapshots/`, by its name in the assignment's folder.
    pub fn snapshot_files(&self) -> BTreeMap<String, String> {
        let snapshots = self.manifest.cases.iter().filter_map(|case| {
            Some((snapshot_name(case), self.snapshots.get(&case.name)?.render(case)))
        });
        let made_by = self.made_by.iter().filter(|_| self.manifest.reference.is_some());
        snapshots.chain(made_by.map(|stamp| (MADE_BY.to_owned(), format!("{stamp}\n")))).collect()
    }

    /// The manifest as one file for a person to edit, with the TOML in `changes` applied.
    pub fn editable_manifest(&self, changes: String) -> Result<String> {
        Layers::read(self.home.clone())?.flattened(changes)
    }

    /// The files of a folder that stands alone: the flattened manifest, scripts and snapshots.
    /// It holds no sample and no solution source, and names a source reference only if
    /// `manifest.reference` still does.
    pub fn standalone_files(&self) -> Result<BTreeMap<String, Vec<u8>>> {
        let mut files = self.snapshot_files();
        files.extend(self.scripts.iter().map(|(name, script)| (name.clone(), script.text.clone())));
        files.insert(MANIFEST.to_owned(), toml::to_string(&self.manifest)?);
        Ok(files.into_iter().map(|(name, text)| (name, text.into_bytes())).collect())
    }
}

fn snapshot_name(case: &Case) -> String {
    format!("{SNAPSHOTS}/{}.txt", case.name)
}
