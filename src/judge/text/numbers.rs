//! Numbers as people print them.

use std::ops::Range;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '¤'];
const MINUSES: [char; 2] = ['-', '−'];

#[derive(Clone, Debug)]
pub struct Number {
    pub value: f64,
    /// The decimal place of the last digit shown.
    pub decimals: i32,
    pub exponent: Option<i32>,
    pub percent: bool,
    /// With its sign and currency.
    pub span: Range<usize>,
}

pub fn numbers(text: &str) -> impl Iterator<Item = Number> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let digit = at + text[at..].find(|c: char| c.is_ascii_digit())?;
        let number = read(text, at, digit);
        at = number.span.end;
        Some(number)
    })
}

fn digits_end(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// Where the whole number at `start` ends, thousands separators included.
pub fn whole_end(bytes: &[u8], start: usize) -> usize {
    let mut end = digits_end(bytes, start);
    if end - start <= 3 && bytes[start] != b'0' {
        while bytes.get(end) == Some(&b',') && digits_end(bytes, end + 1) == end + 4 {
            end += 4;
        }
    }
    end
}

/// The number whose first digit is at `digit`. What lies before `floor` belongs to another.
fn read(text: &str, floor: usize, digit: usize) -> Number {
    let bytes = text.as_bytes();
    let joins = |c: char| c.is_alphanumeric() || c == '.';
    let bare_point = text[..digit].strip_suffix('.').is_some_and(|before| !before.ends_with(joins));
    let (start, mut end) = match bare_point {
        true => (digit - 1, digit - 1),
        false => (digit, whole_end(bytes, digit)),
    };
    let mut decimals = 0;
    if bytes.get(end) == Some(&b'.') && digits_end(bytes, end + 1) > end + 1 {
        let point = end;
        end = digits_end(bytes, point + 1);
        decimals = i32::try_from(end - point - 1).unwrap_or(i32::MAX);
    }
    let mut exponent = None;
    if matches!(bytes.get(end), Some(b'e' | b'E')) {
        let first = end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-')));
        let last = digits_end(bytes, first);
        if (1..=3).contains(&(last - first)) {
            exponent = text[end + 1..last].parse().ok();
            end = last;
        }
    }
    let size: f64 = text[start..end].replace(',', "").parse().unwrap_or(f64::INFINITY);

    let mut before = &text[..start];
    before = before.strip_suffix(CURRENCIES).unwrap_or(before);
    // A dash that follows a word, a number or another dash joins or underlines; it is no sign.
    let unsigned = before.strip_suffix(MINUSES).filter(|rest| {
        !rest.ends_with(|c: char| c.is_alphanumeric() || MINUSES.contains(&c) || c == '%')
    });
    if let Some(rest) = unsigned {
        before = rest.strip_suffix(CURRENCIES).unwrap_or(rest);
    }
    let after = text[end..].trim_start_matches(' ');
    let spelt = after.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("percent"));
    Number {
        value: if unsigned.is_some() { -size } else { size },
        decimals: decimals.saturating_sub(exponent.unwrap_or(0)).max(0),
        exponent,
        percent: after.starts_with('%') || spelt,
        span: before.len().max(floor)..end,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<(f64, i32)> {
        numbers(text).map(|number| (number.value, number.decimals)).collect()
    }

    #[test]
    fn reads_what_people_print() {
        assert_eq!(read("$1,234.50 -$5 $-5.0 −2"), [(1234.5, 2), (-5.0, 0), (-5.0, 1), (-2.0, 0)]);
        assert_eq!(
            read(".5 -.25 1.9E-4 1.25e+3"),
            [(0.5, 1), (-0.25, 2), (1.9e-4, 5), (1250.0, 0)]
        );
        assert!(numbers("20% 20 % 20 Percent").all(|number| number.percent));
    }

    #[test]
    fn punctuation_is_not_part_of_a_number() {
        let values = |text| numbers(text).map(|number| number.value).collect::<Vec<_>>();
        assert_eq!(
            values("1-5 ---7 Round-2 wait...3 No.4 6."),
            [1.0, 5.0, 7.0, 2.0, 3.0, 4.0, 6.0]
        );
        assert_eq!(
            values("3,4,5 1,2345 0,125 2 eggs 3e"),
            [3., 4., 5., 1., 2345., 0., 125., 2., 3.]
        );
    }
}
