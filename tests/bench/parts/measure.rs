//! Wall time, and a process's own peak memory.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub const JOBS: &str = "2";

pub struct Measured {
    pub seconds: f64,
    pub peak_mb: f64,
    pub output: Output,
}

pub fn labcheck(cache: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_labcheck"));
    command.env("LABCHECK_CACHE", cache);
    command
}

/// Its children are not counted.
pub fn peak_mb(pid: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().trim_end_matches(" kB").parse::<f64>().ok()? / 1024.0)
}

pub fn measure(command: &mut Command) -> Measured {
    measure_with_input(command, "")
}

fn measure_with_input(command: &mut Command, input: &str) -> Measured {
    let started = Instant::now();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let (pid, (ended, has_ended)) = (child.id(), mpsc::channel::<()>());
    let watcher = std::thread::spawn(move || {
        let mut peak = 0.0;
        while has_ended.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
            peak = peak_mb(pid).unwrap_or(peak);
        }
        peak
    });
    let output = child.wait_with_output().unwrap();
    let seconds = started.elapsed().as_secs_f64();
    drop(ended);
    Measured { seconds, peak_mb: watcher.join().unwrap(), output }
}

pub fn succeed(command: &mut Command) -> Measured {
    succeed_with_input(command, "")
}

pub fn succeed_with_input(command: &mut Command, input: &str) -> Measured {
    let measured = measure_with_input(command, input);
    assert!(measured.output.status.success(), "{command:?}: {:?}", measured.output);
    measured
}

pub fn table(headings: &[&str]) {
    println!("| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len()));
}
