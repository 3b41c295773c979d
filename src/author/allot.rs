//! Shares out what was learned from a changed solution among the rules that the engine has taken over.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use toml_edit::{Array, value};

use super::departure::{origin, requirement_table};
use super::reference;
use crate::assignment::marked::{JUDGED_SLOT, SLOT};
use crate::assignment::{Assignment, Chance, Check, Fact, Model, Requirement};
use crate::build::Toolchains;
use crate::judge::{self, Change, stems};

/// The id that the engine, and every built-in, gives to the rule about randomness.
const RANDOM: &str = "random";

/// Brings the `lines` of each `learned` requirement up to date with `new`'s model. The instructor's own
/// choices stay: only a line that `old` lacked is given out, unless a requirement has nothing to judge.
pub fn allot(toolchains: &Toolchains, old: &Assignment, new: Assignment) -> Result<Assignment> {
    let Some(model) = new.model.as_ref().filter(|_| new.manifest.has(Check::Learned)) else {
        return Ok(new);
    };
    let mut rubric = new.manifest.requirements.clone();
    for own in &mut rubric {
        own.lines.retain(|line| lines_of(model).contains(line));
        if is_idle(own) && own.id == RANDOM && model.chance != Chance::None {
            own.check = Check::Random;
        }
    }
    let is_any_idle = rubric.iter().any(is_idle);
    let is_new = |line: &String| !old.model.iter().flat_map(lines_of).contains(line);
    let mut open = free_lines(model, &rubric);
    open.retain(|line| is_any_idle || is_new(line));
    if is_any_idle || !open.is_empty() {
        let change = if new.manifest.has(Check::Script) {
            // The script's rules are the built-in reference's, so the rest is where that one differs.
            let mut earlier = reference::program(reference::build(toolchains, &origin(&new)?)?)?;
            let Change { lines, flow } = judge::change(&new, model, earlier.as_mut())?;
            // With other lines at its prompts, that reference's results tell little.
            open.retain(|line| !flow && lines.contains(line));
            Change { lines: open, flow: flow && is_any_idle }
        } else {
            Change { lines: open, flow: is_any_idle }
        };
        give_out(change, model, &mut rubric);
    }
    write(&new, &rubric)
}

fn is_idle(requirement: &Requirement) -> bool {
    requirement.check == Check::Learned && requirement.lines.is_empty() && !requirement.flow
}

fn lines_of(model: &Model) -> impl Iterator<Item = &String> {
    model.facts.iter().flat_map(Fact::lines)
}

fn free_lines(model: &Model, rubric: &[Requirement]) -> Vec<String> {
    let is_free = |line: &&String| rubric.iter().all(|own| !own.lines.contains(line));
    lines_of(model).filter(is_free).cloned().collect()
}

fn give_out(change: Change, model: &Model, rubric: &mut [Requirement]) {
    let words = RuleWords::of(rubric);
    let learned = rubric.iter().positions(|own| own.check == Check::Learned).collect_vec();
    let scripted = rubric.iter().positions(|own| own.check == Check::Script).collect_vec();
    let is_named_by = |rules: &[usize], fact| rules.iter().any(|at| words.is_named_by(*at, fact));
    let is_free = |fact| is_named_by(&learned, fact) || !is_named_by(&scripted, fact);
    let mut strays = Vec::new();
    for fact in model.facts.iter().filter(|fact| is_free(fact)) {
        let lines = fact.lines().filter(|line| change.lines.contains(line)).cloned();
        match best(learned.iter().map(|at| (*at, words.likeness(*at, fact)))) {
            Some(at) => rubric[at].lines.extend(lines),
            None => strays.extend(lines),
        }
    }
    let flow = change.flow && !rubric.iter().any(|own| own.flow);
    if let Some(&at) = learned.iter().find(|at| is_idle(&rubric[**at])).or(learned.first()) {
        rubric[at].lines.extend(strays);
        rubric[at].flow |= flow;
    }
    // Of two changes in one run, only the first was seen.
    for at in learned.into_iter().filter(|at| is_idle(&rubric[*at])).collect_vec() {
        let free = free_lines(model, rubric);
        let named = model.facts.iter().filter(|fact| words.is_named_by(at, fact));
        let lines = named.flat_map(Fact::lines).filter(|line| free.contains(line));
        rubric[at].lines = lines.cloned().collect();
        if is_idle(&rubric[at]) {
            rubric[at].check = Check::Manual;
        }
    }
}

/// The first with the highest score, if that is above 0.
fn best(scored: impl DoubleEndedIterator<Item = (usize, f64)>) -> Option<usize> {
    let (at, score) = scored.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (score > 0.0).then_some(at)
}

/// The stems of each requirement's id and rule. A wrong match only misnames a fault, and the manifest shows it.
struct RuleWords(Vec<[BTreeSet<String>; 2]>);

impl RuleWords {
    fn of(rubric: &[Requirement]) -> Self {
        Self(
            rubric
                .iter()
                .map(|own| [&own.id, &own.rule].map(|text| stems(text).collect()))
                .collect(),
        )
    }

    /// Whether the fact's label holds a word of the requirement's id.
    fn is_named_by(&self, at: usize, fact: &Fact) -> bool {
        !self.0[at][0].is_disjoint(&label(fact))
    }

    fn likeness(&self, at: usize, fact: &Fact) -> f64 {
        let [id, rule] = &self.0[at];
        let rarity = |stem: &String| {
            1.0 / self.0.iter().filter(|[_, rule]| rule.contains(stem)).count() as f64
        };
        let shared = |stems: &BTreeSet<String>| {
            let in_id = id.intersection(stems).count() as f64 / id.len().max(1) as f64;
            2.0 * in_id + rule.intersection(stems).map(rarity).sum::<f64>()
        };
        2.0 * shared(&label(fact)) + shared(&fact.lines().flat_map(|line| stems(line)).collect())
    }
}

/// The words just before what is judged; for rival lines, all their words.
fn label(fact: &Fact) -> BTreeSet<String> {
    let near = |line: &'_ String| match line.split_once(JUDGED_SLOT) {
        Some((before, _)) => stems(before.rsplit(SLOT).next().unwrap_or_default()).collect_vec(),
        None => stems(line).collect(),
    };
    fact.lines().flat_map(near).collect()
}

fn write(assignment: &Assignment, rubric: &[Requirement]) -> Result<Assignment> {
    let mut manifest = assignment.manifest_text()?.parse()?;
    let pairs = assignment.manifest.requirements.iter().zip(rubric);
    for (_, own) in
        pairs.filter(|(a, b)| (a.check, &a.lines, a.flow) != (b.check, &b.lines, b.flow))
    {
        let table = requirement_table(&mut manifest, &own.id)?;
        table["check"] = value(own.check.to_string());
        table.retain(|key, _| key != "lines" && key != "flow");
        if !own.lines.is_empty() {
            let mut lines = Array::from_iter(&own.lines);
            lines.iter_mut().for_each(|line| line.decor_mut().set_prefix("\n  "));
            lines.set_trailing_comma(true);
            lines.set_trailing("\n");
            table["lines"] = value(lines);
        }
        if own.flow {
            table["flow"] = value(true);
        }
    }
    assignment.edited(manifest.to_string())
}
