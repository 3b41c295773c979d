//! Reads what a call printed. `▶` announces each statement, and `◀` tells a value.

use std::sync::LazyLock;

use regex::Regex;

use crate::run::{Transcript, Turn};
use crate::text::pattern;

pub struct Step {
    pub code: String,
    /// What the program itself printed meanwhile.
    pub printed: String,
    pub told: Vec<Told>,
    /// A turn, and a byte in its output.
    pub place: (usize, usize),
}

pub struct Told {
    /// The variable or argument, or nothing for the statement's own result.
    pub name: String,
    /// `returns`, `raises`, `is` or `ends as`.
    pub verb: String,
    pub value: String,
    pub place: (usize, usize),
}

impl Step {
    pub fn result(&self) -> Option<&Told> {
        self.told.iter().find(|told| told.name.is_empty())
    }
}

impl Told {
    pub fn is_opaque(&self) -> bool {
        ["<object>", "<pointer>"].contains(&self.value.as_str())
    }

    pub fn is_none(&self) -> bool {
        self.verb == "returns" && self.value == "None"
    }

    /// An exception's own type, and then those that it derives from.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.value.split(": ").next().unwrap_or_default().split(" < ")
    }

    pub fn in_words(&self) -> String {
        match self.verb.as_str() {
            "raises" => format!("raises {}", self.kinds().next().unwrap_or_default()),
            verb => format!("{} {verb} {}", self.name, self.value).trim_start().to_owned(),
        }
    }
}

pub fn steps(turns: &[Turn]) -> Vec<Step> {
    static MARKED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"▶ (.*)\n|◀ (?:(returns|raises)|(argument \d+|\w+) (is|ends as)) (.*)\n|[^▶◀]+|.")
    });
    let mut steps: Vec<Step> = Vec::new();
    for (index, turn) in turns.iter().enumerate() {
        for found in MARKED.captures_iter(&turn.output) {
            let part = |group| found.get(group).map_or("", |part| part.as_str()).to_owned();
            let place = (index, found.get_match().start());
            match steps.last_mut() {
                _ if found.get(1).is_some() => steps.push(Step {
                    code: part(1),
                    printed: String::new(),
                    told: Vec::new(),
                    place,
                }),
                Some(step) if found.get(5).is_some() => step.told.push(Told {
                    name: part(3),
                    verb: part(2) + &part(4),
                    value: part(5),
                    place,
                }),
                Some(step) => step.printed += &found[0],
                None => {}
            }
        }
        steps.last_mut().into_iter().for_each(|step| step.printed.push('\n'));
    }
    steps
}

/// What `name` held when it was first told.
pub fn at_first<'s>(steps: &'s [Step], name: &str) -> Option<&'s Told> {
    steps.iter().flat_map(|step| &step.told).find(|told| told.name == name && told.verb == "is")
}

/// Whether a call does anything that another function could get wrong.
pub fn shows_something(run: &Transcript) -> bool {
    let steps = steps(&run.turns);
    steps.iter().any(|step| {
        let counts = |told: &Told| match told.verb.as_str() {
            "is" => step.code.contains('(') && !told.name.starts_with("argument "),
            "ends as" => at_first(&steps, &told.name).is_none_or(|first| first.value != told.value),
            _ => !told.is_none(),
        };
        !step.printed.trim().is_empty()
            || step.told.iter().any(|told| !told.is_opaque() && counts(told))
    })
}
