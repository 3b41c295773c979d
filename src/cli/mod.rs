//! The command line: one file a command. Errors become exit codes here.

mod check;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Grades random, interactive first-year programs as the students wrote them.
///
/// Start with `labcheck list`, then `labcheck check ASSIGNMENT YOUR-FILE`.
#[derive(Parser)]
#[command(name = "labcheck", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    // Students
    /// Check a program against an assignment
    Check(check::Args),
    // Instructors

    // Authors

    // Set-up
}

/// How a command that did its job came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done,
    SomethingFailed,
}

fn dispatch(command: Command) -> Result<Outcome> {
    match command {
        // Students
        Command::Check(args) => check::run(args),
        // Instructors

        // Authors

        // Set-up
    }
}

pub fn main() -> ExitCode {
    match dispatch(Cli::parse().command) {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::SomethingFailed) => ExitCode::from(1),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", crate::text::visible(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

/// Only a bare error is ours from printing; one with context came from elsewhere.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().count() == 1
        && error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
