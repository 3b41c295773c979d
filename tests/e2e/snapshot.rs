//! `snapshot`, and what accepting one does to the grading.

use std::fs;

use predicates::str::contains;

use crate::sums::{Sums, assert_has, correct, printing, program, stdout, wrong};
use crate::support::{labcheck, with_status};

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
    // An id that a built-in has too does not make the rule a built-in's.
    let manifest = fs::read_to_string(sums.folder().join("assignment.toml")).unwrap();
    sums.write("sums/assignment.toml", manifest.replace("\"total\"", "\"score\""));
    sums.write("sums/rules.lua", "function judge_runs() lab.fail('score', 'No sum.') end");
    refusal(&["fails its own rubric", "score: It prints the total."]);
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
