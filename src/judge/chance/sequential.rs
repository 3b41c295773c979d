//! Wald's sequential test on counts.
//!
//! For each faulty chance, the ratio of the counts' likelihood under it to that under the fair chance
//! is a martingale of mean 1 when the program is fair. By Ville's inequality it ever reaches `1/a`
//! with probability at most `a`, however often it is looked at. The same holds the other way round.

pub const FALSE_ALARM: f64 = 1e-7;
pub const MISS: f64 = 0.01;

pub struct Test {
    /// The lowest and highest chance of a hit that a correct program may have.
    pub fair: (f64, f64),
    pub faulty: Vec<f64>,
    pub false_alarm: f64,
    pub miss: f64,
}

impl Test {
    /// Whether it passes; `None` while more trials are needed.
    pub fn decide(&self, hits: u32, trials: u32) -> Option<bool> {
        let term =
            |count: u32, ratio: f64| if count == 0 { 0.0 } else { f64::from(count) * ratio.ln() };
        let log_ratio = |faulty: &f64| {
            let fair = faulty.clamp(self.fair.0, self.fair.1);
            term(hits, faulty / fair) + term(trials - hits, (1.0 - faulty) / (1.0 - fair))
        };
        let strongest = self.faulty.iter().map(log_ratio).fold(f64::NEG_INFINITY, f64::max);
        if strongest >= (self.faulty.len() as f64 / self.false_alarm).ln() {
            return Some(false);
        }
        (strongest <= self.miss.ln()).then_some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coin() -> Test {
        Test { fair: (0.5, 0.5), faulty: vec![1. / 3., 2. / 3.], false_alarm: 1e-7, miss: 0.01 }
    }

    /// The exact chances of a pass and of a fail, and the mean number of trials.
    fn outcomes(test: &Test, chance: f64) -> (f64, f64, f64) {
        let (mut undecided, mut pass, mut fail, mut mean) = (vec![1.0], 0.0, 0.0, 0.0);
        for trials in 1..=1500 {
            mean += undecided.iter().sum::<f64>();
            let mut next = vec![0.0; undecided.len() + 1];
            for (hits, weight) in undecided.iter().enumerate() {
                next[hits] += weight * (1.0 - chance);
                next[hits + 1] += weight * chance;
            }
            for (weight, hits) in next.iter_mut().zip(0..).filter(|(weight, _)| **weight > 0.0) {
                match test.decide(hits, trials) {
                    Some(true) => pass += std::mem::take(weight),
                    Some(false) => fail += std::mem::take(weight),
                    None => {}
                }
            }
            undecided = next;
        }
        (pass, fail, mean)
    }

    #[test]
    fn the_error_rates_hold_exactly() {
        let (pass, fail, mean) = outcomes(&coin(), 0.5);
        assert!(fail < 1e-7 && pass > 0.9999, "{pass} {fail}");
        assert_eq!(mean.round(), 123.0);
        let (pass, fail, _) = outcomes(&coin(), 1.0 / 3.0);
        assert!(pass < 0.01 && fail > 0.99, "{pass} {fail}");
    }

    #[test]
    fn one_hit_rules_out_never() {
        let test = Test { fair: (0.1, 0.1), faulty: vec![0.0], ..coin() };
        assert_eq!(test.decide(1, 1), Some(true));
        assert_eq!((test.decide(0, 152), test.decide(0, 153)), (None, Some(false)));
    }
}
