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
use super::pages::Page;
use super::queue::Ticket;
use super::rate::Rate;
use super::refusal::Refusal;
use super::upload::Form;
use super::visitor::{CourseCode, Visitor, Wants};
use super::work::Work;
use crate::judge::Report;
use crate::text::clip;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; \
         img-src data:; form-action 'self'; base-uri 'none'",
    ),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    // Otherwise nginx holds back the place in the queue until the report is ready.
    ("x-accel-buffering", "no"),
];

const SCRIPTS: [(&str, &str); 3] = [
    ("/page/main.js", include_str!("page/main.js")),
    ("/page/editor.js", include_str!("page/editor.js")),
    ("/page/files.js", include_str!("page/files.js")),
];
const LONGEST_CODE_SHOWN: usize = 200;

struct Site {
    checker: Checker,
    code: Option<CourseCode>,
    rate: Mutex<Rate>,
}

pub fn router(checker: Checker, settings: &Settings) -> Router {
    let code = settings.code.as_deref().map(CourseCode::new);
    let site = Site { checker, code, rate: Mutex::new(Rate::new(settings.rate.get())) };
    let mut router = Router::new();
    for (path, script) in SCRIPTS {
        let kind = [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")];
        router = router.route(path, get(async move || (kind, script)));
    }
    router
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
    let mut ticket = match visit.admit(id.map(|Path(id)| id), request).await {
        Ok(ticket) => ticket,
        Err(refusal) => return visit.refuse(&refusal),
    };
    let response = match visit.visitor.wants {
        Wants::LivePage => Ok(visit.page.live(ticket)),
        wants => ticket.answer().await.and_then(|report| visit.page.whole(&report, wants)),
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
    page: Page<'a>,
    cookies: Vec<String>,
}

impl<'a> Visit<'a> {
    fn new(site: &'a Site, peer: IpAddr, headers: &HeaderMap, uri: &Uri) -> Self {
        let visitor = Visitor::new(peer, headers);
        let page = Page {
            checker: &site.checker,
            // Relative links keep the site working under a proxy's prefix.
            root: "../".repeat(uri.path().matches('/').count().saturating_sub(1)),
            asks_for_code: site.code.is_some() && !visitor.has_pass(),
            code: String::new(),
            chosen: match site.checker.assignments.as_slice() {
                [only] => only.manifest.id.clone(),
                _ => String::new(),
            },
            work: Work::default(),
        };
        Self { site, cookies: Vec::from_iter(visitor.welcome()), visitor, page }
    }

    /// `id` is the assignment that the address names.
    async fn admit(
        &mut self,
        id: Option<String>,
        request: Request,
    ) -> Result<Ticket<Report>, Refusal> {
        let checker = &self.site.checker;
        let (mut form, for_a_page) = (Form::default(), self.visitor.wants == Wants::LivePage);
        let received = checker.intake.receive(request, for_a_page, &mut form).await;
        let assignment = checker.assignment(id.as_ref().unwrap_or(&form.assignment));
        if let Ok(assignment) = assignment {
            self.page.chosen.clone_from(&assignment.manifest.id);
        }
        self.page.work = Work::unopened(&form);
        self.page.code = clip(&form.code, LONGEST_CODE_SHOWN);
        self.page.asks_for_code |= self.site.code.is_some() && !form.code.is_empty();
        received?;
        self.let_in(&form.code)?;
        checker.hand_in(assignment?, form, &mut self.page.work).await
    }

    fn let_in(&mut self, typed: &str) -> Result<(), Refusal> {
        let Site { code, rate, .. } = self.site;
        // Before the code, so that guesses at it are limited too.
        let Visitor { browser, address, .. } = self.visitor;
        let now = Instant::now();
        rate.lock().unwrap_or_else(PoisonError::into_inner).admit(browser, address, now)?;
        let Some(code) = code else { return Ok(()) };
        self.page.asks_for_code = !code.admits(&self.visitor, typed);
        if self.page.asks_for_code {
            return Err(Refusal::WrongCode);
        }
        self.cookies.push(code.cookie());
        Ok(())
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
