use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::output::Output;
use crate::assignment::Assignment;
use crate::export;
use crate::report::points;
use crate::text::shell_word;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Target {
    /// A bundle to hand out: no hidden case, no sample and no solution
    Student {
        /// A built-in id (see `labcheck list`) or an assignment's folder
        assignment: String,
        /// A new folder, or a file whose name ends in .zip
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
    },
    /// An autograder zip, with labcheck in it
    Gradescope {
        /// A built-in id (see `labcheck list`) or an assignment's folder
        assignment: String,
        /// The zip to write
        #[arg(long, value_name = "PATH")]
        out: PathBuf,
        /// A static labcheck for x86-64 Linux, to pack in place of this one
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
    },
}

pub fn run(args: Args) -> Result<Exit> {
    match args.target {
        Target::Student { assignment, out } => {
            let hidden = export::student(Assignment::load(&assignment)?, &out)?;
            let bundle = shell_word(&out.to_string_lossy());
            writeln!(Output, "Wrote {bundle}. Hidden cases left out: {hidden}.")?;
            writeln!(Output, "Students run: labcheck check {bundle} THEIR-FILE")?;
        }
        Target::Gradescope { assignment, out, binary } => {
            let assignment = Assignment::load(&assignment)?;
            let total = assignment.manifest.requirements.iter().map(|rule| rule.points).sum();
            export::gradescope(assignment, binary.as_deref(), &out)?;
            writeln!(Output, "Wrote {}. The rubric has {} points.", out.display(), points(total))?;
            writeln!(
                Output,
                "Upload it to a Gradescope programming assignment, on the Ubuntu 22.04 image."
            )?;
        }
    }
    Ok(Exit::Done)
}
