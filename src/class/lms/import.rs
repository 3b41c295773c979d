//! `import.csv`: the final scores, in the form that the roster's LMS takes back.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use csv::QuoteStyle;
use regex::Regex;

use crate::class::lms::roster::Gradebook;
use crate::class::lms::roster::Person;
use crate::class::lms::worksheet;
use crate::class::model::Lms;
use crate::class::model::{Adjustment, Results, Student};
use crate::class::sheet::table;
use crate::class::store::folder::IMPORT;
use crate::judge::Status;
use crate::report::points;
use crate::text::pattern;

/// Starts labcheck's part of a comment, so that a later import replaces only that.
const SIGNATURE: &str = "labcheck: ";
/// Ends it in Moodle, where the teacher may write on.
const END: &str = "(end of labcheck)";

pub struct Import {
    pub bytes: Vec<u8>,
    pub scores: usize,
    pub notices: Vec<String>,
}

struct Entry<'a> {
    person: &'a Person,
    student: &'a Student,
    /// Out of the LMS's maximum.
    grade: String,
}

pub fn file(gradebook: &Gradebook, results: &Results) -> Result<Import> {
    let Gradebook { roster, column, .. } = gradebook;
    let students: BTreeMap<_, _> = results.students.iter().map(|s| (&s.id, s)).collect();
    let unscaled = results.rubric.max_score();
    let maximum = column.maximum.unwrap_or(unscaled);
    let (mut entries, mut notices) = (Vec::new(), Vec::new());
    for person in &roster.people {
        let is_exported = |s: &&&Student| s.is_exported() && results.export_waits.is_empty();
        let Some(student) = students.get(&person.id).filter(is_exported) else { continue };
        if roster.lms == Lms::Canvas && person.row.get(column.index).eq_ignore_ascii_case("ex") {
            notices.push(format!("{} is excused in Canvas, so is not in {IMPORT}.", person.name));
        } else if roster.lms == Lms::Moodle && worksheet::is_locked(roster, person) {
            let name = &person.name;
            notices.push(format!("{name}'s grade is locked in Moodle, so is not in {IMPORT}."));
        } else if let Some((score, _)) = gradebook.scaled(student, &results.rubric) {
            entries.push(Entry { person, student, grade: points(score) });
        }
    }
    let item = &column.item;
    match (column.index, column.maximum) {
        _ if roster.lms == Lms::Plain => {}
        (None, _) => notices.push(format!(
            "The roster has no grade column, so {IMPORT} makes one: {item}, out of {}.",
            points(maximum)
        )),
        (Some(_), None) => notices.push(format!(
            "The roster gives no maximum for {item}, so {IMPORT} is out of {}.",
            points(maximum)
        )),
        _ => {}
    }
    let rows = match roster.lms {
        Lms::Brightspace => brightspace(gradebook, &entries),
        Lms::Canvas => canvas(gradebook, &entries, maximum),
        Lms::Moodle => moodle(gradebook, &entries),
        Lms::Blackboard => blackboard(gradebook, &entries),
        Lms::Plain => plain(gradebook, &entries),
    };
    let bytes = match roster.lms {
        Lms::Brightspace | Lms::Canvas => table::write(&rows, b',', QuoteStyle::Necessary)?,
        Lms::Blackboard => [table::BOM, &table::write(&rows, b',', QuoteStyle::Always)?].concat(),
        Lms::Moodle | Lms::Plain => table::sheet(&rows)?,
    };
    Ok(Import { bytes, scores: entries.len(), notices })
}

/// Those of the `copied` columns that the roster has, then the grade.
fn rows(gradebook: &Gradebook, entries: &[Entry], copied: &[&str]) -> Vec<Vec<String>> {
    let table = &gradebook.roster.table;
    let found =
        copied.iter().filter_map(|title| Some((*title, table.column(&[&table::key(title)])?)));
    let (titles, columns): (Vec<_>, Vec<_>) = found.unzip();
    let header = titles.into_iter().chain([&*gradebook.column.header]).map(String::from).collect();
    let rows = entries.iter().map(|entry| {
        let cells = columns.iter().map(|column| entry.person.row.get(*column));
        cells.chain([&*entry.grade]).map(String::from).collect()
    });
    std::iter::once(header).chain(rows).collect()
}

fn brightspace(gradebook: &Gradebook, entries: &[Entry]) -> Vec<Vec<String>> {
    let mut rows = rows(gradebook, entries, &["OrgDefinedId", "Username"]);
    rows[0].push("End-of-Line Indicator".into());
    rows[1..].iter_mut().for_each(|row| row.push("#".into()));
    rows
}

fn canvas(gradebook: &Gradebook, entries: &[Entry], maximum: f64) -> Vec<Vec<String>> {
    let copied = [
        "Student",
        "LastName",
        "FirstName",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Integration ID",
        "Root Account",
        "Section",
    ];
    let mut rows = rows(gradebook, entries, &copied);
    // Canvas reads this row as the assignment's points, so only a new assignment gets one.
    if gradebook.column.index.is_none() {
        let mut possible = vec!["    Points Possible".to_owned()];
        possible.resize(rows[0].len() - 1, String::new());
        possible.push(points(maximum));
        rows.insert(1, possible);
    }
    rows
}

/// The worksheet itself, because Moodle compares its other cells with what it has.
fn moodle(gradebook: &Gradebook, entries: &[Entry]) -> Vec<Vec<String>> {
    let table = &gradebook.roster.table;
    let comments = table.column(&["feedbackcomments"]);
    let rows = entries.iter().map(|Entry { person, student, grade }| {
        let cell = |column| match Some(column) {
            at if at == gradebook.column.index => grade.clone(),
            at if at == comments => merged(person.row.get(at), &comment(student)),
            at => person.row.get(at).to_owned(),
        };
        (0..table.header.len()).map(cell).collect()
    });
    // Moodle finds these by their exact titles.
    let exact = ["Identifier", "Grade", "Last modified (grade)", "Feedback comments"];
    let header = table.header.iter().map(|title| {
        let known = exact.iter().find(|exact| table::key(exact) == table::key(title));
        known.map_or(title.clone(), |exact| (*exact).to_owned())
    });
    std::iter::once(header.collect()).chain(rows).collect()
}

/// Puts `ours` in place of labcheck's earlier part of `cell`, or else after the teacher's text.
fn merged(cell: &str, ours: &str) -> String {
    // A part with no end mark runs to the next tag or line, since labcheck writes neither.
    static PART: LazyLock<Regex> = LazyLock::new(|| {
        let end = regex::escape(END);
        pattern(&format!(r"{SIGNATURE}[0-9.]+ of [0-9](?:(?s:.*?){end}|[^<\n]*)"))
    });
    match PART.find(cell) {
        Some(old) => format!("{}{ours} {END}{}", &cell[..old.start()], &cell[old.end()..]),
        None => format!("{cell} {ours} {END}").trim_start().to_owned(),
    }
}

fn blackboard(gradebook: &Gradebook, entries: &[Entry]) -> Vec<Vec<String>> {
    let mut rows = rows(gradebook, entries, &["Last Name", "First Name", "Username", "Student ID"]);
    let titles = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"];
    rows[0].extend(titles.map(String::from));
    let notes = gradebook.roster.table.column(&["gradingnotes"]);
    for (row, entry) in rows[1..].iter_mut().zip(entries) {
        let cells =
            [entry.person.row.get(notes), "SMART_TEXT", &comment(entry.student), "SMART_TEXT"];
        row.extend(cells.map(String::from));
    }
    rows
}

fn plain(gradebook: &Gradebook, entries: &[Entry]) -> Vec<Vec<String>> {
    let header = ["id", "name", &gradebook.column.header, "comment"].map(String::from).to_vec();
    let rows = entries.iter().map(|Entry { person, student, grade }| {
        [&person.id, &person.name, grade, &student.comment].map(String::clone).to_vec()
    });
    std::iter::once(header).chain(rows).collect()
}

/// One line of HTML, which is what Moodle and Blackboard take a comment for.
fn comment(student: &Student) -> String {
    let score = points(student.score.unwrap_or_default());
    let mut text = format!("{SIGNATURE}{score} of {}.", points(student.max_score));
    let lost = student.requirements.iter().filter(|v| !v.open && v.points < v.max_points);
    let lost: Vec<_> = lost.collect();
    // A fault that blocks other requirements gives them all one message.
    for same in lost.chunk_by(|a, b| a.status == Status::Skipped && a.message == b.message) {
        let ids = same.iter().map(|verdict| verdict.id.as_str()).collect::<Vec<_>>().join(", ");
        let lost = points(same.iter().map(|verdict| verdict.max_points - verdict.points).sum());
        text +=
            &format!(" {ids} (-{lost}): {}", same[0].message.lines().next().unwrap_or_default());
        let reasons = student.deductions.iter();
        let reasons = reasons.filter(|off| off.requirement.as_ref() == Some(&same[0].id));
        text.extend(reasons.map(|off| format!(" {}.", off.text.trim_end_matches('.'))));
    }
    if student.penalty > 0.0 {
        text += &format!(" Late (-{}).", points(student.penalty));
    }
    for Adjustment { reason, points } in &student.adjustments {
        text += &format!(" {} ({points:+}).", reason.trim_end_matches('.'));
    }
    text += &format!(" {}", student.comment.replace('\n', " "));
    text.trim_end().replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
