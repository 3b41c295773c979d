use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use crate::class;

#[derive(clap::Args)]
pub struct Args {
    /// The folders that `labcheck grade --shard` wrote
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder for the results and your marks
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    super::grade::conclude(&class::merge(&args.shards, &args.out)?)
}
