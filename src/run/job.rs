//! One process to start, what it may spend, and what it can be seen to do.

use std::path::PathBuf;
use std::time::Duration;

use super::Limit;
use crate::limits::{Limits, MB};

#[derive(Clone, Debug)]
pub struct Job {
    /// Absolute, or relative to the room's working folder.
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Added to a fixed, minimal environment.
    pub env: Vec<(&'static str, String)>,
    pub budget: Budget,
    pub role: Role,
    /// A JVM serves many requests. Its notes take the place of standard error, the only spare
    /// descriptor that Java can name.
    pub resident: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Student,
    Compiler,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub cpu: Duration,
    /// Processor time without any output or input.
    pub silent_cpu: Duration,
    /// Time with nothing to compute. Waiting for a busy processor does not count.
    pub idle: Duration,
    pub memory: u64,
    pub output: u64,
    pub files: u64,
    pub tasks: u32,
}

impl Budget {
    pub fn for_run(limits: &Limits) -> Self {
        let cpu = Duration::from_secs(limits.cpu_seconds.into());
        Self {
            cpu,
            silent_cpu: cpu,
            idle: Duration::from_secs(limits.wall_seconds.into()),
            memory: u64::from(limits.memory_mb) * MB,
            output: u64::from(limits.output_mb) * MB,
            files: u64::from(limits.file_mb) * MB,
            tasks: limits.processes,
        }
    }

    pub fn for_compiler(limits: &Limits) -> Self {
        let cpu = Duration::from_secs(limits.compile_seconds.into());
        Self {
            cpu,
            silent_cpu: cpu,
            idle: Duration::from_secs(10),
            memory: 1536 * MB,
            output: 4 * MB,
            files: 256 * MB,
            tasks: 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Output or notes arrived.
    Progress,
    /// It is blocked on its terminal, and everything it printed before has arrived.
    Reading {
        keys: bool,
    },
    Ended(Exit),
    Limit(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
}
