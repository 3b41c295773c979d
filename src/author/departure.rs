//! A solution that departs from a built-in's handout: the rules that it breaks, and what the instructor
//! must now look at.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::{Context, Result};
use itertools::Itertools;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use super::{counted, reference};
use crate::assignment::{Assignment, Check, MANIFEST, Snapshot, is_builtin_requirement};
use crate::build::Toolchains;
use crate::judge::{self, Options, Report, Status};
use crate::text::visible;

/// The requirements that `report` fails, if they are a few of a built-in's rules about runs. Anything
/// else is more likely a mistake in the solution than a new handout.
pub fn broken_rules(assignment: &Assignment, report: &Report) -> Vec<String> {
    let scripted = assignment.manifest.requirements.iter().filter(|own| own.check == Check::Script);
    let rules = scripted.map(|own| &own.id).filter(|id| is_builtin_requirement(id)).collect_vec();
    let failed = report.requirements.iter().filter(|verdict| verdict.status == Status::Fail);
    let failed = failed.map(|verdict| verdict.id.clone()).collect_vec();
    let are_few = 2 * failed.len() < rules.len() && failed.iter().all(|id| rules.contains(&id));
    if are_few { failed } else { Vec::new() }
}

/// The assignment with these requirements left to the instructor, under the same ids and points.
pub fn with_manual(assignment: &Assignment, ids: &[String]) -> Result<Assignment> {
    let mut manifest: DocumentMut = assignment.manifest_text()?.parse()?;
    let list = manifest.entry("requirement").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let mut tables =
        std::mem::take(list).into_array_of_tables().ok().context("cannot edit the rubric")?;
    for id in ids {
        let is_it = |table: &Table| table.get("id").and_then(Item::as_str) == Some(id);
        if !tables.iter().any(is_it) {
            tables.push(Table::from_iter([("id", id.as_str())]));
        }
        tables
            .iter_mut()
            .filter(|table| is_it(table))
            .for_each(|table| table["check"] = value("manual"));
    }
    *list = Item::ArrayOfTables(tables);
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

/// Whether `old` had a built-in's snapshots, and that one's reference fails nothing by `new`.
fn old_solution_passes(
    toolchains: &Toolchains,
    old: &Assignment,
    new: &Assignment,
) -> Result<bool> {
    let is_origin = |builtin: &Assignment| {
        builtin.snapshots.keys().any(|name| old.snapshots.contains_key(name))
            && !differ(old, builtin)
    };
    let Some(origin) = Assignment::builtins()?.into_iter().find(is_origin) else {
        return Ok(false);
    };
    let build = reference::build(toolchains, &origin)?;
    Ok(!judge::judge(new, build, &Options::default(), toolchains.confinement())?.has_failure())
}

/// `broken` has a few lines for each rule that is now `manual`.
pub fn tell(
    toolchains: &Toolchains,
    old: &Assignment,
    new: &Assignment,
    broken: &[String],
    out: &mut dyn Write,
) -> Result<()> {
    if !broken.is_empty() {
        writeln!(
            out,
            "warning: the solution breaks these built-in rules. Each keeps its id and points, and is now yours \
             to score:\n{}\nReword each `rule` in {MANIFEST}. If the solution is at fault, mend it and put \
             `check = \"script\"` back.",
            broken.join("\n")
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
