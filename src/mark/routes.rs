//! The addresses of the marking page. All of them start with the secret.
//!
//! There is no cookie, so another site's page has nothing to ride on.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::header::{self, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

use super::session::Session;
use super::{action, views};
use crate::class::grading::copies;
use crate::class::output;
use crate::report::html;

type Shared = Arc<Mutex<Session>>;

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
const CSS: &str = "text/css; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";

const ASSETS: [(&str, &str, &str); 15] = [
    ("", HTML, include_str!("page/index.html")),
    ("base.css", CSS, html::STYLE),
    ("page.css", CSS, include_str!("page/page.css")),
    ("dialogs.js", SCRIPT, include_str!("page/dialogs.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("evidence.js", SCRIPT, include_str!("page/evidence.js")),
    ("groups.js", SCRIPT, include_str!("page/groups.js")),
    ("keys.js", SCRIPT, include_str!("page/keys.js")),
    ("list.js", SCRIPT, include_str!("page/list.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("marks.js", SCRIPT, include_str!("page/marks.js")),
    ("names.js", SCRIPT, include_str!("page/names.js")),
    ("rubric.js", SCRIPT, include_str!("page/rubric.js")),
    ("source.js", SCRIPT, include_str!("page/source.js")),
    ("state.js", SCRIPT, include_str!("page/state.js")),
];

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; \
         connect-src 'self'; frame-src 'self'; frame-ancestors 'self'; form-action 'none'; base-uri 'none'",
    ),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub fn router(session: Shared, secret: &str) -> Router {
    let at = |path: &str| format!("/{secret}/{path}");
    let mut router = Router::new();
    for (path, kind, text) in ASSETS {
        router = router
            .route(&at(path), get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }));
    }
    let view = |kind, view: fn(&Session) -> Result<String>| {
        get(move |State(session)| answer(session, kind, move |session| view(session)))
    };
    let of_student = |kind, view: fn(&Session, usize) -> Result<String>| {
        get(move |State(session), Path(key): Path<String>| {
            answer(session, kind, move |session| view(session, session.student(&key)?))
        })
    };
    router
        .route(&at("status"), view(JSON, |session| Ok(views::status(session).to_string())))
        .route(&at("class"), view(JSON, views::class))
        .route(&at("groups"), view(JSON, |session| Ok(views::groups(session).to_string())))
        .route(&at("history"), view(JSON, |session| Ok(views::history(session).to_string())))
        .route(
            &at("copies"),
            view(HTML, |session| {
                output::copies::page(&session.judged, &copies::groups(&session.judged))
            }),
        )
        .route(
            &at("student/{key}"),
            of_student(JSON, |session, at| Ok(views::student(session, at)?.to_string())),
        )
        .route(
            &at("page/{key}"),
            of_student(HTML, |session, at| session.page(at).render(&session.folder.path)),
        )
        .route(&at("change"), post(change))
        .layer(middleware::from_fn_with_state(blake3::hash(secret.as_bytes()), guard))
        .with_state(session)
}

async fn change(State(session): State<Shared>, body: Bytes) -> Response {
    let work = move |session: &mut Session| {
        if let Some(change) = action::plan(session, serde_json::from_slice(&body)?)? {
            session.commit(change)?;
        }
        views::class(session)
    };
    answer(session, JSON, work).await
}

/// Requests take turns, and each sees the sheets as they are on disk.
async fn answer(
    session: Shared,
    kind: &'static str,
    work: impl FnOnce(&mut Session) -> Result<String> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || {
        let mut session = session.lock().unwrap_or_else(PoisonError::into_inner);
        session.refresh();
        work(&mut session)
    });
    match done.await {
        Ok(Ok(body)) => ([(header::CONTENT_TYPE, kind)], body).into_response(),
        Ok(Err(error)) => (StatusCode::CONFLICT, format!("{error:#}")).into_response(),
        Err(_) => (StatusCode::INTERNAL_SERVER_ERROR, "labcheck crashed on that").into_response(),
    }
}

async fn guard(State(secret): State<blake3::Hash>, request: Request, next: Next) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    // Hashes are compared in constant time.
    let has_secret = blake3::hash(given.as_bytes()) == secret;
    let mut response = match has_secret && is_from_the_page(&request) {
        true => next.run(request).await,
        false => {
            (StatusCode::FORBIDDEN, "Open the link that `labcheck mark` printed.").into_response()
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Another site may link here, as a mail program does, and may do nothing else.
fn is_from_the_page(request: &Request) -> bool {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let origin = header("origin").map(|origin| origin.split_once("://").map(|(_, host)| host));
    let is_own = origin.is_none_or(|origin| origin.is_some() && origin == header("host"))
        && matches!(header("sec-fetch-site"), None | Some("same-origin" | "none"));
    match *request.method() {
        Method::GET => is_own || header("sec-fetch-dest") == Some("document"),
        _ => is_own && header("content-type") == Some(JSON),
    }
}
