//! Runs that do not end where the solution's do.

use itertools::Itertools;

use super::slip::{Ask, Kind, Slip, quoted};
use crate::judge::read::{Flow, Reading};
use crate::judge::text::ending::explanation;
use crate::judge::text::numbers::numbers;
use crate::limits::Limits;
use crate::run::{Ending, Limit, Turn};

/// The errors with which a program turns input down.
const REFUSALS: [&str; 7] = [
    "ValueError",
    "AssertionError",
    "InputMismatch",
    "NumberFormat",
    "IllegalArgument",
    "DateTime",
    "invalid_argument",
];

/// `is_required` says that a rule is about how many lines are read, so that fewer runs show a fault.
pub fn slips(readings: &[Reading<'_>], limits: &Limits, is_required: bool) -> Vec<Slip> {
    let safe = readings.iter().filter(|reading| reading.is_safe()).collect_vec();
    let followed = safe.iter().filter(|reading| reading.flow == Flow::Followed).count();
    // Unless labcheck is seen to know its way through the program, it may be the one that strays.
    let knows_its_way = followed > 0 && followed * 3 >= safe.len();
    let slip = |(index, reading): (usize, &Reading<'_>)| {
        let (reply, count) = (reading.last(), reading.example.input().count());
        let said = reading.said(reply)?;
        let last_line = said.lines.last().map(|line| line.span.start);
        let prompt = last_line.map_or("without a word".to_owned(), |at| {
            format!("after {}", quoted(&said.line_at(at)))
        });
        let (kind, message, about) = match (reading.flow, &reading.run.ending) {
            (Flow::Followed, _) => return None,
            (Flow::EndedEarly, _) => (
                Kind::Flow,
                format!(
                    "The program ends before it has read typed line {} of {count}, and the solution reads on.",
                    reply + 1
                ),
                "to stop reading before the solution does".to_owned(),
            ),
            (Flow::AsksMore, _) => (
                Kind::Flow,
                format!(
                    "The program waits for more input {prompt}, and the solution has ended by then."
                ),
                "to wait for more input when the solution has ended".to_owned(),
            ),
            (Flow::BrokeOff, Ending::Stopped) => (
                Kind::BrokeOff,
                explanation(&Ending::Limit(Limit::Output), limits),
                "to flood the screen on this input".to_owned(),
            ),
            (Flow::BrokeOff, ending) => (
                Kind::BrokeOff,
                explanation(ending, limits),
                "to break off on this input".to_owned(),
            ),
        };
        let typed_a_word =
            reading.example.input().take(reply).any(|line| numbers(line).next().is_none());
        // The last answer that was labcheck's own, and more than Enter.
        let is_own = |(at, turn): &(usize, &Turn)| {
            turn.typed.as_ref().is_some_and(|typed| !typed.is_empty())
                && !reading.run.typed_in.contains(at)
        };
        let last_own = reading.run.turns.iter().enumerate().rfind(is_own).map(|(at, _)| at);
        let is_sure = match &reading.run.ending {
            _ if kind == Kind::Flow => {
                knows_its_way || (is_required && (followed >= 3 || reading.reads_nothing()))
            }
            _ if last_own.is_some()
                && (!knows_its_way || last_own > reading.run.typed_in.last().copied()) =>
            {
                false
            }
            Ending::Crashed(how) if REFUSALS.iter().any(|error| how.contains(error)) => {
                reply == 0 || (knows_its_way && reading.example.is_typed())
            }
            Ending::Crashed(_) => true,
            // A word where a number is read sends a C++ loop spinning.
            _ => knows_its_way || !typed_a_word || reply == count,
        };
        let lines = &reading.example.replies[reply].lines;
        let expected = lines
            .iter()
            .map(|line| line.text())
            .filter(|line| !line.trim().is_empty())
            .tail(6)
            .join("\n");
        Some(Slip {
            reading: index,
            at: (reply, usize::MAX),
            kind,
            message,
            expected,
            place: last_line,
            share: 0.0,
            question: Ask::particular(about).filter(|_| !is_sure),
        })
    };
    readings.iter().enumerate().filter_map(slip).collect()
}
