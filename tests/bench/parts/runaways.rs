//! How long a program that never ends holds labcheck up.

use std::path::Path;

use serde_json::Value;

use super::class::{ASSIGNMENTS, failed, repo, samples};
use super::measure::{labcheck, measure, table};

/// What it does, in C++ and in Java, and a word that the message must have.
const WAYS: [(&str, &str, &str, &str); 5] = [
    ("spins", "for (;;) {}", "for (;;) {}", "loop"),
    (
        "floods",
        r#"for (;;) std::cout << "again" << std::endl;"#,
        r#"for (;;) System.out.println("again");"#,
        "print",
    ),
    (
        "eats memory",
        "for (int i = 0; i < 2000; i++) new std::string(1 << 20, 'x');",
        "for (Object kept = null; ; ) kept = new Object[] {kept, new byte[1 << 16]};",
        "memory",
    ),
    (
        "forks",
        "for (int i = 0; i < 10; i++) fork(); alarm(20); pause();",
        "for (int i = 0; i < 1000; i++) new Thread(() -> new java.util.concurrent.Semaphore(0).acquireUninterruptibly()).start();",
        "processes",
    ),
    ("blocks", "pause();", "Thread.currentThread().join();", "wait"),
];

pub fn source(id: &str, way: usize) -> (&'static str, String) {
    let (_, cpp, java, _) = WAYS[way];
    match id.starts_with("mercenary") {
        true => (
            "Main.java",
            format!(
                "class Main {{ public static void main(String[] a) throws Exception {{ {java} }} }}"
            ),
        ),
        false => (
            "main.cpp",
            format!("#include <iostream>\n#include <unistd.h>\nint main() {{ {cpp} }}"),
        ),
    }
}

/// The plain solution, which runs away only when it has played to the end.
fn late_source(id: &str, way: usize) -> (&'static str, String) {
    let (_, cpp, java, _) = WAYS[way];
    let plain = |file| std::fs::read_to_string(repo(&format!("fixtures/{id}/samples/{file}")));
    match id.starts_with("mercenary") {
        true => {
            let main = "public static void main(";
            let late = format!(
                "{main}String[] a) throws Exception {{ play(a); {java} }} static void play("
            );
            ("Main.java", plain("plain/Mercenary.java").unwrap().replacen(main, &late, 1))
        }
        false => {
            let late = format!("#include <unistd.h>\nstruct Late {{ ~Late() {{ {cpp} }} }} late;");
            ("main.cpp", plain("plain.cpp").unwrap() + &late)
        }
    }
}

/// Checks it from an empty cache. Returns the seconds, the peak memory and the report.
fn check(id: &str, path: &Path) -> (f64, f64, Value) {
    let cache = tempfile::tempdir().unwrap();
    let measured =
        measure(labcheck(cache.path()).args(["check", id, "--format", "json"]).arg(path));
    let report: Value = serde_json::from_slice(&measured.output.stdout).unwrap();
    assert!(failed(&report).contains(&"finishes"), "{report}");
    (measured.seconds, measured.peak_mb, report)
}

fn row(name: &str, cells: [(f64, f64); 3]) {
    let cells = cells.map(|(seconds, peak)| format!("{seconds:.1} s, {peak:.0} MB"));
    println!("| {name} | {} |", cells.join(" | "));
}

pub fn run() {
    let home = tempfile::tempdir().unwrap();
    table(&[&["the program"][..], &ASSIGNMENTS].concat());
    for is_late in [false, true] {
        for (way, (name, .., word)) in WAYS.iter().enumerate() {
            let cells = ASSIGNMENTS.map(|id| {
                let (file, text) = if is_late { late_source(id, way) } else { source(id, way) };
                std::fs::write(home.path().join(file), text).unwrap();
                let (seconds, peak, report) = check(id, &home.path().join(file));
                let mut verdicts = report["requirements"].as_array().unwrap().iter();
                let message =
                    &verdicts.find(|verdict| verdict["id"] == "finishes").unwrap()["message"];
                assert!(message.as_str().unwrap().contains(word), "{name}: {message}");
                assert!(!is_late || failed(&report) == ["finishes"], "{name}: {report}");
                (seconds, peak)
            });
            row(&format!("{}{name}", if is_late { "plays, then " } else { "" }), cells);
        }
    }
    row(
        "the worst of the samples that fail `finishes`",
        ASSIGNMENTS.map(|id| {
            let samples = samples(id)
                .into_iter()
                .filter(|sample| sample.fails.split(',').any(|id| id == "finishes"));
            let checked = samples.map(|sample| check(id, &sample.path));
            checked.fold((0.0, 0.0), |worst, (seconds, peak, _)| {
                (seconds.max(worst.0), peak.max(worst.1))
            })
        }),
    );
}
