//! The judge on programs that are Rust closures.

mod declared;
mod extras;
mod noise;
mod scripts;
mod sessions;

use std::collections::BTreeMap;

use anyhow::Result;

use super::{Lines, Options, Report, RunRequest, Status, Verdict, judge};
use crate::assignment::{Assignment, MANIFEST, Snapshot};
use crate::build::{Build, Outcome};
use crate::language::{Language, Source};
use crate::reference::{Dice, Draw};
use crate::run::{Confinement, Ending, Plan, Program, Reply, Transcript, Turn, Typist};

type Ran = Result<(), Ending>;

struct Terminal<'a, 'b> {
    plan: &'a Plan,
    typist: &'a mut Typist<'b>,
    dice: Dice,
    turns: Vec<Turn>,
    files: BTreeMap<String, String>,
    failure: Option<anyhow::Error>,
}

impl Terminal<'_, '_> {
    fn turn(&mut self) -> &mut Turn {
        self.turns.last_mut().unwrap()
    }

    fn say(&mut self, text: impl AsRef<str>) -> Ran {
        self.turn().output.push_str(text.as_ref());
        Ok(())
    }

    fn ask(&mut self, question: &str) -> Result<String, Ending> {
        self.say(question)?;
        match (self.typist)(&self.turns).map_err(|error| self.failure = Some(error)) {
            Ok(Reply::Line(line)) => {
                self.turn().typed = Some(line.clone());
                self.turns.push(Turn::default());
                Ok(line)
            }
            Ok(Reply::Nothing) => Err(Ending::Waiting),
            Ok(Reply::Stop) | Err(()) => Err(Ending::Stopped),
        }
    }

    /// From 0 to `sides - 1`.
    fn roll(&mut self, sides: u32) -> u32 {
        let face = self.dice.draw().below(sides);
        self.turn().draws.extend(Draw::new(face, sides));
        face
    }
}

struct Fake<F>(F);

impl<F: FnMut(&mut Terminal<'_, '_>) -> Ran> Program for Fake<F> {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let dice = match plan.draws.is_empty() {
            true => Dice::seeded(plan.start.into()),
            false => Dice::scripted(plan.draws.clone()),
        };
        let turns = vec![Turn::default()];
        let mut terminal =
            Terminal { plan, typist, dice, turns, files: BTreeMap::new(), failure: None };
        let ending = (self.0)(&mut terminal).err().unwrap_or(Ending::Exited);
        let Terminal { turns, files, failure, .. } = terminal;
        failure.map_or(Ok(Transcript { turns, ending, files, exit_code: 0, refusal: None }), Err)
    }
}

/// `checks` gives each requirement's id and check, with any further keys after commas.
fn assignment(
    checks: &[(&str, &str)],
    rest: &str,
    script: &str,
    reference: impl FnMut(&mut Terminal) -> Ran + 'static,
) -> Assignment {
    let row = |(id, check): &(&str, &str)| {
        let (check, more) = check.split_at(check.find(',').unwrap_or(check.len()));
        format!("{{ id = '{id}', rule = 'A rule.', points = 2, check = '{check}'{more} }},\n")
    };
    let rubric: String = checks.iter().map(row).collect();
    let manifest = format!(
        "version = 1\nid = 'lab'\ntitle = 'Lab'\nscript = 'rules.lua'\nrequirement = [\n{rubric}]\n{rest}"
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(MANIFEST), manifest).unwrap();
    std::fs::write(folder.path().join("rules.lua"), script).unwrap();
    let assignment = Assignment::load(folder.path().to_str().unwrap()).unwrap();
    let mut reference = Fake(reference);
    let snapshots = assignment.manifest.cases.iter().map(|case| {
        let mut typist = Lines::verbatim(&case.input);
        let made = reference
            .run(&RunRequest::of(case).plan, &mut |turns| Ok(typist.reply(turns)))
            .unwrap();
        assert_eq!(made.ending, Ending::Exited);
        (case.name.clone(), Snapshot::new(case, made, None))
    });
    assignment.with_snapshots(snapshots.collect()).unwrap()
}

fn build(outcome: Outcome, code: Option<(Language, &str)>) -> Build {
    let source = |(language, text): (Language, &str)| Source {
        name: format!("main.{}", language.extension()),
        language,
        text: text.to_owned(),
    };
    Build {
        outcome,
        sources: code.map(source).into_iter().collect(),
        notes: Vec::new(),
        warnings: Vec::new(),
        toolchain: String::new(),
    }
}

fn built(program: impl FnMut(&mut Terminal) -> Ran + 'static) -> Outcome {
    Outcome::Built(Box::new(Fake(program)))
}

fn try_grade(
    assignment: &Assignment,
    program: impl FnMut(&mut Terminal) -> Ran + 'static,
    options: &Options,
) -> Result<Report> {
    judge(assignment, build(built(program), None), options, Confinement::default())
}

fn grade(assignment: &Assignment, program: impl FnMut(&mut Terminal) -> Ran + 'static) -> Report {
    try_grade(assignment, program, &Options::default()).unwrap()
}

fn verdict<'a>(report: &'a Report, id: &str) -> &'a Verdict {
    report.requirements.iter().find(|verdict| verdict.id == id).unwrap()
}

fn statuses(report: &Report) -> Vec<Status> {
    report.requirements.iter().map(|verdict| verdict.status).collect()
}

fn silent(_: &mut Terminal<'_, '_>) -> Ran {
    Ok(())
}
