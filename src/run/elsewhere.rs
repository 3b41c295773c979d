//! Programs are run on Linux only. Elsewhere `kernel_features` says so, and nothing else here is reached.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::{Budget, Confinement, Event, Guard, Job, Sandbox};

fn refusal() -> Error {
    anyhow!(
        "labcheck runs programs on Linux only. On Windows, use it inside WSL 2 (`wsl --install`). \
         On any computer, use your course's self-check page (`labcheck serve`)."
    )
}

pub fn kernel_features() -> Result<Confinement> {
    Err(refusal())
}

pub fn try_guards(_: Confinement) -> Result<Vec<Guard>> {
    Err(refusal())
}

pub fn act_as_trial() -> bool {
    false
}

pub fn on_interrupt(clean_up: fn()) {
    let _ = ctrlc::set_handler(move || {
        clean_up();
        std::process::exit(130);
    });
}

pub struct FileRules;

impl FileRules {
    pub fn new(_: Confinement, _: &[PathBuf], _: &Path) -> Result<Self> {
        Err(refusal())
    }
}

pub struct Process {
    pub output: Vec<u8>,
    pub notes: Vec<u8>,
    pub refusal: Option<String>,
}

impl Process {
    pub fn start(_: &Sandbox, _: &Job) -> Result<Self> {
        Err(refusal())
    }

    pub fn next_event(&mut self) -> Result<Event> {
        Err(refusal())
    }

    pub fn type_in(&mut self, _: &[u8]) -> Result<()> {
        Err(refusal())
    }

    pub fn tell(&mut self, _: &[u8]) -> Result<()> {
        Err(refusal())
    }

    pub fn hear_notes(&mut self) -> Result<usize> {
        Err(refusal())
    }

    pub fn fork(&mut self, _: &[u8], _: Budget) -> Result<bool> {
        Err(refusal())
    }

    pub fn end_run(&mut self) -> Result<bool> {
        Err(refusal())
    }

    pub fn renew(&mut self, _: Budget) -> Result<()> {
        Err(refusal())
    }
}
