//! Each student's page, and the copy of their source for similarity checkers.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;

use crate::cache::BUILD_STAMP;
use crate::class::grading::policy::Policy;
use crate::class::grading::score;
use crate::class::model::{Adjustment, Class, Identity, LineComment, Standing, Student};
use crate::class::store::folder::{self, FEEDBACK, REPLACEMENTS, ResultsFolder, SUBMISSIONS};
use crate::class::store::judged::Work;
use crate::class::store::versioned;
use crate::files;
use crate::language::Source;
use crate::report::{html, points};

/// A page's last line holds a fingerprint of all that went into it, so it is rendered only once.
const STAMP_START: &str = "<!-- labcheck ";

fn stamp_of(page: &Path) -> Option<String> {
    let (mut file, mut end) = (File::open(page).ok()?, Vec::new());
    file.seek(SeekFrom::End(-80)).and_then(|_| file.read_to_end(&mut end)).ok()?;
    let end = String::from_utf8_lossy(&end);
    end.rfind(STAMP_START).map(|at| end[at..].to_owned())
}

/// Writes what `render` makes of `inputs`, unless the page at `path` was made from the same.
pub fn update(
    path: &Path,
    inputs: &impl Serialize,
    render: impl FnOnce() -> Result<String>,
) -> Result<()> {
    let stamp = format!("{STAMP_START}{} -->\n", versioned::fingerprint(&(&*BUILD_STAMP, inputs)));
    if stamp_of(path).as_ref() == Some(&stamp) {
        Ok(())
    } else {
        files::write(path, render()? + &stamp)
    }
}

/// One student's page. It shows nobody else, and no private note.
pub struct Page<'a> {
    pub class: &'a Class,
    pub policy: &'a Policy,
    pub student: &'a Student,
    pub work: &'a Work,
}

impl Page<'_> {
    pub fn write(&self, folder: &Path) -> Result<()> {
        let Student { name, status, score, open_points, requirements, page, .. } = self.student;
        let scores = (status, score, open_points, requirements);
        let inputs =
            (&self.class.title, name, scores, self.remarks(), self.placed(), &self.work.digest);
        update(&folder.join(page), &inputs, || self.render(folder))
    }

    pub fn render(&self, folder: &Path) -> Result<String> {
        let mut work = self.work.whole(folder)?;
        let report = score::marked_report(self.class, self.student, work.report.take());
        let extras = html::Extras {
            heading: Some(self.student.name.clone()),
            remarks: self.remarks(),
            sources: work.judged_sources(),
            originals: if work.mended.is_empty() { &[] } else { &work.sources },
            comments: self.placed(),
        };
        match report {
            Some(report) => html::page(&report, &extras),
            None => ungraded_page(&self.class.title, self.student.status, &extras),
        }
    }

    /// The file that has this comment's line. `None` too if it was made on another attempt.
    pub fn place(&self, comment: &LineComment) -> Option<usize> {
        let made_on = &self.student.annotated.as_ref()?.made_on;
        let sources = self.work.brief.judged_sources();
        let at = sources.iter().position(|s| comment.file.is_empty() || s.name == comment.file)?;
        let lines = sources[at].text.trim_end_matches('\n').lines().count();
        (*made_on == self.student.fingerprint && (1..=lines).contains(&comment.line)).then_some(at)
    }

    fn placed(&self) -> Vec<html::Comment> {
        let place = |comment: &LineComment| {
            Some(html::Comment {
                source: self.place(comment)?,
                line: comment.line,
                text: comment.text.clone(),
            })
        };
        self.student.line_comments.iter().filter_map(place).collect()
    }

    fn remarks(&self) -> Vec<String> {
        let student = self.student;
        let mut remarks = Vec::new();
        let scaled = self
            .policy
            .gradebook
            .as_ref()
            .and_then(|book| book.scaled(student, &self.class.rubric));
        if let Some((score, maximum)) =
            scaled.filter(|(_, most)| student.is_final && *most != student.max_score)
        {
            remarks.push(format!(
                "In the gradebook, that is {} of {}.",
                points(score),
                points(maximum)
            ));
        }
        if !student.comment.is_empty() {
            remarks.push(format!("From your instructor: {}", student.comment));
        }
        let deductions = student.deductions.iter().filter_map(|off| {
            Some(format!("−{} on {}: {}", points(off.points), off.requirement.as_ref()?, off.text))
        });
        let adjustments =
            student.adjustments.iter().map(|Adjustment { reason, points: change }| {
                format!(
                    "{}{}: {reason}",
                    if *change > 0.0 { "+" } else { "−" },
                    points(change.abs())
                )
            });
        let unplaced = student.line_comments.iter().filter(|comment| self.place(comment).is_none());
        let unplaced = unplaced.map(|LineComment { file, line, text }| {
            let of = if file.is_empty() { String::new() } else { format!(" of {file}") };
            format!("On line {line}{of}, in the version that was read: {text}")
        });
        remarks.extend(deductions.chain(adjustments).chain(unplaced).chain(student.notes.clone()));
        remarks
    }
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
        sources => Serde(html::listings(extras)),
    })? + "\n")
}

/// A copy that the instructor has edited is kept while the submission stays the same, with a warning.
pub fn write_sources(
    folder: &ResultsFolder,
    identity: &Identity,
    student: &Student,
    sources: &[Source],
    earlier: Option<&Student>,
) -> Result<Option<String>> {
    let own = folder.join(SUBMISSIONS).join(&identity.file_name);
    let is_same = earlier.is_some_and(|before| {
        before.fingerprint == student.fingerprint && before.files == student.files
    });
    if !is_same {
        versioned::remove(&own)?;
    }
    let mut warning = None;
    for source in sources.iter().filter(|source| files::stays_inside(&source.name)) {
        let path = own.join(&source.name);
        let shown = || format!("{SUBMISSIONS}/{}/{}", identity.file_name, source.name);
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
pub fn remove_strangers(folder: &ResultsFolder, identities: &[Identity]) -> Result<()> {
    // A file system that ignores case keeps a name's first spelling.
    let known: BTreeSet<_> =
        identities.iter().map(|identity| identity.file_name.to_lowercase()).collect();
    for name in folder::names_in(&folder.join(FEEDBACK)) {
        let page = folder.join(FEEDBACK).join(&name);
        if let Some(stem) = name.strip_suffix(".html")
            && !known.contains(&stem.to_lowercase())
            && files::stays_inside(stem)
            && stamp_of(&page).is_some()
        {
            versioned::remove(&folder.join(SUBMISSIONS).join(stem))?;
            versioned::remove(&page)?;
        }
    }
    Ok(())
}
