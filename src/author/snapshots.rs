//! `labcheck snapshot`: what the reference would change, and accepting that.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use anstyle::AnsiColor;
use anyhow::{Context, Result, bail};
use similar::TextDiff;

use super::{counted, reference, samples};
use crate::assignment::{Assignment, MANIFEST, SNAPSHOTS, Snapshot};
use crate::build::Workshop;
use crate::files;
use crate::judge::Status;
use crate::text::{decode, visible};

const LONGEST_DIFF: usize = 120;
const DIFF_TIME: Duration = Duration::from_secs(1);

/// How the snapshots differ from what the reference prints now.
pub struct Drift {
    /// The assignment with the new snapshots.
    pub fresh: Assignment,
    /// Each file's old and new text; `None` where it does not exist.
    changes: BTreeMap<String, (Option<String>, Option<String>)>,
}

impl Drift {
    pub fn find(workshop: &Workshop, assignment: &Assignment) -> Result<Self> {
        let fresh = reference::with_fresh_snapshots(workshop, assignment)?;
        let (mut old, mut new) = (assignment.snapshot_files(), fresh.snapshot_files());
        old.extend(assignment.folder.iter().flat_map(|folder| on_disk(folder)));
        let names: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let mut changes = BTreeMap::new();
        for name in names {
            let change = (old.remove(&name), new.remove(&name));
            if change.0 != change.1 {
                changes.insert(name, change);
            }
        }
        Ok(Self { fresh, changes })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        for (name, change) in &self.changes {
            let (Some(old), Some(new)) = change else {
                let (word, text) = match change {
                    (None, text) => ("new", text),
                    (text, _) => ("no longer used", text),
                };
                let lines = text.as_deref().unwrap_or_default().lines().count();
                writeln!(out, "{word}: {} ({})", visible(name), counted(lines, "line"))?;
                continue;
            };
            let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
            let diff =
                visible(&diff.unified_diff().context_radius(2).header(name, name).to_string());
            for line in diff.lines().take(LONGEST_DIFF) {
                let style = match line.bytes().next() {
                    Some(b'-') => AnsiColor::Red.on_default(),
                    Some(b'+') => AnsiColor::Green.on_default(),
                    _ => anstyle::Style::new(),
                };
                writeln!(out, "{style}{line}{style:#}")?;
            }
            if let Some(more @ 1..) = diff.lines().count().checked_sub(LONGEST_DIFF) {
                writeln!(out, "... and {} more", counted(more, "line"))?;
            }
        }
        Ok(())
    }

    /// Writes the new snapshots, unless the reference fails its own rubric by them.
    pub fn accept(&self, workshop: &Workshop, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let report = reference::grade(workshop, &self.fresh)?;
        let failed = reference::shortfalls(&report, &[Status::Fail]);
        if !failed.is_empty() {
            bail!(
                "the reference fails its own rubric, so no snapshot was written:\n{}\nMend the \
                 reference, or edit that requirement in {MANIFEST} or in the script that judges it.",
                failed.join("\n")
            );
        }
        for (name, (_, new)) in &self.changes {
            let path = folder.join(name);
            match new {
                Some(text) => files::write(&path, text)?,
                None => fs::remove_file(&path).with_context(|| format!("cannot remove {name}"))?,
            }
        }
        let unsure = reference::shortfalls(&report, &[Status::Review]);
        if !unsure.is_empty() {
            let unsure = unsure.join("\n");
            writeln!(out, "warning: these are left for review even on the reference:\n{unsure}")?;
        }
        for (name, _) in self.fresh.snapshots.iter().filter(|(_, made)| made.varies_from.is_some())
        {
            writeln!(
                out,
                "warning: the output of `{name}` changes from run to run, so a difference from it \
                 is left for review. Give the case `draws`, and draw with rand(), Java's Random or \
                 Python's random."
            )?;
        }
        Ok(())
    }
}

/// The snapshots as they are stored, those of cases that are gone included. Other files that the
/// author keeps beside them are none of labcheck's business.
fn on_disk(folder: &Path) -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(folder.join(SNAPSHOTS)).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let name = entry.file_name().into_string().ok().filter(|name| name.ends_with(".txt"))?;
        let text = decode(&fs::read(entry.path()).ok()?);
        Snapshot::parse(&text).is_ok().then(|| (format!("{SNAPSHOTS}/{name}"), text))
    })
}

/// Shows the changes, and writes them if told to. Returns whether the snapshots are now fresh.
pub fn run(assignment: &Assignment, accept: bool, out: &mut dyn Write) -> Result<bool> {
    let name = assignment.operand();
    if accept && assignment.folder.is_none() {
        bail!("a built-in cannot be changed. Copy it with `labcheck new DIR --from {name}`.");
    }
    let workshop = Workshop::open()?;
    let drift = Drift::find(&workshop, assignment)?;
    if drift.is_empty() {
        writeln!(
            out,
            "The snapshots are fresh ({}).",
            counted(assignment.snapshots.len(), "case")
        )?;
        return Ok(true);
    }
    drift.print(out)?;
    let changed = counted(drift.changes.len(), "file");
    let Some(folder) = assignment.folder.as_ref().filter(|_| accept) else {
        writeln!(out, "{changed} would change. To accept: labcheck snapshot {name} --accept")?;
        return Ok(false);
    };
    drift.accept(&workshop, folder, out)?;
    writeln!(out, "Accepted: {changed} changed.")?;
    // With no earlier snapshots there was no grading for the samples to fall behind.
    if !assignment.snapshots.is_empty() {
        samples::report_out_of_date(&workshop, &drift.fresh, out)?;
    }
    Ok(true)
}
