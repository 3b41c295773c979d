//! The code that goes inside a student's program to script its draws and pin its clock.
//!
//! Each language has its own (`shim.c` with `engines.cpp`, `labcheck/*.java`, `launch.py`). All
//! three send labcheck the same notes, one a line: `draw K/N SITE BOUND`, `seed`, `exit CODE`,
//! `refused PATH` (the shim alone), and `crash NAME<tab>MESSAGE<tab>PLACE`.

pub mod classfile;
mod redirect;

use anyhow::{Result, ensure};

use super::{Life, Plan};

pub use redirect::redirect;

pub const SHIM: &str = concat!(include_str!("draw.h"), include_str!("shim.c"));
pub const ENGINES: &str = concat!(include_str!("draw.h"), include_str!("engines.cpp"));
pub const PYTHON_LAUNCHER: &str = include_str!("launch.py");
pub const JAVA_RUNTIME: &[(&str, &str)] = &[
    ("Dates.java", include_str!("labcheck/Dates.java")),
    ("Draw.java", include_str!("labcheck/Draw.java")),
    ("Hooks.java", include_str!("labcheck/Hooks.java")),
    ("Launcher.java", include_str!("labcheck/Launcher.java")),
    ("Random.java", include_str!("labcheck/Random.java")),
    ("Run.java", include_str!("labcheck/Run.java")),
    ("Seeded.java", include_str!("labcheck/Seeded.java")),
    ("Streams.java", include_str!("labcheck/Streams.java")),
];

/// Shell commands that only tidy a console or wait. They succeed at once, and print nothing.
pub const QUIET_COMMANDS: &str =
    "cls,clear,pause,color,title,mode,chcp,timeout,sleep,read,cmd,tput";

/// An environment variable holds 128 KiB.
const MOST_DRAWS: usize = 5000;

/// How many calls from held sites get their first outcome. The steering code knows this too.
pub const MOST_HELD: u32 = 64;

pub struct Steering<'a> {
    plan: &'a Plan,
    /// Seconds since 1970 when the run starts.
    clock: u64,
    /// Seeds the entropy, and the clock's small steps.
    entropy: u64,
    /// Unless it is 0, this is mixed into the entropy, and leaves the clock alone.
    salt: u64,
}

/// Two numbers that look unrelated to those of any other `number`.
fn scattered(number: &[u8]) -> [u64; 2] {
    let mut bytes = blake3::Hasher::new().update(number).finalize_xof();
    [(); 2].map(|()| {
        let mut word = [0; 8];
        bytes.fill(&mut word);
        u64::from_le_bytes(word)
    })
}

fn listed(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(",")
}

impl<'a> Steering<'a> {
    pub fn of(plan: &'a Plan) -> Result<Self> {
        // From 1995 to 2035. Starts that are close together give `minstd_rand` the same first value.
        const EARLIEST: u64 = 788_918_400;
        const SPAN: u64 = 40 * 365 * 24 * 3600;
        ensure!(plan.draws.len() <= MOST_DRAWS, "a run can script {MOST_DRAWS} draws at most");
        let [clock, entropy] = scattered(&plan.start.to_le_bytes());
        let salt = match u64::from(plan.entropy) {
            0 => 0,
            number => scattered(&number.to_le_bytes())[0] >> 1,
        };
        Ok(Self { plan, clock: EARLIEST + clock % SPAN, entropy: entropy >> 1, salt })
    }

    /// For a generator that is seeded from entropy.
    pub fn seed(&self) -> u64 {
        self.entropy ^ self.salt
    }

    /// What the steering code reads: five fields, with a space between them. A `!` before them
    /// mutes standard error.
    fn line(&self) -> String {
        let Self { plan, clock, entropy, salt } = self;
        let mute = if plan.mutes_errors { "!" } else { "" };
        format!(
            "{mute}{clock} {entropy} {salt} {} {}",
            listed(&plan.held_sites),
            listed(&plan.draws)
        )
    }

    /// A fork server's own is the same whichever run comes first, and so are its addresses.
    pub fn environment(&self, life: Life) -> Vec<(&'static str, String)> {
        let line = if life == Life::ForkServer { "serve".to_owned() } else { self.line() };
        vec![("LABCHECK_STEERING", line), ("LABCHECK_QUIET", QUIET_COMMANDS.to_owned())]
    }

    /// For a JVM or a fork server: a length, then the line and each argument, ending in a zero byte.
    pub fn request(&self, args: &[String]) -> Result<Vec<u8>> {
        ensure!(args.iter().all(|arg| !arg.contains('\0')), "an argument holds a zero byte");
        let line = self.line();
        let fields: String =
            [&line].into_iter().chain(args).flat_map(|field| [field, "\0"]).collect();
        ensure!(fields.len() <= 128 * 1024, "the arguments of a run are too long");
        Ok([&(fields.len() as u32).to_be_bytes(), fields.as_bytes()].concat())
    }
}
