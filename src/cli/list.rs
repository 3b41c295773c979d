use std::io::{self, Write};

use anyhow::Result;

use super::Exit;
use crate::assignment::Assignment;
use crate::author::handout;

pub fn run() -> Result<Exit> {
    let mut all = [Assignment::builtins()?, Assignment::builtin_projects()?].concat();
    all.sort_by(|a, b| a.manifest.id.cmp(&b.manifest.id));
    io::stdout().write_all(handout::list(&all).as_bytes())?;
    Ok(Exit::Done)
}
