//! The results folder: what in it is labcheck's, what is the instructor's, and who may write it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::class::model::Results;
use crate::class::store::versioned;

pub const RESULTS: &str = "results.json";
pub const GRADES: &str = "grades.csv";
pub const IMPORT: &str = "import.csv";
pub const INDEX: &str = "index.html";
pub const FEEDBACK: &str = "feedback";
pub const FEEDBACK_ZIP: &str = "feedback.zip";
pub const SUBMISSIONS: &str = "submissions";
pub const COPIES: &str = "copies.html";
/// Written anew on any run.
pub const GENERATED: [&str; 7] =
    [COPIES, GRADES, IMPORT, INDEX, FEEDBACK, FEEDBACK_ZIP, SUBMISSIONS];

pub const MARKS: &str = "marks.csv";
pub const MATCHES: &str = "matches.csv";
pub const QUESTIONS: &str = "questions.csv";
pub const DEDUCTIONS: &str = "deductions.csv";
pub const HISTORY: &str = "history";
pub const MENDED: &str = "mended";
pub const REPLACEMENTS: &str = "replacements";

/// What a folder that holds one shard has, instead of all the above but `RESULTS`.
pub const SHARD: &str = "shard";
pub const MEMORY: &str = ".labcheck";

/// Held by one labcheck at a time.
pub struct ResultsFolder {
    pub path: PathBuf,
    /// The last run that finished.
    pub earlier: Option<Results>,
    _lock: File,
}

impl ResultsFolder {
    /// Refuses a folder in which something that is not labcheck's, or one of `inputs`, would be lost.
    pub fn claim(path: &Path, assignment: &str, inputs: &[&Path]) -> Result<Self> {
        let shown = path.display();
        ensure!(!path.is_file(), "{shown} is a file; --out takes a folder");
        ensure!(!path.join(SHARD).exists(), "{shown} holds a shard; give another --out");
        for input in inputs {
            ensure_spared(path, input)?;
        }
        let memory = path.join(MEMORY);
        if !memory.exists()
            && versioned::load::<Results>(&path.join(RESULTS))?.is_none()
            && let Some(name) = GENERATED.iter().find(|name| path.join(name).exists())
        {
            bail!("{shown} has a `{name}` that labcheck did not write; give another --out");
        }
        let _lock = lock(&memory)?;
        let earlier: Option<Results> = versioned::load(&path.join(RESULTS))?;
        if let Some(other) = earlier.as_ref().filter(|results| results.assignment != assignment) {
            bail!(
                "{shown} holds the marks and results of {}; give another --out",
                other.assignment
            );
        }
        for folder in [path, &memory, &path.join(FEEDBACK)] {
            remove_drafts(folder)?;
        }
        Ok(Self { path: path.to_owned(), earlier, _lock })
    }

    /// Where labcheck keeps what only it reads.
    pub fn memory(&self) -> PathBuf {
        self.path.join(MEMORY)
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
            "another labcheck is writing {}; wait for it, or stop it if it is `labcheck mark`",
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
        .try_for_each(|p| versioned::remove(&p))
}
