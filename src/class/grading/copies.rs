//! Programs that are the same but for comments, layout, names and quoted text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tree_sitter::Node;

use crate::class::model::{Results, Shape, Student};
use crate::class::store::folder::{RESULTS, SUBMISSIONS};
use crate::class::store::judged::{Elsewhere, Judged, Work};
use crate::class::store::versioned;
use crate::language::{Language, Source, descendants};
use crate::{files, text};

/// About 25 lines. Below it, students who work alone often write the same program.
const FEWEST_TOKENS: usize = 150;

pub struct Copies<'a> {
    /// Positions in the class.
    pub students: Vec<usize>,
    pub elsewhere: Vec<&'a Elsewhere>,
    /// Even comments and layout are the same.
    pub is_exact: bool,
    pub is_short: bool,
}

/// `None` where there is no code.
pub fn shape(sources: &[Source]) -> Option<Shape> {
    let mut files: Vec<_> = sources.iter().map(shape_of_file).collect::<Option<_>>()?;
    files.sort();
    let tokens = files.iter().map(|(_, tokens)| tokens).sum();
    (tokens > 0).then(|| Shape { digest: versioned::fingerprint(&files), tokens })
}

fn shape_of_file(source: &Source) -> Option<(String, usize)> {
    let is_text = |node: &Node| {
        let kinds = ["string", "string_literal", "raw_string_literal", "concatenated_string"];
        kinds.contains(&node.kind())
    };
    // A Python docstring is a comment too.
    let is_comment = |node: &Node| {
        let is_statement = node.kind() == "expression_statement" && node.child_count() == 1;
        node.kind().ends_with("comment")
            || is_statement && node.child(0).is_some_and(|n| is_text(&n))
    };
    let tree = source.tree()?;
    let (mut hasher, mut names) = (blake3::Hasher::new(), HashMap::new());
    let (mut tokens, mut skipped) = (0, 0);
    for node in descendants(tree.root_node()) {
        if node.start_byte() < skipped {
            continue;
        }
        if is_comment(&node) {
            skipped = node.end_byte();
            continue;
        }
        let text = source.text.get(node.byte_range()).unwrap_or_default();
        let word = match node.kind() {
            _ if is_text(&node) => {
                skipped = node.end_byte();
                String::new()
            }
            // The count tells where a block ends, which in Python no token does.
            _ if node.child_count() > 0 => {
                let parts = node.children(&mut node.walk()).filter(|n| !is_comment(n)).count();
                hasher.update(format!("{} {parts}\n", node.kind()).as_bytes());
                continue;
            }
            kind if kind.ends_with("identifier") => {
                let next = names.len();
                format!("#{}", names.entry(text).or_insert(next))
            }
            _ => text.trim().to_owned(),
        };
        hasher.update(word.as_bytes()).update(b"\n");
        tokens += usize::from(node != tree.root_node());
    }
    Some((hasher.finalize().to_hex().to_string(), tokens))
}

/// The programs in other results `folders` that have the shape of one of these.
pub fn elsewhere(folders: &[String], work: &[Work]) -> Result<Vec<Elsewhere>> {
    let shapes: BTreeSet<_> = work.iter().flat_map(|w| &w.brief.shape).map(|s| &s.digest).collect();
    let mut found = Vec::new();
    for folder in folders {
        let students = students_of(folder)?;
        found.par_extend(students.into_par_iter().filter_map(|student| {
            let own =
                Path::new(folder).join(SUBMISSIONS).join(Path::new(&student.page).file_stem()?);
            let source = |name: &String| {
                let bytes = fs::read(own.join(name)).ok().filter(|_| files::stays_inside(name))?;
                let language = Language::of(name).unwrap_or(Language::Cpp);
                Some(Source { name: name.clone(), language, text: text::decode(&bytes) })
            };
            let sources: Vec<_> = student.files.iter().filter_map(source).collect();
            let shape = shape(&sources).filter(|shape| shapes.contains(&shape.digest))?;
            let folder = text::file_name(folder).to_owned();
            Some(Elsewhere { folder, id: student.id, name: student.name, shape, sources })
        }));
    }
    Ok(found)
}

pub fn students_of(folder: &str) -> Result<Vec<Student>> {
    let results: Option<Results> = versioned::load(&Path::new(folder).join(RESULTS))?;
    let missing = || format!("--compare: {folder} is no results folder (undo: --forget compare)");
    Ok(results.with_context(missing)?.students)
}

/// The long programs first, then the small groups, since both say more.
pub fn groups(judged: &Judged) -> Vec<Copies<'_>> {
    let mut by_shape = BTreeMap::<_, Vec<usize>>::new();
    for (student, work) in judged.work.iter().enumerate() {
        if let Some(shape) = &work.brief.shape {
            by_shape.entry((Reverse(shape.tokens), &shape.digest)).or_default().push(student);
        }
    }
    let groups = by_shape.into_iter().filter_map(|((Reverse(tokens), digest), students)| {
        let work = || students.iter().map(|student| &judged.work[*student].brief);
        // One's own earlier work is no copy, and a team's one upload is none either.
        let is_own = |other: &Elsewhere| {
            students.iter().any(|student| judged.class.identities[*student].id == other.id)
        };
        let alike = judged.elsewhere.iter().filter(|other| other.shape.digest == *digest);
        let elsewhere: Vec<_> = alike.filter(|other| !is_own(other)).collect();
        let uploads: BTreeSet<_> = work().map(|work| &work.senders).collect();
        let is_team = uploads.len() == 1 && uploads.iter().all(|senders| !senders.is_empty());
        if elsewhere.is_empty() && (students.len() == 1 || is_team) {
            return None;
        }
        let others = elsewhere.iter().map(|other| versioned::fingerprint_of(&other.sources));
        let texts: BTreeSet<_> =
            work().map(|work| work.fingerprint.clone()).chain(others).collect();
        Some(Copies {
            is_exact: texts.len() == 1,
            is_short: tokens < FEWEST_TOKENS,
            students,
            elsewhere,
        })
    });
    let mut groups: Vec<_> = groups.collect();
    groups.sort_by_key(|group| (group.is_short, group.students.len()));
    groups
}

impl Copies<'_> {
    pub fn likeness(&self) -> String {
        let how = match self.is_exact {
            true => "The same, letter for letter.",
            false => "The same but for comments, layout, names and quoted text.",
        };
        let caution = " The program is so short that this means little.";
        format!("{how}{}", if self.is_short { caution } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn digest(name: &str, text: &str) -> String {
        let language = Language::of(name).unwrap();
        shape(&[Source { name: name.into(), language, text: text.into() }]).unwrap().digest
    }

    #[test]
    fn only_comments_layout_names_and_quoted_text_are_set_aside() {
        let c = digest("a.c", "int main() { int n = 2; /* Ada */ puts(\"Ada\"); return n + 1; }");
        let copy =
            "// Bram\nint main()\n{\n\tint total=2;\n\tputs(\"Bram\");\n\treturn total+1;\n}\n";
        assert_eq!(digest("b.c", copy), c);
        assert_ne!(digest("b.c", &copy.replace("+1", "-1")), c);
        assert_ne!(digest("b.c", &copy.replace("total+", "other+")), c);

        let python = digest("a.py", "for n in x:\n    a = n\n    b = n\n");
        assert_eq!(digest("b.py", "'Mine'\nfor i in y:\n  # so\n  p = i\n\n  q = i\n"), python);
        assert_ne!(digest("b.py", "for n in x:\n    a = n\nb = n\n"), python);
    }
}
