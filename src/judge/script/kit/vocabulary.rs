//! `lab.vocabulary`: finds an assignment's lists of words in what a student wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;
use mlua::{Lua, Table, Variadic};
use regex::Regex;

use super::find::compiled;
use super::lines::letters_of;
use super::{MOST_ITEMS, Text};
use crate::assignment::suggestion;
use crate::judge::script::errors::with_help;

/// Shorter and longer words are not taken for slips.
const RESPELT: std::ops::RangeInclusive<usize> = 4..=11;

struct Vocabulary {
    /// A regular expression for each list.
    patterns: BTreeMap<String, String>,
    has_beginnings: bool,
    often_misspelt: Vec<String>,
}

/// Whether the two begin alike and have the same letters, give or take one that is doubled.
fn is_slip(word: &str, meant: &str) -> bool {
    word.bytes().next() == meant.bytes().next()
        && word.len().abs_diff(meant.len()) <= 1
        && BTreeSet::from_iter(word.bytes()) == BTreeSet::from_iter(meant.bytes())
}

impl Vocabulary {
    fn new(options: &Table) -> mlua::Result<Self> {
        let has_beginnings = options.contains_key("beginnings")?;
        let lists: BTreeMap<String, Vec<String>> =
            options.get(if has_beginnings { "beginnings" } else { "words" })?;
        let pattern = |entries: Vec<String>| match has_beginnings {
            _ if entries.is_empty() => "[a&&b]".to_owned(),
            true => format!(" (?:{})", entries.iter().map(|it| regex::escape(it)).join("|")),
            false => format!(r"(?-u:\b)(?:{})(?-u:\b)", entries.join("|")),
        };
        let patterns = lists.into_iter().map(|(name, list)| (name, pattern(list))).collect();
        let often_misspelt = options.get::<Option<_>>("often_misspelt")?.unwrap_or_default();
        Ok(Self { patterns, has_beginnings, often_misspelt })
    }

    fn list(&self, name: &str) -> mlua::Result<Arc<Regex>> {
        let Some(pattern) = self.patterns.get(name) else {
            let help = suggestion(name, self.patterns.keys().map(String::as_str));
            return Err(with_help(&format!("the vocabulary has no list `{name}`"), &help));
        };
        compiled(pattern)
    }

    /// `highScore`, `HIGH_SCORE` and `high socre` all become `high score`.
    fn plain(&self, text: &str) -> String {
        if self.has_beginnings {
            return format!(" {} ", letters_of(text));
        }
        let (mut plain, mut word, mut previous) = (String::new(), String::new(), ' ');
        for c in text.chars() {
            let is_hump = previous.is_ascii_lowercase() && c.is_ascii_uppercase();
            if is_hump || !c.is_ascii_alphabetic() {
                plain.push_str(self.respelt(&word));
                plain.push(if is_hump || c == '_' { ' ' } else { c });
                word.clear();
            }
            if c.is_ascii_alphabetic() {
                word.push(c.to_ascii_lowercase());
            }
            previous = c;
        }
        plain + self.respelt(&word)
    }

    fn respelt<'a>(&'a self, word: &'a str) -> &'a str {
        if !RESPELT.contains(&word.len()) {
            return word;
        }
        self.often_misspelt.iter().find(|meant| is_slip(word, meant)).map_or(word, String::as_str)
    }

    fn has(&self, name: &str, text: &str) -> mlua::Result<bool> {
        let plain = self.plain(text);
        Ok(self.list(name)?.is_match(&compiled(r"[ \t]{2,}|\t")?.replace_all(&plain, " ")))
    }

    fn places(&self, name: &str, text: &str) -> mlua::Result<Vec<usize>> {
        let (list, plain) = (self.list(name)?, self.plain(text));
        Ok(list.find_iter(&plain).map(|found| found.start() + 1).take(MOST_ITEMS).collect())
    }

    fn without(&self, text: &str, names: &[Text]) -> mlua::Result<String> {
        let blank = |found: &regex::Captures| " ".repeat(found[0].len());
        let mut rest = self.plain(text);
        for name in names {
            rest = self.list(name)?.replace_all(&rest, blank).into_owned();
        }
        Ok(rest)
    }
}

fn vocabulary(lua: &Lua, options: Table) -> mlua::Result<Table> {
    let shared = Rc::new(Vocabulary::new(&options)?);
    let own = shared.clone();
    let has = move |_: &Lua, (name, text): (Text, Text)| own.has(&name, &text);
    let own = shared.clone();
    let places = move |_: &Lua, (name, text): (Text, Text)| own.places(&name, &text);
    let without = move |_: &Lua, (text, names): (Text, Variadic<_>)| shared.without(&text, &names);
    lua.create_table_from([
        ("has", lua.create_function(has)?),
        ("places", lua.create_function(places)?),
        ("without", lua.create_function(without)?),
    ])
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    lab.set("vocabulary", lua.create_function(vocabulary)?)
}
