//! What the page reads, as JSON. It is private to the page, and no contract.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::session::Session;
use crate::class::grading::marks::columns::Field;
use crate::class::grading::{copies, questions};
use crate::class::model::{Standing, Student};
use crate::class::output::faults::{self, Fault};
use crate::class::store::sheets::marker_of;
use crate::judge::{Question, Verdict};
use crate::report::html;

const MOST_CHANGES: usize = 500;

pub fn status(session: &Session) -> Value {
    let written = session.writer.progress();
    let unwritten: Vec<_> = session.sheets.unwritten().collect();
    json!({
        "revision": session.revision,
        "isWritten": written.revision == session.revision,
        "problem": session.problem.as_ref().or(written.error.as_ref()),
        "unwritten": unwritten,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    key: &'a str,
    id: &'a str,
    name: &'a str,
    status: Standing,
    score: Option<f64>,
    is_final: bool,
    is_held: bool,
    /// It waits for a marker, and not only for an answer to a question.
    is_unmarked: bool,
    /// Work that is not matched to the roster.
    is_sender: bool,
    marker: Option<&'a str>,
}

pub fn class(session: &Session) -> Result<String> {
    let (results, identities) = (&session.scored.results, &session.judged.class.identities);
    let rows = results.students.iter().zip(identities).zip(&session.judged.work).map(
        |((student, identity), work)| {
            let is_open = student.requirements.iter().any(|v| v.open && v.questions.is_empty());
            Row {
                key: &identity.file_name,
                id: &student.id,
                name: &student.name,
                status: student.status,
                score: student.score,
                is_final: student.is_final,
                is_held: student.held,
                is_unmarked: student.score.is_some()
                    && !student.is_final
                    && !student.held
                    && is_open,
                is_sender: student.status == Standing::Unmatched
                    && (!work.brief.senders.is_empty() || !student.files.is_empty()),
                marker: student.marker.as_deref(),
            }
        },
    );
    let deductions = session.decisions.deductions.iter().map(|deduction| {
        let has = |student: &&Student| student.deductions.iter().any(|d| d.id == deduction.id);
        json!({"deduction": deduction, "count": results.students.iter().filter(has).count()})
    });
    let waiting = results.students.iter().filter(|student| !student.is_final);
    let about = json!({
        "title": results.title,
        "rubric": results.rubric.requirements,
        "deductions": deductions.collect::<Vec<_>>(),
        "exported": session.scored.exported,
        "exportWaits": results.export_waits,
        "cannotJudge": session.cannot_judge,
        "clashes": session.sheets.clashes().count(),
        "markers": results.marks_files.iter().filter_map(|file| marker_of(file)).collect::<Vec<_>>(),
        "openQuestions": questions::shared(waiting.map(|s| &s.requirements[..])).len(),
        "copies": copies::groups(&session.judged).len(),
        "status": status(session),
    });
    Ok(serde_json::to_string(&(about, rows.collect::<Vec<_>>()))?)
}

/// Each marks file's own word on a student.
fn cells(session: &Session, student: usize, wanted: impl Fn(Field) -> bool) -> Vec<Value> {
    let claims = session.decisions.marks.students[student].claims.cells.iter();
    let cells = claims.filter(|claim| wanted(claim.field)).map(|claim| {
        let field = claim.field.name(&session.judged.class.rubric);
        json!({"field": field, "text": claim.text, "file": claim.file, "marker": marker_of(&claim.file)})
    });
    cells.collect()
}

pub fn student(session: &Session, at: usize) -> Result<Value> {
    let page = session.page(at);
    let work = page.work.whole(&session.folder.path)?;
    let runs = work.report.as_ref().map_or(&[][..], |report| &report.runs);
    let evidence = |case: &Option<String>, line| {
        runs.iter()
            .find(|run| Some(&run.name) == case.as_ref())
            .map(|run| html::evidence(run, line))
    };
    let question = |question: &Question| {
        let answer = session.scored.answers.get(&question.id);
        json!({"question": question, "answer": answer, "evidence": evidence(&question.case, question.line)})
    };
    let own = work.report.iter().flat_map(|report| &report.requirements).map(|verdict: &Verdict| {
        let questions: Vec<_> = verdict.questions.iter().map(question).collect();
        json!({"verdict": verdict, "evidence": evidence(&verdict.case, verdict.line), "questions": questions})
    });
    let originals = if work.mended.is_empty() { &[] } else { &work.sources[..] };
    let extras = html::Extras { sources: work.judged_sources(), originals, ..Default::default() };
    let gradebook = session.policy.gradebook.as_ref();
    Ok(json!({
        "key": session.judged.class.identities[at].file_name,
        "student": page.student,
        "own": own.collect::<Vec<_>>(),
        "listings": html::listings(&extras),
        "sources": work.judged_sources(),
        "cells": cells(session, at, |_| true),
        "scaled": gradebook.and_then(|book| book.scaled(page.student, &page.class.rubric)),
    }))
}

/// The questions, and then the faults, that students share. They stay listed once settled.
pub fn groups(session: &Session) -> Value {
    let judged = &session.judged;
    let members = |students: &[usize], ids: &[&str]| -> Vec<Value> {
        let member = |at: &usize| {
            let verdicts = session.scored.results.students[*at].requirements.iter();
            let verdicts: Vec<_> = verdicts.filter(|verdict| ids.contains(&&*verdict.id)).collect();
            json!({
                "key": judged.class.identities[*at].file_name,
                "cells": cells(session, *at, |field| matches!(field, Field::Points(_))),
                "points": verdicts.iter().map(|verdict| verdict.points).sum::<f64>(),
                "isOpen": verdicts.iter().any(|verdict| verdict.open),
            })
        };
        students.iter().map(member).collect()
    };
    let questions = questions::shared(judged.verdicts()).into_iter().map(|shared| {
        let Question { id, text, fault, .. } = shared.question;
        let answer = session.scored.answers.get(id);
        json!({"name": id, "question": id, "text": text, "fault": fault, "answer": answer, "members": members(&shared.students, &[])})
    });
    let faults = faults::shared(judged.verdicts()).into_iter().map(|Fault { cause, students }| {
        json!({
            "name": format!("{} {}", cause.subject(), judged.class.identities[students[0]].file_name),
            "subject": cause.subject(),
            "ids": cause.ids,
            "text": cause.sentence(),
            "members": members(&students, &cause.ids),
        })
    });
    questions.chain(faults).collect()
}

/// The newest first.
pub fn history(session: &Session) -> Value {
    let changes = &session.sheets.history.0;
    let identities = &session.judged.class.identities;
    let keys: BTreeMap<_, _> = identities.iter().map(|who| (&who.id, &who.file_name)).collect();
    let shown = changes.iter().enumerate().rev().take(MOST_CHANGES).map(|(at, change)| {
        json!({
            "id": change.id,
            "when": change.when,
            "what": change.what,
            "student": change.edits.first().filter(|first| change.edits.iter().all(|e| e.cell.id == first.cell.id)).and_then(|edit| keys.get(&edit.cell.id)),
            "isUndo": change.undoes.is_some(),
            "isUndone": changes[at..].iter().any(|later| later.undoes.as_ref() == Some(&change.id)),
        })
    });
    shown.collect()
}
