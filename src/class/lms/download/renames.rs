//! Canvas calls a file that is sent again `Main-1.java`, which breaks programs of several files.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::language::Language;
use crate::text;
use crate::text::pattern;

/// The name before Canvas changed it.
fn original(name: &str) -> Option<String> {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^(.+?)-(?:[0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(\.[^.]+)$")
    });
    Language::of(name)?;
    let (_, [stem, extension]) = SUFFIX.captures(name)?.extract();
    Some(format!("{stem}{extension}"))
}

/// Whether `code` includes, imports or declares the file `name`.
fn is_needed(name: &str, code: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // Prose such as "hello from lab 2" must not count.
    let form = match Language::of(name) {
        Some(Language::Python) => r"(?:from\s+NAME\s+import\b|import\s+(?:[\w. ]+,\s*)*NAME\b)",
        Some(Language::Java) => r"(?:[a-z]+\s+)*(?:class|interface|enum|record)\s+NAME\b",
        _ => return code.contains(&format!("{name}\"")),
    };
    let form = format!(r"(?m)^\s*{}", form.replace("NAME", &regex::escape(stem)));
    Regex::new(&form).is_ok_and(|form| form.is_match(code))
}

fn is_module(name: &str) -> bool {
    matches!(Language::of(name), Some(Language::Java | Language::Python))
}

/// Whether most lines of the shorter are in the other.
fn are_alike(a: &[u8], b: &[u8]) -> bool {
    fn lines(bytes: &[u8]) -> BTreeSet<&[u8]> {
        let lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
        lines.filter(|line| !line.is_empty()).collect()
    }
    let (a, b) = (lines(a), lines(b));
    a.intersection(&b).count() * 2 >= a.len().min(b.len())
}

/// What becomes of the older copies of a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Older {
    SetAside,
    /// Each in a folder of its own.
    Kept,
}

/// Restores the names that the program depends on, and says which copies were set aside. `files`
/// are in the order of upload.
pub fn undo(files: &mut Vec<(String, Vec<u8>)>, older: Older) -> Vec<String> {
    let sources = files.iter().filter(|(name, _)| Language::of(name).is_some());
    let code = sources.map(|(_, bytes)| text::decode(bytes)).collect::<Vec<_>>().join("\n");
    let originals: Vec<_> = files.iter().map(|(name, _)| original(name)).collect();
    // `lab-1.py` may be the student's own name for it, so there must be a reason to change it.
    let was_renamed = |(name, bytes): &(String, Vec<u8>), original: &String| {
        let is_alone = originals.iter().flatten().filter(|other| *other == original).count() == 1;
        let is_copy = match files.iter().find(|(other, _)| other == original) {
            Some((_, other)) => are_alike(bytes, other),
            None => is_alone && is_module(name),
        };
        (is_copy || is_needed(original, &code)) && !code.contains(name)
    };
    let restored = files.iter().zip(&originals).map(|(file, original)| {
        original.as_ref().filter(|original| was_renamed(file, original)).unwrap_or(&file.0).clone()
    });
    let restored: Vec<_> = restored.collect();
    let mut copies = BTreeMap::<String, Vec<(String, Vec<u8>)>>::new();
    for (file, original) in files.drain(..).zip(restored) {
        copies.entry(original).or_default().push(file);
    }
    let mut notes = Vec::new();
    for (original, mut copies) in copies {
        let Some((newest, bytes)) = copies.pop() else { continue };
        copies.retain(|(_, other)| *other != bytes);
        for ((name, bytes), number) in copies.into_iter().zip(1..) {
            match older {
                Older::Kept => files.push((format!("copy-{number}/{original}"), bytes)),
                Older::SetAside => notes
                    .push(format!("{name} was set aside for {newest}, a later copy of {original}")),
            }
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
        let notes = undo(&mut files, Older::SetAside);
        (files.into_iter().map(|(name, _)| name).collect::<Vec<_>>().join(" "), notes.len())
    }

    #[test]
    fn only_a_name_that_matters_is_restored() {
        let uuid = "A-0f8fad5b-d9cb-469f-a165-70867728950e.java";
        assert_eq!(undone(&[(uuid, ""), ("B-2.java", "")]), ("A.java B.java".into(), 0));
        let included = [("a-1.cpp", "#include \"u.h\""), ("u-3.h", "")];
        assert_eq!(undone(&included), ("a-1.cpp u.h".into(), 0));
        assert_eq!(undone(&[("p-1.cpp", "a"), ("p-2.cpp", "b")]), ("p-1.cpp p-2.cpp".into(), 0));
        assert_eq!(undone(&[("a.cpp", "x\nold"), ("a-1.cpp", "x\nnew")]), ("a.cpp".into(), 1));
        assert_eq!(undone(&[("p-1.py", "a"), ("p-2.py", "a")]), ("p-1.py p-2.py".into(), 0));
        assert_eq!(undone(&[("p.py", "a"), ("p-2.py", "b")]), ("p-2.py p.py".into(), 0));
        let prose = [("p-1.py", "print('hello from p 1')"), ("p-2.py", "")];
        assert_eq!(undone(&prose), ("p-1.py p-2.py".into(), 0));
        let imported = [("m.py", "import os, u"), ("u-1.py", "a"), ("u-2.py", "b")];
        assert_eq!(undone(&imported), ("m.py u.py".into(), 1));
        let declared = [("A-1.java", "class A {}"), ("A-2.java", "class A { }")];
        assert_eq!(undone(&declared), ("A.java".into(), 1));
    }
}
