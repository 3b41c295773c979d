//! Pasted code has no file name, and the name decides how it is built.

use crate::language::{Language, Source, descendants};
use crate::text::boundary;

/// The first of `allowed` (any, if empty) that reads the code best gives the extension. Code that
/// is plainly in another language gets that one's, and so the refusal that such a file gets.
pub fn file_name(code: &str, allowed: &[Language]) -> String {
    const MOST_READ: usize = 64 * 1024;
    let code = &code[..boundary(code, MOST_READ)];
    let any = [Language::Cpp, Language::Java, Language::Python];
    let allowed = if allowed.is_empty() { &any } else { allowed };
    let others = any.into_iter().filter(|other| !allowed.iter().any(|own| own.takes(*other)));
    let own = best(code, allowed.iter().copied());
    let other = match &own {
        Some(own) if own.is_marked || own.errors == 0 => None,
        _ => best(code, others).filter(|other| other.is_marked || other.errors == 0),
    };
    match other.or(own) {
        Some(Reading { language: Language::Java, tree, .. }) => {
            format!("{}.java", class(&tree, code).unwrap_or("Main"))
        }
        Some(Reading { language, .. }) => format!("main.{}", language.extension()),
        None => format!("main.{}", allowed[0].extension()),
    }
}

/// The code, as one language's grammar reads it.
struct Reading {
    language: Language,
    tree: tree_sitter::Tree,
    /// It has something that only this language has.
    is_marked: bool,
    /// About how many bytes made no sense.
    errors: usize,
}

/// Grammars forgive much of each other's code, so a `main`, a `def` or an `#include` counts first.
fn best(code: &str, languages: impl Iterator<Item = Language>) -> Option<Reading> {
    let readings = languages.filter_map(|language| read(code, language));
    readings.min_by_key(|reading| (!reading.is_marked, reading.errors))
}

fn read(code: &str, language: Language) -> Option<Reading> {
    let tree = Source { name: String::new(), language, text: code.to_owned() }.tree()?;
    let nodes = || descendants(tree.root_node());
    let is_main = |node: tree_sitter::Node| {
        let name = node.child_by_field_name("name").or(node.child_by_field_name("declarator"));
        name.and_then(|name| code.get(name.byte_range())) == Some("main")
    };
    let is_marked = nodes().any(|node| match (language, node.kind()) {
        (Language::Cpp | Language::C, "preproc_include") => {
            // `# include the total` is a comment in Python.
            node.child_by_field_name("path").is_some_and(|path| path.kind().contains("string"))
        }
        (Language::Java, "method_declaration") => {
            is_main(node) && node.parent().is_some_and(|parent| parent.kind() == "class_body")
        }
        (Language::Python, "function_definition") => true,
        _ => false,
    });
    let errors = nodes().filter(|node| node.is_error() || node.is_missing());
    let errors = errors.map(|node| node.byte_range().len() + 1).sum();
    Some(Reading { language, tree, is_marked, errors })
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
    fn only_code_that_is_plainly_in_another_language_gets_its_name() {
        let java = "public class Lab { public static void main(String[] a) { f() } }";
        for (code, language, name) in [
            (java, Language::Cpp, "Lab.java"),
            (java, Language::Python, "Lab.java"),
            ("n = int(input())\nprint(n)\n", Language::C, "main.py"),
            ("#include <stdio.h>\nint main() { f() }", Language::Java, "main.cpp"),
            ("#include <stdio.h>\nint main() { f() }", Language::C, "main.c"),
            ("int twice(int n) { return 2 * n }", Language::Cpp, "main.cpp"),
            ("class A { int f() { return 1 } }", Language::Java, "A.java"),
            ("# include \"all\" of it\nprint(1)\n", Language::Python, "main.py"),
            ("if n > 1\n    print(n)\n", Language::Python, "main.py"),
        ] {
            assert_eq!(file_name(code, &[language]), name, "{code}");
        }
    }
}
