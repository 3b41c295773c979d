//! Small faults put into a correct solution: an operator, a bound, a constant, a dropped statement.

use std::ops::Range;

use tree_sitter::Node;

use crate::language::{Language, Source, descendants};
use crate::text::clip;

const OPERATORS: [(&str, &[&str]); 22] = [
    ("<", &["<=", ">="]),
    ("<=", &["<", ">"]),
    (">", &[">=", "<="]),
    (">=", &[">", "<"]),
    ("==", &["!="]),
    ("!=", &["=="]),
    ("+", &["-"]),
    ("-", &["+"]),
    ("*", &["+"]),
    ("/", &["*"]),
    ("//", &["*"]),
    ("%", &["/"]),
    ("&&", &["||"]),
    ("||", &["&&"]),
    ("and", &["or"]),
    ("or", &["and"]),
    ("+=", &["-=", "="]),
    ("-=", &["+="]),
    ("*=", &["+="]),
    ("/=", &["*="]),
    ("++", &["--"]),
    ("--", &["++"]),
];
const OPERATIONS: [&str; 7] = [
    "binary_expression",
    "assignment_expression",
    "update_expression",
    "binary_operator",
    "boolean_operator",
    "comparison_operator",
    "augmented_assignment",
];
const NUMBERS: [&str; 5] = [
    "number_literal",
    "decimal_integer_literal",
    "decimal_floating_point_literal",
    "integer",
    "float",
];
const STATEMENTS: [&str; 3] = ["expression_statement", "break_statement", "continue_statement"];

#[derive(Clone, Debug)]
pub struct Mutant {
    /// Which of the solution's files it changes.
    file: usize,
    span: Range<usize>,
    replacement: String,
    /// Its place and its change, for the author.
    pub description: String,
}

impl Mutant {
    pub fn apply(&self, sources: &[Source]) -> Vec<Source> {
        let mut sources = sources.to_vec();
        sources[self.file].text.replace_range(self.span.clone(), &self.replacement);
        sources
    }
}

/// Every mutant of a solution, in source order.
pub fn all(sources: &[Source]) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for (file, source) in sources.iter().enumerate() {
        let Some(tree) = source.tree() else { continue };
        for node in descendants(tree.root_node()) {
            let Some(text) = source.text.get(node.byte_range()) else { continue };
            for replacement in replacements(node, text, source) {
                let start = node.start_position();
                let change = match STATEMENTS.contains(&node.kind()) {
                    true => "dropped".to_owned(),
                    false => format!("`{text}` became `{replacement}`"),
                };
                let line = source.text.lines().nth(start.row).unwrap_or_default().trim();
                let place = format!("{}:{}:{}", source.name, start.row + 1, start.column + 1);
                let description = format!("{place}: {change}: {}", clip(line, 100));
                mutants.push(Mutant { file, span: node.byte_range(), replacement, description });
            }
        }
    }
    mutants
}

fn replacements(node: Node<'_>, text: &str, source: &Source) -> Vec<String> {
    let kind = node.kind();
    if STATEMENTS.contains(&kind) {
        let is_docstring = node.named_child(0).is_some_and(|child| child.kind() == "string");
        let nothing = if source.language == Language::Python { "pass" } else { ";" };
        return Vec::from_iter((!is_docstring).then(|| nothing.to_owned()));
    }
    if NUMBERS.contains(&kind) && node.is_named() {
        return Vec::from_iter(next_number(text));
    }
    if matches!(kind, "true" | "false") {
        let opposites =
            [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
        return opposites
            .iter()
            .filter(|pair| pair.0 == text)
            .map(|pair| pair.1.to_owned())
            .collect();
    }
    let Some((_, others)) = OPERATORS.iter().find(|(operator, _)| *operator == kind) else {
        return Vec::new();
    };
    match node.parent().filter(|parent| OPERATIONS.contains(&parent.kind())) {
        // Subtracting text would only be a compiler's error.
        Some(operation) if !(kind == "+" && joins_text(operation)) => {
            others.iter().map(ToString::to_string).collect()
        }
        _ => Vec::new(),
    }
}

fn joins_text(operation: Node<'_>) -> bool {
    let operands = ["left", "right"].map(|side| operation.child_by_field_name(side));
    operands
        .into_iter()
        .flatten()
        .any(|operand| matches!(operand.kind(), "string" | "string_literal"))
}

/// One more in the whole part, with the fraction and any suffix kept.
fn next_number(text: &str) -> Option<String> {
    let (whole, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let is_decimal = !rest.starts_with(['x', 'X', 'b', 'B', 'o', 'O', '_', '\'']);
    Some(format!("{}{rest}", whole.parse::<u64>().ok().filter(|_| is_decimal)?.checked_add(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_all, noise_of};

    fn mutated(language: Language, text: &str) -> Vec<String> {
        let sources = [Source { name: "a".to_owned(), language, text: text.to_owned() }];
        all(&sources).iter().map(|mutant| mutant.apply(&sources).remove(0).text).collect()
    }

    #[test]
    fn only_code_is_mutated() {
        let made = mutated(Language::Python, "'a < 1'\nif a < 1.5:  # b + 2\n  f('3' + c)");
        let changed: Vec<_> =
            made.iter().map(|text| text[8..].replace("  # b + 2\n ", "")).collect();
        let call = "f('3' + c)";
        let expected = [
            format!("if a <= 1.5: {call}"),
            format!("if a >= 1.5: {call}"),
            format!("if a < 2.5: {call}"),
            "if a < 1.5: pass".to_owned(),
        ];
        assert_eq!(changed, expected);
    }

    #[test]
    fn brackets_and_pointers_are_no_operators() {
        let made =
            mutated(Language::Cpp, "#include <set>\nset<int> *p; int f() { return a * 0x1; }");
        assert_eq!(made, ["#include <set>\nset<int> *p; int f() { return a + 0x1; }"]);
        assert_eq!(mutated(Language::Java, "class A { List<B> b; boolean c = true; }").len(), 1);
    }

    #[test]
    fn any_source_can_be_mutated() {
        let pieces = ["1", "x", " < ", "+", ";", "\n", "(", ")", "{", "é", "\"", "true"];
        for_all(100, noise_of(&pieces), |text| {
            for language in [Language::Cpp, Language::Java, Language::Python] {
                assert!(mutated(language, &text).iter().all(|mutant| !mutant.is_empty()));
            }
        });
    }
}
