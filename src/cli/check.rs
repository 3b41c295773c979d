use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::Exit;
use super::output::Output;
use crate::assignment::Assignment;
use crate::build::Toolchains;
use crate::grader::{Grader, Unchecked};
use crate::judge::{Options, Report, Status};
use crate::language::Language;
use crate::report::{self, Format, Request};
use crate::submission::Submission;
use crate::text::shell_word;
use crate::watch::Watch;

const TERMINAL_WIDTH: usize = 80;
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

#[derive(clap::Args)]
pub struct Args {
    /// A built-in id (see `labcheck list`), or an assignment's folder or zip
    assignment: String,
    /// Your source file, folder, zip or executable
    submission: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write that format to this file, and print the text report
    #[arg(long, value_name = "FILE", requires = "format")]
    out: Option<PathBuf>,
    /// Exit with 1 also when a requirement needs review
    #[arg(long)]
    strict: bool,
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
    /// Check again each time the submission is saved
    #[arg(long)]
    watch: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    args.ensure_out_spares_the_work()?;
    let whole = Assignment::load(&args.assignment)?;
    let open = whole.clone().without_hidden_cases();
    let assignment = if args.hidden { &whole } else { &open };
    let toolchains = Toolchains::open()?;
    let options = Options { skip: args.skip.clone(), exact: args.exact, case: args.case.clone() };
    let conceals = args.format == Format::Gradescope
        && assignment.manifest.cases.iter().any(|case| case.hidden);
    let check = Check {
        args: &args,
        assignment,
        grader: Grader::new(&toolchains, assignment, options.clone())?,
        open_grader: conceals.then(|| Grader::new(&toolchains, &open, options)).transpose()?,
    };
    let confinement = toolchains.confinement();
    if !confinement.is_complete() {
        eprintln!(
            "warning: the sandbox is incomplete here ({confinement}). Check only programs that \
             you trust; `labcheck doctor` says more."
        );
    }
    if args.watch && args.submission.exists() {
        return check.on_each_save();
    }
    let (text, outcome) = check.once()?;
    write!(Output, "{text}").context("cannot write the report")?;
    Ok(outcome)
}

struct Check<'a> {
    args: &'a Args,
    assignment: &'a Assignment,
    grader: Grader<'a>,
    /// Gives the report its words, when those of the hidden cases must not be shown.
    open_grader: Option<Grader<'a>>,
}

impl Check<'_> {
    /// What to print, and how the check came out.
    fn once(&self) -> Result<(String, Exit)> {
        let args = self.args;
        let submission = match args.open_submission(self.assignment) {
            Ok(submission) => submission,
            // Gradescope tells the student why only through a results file.
            Err(why) if args.format == Format::Gradescope && args.submission.exists() => {
                let results = report::gradescope::refusal(&format!("{why:#}"))?;
                let Some(out) = &args.out else { return Ok((results, Exit::SomethingFailed)) };
                save(out, &results)?;
                super::complain(&why);
                return Ok((String::new(), Exit::SomethingFailed));
            }
            Err(why) => return Err(why),
        };
        match self.report(&submission) {
            Err(error) if args.format == Format::Gradescope => {
                let Unchecked(why) = error.downcast()?;
                Ok((report::gradescope::refusal(&why)?, Exit::SomethingFailed))
            }
            done => done,
        }
    }

    fn report(&self, submission: &Submission) -> Result<(String, Exit)> {
        let args = self.args;
        // First, so that even an unconfined program has no hidden input to pass on.
        let open = self.open_grader.as_ref().map(|grader| grader.grade(submission)).transpose()?;
        let mut report = self.grader.grade(submission)?;
        if let Some(open) = open {
            report = report::conceal(&report, open);
        }
        let command = args.command();
        let request = Request { command: Some(&command), case: args.case.as_deref(), width: None };
        if let Some(out) = &args.out {
            save(out, &report::render(args.format, &report, request)?)?;
        }
        let width = args.is_read_on_a_terminal().then_some(TERMINAL_WIDTH);
        let mut text =
            report::render(args.printed_format(), &report, Request { width, ..request })?;
        let is_in_doubt = args.strict && needs_review(&report) && !report.has_failure();
        if is_in_doubt && args.printed_format() == Format::Text {
            text += "With --strict, a requirement that needs review fails this check.\n";
        }
        let has_failed = report.has_failure() || is_in_doubt;
        Ok((text, if has_failed { Exit::SomethingFailed } else { Exit::Done }))
    }

    fn on_each_save(&self) -> Result<Exit> {
        let mut watch = Watch::start(&self.args.submission);
        loop {
            if self.args.is_read_on_a_terminal() {
                write!(io::stdout(), "{CLEAR_SCREEN}").and_then(|()| io::stdout().flush())?;
            }
            match self.once() {
                // A closed pipe ends the watch.
                Ok((text, _)) => anstream::stdout().write_all(text.as_bytes())?,
                // The next save may mend it.
                Err(error) => super::complain(&error),
            }
            let time = jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string();
            eprintln!("\nChecked at {time}. Save to check again; Ctrl-C ends this.");
            watch.wait_for_save();
        }
    }
}

fn needs_review(report: &Report) -> bool {
    report.requirements.iter().any(|verdict| verdict.status == Status::Review)
}

/// In place, since `out` may be a device or a pipe.
fn save(out: &Path, document: &str) -> Result<()> {
    let plain = anstream::adapter::strip_str(document).to_string();
    let folder = out.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(out, plain))
        .with_context(|| format!("cannot write {}", out.display()))
}

impl Args {
    fn printed_format(&self) -> Format {
        if self.out.is_some() { Format::Text } else { self.format }
    }

    fn ensure_out_spares_the_work(&self) -> Result<()> {
        let Some(Ok(out)) = self.out.as_deref().map(Path::canonicalize) else { return Ok(()) };
        let is_work = Language::of(&out.to_string_lossy()).is_some()
            || self.submission.canonicalize().is_ok_and(|submission| submission == out);
        ensure!(!is_work, "--out would overwrite {}; name another file", out.display());
        Ok(())
    }

    fn is_read_on_a_terminal(&self) -> bool {
        self.printed_format() == Format::Text && io::stdout().is_terminal()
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
