//! `labcheck new`: an assignment from a solution, or from another assignment.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::copy::{self, Files, Solution};
use super::provide::Provision;
use super::record::{self, Recording};
use super::snapshots;
use crate::assignment::{Assignment, MANIFEST, Wording, is_plain_name, schema};
use crate::files::{self, Scratch};
use crate::submission::Submission;
use crate::text::{shell_word, visible};

const SCHEMA: &str = "assignment.schema.json";

#[derive(clap::Args)]
pub struct Request {
    /// The folder to make, or an assignment's folder to record a further case in
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Start from a copy of this assignment: a built-in id or a folder
    #[arg(long, value_name = "ASSIGNMENT", conflicts_with_all = ["Recording", "Provision"])]
    from: Option<String>,
    /// Your solution in C, C++, Java or Python: a source file, a folder or a zip
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// Whether students choose their own words; free, unless you answer otherwise at a terminal
    #[arg(long, value_enum, conflicts_with = "from")]
    wording: Option<Wording>,
    #[command(flatten)]
    provision: Provision,
    #[command(flatten)]
    recording: Recording,
}

pub fn run(request: &Request, out: &mut dyn Write) -> Result<()> {
    let Request { folder, from, reference, wording, provision, recording } = request;
    let name = shell_word(&folder.to_string_lossy());
    let solution = reference.as_deref().map(Solution::open).transpose()?;
    ensure!(
        !folder.is_file(),
        "{name} is a file; give a folder, and the solution after --reference"
    );
    match (folder.join(MANIFEST).exists(), from, solution) {
        (true, Some(_), _) => bail!("{name} already holds an assignment; choose another folder"),
        (true, None, solution) => {
            let assignment = Assignment::load(&folder.join(MANIFEST).to_string_lossy())?;
            assignment.ensure_no_project("new")?;
            if let Some(solution) = solution {
                ensure_is_reference(&solution.submission, &assignment)?;
            }
            ensure!(
                wording.is_none_or(|wording| wording == assignment.manifest.wording),
                "{name} has the other wording, and --wording is for a new assignment; choose another folder"
            );
            // Otherwise recording would accept a changed reference unseen.
            assignment.ensure_fresh()?;
            let assignment = provision.add_to(&assignment, folder, recording.has_calls())?;
            record::add_cases(&assignment, folder, &name, recording, out)?;
        }
        (false, Some(from), solution) => {
            return duplicate(folder, &Assignment::load(from)?, solution, out);
        }
        (false, None, Some(solution)) => {
            // The words of a driver are the instructor's, and a call returns none.
            let implied =
                (recording.has_calls() || provision.driver.is_some()).then_some(Wording::Fixed);
            create(
                request,
                solution,
                wording.or(implied).map_or_else(|| ask_wording(out), Ok)?,
                out,
            )?
        }
        (false, None, None) => bail!(
            "say what to start from: --reference FILE for your own solution, or --from ASSIGNMENT"
        ),
    }
    writeln!(out, "Record another case:  labcheck new {name}")?;
    writeln!(out, "Check a program:      labcheck check {name} FILE")?;
    writeln!(out, "Test the cases:       labcheck validate {name}")?;
    Ok(())
}

fn ask_wording(out: &mut dyn Write) -> Result<Wording> {
    while io::stdin().is_terminal() {
        write!(
            out,
            "May students use their own words, or must they print yours? [free/fixed, Enter for free] "
        )?;
        out.flush()?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match answer.trim().to_lowercase().as_str() {
            "" | "free" => break,
            "fixed" => return Ok(Wording::Fixed),
            _ => {}
        }
    }
    Ok(Wording::Free)
}

fn ensure_is_reference(solution: &Submission, assignment: &Assignment) -> Result<()> {
    let texts = |files: &Submission| -> Vec<_> {
        files.sources.iter().map(|file| file.text.clone()).collect()
    };
    let own = assignment.reference_source()?;
    let same = own
        .is_some_and(|own| texts(&own) == texts(solution) && own.executable == solution.executable);
    let name = assignment.operand();
    ensure!(
        same,
        "{name} already has another reference. To record a case with that one, leave out \
         --reference. To change it, edit the solution that its {MANIFEST} names and run \
         `labcheck snapshot {name} --accept`."
    );
    Ok(())
}

/// The folder's name, as far as an id can hold it.
fn id_for(folder: &Path) -> Result<String> {
    let name =
        std::path::absolute(folder)?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let words: Vec<_> = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    Ok(Some(words.join("-"))
        .filter(|id| is_plain_name(id))
        .unwrap_or_else(|| "assignment".to_owned()))
}

/// The assignment is put together elsewhere, so that a failed recording leaves nothing behind.
fn create(
    request: &Request,
    solution: Solution,
    wording: Wording,
    out: &mut dyn Write,
) -> Result<()> {
    let Request { folder, provision, recording, .. } = request;
    let (id, source) = (toml::Value::from(id_for(folder)?), toml::Value::from(solution.name));
    let word = if wording == Wording::Free { "free" } else { "fixed" };
    let manifest = format!(include_str!("starter.toml"), id = id, source = source, wording = word);
    let files = with_manifest(solution.files, &manifest);
    ensure_free(folder, &files)?;
    let draft = Scratch::new()?;
    for (name, bytes) in &files {
        draft.put(name, bytes)?;
    }
    let empty = Assignment::load(&draft.path().to_string_lossy())?;
    record::add_cases(
        &provision.add_to(&empty, draft.path(), recording.has_calls())?,
        draft.path(),
        &shell_word(&folder.to_string_lossy()),
        recording,
        out,
    )?;
    write(folder, copy::tree(draft.path(), "")?)?;
    writeln!(out, "Made {}. Its rubric is in {MANIFEST}.", visible(&folder.to_string_lossy()))?;
    Ok(())
}

fn duplicate(
    folder: &Path,
    original: &Assignment,
    solution: Option<Solution>,
    out: &mut dyn Write,
) -> Result<()> {
    if original.is_project() {
        ensure!(solution.is_none(), "a project has no reference of its own; each part has one");
        original.holds_for_each_lab(out, |part, out| {
            duplicate(&folder.join(&part.manifest.id), part, None, out).map(|()| true)
        })?;
        let mut manifest = original.manifest_over_parts();
        manifest.id = id_for(folder)?;
        return write(folder, with_manifest(Files::new(), &toml::to_string(&manifest)?));
    }
    let mut changes = format!("id = {}\n", toml::Value::from(id_for(folder)?));
    let mut files = original.standalone_files()?;
    files.extend(copy::samples(original)?);
    let is_replaced = solution.is_some();
    let solution = match solution {
        None => original.reference_path().as_deref().map(Solution::open).transpose()?,
        given => given,
    };
    if let Some(solution) = solution {
        changes += &format!("reference.source = {}\n", toml::Value::from(solution.name));
        files.extend(solution.files);
    }
    write(folder, with_manifest(files, &original.editable_manifest(changes)?))?;

    let copy = Assignment::load(&folder.join(MANIFEST).to_string_lossy())?;
    let name = copy.operand();
    writeln!(out, "Copied {} to {name}.", original.manifest.id)?;
    // The copy stands either way: a solution that departs from the original may need new cases first.
    if is_replaced && let Err(why) = snapshots::run(&copy, true, out) {
        writeln!(
            out,
            "warning: {}\nThe snapshots are still the original's.",
            visible(&format!("{why:#}"))
        )?;
    }
    writeln!(
        out,
        "After a change to the solution or the cases, run `labcheck snapshot {name} --accept`."
    )?;
    Ok(())
}

fn with_manifest(mut files: Files, manifest: &str) -> Files {
    files.insert(MANIFEST.to_owned(), format!("#:schema ./{SCHEMA}\n{manifest}").into_bytes());
    files.insert(SCHEMA.to_owned(), schema().into_bytes());
    files
}

fn ensure_free(folder: &Path, files: &Files) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        let is_taken = path.exists() && std::fs::read(&path).ok().as_ref() != Some(bytes);
        ensure!(!is_taken, "{} would be overwritten; choose an empty folder", path.display());
    }
    Ok(())
}

/// The manifest comes last, so that a folder that has one is whole.
fn write(folder: &Path, mut files: Files) -> Result<()> {
    ensure_free(folder, &files)?;
    let manifest = files.remove_entry(MANIFEST).context("the assignment has no manifest")?;
    files
        .into_iter()
        .chain([manifest])
        .try_for_each(|(name, bytes)| files::write(&folder.join(name), bytes))
}
