use anyhow::Result;

use super::Exit;
use crate::assignment::Assignment;
use crate::author::snapshots;

#[derive(clap::Args)]
pub struct Args {
    /// An assignment's folder, or a built-in id
    assignment: String,
    /// Exit with 1 if any snapshot would change
    #[arg(long, conflicts_with = "accept")]
    check: bool,
    /// Write the new snapshots, which changes the grading
    #[arg(long)]
    accept: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let assignment = Assignment::load(&args.assignment)?;
    let fresh = assignment.holds_for_each_lab(&mut super::output::Output, |lab, out| {
        snapshots::run(lab, args.accept, out)
    })?;
    Ok(if args.check && !fresh { Exit::SomethingFailed } else { Exit::Done })
}
