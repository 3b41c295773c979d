//! Tells the solution's wording from what varies in it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;

use super::literals::Literals;
use crate::assignment::marked::{Kind, Line, Piece, is_drawn};
use crate::assignment::{Example, Reply};
use crate::judge::text::numbers::numbers;
use crate::judge::text::screen::plain;
use crate::judge::text::words::words;
use crate::run::{Transcript, Turn};

/// A row with this many numbers is one list, and so is one whose count takes this many values.
const LONG_ROW: usize = 7;
const VARIED: usize = 3;

pub struct Marker<'a> {
    pub literals: &'a Literals,
    /// Exploring meets the same lines thousands of times.
    known: RefCell<HashMap<String, Line>>,
}

fn piece(kind: Kind, text: &str) -> Piece {
    Piece { kind, text: text.to_owned() }
}

impl<'a> Marker<'a> {
    pub fn new(literals: &'a Literals) -> Self {
        Self { literals, known: RefCell::default() }
    }

    /// Whether a typed line is the user's own text, and not a number or one of the solution's words.
    pub fn is_free_text(&self, line: &str) -> bool {
        !self.literals.has_word(line.trim())
            && words(line).any(|word| {
                let is_short_for = |known: &String| {
                    known.len() == 1 && word.text.starts_with(&known.to_lowercase())
                };
                let is_answer = self.literals.has_word(&word.text)
                    || (["yes", "no"].contains(&&*word.text)
                        && self.literals.answers.iter().any(is_short_for));
                word.text.starts_with(char::is_alphabetic) && !is_answer
            })
    }

    pub fn replies(&self, run: &Transcript) -> Vec<Reply> {
        let given = self.given(&run.turns);
        let screen = run.turns.iter().map(|turn| self.reply(turn, &given));
        let files = run.files.iter().map(|(name, text)| Reply {
            lines: text
                .split('\n')
                .map(|line| Line::new(self.pieces(line, &given), Some(name)))
                .collect(),
            file: Some(name.clone()),
            ..Reply::default()
        });
        screen.chain(files).collect()
    }

    /// The words of the free text that was typed.
    pub fn given(&self, turns: &[Turn]) -> HashSet<String> {
        let typed = turns.iter().filter_map(|turn| turn.typed.as_deref());
        typed.filter(|line| self.is_free_text(line)).flat_map(words).map(|word| word.text).collect()
    }

    pub fn reply(&self, turn: &Turn, given: &HashSet<String>) -> Reply {
        let mark = |line: &str| Line::new(self.pieces(line, given), None);
        let line = |line: &str| match given.is_empty() {
            true => {
                self.known.borrow_mut().entry(line.into()).or_insert_with(|| mark(line)).clone()
            }
            false => mark(line),
        };
        Reply {
            lines: plain(&turn.output).split('\n').map(line).collect(),
            draws: turn.draws.clone(),
            typed: turn.typed.clone(),
            file: None,
        }
    }

    fn pieces(&self, line: &str, given: &HashSet<String>) -> Vec<Piece> {
        if is_drawn(line) {
            return vec![piece(Kind::Value, line)];
        }
        let (mut pieces, mut done) = (Vec::new(), 0);
        for (span, kind) in self.cover(line, given) {
            self.mark_rest(&line[done..span.start], given, &mut pieces);
            let is_whole_line = line.trim().len() == span.len();
            pieces.push(piece(if is_whole_line { Kind::Label } else { kind }, &line[span.clone()]));
            done = span.end;
        }
        self.mark_rest(&line[done..], given, &mut pieces);
        pieces
    }

    /// Where the solution's strings stand in `line`: the longest first, and none inside a word or number.
    fn cover(&self, line: &str, given: &HashSet<String>) -> Vec<(Range<usize>, Kind)> {
        let figures: Vec<_> = numbers(line).map(|number| digits(line, number.span)).collect();
        let splits = |at: usize| {
            (line[..at].ends_with(char::is_alphabetic)
                && line[at..].starts_with(char::is_alphabetic))
                || figures.iter().any(|figure| figure.start < at && at < figure.end)
        };
        let mut found = Vec::new();
        for (fragment, kind) in &self.literals.fragments {
            if !fragment.contains(char::is_alphabetic) {
                continue;
            }
            for (start, _) in line.match_indices(fragment.as_str()) {
                let end = start + fragment.len();
                let endings =
                    ["", "s", "es"].into_iter().take(if fragment.len() > 2 { 3 } else { 1 });
                let mut ends = endings
                    .filter(|ending| line[end..].starts_with(ending))
                    .map(|ending| end + ending.len());
                let Some(mut end) = ends.find(|end| !splits(*end)).filter(|_| !splits(start))
                else {
                    continue;
                };
                // A word of the typed text is no label, though the solution has it too.
                if start > 0
                    && words(fragment).all(|word| given.contains(&word.text))
                    && !fragment.ends_with(':')
                {
                    continue;
                }
                let sign = line.get(end..=end).filter(|sign| !sign.contains(char::is_alphanumeric));
                if *kind == Kind::Word
                    && sign.and_then(|sign| self.literals.fragments.get(sign)) == Some(&Kind::Word)
                {
                    end += 1;
                }
                found.push((start..end, *kind));
            }
        }
        found.sort_by_key(|(span, _)| (std::cmp::Reverse(span.len()), span.start));
        let mut cover: Vec<(Range<usize>, Kind)> = Vec::new();
        for (span, kind) in found {
            if cover.iter().all(|(taken, _)| taken.end <= span.start || span.end <= taken.start) {
                cover.push((span, kind));
            }
        }
        cover.sort_by_key(|(span, _)| span.start);
        cover
    }

    /// Marks a stretch that holds none of the solution's words.
    fn mark_rest(&self, rest: &str, given: &HashSet<String>, pieces: &mut Vec<Piece>) {
        let mut done = 0;
        let has_letters = rest.contains(char::is_alphabetic);
        for number in numbers(rest) {
            let span = if number.value.is_sign_negative() {
                number.span
            } else {
                digits(rest, number.span)
            };
            let is_in_text = rest[..span.start].ends_with(char::is_alphabetic)
                || rest[span.end..].starts_with(char::is_alphabetic)
                || (has_letters && given.contains(&rest[span.clone()]));
            if !is_in_text {
                self.mark_text(&rest[done..span.start], pieces);
                pieces.push(piece(Kind::Value, &rest[span.clone()]));
                done = span.end;
            }
        }
        self.mark_text(&rest[done..], pieces);
    }

    fn mark_text(&self, text: &str, pieces: &mut Vec<Piece>) {
        // Without the source, no word is known to vary.
        if !text.contains(char::is_alphanumeric) || !self.literals.has_source {
            return pieces.push(piece(Kind::Label, text));
        }
        let symbols = || {
            self.literals.fragments.keys().filter(|known| !known.contains(char::is_alphanumeric))
        };
        let inner = text.trim();
        let inner = symbols()
            .filter_map(|known| inner.strip_prefix(known.as_str()))
            .min_by_key(|rest| rest.len())
            .unwrap_or(inner)
            .trim_start();
        let start = text.trim_end().len() - inner.len();
        let inner = symbols()
            .filter_map(|known| inner.strip_suffix(known.as_str()))
            .min_by_key(|rest| rest.len())
            .unwrap_or(inner)
            .trim_end();
        let end = start + inner.len();
        let parts =
            [(Kind::Label, 0..start), (Kind::Value, start..end), (Kind::Label, end..text.len())];
        pieces.extend(parts.map(|(kind, span)| piece(kind, &text[span])));
    }
}

/// A number's span without its sign and currency.
fn digits(text: &str, span: Range<usize>) -> Range<usize> {
    span.start + text[span.clone()].find(|c: char| c.is_ascii_digit() || c == '.').unwrap_or(0)
        ..span.end
}

pub fn is_number(piece: &Piece) -> bool {
    piece.kind == Kind::Value
        && numbers(&piece.text).next().is_some_and(|number| number.span.len() == piece.text.len())
}

/// `line` with each row of numbers as one value, and how many numbers the longest row had.
pub fn with_rows_joined(line: &Line) -> (Line, usize) {
    let (mut joined, mut row, mut longest) = (Vec::<Piece>::new(), 0, 0);
    let pieces = line.pieces();
    for (at, piece) in pieces.iter().enumerate() {
        let is_gap = |gap: &Piece| {
            gap.kind == Kind::Label
                && !gap.text.contains(char::is_alphanumeric)
                && !gap.text.contains([':', '='])
        };
        if is_number(piece) && at >= 2 && is_gap(&pieces[at - 1]) && is_number(&pieces[at - 2]) {
            let gap = joined.pop().map(|gap| gap.text).unwrap_or_default();
            joined
                .last_mut()
                .into_iter()
                .for_each(|list| list.text += &(gap.clone() + &piece.text));
            row += 1;
        } else {
            row = if is_number(piece) { 1 } else { row };
            joined.push(piece.clone());
        }
        longest = longest.max(row);
    }
    (line.with_pieces(joined), longest)
}

/// What only many runs together show: lists, bars, ruled lines, and words that a library chose.
pub fn refine(examples: &mut [Example], takes_text: bool) {
    join_lists(examples);
    unmark_rules(examples);
    mark_bars(examples);
    if !takes_text {
        mark_library_words(examples);
    }
}

fn lines_mut(examples: &mut [Example]) -> impl Iterator<Item = &mut Line> {
    examples.iter_mut().flat_map(|example| &mut example.replies).flat_map(|reply| &mut reply.lines)
}

fn join_lists(examples: &mut [Example]) {
    let mut lengths: HashMap<String, BTreeSet<usize>> = HashMap::new();
    for (joined, length) in examples.iter().flat_map(Example::lines).map(with_rows_joined) {
        lengths.entry(joined.template().to_owned()).or_default().insert(length);
    }
    for line in lines_mut(examples) {
        let (joined, _) = with_rows_joined(line);
        let seen = &lengths[joined.template()];
        if seen.len() >= VARIED || seen.last() >= Some(&LONG_ROW) {
            *line = joined;
        }
    }
}

/// Rows of symbols that hardly vary are decoration.
fn unmark_rules(examples: &mut [Example]) {
    let is_drawn = |a: &Line, b: &Line| a.is_drawing() == b.is_drawing();
    let text = |block: &[Line]| block.iter().map(Line::text).join("\n");
    let mut runs_with: HashMap<String, usize> = HashMap::new();
    for example in examples.iter() {
        let blocks = example.replies.iter().flat_map(|reply| reply.lines.chunk_by(is_drawn));
        for block in blocks.filter(|block| block[0].is_drawing()).map(text).unique() {
            *runs_with.entry(block).or_default() += 1;
        }
    }
    let count = examples.len();
    let is_usual = |runs: usize| count > 1 && runs * 5 >= count * 4;
    let varied = runs_with.values().filter(|runs| !is_usual(**runs)).count();
    let has_pictures =
        runs_with.iter().any(|(block, runs)| block.contains('\n') && !is_usual(*runs));
    for reply in examples.iter_mut().flat_map(|example| &mut example.replies) {
        for block in reply.lines.chunk_by_mut(is_drawn).filter(|block| block[0].is_drawing()) {
            if is_usual(runs_with[&text(block)]) || (!has_pictures && varied <= VARIED) {
                block
                    .iter_mut()
                    .for_each(|line| *line = line.with_pieces([piece(Kind::Label, &line.text())]));
            }
        }
    }
}

/// A row of one symbol at the end of a line, whose length varies, is a bar of a chart.
fn mark_bars(examples: &mut [Example]) {
    let bar = |line: &Line| {
        let last = line
            .pieces()
            .last()
            .filter(|last| last.kind == Kind::Label && line.pieces().len() > 1)?;
        let text = last.text.trim_end();
        let symbol = text.chars().next_back().filter(|c| !c.is_alphanumeric() && *c != '.')?;
        Some(text.trim_end_matches(symbol).len()..text.len())
    };
    let mut lengths: HashMap<String, HashSet<usize>> = HashMap::new();
    for line in examples.iter().flat_map(Example::lines) {
        lengths
            .entry(line.template().to_owned())
            .or_default()
            .extend(bar(line).map(|bar| bar.len()));
    }
    for line in lines_mut(examples).filter(|line| lengths[line.template()].len() >= VARIED) {
        if let (Some(bar), Some((last, rest))) = (bar(line), line.pieces().split_last()) {
            let end =
                [piece(Kind::Label, &last.text[..bar.start]), piece(Kind::Value, &last.text[bar])];
            *line = line.with_pieces(rest.iter().cloned().chain(end));
        }
    }
}

/// `True`, or a weekday's name: in no string of the solution, and yet one of a few.
fn mark_library_words(examples: &mut [Example]) {
    const FEW: usize = 13;
    let mut seen: HashMap<(String, usize), (HashSet<String>, usize)> = HashMap::new();
    for line in examples.iter().flat_map(Example::lines).filter(|line| !line.is_drawing()) {
        for (at, piece) in
            line.pieces().iter().enumerate().filter(|(_, piece)| piece.kind == Kind::Value)
        {
            let (texts, count) = seen.entry((line.template().to_owned(), at)).or_default();
            texts.insert(piece.text.clone());
            *count += 1;
        }
    }
    for line in lines_mut(examples) {
        let marked = line.pieces().iter().enumerate().map(|(at, old)| {
            let is_one_of_few = seen
                .get(&(line.template().to_owned(), at))
                .is_some_and(|(texts, count)| texts.len() <= FEW && *count >= 2 * texts.len());
            let is_word = old.kind == Kind::Value && old.text.chars().all(char::is_alphabetic);
            piece(if is_word && is_one_of_few { Kind::Word } else { old.kind }, &old.text)
        });
        *line = line.with_pieces(marked.collect_vec());
    }
}
