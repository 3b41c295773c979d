//! `grades.csv`: one row a student, one column a requirement.

use anyhow::Result;

use crate::class::model::{Results, Student};
use crate::class::sheet::table;
use crate::report::points;

const BEFORE: [&str; 7] = ["id", "name", "status", "score", "max_score", "open_points", "final"];
const AFTER: [&str; 4] = ["penalty", "submitted", "comment", "notes"];

pub fn sheet(results: &Results) -> Result<Vec<u8>> {
    let items = &results.rubric.requirements;
    let titles = items.iter().map(|item| item.title(&[BEFORE.as_slice(), &AFTER].concat()));
    let header = BEFORE.map(String::from).into_iter().chain(titles).chain(AFTER.map(String::from));
    let row = |student: &Student| {
        let earned = items.iter().map(|item| {
            let verdict = student.requirements.iter().find(|verdict| verdict.id == item.id);
            let verdict = verdict.filter(|verdict| student.score.is_some() && !verdict.open);
            verdict.map(|verdict| points(verdict.points)).unwrap_or_default()
        });
        let before = [
            student.id.clone(),
            student.name.clone(),
            student.status.to_string(),
            student.score.map(points).unwrap_or_default(),
            points(student.max_score),
            points(student.open_points),
            if student.is_final { "yes" } else { "no" }.into(),
        ];
        let mut notes = student.notes.clone();
        notes.extend(student.attention.iter().filter(|n| !student.notes.contains(n)).cloned());
        notes.extend(student.waits.iter().cloned());
        notes.extend(
            student.adjustments.iter().map(|step| format!("{}: {:+}.", step.reason, step.points)),
        );
        notes.extend(student.held.then(|| "Held, so in no export.".to_owned()));
        let after = [
            points(student.penalty),
            student.submitted.clone().unwrap_or_default(),
            student.comment.clone(),
            notes.join(" "),
        ];
        before.into_iter().chain(earned).chain(after).collect()
    };
    let rows = std::iter::once(header.collect()).chain(results.students.iter().map(row));
    table::sheet(&rows.collect::<Vec<_>>())
}
