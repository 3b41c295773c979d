//! Files that are never left half-written, and folders that are never left behind.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use anyhow::{Context, Result};

/// Held for reading while something temporary is made, so that an interrupt can wait for that.
static MAKING: RwLock<()> = RwLock::new(());
static SCRATCHES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn scratches() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    SCRATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Replaces `path` in one step, making its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let _making = MAKING.read();
    let attempt = || -> std::io::Result<()> {
        let folder = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::Builder::new()
            .prefix(".labcheck-")
            .make_in(folder, |draft| fs::File::create_new(draft))?;
        draft.write_all(bytes.as_ref())?;
        draft.persist(path)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Like `write`, for a file of the user's: a link to it stays a link, and its permissions stay.
pub fn write_through(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let before = fs::metadata(&real);
    write(&real, bytes)?;
    if let Ok(before) = before {
        // Some shared drives have no permissions to set.
        let _ = fs::set_permissions(&real, before.permissions());
    }
    Ok(())
}

/// Makes a folder, with its parents, that only its owner can enter.
pub fn make_private_folder(path: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn make_executable(path: &Path) -> Result<()> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .with_context(|| format!("cannot make {} executable", path.display()))?;
    #[cfg(not(unix))]
    let _ = path;
    Ok(())
}

/// Whether `name` stays inside the folder that it is joined to.
pub fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && !name.contains('\0')
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

/// A private folder, removed when dropped or when labcheck is interrupted.
#[derive(Debug)]
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> Result<Self> {
        let _making = MAKING.read();
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder
            .prefix("labcheck-")
            .tempdir_in(parent)
            .with_context(|| format!("cannot make a scratch folder in {}", parent.display()))?
            .keep();
        scratches().insert(path.clone());
        Ok(Self(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Makes a folder under this one.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let _making = MAKING.read();
        let path = self.0.join(name);
        fs::create_dir(&path).with_context(|| format!("cannot make {}", path.display()))?;
        Ok(path)
    }

    /// Writes a file under this folder.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        anyhow::ensure!(stays_inside(name), "`{name}` is not a name inside a folder");
        let _making = MAKING.read();
        let path = self.0.join(name);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(&self.0);
        scratches().remove(&self.0);
    }
}

/// Removes a folder, even where a program made parts of it unreadable.
pub fn remove_tree(path: &Path) {
    if fs::remove_dir_all(path).is_ok() {
        return;
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mut folders = vec![path.to_owned()];
        while let Some(folder) = folders.pop() {
            let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            folders.extend(
                entries.filter(|e| e.file_type().is_ok_and(|t| t.is_dir())).map(|e| e.path()),
            );
        }
        let _ = fs::remove_dir_all(path);
    }
}

/// Lets writes in progress finish, blocks new ones for good, and removes every scratch folder.
pub fn abandon() {
    std::mem::forget(MAKING.write());
    for path in scratches().iter() {
        remove_tree(path);
    }
}
