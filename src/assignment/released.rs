//! The built-ins' manifests and scripts as release 0.1.0 had them. A script of that time calls into its
//! neighbours, so a version 1 child with a script of its own inherits these.

use std::io::Cursor;

use anyhow::Result;

use super::folder::Folder;
use super::zipped::{self, Zipped};

const ARCHIVE: &[u8] = include_bytes!("released.zip");

/// `None` for a built-in that came later.
pub fn builtin(id: &str) -> Result<Option<Folder>> {
    let zip =
        Zipped { path: "0.1.0".into(), files: zipped::read(Cursor::new(ARCHIVE))? }.folder(id);
    Ok((!zip.files.is_empty()).then_some(Folder::Zip(zip)))
}
