use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use super::Exit;
use super::output::Output;
use crate::assignment::{Assignment, Reference};
use crate::author::handout;
use crate::report::Sample;
use crate::text::shell_word;
use crate::{author, reference};

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    #[command(flatten)]
    options: reference::Options,
}

pub fn run(args: Args) -> Result<Exit> {
    let assignment = Assignment::load(&args.assignment)?;
    if assignment.labs().iter().all(|lab| lab.manifest.reference.is_none()) {
        let bundle = assignment.clone().without_hidden_cases();
        if bundle.labs().iter().any(|lab| Sample::of(lab).is_some()) {
            let case = Sample::of(&bundle).map(|sample| sample.case);
            let handout = handout::show(&bundle, case, handout::Format::Text);
            let why = "This assignment comes with no solution to play, so that was a recorded run.";
            let other = format!("labcheck show {} --case NAME", shell_word(&args.assignment));
            writeln!(Output, "{handout}\n{why}\n`{other}` shows another.")?;
            return Ok(Exit::Done);
        }
    }
    assignment.ensure_no_project("reference")?;
    let Some(Reference::Builtin(id)) = &assignment.manifest.reference else {
        return author::reference::play_source(&assignment, args.options).map(|()| Exit::Done);
    };
    let played = reference::play(id, &args.options);
    Ok(if played == ExitCode::SUCCESS { Exit::Done } else { Exit::CouldNot })
}
