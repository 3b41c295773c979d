//! A JVM that runs `Compiler.java`. A warm javac is ten times as fast as a new one.

use anyhow::{Result, bail};

use super::jdk::{Jdk, classes_in};
use crate::build::Site;
use crate::build::compiled::Files;
use crate::language::Source;
use crate::limits::{Limits, MB};
use crate::run::{Budget, Event, Limit, Process, Role, Sandbox, java_job};

pub enum Answer {
    /// The classes, and what javac printed.
    Built(Files, String),
    Refused(String),
    Stopped(Limit),
}

pub struct Server {
    // Before the sandbox, so that it ends before its folder goes.
    process: Process,
    sandbox: Sandbox,
}

impl Server {
    pub fn start(site: &Site, jdk: &Jdk, limits: &Limits) -> Result<Self> {
        let sandbox = jdk.sandbox(site)?;
        let budget = Budget { memory: 512 * MB, ..Budget::for_compiler(limits) };
        let job = java_job(&jdk.tool("java"), "labcheck.Compiler", &[], budget, Role::Compiler);
        Ok(Self { process: Process::start(&sandbox, &job)?, sandbox })
    }

    /// Gives itself back if it can take another request.
    pub fn compile(
        mut self,
        sources: &[Source],
        options: &[String],
        limits: &Limits,
    ) -> Result<(Option<Self>, Answer)> {
        let names: String = sources.iter().flat_map(|source| [&source.name, "\n"]).collect();
        self.sandbox.put("names", names)?;
        self.sandbox.put("options", options.join("\n"))?;
        for (index, source) in sources.iter().enumerate() {
            self.sandbox.put(&index.to_string(), &source.text)?;
        }
        self.process.renew(Budget::for_compiler(limits))?;
        self.process.tell(b".")?;
        let answer = loop {
            let event = self.process.next_event()?;
            let Process { notes, output, .. } = &self.process;
            let printed = || String::from_utf8_lossy(output).into_owned();
            match event {
                Event::Progress if notes.ends_with(b"built\n") => {
                    break Answer::Built(classes_in(&self.sandbox)?, printed());
                }
                Event::Progress if notes.ends_with(b"refused\n") => {
                    break Answer::Refused(printed());
                }
                Event::Progress => {}
                Event::Limit(limit) => return Ok((None, Answer::Stopped(limit))),
                _ => bail!(
                    "javac failed: {} {}",
                    printed().trim(),
                    String::from_utf8_lossy(notes).trim()
                ),
            }
        };
        self.sandbox.clear()?;
        Ok((Some(self), answer))
    }
}
