//! `lab.choices`: the answers that a menu or a question offers, however it is laid out.

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use mlua::{Lua, Table};
use regex::{Regex, RegexBuilder};

use super::Text;

/// A menu is looked for in this many lines at the end of the text, and this many bytes of each.
const LINES: usize = 30;
const LONGEST_LINE: usize = 400;

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let choices = lua.create_function(|lua, text: Text| {
        let into_lua = |choice: Choice| {
            let table = lua.create_table()?;
            table.set("answer", choice.answer)?;
            table.set("label", choice.label)?;
            table.set("from", choice.at + 1)?;
            Ok(table)
        };
        find(&text).into_iter().map(into_lua).collect::<mlua::Result<Vec<_>>>()
    })?;
    lab.set("choices", choices)
}

#[derive(Debug)]
struct Choice {
    answer: String,
    /// What the text says of it; empty in `(y/n)` or `1, 2 or 3`.
    label: String,
    /// Where it was last mentioned.
    at: usize,
}

/// One mention of an answer in a line.
struct Mark {
    place: Range<usize>,
    answer: String,
    label: Label,
}

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// The words before or after it.
    Beside,
    /// The word that it is part of, as in `(P)lay`.
    Around,
    /// The answer is a word.
    Itself,
    None,
}

/// `KEY` stands for a short answer. The patterns are ASCII, which makes them quick to compile.
fn pattern(source: &str) -> Regex {
    let source = source.replace("KEY", r"(?:\d\d?|[a-z])");
    RegexBuilder::new(&source)
        .case_insensitive(true)
        .unicode(false)
        .build()
        .expect("a valid pattern")
}

/// In each alternative, the one group is the answer.
static SINGLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        // (1)  [Q]  'p'  "play"
        r#"\B[(\[<{'"`] ?(-1|KEY) ?[)\]>}'"`]|\B['"]([a-z]{2,10})['"]\B"#,
        // 1 to play   Q for quit   -1 if you are done
        r"|(?:\B(-1)|\b(KEY)) +(?:to|for|if) +[a-z]",
        // 1. Play   a) Test   Option 2: Test   3 -> Quit   1=yes   1.- Play   1> Play
        r#"|(?:^|[ \t(\[|*,/:;?])(KEY)[ \t]*(?:\.[)-]|\.+|[):=|>]|[-=]+>?)[ \t]*[("']?[a-z]"#,
        // 1 Play   P   Play
        r"|^[ \t|*#]*(?:(\d)[ \t]+|([a-z])(?:\t|  +))[a-z]",
        // To play, press 1.   Play = 1   Play ..... 1
        r"|\b(?:press|type|enter|choose|select|input|hit|pick) +(KEY)\b *(?:$|[.,:;)]|(?:or|and)\b)",
        r"|[a-z] *(?:=|\.\.+|-+>| - ) *(KEY)\b",
    ))
});

/// `(P)lay`, `E[x]it`; not `digit(s)`.
static INSIDE_A_WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z]*[(\[]([a-z])[)\]][a-z]+"));

/// `y/n`, `1, 2 or 3`, `(play/test)`, `yes or no`, `type play or test`.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(KEY(?:(?: ?[/|] ?|,? or |, ?)KEY)+)\b",
        r"|[(\[]([a-z]{2,10}(?:(?: ?[/|] ?|,? or |, ?)[a-z]{2,10})+)[)\]]",
        r"|\b(yes(?: ?/ ?| or )no)\b",
        r"|\btype ([a-z]{2,10}(?:, [a-z]{2,10})*,? or [a-z]{2,10}) *(?:[:.?]|$)",
    ))
});

/// `P play, T test`: a capital or a digit before a word, which takes two to be a menu.
static UNMARKED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:^|[,;:|/] *|  |\t)((?-i:[A-Z])|\d) [a-z]"));

/// `Mode? (Test:1 / Game:2)`. Without the question and the brackets it would be a score.
static KEYS_AFTER_COLONS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\? *[(\[]((?:[a-z][a-z ]*: ?KEY *[/,|] *)+[a-z][a-z ]*: ?KEY)[)\]]")
});
static AFTER_A_COLON: LazyLock<Regex> = LazyLock::new(|| pattern(r": ?(KEY)\b"));

static RANGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(\d) ?(?:-|to) ?(\d)\b"));

static ENTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(?:(?:press|hit|just|or) [\[<(']?(?:enter|return)[\]>)']?|blank|empty) (?:to|for|if)\b",
    )
});

fn find(text: &str) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    for (start, line) in last_lines(text) {
        for choice in in_line(&line, start) {
            match choices.iter_mut().find(|known| known.answer == choice.answer) {
                Some(known) if choice.label.is_empty() => known.at = choice.at,
                Some(known) => *known = choice,
                None => choices.push(choice),
            }
        }
    }
    choices
}

/// Each with its place. Other characters become dashes or spaces, byte for byte, as does `e.g.`.
fn last_lines(text: &str) -> Vec<(usize, String)> {
    let mut end = text.len() + 1;
    let placed = text.rsplit('\n').map(|line| {
        end -= line.len() + 1;
        (end, line)
    });
    let mut lines: Vec<(usize, String)> = placed
        .filter(|(_, line)| !line.trim().is_empty())
        .take(LINES)
        .map(|(start, line)| {
            let ascii = line.chars().flat_map(|c| {
                let stand_in = if matches!(c, '–' | '—' | '→' | '·') { '-' } else { ' ' };
                std::iter::repeat_n(if c.is_ascii() { c } else { stand_in }, c.len_utf8())
            });
            let ascii: String = ascii.take(LONGEST_LINE).collect();
            (start, ascii.replace("e.g.", "    ").replace("i.e.", "    "))
        })
        .collect();
    lines.reverse();
    lines
}

fn in_line(line: &str, start: usize) -> Vec<Choice> {
    let marks = marks(line);
    let wordy = |text: &str| text.bytes().any(|byte| byte.is_ascii_alphabetic());
    let labels_follow = marks.iter().rfind(|mark| mark.label == Label::Beside).is_none_or(|last| {
        let next = marks.iter().find(|mark| mark.place.start >= last.place.end);
        wordy(&line[last.place.end..next.map_or(line.len(), |next| next.place.start)])
    });
    let choice = |(index, mark): (usize, &Mark)| {
        let from = index.checked_sub(1).map_or(0, |before| marks[before].place.end);
        let to = marks.get(index + 1).map_or(line.len(), |after| after.place.start);
        let label = match mark.label {
            Label::Beside if labels_follow => line[mark.place.end..to].to_owned(),
            Label::Beside => line[from..mark.place.start].to_owned(),
            Label::Around => line[mark.place.start..to].replace(['(', ')', '[', ']'], ""),
            Label::Itself => mark.answer.clone(),
            Label::None => String::new(),
        };
        let label = label.trim_matches(|c: char| !c.is_ascii_alphanumeric()).to_owned();
        Choice { answer: mark.answer.clone(), label, at: start + mark.place.start }
    };
    marks.iter().enumerate().map(choice).collect()
}

/// In order, and apart. Where two patterns claim the same place, the earlier one here wins.
fn marks(line: &str) -> Vec<Mark> {
    let mut marks: Vec<Mark> = Vec::new();
    let mut add = |place: Range<usize>, answer: &str, label| {
        let overlaps = |mark: &Mark| mark.place.start < place.end && place.start < mark.place.end;
        if !marks.iter().any(overlaps) {
            let is_word = answer.len() > 1 && answer.bytes().all(|byte| byte.is_ascii_alphabetic());
            let label = if is_word && label == Label::None { Label::Itself } else { label };
            marks.push(Mark { place, answer: answer.to_owned(), label });
        }
    };
    for found in INSIDE_A_WORD.captures_iter(line) {
        add(found.get_match().range(), &found[1], Label::Around);
    }
    for list in groups(&KEYS_AFTER_COLONS, line) {
        for place in groups(&AFTER_A_COLON, &line[..list.end]).filter(|key| key.start > list.start)
        {
            add(place.clone(), &line[place], Label::Beside);
        }
    }
    // In `yes=1/n=0`, the neighbours only look like a list.
    for list in groups(&LIST, line).filter(|list| !line[list.end..].starts_with('=')) {
        let mut at = list.start;
        for item in line[list].split([' ', ',', '/', '|']) {
            if !item.is_empty() && !item.eq_ignore_ascii_case("or") {
                add(at..at + item.len(), item, Label::None);
            }
            at += item.len() + 1;
        }
    }
    for found in RANGE.captures_iter(line) {
        let place = found.get_match().range();
        add(place.clone(), &found[1], Label::None);
        for digit in found[1].as_bytes()[0] + 1..=found[2].as_bytes()[0] {
            add(place.end..place.end, &char::from(digit).to_string(), Label::None);
        }
    }
    for place in groups(&SINGLE, line) {
        add(place.clone(), &line[place], Label::Beside);
    }
    let unmarked: Vec<_> = groups(&UNMARKED, line).collect();
    for place in unmarked.iter().filter(|_| unmarked.len() > 1) {
        add(place.clone(), &line[place.clone()], Label::Beside);
    }
    for found in ENTER.find_iter(line) {
        add(found.range(), "", Label::Beside);
    }
    marks.sort_by_key(|mark| mark.place.start);
    marks
}

/// The group of each match. The search goes on from the group, since a match may hold the start of
/// the next.
fn groups<'a>(pattern: &'a Regex, line: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut at = 0;
    std::iter::from_fn(move || {
        let group = pattern.captures_at(line, at)?.iter().skip(1).flatten().next()?.range();
        at = group.end;
        Some(group)
    })
}
