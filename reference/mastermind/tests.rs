use proptest::prelude::*;

use super::*;
use crate::reference::screen;

fn printed(args: &[&str], typed: &str, draws: &str) -> String {
    let (text, played) = screen(play, args, typed, draws);
    played.unwrap();
    text
}

/// One column of the three blocks of totals: 1 is what came up, 2 what was predicted.
fn totals_column(text: &str, column: usize) -> Vec<u32> {
    let (_, totals) = text.split_once("Checked: no count exceeds 4.").unwrap();
    totals.lines().filter_map(|line| line.split_whitespace().nth(column)?.parse().ok()).collect()
}

#[test]
fn the_totals_of_all_five_shapes_are_the_known_figures() {
    let right = [6561, 2916, 486, 36, 1];
    for (code, wrong_spot, sum) in [
        ("1234", [3089, 4404, 2178, 320, 9], [1296, 4420, 3540, 720, 24]),
        ("0120", [4549, 4162, 1191, 96, 2], [2401, 4762, 2445, 380, 12]),
        ("1122", [6599, 2912, 456, 32, 1], [4096, 4096, 1602, 200, 6]),
        ("1112", [6833, 2896, 271, 0, 0], [4096, 4513, 1252, 135, 4]),
        ("0000", [10000, 0, 0, 0, 0], [6561, 2916, 486, 36, 1]),
    ] {
        let text = printed(&[], &format!("3\n{code}\n"), "0/1");
        let known = [right, wrong_spot, sum].concat();
        assert_eq!(totals_column(&text, 1), known, "counted for {code}");
        assert_eq!(totals_column(&text, 2), known, "predicted for {code}");
    }
}

#[test]
fn the_table_for_a_random_code_takes_one_draw_a_digit() {
    let text = printed(&[], "2\n", "0/10,1/10,2/10,0/10");
    let rows: Vec<&str> = text.lines().filter(|line| line.starts_with("0120   ")).collect();
    assert_eq!(rows.len(), 10_000);
    assert_eq!(rows[..2], ["0120   0000     2     0     2", "0120   0001     1     2     3"]);
    assert_eq!(rows[9999], "0120   9999     0     0     0");
    assert!(text.contains("Code   Guess  #right  #right in wrong spot   Sum\n0120   0000"));
}

#[test]
fn the_colour_table_has_625_rows_and_agrees_with_its_prediction() {
    let text = printed(&["colours"], "3\nrbyr\n", "0/1");
    assert_eq!(text.lines().filter(|line| line.starts_with("RBYR   ")).count(), 625);
    assert_eq!(totals_column(&text, 1)[..5], [256, 256, 96, 16, 1]);
    assert_eq!(totals_column(&text, 1), totals_column(&text, 2));
}

#[test]
fn the_tenth_try_can_win_and_there_is_no_eleventh() {
    let misses = "1234\n".repeat(9);
    let won = printed(&[], &format!("1\n{misses}7777\n"), "7/10");
    assert!(won.ends_with("You win! You broke the code.\n"), "{won}");
    let lost = printed(&[], &format!("1\n{misses}1234\n7777\n"), "7/10");
    assert!(lost.ends_with("You are out of tries. The code was 7777.\n"), "{lost}");
}

#[test]
fn a_bad_choice_or_guess_is_explained_and_costs_no_try() {
    let text = printed(&[], "play\n1\n12345\nabcd\n7777\n", "7/10");
    assert!(text.contains("That is not on the menu."));
    assert_eq!(text.matches("Type exactly four digits, with no spaces.\nGuess 1: ").count(), 2);
}

#[test]
fn the_end_of_input_and_an_unknown_argument_are_named() {
    for (args, typed, message) in [
        (&[][..], "", "the input ended before a choice from the menu"),
        (&[], "1\n1234\n", "the input ended before a guess"),
        (&[], "3\n12\n", "the input ended before the code"),
        (&["shapes"], "1\n", "the only argument is `colours`"),
    ] {
        let error = screen(play, args, typed, "0/1").1.unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_seed_always_gives_the_same_code() {
    assert_eq!(DIGITS.random(&mut Dice::seeded(1)).to_string(), "5490");
}

fn any_code() -> impl Strategy<Value = Code> {
    "[0-4]{4}".prop_map(|text| DIGITS.parse(&text).unwrap())
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn a_score_counts_equal_places_and_shared_characters(code in any_code(), guess in any_code()) {
        let copies = |of: Code, symbol| of.0.iter().filter(|&other| other == symbol).count();
        let shared = DIGITS.symbols.iter().map(|digit| copies(code, digit).min(copies(guess, digit)));
        let score = code.score(guess);
        prop_assert_eq!(score.right, code.0.iter().zip(guess.0).filter(|(a, b)| *a == b).count());
        prop_assert_eq!(score.sum(), shared.sum::<usize>());
        prop_assert_eq!(score, guess.score(code));
    }

    #[test]
    fn the_formula_agrees_with_scoring_every_guess(text in "[RBYPG]{4}") {
        let code = COLOURS.parse(&text).unwrap();
        let mut counted = Totals::default();
        COLOURS.every_code().for_each(|guess| counted.add(code.score(guess), 1));
        prop_assert_eq!(counted, prediction::totals(code, COLOURS.symbols));
    }

    #[test]
    fn any_typing_ends_in_a_result_or_a_message(typed in "1\n(\\PC{0,6}\n){0,20}") {
        let (text, played) = screen(play, &[], &typed, "3/10");
        prop_assert!(matches!(played, Err(Stop::BadInput(_))) || text.contains("You "));
    }
}
