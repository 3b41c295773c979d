//! Whether javac refused a slip, or a Java that is newer than it is.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::compact;
use crate::build::additions;
use crate::build::diagnostic::{Diagnostic, Place};
use crate::language::{Language, MODULE_IMPORT, Source, descendants};
use crate::text::pattern;

/// What older compilers say of code that parses, and the release that allows it.
const ALLOWED_LATER: &[(&str, u32)] = &[
    ("Illegal static declaration in inner class", 16),
    ("enum types must not be local", 16),
    ("enum classes must not be local", 16),
    ("java.time.Duration cannot be converted to long", 19),
    ("must be the unqualified name of an enumeration constant", 21),
    ("is a subtype of pattern type", 21),
    ("RandomGenerator cannot be converted to java.util.Random", 21),
    ("must be first statement in constructor", 25),
];

/// In one file. Placing each takes a pass over the text.
const MOST_CONSTRUCTS: usize = 2000;

pub enum Refusal {
    Slip(Diagnostic),
    Needs(u32, Diagnostic),
    Preview(Diagnostic),
}

/// A use of syntax that came with `release`.
struct Construct {
    what: &'static str,
    release: u32,
    place: Place,
    lines: RangeInclusive<usize>,
}

impl Construct {
    fn covers(&self, error: &Diagnostic) -> bool {
        error
            .place
            .is_some_and(|at| at.source == self.place.source && self.lines.contains(&at.line))
    }

    fn as_error(&self) -> Diagnostic {
        let message = format!("{} is new in Java {}", self.what, self.release);
        Diagnostic::error(message, self.place)
    }
}

/// `errors` is not empty. Syntax beyond the assignment's `standard` is a slip.
pub fn explain(
    errors: &[Diagnostic],
    program: &[Source],
    jdk: u32,
    standard: Option<u32>,
) -> Refusal {
    let known = standard.unwrap_or(jdk);
    let all = program.iter().enumerate().flat_map(|(index, source)| constructs(index, source));
    let newer: Vec<_> = all.filter(|construct| construct.release > known).collect();
    let first_slip = || program.iter().enumerate().find_map(|(at, source)| slip_in(at, source));
    // After such a construct javac has lost its way, and the parser here decides.
    if newer.iter().any(|construct| construct.covers(&errors[0])) {
        let newest = newer.iter().rev().max_by_key(|construct| construct.release);
        let newest = newest.expect("one covers the error");
        return match (first_slip(), standard) {
            (Some(slip), _) => Refusal::Slip(slip),
            (None, Some(_)) => Refusal::Slip(newest.as_error()),
            (None, None) => Refusal::Needs(newest.release, newest.as_error()),
        };
    }
    let mut most = (0, &errors[0]);
    for error in errors {
        let syntax = ALLOWED_LATER.iter().find(|(words, _)| error.message.contains(words));
        let syntax = syntax.map(|(_, release)| *release).filter(|_| standard.is_none());
        match library_release(&error.message, program).or(syntax).filter(|release| *release > jdk) {
            // javac may take a slip for the start of something new.
            None if error.message.contains("a preview") && standard.is_none() => {
                return first_slip().map_or(Refusal::Preview(error.clone()), Refusal::Slip);
            }
            None => return Refusal::Slip(error.clone()),
            // Whatever it would have imported is missing too.
            Some(release) if error.line_in(program).trim_start().starts_with("import ") => {
                return Refusal::Needs(release, error.clone());
            }
            Some(release) if release > most.0 => most = (release, error),
            Some(_) => {}
        }
    }
    Refusal::Needs(most.0, most.1.clone())
}

fn constructs(index: usize, source: &Source) -> Vec<Construct> {
    let text = &source.text;
    let spanning = |(what, release), start: usize, end: usize| {
        let place = Place::at(index, text, start);
        Construct { what, release, place, lines: place.line..=Place::at(index, text, end).line }
    };
    let mut found = Vec::new();
    if compact::is_compact(source) {
        found.push(spanning(("a `main` outside any class", compact::SINCE), 0, text.len()));
    }
    for import in MODULE_IMPORT.find_iter(text).take(MOST_CONSTRUCTS) {
        found.push(spanning(("`import module`", 25), import.start(), import.end()));
    }
    let Some(tree) = source.tree() else { return found };
    let uses =
        descendants(tree.root_node()).filter_map(|node| Some((newer_syntax(node, text)?, node)));
    for (kind, node) in uses.take(MOST_CONSTRUCTS) {
        found.push(spanning(kind, node.start_byte(), node.end_byte()));
    }
    found
}

fn newer_syntax(node: Node<'_>, text: &str) -> Option<(&'static str, u32)> {
    let is_in = |kind: &str| node.parent().is_some_and(|outer| outer.kind() == kind);
    let has = |kind: &str| node.children(&mut node.walk()).any(|inner| inner.kind() == kind);
    Some(match node.kind() {
        "switch_expression" if descendants(node).any(|inner| inner.kind() == "yield_statement") => {
            ("`yield`", 14)
        }
        "switch_expression"
            if node.child_by_field_name("body")?.named_child(0).is_some_and(is_rule) =>
        {
            ("a `switch` with arrows", 14)
        }
        "switch_label" if has("pattern") || has("null_literal") => ("a pattern after `case`", 21),
        "switch_label" if has(",") => ("a list after `case`", 14),
        "string_literal" if text[node.byte_range()].starts_with("\"\"\"") => ("a text block", 15),
        "record_declaration" => ("a record", 16),
        "instanceof_expression" if node.child_by_field_name("name").is_some() => {
            ("a variable after `instanceof`", 16)
        }
        "sealed" | "non-sealed" if is_in("modifiers") => ("a sealed class", 17),
        "record_pattern" => ("a record pattern", 21),
        "underscore_pattern" | "identifier" if &text[node.byte_range()] == "_" => {
            ("`_` as a name", 22)
        }
        _ => return None,
    })
}

fn is_rule(first: Node<'_>) -> bool {
    std::iter::successors(Some(first), Node::next_named_sibling)
        .any(|part| part.kind() == "switch_rule")
}

/// The first place that does not parse, unless the grammar is known to be weak there.
fn slip_in(index: usize, source: &Source) -> Option<Diagnostic> {
    static WEAK: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(?:case\b[^:>]*(?:\(|\b_\b|\bfinal\b)|instanceof\b|(?:super|this)\s*\()")
    });
    let tree = source.tree()?;
    let is_innermost = |node: &Node<'_>| {
        node.has_error() && !node.children(&mut node.walk()).any(|inner| inner.has_error())
    };
    let broken = descendants(tree.root_node()).find(is_innermost)?;
    let (first, last) = (broken.start_position().row, broken.end_position().row);
    if source.text.lines().take(last + 1).skip(first).any(|line| WEAK.is_match(line)) {
        return None;
    }
    let message = match broken.is_missing() {
        true => format!("'{}' expected", broken.kind()),
        false => "this is not valid in any release of Java".to_owned(),
    };
    Some(Diagnostic::error(message, Place::at(index, &source.text, broken.start_byte())))
}

/// The release that added the package, class, member or overload that javac misses.
fn library_release(message: &str, program: &[Source]) -> Option<u32> {
    static MISSING: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"symbol: \w+ (?:<.*>)?(?<name>\w+)(?:\(.*\))?(?:; location: (?:variable \w+ of type|\w+) (?<owner>[\w.]+).*)?$",
            r"^no suitable method found for (?<name>\w+)\((?<given>.*?)\); method (?<owner>[\w.]+)\.",
            r"^method (?<name>\w+) in \w+ (?<owner>[\w.]+).* cannot be applied .* found: (?<given>.*?); reason",
            r"^package (?<owner>java\.[\w.]+) does not exist",
        ]
        .map(pattern)
    });
    let found = MISSING.iter().find_map(|form| form.captures(message))?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let (name, owner) = (part("name"), part("owner"));
    if name.is_empty() {
        let in_package = additions::of(Language::Java).filter(|added| added.owner == owner);
        return in_package.map(|added| added.release).min();
    }
    let is_owner = |candidate: &str| match owner.starts_with("java.") {
        true => candidate == owner,
        false => message.starts_with("invalid method reference") || is_in_scope(candidate, program),
    };
    let overload = format!("{name}/{}", count_arguments(part("given")));
    let name = if found.name("given").is_some() { &overload } else { name };
    additions::release_of(Language::Java, name, is_owner)
}

/// Whether a class of the student's can use the members of `owner` as its own.
fn is_in_scope(owner: &str, program: &[Source]) -> bool {
    let class = owner.rsplit('.').next().unwrap_or(owner);
    let is_package = class.starts_with(char::is_lowercase);
    let brings_it =
        || pattern(&format!(r"\b(?:extends|implements|import\s+static)\s+[\w.]*\b{class}\b"));
    is_package || program.iter().any(|source| brings_it().is_match(&source.text))
}

/// `types` is javac's list, such as `int,java.util.Map<A,B>`.
fn count_arguments(types: &str) -> usize {
    if types == "no arguments" {
        return 0;
    }
    let (mut depth, mut count) = (0, 1);
    for sign in types.chars() {
        match sign {
            '<' => depth += 1,
            '>' => depth -= 1,
            ',' if depth == 0 => count += 1,
            _ => {}
        }
    }
    count
}
