//! Which of the solution's slots are results, and not echoes, counters, constants or repeats.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::fields::RECENT;
use super::literals::Literals;
use crate::assignment::marked::{Kind, Line, Slot};
use crate::assignment::{Case, Example, Model};
use crate::judge::text::numbers::numbers;

/// One slot in one line of one run.
struct Instance<'a> {
    run: usize,
    reply: usize,
    text: &'a str,
    /// Where in the input, or in the output before it, the same stands.
    echoes: HashSet<String>,
    repeats: HashSet<(Slot, bool)>,
}

pub struct Value<'a> {
    pub slot: Slot,
    pub line: &'a Line,
}

/// The same for `5` and `5.00`, and for one word in any spacing.
fn plainly(text: &str) -> String {
    match numbers(text).collect_vec() {
        found
            if !found.is_empty()
                && !text.contains(char::is_alphabetic)
                && found.iter().all(|number| number.value.abs() < 1e15) =>
        {
            found.iter().map(|number| number.value).join(" ")
        }
        _ => text.split_whitespace().join(" "),
    }
}

/// What has been typed before `reply`, by names that mean the same in every run.
fn given(example: &Example, reply: usize, case: Option<&Case>) -> Vec<(String, String)> {
    let mut found: HashMap<String, String> = HashMap::new();
    let (mut all, mut at_field): (Vec<String>, HashMap<&str, Vec<String>>) = Default::default();
    for (turn, earlier) in example.replies[..reply].iter().enumerate() {
        let Some(typed) = &earlier.typed else { continue };
        let field = earlier.last_line().map_or("", Line::template);
        let mut parts = vec![typed.clone()];
        parts.extend(numbers(typed).map(|number| typed[number.span].to_owned()).take(8));
        let words = typed.split([' ', ',']).filter(|word| !word.is_empty()).collect_vec();
        let parts = parts
            .iter()
            .map(|part| plainly(part))
            .enumerate()
            .map(|(at, part)| (format!("number {at}"), part));
        let is_near = turn < RECENT || reply - turn <= RECENT || !at_field.contains_key(field);
        for (name, part) in parts.filter(|_| is_near).chain(
            words
                .iter()
                .take(if is_near { 8 } else { 0 })
                .enumerate()
                .map(|(at, word)| (format!("word {at}"), plainly(word))),
        ) {
            for place in [
                format!("line {turn}"),
                format!("latest at {field}"),
                format!("{} lines back", reply - turn),
            ] {
                found.insert(format!("{name} of {place}"), part.clone());
            }
        }
        all.extend(words.iter().map(|word| plainly(word)));
        at_field.entry(field).or_default().extend(words.iter().map(|word| plainly(word)));
    }
    let args = case.into_iter().flat_map(|case| &case.args).map(|arg| plainly(arg)).collect_vec();
    for (name, list) in
        at_field.iter().map(|(field, list)| (*field, list)).chain([("all", &all), ("args", &args)])
    {
        found.insert(format!("list {name}"), list.join(" "));
        found.insert(
            format!("list but the last {name}"),
            list[..list.len().saturating_sub(1)].join(" "),
        );
        found.extend(
            list.iter()
                .enumerate()
                .map(|(at, item)| (format!("item {at} of {name}"), item.clone())),
        );
    }
    found.into_iter().collect()
}

pub fn values<'a>(model: &'a Model, cases: &[Case], literals: &Literals) -> Vec<Value<'a>> {
    let mut all: Vec<Value<'a>> = Vec::new();
    let mut instances: HashMap<Slot, Vec<Instance<'a>>> = HashMap::new();
    for (run, example) in model.examples.iter().enumerate() {
        let mut latest: HashMap<Slot, (String, usize)> = HashMap::new();
        let mut counts: HashMap<Slot, usize> = HashMap::new();
        for (reply, said) in example.replies.iter().enumerate() {
            let has_values =
                said.lines.iter().flat_map(Line::slots).any(|slot| slot.kind == Kind::Value);
            let given = if has_values {
                given(example, reply, cases.iter().find(|case| case.name == example.case))
            } else {
                Vec::new()
            };
            let given = given.into_iter().map(|(name, text)| (text, name)).into_group_map();

            for line in &said.lines {
                for (index, piece) in
                    line.slots().enumerate().filter(|(_, piece)| piece.kind == Kind::Value)
                {
                    let (slot, text) = (
                        Slot { template: line.template().to_owned(), index },
                        plainly(&piece.text),
                    );
                    let count = counts.entry(slot.clone()).or_default();
                    let own_item = format!("item {count} of ");
                    *count += 1;
                    let echoes = given.get(&text).into_iter().flatten();
                    let echoes = echoes
                        .flat_map(|name| [name.clone(), name.replace(&own_item, "each item of ")])
                        .collect();
                    let same = latest
                        .iter()
                        .filter(|(other, (shown, _))| **other != slot && *shown == text);
                    let repeats = same.flat_map(|(other, (_, when))| {
                        [
                            (other.clone(), false),
                            (other.clone(), *when == reply || said.typed.is_some()),
                        ]
                    });
                    let instance = Instance {
                        run,
                        reply,
                        text: &piece.text,
                        echoes,
                        repeats: repeats.collect(),
                    };
                    if !instances.contains_key(&slot) {
                        all.push(Value { slot: slot.clone(), line });
                    }
                    instances.entry(slot.clone()).or_default().push(instance);
                    // What a file holds is a result, though the screen showed it too.
                    latest.insert(slot, (text, reply));
                }
            }
            if said.typed.is_none() {
                latest.clear();
            }
        }
    }
    let is_constant = |seen: &[Instance]| {
        seen.iter().all(|instance| {
            numbers(instance.text).next().is_some_and(|number| literals.has_number(number.value))
        }) && seen
            .iter()
            .chunk_by(|instance| (instance.run, instance.reply))
            .into_iter()
            .map(|(_, shown)| shown.map(|instance| instance.text).collect_vec())
            .all_equal()
    };
    all.retain(|value| !is_constant(&instances[&value.slot]));
    let is_result = |value: &&Value| {
        let seen = &instances[&value.slot];
        let is_echo = seen[0]
            .echoes
            .iter()
            .any(|name| seen.iter().all(|instance| instance.echoes.contains(name)));
        // A running total that comes again at the end is the final result.
        let is_running = |slot: &Slot| {
            instances[slot]
                .iter()
                .tuple_windows()
                .any(|(a, b)| a.run == b.run && a.reply != b.reply)
        };
        let is_repeat = seen[0].repeats.iter().any(|repeat| {
            (repeat.1 || !is_running(&repeat.0))
                && seen.iter().all(|instance| instance.repeats.contains(repeat))
        });
        !is_echo && !is_repeat && !is_counter(seen)
    };
    let results: HashSet<_> =
        all.iter().filter(is_result).map(|value| value.slot.clone()).collect();
    // Where a lab does no more than echo or count, that is its result.
    if !results.is_empty() || has_other_results(model) {
        all.retain(|value| results.contains(&value.slot));
    }
    all
}

fn has_other_results(model: &Model) -> bool {
    let kinds = |example: &Example| {
        let words = example
            .lines()
            .flat_map(Line::slots)
            .filter(|slot| slot.kind == Kind::Word)
            .map(|slot| slot.text.clone());
        example
            .lines()
            .map(|line| line.template().to_owned())
            .chain(words)
            .sorted()
            .dedup()
            .collect_vec()
    };
    !model.examples.iter().filter(|example| example.doubt.is_none()).map(kinds).all_equal()
}

/// Whether it starts at one number in every run and moves on by one, or stays for another try.
fn is_counter(seen: &[Instance<'_>]) -> bool {
    let whole = |instance: &Instance| instance.text.parse::<i64>().ok();
    let firsts = seen.iter().dedup_by(|a, b| a.run == b.run).map(whole).collect_vec();
    let pairs = seen.iter().tuple_windows().filter(|(a, b)| a.run == b.run);
    let steps = pairs.map(|(a, b)| {
        let (before, now) = (whole(a)?, whole(b)?);
        Some(if a.reply != b.reply && Some(now) == firsts[0] { 0 } else { now - before })
    });
    let Some(steps) = steps.collect::<Option<HashSet<i64>>>() else { return false };
    let only = |allowed: &[i64]| steps.iter().all(|step| allowed.contains(step));
    let counts = match firsts[0] {
        Some(1) => steps.contains(&1) && only(&[0, 1]),
        _ => !steps.is_empty() && (only(&[1]) || only(&[-1])),
    };
    counts && firsts.iter().all_equal()
}
