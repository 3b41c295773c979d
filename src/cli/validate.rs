use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::output::Output;
use crate::assignment::Assignment;
use crate::author::validate::{self, Mutation};

#[derive(clap::Args)]
pub struct Args {
    /// An assignment's folder, or a built-in id
    assignment: String,
    /// The correct solution to mutate, in place of the reference or a sample
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    /// Grade at most this many mutants, spread over the solution; 0 for none
    #[arg(long, value_name = "N", default_value_t = 500)]
    mutants: usize,
}

pub fn run(args: Args) -> Result<Exit> {
    let assignment = Assignment::load(&args.assignment)?;
    let mutation = Mutation { solution: args.solution.as_deref(), most: args.mutants };
    if args.solution.is_some() {
        assignment.ensure_no_project("validate")?;
    }
    let sound = assignment
        .holds_for_each_lab(&mut Output, |lab, out| validate::run(lab, &mutation, out))?;
    Ok(if sound { Exit::Done } else { Exit::SomethingFailed })
}
