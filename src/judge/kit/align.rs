//! How alike two texts are.

use mlua::{Either, Lua, Table};
use similar::{Algorithm, DiffOp};

use super::Text;

/// Above this many pairs of words, a near-longest subsequence is found in bounded time.
const MOST_PAIRS: usize = 16_000_000;
/// Edit distance takes time with the square of the length.
const MOST_COMPARED: usize = 2000;

/// Each expected item's index in `actual`, along their longest common subsequence.
pub fn align(expected: &[&str], actual: &[&str]) -> Vec<Option<usize>> {
    let exact = expected.len().saturating_mul(actual.len()) <= MOST_PAIRS;
    let algorithm = if exact { Algorithm::RawMyers } else { Algorithm::Myers };
    let mut partners = vec![None; expected.len()];
    for step in similar::capture_diff_slices(algorithm, expected, actual) {
        if let DiffOp::Equal { old_index, new_index, len } = step {
            (0..len).for_each(|i| partners[old_index + i] = Some(new_index + i));
        }
    }
    partners
}

pub fn register(lua: &Lua, lab: &Table) -> mlua::Result<()> {
    let partners = |lua: &Lua, (expected, actual): (Vec<Text>, Vec<Text>)| {
        let [expected, actual] =
            [&expected, &actual].map(|list| list.iter().map(|word| &**word).collect::<Vec<_>>());
        let position = |at: Option<usize>| at.map_or(Either::Right(false), |i| Either::Left(i + 1));
        lua.create_sequence_from(align(&expected, &actual).into_iter().map(position))
    };
    lab.set("align", lua.create_function(partners)?)?;
    let similarity = |_: &Lua, (a, b): (Text, Text)| {
        let [a, b] = [a, b].map(|text| text.chars().take(MOST_COMPARED).collect::<String>());
        Ok(strsim::normalized_levenshtein(&a, &b))
    };
    lab.set("similarity", lua.create_function(similarity)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn extra_and_missing_words_leave_the_rest_paired() {
        let partners = super::align(&["a", "b", "c", "d"], &["x", "a", "c", "y", "d"]);
        assert_eq!(partners, [Some(1), None, Some(2), Some(4)]);
    }
}
