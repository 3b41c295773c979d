//! The checks that need no script.

use Status::{Fail, Pass, Review};

use super::*;

/// The verdict of `check` on a program that prints `actual`, where the reference prints `expected`.
fn on_text(check: &str, expected: &'static str, actual: &'static str) -> Verdict {
    let lab = assignment(&[("it", check)], "[[case]]\nname = 'a'", "", move |t| t.say(expected));
    grade(&lab, move |t| t.say(actual)).requirements.remove(0)
}

fn assert_texts(check: &str, expected: &'static str, rows: &[(&'static str, Status)]) {
    for (actual, status) in rows {
        let verdict = on_text(check, expected, actual);
        assert_eq!(verdict.status, *status, "{actual:?}: {}", verdict.message);
    }
}

#[test]
fn transcript_forgives_form_and_is_strict_about_values() {
    let rows = [
        ("GAME OVER - score:-2.50\nThe year is valid", Pass),
        ("Game\n\n  over. Score = -2.5 The year isvalid!\n", Pass),
        (
            "Game\n== by Al, 2026 ==\nGame over, score -2.5\ndebug: x=3\nThe year is valid\nBye\n",
            Pass,
        ),
        ("Game over, score 2.5\nThe year is valid\n", Fail),
        ("Game over, score -2.55\nThe year is valid\n", Fail),
        ("Game over, score -2.5\nThe year is not valid\n", Fail),
        ("Game over, score -2.5\nThe year is invalid\n", Fail),
        ("Game over, score -2.5\nThe year is valid no more\n", Fail),
        ("Game over, score 0\nGame over, score -2.5\nThe year is valid\n", Fail),
        ("Game over, score -2.5\nThe year is valid\nThe year is valid\n", Fail),
        ("", Fail),
    ];
    assert_texts("transcript", "Game over – score: -2.5\nThe year is valid.\n", &rows);
}

#[test]
fn the_noise_in_a_float_is_no_difference() {
    for check in ["transcript", "numbers"] {
        assert_texts(
            check,
            "0.30000000000000004 3",
            &[("0.3 2.9999999999999996", Pass), ("0.3001 3", Fail)],
        );
        assert_texts(check, "123456789012345", &[("123456789012346", Fail)]);
    }
}

#[test]
fn a_requirement_that_sees_the_dice_lets_another_tell_a_fault() {
    fn game(face: fn(u32) -> u32, least: u32) -> impl FnMut(&mut Terminal) -> Ran {
        move |terminal| {
            let face = face(terminal.roll(6));
            terminal
                .say(format!("Rolled {face}\nYou {}\n", if face >= least { "win" } else { "lose" }))
        }
    }
    let checks = [("die", "numbers"), ("wins", "words, words = ['win']")];
    let lab = assignment(&checks, "[[case]]\nname = 'a'\ndraws = ['3/6']", "", game(|k| k + 1, 4));
    assert_eq!(statuses(&grade(&lab, game(|k| k + 1, 5))), [Pass, Fail]);
    assert_eq!(statuses(&grade(&lab, game(|k| 6 - k, 4))), [Review, Review]);
}

#[test]
fn a_difference_is_shown_with_both_lines() {
    let verdict =
        on_text("transcript", "Hi\nThe total is 12.\n", "By Al\nHi\n\nThe total is 13.\n");
    assert_eq!(verdict.message, "`13` stands where `12` was expected.");
    assert_eq!(verdict.expected.as_deref(), Some("The total is 12."));
    assert_eq!((verdict.appeared.as_deref(), verdict.line), (Some("The total is 13."), Some(4)));
}

#[test]
fn symbols_count_where_the_output_is_a_drawing() {
    let rows = [
        ("By Al\n*\n* *\n* * *\n", Pass),
        ("*\n**\n", Fail),
        ("***\n**\n*\n", Fail),
        ("*\n**\n***\n****\n", Fail),
        ("#\n##\n###\n", Fail),
    ];
    assert_texts("transcript, symbols = true", "*\n**\n***\n", &rows);
}

#[test]
fn words_appear_in_order() {
    let rows =
        [("Well, good day, and BYE 4 now", Pass), ("Bye, good day", Fail), ("Good bye", Fail)];
    assert_texts("words", "Good day 7\nBye\n", &rows);
    let rows = [("a good day. Bye!", Pass), ("good old day, bye", Fail), ("bye good day", Fail)];
    assert_texts("words, words = ['Good day', 'bye']", "Good day, bye", &rows);
}

#[test]
fn numbers_appear_in_order_in_any_words() {
    let expected = "Pick 1 to 9\nMean 2.33\nMean of squares 1,200\n";
    let rows = [("avg=2.3333 (of 3) $1200.00", Pass), ("2.3 1200", Fail), ("1200 2.33", Fail)];
    assert_texts("numbers, lines_with = 'mean'", expected, &rows);
    assert_texts("numbers, tolerance = 0.05", "2.33", &[("2.3", Pass), ("2.4", Fail)]);
}

#[test]
fn a_table_has_its_rows_and_no_others() {
    let rows = [
        ("Lab 3, 12 May\n| 1 | 1 |\n---\n| 2 | 4 |\n| 3 | 9 |\n\nFrom 1 to 3", Pass),
        ("1 1\n2 5\n3 9\n", Fail),
        ("0 0\n1 1\n2 4\n3 9\n", Fail),
        ("1 1\n2 4\n3 9\n4 16\n", Fail),
        ("1 1 2 4 3 9", Fail),
    ];
    assert_texts("table", "n square\n1 1\n2 4\n3 9\n", &rows);

    let wrong = on_text("table", "n square\n1 1\n2 4\n3 9\n", "N | Sq\n--\n1 | 1\n2 | 5\n");
    assert_eq!(wrong.expected.unwrap(), "n square\n1 1\n2 4\n3 9");
    assert_eq!(wrong.appeared.unwrap(), "N | Sq\n1 | 1\n2 | 5");
}

#[test]
fn files_are_laid_out_and_read_back() {
    let copier = |name: &'static str, suffix: &'static str| {
        move |terminal: &mut Terminal| {
            let text = terminal.plan.files["in.txt"].clone() + suffix;
            terminal.files.insert(name.to_owned(), text);
            Ok(())
        }
    };
    let case = "[[case]]\nname = 'a'\nfiles.'in.txt' = '1 2'\noutput_files = ['out.txt']";
    let lab = assignment(&[("it", "files")], case, "", copier("out.txt", ""));
    assert_eq!(statuses(&grade(&lab, copier("out.txt", "\n"))), [Pass]);
    assert_eq!(statuses(&grade(&lab, copier("out.txt", "\nmore"))), [Fail]);
    assert!(
        grade(&lab, copier("other", "")).requirements[0]
            .message
            .contains("did not write the file out.txt")
    );
}

#[test]
fn a_query_counts_code_and_not_comments() {
    let query = "query.python = '(while_statement) @it'";
    let (needs, bans) = (format!("source, {query}"), format!("source, at_most = 0, {query}"));
    let lab = assignment(&[("needs", &needs), ("bans", &bans)], "", "", silent);
    let graded = |code| {
        judge(&lab, build(built(silent), Some(code)), &Options::default(), Confinement::default())
            .unwrap()
    };
    assert_eq!(statuses(&graded((Language::Python, "# while x: y\nprint('while')"))), [Fail, Pass]);
    let looping = graded((Language::Python, "x = 0\nwhile x:\n  pass"));
    assert_eq!(verdict(&looping, "bans").appeared.as_deref(), Some("main.py, line 2: while x:"));
    assert_eq!(statuses(&graded((Language::Java, "class A {}"))), [Review, Review]);
}

fn two_dice(face: fn(u32) -> u32, bonus: u32) -> impl FnMut(&mut Terminal) -> Ran {
    move |terminal| {
        terminal.ask("Ready? ")?;
        let (a, b) = (face(terminal.roll(6)), face(terminal.roll(6)));
        terminal.say(format!("You rolled {a} and {b}\nTotal {}\n", a + b + bonus))
    }
}

#[test]
fn another_idiom_is_review_and_a_wrong_sum_is_a_failure() {
    for check in ["transcript", "numbers"] {
        let case = "[[case]]\nname = 'a'\ninput = ['y']\ndraws = ['4/6', '3/6']";
        let lab = assignment(&[("it", check)], case, "", two_dice(|k| k + 1, 0));
        assert_eq!(statuses(&grade(&lab, two_dice(|k| k + 1, 0))), [Pass]);
        assert_eq!(statuses(&grade(&lab, two_dice(|k| 6 - k, 0))), [Review]);
        assert_eq!(statuses(&grade(&lab, two_dice(|k| k + 1, 1))), [Fail]);
        let unsteered = |terminal: &mut Terminal| {
            terminal.ask("Ready? ")?;
            terminal.say("You rolled 2 and 2\nTotal 4\n")
        };
        assert_eq!(statuses(&grade(&lab, unsteered)), [Review]);
    }
}

#[test]
fn no_fair_way_of_hiding_a_number_loses_a_point() {
    fn guessing(shift: u32) -> impl FnMut(&mut Terminal) -> Ran {
        move |terminal| {
            let secret = (terminal.roll(100) + shift) % 100 + 1;
            loop {
                match terminal.ask("Guess? ")?.parse::<u32>().unwrap_or(0).cmp(&secret) {
                    std::cmp::Ordering::Less => terminal.say("Too low\n")?,
                    std::cmp::Ordering::Greater => terminal.say("Too high\n")?,
                    std::cmp::Ordering::Equal => return terminal.say("Right\n"),
                }
            }
        }
    }
    let case =
        "[[case]]\nname = 'a'\ninput = ['50', '25', '37', '43', '40', '41']\ndraws = ['40/100']";
    let lab = assignment(&[("ends", "finishes"), ("it", "transcript")], case, "", guessing(0));
    for shift in 1..100 {
        let report = grade(&lab, guessing(shift));
        assert!(!report.has_failure() && !report.is_final, "{shift}: {:?}", report.requirements);
    }
}
