//! A program's output as screens, passages, words and numbers.

pub mod align;
pub mod columns;
pub mod ending;
pub mod numbers;
pub mod passage;
pub mod screen;
pub mod sense;
pub mod words;
