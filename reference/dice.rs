//! Randomness that can be seeded or scripted.

use std::fmt;
use std::panic::Location;
use std::str::FromStr;

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// The point K/N of the unit interval, with K below N.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Draw {
    k: u32,
    n: u32,
}

impl Draw {
    /// The finest draw: C's `rand()` has this many values.
    pub const FINEST: u32 = 1 << 31;
    /// The first outcome of any choice.
    pub const FIRST: Self = Self { k: 0, n: 1 };

    pub fn new(k: u32, n: u32) -> Option<Self> {
        (k < n && n <= Self::FINEST).then_some(Self { k, n })
    }

    /// The finest draw that the upper bits of `word` make.
    pub fn fine(word: u32) -> Self {
        Self { k: word >> 1, n: Self::FINEST }
    }

    /// Just above K/N, as a steered program gets it, so that both round alike.
    pub fn fraction(self) -> f64 {
        let exact = f64::from(self.k) / f64::from(self.n);
        if self.k == 0 || self.n == Self::FINEST { exact } else { exact.next_up().next_up() }
    }

    /// K and N.
    pub fn parts(self) -> (u32, u32) {
        (self.k, self.n)
    }

    /// Which of `sides` equal parts of the interval the point lies in.
    pub fn below(self, sides: u32) -> u32 {
        (u64::from(self.k) * u64::from(sides) / u64::from(self.n)) as u32
    }
}

impl FromStr for Draw {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.split_once('/')
            .and_then(|(k, n)| Self::new(k.trim().parse().ok()?, n.trim().parse().ok()?))
            .ok_or_else(|| {
                format!(
                    "`{text}` is not a draw: write K/N with K from 0 to N-1, such as 0/2 or 1/2"
                )
            })
    }
}

impl TryFrom<String> for Draw {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Draw> for String {
    fn from(draw: Draw) -> Self {
        draw.to_string()
    }
}

impl fmt::Display for Draw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.k, self.n)
    }
}

pub struct Dice(Box<dyn FnMut(u32, Option<u32>) -> Draw>);

impl Dice {
    /// `draw` is given the line that asks, and how many outcomes it asks for, if it says.
    pub fn from_fn(draw: impl FnMut(u32, Option<u32>) -> Draw + 'static) -> Self {
        Self(Box::new(draw))
    }

    /// Takes raw ChaCha8 words, whose stream is fixed; `rand`'s own generators and ranges may
    /// change between its releases.
    pub fn seeded(seed: u64) -> Self {
        let mut stream = ChaCha8Rng::seed_from_u64(seed);
        Self::from_fn(move |_, _| Draw::fine(stream.next_u32()))
    }

    /// The list starts over when it runs out.
    pub fn scripted(draws: Vec<Draw>) -> Self {
        let mut script = draws.into_iter().cycle();
        Self::from_fn(move |_, _| script.next().unwrap_or(Draw::FIRST))
    }

    #[track_caller]
    pub fn draw(&mut self) -> Draw {
        self.0(Location::caller().line(), None)
    }

    /// From 0 to `sides - 1`.
    #[track_caller]
    pub fn below(&mut self, sides: u32) -> u32 {
        self.0(Location::caller().line(), Some(sides)).below(sides)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_starts_over() {
        let mut dice = Dice::scripted(vec!["1/2".parse().unwrap(), "3/10".parse().unwrap()]);
        assert_eq!([(); 3].map(|()| dice.draw().below(10)), [5, 3, 5]);
    }

    #[test]
    fn a_point_outside_the_interval_is_refused() {
        for text in ["2/2", "1/0", "-1/2", "0.5", "", "1/4294967295"] {
            assert!(text.parse::<Draw>().is_err(), "{text}");
        }
    }
}
