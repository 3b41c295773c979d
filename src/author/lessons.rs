//! Learning a lab from its solution, and telling the author what came of it.

use std::io::{self, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;

use super::{counted, departure, rubric};
use crate::assignment::marked::{Kind, Line};
use crate::assignment::{Assignment, Check, Example, Fact, Model};
use crate::judge::learn;
use crate::language::Source;
use crate::run::Program;
use crate::text::{clip, shell_word, visible};

const MOST_NAMED: usize = 6;

/// What there is to say once a model has been learned.
#[derive(Default)]
pub struct Lessons {
    runs_made: usize,
    never_printed: Vec<String>,
    remarks: Vec<String>,
}

/// `assignment` has fresh snapshots. It gets the model, and the rubric that follows from it.
pub fn learn(
    assignment: &Assignment,
    program: &mut dyn Program,
    sources: &[Source],
) -> Result<(Assignment, Lessons)> {
    let bar = ProgressBar::new(learn::RUNS)
        .with_style(ProgressStyle::with_template("Exploring the solution {wide_bar} {pos} runs")?);
    let mut whole = assignment.clone();
    whole.manifest.cases.retain(|case| case.call.is_none());
    let learned = learn::learn(&whole, program, sources, &|| bar.inc(1));
    bar.finish_and_clear();
    let learn::Learned { model, rubric, runs_made, never_printed } = learned?;
    // A built-in's rubric keeps its ids and points, so nothing is added to it.
    if assignment.manifest.has(Check::Learned) || departure::has_built_in_script(assignment)? {
        let mut taught = assignment.clone();
        taught.model = Some(Model { facts: rubric.iter().filter_map(Fact::of).collect(), ..model });
        return Ok((taught, Lessons { runs_made, never_printed, remarks: Vec::new() }));
    }
    let offered = assignment.model.as_ref().map(|model| model.offered.clone());
    // Without the earlier model, what the manifest has is the instructor's.
    let is_own =
        assignment.manifest.requirements.iter().any(|requirement| requirement.check.is_learned());
    let offered =
        offered.unwrap_or_else(|| is_own.then(|| (String::new(), -1.0)).into_iter().collect());
    let revision = rubric::revise(
        &assignment.manifest_text()?,
        &assignment.manifest.requirements,
        &offered,
        &rubric,
    )?;
    let mut revised = assignment.edited(revision.manifest).context("cannot write the rubric")?;
    revised.model = Some(Model { offered: revision.offered, ..model });
    Ok((revised, Lessons { runs_made, never_printed, remarks: revision.remarks }))
}

/// A line with its chosen words, and a blank for each value.
fn branch(line: &Line) -> String {
    let pieces =
        line.pieces().iter().map(|piece| if piece.kind == Kind::Value { "…" } else { &piece.text });
    pieces.collect::<String>().split_whitespace().join(" ")
}

/// The runs that print what no typed case does, each with the first such line.
fn unreached<'a>(model: &'a Model) -> Vec<(&'a Example, &'a Line)> {
    let is_drawn = |line: &Line| {
        model
            .shown_draws
            .iter()
            .any(|shown| crate::assignment::marked::template(&shown.line) == line.template())
    };
    let key = |line: &Line| {
        let words = line
            .slots()
            .filter(|slot| slot.kind == Kind::Word && !is_drawn(line))
            .map(|slot| &slot.text);
        format!("{} {}", line.template(), { words }.join(" "))
    };
    let (typed, others): (Vec<_>, Vec<_>) =
        model.examples.iter().partition(|example| example.is_typed());
    let mut known = typed
        .iter()
        .flat_map(|example| example.lines())
        .map(key)
        .collect::<std::collections::HashSet<_>>();
    let first_new = |example: &'a Example| {
        let new = example
            .lines()
            .filter(|line| branch(line).contains(char::is_alphabetic) && known.insert(key(line)))
            .collect_vec();
        Some((example, *new.first()?))
    };
    others.into_iter().filter_map(first_new).collect()
}

/// The command that records `example` as a case.
fn command(name: &str, assignment: &Assignment, example: &Example) -> String {
    let mut command = format!(
        "printf '%s\\n' {} | labcheck new {name}",
        example.input().map(shell_word).join(" ")
    );
    if example.input().next().is_none() {
        command = format!("labcheck new {name}");
    }
    if example.draws().next().is_some()
        && assignment.model.as_ref().is_some_and(|model| model.chance.is_scripted())
    {
        command += &format!(" --draws {}", example.draws().join(","));
    }
    if let Ok(case) = assignment.case(&example.case) {
        command.extend(case.files.keys().map(|file| format!(" --input-file {}", shell_word(file))));
        command.extend(
            case.output_files.iter().map(|file| format!(" --output-file {}", shell_word(file))),
        );
        command.extend(
            (!case.args.is_empty())
                .then(|| format!(" -- {}", case.args.iter().map(|arg| shell_word(arg)).join(" "))),
        );
    }
    command
}

impl Lessons {
    /// `name` is how a command names the assignment.
    pub fn tell(&self, assignment: &Assignment, name: &str, out: &mut dyn Write) -> io::Result<()> {
        let Some(model) = &assignment.model else { return Ok(()) };
        let doubtful = model.examples.iter().filter(|example| example.doubt.is_some()).count();
        let mut text = format!(
            "Ran the solution {} and kept {}: {} can cost points, and {doubtful} can only raise a question.\n",
            counted(self.runs_made, "time"),
            counted(model.examples.len(), "run"),
            model.examples.len() - doubtful,
        );
        let requirements = &assignment.manifest.requirements;
        text += &format!(
            "Rubric: {}.\n",
            requirements.iter().map(|own| format!("{} ({})", own.id, own.points)).join(", ")
        );
        if requirements.iter().any(|own| own.check == Check::Transcript)
            && !requirements.iter().any(|own| matches!(own.check, Check::Value | Check::Outcome))
        {
            text += "No result was seen to vary, so the words themselves are graded.\n";
        }
        text.extend(self.remarks.iter().map(|remark| format!("{remark}\n")));
        let unreached = unreached(model);
        for (example, line) in unreached.iter().take(MOST_NAMED) {
            text += &format!(
                "No case reaches `{}`. To add one:\n  {}\n",
                clip(&branch(line), 70),
                command(name, assignment, example)
            );
        }
        text.extend(
            unreached
                .len()
                .checked_sub(MOST_NAMED)
                .filter(|more| *more > 0)
                .map(|more| format!("... and {more} more.\n")),
        );
        for sentence in self.never_printed.iter().take(MOST_NAMED) {
            text += &format!(
                "No run printed `{}`. If it should be graded, record a case that does.\n",
                clip(sentence, 70)
            );
        }
        write!(out, "{}", visible(&text))
    }
}
