//! The results folder: what in it is labcheck's, what is the instructor's, and who may write it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::policy::{Policy, Settings};
use super::results::Results;
use super::stored;

pub const RESULTS: &str = "results.json";
pub const GRADES: &str = "grades.csv";
pub const IMPORT: &str = "import.csv";
pub const INDEX: &str = "index.html";
pub const FEEDBACK: &str = "feedback";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const SUBMISSIONS: &str = "submissions";
/// Written anew on any run.
const GENERATED: [&str; 6] = [GRADES, IMPORT, INDEX, FEEDBACK, FEEDBACK_ZIP, SUBMISSIONS];

pub const MARKS: &str = "marks.csv";
pub const MATCHES: &str = "matches.csv";
pub const REPLACEMENTS: &str = "replacements";

/// What a folder that holds one shard has, instead of all the above but `RESULTS`.
pub const SHARD: &str = "shard";
const MEMORY: &str = ".labcheck";

/// Held by one labcheck at a time.
pub struct Folder {
    pub path: PathBuf,
    /// The last run that finished.
    pub earlier: Option<Results>,
    _lock: File,
}

impl Folder {
    /// Refuses a folder in which something that is not labcheck's, or one of `inputs`, would be lost.
    pub fn claim(path: &Path, assignment: &str, inputs: &[&Path]) -> Result<(Self, Policy)> {
        let shown = path.display();
        ensure!(!path.is_file(), "{shown} is a file; --out takes a folder");
        ensure!(!path.join(SHARD).exists(), "{shown} holds a shard; give another --out");
        for input in inputs {
            ensure_spared(path, input)?;
        }
        let memory = path.join(MEMORY);
        if !memory.exists()
            && stored::load::<Results>(&path.join(RESULTS))?.is_none()
            && let Some(name) = GENERATED.iter().find(|name| path.join(name).exists())
        {
            bail!("{shown} has a `{name}` that labcheck did not write; give another --out");
        }
        let _lock = lock(&memory)?;
        let earlier: Option<Results> = stored::load(&path.join(RESULTS))?;
        let mut policy = Policy::recall(&memory)?;
        let before = policy.settings.assignment.replace(assignment.to_owned());
        let before = before.or(earlier.as_ref().map(|results| results.assignment.clone()));
        if let Some(other) = before.filter(|before| before != assignment) {
            bail!("{shown} holds the marks and results of {other}; give another --out");
        }
        for folder in [path, &memory, &path.join(FEEDBACK)] {
            remove_drafts(folder)?;
        }
        Ok((Self { path: path.to_owned(), earlier, _lock }, policy))
    }

    /// Where the roster that `path` remembers was.
    pub fn roster_of(path: &Path) -> Option<PathBuf> {
        Settings::recall(&path.join(MEMORY)).ok()?.roster.map(PathBuf::from)
    }

    pub fn remember(&self, policy: &Policy) -> Result<()> {
        policy.save(&self.path.join(MEMORY))
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}

fn ensure_spared(folder: &Path, input: &Path) -> Result<()> {
    let (Ok(folder), Ok(real)) = (folder.canonicalize(), input.canonicalize()) else {
        return Ok(());
    };
    ensure!(
        real != folder && !GENERATED.iter().any(|name| real.starts_with(folder.join(name))),
        "the results would be written over {}; give another --out",
        input.display()
    );
    Ok(())
}

/// Makes `folder`, and keeps other labchecks out of it until the file is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let file = fs::create_dir_all(folder).and_then(|()| File::create(folder.join("lock")));
    let file = file.with_context(|| format!("cannot write in {}", folder.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!(
            "another labcheck is writing {}; wait for it, or give another --out",
            folder.parent().unwrap_or(folder).display()
        ),
        // Some network file systems have no locks, and grading there must still work.
        _ => Ok(file),
    }
}

/// The names in `folder`, sorted. None where there is no such folder.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|e| e.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// What `files::write` had under way when a run was killed.
fn remove_drafts(folder: &Path) -> Result<()> {
    let drafts = names_in(folder).into_iter().filter(|name| name.starts_with(".labcheck-"));
    drafts
        .map(|name| folder.join(name))
        .filter(|p| p.is_file())
        .try_for_each(|p| stored::remove(&p))
}
