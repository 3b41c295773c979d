use std::io::{self, Write};

use anyhow::Result;

use super::Exit;
use crate::doctor;

pub fn run() -> Result<Exit> {
    let mut out = io::stdout().lock();
    for diagnosis in doctor::examine()? {
        let (mark, text) = match diagnosis.result {
            Ok(found) => ("ok", found),
            Err(trouble) => ("missing", format!("{trouble:#}")),
        };
        writeln!(out, "{:8} {mark:8} {text}", diagnosis.topic)?;
    }
    Ok(Exit::Done)
}
