//! Results kept by the hash of what made them.
//!
//! An entry is one file: its content, then a checksum. It appears in one step, so several labchecks
//! can share the folder, and one that is damaged is simply made again. Nothing here can fail a run.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use crate::files;
use crate::limits::MB;

/// Past this, the entries unused for longest are removed.
const MOST_BYTES: u64 = 1024 * MB;
const PRUNE_EVERY: u64 = 64 * MB;
const BLOCK: u64 = 4096;

/// Stands for this very build of labcheck, whose fixes may change any result.
pub static BUILD_STAMP: LazyLock<String> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata);
    let stamp = program.map(|program| (program.len(), program.modified().ok()));
    format!("{} {:?}", env!("CARGO_PKG_VERSION"), stamp.map_err(|_| SystemTime::now()))
});

/// The name of an entry of this `kind` that was made from `parts`.
pub fn key(kind: &str, parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(&(part.len() as u64).to_le_bytes()).update(part.as_bytes());
    }
    format!("{}.{kind}", hasher.finalize().to_hex())
}

pub struct Cache {
    folder: PathBuf,
    written: AtomicU64,
}

impl Cache {
    pub fn open() -> Self {
        let named = std::env::var_os("LABCHECK_CACHE").filter(|name| !name.is_empty());
        let usual = || Some(dirs::cache_dir()?.join("labcheck"));
        let root = named.map(PathBuf::from).or_else(usual).unwrap_or(".labcheck-cache".into());
        Self::at(&std::path::absolute(&root).unwrap_or(root))
    }

    pub fn at(root: &Path) -> Self {
        // Its own subfolder, so that pruning cannot touch what else the user keeps there.
        Self { folder: root.join("entries-1"), written: AtomicU64::new(0) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn is_writable(&self) -> bool {
        files::make_private_folder(&self.folder).is_ok()
            && tempfile::tempfile_in(&self.folder).is_ok()
    }

    pub fn get(&self, key: &str) -> Option<Vec<u8>> {
        let mut content = fs::read(self.folder.join(key)).ok()?;
        let checksum = content.split_off(content.len().checked_sub(blake3::OUT_LEN)?);
        let is_sound = checksum_of(key).update(&content).finalize() == checksum[..];
        is_sound.then(|| self.touch(key)).map(|()| content)
    }

    /// The file of a sound entry, for a reader that does not mind the checksum at its end.
    pub fn path(&self, key: &str) -> Option<PathBuf> {
        let path = self.folder.join(key);
        let mut file = File::open(&path).ok()?;
        let length = file.metadata().ok()?.len().checked_sub(blake3::OUT_LEN as u64)?;
        let found = checksum_of(key).update_reader((&mut file).take(length)).ok()?.finalize();
        let mut checksum = [0; blake3::OUT_LEN];
        file.read_exact(&mut checksum).ok()?;
        (found == checksum).then(|| self.touch(key)).map(|()| path)
    }

    pub fn put(&self, key: &str, mut content: Vec<u8>) {
        let checksum = checksum_of(key).update(&content).finalize();
        content.reserve_exact(blake3::OUT_LEN);
        content.extend(checksum.as_bytes());
        let size = (content.len() as u64).next_multiple_of(BLOCK);
        let _ = files::make_private_folder(&self.folder);
        let _ = files::write(&self.folder.join(key), content);
        // A short-lived labcheck never writes enough to count, so one entry in 256 prunes too.
        let before = self.written.fetch_add(size, Ordering::Relaxed);
        if before / PRUNE_EVERY != (before + size) / PRUNE_EVERY
            || key.starts_with("00")
            || size > 8 * MB
        {
            self.prune(MOST_BYTES);
        }
    }

    fn touch(&self, key: &str) {
        let _ =
            File::open(self.folder.join(key)).and_then(|file| file.set_modified(SystemTime::now()));
    }

    fn prune(&self, most_bytes: u64) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<_> = entries
            .filter_map(|entry| {
                let found = entry.metadata().ok()?;
                let age = found.modified().ok()?.elapsed().unwrap_or(Duration::ZERO);
                Some((age, found.len().next_multiple_of(BLOCK), entry.path()))
            })
            .collect();
        entries.sort();
        let mut kept = 0;
        for (_, size, path) in entries {
            kept += size;
            if kept > most_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }
}

/// It covers the key too, so that a file under the wrong name is damage as well.
fn checksum_of(key: &str) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(key.as_bytes());
    hasher
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        cache.put("a", b"content".to_vec());
        assert_eq!(cache.get("a").unwrap(), b"content");
        let sound = fs::read(cache.path("a").unwrap()).unwrap();
        for damaged in [&sound[1..], &sound[..sound.len() - 1], &[], &[b"C", &sound[1..]].concat()]
        {
            fs::write(cache.folder.join("a"), damaged).unwrap();
            assert_eq!((cache.get("a"), cache.path("a")), (None, None));
        }
        fs::write(cache.folder.join("b"), sound).unwrap();
        assert_eq!(cache.get("b"), None);
    }

    #[test]
    fn pruning_keeps_what_was_used_last() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path());
        for (key, days) in [("a", 3), ("b", 2), ("c", 1)] {
            cache.put(key, vec![0; 100]);
            let then = SystemTime::now() - Duration::from_secs(days * 86_400);
            let file = File::options().write(true).open(cache.folder.join(key)).unwrap();
            file.set_modified(then).unwrap();
        }
        cache.get("a");
        cache.prune(2 * BLOCK);
        assert_eq!(["a", "b", "c"].map(|key| cache.get(key).is_some()), [true, false, true]);
    }
}
