use std::io::Write;
use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroUsize};

use anyhow::Result;

use super::Exit;
use super::output::Output;
use crate::assignment::Assignment;
use crate::serve::{self, Settings};

#[derive(clap::Args)]
pub struct Args {
    /// Built-in ids (see `labcheck list`) or assignments' folders
    #[arg(required = true, value_name = "ASSIGNMENT")]
    assignments: Vec<String>,
    /// Where to listen; 0.0.0.0:8080 lets other computers in
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// Ask students for this course code
    #[arg(long, value_name = "WORD", env = "LABCHECK_CODE", hide_env_values = true, value_parser = word)]
    code: Option<String>,
    /// Checks at one time [default: one a processor]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Uploads that may wait
    #[arg(long, value_name = "N", default_value = "200")]
    queue: NonZeroU16,
    /// Uploads a minute from one browser; one address gets 30 times as many
    #[arg(long, value_name = "N", default_value = "10")]
    rate: NonZeroU16,
    /// The largest upload, in megabytes
    #[arg(long, value_name = "N", default_value = "10")]
    upload_mb: NonZeroU16,
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let numeric = text.replacen("localhost:", "127.0.0.1:", 1);
    numeric.parse().map_err(|_| "give an address and a port, such as 127.0.0.1:8080")
}

fn word(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("a blank code would let everyone in") } else { Ok(text.into()) }
}

pub fn run(args: Args) -> Result<Exit> {
    let assignments = args.assignments.iter().map(|name| Assignment::load(name));
    let processors = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let settings = Settings {
        listen: args.listen,
        code: args.code,
        jobs: args.jobs.map_or(processors, NonZeroUsize::from),
        queue: args.queue,
        rate: args.rate,
        upload_mb: args.upload_mb,
    };
    serve::serve(assignments.collect::<Result<_>>()?, &settings, |address| {
        let _ = writeln!(Output, "The self-check page is at http://{address}/");
        if address.ip().is_loopback() {
            eprintln!("Only this machine can reach it: add a proxy, or --listen 0.0.0.0:8080.");
        } else if settings.code.is_none() {
            eprintln!("warning: anyone who can reach it can run programs here; consider --code.");
        }
    })?;
    Ok(Exit::Done)
}
