use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::output::Output;
use super::{Cli, Exit};

#[derive(clap::Args)]
#[command(
    after_help = "For bash, add this line to ~/.bashrc:\n  source <(labcheck completions bash)"
)]
pub struct Args {
    /// The shell that you use
    shell: Shell,
}

pub fn run(args: Args) -> Result<Exit> {
    // The generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "labcheck", &mut script);
    Output.write_all(&script)?;
    Ok(Exit::Done)
}
