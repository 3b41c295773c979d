//! `lab.lines` and `lab.prompt`. A line's shape is what stays the same each time that it is printed.

use std::sync::Arc;

use itertools::Itertools;
use mlua::{Lua, Table};
use regex::Regex;

use super::find::compiled;
use super::{MOST_ITEMS, Places, Text};
use crate::judge::play::side_prompt::{SidePrompt, side_prompt};
use crate::judge::text::passage::lines;
use crate::text::boundary;

/// How much of the end of a text can hold its prompt.
const TAIL: usize = 400;
const YES_OR_NO: &str = r"(?-u)\bye?s? (?:or )?no?\b|true (?:or )?false";

/// The runs of letters in lower case, with one space between.
pub fn letters_of(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    words.filter(|word| !word.is_empty()).join(" ").to_ascii_lowercase()
}

/// Takes names out of a line, even where a missing space has joined one to another word.
struct Names(Option<Arc<Regex>>);

impl Names {
    fn new(names: Option<Vec<Text>>) -> mlua::Result<Self> {
        let names = names.iter().flatten().filter(|name| !name.is_empty());
        let pattern = names.map(|name| regex::escape(name)).join("|").to_ascii_lowercase();
        Ok(Self((!pattern.is_empty()).then(|| compiled(&pattern)).transpose()?))
    }

    fn shape(&self, line: &str) -> String {
        match &self.0 {
            Some(names) => letters_of(&names.replace_all(&line.to_ascii_lowercase(), " ")),
            None => letters_of(line),
        }
    }
}

fn list_lines(lua: &Lua, (text, names): (Text, Option<Vec<Text>>)) -> mlua::Result<Table> {
    let (names, mut places, list) = (Names::new(names)?, Places::new(&text), lua.create_table()?);
    for (start, line) in lines(&text).take(MOST_ITEMS) {
        let line = line.trim_end_matches('\n');
        let table = places.table(lua, &(start..start + line.len()), line)?;
        table.raw_set("shape", names.shape(line))?;
        list.raw_push(table)?;
    }
    Ok(list)
}

/// The line that says no to a question of this shape. A letter that it offers suits a `char` too.
fn no_for(shape: &str) -> &'static str {
    let says = |word| shape.split(' ').contains(&word);
    if says("false") {
        "false"
    } else if says("yes") && !says("n") {
        "no"
    } else {
        "n"
    }
}

fn yes_for(no: &str) -> &'static str {
    match no {
        "N" => "Y",
        "no" => "yes",
        "No" => "Yes",
        "NO" => "YES",
        "false" => "true",
        "1" => "2",
        _ if no.starts_with(|c: char| c.is_ascii_digit()) => "1",
        _ => "y",
    }
}

fn prompt(lua: &Lua, (text, names): (Text, Option<Vec<Text>>)) -> mlua::Result<Table> {
    let names = Names::new(names)?;
    let tail = &text[boundary(&text, text.len().saturating_sub(TAIL))..];
    let mut shaped = tail.rsplit('\n').map(|line| (line, names.shape(line)));
    let (line, shape) = shaped.find(|(_, shape)| !shape.is_empty()).unwrap_or_default();
    let aside = side_prompt(&text);
    let (kind, no) = match &aside {
        Some(SidePrompt::Pause) => (Some("pause"), no_for(&shape)),
        Some(SidePrompt::Again(line)) => (Some("again"), line.as_str()),
        None => (compiled(YES_OR_NO)?.is_match(&shape).then_some("polar"), no_for(&shape)),
    };
    let table = lua.create_table_from([("line", line), ("shape", &shape), ("no", no)])?;
    table.raw_set("yes", yes_for(no))?;
    table.raw_set("kind", kind)?;
    Ok(table)
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    lab.set("lines", lua.create_function(list_lines)?)?;
    lab.set("prompt", lua.create_function(prompt)?)
}
