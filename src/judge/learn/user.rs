//! A made-up user of the solution, who answers each prompt in the manner of the typed cases.

use itertools::Itertools;
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::fields::{Column, Field, Fields, count_before, shown};
use super::literals::Literals;
use crate::assignment::Reply;
use crate::judge::text::numbers::numbers;

/// A word that no solution knows.
pub const STRAY_WORD: &str = "zzz";

/// What a user leans to in one run.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Any,
    Typed,
    Lowest,
    Highest,
    /// A number of the solution's source, or one beside it.
    Constant,
    Multiple,
    /// What the screen or the draws suggest.
    Hinted,
    Unhinted,
    /// A number that was typed or shown before.
    Again,
    /// Goes on for as long as it can.
    Long,
    Zero,
    One,
    Negative,
    Below,
    Above,
    Fraction,
    OtherWord,
}

/// Those before `Long` stay within what was typed, but for the source's own constants.
const STYLES: [Style; 22] = {
    use Style::*;
    [
        Any, Any, Any, Any, Typed, Lowest, Highest, Constant, Constant, Multiple, Hinted, Unhinted,
        Again, Again, Long, Zero, One, Negative, Below, Above, Fraction, OtherWord,
    ]
};

pub struct User<'a> {
    fields: &'a Fields,
    literals: &'a Literals,
    random: &'a mut ChaCha8Rng,
    style: Style,
    /// How often it follows its style, and in which field if not in all.
    rate: f64,
    only_field: Option<usize>,
    /// After this many lines it tries to end the run.
    patience: usize,
    /// The one constant that it leans to, and how many units it stays beside that.
    constant: Option<f64>,
    beside: Option<f64>,
}

impl<'a> User<'a> {
    pub fn new(
        fields: &'a Fields,
        literals: &'a Literals,
        random: &'a mut ChaCha8Rng,
        longest: usize,
    ) -> Self {
        use Style::*;
        let style = STYLES[random.random_range(..STYLES.len())];
        let is_odd = matches!(style, Zero | One | Negative | Below | Above | Fraction | OtherWord);
        let only_field = (is_odd || random.random_bool(0.4))
            .then(|| random.random_range(..fields.fields.len().max(1)));
        Self {
            rate: if random.random_bool(0.5) { 1.0 } else { 0.4 },
            patience: if style == Long {
                longest + random.random_range(1..=12)
            } else {
                random.random_range(1..=longest)
            },
            constant: literals.numbers.choose(random).copied().filter(|_| random.random_bool(0.5)),
            fields,
            literals,
            random,
            style,
            only_field,
            beside: None,
        }
    }

    /// Types `constant` wherever it can, as one who has full marks in every test.
    pub fn keeping_to(self, constant: Option<f64>) -> Self {
        match constant {
            Some(_) => Self {
                style: Style::Constant,
                rate: 1.0,
                only_field: None,
                constant,
                beside: Some(0.0),
                ..self
            },
            None => self,
        }
    }

    /// The last of `so_far` holds the prompt.
    pub fn answer(&mut self, so_far: &[Reply]) -> Option<String> {
        let turn = so_far.len() - 1;
        let count = self.fields.fields.len();
        // A prompt that no case reaches may take what any other takes.
        let id = self
            .fields
            .at(&so_far[turn], turn)
            .or_else(|| (count > 0).then(|| self.random.random_range(..count)))?;
        let field = &self.fields.fields[id];
        let leans =
            self.only_field.is_none_or(|only| only == id) && self.random.random_bool(self.rate);
        let is_tired = turn + 1 >= self.patience;
        let style = match self.style {
            Style::Long if !is_tired => Style::Unhinted,
            Style::Unhinted if turn < self.patience + 4 => Style::Unhinted,
            style if leans && turn < self.patience + 4 => style,
            _ if self.random.random_bool(if is_tired { 0.6 } else { 0.25 }) => Style::Hinted,
            _ => Style::Any,
        };
        let ends = |line: &&String| {
            field.last_lines.contains(line) && field.lines.len() > field.last_lines.len()
        };
        let lines = match () {
            _ if self.style == Style::Long && !is_tired => {
                field.lines.iter().filter(|line| !ends(line)).collect()
            }
            _ if is_tired && self.random.random_bool(0.5) => {
                field.lines.iter().filter(ends).collect()
            }
            _ => Vec::new(),
        };
        let model =
            lines.choose(self.random).copied().or_else(|| field.lines.choose(self.random))?;
        let mut line = self.reworded(field, model, style);
        if let Some((least, most)) =
            field.list.filter(|_| !self.fields.numbers_in(id, model).is_empty())
        {
            let counted = count_before(so_far, turn).filter(|_| field.is_counted);
            let length = counted.unwrap_or_else(|| self.random.random_range(least..=most)).min(100);
            let gap = field.lines.iter().find_map(|line| {
                numbers(line).next_tuple().map(|(a, b)| &line[a.span.end..b.span.start])
            });
            let first = numbers(model).next().map_or("0", |number| &model[number.span]);
            line = vec![first; length].join(gap.unwrap_or(" "));
        }
        let mut typed = self
            .fields
            .recent_entries(&so_far[..turn])
            .iter()
            .map(|entry| entry.value)
            .collect_vec();
        let mut answer = String::new();
        let mut done = 0;
        let found = self.fields.numbers_in(id, &line);
        for (column, number) in &found {
            let column = &self.fields.columns[*column];
            let style = if found.len() > 1 && !self.random.random_bool(self.rate.max(0.6)) {
                Style::Any
            } else {
                style
            };
            let value = self.number(column, style, so_far, &typed);
            let is_kept = column.high >= 1e15;
            answer += &line[done..number.span.start];
            answer +=
                &if is_kept { line[number.span.clone()].to_owned() } else { column.spell(value) };
            typed.push(value);
            done = number.span.end;
        }
        Some(answer + &line[done..])
    }

    /// `model` with other words, where the style or the field calls for that.
    fn reworded(&mut self, field: &Field, model: &str, style: Style) -> String {
        let is_word = |token: &&str| numbers(token).next().is_none();
        let mut tokens = model.split(' ').map(String::from).collect_vec();
        let places =
            model.split(' ').positions(|token| !token.is_empty() && is_word(&token)).collect_vec();
        let Some(&place) = places.choose(self.random) else { return model.to_owned() };
        if field.takes_text && !self.literals.has_word(model) && self.random.random_bool(0.6) {
            let pool = field.lines.iter().flat_map(|line| line.split(' ')).filter(is_word);
            let pool = pool
                .filter(|word| {
                    !word.is_empty() && !self.literals.answers.iter().any(|known| known == word)
                })
                .collect_vec();
            let word = &tokens[place];
            let has_capitals = field
                .lines
                .iter()
                .any(|line| line.contains(char::is_uppercase) && line.contains(char::is_lowercase));
            match self.random.random_range(0..5) {
                _ if self.literals.answers.contains(word) => {}
                0 if places.len() == tokens.len() => tokens.shuffle(self.random),
                1 if word.chars().all(char::is_lowercase) => {
                    tokens[place] = word.chars().rev().collect()
                }
                2 if word.chars().count() > 2 => {
                    tokens[place] = word.chars().take(word.chars().count() - 1).collect()
                }
                3 if has_capitals => {
                    let capital = |word: &String| {
                        word.chars()
                            .take(1)
                            .flat_map(char::to_uppercase)
                            .chain(word.chars().skip(1))
                            .collect()
                    };
                    tokens = tokens.iter().map(capital).collect();
                }
                _ => {
                    tokens[place] = pool
                        .choose(self.random)
                        .map_or_else(|| word.clone(), |word| word.to_string())
                }
            }
        } else if style == Style::OtherWord && !field.takes_text {
            let other =
                self.literals.answers.choose(self.random).filter(|_| self.random.random_bool(0.8));
            tokens[place] = other.map_or(STRAY_WORD, String::as_str).to_owned();
        }
        tokens.join(" ")
    }

    fn number(&mut self, column: &Column, style: Style, so_far: &[Reply], typed: &[f64]) -> f64 {
        let (low, high, unit) = (column.low, column.high, column.unit());
        let inside = |value: &f64| {
            (low..=high).contains(value) && (!column.is_closed || column.typed.contains(value))
        };
        let usual = *column.typed.choose(self.random).unwrap_or(&low);
        if column.is_binary {
            let digits = self.random.random_range(format!("{low}").len()..=format!("{high}").len());
            return (1..digits)
                .fold(1.0, |value, _| value * 10.0 + f64::from(self.random.random_range(0..2)));
        }
        // Small values as often as large ones, and round ones as often as fine ones.
        let grain = if column.grain < 1.0 && high - low > 4.0 && self.random.random_bool(0.6) {
            1.0
        } else {
            column.grain
        };
        let share: f64 =
            self.random.random::<f64>().powi(if high > 20.0 * low.abs().max(1.0) { 2 } else { 1 });
        let start = if grain == column.grain { low } else { low.ceil() };
        let any = match column.is_closed {
            true => usual,
            false => {
                start + (share * (((high - start) / grain + 1e-9).floor() + 1.0)).floor() * grain
            }
        };
        let step = column.grain.max(unit);
        let hint = column.hints.choose(self.random).and_then(|hint| hint.value(so_far));
        let chosen = match style {
            Style::Typed => Some(usual),
            Style::Lowest => Some(low),
            Style::Highest => Some(high),
            Style::Constant => {
                let near = |value: &&f64| {
                    (low.min(0.0) - 1.0..=high.max(1.0) * 3.0).contains(*value)
                        || self.literals.compared.contains(value)
                };
                let constants = self
                    .literals
                    .numbers
                    .iter()
                    .chain(&self.literals.given)
                    .filter(near)
                    .copied()
                    .collect_vec();
                let constant = self
                    .constant
                    .filter(|value| near(&value))
                    .or(constants.choose(self.random).copied());
                let beside = self
                    .beside
                    .unwrap_or([0.0, 0.0, -1.0, 1.0][self.random.random_range(..4usize)])
                    * unit;
                constant
                    .map(|value| value + beside)
                    .filter(|value| column.decimals > 0 || value.fract() == 0.0)
            }
            Style::Multiple => self
                .literals
                .divisors
                .choose(self.random)
                .map(|by| ((any / by).round() + f64::from(self.random.random_range(-3..=3))) * by)
                .filter(|value| inside(value) || (*value > 0.0 && !column.is_closed)),
            Style::Hinted => hint.filter(|hint| hint.is_finite()),
            Style::Again => {
                let earlier =
                    typed.iter().rev().copied().take(3).chain(shown(so_far).take(2)).filter(inside);
                earlier
                    .filter(|value| column.decimals > 0 || value.fract() == 0.0)
                    .collect_vec()
                    .choose(self.random)
                    .copied()
            }
            Style::Zero => Some(0.0),
            Style::One => Some(1.0),
            Style::Negative => Some(-any.abs().max(unit)),
            Style::Below => {
                Some(low - (self.random.random::<f64>() * low.abs() / step).ceil().max(1.0) * step)
            }
            Style::Above if column.is_closed && low < high => Some(high + unit),
            Style::Above => Some(
                high + (self.random.random::<f64>() * high.abs() / step).ceil().max(1.0) * step,
            ),
            Style::Fraction => (column.takes_fractions.get() && any < high).then_some(any + 0.5),
            Style::Any | Style::Unhinted | Style::Long | Style::OtherWord => None,
        };
        chosen.unwrap_or(any)
    }
}
