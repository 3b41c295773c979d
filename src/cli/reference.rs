use std::process::ExitCode;

use anyhow::Result;

use super::Outcome;
use crate::assignment::{Assignment, Reference};
use crate::{author, reference};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    #[command(flatten)]
    options: reference::Options,
}

pub fn run(args: Args) -> Result<Outcome> {
    let assignment = Assignment::load(&args.assignment)?;
    let Some(Reference::Builtin(id)) = &assignment.manifest.reference else {
        return author::reference::play_source(&assignment, args.options).map(|()| Outcome::Done);
    };
    let played = reference::play(id, &args.options);
    Ok(if played == ExitCode::SUCCESS { Outcome::Done } else { Outcome::CouldNot })
}
