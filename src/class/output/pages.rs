//! Each student's page, and the copy of their source for similarity checkers.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};

use crate::cache::BUILD_STAMP;
use crate::class::assess::Assessment;
use crate::class::folder::{self, FEEDBACK, Folder, REPLACEMENTS, SUBMISSIONS};
use crate::class::results::{Member, Standing, Student};
use crate::class::stored;
use crate::files;
use crate::language::Source;
use crate::report::html;

/// A page's last line holds a fingerprint of all that went into it, so it is rendered only once.
const STAMP_START: &str = "<!-- labcheck ";

fn stamp_of(page: &Path) -> Option<String> {
    let (mut file, mut end) = (File::open(page).ok()?, Vec::new());
    file.seek(SeekFrom::End(-80)).and_then(|_| file.read_to_end(&mut end)).ok()?;
    let end = String::from_utf8_lossy(&end);
    end.rfind(STAMP_START).map(|at| end[at..].to_owned())
}

pub fn write_page(
    folder: &Folder,
    title: &str,
    student: &Student,
    work: &Assessment,
) -> Result<()> {
    let mut remarks = student.notes.clone();
    if !student.comment.is_empty() {
        remarks.insert(0, format!("From your instructor: {}", student.comment));
    }
    let Assessment { report, sources, .. } = work;
    let inputs = (&*BUILD_STAMP, title, &student.name, student.status, &remarks, report, sources);
    let stamp = format!("{STAMP_START}{} -->\n", stored::fingerprint(&inputs));
    let path = folder.join(&student.page);
    if stamp_of(&path).as_ref() == Some(&stamp) {
        return Ok(());
    }
    let extras = html::Extras { heading: Some(student.name.clone()), remarks, sources };
    let page = match report {
        Some(report) => html::page(report, &extras)?,
        None => ungraded_page(title, student.status, &extras)?,
    };
    files::write(&path, page + &stamp)
}

fn ungraded_page(title: &str, status: Standing, extras: &html::Extras) -> Result<String> {
    static PAGES: LazyLock<Environment> = LazyLock::new(|| {
        let mut pages = html::environment();
        let template = include_str!("templates/ungraded.html");
        pages.add_template("ungraded.html", template).expect("it is tested");
        pages
    });
    let why = match status {
        Standing::Late => "Not graded: late.",
        Standing::Missing => "Not graded: no source was received.",
        _ => "Not graded yet: your instructor will look into it.",
    };
    Ok(PAGES.get_template("ungraded.html")?.render(context! {
        title,
        why,
        heading => extras.heading.as_deref(),
        remarks => Serde(&extras.remarks),
    })? + "\n")
}

/// A copy that the instructor has edited is kept while the submission stays the same, with a warning.
pub fn write_sources(
    folder: &Folder,
    member: &Member,
    student: &Student,
    sources: &[Source],
    earlier: Option<&Student>,
) -> Result<Option<String>> {
    let own = folder.join(SUBMISSIONS).join(&member.file_name);
    let is_same = earlier.is_some_and(|before| {
        before.fingerprint == student.fingerprint && before.files == student.files
    });
    if !is_same {
        stored::remove(&own)?;
    }
    let mut warning = None;
    for source in sources.iter().filter(|source| files::stays_inside(&source.name)) {
        let path = own.join(&source.name);
        let shown = || format!("{SUBMISSIONS}/{}/{}", member.file_name, source.name);
        match fs::read(&path) {
            Ok(copy) if copy == source.text.as_bytes() => {}
            Ok(_) => {
                warning = Some(format!(
                    "{} was edited, but only copies are kept there. To grade it, move its folder \
                     to {REPLACEMENTS}/.",
                    shown()
                ));
            }
            // A name that this file system refuses must not stop the class.
            Err(_) => {
                if let Err(error) = files::write(&path, &source.text) {
                    warning = Some(format!("{} is missing: {}.", shown(), error.root_cause()));
                }
            }
        }
    }
    Ok(warning)
}

/// Removes what an earlier run wrote for someone who is no longer in the class under that id.
pub fn remove_strangers(folder: &Folder, members: &[Member]) -> Result<()> {
    // A file system that ignores case keeps a name's first spelling.
    let known: BTreeSet<_> = members.iter().map(|member| member.file_name.to_lowercase()).collect();
    for name in folder::names_in(&folder.join(FEEDBACK)) {
        let page = folder.join(FEEDBACK).join(&name);
        if let Some(stem) = name.strip_suffix(".html")
            && !known.contains(&stem.to_lowercase())
            && files::stays_inside(stem)
            && stamp_of(&page).is_some()
        {
            stored::remove(&folder.join(SUBMISSIONS).join(stem))?;
            stored::remove(&page)?;
        }
    }
    Ok(())
}
