use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Exit;
use super::output::Output;
use crate::class::{self, Choices, Request, Shard, Summary};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    /// The LMS's download, zipped or not, or a folder with one entry a student
    submissions: PathBuf,
    /// The folder for the results and your marks; use the same one to grade again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many students to grade at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Grade only part I of N, for `labcheck merge`
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Accept the marks that were made on older attempts
    #[arg(long, conflicts_with = "shard")]
    confirm_marks: bool,
    /// Run the programs even where the sandbox is incomplete
    #[arg(long)]
    unconfined: bool,
    #[command(flatten)]
    choices: Choices,
}

pub fn run(args: Args) -> Result<Exit> {
    conclude(&class::grade(&Request {
        assignment: &args.assignment,
        download: &args.submissions,
        out: &args.out,
        choices: &args.choices,
        shard: args.shard,
        jobs: args.jobs.map(NonZeroUsize::get),
        confirms_marks: args.confirm_marks,
        allows_unconfined: args.unconfined,
    })?)
}

pub fn conclude(summary: &Summary) -> Result<Exit> {
    Output.write_all(summary.text.as_bytes())?;
    ensure!(!summary.is_failure, "nothing could be graded; mend the cause above and run again");
    Ok(Exit::Done)
}
