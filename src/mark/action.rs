//! What the page asks for, as edits of cells.
//!
//! Each action says what its marker has `seen`. If someone has changed that since, it is refused.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::session::Session;
use crate::class::grading::marks::columns::{self, Field};
use crate::class::grading::{deductions, mends, questions};
use crate::class::matching::matches::SAME_PERSON;
use crate::class::model::Deduction;
use crate::class::store::folder::{DEDUCTIONS, MATCHES, QUESTIONS};
use crate::class::store::history::{Cell, Change, ChangeId, Edit};
use crate::class::store::sheets::{self, INSTRUCTOR, SPREADSHEET};
use crate::judge::Answer;
use crate::language::Source;
use crate::report::points;
use crate::text::clip;

const CHANGED: &str = "someone else has just changed this; look at it, and try again";
/// The id of the deduction that a mend costs.
const MEND: &str = "mended";

#[derive(Deserialize)]
pub struct Request {
    who: String,
    #[serde(flatten)]
    action: Action,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Action {
    Set {
        cells: Vec<Setting>,
    },
    /// Makes one, and gives it to `student`; or changes the one `seen`. With no text, removes it.
    Deduction {
        seen: Option<Deduction>,
        text: String,
        points: String,
        requirement: String,
        student: Option<String>,
    },
    Answer {
        id: String,
        seen: Option<Answer>,
        answer: Option<Answer>,
    },
    Match {
        student: String,
        to: String,
        is_same_person: bool,
    },
    /// With no `texts`, removes the mend.
    Mend {
        student: String,
        seen: Vec<String>,
        texts: Option<Vec<String>>,
        points: String,
    },
    Share {
        names: Vec<String>,
    },
    Undo {
        change: ChangeId,
    },
}

#[derive(Deserialize)]
struct Setting {
    student: String,
    field: String,
    value: String,
    /// This field in every file.
    seen: Vec<String>,
    /// Another marker's, which only the instructor may change.
    file: Option<String>,
}

/// `None` if nothing would change.
pub fn plan(session: &Session, Request { who, action }: Request) -> Result<Option<Change>> {
    let who = marker_name(&who)?;
    let mut plan =
        Plan { session, own_file: session.sheets.file_of(&who), who: &who, edits: Vec::new() };
    let mut undoes = None;
    let what = match action {
        Action::Set { cells } => plan.set(&cells),
        Action::Deduction { seen, text, points, requirement, student } => {
            plan.deduction(seen, [&text, &points, &requirement], student.as_deref())
        }
        Action::Answer { id, seen, answer } => plan.answer(&id, seen, answer),
        Action::Match { student, to, is_same_person } => {
            plan.match_sender(&student, &to, is_same_person)
        }
        Action::Mend { student, seen, texts, points } => plan.mend(&student, &seen, texts, &points),
        Action::Share { names } => plan.share(&names),
        Action::Undo { change } => plan.undo(undoes.insert(change)),
    }?;
    plan.edits.retain(|edit| edit.before != edit.after);
    let is_empty = plan.edits.is_empty();
    let mut change = session.sheets.history.next(&who, what, plan.edits);
    change.undoes = undoes;
    Ok((!is_empty).then_some(change))
}

fn marker_name(typed: &str) -> Result<String> {
    let name = typed.trim().to_lowercase();
    ensure!(
        sheets::is_marker_name(&name) && name != SPREADSHEET,
        "`{typed}` is no name for a marker; use one word, like ann"
    );
    Ok(name)
}

struct Plan<'a> {
    session: &'a Session,
    who: &'a str,
    own_file: String,
    edits: Vec<Edit>,
}

impl Plan<'_> {
    fn put(&mut self, file: &str, [id, name]: [&str; 2], column: &str, value: &str) {
        let cell =
            Cell { file: file.into(), id: id.into(), name: name.into(), column: column.into() };
        self.edits.push(self.session.sheets.edit(cell, value));
    }

    fn put_mark(&mut self, file: &str, student: usize, field: Field, value: &str) {
        let session = self.session;
        let (class, marking) = (&session.judged.class, &session.decisions.marks.students[student]);
        let identity = &class.identities[student];
        // Someone who was matched has two rows, and the cell may be in either.
        let filled = marking.claims.cells.iter().find(|c| c.field == field && c.file == file);
        let id = filled.map_or(marking.claims.row_ids.get(file), |claim| claim.row_id.as_ref());
        let id = id.unwrap_or(&identity.id);
        let title = session.sheets.table(file).and_then(|table| {
            let found = columns::find(table, &class.rubric).into_iter().find(|(f, _)| *f == field);
            found.map(|(_, column)| table.header[column].clone())
        });
        self.put(
            file,
            [id, &identity.name],
            &title.unwrap_or_else(|| field.title(&class.rubric)),
            value,
        );
    }

    /// What each file says in one of a student's fields.
    fn said(&self, student: usize, field: Field) -> Vec<(String, String)> {
        let claims = self.session.decisions.marks.students[student].claims.cells.iter();
        claims
            .filter(|claim| claim.field == field)
            .map(|c| (c.file.clone(), c.text.clone()))
            .collect()
    }

    fn ensure_seen(&self, student: usize, field: Field, seen: &[String]) -> Result<()> {
        ensure!(self.said(student, field).iter().map(|(_, text)| text).eq(seen), CHANGED);
        Ok(())
    }

    fn ensure_may_change(&self, file: &str) -> Result<()> {
        ensure!(sheets::marker_of(file).is_some(), "{file} is no marks file");
        ensure!(
            self.who == INSTRUCTOR || file == self.own_file,
            "only the instructor can change {file}"
        );
        Ok(())
    }

    fn name(&self, student: usize) -> &str {
        &self.session.judged.class.identities[student].name
    }

    fn set(&mut self, cells: &[Setting]) -> Result<String> {
        let rubric = &self.session.judged.class.rubric;
        let (mut students, mut changes) = (Vec::new(), Vec::new());
        for Setting { student, field, value, seen, file } in cells {
            let student = self.session.student(student)?;
            let known = Field::all(rubric).skip(2).find(|known| known.name(rubric) == *field);
            let field = known.with_context(|| format!("there is no field `{field}`"))?;
            let file = file.clone().unwrap_or_else(|| self.own_file.clone());
            self.ensure_may_change(&file)?;
            self.ensure_seen(student, field, seen)?;
            self.put_mark(&file, student, field, value);
            let shown = if value.is_empty() {
                "cleared".into()
            } else {
                clip(&value.replace('\n', " "), 60)
            };
            changes.push(format!("{}: {shown}", field.title(rubric)));
            students.push(student);
        }
        students.dedup();
        changes.sort();
        changes.dedup();
        let whom = match students[..] {
            [student] => self.name(student).to_owned(),
            _ => format!("{} students", students.len()),
        };
        Ok(format!("{whom}, {}", changes.join("; ")))
    }

    /// Adds a deduction's id to the marker's own list for a student.
    fn give(&mut self, student: usize, id: &str) {
        let given = &self.session.decisions.marks.students[student].deductions;
        if given.iter().all(|deduction| deduction.id != id) {
            let file = self.own_file.clone();
            let own = self.said(student, Field::Deductions).into_iter().find(|said| said.0 == file);
            self.put_mark(
                &file,
                student,
                Field::Deductions,
                &format!("{} {id}", own.unwrap_or_default().1),
            );
        }
    }

    fn take_back(&mut self, student: usize, id: &str) -> Result<()> {
        for (file, ids) in self.said(student, Field::Deductions) {
            let all = || ids.split(deductions::SEPARATORS).filter(|id| !id.is_empty());
            if all().any(|other| other.eq_ignore_ascii_case(id)) {
                self.ensure_may_change(&file)?;
                let rest: Vec<_> = all().filter(|other| !other.eq_ignore_ascii_case(id)).collect();
                self.put_mark(&file, student, Field::Deductions, &rest.join(" "));
            }
        }
        Ok(())
    }

    fn define(&mut self, id: &str, cells: [&str; 3]) {
        for (column, value) in ["text", "points", "requirement"].into_iter().zip(cells) {
            self.put(DEDUCTIONS, [id, ""], column, value);
        }
    }

    fn deduction(
        &mut self,
        seen: Option<Deduction>,
        cells: [&str; 3],
        student: Option<&str>,
    ) -> Result<String> {
        let [text, cost, _] = cells;
        let Some(old) = seen else {
            ensure!(
                !text.trim().is_empty(),
                "a deduction needs a text, which the student will read"
            );
            let id = self.new_deduction_id();
            self.define(&id, cells);
            if let Some(student) = student {
                self.give(self.session.student(student)?, &id);
            }
            return Ok(format!("New deduction: {text} ({cost})"));
        };
        ensure!(self.session.decisions.deductions.contains(&old), CHANGED);
        if !text.trim().is_empty() {
            self.define(&old.id, cells);
            return Ok(format!(
                "Changed a deduction from “{}” ({}) to “{text}” ({cost})",
                old.text,
                points(old.points)
            ));
        }
        self.define(&old.id, [""; 3]);
        (0..self.session.judged.work.len())
            .try_for_each(|student| self.take_back(student, &old.id))?;
        Ok(format!("Removed the deduction “{}”", old.text))
    }

    /// It holds an assistant's name, so that two who work apart never make the same one.
    fn new_deduction_id(&self) -> String {
        let start = if self.who == INSTRUCTOR { "d".to_owned() } else { format!("{}_", self.who) };
        let table = self.session.sheets.table(DEDUCTIONS);
        let ids = table
            .iter()
            .flat_map(|table| table.rows.iter().map(|row| row.get(table.column(&["id"]))));
        let numbers =
            ids.filter_map(|id| id.to_lowercase().strip_prefix(&start)?.parse::<u32>().ok());
        format!("{start}{}", u64::from(numbers.max().unwrap_or(0)) + 1)
    }

    fn answer(&mut self, id: &str, seen: Option<Answer>, answer: Option<Answer>) -> Result<String> {
        ensure!(self.session.scored.answers.get(id) == seen.as_ref(), CHANGED);
        let asked = questions::shared(self.session.judged.verdicts());
        let shared = asked
            .iter()
            .find(|shared| shared.question.id == id)
            .context("nobody has that question")?;
        let word = answer.map_or("", questions::word);
        self.put(QUESTIONS, [id, ""], "answer", word);
        Ok(format!(
            "Answered “{}” for {}: {}",
            shared.question.text,
            shared.students.len(),
            if word.is_empty() { "open" } else { word }
        ))
    }

    fn match_sender(&mut self, student: &str, to: &str, is_same_person: bool) -> Result<String> {
        let student = self.session.student(student)?;
        let identity = &self.session.judged.class.identities[student];
        let sender =
            self.session.judged.work[student].brief.senders.first().unwrap_or(&identity.id);
        self.put(MATCHES, [sender, &identity.name], "student", to);
        if is_same_person {
            self.put(MATCHES, [sender, &identity.name], SAME_PERSON, "yes");
        }
        Ok(format!("Matched the work sent as {} to {to}", identity.name))
    }

    fn mend(
        &mut self,
        student: &str,
        seen: &[String],
        texts: Option<Vec<String>>,
        cost: &str,
    ) -> Result<String> {
        let (session, student) = (self.session, self.session.student(student)?);
        self.ensure_seen(student, Field::Mended, seen)?;
        for (file, _) in self.said(student, Field::Mended) {
            if texts.is_none() || file != self.own_file {
                self.ensure_may_change(&file)?;
                self.put_mark(&file, student, Field::Mended, "");
            }
        }
        let Some(texts) = texts else {
            self.take_back(student, MEND)?;
            return Ok(format!("Removed the mend of {}'s program", self.name(student)));
        };
        let work = &session.judged.work[student].brief;
        ensure!(
            work.report.is_some() && texts.len() == work.sources.len(),
            "only a program that was graded can be mended"
        );
        let mended =
            work.sources.iter().zip(texts).map(|(source, text)| Source { text, ..source.clone() });
        let mended: Vec<_> = mended.collect();
        ensure!(mended != work.sources, "that is the program as it was sent");
        let name = mends::write(
            &session.folder.path,
            &session.judged.class.identities[student],
            work,
            &mended,
        )?;
        self.put_mark(&self.own_file.clone(), student, Field::Mended, &name);
        if session.decisions.deductions.iter().all(|deduction| deduction.id != MEND) {
            self.define(
                MEND,
                ["Your program had to be mended before it could be graded", cost, ""],
            );
        }
        self.give(student, MEND);
        Ok(format!("Mended {}'s program", self.name(student)))
    }

    /// Deals those who sent something out in turn.
    fn share(&mut self, names: &[String]) -> Result<String> {
        ensure!(self.who == INSTRUCTOR, "only the instructor can share the class out");
        let names: Vec<_> = names.iter().map(|name| marker_name(name)).collect::<Result<_>>()?;
        let (file, mut turns) = (self.own_file.clone(), names.iter().cycle());
        for (student, work) in self.session.judged.work.iter().enumerate() {
            let name = if work.brief.sources.is_empty() { None } else { turns.next() };
            self.put_mark(&file, student, Field::Marker, name.map_or("", String::as_str));
        }
        Ok(match names.is_empty() {
            true => "Took the shares back".into(),
            false => format!("Shared the class among {}", names.join(", ")),
        })
    }

    fn undo(&mut self, id: &ChangeId) -> Result<String> {
        let sheets = &self.session.sheets;
        let change = sheets
            .history
            .0
            .iter()
            .find(|change| change.id == *id)
            .context("there is no such change")?;
        ensure!(
            self.who == INSTRUCTOR || self.who == id.who,
            "only {} or the instructor can undo that",
            id.who
        );
        for Edit { cell, before, after } in &change.edits {
            if !sheets::is_same(sheets.get(cell), after) {
                bail!(
                    "`{}` in {} has been changed since, so that cannot be undone",
                    cell.column,
                    cell.file
                );
            }
            self.edits.push(sheets.edit(cell.clone(), before));
        }
        Ok(format!("Undid: {}", change.what))
    }
}
