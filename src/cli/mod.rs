//! The command line: one file a command. Errors become exit codes here.

mod check;
mod completions;
mod doctor;
mod export;
mod grade;
mod list;
mod mark;
mod merge;
mod new;
mod output;
mod reference;
mod serve;
mod show;
mod snapshot;
mod validate;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Grades first-year programs as the students wrote them, from a solution alone.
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
    /// List the built-in assignments
    List,
    /// Show an assignment's rubric, its cases and a sample run
    Show(show::Args),
    /// Play an assignment's reference solution
    Reference(reference::Args),
    /// Check a program against an assignment
    Check(check::Args),
    // Instructors
    /// Grade a class, from the LMS's download to the file that its gradebook imports
    Grade(grade::Args),
    /// Mark a graded class by hand, in the browser
    Mark(mark::Args),
    /// Join the parts of a class that `grade --shard` graded
    Merge(merge::Args),
    /// Run the page on which students check their own work
    Serve(serve::Args),
    /// Pack an assignment for students or for Gradescope
    Export(export::Args),

    // Authors
    /// Make an assignment from your solution or from another assignment, or record a further case
    New(new::Args),
    /// Run the reference on every case, and show how the snapshots would change
    Snapshot(snapshot::Args),
    /// Test an assignment's own tests, with its samples and with mutants of a solution
    Validate(validate::Args),
    // Set-up
    /// Say which compilers and sandbox features this machine has, and how to get the rest
    Doctor,
    /// Print a script that makes Tab complete labcheck's commands
    Completions(completions::Args),
}

/// How a command that did its job came out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done,
    SomethingFailed,
    /// It could not do its job after all, and has said why.
    CouldNot,
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        // Students
        Command::List => list::run(),
        Command::Show(args) => show::run(args),
        Command::Reference(args) => reference::run(args),
        Command::Check(args) => check::run(args),
        // Instructors
        Command::Grade(args) => grade::run(args),
        Command::Mark(args) => mark::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Serve(args) => serve::run(args),
        Command::Export(args) => export::run(args),

        // Authors
        Command::New(args) => new::run(args),
        Command::Snapshot(args) => snapshot::run(args),
        Command::Validate(args) => validate::run(args),
        // Set-up
        Command::Doctor => doctor::run(),
        Command::Completions(args) => completions::run(args),
    }
}

pub fn main() -> ExitCode {
    crate::run::on_interrupt(crate::files::abandon);
    match dispatch(Cli::parse().command) {
        Ok(Exit::Done) => ExitCode::SUCCESS,
        Ok(Exit::SomethingFailed) => ExitCode::from(1),
        Ok(Exit::CouldNot) => ExitCode::from(2),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            complain(&error);
            ExitCode::from(2)
        }
    }
}

fn complain(error: &anyhow::Error) {
    eprintln!("error: {}", crate::text::visible(&format!("{error:#}")));
}

/// Only a bare error is ours from printing; one with context came from elsewhere.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().count() == 1
        && error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
