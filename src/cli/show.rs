use std::io::{self, Write};

use anyhow::Result;

use super::Exit;
use crate::assignment::Assignment;
use crate::author::handout::{self, Format};
use crate::report::Sample;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The case to show as the sample run, in place of the usual one
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let assignment = Assignment::load(&args.assignment)?.without_hidden_cases();
    assignment.ensure_fresh()?;
    let sample = match &args.case {
        Some(name) => Some(assignment.case(name)?),
        None => Sample::of(&assignment).map(|sample| sample.case),
    };
    io::stdout().write_all(handout::show(&assignment, sample, args.format).as_bytes())?;
    Ok(Exit::Done)
}
