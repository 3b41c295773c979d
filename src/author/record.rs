//! Records cases: the reference is played once for each, and what was typed and drawn is kept.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::snapshots::Drift;
use super::{counted, pairs, reference};
use crate::assignment::{Assignment, Case, Check, Requirement, Wording, is_plain_name};
use crate::build::{Toolchains, functions_called};
use crate::files::stays_inside;
use crate::judge::learn::is_seeded_by_input;
use crate::judge::{RunRequest, explanation, shows_something};
use crate::limits::MB;
use crate::reference::Draw;
use crate::run::{END_OF_INPUT, Ending, Plan, Program, Reply, Transcript, UNBUILT};
use crate::text::{decode, visible};

const LARGEST_INPUT_FILE: u64 = MB;
/// This many lines in a row with nothing but symbols are a drawing.
const DRAWING: usize = 3;
/// A solution that takes this many lines more is one that reads to the end of its input.
const MORE_LINES: usize = 200;

#[derive(clap::Args)]
#[command(next_help_heading = "The case to record")]
pub struct Recording {
    /// Its name, in place of case-1, case-2 and so on
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Record a call in place of a run, in the solution's language: `area(2, 3)`, or a few statements
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, conflicts_with_all = ["args", "tests"])]
    call: Vec<String>,
    /// Record a case for each NAME.in in this folder, and compare the solution with NAME.out
    #[arg(long, value_name = "DIR", conflicts_with = "case")]
    tests: Option<PathBuf>,
    /// Script the dice instead of recording them: K/N is the point K/N between 0 and 1
    #[arg(long, value_name = "K/N,...", value_delimiter = ',')]
    draws: Vec<Draw>,
    /// Count it in `grade`, and leave it out of self-checks
    #[arg(long)]
    hidden: bool,
    /// A text file to lay out in the program's folder
    #[arg(long, value_name = "FILE")]
    input_file: Vec<PathBuf>,
    /// A file that the program must write
    #[arg(long, value_name = "NAME")]
    output_file: Vec<String>,
    /// The program's own arguments
    #[arg(last = true)]
    args: Vec<String>,
}

/// A case before anything is typed or drawn, and the stored test that it comes from.
type Draft = (Case, Option<pairs::Pair>);

impl Recording {
    pub fn has_calls(&self) -> bool {
        !self.call.is_empty()
    }

    /// Adds its cases to `assignment`, and returns them.
    fn drafts(&self, assignment: &mut Assignment) -> Result<Vec<Draft>> {
        if let Some(name) = self.output_file.iter().find(|name| !stays_inside(name)) {
            bail!("`{name}` is outside the program's folder; give the name that the program opens");
        }
        let blank = Case {
            args: self.args.clone(),
            draws: self.draws.clone(),
            hidden: self.hidden,
            files: self.input_file.iter().map(|path| input_file(path)).collect::<Result<_>>()?,
            output_files: self.output_file.clone(),
            ..Case::default()
        };
        let mut drafts: Vec<Draft> = match &self.tests {
            Some(folder) => {
                pairs::find(folder)?.into_iter().map(|pair| (blank.clone(), Some(pair))).collect()
            }
            None if self.has_calls() => self
                .call
                .iter()
                .map(|call| (Case { call: Some(call.trim().to_owned()), ..blank.clone() }, None))
                .collect(),
            None => vec![(blank, None)],
        };
        let sources = assignment
            .reference_source()?
            .map(|solution| solution.sources_in(&[]))
            .unwrap_or_default();
        let (cases, is_alone) = (&mut assignment.manifest.cases, drafts.len() == 1);
        for (case, pair) in &mut drafts {
            if let Some(code) = &case.call {
                case.function = Some(subject(code, functions_called(code, &sources), cases)?);
            }
            let is_free =
                |name: &String| cases.iter().all(|case| !case.name.eq_ignore_ascii_case(name));
            let stem = self
                .case
                .clone()
                .or(case.function.as_deref().map(id_of))
                .or(pair.as_ref().map(|pair| id_of(&pair.name)));
            let first = if stem.is_some() { 1 } else { cases.len() + 1 };
            let numbered =
                (first..).map(|number| format!("{}-{number}", stem.as_deref().unwrap_or("case")));
            let own = stem.clone().filter(|_| pair.is_some());
            let name = self
                .case
                .clone()
                .filter(|_| is_alone)
                .or_else(|| own.into_iter().chain(numbered).find(is_free))
                .unwrap_or_default();
            ensure!(
                is_plain_name(&name),
                "`{name}` cannot name a case; use letters, digits, - and _"
            );
            ensure!(is_free(&name), "there is a case `{name}` already; choose another name");
            case.name = name;
            cases.push(case.clone());
        }
        Ok(drafts)
    }
}

/// `name`, as far as an id can hold it.
fn id_of(name: &str) -> String {
    let id = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
    Some(id.trim_matches(['-', '_']).to_owned())
        .filter(|id| is_plain_name(id))
        .unwrap_or_else(|| "case".to_owned())
}

/// What a call tests: the last function that no earlier call uses, or else the newest that one tests.
fn subject(code: &str, called: Vec<String>, earlier: &[Case]) -> Result<String> {
    let is_used = |name: &String| {
        earlier.iter().any(|case| {
            case.code().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        })
    };
    let methods = called.iter().filter(|name| !name.starts_with(char::is_uppercase));
    let tested = earlier
        .iter()
        .filter_map(|case| case.function.as_ref())
        .unique()
        .filter(|name| called.contains(name));
    let last = called.last().filter(|_| !code.trim_end_matches(';').contains([';', '\n']));
    let found = last
        .or({ methods }.rfind(|name| !is_used(name)))
        .or(tested.collect_vec().pop())
        .or(called.last());
    found.cloned().with_context(|| {
        format!("`{}` uses no function or class that the solution defines", visible(code))
    })
}

pub fn input_file(path: &Path) -> Result<(String, String)> {
    let shown = path.display();
    let size = fs::metadata(path).with_context(|| format!("cannot read {shown}"))?.len();
    ensure!(
        size <= LARGEST_INPUT_FILE,
        "{shown} is over 1 MB, which is too much for an assignment"
    );
    let text = decode(&fs::read(path).with_context(|| format!("cannot read {shown}"))?);
    ensure!(!text.contains('\0'), "{shown} is not text, and only text files are laid out");
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), text))
}

/// Appends the cases to the manifest in `folder`, and writes their snapshots. `name` is how a command
/// names the assignment.
pub fn add_cases(
    assignment: &Assignment,
    folder: &Path,
    name: &str,
    recording: &Recording,
    out: &mut dyn Write,
) -> Result<()> {
    let mut growing = assignment.clone();
    let drafts = recording.drafts(&mut growing)?;
    let toolchains = Toolchains::open()?;
    let built = reference::program(reference::build(&toolchains, &growing)?);
    let mut program = built.map_err(|error| match error.to_string() {
        why if why.contains("no main function") || why.contains("no class has") => {
            anyhow::anyhow!("{why}\n{FOR_FUNCTIONS}.")
        }
        _ => error,
    })?;
    let at_keyboard = io::stdin().is_terminal();
    growing.manifest.cases.clone_from(&assignment.manifest.cases);
    let (mut manifest, mut told) =
        (assignment.manifest_text()?.trim_end().to_owned() + "\n", String::new());
    let mut cases = String::new();
    // `None` is an answer too, from a function that has others.
    let mut shown =
        assignment.manifest.cases.iter().map(|case| case.function.clone()).collect_vec();
    for (mut case, pair) in drafts {
        let transcript = match &pair {
            Some(pair) => {
                let run = play(
                    program.as_mut(),
                    &growing,
                    &mut case,
                    &mut pair.input.as_bytes(),
                    &mut io::sink(),
                    false,
                );
                run.with_context(|| format!("cannot record the test {}", visible(&pair.name)))?
            }
            None => {
                if at_keyboard && case.call.is_none() {
                    writeln!(out, "Running your solution. Answer it as a student would.\n")?;
                }
                play(
                    program.as_mut(),
                    &growing,
                    &mut case,
                    &mut io::stdin().lock(),
                    &mut io::stdout(),
                    !at_keyboard,
                )?
            }
        };
        if !transcript.files.is_empty() || shows_something(&transcript) {
            shown.push(case.function.clone());
        }
        let drawn: Vec<_> = transcript.turns.iter().flat_map(|turn| turn.draws.clone()).collect();
        // A typed seed stands in for the draws, and a script would hide whether it is used.
        if case.draws.is_empty()
            && !drawn.is_empty()
            && !is_seeded_by_input(program.as_mut(), &case)?
        {
            case.draws = drawn;
        }
        for requirement in first_needed(&growing, &case, &transcript) {
            let text = toml::to_string(&BTreeMap::from([("requirement", [&requirement])]))?;
            manifest += &format!("\n{}", text.replace(".0\ncheck", "\ncheck"));
            growing.manifest.requirements.push(requirement);
        }
        cases += &format!("\n{}", toml::to_string(&BTreeMap::from([("case", [&case])]))?);
        told += &summary(&growing, &case, &transcript);
        told.extend(pair.and_then(|pair| pair.disagreement(&transcript)));
        growing.manifest.cases.push(case);
    }
    drop(program);
    if let Some(case) = growing
        .manifest
        .cases
        .iter()
        .find(|case| case.call.is_some() && !shown.contains(&case.function))
    {
        bail!(
            "`{}` returns no plain value, and prints and changes nothing, so any program would pass and nothing was \
             recorded. In the same --call, put its argument in a variable, or go on to use what it gives. If it writes a \
             file, name that with --output-file.",
            case.code()
        );
    }
    ensure!(
        growing.manifest.cases.iter().any(|case| assignment.snapshots.contains_key(&case.name))
            || !told.lines().all(|line| line.ends_with(SILENT)),
        "the solution printed nothing, so any program would pass and nothing was recorded. If it writes a file, name that with --output-file. {FOR_FUNCTIONS}."
    );

    let accepted = assignment.edited(manifest + &cases).and_then(|extended| {
        let drift = Drift::find(&toolchains, &extended)?;
        drift.accept(&toolchains, folder, out).map(|()| drift)
    });
    let drift = accepted.context("the case was not recorded")?;
    write!(out, "\n{}", visible(&told))?;
    drift.lessons.tell(&drift.fresh, name, out)?;
    Ok(())
}

const FOR_FUNCTIONS: &str = "To test functions or a class, give --call EXPR or --driver FILE";
const SILENT: &str = " It prints nothing.";

fn summary(assignment: &Assignment, case: &Case, transcript: &Transcript) -> String {
    if let Some(function) = &case.function {
        return format!("Recorded `{}`, for `{function}`.\n", case.name);
    }
    let lines = case.input.iter().filter(|line| **line != END_OF_INPUT.to_string()).count();
    let end = if case.ends_input() { ", the end of input" } else { "" };
    let mut text = format!(
        "Recorded `{}`: {}{end} and {}.",
        case.name,
        counted(lines, "typed line"),
        counted(case.draws.len(), "draw")
    );
    if transcript.files.is_empty()
        && transcript.turns.iter().all(|turn| turn.output.trim().is_empty())
    {
        text += SILENT;
    } else if transcript.exit_code != 0
        && assignment.manifest.requirements.iter().all(|own| own.check != Check::ExitCode)
    {
        text += &format!(
            " Its exit code, {}, counts only under a requirement with check = \"exit-code\".",
            transcript.exit_code
        );
    }
    text + "\n"
}

/// Runs the solution, and gives `case` the lines that it took.
fn play(
    program: &mut dyn Program,
    assignment: &Assignment,
    case: &mut Case,
    input: &mut dyn BufRead,
    screen: &mut dyn Write,
    echo: bool,
) -> Result<Transcript> {
    let manifest = &assignment.manifest;
    // Each case gets new draws. A generator that takes none must start as its snapshot will.
    let start = manifest.cases.iter().filter(|case| !case.draws.is_empty()).count() as u32;
    let plan = Plan { start, ..RunRequest::of(case).plan };
    let reference::Played { mut transcript, met_the_end, lacked_newline } =
        reference::play(program, &plan, input, screen, echo)?;
    case.input = transcript.turns.iter().filter_map(|turn| turn.typed.clone()).collect();
    let mut replay = |lines: &[String]| {
        program.run(&plan, &mut |turns| {
            Ok(lines.get(turns.len() - 1).cloned().map_or(Reply::Nothing, Reply::Line))
        })
    };
    if met_the_end {
        // `cin >> a >> b` goes on without `b`, and would record a slip as the right answer.
        let given = &case.input[..case.input.len() - 1];
        let more = std::iter::repeat_n(
            given.last().cloned().unwrap_or_else(|| "1".to_owned()),
            MORE_LINES,
        );
        ensure!(
            transcript.ending == Ending::Exited
                && replay(&given.iter().cloned().chain(more).collect_vec())?.ending
                    != Ending::Exited,
            "the input ended while the solution still wanted more, so nothing was recorded. Type or \
             pipe in one line for each read."
        );
        if lacked_newline {
            case.input.pop();
            case.input.last_mut().into_iter().for_each(|line| line.push(END_OF_INPUT));
            transcript = replay(&case.input)?;
        }
    }
    match &transcript.ending {
        Ending::Exited => {}
        Ending::Crashed(how) if how.starts_with(UNBUILT) => {
            let what =
                case.call.as_ref().map_or("the solution".to_owned(), |call| format!("`{call}`"));
            bail!("nothing was recorded, since {what} does not compile: {}", &how[UNBUILT.len()..])
        }
        ending => bail!("nothing was recorded. {}", explanation(ending, &manifest.limits)),
    }
    if let Some(name) = case.output_files.iter().find(|name| !transcript.files.contains_key(*name))
    {
        bail!("the solution wrote no file `{name}`, so nothing was recorded");
    }
    Ok(transcript)
}

/// The requirements that `case` is the first to need.
fn first_needed(assignment: &Assignment, case: &Case, transcript: &Transcript) -> Vec<Requirement> {
    let manifest = &assignment.manifest;
    let has = |check: Check| manifest.requirements.iter().any(|own| own.check == check);
    let is_fixed = manifest.wording == Wording::Fixed;
    let mut needed = Vec::new();
    if let Some(function) = &case.function {
        if !manifest.requirements.iter().any(|own| own.check == Check::Calls && own.uses(case)) {
            let rule = format!("`{function}` gives the right result for each call.");
            needed.push(Requirement {
                function: Some(function.clone()),
                ..Requirement::new(&id_of(function), &rule, 4.0, Check::Calls)
            });
        }
    } else if assignment.whole_cases().next().is_none() && !has(Check::Script) {
        let rule = "The program takes its input and ends by itself, without a crash.";
        needed.extend(
            (!has(Check::Finishes))
                .then(|| Requirement::new("finishes", rule, 2.0, Check::Finishes)),
        );
        if is_fixed
            && manifest
                .requirements
                .iter()
                .all(|own| !own.check.compares() || own.check == Check::Calls)
        {
            let rule = "The program prints the same words and values as the sample run. Spacing and capitals are free.";
            let whole = Requirement::new("transcript", rule, 16.0, Check::Transcript);
            needed.push(Requirement {
                symbols: is_drawing(transcript),
                partial_credit: true,
                ..whole
            });
        }
    }
    let judges_files = has(Check::Files)
        || has(Check::Script)
        || manifest.requirements.iter().any(|own| own.id == "files");
    if (is_fixed || case.call.is_some()) && !case.output_files.is_empty() && !judges_files {
        let rule = "The program writes its files, with the right words and values.";
        needed.push(Requirement::new("files", rule, 10.0, Check::Files));
    }
    for new in &mut needed {
        while manifest.requirements.iter().any(|own| own.id.eq_ignore_ascii_case(&new.id)) {
            new.id += "-2";
        }
    }
    needed
}

fn is_drawing(transcript: &Transcript) -> bool {
    let is_symbols = |line: &&str| !line.trim().is_empty() && !line.contains(char::is_alphanumeric);
    transcript.turns.iter().any(|turn| {
        turn.output
            .lines()
            .collect::<Vec<_>>()
            .windows(DRAWING)
            .any(|lines| lines.iter().all(is_symbols))
    })
}
