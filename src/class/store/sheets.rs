//! The instructor's own tables in a results folder, read together and edited cell by cell.
//!
//! The title of one empty column says which changes of the `history` a sheet has. A copy that a
//! spreadsheet saved from before a change lacks it there, and gets it again; a cell that was cleared
//! on purpose stays clear.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::folder::{self, DEDUCTIONS, GENERATED, HISTORY, MARKS, MATCHES, MEMORY, QUESTIONS};
use super::history::{Cell, Change, Edit, History};
use super::versioned;
use crate::class::sheet::names::{self, id_key, name_key};
use crate::class::sheet::table::{self, Row, Table, key};
use crate::files;

/// The marker whose marks are in `marks.csv`.
pub const INSTRUCTOR: &str = "instructor";
/// Who the history names for a cell that a spreadsheet changed at the same time as the page.
pub const SPREADSHEET: &str = "spreadsheet";
const REVISION: &str = "labcheck revision (keep)";
const MARKS_READ: &str = "marks-read.json";
const MOST_REMEMBERED: usize = 500;
const TABLE_ENDINGS: [&str; 7] = ["csv", "tsv", "txt", "xlsx", "xls", "ods", "numbers"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Marks,
    Deductions,
    Questions,
    Matches,
}

impl Kind {
    fn of(file: &str) -> Option<Self> {
        match file {
            DEDUCTIONS => Some(Self::Deductions),
            QUESTIONS => Some(Self::Questions),
            MATCHES => Some(Self::Matches),
            _ => marker_of(file).map(|_| Self::Marks),
        }
    }

    /// A new file's columns. The first two are a `Cell`'s id and name.
    pub fn header(self) -> &'static [&'static str] {
        match self {
            Self::Marks => &["id", "name"],
            Self::Deductions => &["id", "text", "points", "requirement"],
            Self::Questions => &["id", "question", "students", "answer"],
            Self::Matches => &["sender", "sent as", "student", "could be"],
        }
    }

    pub fn parse(self, bytes: &[u8]) -> Result<Table> {
        let with = |needed: &[&str]| {
            Table::parse(bytes, |keys| needed.iter().all(|one| keys.iter().any(|key| key == one)))
        };
        let needed = match self {
            Self::Marks => {
                let table = with(&["id"]).transpose().or_else(|| with(&["name"]).transpose());
                return table
                    .context("no row names its columns; the first two are `id` and `name`")?;
            }
            Self::Deductions => ["id", "points"],
            Self::Questions => ["id", "answer"],
            Self::Matches => ["sender", "student"],
        };
        with(&needed)?
            .with_context(|| format!("no row names the columns `{}`", needed.join("` and `")))
    }
}

/// Whose marks a file of this name holds, in lower case. `None` if it is no name for marks.
pub fn marker_of(file: &str) -> Option<String> {
    let lower = file.to_lowercase();
    let (stem, ending) = lower.rsplit_once('.')?;
    let name = if stem == "marks" { INSTRUCTOR } else { stem.strip_prefix("marks-")? };
    (["csv", "tsv", "xlsx"].contains(&ending) && is_marker_name(name)).then(|| name.to_owned())
}

/// One word, so that `marks-ann - Copy.csv` is nobody's.
pub fn is_marker_name(name: &str) -> bool {
    (1..=40).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
}

#[derive(Clone)]
struct Sheet {
    kind: Kind,
    table: Table,
    /// The file as it was last read or written; `None` for one that is not there yet.
    saved: Option<Vec<u8>>,
    is_changed: bool,
}

/// Fingerprints of marks files that have counted, by which a backup of one is known.
#[derive(Clone, Default, Serialize, Deserialize)]
struct MarksRead {
    by_file: BTreeMap<String, Vec<String>>,
}

#[derive(Clone)]
pub struct Sheets {
    folder: PathBuf,
    files: BTreeMap<String, Sheet>,
    /// The folder's other tables, which may be marks under a wrong name. Backups are left out.
    pub others: Vec<(String, Vec<u8>)>,
    /// Each with the file that it is an older copy of.
    pub backups: Vec<(String, String)>,
    pub history: History,
    /// How many of the last changes are not on disk yet.
    unsaved: usize,
    marks_read: MarksRead,
    listing: Listing,
}

type Listing = BTreeMap<String, Option<(u64, SystemTime)>>;

/// The size and time of each file that is read.
fn listing(folder: &Path) -> Listing {
    let is_table = |name: &String| {
        let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
        // An office program's lock file starts with one of these.
        !name.starts_with(['.', '~'])
            && TABLE_ENDINGS.contains(&ending.as_str())
            && !GENERATED.contains(&name.as_str())
    };
    let histories = folder::names_in(&folder.join(HISTORY));
    let histories = histories.iter().map(|name| format!("{HISTORY}/{name}"));
    let names = folder::names_in(folder).into_iter().filter(is_table).chain(histories);
    names.map(|name| (name.clone(), stamp(&folder.join(name)))).collect()
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let file = fs::metadata(path).ok()?;
    Some((file.len(), file.modified().ok()?))
}

fn fingerprint(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..16].to_owned()
}

impl Sheets {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut sheets = Self {
            folder: folder.to_owned(),
            listing: listing(folder),
            files: BTreeMap::new(),
            others: Vec::new(),
            backups: Vec::new(),
            history: History::read(folder)?,
            unsaved: 0,
            // Without it a backup only makes the export wait.
            marks_read: versioned::load(&folder.join(MEMORY).join(MARKS_READ))
                .unwrap_or_default()
                .unwrap_or_default(),
        };
        // A file that was renamed is no backup: it is the only copy.
        sheets.marks_read.by_file.retain(|name, _| sheets.listing.contains_key(name));
        for name in sheets.listing.keys().filter(|name| !name.contains('/')) {
            let path = folder.join(name);
            let Some(kind) = Kind::of(name) else {
                let bytes = table::read_file(&path).unwrap_or_default();
                let own = fingerprint(&bytes);
                match sheets.marks_read.by_file.iter().find(|(_, known)| known.contains(&own)) {
                    Some((original, _)) => sheets.backups.push((name.clone(), original.clone())),
                    None => sheets.others.push((name.clone(), bytes)),
                }
                continue;
            };
            let read = table::read_file(&path).and_then(|bytes| Ok((kind.parse(&bytes)?, bytes)));
            let (table, bytes) = read.with_context(|| format!("cannot use {}", path.display()))?;
            let sheet = Sheet { kind, table, saved: Some(bytes), is_changed: false };
            sheets.files.insert(name.clone(), sheet);
        }
        sheets.catch_up();
        Ok(sheets)
    }

    /// Whether nobody else has written, added or removed one since.
    pub fn is_current(&self) -> bool {
        listing(&self.folder) == self.listing
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn table(&self, file: &str) -> Option<&Table> {
        self.files.get(file).map(|sheet| &sheet.table)
    }

    pub fn marks(&self) -> impl Iterator<Item = (&str, &Table)> {
        let marks = self.files.iter().filter(|(_, sheet)| sheet.kind == Kind::Marks);
        marks.map(|(name, sheet)| (name.as_str(), &sheet.table))
    }

    /// The file that the page writes this marker's marks to.
    pub fn file_of(&self, marker: &str) -> String {
        let usual = if marker == INSTRUCTOR { MARKS.into() } else { format!("marks-{marker}.csv") };
        self.files.keys().find(|name| name.to_lowercase() == usual).cloned().unwrap_or(usual)
    }

    /// Lets `change` edit a sheet, which may be a new one, and say whether it did.
    pub fn update(&mut self, file: &str, change: impl FnOnce(&mut Table) -> bool) {
        let Some(kind) = Kind::of(file) else { return };
        let new =
            || Sheet { kind, table: Table::new(kind.header()), saved: None, is_changed: false };
        let sheet = self.files.entry(file.to_owned()).or_insert_with(new);
        sheet.is_changed |= change(&mut sheet.table);
        if sheet.saved.is_none() && !sheet.is_changed {
            self.files.remove(file);
        }
    }

    pub fn get(&self, cell: &Cell) -> &str {
        let Some(Sheet { kind, table, .. }) = self.files.get(&cell.file) else { return "" };
        let row = row_of(*kind, table, cell);
        row.map_or("", |row| table.rows[row].get(table.column(&[&key(&cell.column)])))
    }

    fn set(&mut self, cell: &Cell, value: &str) {
        let Some(kind) = Kind::of(&cell.file) else { return };
        self.update(&cell.file, |table| {
            let row = row_of(kind, table, cell).unwrap_or_else(|| {
                let [id, name] = [0, 1].map(|at| key(kind.header()[at]));
                table.ensure_column(kind.header()[0]);
                table.push(&[(&id, &cell.id), (&name, &cell.name)])
            });
            let column = table.ensure_column(&cell.column);
            table.set(row, column, value);
            true
        });
    }

    /// The edit that would put `value` in `cell`.
    pub fn edit(&self, cell: Cell, value: &str) -> Edit {
        Edit { before: self.get(&cell).to_owned(), after: table::as_read_back(value), cell }
    }

    /// Makes a change here. `save` puts it on disk.
    pub fn apply(&mut self, change: Change) {
        change.edits.iter().for_each(|edit| self.set(&edit.cell, &edit.after));
        self.history.0.push(change);
        self.unsaved += 1;
    }

    /// Makes the changes that a sheet lacks. Where its cell has changed too, the sheet's stands.
    fn catch_up(&mut self) {
        let has: BTreeMap<_, _> =
            self.files.iter().map(|(name, sheet)| (name.clone(), revision(&sheet.table))).collect();
        let lacks = |change: &Change, edit: &Edit| match has.get(&edit.cell.file) {
            Some(revision) => revision.get(&change.id.who) < Some(&change.id.number),
            // A marks file that was taken away no longer counts.
            None => Kind::of(&edit.cell.file) != Some(Kind::Marks),
        };
        let edits = self.history.0.iter().flat_map(|c| c.edits.iter().filter(move |e| lacks(c, e)));
        let mut clashes: Vec<Edit> = Vec::new();
        for Edit { cell, before, after } in edits.cloned().collect::<Vec<_>>() {
            let now = self.get(&cell).to_owned();
            clashes.retain(|clash| clash.cell != cell);
            if is_same(&now, &before) || is_same(&now, &after) {
                self.set(&cell, &after);
            } else {
                clashes.push(Edit { cell, before: after, after: now });
            }
        }
        for clash in clashes {
            let Edit { cell: Cell { file, id, name, column }, before, after } = &clash;
            let what = format!(
                "Two people changed `{column}` of {} in {file} at once. The file's `{after}` \
                 counts, and not the marking page's `{before}`.",
                if name.is_empty() { id } else { name }
            );
            self.apply(self.history.next(SPREADSHEET, what, vec![clash]));
        }
    }

    /// A sentence for each clash whose cell nobody has changed since.
    pub fn clashes(&self) -> impl Iterator<Item = String> {
        let clashes = self.history.0.iter().filter(|change| change.id.who == SPREADSHEET);
        let stands = |change: &&Change| change.edits.iter().all(|e| self.get(&e.cell) == e.after);
        clashes.filter(stands).map(|change| change.what.clone())
    }

    /// Writes the history, and then each changed sheet. One that someone has saved meanwhile is
    /// left alone, and catches up when it is next read.
    pub fn save(&mut self) -> Result<()> {
        let files: Result<Vec<_>> = self.changed_files().collect();
        let files = files?;
        while self.unsaved > 0 {
            let change = &self.history.0[self.history.0.len() - self.unsaved];
            change.append_to(&self.folder)?;
            let name = format!("{HISTORY}/{}.jsonl", change.id.who);
            self.listing.insert(name.clone(), stamp(&self.path(&name)));
            self.unsaved -= 1;
        }
        for (name, bytes) in files {
            let (path, sheet) =
                (self.path(&name), self.files.get_mut(&name).expect("it is listed"));
            // A drive may refuse a file that a spreadsheet has open. The history has the change.
            let is_ours = versioned::bytes(&path).is_ok_and(|now| now == sheet.saved);
            if is_ours && files::write_through(&path, &bytes).is_ok() {
                (sheet.saved, sheet.is_changed) = (Some(bytes), false);
                self.listing.insert(name, stamp(&path));
            }
        }
        self.remember_marks()
    }

    /// The sheets that could not be written, and are behind the history.
    pub fn unwritten(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, sheet)| sheet.is_changed).map(|(name, _)| name.as_str())
    }

    fn changed_files(&mut self) -> impl Iterator<Item = Result<(String, Vec<u8>)>> {
        let changes = &self.history.0;
        self.files.iter_mut().filter(|(_, sheet)| sheet.is_changed).map(move |(name, sheet)| {
            let table = &mut sheet.table;
            let mut revision = revision(table);
            for Change { id, .. } in changes {
                let known = revision.entry(id.who.clone()).or_default();
                *known = id.number.max(*known);
            }
            if !revision.is_empty() {
                let column =
                    revision_column(table).unwrap_or_else(|| table.ensure_column(REVISION));
                let parts = revision.iter().map(|(who, number)| format!(" {who}:{number}"));
                table.retitle(column, &format!("{REVISION}{}", parts.collect::<String>()));
            }
            Ok((name.clone(), table.bytes().with_context(|| format!("cannot change {name}"))?))
        })
    }

    fn remember_marks(&mut self) -> Result<()> {
        for (name, sheet) in self.files.iter().filter(|(_, sheet)| sheet.kind == Kind::Marks) {
            let known = self.marks_read.by_file.entry(name.clone()).or_default();
            let now = sheet.saved.as_deref().map(fingerprint).filter(|now| !known.contains(now));
            known.extend(now);
            known.drain(..known.len().saturating_sub(MOST_REMEMBERED));
        }
        versioned::save(&self.folder.join(MEMORY).join(MARKS_READ), &self.marks_read)
    }
}

fn revision_column(table: &Table) -> Option<usize> {
    table.header.iter().position(|title| title.starts_with(REVISION))
}

/// The number of each marker's last change that the table has.
fn revision(table: &Table) -> BTreeMap<String, i64> {
    let title = revision_column(table).map_or("", |column| &table.header[column]);
    let parts = title.split(' ').filter_map(|part| part.split_once(':'));
    parts.filter_map(|(who, number)| Some((who.to_owned(), number.parse().ok()?))).collect()
}

/// A spreadsheet may spell a number anew.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || table::number(a).is_some_and(|a| table::number(b) == Some(a))
}

fn row_of(kind: Kind, table: &Table, cell: &Cell) -> Option<usize> {
    let [id, name] = [0, 1].map(|at| table.column(&[&key(kind.header()[at])]));
    let (wanted_id, spellings) = (id_key(&cell.id), names::name_keys(&cell.name));
    let is_named = |row: &Row| spellings.contains(&name_key(row.get(name)));
    table.rows.iter().position(|row| match row.get(id) {
        id if id.is_empty() || names::is_rounded(id) => is_named(row),
        // Moodle gives a number to someone else in the next assignment.
        id if kind == Kind::Matches => {
            id_key(id) == wanted_id && (row.get(name).is_empty() || is_named(row))
        }
        id => id == cell.id || id_key(id) == wanted_id,
    })
}
