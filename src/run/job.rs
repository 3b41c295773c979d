//! One process to start, what it may spend, and what it can be seen to do.

use std::path::PathBuf;
use std::time::Duration;

use super::{Limit, Plan};
use crate::limits::{Limits, MB};

#[derive(Clone, Debug)]
pub struct Job {
    /// Absolute, or relative to the sandbox's working folder.
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Added to a fixed, minimal environment.
    pub env: Vec<(&'static str, String)>,
    pub budget: Budget,
    pub role: Role,
    pub life: Life,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    /// It does one thing, and ends.
    Once,
    /// A JVM, which serves many requests. Its notes take the place of standard error, the only spare
    /// descriptor that Java can name.
    Resident,
    /// It forks a child for each request. Events and budgets are then the child's.
    ForkServer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Student,
    Compiler,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub cpu: Duration,
    /// Time with nothing to compute. Waiting for a busy processor does not count.
    pub idle: Duration,
    pub memory: u64,
    pub output: u64,
    pub files: u64,
    pub tasks: u32,
}

impl Budget {
    pub const SHORTENED_BY: u32 = 10;

    pub fn for_run(limits: &Limits, plan: &Plan) -> Self {
        let share = if plan.shortened { Self::SHORTENED_BY } else { 1 };
        Self {
            cpu: Duration::from_secs(limits.cpu_seconds.into()) / share,
            idle: Duration::from_secs(limits.wall_seconds.into()) / share,
            memory: u64::from(limits.memory_mb) * MB,
            output: u64::from(limits.output_mb) * MB,
            files: u64::from(limits.file_mb) * MB,
            tasks: limits.processes,
        }
    }

    pub fn for_compiler(limits: &Limits) -> Self {
        Self {
            cpu: Duration::from_secs(limits.compile_seconds.into()),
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
