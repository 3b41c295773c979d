//! Syntax that is newer than the Python at hand, found by a parser that knows it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::build::diagnostic::{Diagnostic, Place};
use crate::language::{Source, descendants};
use crate::text::pattern;

/// `labcheck_newer.py` words its findings in the same way.
const NEW_IN: &str = " is new in Python 3.";

pub fn release_needed(error: &Diagnostic) -> Option<u32> {
    error.message.rsplit_once(NEW_IN)?.1.parse().ok()
}

/// What any Python takes in the place of a construct.
#[derive(Clone, Copy)]
enum StandIn {
    Text,
    Nothing,
}

struct Construct {
    what: &'static str,
    release: u32,
    range: Range<usize>,
    stand_in: StandIn,
}

impl Construct {
    fn new(what: &'static str, release: u32, range: Range<usize>) -> Self {
        Self { what, release, range, stand_in: StandIn::Text }
    }

    /// It has as many lines as `original`, and leaves what follows in its column if it can.
    fn replacement(&self, original: &str) -> String {
        let breaks = original.matches('\n').count();
        let last_line = original.rsplit('\n').next().unwrap_or_default().chars().count();
        let (start, end) = match self.stand_in {
            StandIn::Nothing => ("\\\n".repeat(breaks), ""),
            StandIn::Text if breaks == 0 => (String::new(), "''"),
            StandIn::Text => (format!("'''{}", "\n".repeat(breaks)), "'''"),
        };
        start + end + &" ".repeat(last_line.saturating_sub(end.len()))
    }
}

/// The program without the constructs that came after `minor`, and an error for the newest of them.
/// `None` if it has none.
pub fn set_aside(program: &[Source], minor: u32) -> Option<(Vec<Source>, Diagnostic)> {
    let (mut older, mut newest, mut error) = (Vec::new(), minor, None);
    for (index, source) in program.iter().enumerate() {
        let (mut text, mut done) = (String::new(), 0);
        for construct in constructs(source).into_iter().filter(|found| found.release > minor) {
            let Range { start, end } = construct.range;
            if construct.release > newest {
                newest = construct.release;
                let message = format!("{}{NEW_IN}{newest}", construct.what);
                error = Some(Diagnostic::error(message, Place::at(index, &source.text, start)));
            }
            // One inside another has gone with it.
            if start >= done {
                text += &source.text[done..start];
                text += &construct.replacement(&source.text[start..end]);
                done = end;
            }
        }
        older.push(Source { text: text + &source.text[done..], ..source.clone() });
    }
    Some((older, error?))
}

/// In source order.
fn constructs(source: &Source) -> Vec<Construct> {
    let Some(tree) = source.tree() else { return Vec::new() };
    let sound = descendants(tree.root_node()).filter(|node| node.is_named() && !node.has_error());
    let mut found: Vec<_> = sound.filter_map(|node| construct(node, &source.text)).collect();
    found.extend(beyond_the_grammar(&source.text));
    found.sort_by_key(|construct| construct.range.start);
    found
}

fn construct(node: Node<'_>, text: &str) -> Option<Construct> {
    let whole = |what, release| Some(Construct::new(what, release, node.byte_range()));
    let is_in = |kinds: &[&str]| node.parent().is_some_and(|outer| kinds.contains(&outer.kind()));
    match node.kind() {
        "match_statement" => whole("`match`", 10),
        "named_expression" if is_in(&["subscript", "set"]) => whole("`:=` without brackets", 10),
        "list_splat" if is_in(&["subscript"]) => whole("`*` in an index", 11),
        "splat_type" => whole("`*` in a type", 11),
        "string" => string(node, text),
        // The grammar also reads `type(x).name = 1` as one.
        "type_alias_statement" if !text[node.child(0)?.end_byte()..].starts_with('(') => {
            whole("the `type` statement", 12)
        }
        "except_clause" => exception_list(node),
        "list_splat" | "dictionary_splat"
            if is_in(&["list_comprehension", "set_comprehension"]) =>
        {
            whole("`*` in a comprehension", 15)
        }
        _ => None,
    }
}

fn string(node: Node<'_>, text: &str) -> Option<Construct> {
    let opening = &text[node.child(0)?.byte_range()];
    let quote = opening.trim_start_matches(char::is_alphabetic);
    if opening.contains(['t', 'T']) {
        return Some(Construct::new("a t-string", 14, node.byte_range()));
    }
    let was_forbidden = |field: Node<'_>| {
        let code = &text[field.byte_range()];
        code.contains(quote)
            || code.contains('\\')
            || (code.contains('\n') && quote.len() == 1)
            || descendants(field).any(|inner| inner.kind() == "comment")
    };
    let mut cursor = node.walk();
    let mut fields = node.children(&mut cursor).filter(|part| part.kind() == "interpolation");
    let what = "an f-string with its own quotes, a backslash or a line break inside `{}`";
    fields.any(was_forbidden).then(|| Construct::new(what, 12, node.byte_range()))
}

fn exception_list(clause: Node<'_>) -> Option<Construct> {
    let mut cursor = clause.walk();
    let head: Vec<_> = clause.children(&mut cursor).take_while(|part| part.kind() != ":").collect();
    let has = |kind: &str| head.iter().any(|part| part.kind() == kind);
    let range = head.get(1)?.start_byte()..head.last()?.end_byte();
    if has(",") && !has("as") && !has("as_pattern") {
        return Some(Construct::new("a list of exceptions without brackets", 14, range));
    }
    has("*").then(|| Construct::new("`except*`", 11, range))
}

/// The grammar knows neither the defaults of type parameters nor lazy imports.
fn beyond_the_grammar(text: &str) -> Vec<Construct> {
    static GENERIC: LazyLock<Regex> = LazyLock::new(|| {
        let parameters = r"\[(?:[^\[\]]|\[[^\[\]]*\])+\]";
        pattern(&format!(
            r"(?m)^[ \t]*(?:(?:async +)?def|class|(type)) +\w+ *({parameters}) *[(:=]"
        ))
    });
    static LAZY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(lazy +(?:import +\w.*|from +[\w.]+ +import +\w.*))"));
    let generics = GENERIC.captures_iter(text).filter_map(|found| {
        let parameters = found.get(2)?;
        let release = if parameters.as_str().contains('=') { 13 } else { 12 };
        let what = "a type parameter of this kind";
        Some(match found.get(1) {
            Some(alias) => {
                let rest = text[parameters.end()..].lines().next().unwrap_or_default();
                Construct::new(what, release, alias.start()..parameters.end() + rest.len())
            }
            None => Construct {
                stand_in: StandIn::Nothing,
                ..Construct::new(what, release, parameters.range())
            },
        })
    });
    let imports = LAZY.find_iter(text).map(|line| Construct::new("`lazy`", 15, line.range()));
    generics.chain(imports).collect()
}
