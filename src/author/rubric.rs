//! Keeps a manifest's learned requirements in step with the solution, and the instructor's changes in place.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};

use crate::assignment::{Check, Requirement};

/// What the learned requirements share until the instructor changes one.
const POINTS: f64 = 16.0;

pub struct Revision {
    pub manifest: String,
    /// For the model: each requirement that has been offered, with the points that it came with.
    pub offered: BTreeMap<String, f64>,
    /// What changed in a rubric that the instructor had made their own.
    pub remarks: Vec<String>,
}

/// What a requirement is about, whatever it is called.
fn key(requirement: &Requirement) -> String {
    let about = requirement.line.iter().chain(&requirement.outcomes).join(" | ");
    format!("{} {about}", requirement.check).trim_end().to_owned()
}

/// Even shares, in the largest of whole, half and quarter points that keeps them near.
fn shares(count: usize) -> impl Iterator<Item = f64> {
    let unit =
        [1.0, 0.5].into_iter().find(|unit| POINTS / unit >= 2.0 * count as f64).unwrap_or(0.25);
    let units = (POINTS / unit) as usize;
    (0..count).map(move |at| (units / count + usize::from(at < units % count)) as f64 * unit)
}

fn points(points: f64) -> Item {
    if points.fract() == 0.0 { value(points as i64) } else { value(points) }
}

fn table(requirement: &Requirement) -> Result<Table> {
    let mut table = toml::to_string(requirement)?.parse::<DocumentMut>()?.into_table();
    table["points"] = points(requirement.points);
    table.decor_mut().set_prefix("\n");
    Ok(table)
}

/// `current` are the requirements of `manifest`, and `offered` what was written there before.
pub fn revise(
    manifest: &str,
    current: &[Requirement],
    offered: &BTreeMap<String, f64>,
    learned: &[Requirement],
) -> Result<Revision> {
    let mut document: DocumentMut = manifest.parse().context("cannot read the manifest")?;
    let old = document
        .get("requirement")
        .and_then(Item::as_array_of_tables)
        .filter(|tables| tables.len() == current.len());
    let Some(old) = old.filter(|_| !document.contains_key("extends")).cloned() else {
        return Ok(Revision {
            manifest: manifest.to_owned(),
            offered: offered.clone(),
            remarks: Vec::new(),
        });
    };
    let has = |requirements: &[Requirement], wanted: &str| {
        requirements.iter().any(|own| key(own) == wanted)
    };
    let is_untouched = offered.iter().all(|(offer, points)| {
        current.iter().any(|own| key(own) == *offer && own.points == *points)
    });
    let mut new = learned
        .iter()
        .filter(|new| !offered.contains_key(&key(new)) && !has(current, &key(new)))
        .cloned()
        .collect_vec();
    let weights = current
        .iter()
        .filter(|own| offered.contains_key(&key(own)))
        .map(|own| own.points)
        .collect_vec();
    let usual = if weights.is_empty() {
        1.0
    } else {
        (4.0 * weights.iter().sum::<f64>() / weights.len() as f64).round() / 4.0
    };

    let mut remarks = Vec::new();
    let mut rows: Vec<(Requirement, Option<Table>)> = Vec::new();
    for (own, table) in current.iter().zip(old) {
        if !offered.contains_key(&key(own)) || has(learned, &key(own)) {
            rows.push((own.clone(), Some(table)));
        } else if let Some(heir) =
            new.iter().position(|new| new.check == own.check).filter(|_| !is_untouched)
        {
            let heir = Requirement { id: own.id.clone(), points: own.points, ..new.remove(heir) };
            remarks.push(format!("`{}` keeps its points, and now reads: {}", own.id, heir.rule));
            rows.push((heir, None));
        } else if !is_untouched {
            remarks
                .push(format!("`{}` is gone, since the solution no longer prints that.", own.id));
        }
    }
    for mut requirement in new {
        let ids = [requirement.id.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{}-{number}", requirement.id)));
        let id = { ids }
            .find(|id| rows.iter().all(|(own, _)| !own.id.eq_ignore_ascii_case(id)))
            .unwrap_or_default();
        (requirement.id, requirement.points) = (id, usual);
        remarks.extend((!is_untouched).then(|| {
            format!("`{}` is new, at {usual} points: {}", requirement.id, requirement.rule)
        }));
        // In the solution's order, and before what the instructor scores by hand.
        let rank = |own: &Requirement| learned.iter().position(|other| key(other) == key(own));
        let place = rows
            .iter()
            .position(|(own, _)| rank(own) > rank(&requirement) || own.check == Check::Manual);
        rows.insert(place.unwrap_or(rows.len()), (requirement, None));
    }
    if is_untouched {
        let own = rows.iter_mut().filter(|(own, _)| has(learned, &key(own))).collect_vec();
        shares(own.len()).zip(own).for_each(|(share, (requirement, _))| requirement.points = share);
    }
    let offer = |new: &Requirement| {
        let written =
            rows.iter().find(|(own, _)| key(own) == key(new)).map_or(0.0, |(own, _)| own.points);
        // No requirement has negative points, so a rubric that was changed once stays the instructor's.
        (key(new), if is_untouched { written } else { -1.0 })
    };
    let offered = learned.iter().map(offer).collect();

    let position =
        document["requirement"].as_array_of_tables().and_then(|tables| tables.get(0)?.position());
    let mut tables = ArrayOfTables::new();
    for (requirement, kept) in rows {
        let mut table = kept.map_or_else(|| table(&requirement), Ok)?;
        if table["points"].as_float().or(table["points"].as_integer().map(|points| points as f64))
            != Some(requirement.points)
        {
            table["points"] = points(requirement.points);
        }
        table.set_position(position);
        tables.push(table);
    }
    document["requirement"] = Item::ArrayOfTables(tables);
    Ok(Revision { manifest: document.to_string(), offered, remarks })
}
