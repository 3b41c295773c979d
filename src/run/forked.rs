//! A native or Python program. Loading it costs several runs, so it is loaded once, as a fork server
//! that stops short of the student's first line, and each run is a new child of that.

use std::path::PathBuf;

use anyhow::Result;

use super::dialogue::{Close, Dialogue};
use super::steer::Steering;
use super::{
    Budget, Ending, Job, Life, Plan, Process, Program, Role, Sandbox, Transcript, Typist, ending,
};
use crate::limits::Limits;

/// How to start it, before the plan's own arguments.
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
    /// Whether labcheck's steering code is sure to be inside it. If not, each run loads it afresh.
    pub can_serve: bool,
}

pub struct Forked {
    // Before the sandbox, so that it ends before its folder goes.
    server: Option<Process>,
    sandbox: Sandbox,
    launch: Launch,
    limits: Limits,
    /// The folders under `../bin` that hold its source, beside which it may look for its files.
    pub source_folders: Vec<String>,
}

impl Forked {
    pub fn new(sandbox: Sandbox, launch: Launch, limits: &Limits) -> Self {
        Self { server: None, sandbox, launch, limits: limits.clone(), source_folders: Vec::new() }
    }

    fn start(&self, server: Option<Process>, plan: &Plan) -> Result<Process> {
        let budget = Budget::for_run(&self.limits, plan);
        let steering = Steering::of(plan)?;
        let request = steering.request(&plan.args)?;
        if let Some(mut server) = server
            && server.fork(&request, budget)?
        {
            return Ok(server);
        }
        let Launch { program, args, env, can_serve } = &self.launch;
        // Without notifications a fork cannot be counted, and is refused.
        let serves = *can_serve && self.sandbox.confinement().notification;
        let (life, own_args) =
            if serves { (Life::ForkServer, &[][..]) } else { (Life::Once, &plan.args[..]) };
        let job = Job {
            program: program.clone(),
            args: [args, own_args].concat(),
            env: [&env[..], &steering.environment(life)].concat(),
            // The kernel's own limits are set once, for all of a server's runs.
            budget: Budget::for_run(&self.limits, &Plan::default()),
            role: Role::Student,
            life,
        };
        let mut process = Process::start(&self.sandbox, &job)?;
        process.renew(budget)?;
        if serves {
            process.tell(&request)?;
        }
        Ok(process)
    }
}

impl Program for Forked {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let server = self.server.take().filter(|_| !plan.fresh);
        let mut dialogue = Dialogue::prepare(&self.sandbox, plan, &self.limits)?;
        dialogue.tells_lines = true;
        for name in plan.files.keys().chain(&plan.collect) {
            self.source_folders.iter().for_each(|folder| self.sandbox.link(name, folder));
        }
        let mut process = self.start(server, plan)?;
        let close = dialogue.hold(&mut process, typist)?;
        self.server = process.end_run()?.then_some(process);
        let ending = match close {
            Close::Asking(ending) | Close::Cut(ending) => ending,
            Close::Ended(exit) => {
                ending::of_exit(exit, dialogue.crash.take().as_deref(), dialogue.last_output())?
            }
            Close::Done => Ending::Exited,
        };
        Ok(dialogue.finish(&self.sandbox, ending))
    }
}
