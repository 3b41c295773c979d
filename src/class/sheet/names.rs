//! Finding people by an id or a name, however it was spelled.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::WINDOWS_1252;
use unicode_normalization::UnicodeNormalization;

/// An id without its case, Brightspace's `#`, or the zeros that a spreadsheet drops.
pub fn id_key(id: &str) -> String {
    let id = id.trim().trim_start_matches(['#', '\'']).nfkc().collect::<String>().to_lowercase();
    let whole = id.strip_suffix(".0").unwrap_or(&id);
    match whole.parse::<u128>() {
        Ok(number) => number.to_string(),
        Err(_) => id,
    }
}

/// Whether `cell` is what a spreadsheet makes of a long number, like `2.02612E+11`.
pub fn is_rounded(cell: &str) -> bool {
    cell.to_uppercase().contains("E+") && super::table::number(cell).is_some()
}

/// A name without its case, accents, spacing and punctuation. A `?` stands for a lost letter.
pub fn name_key(name: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let letters = name.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase);
    letters.filter(|c| c.is_alphanumeric() || *c == '?').collect()
}

pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| c.is_whitespace() || c == '_' || c == ',').filter(|w| !w.is_empty())
}

/// The keys of a name with any of its words first, so that `Last First` finds `First Last`.
pub fn name_keys(name: &str) -> BTreeSet<String> {
    const MOST_WORDS: usize = 12;
    let words: Vec<_> = words(name).take(MOST_WORDS).map(name_key).collect();
    let turned = |at| words[at..].concat() + &words[..at].concat();
    (0..words.len()).map(turned).filter(|key| !key.is_empty()).collect()
}

/// What is left of a name after Excel has saved it as plain "CSV" on Windows.
pub fn as_windows_saves(name: &str) -> String {
    let fits = |c: char| c.is_ascii() || !WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])).2;
    name.chars().map(|c| if fits(c) { c } else { '?' }).collect()
}

/// An id as a name that every file system takes.
pub fn file_name(id: &str) -> String {
    const LONGEST: usize = 50;
    let safe = |c: char| if c.is_alphanumeric() || "_.".contains(c) { c } else { '-' };
    let name: String = id.chars().take(LONGEST).map(safe).collect();
    match name.trim_matches(['.', '-']) {
        "" => "student".into(),
        name => name.into(),
    }
}

/// People by their position in some list.
#[derive(Default)]
pub struct Directory {
    ids: BTreeMap<String, BTreeSet<usize>>,
    other_ids: BTreeMap<String, BTreeSet<usize>>,
    names: BTreeMap<String, BTreeSet<usize>>,
}

impl Directory {
    pub fn new<'a>(people: impl Iterator<Item = (&'a str, &'a str, &'a [String])>) -> Self {
        let mut directory = Self::default();
        for (index, (id, name, other_ids)) in people.enumerate() {
            directory.ids.entry(id_key(id)).or_default().insert(index);
            // A marks file may hold the id as labcheck wrote it, or as Excel saved it.
            for id in other_ids.iter().chain([&as_windows_saves(id), &crate::text::visible(id)]) {
                directory.other_ids.entry(id_key(id)).or_default().insert(index);
            }
            for key in name_keys(name) {
                directory.names.entry(key).or_default().insert(index);
            }
        }
        directory
    }

    /// Whoever has it as their own id, or else as another of their ids.
    pub fn with_id(&self, id: &str) -> Vec<usize> {
        let key = id_key(id);
        self.ids.get(&key).or(self.other_ids.get(&key)).into_iter().flatten().copied().collect()
    }

    pub fn with_any_id(&self, id: &str) -> Vec<usize> {
        let key = id_key(id);
        [&self.ids, &self.other_ids]
            .iter()
            .flat_map(|ids| ids.get(&key))
            .flatten()
            .copied()
            .collect()
    }

    pub fn with_name(&self, name: &str) -> Vec<usize> {
        let damaged = || {
            let key = name_key(&as_windows_saves(name));
            self.names.get(&key).filter(|_| key.contains(char::is_alphanumeric))
        };
        self.names.get(&name_key(name)).or_else(damaged).into_iter().flatten().copied().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_survives_the_letters_that_excel_loses() {
        let people = ["Inés Nguy?n", "Ana Kowal", "? ?"].map(|name| (name, name, &[][..]));
        let directory = Directory::new(people.into_iter());
        assert_eq!(directory.with_name("Inés Nguyễn"), [0]);
        assert!(directory.with_name("Łana Kowal").is_empty());
        assert!(directory.with_name("明 李").is_empty());
    }

    #[test]
    fn spelling_does_not_hide_a_person() {
        let other_ids = ["0024001".to_owned()];
        let people = [("ivale", "Inés María O'Vale", &other_ids[..]), ("li", "明 李", &[])];
        let directory = Directory::new(people.into_iter());
        for name in ["O’Vale, Ine\u{301}s Mari\u{301}a", "ovaleinesmaria", "INES-MARIA O_VALE"] {
            assert_eq!(directory.with_name(name), [0], "{name}");
        }
        assert_eq!(directory.with_name("李明"), [1]);
        assert!(directory.with_name("Inés O'Vale").is_empty());
        for id in ["#IVale", "24001", "24001.0"] {
            assert_eq!(directory.with_id(id), [0], "{id}");
        }
    }
}
