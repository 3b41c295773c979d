//! What was learned from the solution: `snapshots/_learned.toml`. Grading needs nothing else of it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::manifest::{Check, Requirement, is_default};
use super::marked::Line;
use super::snapshot::{Unreadable, escape, unescape};
use crate::reference::Draw;
use crate::run::Turn;

const VERSION: u32 = 1;
const HEADING: &str = "# Learned from the solution by `labcheck snapshot`; do not edit.
# «typed input», ‹a value›, ⟨a word that the solution chose⟩\n";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Model {
    /// The cases that the other runs were made from, which must therefore not be hidden.
    pub explored: Vec<String>,
    pub chance: Chance,
    /// Whether the draws decide how many lines are read, so that an ending confirms them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub draws_end_it: bool,
    /// The rubric as it was last written, to tell the instructor's changes from labcheck's. Once
    /// there are any, all its points are -1.
    #[serde(default)]
    pub offered: BTreeMap<String, f64>,
    #[serde(default, rename = "shown_draw", skip_serializing_if = "is_default")]
    pub shown_draws: Vec<ShownDraw>,
    /// All that can be judged, where the rubric is a built-in's.
    #[serde(default, rename = "fact", skip_serializing_if = "is_default")]
    pub facts: Vec<Fact>,
    #[serde(rename = "run")]
    pub examples: Vec<Example>,
}

/// How the solution uses random numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Chance {
    #[default]
    None,
    /// They differ from run to run.
    Fresh,
    /// They are the same in every run.
    Fixed,
    /// They follow from the input, as when a seed is typed. No draw is scripted.
    Seeded,
}

impl Chance {
    pub fn is_scripted(self) -> bool {
        matches!(self, Self::Fresh | Self::Fixed)
    }
}

/// A value that the solution works out, or a choice that it makes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub check: Check,
    pub line: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcomes: Vec<String>,
}

impl Fact {
    /// What a `value` or an `outcome` requirement is about.
    pub fn of(requirement: &Requirement) -> Option<Self> {
        let Requirement { check, line, outcomes, .. } = requirement;
        let fact = || Self { check: *check, line: line.clone(), outcomes: outcomes.clone() };
        matches!(check, Check::Value | Check::Outcome).then(fact)
    }

    /// Any of these names it among a requirement's `lines`.
    pub fn lines(&self) -> impl Iterator<Item = &String> {
        self.line.iter().chain(&self.outcomes)
    }
}

/// A slot that tells which outcome a draw had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownDraw {
    pub line: String,
    pub outcomes: u32,
    /// The least and the greatest, where all are numbers.
    pub range: Option<[f64; 2]>,
}

/// One run of the solution.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Example {
    pub name: String,
    /// The case that it is, or whose arguments and files it has.
    pub case: String,
    /// What is unlike the typed cases in its input. Such a run can only raise a question.
    pub doubt: Option<String>,
    /// The solution has code for that very input.
    pub handled: bool,
    /// It lies at an edge between two outcomes.
    pub edge: bool,
    /// One for each typed line, one for the end, and then one for each output file.
    pub replies: Vec<Reply>,
}

/// What the solution printed before a read or its end, or wrote to one file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub lines: Vec<Line>,
    pub draws: Vec<Draw>,
    pub typed: Option<String>,
    pub file: Option<String>,
}

impl Model {
    pub fn render(&self) -> String {
        format!("{HEADING}version = {VERSION}\n{}", toml::to_string(self).unwrap_or_default())
    }

    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let table: toml::Table = text.parse().map_err(|_| Unreadable::Damaged)?;
        match table.get("version").and_then(toml::Value::as_integer) {
            Some(version) if version > VERSION.into() => Err(Unreadable::Newer),
            _ => table.try_into().map_err(|_| Unreadable::Damaged),
        }
    }

    /// The facts that a `learned` requirement names.
    pub fn facts_of<'a>(&'a self, requirement: &'a Requirement) -> impl Iterator<Item = &'a Fact> {
        self.facts.iter().filter(|fact| fact.lines().any(|line| requirement.lines.contains(line)))
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.examples.iter().flat_map(Example::lines)
    }
}

impl Example {
    pub fn is_typed(&self) -> bool {
        self.name == self.case
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.replies.iter().flat_map(|reply| &reply.lines)
    }

    pub fn input(&self) -> impl Iterator<Item = &str> + Clone {
        self.replies.iter().filter_map(|reply| reply.typed.as_deref())
    }

    pub fn draws(&self) -> impl Iterator<Item = Draw> + Clone {
        self.replies.iter().flat_map(|reply| reply.draws.iter().copied())
    }

    pub fn turns(&self) -> Vec<Turn> {
        let turn = |reply: &Reply| Turn {
            output: reply.lines.iter().map(Line::text).join("\n"),
            typed: reply.typed.clone(),
            ..Turn::default()
        };
        self.replies.iter().filter(|reply| reply.file.is_none()).map(turn).collect()
    }
}

impl Reply {
    /// The last line with anything in it, before a read.
    pub fn last_line(&self) -> Option<&Line> {
        self.typed.as_ref().and(self.lines.iter().rfind(|line| !line.is_blank()))
    }

    /// That line, if it plainly asks.
    pub fn prompt(&self) -> Option<&Line> {
        let is_open = self.lines.last().is_some_and(|line| !line.is_blank());
        self.last_line().filter(|line| is_open || line.text().trim_end().ends_with([':', '?', '>']))
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    name: String,
    case: String,
    doubt: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    handled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    edge: bool,
    /// A `|` stands for each typed line.
    #[serde(default, skip_serializing_if = "is_default")]
    draws: String,
    screen: String,
    #[serde(default, skip_serializing_if = "is_default")]
    files: BTreeMap<String, String>,
}

impl From<Example> for Stored {
    fn from(Example { name, case, doubt, handled, edge, replies }: Example) -> Self {
        let (mut screen, mut files) = (String::new(), BTreeMap::new());
        for reply in &replies {
            let text = reply.lines.iter().map(Line::render).join("\n");
            match (&reply.file, &reply.typed) {
                (Some(file), _) => drop(files.insert(file.clone(), text)),
                (None, Some(typed)) => screen += &format!("{text}«{}»\n", escape(typed)),
                (None, None) => screen += &text,
            }
        }
        let draws = replies.iter().map(|reply| reply.draws.iter().join(" ")).join("|");
        Self {
            name,
            case,
            doubt,
            handled,
            edge,
            draws: draws.trim_end_matches('|').into(),
            screen,
            files,
        }
    }
}

impl TryFrom<Stored> for Example {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let Stored { name, case, doubt, handled, edge, draws, screen, files } = stored;
        let lines =
            |text: &str, file| text.split('\n').map(|line| Line::parse(line, file)).collect();
        let mut draws = draws.split('|');
        let mut replies = Vec::new();
        for turn in screen.split("»\n") {
            let (text, typed) = turn.split_once('«').map_or((turn, None), |(a, b)| (a, Some(b)));
            let drawn = draws.next().unwrap_or_default().split_whitespace().map(str::parse);
            replies.push(Reply {
                lines: lines(text, None),
                draws: drawn.try_collect()?,
                typed: typed.map(unescape),
                file: None,
            });
        }
        replies.extend(files.iter().map(|(file, text)| Reply {
            lines: lines(text, Some(file)),
            file: Some(file.clone()),
            ..Reply::default()
        }));
        Ok(Self { name, case, doubt, handled, edge, replies })
    }
}
