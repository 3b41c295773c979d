//! The site's addresses.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router, middleware};

use super::Settings;
use super::checker::Checker;
use super::pages::{self, FormPage};
use super::queue::Ticket;
use super::rate::Rate;
use super::refusal::Refusal;
use super::visitor::{CourseCode, Visitor, Wants};
use crate::judge::Report;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; \
         base-uri 'none'",
    ),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    // Otherwise nginx holds back the place in the queue until the report is ready.
    ("x-accel-buffering", "no"),
];

struct Site {
    checker: Checker,
    code: Option<CourseCode>,
    rate: Mutex<Rate>,
}

pub fn router(checker: Checker, settings: &Settings) -> Router {
    let code = settings.code.as_deref().map(CourseCode::new);
    let site = Site { checker, code, rate: Mutex::new(Rate::new(settings.rate.get())) };
    Router::new()
        .route("/", get(form))
        .route("/check", get(form).post(check))
        .route("/check/{id}", get(form).post(check))
        .fallback(lost)
        // The intake has its own limit.
        .layer(DefaultBodyLimit::disable())
        .layer(middleware::map_response(async |mut response: Response| {
            for (name, value) in HEADERS {
                response.headers_mut().insert(name, HeaderValue::from_static(value));
            }
            response
        }))
        .with_state(Arc::new(site))
}

async fn form(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<IpAddr>,
    id: Option<Path<String>>,
    request: Request,
) -> Response {
    let mut visit = Visit::new(&site, peer, request.headers(), request.uri());
    if let Some(Path(id)) = id {
        if let Err(refusal) = site.checker.assignment(&id) {
            return visit.refuse(&refusal);
        }
        visit.page.chosen = id;
    }
    let page = visit.page.offer();
    visit.send(page)
}

async fn lost(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<IpAddr>,
    request: Request,
) -> Response {
    Visit::new(&site, peer, request.headers(), request.uri()).refuse(&Refusal::NoSuchPage)
}

async fn check(
    State(site): State<Arc<Site>>,
    Extension(peer): Extension<IpAddr>,
    id: Option<Path<String>>,
    request: Request,
) -> Response {
    let mut visit = Visit::new(&site, peer, request.headers(), request.uri());
    visit.page.chosen = id.map(|Path(id)| id).unwrap_or_default();
    let mut ticket = match visit.admit(request).await {
        Ok(ticket) => ticket,
        Err(refusal) => return visit.refuse(&refusal),
    };
    // Only what the intake has counted may wait in memory.
    visit.page.pasted = String::new();
    let back = visit.page.address();
    let response = match visit.visitor.wants {
        Wants::LivePage => Ok(pages::live(ticket, back)),
        wants => ticket.answer().await.and_then(|report| pages::whole(&report, wants, &back)),
    };
    match response {
        Ok(response) => visit.send(response),
        Err(refusal) => visit.refuse(&refusal),
    }
}

/// One request, and the form as it would be shown again.
struct Visit<'a> {
    site: &'a Site,
    visitor: Visitor,
    page: FormPage<'a>,
    cookies: Vec<String>,
}

impl<'a> Visit<'a> {
    fn new(site: &'a Site, peer: IpAddr, headers: &HeaderMap, uri: &Uri) -> Self {
        let visitor = Visitor::new(peer, headers);
        let page = FormPage {
            checker: &site.checker,
            // Relative links keep the site working under a proxy's prefix.
            root: "../".repeat(uri.path().matches('/').count().saturating_sub(1)),
            asks_for_code: site.code.as_ref().is_some_and(|code| !code.is_known_to(&visitor)),
            chosen: String::new(),
            pasted: String::new(),
        };
        Self { site, cookies: Vec::from_iter(visitor.welcome()), visitor, page }
    }

    async fn admit(&mut self, request: Request) -> Result<Ticket<Report>, Refusal> {
        let Site { checker, code, rate } = self.site;
        let form = checker.intake.receive(request).await?;
        self.page.remember(&form);
        // Before the code, so that guesses at it are limited too.
        let Visitor { browser, address, .. } = self.visitor;
        let now = Instant::now();
        rate.lock().unwrap_or_else(PoisonError::into_inner).admit(browser, address, now)?;
        if let Some(code) = code.as_ref().filter(|_| self.page.asks_for_code) {
            if !code.is(&form.code) {
                return Err(Refusal::WrongCode);
            }
            self.page.asks_for_code = false;
            self.cookies.push(code.cookie());
        }
        checker.hand_in(checker.assignment(&self.page.chosen)?, form).await
    }

    fn refuse(self, refusal: &Refusal) -> Response {
        let mut response = self.page.refuse(refusal, self.visitor.wants);
        if let Some(seconds) = refusal.retry_after_seconds() {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        self.send(response)
    }

    fn send(self, response: Response) -> Response {
        let cookies = self.cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie));
        (axum::response::AppendHeaders(cookies), response).into_response()
    }
}
