//! What a program printed between two lines of a case's input.

use std::borrow::Cow;

use crate::judge::text::screen::plain;
use crate::run::Turn;
use crate::text::{boundary, clip};

const EXCERPT: usize = 160;

#[derive(Default)]
pub struct Passage {
    /// A pause within it shows as a line break.
    pub text: String,
    /// Each of its turns, and where that turn's output begins in `text`.
    starts: Vec<(usize, usize)>,
}

impl Passage {
    /// One passage ends with each turn in `typed_in`, and one with the run.
    pub fn split(turns: &[Turn], typed_in: &[usize]) -> Vec<Self> {
        let (mut passages, mut open) = (Vec::new(), Self::default());
        for (index, turn) in turns.iter().enumerate() {
            if !open.starts.is_empty() {
                open.text.push('\n');
            }
            open.starts.push((index, open.text.len()));
            open.text.push_str(&plain(&turn.output));
            if index + 1 == turns.len() || typed_in.binary_search(&index).is_ok() {
                passages.push(std::mem::take(&mut open));
            }
        }
        passages
    }

    /// All of a run, as it would come out of a pipe. Only a prompt that is left open ends its line.
    pub fn whole(turns: &[Turn]) -> Self {
        let mut whole = Self::default();
        for (index, turn) in turns.iter().enumerate() {
            if !whole.text.is_empty()
                && !whole.text.ends_with('\n')
                && whole.text.trim_end().ends_with([':', '?', '>'])
            {
                whole.text.push('\n');
            }
            whole.starts.push((index, whole.text.len()));
            whole.text.push_str(&plain(&turn.output));
        }
        whole
    }

    pub fn of_file(text: &str) -> Self {
        Self { text: text.to_owned(), starts: Vec::new() }
    }

    /// The turn, and the byte of its output, that a byte of `text` came from.
    pub fn place(&self, at: usize) -> (usize, usize) {
        let (turn, start) = self.starts.iter().rfind(|(_, start)| *start <= at).unwrap_or(&(0, 0));
        (*turn, at - start)
    }

    pub fn only_lines_with(&self, wanted: Option<&str>) -> Cow<'_, str> {
        let Some(wanted) = wanted.map(str::to_lowercase) else { return Cow::from(&self.text) };
        self.text
            .split_inclusive('\n')
            .filter(|line| line.to_lowercase().contains(&wanted))
            .collect()
    }
}

/// Each line of `text`, with the byte where it begins.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The line that holds byte `at`, or as much of it as fits around that byte.
pub fn excerpt(text: &str, at: usize) -> String {
    let at = boundary(text, at);
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
    match at - start > EXCERPT {
        true => format!("…{}", clip(&text[boundary(text, at - EXCERPT / 2)..end], EXCERPT)),
        false => clip(&text[start..end], 2 * EXCERPT),
    }
}
