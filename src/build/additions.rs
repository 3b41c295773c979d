//! Which release of a language added a name to its standard library.

use std::sync::LazyLock;

use crate::language::Language;

/// The owner of modules, headers and keywords.
pub const NO_OWNER: &str = "-";

pub struct Addition {
    language: &'static str,
    /// Python 3.12 is release 12.
    pub release: u32,
    pub owner: &'static str,
    pub name: &'static str,
}

static ADDITIONS: LazyLock<Vec<Addition>> = LazyLock::new(|| {
    let rows = include_str!("additions.txt").lines();
    rows.filter(|row| !row.is_empty() && !row.starts_with('#')).flat_map(read_row).collect()
});

fn read_row(row: &'static str) -> impl Iterator<Item = Addition> {
    let mut words = row.split(' ');
    let [language, release, owner] = [(); 3].map(|()| words.next().expect("a whole row"));
    let release = release.trim_start_matches("3.").parse().expect("a release");
    words.map(move |name| Addition { language, release, owner, name })
}

pub fn of(language: Language) -> impl Iterator<Item = &'static Addition> {
    let name = language.to_string();
    ADDITIONS.iter().filter(move |addition| addition.language.eq_ignore_ascii_case(&name))
}

/// The release that added `name` to an owner that `is_owner` accepts.
pub fn release_of(language: Language, name: &str, is_owner: impl Fn(&str) -> bool) -> Option<u32> {
    let found = of(language).filter(|addition| addition.name == name && is_owner(addition.owner));
    found.map(|addition| addition.release).max()
}

/// As people write it.
pub fn release_name(language: Language, release: u32) -> String {
    match language {
        Language::C | Language::Cpp => format!("{language}{release}"),
        Language::Java => format!("Java {release}"),
        Language::Python => format!("Python 3.{release}"),
    }
}
