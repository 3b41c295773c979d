//! The checks that set a program's runs beside the snapshots, with no script.

mod chance;
mod in_order;
mod passage;
mod table;
mod transcript;

use std::rc::Rc;

use anyhow::Result;

use self::passage::{Passage, excerpt};
use self::transcript::Repertoire;
use super::book::{Book, Finding};
use super::session::{Record, Session};
use super::{Status, ending};
use crate::assignment::{Assignment, Case, Check, Requirement, Snapshot};
use crate::run::Ending;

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

/// The first place where a run falls short of its snapshot.
pub struct Difference {
    /// How many lines had been typed, and how far the reference's output since then was matched.
    progress: (usize, usize),
    found: String,
    finding: Finding,
}

/// One requirement, on one case.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    assignment: &'a Assignment,
    requirement: &'a Requirement,
    case: &'a Case,
    snapshot: &'a Snapshot,
    repertoire: &'a Repertoire<'a>,
}

impl Comparison<'_> {
    fn difference(&self, run: &Record) -> Option<Difference> {
        let requirement = self.requirement;
        let turns = &self.snapshot.transcript.turns;
        let typed_in: Vec<_> = (0..self.case.input.len().min(turns.len() - 1)).collect();
        let expected = Passage::split(turns, &typed_in);
        if requirement.check == Check::Files {
            return self.files(run, expected.len());
        }
        if !requirement.words.is_empty() {
            let (phrases, actual) = (requirement.words.join("\n"), Passage::split(&run.turns, &[]));
            let mismatch = in_order::phrases(&phrases, &actual[0].text)?;
            return Some(describe(mismatch, expected.len() - 1, &phrases, actual.first()));
        }
        let actual = Passage::split(&run.turns, &run.typed_in);
        expected.iter().enumerate().find_map(|(typed, expected)| {
            let expected = &expected.only_lines_with(requirement.lines_with.as_deref());
            let text = actual.get(typed).map_or("", |passage| &passage.text);
            let mismatch = match requirement.check {
                Check::Exact => transcript::exact(expected, text),
                Check::Words => in_order::words(expected, text),
                Check::Numbers => in_order::numbers(expected, text, requirement.tolerance),
                Check::Table => table::rows(expected, text, requirement.tolerance),
                _ => transcript::forgiving(
                    expected,
                    text,
                    requirement.symbols,
                    Some(self.repertoire),
                ),
            };
            Some(describe(mismatch?, typed, expected, actual.get(typed)))
        })
    }

    fn files(&self, run: &Record, passages: usize) -> Option<Difference> {
        let files = self.snapshot.transcript.files.iter();
        files.zip(passages..).find_map(|((name, expected), stage)| {
            let Some(actual) = run.files.get(name) else {
                let finding = Finding::new(format!("The program did not write the file {name}."));
                return Some(Difference { progress: (stage, 0), found: String::new(), finding });
            };
            let mismatch = transcript::forgiving(expected, actual, self.requirement.symbols, None)?;
            let finding = Finding {
                expected: Some(excerpt(expected, mismatch.expected_at)),
                appeared: Some(
                    mismatch.actual_at.map(|at| excerpt(actual, at)).unwrap_or_default(),
                ),
                ..Finding::new(format!("The file {name} is not as expected. {}", mismatch.message))
            };
            let progress = (stage, mismatch.expected_at + 1);
            Some(Difference { progress, found: mismatch.found, finding })
        })
    }

    fn verdict(&self, session: &mut Session<'_>, run: &Rc<Record>) -> Result<(Status, Finding)> {
        let Some(difference) = self.difference(run) else {
            return Ok((Status::Pass, Finding::default()));
        };
        let mut finding = Finding { run: Some(run.clone()), ..difference.finding.clone() };
        if ending::is_abrupt(&run.ending) && difference.progress.0 >= run.typed_in.len() {
            return Ok((Status::Skipped, Finding::new("The program did not get far enough.")));
        }
        Ok(match chance::doubt(self, session, run, &difference)? {
            Some(doubt) => {
                finding.message = format!("{} {doubt}", finding.message);
                (Status::Review, finding)
            }
            None => (Status::Fail, finding),
        })
    }
}

fn describe(
    mismatch: Mismatch,
    typed: usize,
    expected: &str,
    actual: Option<&Passage>,
) -> Difference {
    let mut finding = Finding::new(mismatch.message);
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
    Difference { progress: (typed, mismatch.expected_at), found: mismatch.found, finding }
}

pub fn judge(assignment: &Assignment, session: &mut Session<'_>, book: &mut Book) -> Result<()> {
    let repertoire = Repertoire::of(assignment);
    let mut rubric = book.rubric.clone();
    rubric.retain(|requirement| requirement.check.compares());
    // A script knows its way through a program, where a case only knows the reference's.
    let scripted = session.first.is_some();
    let wants_endings = !scripted && !book.ids(|check| check == Check::Finishes).is_empty();
    for case in &assignment.manifest.cases {
        let Some(snapshot) = assignment.snapshots.get(&case.name) else { continue };
        let here: Vec<_> = rubric.iter().filter(|requirement| requirement.uses(case)).collect();
        if here.is_empty() && !wants_endings {
            continue;
        }
        let run = session.case(case)?;
        for requirement in here {
            // The first failure stands, and telling it from chance takes many runs.
            if !book.is_failed(&requirement.id) {
                let comparison =
                    Comparison { assignment, requirement, case, snapshot, repertoire: &repertoire };
                let (status, finding) = comparison.verdict(session, &run)?;
                book.enter(&requirement.id, status, finding);
            }
        }
        if wants_endings {
            let requirement = &Requirement::new("", "", 0.0, Check::Transcript);
            let whole =
                Comparison { assignment, requirement, case, snapshot, repertoire: &repertoire };
            judge_ending(&whole, session, &run, book);
        }
    }
    Ok(())
}

/// The lines that end the reference's game need not end one whose dice fell another way.
fn judge_ending(
    whole: &Comparison<'_>,
    session: &mut Session<'_>,
    run: &Rc<Record>,
    book: &mut Book,
) {
    let unsure = run.ending == Ending::Waiting
        && whole.snapshot.random_from().is_some()
        && whole.difference(run).is_some();
    if unsure {
        let message = "The program wanted more input than the case has, perhaps only because its \
                       random numbers led to a longer game.";
        let finding = Finding { run: Some(run.clone()), ..Finding::new(message) };
        book.enter_all(|check| check == Check::Finishes, Status::Review, &finding);
    } else {
        session.count(run);
    }
}
