//! Pasted code has no file name, and the name decides how it is built.

use crate::language::{Language, Source, descendants};
use crate::text::boundary;

/// The first of `allowed` (any, if empty) that reads the code best gives the extension.
pub fn file_name(code: &str, allowed: &[Language]) -> String {
    const MOST_READ: usize = 64 * 1024;
    let code = &code[..boundary(code, MOST_READ)];
    let any = [Language::Cpp, Language::Java, Language::Python];
    let candidates = if allowed.is_empty() { &any } else { allowed };
    let parsed = candidates.iter().filter_map(|&language| {
        Some((language, Source { name: String::new(), language, text: code.to_owned() }.tree()?))
    });
    match parsed.min_by_key(|(language, tree)| misfit(*language, tree, code)) {
        Some((Language::Java, tree)) => format!("{}.java", class(&tree, code).unwrap_or("Main")),
        Some((language, _)) => format!("main.{}", language.extension()),
        None => format!("main.{}", candidates[0].extension()),
    }
}

/// Grammars forgive much of each other's code, so a `main` or an `#include` counts first.
fn misfit(language: Language, tree: &tree_sitter::Tree, code: &str) -> (bool, usize) {
    let nodes = || descendants(tree.root_node());
    let is_main = |node: tree_sitter::Node| {
        let name = node.child_by_field_name("name").or(node.child_by_field_name("declarator"));
        name.and_then(|name| code.get(name.byte_range())) == Some("main")
    };
    let marked = nodes().any(|node| match (language, node.kind()) {
        (Language::Cpp | Language::C, "preproc_include") => {
            // `# include the total` is a comment in Python.
            node.child_by_field_name("path").is_some_and(|path| path.kind().contains("string"))
        }
        (Language::Java, "method_declaration") => {
            is_main(node) && node.parent().is_some_and(|parent| parent.kind() == "class_body")
        }
        _ => false,
    });
    let errors = nodes().filter(|node| node.is_error() || node.is_missing());
    (!marked, errors.map(|node| node.byte_range().len() + 1).sum())
}

/// The public class, or else the first.
fn class<'a>(tree: &tree_sitter::Tree, code: &'a str) -> Option<&'a str> {
    let mut cursor = tree.walk();
    let all = tree.root_node().children(&mut cursor);
    let classes = all.filter(|node| node.kind() == "class_declaration");
    let class = classes.min_by_key(|class| {
        let modifiers = class.child(0).into_iter().flat_map(descendants);
        !modifiers.into_iter().any(|word| word.kind() == "public")
    })?;
    code.get(class.child_by_field_name("name")?.byte_range())
        .filter(|name| (1..100).contains(&name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_all, noise_of};

    #[test]
    fn the_language_is_recognised_even_with_a_slip() {
        for (code, name) in [
            ("#include <iostream>\nint main() { std::cout << 1 }", "main.cpp"),
            ("int main() { return 0; }", "main.cpp"),
            (
                "class A {}\npublic class Lab { public static void main(String[] a) { f() } }",
                "Lab.java",
            ),
            ("# include the total\nn = int(input())\nif n > 1:\n    print(n)\n", "main.py"),
            ("print(input())", "main.py"),
        ] {
            assert_eq!(file_name(code, &[]), name, "{code}");
        }
    }

    #[test]
    fn any_text_gets_a_plain_name() {
        let pieces = ["public ", "class ", "../A", "{", "}", "void main()", "#include ", "\n"];
        for_all(100, noise_of(&pieces), |code| {
            let name = file_name(&code, &[]);
            assert!(Language::of(&name).is_some() && !name.contains('/'), "{name}");
        });
    }

    #[test]
    fn only_the_assignments_languages_are_tried() {
        assert_eq!(file_name("print(1)", &[Language::Java]), "Main.java");
    }
}
