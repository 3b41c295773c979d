//! `marks.csv` and the assistants' `marks-NAME.csv`. labcheck only ever adds blank rows to them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use jiff::ZonedDateTime;

use super::deadline::Extension;
use super::folder::{self, Folder, MARKS};
use super::names::Directory;
use super::results::{Class, Earlier, Item, Member};
use super::table::{self, Row, Table, key};
use crate::judge::hundredths;
use crate::report::points;
use crate::{files, text};

const OWN_COLUMNS: [&str; 4] = ["id", "name", "extension", "comment"];
const MOST_PROBLEMS: usize = 10;

/// What all the files together say about one student.
#[derive(Clone, Debug, Default)]
pub struct Marking {
    /// By requirement: the points, and the file that gives them.
    pub points: BTreeMap<String, (f64, String)>,
    /// Requirements on which the files disagree, with nobody to settle it.
    pub disputed: BTreeSet<String>,
    pub conflicts: Vec<String>,
    pub extension: Option<Extension>,
    pub comments: Vec<String>,
}

pub struct Marks {
    /// In the order of the class's members.
    pub students: Vec<Marking>,
    pub notices: Vec<String>,
}

/// One cell that says something.
struct Claim<T> {
    value: T,
    cell: String,
    file: String,
    line: u64,
}

#[derive(Default)]
struct Claims {
    points: BTreeMap<String, Vec<Claim<f64>>>,
    extensions: Vec<Claim<Extension>>,
    comments: Vec<String>,
}

pub struct Reader<'a> {
    class: &'a Class,
    due: Option<&'a ZonedDateTime>,
    directory: Directory,
    claims: Vec<Claims>,
    notices: Vec<String>,
}

impl Marks {
    pub fn read(folder: &Path, class: &Class, due: Option<&ZonedDateTime>) -> Result<Self> {
        let mut reader = Reader::new(class, due);
        for name in folder::names_in(folder) {
            let lower = name.to_lowercase();
            let extension = lower.strip_prefix("marks").and_then(|rest| rest.rsplit_once('.'));
            match extension.map(|(_, extension)| extension) {
                Some("csv" | "tsv") => {
                    let path = folder.join(&name);
                    let read = table::read_file(&path).and_then(|bytes| reader.add(&name, &bytes));
                    read.with_context(|| format!("cannot use {}", path.display()))?;
                }
                Some("xlsx" | "xls" | "ods" | "numbers") => {
                    reader.notices.push(format!("{name} is not read; save it as CSV."));
                }
                _ => {}
            }
        }
        reader.finish()
    }
}

fn parse(bytes: &[u8]) -> Result<Table> {
    let table = match Table::parse(bytes, |keys| keys.iter().any(|key| key == "id"))? {
        None => Table::parse(bytes, |keys| keys.iter().any(|key| key == "name"))?,
        table => table,
    };
    table.context("no row names its columns; the first two are `id` and `name`")
}

fn column_of(table: &Table, item: &Item) -> Option<usize> {
    let title = item.title(&OWN_COLUMNS);
    let exact = table.header.iter().position(|header| *header == title);
    exact.or_else(|| table.column(&[&key(&title), &format!("{}points", key(&item.id))]))
}

impl<'a> Reader<'a> {
    pub fn new(class: &'a Class, due: Option<&'a ZonedDateTime>) -> Self {
        let claims = class.members.iter().map(|_| Claims::default()).collect();
        Self { class, due, directory: class.directory(), claims, notices: Vec::new() }
    }

    pub fn add(&mut self, file: &str, bytes: &[u8]) -> Result<()> {
        let table = parse(bytes)?;
        self.check_columns(file, &table)?;
        let rows = table.rows.iter().filter(|row| !row.is_total() && says_something(&table, row));
        let problems: Vec<_> = rows
            .filter_map(|row| {
                let problem = self.add_row(file, &table, row).err()?;
                Some(format!("line {}: {problem:#}", row.line))
            })
            .take(MOST_PROBLEMS)
            .collect();
        ensure!(problems.is_empty(), "mend it and run again\n  {}", problems.join("\n  "));
        Ok(())
    }

    fn check_columns(&mut self, file: &str, table: &Table) -> Result<()> {
        let items = &self.class.rubric.requirements;
        let own = [&["id"][..], &["name"], &["extension", "extensions"], &["comment", "comments"]];
        let own = own.iter().map(|keys| table.column(keys));
        let read: Vec<_> = own.chain(items.iter().map(|i| column_of(table, i))).flatten().collect();
        for (column, title) in table.header.iter().enumerate() {
            if read.contains(&column) || table.rows.iter().all(|row| row.get(column).is_empty()) {
                continue;
            }
            let is_twin = read.iter().any(|other| key(&table.header[*other]) == key(title));
            ensure!(!is_twin, "it has two columns named `{title}`; keep one");
            let known = items.iter().map(|item| item.id.as_str()).chain(OWN_COLUMNS);
            let hint = text::closest(title, known).map(|near| format!(" Did you mean `{near}`?"));
            self.notices.push(format!(
                "Column {} of {file} (`{title}`) is not in the rubric, so it is not used.{}",
                column + 1,
                hint.unwrap_or_default()
            ));
        }
        Ok(())
    }

    fn add_row(&mut self, file: &str, table: &Table, row: &Row) -> Result<()> {
        let Some(student) = student_of(table, row, self.class, &self.directory)? else {
            let who = [row.get(table.column(&["id"])), row.get(table.column(&["name"]))].join(" ");
            self.notices.push(format!(
                "Line {} of {file} ({}) is not about one student of this class, so it is not used.",
                row.line,
                who.trim()
            ));
            return Ok(());
        };
        let claims = &mut self.claims[student];
        for item in &self.class.rubric.requirements {
            let cell = row.get(column_of(table, item));
            if let Some(value) = read_points(cell, item)? {
                let claim = Claim { value, cell: cell.into(), file: file.into(), line: row.line };
                claims.points.entry(item.id.clone()).or_default().push(claim);
            }
        }
        let cell = row.get(table.column(&["extension", "extensions"]));
        if !is_blank(cell)
            && let Some(value) = Extension::parse(cell, self.due)?
        {
            let claim = Claim { value, cell: cell.into(), file: file.into(), line: row.line };
            claims.extensions.push(claim);
        }
        let comment = row.get(table.column(&["comment", "comments"])).to_owned();
        if !is_blank(&comment) && !claims.comments.contains(&comment) {
            claims.comments.push(comment);
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Marks> {
        let students = self.claims.into_iter().zip(&self.class.members).map(combine);
        Ok(Marks { students: students.collect::<Result<_>>()?, notices: self.notices })
    }
}

fn is_blank(cell: &str) -> bool {
    ["", "-", "–", "—", "n/a", "na", "#n/a", "null"].contains(&cell.to_lowercase().as_str())
}

fn says_something(table: &Table, row: &Row) -> bool {
    let labels = [table.column(&["id"]), table.column(&["name"])];
    (0..row.cells.len()).any(|column| !labels.contains(&Some(column)) && !is_blank(row.get(column)))
}

fn student_of(table: &Table, row: &Row, class: &Class, all: &Directory) -> Result<Option<usize>> {
    let (id, name) = (row.get(table.column(&["id"])), row.get(table.column(&["name"])));
    let named = all.with_name(name);
    let found = if id.is_empty() { named.clone() } else { all.with_id(id) };
    let [student] = found[..] else { return Ok(None) };
    ensure!(
        named.is_empty() || named.contains(&student),
        "`{id}` is the id of {}, not of {name}; was one column sorted without the others?",
        class.members[student].name
    );
    Ok(Some(student))
}

/// Reads `1.5`, `1,5`, `1.5 pts`, `1.5/2`, `75%`, `pass` and `fail`.
fn read_points(cell: &str, item: &Item) -> Result<Option<f64>> {
    if is_blank(cell) {
        return Ok(None);
    }
    let (id, most) = (&item.id, item.max_points);
    let text = cell.to_lowercase();
    let unit = ["points", "point", "pts", "pt"].iter().find_map(|unit| text.strip_suffix(unit));
    let text = unit.unwrap_or(&text);
    let value = match (text, text.strip_suffix('%'), text.split_once('/')) {
        ("pass" | "full", ..) => Some(most),
        ("fail", ..) => Some(0.0),
        (_, Some(percent), _) => table::number(percent).map(|percent| percent * most / 100.0),
        (_, _, Some((part, whole))) if table::number(whole) == Some(most) => table::number(part),
        _ => table::number(text),
    };
    match value.map(hundredths) {
        Some(value) if (0.0..=hundredths(most)).contains(&value) => Ok(Some(value)),
        _ => bail!("`{cell}` under {id} is not points from 0 to {}", points(most)),
    }
}

fn combine((claims, member): (Claims, &Member)) -> Result<Marking> {
    let mut marking = Marking { comments: claims.comments, ..Marking::default() };
    for (id, claims) in &claims.points {
        let (winner, conflict) = prevailing(id, claims);
        marking.conflicts.extend(conflict);
        if let Some(claim) = winner {
            marking.points.insert(id.clone(), (claim.value, claim.file.clone()));
        } else {
            marking.disputed.insert(id.clone());
        }
    }
    match prevailing("the extension", &claims.extensions) {
        // Which attempt counts hangs on it, so there is no score to hold open.
        (None, Some(conflict)) => bail!("{}: {conflict}", member.name),
        (winner, conflict) => {
            marking.extension = winner.map(|claim| claim.value.clone());
            marking.conflicts.extend(conflict);
        }
    }
    Ok(marking)
}

/// The claim that counts, and a sentence about any disagreement. `marks.csv` has the last word.
fn prevailing<'a, T: PartialEq>(
    subject: &str,
    claims: &'a [Claim<T>],
) -> (Option<&'a Claim<T>>, Option<String>) {
    let agreed = |among: Vec<&'a Claim<T>>| {
        among.first().copied().filter(|first| among.iter().all(|c| c.value == first.value))
    };
    let unanimous = agreed(claims.iter().collect());
    if unanimous.is_some() || claims.is_empty() {
        return (unanimous, None);
    }
    let winner = agreed(claims.iter().filter(|claim| claim.file == MARKS).collect());
    let sides = claims.iter().map(|c| format!("{} in {} (line {})", c.cell, c.file, c.line));
    let outcome = match winner {
        Some(_) => format!("{MARKS} counts"),
        None => format!("Settle it in {MARKS}"),
    };
    let sides = sides.collect::<Vec<_>>().join(", ");
    (winner, Some(format!("Marks conflict on {subject}: {sides}. {outcome}.")))
}

/// Writes a blank `marks.csv`, or adds a row to the instructor's for each student who is new.
pub fn offer_rows(folder: &Folder, class: &Class) -> Result<()> {
    let path = folder.join(MARKS);
    if !path.exists() {
        return files::write(&path, blank_sheet(class)?);
    }
    let bytes = table::read_file(&path)?;
    let table = parse(&bytes)?;
    let directory = class.directory();
    let listed = table.rows.iter().map(|row| student_of(&table, row, class, &directory));
    let listed: BTreeSet<_> = listed.flatten().flatten().collect();
    let items = &class.rubric.requirements;
    let is_whole = listed.len() == class.members.len()
        && items.iter().all(|item| column_of(&table, item).is_some());
    if !is_whole && is_untouched(&bytes, &table) {
        return files::write(&path, blank_sheet(class)?);
    }
    // A row that the instructor deleted stays deleted.
    let earlier = Earlier::new(folder.earlier.as_ref());
    let new = class.members.iter().enumerate().filter(|(index, member)| {
        folder.earlier.is_some() && earlier.find(member).is_none() && !listed.contains(index)
    });
    let rows: Vec<_> =
        new.map(|(_, m)| table.row_of(&[("id", &m.id), ("name", &m.name)])).collect();
    if rows.is_empty() { Ok(()) } else { files::write(&path, table.append(&bytes, &rows)?) }
}

/// Whether it is, byte for byte, a blank sheet for some class and rubric.
fn is_untouched(bytes: &[u8], table: &Table) -> bool {
    let blank = |row: &Row| table.row_of(&[("id", row.get(0)), ("name", row.get(1))]);
    let rows = std::iter::once(table.header.clone()).chain(table.rows.iter().map(blank));
    table.header.last().is_some_and(|last| last == OWN_COLUMNS[3])
        && table::sheet(&rows.collect::<Vec<_>>()).is_ok_and(|blank| blank == bytes)
}

fn blank_sheet(class: &Class) -> Result<Vec<u8>> {
    let [id, name, extension, comment] = OWN_COLUMNS.map(String::from);
    let titles = class.rubric.requirements.iter().map(|item| item.title(&OWN_COLUMNS));
    let header: Vec<_> = [id, name].into_iter().chain(titles).chain([extension, comment]).collect();
    let mut rows = vec![header];
    for member in &class.members {
        let mut row = vec![member.id.clone(), member.name.clone()];
        row.resize(rows[0].len(), String::new());
        rows.push(row);
    }
    table::sheet(&rows)
}
