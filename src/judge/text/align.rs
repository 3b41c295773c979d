//! How alike two texts are.

use similar::{Algorithm, DiffOp};

/// Above this many pairs of words, a near-longest subsequence is found in bounded time.
const MOST_PAIRS: usize = 16_000_000;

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

#[cfg(test)]
mod tests {
    #[test]
    fn extra_and_missing_words_leave_the_rest_paired() {
        let partners = super::align(&["a", "b", "c", "d"], &["x", "a", "c", "y", "d"]);
        assert_eq!(partners, [Some(1), None, Some(2), Some(4)]);
    }
}
