//! Lays out data files under every name that a program may open them by.
//!
//! Windows and macOS ignore letter case, and an IDE chooses the working folder. The names in the
//! program's own source say which spellings it needs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Plan, Program, Transcript, Typist};
use crate::files::stays_inside;
use crate::language::Source;
use crate::text::file_name;

pub struct DataFiles {
    /// Those that every run gets.
    files: BTreeMap<String, String>,
    /// What stands between quotes in the source, and could be a file's name.
    names: BTreeSet<String>,
}

impl DataFiles {
    pub fn new(files: BTreeMap<String, String>, sources: &[Source]) -> Self {
        let quoted = sources
            .iter()
            .flat_map(|source| source.text.lines())
            .flat_map(|line| line.split(['"', '\'']).skip(1));
        let names = quoted
            .map(|name| name.trim_start_matches("./").trim_start_matches('/').replace(r"\\", r"\"));
        let is_plain =
            |name: &String| name.len() < 200 && !name.contains([':', '\0']) && stays_inside(name);
        Self { files, names: names.filter(is_plain).collect() }
    }

    /// The program's other names for a file.
    fn spellings<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a String> {
        let lower = file_name(name).to_lowercase();
        self.names.iter().filter(move |other| {
            *other != name && lower.contains('.') && file_name(other).to_lowercase() == lower
        })
    }

    pub fn notes<'a>(&'a self, given: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
        let pairs = given
            .chain(self.files.keys())
            .flat_map(|name| self.spellings(name).map(|other| (file_name(name), file_name(other))));
        pairs
            .filter(|(name, other)| name != other && !self.names.contains(*name))
            .map(|(name, other)| {
                format!("`{other}` was taken for {name}, as on Windows and macOS.")
            })
            .collect()
    }

    pub fn around(self, program: Box<dyn Program>) -> Box<dyn Program> {
        Box::new(WithData { data: self, program })
    }
}

struct WithData {
    data: DataFiles,
    program: Box<dyn Program>,
}

impl Program for WithData {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let (data, mut wider) = (&self.data, plan.clone());
        let is_output =
            |name: &str| plan.collect.iter().any(|other| other.eq_ignore_ascii_case(name));
        for (name, text) in plan.files.iter().chain(&data.files) {
            // `lab/data/a.txt` is also `data/a.txt` and `a.txt`.
            let tails = name
                .match_indices('/')
                .map(|(at, _)| &name[at + 1..])
                .filter(|_| !plan.files.contains_key(name));
            for other in
                [&**name].into_iter().chain(tails).chain(data.spellings(name).map(String::as_str))
            {
                let is_inside = |inner: &str, outer: &str| {
                    inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'))
                };
                let is_taken = wider.files.keys().any(|known| {
                    known == other || is_inside(known, other) || is_inside(other, known)
                });
                if !is_taken && is_output(name) == is_output(other) {
                    wider.files.insert(other.to_owned(), text.clone());
                }
            }
        }
        let others =
            |name| data.spellings(name).filter(move |other| other.eq_ignore_ascii_case(name));
        wider.collect.extend(plan.collect.iter().flat_map(|name| others(name)).cloned());
        let mut run = self.program.run(&wider, typist)?;
        let mut written = std::mem::take(&mut run.files);
        for name in &plan.collect {
            let mut found = [name]
                .into_iter()
                .chain(others(name))
                .filter_map(|name| written.remove(name))
                .peekable();
            let first = found.peek().cloned();
            let changed = found.find(|text| plan.files.get(name) != Some(text));
            run.files.extend(changed.or(first).map(|text| (name.clone(), text)));
        }
        Ok(run)
    }
}
