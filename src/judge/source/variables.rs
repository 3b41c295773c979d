//! What a C or C++ source declares, which declaration an expression means, and where random draws go.

use std::collections::HashMap;

use itertools::Itertools;

use super::Handle;
use super::functions::{declared_name, is_word, last_word};
use super::tree::Enclosing;

const STRINGS: [&str; 3] = ["string", "wstring", "string_view"];
const CHARACTERS: [&str; 2] = ["char", "wchar_t"];
const INTEGERS: [&str; 6] = ["int", "short", "long", "unsigned", "signed", "size_t"];
const COLLECTIONS: [&str; 4] = ["vector", "array", "list", "deque"];
const GENERATORS: [&str; 5] = ["rand", "random", "arc4random", "arc4random_uniform", "lrand48"];
const SCOPES: [&str; 5] = [
    "compound_statement",
    "function_definition",
    "for_statement",
    "for_range_loop",
    "lambda_expression",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    Text,
    Integer,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Variable,
    /// Of a function, or of a range `for`.
    Parameter,
    Function,
}

pub struct Variable {
    pub name: String,
    /// Its name in the declaration.
    pub node: Handle,
    pub kind: Kind,
    /// With aliases spelt out.
    pub type_name: String,
    pub holds: Option<Holds>,
    /// An array, a pointer, a string or a collection.
    pub is_many: bool,
    pub is_constant: bool,
    pub value: Option<Handle>,
    scope: Option<Handle>,
}

/// A call that takes a random value, and where the value goes.
pub struct Draw<'a> {
    pub call: Handle,
    pub variable: Option<&'a Variable>,
    pub holds: Option<Holds>,
}

pub struct Variables {
    pub all: Vec<Variable>,
    /// Places in `all`.
    by_name: HashMap<String, Vec<usize>>,
    scopes: Enclosing,
}

fn aliases(roots: &[Handle]) -> HashMap<String, String> {
    let alias = |node: Handle| {
        let name = match node.kind() {
            "alias_declaration" => node.field("name")?,
            "type_definition" => node.field("declarator")?,
            _ => return None,
        };
        let name = name.text().split('[').next()?.trim().to_owned();
        Some((name, node.field("type")?.text().to_owned()))
    };
    roots.iter().flat_map(Handle::descendants).filter_map(alias).collect()
}

fn spelt_out(type_name: &str, aliases: &HashMap<String, String>) -> String {
    let parts = type_name.chars().chunk_by(|c| is_word(*c));
    let parts = parts.into_iter().map(|(_, part)| String::from_iter(part));
    parts.map(|part| aliases.get(&part).cloned().unwrap_or(part)).collect()
}

/// What a type holds, and whether it holds many.
fn classify(type_name: &str) -> (Option<Holds>, bool) {
    let words = || type_name.split(|c| !is_word(c));
    let has = |list: &[&str]| words().any(|word| list.contains(&word));
    let is_sized =
        |word: &str| word.trim_start_matches('u').starts_with("int") && word.ends_with("_t");
    let holds = if has(&STRINGS) || has(&CHARACTERS) {
        Some(Holds::Text)
    } else if (has(&INTEGERS) || words().any(is_sized)) && !has(&["double"]) {
        Some(Holds::Integer)
    } else {
        None
    };
    (holds, has(&STRINGS) || has(&COLLECTIONS))
}

impl Variables {
    pub fn new(roots: &[Handle]) -> Self {
        let scopes = Enclosing::new(roots, |node| SCOPES.contains(&node.kind()));
        let mut variables = Self { all: Vec::new(), by_name: HashMap::new(), scopes };
        let aliases = aliases(roots);
        for node in roots.iter().flat_map(Handle::descendants) {
            let kind = match node.kind() {
                "declaration" | "field_declaration" | "function_definition" => Kind::Variable,
                "parameter_declaration" | "for_range_loop" => Kind::Parameter,
                _ => continue,
            };
            let Some(declared_type) = node.field("type") else { continue };
            let type_name = spelt_out(declared_type.text(), &aliases);
            let parts = node.children();
            let is_qualifier = |part: &Handle| part.kind() == "type_qualifier";
            let is_constant =
                parts.iter().any(|it| is_qualifier(it) && it.text().starts_with("const"));
            for declarator in parts.into_iter().filter(|part| part.role() == Some("declarator")) {
                variables.declare(declarator, kind, &type_name, is_constant);
            }
        }
        variables
    }

    fn declare(&mut self, mut node: Handle, mut kind: Kind, type_name: &str, is_constant: bool) {
        let (mut holds, mut is_many) = classify(type_name);
        let mut value = None;
        while !node.kind().ends_with("identifier") {
            match node.kind() {
                "array_declarator" | "pointer_declarator" => is_many = true,
                "function_declarator" => kind = Kind::Function,
                "init_declarator" => value = node.field("value"),
                _ => {}
            }
            let inner = node.field("declarator").or_else(|| node.children().into_iter().next());
            let Some(inner) = inner else { return };
            node = inner;
        }
        if let Some(value) = value.as_ref().filter(|_| type_name == "auto") {
            let like = self.resolve(value).0;
            (holds, is_many) = like.map_or((None, false), |like| (like.holds, like.is_many));
        }
        let name = last_word(node.text()).to_owned();
        let scope = self.scopes.of(&node).filter(|_| kind != Kind::Function);
        self.by_name.entry(name.clone()).or_default().push(self.all.len());
        let type_name = type_name.to_owned();
        self.all.push(Variable {
            name,
            node,
            kind,
            type_name,
            holds,
            is_many,
            is_constant,
            value,
            scope,
        });
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Variable> + use<'_> {
        self.by_name.get(name).into_iter().flatten().map(|place| &self.all[*place])
    }

    /// A global, a member or a function.
    fn global(&self, name: &str) -> Option<&Variable> {
        self.named(name).find(|variable| variable.scope.is_none())
    }

    /// The declaration of `name` that is seen from `place`: the innermost, or else a global one.
    fn lookup(&self, name: &str, place: &Handle) -> Option<&Variable> {
        let seen = self.named(name).filter_map(|variable| {
            let scope = variable.scope.as_ref().filter(|scope| scope.holds(place))?;
            Some((std::cmp::Reverse(scope.id()), variable))
        });
        let innermost = seen.min_by_key(|(depth, _)| *depth).map(|(_, variable)| variable);
        innermost.or_else(|| self.global(name))
    }

    /// The variable or function that an expression takes its value from, and whether it takes one element.
    pub fn resolve(&self, expression: &Handle) -> (Option<&Variable>, bool) {
        let (mut next, mut is_element) = (Some(expression.clone()), false);
        while let Some(node) = next {
            next = match node.kind() {
                "identifier" => return (self.lookup(node.text(), &node), is_element),
                "field_expression" => {
                    let Some(member) = node.field("field") else { break };
                    if !["at", "substr"].contains(&member.text()) || node.role() != Some("function")
                    {
                        let any = || self.named(member.text()).next();
                        return (self.global(member.text()).or_else(any), is_element);
                    }
                    is_element = true;
                    node.field("argument")
                }
                "subscript_expression" | "pointer_expression" => {
                    is_element = true;
                    node.field("argument")
                }
                "parenthesized_expression" => node.children().into_iter().next(),
                "call_expression" => node.field("function"),
                _ => None,
            };
        }
        (None, is_element)
    }

    pub fn draws(&self, roots: &[Handle]) -> Vec<Draw<'_>> {
        let calls = roots.iter().flat_map(Handle::descendants).filter(|node| self.is_draw(node));
        calls.map(|call| self.follow(call)).collect()
    }

    fn is_draw(&self, node: &Handle) -> bool {
        let callee = (node.kind() == "call_expression").then(|| node.field("function"));
        let Some(callee) = callee.flatten() else { return false };
        let name = last_word(callee.text());
        let is_generator = |variable: &Variable| {
            ["distribution", "mt19937"].iter().any(|part| variable.type_name.contains(part))
        };
        GENERATORS.contains(&name) || self.lookup(name, node).is_some_and(is_generator)
    }

    /// Climbs to the variable that a drawn value is put in, or the function that returns it.
    fn follow(&self, call: Handle) -> Draw<'_> {
        let part = |node: &Handle, role| self.resolve(&node.field(role)?).0;
        let mut node = call.clone();
        let variable = loop {
            let Some(parent) = node.parent() else { break None };
            let method = parent.field("function").filter(|it| it.kind() == "field_expression");
            let declarator = parent.field("declarator");
            let declarator = declarator.as_ref().map_or("", Handle::text);
            match (parent.kind(), method) {
                ("expression_statement", _) => break None,
                ("compound_statement", _) if node.kind() != "return_statement" => break None,
                ("assignment_expression", _) => {
                    let target = part(&parent, "left");
                    // To set the variable of a range `for` is to fill what it runs through.
                    let scope = target.and_then(|target| target.scope.as_ref());
                    let range = scope.filter(|scope| scope.kind() == "for_range_loop");
                    break range.and_then(|range| part(range, "right")).or(target);
                }
                ("init_declarator", _) => {
                    let name = declarator.split(|c| !is_word(c)).find(|word| !word.is_empty());
                    break name.and_then(|name| self.lookup(name, &parent));
                }
                ("function_definition", _) => break self.global(declared_name(declarator)),
                ("call_expression", Some(method)) => break part(&method, "argument"),
                ("subscript_expression", _)
                    if parent.field("argument").is_some_and(|it| it.kind() == "string_literal") =>
                {
                    return Draw { call, variable: None, holds: Some(Holds::Text) };
                }
                _ => node = parent,
            }
        };
        Draw { call, variable, holds: variable.and_then(|variable| variable.holds) }
    }
}
