//! Codes, held as characters, and their scoring.

use std::fmt::{self, Write};

use crate::reference::Dice;

pub const LENGTH: usize = 4;

/// The characters that codes are made of.
pub struct Palette {
    pub symbols: &'static [char],
    pub description: &'static str,
}

pub const DIGITS: Palette = Palette {
    symbols: &['0', '1', '2', '3', '4', '5', '6', '7', '8', '9'],
    description: "four digits",
};

pub const COLOURS: Palette =
    Palette { symbols: &['R', 'B', 'Y', 'P', 'G'], description: "four letters from R B Y P G" };

impl Palette {
    /// One draw for each place, left to right.
    pub fn random(&self, dice: &mut Dice) -> Code {
        let sides = self.symbols.len() as u32;
        Code(std::array::from_fn(|_| self.symbols[dice.below(sides) as usize]))
    }

    pub fn parse(&self, text: &str) -> Option<Code> {
        let typed: Vec<char> = text.to_ascii_uppercase().chars().collect();
        let code: [char; LENGTH] = typed.try_into().ok()?;
        code.iter().all(|symbol| self.symbols.contains(symbol)).then_some(Code(code))
    }

    /// In counting order: the last place changes fastest.
    pub fn every_code(&self) -> impl Iterator<Item = Code> {
        let base = self.symbols.len();
        (0..base.pow(LENGTH as u32)).map(move |number| {
            Code(std::array::from_fn(|place| {
                self.symbols[number / base.pow((LENGTH - 1 - place) as u32) % base]
            }))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub [char; LENGTH]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub right: usize,
    pub wrong_spot: usize,
}

impl Score {
    pub fn sum(self) -> usize {
        self.right + self.wrong_spot
    }
}

impl Code {
    /// No character of the code or of the guess is counted twice.
    pub fn score(self, guess: Self) -> Score {
        let missed = || (0..LENGTH).filter(|&place| self.0[place] != guess.0[place]);
        let mut spare: Vec<char> = missed().map(|place| self.0[place]).collect();
        let mut score = Score { right: LENGTH - spare.len(), wrong_spot: 0 };
        for place in missed() {
            if let Some(found) = spare.iter().position(|&symbol| symbol == guess.0[place]) {
                spare.swap_remove(found);
                score.wrong_spot += 1;
            }
        }
        score
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&symbol| f.write_char(symbol))
    }
}
