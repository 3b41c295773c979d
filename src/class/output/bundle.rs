//! `feedback.zip`: the students' pages, named so that the LMS's bulk upload hands each one back.

use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use zip::write::SimpleFileOptions;
use zip::{PreparedZipFile, ZipArchive, ZipWriter};

use crate::class::model::{Lms, Results, Standing, Student};
use crate::class::store::folder::ResultsFolder;
use crate::class::store::judged::Judged;
use crate::class::store::versioned;

pub struct Upload<'a> {
    name: String,
    page: &'a str,
}

/// What goes in the zip, and who has a score and no name by which the LMS would hand a page back.
pub fn uploads<'a>(judged: &Judged, results: &'a Results) -> (Vec<Upload<'a>>, Vec<&'a Student>) {
    let (mut uploads, mut by_hand) = (Vec::new(), Vec::new());
    for (at, student) in results.students.iter().enumerate() {
        let waits = student.held || !student.waits.is_empty() || !results.export_waits.is_empty();
        let name = match (results.lms, student.status) {
            _ if waits => continue,
            (_, Standing::Unmatched | Standing::Error) => continue,
            (Lms::Blackboard | Lms::Plain, _) => {
                Some(format!("{}.html", judged.class.identities[at].file_name))
            }
            // What the LMS put before the name of the student's own file.
            _ => judged.work[at].brief.upload_prefix.clone().map(|start| start + "feedback.html"),
        };
        match name {
            Some(name) => uploads.push(Upload { name, page: &student.page }),
            None => by_hand.extend(student.score.map(|_| student)),
        }
    }
    (uploads, by_hand)
}

enum Packed {
    /// At this index of the zip that is already there.
    Unchanged(usize),
    New(PreparedZipFile),
}

/// Compresses only the pages that the zip at `path` does not hold already, whole.
pub fn write(folder: &ResultsFolder, path: &Path, uploads: &[Upload]) -> Result<()> {
    let saved = fs::read(path).unwrap_or_default();
    let mut old = ZipArchive::new(Cursor::new(saved.as_slice())).ok();
    let pack = |upload: &Upload| -> Result<Packed> {
        let page = fs::read(folder.join(upload.page))?;
        let unchanged = old.clone().and_then(|mut old| {
            let (index, mut held) =
                (old.index_for_name(&upload.name)?, Vec::with_capacity(page.len()));
            old.by_index(index).ok()?.take(page.len() as u64 + 1).read_to_end(&mut held).ok()?;
            (held == page).then_some(index)
        });
        let options = SimpleFileOptions::default().compression_level(Some(2));
        Ok(match unchanged {
            Some(index) => Packed::Unchanged(index),
            None => Packed::New(PreparedZipFile::from_data(&upload.name, options, &page)?),
        })
    };
    let packed: Result<Vec<_>> = uploads.par_iter().map(pack).collect();
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for page in packed.with_context(|| format!("cannot pack {}", path.display()))? {
        match page {
            Packed::New(page) => zip.add_prepared_file(page)?,
            Packed::Unchanged(index) => {
                let old = old.as_mut().expect("the index came from it");
                zip.raw_copy_file(old.by_index_raw(index)?)?;
            }
        }
    }
    versioned::update(path, &zip.finish()?.into_inner())
}
