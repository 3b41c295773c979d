//! A solution that departs from a built-in's handout: the rules that it breaks, and what the instructor
//! must now look at.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result};
use itertools::Itertools;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::{counted, reference};
use crate::assignment::{
    Assignment, Check, MANIFEST, Manifest, Requirement, Snapshot, is_builtin_requirement,
};
use crate::build::Toolchains;
use crate::judge::{self, Options, Report, Status};
use crate::text::visible;

const LOST: &str = "The script cannot follow this solution.";

/// Whether it is a copy of a built-in, or extends one. An author's own script may use the same ids.
pub fn has_built_in_script(assignment: &Assignment) -> Result<bool> {
    let Manifest { script, settings, .. } = &assignment.manifest;
    Ok(script.is_some()
        && origin(assignment)?.manifest.settings.keys().all(|key| settings.contains_key(key)))
}

fn is_built_in_rule(requirement: &Requirement) -> bool {
    matches!(requirement.check, Check::Script | Check::SourceScript)
        && is_builtin_requirement(&requirement.id)
}

/// The built-in whose settings and rubric are most like those of `assignment`.
pub fn origin(assignment: &Assignment) -> Result<Assignment> {
    let own = &assignment.manifest;
    let likeness = |Assignment { manifest, .. }: &Assignment| {
        let is_kept = |id: &String| own.requirements.iter().any(|own| own.id == *id);
        let is_same = |(key, value): &(&String, &_)| own.settings.get(*key) == Some(*value);
        manifest.settings.iter().filter(is_same).count()
            + manifest.requirements.iter().filter(|other| is_kept(&other.id)).count()
    };
    let scripted = Assignment::builtins()?.into_iter().filter(|own| own.manifest.script.is_some());
    scripted.max_by_key(likeness).context("there is no built-in")
}

/// A built-in rule that does not hold for the solution, and what the script said of it.
pub struct Broken {
    id: String,
    why: String,
}

/// The built-in rules that the solution breaks, given the outcome of grading it by `assignment`.
pub fn broken_rules(
    toolchains: &Toolchains,
    assignment: &Assignment,
    graded: &Result<Report>,
) -> Result<Vec<Broken>> {
    if !has_built_in_script(assignment)? {
        return Ok(Vec::new());
    }
    let rubric = &assignment.manifest.requirements;
    let about_runs =
        rubric.iter().filter(|own| is_built_in_rule(own) && own.check == Check::Script);
    let all_about_runs = |why: &str| {
        about_runs.map(|own| Broken { id: own.id.clone(), why: why.into() }).collect_vec()
    };
    let report = match graded {
        Ok(report) => report,
        Err(error) if script_is_sound(toolchains, assignment).is_ok() => {
            let cause = error.to_string();
            return Ok(all_about_runs(&format!(
                "{LOST} {}",
                cause.lines().next().unwrap_or_default()
            )));
        }
        Err(_) => return Ok(Vec::new()),
    };
    let verdicts = || rubric.iter().zip(&report.requirements);
    let mut broken = verdicts()
        .filter(|(own, verdict)| is_built_in_rule(own) && verdict.status == Status::Fail)
        .map(|(own, verdict)| Broken { id: own.id.clone(), why: verdict.message.clone() })
        .collect_vec();
    // The solution finishes its cases, so it is the script that cannot find the way to its end.
    let is_lost =
        verdicts().any(|(own, it)| own.check == Check::Finishes && it.status == Status::Fail);
    let (met, unmet): (Vec<_>, Vec<_>) = verdicts()
        .filter(|(own, _)| own.check == Check::Script)
        .partition(|(_, verdict)| verdict.status == Status::Pass);
    let has_departed = !unmet.is_empty() || assignment.manifest.has(Check::Learned);
    if has_departed
        && (is_lost || unmet.len() >= met.len() || asks_for_more(toolchains, assignment)?)
    {
        broken.extend(all_about_runs(LOST));
    }
    Ok(broken.into_iter().unique_by(|rule| rule.id.clone()).collect())
}

/// Whether every case reads more lines than the built-in's reference does. The script then finds its
/// way only through programs that are worded as it happens to expect.
fn asks_for_more(toolchains: &Toolchains, assignment: &Assignment) -> Result<bool> {
    let mut earlier = reference::program(reference::build(toolchains, &origin(assignment)?)?)?;
    let mut cases =
        assignment.manifest.cases.iter().filter(|case| !case.input.is_empty()).peekable();
    let has_input = cases.peek().is_some();
    for case in cases {
        let before = reference::run_case(earlier.as_mut(), case, 0)?;
        if before.turns.len() >= assignment.snapshots[&case.name].transcript.turns.len() {
            return Ok(false);
        }
    }
    Ok(has_input)
}

/// Tells an error that the solution causes from a mistake in the Lua.
fn script_is_sound(toolchains: &Toolchains, assignment: &Assignment) -> Result<Report> {
    let mut original = origin(assignment)?;
    original.scripts = assignment.scripts.clone();
    original.manifest.settings = assignment.manifest.settings.clone();
    reference::grade(toolchains, &original)
}

/// The table that sets the keys of a requirement, which is added if the manifest only inherits it.
pub fn requirement_table<'a>(manifest: &'a mut DocumentMut, id: &str) -> Result<&'a mut Table> {
    let list = manifest.entry("requirement").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    if let Ok(tables) = list.clone().into_array_of_tables() {
        *list = Item::ArrayOfTables(tables);
    }
    let tables = list.as_array_of_tables_mut().context("cannot edit the rubric")?;
    let is_it = |table: &Table| table.get("id").and_then(Item::as_str) == Some(id);
    if !tables.iter().any(is_it) {
        tables.push(Table::from_iter([("id", id)]));
    }
    tables.iter_mut().find(|table| is_it(table)).context("cannot edit the rubric")
}

/// The assignment with these rules taken from the script: the engine gets those about runs, and the
/// instructor those about the source, or all if the solution cannot be learned.
pub fn hand_over(
    assignment: &Assignment,
    broken: &[Broken],
    is_learnable: bool,
) -> Result<Assignment> {
    let mut manifest: DocumentMut = assignment.manifest_text()?.parse()?;
    for own in &assignment.manifest.requirements {
        if !broken.iter().any(|rule| rule.id == own.id) {
            continue;
        }
        let check =
            if own.check == Check::Script && is_learnable { Check::Learned } else { Check::Manual };
        requirement_table(&mut manifest, &own.id)?["check"] = value(check.to_string());
        if check == Check::Learned {
            manifest["version"] = value(2);
            manifest["wording"] = value("free");
        }
    }
    assignment.edited(manifest.to_string())
}

fn screen(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.transcript.turns.iter().map(|turn| turn.output.as_str())
}

/// Whether a case that both have prints something else.
fn differ(old: &Assignment, new: &Assignment) -> bool {
    let changed =
        |(name, made)| new.snapshots.get(name).is_some_and(|now| screen(now).ne(screen(made)));
    old.snapshots.iter().any(changed)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The texts that name someone or something that the solution no longer prints.
fn stale_texts(old: &Assignment, new: &Assignment) -> Vec<String> {
    let [before, now] = [old, new].map(|assignment| {
        let screens = assignment.snapshots.values().flat_map(screen);
        screens
            .flat_map(words)
            .filter(|word| word.starts_with(char::is_uppercase))
            .collect::<BTreeSet<_>>()
    });
    let manifest = &new.manifest;
    let rules =
        manifest.requirements.iter().map(|own| (format!("the rule of `{}`", own.id), &own.rule));
    let texts = [("the title".into(), &manifest.title), ("the summary".into(), &manifest.summary)];
    let stale = |(place, text): (String, &String)| {
        let gone = words(text)
            .find(|word| word.len() > 2 && before.contains(word) && !now.contains(word))?;
        Some(format!("{place} says \"{gone}\", which the solution no longer prints"))
    };
    texts.into_iter().chain(rules).filter_map(stale).collect()
}

/// The cases that have come to end before all of their input is typed.
fn stale_cases(old: &Assignment, new: &Assignment) -> Vec<String> {
    let typed = |assignment: &Assignment, name: &str| {
        Some(
            assignment
                .snapshots
                .get(name)?
                .transcript
                .turns
                .iter()
                .flat_map(|turn| &turn.typed)
                .count(),
        )
    };
    let stale = new.manifest.cases.iter().filter_map(|case| {
        let now = typed(new, &case.name)?;
        (now < case.input.len() && now < typed(old, &case.name)?).then(|| {
            format!(
                "the case `{}` ends with {} untyped",
                case.name,
                counted(case.input.len() - now, "line")
            )
        })
    });
    stale.collect()
}

/// Whether `old` had a built-in's snapshots, and that one's reference still gets full marks by `new`.
fn old_solution_passes(
    toolchains: &Toolchains,
    old: &Assignment,
    new: &Assignment,
) -> Result<bool> {
    let origin = origin(old)?;
    if !origin.snapshots.keys().any(|name| old.snapshots.contains_key(name)) || differ(old, &origin)
    {
        return Ok(false);
    }
    let build = reference::build(toolchains, &origin)?;
    let report = judge::judge(new, build, &Options::default(), toolchains.confinement())?;
    Ok(!report.has_failure() && report.requirements.iter().all(|it| it.status != Status::Review))
}

/// Who judges a rule now, and by what.
fn fate(requirement: &Requirement) -> String {
    let lines = requirement.lines.iter().map(|line| format!("`{line}`"));
    let flow = requirement.flow.then(|| "how many lines are read".to_owned());
    match requirement.check {
        Check::Learned => format!("Now judged by {}.", lines.chain(flow).join(", ")),
        Check::Random => {
            "Now judged by the range, odds and seeding of the solution's draws.".into()
        }
        _ => "Now yours to score: nothing that labcheck can learn of the solution stands for it."
            .into(),
    }
}

pub fn tell(
    toolchains: &Toolchains,
    old: &Assignment,
    new: &Assignment,
    broken: &[Broken],
    out: &mut dyn Write,
) -> Result<()> {
    if !broken.is_empty() {
        writeln!(
            out,
            "warning: the solution breaks these built-in rules. Each keeps its id and points, and is \
             judged against the new snapshots in free wording where it can be:"
        )?;
        for own in &new.manifest.requirements {
            if let Some(Broken { id, why }) = broken.iter().find(|rule| rule.id == own.id) {
                let text = format!("  {id}: {}\n    {why}\n    {}", own.rule, fate(own));
                writeln!(out, "{}", visible(&text))?;
            }
        }
        writeln!(
            out,
            "Students read those rules, so reword each `rule` in {MANIFEST} that the handout has changed. \
             If the solution is at fault, mend it and put that requirement's `check` back."
        )?;
    }
    if new.manifest.script.is_none() || !differ(old, new) {
        return Ok(());
    }
    for stale in [stale_texts(old, new), stale_cases(old, new)].concat() {
        writeln!(out, "warning: {}.", visible(&stale))?;
    }
    if old_solution_passes(toolchains, old, new)? {
        writeln!(
            out,
            "warning: the old solution still fails nothing, so no automatic check sees this change."
        )?;
    }
    Ok(())
}
