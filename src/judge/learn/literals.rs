//! The strings and numbers that are written in the solution's source.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::assignment::Case;
use crate::assignment::marked::Kind;
use crate::judge::text::numbers::numbers;
use crate::language::{Source, descendants};
use crate::text::pattern;

const STRINGS: [&str; 5] =
    ["string", "string_literal", "raw_string_literal", "char_literal", "character_literal"];
const NUMBERS: [&str; 5] = [
    "integer",
    "float",
    "number_literal",
    "decimal_integer_literal",
    "decimal_floating_point_literal",
];
const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

#[derive(Default)]
pub struct Literals {
    /// The stretches of each string between its placeholders and line breaks, trimmed.
    pub fragments: BTreeMap<String, Kind>,
    /// Those of the code, in rising order.
    pub numbers: Vec<f64>,
    /// Those of them that something is compared with.
    pub compared: Vec<f64>,
    /// Those that something is divided by.
    pub divisors: Vec<f64>,
    /// The strings that are compared or looked up, which input may be.
    pub answers: Vec<String>,
    /// A filter may have a source and no literal.
    pub has_source: bool,
    /// The numbers in the cases' files and arguments.
    pub given: Vec<f64>,
}

impl Literals {
    pub fn of(sources: &[Source], cases: &[Case]) -> Self {
        let given = cases
            .iter()
            .filter(|case| !case.hidden)
            .flat_map(|case| case.files.values().chain(&case.args));
        let given =
            given.flat_map(|text| numbers(text).take(50)).map(|number| number.value).collect();
        let mut literals = Self { given, has_source: !sources.is_empty(), ..Self::default() };
        for source in sources {
            let Some(tree) = source.tree() else { continue };
            for node in descendants(tree.root_node()).filter(Node::is_named) {
                if STRINGS.contains(&node.kind()) {
                    literals.add_string(node, &source.text);
                } else if NUMBERS.contains(&node.kind()) {
                    literals.add_number(node, &source.text);
                }
            }
        }
        for list in [&mut literals.numbers, &mut literals.compared, &mut literals.divisors] {
            list.sort_by(f64::total_cmp);
            list.dedup();
        }
        literals
    }

    /// Whether `value` is written in the code or in one of its strings.
    pub fn has_number(&self, value: f64) -> bool {
        let mut written = self.fragments.keys().flat_map(|text| numbers(text));
        self.numbers.contains(&value) || written.any(|number| number.value == value)
    }

    /// Whether `word` is one of the strings, in any letter case.
    pub fn has_word(&self, word: &str) -> bool {
        let word = word.to_lowercase();
        let is_it = |text: &String| text.to_lowercase() == word;
        self.fragments.keys().any(is_it)
    }

    fn add_number(&mut self, node: Node<'_>, code: &str) {
        let sign = node.parent().filter(|parent| {
            parent.kind().starts_with("unary") && code[parent.byte_range()].starts_with('-')
        });
        let node = sign.unwrap_or(node);
        let Some(number) = numbers(&code[node.byte_range()].replace('_', "")).next() else {
            return;
        };
        self.numbers.push(number.value);
        let Some(parent) = node.parent() else { return };
        if is_compared(parent) {
            self.compared.push(number.value);
        }
        if has_operator(parent, &["%"]) && number.value > 1.0 {
            self.divisors.push(number.value);
        }
    }

    fn add_string(&mut self, node: Node<'_>, code: &str) {
        static GAP: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"\\(?:033|x1[bB]|u001[bB]|e)\[[0-9;]*[A-Za-z]|\\[nrt]|\n|\t|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|%%|%[-+0#,(]*[0-9*]*(?:\.[0-9*]+)?(?:ll?|h|z)?[diufFeEgGxXoscbnS]",
            )
        });
        static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\(?:u([0-9a-fA-F]{4})|(.))"));
        let is_unused =
            |parent: &Node| ["preproc_include", "expression_statement"].contains(&parent.kind());
        let Some(parent) = node.parent().filter(|parent| !is_unused(parent)) else { return };
        let quoted = code[node.byte_range()].trim_start_matches(char::is_alphanumeric);
        let quote = quoted.chars().next().unwrap_or('"');
        let width =
            if quoted.len() >= 6 && quoted.chars().take(3).all(|c| c == quote) { 3 } else { 1 };
        let Some(text) = quoted.get(width..quoted.len().saturating_sub(width)) else { return };
        let callee = parent.prev_named_sibling().map_or("", |name| &code[name.byte_range()]);
        let is_answer =
            is_compared(parent) || ["equal", "cmp"].iter().any(|word| callee.contains(word));
        let is_printed = ["argument", "binary", "concatenated", "augmented"]
            .iter()
            .any(|kind| parent.kind().contains(kind))
            && !is_answer;
        let is_data = !is_printed && !GAP.is_match(text) && !text.ends_with([' ', ':']);
        for fragment in GAP.split(text) {
            let fragment = ESCAPE.replace_all(fragment.trim(), |found: &regex::Captures| {
                let code = found.get(1).and_then(|hex| u32::from_str_radix(hex.as_str(), 16).ok());
                code.and_then(char::from_u32).map_or_else(|| found[0][1..].into(), String::from)
            });
            if fragment.is_empty() {
                continue;
            }
            let kind = self.fragments.entry(fragment.to_string()).or_insert(Kind::Label);
            if is_data {
                *kind = Kind::Word;
                if fragment.split_whitespace().count() == 1
                    && self.answers.iter().all(|known| *known != fragment)
                {
                    self.answers.push(fragment.into_owned());
                }
            }
        }
    }
}

fn is_compared(parent: Node<'_>) -> bool {
    has_operator(parent, &COMPARISONS)
        || ["case", "switch_label"].iter().any(|kind| parent.kind().starts_with(kind))
}

fn has_operator(node: Node<'_>, operators: &[&str]) -> bool {
    let is_operation = node.kind().starts_with("binary") || node.kind().starts_with("comparison");
    is_operation
        && node.children(&mut node.walk()).take(8).any(|child| operators.contains(&child.kind()))
}
