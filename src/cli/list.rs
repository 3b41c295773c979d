use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::assignment::Assignment;
use crate::author::handout;

pub fn run() -> Result<Outcome> {
    io::stdout().write_all(handout::list(&Assignment::builtins()?).as_bytes())?;
    Ok(Outcome::Done)
}
