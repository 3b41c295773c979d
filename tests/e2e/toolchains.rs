//! The grade does not depend on the grader's compiler. `.ci/toolchains` runs these under new ones.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{labcheck, repo, requirement, with_status, write};

/// Each program in `newer/`, what it needs, and the first release of its toolchain that has that.
const NEWER: &[(&str, &str, u32)] = &[
    ("alias312.py", "Python 3.12", 12),
    ("batched312.py", "Python 3.12", 12),
    ("fstring312.py", "Python 3.12", 12),
    ("annotation314.py", "Python 3.14", 14),
    ("except314.py", "Python 3.14", 14),
    ("AddFirst.java", "Java 21", 21),
    ("Repeat.java", "Java 21", 21),
    ("Switch.java", "Java 21", 21),
    ("Unnamed.java", "Java 22", 22),
    ("Module.java", "Java 25", 25),
    ("dice game (1).java", "Java 25", 25),
    ("contains.cpp", "C++23", 11),
];

struct Lab(TempDir);

impl Lab {
    fn dice() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        let mut new = labcheck();
        new.arg("new").arg(lab.path("lab")).arg("--reference").arg(sample("dice.py"));
        new.write_stdin("10\n").assert().success();
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn check(&self, program: &Path, env: &[(&str, &str)]) -> Value {
        let mut check = labcheck();
        check.arg("check").arg(self.path("lab")).arg(program).args(["--format", "json"]);
        crate::sums::json(&check.envs(env.iter().copied()).assert())
    }

    fn check_with_the_usual(&self, program: &Path) -> Value {
        self.check(program, &[("LABCHECK_NEWER_TOOLCHAINS", "no")])
    }
}

fn sample(name: &str) -> PathBuf {
    repo("tests/toolchains").join(name)
}

fn samples_in(folder: &str) -> Vec<PathBuf> {
    sample(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn release(report: &Value) -> u32 {
    let toolchain = report["toolchain"].as_str().unwrap();
    let number = regex::Regex::new(r"(?:Python 3\.|javac |version |\) )([0-9]+)").unwrap();
    number.captures(toolchain).unwrap()[1].parse().unwrap()
}

fn assert_full_marks(report: &Value) {
    assert!(report["score"] == report["max_score"], "{report:#}");
}

#[test]
fn newer_code_passes_or_is_left_for_review_with_the_version_that_it_needs() {
    let lab = Lab::dice();
    assert_eq!(samples_in("newer").len(), NEWER.len());
    for (name, needed, since) in NEWER {
        let report = lab.check_with_the_usual(&sample("newer").join(name));
        if release(&report) >= *since {
            assert_full_marks(&report);
            continue;
        }
        let builds = requirement(&report, "builds");
        assert!(with_status(&report, "fail").is_empty(), "{report:#}");
        assert_eq!(builds["status"], "review", "{name}");
        assert!(builds["message"].as_str().unwrap().contains(needed), "{builds:#}");
    }
}

#[test]
fn what_passes_with_gcc_12_passes_here() {
    let lab = Lab::dice();
    for program in [samples_in("older"), samples_in("steered")].concat() {
        let report = lab.check_with_the_usual(&program);
        assert_full_marks(&report);
        assert_eq!(report["runs"][0]["took_draws"], true, "{report:#}");
    }
}

#[test]
fn a_newer_compiler_is_used_as_soon_as_it_is_installed() {
    let lab = Lab::dice();
    let real = ["g++", "clang++"].into_iter().find_map(|name| which::which(name).ok()).unwrap();
    let refuses_all = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'g++ (old) 5.0.0' && exit\n\
                       echo './a.cpp:1:1: error: too new'; exit 1";
    // Copied by another process, so that no thread here holds it open while it runs.
    let mut install = std::process::Command::new("/usr/bin/install");
    install.arg("-D").arg(write(lab.0.path(), "draft", refuses_all)).arg(lab.path("old/bin/g++"));
    assert!(install.status().unwrap().success());
    let text = std::fs::read_to_string(sample("newer/contains.cpp")).unwrap();
    let program = write(lab.0.path(), "a.cpp", text);
    let path = lab.path("old/bin").display().to_string();
    let env = [("PATH", &*path), ("LABCHECK_NEWER_TOOLCHAINS", "")];
    assert_eq!(with_status(&lab.check(&program, &env), "fail"), ["builds"]);

    std::os::unix::fs::symlink(real, lab.path("old/bin/g++-15")).unwrap();
    let report = lab.check(&program, &env);
    assert_full_marks(&report);
    assert!(release(&report) > 5);
    let notes = requirement(&report, "builds")["notes"].to_string();
    assert!(notes.contains("g++ (old) 5.0.0 could not build it"), "{notes}");
}

#[test]
fn the_methods_of_a_compact_source_file_can_be_called() {
    let lab = Lab(tempfile::tempdir().unwrap());
    let solution = "class Twice { static int twice(int n) { return 2 * n; } }";
    let mut new = labcheck();
    new.arg("new").arg(lab.path("lab")).args(["--call", "twice(4)", "--reference"]);
    new.arg(write(lab.0.path(), "Twice.java", solution)).assert().success();
    let compact = "private int twice(int n) { return List.of(n).getFirst() + n; }\nvoid main() {}";
    let report = lab.check_with_the_usual(&write(lab.0.path(), "lab 3.java", compact));
    match release(&report) {
        25.. => assert_full_marks(&report),
        _ => assert_eq!(requirement(&report, "builds")["status"], "review", "{report:#}"),
    }
}

#[test]
fn code_that_was_pasted_with_no_break_spaces_gets_full_marks() {
    let lab = Lab::dice();
    let java = "class Dice { public static void main(String[] args) {
        System.out.print(\"Your bet: \");
        int bet = new java.util.Scanner(System.in).nextInt();
        int first = (int) (Math.random() * 6) + 1, second = (int) (Math.random() * 6) + 1;
        System.out.println(\"You rolled \" + first + \" and \" + second + \" for a total of \" + (first + second));
        System.out.println(first + second >= 7 ? \"You win \" + 2 * bet : \"You lose \" + bet);
    } }";
    let read = |name| std::fs::read_to_string(sample(name)).unwrap();
    for (name, text) in
        [("a.py", read("dice.py")), ("a.c", read("older/own_bool.c")), ("Dice.java", java.into())]
    {
        let pasted = write(lab.0.path(), name, text.replace("  ", "\u{a0} "));
        let report = lab.check(&pasted, &[]);
        assert_full_marks(&report);
        assert!(requirement(&report, "builds")["notes"].to_string().contains("no-break"), "{name}");
    }
}
