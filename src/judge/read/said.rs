//! What a program printed in one reply, as lines and numbers that can be told again in other runs.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use itertools::Itertools;

use crate::assignment::marked::template;
use crate::judge::text::numbers::{Number, numbers};
use crate::judge::text::passage::{Passage, excerpt, lines};
use crate::judge::text::words::{find_phrase, words};

/// A reply is read this far. The solution's are far shorter.
const MOST_LINES: usize = 5000;
const LONGEST_LINE: usize = 20_000;

pub struct Said {
    pub passage: Passage,
    /// Those that are not blank.
    pub lines: Vec<SaidLine>,
    pub figures: Vec<Figure>,
    features: OnceCell<HashSet<u64>>,
}

pub struct SaidLine {
    pub span: Range<usize>,
    /// In lower case, with `#` for each row of numbers and `@` for the user's own text.
    pub wording: String,
    /// The same for the same wording.
    pub shape: u64,
}

/// Where a number stands: a kind of line, and which number or which row of numbers in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    is_row: bool,
    shape: u64,
    index: usize,
}

pub struct Figure {
    pub number: Number,
    pub text: String,
    pub line: usize,
    pub places: [Place; 2],
}

pub fn feature(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The numbers of a line, and the words that stand for a result that is none.
fn figures_in(line: &str) -> Vec<Number> {
    let broken =
        words(line).filter(|word| ["nan", "inf", "infinity"].contains(&word.text.as_str()));
    let broken = broken.map(|word| Number {
        value: f64::NAN,
        decimals: 0,
        exponent: None,
        percent: false,
        span: line[..word.span.start].trim_end_matches(['-', '$', '€', '£']).len()..word.span.end,
    });
    numbers(line).chain(broken).sorted_by_key(|number| number.span.start).collect()
}

/// Every byte stays in its place.
fn with_decimal_points(line: &str) -> String {
    let swap = |(at, c): (usize, char)| match c {
        ',' | '.'
            if line[..at].ends_with(|c: char| c.is_ascii_digit())
                && line[at + 1..].starts_with(|c: char| c.is_ascii_digit()) =>
        {
            if c == ',' {
                '.'
            } else {
                ','
            }
        }
        _ => c,
    };
    line.char_indices().map(swap).collect()
}

fn masked(text: &str, phrases: &[String]) -> String {
    let mut text = text.to_lowercase();
    for phrase in phrases {
        while let Some(at) = find_phrase(&text, phrase) {
            text.replace_range(at..at + phrase.len(), "@");
        }
    }
    let mut chars = text.chars().collect_vec();
    chars.dedup_by(|a, b| a == b && !a.is_alphanumeric());
    chars.into_iter().collect()
}

impl Said {
    /// `file` is empty for the screen.
    pub fn new(passage: Passage, file: &str, phrases: &[String], has_decimal_comma: bool) -> Self {
        let (mut said, mut figures) = (Vec::new(), Vec::new());
        for (start, line) in
            lines(&passage.text).filter(|(_, line)| !line.trim().is_empty()).take(MOST_LINES)
        {
            let line = line[..crate::text::boundary(line, LONGEST_LINE)].trim_end();
            let found = if has_decimal_comma {
                figures_in(&with_decimal_points(line))
            } else {
                figures_in(line)
            };
            let (mut wording, mut rows, mut done) = (String::new(), Vec::<usize>::new(), 0);
            for number in &found {
                let gap = &line[done..number.span.start.max(done)];
                let continues =
                    done > 0 && !gap.contains(|c: char| c.is_alphanumeric() || ":=".contains(c));
                if !continues {
                    wording += &format!("{gap}#");
                }
                rows.push(rows.last().map_or(0, |row| row + usize::from(!continues)));
                done = number.span.end;
            }
            let wording = masked(&(wording + &line[done..]), phrases);
            let shape = feature((file, template(&wording)));
            let exact = feature((shape, &rows));
            figures.extend(found.into_iter().zip(&rows).enumerate().map(
                |(index, (mut number, row))| {
                    let text = line[number.span.clone()].to_owned();
                    number.span = start + number.span.start..start + number.span.end;
                    let places = [
                        Place { is_row: false, shape: exact, index },
                        Place { is_row: true, shape, index: *row },
                    ];
                    Figure { number, text, line: said.len(), places }
                },
            ));
            said.push(SaidLine { span: start..start + line.len(), wording, shape });
        }
        Self { passage, lines: said, figures, features: OnceCell::new() }
    }

    /// Its kinds of line, its words, and each two and three words in a row.
    pub fn features(&self) -> &HashSet<u64> {
        self.features.get_or_init(|| {
            let mut features: HashSet<_> = self.lines.iter().map(|line| line.shape).collect();
            for line in self.lines.iter().unique_by(|line| line.shape) {
                let said = words(&line.wording).map(|word| feature(&word.text)).collect_vec();
                features.extend(said.windows(2).chain(said.windows(3)).map(feature));
                features.extend(said);
            }
            features
        })
    }

    pub fn text(&self) -> &str {
        &self.passage.text
    }

    pub fn at(&self, place: Place) -> impl Iterator<Item = &Figure> {
        self.figures.iter().filter(move |figure| figure.places.contains(&place))
    }

    pub fn shape_of(&self, figure: &Figure) -> u64 {
        self.lines[figure.line].shape
    }

    pub fn line_at(&self, at: usize) -> String {
        excerpt(self.text(), at)
    }
}
