//! What labcheck is timed against: a shell loop, and check50.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use super::class::{Class, Sample, repo};
use super::measure::{JOBS, succeed};

const CHECK50: &str = "check50==3.5.0";

/// Runs `script` in each student's folder, two at a time.
fn for_each_student(class: &Class, script: &str) -> Command {
    let mut command = Command::new("bash");
    let all = format!("printf '%s\\0' \"$0\"/* | xargs -0 -n 1 -P {JOBS} {script}");
    command.args(["-c", &all]).arg(class.path("students"));
    command
}

pub fn shell_loop(id: &str, class: &Class) -> f64 {
    let mut command = for_each_student(class, &format!("bash \"$LOOP\" {id}"));
    succeed(command.env("LOOP", repo("tests/bench/loop.sh"))).seconds
}

fn install_check50() -> Option<PathBuf> {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("check50");
    let works =
        |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let is_there = home.join("bin/check50").exists()
        || works(Command::new("python3").args(["-m", "venv"]).arg(&home))
            && works(Command::new(home.join("bin/pip")).args(["install", CHECK50]));
    is_there.then(|| home.join("bin/check50"))
}

/// Seconds for each student, or `None` where check50 cannot be installed.
pub fn check50(id: &str, samples: &[Sample]) -> Option<f64> {
    let class = Class::new(samples, samples.len());
    let each =
        r#"bash -c 'cd "$0" && "$CHECK50" --dev "$CHECKS" -o json --output-file "$0.json"; true'"#;
    let mut command = for_each_student(&class, each);
    command.env("CHECK50", install_check50()?).env("CHECKS", repo("tests/bench/check50"));
    let seconds =
        succeed(command.env("ASSIGNMENT", id).env("PYTHONDONTWRITEBYTECODE", "1")).seconds;
    for number in 0..samples.len() {
        let report =
            std::fs::read(class.path(&format!("students/Student {number:04}.json"))).unwrap();
        let report: Value = serde_json::from_slice(&report).unwrap();
        assert_eq!(report["results"][0]["passed"], true, "{report}");
    }
    Some(seconds / samples.len() as f64)
}
