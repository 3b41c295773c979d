//! `matches.csv`, where the instructor says who sent what labcheck would have had to guess.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::class::lms::download::Sender;
use crate::class::lms::roster::Roster;
use crate::class::model::Unmatched;
use crate::class::sheet::names::{self, Directory, id_key, name_key};
use crate::class::sheet::table::{Row, Table, key};
use crate::class::store::folder::MATCHES;
use crate::class::store::sheets::Sheets;
use crate::class::store::versioned;

/// The column that confirms that two senders are one student.
pub const SAME_PERSON: &str = "same person";

/// Positions in the roster by position in the download. No position means "not in this class".
pub type Matches = BTreeMap<usize, BTreeSet<usize>>;

fn sender_key(table: &Table, row: &Row) -> String {
    id_key(row.get(table.column(&["sender"])))
}

/// The name must agree too, because Moodle numbers its participants anew for each assignment.
fn is_about(table: &Table, row: &Row, sent_as: &str) -> bool {
    let name = row.get(table.column(&["sentas"]));
    let spellings = [sent_as.to_owned(), names::as_windows_saves(sent_as)];
    name.is_empty() || spellings.iter().any(|known| name_key(known) == name_key(name))
}

/// What the instructor says. `unaided` are the matches that are certain without them.
pub fn read(
    sheets: &Sheets,
    senders: &[Sender],
    roster: &Roster,
    unaided: &Matches,
) -> Result<Matches> {
    let Some(table) = sheets.table(MATCHES) else { return Ok(Matches::new()) };
    let blame = || format!("cannot use {}", sheets.path(MATCHES).display());
    interpret(table, senders, roster, unaided).with_context(blame)
}

pub fn interpret(
    table: &Table,
    senders: &[Sender],
    roster: &Roster,
    unaided: &Matches,
) -> Result<Matches> {
    let directory = roster.directory();
    let mut matches = Matches::new();
    let mut rows = BTreeMap::new();
    let by_id = (0..senders.len()).into_group_map_by(|at| id_key(&senders[*at].id));
    for row in &table.rows {
        let mut with_id = by_id.get(&sender_key(table, row)).into_iter().flatten().copied();
        let answer = row.get(table.column(&["student"]));
        if !answer.is_empty()
            && let Some(sender) = with_id.find(|at| is_about(table, row, &senders[*at].name))
        {
            let line = row.line;
            let people = people(answer, &directory).with_context(|| format!("line {line}"))?;
            let earlier = matches.insert(sender, people.clone());
            ensure!(
                earlier.is_none_or(|earlier| earlier == people),
                "line {line} disagrees with an earlier line about the same sender"
            );
            rows.insert(sender, row);
        }
    }
    // A slip would give one student another's score, and send their comments to the other.
    let mut by_person = BTreeMap::<usize, Vec<usize>>::new();
    let others = unaided.iter().filter(|(sender, _)| !matches.contains_key(sender));
    for (sender, people) in matches.iter().chain(others) {
        people.iter().for_each(|person| by_person.entry(*person).or_default().push(*sender));
    }
    for (person, its_senders) in by_person.into_iter().filter(|(_, senders)| senders.len() > 1) {
        let is_confirmed = |row: &&Row| key(row.get(table.column(&[&key(SAME_PERSON)]))) == "yes";
        let sent_as =
            its_senders.iter().map(|at| format!("{} ({})", senders[*at].name, senders[*at].id));
        ensure!(
            its_senders.iter().filter_map(|sender| rows.get(sender)).any(is_confirmed),
            "line {}: the work of {} would all count for `{}`. If they are one student, write `yes` \
             in a column `{SAME_PERSON}`",
            rows[&its_senders[0]].line,
            sent_as.collect::<Vec<_>>().join(" and "),
            roster.people[person].id
        );
        for sender in its_senders {
            matches.entry(sender).or_insert_with(|| [person].into());
        }
    }
    Ok(matches)
}

fn people(answer: &str, roster: &Directory) -> Result<BTreeSet<usize>> {
    let one = |text: &str| {
        let found = [roster.with_id(text), roster.with_name(text)];
        found.iter().find(|found| found.len() == 1).map(|found| found[0])
    };
    if let Some(person) = one(answer) {
        return Ok([person].into());
    }
    if answer == "-" || answer.eq_ignore_ascii_case("none") {
        return Ok(BTreeSet::new());
    }
    let team = answer.split([' ', ',', ';', '\n']).filter(|id| !id.is_empty()).map(one);
    match team.collect::<Option<BTreeSet<_>>>() {
        Some(team) if !team.is_empty() => Ok(team),
        _ => bail!("`{answer}` is not one student on the roster; write their id, or `none`"),
    }
}

/// Changes with any answer. Empty while there is none.
pub fn fingerprint(sheets: &Sheets) -> String {
    let Some(table) = sheets.table(MATCHES) else { return String::new() };
    let columns = ["student", "sender", &key(SAME_PERSON)].map(|title| table.column(&[title]));
    let rows = table.rows.iter().map(|row| columns.map(|column| row.get(column)));
    let answers: BTreeSet<_> = rows.filter(|[student, ..]| !student.is_empty()).collect();
    if answers.is_empty() { String::new() } else { versioned::fingerprint(&answers) }
}

/// Adds a row for each sender whom the table does not ask about yet, and says if there was one.
pub fn ask(table: &mut Table, unmatched: &[Unmatched]) -> bool {
    let known = table.rows.len();
    let by_id = (0..known).into_group_map_by(|at| sender_key(table, &table.rows[*at]));
    for Unmatched { sender, sent_as, could_be } in unmatched {
        let mut with_id = by_id.get(&id_key(sender)).into_iter().flatten();
        if !with_id.any(|at| is_about(table, &table.rows[*at], sent_as)) {
            table.push(&[("sender", sender), ("sentas", sent_as), ("couldbe", could_be)]);
        }
    }
    table.rows.len() > known
}
