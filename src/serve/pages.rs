//! What the site answers with.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::Duration;

use axum::body::Body;
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use futures_util::{StreamExt, stream};
use minijinja::{Environment, Value, context};
use serde_json::json;
use tokio::time::timeout;

use super::checker::Checker;
use super::queue::Ticket;
use super::refusal::Refusal;
use super::upload::Form;
use super::visitor::Wants;
use crate::judge::{REPORT_VERSION, Report};
use crate::report::{self, Format, Request, html};

const LOOK_AT_THE_QUEUE: Duration = Duration::from_millis(400);
/// Longer code is not sent back in a refused form, so that a refusal stays small.
const MOST_PASTED_BACK: usize = 64 * 1024;

fn render(name: &str, values: Value) -> String {
    static PAGES: LazyLock<Environment> = LazyLock::new(|| {
        let mut pages = html::environment();
        for (name, template) in [
            ("form", include_str!("templates/form.html")),
            ("waiting", include_str!("templates/waiting.html")),
            ("place", include_str!("templates/place.html")),
            ("stopped", include_str!("templates/stopped.html")),
        ] {
            pages.add_template(name, template).expect("it is tested");
        }
        pages
    });
    let page = PAGES.get_template(name).and_then(|template| template.render(values));
    page.unwrap_or_else(|error| Refusal::own_failure(error).to_string())
}

pub struct FormPage<'a> {
    pub checker: &'a Checker,
    /// The way from this address up to the site's first page.
    pub root: String,
    pub asks_for_code: bool,
    /// An assignment's id.
    pub chosen: String,
    pub pasted: String,
}

impl FormPage<'_> {
    /// Keeps what was filled in, in case it is refused.
    pub fn remember(&mut self, form: &Form) {
        if self.chosen.is_empty() {
            self.chosen.clone_from(&form.assignment);
        }
        if form.pasted.len() <= MOST_PASTED_BACK {
            self.pasted.clone_from(&form.pasted);
        }
    }

    /// The address of an empty form for the chosen assignment.
    pub fn address(&self) -> String {
        format!("{}check/{}", self.root, self.chosen)
    }

    pub fn offer(&self) -> Response {
        self.with_problem(None).into_response()
    }

    pub fn refuse(&self, refusal: &Refusal, wants: Wants) -> Response {
        let why = refusal.to_string();
        let body = match wants {
            Wants::Json => {
                as_json(format!("{}\n", json!({"version": REPORT_VERSION, "error": why})))
            }
            _ => self.with_problem(Some(why)).into_response(),
        };
        (refusal.status(), body).into_response()
    }

    fn with_problem(&self, problem: Option<String>) -> Html<String> {
        let assignments = self.checker.assignments.iter().map(|assignment| {
            context! { id => &assignment.manifest.id, title => &assignment.manifest.title }
        });
        let values = context! {
            assignments => Value::from_iter(assignments),
            limit_mb => self.checker.intake.limit_mb,
            root => &self.root,
            asks_for_code => self.asks_for_code,
            chosen => &self.chosen,
            pasted => &self.pasted,
            problem,
        };
        Html(render("form", values))
    }
}

fn as_json(document: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], document).into_response()
}

pub fn whole(report: &Report, wants: Wants, back: &str) -> Result<Response, Refusal> {
    match wants {
        Wants::Json => report::render(Format::Json, report, Request::default()).map(as_json),
        _ => html::self_check(report, back, false).map(|page| Html(page).into_response()),
    }
    .map_err(Refusal::own_failure)
}

/// One page, sent piece by piece: each place in the queue, and then the report. Each piece
/// hides those before it with a style rule, so it needs no script.
pub fn live(ticket: Ticket<Report>, back: String) -> Response {
    let opening = render("waiting", context! { unfinished => true, back => &back });
    let pieces = stream::unfold(Some((ticket, None, back)), async |waiting| {
        let (mut ticket, shown, back) = waiting?;
        if let Ok(answer) = timeout(LOOK_AT_THE_QUEUE, ticket.answer()).await {
            return Some((closing(answer, &back), None));
        }
        let place = ticket.place();
        let piece = match shown == Some(place) {
            // A proxy hangs up on a page that stays silent.
            true => "\n".to_owned(),
            false => render("place", context! { place }),
        };
        Some((piece, Some((ticket, Some(place), back))))
    });
    let page = stream::iter([opening]).chain(pieces).map(Ok::<_, Infallible>);
    Html(Body::from_stream(page)).into_response()
}

fn closing(answer: Result<Report, Refusal>, back: &str) -> String {
    let rest = answer
        .and_then(|report| html::self_check(&report, back, true).map_err(Refusal::own_failure))
        .unwrap_or_else(|refusal| {
            render("stopped", context! { continued => true, problem => refusal.to_string(), back })
        });
    format!("</div></section>\n<style>#waiting {{ display: none; }}</style>\n{rest}")
}
