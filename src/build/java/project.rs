//! Which of a project's Java files make up the program.

use std::collections::{BTreeMap, BTreeSet};

use super::compact;
use crate::build::compiled::Product;
use crate::build::outline::stem;
use crate::build::{Project, entry};
use crate::language::{Source, descendants};

#[derive(Default)]
struct Outline<'a> {
    /// Its top-level types.
    declared: Vec<&'a str>,
    public: Option<&'a str>,
    mentioned: BTreeSet<&'a str>,
    has_package: bool,
    has_main: bool,
}

impl<'a> Outline<'a> {
    fn of(source: &'a Source) -> Self {
        let mut outline = Self::default();
        let Some(tree) = source.tree() else { return outline };
        let text = |node: tree_sitter::Node<'_>| &source.text[node.byte_range()];
        for node in descendants(tree.root_node()) {
            let name = || node.child_by_field_name("name").map(text);
            let is_top_level = || node.parent().is_some_and(|parent| parent.kind() == "program");
            match node.kind() {
                "identifier" | "type_identifier" => drop(outline.mentioned.insert(text(node))),
                "package_declaration" => outline.has_package = true,
                "method_declaration" if name() == Some("main") => outline.has_main = true,
                "class_declaration"
                | "interface_declaration"
                | "enum_declaration"
                | "record_declaration"
                | "annotation_type_declaration"
                    if is_top_level() =>
                {
                    outline.declared.extend(name());
                    if node.child(0).is_some_and(|first| {
                        first.kind() == "modifiers" && text(first).contains("public")
                    }) {
                        outline.public = name();
                    }
                }
                _ => {}
            }
        }
        // A file too broken to outline is still taken to hold the class that it is named after.
        if outline.declared.is_empty() {
            outline.declared.push(stem(&source.name));
        }
        outline
    }
}

/// The file with `main` and those that it uses, so that an old lab in the same project costs nothing.
pub fn program<'a>(
    project: &Project<'a>,
) -> Result<(Option<&'a Source>, Vec<&'a Source>), Product> {
    let sources = project.sources;
    if let [only] = sources {
        return Ok((None, vec![only]));
    }
    let outlines: BTreeMap<&str, Outline<'_>> =
        sources.iter().map(|s| (s.name.as_str(), Outline::of(s))).collect();
    let outline = |source: &Source| &outlines[source.name.as_str()];
    let uses = |found: &[&Source], other: &Source| {
        outline(other).declared.iter().any(|name| {
            found.iter().any(|source| outline(source).mentioned.contains(name))
                && !found.iter().any(|source| outline(source).declared.contains(name))
        })
    };
    let whole = |main: &Source| entry::reachable(main, sources, uses);
    let rooted = project.rooted(whole);
    if let Some(main) = rooted.first() {
        return Ok((Some(main), rooted));
    }
    let mains: Vec<&Source> = sources.iter().filter(|source| outline(source).has_main).collect();
    let serves_another = |main: &&Source| {
        mains.iter().any(|other| {
            other != main && whole(other).contains(main) && !whole(main).contains(other)
        })
    };
    let leaders = mains.iter().copied().filter(|main| !serves_another(main)).collect();
    let main =
        entry::choose(leaders, |main| whole(main).iter().map(|source| source.text.len()).sum())?;
    Ok((main, main.map_or_else(|| sources.iter().collect(), whole)))
}

/// `class` is a binary name, such as `game.Main$Inner`.
pub fn declares(source: &Source, class: &str) -> bool {
    let simple = class.rsplit('.').next().and_then(|name| name.split('$').next());
    match compact::is_compact(source) {
        true => simple == Some(compact::CLASS),
        false => simple.is_some_and(|name| Outline::of(source).declared.contains(&name)),
    }
}

pub fn forgiven(source: &Source) -> Vec<String> {
    let outline = Outline::of(source);
    let misnamed =
        outline.public.filter(|class| *class != stem(&source.name) && !compact::is_compact(source));
    let misnamed = misnamed
        .map(|class| format!("{} was read as {class}.java, after its public class.", source.name));
    let packaged = outline
        .has_package
        .then(|| format!("{} was compiled in the package that it names.", source.name));
    misnamed.into_iter().chain(packaged).collect()
}
