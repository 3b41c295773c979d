//! Canvas calls a file that is sent again `Main-1.java`, which breaks programs of several files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::language::Language;
use crate::text;
use crate::text::pattern;

/// The name before Canvas changed it, and how recent the copy is.
fn original(name: &str) -> Option<(String, u32)> {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(.+?)-([0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)$")
    });
    Language::of(name)?;
    let (_, [stem, copy, extension]) = SUFFIX.captures(name)?.extract();
    Some((format!("{stem}{extension}"), copy.parse().unwrap_or(u32::MAX)))
}

/// Restores the names that the program depends on, and says which copies were set aside.
pub fn undo(files: &mut Vec<(String, Vec<u8>)>) -> Vec<String> {
    let sources = files.iter().filter(|(name, _)| Language::of(name).is_some());
    let code: String = sources.map(|(_, bytes)| text::decode(bytes)).collect();
    let names: Vec<_> = files.iter().map(|(name, _)| name.clone()).collect();
    // `part-1.cpp` may be the student's own name for it, so there must be a reason to change it.
    let was_renamed = |name: &str, original: &str| {
        let is_module = matches!(Language::of(name), Some(Language::Java | Language::Python));
        let is_known = names.iter().any(|other| other == original) || code.contains(original);
        (is_module || is_known) && !code.contains(name)
    };
    let mut copies = BTreeMap::<String, Vec<(u32, String, Vec<u8>)>>::new();
    for (name, bytes) in files.drain(..) {
        let restored = original(&name).filter(|(original, _)| was_renamed(&name, original));
        let (original, copy) = restored.unwrap_or_else(|| (name.clone(), 0));
        copies.entry(original).or_default().push((copy, name, bytes));
    }
    let mut notes = Vec::new();
    for (original, mut copies) in copies {
        copies.sort_by_key(|(copy, ..)| *copy);
        let Some((_, newest, bytes)) = copies.pop() else { continue };
        for (_, older, _) in copies.iter().filter(|(.., other)| *other != bytes) {
            notes.push(format!("{older} was set aside for {newest}, a later copy of {original}"));
        }
        files.push((original, bytes));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn undone(files: &[(&str, &str)]) -> (String, usize) {
        let mut files = files.iter().map(|(n, t)| (n.to_string(), t.as_bytes().to_vec())).collect();
        let notes = undo(&mut files);
        (files.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(" "), notes.len())
    }

    #[test]
    fn only_a_name_that_matters_is_restored() {
        let uuid = "A-0f8fad5b-d9cb-469f-a165-70867728950e.java";
        assert_eq!(undone(&[(uuid, ""), ("B-2.java", "")]), ("A.java B.java".into(), 0));
        let included = [("a-1.cpp", "#include \"u.h\""), ("u-3.h", "")];
        assert_eq!(undone(&included), ("a-1.cpp u.h".into(), 0));
        assert_eq!(undone(&[("p-1.cpp", "a"), ("p-2.cpp", "b")]), ("p-1.cpp p-2.cpp".into(), 0));
        assert_eq!(undone(&[("a-1.cpp", "new"), ("a.cpp", "old")]), ("a.cpp".into(), 1));
    }
}
