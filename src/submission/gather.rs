//! Collects a submission's files from folders and zips, within the limits. Nothing is unpacked
//! under its own name, and of a file that grading has no use for only the start is read.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Submission;
use super::kind::{self, Kind};
use super::programs::Origin;
use crate::language::{Language, Source};
use crate::limits::{Limits, MB};
use crate::text;

/// All source files together. A first-year program is a hundredth of this.
const MOST_SOURCE: u64 = 4 * MB;
/// All data files together.
const MOST_DATA: u64 = 8 * MB;
/// The zips that were sent may be this many times `archive_mb`, since most of one may go unread.
const PACKED_FACTOR: u64 = 16;
const LONGEST_NAME_PART: usize = 200;
const MOST_NAME_PARTS: usize = 16;

pub struct Gatherer<'a> {
    limits: &'a Limits,
    entries: u32,
    packed: u64,
    unpacked: u64,
    source_size: u64,
    sources: BTreeMap<String, Source>,
    /// Sources under other names, after their zips and those names. They are used only if there are no others.
    disguised: Vec<(String, String, Source)>,
    executables: Vec<(String, Vec<u8>)>,
    /// The other text files, and the names of the files that are none.
    texts: BTreeMap<String, String>,
    unread: Vec<String>,
    data_size: u64,
    /// The zips around the file being read, each ending in `/`.
    zips: String,
    found: Submission,
}

impl<'a> Gatherer<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            entries: 0,
            packed: 0,
            unpacked: 0,
            source_size: 0,
            sources: BTreeMap::new(),
            disguised: Vec::new(),
            executables: Vec::new(),
            texts: BTreeMap::new(),
            unread: Vec::new(),
            data_size: 0,
            zips: String::new(),
            found: Submission::default(),
        }
    }

    pub fn add_path(&mut self, path: &Path) -> Result<()> {
        let found = path.metadata()?;
        if !found.is_dir() {
            ensure!(found.is_file(), "it is neither a file nor a folder");
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            // A file that is asked for by name is never litter.
            return self.add(name.trim_start_matches('.'), &mut File::open(path)?, 0);
        }
        let walk = walkdir::WalkDir::new(path).min_depth(1).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| {
            let is_environment = entry.path().join(kind::ENVIRONMENT).is_file()
                && entry.path().join("include").is_dir();
            !is_environment && !kind::is_litter(&entry.file_name().to_string_lossy())
        }) {
            let entry = entry?;
            let name = entry.path().strip_prefix(path)?.to_string_lossy();
            if entry.file_type().is_file() {
                self.add(&name, &mut File::open(entry.path()).context(name.to_string())?, 0)?;
            } else if entry.file_type().is_dir() {
                self.count_entry()?;
            } else {
                self.leave(&name, "is a link or a device, and was not read")?;
            }
        }
        Ok(())
    }

    fn count_entry(&mut self) -> Result<()> {
        let most = self.limits.archive_entries;
        self.entries += 1;
        ensure!(
            self.entries <= most,
            "it holds more than {most} files: send only the program's source"
        );
        Ok(())
    }

    fn leave(&mut self, name: &str, why: &str) -> Result<()> {
        self.found.notes.push(format!("{name} {why}."));
        self.count_entry()
    }

    pub fn add(&mut self, name: &str, content: &mut dyn Read, depth: u32) -> Result<()> {
        let name = match place(name) {
            Place::Inside(name) => name,
            Place::Litter => return Ok(()),
            Place::Outside => return self.leave(name, OUTSIDE),
        };
        self.count_entry()?;
        let mut bytes = Vec::new();
        content.take(8).read_to_end(&mut bytes).with_context(|| format!("{name} is damaged"))?;
        match kind::of(&name, &bytes) {
            Kind::Source(language) => {
                let text = self.read_source(&name, bytes, content)?;
                self.keep(self.zips.clone(), Source { name, language, text });
            }
            Kind::Zip if depth == 0 => {
                let zip = self.spool(&name, &mut bytes.as_slice().chain(content))?;
                self.add_zip(&name, zip, 1)?;
            }
            Kind::Zip => {
                let bytes = self.read_rest(&name, bytes, content, u64::MAX)?;
                self.add_zip(&name, Cursor::new(bytes), depth + 1)?;
            }
            Kind::Executable => {
                let bytes = self.read_rest(&name, bytes, content, u64::MAX)?;
                self.executables.push((name, bytes));
            }
            Kind::Text => {
                let bytes = self.read_rest(&name, bytes, content, MB / 4)?;
                let text = self.read_data(&name, bytes, content);
                match text.and_then(|text| Some((kind::language_of_text(&name, &text)?, text))) {
                    Some((language, text)) => self.disguise(name, language, text),
                    None => self.found.others.push(name),
                }
            }
            Kind::Other => {
                self.read_data(&name, bytes, content);
                self.found.others.push(name);
            }
            Kind::ForeignProgram => {
                self.found.has_foreign_program = true;
                self.found.others.push(name);
            }
        }
        Ok(())
    }

    /// A file that is large, damaged or no text is passed over, and never stops the grading.
    fn read_data(&mut self, name: &str, mut bytes: Vec<u8>, rest: &mut dyn Read) -> Option<String> {
        let is_text = |bytes: &[u8]| {
            !bytes.contains(&0) || bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff")
        };
        let is_whole = rest.take(512).read_to_end(&mut bytes).is_ok()
            && is_text(&bytes)
            && (self.data_size < MOST_DATA || bytes.len() < 512)
            && rest.take(MB).read_to_end(&mut bytes).is_ok();
        self.data_size += bytes.len() as u64;
        if !is_whole || bytes.len() as u64 > MB || !is_text(&bytes) {
            self.unread.push(name.to_owned());
            return None;
        }
        Some(self.texts.entry(name.to_owned()).or_insert_with(|| text::decode(&bytes)).clone())
    }

    /// A zip is read from its end, so it needs a copy. A large one goes in a nameless file.
    fn spool(&mut self, name: &str, zip: &mut dyn Read) -> Result<tempfile::SpooledTempFile> {
        let most_mb = u64::from(self.limits.archive_mb) * PACKED_FACTOR;
        let mut copy = tempfile::spooled_tempfile(8 * MB as usize);
        let room = (most_mb * MB).saturating_sub(self.packed) + 1;
        self.packed += io::copy(&mut zip.take(room), &mut copy)
            .with_context(|| format!("cannot read {name}"))?;
        ensure!(
            self.packed <= most_mb * MB,
            "{name} is larger than the limit of {most_mb} MB: send only the program's source"
        );
        Ok(copy)
    }

    /// Sizes are counted as they unpack, since a zip's own figures may lie.
    fn read_rest(
        &mut self,
        name: &str,
        mut bytes: Vec<u8>,
        rest: &mut dyn Read,
        most: u64,
    ) -> Result<Vec<u8>> {
        let limit = u64::from(self.limits.archive_mb) * MB;
        let room = (limit.saturating_sub(self.unpacked) + 1).min(most);
        rest.take(room).read_to_end(&mut bytes).with_context(|| format!("{name} is damaged"))?;
        self.unpacked += bytes.len() as u64;
        ensure!(
            self.unpacked <= limit,
            "it is larger than the limit of {} MB: send only the program's source",
            self.limits.archive_mb
        );
        Ok(bytes)
    }

    fn read_source(&mut self, name: &str, start: Vec<u8>, rest: &mut dyn Read) -> Result<String> {
        let bytes = self.read_rest(name, start, rest, MOST_SOURCE)?;
        self.source_size += bytes.len() as u64;
        ensure!(
            self.source_size <= MOST_SOURCE,
            "with {name}, its source is larger than the limit of {} MB",
            MOST_SOURCE / MB
        );
        // DOS editors end a file with this mark.
        Ok(kind::decode_source(name, &bytes).trim_end_matches('\x1a').to_owned())
    }

    fn disguise(&mut self, name: String, language: Language, text: String) {
        let stem =
            name.rsplit_once('.').map(|(stem, _)| stem).filter(|s| Language::of(s).is_some());
        let proper = stem.map_or_else(|| format!("{name}.{}", language.extension()), String::from);
        self.disguised.push((self.zips.clone(), name, Source { name: proper, language, text }));
    }

    /// Two zips may hold a file of the same name.
    fn keep(&mut self, zips: String, mut source: Source) {
        let name = source.name.clone();
        while self.sources.get(&source.name).is_some_and(|earlier| earlier.text != source.text) {
            source.name.insert_str(0, "other/");
        }
        self.found.origins.push(Origin { zips, name, source: source.name.clone() });
        self.sources.insert(source.name.clone(), source);
    }

    fn add_zip(&mut self, zip_name: &str, zip: impl Read + Seek, depth: u32) -> Result<()> {
        let most = self.limits.archive_depth;
        ensure!(
            depth <= most,
            "{zip_name} lies inside zips more than {most} deep: send one plain zip"
        );
        let damaged = || format!("{zip_name} is damaged, or is not a zip");
        let mut zip = zip::ZipArchive::new(zip).with_context(damaged)?;
        let outer = self.zips.len();
        self.zips += &format!("{zip_name}/");
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).with_context(damaged)?;
            let name = text::utf8_or_windows(entry.name_raw());
            let (is_folder, is_link, is_locked) =
                (entry.is_dir(), entry.is_symlink(), entry.encrypted());
            drop(entry);
            match place(&name) {
                Place::Litter => {}
                Place::Outside => self.leave(&name, OUTSIDE)?,
                Place::Inside(_) if is_folder => self.count_entry()?,
                Place::Inside(name) if is_link => {
                    self.leave(&name, "is a link, and was not followed")?
                }
                Place::Inside(_) if is_locked => bail!("{zip_name} is locked with a password"),
                Place::Inside(name) => {
                    let unreadable =
                        || format!("cannot unpack {name} from {zip_name}: zip it again");
                    self.add(&name, &mut zip.by_index(index).with_context(unreadable)?, depth)?;
                }
            }
        }
        self.zips.truncate(outer);
        Ok(())
    }

    pub fn finish(mut self) -> Submission {
        let environments =
            self.found.others.iter().filter_map(|name| name.strip_suffix(kind::ENVIRONMENT));
        let tools: Vec<_> = environments
            .flat_map(|home| {
                ["bin/", "scripts/", "lib/", "include/"].map(|part| home.to_lowercase() + part)
            })
            .collect();
        let is_own =
            |name: &String| !tools.iter().any(|folder| name.to_lowercase().starts_with(folder));
        self.sources.retain(|name, _| is_own(name));
        self.texts.retain(|name, _| is_own(name));
        let has_sources = !self.sources.is_empty();
        for (zips, name, source) in std::mem::take(&mut self.disguised) {
            if has_sources {
                self.found.others.push(name);
            } else {
                self.found.notes.push(format!("{name} was read as {} source.", source.language));
                self.keep(zips, source);
            }
        }
        self.found.others.extend(self.executables.iter().map(|(name, _)| name.clone()));
        if self.executables.len() == 1 && self.sources.is_empty() {
            self.found.executable = self.executables.pop().map(|(_, bytes)| bytes);
        }
        self.found.others.sort();
        let mut submission =
            Submission { sources: self.sources.into_values().collect(), ..self.found };
        super::data::attach(&mut submission, self.texts, &self.unread);
        submission
    }
}

const OUTSIDE: &str = "points outside the submission, and was not read";

enum Place {
    /// A name that any file system takes.
    Inside(String),
    Litter,
    Outside,
}

fn place(name: &str) -> Place {
    let parts: Vec<&str> =
        name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive = parts.first().is_some_and(|part| part.len() == 2 && part.ends_with(':'));
    if name.starts_with(['/', '\\']) || has_drive || parts.contains(&"..") {
        return Place::Outside;
    }
    if parts.is_empty() || parts.iter().any(|part| kind::is_litter(part)) {
        return Place::Litter;
    }
    let tame = |part: &&str| {
        // The end is kept, for its extension.
        let start =
            (part.len().saturating_sub(LONGEST_NAME_PART)..).find(|at| part.is_char_boundary(*at));
        part[start.unwrap_or(0)..].replace(|c: char| c.is_control() || c == '"', "_")
    };
    let last = &parts[parts.len().saturating_sub(MOST_NAME_PARTS)..];
    Place::Inside(last.iter().map(tame).collect::<Vec<_>>().join("/"))
}
