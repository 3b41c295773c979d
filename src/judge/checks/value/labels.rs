//! The words beside a number. Right numbers under each other's labels raise a question.

use itertools::Itertools;

use super::{Numbers, Value};
use crate::assignment::marked::{JUDGED_SLOT, SLOT};
use crate::judge::checks::slip::{Ask, Kind, Slip, quoted};
use crate::judge::read::{Figure, Reading, Said};
use crate::judge::text::columns::heading;
use crate::judge::text::sense::{Sense, straightness};

/// The words before a figure and those after it. A figure alone in its line has all of that line.
fn around<'s>(said: &'s Said, figure: &Figure) -> [&'s str; 2] {
    let (line, span) = (&said.lines[figure.line].span, &figure.number.span);
    let others = said
        .figures
        .iter()
        .filter(|other| other.line == figure.line && other.number.span != *span)
        .map(|other| &other.number.span)
        .collect_vec();
    let start = others
        .iter()
        .map(|other| other.end)
        .filter(|end| *end <= span.start)
        .max()
        .unwrap_or(line.start);
    let end = others
        .iter()
        .map(|other| other.start)
        .filter(|start| *start >= span.end)
        .min()
        .unwrap_or(line.end);
    let whole = &said.text()[line.clone()];
    match (others.is_empty(), figure.line.checked_sub(1)) {
        (true, Some(above)) if !whole.contains(char::is_alphabetic) => {
            [&said.text()[said.lines[above].span.clone()]; 2]
        }
        (true, _) => [whole; 2],
        _ => [&said.text()[start..span.start], &said.text()[span.end..end]],
    }
}

/// The same, or in a table the heading of its column.
fn labels(said: &Said, figure: &Figure) -> [String; 2] {
    let text = |line: usize| &said.text()[said.lines[line].span.clone()];
    let row = said.figures.iter().filter(|other| other.line == figure.line).collect_vec();
    let index = row.iter().position(|other| std::ptr::eq(*other, figure)).unwrap_or(0);
    let above = (0..figure.line).map(text).rfind(|line| line.contains(char::is_alphabetic));
    let heading = above
        .filter(|_| row.len() > 1 && !text(figure.line).contains(char::is_alphabetic))
        .and_then(|above| heading(above, row.len(), index));
    heading.map_or_else(
        || around(said, figure).map(String::from),
        |heading| [heading.clone(), heading],
    )
}

fn label(value: &Value) -> &str {
    let pattern = value.heading.as_ref().unwrap_or(&value.pattern);
    let (before, after) = pattern.split_once(JUDGED_SLOT).unwrap_or_default();
    let before = before.rsplit(SLOT).next().unwrap_or_default();
    match pattern.contains(SLOT) {
        false => pattern,
        true if pattern.starts_with(char::is_alphabetic)
            && before.contains(char::is_alphabetic) =>
        {
            before
        }
        true => after.split(SLOT).next().unwrap_or_default(),
    }
}

pub fn shares_a_word(value: &Value, said: &Said, figure: &Figure) -> bool {
    let [own, theirs] = [label(value), &labels(said, figure)[0]].map(|text| Sense::of([text], &[]));
    straightness([&own, &Sense::default()], [&theirs, &Sense::default()]) > 0.0
}

/// Each slip with the index of its value.
pub fn crossed(values: &[Numbers<'_>], readings: &[Reading<'_>]) -> Vec<(usize, Slip)> {
    let shown = values.iter().enumerate().filter_map(|(index, numbers)| {
        let (reading, reply, line, figure) = numbers.example()?;
        let words = labels(readings[reading].said(reply)?, figure);
        let senses = (
            Sense::of([label(numbers.value)], &[]),
            words.each_ref().map(|text| Sense::of([text.as_str()], &[])),
        );
        Some((index, (reading, reply, line, figure), words, senses))
    });
    let mut slips: Vec<(usize, Slip)> = Vec::new();
    let shown = shown.collect_vec();
    for [a, b] in shown.iter().array_combinations().filter(|[a, b]| a.2 != b.2) {
        // Only values that are shown together can change labels.
        let replies =
            |index: usize| values[index].sightings.iter().map(|seen| (seen.reading, seen.reply));
        if !replies(a.0).eq(replies(b.0)) {
            continue;
        }
        let own = Sense::as_rivals([a.3.0.clone(), b.3.0.clone()]);
        // Labels may stand before their numbers or after them, so both readings count.
        let sides = [0, 1].map(|side| straightness(own.each_ref(), [&a.3.1[side], &b.3.1[side]]));
        let side = usize::from(sides[1] < sides[0]);
        // Where a line ends in a number, the labels are hardly those that follow.
        let (reading, reply, _, figure) = a.1;
        let wording =
            readings[reading].said(reply).map_or("", |said| &said.lines[figure.line].wording);
        let is_plain = sides[0] < 0.0
            || wording.chars().rfind(|c| c.is_alphabetic() || *c == '#') != Some('#');

        let a = if straightness(own.each_ref(), [&a.3.1[side], &Sense::default()]) < 0.0 {
            a
        } else {
            b
        };
        if sides[0] + sides[1] < -0.8 && is_plain && slips.iter().all(|(index, _)| *index != a.0) {
            let (reading, reply, line, figure) = a.1;
            let words = |text: &str| {
                quoted(
                    &text.replace(|c: char| !c.is_alphabetic(), " ").split_whitespace().join(" "),
                )
            };
            let (own, theirs) = (words(label(values[a.0].value)), words(&a.2[side]));
            let slip = Slip::new(
                readings,
                reading,
                (reply, line),
                Kind::Crossed,
                format!("The value of {own} stands under the label {theirs}."),
            );
            let question = Ask::general(format!("to label the value of {own} as {theirs}"));
            slips.push((
                a.0,
                Slip { place: Some(figure.number.span.start), question, share: 1.0, ..slip },
            ));
        }
    }
    slips
}
