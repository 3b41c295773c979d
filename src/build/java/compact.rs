//! Compact source files, whose `main` is in no class.
//!
//! javac names the class after the file, and refuses a name such as `game (1).java`. So labcheck
//! writes out the class that the language implies.

use tree_sitter::Node;

use crate::language::Source;

/// From this release, too, `main` may be an instance method, and may take nothing.
pub const SINCE: u32 = 25;
pub const CLASS: &str = "LabcheckProgram";

/// Where the members of its class begin, if it is a compact source file.
fn start_of_members(source: &Source) -> Option<usize> {
    let tree = source.tree()?;
    let mut cursor = tree.walk();
    let parts: Vec<_> = tree.root_node().named_children(&mut cursor).collect();
    let is_main = |part: &Node<'_>| {
        let name = part.child_by_field_name("name").filter(|_| part.kind() == "method_declaration");
        name.is_some_and(|name| &source.text[name.byte_range()] == "main")
    };
    let main = parts.iter().position(is_main)?;
    // One brace too many also leaves `main` outside its class.
    let follows_a_class = parts[..main].iter().any(|part| part.kind() == "class_declaration");
    if follows_a_class && tree.root_node().has_error() {
        return None;
    }
    let last_import = parts[..main].iter().rfind(|part| part.kind() == "import_declaration");
    Some(last_import.map_or(0, Node::end_byte))
}

pub fn is_compact(source: &Source) -> bool {
    start_of_members(source).is_some()
}

/// The same lines as an ordinary source file, if `release` has compact ones.
pub fn in_a_class(source: &Source, release: u32) -> Source {
    let mut source = source.clone();
    if release >= SINCE
        && let Some(start) = start_of_members(&source)
    {
        source.text.insert_str(start, &format!("import module java.base; class {CLASS} {{ "));
        source.text += "\n}";
    }
    source
}
