//! One process to start, what it may spend, and what it can be seen to do.

use std::path::PathBuf;
use std::time::Duration;

use super::Limit;
use crate::limits::{Limits, MB};

/// Enough for an interpreter to start on a slow machine.
const LEAST_CPU: Duration = Duration::from_millis(150);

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

    /// What is left for a program that has already run into these limits, so that an endless loop
    /// is paid for once.
    pub fn after(self, hits: &[Limit]) -> Self {
        let share = |limit| match hits.iter().filter(|hit| **hit == limit).count() {
            0 => 1,
            1..=2 => 10,
            _ => 40,
        };
        Self {
            cpu: self.cpu / share(Limit::Cpu).max(share(Limit::Output)).min(3),
            silent_cpu: (self.cpu / share(Limit::Cpu)).max(LEAST_CPU),
            idle: self.idle / share(Limit::Wall),
            memory: (self.memory / u64::from(share(Limit::Memory))).max(self.memory.min(64 * MB)),
            ..self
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
