use std::io::{IsTerminal, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::output::Output;
use super::serve::address;

#[derive(clap::Args)]
pub struct Args {
    /// The results folder: the --out of `labcheck grade`
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Where to listen; port 0 is any free one
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
}

pub fn run(args: Args) -> Result<Exit> {
    crate::mark::serve(&args.folder, args.listen, |link| {
        let _ = writeln!(Output, "{link}");
        eprintln!("That link opens the marking page for whoever has it. Ctrl-C stops it.");
        if !args.listen.ip().is_loopback() {
            eprintln!(
                "warning: the link and the marks cross the network unencrypted; an SSH tunnel avoids that."
            );
        }
        if std::io::stdout().is_terminal() {
            // Where there is no browser, the link above serves.
            let _ = open::that_detached(link);
        }
    })?;
    Ok(Exit::Done)
}
