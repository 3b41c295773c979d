//! Gettysburg Dice, parts 1 to 5. Each part adds to the one before, as in the handout.

use std::fmt::Display;
use std::io::Write;

use super::{Console, Dice, Stop};

const OPENING: &str = r"               LET THE

   FLIP OF THE COIN REWRITE HISTORY

        /----------------------\
        | RETURN TO GETTYSBURG |
        \----------------------/

It is July 2, 1863, the second day
of the Battle of Gettysburg...

In this re-enactment of the second day
of battle, you are George G Meade in charge of the Unionists

We will flip a coin to determine the
outcome of the small battles for
territories within the Gettysburg area

You have to predict whether the coin
will come up heads or tails...
";

const QUESTION: &str = "Now General Meade
Do you predict the coin will come out
        heads (H) or tails (T)?
Choose H or T: ";

const END_TITLE: &str = "In the actual Battle at Gettysburg,
Lee acknowledged defeat on July 4...

The Confederates lost about 4000 men,
18,000 were wounded, and
5,150 were captured or missing...

The Unionists lost 3,155 men,
14,529 were wounded, and
5,365 were captured or missing...";

/// Spelt as the handout spells them.
const BATTLES: [&str; 9] = [
    "Little Round Top",
    "Cemetry Ridge",
    "Devils Den",
    "The Wheatfield",
    "The Peach Orchard",
    "Culps Hill",
    "Zieglers Grove",
    "Seminary Ridge",
    "Gettysburg",
];

const SIDES: [&str; 2] = ["heads", "tails"];

#[derive(Default)]
struct Score {
    meade: u32,
    lee: u32,
}

pub fn part1(_: &[String], console: &mut Console<'_>, _: &mut Dice) -> Result<(), Stop> {
    between_titles(console, |_| Ok(()))
}

pub fn part2(_: &[String], console: &mut Console<'_>, _: &mut Dice) -> Result<(), Stop> {
    between_titles(console, |console| {
        let guess = ask(console)?;
        echo(console, &guess)?;
        show_score(console, &Score::default())
    })
}

pub fn part3(_: &[String], console: &mut Console<'_>, dice: &mut Dice) -> Result<(), Stop> {
    between_titles(console, |console| {
        let guess = ask(console)?;
        echo(console, &guess)?;
        show_flip(console, flip(dice))?;
        show_score(console, &Score::default())
    })
}

pub fn part4(_: &[String], console: &mut Console<'_>, dice: &mut Dice) -> Result<(), Stop> {
    between_titles(console, |console| {
        let mut score = Score::default();
        fight(console, dice, &mut score)?;
        declare_victor(console, &score)
    })
}

pub fn part5(_: &[String], console: &mut Console<'_>, dice: &mut Dice) -> Result<(), Stop> {
    between_titles(console, |console| {
        let mut score = Score::default();
        for (number, name) in (1..).zip(BATTLES) {
            writeln!(console, "Battle {number} – {name}\n")?;
            fight(console, dice, &mut score)?;
        }
        declare_victor(console, &score)
    })
}

fn between_titles(
    console: &mut Console<'_>,
    game: impl FnOnce(&mut Console<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    writeln!(console, "{OPENING}")?;
    game(console)?;
    Ok(writeln!(console, "{END_TITLE}")?)
}

fn ask(console: &mut Console<'_>) -> Result<String, Stop> {
    write!(console, "{QUESTION}")?;
    console.word("a guess (H or T)")
}

fn echo(console: &mut Console<'_>, guess: &str) -> Result<(), Stop> {
    Ok(writeln!(console, "\nYou have chosen {guess}\n  Stand by to fight, General Meade...\n")?)
}

fn flip(dice: &mut Dice) -> usize {
    dice.below(2) as usize
}

fn show_flip(console: &mut Console<'_>, coin: impl Display) -> Result<(), Stop> {
    Ok(writeln!(console, "   The result of the coin flip was {coin}\n")?)
}

fn show_score(console: &mut Console<'_>, score: &Score) -> Result<(), Stop> {
    Ok(writeln!(console, "So far: Meade {} victories, Lee {}\n", score.meade, score.lee)?)
}

fn fight(console: &mut Console<'_>, dice: &mut Dice, score: &mut Score) -> Result<(), Stop> {
    // Whatever is not T counts as heads.
    let guess = usize::from(ask(console)?.eq_ignore_ascii_case("T"));
    echo(console, SIDES[guess])?;
    let coin = flip(dice);
    show_flip(console, SIDES[coin])?;
    if guess == coin {
        writeln!(console, "Well done, General Meade...\nYou have defeated Lee\n")?;
        score.meade += 1;
    } else {
        writeln!(console, "I am sorry, General Meade...\nbut the battle goes to Lee\n")?;
        score.lee += 1;
    }
    show_score(console, score)
}

fn declare_victor(console: &mut Console<'_>, score: &Score) -> Result<(), Stop> {
    let victor = if score.meade > score.lee { "George G Meade" } else { "Robert E Lee" };
    writeln!(console, "The results show that\n{victor}\nwon the majority of the battles")?;
    Ok(writeln!(console, "and is thus declared the victor\non July 2 1863.\n")?)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Game, screen};
    use super::*;

    /// What a game prints between its two titles.
    fn played(game: Game, typed: &str, draws: &str) -> String {
        let (text, result) = screen(game, &[], typed, draws);
        result.unwrap();
        let game = text.strip_prefix(OPENING).and_then(|rest| rest.trim().strip_suffix(END_TITLE));
        game.expect("both titles").to_string()
    }

    #[test]
    fn part_1_is_the_two_titles() {
        assert_eq!(played(part1, "", "0/2"), "");
    }

    #[test]
    fn parts_2_and_3_echo_the_guess_as_typed_and_keep_no_score() {
        let second = played(part2, "x\n", "1/2");
        assert!(second.contains("You have chosen x\n") && !second.contains("flip was"));
        let third = played(part3, "T\n", "1/2");
        assert!(third.contains("You have chosen T\n") && third.contains("flip was 1\n"));
        assert!([second, third].iter().all(|text| text.contains("Meade 0 victories, Lee 0")));
    }

    #[test]
    fn whatever_is_not_t_counts_as_heads() {
        for (typed, side) in [("t", "tails"), ("h", "heads"), ("7", "heads"), ("tails", "heads")] {
            assert!(played(part4, typed, "0/2").contains(&format!("chosen {side}")), "{typed}");
        }
    }

    #[test]
    fn input_that_ends_early_is_named() {
        let (text, result) = screen(part5, &[], "H\nT\n", "0/2");
        assert_eq!(result.unwrap_err().to_string(), "the input ended before a guess (H or T)");
        assert!(text.contains("Battle 3 – Devils Den") && !text.contains("Battle 4"));
    }

    #[test]
    fn a_seed_gives_the_same_game_in_every_release() {
        let (typed, mut output) = ("H\n".repeat(9), Vec::new());
        part5(&[], &mut Console::new(&mut typed.as_bytes(), &mut output), &mut Dice::seeded(1863))
            .unwrap();
        let text = String::from_utf8(output).unwrap();
        let flips: String = text.split("flip was ").skip(1).map(|rest| &rest[..1]).collect();
        assert_eq!(flips, "tthhthttt");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn the_score_counts_right_guesses_and_names_the_victor(
            battles in prop::array::uniform9(("[HhTtx7]", 0..2usize)),
        ) {
            let typed = battles.clone().map(|(guess, _)| guess).join("\n");
            let draws = battles.clone().map(|(_, coin)| format!("{coin}/2")).join(",");
            let text = played(part5, &typed, &draws);
            let mut wins = 0;
            for (fought, (battle, (guess, coin))) in
                (1..).zip(text.split("Battle ").skip(1).zip(&battles))
            {
                let won = "Tt".contains(guess.as_str()) == (*coin == 1);
                wins += usize::from(won);
                prop_assert_eq!(battle.contains("Well done"), won);
                let score = format!("Meade {wins} victories, Lee {}\n", fought - wins);
                prop_assert!(battle.contains(&score));
            }
            prop_assert_eq!(text.matches("So far").count(), 9);
            prop_assert_eq!(text.contains("George G Meade"), wins >= 5);
            prop_assert_eq!(text.contains("Robert E Lee"), wins < 5);
        }
    }
}
