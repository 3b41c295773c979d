//! An instructor's own labs in free wording: learning each, and grading a class on it.

use std::fs;
use std::path::Path;

use super::baselines::check50;
use super::class::{Class, Sample, repo};
use super::measure::{JOBS, Measured, labcheck, succeed_with_input, table};

const SIZE: usize = 100;
const LABS: [(&str, &str); 4] = [
    ("craps", "solution.cpp"),
    ("statistics", "Solution.java"),
    ("letter-grade", "solution.py"),
    ("rock-paper-scissors", "solution.py"),
];

fn rows(file: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
}

/// Records each case, and returns the slowest `new`.
fn make(lab: &Path, solution: &str, class: &Class) -> Measured {
    let record = |case: Vec<String>| {
        let mut new = labcheck(&class.path("author's cache"));
        new.arg("new").arg(class.path("lab")).arg("--reference").arg(lab.join(solution));
        new.args(["--case", &case[0]])
            .args(["--draws", &case[1]].iter().filter(|_| case[1] != "-"));
        succeed_with_input(&mut new, &(case[2].replace('|', "\n") + "\n"))
    };
    let all = rows(&lab.join("cases.tsv")).into_iter().map(record);
    all.max_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
}

pub fn run() {
    table(&[
        "100 students",
        "slowest `new`",
        "its memory",
        "check50",
        "labcheck, cold",
        "× check50",
        "runs a student",
        "at most",
        "peak memory",
    ]);
    for (name, solution) in LABS {
        let lab = repo(&format!("tests/labs/{name}"));
        let sample = |row: Vec<String>| Sample { path: lab.join(&row[0]), fails: row[1].clone() };
        let samples: Vec<_> = rows(&lab.join("labels.tsv")).into_iter().map(sample).collect();
        let class = Class::new(&samples, SIZE);
        let new = make(&lab, solution, &class);
        let cold = class.grade(class.path("lab"), JOBS);
        let runs_made = |(number, sample): (usize, &Sample)| {
            let mut check = labcheck(&class.path("cache"));
            check
                .arg("check")
                .arg(class.path("lab"))
                .arg(class.path(&format!("students/Student {number:04}")));
            let report = check.args(["--format", "json"]).output().unwrap().stdout;
            let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
            assert!(
                sample.fails != "correct" || super::class::failed(&report).is_empty(),
                "{report}"
            );
            report["runs_made"].as_u64().unwrap()
        };
        let runs: Vec<_> = samples.iter().enumerate().map(runs_made).collect();
        let theirs = check50(lab.join("cases.tsv").to_str().unwrap(), &samples)
            .map(|each| each * SIZE as f64);
        println!(
            "| `{name}` | {:.1} s | {:.0} MB | {} | {:.1} s | {} | {} | {} | {:.0} MB |",
            new.seconds,
            new.peak_mb,
            theirs.map_or("not installed".to_owned(), |seconds| format!("{seconds:.0} s")),
            cold.seconds,
            theirs.map_or("-".to_owned(), |seconds| format!("{:.2}", cold.seconds / seconds)),
            runs.iter().sum::<u64>() / runs.len() as u64,
            runs.iter().max().unwrap(),
            cold.peak_mb,
        );
    }
}
