//! `index.html`, the class report.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Value, context};
use regex::Regex;

use super::{Outcome, summary};
use crate::class::results::{Item, Results, Student};
use crate::judge::{Status, Verdict};
use crate::report::html;
use crate::text::pattern;

/// In percent. Full marks have a bin of their own.
const BIN_WIDTH: usize = 5;

pub fn page(outcome: &Outcome) -> Result<String> {
    let Outcome { results, .. } = outcome;
    let graded: Vec<_> = results.students.iter().filter(|s| s.score.is_some()).collect();
    let agenda = outcome.agenda.iter().map(|group| {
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
    let moves = outcome.moves.iter().map(|moved| {
        context! { who => link(moved.student), from => &moved.from, to => &moved.to, why => &moved.why }
    });
    let mut pages = html::environment();
    pages.add_template("index.html", include_str!("templates/index.html"))?;
    Ok(pages.get_template("index.html")?.render(context! {
        title => &results.title,
        terms => Serde(summary::terms(results.lms, outcome.policy)),
        counts => Serde(summary::counts(results)),
        exported => outcome.exported,
        agenda => Value::from_iter(agenda),
        notices => Serde(&results.notices),
        moves => Value::from_iter(moves),
        scores => scores(&graded),
        rates => rates(results, &graded),
        faults => faults(results, &graded),
        students => Value::from_iter(results.students.iter().map(row)),
        labcheck => &results.labcheck,
        rubric => &results.rubric.fingerprint,
        toolchains => Serde(&results.toolchains),
        sandbox => results.sandbox.to_string(),
        class_style => Value::from_safe_string(include_str!("templates/index.css").into()),
        sorting => Value::from_safe_string(include_str!("templates/sort.js").into()),
    })? + "\n")
}

fn link(student: &Student) -> Value {
    context! { id => &student.id, name => &student.name, page => &student.page }
}

fn with_status(student: &Student, status: Status) -> impl Iterator<Item = &Verdict> {
    student.requirements.iter().filter(move |verdict| verdict.status == status)
}

fn row(student: &Student) -> Value {
    let ids = |status| Value::from_iter(with_status(student, status).map(|v| v.id.clone()));
    context! {
        who => link(student),
        status => student.status.to_string(),
        score => student.score,
        max_score => student.max_score,
        open => student.open_points,
        penalty => student.penalty,
        replaced => student.replaced,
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

/// Students whose messages about one requirement start with the same sentence, apart from
/// numbers and quoted output.
fn faults(results: &Results, graded: &[&Student]) -> Value {
    static DETAIL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"[0-9]+|«[^»]*»|“[^”]*”|"[^"]*"|\.(?: .*|$)"#));
    let mut groups = BTreeMap::<_, (&Verdict, Vec<Value>)>::new();
    for student in graded {
        for verdict in with_status(student, Status::Fail) {
            let order = results.rubric.requirements.iter().position(|item| item.id == verdict.id);
            let kind = DETAIL.replace_all(verdict.message.lines().next().unwrap_or(""), "");
            groups.entry((order, kind)).or_insert((verdict, Vec::new())).1.push(link(student));
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|(_, students)| Reverse(students.len()));
    Value::from_iter(groups.into_iter().map(|(verdict, students)| {
        context! { id => &verdict.id, example => verdict.message.lines().next(), students }
    }))
}
