//! An assignment's tree-sitter queries. Compiling one takes far longer than running it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};
use tree_sitter::{Query, QueryError, QueryErrorKind};

use super::suggestion;
use crate::language::Language;

const MOST_KEPT: usize = 256;

/// Compiles a query once for the whole class.
pub fn compiled(language: Language, text: &str) -> Result<Arc<Query>> {
    static KEPT: Mutex<BTreeMap<(Language, String), Arc<Query>>> = Mutex::new(BTreeMap::new());
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (language, text.to_owned());
    if let Some(query) = kept.get(&key) {
        return Ok(query.clone());
    }
    let query = Query::new(&language.grammar(), text).map_err(|error| explain(language, &error))?;
    if kept.len() >= MOST_KEPT {
        kept.clear();
    }
    Ok(kept.entry(key).or_insert(Arc::new(query)).clone())
}

fn explain(language: Language, error: &QueryError) -> anyhow::Error {
    if error.kind != QueryErrorKind::NodeType {
        return anyhow!("{error}");
    }
    let (grammar, typed) = (language.grammar(), error.message.trim_matches('"'));
    let ids = (0..grammar.node_kind_count() as u16).filter(|id| grammar.node_kind_is_named(*id));
    let help = suggestion(typed, ids.filter_map(|id| grammar.node_kind_for_id(id)));
    anyhow!("{language} has no node `{typed}`; {help}")
}
