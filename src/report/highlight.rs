//! Syntax colours, from the kinds of tree-sitter's nodes.

use minijinja::HtmlEscape;
use tree_sitter::Node;

use crate::language::{Source, descendants};
use crate::text::visible;

/// Each line of `source` as HTML.
pub fn lines(source: &Source) -> Vec<String> {
    let text = source.text.trim_end_matches('\n');
    let mut lines = vec![String::new()];
    let mut done = 0;
    let tree = source.tree();
    for node in tree.iter().flat_map(|tree| descendants(tree.root_node())) {
        let end = node.end_byte().min(text.len());
        // A node inside one that is already coloured has no range before it.
        if let Some(class) = class(node)
            && let Some(before) = text.get(done..node.start_byte())
            && let Some(token) = text.get(node.start_byte()..end)
        {
            append(&mut lines, before, None);
            append(&mut lines, token, Some(class));
            done = end;
        }
    }
    append(&mut lines, &text[done..], None);
    lines
}

fn class(node: Node) -> Option<&'static str> {
    let kind = node.kind();
    if !node.is_named() {
        let is_word = kind.starts_with(|c: char| c.is_ascii_lowercase() || c == '#');
        return is_word.then_some("keyword");
    }
    match kind {
        "comment" | "line_comment" | "block_comment" => Some("comment"),
        "string" | "string_literal" | "raw_string_literal" | "system_lib_string"
        | "char_literal" | "character_literal" => Some("string"),
        "integer" | "float" | "true" | "false" | "none" | "null" | "null_literal" => Some("number"),
        "primitive_type"
        | "type_identifier"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type"
        | "void_type" => Some("type"),
        _ => {
            let numbers = ["number_literal", "integer_literal", "floating_point_literal"];
            numbers.iter().any(|ending| kind.ends_with(ending)).then_some("number")
        }
    }
}

fn append(lines: &mut Vec<String>, text: &str, class: Option<&str>) {
    for (index, piece) in visible(text).split('\n').enumerate() {
        if index > 0 {
            lines.push(String::new());
        }
        let (Some(line), false) = (lines.last_mut(), piece.is_empty()) else { continue };
        *line += &match class {
            Some(class) => format!("<span class=\"{class}\">{}</span>", HtmlEscape(piece)),
            None => HtmlEscape(piece).to_string(),
        };
    }
}
