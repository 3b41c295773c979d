//! The `calls` check: a call returns, raises, changes and prints what the solution's does.

mod steps;
mod values;

use std::rc::Rc;

pub use steps::shows_something;

use self::steps::{Step, Told, at_first, steps};
use self::values::Likeness;
use super::{Comparison, in_order};
use crate::assignment::{Tolerance, Wording};
use crate::judge::findings::{Asked, Basis, Finding};
use crate::judge::runs::{Run, digest};
use crate::judge::text::ending::explanation;
use crate::judge::text::passage::excerpt;
use crate::run::{Ending, UNBUILT};
use crate::text::clip;

const LONGEST_SHOWN: usize = 300;

/// One way in which a call differs from the solution's.
struct Fault {
    message: String,
    expected: String,
    appeared: String,
    place: Option<(usize, usize)>,
    question: Option<&'static str>,
}

pub fn verdict(comparison: &Comparison<'_>, run: &Rc<Run>) -> Finding {
    let (wanted, given) = (steps(&comparison.snapshot.transcript.turns), steps(&run.turns));
    let call = Call { comparison, wanted: &wanted, given: &given, answers: answers(comparison) };
    let faults = (0..wanted.len()).flat_map(|at| call.faults(at, run));
    let Some(fault) = faults.min_by_key(|fault| fault.question.is_some()) else {
        return Finding::default();
    };
    let function = comparison.case.function.as_deref().unwrap_or_default();
    let basis = match fault.question {
        Some(about) => Basis::Doubt(Some(Asked::new(about, function))),
        None if comparison.snapshot.random_from().is_some() && run.ending == Ending::Exited => {
            Basis::Doubt(Some(Asked::new(
                "to differ from the solution as in this call, which may be chance",
                &digest([&**run]),
            )))
        }
        None => Basis::Evidence,
    };
    Finding {
        expected: Some(clip(&fault.expected, LONGEST_SHOWN)),
        appeared: Some(clip(&fault.appeared, LONGEST_SHOWN)),
        run: Some(run.clone()),
        turn: fault.place.map(|(turn, _)| turn),
        at: fault.place.map(|(_, at)| at),
        ..Finding::new(basis, fault.message)
    }
}

/// What the solution returns at the end of each case of this function.
fn answers(Comparison { assignment, case, .. }: &Comparison<'_>) -> Vec<String> {
    let cases = assignment
        .manifest
        .cases
        .iter()
        .filter(|other| other.call.is_some() && other.function == case.function);
    let runs = cases
        .filter_map(|case| assignment.snapshots.get(&case.name))
        .map(|made| steps(&made.transcript.turns));
    runs.filter_map(|steps| {
        Some(steps.last()?.result().filter(|told| told.verb == "returns")?.value.clone())
    })
    .collect()
}

struct Call<'a> {
    comparison: &'a Comparison<'a>,
    wanted: &'a [Step],
    given: &'a [Step],
    answers: Vec<String>,
}

impl Call<'_> {
    fn faults(&self, at: usize, run: &Run) -> Vec<Fault> {
        let (wanted, given) = (&self.wanted[at], self.given.get(at));
        let has_broken_off = run.ending != Ending::Exited && at + 1 >= self.given.len();
        let Some(given) = given.filter(|_| !has_broken_off) else {
            return vec![self.breakdown(wanted, run)];
        };
        let result = self.result(wanted, given, at + 1 == self.wanted.len());
        let variables = wanted
            .told
            .iter()
            .filter(|told| !told.name.is_empty())
            .filter_map(|told| self.variable(told, given));
        result.into_iter().chain(variables).chain(self.printed(wanted, given)).collect()
    }

    fn breakdown(&self, step: &Step, run: &Run) -> Fault {
        let call = self.comparison.case.code();
        let (message, appeared) = match &run.ending {
            Ending::Crashed(how) if how.starts_with(UNBUILT) => (
                format!(
                    "`{call}` cannot be called: {}. Look at the function's name, its parameters and its type.",
                    &how[UNBUILT.len()..]
                ),
                "no call could be made",
            ),
            Ending::Exited => {
                (format!("The program ended in the middle of `{call}`."), "it ends the program")
            }
            ending => (
                format!(
                    "In `{}`: {}",
                    step.code,
                    explanation(ending, &self.comparison.assignment.manifest.limits)
                ),
                "it does not return",
            ),
        };
        let last = self.wanted.last().filter(|_| self.given.is_empty()).unwrap_or(step);
        let expected = last.result().map_or("returns".to_owned(), Told::in_words);
        Fault { message, expected, appeared: appeared.to_owned(), place: None, question: None }
    }

    /// `None` if they are the same; else any question that would settle it.
    fn differ(&self, wanted: &Told, given: &Told) -> Option<Option<&'static str>> {
        let is_yes_or_no = self
            .answers
            .iter()
            .all(|answer| ["0", "1", "true", "false", "True", "False"].contains(&&**answer));
        match values::compare(
            &wanted.value,
            &given.value,
            self.comparison.requirement.tolerance(),
            is_yes_or_no && wanted.name.is_empty(),
        ) {
            Likeness::Same => None,
            Likeness::Doubtful(about) => Some(Some(about)),
            Likeness::Other => Some(None),
        }
    }

    fn result(&self, step: &Step, given: &Step, is_last: bool) -> Option<Fault> {
        // A function that never gives anything but `None` is called for what it does.
        let is_an_answer = |told: &&Told| {
            !told.is_opaque()
                && (!told.is_none()
                    || (is_last && self.answers.iter().any(|answer| answer != "None")))
        };
        let (wanted, got) = (step.result().filter(is_an_answer), given.result());
        let question = match (wanted, got) {
            (None, got) => got.filter(|got| got.verb == "raises").map(|_| None)?,
            (Some(wanted), Some(got)) if wanted.verb != got.verb => None,
            (Some(wanted), Some(got)) if wanted.verb == "raises" => {
                got.kinds().all(|kind| Some(kind) != wanted.kinds().next()).then_some(None)?
            }
            (Some(wanted), Some(got)) => self.differ(wanted, got)?,
            (Some(_), None) => None,
        };
        let expected = wanted.map_or("raises nothing".to_owned(), Told::in_words);
        let appeared = got.map_or("returns nothing".to_owned(), Told::in_words);
        let mut message = format!(
            "`{}` {}, where the solution {}.",
            step.code,
            clip(&appeared, 80),
            clip(&expected, 80)
        );
        if got.is_none_or(Told::is_none)
            && wanted.is_some_and(|wanted| given.printed.contains(wanted.value.trim_matches('"')))
        {
            message += " It prints the value, and must return it.";
        }
        Some(Fault {
            message,
            expected,
            appeared,
            place: Some(got.map_or(given.place, |got| got.place)),
            question,
        })
    }

    fn variable(&self, wanted: &Told, given: &Step) -> Option<Fault> {
        let got = given
            .told
            .iter()
            .find(|told| (&told.name, &told.verb) == (&wanted.name, &wanted.verb))?;
        let question =
            self.differ(wanted, got).filter(|_| !wanted.is_opaque() && !got.is_opaque())?;
        let is_kept = wanted.verb == "ends as"
            && at_first(self.wanted, &wanted.name).is_some_and(|first| first.value == wanted.value);
        let question = question
            .or(is_kept.then_some("to change an argument that the solution leaves as it is"));
        // A solution that sorts a list to find its median need not mean to.
        let has_result = self
            .wanted
            .last()
            .and_then(Step::result)
            .is_some_and(|told| told.verb == "returns" && !told.is_none());
        let is_untouched = wanted.verb == "ends as"
            && at_first(self.given, &got.name).is_some_and(|first| first.value == got.value);
        let question = question.or((has_result && is_untouched).then_some("to give the right result and leave its argument as it is, where the solution changes it"));
        let (expected, appeared) = (wanted.in_words(), got.in_words());
        let message = format!(
            "After `{}`, {}. With the solution, {}.",
            given.code,
            clip(&appeared, 80),
            clip(&expected, 80)
        );
        Some(Fault { message, expected, appeared, place: Some(got.place), question })
    }

    /// Where the solution prints nothing, the program may print what it likes.
    fn printed(&self, wanted: &Step, given: &Step) -> Option<Fault> {
        let (expected, actual) =
            (Some(&wanted.printed).filter(|text| !text.trim().is_empty())?, &given.printed);
        let (mismatch, question) = self.comparison.forgiven(expected, actual)?;
        let is_free = self.comparison.assignment.manifest.wording == Wording::Free
            && actual.contains(char::is_alphabetic)
            && in_order::numbers(expected, actual, Tolerance::default()).is_none();
        Some(Fault {
            message: format!(
                "`{}` does not print what the solution's does. {}",
                wanted.code, mismatch.message
            ),
            expected: excerpt(expected, mismatch.expected_at),
            appeared: mismatch.actual_at.map(|at| excerpt(actual, at)).unwrap_or_default(),
            place: Some(given.place),
            question: question
                .or(is_free.then_some("to print other words than the solution's function")),
        })
    }
}
