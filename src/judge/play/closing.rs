//! How to leave a program that asks on when the case has ended.

use std::collections::HashMap;

use itertools::Itertools;

use super::habits::offered;
use super::side_prompt::{SidePrompt, side_prompt};
use crate::judge::text::words::words;

const REFUSALS: [&str; 9] = ["n", "N", "no", "0", "No", "2", "q", "", "NO"];
const WAYS_OUT: [&str; 5] = ["quit", "exit", "stop", "q", "end"];

/// Which answer to try at each prompt. Runs repeat exactly, so one that did not end the program is
/// followed by the next in a new run.
#[derive(Default)]
pub struct Closing {
    next: HashMap<String, usize>,
    /// The prompts that have been seen to end it.
    known: Vec<String>,
}

/// An answer that was given, by its prompt and its place among the answers to try.
pub struct Given {
    pub key: String,
    pub index: usize,
    pub line: String,
    /// The prompt is one of the lab's own.
    pub is_field: bool,
}

impl Closing {
    pub fn is_known(&self, key: &str) -> bool {
        !key.ends_with('+') && self.known.iter().any(|known| known == key)
    }

    /// `screen` is all that was printed. At one of the lab's own prompts only a word that the program
    /// holds out can be a way out: anything else would be taken for data.
    pub fn answer(
        &self,
        key: &str,
        text: &str,
        screen: &str,
        is_field: bool,
        given: &[Given],
    ) -> Option<Given> {
        let tried = given.iter().rfind(|given| given.key == key).map(|given| given.index + 1);
        let index = tried.unwrap_or_else(|| self.next.get(key).copied().unwrap_or(0));
        let answers = if is_field { ways_out(screen) } else { refusals(text, screen) };
        Some(Given {
            key: key.to_owned(),
            index,
            line: answers.into_iter().unique().nth(index)?,
            is_field,
        })
    }

    pub fn worked(&mut self, given: &[Given]) {
        for given in given {
            // `cin >> key` passes over Enter without a word, and needs all of its answers again.
            if !given.key.ends_with('+') {
                self.next.insert(given.key.clone(), given.index);
            }
            if !given.is_field && !self.known.contains(&given.key) {
                self.known.push(given.key.clone());
            }
        }
    }

    /// Returns whether there is anything else to try. A loop that an answer sent spinning was reading data.
    pub fn failed(&mut self, given: &[Given], ran_away: bool) -> bool {
        let last = given.iter().rfind(|given| !self.known.contains(&given.key));
        self.next.extend(last.map(|last| {
            (last.key.clone(), if ran_away { usize::MAX / 2 } else { last.index + 1 })
        }));
        last.is_some()
    }
}

fn refusals(text: &str, screen: &str) -> Vec<String> {
    let first = match side_prompt(text) {
        _ if text.trim().is_empty() => return ["", "0", "n"].map(String::from).into(),
        Some(SidePrompt::Pause) => Some(String::new()),
        Some(SidePrompt::Again(line)) => Some(line),
        None => None,
    };
    // The way out is mostly offered last.
    let offered = offered(text).into_iter().rev().flat_map(|word| [word.to_lowercase(), word]);
    let usual = REFUSALS.map(String::from);
    first
        .into_iter()
        .chain(usual[..1].to_vec())
        .chain(ways_out(screen))
        .chain(usual[..4].to_vec())
        .chain(offered)
        .chain(usual)
        .collect()
}

fn ways_out(screen: &str) -> Vec<String> {
    let lines = screen
        .lines()
        .unique()
        .filter(|line| words(line).any(|word| WAYS_OUT[..3].contains(&word.text.as_str())));
    let of_line = |line: &str| {
        let named = words(line)
            .filter(|word| WAYS_OUT.contains(&word.text.as_str()))
            .map(|word| line[word.span].to_owned());
        let keys = offered(line)
            .into_iter()
            .rev()
            .filter(|key| key == "0" || !key.contains(char::is_numeric))
            .take(2);
        let all = named.chain(keys).flat_map(|word| [word.clone(), word.to_lowercase()]);
        all.chain(line.contains("-1").then(|| "-1".to_owned())).collect_vec()
    };
    lines.take(2).flat_map(of_line).collect()
}
