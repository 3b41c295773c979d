//! Splits an upload into the programs that it holds, for a project.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::Submission;
use super::kind::extension;
use super::part_names::{self, Named};
use crate::language::{Language, Source};
use crate::text::{file_name, pattern};

/// Where a source file lay in what was sent.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The zips around it, each ending in `/`.
    pub zips: String,
    /// Its name in the innermost of them.
    pub name: String,
    /// Its name in the submission's `sources`, which hold equal files once.
    pub source: String,
}

/// One program, as if it had been sent alone.
#[derive(Clone)]
pub struct SentProgram {
    /// Of the file that it starts in, through any zips.
    pub path: String,
    pub named: Option<Named>,
    pub has_main: bool,
    pub work: Submission,
}

struct File {
    path: String,
    named: Option<Named>,
    source: Source,
}

impl Submission {
    /// The programs in one of `languages` (any, if empty), for a project whose parts have these `ids`.
    pub fn programs(&self, ids: &[&str], languages: &[Language]) -> Vec<SentProgram> {
        let mut files = self.files(ids);
        files.retain(|file| {
            languages.is_empty() || languages.iter().any(|own| own.takes(file.source.language))
        });
        let mains = files.iter().filter(|file| file.is_main(&files)).collect_vec();
        let mut programs = mains.iter().map(|main| main.program(&mains, &files)).collect_vec();
        // What is left may be a lab of functions, or a program whose `main` is misspelt.
        for file in files.iter().sorted_by_key(|file| file.is_header()) {
            let is_used = programs.iter().flatten().any(|used| used.path == file.path);
            if !is_used && (!file.is_header() || programs.is_empty()) {
                let starts = files.iter().filter(|other| !other.is_header()).collect_vec();
                programs.push(file.program(&starts, &files));
            }
        }
        let sent = |(at, files): (usize, &Vec<&File>)| SentProgram {
            path: files[0].path.clone(),
            named: files[0].named,
            has_main: at < mains.len(),
            work: self.only(files, ids),
        };
        programs.iter().enumerate().map(sent).collect()
    }

    /// Every file that was sent, and the part that it is named after.
    pub fn named_files(&self, ids: &[&str]) -> Vec<(&str, Option<usize>)> {
        let names = self.sources.iter().map(|source| &source.name).chain(&self.others);
        let names = names.map(String::as_str).collect_vec();
        let named = names.iter().zip(part_names::read(&names, ids));
        named.map(|(name, named)| (*name, named.map(|named| named.part))).collect()
    }

    /// Adds the sources of `other`, for the builder to choose among.
    pub fn absorb(&mut self, other: &Self) {
        for source in &other.sources {
            self.add_source(source.clone());
        }
    }

    fn add_source(&mut self, mut source: Source) {
        while let Some(earlier) = self.sources.iter().find(|own| own.name == source.name) {
            if earlier.text == source.text {
                return;
            }
            source.name.insert_str(0, "other/");
        }
        self.sources.insert(self.sources.partition_point(|own| own.name < source.name), source);
    }

    fn files(&self, ids: &[&str]) -> Vec<File> {
        let mut files = Vec::new();
        for source in &self.sources {
            let origins = self.origins.iter().filter(|origin| origin.source == source.name);
            let mut places = origins.map(|origin| (&*origin.zips, &origin.name)).collect_vec();
            places.extend(places.is_empty().then_some(("", &source.name)));
            for (zips, name) in places.into_iter().unique() {
                let mut path = format!("{zips}{name}");
                while files.iter().any(|other: &File| other.path == path) {
                    path.insert_str(0, "other/");
                }
                let source = Source { name: name.clone(), ..source.clone() };
                files.push(File { path, named: None, source });
            }
        }
        let named = part_names::read(&files.iter().map(|file| &*file.path).collect_vec(), ids);
        files.into_iter().zip(named).map(|(file, named)| File { named, ..file }).collect()
    }

    fn only(&self, files: &[&File], ids: &[&str]) -> Self {
        let names = self.data.keys().map(String::as_str).collect_vec();
        let folder = files[0].source.name.strip_suffix(file_name(&files[0].source.name));
        let is_own = |name: &str| name.starts_with(folder.unwrap_or_default());
        // Another part's copy of a data file must not stand in for this one's.
        let has_own =
            |name| names.iter().any(|own| is_own(own) && file_name(own) == file_name(name));
        let data = self.data.iter().zip(part_names::read(&names, ids));
        let data =
            data.filter(|((name, _), named)| is_own(name) || named.is_none() || !has_own(name));
        let mut work = Self {
            data: data.map(|((name, text), _)| (name.clone(), text.clone())).collect(),
            notes: self.notes.clone(),
            ..Self::default()
        };
        files.iter().for_each(|file| work.add_source(file.source.clone()));
        work
    }
}

impl File {
    fn stem(&self) -> &str {
        let name = file_name(&self.path);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    fn is_header(&self) -> bool {
        self.source.language.takes(Language::Cpp)
            && (extension(&self.path).starts_with('h') || Language::of(&self.path).is_none())
    }

    fn is_main(&self, files: &[Self]) -> bool {
        static MAIN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"(?m)^(?:[^"/\n]*\b(?:int|void|auto)\s+|\s*)(?:w|_t)?main\s*\("#)
        });
        if self.source.language != Language::Python {
            return !self.is_header() && MAIN.is_match(&self.source.text);
        }
        let is_imported = files.iter().any(|other| other.uses(self) && other.may_take(self));
        !is_imported && !self.stem().starts_with("test_") && self.stem() != "__init__"
    }

    /// Whether the names allow it to be in one program with `other`.
    fn may_take(&self, other: &Self) -> bool {
        other.named.is_none_or(|named| Some(named.part) == self.named.map(|own| own.part))
    }

    /// Whether it includes, imports or calls on `other`, or `other` may define what it declares.
    fn uses(&self, other: &Self) -> bool {
        static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w+"));
        let names = |text: &str| WORD.find_iter(text).any(|word| word.as_str() == other.stem());
        let includes = |file: &Self, header: &Self| {
            let wanted = format!("{}\"", file_name(&header.path).to_lowercase());
            let lines = file.source.text.lines().filter(|line| line.trim_start().starts_with('#'));
            { lines }.any(|line| line.to_lowercase().contains(&wanted))
        };
        let mut lines = self.source.text.lines().map(str::trim_start);
        file_name(&self.path) != file_name(&other.path)
            && self.source.language.takes(other.source.language)
            && match self.source.language {
                Language::Python => lines.any(|line| line.contains("import ") && names(line)),
                Language::Java => lines.any(|line| !line.starts_with(['/', '*']) && names(line)),
                Language::C | Language::Cpp => {
                    includes(self, other) || (self.is_header() && includes(other, self))
                }
            }
    }

    /// How many folders, from the top, the two lie in together.
    fn nearness(&self, other: &Self) -> usize {
        let steps = self.path.split_inclusive('/').zip(other.path.split_inclusive('/'));
        steps.take_while(|(own, other)| own == other && own.ends_with('/')).count()
    }

    /// This file, and then those of `files` that go with it and not only with others of `starts`.
    fn program<'a>(&'a self, starts: &[&Self], files: &'a [Self]) -> Vec<&'a Self> {
        let rivals = || starts.iter().filter(|start| start.path != self.path);
        let is_start = |file: &Self| starts.iter().any(|start| start.path == file.path);
        let is_nearest = |file: &Self| {
            let mut rivals =
                rivals().filter(|rival| rival.path != file.path && rival.may_take(file));
            rivals.all(|rival| rival.nearness(file) < self.nearness(file))
        };
        let is_own = |file: &&Self| {
            file.path != self.path
                && self.source.language.takes(file.source.language)
                && !is_start(file)
                && self.may_take(file)
                && is_nearest(file)
        };
        let mut program = [self].into_iter().chain(files.iter().filter(is_own)).collect_vec();
        loop {
            let is_needed = |file: &&Self| {
                // Every program of a project may include the same header.
                let is_rival = |user: &Self| user.is_header() && file.is_main(files);
                program.iter().all(|own| file_name(&own.path) != file_name(&file.path))
                    && program.iter().any(|user| user.uses(file) && !is_rival(user))
            };
            match files.iter().filter(is_needed).max_by_key(|file| self.nearness(file)) {
                Some(file) => program.push(file),
                None => return program,
            }
        }
    }
}
