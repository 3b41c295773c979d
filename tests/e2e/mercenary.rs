//! Mercenary, Level 7: the reference, steering in Java, and constants that follow the snapshots.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use predicates::str::contains;

use crate::support::{labcheck, repo, report, requirement, with_status, write};

const REFERENCE: &str = env!("CARGO_BIN_EXE_mercenary-7");

fn sample(name: &str) -> PathBuf {
    repo("fixtures/mercenary-7/samples").join(name)
}

/// The plain solution with each `(old, new)` text replaced.
fn edited(folder: &Path, edits: &[(&str, &str)]) -> PathBuf {
    let mut source = fs::read_to_string(sample("plain/Mercenary.java")).unwrap();
    for (old, new) in edits {
        assert!(source.contains(old), "the plain solution has no `{old}`");
        source = source.replace(old, new);
    }
    write(folder, "Mercenary.java", source)
}

/// An instructor's copy of the assignment, and its solution.
fn copy_with_plain_solution(parent: &Path) -> (PathBuf, PathBuf) {
    let copy = parent.join("mercenary");
    let mut new = labcheck();
    new.arg("new").arg(&copy).args(["--from", "mercenary-7", "--reference"]);
    new.arg(sample("plain/Mercenary.java")).assert().success();
    let mut files =
        walkdir::WalkDir::new(&copy).into_iter().map(|entry| entry.unwrap().into_path());
    let solution = files
        .find(|path| path.ends_with("Mercenary.java") && !path.starts_with(copy.join("samples")));
    (copy.clone(), solution.unwrap())
}

fn accept(assignment: &Path) {
    labcheck().arg("snapshot").arg(assignment).arg("--accept").assert().success();
}

#[test]
fn the_reference_takes_its_percent_from_the_draw() {
    Command::new(REFERENCE)
        .args(["--draws", "2/5", "--", "Kalinga", "Arvok"])
        .write_stdin("900\n2500\n7\n5137\n3\n4\n5\n")
        .assert()
        .success()
        .stdout(contains("Negotiated salary: 1750.00\nPercent of loot: 30.00%"))
        .stdout(contains("Angle A: 36.87, Angle B: 53.13, Angle C: 90.00"));
}

#[test]
fn the_reference_asks_again_after_an_impossible_triangle() {
    let mut reference = Command::new(REFERENCE);
    let played = reference.arg("Arvok").write_stdin("500 7 100 1 2 9 3 4 5\n").assert();
    played.success().stdout(contains("Sides 1, 2 and 9 make no triangle"));
}

/// The case draws 2/5, 3/5 and 4/5, under the caps 50, 20 and 75.
#[test]
fn an_unmodified_java_program_takes_a_scripted_percent() {
    for (name, percents) in [
        ("plain", ["loot: 20.00%", "loot: 12.00%", "loot: 60.00%"]),
        ("ok-nextint-camelcase", ["share 20 percent", "share 12 percent", "share 60 percent"]),
        ("ok-currency", [". 20.0%", ". 12.0%", ". 60.0%"]),
    ] {
        let mut check = labcheck();
        check.args(["check", "mercenary-7"]).arg(sample(name)).args(["--case", "three-recruits"]);
        let mut shown = check.assert().success();
        for percent in percents {
            shown = shown.stdout(contains(percent));
        }
    }
}

#[test]
fn moving_a_salary_band_changes_the_grading_and_its_messages() {
    let folder = tempfile::tempdir().unwrap();
    let (copy, solution) = copy_with_plain_solution(folder.path());
    let moved = edited(&folder.path().join("student"), &[("s <= 1000", "s <= 1200")]);

    let before = report(&copy, &moved);
    assert_eq!(with_status(&before, "fail"), ["max-percent"]);
    let message = requirement(&before, "max-percent")["message"].as_str().unwrap();
    assert!(
        message.contains("above 1000 and up to 2000 has a percent between 0 and 50"),
        "{message}"
    );

    fs::copy(&moved, &solution).unwrap();
    accept(&copy);

    let after = report(&copy, &moved);
    assert_eq!(requirement(&after, "max-percent")["status"], "pass");
    assert_eq!(with_status(&after, "fail"), [""; 0]);
    let old = report(&copy, sample("plain"));
    assert_eq!(with_status(&old, "fail"), ["max-percent"]);
    let message = requirement(&old, "max-percent")["message"].as_str().unwrap();
    assert!(
        message.contains("above 500 and up to 1200 has a percent between 0 and 25"),
        "{message}"
    );
}

#[test]
fn the_traitor_the_cry_and_the_decimals_follow_the_solution() {
    let folder = tempfile::tempdir().unwrap();
    let (copy, solution) = copy_with_plain_solution(folder.path());
    let edits = [("Kalinga", "Mordred"), ("UUKHAI!", "For glory!"), ("%.3f", "%.1f")];
    fs::copy(edited(folder.path(), &edits), solution).unwrap();
    let manifest = fs::read_to_string(copy.join("assignment.toml")).unwrap();
    write(&copy, "assignment.toml", manifest.replace("Kalinga", "Mordred"));
    accept(&copy);

    let old = report(&copy, sample("plain"));
    assert_eq!(with_status(&old, "fail"), ["kalinga", "decimals", "battle-cry"]);
    for (id, words) in [("kalinga", "Mordred"), ("decimals", "%.1f"), ("battle-cry", "For glory!")]
    {
        let message = requirement(&old, id)["message"].as_str().unwrap();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_failure_gives_the_sum_and_both_figures() {
    let graded = report("mercenary-7", sample("loot-share-forgotten"));
    let pay = requirement(&graded, "pay");
    assert_eq!(
        pay["message"],
        "By the contract, the pay for Arvok is 1074.40 x 7 months + 5137 x 20/100."
    );
    assert_eq!([&pay["expected"], &pay["appeared"]], ["8548.200", "7520.800"]);
    assert_eq!(pay["case"], "three-recruits");
}

#[test]
fn a_dialogue_that_cannot_be_followed_costs_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let read = "double loot = input.nextDouble();";
    let extra = format!("{read} System.out.print(\"Horses? \"); input.nextInt();");
    let edits = [(read, extra.as_str()), ("Enter side", "Border")];
    let graded = report("mercenary-7", edited(folder.path(), &edits));
    assert_eq!(with_status(&graded, "fail"), [""; 0]);
    assert_eq!(requirement(&graded, "angles")["status"], "review");
}

/// What the plain solution fails after `edits`, and the questions that it raises.
fn failed_and_asked(edits: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let graded = report("mercenary-7", edited(folder.path(), edits));
    let question = |id| requirement(&graded, id)["questions"][0]["text"].as_str().unwrap().into();
    let asked = with_status(&graded, "review").into_iter().map(question).collect();
    (with_status(&graded, "fail").into_iter().map(String::from).collect(), asked)
}

#[test]
fn labelled_angles_in_another_order_an_offer_to_stop_and_a_counter_cost_nothing() {
    let offer = r#"if (i > 0) {
            System.out.print("Do you wish to stop here? (y/n) ");
            if (input.next().equals("y")) break;
        }
        String name = args[i];"#;
    let edits = [
        ("Angle A: %.2f, Angle B: %.2f, Angle C:", "Angle C: %.2f, Angle A: %.2f, Angle B:"),
        ("angle_A, angle_B, angle_C", "angle_C, angle_A, angle_B"),
        ("String name = args[i];", offer),
        (
            "militia = militia + 1;",
            "militia++; for (int k = 0; k < 400; k++) System.out.println(k);",
        ),
    ];
    assert_eq!(failed_and_asked(&edits), (vec![], vec![]));
}

#[test]
fn what_rests_on_the_student_s_own_words_is_asked() {
    let (failed, asked) = failed_and_asked(&[
        ("\"Salary: ", "\"Agreed salary: "),
        ("Negotiated salary: ", "Base salary: "),
        ("%% salary: %.3f", "%% loot:  %.3f"),
        ("%% loot: %.3f", "%% salary: %.3f"),
        ("Angle A: %.2f, Angle B:", "Angle B: %.2f, Angle A:"),
        ("Militia size", "Wages"),
        ("Total salaries committed by the empire", "Militia size"),
        ("calc_angle", "corner"),
        ("Kalinga is a named constant", "Der Name steht nur hier"),
    ]);
    assert_eq!(failed, [""; 0]);
    let about = [
        "label the base salary `Agreed salary`, and the negotiated one `Base salary`",
        "label 100% salary `loot`, and 100% loot `salary`",
        "label angles A, B and C `Angle B`, `Angle A`, `Angle C`",
        "label the militia's size `Wages`, and the total `Militia size`",
        "have corner in place of calc_angle",
        "tell the kind of constant with `der name steht nur hier`",
    ];
    assert_eq!(asked, about.map(|about| format!("Is it right or wrong to {about}?")));
}

#[test]
fn a_question_that_holds_back_the_last_figures_gets_yes() {
    let folder = tempfile::tempdir().unwrap();
    let asks = r#"System.out.print("Show the land? (y/n) ");
        if (!input.next().equals("y")) continue;
        double angle_A"#;
    let report = report("mercenary-7", edited(folder.path(), &[("double angle_A", asks)]));
    assert_eq!([with_status(&report, "fail"), with_status(&report, "review")].concat(), [""; 0]);
}
