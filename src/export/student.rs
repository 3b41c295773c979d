//! The bundle that students check against.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Files, archive};
use crate::assignment::{Assignment, is_zip_name};
use crate::files::{self, Scratch};

/// Writes a zip if `out` is named like one, and a folder if not. Returns how many hidden cases
/// were left out.
pub fn student(assignment: Assignment, out: &Path) -> Result<usize> {
    assignment.ensure_fresh()?;
    let hidden = assignment.manifest.cases.iter().filter(|case| case.hidden).count();
    let bundle = assignment.without_hidden_cases().without_reference().standalone_files()?;
    match is_zip_name(out) {
        true => files::write(out, archive::zip(&bundle, |_| false)?)?,
        false => write_folder(&bundle, out)?,
    }
    Ok(hidden)
}

fn write_folder(bundle: &Files, out: &Path) -> Result<()> {
    // Whatever is there already would be handed out too, such as a case that has since been hidden.
    ensure!(
        !out.exists() || fs::remove_dir(out).is_ok(),
        "{} already exists, and a bundle must hold nothing else; remove it, or choose another --out",
        out.display()
    );
    let cannot = || format!("cannot write {}", out.display());
    let out = std::path::absolute(out).with_context(cannot)?;
    let parent = out.parent().with_context(cannot)?;
    fs::create_dir_all(parent).with_context(cannot)?;
    let draft = Scratch::within(parent)?;
    for (name, bytes) in bundle {
        draft.put(&format!("bundle/{name}"), bytes)?;
    }
    fs::rename(draft.path().join("bundle"), &out).with_context(cannot)
}
