//! `lab.run` and `lab.cases`.

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Function, Lua, Scope, Table, UserData, UserDataRef, Value};

use super::Context;
use super::errors::with_help;
use crate::assignment::{Case, suggestion};
use crate::judge::runs::{Cut, Run, RunRequest};
use crate::judge::script::kit::Text;
use crate::judge::text::screen::plain;
use crate::run::{Ending, Plan, Program, Reply, Turn};

const KEYS: [&str; 9] =
    ["name", "case", "args", "draws", "start", "input", "answer", "stop_after_lines", "probe"];
const MOST_RUNS: usize = 100_000;
const RECORD: &str = "__record";

/// Ties a record's life to its run's table, so that Lua's memory limit bounds both.
struct Held(Rc<Run>);

impl UserData for Held {}

pub fn record_of(run: &Table) -> Option<Rc<Run>> {
    run.raw_get::<UserDataRef<Held>>(RECORD).ok().map(|held| held.0.clone())
}

/// Makes the tables that a script sees of runs.
#[derive(Clone)]
struct Tables {
    metatable: Table,
    stop: Table,
}

impl Tables {
    fn run(&self, lua: &Lua, name: &str, state: &Table) -> mlua::Result<Table> {
        let run = lua.create_table_with_capacity(0, 8)?;
        run.raw_set("name", name)?;
        run.raw_set("state", state)?;
        run.raw_set("turns", lua.create_table()?)?;
        run.set_metatable(Some(self.metatable.clone()))?;
        Ok(run)
    }

    /// Brings a run's turns up to date. Only the last one that it already has can have changed.
    fn catch_up(lua: &Lua, run: &Table, turns: &[Turn]) -> mlua::Result<()> {
        let list: Table = run.raw_get("turns")?;
        let known = list.raw_len().min(turns.len());
        if known > 0 {
            list.raw_get::<Table>(known)?.raw_set("typed", turns[known - 1].typed.as_deref())?;
        }
        for turn in &turns[known..] {
            let table = lua.create_table_with_capacity(0, 5)?;
            table.raw_set("text", &*plain(&turn.output))?;
            table.raw_set("typed", turn.typed.as_deref())?;
            table.raw_set("keys", turn.keys)?;
            table.raw_set("draws", turn.draws.len())?;
            table.raw_set("seeds", turn.seeds)?;
            list.raw_push(table)?;
        }
        Ok(())
    }

    fn finish(
        lua: &Lua,
        run: &Table,
        turns: &[Turn],
        ending: &Ending,
        files: &BTreeMap<String, String>,
    ) -> mlua::Result<()> {
        // The last turn of a run that was stopped at a read is known already, and may have been cut.
        run.raw_get::<Table>("turns")?.raw_set(turns.len(), Value::Nil)?;
        Self::catch_up(lua, run, turns)?;
        let ending = match ending {
            Ending::Exited => "exited",
            Ending::Crashed(_) => "crashed",
            Ending::Limit(_) => "limit",
            Ending::Waiting => "waiting",
            Ending::Stopped => "stopped",
        };
        run.raw_set("ending", ending)?;
        run.raw_set("files", files.clone())
    }

    /// Asks a script's `answer` function what to type.
    fn reply(
        &self,
        lua: &Lua,
        answer: &Function,
        run: &Table,
        turns: &[Turn],
    ) -> mlua::Result<Reply> {
        Self::catch_up(lua, run, turns)?;
        match answer.call::<Value>(run)? {
            Value::Nil => Ok(Reply::Nothing),
            Value::Table(table) if table == self.stop => Ok(Reply::Stop),
            line @ (Value::String(_) | Value::Integer(_) | Value::Number(_)) => {
                Ok(Reply::Line(lua.unpack::<Text>(line)?.0))
            }
            other => {
                let problem = format!("`answer` returned a {}", other.type_name());
                Err(with_help(&problem, "return the line to type, lab.STOP or nil"))
            }
        }
    }
}

pub fn register<'scope>(
    lua: &Lua,
    scope: &'scope Scope<'scope, '_>,
    lab: &Table,
    context: &'scope Context<'_, '_>,
    metatable: Table,
) -> mlua::Result<()> {
    let tables = Tables { metatable, stop: lua.create_table()? };
    lab.set("STOP", &tables.stop)?;
    lab.set("cases", cases(lua, scope, context, tables.clone())?)?;
    lab.set(
        "run",
        scope.create_function(move |lua, spec: Table| run(lua, context, &tables, &spec))?,
    )
}

/// A snapshot is copied into Lua only when a script first asks for it.
fn cases<'scope>(
    lua: &Lua,
    scope: &'scope Scope<'scope, '_>,
    context: &'scope Context<'_, '_>,
    tables: Tables,
) -> mlua::Result<Table> {
    let snapshot = move |lua: &Lua, (case, key): (Table, Value)| {
        if key.as_string().is_none_or(|key| *key != "snapshot") {
            return Ok(None);
        }
        let name: String = case.raw_get("name")?;
        let Some(snapshot) = context.assignment.snapshots.get(&name) else { return Ok(None) };
        let made = &snapshot.transcript;
        let run = tables.run(lua, &name, &lua.create_table()?)?;
        Tables::finish(lua, &run, &made.turns, &made.ending, &made.files)?;
        run.raw_set("steered", case.raw_get::<Table>("draws")?.raw_len() > 0)?;
        case.raw_set("snapshot", &run)?;
        Ok(Some(run))
    };
    let metatable = lua.create_table_from([("__index", scope.create_function(snapshot)?)])?;
    let list = lua.create_table()?;
    for case in &context.assignment.manifest.cases {
        let table = lua.create_table()?;
        table.raw_set("name", case.name.as_str())?;
        table.raw_set("args", case.args.as_slice())?;
        table.raw_set("input", case.input.as_slice())?;
        table.raw_set(
            "draws",
            lua.create_sequence_from(case.draws.iter().map(ToString::to_string))?,
        )?;
        table.raw_set("hidden", case.hidden)?;
        table.set_metatable(Some(metatable.clone()))?;
        list.raw_push(table)?;
    }
    Ok(list)
}

fn run(lua: &Lua, context: &Context<'_, '_>, tables: &Tables, spec: &Table) -> mlua::Result<Table> {
    let mut runs = context
        .runs
        .try_borrow_mut()
        .map_err(|_| with_help("lab.run was called inside `answer`", "make one run at a time"))?;
    let runs = runs.as_mut().ok_or_else(|| {
        with_help("there is no program to run", "call lab.run only from judge_runs")
    })?;
    if runs.names().len() >= MOST_RUNS {
        return Err(mlua::Error::runtime(format!(
            "the script passed its limit of {MOST_RUNS} runs"
        )));
    }
    let keys = spec.pairs::<String, Value>().map(|pair| Ok(pair?.0));
    let keys = keys.collect::<mlua::Result<Vec<_>>>()?;
    if let Some(key) = keys.iter().filter(|key| !KEYS.contains(&key.as_str())).min() {
        return Err(with_help(&format!("lab.run takes no `{key}`"), &suggestion(key, KEYS)));
    }
    let case =
        spec.get::<Option<Table>>("case")?.map(|case| find_case(context, &case)).transpose()?;
    let request = order(spec, case)?;
    let mut run = tables.run(lua, &request.name, &lua.create_table()?)?;
    let mut attempts = Vec::new();
    let made = match (spec.get::<Option<Function>>("answer")?, case) {
        (None, Some(case)) if keys.len() == 1 => runs.case(case).inspect(|made| runs.count(made)),
        (None, _) => {
            let own = strings(spec, "input")?;
            let model = case.filter(|_| own.is_none()).map(|case| case.name.as_str());
            let lines = own.or(case.map(|case| case.input.clone())).unwrap_or_default();
            runs.run(request, &mut runs.typing(&lines, model))
        }
        (Some(answer), _) => {
            let name = request.name.clone();
            runs.run(request, &mut |program: &mut dyn Program, plan: &Plan| {
                let run = tables.run(lua, &name, &lua.create_table()?)?;
                attempts.push((plan.draws.is_empty(), run.clone()));
                let typist = &mut |turns: &[Turn]| Ok(tables.reply(lua, &answer, &run, turns)?);
                Ok((program.run(plan, typist)?, Vec::new()))
            })
        }
    };
    let record = made.map_err(|error| {
        error.downcast::<mlua::Error>().unwrap_or_else(|own| {
            context.failure.replace(Some(own));
            mlua::Error::runtime("the program could not be run")
        })
    })?;
    if record.cut == Some(Cut::Withheld) {
        attempts.clear();
    }
    let unsteered = record.request.plan.draws.is_empty();
    if let Some((_, kept)) = attempts.into_iter().rfind(|attempt| attempt.0 == unsteered) {
        run = kept;
    }
    Tables::finish(lua, &run, &record.turns, &record.ending, &record.files)?;
    run.raw_set("name", record.request.name.as_str())?;
    run.raw_set("steered", record.steered())?;
    let cut = record.cut.map(|cut| match cut {
        Cut::Shortened => "shortened",
        Cut::Withheld => "withheld",
    });
    run.raw_set("cut", cut)?;
    run.raw_set(RECORD, Held(record))?;
    Ok(run)
}

fn find_case<'a>(context: &Context<'a, '_>, case: &Table) -> mlua::Result<&'a Case> {
    let name = case.get::<Option<String>>("name")?;
    let found =
        context.assignment.manifest.cases.iter().find(|case| Some(&case.name) == name.as_ref());
    found.ok_or_else(|| with_help("this is no case", "pass an item of lab.cases"))
}

fn strings(spec: &Table, key: &str) -> mlua::Result<Option<Vec<String>>> {
    let list = spec.get::<Option<Vec<Text>>>(key).map_err(|_| {
        with_help(&format!("`{key}` is a list of strings"), &format!("write {key} = {{\"...\"}}"))
    })?;
    Ok(list.map(|list| list.into_iter().map(|text| text.0).collect()))
}

/// What the script gives overrides what the case does.
fn order(spec: &Table, case: Option<&Case>) -> mlua::Result<RunRequest> {
    let mut request = case.map(RunRequest::of).unwrap_or_default();
    if let Some(Text(name)) = spec.get("name")? {
        request.name = name;
    }
    if request.name.is_empty() {
        return Err(with_help("this run has no name", "give it a `name` or a `case`"));
    }
    if let Some(args) = strings(spec, "args")? {
        request.plan.args = args;
    }
    if let Some(draws) = strings(spec, "draws")? {
        let draws: Result<_, String> = draws.iter().map(|draw| draw.parse()).collect();
        request.plan.draws = draws.map_err(mlua::Error::runtime)?;
    }
    request.plan.start = spec.get::<Option<u32>>("start")?.unwrap_or(0);
    request.plan.stop_after_lines = spec.get("stop_after_lines")?;
    request.probe = spec.get("probe")?;
    Ok(request)
}
