//! A program that is started afresh for each run: native code, or Python.

use std::path::PathBuf;

use anyhow::Result;

use super::dialogue::{Close, Dialogue};
use super::steer::Steering;
use super::{
    Budget, Ending, Job, Limit, Plan, Process, Role, Room, Subject, Transcript, Typist, ending,
};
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
    hits: Vec<Limit>,
}

impl Single {
    pub fn new(room: Room, launch: Launch, limits: &Limits) -> Self {
        Self { room, launch, limits: limits.clone(), hits: Vec::new() }
    }
}

impl Subject for Single {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let mut dialogue = Dialogue::prepare(&self.room, plan, &self.limits, &self.hits)?;
        dialogue.tells_lines = true;
        let job = Job {
            program: self.launch.program.clone(),
            args: [&self.launch.args[..], &plan.args].concat(),
            env: [&self.launch.env[..], &Steering::of(plan)?.environment()].concat(),
            budget: Budget::for_run(&self.limits).after(&self.hits),
            role: Role::Student,
            resident: false,
        };
        let close = dialogue.hold(&mut Process::start(&self.room, &job)?, typist)?;
        let ending = match close {
            Close::Asking(ending) | Close::Cut(ending) => ending,
            Close::Ended(exit) => {
                ending::of_exit(exit, dialogue.crash.take().as_deref(), dialogue.last_output())?
            }
            Close::Done => Ending::Exited,
        };
        if let Ending::Limit(limit) = ending {
            self.hits.push(limit);
        }
        Ok(dialogue.finish(&self.room, ending))
    }
}
