use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::Outcome;
use crate::assignment::Assignment;
use crate::build::Workshop;
use crate::grader::Grader;
use crate::judge::Options;
use crate::report::{self, Format, Request};
use crate::submission::Submission;
use crate::text::shell_word;

const TERMINAL_WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`) or an assignment's folder
    assignment: String,
    /// Your source file, folder, zip or executable
    submission: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show this run in full
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Drop a requirement from the rubric
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    skip: Vec<String>,
    /// Also require the output to match the reference's exactly
    #[arg(long)]
    exact: bool,
    /// Use the hidden cases too, as `grade` does
    #[arg(long)]
    hidden: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut assignment = Assignment::load(&args.assignment)?;
    if !args.hidden {
        assignment = assignment.without_hidden_cases();
    }
    let workshop = Workshop::open()?;
    let options = Options { skip: args.skip.clone(), exact: args.exact, case: args.case.clone() };
    let grader = Grader::new(&workshop, &assignment, options)?;
    let confinement = workshop.confinement();
    if !confinement.is_complete() {
        eprintln!(
            "warning: the sandbox is incomplete here ({confinement}). Check only programs that \
             you trust; `labcheck doctor` says more."
        );
    }
    args.check(&assignment, &grader)
}

impl Args {
    fn check(&self, assignment: &Assignment, grader: &Grader) -> Result<Outcome> {
        let submission = match self.open_submission(assignment) {
            Ok(submission) => submission,
            // Gradescope tells the student why only through a results file.
            Err(why) if self.format == Format::Gradescope && self.submission.exists() => {
                print(&report::gradescope::refusal(&format!("{why:#}"))?)?;
                return Ok(Outcome::SomethingFailed);
            }
            Err(why) => return Err(why),
        };
        let report = grader.grade(&submission)?;
        let command = self.command();
        let wraps = self.format == Format::Text && io::stdout().is_terminal();
        let request = Request {
            command: Some(&command),
            case: self.case.as_deref(),
            width: wraps.then_some(TERMINAL_WIDTH),
        };
        print(&report::render(self.format, &report, request)?)?;
        Ok(if report.has_failure() { Outcome::SomethingFailed } else { Outcome::Done })
    }

    fn open_submission(&self, assignment: &Assignment) -> Result<Submission> {
        let submission = Submission::open(&self.submission, &assignment.manifest.limits)?;
        match submission.why_unusable(&assignment.manifest.languages) {
            Some(why) => Err(anyhow!(why)),
            None => Ok(submission),
        }
    }

    /// This command, with only the flags that change the verdicts.
    fn command(&self) -> String {
        let operand = |name: &str| match name.starts_with('-') {
            true => shell_word(&format!("./{name}")),
            false => shell_word(name),
        };
        let submission = operand(&self.submission.to_string_lossy());
        let mut command = format!("labcheck check {} {submission}", operand(&self.assignment));
        for id in &self.skip {
            command += &format!(" --skip {}", shell_word(id));
        }
        command.extend(self.exact.then_some(" --exact"));
        command.extend(self.hidden.then_some(" --hidden"));
        command
    }
}

/// A reader that leaves early, as `head` does, must not change the exit code.
fn print(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow!(error).context("cannot write the report"))
        }
        _ => Ok(()),
    }
}
