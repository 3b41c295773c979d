//! What one submission may use.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MB: u64 = 1024 * 1024;

/// The manifest's `[limits]`. The defaults are far above what a first-year program needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Processor time for one run.
    pub cpu_seconds: u32,
    /// Time in one run that the program may spend neither computing nor asking for input.
    pub wall_seconds: u32,
    /// Memory for one run.
    pub memory_mb: u32,
    /// What one run may print.
    pub output_mb: u32,
    /// Lines typed in one run.
    pub inputs: u32,
    /// Processes and threads at one time.
    pub processes: u32,
    /// The size of one file that the program writes, and of all of them together.
    pub file_mb: u32,
    /// Processor time for compiling.
    pub compile_seconds: u32,
    /// The unpacked size of one submission.
    pub archive_mb: u32,
    /// Files in one submission.
    pub archive_entries: u32,
    /// Zips inside zips.
    pub archive_depth: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            cpu_seconds: 3,
            wall_seconds: 3,
            memory_mb: 512,
            output_mb: 8,
            inputs: 2000,
            processes: 64,
            file_mb: 32,
            compile_seconds: 30,
            archive_mb: 64,
            archive_entries: 5000,
            archive_depth: 3,
        }
    }
}
