//! A main program of labcheck's or the instructor's, put in place of the student's own.

mod java;
mod native;
mod statements;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

pub use statements::functions_called;

use super::outline::{defined, words};
use crate::assignment::Case;
use crate::language::{Language, Source};

/// What is run against the student's definitions.
#[derive(Clone, Copy)]
pub enum Main<'a> {
    /// The one whose case is named by the program's first argument.
    Calls(&'a [&'a Case]),
    Driver(&'a Source),
}

/// Sources to build, and the files among them that must be part of the program. It starts in the first.
pub struct Harnessed {
    pub sources: Vec<Source>,
    pub roots: Vec<String>,
}

pub struct Harness<'a> {
    sources: &'a [Source],
    /// The files that define what is asked for.
    chosen: Vec<&'a Source>,
    wanted: BTreeSet<&'a str>,
    is_c: bool,
}

impl<'a> Harness<'a> {
    /// `is_c` says that the calls or the driver are C, and not C++.
    pub fn new(sources: &'a [Source], main: Main<'a>, is_c: bool) -> Self {
        let mut wanted: BTreeSet<_> = match main {
            Main::Calls(cases) => cases.iter().flat_map(|case| words(case.code())).collect(),
            Main::Driver(driver) => &words(&driver.text) - &defined(driver),
        };
        wanted.remove("main");
        // The file that defines the most comes first, so that an older draft is left out.
        let names: Vec<_> = sources.iter().map(defined).collect();
        let (mut missing, mut chosen) = (wanted.clone(), Vec::new());
        loop {
            let best = sources.iter().zip(&names).rev().max_by_key(|(source, names)| {
                (names.intersection(&missing).count(), source.text.len())
            });
            let Some((source, names)) =
                best.filter(|(_, names)| chosen.is_empty() || !names.is_disjoint(&missing))
            else {
                return Self { sources, chosen, wanted, is_c };
            };
            missing = &missing - names;
            chosen.push(source);
        }
    }

    pub fn around(&self, main: Main<'_>) -> Harnessed {
        let (mut sources, entry) = match self.sources[0].language {
            Language::Python => (self.sources.to_vec(), self.python(main)),
            Language::Java => java::around(self, main),
            Language::C | Language::Cpp => native::around(self, main),
        };
        let roots = [&entry].into_iter().chain(self.chosen.iter().copied());
        let roots = roots.map(|source| source.name.clone()).collect();
        sources.push(entry);
        Harnessed { sources, roots }
    }

    fn python(&self, main: Main<'_>) -> Source {
        let (calls, driver): (BTreeMap<_, _>, _) = match main {
            Main::Calls(cases) => {
                (cases.iter().map(|case| (&case.name, case.code())).collect(), vec![])
            }
            Main::Driver(driver) => (BTreeMap::new(), vec![&driver.name, &driver.text]),
        };
        let files: Vec<_> = self.chosen.iter().map(|source| &source.name).collect();
        let arguments = json!((files, &self.wanted, calls, driver));
        let text = format!("{}\nstart(*{arguments})\n", include_str!("calls.py"));
        Source { name: "labcheck_calls.py".to_owned(), language: Language::Python, text }
    }
}

/// A string literal of C or Java.
fn literal(text: &str) -> String {
    json!(text).to_string()
}

/// Spaces in place of a part of `text`, so that no line moves.
fn blank(text: &mut String, range: std::ops::Range<usize>) {
    let spaces: String =
        text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
    text.replace_range(range, &spaces);
}
