//! A snapshot: the reference's run of one case, as text that reads well in a code review.
//!
//! ```text
//! labcheck snapshot 1
//! case: 5f0c2b7a91de
//! turn 2 draws: 3/6
//! ⟦screen⟧
//! Your guess? «4»
//! Right!
//! ⟦end⟧
//! ```
//!
//! Typed input stands in `«»`. Those marks, `⟦` and control characters are written as `⟦U+001B⟧`.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Case;
use crate::run::{Ending, Transcript, Turn};
use crate::text::{pattern, shell_word, visible};

const TITLE: &str = "labcheck snapshot ";
const VERSION: u32 = 1;
const SCREEN: &str = "\n⟦screen⟧\n";
const FILE: &str = "\n⟦file⟧ ";
const END: &str = "\n⟦end⟧";

#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// A digest of the case that it was made from.
    case: String,
    /// It always ended by itself.
    pub transcript: Transcript,
    /// The first turn, from 0, whose output changes from run to run whatever the draws are.
    pub varies_from: Option<usize>,
    /// The words that the solution made from its input, in which letter case counts.
    pub made_words: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Unreadable {
    Newer,
    Damaged,
}

impl Snapshot {
    pub fn new(case: &Case, transcript: Transcript, varies_from: Option<usize>) -> Self {
        Self { case: digest(case), transcript, varies_from, made_words: Vec::new() }
    }

    pub fn is_of(&self, case: &Case) -> bool {
        self.case == digest(case)
    }

    /// The first turn, from 0, whose output may depend on chance.
    pub fn random_from(&self) -> Option<usize> {
        let drew = self.transcript.turns.iter().position(|turn| !turn.draws.is_empty());
        drew.into_iter().chain(self.varies_from).min()
    }

    pub fn render(&self, case: &Case) -> String {
        let mut text = format!("{TITLE}{VERSION}\ncase: {}", self.case);
        let mut field = |key: &str, value: String| {
            let _ = write!(text, "\n{key}: {value}");
        };
        if !case.args.is_empty() {
            let words: Vec<_> = case.args.iter().map(|arg| shell_word(arg)).collect();
            field("args", visible(&words.join(" ")).replace('\n', " "));
        }
        if let Some(turn) = self.varies_from {
            field("varies from turn", (turn + 1).to_string());
        }
        if self.transcript.exit_code != 0 {
            field("exit code", self.transcript.exit_code.to_string());
        }
        if !self.made_words.is_empty() {
            field("made from the input", self.made_words.join(" "));
        }
        for (turn, number) in self.transcript.turns.iter().zip(1..) {
            if turn.seeds > 0 {
                field(&format!("turn {number} seeds"), turn.seeds.to_string());
            }
            if !turn.draws.is_empty() {
                let draws: Vec<_> = turn.draws.iter().map(ToString::to_string).collect();
                field(&format!("turn {number} draws"), draws.join(" "));
            }
            if turn.keys {
                field(&format!("turn {number} reads"), "keys".to_owned());
            }
        }
        text.push_str(SCREEN);
        for turn in &self.transcript.turns {
            text.push_str(&escape(&turn.output));
            text.extend(turn.typed.as_ref().map(|typed| format!("«{}»\n", escape(typed))));
        }
        for (name, content) in &self.transcript.files {
            let name = escape(name).replace('\n', "⟦U+000A⟧");
            let _ = write!(text, "{FILE}{name}\n{}", escape(content));
        }
        text + END + "\n"
    }

    pub fn parse(text: &str) -> Result<Self, Unreadable> {
        let version = text.lines().next().and_then(|line| line.strip_prefix(TITLE)?.parse().ok());
        match version {
            Some(VERSION) => Self::parse_current(text).ok_or(Unreadable::Damaged),
            Some(newer) if newer > VERSION => Err(Unreadable::Newer),
            _ => Err(Unreadable::Damaged),
        }
    }

    fn parse_current(text: &str) -> Option<Self> {
        let (header, body) = text.trim_end().strip_suffix(END)?.split_once(SCREEN)?;
        let mut sections = body.split(FILE);
        let mut screen = sections.next()?;
        let mut turns = Vec::new();
        while let Some((output, rest)) = screen.split_once('«') {
            let (typed, rest) = rest.split_once("»\n")?;
            let (output, typed) = (unescape(output), Some(unescape(typed)));
            turns.push(Turn { output, typed, ..Turn::default() });
            screen = rest;
        }
        turns.push(Turn { output: unescape(screen), ..Turn::default() });
        let files = sections
            .map(|file| file.split_once('\n').map(|(name, text)| (unescape(name), unescape(text))))
            .collect::<Option<_>>()?;

        let (mut case, mut varies_from) = (None, None);
        let (mut exit_code, mut made_words) = (0, Vec::new());
        let index = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
        for line in header.lines().skip(1) {
            let (key, value) = line.split_once(": ")?;
            match key.split(' ').collect::<Vec<_>>()[..] {
                ["case"] => case = Some(value.to_owned()),
                ["args"] => {}
                ["exit", "code"] => exit_code = value.parse().ok()?,
                ["made", "from", "the", "input"] => {
                    made_words = value.split(' ').map(String::from).collect()
                }
                ["varies", "from", "turn"] => varies_from = Some(index(value)?),
                ["turn", number, fact] => {
                    let turn = turns.get_mut(index(number)?)?;
                    match fact {
                        "seeds" => turn.seeds = value.parse().ok()?,
                        "reads" => turn.keys = true,
                        "draws" => {
                            let draws = value.split(' ').map(|draw| draw.parse().ok());
                            turn.draws = draws.collect::<Option<_>>()?;
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        let transcript =
            Transcript { turns, ending: Ending::Exited, files, exit_code, refusal: None };
        Some(Self { case: case?, transcript, varies_from, made_words })
    }
}

/// Of everything in a case that decides its run.
fn digest(case: &Case) -> String {
    let deciding = (&case.args, &case.input, &case.draws, &case.files, &case.output_files);
    blake3::hash((serde_json::json!(deciding).to_string() + case.code()).as_bytes()).to_hex()[..12]
        .to_owned()
}

pub(super) fn escape(text: &str) -> String {
    static SPECIAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[«»⟦\p{Cc}\x{202a}-\x{202e}\x{2066}-\x{2069}--\n\t]"));
    let code = |found: &Captures| -> String {
        found[0].chars().map(|c| format!("⟦U+{:04X}⟧", u32::from(c))).collect()
    };
    SPECIAL.replace_all(text, code).into_owned()
}

pub(super) fn unescape(text: &str) -> String {
    let mut pieces = text.split('⟦');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let escaped = piece.strip_prefix("U+").and_then(|piece| piece.split_once('⟧'));
        let decoded = escaped.and_then(|(code, rest)| {
            Some((char::from_u32(u32::from_str_radix(code, 16).ok()?)?, rest))
        });
        let (first, rest) = decoded.unwrap_or(('⟦', piece));
        plain.push(first);
        plain.push_str(rest);
    }
    plain
}
