//! A zip or a folder as a list of names. Bytes are read only when they are asked for.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;
use zip::ZipArchive;
use zip::unstable::read::ZipIterable;

use crate::{files, text};

const MOST_ENTRIES: usize = 200_000;

#[derive(Clone)]
pub struct Entry {
    /// With `/` between folders, and after the name of a folder.
    pub name: String,
    pub size: u64,
    /// Where `Archive::read` finds it.
    pub index: usize,
}

pub enum Archive {
    Zip(Mutex<ZipArchive<BufReader<File>>>),
    Folder(Vec<PathBuf>),
}

#[derive(Default)]
pub struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// What will not be read, and why.
    pub unread: Vec<String>,
}

impl Archive {
    /// Lists `path`, apart from anything at one of the canonical paths in `except`.
    pub fn open(path: &Path, except: &[PathBuf]) -> Result<(Self, Listing)> {
        let path = fs::canonicalize(path)?;
        let mut listing = Listing::default();
        let archive = match path.is_dir() {
            true => list_folder(&path, except, &mut listing)?,
            false => list_zip(&path, &mut listing)?,
        };
        listing.entries.sort_by(|a, b| a.name.cmp(&b.name));
        listing.unread.sort();
        Ok((archive, listing))
    }

    /// At most `limit` bytes of an entry, whatever size it claims.
    pub fn read(&self, index: usize, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.stream(index, |content| Ok(content.take(limit).read_to_end(&mut bytes)?))?;
        Ok(bytes)
    }

    /// Lends an entry's content to `take`.
    pub fn stream<T>(
        &self,
        index: usize,
        take: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Folder(paths) => take(&mut File::open(&paths[index])?),
            Self::Zip(zip) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                take(&mut zip.by_index(index)?)
            }
        }
    }
}

impl Listing {
    fn add(&mut self, name: &str, size: u64, index: usize, is_plain: bool) -> Result<()> {
        ensure!(
            self.entries.len() + self.unread.len() < MOST_ENTRIES,
            "it has more than {MOST_ENTRIES} entries; download one section at a time"
        );
        let name: String = name.replace('\\', "/").trim_start_matches("./").nfc().collect();
        if name.is_empty() || name.split('/').any(is_system_litter) {
            return Ok(());
        }
        if !files::stays_inside(&name) {
            self.unread.push(format!("{name} (it points outside)"));
        } else if !is_plain {
            self.unread.push(format!("{name} (a link or a device)"));
        } else {
            self.entries.push(Entry { name, size, index });
        }
        Ok(())
    }
}

fn is_system_litter(part: &str) -> bool {
    matches!(part, "__MACOSX" | ".DS_Store" | "Thumbs.db" | "desktop.ini" | ".git")
        || part.starts_with("._")
}

fn list_folder(root: &Path, except: &[PathBuf], listing: &mut Listing) -> Result<Archive> {
    let name_of = |path: &Path| {
        let inside = path.strip_prefix(root).unwrap_or(path);
        text::decode(inside.as_os_str().as_encoded_bytes())
    };
    let mut paths = Vec::new();
    let walk = WalkDir::new(root).min_depth(1).into_iter();
    for found in walk.filter_entry(|found| !except.iter().any(|path| path == found.path())) {
        let found = found?;
        let kind = found.file_type();
        let name = name_of(found.path()) + if kind.is_dir() { "/" } else { "" };
        listing.add(
            &name,
            found.metadata()?.len(),
            paths.len(),
            kind.is_dir() || kind.is_file(),
        )?;
        paths.push(found.into_path());
    }
    Ok(Archive::Folder(paths))
}

fn list_zip(path: &Path, listing: &mut Listing) -> Result<Archive> {
    let zip = ZipArchive::new(BufReader::new(File::open(path)?)).context(
        "it is neither a folder nor a whole zip; download it again, or unpack it and give the folder",
    )?;
    if zip.has_duplicate_names() {
        list_repeats(path, listing)?;
    }
    for index in 0..zip.len() {
        let entry = zip.by_index_data(index)?;
        let name = zip_name(entry.name_raw(), entry.name().ok().as_deref());
        listing.add(&name, entry.size(), index, !entry.is_symlink())?;
    }
    Ok(Archive::Zip(Mutex::new(zip)))
}

/// Only the last entry of a name can be read. Two attempts within one minute may share one.
fn list_repeats(path: &Path, listing: &mut Listing) -> Result<()> {
    let mut zip = ZipIterable::try_new(BufReader::new(File::open(path)?), Default::default())?;
    let mut seen = BTreeMap::new();
    for entry in zip.files()?.take(MOST_ENTRIES) {
        let entry = entry?;
        let name = zip_name(entry.name_raw(), entry.name().ok().as_deref());
        if seen.insert(name.clone(), entry.crc32()).is_some_and(|crc| crc != entry.crc32()) {
            listing.unread.push(format!("{name} (a later entry of the same name is read instead)"));
        }
    }
    Ok(())
}

/// Many tools write UTF-8 without saying so. Any other name is in the DOS code page, as the zip
/// format has it.
fn zip_name(raw: &[u8], as_dos: Option<&str>) -> String {
    str::from_utf8(raw).ok().or(as_dos).unwrap_or_default().to_owned()
}
