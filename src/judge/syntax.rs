//! A submission's source as syntax trees, and the `source` check.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use tree_sitter::{Node, QueryCursor, StreamingIterator, Tree};

use super::Status;
use super::book::{Book, Finding};
use crate::assignment::{Requirement, query};
use crate::language::{Source, descendants};
use crate::text::clip;

const MOST_MATCHES: usize = 50_000;

pub struct Parsed {
    pub source: Source,
    /// Its place among the submission's files.
    pub number: usize,
    tree: Tree,
    /// Each node's place in source order, by tree-sitter's id.
    places: HashMap<usize, usize>,
}

/// A node that keeps its tree alive, so that a script can hold it.
#[derive(Clone)]
pub struct Handle {
    pub file: Rc<Parsed>,
    pub place: usize,
}

/// The root of each file; `None` if one is too garbled to parse.
pub fn parse(sources: &[Source]) -> Option<Vec<Handle>> {
    let root = |(number, source): (usize, &Source)| {
        let tree = source.tree()?;
        let places = descendants(tree.root_node()).map(|node| node.id()).zip(0..).collect();
        Some(Handle {
            file: Rc::new(Parsed { source: source.clone(), number, tree, places }),
            place: 0,
        })
    };
    sources.iter().enumerate().map(root).collect()
}

impl Handle {
    pub fn node(&self) -> Node<'_> {
        let mut cursor = self.file.tree.walk();
        cursor.goto_descendant(self.place);
        cursor.node()
    }

    pub fn text(&self) -> &str {
        self.file.source.text.get(self.node().byte_range()).unwrap_or_default()
    }

    pub fn line(&self) -> usize {
        self.node().start_position().row + 1
    }

    /// The handle of another node of the same tree.
    pub fn of(&self, node: Node<'_>) -> Option<Self> {
        Some(Self { file: self.file.clone(), place: *self.file.places.get(&node.id())? })
    }

    /// Each match under this node, as its captures.
    pub fn query(&self, query: &str) -> Result<Vec<Vec<(String, Self)>>> {
        let query = query::compiled(self.file.source.language, query)?;
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(&query, self.node(), self.file.source.text.as_bytes());
        let mut found = Vec::new();
        while let Some(one) = matches.next().filter(|_| found.len() < MOST_MATCHES) {
            let captures = one.captures.iter().filter_map(|capture| {
                let name = query.capture_names()[capture.index as usize];
                Some((name.to_owned(), self.of(capture.node)?))
            });
            found.push(captures.collect());
        }
        Ok(found)
    }
}

/// Judges a requirement whose check is `source`.
pub fn judge(requirement: &Requirement, roots: &[Handle], book: &mut Book) -> Result<()> {
    let mut matches = Vec::new();
    for root in roots {
        let language = root.file.source.language;
        let kin = || requirement.query.iter().find(|(known, _)| known.takes(language));
        let Some((_, query)) = requirement.query.get_key_value(&language).or_else(kin) else {
            let doubt = format!("The assignment does not say how this looks in {language}.");
            book.enter(&requirement.id, Status::Review, Finding::new(doubt));
            return Ok(());
        };
        matches.extend(root.query(query)?);
    }
    let least = requirement.at_least.unwrap_or(usize::from(requirement.at_most.is_none()));
    let most = requirement.at_most.unwrap_or(usize::MAX);
    let times = |count| match count {
        1 => "once".to_owned(),
        count => format!("{count} times"),
    };
    let finding = match matches.len() {
        count if (least..=most).contains(&count) => {
            book.enter(&requirement.id, Status::Pass, Finding::default());
            return Ok(());
        }
        0 => Finding::new("This was not found in the source. Comments and strings do not count."),
        count if count < least => Finding::new(format!(
            "This was found {}, and is needed {}.",
            times(count),
            times(least)
        )),
        count => {
            let allowed = match most {
                0 => "is not allowed".to_owned(),
                most => format!("is allowed {}", times(most)),
            };
            let appeared = matches[most].first().map(|(_, node)| {
                let code = clip(node.text().lines().next().unwrap_or_default(), 200);
                format!("{}, line {}: {code}", node.file.source.name, node.line())
            });
            let message = format!("This was found {} in the source, and {allowed}.", times(count));
            Finding { appeared, ..Finding::new(message) }
        }
    };
    // Where the parser lost its way, what it did not find may still be there.
    let unsure = matches.len() < least && roots.iter().any(|root| root.node().has_error());
    book.enter(&requirement.id, if unsure { Status::Review } else { Status::Fail }, finding);
    Ok(())
}
