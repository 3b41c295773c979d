//! What combinatorics predicts for the totals. No guess is scored here, so this checks the table.

use super::code::{Code, LENGTH, Score};

/// A number of guesses for each count from 0 to `LENGTH`.
type Frequencies = [i64; LENGTH + 1];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub right: Frequencies,
    pub wrong_spot: Frequencies,
    pub sum: Frequencies,
}

impl Totals {
    pub fn add(&mut self, score: Score, guesses: i64) {
        self.right[score.right] += guesses;
        self.wrong_spot[score.wrong_spot] += guesses;
        self.sum[score.sum()] += guesses;
    }
}

/// Inclusion and exclusion: the guesses that are right in a given set of `j` places, whatever the
/// other places hold, count (-1)^(j-r) C(j, r) times towards those with exactly `r` right.
pub fn totals(code: Code, symbols: &[char]) -> Totals {
    let mut totals = Totals::default();
    for set in 0..1_u32 << LENGTH {
        let open: Vec<char> =
            (0..LENGTH).filter(|place| set >> place & 1 == 0).map(|place| code.0[place]).collect();
        let fixed = LENGTH - open.len();
        let sharing = fillings_by_shared_symbols(&open, symbols);
        for (shared, guesses) in sharing.into_iter().enumerate().take(open.len() + 1) {
            for right in 0..=fixed {
                let sign = (-1_i64).pow((fixed - right) as u32);
                let score = Score { right, wrong_spot: fixed + shared - right };
                totals.add(score, sign * choose(fixed, right) * guesses);
            }
        }
    }
    totals
}

/// The ways to fill as many places as `open` has, by how many symbols they share with it in any
/// order. A symbol that `open` holds `held` times takes `copies` of the free places in
/// C(free, copies) ways, and shares the lesser of the two numbers.
fn fillings_by_shared_symbols(open: &[char], symbols: &[char]) -> Frequencies {
    let mut ways_by_free = [Frequencies::default(); LENGTH + 1];
    ways_by_free[open.len()][0] = 1;
    for symbol in symbols {
        let held = open.iter().filter(|&other| other == symbol).count();
        let before = std::mem::take(&mut ways_by_free);
        for (free, by_shared) in before.iter().enumerate() {
            for (shared, ways) in by_shared.iter().enumerate().filter(|(_, ways)| **ways > 0) {
                for copies in 0..=free {
                    ways_by_free[free - copies][shared + held.min(copies)] +=
                        ways * choose(free, copies);
                }
            }
        }
    }
    ways_by_free[0]
}

fn choose(n: usize, k: usize) -> i64 {
    (0..k).fold(1, |ways, taken| ways * (n - taken) / (taken + 1)) as i64
}
