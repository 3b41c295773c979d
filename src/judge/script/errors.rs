//! A script's error, shown at its line.

use super::MEMORY_MB;
use crate::assignment::Assignment;
use crate::text::{closest, pattern};

pub const TOO_MANY_OPERATIONS: &str = "the script passed its limit of operations";
const HELP: &str = "\nhelp: ";

pub fn with_help(problem: &str, help: &str) -> mlua::Error {
    mlua::Error::runtime(format!("{problem}{HELP}{help}"))
}

fn cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause: inner, .. } => cause(inner),
        error => error,
    }
}

pub fn is_limit(error: &mlua::Error) -> bool {
    match cause(error) {
        mlua::Error::MemoryError(_) => true,
        error => error.to_string().contains(TOO_MANY_OPERATIONS),
    }
}

pub fn explain(assignment: &Assignment, script: &str, error: &mlua::Error) -> anyhow::Error {
    let message = match cause(error) {
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
            message.clone()
        }
        mlua::Error::MemoryError(_) => format!("the script passed its limit of {MEMORY_MB} MB"),
        other => other.to_string(),
    };
    let place = pattern(r"([^\s:<]+\.lua):([0-9]+): ?");
    let message = message.split("\nstack traceback").next().unwrap_or_default();
    let message = place.replace(message, "");
    let (problem, help) = match message.split_once(HELP) {
        Some((problem, help)) => (problem, Some(help.to_owned())),
        None => (&*message, guess(assignment, &message)),
    };
    let whole = error.to_string();
    let at_line = place.captures_iter(&whole).find_map(|found| {
        let document = assignment.scripts.get(&found[1])?;
        Some(document.mistake(document.line(found[2].parse().ok()?), problem, help.as_deref()))
    });
    at_line.unwrap_or_else(|| {
        let label = assignment.scripts.get(script).map_or(script, |document| &document.label);
        anyhow::anyhow!("{label}: {message}")
    })
}

/// Lua names the variable that was `nil`; a name like it in the scripts may be what was meant.
fn guess(assignment: &Assignment, message: &str) -> Option<String> {
    if message.contains(TOO_MANY_OPERATIONS) {
        return Some("look for a loop that never ends".to_owned());
    }
    let typed = message.split_once("a nil value (")?.1.split('\'').nth(1)?;
    let texts = assignment.scripts.values().map(|script| script.text.as_str());
    let names = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let fields = ["turns", "text", "typed", "ending", "steered", "snapshot", "draws", "state"];
    closest(typed, names.chain(fields).filter(|name| *name != typed))
        .map(|name| format!("did you mean `{name}`?"))
}
