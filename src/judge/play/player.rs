//! Types one of the solution's runs at a stranger's program.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use itertools::Itertools;

use super::closing::{Closing, Given};
use super::habits::{Habits, is_yes_or_no, prompt_key};
use super::side_prompt::{SidePrompt, side_prompt};
use crate::assignment::{Assignment, Example, Model};
use crate::judge::read::{Exit, FreeText, Reading};
use crate::judge::runs::{RunRequest, Runs};
use crate::judge::text::screen::plain;
use crate::run::{Ending, Limit, Plan, Reply, Turn};

/// A program that asks this often between two lines of the case is going round in circles.
const MOST_SIDE_PROMPTS: usize = 60;
const MOST_CLOSING_ANSWERS: usize = 8;
/// How many runs may go into finding the way out.
const MOST_RERUNS: usize = 40;
/// A flood reaches its limit this much sooner.
const FLOODS_A_HANG: usize = 6;

pub struct Player<'r, 'a> {
    pub runs: &'r mut Runs<'a>,
    assignment: &'a Assignment,
    pub model: &'a Model,
    free_text: FreeText,
    /// What a wrong answer to one question has taught about the others does not hold for the right one.
    exits: HashMap<BTreeMap<String, Option<String>>, Exits>,
    /// A program that prints more than this at once is not on its way to the solution's reply.
    most_lines: Option<usize>,
    /// It has been seen to print without end.
    is_flooder: bool,
    /// A program that asks on at one of the lab's own prompts may be waiting for a word to quit on.
    pub tries_quitting: bool,
    /// How many runs had to be waited out.
    pub hangs: usize,
    hangs_in_leaving: usize,
    floods: usize,
}

/// What has been found out about leaving the program.
#[derive(Default)]
struct Exits {
    closing: Closing,
    /// The prompts at which the lab's own lines were typed in runs that went well.
    fields: HashSet<String>,
    reruns: usize,
}

impl<'r, 'a> Player<'r, 'a> {
    pub fn new(runs: &'r mut Runs<'a>, assignment: &'a Assignment, model: &'a Model) -> Self {
        let replies = model.examples.iter().flat_map(|example| &example.replies);
        let most_lines = 10 * replies.map(|reply| reply.lines.len()).max().unwrap_or(0) + 1000;
        let free_text = FreeText::of(model);
        Self {
            runs,
            assignment,
            model,
            free_text,
            exits: HashMap::new(),
            most_lines: Some(most_lines),
            is_flooder: false,
            tries_quitting: true,
            hangs: 0,
            hangs_in_leaving: 0,
            floods: 0,
        }
    }

    pub fn plan(&self, example: &Example, habits: &Habits) -> Result<Plan> {
        let is_steered = self.model.chance.is_scripted();
        Ok(Plan {
            draws: if is_steered { habits.draws.script(example.draws()) } else { Vec::new() },
            held_sites: habits.draws.held.clone(),
            stop_after_lines: self.most_lines,
            ..RunRequest::of(self.assignment.case(&example.case)?).plan
        })
    }

    pub fn play(&mut self, example: &'a Example, habits: &Habits) -> Result<Reading<'a>> {
        self.play_with(example, habits, self.plan(example, habits)?)
    }

    /// With the program's own random numbers, under the clock that `start` picks.
    pub fn play_freely(
        &mut self,
        example: &'a Example,
        habits: &Habits,
        start: u32,
    ) -> Result<Reading<'a>> {
        self.play_with(
            example,
            habits,
            Plan { draws: Vec::new(), start, ..self.plan(example, habits)? },
        )
    }

    pub fn play_with(
        &mut self,
        example: &'a Example,
        habits: &Habits,
        mut plan: Plan,
    ) -> Result<Reading<'a>> {
        let lines = example.input().map(|line| habits.spelling.apply(line)).collect_vec();
        let exits = self.exits.entry(habits.side_prompts.clone()).or_default();
        loop {
            let mut typist = Typist::new(&lines, habits, exits, self.tries_quitting);
            let request = RunRequest {
                name: example.name.clone(),
                plan: plan.clone(),
                case: Some(example.case.clone()),
                example: Some(example.name.clone()),
                probe: true,
            };
            let mut run = self.runs.unlisted(request, &mut |turns| Ok(typist.reply(turns)))?;
            let Typist { typed_in, typed_at, given, exit, .. } = typist;
            let is_whole = typed_in.len() == lines.len();
            run.typed_in = typed_in;
            // Only a run that is let go on tells a flood from a program that has much to say.
            if run.ending == Ending::Stopped
                && given.is_empty()
                && !self.is_flooder
                && plan.stop_after_lines.take().is_some()
            {
                continue;
            }
            if plan.stop_after_lines.is_none() && !self.is_flooder {
                self.is_flooder = matches!(run.ending, Ending::Limit(_));
                self.most_lines = self.most_lines.filter(|_| self.is_flooder);
            }
            let had_to_wait =
                matches!(run.ending, Ending::Limit(Limit::Cpu | Limit::Wall | Limit::Memory));
            let has_flooded = run.ending == Ending::Limit(Limit::Output);
            if is_whole && run.ending == Ending::Exited {
                exits.closing.worked(&given);
                exits.fields.extend(
                    typed_at.into_iter().filter(|_| example.is_typed() && !given.is_empty()),
                );
            } else if is_whole
                && exits.closing.failed(&given, had_to_wait || has_flooded)
                && exits.reruns < MOST_RERUNS
                && self.hangs_in_leaving < 3
            {
                exits.reruns += 1;
                self.hangs_in_leaving += usize::from(had_to_wait);
                continue;
            }
            self.floods += usize::from(has_flooded);
            self.hangs += usize::from(
                had_to_wait || (has_flooded && self.floods.is_multiple_of(FLOODS_A_HANG)),
            );
            let reading =
                Reading::new(example, run, exit, &self.free_text, habits.has_decimal_comma);
            return Ok(reading);
        }
    }
}

struct Typist<'a> {
    lines: &'a [String],
    habits: &'a Habits,
    closing: &'a Closing,
    fields: &'a HashSet<String>,
    tries_quitting: bool,
    typed_in: Vec<usize>,
    typed_at: Vec<String>,
    given: Vec<Given>,
    exit: Exit,
    key: String,
}

impl<'a> Typist<'a> {
    fn new(
        lines: &'a [String],
        habits: &'a Habits,
        exits: &'a Exits,
        tries_quitting: bool,
    ) -> Self {
        Self {
            lines,
            habits,
            closing: &exits.closing,
            fields: &exits.fields,
            tries_quitting,
            typed_in: Vec::new(),
            typed_at: Vec::new(),
            given: Vec::new(),
            exit: Exit::Plain,
            key: String::new(),
        }
    }

    fn reply(&mut self, turns: &[Turn]) -> Reply {
        let now = turns.len() - 1;
        if now - self.typed_in.last().unwrap_or(&0) > MOST_SIDE_PROMPTS {
            return Reply::Nothing;
        }
        let text = plain(&turns[now].output);
        self.key = prompt_key(&text, &self.key);
        let is_field = self.typed_at.contains(&self.key) || self.fields.contains(&self.key);
        let Some(next) = self.lines.get(self.typed_in.len()).filter(|_| self.given.is_empty())
        else {
            return self.close(turns, &text, is_field);
        };
        match (self.habits.side_prompts.get(&self.key), side_prompt(&text)) {
            (Some(Some(answer)), _) => return Reply::Line(answer.clone()),
            (None, Some(SidePrompt::Pause)) if !next.is_empty() => {
                return Reply::Line(String::new());
            }
            (None, asked)
                if !is_field
                    && !is_yes_or_no(next)
                    && (matches!(asked, Some(SidePrompt::Again(_))) && next.len() > 1
                        || self.closing.is_known(&self.key)) =>
            {
                return self.close(turns, &text, false);
            }
            _ => {}
        }
        self.typed_in.push(now);
        self.typed_at.push(self.key.clone());
        Reply::Line(next.clone())
    }

    fn close(&mut self, turns: &[Turn], text: &str, is_field: bool) -> Reply {
        let has_started_over = is_field
            && self.given.iter().any(|given| !given.line.is_empty() && given.key != self.key);
        // A read that skips an Enter goes on under the same prompt.
        let is_asked_again =
            |key: &String| key.trim_end_matches('+') == self.key.trim_end_matches('+');
        let must_end = !self.tries_quitting && self.typed_at.iter().any(is_asked_again);
        if has_started_over || must_end || self.given.len() >= MOST_CLOSING_ANSWERS {
            return Reply::Nothing;
        }
        let screen = turns.iter().map(|turn| plain(&turn.output)).join("\n");
        let Some(given) = self.closing.answer(&self.key, text, &screen, is_field, &self.given)
        else {
            return Reply::Nothing;
        };
        let is_guess =
            !given.line.is_empty() && side_prompt(text).is_none() && !self.key.ends_with('+');
        self.exit = self.exit.max(if is_field {
            Exit::Quit
        } else if is_guess {
            Exit::Guessed
        } else {
            Exit::Plain
        });
        let line = given.line.clone();
        self.given.push(given);
        Reply::Line(line)
    }
}
