//! What needs the instructor, the most pressing first.

use std::collections::BTreeSet;

use super::faults;
use crate::class::matching::IN_SOME_GROUP;
use crate::class::model::{Results, Standing, Student};
use crate::class::store::folder::{FEEDBACK_ZIP, MARKS, MATCHES, REPLACEMENTS};
use crate::judge::{Status, Verdict};

pub struct Group<'a> {
    pub title: String,
    pub advice: String,
    /// Each with what there is to say about them, if anything.
    pub students: Vec<(&'a Student, Vec<String>)>,
    /// These students' scores wait for it.
    pub is_blocking: bool,
}

/// `by_hand` are those whose page no upload reaches.
pub fn groups<'a>(results: &'a Results, by_hand: &[&Student]) -> Vec<Group<'a>> {
    let group = |title: &str, advice: String, is_blocking, about: &About| Group {
        title: title.into(),
        advice,
        students: results.students.iter().filter_map(|s| Some((s, about(s)?))).collect(),
        is_blocking,
    };
    let with = |status| move |s: &Student| (s.status == status).then(|| s.attention.clone());
    let manual = results.rubric.requirements.iter().filter(|item| item.manual);
    let manual = manual.map(|item| item.id.as_str()).collect::<Vec<_>>().join(", ");
    let likely: BTreeSet<_> = results.students.iter().flat_map(|work| &work.could_be).collect();
    let by_hand: BTreeSet<_> = by_hand.iter().map(|student| &student.id).collect();
    let is_in_group = |s: &Student| s.attention.iter().any(|note| note == IN_SOME_GROUP);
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
            // A likely sender is named in the entry of the work.
            &|s| {
                with(Standing::Unmatched)(s).filter(|_| !likely.contains(&s.id) && !is_in_group(s))
            },
        ),
        group("Not final yet", String::new(), true, &|s| {
            Some(s.waits.clone()).filter(|why| !why.is_empty())
        }),
        group(
            "Waiting for your decision",
            format!("Decide it in `labcheck mark`, or enter the points in {MARKS}."),
            true,
            &undecided,
        ),
        group(
            &format!("Waiting for a mark on {manual}"),
            format!(
                "Mark it in `labcheck mark` or {MARKS}, or settle it for the whole class with --manual full or \
                 --manual omit."
            ),
            true,
            &|s| open(s).any(|verdict| verdict.status == Status::Manual).then(Vec::new),
        ),
        group("Held, so in no export", String::new(), false, &|s| s.held.then(Vec::new)),
        group(
            "Send their page by hand",
            format!(
                "The LMS has no upload of theirs alone to hand it back to, so it is not in {FEEDBACK_ZIP}."
            ),
            false,
            &|s| by_hand.contains(&s.id).then(|| vec![s.page.clone()]),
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
        group(
            "Scored with their group, if it sent work",
            "After the import, look in Canvas for anyone who has no score.".into(),
            false,
            &|s| is_in_group(s).then(Vec::new),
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
    student.requirements.iter().filter(|verdict| verdict.open && is_waiting(student))
}

fn is_waiting(student: &Student) -> bool {
    student.score.is_some() && student.open_points > 0.0 && !student.held
}

fn lateness(student: &Student) -> Vec<String> {
    let sent = student.sent().map(|sent| format!("Sent {sent}."));
    sent.into_iter().chain(student.attention.clone()).collect()
}

fn undecided(student: &Student) -> Option<Vec<String>> {
    let doubts = faults::causes(&student.requirements).into_iter();
    let doubts = doubts.filter(|cause| cause.verdict.open && is_waiting(student));
    let lines = doubts.map(|cause| format!("{}: {}", cause.subject(), cause.sentence()));
    Some(lines.collect::<Vec<_>>()).filter(|lines| !lines.is_empty())
}
