//! Holds a process to its budget.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::proc::Task;
use crate::run::{Budget, Limit};

/// Even an empty file takes room.
const LEAST_FILE_SIZE: u64 = 16 * 1024;

pub struct Meter {
    pub budget: Budget,
    pub folder: PathBuf,
    started: Instant,
    cpu_at_start: Duration,
    cpu_when_active: Duration,
    was_active: bool,
    idle: Duration,
    printed: u64,
    /// What it had printed when half of its processor time was gone.
    printed_by_half: Option<u64>,
    /// The memory that it held when a quarter was gone.
    resident_by_quarter: Option<u64>,
}

impl Meter {
    pub fn new(budget: Budget, folder: PathBuf, processes: &[Task]) -> Self {
        let cpu = processes.iter().map(|process| process.cpu).sum();
        Self {
            budget,
            folder,
            started: Instant::now(),
            cpu_at_start: cpu,
            cpu_when_active: cpu,
            was_active: true,
            idle: Duration::ZERO,
            printed: 0,
            printed_by_half: None,
            resident_by_quarter: None,
        }
    }

    pub fn renewed(&self, budget: Budget, processes: &[Task]) -> Self {
        Self::new(budget, self.folder.clone(), processes)
    }

    pub fn count_output(&mut self, bytes: usize) {
        self.printed += bytes as u64;
        self.was_active |= bytes > 0;
    }

    /// `waited` is how long the answer took, which may be a person's time.
    pub fn count_input(&mut self, waited: Duration) {
        self.started += waited;
        self.was_active = true;
    }

    pub fn is_flooded(&self) -> bool {
        self.printed > self.budget.output
    }

    pub fn is_folder_full(&self) -> bool {
        let entries = walkdir::WalkDir::new(&self.folder).min_depth(1).into_iter().flatten();
        let mut total = 0;
        entries.filter_map(|entry| entry.metadata().ok()).any(|found| {
            total += found.len().max(LEAST_FILE_SIZE);
            total >= self.budget.files
        })
    }

    /// `quiet` is how long labcheck has just waited without hearing anything.
    pub fn check(&mut self, processes: &[Task], quiet: Duration) -> Result<Option<Limit>> {
        let budget = self.budget;
        let cpu: Duration = processes.iter().map(|process| process.cpu).sum();
        let resident: u64 = processes.iter().map(|process| process.resident).sum();
        if !quiet.is_zero() && !processes.iter().any(Task::is_busy) {
            self.idle += quiet;
        }
        if std::mem::take(&mut self.was_active) {
            self.cpu_when_active = cpu;
        }
        let used = cpu.saturating_sub(self.cpu_at_start);
        if used > budget.cpu / 2 {
            self.printed_by_half.get_or_insert(self.printed);
        }
        if used > budget.cpu / 4 {
            self.resident_by_quarter.get_or_insert(resident);
        }
        let limit = if processes.iter().map(|process| process.threads).sum::<u32>() > budget.tasks {
            Limit::Processes
        } else if resident > 2 * budget.memory {
            // Each process has its own hard limit; this bounds them together.
            Limit::Memory
        } else if self.is_folder_full() {
            Limit::Files
        } else if used > budget.cpu {
            self.what_took_the_time(processes, resident, cpu.saturating_sub(self.cpu_when_active))
        } else if self.idle > budget.idle {
            Limit::Wall
        } else {
            let patience = Duration::from_secs(300) + 50 * (budget.cpu + budget.idle);
            anyhow::ensure!(
                self.started.elapsed() < patience,
                "this machine is too busy: a program got no time to run in {} s. Try again",
                patience.as_secs()
            );
            return Ok(None);
        };
        Ok(Some(limit))
    }

    /// Which limit a runaway meets first depends on the machine's speed; the verdict must not.
    fn what_took_the_time(&self, processes: &[Task], resident: u64, silent: Duration) -> Limit {
        let claimed = processes.iter().filter_map(Task::claimed).max().unwrap_or(0);
        let printed_lately = self.printed - self.printed_by_half.unwrap_or(self.printed);
        let memory = self.budget.memory;
        let grows =
            self.resident_by_quarter.is_some_and(|earlier| resident > earlier + memory / 32);
        if claimed > memory / 20 * 19 {
            Limit::Memory
        } else if printed_lately > 4096 && silent < self.budget.cpu / 4 {
            Limit::Output
        } else if grows || resident > memory / 2 {
            Limit::Memory
        } else {
            Limit::Cpu
        }
    }
}
