//! What a C or C++ source prints, read from its statements in the order in which they are written.

use std::sync::LazyLock;

use regex::Regex;

use super::Handle;
use crate::text::pattern;

/// Marks a computed value until the end. No literal can hold it.
const HOLE: char = '\0';

/// `hole` stands for each value that is not typed in.
pub fn printed(roots: &[Handle], hole: &str) -> String {
    static PRINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"<<|^[A-Za-z:_]*(?:print|puts)"));
    let statements = roots.iter().flat_map(Handle::descendants);
    let printing = statements
        .filter(|node| node.kind() == "expression_statement" && PRINTS.is_match(node.text()))
        .filter_map(|statement| statement.children().into_iter().next());
    let text_of = |piece: Handle| formatted(&piece).unwrap_or_else(|| plain(&piece));
    printing.flat_map(pieces).map(text_of).collect::<String>().replace(HOLE, hole)
}

/// The operands of a chain of `<<`, or of strings that are joined.
fn pieces(expression: Handle) -> Vec<Handle> {
    let (mut waiting, mut pieces) = (vec![expression], Vec::new());
    while let Some(node) = waiting.pop() {
        let operator = node.field("operator").filter(|_| node.kind() == "binary_expression");
        let joins = match operator.as_ref().map(Handle::text) {
            Some("<<") => true,
            Some("+") => node.text().contains('"'),
            _ => node.kind() == "concatenated_string",
        };
        if joins {
            waiting.extend(node.children().into_iter().rev());
        } else if node.kind() != "comment" {
            pieces.push(node);
        }
    }
    pieces
}

fn plain(piece: &Handle) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\\.|\x00"));
    static FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"%[0-9]*l*[diu]|\{[0-9]?\}"));
    static QUOTES: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^R?["']|["']$"#));
    static SILENT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^[A-Za-z:]*(?:cout$|set[A-Za-z]+[ \t\n]*\()"));
    let (text, hole) = (piece.text(), format!(" {HOLE} "));
    if piece.kind().ends_with("_literal") {
        let text = text.replace("\\n", "\n");
        let text = ESCAPE.replace_all(&text, " ");
        QUOTES.replace_all(&FIELD.replace_all(&text, &hole), "").into_owned()
    } else if text.rsplit("::").next() == Some("endl") {
        "\n".to_owned()
    } else if SILENT.is_match(text) {
        String::new()
    } else {
        hole
    }
}

/// A call such as `printf`, with the numbers that are typed among its arguments filled in.
fn formatted(call: &Handle) -> Option<String> {
    let name = call.field("function")?;
    if !name.text().contains("print") && !name.text().contains("put") {
        return None;
    }
    let mut arguments = call.field("arguments")?.children().into_iter();
    let format: String = pieces(arguments.next()?).iter().map(plain).collect();
    let fill = |c: char| {
        let argument = if c == HOLE { arguments.next() } else { None };
        let typed = argument.filter(|argument| argument.kind() == "number_literal");
        typed.map_or(c.to_string(), |number| number.text().to_owned())
    };
    Some(format.chars().map(fill).collect())
}
