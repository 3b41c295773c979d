//! The rule of evidence: each finding says what it rests on, and only evidence costs a point.

use std::collections::BTreeMap;
use std::rc::Rc;

use itertools::Itertools;

use super::runs::Run;
use super::text::screen;
use super::{Question, Status, Verdict, hundredths};
use crate::assignment::{Check, Requirement};
use crate::text::clip;

const LONGEST_MESSAGE: usize = 8000;
const MOST_NOTES: usize = 20;
/// With more questions than this on one requirement, it is quicker to mark it by hand.
const MOST_QUESTIONS: usize = 8;
const CUT_OFF: &str = "Earlier runs had met a limit, so labcheck did not wait for this one to end.";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Basis {
    /// The rule held.
    #[default]
    Met,
    /// A failure kept it from being tried: that of one of these requirements, or else of `builds` or
    /// `finishes`.
    Blocked(Vec<String>),
    /// A reading of the student's words, a guessed dialogue, odd input, draws that may be used in
    /// another way, a source that did not parse, or something that labcheck did itself.
    Doubt(Option<Asked>),
    /// A run or a place in the source that a careful assistant would accept without discussion.
    Evidence,
}

/// A doubt as one sentence, which `right` or `wrong` settles.
#[derive(Clone, Debug, PartialEq)]
pub struct Asked {
    id: String,
    text: String,
}

impl Asked {
    /// `about` reads on from "Is it right or wrong". Programs share the question if they share `scope`.
    pub fn new(about: &str, scope: &str) -> Self {
        // The letter keeps a spreadsheet from taking the id for a number.
        let id =
            format!("q{}", &blake3::hash(format!("{about}\0{scope}").as_bytes()).to_hex()[..10]);
        Self { id, text: format!("Is it right or wrong {about}?") }
    }
}

#[derive(Clone, Default)]
pub struct Finding {
    pub basis: Basis,
    pub message: String,
    pub expected: Option<String>,
    pub appeared: Option<String>,
    pub run: Option<Rc<Run>>,
    /// A turn of that run, and a byte in its output, both from 0.
    pub turn: Option<usize>,
    pub at: Option<usize>,
    /// The share of the points that a failure still earns.
    pub credit: f64,
}

impl Finding {
    pub fn new(basis: Basis, message: impl Into<String>) -> Self {
        Self { basis, message: message.into(), ..Self::default() }
    }

    pub fn doubt(message: impl Into<String>) -> Self {
        Self::new(Basis::Doubt(None), message)
    }

    pub fn blocked(message: impl Into<String>) -> Self {
        Self::new(Basis::Blocked(Vec::new()), message)
    }

    /// Whether it rests on the end of a run that labcheck cut. What came before a read still counts.
    fn is_cut_off(&self) -> bool {
        let is_at_end = |run: &Rc<Run>| self.turn.is_none_or(|turn| turn + 1 >= run.turns.len());
        self.run.as_ref().is_some_and(|run| run.cut.is_some() && is_at_end(run))
    }

    fn weight(&self) -> u8 {
        match self.basis {
            Basis::Met => 0,
            // It is left for review only if no full run missed it too.
            _ if self.is_cut_off() => 1,
            Basis::Blocked(_) => 2,
            Basis::Doubt(_) => 3,
            Basis::Evidence => 4,
        }
    }

    fn asked(&self) -> Option<&Asked> {
        match &self.basis {
            Basis::Doubt(asked) => asked.as_ref(),
            _ => None,
        }
    }

    /// Its place, as a report gives it.
    fn question(&self, asked: Option<&Asked>) -> Question {
        let short = |text: &String| clip(text, LONGEST_MESSAGE);
        let line = |run: &Rc<Run>| Some(screen::line_of(&run.turns, self.turn?, self.at));
        Question {
            id: asked.map(|asked| asked.id.clone()).unwrap_or_default(),
            text: asked.map(|asked| short(&asked.text)).unwrap_or_default(),
            fault: short(&self.message),
            credit: self.credit.clamp(0.0, 1.0),
            expected: self.expected.as_ref().map(short),
            appeared: self.appeared.as_ref().map(short),
            case: self.run.as_ref().map(|run| run.request.name.clone()),
            line: self.run.as_ref().and_then(line),
        }
    }
}

pub struct Findings {
    pub rubric: Vec<Requirement>,
    /// For each requirement: the first finding of the greatest weight, and any other questions.
    findings: BTreeMap<String, Vec<Finding>>,
    notes: BTreeMap<String, Vec<String>>,
}

impl Findings {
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

    pub fn add(&mut self, id: &str, mut finding: Finding) {
        if finding.basis != Basis::Met && finding.is_cut_off() {
            finding = Finding { run: finding.run, ..Finding::doubt(CUT_OFF) };
        }
        let held = self.findings.entry(id.to_owned()).or_default();
        held.retain(|other| other.weight() >= finding.weight());
        let is_another_doubt = |other: &Finding| {
            other.weight() == finding.weight() && other.asked() != finding.asked()
        };
        if held.len() <= MOST_QUESTIONS && held.iter().all(is_another_doubt) {
            held.push(finding);
        }
    }

    pub fn add_all(&mut self, wanted: impl Fn(Check) -> bool, finding: &Finding) {
        for id in self.ids(wanted) {
            self.add(&id, finding.clone());
        }
    }

    /// Settles the wanted requirements that have no finding.
    pub fn fill(&mut self, wanted: impl Fn(Check) -> bool, finding: &Finding) {
        for id in self.ids(wanted) {
            if !self.findings.contains_key(&id) {
                self.add(&id, finding.clone());
            }
        }
    }

    /// A run broke off after the sandbox had refused it `what`. Checks weigh many runs together, so
    /// whatever the runs did not meet may follow from that.
    pub fn doubt_after_refusal(&mut self, what: &str) {
        for id in self.ids(Check::needs_runs) {
            let held = self.findings.entry(id).or_default();
            let first = held.first().cloned().unwrap_or_else(|| Finding::doubt(""));
            if first.basis != Basis::Met {
                let message = format!(
                    "The program broke off after labcheck's sandbox had refused it {what}, so this \
                     may be no fault of its own. {}",
                    first.message
                );
                *held = vec![Finding { basis: Basis::Doubt(None), message, ..first }];
            }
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
        self.findings.get(id).is_some_and(|held| held[0].basis == Basis::Evidence)
    }

    pub fn has_failed(&self, wanted: impl Fn(Check) -> bool) -> bool {
        self.ids(wanted).iter().any(|id| self.is_failed(id))
    }

    /// The verdicts in the rubric's order, and the runs that they point to.
    pub fn close(self, has_source: bool) -> (Vec<Verdict>, Vec<Rc<Run>>) {
        let verdicts = self.rubric.iter().map(|requirement| self.verdict(requirement, has_source));
        let findings =
            self.rubric.iter().filter_map(|requirement| self.findings.get(&requirement.id));
        (verdicts.collect(), findings.flatten().filter_map(|finding| finding.run.clone()).collect())
    }

    fn verdict(&self, requirement: &Requirement, has_source: bool) -> Verdict {
        let Requirement { id, rule, points, check, .. } = requirement;
        let sourceless = check.reads_source() && !has_source;
        let all = match self.findings.get(id) {
            _ if *check == Check::Manual => &[Finding::default()][..],
            _ if sourceless => {
                &[Finding::blocked("This is judged from the source; none was given.")]
            }
            Some(all) => all,
            None => &[Finding::doubt("labcheck found nothing to judge this by.")],
        };
        let mut shown = all[0].question(None);
        let (status, share) = match &all[0].basis {
            _ if *check == Check::Manual => (Status::Manual, 0.0),
            _ if sourceless => (Status::Skipped, 0.0),
            Basis::Met => (Status::Pass, 1.0),
            Basis::Evidence => (Status::Fail, shown.credit),
            Basis::Doubt(_) => (Status::Review, 0.0),
            // Points are lost only to a failure that is in the way, and that the report names.
            Basis::Blocked(by) => {
                let usual = self.ids(|check| matches!(check, Check::Builds | Check::Finishes));
                match by.iter().chain(&usual).find(|blocker| self.is_failed(blocker)) {
                    Some(blocker) => {
                        shown.fault += &format!(" See `{blocker}`.");
                        (Status::Skipped, 0.0)
                    }
                    None => (Status::Review, 0.0),
                }
            }
        };
        // Answers can settle it only if every doubt is a question.
        let questions = all.iter().map(|finding| Some(finding.question(Some(finding.asked()?))));
        let questions: Option<Vec<_>> = questions.collect();
        Verdict {
            id: id.clone(),
            status,
            points: hundredths(points * share),
            max_points: *points,
            message: shown.fault,
            rule: rule.clone(),
            open: sourceless || matches!(status, Status::Review | Status::Manual),
            notes: self.notes.get(id).into_iter().flatten().cloned().collect_vec(),
            expected: shown.expected,
            appeared: shown.appeared,
            case: shown.case,
            line: shown.line,
            questions: questions.filter(|all| all.len() <= MOST_QUESTIONS).unwrap_or_default(),
        }
    }
}
