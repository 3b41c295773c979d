//! Forgives what the student's own IDE forgave. Each repair answers an error, so a program that
//! compiles as it is gets none.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::compiler::Standard;
use super::{headers, syntax};
use crate::assignment::BuildOptions;
use crate::build::diagnostic::Diagnostic;
use crate::language::Source;
use crate::run::Sandbox;
use crate::text::{file_name, pattern};

/// GCC's, Clang's and the linker's ways to say that a name is unknown.
pub static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"'(?:std::)?(\w+)(?:\(.*\))?' (?:was not declared|has not been declared|does not name a|is not a member of 'std'|undeclared|is used, but|in namespace 'std' does not name)",
        r"|(?:undeclared identifier|unknown type name|no template named) '(\w+)'",
        r"|no (?:member|type) named '(\w+)' in namespace 'std'",
        r"|'(?:const )?std::(?:__cxx11::)?(\w+).*' has (?:initializer but )?incomplete type",
        r"|undefined template 'std::(?:__cxx11::)?(\w+)",
        r"|no arguments to '(\w+)' that depend",
    ))
});
pub static MISSING_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+): No such file or directory$|^'(.+)' file not found"));
static CLASH: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"redeclared as different|ambiguating new declaration|conflicting (?:declaration|types)|as different kind of symbol|differ only in their return type",
    )
});
static CONFLICT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^conflicting types for '(\w+)'"));
const CLEARED_ARRAY: &str =
    "Only GCC lets an array whose size is a variable start as {0}; labcheck cleared it.";
/// Arithmetic that is sound only where `rand()` stops at 32767.
static ASSUMES_SMALL_RAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[(/=]\s*(?:RAND_MAX\s*\+\s*1\s*[);]|1\s*\+\s*RAND_MAX)|\brand\s*\(\s*\)[^;]*(?:/\s*(?:\(\w+\))?\(?\s*3276[78]\b|[<>]=?\s*1638[34]\b)|(?:[=(,+<>?:]|return)\s*rand\s*\(\s*\)\s*\*\s*(?:\w+|\([^;.()]*\))[\s)]*/[^;]*RAND_MAX|[^.\w](?:\w+|\([^;.()]*\))\s*\*\s*(?:std::)?rand\s*\(\s*\)[\s)]*/[^;]*RAND_MAX",
    )
});

/// Microsoft's library drops the rest of the typed line here, and Linux does nothing.
static FLUSHES_INPUT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:fflush|rewind) *\( *stdin *\)"));
const FLUSH_INPUT: &str = "#include <stdio.h>
static int labcheck_flush(void) {
#ifdef __GLIBC__
    if (stdin->_IO_read_end - stdin->_IO_read_ptr == 1) getchar();
#endif
    return 0;
}
";

pub fn captured<'a>(pattern: &Regex, error: &'a Diagnostic) -> Option<&'a str> {
    pattern.captures(&error.message)?.iter().skip(1).flatten().next().map(|group| group.as_str())
}

/// One way to compile a submission.
#[derive(Clone)]
pub struct Recipe {
    /// With any edits made.
    pub sources: Vec<Source>,
    units: Vec<String>,
    pub unused: Vec<String>,
    pub standard: Standard,
    pub small_rand: bool,
    flushes_input: bool,
    pub optimised: bool,
    pub course: BuildOptions,
    pub judges_warnings: bool,
    /// The student's own `main` has been taken out.
    pub is_harnessed: bool,
    /// Whether to link the object that steers `<random>`.
    pub steers_engines: bool,
    added_headers: BTreeSet<&'static str>,
    /// Headers by the name that they were asked for, and the `#include` that finds them.
    aliases: BTreeMap<String, String>,
    pub notes: Vec<String>,
}

impl Recipe {
    pub fn new(sources: &[Source], is_c: bool, units: Vec<String>, unused: Vec<String>) -> Self {
        let mut notes = Vec::new();
        let is_own = |header: &str| sources.iter().any(|source| file_name(&source.name) == header);
        let borrowed = sources
            .iter()
            .flat_map(syntax::includes)
            .filter(|h| headers::is_stand_in(h) && !is_own(h));
        for header in borrowed.collect::<BTreeSet<_>>() {
            notes.push(format!("{header} is for Windows only; labcheck supplied a stand-in."));
        }
        let mentions = |source: &&Source| {
            ["RAND_MAX", "3276", "1638"].iter().any(|sign| source.text.contains(sign))
        };
        let small_rand =
            sources.iter().filter(mentions).any(|source| ASSUMES_SMALL_RAND.is_match(&source.text));
        if small_rand {
            notes.push(
                "Its arithmetic on rand() works only where RAND_MAX is 32767, as on Windows, so it was run that way."
                    .to_owned(),
            );
        }
        let names = |words: &[&str]| {
            words.iter().any(|word| sources.iter().any(|source| source.text.contains(word)))
        };
        // One that also reads the rest of the line away was written for Linux.
        let flushes_input = names(&["stdin"])
            && sources.iter().any(|source| FLUSHES_INPUT.is_match(&source.text))
            && !names(&["getchar", "getc(", "%*c", ".ignore"]);
        let mut edited = sources.to_vec();
        if flushes_input {
            notes.push(
                "fflush(stdin) drops the rest of a line only on Windows; it was run that way."
                    .to_owned(),
            );
            edited.iter_mut().for_each(|source| {
                source.text =
                    FLUSHES_INPUT.replace_all(&source.text, "labcheck_flush()").into_owned()
            });
        }
        Self {
            sources: edited,
            flushes_input,
            course: BuildOptions::default(),
            judges_warnings: false,
            is_harnessed: false,
            units,
            unused,
            standard: if is_c { Standard::C17 } else { Standard::Cpp17 },
            small_rand,
            optimised: false,
            // Seeding `knuth_b` would use up hundreds of draws of the engine inside it.
            steers_engines: names(&[
                "mt19937",
                "minstd_rand",
                "default_random_engine",
                "random_device",
            ]) && !names(&["knuth_b"]),
            added_headers: BTreeSet::new(),
            aliases: BTreeMap::new(),
            notes,
        }
    }

    pub fn units(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| self.units.contains(&source.name))
    }

    pub fn lay_out(&self, sandbox: &Sandbox) -> Result<()> {
        for source in &self.sources {
            sandbox.put(&source.name, &source.text)?;
        }
        for (name, text) in headers::STAND_INS {
            sandbox.install(name, text)?;
        }
        for (name, target) in &self.aliases {
            sandbox.install(name, format!("#include {target}\n"))?;
        }
        let mut prelude: String =
            self.added_headers.iter().map(|h| format!("#include <{h}>\n")).collect();
        if self.small_rand {
            prelude += "#include <stdlib.h>\n#undef RAND_MAX\n#define RAND_MAX 32767\n";
        }
        if self.flushes_input {
            prelude += &format!("#pragma GCC system_header\n{FLUSH_INPUT}");
        }
        sandbox.install("labcheck-prelude.h", prelude)
    }

    pub fn args(&self) -> Vec<String> {
        let language = if self.standard.is_c() { "c" } else { "c++" };
        let flags = [
            "-include",
            "../bin/labcheck-prelude.h",
            "-iquote",
            ".",
            "-idirafter",
            "../bin",
            "-x",
            language,
        ];
        let standard = self
            .course
            .native_standard(self.standard.is_c())
            // Every compiler that knows these standards knows them by the names of their drafts.
            .map(|name| format!("-std={}", name.replace("++23", "++2b").replace("23", "2x")));
        let usual =
            self.judges_warnings && !self.course.native_flags().any(|flag| flag.starts_with("-W"));
        let own = usual
            .then_some("-Wall")
            .into_iter()
            .chain(self.is_harnessed.then_some("-Wno-unused-function"));
        // The dot keeps a name from being read as an option.
        flags
            .map(String::from)
            .into_iter()
            .chain(self.units.iter().map(|name| format!("./{name}")))
            .chain(standard)
            .chain(self.course.native_flags().cloned())
            .chain(own.map(String::from))
            .collect()
    }

    /// Says whether anything changed.
    pub fn repair(&mut self, errors: &[Diagnostic]) -> bool {
        let before = self.clone();
        for error in errors {
            if let Some(header) = captured(&MISSING_FILE, error) {
                self.find_header(header);
            } else if let Some(name) = captured(&UNKNOWN, error) {
                self.declare(name);
            } else if error.message.contains("main' must return 'int'") {
                self.mend(
                    syntax::make_main_return_int,
                    "`void main` is not standard C++; it was read as `int main`.",
                );
            } else if error.message.contains("type specifier") {
                self.mend(
                    syntax::give_main_a_type,
                    "`main` has no type; it was read as `int main`.",
                );
            } else if error.message.contains("variable-sized object may not be initialized") {
                if let Some(at) = error.place.filter(|_| !self.standard.is_c())
                    && syntax::clear_array(&mut self.sources[at.source], at.line)
                {
                    self.note(CLEARED_ARRAY.to_owned());
                }
            } else if let Some(name) = captured(&CONFLICT, error)
                && self.standard.is_c()
                && self.edit_all(|source| syntax::declare_before_use(source, name))
            {
                self.note(format!(
                    "`{name}` is called before it is declared; labcheck declared it."
                ));
            } else if CLASH.is_match(&error.message) {
                self.resolve_clash(error);
            }
        }
        self.sources != before.sources
            || self.aliases.len() > before.aliases.len()
            || self.added_headers.len() > before.added_headers.len()
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn mend(&mut self, edit: impl FnMut(&mut Source) -> bool, note: &str) {
        if self.edit_all(edit) {
            self.note(note.to_owned());
        }
    }

    fn edit_all(&mut self, edit: impl FnMut(&mut Source) -> bool) -> bool {
        self.sources.iter_mut().map(edit).filter(|changed| *changed).count() > 0
    }

    /// Windows and macOS ignore letter case, and an LMS flattens folders.
    fn find_header(&mut self, header: &str) {
        let lower = file_name(header).to_lowercase();
        let own =
            self.sources.iter().find(|source| file_name(&source.name).to_lowercase() == lower);
        let target = match own {
            Some(source) => format!("\"../work/{}\"", source.name),
            None if lower != header
                && (headers::is_stand_in(&lower) || headers::is_standard(&lower)) =>
            {
                format!("<{lower}>")
            }
            None => return,
        };
        if crate::files::stays_inside(header) {
            self.aliases.insert(header.to_owned(), target);
        }
    }

    fn declare(&mut self, name: &str) {
        let Some(header) = headers::declaring(name) else { return };
        let is_cpp_only = !header.ends_with(".h");
        // With the header there already, the mistake is another, such as a missing `std::`.
        let is_there =
            self.units().all(|unit| syntax::includes(unit).any(|included| included == header));
        if is_there || (is_cpp_only && self.standard.is_c()) || !self.added_headers.insert(header) {
            return;
        }
        self.notes.push(match header {
            headers::MICROSOFT | headers::BSD => {
                format!("`{name}` is not standard; labcheck supplied a stand-in.")
            }
            _ => format!("`{name}` needs `#include <{header}>`; labcheck added it."),
        });
    }

    fn resolve_clash(&mut self, error: &Diagnostic) {
        let words = format!("{} {}", error.message, error.line_in(&self.sources));
        let mut words = words.split(|c: char| !c.is_alphanumeric() && c != '_');
        let Some(name) = words.find(|word| headers::is_taken_here(word)) else { return };
        if self.edit_all(|source| syntax::rename(source, name)) {
            self.notes
                .push(format!("The name `{name}` is taken on Linux; labcheck renamed yours."));
        }
    }

    /// Other readings under which it may compile.
    pub fn alternatives(&self, errors: &[Diagnostic]) -> Vec<Self> {
        let with = |standard, note: &str| {
            let mut other = Self { standard, ..self.clone() };
            other.notes.push(format!("It was compiled as {note}."));
            other
        };
        let is_older = errors
            .iter()
            .any(|error| error.message.contains("ambiguous") || error.message.contains("C++17"));
        let newest = with(Standard::NewestCpp, "C++20 or later");
        let mut others = match self.standard {
            _ if self.course.native_standard(self.standard.is_c()).is_some() => Vec::new(),
            Standard::C17 => vec![with(Standard::C23, "C23"), with(Standard::Cpp17, "C++")],
            _ if is_older => vec![with(Standard::Cpp14, "C++14"), newest],
            _ => vec![newest],
        };
        if let [main, rest @ ..] = &self.units[..]
            && !rest.is_empty()
        {
            others.push(Self {
                units: vec![main.clone()],
                unused: [&self.unused, rest].concat(),
                ..self.clone()
            });
        }
        others
    }
}
