//! A results folder of labcheck 0.1.0, which kept no assessments. They are put together again from
//! `results.json`, `submissions/`, the runs on the pages, and the names in `feedback.zip`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use zip::ZipArchive;

use super::folder::{FEEDBACK_ZIP, SUBMISSIONS};
use super::versioned;
use crate::class::model::{Assessment, Class, Identity, Results, Standing, Student};
use crate::files::stays_inside;
use crate::judge::{Report, ScreenLine, ShownRun, Status, Verdict};
use crate::language::{Language, Source};
use crate::text::{self, pattern};

/// Sentences that scoring adds, and so will add again.
static SCORING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "^([0-9]+ days? late: |Marks conflict|Marked on an older|Their marks are not|Graded by hand\
         |Your instructor graded this|submissions/|The programs ran without|Canvas gives no times\
         |No time is known|The roster (has no grade|gives no max)|(Column|Line) [0-9]+ of marks)\
         | is excused in Canvas| is not read; save it",
    )
});

fn unscored(sentences: &[String]) -> Vec<String> {
    sentences.iter().filter(|sentence| !SCORING.is_match(sentence)).cloned().collect()
}

pub fn class(results: &Results) -> Class {
    let identity = |student: &Student| Identity {
        id: student.id.clone(),
        name: student.name.clone(),
        other_ids: Vec::new(),
        file_name: text::file_name(&student.page).trim_end_matches(".html").to_owned(),
    };
    Class {
        assignment: results.assignment.clone(),
        title: results.title.clone(),
        rubric: results.rubric.clone(),
        lms: results.lms,
        sandbox: results.sandbox,
        identities: results.students.iter().map(identity).collect(),
        notices: unscored(&results.notices),
    }
}

pub fn assessments(folder: &Path, results: &Results, class: &Class) -> Result<Vec<Assessment>> {
    let uploads = uploads(folder).unwrap_or_default();
    let assess = |(student, identity): (&Student, &Identity)| {
        let page = versioned::bytes(&folder.join(&student.page))?.unwrap_or_default();
        let source = |name: &String| {
            let path = folder.join(SUBMISSIONS).join(&identity.file_name).join(name);
            let text = text::decode(&fs::read(path).ok().filter(|_| stays_inside(name))?);
            let language = Language::of(name).unwrap_or(Language::Cpp);
            Some(Source { name: name.clone(), language, text })
        };
        let upload = uploads.get(&crc32fast::hash(&page));
        let is_by_hand = student.status == Standing::Graded && student.toolchain.is_none();
        Ok(Assessment {
            status: match (is_by_hand, student.days_late) {
                (false, _) => student.status,
                (true, 0) => Standing::Missing,
                (true, _) => Standing::Late,
            },
            submitted: student.submitted.clone(),
            days_late: student.days_late,
            replaced: student.replaced,
            sources: student.files.iter().filter_map(source).collect(),
            fingerprint: student.fingerprint.clone(),
            report: report(class, student, &text::decode(&page)),
            notes: unscored(&student.notes),
            attention: unscored(&student.attention),
            upload_prefix: upload
                .and_then(|name| name.strip_suffix("feedback.html"))
                .map(Into::into),
            ..Assessment::default()
        })
    };
    results.students.iter().zip(&class.identities).map(assess).collect()
}

/// The names in the zip, by the checksums of their pages.
fn uploads(folder: &Path) -> Result<BTreeMap<u32, String>> {
    let zip = ZipArchive::new(File::open(folder.join(FEEDBACK_ZIP))?)?;
    let entry = |index| -> Result<_> {
        let entry = zip.by_index_data(index)?;
        Ok((entry.crc32(), entry.name()?.into_owned()))
    };
    (0..zip.len()).map(entry).collect()
}

fn report(class: &Class, student: &Student, page: &str) -> Option<Report> {
    let unmarked = |verdict: &Verdict| {
        let item = class.rubric.requirements.iter().find(|item| item.id == verdict.id);
        let is_marked =
            student.marks.contains_key(&verdict.id) || verdict.message.starts_with("The markers");
        let mut verdict = verdict.clone();
        if let Some(item) = item.filter(|item| item.manual) {
            (verdict.status, verdict.message) = (Status::Manual, String::new());
            (verdict.points, verdict.max_points, verdict.open) = (0.0, item.max_points, true);
        } else if is_marked {
            // A mark took its place. If that is withdrawn, only grading again can tell.
            (verdict.status, verdict.points, verdict.open) = (Status::Review, 0.0, true);
            verdict.message = match verdict.notes.is_empty() {
                true => "labcheck's own verdict was not kept; grading again makes it.".into(),
                false => verdict.notes.remove(0),
            };
        }
        verdict
    };
    let warnings = between(page, "warned about this</h2>\n<pre tabindex=\"0\">", "</pre>");
    let runs = between(page, "<h2>Runs</h2>", "<h2>Source</h2>").unwrap_or_default();
    let mut report = Report {
        requirements: student.requirements.iter().map(unmarked).collect(),
        warnings: warnings.map(unescape).into_iter().collect(),
        runs: runs.split("<details").skip(1).filter_map(run).collect(),
        files: student.files.clone(),
        toolchain: student.toolchain.clone()?,
        ..Report::blank(&class.assignment, &class.title, class.sandbox)
    };
    report.total();
    Some(report)
}

fn run(html: &str) -> Option<ShownRun> {
    let title = unescape(between(html, "<summary>", "</summary>")?);
    let name = title.trim_end_matches(" (a hidden case)");
    let fact = |label: &str| between(html, &format!("<dt>{label}</dt><dd>"), "</dd>").map(unescape);
    let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let drawn = fact("Drawn").unwrap_or_default();
    let draws = words(drawn.split(" (").next()?.split(" and ").next()?);
    let (own, reference) = html.split_once("<h3>The reference solution").unwrap_or((html, ""));
    let screen = lines(own);
    Some(ShownRun {
        name: name.to_owned(),
        hidden: name != title,
        args: words(&fact("Arguments").unwrap_or_default()),
        typed: screen.iter().filter_map(|line| line.typed.clone()).collect(),
        took_draws: !draws.is_empty(),
        draws,
        ending: fact("Ending")?,
        screen,
        reference: lines(reference),
        files: Vec::new(),
    })
}

fn lines(html: &str) -> Vec<ScreenLine> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"<span class="n">([0-9]+)</span><span>([^<]*)(?:<kbd>([^<]*)</kbd>)?"#)
    });
    let line = |found: regex::Captures| ScreenLine {
        number: found[1].parse().unwrap_or_default(),
        output: unescape(&found[2]),
        typed: found.get(3).map(|typed| unescape(typed.as_str().trim_start_matches('↵'))),
    };
    LINE.captures_iter(html).map(line).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    text.split_once(start)?.1.split(end).next()
}

/// Undoes the only escapes that those pages have.
fn unescape(html: &str) -> String {
    let escapes = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#x27;", "'"),
        ("&#x2f;", "/"),
        ("&amp;", "&"),
    ];
    escapes.iter().fold(html.to_owned(), |text, (escape, letter)| text.replace(escape, letter))
}
