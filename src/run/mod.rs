//! Runs a program on a terminal, steered and confined.
//!
//! A `Sandbox` is a scratch folder that a process cannot leave. A `Process` is a `Job` started there, with a
//! pseudo-terminal for its standard streams and a socket on which the steering code inside it sends
//! notes. A `Program` makes a transcript from a process's events.

mod allowance;
mod builtin;
mod calls;
mod confinement;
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
mod refusal;
mod sandbox;
pub mod steer;
mod transcript;

pub use allowance::Allowance;
pub use builtin::Builtin;
pub use calls::{Calls, UNBUILT};
pub use confinement::{Confinement, Guard, probe, try_reads};
pub use data::DataFiles;
pub use forked::{Forked, Launch};
pub use job::{Budget, Event, Exit, Job, Life, Role};
pub use jvm::{Jvm, java_job};
pub use platform::{Process, act_as_trial, kernel_features, on_interrupt, try_guards};
pub use sandbox::Sandbox;
pub use transcript::{
    Call, END_OF_INPUT, Ending, Limit, Plan, Program, Reply, Transcript, Turn, Typist,
};
