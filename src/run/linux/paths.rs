//! The path that a held call names. A program can change it meanwhile, so no guard rests on this.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::process::Pid;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PathArgument {
    /// The descriptor of the folder that it starts from, or `AT_FDCWD`.
    pub from: i32,
    pub address: u64,
}

impl PathArgument {
    /// A path by which labcheck reaches the same file.
    pub fn read(self, thread: Pid) -> Option<PathBuf> {
        let process = PathBuf::from(format!("/proc/{}", thread.as_raw_pid()));
        let mut bytes = [0; libc::PATH_MAX as usize];
        let length =
            File::open(process.join("mem")).ok()?.read_at(&mut bytes, self.address).ok()?;
        let path = CStr::from_bytes_until_nul(&bytes[..length]).ok()?;
        let start = match self.from {
            libc::AT_FDCWD => process.join("cwd"),
            folder => process.join(format!("fd/{folder}")),
        };
        Some(start.join(OsStr::from_bytes(path.to_bytes())))
    }
}

/// What a report calls a write to `path`, if Landlock will refuse it. A write to a folder that does
/// not exist fails anywhere, and libraries try devices and `/proc/self` of their own accord.
pub fn refused_write(path: &Path, work: &Path) -> Option<String> {
    let is_device = path.parent() == Some(Path::new("/dev"));
    if is_device || path.starts_with("/dev/fd") || path.starts_with("/proc/self") {
        return None;
    }
    // labcheck's links lead into the working folder, to files that may not be there yet.
    let linked = path.read_link().ok().filter(|target| target.is_absolute());
    let path = linked.as_deref().unwrap_or(path);
    let folder = if path.is_dir() { path } else { path.parent()? };
    let (folder, work) = (folder.canonicalize().ok()?, work.canonicalize().ok()?);
    if folder.starts_with(&work) {
        return None;
    }
    // A scratch folder's name differs from run to run.
    Some(match folder.starts_with(work.parent()?) {
        true => "a write outside its working folder".to_owned(),
        false => format!("a write in {}", folder.display()),
    })
}
