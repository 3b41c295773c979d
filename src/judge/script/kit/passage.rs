//! `lab.reader`: output as words, each with its place and the pause before it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use mlua::{Either, Lua, Table};

use super::figures::{drop_counters, to_lua_number};
use super::{MOST_ITEMS, Text};
use crate::judge::text::words::{Word, words};

const CLAUSE: u8 = 1;
const SENTENCE: u8 = 2;
/// In bytes: of a word that stray spaces have split, and of words that are run together.
const LONGEST_SPLIT: usize = 14;
const LONGEST_GLUED: usize = 60;

struct Token {
    text: String,
    span: Range<usize>,
    line: usize,
    pause: u8,
}

impl Token {
    fn number(&self) -> Option<f64> {
        is_digits(&self.text).then(|| self.text.parse().ok()).flatten()
    }
}

fn is_digits(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

struct Reader {
    /// Each word that is expected, with those that may follow it.
    known: HashMap<String, HashSet<String>>,
    /// Words that carry a sentence on into the next line.
    links: Vec<String>,
    /// First words of the lines that are not read.
    ignored: Vec<String>,
    /// Letters that are words, and no initials.
    letters: Vec<String>,
}

impl Reader {
    fn new(options: &Table) -> mlua::Result<Self> {
        let mut known: HashMap<_, HashSet<_>> = HashMap::new();
        for phrase in options.get::<Option<Vec<Vec<Text>>>>("known")?.unwrap_or_default() {
            for (at, word) in phrase.iter().enumerate() {
                let next = phrase.get(at + 1).map(|next| next.0.clone());
                known.entry(word.0.clone()).or_default().extend(next);
            }
        }
        let list = |key| {
            let text = options.get::<Option<String>>(key)?.unwrap_or_default();
            Ok::<_, mlua::Error>(text.split_whitespace().map(str::to_owned).collect())
        };
        Ok(Self {
            known,
            links: list("links")?,
            ignored: list("ignored")?,
            letters: list("letters")?,
        })
    }

    fn may_follow(&self, previous: Option<&str>, word: &str) -> bool {
        match previous {
            Some(previous) => self.known.get(previous).is_some_and(|next| next.contains(word)),
            None => self.known.contains_key(word),
        }
    }

    /// Parts known neighbours that are run together, as in "youwin".
    fn unglue<'a>(&self, word: &'a str, previous: Option<&str>) -> Option<Vec<&'a str>> {
        if self.may_follow(previous, word) {
            return Some(vec![word]);
        }
        (1..word.len()).rev().find_map(|length| {
            let (first, rest) = word.split_at_checked(length)?;
            let rest =
                self.may_follow(previous, first).then(|| self.unglue(rest, Some(first)))??;
            Some([vec![first], rest].concat())
        })
    }

    fn parts_of<'a>(&self, word: &'a str) -> Vec<&'a str> {
        let stays_whole = (word.len() <= 3 && is_digits(word)) || word.len() > LONGEST_GLUED;
        let parts = if stays_whole { None } else { self.unglue(word, None) };
        parts.unwrap_or_else(|| vec![word])
    }

    /// The known word that the first of these spell, as "foot ball" does, and how many they are.
    fn joined(&self, words: &[Word]) -> Option<(String, usize)> {
        let (mut spelt, mut are_neighbours, mut longest) = (words[0].text.clone(), true, None);
        for (at, pair) in words.windows(2).enumerate() {
            are_neighbours &= self.may_follow(Some(&pair[0].text), &pair[1].text);
            spelt.push_str(&pair[1].text);
            if spelt.len() > LONGEST_SPLIT {
                break;
            }
            if !are_neighbours && self.known.contains_key(&spelt) {
                longest = Some((spelt.clone(), at + 2));
            }
        }
        longest
    }

    fn pause(&self, gap: &str, previous: &str) -> u8 {
        let is_initial = previous.len() == 1
            && !is_digits(previous)
            && !self.letters.iter().any(|letter| letter == previous);
        let has_dots = gap.contains("..");
        let is_mark = |c: char| c != '.' && !(c.is_ascii() && c.is_whitespace());
        if gap.contains(['!', '?']) || (gap.contains('.') && !has_dots && !is_initial) {
            SENTENCE
        } else if has_dots || gap.contains(is_mark) {
            CLAUSE
        } else {
            0
        }
    }

    /// The words of one line, with their places in it.
    fn split(&self, text: &str, line: usize) -> Vec<Token> {
        let found: Vec<_> = words(text).take(MOST_ITEMS).collect();
        let (mut tokens, mut rest) = (Vec::<Token>::new(), &found[..]);
        while let Some(first) = rest.first() {
            let joined = self.joined(rest);
            let (parts, count) = match &joined {
                Some((word, count)) => (vec![word.as_str()], *count),
                None => (self.parts_of(&first.text), 1),
            };
            let span = first.span.start..rest[count - 1].span.end;
            let before = |last: &Token| self.pause(&text[last.span.end..span.start], &last.text);
            let mut pause = tokens.last().map_or(0, before);
            for part in parts {
                let pause = std::mem::take(&mut pause);
                tokens.push(Token { text: part.to_owned(), span: span.clone(), line, pause });
            }
            rest = &rest[count..];
        }
        tokens
    }

    /// The words, and the byte at which each line starts.
    fn read(&self, text: &str) -> (Vec<Token>, Vec<usize>) {
        let (mut all, mut starts, mut next_start) = (Vec::new(), Vec::new(), 0);
        let (mut carried, mut runs_on) = (SENTENCE, false);
        for line in text.split('\n') {
            let start = next_start;
            next_start += line.len() + 1;
            starts.push(start);
            let line = without_erased(line);
            let mut tokens = self.split(&line, starts.len());
            let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
                carried = if runs_on { carried } else { SENTENCE };
                continue;
            };
            if self.ignored.contains(&first.text) || all.len() >= MOST_ITEMS {
                continue;
            }
            let has_capital = line.as_bytes()[first.span.start].is_ascii_uppercase();
            let opening = if has_capital && !runs_on { SENTENCE } else { carried };
            carried = self.pause(&line[last.span.end..], &last.text);
            runs_on = self.links.contains(&last.text);
            tokens[0].pause = opening;
            for token in &mut tokens {
                token.span = start + token.span.start..start + token.span.end;
            }
            all.extend(tokens);
        }
        (drop_counters(all, Token::number), starts)
    }
}

/// Blanks what a backspace takes back, as in a spinner. Positions stay as they were.
fn without_erased(line: &str) -> String {
    const BACKSPACE: char = '\x08';
    let (mut text, mut standing) = (line.to_owned(), Vec::new());
    if !line.contains(BACKSPACE) {
        return text;
    }
    for (at, c) in line.char_indices() {
        if c != BACKSPACE {
            standing.push(at..at + c.len_utf8());
        } else if let Some(erased) = standing.pop() {
            text.replace_range(erased.clone(), &" ".repeat(erased.len()));
        }
    }
    text.replace(BACKSPACE, " ")
}

fn passage(lua: &Lua, reader: &Reader, text: &str) -> mlua::Result<Table> {
    let (tokens, starts) = reader.read(text);
    let each = || tokens.iter();
    let number = |token: &Token| {
        token.number().map_or(Either::Right(false), |value| Either::Left(to_lua_number(value, 0)))
    };
    let (first_words, last_words) = (lua.create_table()?, lua.create_table()?);
    let mut count = 0;
    for line in tokens.chunk_by(|a, b| a.line == b.line) {
        first_words.raw_set(line[0].line, count + 1)?;
        count += line.len();
        last_words.raw_set(line[0].line, count)?;
    }
    lua.create_table_from([
        ("words", lua.create_sequence_from(each().map(|token| token.text.as_str()))?),
        ("from", lua.create_sequence_from(each().map(|token| token.span.start + 1))?),
        ("to", lua.create_sequence_from(each().map(|token| token.span.end))?),
        ("line", lua.create_sequence_from(each().map(|token| token.line))?),
        ("pause", lua.create_sequence_from(each().map(|token| token.pause))?),
        ("number", lua.create_sequence_from(each().map(number))?),
        ("used", lua.create_table()?),
        ("starts", lua.create_sequence_from(starts.iter().map(|start| start + 1))?),
        ("first_words", first_words),
        ("last_words", last_words),
    ])
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let methods: Table = lua.load(include_str!("passage.lua")).set_name("=labcheck").eval()?;
    let reader = move |lua: &Lua, options: Table| {
        let (reader, methods) = (Reader::new(&options)?, methods.clone());
        lua.create_function(move |lua, text: Text| {
            let passage = passage(lua, &reader, &text)?;
            passage.raw_set("text", &*text)?;
            passage.set_metatable(Some(methods.clone()))?;
            Ok(passage)
        })
    };
    lab.set("CLAUSE", CLAUSE)?;
    lab.set("SENTENCE", SENTENCE)?;
    lab.set("reader", lua.create_function(reader)?)
}
