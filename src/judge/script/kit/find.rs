//! Regular expressions, which run in linear time where Lua's patterns may not.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use mlua::{Lua, Table};
use regex::Regex;

use super::{MOST_ITEMS, Places, Text};

const MOST_KEPT: usize = 512;

/// Compiles a pattern once for the whole class.
pub fn compiled(pattern: &str) -> mlua::Result<Arc<Regex>> {
    static KEPT: Mutex<BTreeMap<String, Arc<Regex>>> = Mutex::new(BTreeMap::new());
    let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(regex) = kept().get(pattern) {
        return Ok(regex.clone());
    }
    let regex = Arc::new(Regex::new(pattern).map_err(mlua::Error::runtime)?);
    let mut kept = kept();
    if kept.len() >= MOST_KEPT {
        kept.clear();
    }
    kept.insert(pattern.to_owned(), regex.clone());
    Ok(regex)
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let find = |lua: &Lua, (pattern, text): (Text, Text)| {
        let mut places = Places::new(&text);
        let list = lua.create_table()?;
        for groups in compiled(&pattern)?.captures_iter(&text).take(MOST_ITEMS) {
            let whole = groups.get_match();
            let table = places.table(lua, &whole.range(), whole.as_str())?;
            for (index, group) in groups.iter().enumerate().skip(1) {
                if let Some(group) = group {
                    table.raw_set(index, group.as_str())?;
                }
            }
            list.raw_push(table)?;
        }
        Ok(list)
    };
    lab.set("find", lua.create_function(find)?)
}
