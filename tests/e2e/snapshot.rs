//! `snapshot`, and what accepting one does to the grading.

use std::fs;
use std::path::{Path, PathBuf};

use predicates::str::contains;

use crate::sums::{Sums, assert_has, correct, printing, program, stdout, wrong};
use crate::support::{labcheck, repo, report, with_status, write};

#[test]
fn accepting_a_changed_reference_changes_the_verdict() {
    let sums = Sums::new();
    sums.write("sums/samples/labels.tsv", "path\tfails\nadds.cpp\t-\nsubtracts.cpp\ttotal\n");
    sums.write("sums/samples/adds.cpp", correct());
    sums.write("sums/samples/subtracts.cpp", printing("a - b"));
    sums.labcheck(&["snapshot", "sums", "--check"]).assert().success();
    assert_eq!(with_status(&sums.report(wrong()), "fail"), ["total"]);

    sums.write("sums/solution.cpp", wrong());
    let drift = sums.labcheck(&["snapshot", "sums", "--check"]).assert().code(1);
    let change = ", and 2 more like it in 2 files:\n Second: «1»\n-Total: 918274\n+Total: 918273\n";
    assert_has(stdout(&drift), &["snapshots/big-surprise.txt, line", change]);
    assert_eq!(stdout(&drift).matches("-Total").count(), 1);
    sums.labcheck(&["snapshot", "sums"]).assert().success();
    sums.check(wrong(), &[]).code(2).stderr(contains("labcheck snapshot sums --accept"));

    let accepted = sums.labcheck(&["snapshot", "sums", "--accept"]).assert().success();
    assert_has(stdout(&accepted), &["Out of date: 1 of 2", "adds.cpp: fails total"]);
    sums.labcheck(&["snapshot", "sums", "--check"]).assert().success();
    sums.check(wrong(), &[]).success();
    sums.check(correct(), &[]).code(1).stdout(contains("The total is not 12."));
}

#[test]
fn a_reference_that_falls_short_is_refused_and_nothing_is_written() {
    let sums = Sums::new();
    let snapshot = || fs::read_to_string(sums.folder().join("snapshots/small.txt")).unwrap();
    let before = snapshot();
    let refusal = |why: &[&str]| {
        let refused = sums.labcheck(&["snapshot", "sums", "--accept"]).assert().code(2);
        assert_has(&String::from_utf8_lossy(&refused.get_output().stderr), why);
        assert_eq!(snapshot(), before);
    };
    sums.write("sums/solution.cpp", program(r#"printf("Third: "); scanf("%d", &a);"#));
    refusal(&["the case `small`", "`Third:`", "Add a line"]);
    sums.write("sums/solution.cpp", wrong());
    sums.write("sums/rules.lua", "function judge_runs() lab.fail('total', 'No sum.') end");
    refusal(&["fails its own rubric", "total: It prints the total.", "No sum."]);
}

#[test]
fn accept_mends_damage_and_removes_only_its_own_files() {
    let sums = Sums::new();
    let folder = sums.folder().join("snapshots");
    fs::copy(folder.join("small.txt"), folder.join("gone.txt")).unwrap();
    sums.write("sums/snapshots/notes.txt", "Mine.");
    sums.write("sums/snapshots/small.txt", "labcheck snapshot 1\n<<<<<<<");
    sums.check(correct(), &[]).code(2).stderr(contains("`small` is missing or damaged"));
    sums.labcheck(&["snapshot", "sums", "--accept"]).assert().success();
    sums.check(correct(), &[]).success();
    assert!(folder.join("notes.txt").exists() && !folder.join("gone.txt").exists());

    sums.write("sums/snapshots/small.txt", "labcheck snapshot 2\n");
    sums.labcheck(&["snapshot", "sums", "--accept"])
        .assert()
        .code(2)
        .stderr(contains("newer labcheck"));
}

#[test]
fn every_built_in_is_listed_shown_and_fresh() {
    let list = labcheck().arg("list").assert().success();
    for folder in fs::read_dir(crate::support::repo("fixtures")).unwrap() {
        let id = folder.unwrap().file_name().into_string().unwrap();
        assert!(stdout(&list).lines().any(|line| line.starts_with(&id)), "{id}");
        let shown = labcheck().args(["show", &id]).assert().success();
        assert_has(stdout(&shown), &["Rubric", "finishes", "Cases", "Sample run"]);
        labcheck().args(["snapshot", &id, "--check"]).assert().success();
        let advice = contains(format!("labcheck new DIR --from {id}"));
        labcheck().args(["snapshot", &id, "--accept"]).assert().code(2).stderr(advice);
    }
}

/// Copies a built-in with its plain solution after `edits`. Returns the copy and what `new` said.
fn changed_handout(
    folder: &Path,
    id: &str,
    plain: &str,
    edits: &[(&str, &str)],
) -> (PathBuf, String) {
    let plain = repo(&format!("fixtures/{id}/samples/{plain}"));
    let text = edits.iter().fold(fs::read_to_string(&plain).unwrap(), |text, (old, new)| {
        assert!(text.contains(old), "nothing to edit: {old}");
        text.replace(old, new)
    });
    let solution = write(folder, plain.file_name().unwrap().to_str().unwrap(), text);
    let mut new = labcheck();
    new.arg("new").arg(folder.join("copy")).args(["--from", id, "--reference"]).arg(solution);
    (folder.join("copy"), stdout(&new.assert().success()).to_owned())
}

#[test]
fn a_built_in_rule_that_the_solution_breaks_is_left_to_the_instructor() {
    let folder = tempfile::tempdir().unwrap();
    let edits = [
        ("battle <= BATTLES;", "humanScore < 5 && computerScore < 5;"),
        ("Gettysburg", "Vicksburg"),
    ];
    let (copy, said) = changed_handout(folder.path(), "gettysburg-5", "plain.cpp", &edits);
    let advice = [
        "is now yours to score:\n  nine-battles:",
        "the title says \"Gettysburg\"",
        "the case `win-all` ends with 4 lines untyped",
    ];
    assert_has(&said, &advice);
    assert!(said.lines().count() < 150 && !said.contains("the old solution"), "{said}");
    let graded = report(&copy, copy.join("plain.cpp"));
    assert_eq!(with_status(&graded, "manual"), ["style", "nine-battles"]);
    assert_eq!([&graded["score"], &graded["max_score"]], [17.0, 20.0]);
}

#[test]
fn a_change_that_no_check_sees_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let tax = [("loot * (percent", "loot * 0.9 * (percent")];
    let (_, said) = changed_handout(folder.path(), "mercenary-7", "plain/Mercenary.java", &tax);
    assert_has(&said, &["is now yours to score:\n  pay:", "the old solution still fails nothing"]);
    assert!(said.lines().count() < 50, "{said}");
}
