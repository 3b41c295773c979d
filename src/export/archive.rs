//! Zips that are the same for the same files.

use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{System, ZipWriter};

use super::Files;

pub fn zip(files: &Files, is_executable: impl Fn(&str) -> bool) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        let mode = if is_executable(name) { 0o755 } else { 0o644 };
        let options = SimpleFileOptions::default().system(System::Unix).unix_permissions(mode);
        zip.start_file(name, options)?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
