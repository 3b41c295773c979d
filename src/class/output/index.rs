//! `index.html`, the class report.

use std::cmp::Reverse;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::{Overview, copies, faults, summary};
use crate::class::model::{Item, Results, Student};
use crate::judge::{Status, Verdict};
use crate::report::html;

/// In percent. Full marks have a bin of their own.
const BIN_WIDTH: usize = 5;

pub fn page(overview: &Overview) -> Result<String> {
    let Overview { results, .. } = overview;
    let graded: Vec<_> = results.students.iter().filter(|s| s.score.is_some()).collect();
    let todo = overview.todo.iter().map(|group| {
        let students = group.students.iter();
        let students =
            students.map(|(s, details)| context! { who => link(s), details => Serde(details) });
        context! {
            title => &group.title,
            advice => &group.advice,
            blocking => group.is_blocking,
            students => Value::from_iter(students),
        }
    });
    let changes = overview.changes.iter().map(|moved| {
        context! { who => link(moved.student), from => &moved.from, to => &moved.to, why => &moved.why }
    });
    let mut pages = html::environment();
    pages.add_template("index.html", include_str!("templates/index.html"))?;
    Ok(pages.get_template("index.html")?.render(context! {
        title => &results.title,
        terms => Serde(summary::terms(results, overview.policy)),
        counts => Serde(summary::counts(results)),
        exported => overview.exported,
        todo => Value::from_iter(todo),
        notices => Serde(&results.notices),
        changes => Value::from_iter(changes),
        scores => scores(&graded),
        rates => rates(results, &graded),
        faults => faults(overview)?,
        questions => questions(overview)?,
        keeping_answers => summary::KEEPING_ANSWERS,
        copies => possible_copies(overview),
        export_waits => Serde(&results.export_waits),
        students => Value::from_iter(results.students.iter().map(row)),
        labcheck => &results.labcheck,
        rubric => &results.rubric.fingerprint,
        toolchains => Serde(&results.toolchains),
        sandbox => results.sandbox.to_string(),
        class_style => Value::from_safe_string(include_str!("templates/index.css").into()),
        sorting => Value::from_safe_string(include_str!("templates/sort.js").into()),
        viewer => Value::from_safe_string(include_str!("templates/viewer.js").into()),
    })? + "\n")
}

fn link(student: &Student) -> Value {
    context! { id => &student.id, name => &student.name, page => &student.page }
}

fn with_status(student: &Student, status: Status) -> impl Iterator<Item = &Verdict> {
    student.requirements.iter().filter(move |verdict| verdict.status == status)
}

fn row(student: &Student) -> Value {
    let causes = faults::causes(&student.requirements);
    let ids = |status| {
        let causes = causes.iter().filter(|cause| cause.verdict.status == status);
        let asked = with_status(student, status).filter(|verdict| !verdict.questions.is_empty());
        let ids = causes.map(|cause| (cause.ids[0], cause.subject()));
        let ids = ids.chain(asked.map(|verdict| (verdict.id.as_str(), verdict.id.clone())));
        Value::from_iter(ids.map(|(id, label)| context! { id, label }))
    };
    context! {
        who => link(student),
        status => student.status.to_string(),
        score => student.score,
        max_score => student.max_score,
        open => student.open_points,
        penalty => student.penalty,
        replaced => student.replaced,
        held => student.held,
        has_source => !student.files.is_empty(),
        note => &student.private_note,
        failed => ids(Status::Fail),
        review => ids(Status::Review),
        sent => student.sent(),
    }
}

/// Shares of the points decided so far, so that open points do not look lost.
fn scores(graded: &[&Student]) -> Option<Value> {
    let shares = graded.iter().filter_map(|student| {
        let decided = student.max_score - student.open_points;
        student.score.filter(|_| decided > 0.0).map(|score| score * 100.0 / decided)
    });
    let mut shares: Vec<_> = shares.collect();
    shares.sort_by(f64::total_cmp);
    let median = (shares.get(shares.len() / 2)? + shares[(shares.len() - 1) / 2]) / 2.0;
    let mut bins = [0; 100 / BIN_WIDTH + 1];
    for share in &shares {
        bins[((share + 1e-9) as usize).min(100) / BIN_WIDTH] += 1;
    }
    Some(context! {
        bins => Serde(bins),
        width => BIN_WIDTH,
        tallest => bins.iter().max().copied(),
        median => median.round() as u32,
        mean => (shares.iter().sum::<f64>() / shares.len() as f64).round() as u32,
        partial => graded.iter().any(|student| !student.is_final),
    })
}

/// The requirements that someone failed, the most failed first, and the ids of the others.
fn rates(results: &Results, graded: &[&Student]) -> Value {
    let failures = |item: &Item| {
        let verdicts = graded.iter().flat_map(|student| with_status(student, Status::Fail));
        verdicts.filter(|verdict| verdict.id == item.id).count()
    };
    let items = results.rubric.requirements.iter().filter(|item| !item.manual);
    let mut rates: Vec<_> = items.map(|item| (item, failures(item))).collect();
    rates.sort_by_key(|(_, failed)| Reverse(*failed));
    Value::from_iter(rates.into_iter().map(|(item, failed)| {
        let percent = (failed as f64 * 100.0 / graded.len().max(1) as f64).round() as u32;
        context! { id => &item.id, rule => &item.rule, failed, percent }
    }))
}

/// The run that one student's verdict points to, to stand for a group.
fn example(
    overview: &Overview,
    students: &[usize],
    case: Option<&str>,
    line: Option<usize>,
) -> Result<Value> {
    let run = overview.run(students[0], case)?;
    let links = students.iter().map(|at| link(&overview.results.students[*at]));
    Ok(
        context! { evidence => Serde(run.as_ref().map(|run| html::evidence(run, line))), students => Value::from_iter(links) },
    )
}

fn faults(overview: &Overview) -> Result<Value> {
    let graded =
        overview.results.students.iter().map(|s| s.score.map_or(&[][..], |_| &s.requirements));
    let faults = faults::shared(graded).into_iter().filter(|fault| !fault.cause.verdict.open);
    let fault = |faults::Fault { cause, students }| {
        let Verdict { id, case, line, .. } = cause.verdict;
        Ok(
            context! { id, text => cause.sentence(), ..example(overview, &students, case.as_deref(), *line)? },
        )
    };
    faults.map(fault).collect()
}

fn questions(overview: &Overview) -> Result<Value> {
    let questions = overview.questions.iter().map(|shared| {
        let question = shared.question;
        let example = example(overview, &shared.students, question.case.as_deref(), question.line)?;
        Ok(context! { id => &question.id, text => &question.text, ..example })
    });
    questions.collect()
}

fn possible_copies(overview: &Overview) -> Value {
    Value::from_iter(overview.copies.iter().map(|group| {
        let labels = copies::programs(overview.judged, group).into_iter().map(|(label, _)| label);
        context! { labels => Value::from_iter(labels), likeness => group.likeness() }
    }))
}
