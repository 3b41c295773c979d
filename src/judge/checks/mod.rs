//! The checks that set a program's runs beside the snapshots, with no script.

mod calls;
mod charge;
mod credit;
mod details;
mod evidence;
mod filters;
mod flow;
mod in_order;
pub mod learned;
mod other_draws;
mod outcome;
mod random;
pub mod slip;
mod table;
mod transcript;
mod value;

use std::rc::Rc;

use anyhow::Result;

pub use calls::shows_something;

use self::transcript::KnownLines;
use super::findings::{Asked, Basis, Finding, Findings};
use super::runs::{Run, Runs, digest};
use super::text::ending;
use super::text::passage::{Passage, excerpt};
use crate::assignment::{Assignment, Case, Check, Requirement, Snapshot};
use crate::run::{Ending, Plan};

/// The first place where one text falls short of the reference's.
struct Mismatch {
    message: String,
    /// The byte of the reference's text that was not matched.
    expected_at: usize,
    /// The byte of the program's text to point to, if any stands for it.
    actual_at: Option<usize>,
    /// What the program has in its place, to tell whether other draws change it.
    found: String,
}

/// A mismatch, and any question that keeps it from being evidence.
type Shortfall = (Mismatch, Option<&'static str>);

/// The first place where a run falls short of its snapshot.
pub struct Difference {
    /// How many lines had been typed, and how far the reference's output since then was matched.
    progress: (usize, usize),
    found: String,
    finding: Finding,
    /// Its results are right, and only its wording is off.
    is_wording: bool,
    /// An earlier slip in the wording, which stands if this turns out to be chance.
    slip: Option<Box<Difference>>,
}

/// One requirement, on one case.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    assignment: &'a Assignment,
    requirement: &'a Requirement,
    case: &'a Case,
    snapshot: &'a Snapshot,
    known_lines: &'a KnownLines<'a>,
    /// The program is, and so rounds ties up.
    is_java: bool,
}

impl Comparison<'_> {
    /// The solution's output and the program's, between the same typed lines.
    fn passages(&self, run: &Run) -> (Vec<Passage>, Vec<Passage>) {
        let turns = &self.snapshot.transcript.turns;
        // A filter may print as it reads, or when it has read everything.
        if self.case.ends_input() {
            return (vec![Passage::whole(turns)], vec![Passage::whole(&run.turns)]);
        }
        let typed_in: Vec<_> = (0..self.case.input.len().min(turns.len() - 1)).collect();
        (Passage::split(turns, &typed_in), Passage::split(&run.turns, &run.typed_in))
    }

    fn plainly(&self, expected: &str, actual: &str) -> Option<Shortfall> {
        let Requirement { check, symbols, any_order, .. } = *self.requirement;
        let mismatch = match check {
            Check::Exact => transcript::exact(expected, actual),
            Check::Words => in_order::words(expected, actual),
            Check::Numbers => in_order::numbers(expected, actual, self.requirement.tolerance()),
            Check::Table => table::rows(expected, actual, self.requirement.tolerance()),
            _ if expected == actual => None,
            _ => {
                let known_lines = (check != Check::Files).then_some((self.known_lines, self.case));
                let compare =
                    if any_order { transcript::in_any_order } else { transcript::forgiving };
                match compare(expected, actual, symbols, known_lines) {
                    None => return details::shortfall(self, expected, actual),
                    mismatch => mismatch,
                }
            }
        };
        Some((mismatch?, None))
    }

    /// How one text falls short of another, under every reading of it.
    fn forgiven(&self, expected: &str, actual: &str) -> Option<Shortfall> {
        let shortfall = self.plainly(expected, actual)?;
        if self.requirement.check == Check::Exact {
            return Some(shortfall);
        }
        if filters::with_commas_apart(expected, actual)
            .is_some_and(|[a, b]| self.plainly(&a, &b).is_none())
        {
            return None;
        }
        match filters::with_ties_as(expected, actual, self.is_java)
            .filter(|(text, _)| self.plainly(expected, text).is_none())
        {
            Some((_, true)) => None,
            Some((_, false)) => {
                Some((shortfall.0, Some("to round what may be a tie the other way")))
            }
            None => Some(shortfall),
        }
    }

    fn difference(&self, run: &Run) -> Option<Difference> {
        let requirement = self.requirement;
        let (expected, actual) = self.passages(run);
        let last = expected.len() - 1;
        if requirement.check == Check::Files {
            return self.files(run, expected.len());
        }
        if requirement.check == Check::ExitCode {
            let (wanted, code) = (self.snapshot.transcript.exit_code, run.exit_code);
            let message = format!(
                "The program ends with the exit code {code}, and the solution with {wanted}."
            );
            let finding = Finding::new(Basis::Evidence, message);
            let difference = Difference {
                progress: (last, 0),
                found: code.to_string(),
                finding,
                is_wording: false,
                slip: None,
            };
            return (code != wanted || run.ending != Ending::Exited).then_some(difference);
        }
        if !requirement.words.is_empty() {
            let (phrases, actual) = (requirement.words.join("\n"), Passage::split(&run.turns, &[]));
            let mismatch = in_order::phrases(&phrases, &actual[0].text)?;
            return Some(describe((mismatch, None), last, &phrases, actual.first()));
        }
        let differences = expected.iter().enumerate().filter_map(|(typed, expected)| {
            let expected = &expected.only_lines_with(requirement.lines_with.as_deref());
            let text = actual.get(typed).map_or("", |passage| &passage.text);
            let first = self.forgiven(expected, text)?;
            if requirement.check == Check::Table && typed < actual.len() {
                let [wanted, shown] = table::around(&first.0, expected, text);
                let mut difference = describe(first, typed, expected, actual.get(typed));
                (difference.finding.expected, difference.finding.appeared) = (wanted, shown);
                return Some(difference);
            }
            let graver = match requirement.partial_credit && typed < actual.len() {
                true => credit::beyond_wording(self, expected, text, typed < last),
                false => return Some(describe(first, typed, expected, actual.get(typed))),
            };
            let is_wording = graver.is_none();
            Some(Difference {
                is_wording,
                ..describe(graver.unwrap_or(first), typed, expected, actual.get(typed))
            })
        });
        // A wrong result comes before a slip in the wording, and that before a doubt.
        let mut lesser = Vec::new();
        for difference in differences {
            match difference.is_wording || difference.finding.basis != Basis::Evidence {
                true => lesser.push(difference),
                false => {
                    let slip = lesser
                        .into_iter()
                        .find(|earlier: &Difference| earlier.is_wording)
                        .map(Box::new);
                    return Some(Difference { slip, ..difference });
                }
            }
        }
        lesser.into_iter().min_by_key(|difference| !difference.is_wording)
    }

    fn files(&self, run: &Run, passages: usize) -> Option<Difference> {
        let files = self.snapshot.transcript.files.iter();
        files.zip(passages..).find_map(|((name, expected), stage)| {
            let Some(actual) = run.files.get(name) else {
                let finding = Finding::new(
                    Basis::Evidence,
                    format!("The program did not write the file {name}."),
                );
                return Some(Difference {
                    progress: (stage, 0),
                    found: String::new(),
                    finding,
                    is_wording: false,
                    slip: None,
                });
            };
            let (mismatch, question) = self.forgiven(expected, actual)?;
            let finding = Finding {
                expected: Some(excerpt(expected, mismatch.expected_at)),
                appeared: Some(
                    mismatch.actual_at.map(|at| excerpt(actual, at)).unwrap_or_default(),
                ),
                ..Finding::new(
                    basis(question),
                    format!("The file {name} is not as expected. {}", mismatch.message),
                )
            };
            let progress = (stage, mismatch.expected_at + 1);
            Some(Difference {
                progress,
                found: mismatch.found,
                finding,
                is_wording: false,
                slip: None,
            })
        })
    }

    /// A trace on standard error is no part of the output, though a prompt there is.
    fn least_difference(&self, runs: &mut Runs<'_>, run: &Run) -> Result<Option<Difference>> {
        let Some(difference) = self.difference(run) else { return Ok(None) };
        let minds_extras =
            matches!(self.requirement.check, Check::Transcript | Check::Exact | Check::Table);
        if minds_extras && run.ending == Ending::Exited {
            let muted = runs
                .experiment(self.case, Plan { mutes_errors: true, ..run.request.plan.clone() })?;
            return Ok(self.difference(&muted).map(|_| difference));
        }
        Ok(Some(difference))
    }

    fn verdict(
        &self,
        runs: &mut Runs<'_>,
        run: &Rc<Run>,
        difference: &Difference,
    ) -> Result<Finding> {
        let mut finding = Finding { run: Some(run.clone()), ..difference.finding.clone() };
        if ending::is_abrupt(&run.ending)
            && (difference.progress.0 >= run.typed_in.len() || self.case.ends_input())
        {
            let run = run.cut.map(|_| run.clone());
            return Ok(Finding { run, ..Finding::blocked("The program did not get far enough.") });
        }
        Ok(match other_draws::doubt(self, runs, run, difference)? {
            Some(doubt) => {
                finding.message = format!("{} {doubt}", finding.message);
                let about = "to differ from the solution as in this run, which may be chance";
                Finding {
                    basis: Basis::Doubt(Some(Asked::new(about, &digest([&**run])))),
                    ..finding
                }
            }
            None => finding,
        })
    }
}

fn basis(question: Option<&str>) -> Basis {
    question.map_or(Basis::Evidence, |about| Basis::Doubt(Some(Asked::new(about, ""))))
}

fn describe(
    (mismatch, question): Shortfall,
    typed: usize,
    expected: &str,
    actual: Option<&Passage>,
) -> Difference {
    let mut finding = Finding::new(basis(question), mismatch.message);
    finding.expected = Some(excerpt(expected, mismatch.expected_at));
    finding.appeared = Some(String::new());
    match actual {
        Some(passage) => {
            let (turn, at) = passage.place(mismatch.actual_at.unwrap_or(passage.text.len()));
            (finding.turn, finding.at) = (Some(turn), Some(at));
            if let Some(at) = mismatch.actual_at {
                finding.appeared = Some(excerpt(&passage.text, at));
            }
        }
        None => finding.message = "The program ended before it had read all the input.".to_owned(),
    }
    Difference {
        progress: (typed, mismatch.expected_at),
        found: mismatch.found,
        finding,
        is_wording: false,
        slip: None,
    }
}

pub fn judge(
    assignment: &Assignment,
    is_java: bool,
    runs: &mut Runs<'_>,
    findings: &mut Findings,
) -> Result<()> {
    let known_lines = &KnownLines::of(assignment);
    let mut rubric = findings.rubric.clone();
    rubric.retain(|requirement| requirement.check.compares());
    // A script or the model knows its way through a program, where a case only knows the reference's.
    let scripted = runs.first.is_some();
    let wants_endings = !scripted && !findings.ids(|check| check == Check::Finishes).is_empty();
    let cases = || {
        assignment
            .manifest
            .cases
            .iter()
            .filter_map(|case| Some((case, assignment.snapshots.get(&case.name)?)))
    };
    let mut tallies: Vec<_> = rubric.iter().map(|_| Tally::default()).collect();
    // Calls come first, while no fault of the whole program has cut the time that they get.
    let (calls, whole): (Vec<_>, Vec<_>) = cases().partition(|(case, _)| case.call.is_some());
    for (case, snapshot) in calls.into_iter().chain(whole) {
        let on = |requirement| Comparison {
            assignment,
            requirement,
            case,
            snapshot,
            known_lines,
            is_java,
        };
        let whole = &Requirement::new("", "", 0.0, Check::Transcript);
        let is_run = case.call.is_none()
            && (wants_endings || rubric.iter().any(|own| own.check != Check::Calls));
        let run = is_run.then(|| runs.case(case)).transpose()?;
        for (requirement, tally) in
            rubric.iter().zip(&mut tallies).filter(|(own, _)| own.uses(case))
        {
            tally.take(&on(requirement), runs)?;
        }
        let Some(run) = run else { continue };
        if wants_endings {
            judge_ending(
                &Comparison {
                    assignment,
                    requirement: whole,
                    case,
                    snapshot,
                    known_lines,
                    is_java,
                },
                runs,
                &run,
                findings,
            );
        } else if ending::is_abrupt(&run.ending)
            && !assignment.manifest.requirements.iter().any(|own| own.check.is_learned())
        {
            runs.count(&run);
        }
    }
    for (requirement, Tally { found, shares, .. }) in rubric.iter().zip(tallies) {
        let credit = shares.iter().sum::<f64>() / shares.len().max(1) as f64;
        found
            .into_iter()
            .for_each(|finding| findings.add(&requirement.id, Finding { credit, ..finding }));
    }
    Ok(())
}

/// One requirement, over its cases so far.
#[derive(Default)]
struct Tally {
    /// A wrong result is first.
    found: Vec<Finding>,
    has_wrong_result: bool,
    /// What each case earns, under partial credit.
    shares: Vec<f64>,
}

impl Tally {
    fn take(&mut self, comparison: &Comparison<'_>, runs: &mut Runs<'_>) -> Result<()> {
        // The first failure stands, and telling it from chance takes many runs.
        if self.has_wrong_result && !comparison.requirement.partial_credit {
            return Ok(());
        }
        let run = runs.case(comparison.case)?;
        let (finding, is_wording) = if comparison.requirement.check == Check::Calls {
            (calls::verdict(comparison, &run), false)
        } else {
            let mut judged = (Finding::default(), false);
            let mut next = comparison.least_difference(runs, &run)?;
            while let Some(difference) = next.take() {
                let finding = comparison.verdict(runs, &run, &difference)?;
                let is_doubt = matches!(finding.basis, Basis::Doubt(_));
                judged = (finding, difference.is_wording);
                next = difference.slip.filter(|_| is_doubt).map(|slip| *slip);
            }
            if comparison.requirement.partial_credit {
                self.shares.push(credit::share(comparison, &run, &judged.0.basis, judged.1));
            }
            judged
        };
        let is_wrong_result = finding.basis == Basis::Evidence && !is_wording && run.cut.is_none();
        self.found.insert(
            if is_wrong_result && !self.has_wrong_result { 0 } else { self.found.len() },
            finding,
        );
        self.has_wrong_result |= is_wrong_result;

        Ok(())
    }
}

/// The lines that end the reference's game need not end one whose dice fell another way.
fn judge_ending(
    whole: &Comparison<'_>,
    runs: &mut Runs<'_>,
    run: &Rc<Run>,
    findings: &mut Findings,
) {
    let unsure = run.ending == Ending::Waiting
        && whole.snapshot.random_from().is_some()
        && whole.difference(run).is_some();
    if unsure {
        let message = "The program wanted more input than the case has, perhaps only because its \
                       random numbers led to a longer game.";
        let finding = Finding { run: Some(run.clone()), ..Finding::doubt(message) };
        findings.add_all(|check| check == Check::Finishes, &finding);
    } else {
        runs.count(run);
    }
}
