//! Finding a compiler, and the folders that it needs to read.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

/// A compiler cache is passed over: it needs the home folder.
fn is_cache(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.ends_with("ccache"))
}

/// The first of `names` on the `PATH`.
pub fn find(names: &[&str], what: &str, packages: [&str; 2]) -> Result<PathBuf> {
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

/// Every tool with one of `names`, on the `PATH` or in an installation under `shelf`.
pub fn find_all(names: &[String], shelf: Option<&Path>) -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let shelved = shelf.and_then(|shelf| shelf.read_dir().ok()).into_iter().flatten().flatten();
    let shelved = shelved.map(|installation| installation.path().join("bin")).sorted();
    let folders = std::env::split_paths(&path).chain(shelved).filter(|folder| folder.is_absolute());
    let tools = folders.cartesian_product(names).map(|(folder, name)| folder.join(name));
    let tools = tools.filter(|tool| tool.is_file() && !is_cache(tool));
    tools.unique_by(|tool| tool.canonicalize().ok()).collect()
}

/// The names that the releases after `release` have, such as `g++-13`.
pub fn later_names(prefix: &str, release: u32) -> Vec<String> {
    const RELEASES_AHEAD: u32 = 10;
    (1..=RELEASES_AHEAD).map(|step| format!("{prefix}{}", release + step)).collect()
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
