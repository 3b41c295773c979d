//! The Lua engine. docs/scripts.md describes what a script sees.

mod errors;
mod facts;
mod kit;
mod nodes;
mod runs;
mod verdicts;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use anyhow::Result;
use mlua::chunk::ChunkMode;
use mlua::{
    Function, HookTriggers, Lua, LuaOptions, LuaSerdeExt, Scope, StdLib, Table, Value, Variadic,
    VmState,
};

use self::kit::Text;
use super::findings::{Finding, Findings};
use super::runs::Runs;
use super::source::Handle;
use crate::assignment::{Assignment, Check, suggestion};

const MEMORY_MB: usize = 96;
const OPERATIONS: u32 = if cfg!(test) { 20_000_000 } else { 1_000_000_000 };
const OPERATIONS_A_TICK: u32 = 10_000;
/// A script that passes a limit on less source and output than this has a mistake of its own.
const SMALL_BYTES: usize = 16_000;

/// What a script works on.
struct Context<'a, 's> {
    assignment: &'a Assignment,
    findings: RefCell<&'a mut Findings>,
    runs: RefCell<Option<&'a mut Runs<'s>>>,
    /// A source file that did not parse.
    garbled: Option<String>,
    /// A failure of labcheck's own, kept apart from the script's errors as it passes through them.
    failure: RefCell<Option<anyhow::Error>>,
}

/// Calls `judge_source` if there is source, and `judge_runs` if there is a program.
pub fn judge(
    assignment: &Assignment,
    roots: Vec<Handle>,
    runs: Option<&mut Runs<'_>>,
    findings: &mut Findings,
) -> Result<()> {
    let Some(script) = &assignment.manifest.script else { return Ok(()) };
    let calls = [
        ("judge_source", Check::SourceScript, !roots.is_empty()),
        ("judge_runs", Check::Script, runs.is_some()),
    ];
    let files = || roots.iter().map(|root| &root.file);
    let context = Context {
        assignment,
        findings: RefCell::new(findings),
        runs: RefCell::new(runs),
        garbled: files().find(|file| file.has_error).map(|file| file.source.name.clone()),
        failure: RefCell::default(),
    };
    let written: usize = files().map(|file| file.source.text.len()).sum();
    let printed = || context.runs.borrow().as_ref().map_or(0, |runs| runs.printed);
    let flooded = || context.runs.borrow().as_ref().is_some_and(|s| s.flooded && s.fault.is_some());
    let ticks = Rc::new(Cell::new(0));
    let lua = confined(ticks.clone())?;
    let judged = lua.scope(|scope| {
        set_globals(&lua, scope, &context, roots)?;
        load(&lua, assignment, script)?;
        for (name, check, _) in calls.into_iter().filter(|(.., possible)| *possible) {
            match lua.globals().get::<Option<Function>>(name)? {
                Some(function) => match function.call::<()>(()) {
                    // The flood is the student's fault, and `finishes` says so.
                    Err(error) if errors::is_limit(&error) && flooded() => {}
                    Err(error) if errors::is_limit(&error) && written + printed() > SMALL_BYTES => {
                        let doubt = Finding::doubt("There was too much here for labcheck to read.");
                        context.findings.borrow_mut().add_all(|other| other == check, &doubt);
                        ticks.set(0);
                    }
                    judged => judged?,
                },
                None if context.findings.borrow().ids(|other| other == check).is_empty() => {}
                None => return Err(mlua::Error::runtime(format!("it defines no function {name}"))),
            }
        }
        Ok(())
    });
    if let Some(failure) = context.failure.take() {
        return Err(failure);
    }
    judged.map_err(|error| errors::explain(assignment, script, &error))
}

fn confined(ticks: Rc<Cell<u32>>) -> mlua::Result<Lua> {
    let libraries = StdLib::STRING | StdLib::TABLE | StdLib::MATH | StdLib::UTF8;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    lua.set_memory_limit(MEMORY_MB << 20)?;
    lua.set_hook(HookTriggers::new().every_nth_instruction(OPERATIONS_A_TICK), move |_, place| {
        crate::cancel::checkpoint();
        ticks.set(ticks.get() + 1);
        if ticks.get() <= OPERATIONS / OPERATIONS_A_TICK {
            return Ok(VmState::Continue);
        }
        let (file, line) = (place.source().short_src, place.current_line());
        let (file, line) = (file.unwrap_or_default(), line.unwrap_or(1));
        Err(mlua::Error::runtime(format!("{file}:{line}: {}", errors::TOO_MANY_OPERATIONS)))
    })?;
    Ok(lua)
}

/// Sets the globals `lab`, `require` and `print`.
fn set_globals<'scope>(
    lua: &Lua,
    scope: &'scope Scope<'scope, '_>,
    context: &'scope Context<'_, '_>,
    roots: Vec<Handle>,
) -> mlua::Result<()> {
    let run_metatable: Table =
        lua.load(include_str!("prelude.lua")).set_name("=labcheck").eval()?;
    let lab = lua.create_table()?;
    lab.set("settings", lua.to_value(&context.assignment.manifest.settings)?)?;
    kit::register(lua, &lab)?;
    facts::register(lua, &lab, roots.clone())?;
    nodes::register(lua, &lab, roots)?;
    runs::register(lua, scope, &lab, context, run_metatable)?;
    verdicts::register(scope, &lab, context)?;
    lua.load(include_str!("library.lua")).set_name("=labcheck").call::<()>(&lab)?;
    lab.set_metatable(Some(lua.create_table_from([("__index", lua.create_function(unknown)?)])?))?;

    let loaded = lua.create_table()?;
    let require = move |lua: &Lua, Text(name)| {
        if !loaded.contains_key(name.as_str())? {
            // Marked first, so that two files which require each other do not recurse.
            loaded.set(name.as_str(), true)?;
            match load(lua, context.assignment, &format!("{name}.lua"))? {
                Value::Nil => {}
                module => loaded.set(name.as_str(), module)?,
            }
        }
        loaded.get::<Value>(name)
    };
    let print = |_: &Lua, values: Variadic<Value>| {
        let texts: mlua::Result<Vec<_>> = values.iter().map(Value::to_string).collect();
        eprintln!("{}", crate::text::visible(&texts?.join("\t")));
        Ok(())
    };
    lua.globals().set("require", scope.create_function(require)?)?;
    lua.globals().set("print", lua.create_function(print)?)?;
    lua.globals().set("lab", lab)
}

/// A slip in a name of the API is an error at once, rather than a `nil` that travels.
fn unknown(_: &Lua, (lab, Text(name)): (Table, Text)) -> mlua::Result<()> {
    if name == "language" {
        return Ok(());
    }
    let mut known: Vec<String> =
        lab.pairs::<String, Value>().flatten().map(|(key, _)| key).collect();
    known.sort();
    let help = suggestion(&name, known.iter().map(String::as_str));
    Err(errors::with_help(&format!("there is no `lab.{name}`"), &help))
}

fn load(lua: &Lua, assignment: &Assignment, name: &str) -> mlua::Result<Value> {
    let Some(script) = assignment.scripts.get(name) else {
        let help = suggestion(name, assignment.scripts.keys().map(String::as_str));
        return Err(errors::with_help(&format!("the assignment has no `{name}`"), &help));
    };
    lua.load(&script.text).set_name(format!("@{name}")).set_mode(ChunkMode::Text).call(())
}
