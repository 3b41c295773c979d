//! How long a program that never ends holds labcheck up.

use serde_json::Value;

use super::class::{ASSIGNMENTS, failed, samples};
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

pub fn run() {
    let home = tempfile::tempdir().unwrap();
    let check = |id: &str, path: &std::path::Path| {
        let mut command = labcheck(&home.path().join("cache"));
        let measured = measure(command.args(["check", id, "--format", "json"]).arg(path));
        let report: Value = serde_json::from_slice(&measured.output.stdout).unwrap();
        assert!(failed(&report).contains(&"finishes"), "{report}");
        let verdicts = report["requirements"].as_array().unwrap();
        let message =
            verdicts.iter().find(|verdict| verdict["id"] == "finishes").unwrap()["message"]
                .to_string();
        (measured.seconds, measured.peak_mb, message)
    };
    let row = |name: &str, cells: [(f64, f64, String); 3]| {
        let cells = cells.map(|(seconds, peak, _)| format!("{seconds:.1} s, {peak:.0} MB"));
        println!("| {name} | {} |", cells.join(" | "));
    };
    table(&[&["the program"][..], &ASSIGNMENTS].concat());
    for (way, (name, .., word)) in WAYS.iter().enumerate() {
        row(
            name,
            ASSIGNMENTS.map(|id| {
                let (file, text) = source(id, way);
                std::fs::write(home.path().join(file), text).unwrap();
                let measured = check(id, &home.path().join(file));
                assert!(measured.2.contains(word), "{name}: {}", measured.2);
                measured
            }),
        );
    }
    row(
        "slowest sample that fails `finishes`",
        ASSIGNMENTS.map(|id| {
            let samples = samples(id)
                .into_iter()
                .filter(|sample| sample.fails.split(',').any(|id| id == "finishes"));
            samples
                .map(|sample| check(id, &sample.path))
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .unwrap()
        }),
    );
}
