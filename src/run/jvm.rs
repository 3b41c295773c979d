//! A Java program. Starting a JVM costs thirty runs, so each student has one of their own, which
//! loads their classes afresh for every run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::dialogue::{Close, Dialogue};
use super::steer::{QUIET_COMMANDS, Steering};
use super::{
    Budget, Ending, Event, Job, Life, Limit, Plan, Process, Program, Role, Sandbox, Transcript,
    Typist, ending,
};
use crate::limits::{Limits, MB};

/// Typed at a read to end the run and keep the JVM. `Streams.java` knows it too.
const STOP_LINE: &[u8] = b"\x01\x02\n";
/// Told to `Launcher.java` to do the same at the next thing that the run prints.
const END_RUN: i32 = -1;
/// What a JVM needs beside its heap.
const OWN_MEMORY: u64 = 256 * MB;
const OWN_THREADS: u32 = 24;
/// For loading the library in its first run.
const OWN_CPU: Duration = Duration::from_millis(150);

/// A resident JVM that runs `main` from `../bin/runtime`, with `budget`'s memory as its heap.
pub fn java_job(java: &Path, main: &str, args: &[&str], budget: Budget, role: Role) -> Job {
    let heap = format!("-Xmx{}m", (budget.memory / MB).max(16));
    let options = [
        &heap,
        "-Xms16m",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:ActiveProcessorCount=1",
        "-XX:-UsePerfData",
        "-XX:+DisableAttachMechanism",
        "-XX:-UseContainerSupport",
        "-Xlog:disable",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Duser.timezone=UTC",
        "-Dfile.encoding=UTF-8",
        "-Djava.awt.headless=true",
        "-Djava.io.tmpdir=.",
        "-Djdk.console=java.base",
        "-cp",
        "../bin/runtime",
        main,
    ];
    Job {
        program: java.to_owned(),
        args: options.iter().chain(args).map(ToString::to_string).collect(),
        env: Vec::new(),
        budget: with_jvm(budget),
        role,
        life: Life::Resident,
    }
}

fn with_jvm(budget: Budget) -> Budget {
    Budget {
        memory: budget.memory + OWN_MEMORY,
        tasks: budget.tasks + OWN_THREADS,
        cpu: budget.cpu + OWN_CPU,
        ..budget
    }
}

pub struct Jvm {
    // Before the sandbox, so that it ends before its folder goes.
    process: Option<Process>,
    sandbox: Sandbox,
    java: PathBuf,
    main_class: String,
    limits: Limits,
}

impl Jvm {
    /// The sandbox has labcheck's classes in `runtime/`.
    pub fn new(
        sandbox: Sandbox,
        java: &Path,
        classes: &BTreeMap<String, Vec<u8>>,
        main_class: &str,
        limits: &Limits,
    ) -> Result<Self> {
        for (name, class) in classes {
            sandbox.install(&format!("classes/{name}.class"), class)?;
        }
        Ok(Self {
            process: None,
            sandbox,
            java: java.to_owned(),
            main_class: main_class.to_owned(),
            limits: limits.clone(),
        })
    }

    /// Starting up is not the student's time, and failing to is not their fault.
    fn start(&self, run: Budget) -> Result<Process> {
        let ample = Duration::from_secs(30);
        let budget = Budget { cpu: ample, idle: ample, ..run };
        let args = [self.main_class.as_str(), QUIET_COMMANDS];
        let job = java_job(&self.java, "labcheck.Launcher", &args, budget, Role::Student);
        let mut process = Process::start(&self.sandbox, &job)?;
        if !comes_to_rest(&mut process)? {
            let said = String::from_utf8_lossy(&[&process.output[..], &process.notes].concat())
                .into_owned();
            bail!("{} did not start. {}", self.java.display(), said.trim());
        }
        Ok(process)
    }

    /// Ends the run if it has not ended, and says whether the JVM can make another.
    fn wind_up(&self, process: &mut Process, close: &Close, budget: Budget) -> Result<bool> {
        match close {
            Close::Done => return Ok(true),
            Close::Asking(_) => process.type_in(STOP_LINE)?,
            Close::Cut(Ending::Stopped | Ending::Limit(Limit::Output)) => {
                process.renew(Budget { cpu: OWN_CPU, idle: OWN_CPU, ..budget })?;
                process.tell(&END_RUN.to_be_bytes())?;
            }
            // Java cannot stop a thread that only computes or waits.
            Close::Cut(_) | Close::Ended(_) => return Ok(false),
        }
        comes_to_rest(process)
    }
}

/// Whether the launcher says `done` before anything else happens.
fn comes_to_rest(process: &mut Process) -> Result<bool> {
    while process.next_event()? == Event::Progress {
        if process.notes.ends_with(b"done\n") {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Program for Jvm {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let budget = Budget::for_run(&self.limits, plan);
        let warm = self.process.take().filter(|_| !plan.fresh);
        let mut dialogue = Dialogue::prepare(&self.sandbox, plan, &self.limits)?;
        let mut process = warm.map_or_else(|| self.start(budget), Ok)?;
        process.renew(with_jvm(budget))?;
        process.tell(&Steering::of(plan)?.request(&plan.args)?)?;
        let close = dialogue.hold(&mut process, typist)?;

        // The library may be left half loaded when the heap runs out.
        let crash = dialogue.crash.take().map(|account| ending::uncaught(&account));
        let is_sound = crash != Some(Ending::Limit(Limit::Memory));
        let reusable = is_sound && self.wind_up(&mut process, &close, with_jvm(budget))?;
        self.process = reusable.then_some(process);
        let ending = match (close, crash) {
            (Close::Asking(ending) | Close::Cut(ending), _) | (_, Some(ending)) => ending,
            (Close::Done | Close::Ended(super::Exit::Code(_)), None) => Ending::Exited,
            (Close::Ended(exit), None) => bail!("the Java virtual machine itself failed: {exit:?}"),
        };
        Ok(dialogue.finish(&self.sandbox, ending))
    }
}
