//! What building needs to know about a C or C++ file, and the edits that it may make.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::headers;
use crate::build::outline::name_of;
use crate::language::{Source, descendants};
use crate::text::pattern;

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

/// Turns `main()` into `int main()`.
pub fn give_main_a_type(source: &mut Source) -> bool {
    static UNTYPED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)(?:\A|[;}>/]\s*|^\s*(?:#|//).*\n)\s*^[ \t]*(main)\s*\([^()]*\)\s*\{")
    });
    let name = UNTYPED.captures(&source.text).and_then(|found| Some(found.get(1)?.start()));
    edit(source, Vec::from_iter(name.map(|at| (at..at, "int ".to_owned()))))
}

/// Declares a `void` function ahead of the function that calls it too early.
pub fn declare_before_use(source: &mut Source, name: &str) -> bool {
    let Some(tree) = source.tree() else { return false };
    let text = |node: Node<'_>| &source.text[node.byte_range()];
    let root = tree.root_node();
    let prototype = || {
        let mut uses = descendants(root).filter(|n| n.kind() == "identifier" && text(*n) == name);
        let call = uses.next()?.parent().filter(|outer| outer.kind() == "call_expression")?;
        let caller = root.child_with_descendant(call)?.start_byte();
        let declarator =
            uses.filter_map(|n| n.parent()).find(|n| n.kind() == "function_declarator")?;
        let is_void = text(declarator.parent()?.child_by_field_name("type")?) == "void";
        let one_line = text(declarator).replace('\n', " ");
        is_void.then(|| (caller..caller, format!("void {one_line}; ")))
    };
    let edits = Vec::from_iter(prototype());
    edit(source, edits)
}

/// Replaces the `= {0}` of the arrays that are declared in a line with statements that clear them.
pub fn clear_array(source: &mut Source, line: usize) -> bool {
    let Some(tree) = source.tree() else { return false };
    let text = |node: Node<'_>| &source.text[node.byte_range()];
    let mut edits = Vec::new();
    let in_line =
        descendants(tree.root_node()).filter(|node| node.start_position().row + 1 == line);
    for declarator in in_line.filter(|node| node.kind() == "init_declarator") {
        let parts = ["declarator", "value"].map(|field| declarator.child_by_field_name(field));
        let ([Some(array), Some(value)], Some(statement)) = (parts, declarator.parent()) else {
            continue;
        };
        let contents = text(value).trim_matches(['{', '}', ' ']);
        let is_zero = ["", "0", "0.0", "false", "'\\0'", "NULL", "nullptr"].contains(&contents);
        let is_number = statement
            .child_by_field_name("type")
            .is_some_and(|kind| matches!(kind.kind(), "primitive_type" | "sized_type_specifier"));
        if array.kind() == "array_declarator"
            && is_zero
            && is_number
            && let Some(name) = name_of(array).map(text)
        {
            let end = statement.end_byte();
            edits.push((array.end_byte()..value.end_byte(), String::new()));
            edits.push((end..end, format!(" __builtin_memset({name}, 0, sizeof {name});")));
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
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
