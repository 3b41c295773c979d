//! The tutorial in docs/authoring.md, run as it is printed.

use std::path::Path;
use std::process::Command;

use crate::support::{LABCHECK, repo, report, shared_cache, with_status, write};

#[test]
fn the_tutorial_goes_from_a_solution_to_a_graded_class_in_under_ten_commands() {
    let page = std::fs::read_to_string(repo("docs/authoring.md")).unwrap();
    let solution = std::fs::read_to_string(repo("docs/tutorial/dice.py")).unwrap();
    assert!(page.contains(&solution));

    let desk = tempfile::tempdir().unwrap();
    let copied =
        Command::new("cp").arg("-r").arg(repo("docs/tutorial/.")).arg(desk.path()).status();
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
        shell.args(["-c", command]).current_dir(desk.path()).env("PATH", &path);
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

    let results = std::fs::read(desk.path().join("results/results.json")).unwrap();
    let results: serde_json::Value = serde_json::from_slice(&results).unwrap();
    let students = results["students"].as_array().unwrap().iter();
    let scores: Vec<_> =
        students.map(|student| (student["score"].as_f64(), student["final"].as_bool())).collect();
    assert_eq!(
        scores,
        [(20.0, true), (4.0, true), (4.0, false)].map(|(score, done)| (Some(score), Some(done)))
    );

    // The page goes on to replace the transcript with smaller requirements.
    let manifest = std::fs::read_to_string(desk.path().join("dice/assignment.toml")).unwrap();
    let (start, end) = ("[[requirement]]\nid = \"transcript\"", "[[case]]");
    let transcript = &manifest[manifest.find(start).unwrap()..manifest.find(end).unwrap()];
    let smaller = page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    write(desk.path(), "dice/assignment.toml", manifest.replace(transcript, smaller));
    for (student, faults) in [("ada", &[][..]), ("ben", &["seven-wins"]), ("cy", &[])] {
        let report =
            report(desk.path().join("dice"), desk.path().join(format!("class/{student}.py")));
        assert_eq!(with_status(&report, "fail"), faults, "{student}");
    }
}
