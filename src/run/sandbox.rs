//! The folders that a confined process lives in.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::platform::FileRules;
use super::{Confinement, Event, Job, Process};
use crate::files::{self, Scratch};

/// `work/` is the working folder and the only place to write. `bin/` is read-only. Jobs name both
/// by relative paths, so that a program sees the same names wherever the sandbox is.
pub struct Sandbox {
    scratch: Scratch,
    work: PathBuf,
    confinement: Confinement,
    pub(super) file_rules: FileRules,
}

impl Sandbox {
    /// `readable` is what may be read beside the system's own files.
    pub fn new(confinement: Confinement, readable: &[PathBuf]) -> Result<Self> {
        let scratch = Scratch::new()?;
        let (work, bin) = (scratch.folder("work")?, scratch.folder("bin")?);
        let file_rules = FileRules::new(confinement, &[readable, &[bin]].concat(), &work)?;
        Ok(Self { scratch, work, confinement, file_rules })
    }

    pub fn confinement(&self) -> Confinement {
        self.confinement
    }

    pub fn work(&self) -> &Path {
        &self.work
    }

    /// Writes a file in the working folder.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.scratch.put(&format!("work/{name}"), bytes).map(drop)
    }

    /// Writes a file that jobs can read and run as `../bin/NAME`.
    pub fn install(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        files::make_executable(&self.scratch.put(&format!("bin/{name}"), bytes)?)
    }

    /// Makes a file of the working folder appear in `../bin/FOLDER` too, unless its name is taken there.
    pub fn link(&self, name: &str, folder: &str) {
        let link = self.scratch.path().join("bin").join(folder).join(name);
        if files::stays_inside(name)
            && link.parent().is_some_and(|parent| fs::create_dir_all(parent).is_ok())
        {
            #[cfg(unix)]
            std::os::unix::fs::symlink(self.work.join(name), link).ok();
        }
    }

    /// A plain file that a job left in the working folder. Links are not followed.
    pub fn take(&self, name: &str) -> Option<Vec<u8>> {
        let mut path = self.work.clone();
        for part in Path::new(name).components().filter(|_| files::stays_inside(name)) {
            path.push(part);
            path.symlink_metadata().ok().filter(|found| !found.is_symlink())?;
        }
        path.is_file().then(|| fs::read(path).ok())?
    }

    /// Empties the working folder.
    pub fn clear(&self) -> Result<()> {
        for entry in fs::read_dir(&self.work).context("cannot read the scratch folder")? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                true => files::remove_tree(&entry.path()),
                false => fs::remove_file(entry.path())?,
            }
        }
        Ok(())
    }

    /// Runs a job that takes no input. Returns its last event and what it printed.
    pub fn complete(&self, job: &Job) -> Result<(Event, String)> {
        let mut process = Process::start(self, job)?;
        loop {
            let event = process.next_event()?;
            if event != Event::Progress {
                return Ok((event, crate::text::utf8_or_windows(&process.output)));
            }
        }
    }
}
