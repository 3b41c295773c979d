//! One page that needs no other file and no script.

use std::sync::LazyLock;

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Value, context};
use serde::Serialize;
use similar::{Algorithm, ChangeTag, DiffTag, TextDiff};

use super::cite::{Listed, Part};
use super::wording::{self, Row};
use super::{Request, highlight, table};
use crate::judge::{Report, ShownRun, Verdict};
use crate::language::Source;
use crate::text::{shell_word, visible};

pub const STYLE: &str = include_str!("templates/style.css");

/// What a page shows beyond the report.
#[derive(Default)]
pub struct Extras<'a> {
    /// Whose page it is.
    pub heading: Option<String>,
    pub remarks: Vec<String>,
    pub sources: &'a [Source],
    /// What the student sent, if `sources` are the instructor's mend of it.
    pub originals: &'a [Source],
    pub comments: Vec<Comment>,
}

#[derive(Serialize)]
pub struct Comment {
    /// A place in the `sources`.
    pub source: usize,
    pub line: usize,
    pub text: String,
}

/// A source file as a page shows it.
#[derive(Serialize)]
pub struct Listing<'a> {
    name: &'a str,
    lines: Vec<ListedLine<'a>>,
    /// The lines that a mend changed, and their neighbours.
    mend: Vec<MendedLine>,
}

#[derive(Serialize)]
struct ListedLine<'a> {
    html: String,
    comments: Vec<&'a str>,
}

#[derive(Serialize)]
struct MendedLine {
    change: &'static str,
    number: usize,
    text: String,
}

pub fn listings<'a>(extras: &'a Extras) -> Vec<Listing<'a>> {
    let listing = |(at, source): (usize, &'a Source)| {
        let line = |(html, number)| {
            let here = extras.comments.iter().filter(|c| (c.source, c.line) == (at, number));
            ListedLine { html, comments: here.map(|comment| comment.text.as_str()).collect() }
        };
        Listing {
            name: &source.name,
            lines: highlight::lines(source).into_iter().zip(1..).map(line).collect(),
            mend: extras
                .originals
                .get(at)
                .map(|old| mend(&old.text, &source.text))
                .unwrap_or_default(),
        }
    };
    extras.sources.iter().enumerate().map(listing).collect()
}

fn mend(old: &str, new: &str) -> Vec<MendedLine> {
    let diff = TextDiff::from_lines(old, new);
    let steps = diff.grouped_ops(1).concat();
    let changes = steps.iter().flat_map(|step| diff.iter_changes(step));
    let lines = changes.map(|line| MendedLine {
        change: match line.tag() {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        },
        number: line.new_index().or(line.old_index()).unwrap_or_default() + 1,
        text: line.value().trim_end_matches('\n').to_owned(),
    });
    lines.collect()
}

/// What a run was given, and a few of its lines.
#[derive(Serialize)]
pub struct Evidence<'a> {
    facts: Vec<(&'static str, String)>,
    pub excerpt: Vec<Row<'a>>,
}

pub fn evidence(run: &ShownRun, line: Option<usize>) -> Evidence<'_> {
    Evidence { facts: wording::circumstances(run, line), excerpt: wording::excerpt(run, line) }
}

/// Escapes every value and makes its control characters visible. It has the filter `points`, and
/// `base.html` with the blocks `title`, `head` and `body`, and the macros of `parts.html`.
pub fn environment() -> Environment<'static> {
    let mut pages = Environment::new();
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    pages.set_syntax(syntax.expect("the default delimiters are valid"));
    pages.set_auto_escape_callback(|_| AutoEscape::Html);
    pages.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            minijinja::escape_formatter(out, state, &visible(text).into())
        }
        _ if value.is_none() => Ok(()),
        _ => minijinja::escape_formatter(out, state, value),
    });
    pages.add_filter("points", wording::points);
    pages.add_global("style", Value::from_safe_string(STYLE.to_owned()));
    pages.add_template("base.html", include_str!("templates/base.html")).expect("it is tested");
    pages.add_template("parts.html", include_str!("templates/parts.html")).expect("it is tested");
    pages
}

/// A student's page, for someone who did not run the check themselves.
pub fn page(report: &Report, extras: &Extras) -> Result<String> {
    let submission = match report.files.as_slice() {
        [file] => shell_word(file),
        _ => "YOUR-FOLDER".to_owned(),
    };
    let command = format!("labcheck check {} {submission}", shell_word(&report.assignment));
    let request = Request { command: Some(&command), ..Request::default() };
    let listed = Listed(extras.sources.iter().map(|source| &*source.name).collect());
    render(report, extras, &listed, request, context! {})
}

/// The page that answers `check`.
pub(super) fn answer(report: &Report, request: Request) -> Result<String> {
    render(report, &Extras::default(), &Listed(Vec::new()), request, context! {})
}

/// The report as a part of the self-check page, whose boxes hold the files with these `names`.
pub fn self_check(report: &Report, names: &[String]) -> Result<String> {
    let listed = Listed(names.iter().map(String::as_str).collect());
    let frame = context! { embedded => true, continued => true, unfinished => true };
    render(report, &Extras::default(), &listed, Request::default(), frame)
}

fn render(
    report: &Report,
    extras: &Extras,
    listed: &Listed,
    request: Request,
    frame: Value,
) -> Result<String> {
    static PAGES: LazyLock<Environment> = LazyLock::new(|| {
        let mut pages = environment();
        let template = include_str!("templates/report.html");
        pages.add_template("report.html", template).expect("it is tested");
        pages
    });
    let requirements = report.requirements.iter().map(|verdict| {
        let part = report.parts.iter().find(|part| part.has(verdict));
        context! {
            part => part.map(|part| context! { title => &part.title, chosen => &part.chosen, score => wording::part_score(part) }),
            verdict => Serde(verdict),
            share => wording::share(verdict),
            standing => wording::standing(verdict),
            finding => wording::told_under(report, verdict),
            notes => notes(verdict, listed),
        }
    });
    let findings =
        wording::findings(report).map(|verdict| finding(report, verdict, listed, request));
    let warnings = report.warnings.iter().flat_map(|warning| warning.lines());
    Ok(PAGES.get_template("report.html")?.render(context! {
        title => &report.title,
        heading => extras.heading.as_deref(),
        remarks => Serde(&extras.remarks),
        files => Serde(&report.files),
        score => wording::score(report),
        earned => report.score,
        lost => wording::lost_points(report),
        open => report.open_points,
        requirements => Value::from_iter(requirements),
        findings => Value::from_iter(findings),
        warnings => Value::from_iter(warnings.map(|warning| linked(warning, listed))),
        runs => Value::from_iter(report.runs.iter().map(|run| comparison(report, run, request))),
        sources => Serde(listings(extras)),
        comments => extras.comments.len(),
        toolchain => &report.toolchain,
        ..frame
    })? + "\n")
}

fn linked(text: &str, listed: &Listed) -> Value {
    Value::from_safe_string(listed.linked(text))
}

/// A message's first line is a sentence. The rest is laid out, and may hold a compiler's errors.
fn message(text: &str, listed: &Listed) -> Value {
    let starts_laid_out = matches!(listed.parts(text).first(), Some(Part::Error(_)));
    let (sentence, rest) = match starts_laid_out {
        true => ("", text),
        false => text.split_once('\n').unwrap_or((text, "")),
    };
    let parts = listed.parts(rest).into_iter().map(|part| match part {
        Part::Words(words) => context! { words => linked(words, listed) },
        Part::Error(error) => context! { error => Serde(error) },
    });
    context! { sentence => linked(sentence, listed), parts => Value::from_iter(parts) }
}

fn notes(verdict: &Verdict, listed: &Listed) -> Value {
    Value::from_iter(verdict.notes.iter().map(|note| message(note, listed)))
}

fn finding(report: &Report, verdict: &Verdict, listed: &Listed, request: Request) -> Value {
    let run = wording::run_of(report, verdict).map(|run| {
        context! {
            name => &run.name,
            index => report.runs.iter().position(|other| other.name == run.name),
            facts => Serde(wording::circumstances(run, verdict.line)),
            excerpt => Serde(wording::excerpt(run, verdict.line)),
            // A self-check has no hidden case to repeat.
            command => request.command_for(&run.name).filter(|_| !run.hidden),
        }
    });
    let texts = verdict.expected.as_deref().zip(verdict.appeared.as_deref());
    let of_several_lines = texts.filter(|(expected, _)| expected.contains('\n'));
    context! {
        verdict => Serde(verdict),
        share => wording::share(verdict),
        message => message(&verdict.message, listed),
        sharing => wording::sharing(report, verdict),
        pairs => Serde(of_several_lines.map(|(left, right)| table::side_by_side(left, right))),
        appeared => verdict.appeared.as_deref().map(|text| linked(text, listed)),
        questions => Value::from_iter(verdict.questions.iter().map(|q| linked(&q.text, listed))),
        notes => notes(verdict, listed),
        run,
    }
}

fn comparison(report: &Report, run: &ShownRun, request: Request) -> Value {
    let own = wording::rows(&run.screen, &wording::places(report, run));
    let reference = wording::rows(&run.reference, &[]);
    let (own, reference) = in_step(&own, &reference);
    let first_finding = wording::findings(report).find_map(|verdict| verdict.case.as_deref());
    context! {
        name => &run.name,
        hidden => run.hidden,
        unfolded => request.case.or(first_finding) == Some(&run.name),
        facts => Serde(wording::circumstances(run, None)),
        own => Serde(own),
        reference => Serde(reference),
        has_reference => !run.reference.is_empty(),
    }
}

type Blocks<'a> = Vec<&'a [Row<'a>]>;

/// Cuts two screens into as many blocks each, so that matching reads end both blocks of a pair.
fn in_step<'a>(left: &'a [Row<'a>], right: &'a [Row<'a>]) -> (Blocks<'a>, Blocks<'a>) {
    let typed = |rows: &'a [Row<'a>]| -> (Vec<usize>, Vec<&str>) {
        rows.iter().enumerate().filter_map(|(at, row)| Some((at + 1, row.typed?))).unzip()
    };
    let ((left_ends, left_typed), (right_ends, right_typed)) = (typed(left), typed(right));
    let pairs: Vec<_> = match left_typed.len() == right_typed.len() {
        true => (0..left_typed.len()).map(|at| (at, at)).collect(),
        false => similar::capture_diff_slices(Algorithm::Myers, &left_typed, &right_typed)
            .into_iter()
            .filter(|op| op.tag() == DiffTag::Equal)
            .flat_map(|op| op.old_range().zip(op.new_range()))
            .collect(),
    };
    let ends = pairs.into_iter().map(|(l, r)| (left_ends[l], right_ends[r]));
    let ends = ends.chain([(left.len(), right.len())]);
    let mut start = (0, 0);
    ends.map(|end| {
        let start = std::mem::replace(&mut start, end);
        (&left[start.0..end.0], &right[start.1..end.1])
    })
    .unzip()
}
