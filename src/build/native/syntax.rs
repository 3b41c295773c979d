//! What building needs to know about a C or C++ file, and the edits that it may make.

use std::ops::Range;

use tree_sitter::Node;

use super::headers;
use crate::language::{Source, descendants};

pub fn is_header(source: &Source) -> bool {
    source.name.rsplit_once('.').is_some_and(|(_, extension)| extension.starts_with(['h', 'H']))
}

fn included(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.trim_start().strip_prefix(['<', '"'])?.split(['>', '"']).next()
}

pub fn includes(source: &Source) -> impl Iterator<Item = &str> {
    source.text.lines().filter_map(included)
}

/// The library headers included before anything that could change their meaning.
pub fn leading_includes(source: &Source) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = source.text.trim_start();
    loop {
        let line = rest.lines().next().unwrap_or("");
        let header =
            included(line).filter(|name| line.contains('<') || headers::is_empty_stand_in(name));
        let is_harmless = line.starts_with("//") || line.starts_with("#define _CRT_SECURE");
        let length = match header {
            _ if rest.starts_with("/*") => rest[2..].find("*/").map(|end| end + 4),
            // A backslash joins the next line to this one.
            _ if line.trim_end().ends_with('\\') => None,
            Some(_) => Some(line.find("/*").unwrap_or(line.len())),
            None => is_harmless.then_some(line.len()),
        };
        let Some(length) = length else { return found };
        found.extend(header);
        rest = rest[length..].trim_start();
    }
}

fn is_main(node: &Node<'_>, text: &str) -> bool {
    let name =
        node.child_by_field_name("declarator").and_then(|d| d.child_by_field_name("declarator"));
    node.kind() == "function_definition"
        && name.is_some_and(|name| matches!(&text[name.byte_range()], "main" | "_tmain"))
}

pub fn has_main(source: &Source) -> bool {
    source
        .tree()
        .is_some_and(|tree| descendants(tree.root_node()).any(|node| is_main(&node, &source.text)))
}

/// Where `main` is defined, if that is beyond doubt.
pub fn main_range(source: &Source) -> Option<Range<usize>> {
    let tree = source.tree()?;
    let main = descendants(tree.root_node()).find(|node| is_main(node, &source.text))?;
    (!main.has_error() && main.parent()? == tree.root_node()).then(|| main.byte_range())
}

/// Applies edits that are in source order, and says whether there were any. No line moves.
fn edit(source: &mut Source, edits: Vec<(Range<usize>, String)>) -> bool {
    for (range, replacement) in edits.iter().rev() {
        source.text.replace_range(range.clone(), replacement);
    }
    !edits.is_empty()
}

/// Turns `void main` into `int main`, and its `return;` into `return 0;`.
pub fn make_main_return_int(source: &mut Source) -> bool {
    let Some(tree) = source.tree() else { return false };
    let mut edits = Vec::new();
    for main in descendants(tree.root_node()).filter(|node| is_main(node, &source.text)) {
        let result = main.child_by_field_name("type").map(|node| node.byte_range());
        let Some(result) = result.filter(|range| &source.text[range.clone()] == "void") else {
            continue;
        };
        edits.push((result, "int ".to_owned()));
        let in_lambda = |node: &Node<'_>| {
            std::iter::successors(Some(*node), Node::parent)
                .any(|outer| outer.kind() == "lambda_expression")
        };
        let bare = descendants(main)
            .filter(|node| node.kind() == "return_statement" && node.named_child_count() == 0);
        edits.extend(
            bare.filter(|node| !in_lambda(node))
                .map(|node| (node.byte_range(), "return 0;".to_owned())),
        );
    }
    edit(source, edits)
}

/// Gives the student's own `name` another, everywhere but in members and qualified names.
pub fn rename(source: &mut Source, name: &str) -> bool {
    let Some(tree) = source.tree() else { return false };
    let is_own = |node: &Node<'_>| {
        node.kind() == "identifier"
            && &source.text[node.byte_range()] == name
            && node.parent().is_none_or(|parent| parent.kind() != "qualified_identifier")
    };
    let edits = descendants(tree.root_node())
        .filter(is_own)
        .map(|node| (node.byte_range(), format!("{name}_")))
        .collect();
    edit(source, edits)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    fn source(text: &str) -> Source {
        Source { name: "a.cpp".into(), language: Language::Cpp, text: text.into() }
    }

    #[test]
    fn only_includes_before_any_code_are_leading() {
        for (text, expected) in [
            (
                "/* #include <map> */ // x\n#include<iostream> // io\n#include <vector>\n",
                vec!["iostream", "vector"],
            ),
            (
                "#include <cmath> /*\n#include <map>\n*/\n#define max 3\n#include <iostream>\n",
                vec!["cmath"],
            ),
            ("// a \\\n#include <iostream>\n", vec![]),
            ("#include \"mine.h\"\n#include <iostream>\n", vec![]),
            ("/*/ é", vec![]),
        ] {
            assert_eq!(leading_includes(&source(text)), expected, "{text}");
        }
    }
}
