//! A diff of many files that shows each kind of change once. One edit to a solution changes the same
//! line in every case, and often in every turn.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use regex::Regex;
use similar::{DiffTag, TextDiff};

use super::counted;
use crate::text::{pattern, visible};

const DIFF_TIME: Duration = Duration::from_secs(1);
const MOST_CHANGES: usize = 20;
const MOST_LINES: usize = 8;

struct Change<'a> {
    file: &'a str,
    line: usize,
    above: Option<&'a str>,
    removed: Vec<&'a str>,
    added: Vec<&'a str>,
    /// The file of each later change that has only lines like those shown.
    repeats: Vec<&'a str>,
}

#[derive(Default)]
pub struct Summary<'a> {
    changes: Vec<Change<'a>>,
    /// For each shape of line, removed or added, the change that has it first.
    shown: HashMap<(bool, String), usize>,
}

/// A line without its numbers and what was typed.
fn shape(line: &str) -> String {
    static VARIES: LazyLock<Regex> = LazyLock::new(|| pattern("«.*»|-?[0-9][0-9.,/]*"));
    VARIES.replace_all(line, " ").split_whitespace().collect()
}

impl<'a> Summary<'a> {
    pub fn add(&mut self, file: &'a str, old: &'a str, new: &'a str) {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
        for (_, from, to) in
            diff.ops().iter().map(|op| op.as_tag_tuple()).filter(|op| op.0 != DiffTag::Equal)
        {
            let above = from.start.checked_sub(1).map(|at| old[at]);
            let (line, removed, added) = (to.start + 1, old[from].to_vec(), new[to].to_vec());
            let keys = removed.iter().map(|line| (false, shape(line)));
            let keys = Vec::from_iter(keys.chain(added.iter().map(|line| (true, shape(line)))));
            let earlier: Option<Vec<_>> =
                keys.iter().map(|key| self.shown.get(key).copied()).collect();
            if let Some(like) = earlier.and_then(|all| all.into_iter().max()) {
                self.changes[like].repeats.push(file);
                continue;
            }
            for key in keys {
                self.shown.entry(key).or_insert(self.changes.len());
            }
            self.changes.push(Change { file, line, above, removed, added, repeats: Vec::new() });
        }
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        for change in self.changes.iter().take(MOST_CHANGES) {
            write!(out, "{}, line {}", visible(change.file), change.line)?;
            if !change.repeats.is_empty() {
                let files = counted(BTreeSet::from_iter(&change.repeats).len(), "file");
                write!(out, ", and {} more like it in {files}", change.repeats.len())?;
            }
            writeln!(out, ":")?;
            print_lines(out, ' ', Style::new(), change.above.as_slice())?;
            print_lines(out, '-', AnsiColor::Red.on_default(), &change.removed)?;
            print_lines(out, '+', AnsiColor::Green.on_default(), &change.added)?;
        }
        match self.changes.len().saturating_sub(MOST_CHANGES) {
            0 => Ok(()),
            more => writeln!(out, "... and {}", counted(more, "other change")),
        }
    }
}

fn print_lines(out: &mut dyn Write, sign: char, style: Style, lines: &[&str]) -> io::Result<()> {
    for line in lines.iter().take(MOST_LINES) {
        writeln!(out, "{style}{sign}{}{style:#}", visible(line))?;
    }
    match lines.len().saturating_sub(MOST_LINES) {
        0 => Ok(()),
        more => writeln!(out, "{style}{sign}... and {}{style:#}", counted(more, "more line")),
    }
}
