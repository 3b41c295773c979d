//! Collects a submission's files from folders and zips, within the limits. Nothing is unpacked to
//! disk, and a file that grading has no use for is not unpacked at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Submission;
use super::kind::{self, Kind};
use crate::language::{Language, Source};
use crate::limits::{Limits, MB};
use crate::text;

/// All source files together. A first-year program is a hundredth of this.
const MOST_SOURCE: u64 = 4 * MB;
const LONGEST_NAME_PART: usize = 200;
const MOST_NAME_PARTS: usize = 16;

pub struct Gatherer<'a> {
    limits: &'a Limits,
    entries: u32,
    unpacked: u64,
    source_size: u64,
    sources: BTreeMap<String, Source>,
    /// Sources under other names, used only if there are no others.
    disguised: Vec<(String, Source)>,
    executables: Vec<(String, Vec<u8>)>,
    found: Submission,
}

impl<'a> Gatherer<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            entries: 0,
            unpacked: 0,
            source_size: 0,
            sources: BTreeMap::new(),
            disguised: Vec::new(),
            executables: Vec::new(),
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
        for entry in
            walk.filter_entry(|entry| !kind::is_litter(&entry.file_name().to_string_lossy()))
        {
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
                self.keep(Source { name, language, text });
            }
            Kind::Zip => {
                let bytes = self.read_rest(&name, bytes, content, u64::MAX)?;
                self.add_zip(&name, &bytes, depth + 1)?;
            }
            Kind::Executable => {
                let bytes = self.read_rest(&name, bytes, content, u64::MAX)?;
                self.executables.push((name, bytes));
            }
            Kind::Text => {
                let text = text::decode(&self.read_rest(&name, bytes, content, MB / 4)?);
                match kind::language_of_text(&name, &text) {
                    Some(language) => self.disguise(name, language, text),
                    None => self.found.others.push(name),
                }
            }
            kind => {
                self.found.has_foreign_program |= matches!(kind, Kind::ForeignProgram);
                self.found.others.push(name);
            }
        }
        Ok(())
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
        Ok(text::decode(&bytes).trim_end_matches('\x1a').to_owned())
    }

    fn disguise(&mut self, name: String, language: Language, text: String) {
        let stem =
            name.rsplit_once('.').map(|(stem, _)| stem).filter(|s| Language::of(s).is_some());
        let proper = stem.map_or_else(|| format!("{name}.{}", language.extension()), String::from);
        self.disguised.push((name, Source { name: proper, language, text }));
    }

    /// Two zips may hold a file of the same name.
    fn keep(&mut self, mut source: Source) {
        while let Some(earlier) = self.sources.get(&source.name) {
            if earlier.text == source.text {
                return;
            }
            source.name.insert_str(0, "other/");
        }
        self.sources.insert(source.name.clone(), source);
    }

    fn add_zip(&mut self, zip_name: &str, bytes: &[u8], depth: u32) -> Result<()> {
        let most = self.limits.archive_depth;
        ensure!(
            depth <= most,
            "{zip_name} lies inside zips more than {most} deep: send one plain zip"
        );
        let damaged = || format!("{zip_name} is damaged, or is not a zip");
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).with_context(damaged)?;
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
        Ok(())
    }

    pub fn finish(mut self) -> Submission {
        let has_sources = !self.sources.is_empty();
        for (name, source) in std::mem::take(&mut self.disguised) {
            if has_sources {
                self.found.others.push(name);
            } else {
                self.found.notes.push(format!("{name} was read as {} source.", source.language));
                self.keep(source);
            }
        }
        self.found.others.extend(self.executables.iter().map(|(name, _)| name.clone()));
        if self.executables.len() == 1 && self.sources.is_empty() {
            self.found.executable = self.executables.pop().map(|(_, bytes)| bytes);
        }
        self.found.others.sort();
        Submission { sources: self.sources.into_values().collect(), ..self.found }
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
