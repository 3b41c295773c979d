//! Which input is so like the typed cases that a handout must allow it. Only that costs points.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::fields::{Entry, Fields, reads, shown};
use super::literals::Literals;
use super::templates::{is_number, with_rows_joined};
use super::user::STRAY_WORD;
use crate::assignment::Reply;
use crate::assignment::marked::{Kind, Line};
use crate::judge::text::numbers::numbers;
use crate::text::clip;

/// A run of this many lines is never too long.
const SHORT_RUN: usize = 10;

pub struct Doubt {
    /// Reads on from "differs from the solution on".
    pub text: String,
    pub handled: bool,
}

pub struct Safety<'a> {
    fields: &'a Fields,
    literals: &'a Literals,
    longest: usize,
    templates: HashSet<String>,
    /// The templates that have shown a negative number.
    negative: HashSet<String>,
    /// How a column's value compared with the latest of another column, or of itself.
    orders: HashMap<(usize, usize), Vec<Ordering>>,
    repeated: HashSet<usize>,
    /// The columns where more was typed than the number last shown.
    exceeded: HashSet<usize>,
    overflows: bool,
}

fn template(line: &Line) -> String {
    with_rows_joined(line).0.template().to_owned()
}

fn lines(run: &[Reply]) -> impl Iterator<Item = &Line> {
    run.iter().flat_map(|reply| &reply.lines).filter(|line| !line.is_blank())
}

fn is_negative(line: &Line) -> bool {
    line.slots().any(|slot| is_number(slot) && slot.text.starts_with('-'))
}

/// Whether a result is too large for an `int`.
fn overflows(run: &[Reply]) -> bool {
    shown(run).any(|value| value.abs() > i32::MAX.into())
}

fn orders(entries: &[Entry]) -> Vec<((usize, usize), Ordering)> {
    let mut latest: Vec<&Entry> = Vec::new();
    let mut found = Vec::new();
    for entry in entries {
        found.extend(
            latest.iter().map(|before| {
                ((before.column, entry.column), entry.value.total_cmp(&before.value))
            }),
        );
        latest.retain(|before| before.column != entry.column);
        latest.push(entry);
    }
    found
}

fn repeats(entries: &[Entry]) -> impl Iterator<Item = usize> {
    entries
        .iter()
        .duplicates_by(|entry| (entry.column, entry.value.to_bits()))
        .map(|entry| entry.column)
}

fn exceeds(run: &[Reply], entry: &Entry) -> bool {
    shown(&run[entry.turn..=entry.turn]).next().is_some_and(|limit| entry.value > limit)
}

impl<'a> Safety<'a> {
    pub fn of(cases: &[&[Reply]], fields: &'a Fields, literals: &'a Literals) -> Self {
        let entries = cases.iter().map(|case| fields.entries(case)).collect_vec();
        let all_lines = || cases.iter().flat_map(|case| lines(case));
        let exceeded = cases.iter().zip(&entries).flat_map(|(case, entries)| {
            entries.iter().filter(|entry| exceeds(case, entry)).map(|entry| entry.column)
        });
        Self {
            fields,
            literals,
            longest: cases.iter().map(|case| reads(case).count()).max().unwrap_or(0).max(SHORT_RUN),
            templates: all_lines().map(template).collect(),
            negative: all_lines().filter(|line| is_negative(line)).map(template).collect(),
            orders: entries.iter().flat_map(|entries| orders(entries)).into_group_map(),
            repeated: entries.iter().flat_map(|entries| repeats(entries)).collect(),
            exceeded: exceeded.collect(),
            overflows: cases.iter().any(|case| overflows(case)),
        }
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Takes what the solution prints on a typed case's own input, under other draws, as known.
    pub fn accept(&mut self, run: &[Reply]) {
        self.templates.extend(lines(run).map(template));
        self.negative.extend(lines(run).filter(|line| is_negative(line)).map(template));
    }

    /// The first line of a kind that no typed case prints.
    pub fn new_line<'r>(&self, run: &'r [Reply]) -> Option<&'r Line> {
        lines(run).find(|line| !line.is_drawing() && !self.templates.contains(&template(line)))
    }

    /// Whether the solution goes astray here, or only puts up with what makes no sense to it.
    pub fn is_nonsense(&self, run: &[Reply]) -> bool {
        let is_stray = |entry: &Entry| {
            let column = &self.fields.columns[entry.column];
            let asks_again =
                self.fields.at(&run[entry.turn + 1], entry.turn + 1) == Some(column.field);
            let takes_negatives = column.low == 0.0
                || self.fields.fields[column.field].lines.iter().any(|line| line.contains('-'));
            // A prompt that names numbers on both sides of all that was typed states its range.
            let labels = run[entry.turn]
                .lines
                .iter()
                .flat_map(|line| line.pieces())
                .filter(|piece| piece.kind == Kind::Label);
            let stated = labels
                .flat_map(|label| numbers(&label.text).map(|number| number.value))
                .minmax()
                .into_option();
            let stated = stated
                .filter(|(low, high)| *low <= column.low && column.high <= *high && low < high);
            (entry.value < 0.0 && !asks_again && !takes_negatives)
                || stated
                    .is_some_and(|(low, high)| !(low..=high).contains(&entry.value) && !asks_again)
        };
        let is_stray = self.fields.entries(run).iter().any(is_stray)
            || reads(run).any(|(_, typed)| typed.contains(STRAY_WORD));
        let is_odd = |line: &Line| {
            let mut values = line.slots().filter(|slot| slot.kind == Kind::Value);
            values.any(|slot| {
                ["nan", "inf", "infinity", "none", "null"]
                    .contains(&slot.text.trim_start_matches('-').to_lowercase().as_str())
            })
        };
        lines(run).any(is_odd)
            || (overflows(run) && !self.overflows)
            || (is_stray && self.new_line(run).is_none())
    }

    /// Every way in which the input of `run` is unlike the cases'.
    pub fn doubts(&self, run: &[Reply], is_edge: bool) -> Vec<Doubt> {
        let entries = self.fields.entries(run);
        let name = |column: usize| &self.fields.fields[self.fields.columns[column].field].name;
        let plain = |text: String| Doubt { text, handled: false };
        let mut doubts =
            entries.iter().filter_map(|entry| self.of_number(run, entry)).collect_vec();
        doubts.extend(reads(run).filter_map(|(turn, typed)| self.of_line(run, turn, typed)));
        if reads(run).count() > self.longest {
            doubts.push(Doubt {
                text: format!("more than {} typed lines", self.longest),
                handled: true,
            });
        }
        // An edge of the solution's own is meant, though it takes two equal numbers.
        if !is_edge {
            let is_odd = |column: &usize| {
                entries
                    .iter()
                    .any(|entry| entry.column == *column && self.of_number(run, entry).is_some())
            };
            let is_plain =
                |column: &usize| !self.fields.columns[*column].is_closed && !is_odd(column);
            let is_open = |column: &usize| is_plain(column) && doubts.is_empty();
            let repeat =
                repeats(&entries).filter(is_open).find(|column| !self.repeated.contains(column));
            let broken = orders(&entries)
                .into_iter()
                .find(|((a, b), order)| is_plain(a) && is_plain(b) && self.breaks(*a, *b, *order));
            let excess = entries.iter().find(|entry| {
                is_open(&entry.column)
                    && !self.exceeded.contains(&entry.column)
                    && exceeds(run, entry)
            });
            let text = (broken.map(|((a, b), _)| {
                format!("another order between the numbers {} and {}", name(a), name(b))
            }))
            .or(repeat.map(|column| format!("the same number twice {}", name(column))))
            .or(excess.map(|entry| format!("more than was just shown {}", name(entry.column))));
            doubts.extend(text.map(plain));
        }
        if let Some(line) = self.new_line(run) {
            let text = format!("input that leads to `{}`", clip(&line.pattern(None), 60));
            // The branch explains whichever oddity reached it.
            doubts.drain(..doubts.len().min(1));
            doubts.insert(0, Doubt { text, handled: true });
        } else if doubts.is_empty()
            && lines(run).any(|line| is_negative(line) && !self.negative.contains(&template(line)))
        {
            doubts.push(plain("input that gives a negative result".to_owned()));
        }
        doubts.into_iter().unique_by(|doubt| doubt.text.clone()).collect()
    }

    fn breaks(&self, a: usize, b: usize, order: Ordering) -> bool {
        let Some(seen) = self.orders.get(&(a, b)).filter(|seen| a != b || seen.len() >= 4) else {
            return false;
        };
        !(seen.contains(&order)
            || seen.contains(&Ordering::Less) && seen.contains(&Ordering::Greater))
    }

    fn of_number(&self, run: &[Reply], entry: &Entry) -> Option<Doubt> {
        let (column, value) = (&self.fields.columns[entry.column], entry.value);
        if column.typed.contains(&value)
            || column.hints.iter().any(|hint| hint.value(&run[..=entry.turn]) == Some(value))
        {
            return None;
        }
        let steps = value / column.unit();
        let what = match value {
            0.0 if column.low > 0.0 => "0".to_owned(),
            _ if value < 0.0 && column.low >= 0.0 => "a negative number".to_owned(),
            _ if value < column.low => format!("a number below {}", column.spell(column.low)),
            _ if value > column.high => format!("a number above {}", column.spell(column.high)),
            _ if (steps - steps.round()).abs() > 1e-6 => "more decimals".to_owned(),
            _ if column.is_closed => column.spell(value),
            _ => return None,
        };
        let text = format!("{what} {}", self.fields.fields[column.field].name);
        Some(Doubt { text, handled: self.literals.compared.contains(&value) })
    }

    fn of_line(&self, run: &[Reply], turn: usize, typed: &str) -> Option<Doubt> {
        let field = &self.fields.fields[self.fields.at(&run[turn], turn)?];
        let words = |line: &str| {
            let mut words = line.to_owned();
            numbers(line)
                .collect_vec()
                .into_iter()
                .rev()
                .for_each(|number| words.replace_range(number.span, ""));
            words.split(|c: char| c.is_whitespace() || (c == ',' && field.list.is_some())).join("")
        };
        if field.lines.iter().any(|line| words(line) == words(typed)) {
            return None;
        }
        Some(match field.takes_text {
            true => Doubt { text: format!("other text {}", field.name), handled: false },
            false => Doubt { text: format!("`{}` {}", words(typed), field.name), handled: true },
        })
    }
}
