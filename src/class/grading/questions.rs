//! `questions.csv`: what labcheck could not tell, asked once for everyone who shares it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use crate::class::sheet::table::{Row, Table};
use crate::class::store::sheets::Kind;
use crate::judge::{Answer, Answers, Question, Verdict};

/// One question, and who raised it.
pub struct Shared<'a> {
    /// As the first of them raised it.
    pub question: &'a Question,
    /// Positions in the class.
    pub students: Vec<usize>,
}

/// Reads a `questions.csv`. `label` names the file in an error.
pub fn read_answers(bytes: &[u8], label: &str) -> Result<Answers> {
    Kind::Questions
        .parse(bytes)
        .and_then(|table| answers(&table))
        .with_context(|| format!("cannot use {label}"))
}

pub fn answers(table: &Table) -> Result<Answers> {
    let mut answers = Answers::new();
    for row in &table.rows {
        let (id, cell) = (row.get(table.column(&["id"])), row.get(table.column(&["answer"])));
        let line = row.line;
        // Not `yes` or `no`, whose meaning would hang on how a question is put.
        let answer = match cell.to_lowercase().trim_end_matches('.') {
            "" => continue,
            "right" => Answer::Right,
            "wrong" => Answer::Wrong,
            _ => bail!("line {line}: `{cell}` is no answer; write `right` or `wrong`, or nothing"),
        };
        ensure!(!id.is_empty(), "line {line} has an answer and no id");
        let earlier = answers.insert(id.to_owned(), answer);
        ensure!(
            earlier.is_none_or(|earlier| earlier == answer),
            "line {line} disagrees with an earlier line about `{id}`"
        );
    }
    Ok(answers)
}

pub fn word(answer: Answer) -> &'static str {
    match answer {
        Answer::Right => "right",
        Answer::Wrong => "wrong",
    }
}

/// The questions in each student's verdicts, the most shared first.
pub fn shared<'a>(class: impl Iterator<Item = &'a [Verdict]>) -> Vec<Shared<'a>> {
    let mut by_id = BTreeMap::new();
    for (student, verdicts) in class.enumerate() {
        for question in verdicts.iter().flat_map(|verdict| &verdict.questions) {
            let shared = by_id.entry(&question.id).or_insert(Shared { question, students: vec![] });
            if shared.students.last() != Some(&student) {
                shared.students.push(student);
            }
        }
    }
    let mut all: Vec<_> = by_id.into_values().collect();
    all.sort_by_key(|shared| Reverse(shared.students.len()));
    all
}

/// Adds the new questions to `table`, and brings its counts up to date. No row is dropped: its
/// answer may be wanted again. Those `kept` with the assignment get rows too, so that this file can
/// take the place of that one. Says whether anything changed.
pub fn ask(table: &mut Table, questions: &[Shared], kept: &Answers) -> bool {
    if questions.is_empty() && table.rows.is_empty() {
        return false;
    }
    let before = table.bytes().ok();
    let [id, text, students] =
        [0, 1, 2].map(|at| table.ensure_column(Kind::Questions.header()[at]));
    for (question, answer) in kept {
        if table.rows.iter().all(|row| row.get(id) != question) {
            table.push(&[("id", question), ("answer", word(*answer))]);
        }
    }
    for Shared { question, .. } in questions {
        let row = table.rows.iter().position(|row| row.get(id) == question.id);
        let row = row.unwrap_or_else(|| table.push(&[("id", &question.id)]));
        if table.rows[row].get(text).is_empty() {
            table.set(row, text, &question.text);
        }
    }
    let counts: BTreeMap<_, _> =
        questions.iter().map(|shared| (&*shared.question.id, shared.students.len())).collect();
    let count = |row: &Row| counts.get(row.get(id)).copied().unwrap_or(0);
    for row in 0..table.rows.len() {
        if !table.rows[row].get(id).is_empty() {
            table.set(row, students, &count(&table.rows[row]).to_string());
        }
    }
    table.sort_by_key(|row| Reverse(count(row)));
    table.bytes().ok() != before
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_read_the_same_however_they_were_saved() {
        for saved in [
            "id,question,students,answer\nq1,\"Is it, then?\",3,right\nq2,,1,wrong\nq3,,1,\n",
            "\u{feff}Lab 3\r\n;\r\nAnswer;ID\r\n Right ;q1\r\nWRONG;q2\r\n;\r\n",
        ] {
            let expected = [("q1".into(), Answer::Right), ("q2".into(), Answer::Wrong)].into();
            assert_eq!(read_answers(saved.as_bytes(), "q.csv").unwrap(), expected);
        }
        for (saved, cause) in [
            ("id,answer\nq1,right\nq2,yes\n", "cannot use q.csv: line 3: `yes` is no answer"),
            ("id,answer\nq1,right\nq1,wrong\n", "line 3 disagrees"),
            ("id,question\nq1,right\n", "no row names the columns"),
        ] {
            let error = format!("{:#}", read_answers(saved.as_bytes(), "q.csv").unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn asking_keeps_every_row_and_puts_the_most_shared_first() {
        let question = |id: &str| -> Question {
            let fields = serde_json::json!({"id": id, "text": "=Is it?", "fault": "", "credit": 0});
            serde_json::from_value(fields).unwrap()
        };
        let (one, two) = (question("q1"), question("q2"));
        let kept = [("q1".into(), Answer::Right), ("q9".into(), Answer::Wrong)].into();
        let asked = [
            Shared { question: &two, students: vec![0, 1] },
            Shared { question: &one, students: vec![0] },
        ];
        let saved =
            "id;question;students;answer;why\nold;Was it?;4;right;\nq1;Mine;9;wrong;See p. 2\n";
        let mut table = Kind::Questions.parse(saved.as_bytes()).unwrap();
        assert!(ask(&mut table, &asked, &kept));
        let bytes = table.bytes().unwrap();
        assert_eq!(
            crate::text::decode(&bytes),
            "id;question;students;answer;why\nq2;'=Is it?;2;;\nq1;Mine;1;wrong;See p. 2\n\
             old;Was it?;0;right;\nq9;;0;wrong;\n"
        );
        assert!(!ask(&mut Kind::Questions.parse(&bytes).unwrap(), &asked, &kept));
    }
}
