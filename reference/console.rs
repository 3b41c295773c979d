//! A game's keyboard and screen.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, BufRead, Read, Write};

const LONGEST_LINE: u64 = 64 * 1024;

/// Why a game could not go on.
#[derive(Debug)]
pub enum Stop {
    /// The input or the arguments were unusable; the text says how.
    BadInput(String),
    Io(io::Error),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadInput(why) => f.write_str(why),
            Self::Io(error) => error.fmt(f),
        }
    }
}

/// Print to it with `write!`.
pub struct Console<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
    words: VecDeque<String>,
}

impl<'a> Console<'a> {
    pub fn new(input: &'a mut dyn BufRead, output: &'a mut dyn Write) -> Self {
        Self { input, output, words: VecDeque::new() }
    }

    /// The next word, as `cin >> string` reads it. `wanted` names it if the input has ended.
    pub fn word(&mut self, wanted: &str) -> Result<String, Stop> {
        loop {
            if let Some(word) = self.words.pop_front() {
                return Ok(word);
            }
            self.output.flush()?;
            let mut line = Vec::new();
            if (&mut self.input).take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
                return Err(Stop::BadInput(format!("the input ended before {wanted}")));
            }
            if line.len() as u64 == LONGEST_LINE {
                return Err(Stop::BadInput(format!("a line of over 64 KiB cannot be {wanted}")));
            }
            self.words.extend(String::from_utf8_lossy(&line).split_whitespace().map(String::from));
        }
    }
}

impl Write for Console<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
