//! Syntax trees whose nodes a script can hold. tree-sitter finds a node, or its parent, by walking down
//! from the root, which a long chain of `else if`s makes slow. So every node is listed once.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use tree_sitter::{QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator, Tree};

use crate::assignment::query;
use crate::cancel;
use crate::language::Source;

const MOST_MATCHES: usize = 50_000;

struct Node {
    kind: &'static str,
    /// Its name in its parent.
    field: Option<&'static str>,
    is_named: bool,
    bytes: Range<usize>,
    line: usize,
    parent: Option<usize>,
    /// The place after its last descendant.
    end: usize,
}

pub struct Parsed {
    pub source: Source,
    /// Its place among the submission's files.
    pub number: usize,
    /// Whether the parser lost its way anywhere.
    pub has_error: bool,
    tree: Tree,
    /// In source order.
    nodes: Vec<Node>,
    /// By tree-sitter's id.
    places: HashMap<usize, usize>,
}

impl Parsed {
    fn new(number: usize, source: &Source) -> Option<Self> {
        let tree = source.tree()?;
        let (mut nodes, mut places) = (Vec::new(), HashMap::new());
        let (mut cursor, mut parent) = (tree.walk(), None);
        'walk: loop {
            let (node, mut place) = (cursor.node(), nodes.len());
            places.insert(node.id(), place);
            nodes.push(Node {
                kind: node.kind(),
                field: cursor.field_name(),
                is_named: node.is_named(),
                bytes: node.byte_range(),
                line: node.start_position().row + 1,
                parent,
                end: place + 1,
            });
            if cursor.goto_first_child() {
                parent = Some(place);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(above) = nodes[place].parent else { break 'walk };
                cursor.goto_parent();
                (place, nodes[above].end) = (above, nodes.len());
            }
            parent = nodes[place].parent;
        }
        drop(cursor);
        let has_error = tree.root_node().has_error();
        Some(Self { source: source.clone(), number, has_error, tree, nodes, places })
    }
}

/// A node that keeps its tree alive.
#[derive(Clone)]
pub struct Handle {
    pub file: Rc<Parsed>,
    pub place: usize,
}

/// The root of each file; `None` if one is too garbled to parse.
pub fn parse(sources: &[Source]) -> Option<Vec<Handle>> {
    let root =
        |(number, source)| Some(Handle { file: Rc::new(Parsed::new(number, source)?), place: 0 });
    sources.iter().enumerate().map(root).collect()
}

impl Handle {
    fn node(&self) -> &Node {
        &self.file.nodes[self.place]
    }

    fn at(&self, place: usize) -> Self {
        Self { file: self.file.clone(), place }
    }

    /// Equal for the same node, and rising in source order.
    pub fn id(&self) -> u64 {
        (self.file.number as u64) << 32 | self.place as u64
    }

    /// Its name in its parent.
    pub fn role(&self) -> Option<&'static str> {
        self.node().field
    }

    pub fn kind(&self) -> &'static str {
        self.node().kind
    }

    pub fn text(&self) -> &str {
        self.file.source.text.get(self.node().bytes.clone()).unwrap_or_default()
    }

    pub fn line(&self) -> usize {
        self.node().line
    }

    pub fn parent(&self) -> Option<Self> {
        self.node().parent.map(|place| self.at(place))
    }

    fn all_children(&self) -> impl Iterator<Item = Self> {
        let child = |place| (place < self.node().end).then(|| self.at(place));
        std::iter::successors(child(self.place + 1), move |last| child(last.node().end))
    }

    /// Without keywords and punctuation.
    pub fn children(&self) -> Vec<Self> {
        self.all_children().filter(|child| child.node().is_named).collect()
    }

    /// Itself and every named node under it, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = Self> {
        let is_named = |place: &usize| self.file.nodes[*place].is_named;
        (self.place..self.node().end).filter(is_named).map(|place| self.at(place))
    }

    /// Whether `other` lies under it.
    pub fn holds(&self, other: &Self) -> bool {
        self.file.number == other.file.number
            && (self.place + 1..self.node().end).contains(&other.place)
    }

    pub fn field(&self, name: &str) -> Option<Self> {
        self.all_children().find(|child| child.node().field == Some(name))
    }

    /// Each match under this node, as its captures.
    pub fn query(&self, query: &str) -> Result<Vec<Vec<(String, Self)>>> {
        let query = query::compiled(self.file.source.language, query)?;
        let mut walk = self.file.tree.walk();
        walk.goto_descendant(self.place);
        let mut cursor = QueryCursor::new();
        let mut progress = |_: &QueryCursorState| cancel::progress();
        let options = QueryCursorOptions::new().progress_callback(&mut progress);
        let text = self.file.source.text.as_bytes();
        let mut matches = cursor.matches_with_options(&query, walk.node(), text, options);
        let mut found = Vec::new();
        while let Some(one) = matches.next().filter(|_| found.len() < MOST_MATCHES) {
            let captures = one.captures.iter().filter_map(|capture| {
                let name = query.capture_names()[capture.index as usize];
                Some((name.to_owned(), self.at(*self.file.places.get(&capture.node.id())?)))
            });
            found.push(captures.collect());
        }
        cancel::checkpoint();
        Ok(found)
    }
}

/// For every node, the nearest one above it of some sort, found without a climb.
pub struct Enclosing(Vec<Vec<Option<usize>>>);

impl Enclosing {
    pub fn new(roots: &[Handle], is_wanted: impl Fn(&Handle) -> bool) -> Self {
        let of_file = |root: &Handle| {
            let mut nearest: Vec<Option<usize>> = Vec::new();
            let mut wanted = Vec::new();
            for (place, node) in root.file.nodes.iter().enumerate() {
                wanted.push(is_wanted(&root.at(place)));
                let above = |parent: usize| wanted[parent].then_some(parent).or(nearest[parent]);
                nearest.push(node.parent.and_then(above));
            }
            nearest
        };
        Self(roots.iter().map(of_file).collect())
    }

    pub fn of(&self, node: &Handle) -> Option<Handle> {
        self.0[node.file.number][node.place].map(|place| node.at(place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::{Language, descendants};

    #[test]
    fn the_list_agrees_with_tree_sitter() {
        let cpp = "int a[2] = {1}, *b; /* c */ int f(int x) { if (x == 1) g(a[0]); else for (;;) x += 1 }";
        let java = "class A { int a, b; void f() { if (a < 1) g(x -> x); else new A().f(); } }";
        let python = "def f(a, b=1):\n    if a < b < 2:\n        return [x for x in a]\n";
        for (language, text) in
            [(Language::Cpp, cpp), (Language::Java, java), (Language::Python, python)]
        {
            let source = Source { name: "a".into(), language, text: text.into() };
            let root = &parse(&[source]).unwrap()[0];
            let place = |node: tree_sitter::Node| root.file.places[&node.id()];
            for node in descendants(root.file.tree.root_node()) {
                let own = root.at(place(node));
                assert_eq!(own.parent().map(|it| it.place), node.parent().map(place));
                let children: Vec<_> = node.named_children(&mut node.walk()).map(place).collect();
                assert_eq!(Vec::from_iter(own.children().iter().map(|it| it.place)), children);
                for name in ["type", "declarator", "body", "operator", "left", "name", "value"] {
                    let field = node.child_by_field_name(name).map(place);
                    assert_eq!(own.field(name).map(|it| it.place), field, "{name} of {node}");
                }
            }
        }
    }
}
