//! Types a fixed list of lines, and deals with the questions that are no part of it.

use super::habits::{is_yes_or_no, prompt_key};
use super::side_prompt::{SidePrompt, side_prompt};
use crate::judge::text::screen::plain;
use crate::run::{Reply, Turn};

/// For a program that holds its window open with a read and no words: `cin >>` needs more than Enter.
const NUDGES: [&str; 3] = ["", "", "0"];
/// A program that pauses more often than this between two lines is going round in circles.
const MOST_SIDE_PROMPTS: usize = 100;

pub struct Lines<'a> {
    lines: &'a [String],
    /// The reference's turns. Where it asked a side prompt, the line is meant for that side prompt.
    model: &'a [Turn],
    /// The turn in which each line was typed.
    pub typed_in: Vec<usize>,
    /// The prompts that were found to be pauses, whatever their words.
    pub pauses: Vec<String>,
    prompt: String,
    /// How many reads in a row came with no words.
    silent: usize,
    paused: bool,
    /// Every line goes to the next read, whatever was asked.
    verbatim: bool,
}

impl<'a> Lines<'a> {
    pub fn new(lines: &'a [String], model: &'a [Turn]) -> Self {
        Self {
            lines,
            model,
            typed_in: Vec::new(),
            pauses: Vec::new(),
            prompt: String::new(),
            silent: 0,
            paused: false,
            verbatim: false,
        }
    }

    /// For the reference, which the lines were written for.
    pub fn verbatim(lines: &'a [String]) -> Self {
        Self { verbatim: true, ..Self::new(lines, &[]) }
    }

    pub fn reply(&mut self, turns: &[Turn]) -> Reply {
        let now = turns.len() - 1;
        let used = self.typed_in.len();
        if now - self.typed_in.last().unwrap_or(&0) > MOST_SIDE_PROMPTS {
            return Reply::Nothing;
        }
        let question = plain(&turns[now].output);
        let is_silent = question.trim().is_empty();
        let next = self.lines.get(used);
        let asked = side_prompt(&question);
        let is_meant = |asked: &SidePrompt| {
            let expected = self.model.get(used).and_then(|turn| side_prompt(&plain(&turn.output)));
            let is_answered = matches!(asked, SidePrompt::Again(_))
                && next.is_some_and(|line| is_yes_or_no(line));
            is_answered
                || expected.is_some_and(|kind| {
                    std::mem::discriminant(&kind) == std::mem::discriminant(asked)
                })
        };
        let asked = asked.filter(|asked| next.is_none() || !(self.verbatim || is_meant(asked)));
        self.prompt = prompt_key(&question, &self.prompt);
        let asked = asked.or(self.pauses.contains(&self.prompt).then_some(SidePrompt::Pause));
        let was_paused = std::mem::replace(&mut self.paused, asked == Some(SidePrompt::Pause));
        if !is_silent {
            self.silent = 0;
        }
        let line = match (asked, next) {
            (Some(SidePrompt::Pause), _) => "",
            (Some(SidePrompt::Again(no)), _) => return Reply::Line(no),
            // `cin.ignore(); cin.get();` takes Enter twice, and `cin >> key` takes a character.
            (None, Some(_)) if was_paused && is_silent && self.silent + 1 < NUDGES.len() => {
                self.paused = true;
                self.silent += 1;
                NUDGES[self.silent]
            }
            (None, Some(line)) => {
                self.typed_in.push(now);
                self.silent = 0;
                line
            }
            (None, None) if self.verbatim || asks_for_a_value(&question) => return Reply::Nothing,
            (None, None) => {
                let Some(nudge) = NUDGES.get(self.silent) else { return Reply::Nothing };
                self.silent += 1;
                nudge
            }
        };
        Reply::Line(line.to_owned())
    }
}

pub fn asks_for_a_value(question: &str) -> bool {
    let left_on_the_line = !question.rsplit('\n').next().unwrap_or_default().trim().is_empty();
    let question = question.trim_end();
    question.ends_with(['?', ':', '>']) || (left_on_the_line && !question.ends_with(['.', '!']))
}
