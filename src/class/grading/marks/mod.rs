//! `marks.csv` and the assistants' `marks-NAME.csv`, and what they say together.

mod cells;
pub mod columns;
mod reader;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};

use self::cells::{Terms, Value};
use self::columns::Field;
use self::reader::{Claim, Claims, Reader, Reading};
use super::deadline::Extension;
use super::policy::Policy;
use crate::class::model::{
    Amount, Class, Deduction, Earlier, Identity, LineComment, Results, Rubric,
};
use crate::class::sheet::table::Table;
use crate::class::store::folder::MARKS;
use crate::class::store::sheets::{self, INSTRUCTOR, Kind, Sheets};
use crate::class::store::versioned;

/// What all the files together say about one student.
#[derive(Clone, Debug, Default)]
pub struct Marking {
    /// By requirement: the points, and the file that gives them.
    pub points: BTreeMap<String, (f64, String)>,
    /// Requirements on which the files disagree, with nobody to settle it.
    pub disputed: BTreeSet<String>,
    /// Other such disagreements.
    pub waits: Vec<String>,
    pub conflicts: Vec<String>,
    pub extension: Option<Extension>,
    pub adjustment: Option<Amount>,
    pub final_score: Option<Amount>,
    pub is_held: bool,
    /// A folder in `mended/`.
    pub mend: Option<String>,
    pub marker: Option<String>,
    pub comments: Vec<String>,
    pub private_notes: Vec<String>,
    pub deductions: Vec<Deduction>,
    pub line_comments: Vec<LineComment>,
    /// Each file's own word.
    pub claims: Claims,
}

impl Marking {
    /// Changes with whatever decides which program is judged.
    pub fn basis(&self) -> String {
        match (&self.extension, &self.mend) {
            (None, None) => String::new(),
            both => versioned::fingerprint(&both),
        }
    }

    /// Changes with whatever is said of the program, apart from points for requirements.
    pub fn annotations(&self) -> Option<String> {
        let deductions: Vec<_> = self.deductions.iter().map(|deduction| &deduction.id).collect();
        let has_any =
            !deductions.is_empty() || !self.line_comments.is_empty() || self.final_score.is_some();
        has_any
            .then(|| versioned::fingerprint(&(deductions, &self.line_comments, self.final_score)))
    }

    /// Whether someone has read the program.
    pub fn is_marked(&self) -> bool {
        !self.points.is_empty()
            || !self.disputed.is_empty()
            || self.mend.is_some()
            || self.annotations().is_some()
    }
}

pub struct Marks {
    /// In the order of the class.
    pub students: Vec<Marking>,
    pub files: Vec<String>,
    pub notices: Vec<String>,
    /// What looks like a mark, and is not used. The export waits for it.
    pub unread: Vec<String>,
}

fn reader<'a>(class: &'a Class, policy: &'a Policy, deductions: &'a [Deduction]) -> Reader<'a> {
    let terms = Terms { rubric: &class.rubric, due: policy.first_due(), deductions };
    Reader { class, directory: class.directory(), terms, skipped: &policy.settings.skip }
}

impl Marks {
    pub fn read(
        sheets: &Sheets,
        class: &Class,
        policy: &Policy,
        deductions: &[Deduction],
    ) -> Result<Self> {
        let (reader, mut reading) = (reader(class, policy, deductions), Reading::new(class));
        for (file, table) in sheets.marks() {
            let read = reader.add(&mut reading, file, table);
            read.with_context(|| format!("cannot use {}", sheets.path(file).display()))?;
        }
        for (file, bytes) in &sheets.others {
            if has_other_marks(&reader, &reading, file, bytes) {
                reading.unread.push(format!(
                    "{file} seems to hold marks, and is not read. Name it {MARKS}, marks.xlsx or \
                     marks-NAME.csv, where NAME is one word; or move it out of the folder."
                ));
            }
        }
        let Reading { students, mut notices, unread } = reading;
        notices.extend(sheets.clashes());
        notices.extend(
            sheets
                .backups
                .iter()
                .map(|(file, of)| format!("{file} is a backup of {of}, and is not read.")),
        );
        let students = students.into_iter().zip(&class.identities);
        let students = students.map(|(claims, identity)| combine(claims, identity, &class.rubric));
        let files = sheets.marks().map(|(file, _)| file.to_owned()).collect();
        Ok(Self { students: students.collect::<Result<_>>()?, files, notices, unread })
    }
}

/// Whether a file that is not read says something about a student that those which are read do not.
fn has_other_marks(reader: &Reader, counted: &Reading, file: &str, bytes: &[u8]) -> bool {
    let name = file.to_lowercase();
    let is_named_so = name.contains("marks");
    let Ok(table) = Kind::Marks.parse(bytes) else { return is_named_so && !name.ends_with(".txt") };
    let columns = columns::find(&table, &reader.class.rubric);
    let has_points =
        columns.iter().any(|(field, _)| matches!(field, Field::Points(_) | Field::FinalScore));
    // A copy of grades.csv has the rubric's columns too.
    if !is_named_so && (!has_points || table.column(&["openpoints"]).is_some()) {
        return false;
    }
    let mut other = Reading::new(reader.class);
    let is_new = |(other, counted): (&Claims, &Claims)| {
        let counts =
            |a: &Claim| counted.cells.iter().any(|b| (a.field, &a.value) == (b.field, &b.value));
        !other.cells.iter().all(counts)
    };
    reader.add(&mut other, file, &table).is_err()
        || !other.unread.is_empty()
        || other.students.iter().zip(&counted.students).any(is_new)
}

fn combine(claims: Claims, identity: &Identity, rubric: &Rubric) -> Result<Marking> {
    fn add<T: PartialEq + Clone>(list: &mut Vec<T>, more: &[T]) {
        for item in more {
            if !list.contains(item) {
                list.push(item.clone());
            }
        }
    }
    let mut marking = Marking::default();
    let mut single = BTreeMap::<Field, Vec<&Claim>>::new();
    for claim in &claims.cells {
        match (claim.field, &claim.value) {
            (Field::Comment, Value::Text(text)) => {
                add(&mut marking.comments, std::slice::from_ref(text))
            }
            (Field::PrivateNote, Value::Text(text)) => {
                add(&mut marking.private_notes, std::slice::from_ref(text))
            }
            (_, Value::Deductions(more)) => add(&mut marking.deductions, more),
            (_, Value::LineComments(more)) => add(&mut marking.line_comments, more),
            (_, Value::Extension(None)) => {}
            (field, _) => single.entry(field).or_default().push(claim),
        }
    }
    for (field, claims) in single {
        let (winner, conflict) = prevailing(field, rubric, &claims);
        match (field, winner.map(|claim| (&claim.value, &claim.file))) {
            (Field::Points(at), Some((Value::Points(points), file))) => {
                marking.points.insert(rubric.requirements[at].id.clone(), (*points, file.clone()));
            }
            (Field::Points(at), _) => marking.disputed.extend([rubric.requirements[at].id.clone()]),
            (_, Some((Value::Extension(extension), _))) => marking.extension = extension.clone(),
            (Field::Adjustment, Some((Value::Amount(amount), _))) => {
                marking.adjustment = Some(*amount)
            }
            (_, Some((Value::Amount(amount), _))) => marking.final_score = Some(*amount),
            (_, Some((Value::Hold(is_held), _))) => marking.is_held = *is_held,
            (Field::Mended, Some((Value::Text(name), _))) => marking.mend = Some(name.clone()),
            (_, Some((Value::Text(name), _))) => marking.marker = Some(name.clone()),
            // Which attempt counts hangs on it, so there is no score to hold open.
            (Field::Extension, _) => bail!("{}: {}", identity.name, conflict.unwrap_or_default()),
            (Field::Marker, _) => {}
            _ => {
                marking.waits.extend(conflict);
                continue;
            }
        }
        marking.conflicts.extend(conflict);
    }
    Ok(Marking { claims, ..marking })
}

/// The claim that counts, and a sentence about any disagreement. The instructor has the last word.
fn prevailing<'a>(
    field: Field,
    rubric: &Rubric,
    claims: &[&'a Claim],
) -> (Option<&'a Claim>, Option<String>) {
    let agreed = |among: &[&'a Claim]| {
        among.first().copied().filter(|first| among.iter().all(|c| c.value == first.value))
    };
    if let Some(unanimous) = agreed(claims) {
        return (Some(unanimous), None);
    }
    let is_instructors =
        |claim: &&Claim| sheets::marker_of(&claim.file).as_deref() == Some(INSTRUCTOR);
    let own: Vec<_> = claims.iter().copied().filter(is_instructors).collect();
    let outcome = match agreed(&own) {
        Some(winner) => format!("{} counts", winner.file),
        None if own.is_empty() => format!("Settle it in {MARKS}"),
        None => "Keep one of your own".to_owned(),
    };
    let sides = claims.iter().map(|c| format!("{} in {} (line {})", c.text, c.file, c.line));
    let (subject, sides) = (field.title(rubric), sides.collect::<Vec<_>>().join(", "));
    (agreed(&own), Some(format!("Marks conflict on {subject}: {sides}. {outcome}.")))
}

/// Makes a blank `marks.csv`, or adds a row to the instructor's for each student who is new.
pub fn offer_rows(sheets: &mut Sheets, class: &Class, policy: &Policy, earlier: Option<&Results>) {
    let (rubric, reader) = (&class.rubric, reader(class, policy, &[]));
    let fields = Field::all(rubric).take_while(|field| *field <= Field::PrivateNote);
    let titles: Vec<_> = fields.map(|field| field.title(rubric)).collect();
    sheets.update(&sheets.file_of(INSTRUCTOR), |table| {
        let [id, name] = ["id", "name"].map(|title| table.column(&[title]));
        let listed = table.rows.iter().map(|row| reader.student_of(row.get(id), row.get(name)));
        let mut listed: BTreeSet<_> = listed.flatten().flatten().collect();
        let is_whole = listed.len() == class.identities.len()
            && titles.iter().all(|title| table.header.contains(title));
        let is_blank = !is_whole && is_untouched(table);
        if is_blank {
            (*table, listed) = (Table::new(&titles), BTreeSet::new());
        }
        // A row that the instructor deleted stays deleted.
        let known = Earlier::new(earlier);
        let is_new = |identity| is_blank || earlier.is_some() && known.find(identity).is_none();
        let rows = table.rows.len();
        for (student, identity) in class.identities.iter().enumerate() {
            if !listed.contains(&student) && is_new(identity) {
                table.push(&[("id", &identity.id), ("name", &identity.name)]);
            }
        }
        table.rows.len() > rows
    });
}

/// Whether it is a blank sheet as labcheck makes one, for some class and rubric.
fn is_untouched(table: &Table) -> bool {
    let ends = ["name", "comment", "private note"];
    table.header.starts_with(&["id".into(), "name".into()])
        && table.header.last().is_some_and(|last| ends.contains(&last.as_str()))
        && table.rows.iter().all(|row| row.cells.iter().skip(2).all(String::is_empty))
}
