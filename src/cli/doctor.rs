use std::io::{self, Write};

use anyhow::Result;

use super::Outcome;
use crate::build::Toolchains;
use crate::doctor;

pub fn run() -> Result<Outcome> {
    let mut out = io::stdout().lock();
    for finding in doctor::examine(&Toolchains::open()?) {
        let (mark, text) = match &finding.result {
            Ok(found) => ("ok", found),
            Err(trouble) => ("missing", trouble),
        };
        writeln!(out, "{:8} {mark:8} {text}", finding.subject)?;
    }
    Ok(Outcome::Done)
}
