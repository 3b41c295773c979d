//! Files that are never left half-written, and folders that are never left behind.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, RwLock};

use anyhow::{Context, Result};

/// Held for reading while something temporary is made, so that an interrupt can wait for that.
static MAKING: RwLock<()> = RwLock::new(());
static SCRATCHES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

const SCRATCH_PREFIX: &str = "labcheck-";
/// Ends the name of a scratch folder that is locked for as long as it is in use. It names the machine,
/// since on a shared drive a folder's lock is not seen from another.
static LOCKED_SUFFIX: LazyLock<Option<String>> = LazyLock::new(|| {
    let machine = blake3::hash(&fs::read("/proc/sys/kernel/hostname").ok()?);
    Some(format!(".{}.scratch", &machine.to_hex()[..8]))
});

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

/// A private folder, removed when dropped or when labcheck is interrupted. If labcheck is killed, a
/// later one removes it.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    /// The kernel lets go of this however labcheck ends.
    _lock: Option<fs::File>,
}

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
            .prefix(SCRATCH_PREFIX)
            .tempdir_in(parent)
            .with_context(|| format!("cannot make a scratch folder in {}", parent.display()))?
            .keep();
        let (path, lock) = locked(&path).map_or((path, None), |(path, lock)| (path, Some(lock)));
        scratches().insert(path.clone());
        Ok(Self { path, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Makes a folder under this one.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let _making = MAKING.read();
        let path = self.path.join(name);
        fs::create_dir(&path).with_context(|| format!("cannot make {}", path.display()))?;
        Ok(path)
    }

    /// Writes a file under this folder.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<PathBuf> {
        anyhow::ensure!(stays_inside(name), "`{name}` is not a name inside a folder");
        let _making = MAKING.read();
        let path = self.path.join(name);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove_tree(&self.path);
        scratches().remove(&self.path);
    }
}

fn lock(folder: &Path) -> Option<fs::File> {
    fs::File::open(folder).ok().filter(|opened| opened.try_lock().is_ok())
}

/// Locks a new folder, and only then gives it the name by which it could be taken for a stale one.
fn locked(folder: &Path) -> Option<(PathBuf, fs::File)> {
    let mut renamed = folder.as_os_str().to_owned();
    renamed.push(LOCKED_SUFFIX.as_ref()?);
    let lock = lock(folder)?;
    fs::rename(folder, &renamed).ok()?;
    Some((renamed.into(), lock))
}

/// Removes this user's scratch folders that a labcheck left when it was killed.
pub fn clear_stale_scratches() {
    let Some(suffix) = &*LOCKED_SUFFIX else { return };
    let is_scratch = |name: &str| name.starts_with(SCRATCH_PREFIX) && name.ends_with(suffix);
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_scratch)
            && entry.metadata().is_ok_and(|found| found.is_dir() && is_own(&found))
            && let Some(_lock) = lock(&entry.path())
        {
            remove_tree(&entry.path());
        }
    }
}

#[cfg(target_os = "linux")]
fn is_own(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::uid(file) == rustix::process::geteuid().as_raw()
}

#[cfg(not(target_os = "linux"))]
fn is_own(_: &fs::Metadata) -> bool {
    false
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
