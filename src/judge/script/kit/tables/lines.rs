//! Splits text into lines of whole numbers. Anything but a digit separates them.

use std::ops::Range;

/// Past this many, the rest of a flood is not read.
const MOST_LINES: usize = 100_000;
const MOST_NUMBERS_IN_A_LINE: usize = 24;
/// Larger values are held at this one, so that sums and differences cannot overflow.
const LARGEST: i64 = 10_i64.pow(18) - 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: i64,
    /// Digits as printed, leading zeros included.
    pub width: usize,
}

impl Number {
    /// One number from its parts, as in `0 1 2 0`.
    pub fn joined(parts: &[Self]) -> Self {
        let width = parts.iter().map(|part| part.width).sum();
        Self { value: parts.iter().fold(0, |value, part| append(value, part.value.abs())), width }
    }
}

fn append(value: i64, digit: i64) -> i64 {
    value.saturating_mul(10).saturating_add(digit).min(LARGEST)
}

#[derive(Debug)]
pub struct Line {
    /// Counts only the lines that hold a letter or a digit.
    pub index: usize,
    pub place: Range<usize>,
    pub numbers: Range<usize>,
    pub letters: usize,
}

/// The lines that hold numbers, and all their numbers in one list.
pub fn scan(text: &str) -> (Vec<Line>, Vec<Number>) {
    let (mut lines, mut numbers) = (Vec::new(), Vec::new());
    let (mut start, mut index) = (0, 0);
    for line in text.split('\n').take(MOST_LINES) {
        let first = numbers.len();
        let letters = scan_line(line.as_bytes(), &mut numbers);
        numbers.truncate(first + MOST_NUMBERS_IN_A_LINE);
        let any = numbers.len() > first;
        if any {
            let place = start..start + line.len();
            lines.push(Line { index, place, numbers: first..numbers.len(), letters });
        }
        index += usize::from(any || letters > 0);
        start += line.len() + 1;
    }
    (lines, numbers)
}

/// Returns the number of letters. A dash is a sign only after white space, so `2-0-2` has none.
fn scan_line(bytes: &[u8], numbers: &mut Vec<Number>) -> usize {
    let (mut at, mut letters) = (0, 0);
    while at < bytes.len() {
        match bytes[at] {
            b'0'..=b'9' => {
                let (start, mut value) = (at, 0);
                while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                    value = append(value, i64::from(digit - b'0'));
                    at += 1;
                }
                let negative = matches!(bytes[..start], [.., b' ' | b'\t', b'-']);
                numbers.push(Number {
                    value: if negative { -value } else { value },
                    width: at - start,
                });
                continue;
            }
            b'a'..=b'z' | b'A'..=b'Z' => letters += 1,
            _ => {}
        }
        at += 1;
    }
    letters
}
