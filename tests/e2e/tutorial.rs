//! The tutorial in docs/authoring.md, run as it is printed.

use std::path::Path;
use std::process::Command;

use crate::support::{LABCHECK, labcheck, repo, report, shared_cache, with_status, write};

#[test]
fn the_tutorial_goes_from_a_solution_to_a_graded_class_in_under_ten_commands() {
    let page = std::fs::read_to_string(repo("docs/authoring.md")).unwrap();
    let solution = std::fs::read_to_string(repo("docs/tutorial/dice.py")).unwrap();
    assert!(page.contains(&solution));

    let author = tempfile::tempdir().unwrap();
    let copied =
        Command::new("cp").arg("-r").arg(repo("docs/tutorial/.")).arg(author.path()).status();
    assert!(copied.unwrap().success());
    let path = format!(
        "{}:{}",
        Path::new(LABCHECK).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let sessions =
        page.split("```console\n").skip(1).map(|block| block.split("```").next().unwrap());
    let steps: Vec<_> = sessions.flat_map(|session| session.split("$ ").skip(1)).collect();
    assert!((1..10).contains(&steps.len()));
    for step in steps {
        let (command, promised) = step.split_once('\n').unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).current_dir(author.path()).env("PATH", &path);
        let output = shell.env("LABCHECK_CACHE", shared_cache()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(
            output.status.code(),
            Some(promised.contains("FAIL").into()),
            "{command}\n{printed}"
        );
        for line in promised.lines().filter(|line| *line != "...") {
            assert!(printed.contains(line), "{command}\nno `{line}` in:\n{printed}");
        }
    }

    let results = std::fs::read(author.path().join("results/results.json")).unwrap();
    let results: serde_json::Value = serde_json::from_slice(&results).unwrap();
    let students = results["students"].as_array().unwrap().iter();
    let scores: Vec<_> =
        students.map(|student| (student["score"].as_f64(), student["final"].as_bool())).collect();
    let expected = [(20.0, true), (19.5, true), (20.0, true), (18.0, false)];
    assert_eq!(scores, expected.map(|(score, done)| (Some(score), Some(done))));

    let manifest = std::fs::read_to_string(author.path().join("dice/assignment.toml")).unwrap();
    assert!(
        manifest.contains(page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap())
    );

    // The page goes on to answer the question.
    let questions = std::fs::read_to_string(author.path().join("results/questions.csv")).unwrap();
    write(author.path(), "results/questions.csv", format!("{}wrong\n", questions.trim_end()));
    labcheck()
        .current_dir(author.path())
        .args(["grade", "dice", "class", "--out", "results"])
        .assert()
        .success();
    let grades = std::fs::read_to_string(author.path().join("results/grades.csv")).unwrap();
    assert!(grades.contains("dee,dee,graded,18,20,0,yes"), "{grades}");
}

/// Other dice would fit her crossed words better, and make her right sums look wrong.
#[test]
fn crossed_words_raise_one_question_even_with_a_single_case() {
    let home = tempfile::tempdir().unwrap();
    let mut new = labcheck();
    new.arg("new").arg(home.path()).arg("--reference").arg(repo("docs/tutorial/dice.py"));
    new.write_stdin("10\n").assert().success();
    let graded = report(home.path(), repo("docs/tutorial/class/dee.py"));
    assert_eq!(with_status(&graded, "review"), ["you-win-or-you-lose"], "{graded:#}");
    assert!(with_status(&graded, "fail").is_empty(), "{graded:#}");
}
