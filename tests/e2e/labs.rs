//! Whole labs in free wording: every labelled program under `tests/labs/`.

use std::fs;
use std::path::Path;

use crate::support::{labcheck, repo, report, with_status, write};

fn rows(file: &Path) -> Vec<Vec<String>> {
    let text = fs::read_to_string(file).unwrap();
    text.lines().skip(1).map(|row| row.split('\t').map(String::from).collect()).collect()
}

/// A correct program loses nothing and is asked nothing; what each faulty one loses is in a snapshot.
fn grade_lab(name: &str, solution: &str) {
    let (lab, made) = (repo(&format!("tests/labs/{name}")), tempfile::tempdir().unwrap());
    let mut manifest = format!(
        "version = 2\nid = 'lab'\ntitle = 'Lab'\nwording = 'free'\nreference.source = '{solution}'\n\
         [[requirement]]\nid = 'finishes'\nrule = 'It ends.'\npoints = 4\ncheck = 'finishes'\n"
    );
    for case in rows(&lab.join("cases.tsv")) {
        let draws: Vec<_> = case[1].split(',').filter(|draw| *draw != "-").collect();
        let input: Vec<_> = case[2].split('|').collect();
        manifest +=
            &format!("[[case]]\nname = '{}'\ndraws = {draws:?}\ninput = {input:?}\n", case[0]);
    }
    write(made.path(), "assignment.toml", manifest);
    fs::copy(lab.join(solution), made.path().join(solution)).unwrap();
    labcheck().arg("snapshot").arg(made.path()).arg("--accept").assert().success();
    fs::remove_file(made.path().join(solution)).unwrap();
    let manifest = fs::read_to_string(made.path().join("assignment.toml")).unwrap();
    write(
        made.path(),
        "assignment.toml",
        manifest.replace("reference.source", "# reference.source"),
    );

    let mut faults = String::new();
    for label in rows(&lab.join("labels.tsv")) {
        let report = report(made.path(), lab.join(&label[0]));
        let [failed, asked] =
            ["fail", "review"].map(|status| with_status(&report, status).join(" "));
        assert_eq!(
            label[1] == "correct",
            failed.is_empty() && asked.is_empty(),
            "{label:?}\n{report:#}"
        );
        for verdict in report["requirements"].as_array().unwrap() {
            assert_eq!(
                verdict["status"] == "review",
                verdict["questions"].is_array(),
                "{verdict:#}"
            );
        }
        if label[1] == "faulty" {
            faults += &format!("{}\n    fails: {failed}; asked: {asked}\n", label[3]);
        }
    }
    insta::assert_snapshot!(name, faults);
}

#[test]
fn craps() {
    grade_lab("craps", "solution.cpp");
}

#[test]
fn letter_grade() {
    grade_lab("letter-grade", "solution.py");
}

#[test]
fn rock_paper_scissors() {
    grade_lab("rock-paper-scissors", "solution.py");
}

#[test]
fn statistics() {
    grade_lab("statistics", "Solution.java");
}
