//! The functions that a source defines, and which of them a piece of code can reach. Calls are
//! followed by name alone, so overloads and namesakes in other classes are reached together.

use std::collections::{HashMap, HashSet};

use super::Handle;
use super::tree::Enclosing;
use crate::language::Language;

/// What the language itself calls.
const ENTRIES: [&str; 4] = ["main", "run", "call", "toString"];

pub struct Function {
    pub name: String,
    pub body: Handle,
}

impl Function {
    fn defined_by(node: &Handle) -> Option<Self> {
        let name = match node.kind() {
            "method_declaration" | "function_definition" => {
                node.field("name").or_else(|| node.field("declarator"))?
            }
            "lambda_expression" => node.parent()?.field("declarator")?,
            _ => return None,
        };
        Some(Self { name: declared_name(name.text()).to_owned(), body: node.field("body")? })
    }

    pub fn is_entry(&self) -> bool {
        ENTRIES.contains(&self.name.as_str())
    }
}

/// `play` in `Game::play(int rounds)`.
pub fn declared_name(declarator: &str) -> &str {
    last_word(declarator.split('(').next().unwrap_or_default().trim_end())
}

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

/// Whether it may name a function in order to use it. Only in Java is that always a call or a reference.
fn is_mention(node: &Handle) -> bool {
    let Some(parent) = node.parent().filter(|_| node.kind().ends_with("identifier")) else {
        return false;
    };
    match (node.file.source.language, parent.kind()) {
        (Language::Java, "method_invocation") => node.role() == Some("name"),
        (Language::Java, "method_reference") => parent.text().ends_with(node.text()),
        (Language::Java, _) | (_, "function_declarator") => false,
        _ => true,
    }
}

pub struct Functions {
    pub all: Vec<Function>,
    /// The names that are used from an entry, or from outside any function, at any remove.
    pub reached: HashSet<String>,
    /// Places in `all`.
    by_name: HashMap<String, Vec<usize>>,
}

impl Functions {
    pub fn new(roots: &[Handle]) -> Self {
        let nodes = || roots.iter().flat_map(Handle::descendants);
        let all: Vec<_> = nodes().filter_map(|node| Function::defined_by(&node)).collect();
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for (place, function) in all.iter().enumerate() {
            by_name.entry(function.name.clone()).or_default().push(place);
        }

        let enclosing = Enclosing::new(roots, |node| Function::defined_by(node).is_some());
        let mut uses: HashMap<Option<String>, Vec<String>> = HashMap::new();
        for mention in nodes().filter(is_mention) {
            let user = enclosing.of(&mention).and_then(|node| Function::defined_by(&node));
            let user = user.filter(|user| !user.is_entry()).map(|user| user.name);
            uses.entry(user).or_default().push(mention.text().to_owned());
        }
        let mut reached = HashSet::new();
        let mut waiting = uses.remove(&None).unwrap_or_default();
        while let Some(name) = waiting.pop() {
            waiting.extend(uses.remove(&Some(name.clone())).unwrap_or_default());
            reached.insert(name);
        }
        Self { all, reached, by_name }
    }

    /// `node`, and the body of each function that it can reach. To call `main` is to start again.
    pub fn reach(&self, node: &Handle) -> Vec<Handle> {
        let mut seen = HashSet::from(["main".to_owned()]);
        let (mut code, mut next) = (vec![node.clone()], 0);
        while let Some(scope) = code.get(next).cloned() {
            for mention in scope.descendants().filter(is_mention) {
                if let Some(places) = self.by_name.get(mention.text())
                    && seen.insert(mention.text().to_owned())
                {
                    code.extend(places.iter().map(|place| self.all[*place].body.clone()));
                }
            }
            next += 1;
        }
        code
    }
}
