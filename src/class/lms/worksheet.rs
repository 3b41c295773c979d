//! What Moodle's grading worksheet says of each student, beside who they are.

use anyhow::Result;
use jiff::civil::{Date, DateTime};

use crate::class::lms::roster::{Person, Roster};
use crate::class::sheet::dates;

fn cell<'a>(roster: &Roster, person: &'a Person, column: &str) -> &'a str {
    person.row.get(roster.table.column(&[column]))
}

/// Moodle's download has no times. `near` is a day to read the worksheet's by.
pub fn sent_at(roster: &Roster, person: &Person, near: Option<Date>) -> Option<DateTime> {
    time(cell(roster, person, "lastmodifiedsubmission"), near).ok()?
}

pub fn group<'a>(roster: &Roster, person: &'a Person) -> &'a str {
    cell(roster, person, "group")
}

pub fn is_draft(roster: &Roster, person: &Person) -> bool {
    cell(roster, person, "status").contains("Draft")
}

pub fn is_locked(roster: &Roster, person: &Person) -> bool {
    cell(roster, person, "gradecanbechanged").eq_ignore_ascii_case("no")
}

/// The earliest due date, which is taken for the class's. `--due` stands in for that one.
pub fn class_due(roster: &Roster, near: Option<Date>) -> Option<DateTime> {
    roster
        .people
        .iter()
        .filter_map(|person| time(cell(roster, person, "duedate"), near).ok()?)
        .min()
}

/// The later of a student's extension and a due date after `class_due`.
pub fn own_due(
    roster: &Roster,
    person: &Person,
    class_due: Option<DateTime>,
    near: Option<Date>,
) -> Result<Option<DateTime>> {
    let due = time(cell(roster, person, "duedate"), near)?.filter(|due| Some(*due) > class_due);
    let mut status = cell(roster, person, "status").split(" - ");
    let granted = status.find_map(|part| part.split_once("Extension granted until:"));
    Ok(due.max(time(granted.unwrap_or_default().1, near)?))
}

fn time(cell: &str, near: Option<Date>) -> Result<Option<DateTime>> {
    match cell.trim_matches([' ', '-']) {
        "" => Ok(None),
        typed => Ok(Some(dates::parse(typed, near)?.time)),
    }
}
