//! The names that a source file defines and mentions, in any language.

use std::collections::BTreeSet;

use tree_sitter::Node;

use crate::language::{Source, descendants};
use crate::text::file_name;

pub fn words(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

pub fn stem(name: &str) -> &str {
    let file = file_name(name);
    file.rsplit_once('.').map_or(file, |(stem, _)| stem)
}

/// The name at the heart of a definition or a C declarator.
pub fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    if node.kind().ends_with("identifier") && node.named_child_count() == 0 {
        return Some(node);
    }
    let inner = node.child_by_field_name("declarator").or(node.child_by_field_name("name"));
    name_of(inner.or(node.named_child(0).filter(|_| node.kind().ends_with("declarator")))?)
}

/// Its functions, methods and classes.
pub fn defined(source: &Source) -> BTreeSet<&str> {
    let Some(tree) = source.tree() else { return BTreeSet::new() };
    let name = |node: Node<'_>| {
        let name = match node.kind() {
            "function_definition"
            | "class_definition"
            | "method_declaration"
            | "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration" => name_of(node),
            "class_specifier" | "struct_specifier" => {
                node.child_by_field_name("body").and(name_of(node))
            }
            "assignment" if node.child_by_field_name("right")?.kind() == "lambda" => {
                node.child_by_field_name("left")
            }
            _ => None,
        };
        Some(&source.text[name?.byte_range()])
    };
    descendants(tree.root_node()).filter_map(name).collect()
}

/// Whether `name` is defined there, or may be: by a macro, an import, an assignment, or code that did not parse.
pub fn may_define(source: &Source, name: &str) -> bool {
    let mut lines = source.text.lines().filter(|line| words(line).contains(name)).peekable();
    let binds = |line: &str| {
        let assigned = line
            .split_once('=')
            .is_some_and(|(left, _)| words(left).contains(name) && !left.contains('('));
        assigned
            || ["define", "import", "typedef", "using", "record"]
                .iter()
                .any(|word| words(line).contains(word))
    };
    lines.peek().is_some()
        && (lines.any(binds)
            || defined(source).contains(name)
            || source.tree().is_none_or(|tree| tree.root_node().has_error()))
}

/// A student's own tests of their program, which nothing else uses.
pub fn is_test(source: &Source, all: &[Source]) -> bool {
    let has = |source: &Source, signs: &[&str]| {
        let words = words(&source.text);
        signs.iter().any(|sign| words.contains(sign))
    };
    let reads =
        |source: &Source| has(source, &["input", "stdin", "cin", "scanf", "Scanner", "readLine"]);
    let name = stem(&source.name).to_lowercase();
    let mut others = all.iter().filter(|other| other.name != source.name);
    let checks_another =
        has(source, &["assert"]) && others.clone().any(|other| has(other, &["main", "__main__"]));
    let is_named_so = name.starts_with("test")
        || name.trim_end_matches("er").trim_end_matches('s').ends_with("test");
    let is_used = others.clone().any(|other| match source.language.extension() {
        "py" => [format!("import {name}"), format!("from {name} ")]
            .iter()
            .any(|line| other.text.to_lowercase().contains(line)),
        "java" => has(other, &[stem(&source.name)]),
        _ => other.text.contains(file_name(&source.name)) || !defined(source).contains("main"),
    });
    is_named_so
        && all.len() > 1
        && !is_used
        && (has(source, &["unittest", "pytest", "junit"])
            || (checks_another && !reads(source))
            || (!reads(source) && others.any(reads)))
}
