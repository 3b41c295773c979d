//! Seeded property tests.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let checked = TestRunner::new(seeded(cases)).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    checked.unwrap();
}

/// Arbitrary bytes mixed with `pieces`, read as labcheck reads a program's output.
pub fn noise_of(pieces: &[&'static str]) -> impl Strategy<Value = String> + use<> {
    let piece = prop::sample::select(pieces.to_vec()).prop_map(|piece| piece.as_bytes().to_vec());
    let part = prop_oneof![1 => prop::collection::vec(any::<u8>(), 0..6), 4 => piece];
    prop::collection::vec(part, 0..30)
        .prop_map(|parts| crate::text::utf8_or_windows(&parts.concat()))
}

/// What a program might print.
pub fn noise() -> impl Strategy<Value = String> {
    noise_of(&[
        "\n",
        "\n",
        "\r",
        " ",
        "1",
        "0",
        ",",
        ",000",
        ".",
        "-",
        "−",
        "$",
        "%",
        "e",
        "E+999",
        "a",
        "é",
        "İ",
        "'",
        "’",
        "*",
        "?",
        "«",
        "»",
        "⟦",
        "⟦U+41⟧",
        "\n⟦end⟧",
        "\n⟦file⟧ ",
        "\x1b[",
        "\x1b[2J",
        "m",
        "\0",
        "Press Enter",
        "play again?",
        "y/n",
        "no",
        "{",
        "(",
        "\"",
    ])
}
