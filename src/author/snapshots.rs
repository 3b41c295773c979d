//! `labcheck snapshot`: what the reference would change, and accepting that.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::allot::allot;
use super::departure::Broken;
use super::lessons::Lessons;
use super::summary::Summary;
use super::{counted, departure, reference, samples};
use crate::assignment::{Assignment, LEARNED, MADE_BY, MANIFEST, SNAPSHOTS, Snapshot};
use crate::build::Toolchains;
use crate::files;
use crate::judge::{Report, Status, learn};
use crate::text::{decode, visible};

/// How the snapshots differ from what the reference prints now.
pub struct Drift {
    /// The assignment with the new snapshots.
    pub fresh: Assignment,
    pub lessons: Lessons,
    /// Each file's old and new text; `None` where it does not exist.
    changes: BTreeMap<String, (Option<String>, Option<String>)>,
}

impl Drift {
    pub fn find(toolchains: &Toolchains, assignment: &Assignment) -> Result<Self> {
        let (fresh, lessons) = reference::with_fresh_snapshots(toolchains, assignment)?;
        let fresh = allot(toolchains, assignment, fresh)?;
        let (mut old, mut new) = (assignment.snapshot_files(), fresh.snapshot_files());
        old.extend(assignment.folder.iter().flat_map(|folder| on_disk(folder)));
        if let Some(folder) = &assignment.folder {
            old.insert(MANIFEST.to_owned(), decode(&fs::read(folder.join(MANIFEST))?));
            new.insert(MANIFEST.to_owned(), fresh.manifest_text()?);
        }
        let names: BTreeSet<_> = old.keys().chain(new.keys()).cloned().collect();
        let mut changes = BTreeMap::new();
        for name in names {
            let change = (old.remove(&name), new.remove(&name));
            if change.0 != change.1 {
                changes.insert(name, change);
            }
        }
        Ok(Self { fresh, lessons, changes })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut summary = Summary::default();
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
            if name == LEARNED {
                writeln!(out, "learned anew: {name}")?;
                continue;
            }
            summary.add(name, old, new);
        }
        summary.print(out)
    }

    /// Writes the new snapshots, unless the reference fails its own rubric by them.
    pub fn accept(
        &self,
        toolchains: &Toolchains,
        folder: &Path,
        out: &mut dyn Write,
    ) -> Result<()> {
        self.fresh.ensure_decisive()?;
        self.write(&reference::grade(toolchains, &self.fresh)?, folder, out)
    }

    /// Takes from the script each built-in rule that the reference breaks. Returns those rules, and the
    /// reference's report by the new rubric.
    fn hand_over_broken_rules(
        &mut self,
        toolchains: &Toolchains,
        assignment: &Assignment,
    ) -> Result<(Vec<Broken>, Report)> {
        let mut broken = Vec::new();
        loop {
            self.fresh.ensure_decisive()?;
            let graded = reference::grade(toolchains, &self.fresh);
            let more = departure::broken_rules(toolchains, &self.fresh, &graded)?;
            if more.is_empty() {
                return Ok((broken, graded?));
            }
            broken.extend(more);
            let is_learnable = learn::ensure_learnable(&self.fresh).is_ok();
            *self =
                Self::find(toolchains, &departure::hand_over(assignment, &broken, is_learnable)?)?;
        }
    }

    fn write(&self, report: &Report, folder: &Path, out: &mut dyn Write) -> Result<()> {
        let failed = reference::shortfalls(report, &[Status::Fail]);
        if !failed.is_empty() {
            bail!(
                "the reference fails its own rubric, so no snapshot was written:\n{}\nMend the \
                 reference, or edit that requirement in {MANIFEST} or in the script that judges it.",
                failed.join("\n")
            );
        }
        // Without its stamp the folder is stale, so an interrupt cannot leave old and new side by side.
        let stamp = self.fresh.snapshot_files().remove(MADE_BY);
        if folder.join(MADE_BY).exists() {
            fs::remove_file(folder.join(MADE_BY))
                .with_context(|| format!("cannot remove {MADE_BY}"))?;
        }
        for (name, (_, new)) in self.changes.iter().filter(|(name, _)| *name != MADE_BY) {
            let path = folder.join(name);
            match new {
                Some(text) => files::write(&path, text)?,
                None => fs::remove_file(&path).with_context(|| format!("cannot remove {name}"))?,
            }
        }
        stamp.map(|stamp| files::write(&folder.join(MADE_BY), stamp)).transpose()?;
        let unsure = reference::shortfalls(report, &[Status::Review]);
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
    let toolchains = Toolchains::open()?;
    let mut drift = Drift::find(&toolchains, assignment)?;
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
    let (broken, report) = drift.hand_over_broken_rules(&toolchains, assignment)?;
    drift.write(&report, folder, out)?;
    writeln!(out, "Accepted: {} changed.", counted(drift.changes.len(), "file"))?;
    departure::tell(&toolchains, assignment, &drift.fresh, &broken, out)?;
    drift.lessons.tell(&drift.fresh, &name, out)?;
    // With no earlier snapshots there was no grading for the samples to fall behind.
    if !assignment.snapshots.is_empty() {
        samples::report_out_of_date(&toolchains, &drift.fresh, out)?;
    }
    Ok(true)
}
