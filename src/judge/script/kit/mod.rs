//! What scripts call: generic work, and work done once a row. One file a job.

mod choices;
mod figures;
mod find;
mod lines;
mod passage;
mod reading;
mod sequential;
mod series;
mod tables;
mod vocabulary;
mod wording;

use mlua::{FromLua, Lua, LuaString, Table, Value};

/// The longest list of findings that a function returns, so that a flood cannot fill the memory.
pub const MOST_ITEMS: usize = 50_000;

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    choices::register(lua, lab)?;
    figures::register(lua, lab)?;
    find::register(lua, lab)?;
    lines::register(lua, lab)?;
    passage::register(lua, lab)?;
    reading::register(lua, lab)?;
    sequential::register(lua, lab)?;
    series::register(lua, lab)?;
    tables::register(lua, lab)?;
    vocabulary::register(lua, lab)?;
    wording::register(lua, lab)
}

/// A string from a script. `string.sub` can cut a character in two, so each stray byte becomes a
/// `?`, which keeps every position.
pub struct Text(pub String);

impl FromLua for Text {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let bytes = LuaString::from_lua(value, lua)?.as_bytes();
        if let Ok(text) = str::from_utf8(&bytes) {
            return Ok(Self(text.to_owned()));
        }
        let mend = |chunk: std::str::Utf8Chunk| {
            [chunk.valid(), &"?".repeat(chunk.invalid().len())].concat()
        };
        Ok(Self(bytes.utf8_chunks().map(mend).collect()))
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// Makes the `{from, to, line}` tables of findings that come in the order of the text.
struct Places<'a> {
    text: &'a str,
    counted: usize,
    line: usize,
}

impl<'a> Places<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, counted: 0, line: 1 }
    }

    fn table(
        &mut self,
        lua: &Lua,
        span: &std::ops::Range<usize>,
        text: &str,
    ) -> mlua::Result<Table> {
        self.line += self.text[self.counted..span.start].matches('\n').count();
        self.counted = span.start;
        let table = lua.create_table_with_capacity(0, 4)?;
        table.raw_set("text", text)?;
        table.raw_set("from", span.start + 1)?;
        table.raw_set("to", span.end)?;
        table.raw_set("line", self.line)?;
        Ok(table)
    }
}
