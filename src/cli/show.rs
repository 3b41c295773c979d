use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::assignment::Assignment;
use crate::author::handout::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    /// How to print it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The case to show as the sample run, in place of the first
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let assignment = Assignment::load(&args.assignment)?.without_hidden_cases();
    assignment.ensure_fresh()?;
    let sample = match &args.case {
        Some(name) => Some(assignment.case(name)?),
        None => assignment.manifest.cases.first(),
    };
    io::stdout().write_all(handout::show(&assignment, sample, args.format).as_bytes())?;
    Ok(Outcome::Done)
}
