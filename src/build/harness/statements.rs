//! The code of a call, taken apart.

use itertools::Itertools;
use tree_sitter::{Node, Tree};

use crate::build::outline::{defined, name_of};
use crate::language::{Language, Source, descendants};

/// A call's code, inside whatever its language needs around statements.
pub struct Parsed {
    pub text: String,
    tree: Option<Tree>,
}

pub struct Variable {
    pub name: String,
    pub has_value: bool,
    /// How many `[]` follow its name.
    pub dimensions: usize,
}

pub enum Statement<'t> {
    Expression(Node<'t>),
    Other(Node<'t>, Vec<Variable>),
}

impl Parsed {
    pub fn new(code: &str, language: Language) -> Self {
        let text = match language {
            Language::Python => code.to_owned(),
            Language::Java => format!("class LabcheckCall {{ void labcheck() {{\n{code}\n;}} }}"),
            Language::C | Language::Cpp => format!("void labcheck() {{\n{code}\n;}}"),
        };
        let source = Source { name: String::new(), language, text };
        Self { tree: source.tree(), text: source.text }
    }

    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.text[node.byte_range()]
    }

    /// The line that announces a statement.
    pub fn heading(&self, node: Node<'_>) -> String {
        format!("▶ {}", self.text_of(node).trim_end_matches(';').split_whitespace().join(" "))
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.iter().flat_map(|tree| descendants(tree.root_node()))
    }

    /// Of C, C++ or Java.
    pub fn statements(&self) -> Vec<Statement<'_>> {
        let Some(body) =
            self.nodes().find(|node| matches!(node.kind(), "block" | "compound_statement"))
        else {
            return Vec::new();
        };
        let variable = |node: Node<'_>| {
            let parts =
                || std::iter::successors(Some(node), |node| node.child_by_field_name("declarator"));
            parts().all(|part| part.kind() != "function_declarator").then_some(())?;
            Some(Variable {
                name: self.text_of(name_of(node)?).to_owned(),
                has_value: node.child_by_field_name("value").is_some(),
                dimensions: parts().filter(|part| part.kind() == "array_declarator").count(),
            })
        };
        let mut cursor = body.walk();
        let all = body
            .named_children(&mut cursor)
            .filter(|node| !node.kind().ends_with("comment") && self.text_of(*node) != ";");
        all.map(|node| {
            match node.named_child(0).filter(|_| node.kind() == "expression_statement") {
                Some(inner)
                    if !matches!(inner.kind(), "assignment_expression" | "update_expression") =>
                {
                    Statement::Expression(inner)
                }
                _ => Statement::Other(
                    node,
                    node.children_by_field_name("declarator", &mut node.walk())
                        .filter_map(variable)
                        .collect(),
                ),
            }
        })
        .collect()
    }
}

/// The functions and classes of `sources` that `code` uses, in the order in which their calls end.
pub fn functions_called(code: &str, sources: &[Source]) -> Vec<String> {
    let Some(first) = sources.first() else { return Vec::new() };
    let parsed = Parsed::new(code, first.language);
    let known: Vec<_> = sources.iter().flat_map(defined).collect();
    let end = |name: &Node<'_>| {
        let mut around = std::iter::successors(name.parent(), Node::parent).take(2);
        let call = around.find(|node| node.child_by_field_name("arguments").is_some());
        (call.unwrap_or(*name).end_byte(), name.start_byte())
    };
    let names = parsed.nodes().filter(|node| {
        node.kind().ends_with("identifier") && known.contains(&parsed.text_of(*node))
    });
    names.sorted_by_key(end).map(|name| parsed.text_of(name).to_owned()).collect()
}
