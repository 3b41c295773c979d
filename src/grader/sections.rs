//! Joins the reports on a project's parts into one.

use anyhow::Result;
use itertools::Itertools;

use super::placing::{Choice, Doubt, Placed};
use super::{Grader, NO_PROGRAM, ProgramGrader};
use crate::assignment::in_part;
use crate::judge::{Question, Report, Section, Status, Verdict};

pub struct PartReport {
    pub report: Report,
    /// As in a section.
    pub chosen: String,
}

impl PartReport {
    /// Where no deadline has a say.
    pub(super) fn of_last(lab: &ProgramGrader, placed: &Placed) -> Result<Self> {
        let (mut report, chosen) = match placed.programs.last() {
            Some(choice) => (lab.grade(&choice.work)?, choice.sentence()),
            None => (lab.absent(NO_PROGRAM), NO_PROGRAM.to_owned()),
        };
        placed.leave_open(&mut report);
        Ok(Self { report, chosen })
    }
}

impl Placed {
    /// Leaves to the instructor those points of this part's `report` that hang on its doubt.
    pub fn leave_open(&self, report: &mut Report) {
        match (&self.doubt, self.programs.last()) {
            (Some(Doubt::Whether), Some(choice)) => ask_whether(choice, report),
            (Some(Doubt::Stray(what)), _) => {
                let doubt = format!("The work for this part may be in {what}.");
                let is_lost = |own: &&mut Verdict| !own.open && own.points < own.max_points;
                report.requirements.iter_mut().filter(is_lost).for_each(|own| reopen(own, &doubt));
            }
            _ => {}
        }
        report.total();
    }
}

/// What the program fails is lost either way. What it earns waits for one answer.
fn ask_whether(choice: &Choice, report: &mut Report) {
    let Choice { name, work, .. } = choice;
    let part = &report.assignment;
    let doubt =
        format!("{name} may be meant as {part}, but looks more like a second try at another part.");
    let question = Question {
        id: format!("q{:.10}", work.fingerprint()),
        text: format!("Is it right or wrong to count {name} as {part}?"),
        fault: doubt.clone(),
        credit: 0.0,
        expected: None,
        appeared: None,
        case: None,
        line: None,
    };
    for verdict in &mut report.requirements {
        if verdict.status == Status::Pass {
            reopen(verdict, &doubt);
            verdict.questions.push(question.clone());
        } else if !verdict.questions.is_empty() {
            verdict.questions.push(question.clone());
        } else if verdict.points > 0.0 || verdict.status == Status::Manual {
            // `right` would give it all its points.
            reopen(verdict, &doubt);
        }
    }
}

fn reopen(verdict: &mut Verdict, doubt: &str) {
    let own = std::mem::replace(&mut verdict.message, doubt.to_owned());
    if verdict.status == Status::Fail {
        verdict.notes.insert(0, own);
    }
    (verdict.status, verdict.points, verdict.open) = (Status::Review, 0.0, true);
}

impl Grader<'_> {
    /// A project's report, from one for each of its parts.
    pub fn join(&self, parts: Vec<PartReport>) -> Report {
        let manifest = &self.assignment.manifest;
        let mut whole = Report::blank(&manifest.id, &manifest.title, self.toolchains.confinement());
        let toolchains = parts.iter().map(|part| &part.report.toolchain);
        whole.toolchain = toolchains.filter(|name| !name.is_empty()).unique().join(", ");
        for PartReport { mut report, chosen } in parts {
            name_after_part(&mut report);
            whole.requirements.extend(report.requirements);
            whole.warnings.extend(report.warnings);
            whole.runs.extend(report.runs);
            whole.files.extend(report.files);
            whole.runs_made += report.runs_made;
            let (id, title) = (report.assignment, report.title);
            whole.parts.push(Section { id, title, chosen, ..Section::default() });
        }
        whole.total();
        whole
    }
}

fn name_after_part(report: &mut Report) {
    let mut names: Vec<&mut String> = report.files.iter_mut().collect();
    // A warning begins with its file's name.
    names.extend(&mut report.warnings);
    names.extend(report.runs.iter_mut().map(|run| &mut run.name));
    for Verdict { id, case, questions, .. } in &mut report.requirements {
        names.extend([id].into_iter().chain(case));
        for Question { id, case, .. } in questions {
            names.extend([id].into_iter().chain(case));
        }
    }
    for name in names {
        *name = in_part(&report.assignment, name);
    }
}
