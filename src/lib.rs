//! labcheck grades first-year programs as the students wrote them, from a solution alone.
//!
//! The interface is the command line; this library only serves the package's binaries.

mod assignment;
mod author;
mod build;
mod cache;
mod cancel;
mod class;
mod cli;
mod doctor;
mod export;
mod files;
mod grader;
mod judge;
mod language;
mod limits;
mod mark;
#[path = "../reference/lib.rs"]
mod reference;
mod report;
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod run;
mod serve;
mod submission;
#[cfg(test)]
mod testing;
mod text;
mod watch;

use std::process::ExitCode;

/// The `labcheck` command.
#[doc(hidden)]
pub fn main() -> ExitCode {
    if run::act_as_trial() {
        return ExitCode::SUCCESS;
    }
    files::clear_stale_scratches();
    cli::main()
}

/// The reference binary named `id`.
#[doc(hidden)]
pub fn reference_main(id: &str) -> ExitCode {
    reference::main(id)
}
