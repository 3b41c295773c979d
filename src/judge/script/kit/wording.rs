//! `lab.wording`: which lines of a fixed text lack a word, and what was printed in their place.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use mlua::{FromLua, Lua, Table, Value};

use super::Text;
use crate::judge::text::align::align;

struct Entry {
    word: String,
    line: String,
    /// It is a value, and no word of the text.
    is_slot: bool,
}

impl FromLua for Entry {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let table = Table::from_lua(value, lua)?;
        let (Text(word), Text(line)) = (table.get("word")?, table.get("line")?);
        Ok(Self { word, line, is_slot: table.get("slot")? })
    }
}

fn words(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.word.as_str()).collect()
}

struct Comparison<'a> {
    expected: &'a [Entry],
    actual: &'a [Entry],
    /// Each expected word's place in `actual`.
    partners: Vec<Option<usize>>,
}

impl<'a> Comparison<'a> {
    fn new(expected: &'a [Entry], actual: &'a [Entry]) -> Self {
        let partners = align(&words(expected), &words(actual));
        let mut comparison = Self { expected, actual, partners };
        comparison.restore_whole_lines();
        comparison
    }

    /// Where an expected line stands whole, over one of the places that it is matched at.
    fn whole_at(&self, line: Range<usize>) -> Option<usize> {
        let wanted = words(&self.expected[line.clone()]);
        let is_whole = |start: &usize| {
            self.actual.get(*start..start + wanted.len()).is_some_and(|it| words(it) == wanted)
        };
        let partners = self.partners[line].iter().enumerate();
        partners.filter_map(|(offset, partner)| (*partner)?.checked_sub(offset)).find(is_whole)
    }

    /// A missing line can be matched with like words of its neighbour, which is whole. They are given back.
    fn restore_whole_lines(&mut self) {
        let owner = |(index, partner): (usize, &Option<usize>)| Some(((*partner)?, index));
        let mut owners: HashMap<_, _> =
            self.partners.iter().enumerate().filter_map(owner).collect();
        let (mut restored, mut end) = (HashSet::new(), 0);
        for entries in self.expected.chunk_by(|a, b| a.line == b.line) {
            let line = end..end + entries.len();
            end = line.end;
            let start = self.whole_at(line.clone()).filter(|start| !restored.contains(start));
            let Some(start) = start else { continue };
            for (index, place) in line.zip(start..) {
                if let Some(owner) = owners.insert(place, index) {
                    self.partners[owner].take_if(|partner| *partner == place);
                }
                self.partners[index] = Some(place);
                restored.insert(place);
            }
        }
    }

    fn ends_line(&self, place: usize) -> bool {
        self.actual.get(place + 1).is_none_or(|next| next.line != self.actual[place].line)
    }

    /// Where the line that lacks a word was printed: at a word of it that is there, or else at whatever
    /// stands in its place.
    fn place_of(&self, missing: usize) -> Option<usize> {
        if let Some(previous) = missing.checked_sub(1)
            && self.expected[previous].line == self.expected[missing].line
            && let Some(place) = self.partners[previous].filter(|place| self.ends_line(*place))
        {
            return Some(place);
        }
        let following = self.partners[..missing].iter().flatten().last().map_or(0, |it| it + 1);
        // A slot at the end of the line before is no part of this one.
        let is_closing_slot = |at: usize| {
            self.actual[at].is_slot && at > 0 && !self.ends_line(at - 1) && self.ends_line(at)
        };
        (following..self.actual.len()).find(|at| !is_closing_slot(*at))
    }
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let wording = |lua: &Lua, (expected, actual): (Vec<Entry>, Vec<Entry>)| {
        let comparison = Comparison::new(&expected, &actual);
        let missing = comparison.partners.iter().positions(Option::is_none);
        let broken = lua.create_table()?;
        for index in missing.unique_by(|index| &expected[*index].line) {
            let table = lua.create_table_from([("line", expected[index].line.as_str())])?;
            table.raw_set("at", comparison.place_of(index).map(|place| place + 1))?;
            broken.raw_push(table)?;
        }
        Ok((broken, expected.iter().unique_by(|entry| &entry.line).count()))
    };
    lab.set("wording", lua.create_function(wording)?)
}
