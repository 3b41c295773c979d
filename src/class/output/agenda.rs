//! What needs the instructor, the most pressing first.

use crate::class::folder::{MARKS, MATCHES, REPLACEMENTS};
use crate::class::results::{Results, Standing, Student};
use crate::judge::{Status, Verdict};

pub struct Group<'a> {
    pub title: String,
    pub advice: String,
    /// Each with what there is to say about them, if anything.
    pub students: Vec<(&'a Student, Vec<String>)>,
    /// These students' scores wait for it.
    pub is_blocking: bool,
}

pub fn groups(results: &Results) -> Vec<Group<'_>> {
    let group = |title: &str, advice: String, is_blocking, about: &About| Group {
        title: title.into(),
        advice,
        students: results.students.iter().filter_map(|s| Some((s, about(s)?))).collect(),
        is_blocking,
    };
    let with = |status| move |s: &Student| (s.status == status).then(|| s.attention.clone());
    let manual = results.rubric.requirements.iter().filter(|item| item.manual);
    let manual = manual.map(|item| item.id.as_str()).collect::<Vec<_>>().join(", ");
    let groups = [
        group(
            "Could not be graded",
            format!(
                "Mend the cause, or put a working copy in {REPLACEMENTS}/, named after the id."
            ),
            true,
            &with(Standing::Error),
        ),
        group(
            "Not matched to the roster",
            format!("In {MATCHES}, write each sender's id on the roster, or `none`."),
            true,
            &with(Standing::Unmatched),
        ),
        group(
            "Waiting for your decision",
            format!("Enter the points in {MARKS}."),
            true,
            &undecided,
        ),
        group(
            &format!("Waiting for a mark on {manual}"),
            format!(
                "Enter it in {MARKS}, or settle it for the whole class with --manual full or \
                 --manual omit."
            ),
            true,
            &|s| open(s).any(|verdict| verdict.status == Status::Manual).then(Vec::new),
        ),
        group("Graded, but worth a look", String::new(), false, &|s| {
            with(Standing::Graded)(s).filter(|attention| !attention.is_empty())
        }),
        group(
            "Late, so not graded",
            format!("To grade it, give an extension in {MARKS}, or use --late-penalty."),
            false,
            &|s| (s.status == Standing::Late).then(|| lateness(s)),
        ),
        group("Missing", String::new(), false, &|s| {
            (s.status == Standing::Missing).then(|| [&s.notes[..], &s.attention].concat())
        }),
    ];
    groups.into_iter().filter(|group| !group.students.is_empty()).collect()
}

/// `None` for a student who is not in the group.
type About<'a> = dyn Fn(&Student) -> Option<Vec<String>> + 'a;

fn open(student: &Student) -> impl Iterator<Item = &Verdict> {
    student.requirements.iter().filter(|verdict| verdict.open && student.score.is_some())
}

fn lateness(student: &Student) -> Vec<String> {
    let sent = student.sent().map(|sent| format!("Sent {sent}."));
    sent.into_iter().chain(student.attention.clone()).collect()
}

fn undecided(student: &Student) -> Option<Vec<String>> {
    let undecided = open(student).filter(|verdict| verdict.status != Status::Manual);
    let lines = undecided.map(|v| format!("{}: {}", v.id, v.message.lines().next().unwrap_or("")));
    Some(lines.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())
}
