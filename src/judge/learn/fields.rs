//! What the typed cases say about each prompt: which lines it takes, and in what range.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::templates::{Marker, is_number};
use crate::assignment::Reply;
use crate::assignment::marked::Kind;
use crate::judge::text::numbers::{Number, numbers};
use crate::text::clip;

pub const RECENT: usize = 10;

/// The prompt before a read.
#[derive(Default)]
pub struct Field {
    /// How a message names it.
    pub name: String,
    /// Every line typed here, in order.
    pub lines: Vec<String>,
    /// Those that ended a run.
    pub last_lines: Vec<String>,
    /// Lines that stand for a command, as a sentinel does, and are no part of a column's range.
    pub commands: Vec<String>,
    pub takes_text: bool,
    /// How few and how many numbers a line holds, where that varies.
    pub list: Option<(usize, usize)>,
    /// The list is as long as the line before it says.
    pub is_counted: bool,
    /// By how many numbers the line has, and which of them this is.
    columns: HashMap<(usize, usize), usize>,
}

/// One number of a field's lines.
#[derive(Default)]
pub struct Column {
    pub field: usize,
    pub typed: Vec<f64>,
    pub low: f64,
    pub high: f64,
    pub decimals: i32,
    /// Typed values were `low` and whole multiples of this.
    pub grain: f64,
    /// Only the typed values are known to be allowed, as in a menu.
    pub is_closed: bool,
    /// The solution makes something of a fraction here, though none was typed.
    pub takes_fractions: Cell<bool>,
    /// Zeros fill it to this many digits.
    pub width: usize,
    /// The digits are those of a smaller base.
    pub is_binary: bool,
    /// The ways of working out a value from the run that the typed values follow.
    pub hints: Vec<Hint>,
}

/// A value that the run so far suggests, such as the answer to a sum.
#[derive(Clone, Copy, PartialEq)]
pub enum Hint {
    Sum,
    Difference,
    Product,
    Quotient,
    /// The outcome of the first or the latest draw, plus this.
    Drawn {
        first: bool,
        offset: f64,
    },
}

impl Hint {
    pub fn value(self, so_far: &[Reply]) -> Option<f64> {
        if let Self::Drawn { first, offset } = self {
            let mut draws = so_far.iter().flat_map(|reply| &reply.draws);
            return Some(
                f64::from(if first { draws.next() } else { draws.next_back() }?.parts().0) + offset,
            );
        }
        let (b, a) = shown(&so_far[so_far.len() - 1..]).next_tuple()?;
        Some(match self {
            Self::Sum => a + b,
            Self::Difference => a - b,
            Self::Product => a * b,
            _ => a / b,
        })
    }
}

/// The numbers that the solution has worked out so far, the latest first.
pub fn shown(so_far: &[Reply]) -> impl Iterator<Item = f64> {
    let pieces = so_far.iter().flat_map(|reply| &reply.lines).flat_map(|line| line.pieces());
    pieces
        .rev()
        .filter(|piece| is_number(piece))
        .filter_map(|piece| Some(numbers(&piece.text).next()?.value))
}

/// A number in a typed line.
#[derive(Clone)]
pub struct Entry {
    pub turn: usize,
    pub column: usize,
    pub value: f64,
    pub span: Range<usize>,
}

pub struct Fields {
    pub fields: Vec<Field>,
    pub columns: Vec<Column>,
    by_prompt: HashMap<String, usize>,
    /// Every case types as many lines, so a silent read is known by its place.
    is_straight: bool,
}

impl Fields {
    pub fn of(cases: &[&[Reply]], marker: &Marker<'_>) -> Self {
        let lengths = cases.iter().map(|case| reads(case).count());
        let mut all = Self {
            fields: Vec::new(),
            columns: Vec::new(),
            by_prompt: HashMap::new(),
            is_straight: { lengths }.all_equal(),
        };
        // For each field: each line typed there, and the field that came next.
        let mut steps: Vec<Vec<(&str, Option<String>)>> = Vec::new();
        for case in cases {
            for (turn, typed) in reads(case) {
                let [exact, general] = all.keys(&case[turn], turn);
                let id = *all.by_prompt.entry(exact).or_insert(all.fields.len());
                all.by_prompt.entry(general).or_insert(id);
                if id == all.fields.len() {
                    let prompt = case[turn]
                        .last_line()
                        .map(|line| format!("at `{}`", clip(&line.pattern(None), 50)));
                    let name =
                        prompt.unwrap_or_else(|| format!("on line {} of the input", turn + 1));
                    all.fields.push(Field { name, is_counted: true, ..Field::default() });
                    steps.push(Vec::new());
                }
                let next = case.get(turn + 1).filter(|next| next.typed.is_some());
                let next = next.map(|next| all.keys(next, turn + 1)[1].clone());
                let field = &mut all.fields[id];
                field.lines.push(typed.to_owned());
                field.last_lines.extend(next.is_none().then(|| typed.to_owned()));
                field.takes_text |= marker.is_free_text(typed);
                field.is_counted &= count_before(case, turn) == Some(numbers(typed).count());
                steps[id].push((typed, next));
            }
        }
        for (field, steps) in all.fields.iter_mut().zip(&steps) {
            field.commands = commands(steps, marker);
            let counts = field.lines.iter().filter(|line| !field.commands.contains(line));
            let counts = counts
                .map(|line| (!line.contains(char::is_alphabetic)).then(|| numbers(line).count()));
            let counts: Vec<_> = counts.flatten().filter(|count| *count > 0).collect();
            field.list = counts
                .into_iter()
                .minmax()
                .into_option()
                .filter(|(least, most)| least < most || (field.is_counted && *most > 1));
        }
        cases.iter().for_each(|case| all.add_columns(case, marker));
        all.describe_columns(cases);
        all
    }

    /// With the words that vary in the prompt, and without.
    fn keys(&self, reply: &Reply, turn: usize) -> [String; 2] {
        let Some(line) = reply.last_line() else {
            return [(); 2]
                .map(|()| format!("#{}", if self.is_straight { turn } else { turn.min(1) }));
        };
        let mut words = line.slots().filter(|slot| slot.kind == Kind::Word).map(|slot| &slot.text);
        [format!("{}{}", line.template(), words.join(" ")), line.template().to_owned()]
    }

    pub fn at(&self, reply: &Reply, turn: usize) -> Option<usize> {
        self.keys(reply, turn).iter().find_map(|key| self.by_prompt.get(key).copied())
    }

    fn add_columns(&mut self, case: &[Reply], marker: &Marker<'_>) {
        for (turn, typed) in reads(case) {
            let Some(id) = self.at(&case[turn], turn) else { continue };
            let field = &mut self.fields[id];
            let is_sentence = marker.is_free_text(typed)
                && numbers(typed).any(|number| !stands_alone(typed, &number));
            if is_sentence || field.commands.iter().any(|command| command == typed) {
                continue;
            }
            let found = numbers(typed).collect_vec();
            for (index, number) in found.iter().enumerate() {
                let key = if field.list.is_some() { (0, 0) } else { (found.len(), index) };
                let column = *field.columns.entry(key).or_insert(self.columns.len());
                if column == self.columns.len() {
                    self.columns.push(Column { field: id, is_binary: true, ..Column::default() });
                }
                let (column, text) = (&mut self.columns[column], &typed[number.span.clone()]);
                column.typed.push(number.value);
                column.decimals = column.decimals.max(number.decimals).min(6);
                column.is_binary &= text.chars().all(|digit| "01".contains(digit));
                if text.starts_with('0') && number.decimals == 0 {
                    column.width = column.width.max(text.len());
                }
            }
        }
    }

    fn describe_columns(&mut self, cases: &[&[Reply]]) {
        let entries = cases
            .iter()
            .flat_map(|case| self.entries(case).into_iter().map(|entry| (*case, entry)));
        let by_column = entries.into_group_map_by(|(_, entry)| entry.column);
        for (id, column) in self.columns.iter_mut().enumerate() {
            let sorted =
                column.typed.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
            (column.low, column.high) = (sorted[0], sorted[sorted.len() - 1]);
            column.is_binary &= column.high >= 100.0;
            // Long digit strings are codes, and a float cannot hold them.
            column.is_closed = (sorted.len() * 2 <= column.typed.len() && sorted.len() <= 8)
                || column.high >= 1e15;
            let divides =
                |grain: &f64| sorted.len() > 1 && sorted.iter().all(|value| value % grain == 0.0);
            let is_odd = sorted.len() > 1 && sorted.iter().all(|value| value.abs() % 2.0 == 1.0);
            let grain = [1000.0, 100.0, 50.0, 25.0, 20.0, 10.0, 5.0, 2.0].into_iter().find(divides);
            column.grain = grain.or(is_odd.then_some(2.0)).unwrap_or(column.unit());
            column.hints = hints(by_column.get(&id).map_or(&[], Vec::as_slice));
        }
    }

    /// The numbers of `line`, if it were typed at a field, with their columns.
    pub fn numbers_in(&self, field: usize, line: &str) -> Vec<(usize, Number)> {
        let field = &self.fields[field];
        let found = numbers(line)
            .filter(|_| !field.commands.iter().any(|command| command == line))
            .collect_vec();
        let key = |index| if field.list.is_some() { (0, 0) } else { (found.len(), index) };
        let with_column = |(index, number): (usize, &Number)| {
            Some((*field.columns.get(&key(index))?, number.clone()))
        };
        found.iter().enumerate().filter_map(with_column).collect()
    }

    /// The last few choices from a menu before `turn`, and how many kinds of line have been printed by
    /// then. What a menu does may depend on them.
    pub fn history(&self, run: &[Reply], turn: usize) -> String {
        let chosen = self
            .recent_entries(&run[..turn])
            .into_iter()
            .filter(|entry| self.columns[entry.column].is_closed);
        let chosen = chosen.rev().take(3).map(|entry| entry.value).join(" ");
        let kinds = run[turn.saturating_sub(RECENT)..turn]
            .iter()
            .flat_map(|reply| &reply.lines)
            .map(|line| line.template())
            .unique()
            .count();
        if chosen.is_empty() { chosen } else { format!("{chosen} {kinds}") }
    }

    pub fn entries(&self, run: &[Reply]) -> Vec<Entry> {
        self.entries_from(run, 0)
    }

    /// Those of the last few lines, so that a long run takes no longer for each line than a short one.
    pub fn recent_entries(&self, run: &[Reply]) -> Vec<Entry> {
        self.entries_from(run, run.len().saturating_sub(RECENT))
    }

    fn entries_from(&self, run: &[Reply], first: usize) -> Vec<Entry> {
        let of_line = |(turn, typed)| {
            let found = self.at(&run[turn], turn).map(|field| self.numbers_in(field, typed));
            found.into_iter().flatten().map(move |(column, number)| Entry {
                turn,
                column,
                value: number.value,
                span: number.span,
            })
        };
        reads(&run[first..]).map(|(turn, typed)| (first + turn, typed)).flat_map(of_line).collect()
    }
}

impl Column {
    pub fn unit(&self) -> f64 {
        10f64.powi(-self.decimals)
    }

    pub fn spell(&self, value: f64) -> String {
        let text = format!("{:.*}", self.decimals.max(2) as usize, value + 0.0);
        format!("{:0>1$}", text.trim_end_matches('0').trim_end_matches('.'), self.width)
    }
}

/// Each typed line, with the index of the reply that it answers.
pub fn reads(run: &[Reply]) -> impl Iterator<Item = (usize, &str)> {
    run.iter().enumerate().filter_map(|(turn, reply)| Some((turn, reply.typed.as_deref()?)))
}

/// The whole number that was typed just before `turn`.
pub fn count_before(run: &[Reply], turn: usize) -> Option<usize> {
    run[turn.checked_sub(1)?].typed.as_ref()?.trim().parse().ok()
}

fn stands_alone(line: &str, number: &Number) -> bool {
    !line[..number.span.start].ends_with(char::is_alphabetic)
        && !line[number.span.end..].starts_with(char::is_alphabetic)
}

/// A line that always leads on to where no other line of its field does.
fn commands(steps: &[(&str, Option<String>)], marker: &Marker<'_>) -> Vec<String> {
    let is_command = |line: &&str| {
        let (own, others): (Vec<_>, Vec<_>) = steps.iter().partition(|(typed, _)| typed == line);
        let is_named = own.len() > 1
            || line.trim().parse().is_ok_and(|value| marker.literals.numbers.contains(&value));
        is_named
            && !others.is_empty()
            && own.iter().all(|(_, next)| others.iter().all(|(_, other)| other != next))
            && others.iter().map(|(_, next)| next).all_equal()
    };
    steps.iter().map(|(line, _)| *line).unique().filter(is_command).map(String::from).collect()
}

fn hints(entries: &[(&[Reply], Entry)]) -> Vec<Hint> {
    let is_last = |(case, entry): &&(&[Reply], Entry)| case[entry.turn + 1].typed.is_none();
    let holds = |hint: Hint, (case, entry): &(&[Reply], Entry)| {
        hint.value(&case[..=entry.turn]) == Some(entry.value)
    };
    let mut candidates = vec![Hint::Sum, Hint::Difference, Hint::Product, Hint::Quotient];
    for first in [true, false] {
        let outcome = Hint::Drawn { first, offset: 0.0 };
        let offsets = entries
            .iter()
            .filter(is_last)
            .filter_map(|(case, entry)| Some(entry.value - outcome.value(&case[..=entry.turn])?));
        let offsets = offsets.collect_vec();
        let agreed = offsets
            .iter()
            .copied()
            .filter(|offset| offsets.iter().filter(|other| *other == offset).count() > 1);
        candidates.extend(
            [0.0, 1.0]
                .into_iter()
                .chain(agreed.take(1))
                .map(|offset| Hint::Drawn { first, offset }),
        );
    }
    let fits = |hint: &Hint| {
        let share = |entries: Vec<&(&[Reply], Entry)>| {
            entries.iter().filter(|entry| holds(*hint, entry)).count() as f64
                / entries.len().max(1) as f64
        };
        share(entries.iter().collect()) >= 0.3
            || share(entries.iter().filter(is_last).collect()) >= 0.5
    };
    candidates.into_iter().filter(fits).collect()
}
