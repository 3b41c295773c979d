//! The self-check page.
//!
//! A report goes back on the connection that brought the upload, so nothing is stored and no
//! address leads to it. One thread serves every connection; checks run on threads of their own.

mod checker;
mod pages;
mod paste;
mod queue;
mod rate;
mod refusal;
mod routes;
mod upload;
mod visitor;
mod work;

use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

use crate::assignment::Assignment;

/// With the checks' own files, this stays under the usual limit of 1,024 open files.
const MOST_CONNECTIONS: usize = 700;
const TIME_FOR_HEADERS: Duration = Duration::from_secs(10);
/// Ends a connection whose reader has stalled.
const LONGEST_CONNECTION: Duration = Duration::from_secs(30 * 60);
const MOST_BUFFERED: usize = 32 * 1024;
/// What the main thread has, where `check` does the same work.
const CHECK_STACK: usize = 8 * 1024 * 1024;

pub struct Settings {
    pub listen: SocketAddr,
    pub code: Option<String>,
    /// Checks at one time.
    pub jobs: NonZeroUsize,
    /// Uploads that may wait.
    pub queue: NonZeroU16,
    /// Uploads a minute from one browser.
    pub rate: NonZeroU16,
    pub upload_mb: NonZeroU16,
}

/// Serves until labcheck is stopped. `ready` is told the address once it takes uploads.
pub fn serve(
    assignments: Vec<Assignment>,
    settings: &Settings,
    ready: impl FnOnce(SocketAddr),
) -> Result<()> {
    let site = routes::router(checker::Checker::open(assignments, settings)?, settings);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(CHECK_STACK)
        // A compiler that checks share would die with the thread that started it.
        .thread_keep_alive(Duration::from_secs(u32::MAX.into()))
        .build()?;
    runtime.block_on(async {
        let listener = TcpListener::bind(settings.listen).await.with_context(|| {
            format!("cannot listen on {} (choose another with --listen)", settings.listen)
        })?;
        ready(listener.local_addr()?);
        accept(listener, site).await
    })
}

/// `axum::serve` limits neither the number of connections nor how long one may stay silent.
async fn accept(mut listener: TcpListener, site: Router) -> Result<()> {
    let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(TIME_FOR_HEADERS);
    http.keep_alive(false).max_buf_size(MOST_BUFFERED);
    loop {
        let seat = room.clone().acquire_owned().await?;
        let (stream, peer) = axum::serve::Listener::accept(&mut listener).await;
        let service = TowerToHyperService::new(site.clone().layer(Extension(peer.ip())));
        let connection = http.serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move {
            // A broken connection concerns only its visitor.
            let _ = tokio::time::timeout(LONGEST_CONNECTION, connection).await;
            drop(seat);
        });
    }
}
