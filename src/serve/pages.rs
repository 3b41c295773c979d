//! What the site answers with. There is one page: the form, and beside it the result and the handout.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use futures_util::{StreamExt, stream};
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde_json::json;
use tokio::time::timeout;

use super::checker::Checker;
use super::queue::Ticket;
use super::refusal::Refusal;
use super::visitor::Wants;
use super::work::Work;
use crate::assignment::{Assignment, Check};
use crate::judge::{REPORT_VERSION, Report};
use crate::report::{self, Format, Request, Sample, html};

const LOOK_AT_THE_QUEUE: Duration = Duration::from_millis(400);

fn render(name: &str, values: Value) -> String {
    static PAGES: LazyLock<Environment> = LazyLock::new(|| {
        let mut pages = html::environment();
        for (name, template) in [
            ("opening", include_str!("templates/opening.html")),
            ("boxes", include_str!("templates/boxes.html")),
            ("place", include_str!("templates/place.html")),
            ("closing", include_str!("templates/closing.html")),
            ("handout", include_str!("templates/handout.html")),
        ] {
            pages.add_template(name, template).expect("it is tested");
        }
        let style = include_str!("page/page.css").to_owned();
        pages.add_global("page_style", Value::from_safe_string(style));
        pages
    });
    let page = PAGES.get_template(name).and_then(|template| template.render(values));
    page.unwrap_or_else(|error| Refusal::own_failure(error).to_string())
}

/// An assignment's rubric and sample run, as a part of the page.
pub fn handout(assignment: &Assignment) -> Value {
    let manifest = &assignment.manifest;
    let rubric = manifest.requirements.iter().map(|item| {
        let is_manual = item.check == Check::Manual;
        context! { id => &item.id, rule => item.rule.trim(), points => item.points, is_manual }
    });
    let sample = Sample::of(assignment);
    let values = context! {
        title => &manifest.title,
        summary => manifest.summary.trim(),
        languages => Value::from_iter(manifest.languages.iter().map(ToString::to_string)),
        provided => Serde(&manifest.provide),
        total => manifest.requirements.iter().map(|item| item.points).sum::<f64>(),
        rubric => Value::from_iter(rubric),
        sample => Serde(sample.as_ref().map(Sample::shown)),
    };
    Value::from_safe_string(render("handout", values))
}

pub struct Page<'a> {
    pub checker: &'a Checker,
    /// The way from this address up to the site's first page.
    pub root: String,
    pub asks_for_code: bool,
    /// The course code as it was typed.
    pub code: String,
    /// An assignment's id.
    pub chosen: String,
    pub work: Work,
}

/// What the end of a page needs, which may be sent long after its opening.
struct Closing {
    frame: Value,
    /// The files in the form's boxes.
    names: Vec<String>,
}

impl Page<'_> {
    pub fn offer(&self) -> Response {
        self.with(Value::UNDEFINED).into_response()
    }

    pub fn refuse(&self, refusal: &Refusal, wants: Wants) -> Response {
        let body = match wants {
            Wants::Json => {
                let why = refusal.to_string();
                as_json(format!("{}\n", json!({"version": REPORT_VERSION, "error": why})))
            }
            _ => self.with(problem(refusal)).into_response(),
        };
        (refusal.status(), body).into_response()
    }

    pub fn whole(&self, report: &Report, wants: Wants) -> Result<Response, Refusal> {
        match wants {
            Wants::Json => report::render(Format::Json, report, Request::default())
                .map(as_json)
                .map_err(Refusal::own_failure),
            _ => Ok(self.with(reported(report, &self.work.names())?).into_response()),
        }
    }

    /// One page, sent piece by piece: the form with the work in it, each place in the queue, and
    /// then the report. Each piece hides those before it with a style rule, so it needs no script.
    pub fn live(&self, ticket: Ticket<Report>) -> Response {
        let pieces = stream::unfold(Some((ticket, None, self.closing())), async |waiting| {
            let (mut ticket, shown, closing) = waiting?;
            if let Ok(answer) = timeout(LOOK_AT_THE_QUEUE, ticket.answer()).await {
                let result = answer.and_then(|report| reported(&report, &closing.names));
                let result = result.unwrap_or_else(|refusal| problem(&refusal));
                return Some((closing.with(context! { waited => true, ..result }), None));
            }
            let place = ticket.place();
            let piece = match shown == Some(place) {
                // A proxy hangs up on a page that stays silent.
                true => "\n".to_owned(),
                false => render("place", context! { place }),
            };
            Some((piece, Some((ticket, Some(place), closing))))
        });
        let page = stream::iter([self.opening(true)]).chain(pieces).map(Ok::<_, Infallible>);
        Html(Body::from_stream(page)).into_response()
    }

    fn with(&self, result: Value) -> Html<String> {
        Html(self.opening(false) + &self.closing().with(result))
    }

    fn assignments(&self) -> Value {
        Value::from_iter(self.checker.assignments.iter().map(|assignment| {
            context! { id => &assignment.manifest.id, title => &assignment.manifest.title }
        }))
    }

    fn opening(&self, waits: bool) -> String {
        let values = context! {
            unfinished => true,
            assignments => self.assignments(),
            limit_mb => self.checker.intake.limit_mb,
            root => &self.root,
            asks_for_code => self.asks_for_code,
            code => &self.code,
            chosen => &self.chosen,
            work => self.work.shown(),
            waits,
        };
        render("opening", values)
    }

    fn closing(&self) -> Closing {
        let frame = context! {
            continued => true,
            assignments => self.assignments(),
            root => &self.root,
            handout => self.checker.handout(&self.chosen),
            choose_again => self.work.to_choose_again(),
        };
        Closing { frame, names: self.work.names() }
    }
}

impl Closing {
    fn with(&self, result: Value) -> String {
        render("closing", context! { result, ..self.frame.clone() })
    }
}

fn problem(refusal: &Refusal) -> Value {
    context! { problem => refusal.to_string() }
}

fn reported(report: &Report, names: &[String]) -> Result<Value, Refusal> {
    let html = html::self_check(report, names).map_err(Refusal::own_failure)?;
    Ok(context! { report => Value::from_safe_string(html) })
}

fn as_json(document: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], document).into_response()
}
