//! Mastermind: the reference, steering in C++, the report on a wrong table, and a changed handout.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use predicates::str::contains;

use crate::support::{labcheck, repo, report, requirement, with_status, write};

const REFERENCE: &str = env!("CARGO_BIN_EXE_mastermind");

fn sample(name: &str) -> PathBuf {
    repo("fixtures/mastermind/samples").join(name)
}

/// The plain solution with each `(old, new)` text replaced.
fn edited(folder: &Path, edits: &[(&str, &str)]) -> PathBuf {
    let mut source = fs::read_to_string(sample("plain.cpp")).unwrap();
    for (old, new) in edits {
        assert!(source.contains(old), "the plain solution has no `{old}`");
        source = source.replace(old, new);
    }
    write(folder, "edited.cpp", source)
}

fn message(report: &serde_json::Value, id: &str) -> String {
    requirement(report, id)["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_seed_gives_one_fixed_game() {
    let played = Command::new(REFERENCE).args(["--seed", "1"]).write_stdin("1 5409 5490").assert();
    played
        .success()
        .stdout(contains("Right: 2   Right in wrong spot: 2"))
        .stdout(contains("You win!"));
}

#[test]
fn the_reference_explains_a_long_guess_and_the_end_of_input() {
    Command::new(REFERENCE)
        .write_stdin("1\n12345\n")
        .assert()
        .code(2)
        .stdout(contains("Type exactly four digits"))
        .stderr(contains("the input ended before a guess"));
}

/// The case `game-lost` draws 9/10, 0/10, 9/10 and 5/10, and both programs play on option 1.
#[test]
fn an_unmodified_cpp_program_takes_a_scripted_code() {
    let folder = tempfile::tempdir().unwrap();
    let scaled =
        edited(folder.path(), &[("rand() % DIGITS", "int(rand() / (RAND_MAX + 1.0) * 10)")]);
    for program in [sample("ok-numbered-menu.cpp"), scaled] {
        let mut check = labcheck();
        check.args(["check", "mastermind"]).arg(program).args(["--case", "game-lost"]);
        check.assert().success().stdout(contains("The code was 9095"));
    }
}

#[test]
fn a_wrong_table_shows_its_first_wrong_rows_and_why() {
    let mut check = labcheck();
    let checked = check.args(["check", "mastermind"]).arg(sample("double-counts-repeats.cpp"));
    let text = String::from_utf8(checked.assert().code(1).get_output().stdout.clone()).unwrap();
    assert!(text.contains("For the code 0120, the wrong-spot count is wrong in"), "{text}");
    assert!(
        text.contains("Guess 1011: 3 should be 2 (in place: nothing; in another place: 1 and 0)"),
        "{text}"
    );
    assert!(text.lines().count() < 100, "{text}");
}

#[test]
fn a_first_question_that_is_not_understood_costs_no_point() {
    let folder = tempfile::tempdir().unwrap();
    let asks = "int main() {\nstring word;\ncout << \"Quid vis? \";\ncin >> word;\nif (word != \"ludere\") return 0;\n";
    let report = report("mastermind", edited(folder.path(), &[("int main() {\n", asks)]));
    assert_eq!(with_status(&report, "fail"), [""; 0]);
    assert!(with_status(&report, "review").contains(&"table"));
}

#[test]
fn the_essay_s_extras_carry_few_points_and_show_says_so() {
    labcheck().args(["show", "mastermind"]).assert().success().stdout(contains("10%"));
    let report = report("mastermind", sample("does-not-compile.cpp"));
    let points = |id| requirement(&report, id)["max_points"].as_f64().unwrap();
    assert_eq!(
        (points("own-code") + points("totals")) * 10.0,
        report["max_score"].as_f64().unwrap()
    );
}

/// A program that does not compile is still judged on its source, and costs no runs.
#[test]
fn the_type_of_the_code_is_told_from_its_use() {
    let folder = tempfile::tempdir().unwrap();
    for (status, source) in [
        ("pass", "string code = pad(rand() % 10000);"),
        ("pass", "int n = rand() % 10000; char code[5]; sprintf(code, \"%04d\", n);"),
        ("pass", "typedef array<char, 4> Row; Row a, b; int d = rand(); bool same = a[0] == b[0];"),
        ("pass", "vector<char> v; uniform_int_distribution<int> d(0, 9); v.push_back(d(engine));"),
        ("pass", "struct Game { char pegs[4]; } game; game.pegs[0] = 48 + rand() % 10;"),
        ("fail", "char answer; string input; int pegs[4]; pegs[0] = rand() % 10;"),
        ("fail", "vector<int> v; v.push_back(rand() % 10); // char code[4];"),
        ("fail", "int secret = rand() % 10000; string guess = to_string(secret);"),
        (
            "fail",
            "string codeText; int code[4]; code[0] = rand() % 10; code[1] = codeText[1] - '0';",
        ),
        ("fail", "string code; int secret[4], g[4]; for (int &d : secret) d = rand() % 10;"),
        ("review", "Peg pegs[4]; fill(pegs);"),
    ] {
        let file = write(folder.path(), "a.cpp", format!("int main() {{\n{source}\n}}\n"));
        assert_eq!(
            requirement(&report("mastermind", file), "characters")["status"],
            status,
            "{source}"
        );
    }
}

#[test]
fn a_solution_with_other_digits_changes_the_grading_and_its_messages() {
    let folder = tempfile::tempdir().unwrap();
    let six_digits = edited(folder.path(), &[("DIGITS = 10", "DIGITS = 6")]);
    assert!(with_status(&report("mastermind", &six_digits), "fail").contains(&"table"));

    // Without the samples, which accepting would grade again.
    let copy = folder.path().join("six");
    for file in fs::read_dir(repo("fixtures/mastermind")).unwrap().map(|entry| entry.unwrap()) {
        if let Ok(text) = fs::read_to_string(file.path()) {
            let text = text.replace("builtin = \"mastermind\"", "source = \"six.cpp\"");
            // This guess no longer wins the case `mistyped`.
            let text = text.replace(r#""1", "12345", "7777""#, r#""2""#);
            write(&copy, file.file_name().to_str().unwrap(), text);
        }
    }
    fs::copy(&six_digits, copy.join("six.cpp")).unwrap();
    labcheck().arg("snapshot").arg(&copy).arg("--accept").assert().success();

    let new = report(&copy, &six_digits);
    assert_eq!(new["score"], 18.0, "{new:#}");
    let old = report(&copy, sample("plain.cpp"));
    assert!(message(&old, "table").contains("has 10000 rows, and should have 1296"), "{old:#}");
}

#[test]
fn a_thousand_else_ifs_get_their_grade() {
    let folder = tempfile::tempdir().unwrap();
    let branch = |n| format!("else if (code == \"x{n}\") return code;\n");
    let chain =
        format!("if (code.empty()) exit(1);\n{}exit(1);", String::from_iter((0..1000).map(branch)));
    let report = report("mastermind", edited(folder.path(), &[("exit(1);", &chain)]));
    assert_eq!(report["score"], 18.0, "{report:#}");
}

#[test]
fn totals_before_the_table_count_and_a_table_in_a_file_is_left_for_review() {
    let folder = tempfile::tempdir().unwrap();
    let heading = "    cout << \"\\nCode   Guess";
    let early = format!(
        "showTotals(\"#right\", predicted.right, predicted.right);\n\
         showTotals(\"#wrong spot\", predicted.wrongSpot, predicted.wrongSpot);\n{heading}"
    );
    let edits = [("    showTotals(", "    if (0) showTotals("), (heading, &early)];
    assert_eq!(report("mastermind", edited(folder.path(), &edits))["score"], 18.0);

    let to_file = format!("ofstream cout(\"table.txt\");\n{heading}");
    let edits = [edits[0], (heading, &to_file), ("<iomanip>", "<iomanip>\n#include <fstream>")];
    let report = report("mastermind", edited(folder.path(), &edits));
    assert_eq!(with_status(&report, "fail"), [""; 0]);
    assert!(with_status(&report, "review").contains(&"table"));
}

#[test]
fn a_wrong_total_is_the_line_that_is_marked() {
    let report = report("mastermind", sample("wrong-totals.cpp"));
    let totals = requirement(&report, "totals");
    let runs = report["runs"].as_array().unwrap();
    let screen =
        runs.iter().find(|run| run["name"] == totals["case"]).unwrap()["screen"].as_array();
    let line = screen.unwrap().iter().find(|line| line["number"] == totals["line"]).unwrap();
    assert_eq!(line["output"], "Zero in wrong spot: 1296");
    assert_eq!(totals["appeared"], line["output"]);
}

#[test]
fn wrong_rows_stand_beside_the_right_ones_under_headings() {
    let report = report("mastermind", sample("double-counts-repeats.cpp"));
    let [expected, appeared] = ["expected", "appeared"].map(|key| {
        Vec::from_iter(requirement(&report, "wrong-spot")[key].as_str().unwrap().lines())
    });
    assert_eq!((expected.len(), appeared.len()), (4, 4));
    assert_eq!(expected[..2], ["guess right wrong spot sum", "1011      0          2   2"]);
    assert_eq!(appeared[..2], ["guess right wrong spot sum", "1011      0          3   3"]);
    assert!(expected.iter().zip(&appeared).all(|(due, shown)| due[..5] == shown[..5]));
}
