//! `matches.csv`, where the instructor says who sent what labcheck would have had to guess.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::download::Sender;
use super::names::{self, Directory, id_key, name_key};
use super::roster::Roster;
use super::table::{self, Row, Table};
use crate::files;

const HEADER: [&str; 4] = ["sender", "sent as", "student", "could be"];

/// Positions in the roster by position in the download. No position means "not in this class".
pub type Matches = BTreeMap<usize, BTreeSet<usize>>;

/// A sender who has no certain match.
#[derive(Serialize, Deserialize)]
pub struct Question {
    pub sender: String,
    pub sent_as: String,
    pub could_be: String,
}

fn parse(bytes: &[u8]) -> Result<Table> {
    let has = |keys: &[String], wanted| keys.iter().any(|key| key == wanted);
    let table = Table::parse(bytes, |keys| has(keys, "sender") && has(keys, "student"))?;
    table.context("no row names the columns `sender` and `student`")
}

/// The name must agree too, because Moodle numbers its participants anew for each assignment.
fn is_about(table: &Table, row: &Row, sender: &str, sent_as: &str) -> bool {
    let name = row.get(table.column(&["sentas"]));
    let spellings = [sent_as.to_owned(), names::as_windows_saves(sent_as)];
    id_key(row.get(table.column(&["sender"]))) == id_key(sender)
        && (name.is_empty() || spellings.iter().any(|known| name_key(known) == name_key(name)))
}

pub fn read(path: &Path, senders: &[Sender], roster: &Roster) -> Result<Matches> {
    if !path.exists() {
        return Ok(Matches::new());
    }
    let matches = table::read_file(path).and_then(|bytes| interpret(&bytes, senders, roster));
    matches.with_context(|| format!("cannot use {}", path.display()))
}

pub fn interpret(bytes: &[u8], senders: &[Sender], roster: &Roster) -> Result<Matches> {
    let (table, directory) = (parse(bytes)?, roster.directory());
    let mut matches = Matches::new();
    for row in &table.rows {
        let answer = row.get(table.column(&["student"]));
        if !answer.is_empty()
            && let Some(sender) = senders.iter().position(|s| is_about(&table, row, &s.id, &s.name))
        {
            let line = row.line;
            let people = people(answer, &directory).with_context(|| format!("line {line}"))?;
            let earlier = matches.insert(sender, people.clone());
            ensure!(
                earlier.is_none_or(|earlier| earlier == people),
                "line {line} disagrees with an earlier line about the same sender"
            );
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

pub fn has_answers(path: &Path) -> Result<bool> {
    if !path.exists() {
        return Ok(false);
    }
    let table = table::read_file(path).and_then(|bytes| parse(&bytes));
    let table = table.with_context(|| format!("cannot use {}", path.display()))?;
    Ok(table.rows.iter().any(|row| !row.get(table.column(&["student"])).is_empty()))
}

/// Adds a row for each question that the file does not ask yet.
pub fn ask(path: &Path, questions: &[Question]) -> Result<()> {
    if questions.is_empty() {
        return Ok(());
    }
    let bytes = match path.exists() {
        true => table::read_file(path)?,
        false => table::sheet(&[HEADER.map(String::from).to_vec()])?,
    };
    let table = parse(&bytes)?;
    let is_new =
        |q: &&Question| !table.rows.iter().any(|row| is_about(&table, row, &q.sender, &q.sent_as));
    let rows = questions.iter().filter(is_new).map(|Question { sender, sent_as, could_be }| {
        table.row_of(&[("sender", sender), ("sentas", sent_as), ("couldbe", could_be)])
    });
    match rows.collect::<Vec<_>>().as_slice() {
        [] => Ok(()),
        rows => files::write(path, table.append(&bytes, rows)?),
    }
}
