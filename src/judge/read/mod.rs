//! A student's run, set reply by reply beside the solution's run on the same input.

mod passages;
mod said;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use itertools::Itertools;

pub use said::{Figure, Place, Said, SaidLine, feature};

use super::runs::Run;
use super::text::passage::Passage;
use crate::assignment::marked::{Kind, Line, Piece, Slot};
use crate::assignment::{Example, Model, Reply};
use crate::run::Ending;

/// A prompt at which more kinds of line than this are typed takes the user's own text.
const FEW_ANSWERS: usize = 8;

/// How far the program went along with the solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// It read every line, and then ended.
    Followed,
    EndedEarly,
    AsksMore,
    /// It crashed, or met a limit.
    BrokeOff,
}

/// How labcheck left a program that asked on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// It did not ask, or its question was understood.
    #[default]
    Plain,
    /// With an answer that may have had a bearing on what followed.
    Guessed,
    /// With a word for quitting, at one of the lab's own prompts. Its game may not have been over.
    Quit,
}

pub struct Reading<'a> {
    pub example: &'a Example,
    pub run: Rc<Run>,
    pub flow: Flow,
    pub exit: Exit,
    /// For each of the example's replies that the program came to.
    said: Vec<Option<Said>>,
}

/// The user's own words among the lines that are typed in a lab.
pub struct FreeText(HashSet<String>);

impl FreeText {
    pub fn of(model: &Model) -> Self {
        let mut by_prompt: HashMap<&str, HashSet<&str>> = HashMap::new();
        for reply in model.examples.iter().flat_map(|example| &example.replies) {
            let typed = reply
                .typed
                .as_deref()
                .filter(|typed| typed.split(' ').any(|word| word.starts_with(char::is_alphabetic)));
            by_prompt.entry(reply.prompt().map_or("", Line::template)).or_default().extend(typed);
        }
        let words = |line: &&str| {
            line.split(' ').filter(|word| word.starts_with(char::is_alphabetic)).join(" ")
        };
        let free = by_prompt
            .into_values()
            .filter(|lines| lines.iter().map(words).unique().count() > FEW_ANSWERS);
        Self(free.flatten().map(String::from).collect())
    }

    /// What to mask in a student's lines, so that they read the same in every run. The longest is first.
    fn phrases(&self, example: &Example) -> Vec<String> {
        let made = example
            .lines()
            .flat_map(Line::slots)
            .filter(|slot| slot.kind == Kind::Value)
            .map(|slot| slot.text.as_str());
        let typed = example
            .input()
            .filter(|line| self.0.contains(*line))
            .flat_map(|line| line.split(' ').filter(|word| word.len() > 3).chain([line]));
        let phrases = made
            .chain(typed)
            .filter(|text| text.trim().len() > 1 && text.contains(char::is_alphabetic));
        phrases
            .map(|text| text.trim().to_lowercase())
            .unique()
            .take(200)
            .sorted_by_key(|text| usize::MAX - text.len())
            .collect()
    }
}

impl<'a> Reading<'a> {
    pub fn new(
        example: &'a Example,
        run: Run,
        exit: Exit,
        free_text: &FreeText,
        has_decimal_comma: bool,
    ) -> Self {
        let flow = match run.ending {
            Ending::Crashed(_) | Ending::Limit(_) | Ending::Stopped => Flow::BrokeOff,
            _ if passages::is_filtered(example, &run) => Flow::Followed,
            _ if run.typed_in.len() < example.input().count() => Flow::EndedEarly,
            Ending::Waiting => Flow::AsksMore,
            Ending::Exited => Flow::Followed,
        };
        let phrases = free_text.phrases(example);
        let mut passages = passages::of(example, &run).into_iter();
        let said = example.replies.iter().map(|reply| match &reply.file {
            None => {
                passages.next().map(|passage| Said::new(passage, "", &phrases, has_decimal_comma))
            }
            Some(name) => (flow == Flow::Followed).then(|| {
                Said::new(
                    Passage::of_file(run.files.get(name).map_or("", String::as_str)),
                    name,
                    &phrases,
                    has_decimal_comma,
                )
            }),
        });
        Self { example, said: said.collect(), run: Rc::new(run), flow, exit }
    }

    pub fn said(&self, reply: usize) -> Option<&Said> {
        self.said.get(reply)?.as_ref()
    }

    /// Each reply that the program came to, with the solution's.
    pub fn replies(&self) -> impl Iterator<Item = (usize, &'a Reply, &Said)> {
        let pairs = self.example.replies.iter().zip(&self.said).enumerate();
        pairs.filter_map(|(at, (reply, said))| Some((at, reply, said.as_ref()?)))
    }

    /// The reply in which the run ended.
    pub fn last(&self) -> usize {
        self.run.typed_in.len()
    }

    /// Whether the run left the solution's way in this reply, so that what is missing there tells nothing.
    pub fn strays_in(&self, reply: usize) -> bool {
        self.flow != Flow::Followed && reply == self.last()
    }

    /// Whether it ended with nothing typed, so that no answer of labcheck's can have led it astray.
    pub fn reads_nothing(&self) -> bool {
        self.flow == Flow::EndedEarly && self.run.turns.iter().all(|turn| turn.typed.is_none())
    }

    pub fn is_safe(&self) -> bool {
        self.example.doubt.is_none()
    }
}

/// What the solution has in `slot` in one reply, each with the index of its line.
pub fn filled<'a>(reply: &'a Reply, slot: &Slot, kind: Kind) -> Vec<(usize, &'a Piece)> {
    let pieces =
        reply.lines.iter().enumerate().filter_map(|(at, line)| Some((at, slot.in_line(line)?)));
    pieces.filter(|(_, piece)| piece.kind == kind).collect()
}
