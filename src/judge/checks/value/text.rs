//! One value that is text made from the input, or a drawing.

use std::collections::HashSet;

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::{Sighting, Value, numbers_in};
use crate::assignment::marked::{Line, is_drawn};
use crate::judge::checks::slip::{Ask, Judged, Kind, Slip, quoted};
use crate::judge::read::{Reading, Said};
use crate::judge::text::words::{find_phrase, words};

type Seen<'r> = Sighting<'r, &'r str>;

pub fn of_slot(text: &str) -> Vec<&str> {
    Vec::from_iter(numbers_in(text).is_none().then_some(text))
}

fn tidy(text: &str) -> String {
    text.nfc().collect::<String>().split_whitespace().join(" ")
}

fn lines(said: &Said) -> impl Iterator<Item = (usize, &str)> {
    said.lines.iter().map(|line| (line.span.start, &said.text()[line.span.clone()]))
}

/// The start of the first line that holds `wanted`, and what stands before it there.
fn find(said: &Said, wanted: &str, fold: fn(&str) -> String) -> Option<(usize, String)> {
    let wanted = fold(&tidy(wanted));
    lines(said).find_map(|(start, line)| {
        let line = fold(&tidy(line));
        // A bar is not in a longer bar.
        let is_whole = |at: &usize| {
            !is_drawn(&wanted)
                || !(line[..*at].ends_with(&wanted[..1])
                    || line[at + wanted.len()..].starts_with(&wanted[..1]))
        };
        let at = if is_drawn(&wanted) && wanted.is_ascii() {
            line.match_indices(&wanted).map(|(at, _)| at).find(is_whole)
        } else {
            find_phrase(&line, &wanted)
        }?;
        Some((start, line[..at].to_lowercase().replace(char::is_numeric, "")))
    })
}

/// Without the margin that all of its rows share.
fn picture<'t>(rows: impl Iterator<Item = &'t str> + Clone) -> Vec<&'t str> {
    let margin =
        rows.clone().map(|row| row.len() - row.trim_start_matches(' ').len()).min().unwrap_or(0);
    rows.map(|row| row[margin..].trim_end()).collect()
}

fn is_picture(seen: &Seen<'_>, readings: &[Reading<'_>]) -> bool {
    readings[seen.reading].example.replies[seen.reply].lines[seen.wanted[0].0].is_drawing()
}

/// The program's rows of the same symbols as the solution's drawing, each with its start.
fn drawn_rows<'s>(seen: &Seen<'s>) -> Vec<(usize, &'s str)> {
    let symbols: HashSet<_> =
        seen.wanted.iter().flat_map(|(_, row)| row.chars()).chain([' ']).collect();
    lines(seen.said).filter(|(_, row)| row.chars().all(|c| symbols.contains(&c))).collect()
}

fn has_picture(seen: &Seen<'_>) -> bool {
    let wanted = picture(seen.wanted.iter().map(|(_, row)| *row));
    drawn_rows(seen)
        .windows(wanted.len())
        .any(|rows| picture(rows.iter().map(|(_, row)| *row)) == wanted)
}

pub fn is_shown(seen: &Seen<'_>) -> bool {
    has_picture(seen)
        || seen
            .wanted
            .iter()
            .all(|(_, wanted)| find(seen.said, wanted, str::to_lowercase).is_some())
}

pub fn judge(value: &Value, readings: &[Reading<'_>]) -> Judged {
    let sightings = value.sightings(readings, of_slot);
    let labels = sightings
        .iter()
        .flat_map(|seen| {
            seen.wanted.iter().filter_map(|(_, wanted)| find(seen.said, wanted, str::to_owned))
        })
        .map(|(_, label)| label)
        .counts();
    // An echo of the input holds the value now and then, and is not its place.
    let most = labels.values().copied().max().unwrap_or(0);
    let labels = labels
        .into_iter()
        .filter(|(_, count)| count * 2 > most)
        .map(|(label, _)| label)
        .sorted()
        .collect_vec();
    let mut judged = Judged::default();
    for seen in &sightings {
        let slip = match is_picture(seen, readings) {
            true => drawing(seen, &sightings, readings),
            false => words_slip(value, seen, &labels, most * 2 > sightings.len(), readings),
        };
        if slip.is_none() || !readings[seen.reading].strays_in(seen.reply) {
            judged.seen.insert(seen.reading);
            judged.slips.extend(slip);
        }
    }
    judged
}

fn drawing(seen: &Seen<'_>, all: &[Seen<'_>], readings: &[Reading<'_>]) -> Option<Slip> {
    let (wanted, rows) = (picture(seen.wanted.iter().map(|(_, row)| *row)), drawn_rows(seen));
    let shown = picture(rows.iter().map(|(_, row)| *row));
    // A ruled line is in every run, and a row too many is not.
    let is_rule = |row: &str| {
        all.len() > 1
            && all.iter().all(|other| drawn_rows(other).iter().any(|(_, theirs)| *theirs == row))
            && row.trim().len() > 8
    };
    let own = rows.iter().filter(|(_, row)| !is_rule(row)).count();
    if has_picture(seen) && own <= wanted.len() {
        return None;
    }
    let at = wanted.iter().zip(&shown).take_while(|(a, b)| a == b).count();
    let squeezed = |rows: &[&str]| rows.iter().map(|row| row.replace(' ', "")).collect_vec();
    let question = match () {
        _ if rows.is_empty() => Ask::particular("not to draw the solution's picture".into()),
        // The very same rows, each shifted by another amount, are another shape.
        _ if wanted.iter().map(|row| row.trim()).eq(shown.iter().map(|row| row.trim())) => None,
        _ if squeezed(&wanted) == squeezed(&shown) => {
            Ask::particular("to draw the picture with other spacing".into())
        }
        _ if own < rows.len() => Ask::particular("to draw the picture in another way".into()),
        _ => None,
    };
    let message = format!("Row {} of the picture is not as in the solution's.", at + 1);
    let slip =
        Slip::new(readings, seen.reading, (seen.reply, seen.wanted[0].0), Kind::WRONG, message);
    Some(Slip {
        expected: wanted.join("\n"),
        place: rows.get(at).or(rows.last()).map(|(start, _)| *start),
        question,
        ..slip
    })
}

fn words_slip(
    value: &Value,
    seen: &Seen<'_>,
    labels: &[String],
    is_mostly_right: bool,
    readings: &[Reading<'_>],
) -> Option<Slip> {
    let example = readings[seen.reading].example;
    let labelled = || {
        let has_label = |line: &str| {
            labels.iter().any(|label| {
                label.contains(char::is_alphabetic)
                    && tidy(line).to_lowercase().replace(char::is_numeric, "").starts_with(label)
            })
        };
        lines(seen.said).find(|(_, line)| has_label(line)).map(|(start, _)| start)
    };
    let slip = |line: usize, kind, message| {
        Slip::new(readings, seen.reading, (seen.reply, line), kind, message)
    };
    let Some((line, wanted)) =
        seen.wanted.iter().find(|(_, wanted)| find(seen.said, wanted, str::to_owned).is_none())
    else {
        let (start, word) = extra_word(seen, readings, labels)?;
        let slip = slip(
            seen.wanted[0].0,
            Kind::Length,
            format!("The program also lists {}, and the solution does not.", quoted(&word)),
        );
        let question = Ask::general(format!(
            "to list more of the input than the solution does for {}",
            value.name()
        ));
        return Some(Slip { place: Some(start), question, ..slip });
    };
    let message =
        format!("The solution gives {} here, and the program does not show that.", quoted(wanted));
    let bare = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let in_other_case = find(seen.said, wanted, str::to_lowercase).map(|(start, _)| start);
    let in_other_spacing = lines(seen.said)
        .find(|(_, line)| !bare(wanted).is_empty() && bare(line).ends_with(&bare(wanted)))
        .map(|(start, _)| start);
    let was_typed =
        example.input().any(|typed| typed.to_lowercase().contains(&wanted.to_lowercase()));
    let (kind, place, question) = match (in_other_case, in_other_spacing, labelled()) {
        // Its letter case is all that the solution changed.
        (Some(place), ..)
            if was_typed
                && !example.input().any(|typed| typed.contains(wanted))
                && !labels.is_empty()
                && is_mostly_right =>
        {
            (Kind::WRONG, Some(place), None)
        }
        (Some(place), ..) => (
            Kind::Form,
            Some(place),
            Ask::general(format!("to show {} in another letter case", value.name())),
        ),
        (_, Some(place), _) => (
            Kind::Form,
            Some(place),
            Ask::general(format!("to show {} with other spacing or signs", value.name())),
        ),
        (_, _, Some(place)) if is_mostly_right || labels.len() == 1 && !was_typed => {
            (Kind::WRONG, Some(place), None)
        }
        _ => (
            Kind::Form,
            None,
            Ask::particular(format!("not to show the solution's text for {}", value.name())),
        ),
    };
    Some(Slip { place, question, ..slip(*line, kind, message) })
}

/// Where the solution picks from the input: a word of it that the program lists in the same way, and the solution does not.
fn extra_word(
    seen: &Seen<'_>,
    readings: &[Reading<'_>],
    labels: &[String],
) -> Option<(usize, String)> {
    let example = readings[seen.reading].example;
    let printed = example.replies[seen.reply].lines.iter().map(Line::text).join(" ").to_lowercase();
    let typed = example
        .input()
        .flat_map(words)
        .map(|word| word.text)
        .filter(|word| word.len() > 1)
        .collect_vec();
    if !seen.wanted.iter().all(|(_, wanted)| typed.contains(&wanted.to_lowercase())) {
        return None;
    }
    typed.into_iter().filter(|word| find_phrase(&printed, word).is_none()).find_map(|word| {
        let is_alone = |start: usize| {
            seen.wanted
                .iter()
                .all(|(_, wanted)| find_phrase(&seen.said.line_at(start), wanted).is_none())
        };
        find(seen.said, &word, str::to_lowercase)
            .filter(|(start, label)| labels.contains(label) && is_alone(*start))
            .map(|(start, _)| (start, word))
    })
}
