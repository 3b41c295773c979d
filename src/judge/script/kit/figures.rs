//! `lab.numbers`, and `lab.figures`, which adds what stands around each number.

use std::collections::HashMap;

use mlua::{Lua, Table, Value};

use super::find::compiled;
use super::{MOST_ITEMS, Places, Text};
use crate::judge::text::numbers::{Number, numbers};

/// More numbers than this that count up or down are a delay, and say nothing.
const LONGEST_COUNT: usize = 20;
/// What may stand between a label and its figure.
const MARKS: [char; 3] = [':', '=', '|'];

/// Lua would show a whole float as 3.0.
pub fn to_lua_number(value: f64, decimals: i32) -> Value {
    match decimals == 0 && value.abs() < 1e15 {
        true => Value::Integer(value as i64),
        false => Value::Number(value),
    }
}

pub fn drop_counters<T>(items: Vec<T>, value: impl Fn(&T) -> Option<f64>) -> Vec<T> {
    let values: Vec<_> = items.iter().map(value).collect();
    let step = |at: usize| Some((*values.get(at + 1)?)? - values[at]?).filter(|it| it.abs() == 1.0);
    let mut resumes_at = 0;
    let is_kept = |(at, _): &(usize, T)| {
        if *at >= resumes_at && step(*at).is_some() {
            let steps = (*at..).take_while(|later| step(*later) == step(*at)).count();
            if steps >= LONGEST_COUNT {
                resumes_at = at + steps + 1;
            }
        }
        *at >= resumes_at
    };
    items.into_iter().enumerate().filter(is_kept).map(|(_, item)| item).collect()
}

fn number_table(lua: &Lua, places: &mut Places, number: &Number) -> mlua::Result<Table> {
    let text = places.text;
    let table = places.table(lua, &number.span, &text[number.span.clone()])?;
    table.raw_set("value", to_lua_number(number.value, number.decimals))?;
    table.raw_set("decimals", number.decimals)?;
    table.raw_set("percent", number.percent)?;
    table.raw_set("exponent", number.exponent)?;
    Ok(table)
}

fn list_numbers(lua: &Lua, text: Text) -> mlua::Result<Table> {
    let (mut places, list) = (Places::new(&text), lua.create_table()?);
    for number in numbers(&text).take(MOST_ITEMS) {
        list.raw_push(number_table(lua, &mut places, &number)?)?;
    }
    Ok(list)
}

/// The numbers in digits, and those in the `words` of the options, in order.
fn read(text: &str, options: &Table) -> mlua::Result<Vec<Number>> {
    let is_whole: bool = options.get("whole")?;
    let words = options.get::<Option<HashMap<String, f64>>>("words")?.unwrap_or_default();
    let mut all: Vec<_> = numbers(text).take(if is_whole { 0 } else { MOST_ITEMS }).collect();
    if is_whole || !words.is_empty() {
        let spelt = |found: regex::Match| {
            let value = match found.as_str().starts_with(|c: char| c.is_ascii_digit()) {
                true => found.as_str().parse().ok().filter(|_| is_whole)?,
                false => *words.get(&found.as_str().to_ascii_lowercase())?,
            };
            Some(Number { value, decimals: 0, exponent: None, percent: false, span: found.range() })
        };
        all.extend(
            compiled("[0-9]+|[A-Za-z]+")?.find_iter(text).filter_map(spelt).take(MOST_ITEMS),
        );
        all.sort_by_key(|number| number.span.start);
        all.truncate(MOST_ITEMS);
    }
    Ok(drop_counters(all, |number| Some(number.value)))
}

/// The marks that some figure follows without a dash. After one of them, a dash is surely a sign.
fn plain_marks(text: &str) -> mlua::Result<Vec<char>> {
    let plain = compiled(r"[:=|] +\$?[0-9]")?;
    let is_plain = |mark: &char| plain.find_iter(text).any(|it| it.as_str().starts_with(*mark));
    Ok(MARKS.into_iter().filter(is_plain).collect())
}

fn list_figures(lua: &Lua, (text, options): (Text, Option<Table>)) -> mlua::Result<Table> {
    let all = read(&text, &options.map_or_else(|| lua.create_table(), Ok)?)?;
    let has_negatives = all.iter().any(|number| number.value < 0.0);
    let marks = if has_negatives { plain_marks(&text)? } else { Vec::new() };
    let (mut places, list) = (Places::new(&text), lua.create_table()?);
    for (index, number) in all.iter().enumerate() {
        let floor = index.checked_sub(1).map_or(0, |earlier| all[earlier].span.end);
        let ceiling = all.get(index + 1).map_or(text.len(), |later| later.span.start);
        let before = text.get(floor..number.span.start).unwrap_or_default();
        let after = text.get(number.span.end..ceiling).unwrap_or_default();
        let is_sign = before.ends_with(' ') && before.trim_end_matches(' ').ends_with(&marks[..]);
        let table = number_table(lua, &mut places, number)?;
        table.raw_set("before", before.rsplit('\n').next())?;
        table.raw_set("after", after.split('\n').next())?;
        table.raw_set("unit", 10_f64.powf(-f64::from(number.decimals)))?;
        table.raw_set("dash", number.value < 0.0 && !is_sign)?;
        list.raw_push(table)?;
    }
    Ok(list)
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    lab.set("numbers", lua.create_function(list_numbers)?)?;
    lab.set("figures", lua.create_function(list_figures)?)
}
