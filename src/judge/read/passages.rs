//! Which part of a program's output answers each of the solution's replies.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::assignment::{Example, Reply};
use crate::judge::runs::Run;
use crate::judge::text::passage::Passage;
use crate::run::{END_OF_INPUT, Ending};
use crate::text::pattern;

/// Whether the input has an end and the program has finished, with or without reading that far.
pub fn is_filtered(example: &Example, run: &Run) -> bool {
    run.ending == Ending::Exited
        && example.input().last().is_some_and(|line| line.ends_with(END_OF_INPUT))
}

pub fn of(example: &Example, run: &Run) -> Vec<Passage> {
    let replies = example.replies.iter().filter(|reply| reply.file.is_none()).collect_vec();
    let mut passages = Passage::split(&run.turns, &run.typed_in);
    if is_filtered(example, run) {
        realign(&mut passages, &replies, run);
    }
    passages.iter_mut().zip(replies).for_each(|(passage, reply)| part_lists(passage, reply));
    passages
}

/// A filter may print as it reads, or when it has read everything.
fn realign(passages: &mut Vec<Passage>, replies: &[&Reply], run: &Run) {
    passages.resize_with(replies.len(), Passage::default);
    let last = replies.len() - 1;
    let is_blank = |passage: &Passage| passage.text.trim().is_empty();
    let has_results = |reply: &&Reply| reply.lines.iter().any(|line| line.slots().next().is_some());
    if !replies[..last].iter().any(has_results) {
        if passages[1..last.max(1)].iter().any(|passage| !is_blank(passage))
            && (is_blank(&passages[last])
                || replies[..last].iter().all(|reply| reply.last_line().is_none()))
        {
            passages.fill_with(Passage::default);
            passages[last] = Passage::whole(&run.turns);
        }
    } else if passages[1..last.max(1)].iter().all(is_blank) {
        let text = passages[last].text.clone();
        let mut lines = text.lines().filter(|line| !line.trim().is_empty());
        let counts = replies[1..]
            .iter()
            .map(|reply| reply.lines.iter().filter(|line| !line.is_blank()).count());
        if counts.clone().sum::<usize>() == lines.clone().count() {
            for (passage, count) in passages[1..].iter_mut().zip(counts) {
                *passage = Passage::of_file(&lines.by_ref().take(count).join("\n"));
            }
        }
    }
}

/// `5,120,300` is no one number where the solution has `5, 120, 300`. No byte moves.
fn part_lists(passage: &mut Passage, reply: &Reply) {
    static LIST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"-?[0-9][0-9.]*(?:, -?[0-9][0-9.]*)+"));
    for line in reply
        .lines
        .iter()
        .filter(|_| passage.text.contains(','))
        .map(|line| line.text())
        .collect_vec()
    {
        for list in LIST.find_iter(&line).map(|list| list.as_str().trim_end_matches('.')) {
            passage.text = passage.text.replace(&list.replace(", ", ","), &list.replace(", ", ";"));
        }
    }
}
