//! Runs a program on a terminal, steered and confined.
//!
//! A `Sandbox` is a scratch folder with walls around it. A `Process` is a `Job` started there, with a
//! pseudo-terminal for its standard streams and a socket on which the steering code inside it sends
//! notes. A `Program` makes a transcript from a process's events.

mod allowance;
mod builtin;
mod calls;
mod data;
mod dialogue;
mod ending;
mod forked;
mod job;
mod jvm;
#[cfg(not(target_os = "linux"))]
#[path = "elsewhere.rs"]
mod platform;
#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod platform;
mod sandbox;
pub mod steer;
mod transcript;

pub use allowance::Allowance;
pub use builtin::Builtin;
pub use calls::{Calls, UNBUILT};
pub use data::DataFiles;
pub use forked::{Forked, Launch};
pub use job::{Budget, Event, Exit, Job, Life, Role};
pub use jvm::{Jvm, java_job};
pub use platform::{Process, on_interrupt, probe};
pub use sandbox::Sandbox;
pub use transcript::{
    Call, END_OF_INPUT, Ending, Limit, Plan, Program, Reply, Transcript, Turn, Typist,
};

use serde::{Deserialize, Serialize};

/// Which guards this kernel lets labcheck apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    /// The Landlock ABI in force, or 0.
    pub landlock: u32,
    pub seccomp: bool,
    /// Reads are seen by seccomp notification, rather than by watching `/proc`.
    pub notification: bool,
}

impl Confinement {
    pub fn is_complete(self) -> bool {
        self.landlock >= 3 && self.seccomp
    }
}

impl std::fmt::Display for Confinement {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.landlock {
            0 => write!(f, "no Landlock (files are not confined), ")?,
            abi @ 1..3 => write!(f, "Landlock ABI {abi} (3 is needed to confine files fully), ")?,
            abi => write!(f, "Landlock ABI {abi}, ")?,
        }
        let seccomp = if self.seccomp { "seccomp" } else { "no seccomp (the network is open)" };
        write!(f, "{seccomp}, resource limits")
    }
}
