//! What every end-to-end test starts from.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

pub const LABCHECK: &str = env!("CARGO_BIN_EXE_labcheck");

/// One cache for all tests, so that headers and the Java runtime are prepared once.
pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub fn labcheck() -> Command {
    let mut command = Command::new(LABCHECK);
    command.env("LABCHECK_CACHE", shared_cache()).env("TZ", "UTC");
    command
}

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path
}

/// The JSON report of `check`.
pub fn report(assignment: impl AsRef<Path>, submission: impl AsRef<Path>) -> Value {
    let mut command = labcheck();
    command.arg("check").arg(assignment.as_ref()).arg(submission.as_ref());
    let output = command.args(["--format", "json"]).output().unwrap();
    serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("no report: {}", String::from_utf8_lossy(&output.stderr)))
}

pub fn requirement<'a>(report: &'a Value, id: &str) -> &'a Value {
    let all = report["requirements"].as_array().unwrap();
    all.iter().find(|row| row["id"] == id).unwrap_or_else(|| panic!("no `{id}` in {report:#}"))
}

/// The ids of the requirements that have `status`.
pub fn with_status<'a>(report: &'a Value, status: &str) -> Vec<&'a str> {
    let all = report["requirements"].as_array().unwrap().iter();
    all.filter(|row| row["status"] == status).map(|row| row["id"].as_str().unwrap()).collect()
}

/// Says that a test is skipped for want of `missing`. In CI that is a failure.
pub fn skip(missing: &str) {
    assert!(std::env::var_os("CI").is_none(), "this test needs {missing}");
    // Written past the harness, which hides what a passing test prints.
    let line = format!("skipped: this test needs {missing}\n");
    std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
}

/// A labcheck that runs until it is dropped, and is then asked to stop.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process};
        let _ = kill_process(Pid::from_child(&self.0), Signal::TERM);
        let _ = self.0.wait();
    }
}

pub fn without_landlock(test: impl FnOnce() + Send) {
    without_calls(&[libc::SYS_landlock_create_ruleset], test);
}

/// Runs `test` on a thread to which, as to its children, the kernel seems to lack these calls.
pub fn without_calls<T: Send>(calls: &[i64], test: impl FnOnce() -> T + Send) -> T {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    let calls = calls.iter().map(|call| (*call, Vec::new())).collect();
    let absent = SeccompAction::Errno(libc::ENOSYS as u32);
    let machine = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, absent, machine).unwrap();
    let confined = || {
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        test()
    };
    std::thread::scope(|threads| threads.spawn(confined).join().unwrap())
}
