//! An assignment in a zip, as `export student` writes it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::MANIFEST;
use crate::limits::MB;
use crate::text::decode;

const MOST_BYTES: u64 = 64 * MB;

#[derive(Clone, Debug)]
pub struct Zipped {
    pub path: PathBuf,
    /// By their names from the manifest's folder.
    pub files: BTreeMap<String, String>,
}

impl Zipped {
    /// `None` if `path` is not named like a zip, or holds no manifest.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if !path.is_file() || !is_zip_name(path) {
            return Ok(None);
        }
        let files = File::open(path).map_err(Into::into).and_then(read);
        let files = files.with_context(|| format!("cannot read {}", path.display()))?;
        // Someone who zips the folder again puts everything one level down.
        let homes = files.keys().filter_map(|name| name.strip_suffix(MANIFEST));
        let homes = homes.filter(|home| home.is_empty() || home.ends_with('/'));
        let Some(home) = homes.min_by_key(|home| home.len()).map(str::to_owned) else {
            return Ok(None);
        };
        let inside =
            |(name, text): (String, String)| Some((name.strip_prefix(&home)?.into(), text));
        Ok(Some(Self { path: path.into(), files: files.into_iter().filter_map(inside).collect() }))
    }

    /// What lies in one of its folders.
    pub fn folder(&self, name: &str) -> Self {
        let inside = |(path, text): (&String, &String)| {
            Some((path.strip_prefix(name)?.strip_prefix('/')?.to_owned(), text.clone()))
        };
        Self { path: self.path.join(name), files: self.files.iter().filter_map(inside).collect() }
    }
}

pub fn is_zip_name(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
}

pub fn read(file: impl Read + Seek) -> Result<BTreeMap<String, String>> {
    let mut zip = zip::ZipArchive::new(file).context("it is damaged; download it again")?;
    let (mut files, mut room) = (BTreeMap::new(), MOST_BYTES);
    for index in 0..zip.len() {
        let (mut entry, mut bytes) = (zip.by_index(index)?, Vec::new());
        room -= (&mut entry).take(room).read_to_end(&mut bytes)? as u64;
        ensure!(room > 0, "it unpacks to more than {} MB", MOST_BYTES / MB);
        files.insert(decode(entry.name_raw()).replace('\\', "/"), decode(&bytes));
    }
    Ok(files)
}
