//! When the value that a call gives is the solution's.

use std::sync::LazyLock;

use itertools::{EitherOrBoth, Itertools};
use regex::Regex;

use crate::assignment::Tolerance;
use crate::text::pattern;

/// The share of a value that the order of the arithmetic can change, in a `double` and in a `float`.
const NOISE: [f64; 2] = [1e-9, 1e-5];
/// Beyond this a float cannot tell whole numbers apart.
const EXACT: f64 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// It reads on from "Is it right or wrong".
    Doubtful(&'static str),
    Other,
}

fn tokens(value: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:\\.|[^"\\])*"|-?[\w.]+(?:[-+]\d+f?)?|\S"#));
    TOKEN.find_iter(value).map(|token| match token.as_str() {
        "true" | "True" => "1",
        "false" | "False" => "0",
        token => token,
    })
}

/// With the items of each set or map in one order.
fn sorted(value: &str) -> Vec<&str> {
    // For each open bracket, its items so far.
    let mut open: Vec<Vec<Vec<&str>>> = vec![vec![Vec::new()]];
    for token in tokens(value) {
        let part = match token {
            "[" | "(" | "{" => {
                open.push(vec![vec![token], Vec::new()]);
                continue;
            }
            "]" | ")" | "}" if open.len() > 1 => {
                let mut items = open.pop().unwrap_or_default();
                if token == "}" {
                    items[1..].sort();
                }
                [items.join(&","), vec![token]].concat()
            }
            "," => {
                open.last_mut().into_iter().for_each(|items| items.push(Vec::new()));
                continue;
            }
            _ => vec![token],
        };
        open.last_mut()
            .and_then(|items| items.last_mut())
            .into_iter()
            .for_each(|item| item.extend(&part));
    }
    open.concat().join(&",")
}

/// `is_yes_or_no` says that the solution's function answers only true or false.
pub fn compare(wanted: &str, given: &str, tolerance: Tolerance, is_yes_or_no: bool) -> Likeness {
    let likeness = |pair| match pair {
        EitherOrBoth::Both(a, b) if a == b => Likeness::Same,
        EitherOrBoth::Both("[", "(")
        | EitherOrBoth::Both("]", ")")
        | EitherOrBoth::Both("(", "[")
        | EitherOrBoth::Both(")", "]") => Likeness::Doubtful(
            "to give another kind of sequence than the solution, with the same items",
        ),
        EitherOrBoth::Both("1", other)
            if is_yes_or_no && other.parse::<i64>().is_ok_and(|number| number != 0) =>
        {
            Likeness::Doubtful("to give another number than 1 for true")
        }
        EitherOrBoth::Both(a, b) => numbers(a, b, tolerance).unwrap_or(Likeness::Other),
        _ => Likeness::Other,
    };
    sorted(wanted)
        .into_iter()
        .zip_longest(sorted(given))
        .map(likeness)
        .max()
        .unwrap_or(Likeness::Same)
}

fn numbers(wanted: &str, given: &str, tolerance: Tolerance) -> Option<Likeness> {
    let is_whole = |text: &str| !text.contains(['.', 'e', 'E']);
    let value = |text: &str| {
        text.trim_end_matches('f').parse::<f64>().ok().filter(|value| value.is_finite())
    };
    let (a, b) = (value(wanted)?, value(given)?);
    let off = (a - b).abs();
    let noise = NOISE[usize::from(wanted.ends_with('f') || given.ends_with('f'))];
    Some(match tolerance.around(a) {
        Some(most) if off <= most * (1.0 + NOISE[0]) => Likeness::Same,
        _ if is_whole(wanted) && is_whole(given) => Likeness::Other,
        _ if is_whole(wanted) && a.abs() >= EXACT && format!("{b:.0}") != wanted => Likeness::Other,
        _ if is_whole(wanted) && off >= 0.5 => Likeness::Other,
        _ if off <= noise * a.abs().max(1e-3) => Likeness::Same,
        None if off <= 1e-6 * a.abs() => {
            Likeness::Doubtful("for a result to be a little off in its last digits")
        }
        _ => Likeness::Other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_compared_as_values() {
        let like = |a, b| compare(a, b, Tolerance::default(), false);
        for (a, b) in [
            ("[0.3, 6]", "[0.30000000000000004, 6.0]"),
            ("0.0", "1.2e-16"),
            ("0.1", "0.1000001f"),
            ("true", "1"),
            ("{(1, [2, 3]), (0, [])}", "{(0, []), (1, [2, 3])}"),
        ] {
            assert_eq!(like(a, b), Likeness::Same, "{a} {b}");
        }
        let large = ("25852016738884976640000", "2.585201673888498e+22");
        for (a, b) in [
            ("6", "\"6\""),
            ("\"a b\"", "\"A b\""),
            ("[1]", "[1, 2]"),
            ("{[1, 2]}", "{[2, 1]}"),
            ("inf", "-inf"),
            ("2.5", "2"),
            large,
        ] {
            assert_eq!(like(a, b), Likeness::Other, "{a} {b}");
        }
        assert!(matches!(like("[1, 2]", "(1, 2)"), Likeness::Doubtful(_)));
    }
}
