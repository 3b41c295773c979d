//! `lab.words`, `lab.aside` and `lab.align`.

use mlua::{Either, Lua, Table};

use super::{MOST_ITEMS, Places, Text};
use crate::judge::play::side_prompt::{SidePrompt, side_prompt};
use crate::judge::text::align::align;
use crate::judge::text::words::words;

/// Edit distance takes time with the square of the length.
const MOST_COMPARED: usize = 2000;

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    register_words(lua, lab)?;
    register_aside(lua, lab)?;
    register_align(lua, lab)
}

fn register_words(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let list = |lua: &Lua, text: Text| {
        let mut places = Places::new(&text);
        let list = lua.create_table()?;
        for word in words(&text).take(MOST_ITEMS) {
            list.raw_push(places.table(lua, &word.span, &word.text)?)?;
        }
        Ok(list)
    };
    lab.set("words", lua.create_function(list)?)
}

fn register_aside(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let kind = |_: &Lua, text: Text| {
        Ok(match side_prompt(&text) {
            Some(SidePrompt::Pause) => (Some("pause"), None),
            Some(SidePrompt::Again(line)) => (Some("again"), Some(line)),
            None => (None, None),
        })
    };
    lab.set("aside", lua.create_function(kind)?)
}

fn register_align(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let partners = |lua: &Lua, (expected, actual): (Vec<Text>, Vec<Text>)| {
        let [expected, actual] =
            [&expected, &actual].map(|list| list.iter().map(|word| &**word).collect::<Vec<_>>());
        let position = |at: Option<usize>| at.map_or(Either::Right(false), |i| Either::Left(i + 1));
        lua.create_sequence_from(align(&expected, &actual).into_iter().map(position))
    };
    lab.set("align", lua.create_function(partners)?)?;
    let similarity = |_: &Lua, (a, b): (Text, Text)| {
        let [a, b] = [a, b].map(|text| text.chars().take(MOST_COMPARED).collect::<String>());
        Ok(strsim::normalized_levenshtein(&a, &b))
    };
    lab.set("similarity", lua.create_function(similarity)?)
}
