//! Finding a compiler, and the folders that it needs to read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The first of `names` on the `PATH`. A compiler cache is passed over: it needs the home folder.
pub fn find(names: &[&str], what: &str, packages: [&str; 2]) -> Result<PathBuf> {
    let is_cache = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real.ends_with("ccache"));
    let mut found = names.iter().flat_map(|name| which::which_all(name).into_iter().flatten());
    let [debian, fedora] = packages;
    let path = found.find(|path| !is_cache(path)).with_context(|| {
        format!(
            "no {what} was found ({} on the PATH). Install one with `sudo apt install {debian}` \
             (Debian, Ubuntu, WSL) or `sudo dnf install {fedora}` (Fedora)",
            names.join(" or ")
        )
    })?;
    Ok(std::path::absolute(path)?)
}

/// Asks a tool about itself. No submission is involved, so this runs unconfined.
pub fn ask(tool: &Path, args: &[impl AsRef<OsStr>]) -> Result<String> {
    let answer = Command::new(tool).args(args).env("LC_ALL", "C").stdin(Stdio::null()).output();
    let answer = answer.with_context(|| format!("cannot run {}", tool.display()))?;
    let text = String::from_utf8_lossy(&[answer.stdout, answer.stderr].concat()).into_owned();
    ensure!(answer.status.success(), "{} does not work: {}", tool.display(), text.trim());
    Ok(text)
}

/// The parts of the installation that `tool` lies in, but not the folder around them, which may be
/// somebody's home.
pub fn installation(tool: &Path) -> Vec<PathBuf> {
    let real = tool.canonicalize().unwrap_or_else(|_| tool.to_owned());
    let bin = real.parent().filter(|folder| folder.ends_with("bin"));
    let parts = bin.and_then(Path::parent).and_then(|prefix| prefix.read_dir().ok());
    let is_part = |name: &str| {
        ["bin", "lib", "lib64", "libexec", "include"].contains(&name) || name.contains("-linux-")
    };
    let parts = parts.into_iter().flatten().flatten();
    let parts = parts.filter(|part| part.file_name().to_str().is_some_and(is_part));
    parts.map(|part| part.path()).chain([real.clone()]).collect()
}
