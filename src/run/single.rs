//! A program that is started afresh for each run: native code, or Python.

use std::path::PathBuf;

use anyhow::Result;

use super::dialogue::{Close, Dialogue};
use super::runaways::Runaways;
use super::steer::Steering;
use super::{Budget, Ending, Job, Plan, Process, Role, Room, Subject, Transcript, Typist, ending};
use crate::limits::Limits;

/// How to start it, before the plan's own arguments.
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

pub struct Single {
    room: Room,
    launch: Launch,
    limits: Limits,
    runaways: Runaways,
}

impl Single {
    pub fn new(room: Room, launch: Launch, limits: &Limits) -> Self {
        Self { room, launch, limits: limits.clone(), runaways: Runaways::default() }
    }
}

impl Subject for Single {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let mut dialogue = Dialogue::prepare(&self.room, plan, &self.limits, &self.runaways)?;
        dialogue.tells_lines = true;
        let job = Job {
            program: self.launch.program.clone(),
            args: [&self.launch.args[..], &plan.args].concat(),
            env: [&self.launch.env[..], &Steering::of(plan)?.environment()].concat(),
            budget: self.runaways.budget(Budget::for_run(&self.limits), plan),
            role: Role::Student,
            resident: false,
        };
        let mut process = Process::start(&self.room, &job)?;
        let close = dialogue.hold(&mut process, typist)?;
        let silences = process.silences();
        drop(process);
        let ending = match close {
            Close::Asking(ending) | Close::Cut(ending) => ending,
            Close::Ended(exit) => {
                ending::of_exit(exit, dialogue.crash.take().as_deref(), dialogue.last_output())?
            }
            Close::Done => Ending::Exited,
        };
        let run = dialogue.finish(&self.room, ending);
        self.runaways.note(&run, silences);
        Ok(run)
    }
}
