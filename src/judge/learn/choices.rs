//! Where the solution says one thing or another.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools;

use super::values::Value;
use crate::assignment::marked::{Kind, Line, Slot};
use crate::assignment::{Model, Reply};

pub enum Choice<'a> {
    /// A slot that one of several words fills.
    Word { line: &'a Line, index: usize },
    /// Lines of which a reply has one at most, or any number where they repeat.
    Lines(Vec<&'a Line>),
}

/// A reply, after the one whose prompt it answers.
struct Step<'a> {
    before: Option<&'a Reply>,
    reply: &'a Reply,
}

impl Step<'_> {
    fn field(&self) -> Option<&str> {
        self.before.map(|before| {
            before.file.as_deref().or(before.prompt().map(Line::template)).unwrap_or_default()
        })
    }

    /// The prompt before it and its own.
    fn way(&self) -> (Option<&str>, Option<&str>, Option<&str>) {
        let next =
            self.reply.typed.as_ref().map(|_| self.reply.prompt().map_or("", Line::template));
        (self.field(), next, self.reply.file.as_deref())
    }

    fn answer(&self) -> &str {
        self.before.and_then(|before| before.typed.as_deref()).unwrap_or_default()
    }
}

/// Lines that always come together, and how often in each step.
struct Block<'a> {
    line: &'a Line,
    has_value: bool,
    counts: Vec<usize>,
}

impl Block<'_> {
    fn steps(&self) -> impl Iterator<Item = usize> + Clone {
        self.counts.iter().positions(|count| *count > 0)
    }
}

pub fn choices<'a>(model: &'a Model, values: &[Value<'_>]) -> Vec<Choice<'a>> {
    let steps = model.examples.iter().flat_map(|example| {
        let replies = &example.replies;
        (0..replies.len()).map(|at| Step {
            before: at.checked_sub(1).map(|before| &replies[before]),
            reply: &replies[at],
        })
    });
    let steps = steps.collect_vec();
    let (repeated, single): (Vec<_>, Vec<_>) = blocks(&steps, values)
        .into_iter()
        .partition(|block| block.counts.iter().any(|count| *count > 1));
    let mut choices = words(model);
    choices.extend(rivals(&single, &repeated, &steps).into_iter().map(Choice::Lines));

    // The rows of one table are judged by their values, but how often each of several kinds comes is a result.
    let varies = |block: &&Block| {
        !block.steps().map(|step| block.counts[step]).all_equal()
            || block.steps().count() < model.examples.len()
    };
    let has_company = |block: &&Block| {
        repeated
            .iter()
            .any(|other| block.steps().any(|step| other.counts[step] > block.counts[step]))
    };
    let counted = repeated.iter().filter(varies).filter(|block| {
        has_company(block) || (!block.has_value && block.line.slots().next().is_none())
    });
    let counted = counted
        .map(|block| block.line)
        .filter(|line| line.pattern(None).contains(char::is_alphabetic))
        .collect_vec();
    choices.extend((!counted.is_empty()).then_some(Choice::Lines(counted)));
    choices
}

fn blocks<'a>(steps: &[Step<'a>], values: &[Value<'_>]) -> Vec<Block<'a>> {
    let prompts: HashSet<_> =
        steps.iter().filter_map(|step| step.reply.prompt()).map(Line::template).collect();
    let says_something = |line: &&Line| {
        line.pattern(None).contains(|c: char| c.is_alphanumeric() || c == '_') && !line.is_drawing()
    };
    let lines = steps.iter().flat_map(|step| &step.reply.lines).unique_by(|line| line.template());
    let mut blocks: Vec<Block<'a>> = Vec::new();
    for line in lines.filter(says_something).filter(|line| !prompts.contains(line.template())) {
        let count = |step: &Step| {
            step.reply.lines.iter().filter(|other| other.template() == line.template()).count()
        };
        let counts = steps.iter().map(count).collect_vec();
        let has_value = values.iter().any(|value| value.slot.template == line.template());
        match blocks.iter_mut().find(|block| block.counts == counts) {
            Some(block) => block.has_value |= has_value,
            None => blocks.push(Block { line, has_value, counts }),
        }
    }
    blocks
}

fn rivals<'a>(
    blocks: &[Block<'a>],
    repeated: &[Block<'a>],
    steps: &[Step<'a>],
) -> Vec<Vec<&'a Line>> {
    let ways = |block: &Block| block.steps().map(|step| steps[step].way()).collect::<HashSet<_>>();
    let is_optional = |block: &&Block| {
        let (ways, first) = (ways(block), &steps[block.steps().next().unwrap_or(0)]);
        // A line that comes with being asked again is a refusal, unless it came before anything was typed.
        let refuses = first.way().0 == first.way().1
            && block.steps().all(|step| steps[step].before.is_some())
            && !block.has_value;
        let is_in_doubt = |(at, step): (usize, &Step)| {
            block.counts[at] == 0
                && (ways.contains(&step.way()) || (refuses && step.field() == first.field()))
        };
        steps.iter().enumerate().any(is_in_doubt)
            && !block.steps().all(|step| is_echo(block.line, steps[step].answer()))
    };
    let mut groups: Vec<Vec<&Block<'a>>> = Vec::new();
    for block in blocks.iter().filter(is_optional) {
        let fits = |group: &&mut Vec<&Block>| {
            group.iter().all(|other| block.steps().all(|step| other.counts[step] == 0))
                && group.iter().any(|other| !ways(other).is_disjoint(&ways(block)))
        };
        match groups.iter_mut().find(fits) {
            Some(group) => group.push(block),
            None => groups.push(vec![block]),
        }
    }
    let lines = |group: Vec<&Block<'a>>| {
        let kept = group.iter().filter(|block| match group.len() {
            1 => !is_implied(block, repeated, steps),
            _ => !is_asked_for(block, &group, steps),
        });
        kept.map(|block| block.line).collect_vec()
    };
    // Lines of bare numbers say nothing but their values.
    let has_words = |lines: &Vec<&Line>| {
        lines.iter().any(|line| {
            line.pattern(None).contains(char::is_alphabetic)
                || line.slots().any(|slot| slot.kind == Kind::Word)
        })
    };
    groups.into_iter().map(lines).filter(has_words).collect()
}

/// Whether `line` only says back the word that was typed.
fn is_echo(line: &Line, typed: &str) -> bool {
    let typed = typed.trim().to_lowercase();
    typed.len() > 3
        && !typed.contains(char::is_numeric)
        && line
            .pattern(None)
            .to_lowercase()
            .split(|c: char| !c.is_alphabetic())
            .any(|word| word == typed)
        && line.slots().all(|slot| slot.kind == Kind::Word)
}

/// Whether a line with a result comes just when one command asks for it, so that the result tells all.
fn is_asked_for(block: &Block<'_>, group: &[&Block<'_>], steps: &[Step<'_>]) -> bool {
    let commands = |block: &Block| {
        let of_step = |step: usize| {
            let mut earlier = (0..=step)
                .rev()
                .take_while_inclusive(|at| steps[*at].before.is_some())
                .take(4)
                .enumerate()
                .collect_vec();
            earlier.retain(|(_, at)| steps[*at].before.is_some());
            let tokens = earlier.into_iter().flat_map(|(back, at)| {
                steps[at]
                    .answer()
                    .split(' ')
                    .enumerate()
                    .map(move |(index, token)| (back, index, token))
            });
            tokens.collect::<BTreeSet<_>>()
        };
        block.steps().map(of_step).reduce(|a, b| &a & &b).unwrap_or_default()
    };
    let others = group
        .iter()
        .filter(|other| other.has_value && other.line != block.line)
        .map(|other| commands(other))
        .collect_vec();
    let is_own = |command: &(usize, usize, &str)| {
        others.iter().all(|other| {
            other.iter().any(|theirs| {
                (theirs.0, theirs.1) == (command.0, command.1) && theirs.2 != command.2
            })
        })
    };
    block.has_value && commands(block).iter().any(is_own)
}

/// Whether how often another line repeats already tells when this one comes.
fn is_implied(block: &Block<'_>, repeated: &[Block<'_>], steps: &[Step<'_>]) -> bool {
    let ways: HashSet<_> = block.steps().map(|step| steps[step].way()).collect();
    repeated.iter().any(|other| {
        let mut with_count: HashMap<usize, HashSet<usize>> = HashMap::new();
        for at in steps.iter().positions(|step| ways.contains(&step.way())) {
            with_count.entry(other.counts[at]).or_default().insert(block.counts[at]);
        }
        // Unless it says that there are none.
        with_count.values().all(|counts| counts.len() == 1)
            && with_count.get(&0).is_none_or(|counts| counts.contains(&0))
    })
}

fn words<'m>(model: &'m Model) -> Vec<Choice<'m>> {
    // For each slot: its line, and each word with whether it was typed and whether a 1 stands beside it.
    type Seen<'a> = (&'a Line, Vec<(&'a str, bool, bool)>);
    let mut slots: Vec<(Slot, Seen<'_>)> = Vec::new();
    let mut sequences: HashMap<Slot, HashSet<Vec<&str>>> = HashMap::new();
    for example in &model.examples {
        let mut in_run: HashMap<Slot, Vec<&str>> = HashMap::new();
        for (at, reply) in example.replies.iter().enumerate() {
            let typed = example.replies[..at]
                .iter()
                .rev()
                .filter_map(|reply| reply.typed.as_deref())
                .take(4)
                .flat_map(|line| line.split(' ').chain([line]));
            let typed = typed
                .map(str::to_lowercase)
                .filter(|word| word.contains(char::is_alphabetic))
                .collect_vec();
            for line in &reply.lines {
                for (index, piece) in
                    line.slots().enumerate().filter(|(_, piece)| piece.kind == Kind::Word)
                {
                    let slot = Slot { template: line.template().to_owned(), index };
                    let was_typed =
                        typed.iter().any(|typed| piece.text.to_lowercase().starts_with(typed));
                    let beside_one = index
                        .checked_sub(1)
                        .and_then(|before| line.slots().nth(before))
                        .is_some_and(|before| before.text == "1");
                    let place =
                        slots.iter().position(|(known, _)| *known == slot).unwrap_or_else(|| {
                            slots.push((slot.clone(), (line, Vec::new())));
                            slots.len() - 1
                        });
                    slots[place].1.1.push((&piece.text, was_typed, beside_one));
                    if reply.prompt() != Some(line)
                        || model
                            .shown_draws
                            .iter()
                            .any(|shown| Slot::named(&shown.line).as_ref() == Some(&slot))
                    {
                        in_run.entry(slot).or_default().push(&piece.text);
                    }
                }
            }
        }
        for (slot, words) in in_run {
            sequences.entry(slot).or_default().insert(words);
        }
    }
    let choice = |(slot, (line, seen)): (Slot, Seen<'m>)| {
        let words = seen.iter().map(|(word, ..)| *word).unique().collect_vec();
        let is_plural = words.len() == 2
            && seen.iter().map(|(word, _, one)| (*word == words[0]) == *one).all_equal();
        // Names in a fixed order, as of the months, say nothing.
        let runs = sequences.get(&slot)?;
        let longest = runs.iter().max_by_key(|words| words.len())?;
        let varies = !runs.iter().all(|words| longest.starts_with(words));
        (varies && !is_plural && !seen.iter().all(|(_, typed, _)| *typed))
            .then_some(Choice::Word { line, index: slot.index })
    };
    slots.into_iter().filter_map(choice).collect()
}
