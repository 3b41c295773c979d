//! Records a case: the reference is played once, and what was typed and drawn is kept.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::snapshots::Drift;
use super::{counted, reference};
use crate::assignment::{Assignment, Case, Check, MANIFEST, Requirement, is_plain_name};
use crate::build::Workshop;
use crate::files::{self, stays_inside};
use crate::judge::{Order, explanation};
use crate::limits::MB;
use crate::reference::Draw;
use crate::run::{Ending, Plan, Transcript};
use crate::text::decode;

const LARGEST_INPUT_FILE: u64 = MB;
/// This many lines in a row with nothing but symbols are a drawing.
const DRAWING: usize = 3;

#[derive(clap::Args)]
#[command(next_help_heading = "The case to record")]
pub struct Recording {
    /// Its name, in place of case-1, case-2 and so on
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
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

impl Recording {
    /// The case, before anything is typed or drawn.
    fn case(&self, assignment: &Assignment) -> Result<Case> {
        let cases = &assignment.manifest.cases;
        let is_free = |name: &str| cases.iter().all(|case| !case.name.eq_ignore_ascii_case(name));
        let numbered =
            || (cases.len() + 1..).map(|n| format!("case-{n}")).find(|name| is_free(name));
        let name = self.case.clone().or_else(numbered).unwrap_or_default();
        ensure!(is_plain_name(&name), "`{name}` cannot name a case; use letters, digits, - and _");
        ensure!(is_free(&name), "there is a case `{name}` already; choose another name");
        if let Some(name) = self.output_file.iter().find(|name| !stays_inside(name)) {
            bail!("`{name}` is outside the program's folder; give the name that the program opens");
        }
        Ok(Case {
            name,
            args: self.args.clone(),
            input: Vec::new(),
            draws: self.draws.clone(),
            hidden: self.hidden,
            files: self.input_file.iter().map(|path| input_file(path)).collect::<Result<_>>()?,
            output_files: self.output_file.clone(),
        })
    }
}

fn input_file(path: &Path) -> Result<(String, String)> {
    let shown = path.display();
    let size = fs::metadata(path).with_context(|| format!("cannot read {shown}"))?.len();
    ensure!(size <= LARGEST_INPUT_FILE, "{shown} is over 1 MB, which is too much for a case");
    let text = decode(&fs::read(path).with_context(|| format!("cannot read {shown}"))?);
    ensure!(!text.contains('\0'), "{shown} is not text, and a case lays out only text files");
    Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), text))
}

/// Appends the case to the manifest in `folder`, and writes its snapshot.
pub fn add_case(
    assignment: &Assignment,
    folder: &Path,
    recording: &Recording,
    out: &mut dyn Write,
) -> Result<()> {
    // Otherwise recording would accept a changed reference unseen.
    assignment.ensure_fresh()?;
    let mut case = recording.case(assignment)?;
    let workshop = Workshop::open()?;
    let transcript = play(&workshop, assignment, &case, out)?;
    case.input = transcript.turns.iter().filter_map(|turn| turn.typed.clone()).collect();
    if case.draws.is_empty() {
        case.draws = transcript.turns.iter().flat_map(|turn| turn.draws.clone()).collect();
    }

    let path = folder.join(MANIFEST);
    let before = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    files::write(
        &path,
        decode(&before).trim_end().to_owned() + "\n" + &addition(assignment, &case, &transcript)?,
    )?;
    let accepted = Assignment::load(&path.to_string_lossy())
        .and_then(|extended| Drift::find(&workshop, &extended)?.accept(&workshop, folder, out));
    if let Err(why) = accepted {
        files::write(&path, before)?;
        return Err(why.context("the case was not recorded"));
    }
    let (lines, draws) =
        (counted(case.input.len(), "typed line"), counted(case.draws.len(), "draw"));
    writeln!(out, "\nRecorded `{}`: {lines} and {draws}.", case.name)?;
    Ok(())
}

fn play(
    workshop: &Workshop,
    assignment: &Assignment,
    case: &Case,
    out: &mut dyn Write,
) -> Result<Transcript> {
    let manifest = &assignment.manifest;
    let mut program = reference::program(reference::build(workshop, assignment)?)?;
    let at_keyboard = io::stdin().is_terminal();
    if at_keyboard {
        writeln!(out, "Running your solution. Answer it as a student would.\n")?;
    }
    // Each case gets new draws. A generator that takes none must start as its snapshot will.
    let start = manifest.cases.iter().filter(|case| !case.draws.is_empty()).count() as u32;
    let transcript =
        reference::play(program.as_mut(), &Plan { start, ..Order::of(case).plan }, !at_keyboard)?;
    match &transcript.ending {
        Ending::Exited => {}
        Ending::Waiting => bail!(
            "the input ended while the solution still wanted more, so nothing was recorded. Type or \
             pipe in one line for each read."
        ),
        ending => bail!("nothing was recorded. {}", explanation(ending, &manifest.limits)),
    }
    if let Some(name) = case.output_files.iter().find(|name| !transcript.files.contains_key(*name))
    {
        bail!("the solution wrote no file `{name}`, so nothing was recorded");
    }
    Ok(transcript)
}

/// The case as TOML, after any requirement that it is the first to need.
fn addition(assignment: &Assignment, case: &Case, transcript: &Transcript) -> Result<String> {
    let manifest = &assignment.manifest;
    let mut text = String::new();
    // A first case follows the starter's last requirement, which is the transcript.
    let ends_in_transcript = manifest
        .requirements
        .last()
        .is_some_and(|last| last.check == Check::Transcript && !last.symbols);
    if manifest.cases.is_empty() && ends_in_transcript && is_drawing(transcript) {
        text += "# The solution draws with symbols, so they count.\nsymbols = true\n";
    }
    let judges_files = |item: &Requirement| {
        item.id == "files" || matches!(item.check, Check::Files | Check::Script)
    };
    if !case.output_files.is_empty() && !manifest.requirements.iter().any(judges_files) {
        let rule = "The program writes its files, with the right words and values.";
        let files = Requirement::new("files", rule, 10.0, Check::Files);
        text += &format!("\n{}", toml::to_string(&BTreeMap::from([("requirement", [files])]))?);
    }
    Ok(format!("{text}\n{}", toml::to_string(&BTreeMap::from([("case", [case])]))?))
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
