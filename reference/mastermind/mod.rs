//! Mastermind: the game, and the test of every possible guess.

mod code;
mod prediction;
#[cfg(test)]
mod tests;

use std::io::Write;

use super::{Console, Dice, Stop};
use code::{COLOURS, Code, DIGITS, LENGTH, Palette, Score};
use prediction::Totals;

const TRIES: u32 = 10;

pub fn play(args: &[String], console: &mut Console<'_>, dice: &mut Dice) -> Result<(), Stop> {
    let palette = palette(args)?;
    writeln!(console, "MASTERMIND\n")?;
    writeln!(console, "1. Play the game")?;
    writeln!(console, "2. Test all guesses against a random code")?;
    writeln!(console, "3. Test all guesses against a code that you type\n")?;
    loop {
        write!(console, "Choose 1, 2 or 3: ")?;
        match console.word("a choice from the menu")?.as_str() {
            "1" => return game(console, palette, palette.random(dice)),
            "2" => return test_all_guesses(console, palette, palette.random(dice)),
            "3" => {
                let code = ask(console, palette, "Enter the code", "the code")?;
                return test_all_guesses(console, palette, code);
            }
            _ => writeln!(console, "That is not on the menu.")?,
        }
    }
}

fn palette(args: &[String]) -> Result<&'static Palette, Stop> {
    match args {
        [] => Ok(&DIGITS),
        [option] if matches!(option.trim_start_matches('-'), "colours" | "colors") => Ok(&COLOURS),
        _ => Err(Stop::BadInput(
            "the only argument is `colours`, which plays with R B Y P G in place of digits".into(),
        )),
    }
}

fn ask(
    console: &mut Console<'_>,
    palette: &Palette,
    prompt: &str,
    wanted: &str,
) -> Result<Code, Stop> {
    loop {
        write!(console, "{prompt}: ")?;
        match palette.parse(&console.word(wanted)?) {
            Some(code) => return Ok(code),
            None => writeln!(console, "Type exactly {}, with no spaces.", palette.description)?,
        }
    }
}

fn game(console: &mut Console<'_>, palette: &Palette, code: Code) -> Result<(), Stop> {
    writeln!(console, "\nThe code is {}. You have {TRIES} tries.", palette.description)?;
    for attempt in 1..=TRIES {
        let guess = ask(console, palette, &format!("Guess {attempt}"), "a guess")?;
        let Score { right, wrong_spot } = code.score(guess);
        writeln!(console, "Right: {right}   Right in wrong spot: {wrong_spot}")?;
        if right == LENGTH {
            return Ok(writeln!(console, "You win! You broke the code.")?);
        }
    }
    Ok(writeln!(console, "You are out of tries. The code was {code}.")?)
}

fn test_all_guesses(console: &mut Console<'_>, palette: &Palette, code: Code) -> Result<(), Stop> {
    let mut seen = Totals::default();
    let mut invalid = 0;
    writeln!(console, "\nCode   Guess  #right  #right in wrong spot   Sum")?;
    for guess in palette.every_code() {
        let score = code.score(guess);
        let Score { right, wrong_spot } = score;
        writeln!(console, "{code}   {guess}{right:6}{wrong_spot:6}{:6}", score.sum())?;
        // Neither count is negative, so a sum within the limit holds both within it.
        if score.sum() <= LENGTH {
            seen.add(score, 1);
        } else {
            invalid += 1;
        }
    }
    match invalid {
        0 => writeln!(console, "\nChecked: no count exceeds {LENGTH}.")?,
        rows => writeln!(console, "\nError: a count exceeds {LENGTH} in {rows} rows.")?,
    }

    let predicted = prediction::totals(code, palette.symbols);
    for (name, seen, predicted) in [
        ("#right", seen.right, predicted.right),
        ("#right in wrong spot", seen.wrong_spot, predicted.wrong_spot),
        ("Sum", seen.sum, predicted.sum),
    ] {
        writeln!(console, "\n{name:>20}   Came up   Predicted")?;
        for count in 0..=LENGTH {
            writeln!(console, "{count:20}{:10}{:12}", seen[count], predicted[count])?;
        }
    }
    Ok(())
}
