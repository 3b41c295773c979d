//! Waits for a submission to be saved.
//!
//! It polls, because WSL gets no file events from the Windows drives, where students' IDEs save.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use crate::language::Language;

const PAUSE: Duration = Duration::from_millis(200);

type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub struct Watch<'a> {
    path: &'a Path,
    seen: Stamps,
}

impl<'a> Watch<'a> {
    /// Start it before a check, so that a save during the check counts.
    pub fn start(path: &'a Path) -> Self {
        Self { path, seen: stamps(path) }
    }

    /// Returns once the files have changed and then stayed the same for a moment. Editors save in
    /// steps, and between two of them a file may be empty or gone.
    pub fn wait_for_save(&mut self) {
        let mut before = self.seen.clone();
        loop {
            std::thread::sleep(PAUSE);
            let now = stamps(self.path);
            if now == before && now != self.seen && !now.is_empty() {
                self.seen = now;
                return;
            }
            before = now;
        }
    }
}

/// In a folder only sources and zips count, so an IDE's own files start no check.
fn stamps(path: &Path) -> Stamps {
    let entries = WalkDir::new(path).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    });
    let watched = entries.flatten().filter(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        entry.depth() == 0 || Language::of(&name).is_some() || name.ends_with(".zip")
    });
    let stamp = |entry: walkdir::DirEntry| {
        let facts = entry.path().metadata().ok().filter(|facts| facts.is_file())?;
        Some((entry.into_path(), facts.len(), facts.modified().ok()))
    };
    watched.filter_map(stamp).collect()
}
