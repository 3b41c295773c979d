//! The code that goes inside a student's program to script its draws and pin its clock.
//!
//! Each language has its own (`shim.c`, `labcheck/*.java`, `launch.py`). All three send labcheck
//! the same notes, one a line: `draw K/N`, `seed`, and `crash NAME<tab>MESSAGE<tab>PLACE`.

pub mod classfile;
mod loops;
mod redirect;

use anyhow::{Result, ensure};

use super::Plan;

pub use loops::interruptible;
pub use redirect::redirect;

pub const SHIM: &str = include_str!("shim.c");
pub const PYTHON_LAUNCHER: &str = include_str!("launch.py");
pub const JAVA_RUNTIME: &[(&str, &str)] = &[
    ("Hooks.java", include_str!("labcheck/Hooks.java")),
    ("Launcher.java", include_str!("labcheck/Launcher.java")),
    ("Random.java", include_str!("labcheck/Random.java")),
    ("Run.java", include_str!("labcheck/Run.java")),
    ("Streams.java", include_str!("labcheck/Streams.java")),
];

/// Shell commands that only tidy a console or wait. They succeed at once, and print nothing.
pub const QUIET_COMMANDS: &str =
    "cls,clear,pause,color,title,mode,chcp,timeout,sleep,read,cmd,tput";

/// An environment variable holds 128 KiB.
const MOST_DRAWS: usize = 5000;

pub struct Steering {
    draws: String,
    /// Seconds since 1970 when the run starts.
    clock: u64,
    pub entropy: u64,
}

impl Steering {
    pub fn of(plan: &Plan) -> Result<Self> {
        // From 1995 to 2035. Starts that are close together give `minstd_rand` the same first value.
        const EARLIEST: u64 = 788_918_400;
        const SPAN: u64 = 40 * 365 * 24 * 3600;
        ensure!(plan.draws.len() <= MOST_DRAWS, "a run can script {MOST_DRAWS} draws at most");
        let mut bytes = blake3::Hasher::new().update(&plan.start.to_le_bytes()).finalize_xof();
        let [clock, entropy] = [(); 2].map(|()| {
            let mut word = [0; 8];
            bytes.fill(&mut word);
            u64::from_le_bytes(word)
        });
        let draws: Vec<String> = plan.draws.iter().map(ToString::to_string).collect();
        Ok(Self { draws: draws.join(","), clock: EARLIEST + clock % SPAN, entropy: entropy >> 1 })
    }

    pub fn environment(self) -> Vec<(&'static str, String)> {
        vec![
            ("LABCHECK_DRAWS", self.draws),
            ("LABCHECK_CLOCK", self.clock.to_string()),
            ("LABCHECK_ENTROPY", format!("{:019}", self.entropy)),
            ("LABCHECK_QUIET", QUIET_COMMANDS.to_owned()),
        ]
    }

    /// What `Launcher.java` reads: a length, then fields that each end in a zero byte.
    pub fn request(self, args: &[String]) -> Result<Vec<u8>> {
        ensure!(args.iter().all(|arg| !arg.contains('\0')), "an argument holds a zero byte");
        let own = [self.draws, self.clock.to_string(), self.entropy.to_string()];
        let fields: String = own.iter().chain(args).flat_map(|field| [field, "\0"]).collect();
        ensure!(fields.len() <= 128 * 1024, "the arguments of a run are too long");
        Ok([&(fields.len() as u32).to_be_bytes(), fields.as_bytes()].concat())
    }
}
