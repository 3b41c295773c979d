//! Files that labcheck writes for itself, each with a version.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files;
use crate::language::Source;

pub const VERSION: u32 = 1;

#[derive(Serialize)]
struct Versioned<'a, T> {
    version: u32,
    #[serde(flatten)]
    value: &'a T,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

/// `None` where there is no such file.
pub fn bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Leaves a file alone when it already holds `bytes`.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { files::write(path, bytes) }
}

pub fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let mut json = serde_json::to_vec_pretty(&Versioned { version: VERSION, value })?;
    json.push(b'\n');
    update(path, &json)
}

pub fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(json) = bytes(path)? else { return Ok(None) };
    let damaged = || format!("{} is damaged, or is not labcheck's; move it away", path.display());
    let Version { version } = serde_json::from_slice(&json).with_context(damaged)?;
    ensure!(
        version <= VERSION,
        "{} was written by a newer labcheck (format {version}); update this one",
        path.display()
    );
    serde_json::from_slice(&json).map(Some).with_context(damaged)
}

pub fn fingerprint(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("every key is a string");
    blake3::hash(&json).to_hex()[..32].to_owned()
}

/// Of the text of some source files, whatever their names. `None` for no file.
pub fn fingerprint_of(sources: &[Source]) -> Option<String> {
    let mut texts: Vec<_> = sources.iter().map(|source| &source.text).collect();
    texts.sort();
    (!texts.is_empty()).then(|| fingerprint(&texts))
}
