//! `feedback.zip`: the students' pages, named so that the LMS's bulk upload hands each one back.

use std::fs::{self, File};
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use zip::write::SimpleFileOptions;
use zip::{PreparedZipFile, ZipArchive, ZipWriter};

use crate::class::download::Lms;
use crate::class::folder::Folder;
use crate::class::results::{Member, Standing, Student};
use crate::files;

pub struct Upload {
    name: String,
    page: String,
}

impl Upload {
    /// `prefix` is what the LMS put before the name of the student's own file.
    pub fn new(
        lms: Lms,
        member: &Member,
        student: &Student,
        prefix: Option<String>,
    ) -> Option<Self> {
        let name = match (lms, student.status) {
            (_, Standing::Unmatched | Standing::Error) => return None,
            (Lms::Blackboard | Lms::Plain, _) => format!("{}.html", member.file_name),
            (Lms::Brightspace | Lms::Canvas | Lms::Moodle, _) => prefix? + "feedback.html",
        };
        Some(Self { name, page: student.page.clone() })
    }
}

enum Packed {
    /// At this index of the zip that is already there.
    Unchanged(usize),
    New(PreparedZipFile),
}

/// Compresses only the pages that the zip at `path` does not hold already.
pub fn write(folder: &Folder, path: &Path, uploads: Vec<Upload>) -> Result<()> {
    let mut old = File::open(path).ok().and_then(|file| ZipArchive::new(file).ok());
    let pack = |upload: &Upload| -> Result<Packed> {
        let page = fs::read(folder.join(&upload.page))?;
        let unchanged = old.as_ref().and_then(|old| {
            let index = old.index_for_name(&upload.name)?;
            (old.by_index_data(index).ok()?.crc32() == crc32fast::hash(&page)).then_some(index)
        });
        let options = SimpleFileOptions::default().compression_level(Some(2));
        Ok(match unchanged {
            Some(index) => Packed::Unchanged(index),
            None => Packed::New(PreparedZipFile::from_data(&upload.name, options, &page)?),
        })
    };
    let packed: Result<Vec<_>> = uploads.par_iter().map(pack).collect();
    let packed = packed.with_context(|| format!("cannot pack {}", path.display()))?;
    let is_current = packed.iter().all(|page| matches!(page, Packed::Unchanged(_)));
    if is_current && old.as_ref().is_some_and(|old| old.len() == packed.len()) {
        return Ok(());
    }
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for page in packed {
        match page {
            Packed::New(page) => zip.add_prepared_file(page)?,
            Packed::Unchanged(index) => {
                let old = old.as_mut().expect("the index came from it");
                zip.raw_copy_file(old.by_index_raw(index)?)?;
            }
        }
    }
    files::write(path, zip.finish()?.into_inner())
}
