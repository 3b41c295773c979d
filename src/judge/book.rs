//! Findings as they come in, and the verdicts that they add up to.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::screen;
use super::session::Record;
use super::{Status, Verdict, hundredths};
use crate::assignment::{Check, Requirement};
use crate::text::clip;

const LONGEST_MESSAGE: usize = 8000;
const MOST_NOTES: usize = 20;

#[derive(Clone, Default)]
pub struct Finding {
    pub message: String,
    pub expected: Option<String>,
    pub appeared: Option<String>,
    pub run: Option<Rc<Record>>,
    /// A turn of that run, and a byte in its output, both from 0.
    pub turn: Option<usize>,
    pub at: Option<usize>,
    /// The share of the points that a failure still earns.
    pub credit: f64,
}

impl Finding {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

pub struct Book {
    pub rubric: Vec<Requirement>,
    findings: BTreeMap<String, (Status, Finding)>,
    notes: BTreeMap<String, Vec<String>>,
}

fn weight(status: Status) -> u8 {
    match status {
        Status::Pass | Status::Manual => 0,
        Status::Skipped => 1,
        Status::Review => 2,
        Status::Fail => 3,
    }
}

impl Book {
    pub fn new(rubric: Vec<Requirement>) -> Self {
        Self { rubric, findings: BTreeMap::new(), notes: BTreeMap::new() }
    }

    pub fn check_of(&self, id: &str) -> Option<Check> {
        self.rubric.iter().find(|requirement| requirement.id == id).map(|found| found.check)
    }

    pub fn ids(&self, wanted: impl Fn(Check) -> bool) -> Vec<String> {
        let chosen = self.rubric.iter().filter(|requirement| wanted(requirement.check));
        chosen.map(|requirement| requirement.id.clone()).collect()
    }

    /// The first finding of the greatest weight stands.
    pub fn enter(&mut self, id: &str, status: Status, finding: Finding) {
        if self.findings.get(id).is_none_or(|(held, _)| weight(*held) < weight(status)) {
            self.findings.insert(id.to_owned(), (status, finding));
        }
    }

    pub fn enter_all(&mut self, wanted: impl Fn(Check) -> bool, status: Status, finding: &Finding) {
        for id in self.ids(wanted) {
            self.enter(&id, status, finding.clone());
        }
    }

    /// Settles the wanted requirements that nothing was entered for.
    pub fn fill(&mut self, wanted: impl Fn(Check) -> bool, status: Status, message: &str) {
        for id in self.ids(wanted) {
            self.findings.entry(id).or_insert_with(|| (status, Finding::new(message)));
        }
    }

    pub fn note(&mut self, id: &str, note: &str) {
        let (notes, note) =
            (self.notes.entry(id.to_owned()).or_default(), clip(note, LONGEST_MESSAGE));
        if notes.len() < MOST_NOTES && !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn is_failed(&self, id: &str) -> bool {
        matches!(self.findings.get(id), Some((Status::Fail, _)))
    }

    pub fn has_failed(&self, wanted: impl Fn(Check) -> bool) -> bool {
        self.ids(wanted).iter().any(|id| self.is_failed(id))
    }

    /// The verdicts in the rubric's order, and the runs that they point to.
    pub fn close(mut self, has_source: bool) -> (Vec<Verdict>, Vec<Rc<Record>>) {
        let something_failed = self.has_failed(|_| true);
        let mut runs = Vec::new();
        let verdict = |Requirement { id, rule, points, check, .. }: Requirement| {
            let sourceless = check.reads_source() && !has_source;
            let (status, finding) = match self.findings.remove(&id) {
                _ if check == Check::Manual => (Status::Manual, Finding::default()),
                _ if sourceless => (
                    Status::Skipped,
                    Finding::new("This is judged from the source; none was given."),
                ),
                // Points are lost only to a failure that the report names.
                Some((Status::Skipped, finding)) if !something_failed => (Status::Review, finding),
                Some(entry) => entry,
                None => (Status::Review, Finding::new("labcheck found nothing to judge this by.")),
            };
            let share = match status {
                Status::Pass => 1.0,
                Status::Fail => finding.credit.clamp(0.0, 1.0),
                _ => 0.0,
            };
            let line =
                |run: &Rc<Record>| Some(screen::line_of(&run.turns, finding.turn?, finding.at));
            let short = |text: &String| clip(text, LONGEST_MESSAGE);
            runs.extend(finding.run.clone());
            Verdict {
                notes: self.notes.remove(&id).unwrap_or_default(),
                id,
                status,
                points: hundredths(points * share),
                max_points: points,
                message: short(&finding.message),
                rule,
                open: sourceless || matches!(status, Status::Review | Status::Manual),
                expected: finding.expected.as_ref().map(short),
                appeared: finding.appeared.as_ref().map(short),
                case: finding.run.as_ref().map(|run| run.order.name.clone()),
                line: finding.run.as_ref().and_then(line),
            }
        };
        let verdicts = self.rubric.into_iter().map(verdict).collect();
        (verdicts, runs)
    }
}
