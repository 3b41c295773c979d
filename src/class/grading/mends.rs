//! `mended/`: a student's program with a small change by a marker, which is judged in its place.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::class::model::{Assessment, Identity};
use crate::class::store::folder::MENDED;
use crate::class::store::versioned;
use crate::language::Source;
use crate::{files, text};

/// The part of a mend's name that says which attempt it was made on.
fn tag(original: &Assessment) -> String {
    format!("-{:.8}-", original.fingerprint.as_deref().unwrap_or_default())
}

/// Gives the name of its folder, for the column `mended`.
pub fn write(
    folder: &Path,
    who: &Identity,
    original: &Assessment,
    mended: &[Source],
) -> Result<String> {
    let fingerprint = versioned::fingerprint_of(mended).unwrap_or_default();
    let name = format!("{}{}{fingerprint:.8}", who.file_name, tag(original));
    for source in mended {
        ensure!(files::stays_inside(&source.name), "`{}` is no name for a file", source.name);
        files::write(&folder.join(MENDED).join(&name).join(&source.name), &source.text)?;
    }
    Ok(name)
}

/// `None` for a mend that was made on another attempt.
pub fn read(folder: &Path, name: &str, original: &Assessment) -> Result<Option<Vec<Source>>> {
    if !name.contains(&tag(original)) || !files::stays_inside(name) {
        return Ok(None);
    }
    let mended = original.sources.iter().map(|source| {
        let path = Path::new(MENDED).join(name).join(&source.name);
        let bytes = versioned::bytes(&folder.join(&path))?;
        let bytes = bytes.with_context(|| format!("its mend, {}, is missing", path.display()))?;
        Ok(Source { text: text::decode(&bytes), ..source.clone() })
    });
    mended.collect::<Result<_>>().map(Some)
}
