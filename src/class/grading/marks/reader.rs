//! From marks files to what each of them says about each student.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::cells::{self, Terms, Value, is_blank};
use super::columns::{self, Field};
use crate::class::model::Class;
use crate::class::sheet::names::{self, Directory};
use crate::class::sheet::table::{self, Row, Table, key};
use crate::text;

const MOST_PROBLEMS: usize = 10;
/// Titles that a roster brings along, whose numbers are no marks.
const LABELS: [&str; 8] = [
    "section",
    "group",
    "team",
    "studentid",
    "studentnumber",
    "orgdefinedid",
    "sisuserid",
    "idnumber",
];

/// One cell that says something.
#[derive(Clone, Debug)]
pub struct Claim {
    pub field: Field,
    pub value: Value,
    pub text: String,
    pub file: String,
    pub line: u64,
    /// The id in its row, where that is whole. It may be an older one.
    pub row_id: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Claims {
    pub cells: Vec<Claim>,
    /// By file: the `row_id` of the student's first row.
    pub row_ids: BTreeMap<String, String>,
}

/// What some files say.
pub struct Reading {
    /// In the order of the class.
    pub students: Vec<Claims>,
    pub notices: Vec<String>,
    /// What looks like a mark, and is not used.
    pub unread: Vec<String>,
}

pub struct Reader<'a> {
    pub class: &'a Class,
    pub directory: Directory,
    pub terms: Terms<'a>,
    /// Requirements that were dropped, whose columns may still be there.
    pub skipped: &'a [String],
}

impl Reading {
    pub fn new(class: &Class) -> Self {
        let students = vec![Claims::default(); class.identities.len()];
        Self { students, notices: Vec::new(), unread: Vec::new() }
    }
}

impl Reader<'_> {
    pub fn add(&self, reading: &mut Reading, file: &str, table: &Table) -> Result<()> {
        let columns = columns::find(table, &self.class.rubric);
        self.check_other_columns(reading, file, table, &columns)?;
        let rows = table.rows.iter().filter(|row| !row.is_total());
        let problems: Vec<_> = rows
            .filter_map(|row| {
                let problem = self.add_row(reading, file, &columns, row).err()?;
                Some(format!("line {}: {problem:#}", row.line))
            })
            .take(MOST_PROBLEMS)
            .collect();
        ensure!(problems.is_empty(), "mend it and run again\n  {}", problems.join("\n  "));
        Ok(())
    }

    fn check_other_columns(
        &self,
        reading: &mut Reading,
        file: &str,
        table: &Table,
        known: &[(Field, usize)],
    ) -> Result<()> {
        let rubric = &self.class.rubric;
        for (column, title) in table.header.iter().enumerate() {
            let cells = || table.rows.iter().map(|row| row.get(column)).filter(|c| !is_blank(c));
            let is_read = known.iter().any(|(_, at)| *at == column);
            if is_read || title.starts_with('#') || cells().next().is_none() {
                continue;
            }
            let is_twin = known.iter().any(|(_, other)| key(&table.header[*other]) == key(title));
            ensure!(!is_twin, "it has two columns named `{title}`; keep one");
            let which = format!("Column {} of {file} (`{title}`) is not in the rubric", column + 1);
            let titles: Vec<_> =
                Field::all(rubric).skip(2).map(|field| field.title(rubric)).collect();
            let near = text::closest(title, titles.iter().map(String::as_str));
            let is_known = LABELS.contains(&&*key(title))
                || self.skipped.iter().any(|id| key(id) == key(title));
            if is_known || near.is_none() && !cells().any(cells::is_mark) {
                reading.notices.push(format!("{which}, so it is not used."));
            } else {
                let hint = near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();
                let advice = "If it holds no marks, start its title with `#`.";
                reading.unread.push(format!("{which}.{hint} {advice}"));
            }
        }
        Ok(())
    }

    fn add_row(
        &self,
        reading: &mut Reading,
        file: &str,
        columns: &[(Field, usize)],
        row: &Row,
    ) -> Result<()> {
        let get = |wanted| row.get(columns.iter().find(|(f, _)| *f == wanted).map(|(_, at)| *at));
        let (id, name) = (get(Field::Id), get(Field::Name));
        let said = columns.iter().map(|(field, at)| (*field, row.get(*at)));
        let said =
            said.filter(|(f, cell)| ![Field::Id, Field::Name].contains(f) && !is_blank(cell));
        let said: Vec<_> = said.collect();
        let student = match self.student_of(id, name) {
            Ok(Some(student)) => student,
            _ if said.iter().all(|(field, _)| *field == Field::Marker) => return Ok(()),
            Err(error) => return Err(error),
            Ok(None) => {
                let who = [id, name].join(" ");
                let which = format!(
                    "Line {} of {file} ({}) is not about one student of this class",
                    row.line,
                    who.trim()
                );
                match self.terms.read(Field::Hold, get(Field::Hold))? {
                    Value::Hold(true) if !is_blank(get(Field::Hold)) => {
                        reading.notices.push(format!("{which}, so it is not used."));
                    }
                    _ => reading.unread.push(format!("{which}. Mend its id; or, for someone who has left, write `yes` under `hold`.")),
                }
                return Ok(());
            }
        };
        let claims = &mut reading.students[student];
        let row_id = (!id.is_empty() && !names::is_rounded(id)).then(|| id.to_owned());
        if let Some(id) = &row_id {
            claims.row_ids.entry(file.to_owned()).or_insert_with(|| id.clone());
        }
        for (field, text) in said {
            let value = match self.terms.read(field, text) {
                Ok(value) => value,
                Err(error) => bail!("{error:#} ({})", self.class.identities[student].name),
            };
            claims.cells.push(Claim {
                field,
                value,
                text: text.into(),
                file: file.into(),
                line: row.line,
                row_id: row_id.clone(),
            });
        }
        Ok(())
    }

    pub fn student_of(&self, id: &str, name: &str) -> Result<Option<usize>> {
        let identities = &self.class.identities;
        let found =
            if id.is_empty() { self.directory.with_name(name) } else { self.directory.with_id(id) };
        if found.is_empty() && names::is_rounded(id) {
            return self.student_of_rounded(id, name).map(Some);
        }
        let [student] = found[..] else { return Ok(None) };
        if identities[student].name != name {
            let named = self.directory.with_name(name);
            ensure!(
                named.is_empty() || named.contains(&student),
                "`{id}` is the id of {}, not of {name}; was one column sorted without the others?",
                identities[student].name
            );
        }
        Ok(Some(student))
    }

    /// The one student of that name whose id could have been rounded so.
    fn student_of_rounded(&self, id: &str, name: &str) -> Result<usize> {
        let rounded = table::number(id).unwrap_or_default();
        let fits = |student: &usize| {
            let identity = &self.class.identities[*student];
            let ids = identity.other_ids.iter().chain([&identity.id]);
            ids.filter_map(|id| table::number(id)).any(|id| (id - rounded).abs() <= rounded / 100.0)
        };
        match self.directory.with_name(name).into_iter().filter(fits).collect::<Vec<_>>()[..] {
            [student] => Ok(student),
            _ => bail!(
                "a spreadsheet rounded the id to `{id}`, and `{name}` is not one student's name; type the id again, as text"
            ),
        }
    }
}
