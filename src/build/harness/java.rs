//! Java. The calls and the driver join the student's package.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use tree_sitter::Node;

use super::statements::{Parsed, Statement};
use super::{Harness, Main, blank, literal};
use crate::assignment::Case;
use crate::build::java::compact;
use crate::build::outline::{defined, name_of, stem};
use crate::language::{Language, Source, descendants};
use crate::text::pattern;

static PACKAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*package\s+[\w.]+\s*;"));

pub fn around(harness: &Harness<'_>, main: Main<'_>) -> (Vec<Source>, Source) {
    let package = PACKAGE.find(&harness.chosen[0].text).map_or("", |line| line.as_str().trim());
    let mut sources = harness.sources.to_vec();
    // Each static method that is asked for, and its class.
    let mut homes = Vec::new();
    for source in sources
        .iter_mut()
        .filter(|source| harness.chosen.iter().any(|chosen| chosen.name == source.name))
    {
        let Some(tree) = source.tree() else { continue };
        let is_compact = compact::is_compact(source);
        for method in
            descendants(tree.root_node()).filter(|node| node.kind() == "method_declaration")
        {
            let name = |node: Node<'_>| {
                name_of(node).map(|name| source.text[name.byte_range()].to_owned())
            };
            let Some(own) = name(method).filter(|name| harness.wanted.contains(name.as_str()))
            else {
                continue;
            };
            let classes = std::iter::successors(method.parent(), Node::parent)
                .filter(|node| node.kind().ends_with("_declaration"));
            let home = classes.filter_map(name).collect_vec().into_iter().rev().join(".");
            homes.push((own, if home.is_empty() && is_compact { "this".to_owned() } else { home }));
            // A helper beside the student's own `main` is often private.
            let modifiers = method.child(0).into_iter().flat_map(descendants).collect_vec();
            if is_compact || modifiers.iter().any(|node| node.kind() == "static") {
                modifiers
                    .iter()
                    .filter(|node| node.kind() == "private")
                    .for_each(|node| blank(&mut source.text, node.byte_range()));
            }
        }
    }
    let classes = harness.sources.iter().flat_map(defined).collect_vec();
    let (name, text) = match main {
        Main::Driver(driver) => {
            let (mut text, class) =
                (PACKAGE.replace(&driver.text, "").into_owned(), stem(&driver.name));
            if classes.contains(&class) {
                let own = pattern(&format!(r#"(\bclass\s+|\bnew\s+){}\b"#, regex::escape(class)));
                text = own.replace_all(&text, "${1}LabcheckDriver").into_owned();
            }
            (format!("driver/{}", driver.name), format!("{package}{text}"))
        }
        Main::Calls(cases) => {
            let bodies: String = cases.iter().map(|case| body(case, &homes, &classes)).collect();
            let imports = "import java.util.*; import java.math.*;";
            let main = "public static void main(String[] labcheckCase)";
            let calls = match compact::is_compact(harness.chosen[0]) {
                // Its methods and classes belong to an instance of its class.
                true => format!(
                    "{main} {{ new LabcheckInside().labcheckCall(labcheckCase); }} }}\n\
                     class LabcheckInside extends {} {{ void labcheckCall(String[] labcheckCase)",
                    compact::CLASS
                ),
                false => main.to_owned(),
            };
            let show = include_str!("LabcheckShow.java");
            (
                "LabcheckCalls.java".to_owned(),
                format!(
                    "{package}{imports}\nclass LabcheckCalls {{ {calls} {{\n{bodies}}} }}\n{show}"
                ),
            )
        }
    };
    (sources, Source { name, language: Language::Java, text })
}

fn body(case: &Case, homes: &[(String, String)], classes: &[&str]) -> String {
    let parsed = Parsed::new(case.code(), Language::Java);
    let rewritten = |node| rewrite(&parsed, node, case, homes, classes);
    let (mut text, mut ending) = (String::new(), String::new());
    for statement in parsed.statements() {
        let (Statement::Expression(node) | Statement::Other(node, _)) = statement;
        text += &format!("LabcheckShow.say({});\n", literal(&parsed.heading(node)));
        match statement {
            Statement::Expression(_) => {
                text += &format!("LabcheckShow.result(() -> {});\n", rewritten(node))
            }
            Statement::Other(_, variables) => {
                text += &format!("{}\n", rewritten(node));
                for name in variables
                    .iter()
                    .filter(|variable| variable.has_value)
                    .map(|variable| &variable.name)
                {
                    text += &format!("LabcheckShow.value(\"{name} is\", {name});\n");
                    ending += &format!("LabcheckShow.value(\"{name} ends as\", {name});\n");
                }
            }
        }
    }
    let caught = "catch (Exception labcheckError) { LabcheckShow.thrown(labcheckError); }";
    format!(
        "if (labcheckCase[0].equals(\"{}\")) try {{\n{text}{ending}LabcheckShow.end(); }} {caught}\n",
        case.name
    )
}

/// A static method is called in whichever class the student put it, and new arrays and lists are watched.
fn rewrite(
    parsed: &Parsed,
    root: Node<'_>,
    case: &Case,
    homes: &[(String, String)],
    classes: &[&str],
) -> String {
    let mut edits = Vec::new();
    for node in descendants(root) {
        let is_argument = node.parent().is_some_and(|parent| parent.kind() == "argument_list");
        if is_argument
            && matches!(node.kind(), "array_creation_expression" | "object_creation_expression")
        {
            edits.push((node.start_byte()..node.start_byte(), "LabcheckShow.watch(".to_owned()));
            edits.push((node.end_byte()..node.end_byte(), ")".to_owned()));
        }
        let Some(name) =
            node.child_by_field_name("name").filter(|_| node.kind() == "method_invocation")
        else {
            continue;
        };
        let Some((method, home)) = homes.iter().find(|(method, _)| method == parsed.text_of(name))
        else {
            continue;
        };
        let is_other_class = |object: Node<'_>| {
            let class = parsed.text_of(object);
            object.kind() == "identifier"
                && class.starts_with(char::is_uppercase)
                && !classes.contains(&class)
                && case.function.as_ref() == Some(method)
        };
        if node.child_by_field_name("object").is_none_or(is_other_class) {
            edits.push((node.start_byte()..name.start_byte(), format!("{home}.")));
        }
    }
    let mut text = parsed.text_of(root).to_owned();
    for (range, new) in edits.into_iter().sorted_by_key(|(range, _)| range.start).rev() {
        text.replace_range(range.start - root.start_byte()..range.end - root.start_byte(), &new);
    }
    text
}
