//! The marking page, over a results folder.
//!
//! An `action` from the page becomes edits of the instructor's own sheets. The `session` checks
//! them as `grade` would, saves them and scores the class again; the `writer` then brings the pages
//! up to date. `views` is what the page reads.

mod action;
mod routes;
mod session;
mod views;
mod writer;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;

use self::session::Session;

/// How often the folder is looked at for a saved spreadsheet.
const LOOK_EVERY: Duration = Duration::from_millis(400);
/// What the main thread has.
const STACK: usize = 8 << 20;

/// Serves until labcheck is stopped. `ready` is told the link, which holds the secret.
pub fn serve(folder: &Path, listen: SocketAddr, ready: impl FnOnce(&str)) -> Result<()> {
    let session = Arc::new(Mutex::new(Session::open(folder)?));
    let secret = format!("{:032x}", rand::random::<u128>());
    let site = routes::router(session.clone(), &secret);
    std::thread::Builder::new().stack_size(STACK).spawn(move || {
        loop {
            std::thread::sleep(LOOK_EVERY);
            session.lock().unwrap_or_else(PoisonError::into_inner).refresh();
        }
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_stack_size(STACK)
        .build()?;
    runtime.block_on(async {
        let listener = TcpListener::bind(listen).await;
        let listener = listener
            .with_context(|| format!("cannot listen on {listen} (choose another with --listen)"))?;
        let mut address = listener.local_addr()?;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        ready(&format!("http://{address}/{secret}/"));
        Ok(axum::serve(listener, site).await?)
    })
}
