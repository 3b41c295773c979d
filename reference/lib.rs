//! The reference solutions: games over injected input, output and dice.

mod console;
mod dice;
mod gettysburg;
mod mastermind;
mod mercenary;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

pub use console::{Console, Stop};
pub use dice::{Dice, Draw};

/// A whole run of one reference, given the program's own arguments.
pub type Game = fn(&[String], &mut Console<'_>, &mut Dice) -> Result<(), Stop>;

const GAMES: &[(&str, Game)] = &[
    ("gettysburg-1", gettysburg::part1),
    ("gettysburg-2", gettysburg::part2),
    ("gettysburg-3", gettysburg::part3),
    ("gettysburg-4", gettysburg::part4),
    ("gettysburg-5", gettysburg::part5),
    ("mastermind", mastermind::play),
    ("mercenary-7", mercenary::play),
];

pub fn game(id: &str) -> Option<Game> {
    GAMES.iter().find(|(known, _)| *known == id).map(|(_, game)| *game)
}

pub fn exists(id: &str) -> bool {
    game(id).is_some()
}

/// Where a reference's randomness comes from, and what it is given.
#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// Play the game that this seed gives, the same on every machine
    #[arg(long, value_name = "N", conflicts_with = "draws")]
    pub seed: Option<u64>,
    /// Script the dice: K/N is the point K/N between 0 and 1; the list starts over when it runs out
    #[arg(long, value_name = "K/N,...", value_delimiter = ',')]
    pub draws: Vec<Draw>,
    /// The program's own arguments
    #[arg(value_name = "ARGS")]
    pub args: Vec<String>,
}

#[derive(Parser)]
#[command(about = "A labcheck reference solution", version)]
struct Standalone {
    #[command(flatten)]
    options: Options,
}

/// The whole of a reference binary.
pub fn main(id: &str) -> ExitCode {
    play(id, &Standalone::parse().options)
}

/// Plays reference `id` on the standard streams.
pub fn play(id: &str, options: &Options) -> ExitCode {
    let Some(game) = game(id) else {
        eprintln!("error: there is no built-in reference named `{id}`");
        return ExitCode::from(2);
    };
    let mut dice = match options.seed {
        _ if !options.draws.is_empty() => Dice::scripted(options.draws.clone()),
        Some(seed) => Dice::seeded(seed),
        None => Dice::seeded(rand::random()),
    };
    let mut input = io::stdin().lock();
    let mut output = io::BufWriter::new(io::stdout().lock());
    let played = game(&options.args, &mut Console::new(&mut input, &mut output), &mut dice);
    let flushed = output.flush().map_err(Stop::from);
    match played.and(flushed) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(stop) => {
            eprintln!("\nerror: {stop}");
            ExitCode::from(2)
        }
    }
}

/// Plays `game` on typed text and scripted draws, and returns what it printed.
#[cfg(test)]
fn screen(game: Game, args: &[&str], typed: &str, draws: &str) -> (String, Result<(), Stop>) {
    let args: Vec<String> = args.iter().map(ToString::to_string).collect();
    let mut dice = Dice::scripted(draws.split(',').map(|draw| draw.parse().unwrap()).collect());
    let mut output = Vec::new();
    let played = game(&args, &mut Console::new(&mut typed.as_bytes(), &mut output), &mut dice);
    (String::from_utf8(output).unwrap(), played)
}
