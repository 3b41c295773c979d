//! A Java program. Starting a JVM costs thirty runs, so each student has one of their own, which
//! loads their classes afresh for every run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};

use super::dialogue::{Close, Dialogue};
use super::runaways::Runaways;
use super::steer::classfile::ClassFile;
use super::steer::{QUIET_COMMANDS, Steering, interruptible};
use super::{
    Budget, Ending, Event, Job, Limit, Plan, Process, Role, Room, Stakes, Subject, Transcript,
    Typist, ending,
};
use crate::limits::{Limits, MB};

/// Typed at a read to end the run and keep the JVM. `Streams.java` knows it too.
const STOP_LINE: &[u8] = b"\x01\x02\n";
/// Told to `Launcher.java` to do the same for a run that is computing, or idle.
const END_BUSY: i32 = -1;
const END_IDLE: i32 = -2;
/// What a JVM needs beside its heap.
const OWN_MEMORY: u64 = 256 * MB;
const OWN_THREADS: u32 = 24;
/// For loading the library in its first run.
const OWN_CPU: Duration = Duration::from_millis(150);
/// For compiling and collecting in later ones.
const OWN_CPU_LATER: Duration = Duration::from_millis(30);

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
        resident: true,
    }
}

fn with_jvm(budget: Budget) -> Budget {
    Budget {
        memory: budget.memory + OWN_MEMORY,
        tasks: budget.tasks + OWN_THREADS,
        cpu: budget.cpu + OWN_CPU,
        silent_cpu: budget.silent_cpu + OWN_CPU,
        ..budget
    }
}

pub struct Jvm {
    // Before the room, so that it ends before its folder goes.
    process: Option<Process>,
    room: Room,
    java: PathBuf,
    main_class: String,
    /// As the compiler made them, until the program runs away and they are made interruptible.
    plain_classes: Option<BTreeMap<String, Vec<u8>>>,
    limits: Limits,
    runaways: Runaways,
}

impl Jvm {
    /// The room has labcheck's classes in `runtime/`.
    pub fn new(
        room: Room,
        java: &Path,
        classes: BTreeMap<String, Vec<u8>>,
        main_class: &str,
        limits: &Limits,
    ) -> Result<Self> {
        classes.iter().try_for_each(|(name, class)| install(&room, name, class))?;
        Ok(Self {
            process: None,
            room,
            java: java.to_owned(),
            main_class: main_class.to_owned(),
            plain_classes: Some(classes),
            limits: limits.clone(),
            runaways: Runaways::default(),
        })
    }

    /// Starting up is not the student's time, and failing to is not their fault.
    fn start(&self, run: Budget) -> Result<Process> {
        let ample = Duration::from_secs(30);
        let budget = Budget { cpu: ample, silent_cpu: ample, idle: ample, ..run };
        let args = [self.main_class.as_str(), QUIET_COMMANDS];
        let job = java_job(&self.java, "labcheck.Launcher", &args, budget, Role::Student);
        let mut process = Process::start(&self.room, &job)?;
        if !comes_to_rest(&mut process)? {
            let said = String::from_utf8_lossy(&[&process.output[..], &process.notes].concat())
                .into_owned();
            bail!("{} did not start. {}", self.java.display(), said.trim());
        }
        Ok(process)
    }

    /// Ends the run if it has not ended, and says whether the JVM can make another.
    fn wind_up(&self, process: &mut Process, close: &Close, budget: Budget) -> Result<bool> {
        let order = match close {
            Close::Done => return Ok(true),
            Close::Ended(_) => return Ok(false),
            Close::Asking(_) => None,
            Close::Cut(_) if self.plain_classes.is_some() => return Ok(false),
            Close::Cut(Ending::Limit(Limit::Wall)) => Some(END_IDLE),
            Close::Cut(_) => Some(END_BUSY),
        };
        process.stands_at(None);
        match order {
            None => process.type_in(STOP_LINE)?,
            Some(order) => {
                process.renew(Budget { cpu: OWN_CPU, idle: OWN_CPU, ..budget })?;
                process.tell(&order.to_be_bytes())?;
            }
        }
        comes_to_rest(process)
    }

    /// So that the next endless loop need not cost a JVM. No other program pays for the checks.
    fn make_interruptible(&mut self) -> Result<()> {
        for (name, class) in self.plain_classes.take().unwrap_or_default() {
            if let Some(class) = ClassFile::parse(&class).and_then(interruptible) {
                install(&self.room, &name, &class)?;
            }
        }
        Ok(())
    }
}

fn install(room: &Room, name: &str, class: &[u8]) -> Result<()> {
    room.install(&format!("classes/{name}.class"), class)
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

impl Subject for Jvm {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        // The heap is set when a JVM starts, and a smaller one would only fill, and end it, sooner.
        let full = Budget::for_run(&self.limits);
        let budget = Budget { memory: full.memory, ..self.runaways.budget(full, plan) };
        let warm = self.process.take();
        let mut dialogue = Dialogue::prepare(&self.room, plan, &self.limits, &self.runaways)?;
        let overhead = if warm.is_some() { OWN_CPU_LATER } else { OWN_CPU };
        dialogue.overhead = overhead;
        let mut process = warm.map_or_else(|| self.start(budget), Ok)?;
        process.renew(with_jvm(budget))?;
        process.tell(&Steering::of(plan)?.request(&plan.args)?)?;
        let close = dialogue.hold(&mut process, typist)?;
        let mut silences = process.silences();
        silences.survived = silences.survived.saturating_sub(overhead);

        // The library may be left half loaded when the heap runs out.
        let crash = dialogue.crash.take().map(|account| ending::uncaught(&account));
        let is_sound = crash != Some(Ending::Limit(Limit::Memory));
        // A heap that has grown would hide the growth that names the fault.
        let has_grown = matches!(close, Close::Cut(Ending::Limit(Limit::Memory)));
        let is_sound = is_sound && (!has_grown || plan.stakes == Stakes::Lost);
        let reusable = is_sound && self.wind_up(&mut process, &close, with_jvm(budget))?;
        self.process = reusable.then_some(process);
        let ending = match (close, crash) {
            (Close::Asking(ending) | Close::Cut(ending), _) | (_, Some(ending)) => ending,
            (Close::Done | Close::Ended(super::Exit::Code(_)), None) => Ending::Exited,
            (Close::Ended(exit), None) => bail!("the Java virtual machine itself failed: {exit:?}"),
        };
        let run = dialogue.finish(&self.room, ending);
        self.runaways.note(&run, silences);
        if matches!(run.ending, Ending::Limit(_)) && self.process.is_none() {
            self.make_interruptible()?;
        }
        Ok(run)
    }
}
