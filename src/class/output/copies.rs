//! `copies.html`: possible copies, side by side, for the instructor only.

use std::path::Path;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::pages;
use crate::class::grading::copies::Copies;
use crate::class::store::folder::COPIES;
use crate::class::store::judged::Judged;
use crate::class::store::versioned;
use crate::language::Source;
use crate::report::html;

/// Of one group. The rest are named, and have the same shape.
const MOST_SHOWN: usize = 4;

/// Each program of a group, under its label.
pub fn programs<'a>(judged: &'a Judged, group: &Copies<'a>) -> Vec<(String, &'a [Source])> {
    let own = group.students.iter().map(|at| {
        let who = &judged.class.identities[*at];
        (who.label(), &judged.work[*at].brief.sources[..])
    });
    let others = group
        .elsewhere
        .iter()
        .map(|other| (format!("{} (in {})", other.name, other.folder), &other.sources[..]));
    own.chain(others).collect()
}

pub fn write(folder: &Path, judged: &Judged, groups: &[Copies]) -> Result<()> {
    if groups.is_empty() {
        return versioned::remove(&folder.join(COPIES));
    }
    let work: Vec<_> =
        judged.work.iter().map(|work| (&work.brief.fingerprint, &work.brief.senders)).collect();
    let inputs = (&judged.class.title, &judged.class.identities, work, &judged.elsewhere);
    pages::update(&folder.join(COPIES), &inputs, || page(judged, groups))
}

pub fn page(judged: &Judged, groups: &[Copies]) -> Result<String> {
    let group = |group: &Copies| {
        let programs = programs(judged, group);
        let shown = programs.iter().take(MOST_SHOWN).map(|(label, sources)| {
            let extras = html::Extras { sources, ..html::Extras::default() };
            context! { label, sources => Serde(html::listings(&extras)) }
        });
        context! {
            likeness => group.likeness(),
            labels => Value::from_iter(programs.iter().map(|(label, _)| label.clone())),
            programs => Value::from_iter(shown),
        }
    };
    let mut pages = html::environment();
    pages.add_template("copies.html", include_str!("templates/copies.html"))?;
    let groups = Value::from_iter(groups.iter().map(group));
    Ok(pages
        .get_template("copies.html")?
        .render(context! { title => &judged.class.title, groups })?
        + "\n")
}
