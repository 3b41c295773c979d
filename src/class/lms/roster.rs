//! The class list: a gradebook export, or any table of names and ids.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use crate::class::model::{Lms, Rubric, Student};
use crate::class::sheet::names::{Directory, id_key};
use crate::class::sheet::table::{self, Row, Table, key};
use crate::text::pattern;

/// The columns that identify a student, the most recognisable first.
const IDS: [&str; 13] = [
    "username",
    "sisloginid",
    "login",
    "netid",
    "identifier",
    "id",
    "orgdefinedid",
    "studentid",
    "studentnumber",
    "sisuserid",
    "idnumber",
    "email",
    "emailaddress",
];
const FULL_NAMES: [&str; 4] = ["fullname", "student", "name", "studentname"];
const FIRST_NAMES: [&str; 3] = ["firstname", "first", "givenname"];
const LAST_NAMES: [&str; 4] = ["lastname", "last", "surname", "familyname"];

pub struct Roster {
    pub lms: Lms,
    pub table: Table,
    pub people: Vec<Person>,
    /// What is amiss, short of an error.
    pub notices: Vec<String>,
    /// Canvas keeps each column's maximum in a row of its own.
    points_possible: Option<Row>,
}

pub struct Person {
    pub id: String,
    pub name: String,
    /// Every id that the roster gives them.
    pub ids: Vec<String>,
    /// The id that this LMS also puts in its download.
    pub download_id: Option<String>,
    pub row: Row,
}

/// Where the scores go.
#[derive(Clone, Debug, PartialEq)]
pub struct GradeColumn {
    /// The instructor's name for it.
    pub item: String,
    /// As the import file must spell it.
    pub header: String,
    pub maximum: Option<f64>,
    /// `None` for one that the import creates.
    pub index: Option<usize>,
}

/// A roster, and the column in it that the scores are for.
pub struct Gradebook {
    pub roster: Roster,
    pub column: GradeColumn,
    /// The roster's file.
    pub saved: Vec<u8>,
}

impl Gradebook {
    /// Why the column takes no points, if it does not.
    pub fn why_no_import(&self) -> Option<String> {
        static DISPLAY: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?i)\[total pts:[^0-9]*[0-9.,]+ +([^\]]+)\] *\|"));
        let GradeColumn { item, header, maximum, .. } = &self.column;
        match self.roster.lms {
            Lms::Moodle if maximum.is_none() => self.roster.table.column(&["scale"]).map(|_| {
                "The grade in Moodle is a scale, which takes no points. Set the grade's type to \
                 Point, and download the worksheet again."
                    .into()
            }),
            Lms::Blackboard => {
                let found = DISPLAY.captures(header).filter(|found| key(&found[1]) != "score")?;
                Some(format!(
                    "Blackboard shows {item} as {}, and may misread points. Set the column's \
                     Primary Display to Score, and download the roster again.",
                    &found[1]
                ))
            }
            _ => None,
        }
    }

    /// A student's score as the gradebook gets it, and what that is out of.
    pub fn scaled(&self, student: &Student, rubric: &Rubric) -> Option<(f64, f64)> {
        let maximum = self.column.maximum.unwrap_or_else(|| rubric.max_score());
        let score = student.score.filter(|_| student.max_score > 0.0)?;
        Some((score * maximum / student.max_score, maximum))
    }
}

/// A column of the logins that repositories are named after.
fn is_login(key: &str) -> bool {
    key.contains("github") || key.contains("gitlab")
}

fn kind(keys: &[String]) -> Option<Lms> {
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    let has_part = |part| keys.iter().any(|key| key.contains(part));
    let has_name = has(&FULL_NAMES) || has(&LAST_NAMES);
    let has_user = has(&["username"]);
    if has(&["orgdefinedid"]) || has_user && (has_part("endofline") || has_part("pointsgrade")) {
        Some(Lms::Brightspace)
    } else if has(&["identifier"]) && has(&["grade"]) {
        Some(Lms::Moodle)
    } else if has_user && (has(&["lastaccess", "availability"]) || has_part("totalpts")) {
        Some(Lms::Blackboard)
    } else if has(&["id"]) && has(&["student", "lastname"]) && has(&["section", "sisloginid"]) {
        Some(Lms::Canvas)
    } else {
        let has_login = keys.iter().any(|key| is_login(key));
        let is_list = has_name && (has(&IDS) || has(&FIRST_NAMES) || has_login);
        (is_list || has_login && has(&IDS)).then_some(Lms::Plain)
    }
}

impl Roster {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // A line such as `Name,Lab 3` may be a title, so a list of bare names is tried last.
        let table = match Table::parse(bytes, |keys| kind(keys).is_some())? {
            Some(table) => Some(table),
            None => Table::parse(
                bytes,
                |keys| matches!(keys, [only] if IDS.contains(&&**only) || FULL_NAMES.contains(&&**only)),
            )?,
        };
        let table = table.context(
            "no row names its columns; give the gradebook's export, in English, or a table with \
             the columns `id` and `name`",
        )?;
        let keys: Vec<_> = table.header.iter().map(|title| key(title)).collect();
        let lms = kind(&keys).unwrap_or(Lms::Plain);
        let mut roster =
            Self { lms, table, people: Vec::new(), notices: Vec::new(), points_possible: None };
        roster.read_people()?;
        ensure!(!roster.people.is_empty(), "it lists no student");
        let is_nameless = roster.people.iter().all(|person| person.name == person.id);
        if lms == Lms::Brightspace && is_nameless {
            let advice = "The roster has no names, and Brightspace's download is matched by name. \
                          Export it again with the first and last names.";
            roster.notices.push(advice.into());
        }
        Ok(roster)
    }

    fn read_people(&mut self) -> Result<()> {
        let table = &self.table;
        let id_columns: Vec<_> = IDS.iter().filter_map(|id| table.column(&[id])).collect();
        let [full, first, last] =
            [&FULL_NAMES[..], &FIRST_NAMES, &LAST_NAMES].map(|keys| table.column(keys));
        let identifier = table.column(&["identifier"]);
        let download_id = match self.lms {
            Lms::Canvas => table.column(&["id"]),
            Lms::Moodle => identifier,
            Lms::Blackboard => table.column(&["username"]),
            Lms::Brightspace | Lms::Plain => None,
        };
        let logins = (0..table.header.len()).filter(|at| is_login(&key(&table.header[*at])));
        let logins: Vec<_> = logins.collect();
        let mut seen = BTreeMap::new();
        for row in table.rows.iter().filter(|row| !row.is_total()) {
            if row.cells.iter().any(|cell| key(cell) == "pointspossible") {
                self.points_possible = Some(row.clone());
                continue;
            }
            let id_in = |column: usize| {
                let cell = row.get(column).trim_start_matches('#');
                let is_participant = self.lms == Lms::Moodle && Some(column) == identifier;
                let cell = cell.trim_start_matches(|c: char| is_participant && !c.is_numeric());
                (!cell.is_empty()).then(|| cell.to_owned())
            };
            let mut ids: Vec<_> = id_columns.iter().filter_map(|column| id_in(*column)).collect();
            let name = match (row.get(full), row.get(full).split_once(',')) {
                ("", _) => format!("{} {}", row.get(first), row.get(last)),
                (_, Some((last, first))) if self.lms != Lms::Moodle => format!("{first} {last}"),
                (name, _) => name.to_owned(),
            };
            let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
            let is_test_student = self.lms == Lms::Canvas
                && key(&name) == "teststudent"
                && row.get(table.column(&["sisuserid"])).is_empty();
            let id = ids.first().or(id_columns.is_empty().then_some(&name)).cloned();
            let Some(id) = id.filter(|id| !id.is_empty() && !is_test_student) else {
                if !name.is_empty() && !is_test_student {
                    let line = row.line;
                    self.notices.push(format!("Line {line} of the roster ({name}) has no id."));
                }
                continue;
            };
            if let Some(earlier) = seen.insert(id_key(&id), row) {
                ensure!(
                    earlier.cells == row.cells && !ids.is_empty(),
                    "lines {} and {} both have the id `{id}`; give each student their own",
                    earlier.line,
                    row.line
                );
                continue;
            }
            // An account's number, or a grade for work on GitHub, is no login.
            let logins = logins.iter().filter_map(|column| id_in(*column));
            ids.extend(logins.filter(|login| table::number(login).is_none()));
            self.people.push(Person {
                name: if name.is_empty() { id.clone() } else { name },
                id,
                ids,
                download_id: download_id.and_then(id_in),
                row: row.clone(),
            });
        }
        Ok(())
    }

    pub fn directory(&self) -> Directory {
        Directory::new(self.people.iter().map(|p| (&*p.id, &*p.name, &*p.ids)))
    }

    fn grade_columns(&self) -> Result<Vec<GradeColumn>> {
        static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [
                r"(?i)^(?<header>(?<item>.+?)[ _]points[ _]grade)(?:[ _]*<.*?max[ _]?points: *(?<max>[^ >]*).*|[ _]*<.*)?$",
                r"^(?<header>(?<item>.+?)[ _]*[(（][0-9]+[)）])$",
                r"(?i)^(?<header>(?<item>.+?) *(?:\[total pts:[^0-9]*(?<max>[0-9.,]*).*\])? *\|[0-9]+)$",
            ]
            .map(pattern)
        });
        let form = match self.lms {
            Lms::Brightspace => &FORMS[0],
            Lms::Canvas => &FORMS[1],
            Lms::Blackboard => &FORMS[2],
            Lms::Moodle => {
                let column = self.table.column(&["maximumgrade"]);
                let mut cells = self.people.iter().map(|person| person.row.get(column));
                let cell = cells.find(|cell| !cell.is_empty()).unwrap_or_default();
                let (maximum, index) = (maximum(cell)?, self.table.column(&["grade"]));
                let (item, header) = ("Grade".into(), "Grade".into());
                return Ok(vec![GradeColumn { item, header, maximum, index }]);
            }
            Lms::Plain => return Ok(Vec::new()),
        };
        let columns = self.table.header.iter().enumerate().filter_map(|(index, title)| {
            let found = form.captures(title)?;
            let in_row = self.points_possible.as_ref().map_or("", |row| row.get(index));
            let (item, header) = (found["item"].to_owned(), &found["header"]);
            let header = match self.lms {
                Lms::Brightspace => format!("{item} Points Grade"),
                _ => header.replace('（', "(").replace('）', ")"),
            };
            let cell = found.name("max").map_or(in_row, |max| max.as_str());
            Some(maximum(cell).map(|maximum| GradeColumn {
                item,
                header,
                maximum,
                index: Some(index),
            }))
        });
        columns.collect()
    }

    /// The column named `wanted`, or the only one. Where there is none, a new one named `title`.
    pub fn grade_column(&self, wanted: Option<&str>, title: &str) -> Result<GradeColumn> {
        let columns = self.grade_columns()?;
        if columns.is_empty() {
            let item = wanted.unwrap_or(title).trim_end_matches(" Points Grade").to_owned();
            let suffix = if self.lms == Lms::Brightspace { " Points Grade" } else { "" };
            let header = format!("{item}{suffix}");
            return Ok(GradeColumn { item, header, maximum: None, index: None });
        }
        let is_wanted = |column: &&GradeColumn| {
            let whole = column.index.map_or("", |index| &self.table.header[index]);
            let names = [&*column.item, &column.header, whole];
            wanted.is_none_or(|wanted| names.iter().any(|name| key(name) == key(wanted)))
        };
        if let [only] = columns.iter().filter(is_wanted).collect::<Vec<_>>()[..] {
            return Ok(only.clone());
        }
        let choices: Vec<_> = columns
            .iter()
            .map(|column| {
                let is_unique = columns.iter().filter(|c| c.item == column.item).count() == 1;
                let name = if is_unique { &column.item } else { &column.header };
                format!("\n  --column {}", crate::text::shell_word(name))
            })
            .collect();
        match wanted {
            Some(name) => bail!("`{name}` is not one grade column; pick one:{}", choices.concat()),
            None => bail!("it has several grade columns; pick one:{}", choices.concat()),
        }
    }
}

/// A column's maximum. Scaling to 0 would wipe every score, so that counts as none.
fn maximum(cell: &str) -> Result<Option<f64>> {
    if cell.is_empty() || key(cell) == "readonly" {
        return Ok(None);
    }
    let grouped =
        cell.split_once(',').is_some_and(|(_, rest)| rest.find('.').unwrap_or(rest.len()) == 3);
    let number = table::number(&if grouped { cell.replace(',', "") } else { cell.to_owned() });
    let number = number.with_context(|| format!("the maximum grade `{cell}` is not a number"))?;
    Ok((number > 0.0).then_some(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_export_gives_its_people_and_its_maximum() {
        for (lms, id, text) in [
            (
                Lms::Brightspace,
                "aq",
                "OrgDefinedID,Username,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:25 \
                 Weight:10>,Lab Grade Symbol,End-of-Line Indicator\n#007,#aq,Quill,Ada,,,#\n",
            ),
            (
                Lms::Canvas,
                "aq",
                "Student;ID;SIS User ID;SIS Login ID;Section;Lab (771);Final Score\n\
                 ;;;;;Manual Posting;\n    Points Possible;;;;;25,00;(read only)\n\
                 Quill, Ada;55;007;aq;A;;\nStudent, Test;54;;0f3a;A;;\n",
            ),
            (
                Lms::Moodle,
                "73",
                "Identifier,Full name,Grade,Maximum Grade\nParticipant 73,Ada Quill,,25.00\n",
            ),
            (
                Lms::Blackboard,
                "aq",
                "Last Name\tFirst Name\tUsername\tLab [Total Pts: 25 Score] |66\nQuill\tAda\taq\t\n",
            ),
        ] {
            let roster = Roster::parse(text.as_bytes()).unwrap();
            let people: Vec<_> = roster.people.iter().map(|p| (&*p.id, &*p.name)).collect();
            assert_eq!((roster.lms, people), (lms, vec![(id, "Ada Quill")]));
            assert_eq!(roster.grade_column(None, "").unwrap().maximum, Some(25.0), "{lms}");
            assert!(roster.notices.is_empty(), "{lms}");
        }
    }

    #[test]
    fn the_instructor_picks_among_several_columns() {
        let text = "Username,Lab 1 Points Grade,Lab 2 Points Grade <Numeric MaxPoints:5>\n#aq,,\n";
        let roster = Roster::parse(text.as_bytes()).unwrap();
        let error = roster.grade_column(None, "").unwrap_err().to_string();
        assert!(error.ends_with("--column 'Lab 1'\n  --column 'Lab 2'"), "{error}");
        assert_eq!(roster.grade_column(Some("lab 2"), "").unwrap().maximum, Some(5.0));
        assert!(roster.grade_column(Some("Lab"), "").is_err());
    }
}
