//! `lab.tables`: long tables of whole numbers whose rows count through a key, in any layout.

mod layout;
mod lines;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;

use mlua::{Lua, Table as LuaTable};

use super::Text;
use layout::Layout;
use lines::{Line, Number};

/// Fewer rows than this are a summary or a menu.
const FEWEST_ROWS: usize = 8;
/// A key that starts over for fewer rows than this has overshot; for more, it begins a new table.
const FEWEST_ROWS_AGAIN: usize = 100;
/// So that a key fits an `i64`.
const WIDEST_KEY: usize = 18;

pub fn register(lua: &Lua, lab: &LuaTable) -> mlua::Result<()> {
    let tables = lua.create_function(|lua, (text, digits): (Text, usize)| {
        if !(1..=WIDEST_KEY).contains(&digits) {
            return Err(mlua::Error::runtime(format!(
                "lab.tables: a key has 1 to {WIDEST_KEY} digits, not {digits}"
            )));
        }
        find(&text, digits)
            .into_iter()
            .map(|table| table.into_lua(lua))
            .collect::<Result<Vec<_>, _>>()
    })?;
    lab.set("tables", tables)
}

#[derive(Debug)]
struct Table {
    keys: Vec<i64>,
    /// The numbers after the key, by column.
    columns: Vec<Vec<i64>>,
    /// Values as wide as a key that every row repeats.
    constants: Vec<String>,
    /// The first row whose key has too few or too many digits.
    misshapen: Option<usize>,
    places: Vec<Range<usize>>,
}

impl Table {
    fn into_lua(self, lua: &Lua) -> mlua::Result<LuaTable> {
        let table = lua.create_table()?;
        table.set("keys", self.keys)?;
        table.set("columns", self.columns)?;
        table.set("constants", self.constants)?;
        table.set("misshapen", self.misshapen.map(|row| row + 1))?;
        let place = lua.create_function(move |_, row: usize| {
            let place = self.places.get(row.wrapping_sub(1));
            Ok(place.map(|place| (place.start + 1, place.end)).unzip())
        })?;
        table.set("place", place)?;
        Ok(table)
    }
}

/// A line that has the numbers of a row, from its key on.
struct Row<'a> {
    line: &'a Line,
    /// All its numbers, if it has as many as most rows do.
    regular: Option<&'a [Number]>,
    key: Number,
    after: &'a [Number],
}

fn find(text: &str, digits: usize) -> Vec<Table> {
    let (lines, numbers) = lines::scan(text);
    let Some(layout) = Layout::infer(&lines, &numbers, digits) else {
        return Vec::new();
    };
    let rows = without_strays(candidates(&lines, &numbers, &layout), &layout);
    split(&rows).into_iter().filter_map(|rows| gather(rows, &layout)).collect()
}

/// A line with more or fewer numbers than usual (`1,000` as a row number, a remark on one row) is
/// read from whichever end gives a likely key.
fn candidates<'a>(lines: &'a [Line], numbers: &'a [Number], layout: &Layout) -> Vec<Row<'a>> {
    let mut rows: Vec<Row<'a>> = Vec::with_capacity(lines.len());
    let needed = layout.numbers - layout.key.start;
    for line in lines {
        let all = &numbers[line.numbers.clone()];
        let regular = (all.len() == layout.numbers).then_some(all);
        let read = |start: usize| {
            let (key, after) = all.get(start..start + needed)?.split_at(layout.key.len());
            Some(Row { line, regular, key: Number::joined(key), after })
        };
        let row = if regular.is_some() {
            read(layout.key.start)
        } else {
            let next = rows.last().map(|row| row.key.value + layout.step);
            let starts = [Some(layout.key.start), all.len().checked_sub(needed)];
            let likely = starts.into_iter().flatten().filter_map(read);
            likely
                .filter(|row| row.key.width == layout.digits)
                .max_by_key(|row| Some(row.key.value) == next)
        };
        rows.extend(row);
    }
    rows
}

/// Keeps the rows that count on from a neighbour, and those that look the same and stand among them.
fn without_strays<'a>(rows: Vec<Row<'a>>, layout: &Layout) -> Vec<Row<'a>> {
    let Layout { step, digits, .. } = *layout;
    let follows = |at: usize| {
        at > 0 && rows.get(at).is_some_and(|row| row.key.value == rows[at - 1].key.value + step)
    };
    let mut seen = HashSet::with_capacity(rows.len());
    let mut kept: Vec<bool> = (0..rows.len())
        .map(|at| {
            let Number { value, width } = rows[at].key;
            (follows(at) || follows(at + 1)) && width <= digits && seen.insert(value)
        })
        .collect();
    let (Some(first), Some(last)) = (kept.iter().position(|&k| k), kept.iter().rposition(|&k| k))
    else {
        return Vec::new();
    };

    let sure = || rows.iter().zip(&kept).filter(|(_, kept)| **kept).map(|(row, _)| row);
    let size = |row: &Row<'_>| row.after.iter().map(|number| number.width).sum::<usize>();
    let most_letters = sure().map(|row| row.line.letters).max().unwrap_or(0);
    let most_digits = sure().map(size).max().unwrap_or(0);
    let resembles = |row: &Row<'_>| {
        row.regular.is_some() && row.line.letters <= most_letters && size(row) <= most_digits
    };
    let touches = |at: usize| rows[at].line.index == rows[at - 1].line.index + 1;
    let long_run = |at: usize| (1..FEWEST_ROWS).all(|ahead| follows(at + ahead));
    for at in first..rows.len() {
        let among = at <= last || (kept[at - 1] && touches(at)) || long_run(at);
        kept[at] |= among && resembles(&rows[at]);
    }
    for at in (0..first).rev() {
        kept[at] = kept[at + 1] && touches(at + 1) && resembles(&rows[at]);
    }
    rows.into_iter().zip(kept).filter_map(|(row, kept)| kept.then_some(row)).collect()
}

/// A table begins where the key starts over after something else was printed.
fn split<'r, 'a>(mut rows: &'r [Row<'a>]) -> Vec<&'r [Row<'a>]> {
    let mut tables = Vec::new();
    while let Some(first) = rows.first() {
        let restart = (1..rows.len().saturating_sub(FEWEST_ROWS_AGAIN)).find(|&at| {
            rows[at].key == first.key
                && rows[at].line.index > rows[at - 1].line.index + 1
                && at >= FEWEST_ROWS_AGAIN
        });
        let (table, rest) = rows.split_at(restart.unwrap_or(rows.len()));
        tables.push(table);
        rows = rest;
    }
    tables
}

fn gather(rows: &[Row<'_>], layout: &Layout) -> Option<Table> {
    let regular: Vec<&[Number]> = rows.iter().filter_map(|row| row.regular).collect();
    if regular.len() < FEWEST_ROWS {
        return None;
    }
    let constants = layout.constants(&regular);
    let columns = (layout.key.end..layout.numbers)
        .filter(|column| !constants.iter().any(|span| span.contains(column)))
        .map(|column| rows.iter().map(|row| row.after[column - layout.key.end].value).collect());
    Some(Table {
        keys: rows.iter().map(|row| row.key.value).collect(),
        columns: columns.collect(),
        constants: constants
            .iter()
            .map(|span| Number::joined(&regular[0][span.clone()]))
            .map(|Number { value, width }| format!("{value:0width$}"))
            .collect(),
        misshapen: rows.iter().position(|row| row.key.width != layout.digits),
        places: rows.iter().map(|row| row.line.place.clone()).collect(),
    })
}
