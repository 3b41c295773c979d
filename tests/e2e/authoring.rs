//! `new`, `validate`, `show` and `reference` on an instructor's own solution.

use std::fs;

use assert_cmd::assert::Assert;
use predicates::str::contains;
use tempfile::TempDir;

use crate::sums::{assert_has, json, stdout};
use crate::support::{labcheck, with_status, write};

const DIE: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) {
    int bet;
    srand(time(0));
    printf("Bet: ");
    scanf("%d", &bet);
    int face = rand() % 6 + 1;
    printf("You rolled %d\nYou win %d\n", face, bet * face);
}
"#;

pub struct Author(pub TempDir);

impl Author {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let author = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| author.write(name, text));
        author
    }

    pub fn write(&self, name: &str, text: &str) {
        write(self.0.path(), name, text);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn run(&self, command: &str, typed: &str) -> Assert {
        labcheck().current_dir(self.0.path()).args(command.split(' ')).write_stdin(typed).assert()
    }

    /// The failures and the reviews of `source`.
    pub fn judged(&self, name: &str, source: &str) -> (String, String) {
        self.write(name, source);
        let report = json(&self.run(&format!("check lab {name} --format json"), ""));
        (with_status(&report, "fail").join(" "), with_status(&report, "review").join(" "))
    }
}

pub fn verdicts(fails: &str, reviews: &str) -> (String, String) {
    (fails.to_owned(), reviews.to_owned())
}

#[test]
fn a_recorded_case_is_strict_about_values_and_fair_to_other_dice() {
    let author = Author::with(&[("die.c", DIE)]);
    author
        .run("new lab --reference die.c --wording fixed", "10\n")
        .success()
        .stdout(contains("1 typed line and 1 draw"));
    author.run("new lab --reference die.c", "25\n").success().stdout(contains("`case-2`"));
    let changed = |from, to| author.judged("a.c", &DIE.replace(from, to));
    assert_eq!(changed("You win ", r"\n  YOU WIN: "), verdicts("", ""));
    assert_eq!(changed("bet * face", "bet + face"), verdicts("transcript", ""));
    assert_eq!(changed("rand() % 6 + 1", "6 - rand() % 6"), verdicts("", "transcript"));
    assert_eq!(changed("rand() % 6 + 1", "time(0) / 7 % 6 + 11"), verdicts("", "transcript"));
    assert_eq!(changed("Bet: ", "Wager: "), verdicts("transcript", ""));
}

#[test]
fn a_java_solution_grades_a_python_one_by_the_same_draws() {
    let java = r#"public class Die { public static void main(String[] args) {
        System.out.println(args[0] + " rolled " + (new java.util.Random().nextInt(6) + 1)); } }"#;
    let author = Author::with(&[("Die.java", java)]);
    author.run("new lab --reference Die.java --wording fixed -- Al", "").success();
    author.run("reference lab --draws 5/6 -- Bo", "").success().stdout("Bo rolled 6\n");
    let python = "import random, sys\nprint(sys.argv[1], 'rolled', random.randint(1, 6))";
    assert_eq!(author.judged("die.py", python), verdicts("", ""));
}

#[test]
fn what_a_reference_draws_from_an_unsteerable_generator_is_left_for_review() {
    let source = "#include <cstdio>\n#include <random>\nint main() { int n; printf(\"N? \"); \
                  scanf(\"%d\", &n); std::ranlux24 dice(std::random_device{}()); printf(\"%u\", unsigned(dice())); }";
    let author = Author::with(&[("a.cpp", source)]);
    author
        .run("new lab --reference a.cpp --wording fixed", "1\n")
        .success()
        .stdout(contains("changes from run to run"));
    assert_eq!(author.judged("b.py", "input('N? ')\nprint(4)"), verdicts("", "transcript"));
    assert_eq!(author.judged("b.py", "input('M? ')\nprint(4)"), verdicts("transcript", ""));
}

#[test]
fn a_case_lays_out_files_and_expects_others() {
    let source = "print(sum(map(int, open('in.txt'))), file=open('out.txt', 'w'), flush=True)";
    let author = Author::with(&[("sum.py", source), ("data/in.txt", "1\r\n2\r\n")]);
    author.run(
        "new lab --reference sum.py --wording fixed --input-file data/in.txt --output-file out.txt",
        "",
    )
    .success();
    assert_has(&author.read("lab/snapshots/case-1.txt"), &["⟦file⟧ out.txt\n3\n"]);
    assert_eq!(author.judged("a.py", source), verdicts("", ""));
    assert_eq!(author.judged("a.py", &source.replace("sum", "max")), verdicts("files", ""));
}

#[test]
fn a_drawing_is_judged_by_its_symbols() {
    let source = "for row in range(int(input('Size? '))): print('*' * (row + 1))";
    let author = Author::with(&[("stars.py", source)]);
    author.run("new lab --reference stars.py --wording fixed", "4\n").success();
    assert_eq!(author.judged("a.py", &source.replace("+ 1", "+ 2")), verdicts("transcript", ""));
}

#[test]
fn a_refused_request_changes_nothing() {
    let other = "print('Hi')";
    let author = Author::with(&[
        ("a.py", "print(1 / int(input('N? ')))"),
        ("b.py", other),
        ("taken/a.py", other),
    ]);
    let refused =
        |command, typed, why| drop(author.run(command, typed).code(2).stderr(contains(why)));
    refused("new lab", "", "--reference FILE");
    refused("new lab --reference a.py", "", "one line for each read");
    refused("new lab --reference a.py", "0\n", "crashed");
    assert!(!author.0.path().join("lab").exists());
    refused("new taken --reference a.py", "1\n", "would be overwritten");
    assert_eq!(author.read("taken/a.py"), other);

    author.run("new lab --reference a.py --wording fixed --case one", "1\n").success();
    let manifest = author.read("lab/assignment.toml");
    refused("new lab --reference b.py", "", "already has another reference");
    refused("new lab --case one", "2\n", "`one` already");
    refused("new lab --output-file out.txt", "2\n", "wrote no file `out.txt`");
    refused("new lab --from lab", "", "already holds an assignment");
    assert_eq!(author.read("lab/assignment.toml"), manifest);
}

#[test]
fn a_copy_stands_alone_and_says_which_samples_its_solution_outdates() {
    let labels = "path\tassignment\tfails\n../../hi.py\told\t-\n";
    let author = Author::with(&[
        ("hi.py", "print('Hi')"),
        ("yo.py", "print('Yo')"),
        ("old/samples/labels.tsv", labels),
    ]);
    author.run("new old --reference hi.py --wording fixed", "").success();
    author.run("new same --from old", "").success();
    author
        .run("new lab --from old --reference yo.py", "")
        .success()
        .stdout(contains("hi.py: fails transcript"));
    fs::remove_dir_all(author.0.path().join("old")).unwrap();
    author.run("snapshot same --check", "").success();
    assert_eq!(author.judged("a.py", "print('yo!')"), verdicts("", ""));
}

#[test]
fn validate_finds_the_holes_in_a_rubric() {
    let source = "age = int(input('Age? '))\nprint('adult' if age >= 18 else 'minor')\n";
    let author = Author::with(&[("age.py", source)]);
    author.run("new lab --reference age.py --wording fixed", "30\n").success();
    let holes = author.run("validate lab", "").success();
    assert_has(stdout(&holes), &["age.py:2:22: `>=` became `>`", "`18` became `19`", "2 missed"]);
    author.run("new lab", "18\n").success();
    author.run("validate lab", "").success().stdout(contains("0 missed"));

    author.write("lab/samples/late.py", &source.replace(">=", ">"));
    author.write("lab/samples/labels.tsv", "path\tfails\nlate.py\tfinishes\n");
    let found = author.run("validate lab --mutants 0", "").code(1);
    assert_has(
        stdout(&found),
        &["late.py: should fail finishes; fails transcript", "builds: add a sample"],
    );
    author.write("lab/age.py", &source.replace("18", "21"));
    author.run("validate lab", "").code(1).stdout(contains("The snapshots are stale"));
}

#[test]
fn show_prints_markdown_and_no_hidden_case() {
    let author = Author::with(&[("a.py", "print('```', input('A | B? '))")]);
    author
        .run("new lab --reference a.py --wording fixed --hidden --case secret", "hush\n")
        .success();
    author.run("new lab", "hello\n").success();
    author.write(
        "lab/assignment.toml",
        &author.read("lab/assignment.toml").replace("compiles.", "has a | and <b>."),
    );
    let page = author.run("show lab --format markdown", "").success();
    let parts = [
        "| `builds` | 2 | The program has a \\| and \\<b\\>. |",
        "````text\nA | B? «hello»\n``` hello\n````",
    ];
    assert_has(stdout(&page), &parts);
    let text = author.run("show lab", "").success();
    assert!(!stdout(&text).contains("secret") && !stdout(&text).contains("hush"));
}

#[test]
fn a_pause_in_unusual_words_costs_nothing_in_fixed_wording() {
    let solution = "a = int(input('First: '))\nb = int(input('Second: '))\nprint('Sum', a + b)\n";
    let author = Author::with(&[("sum.py", solution)]);
    author.run("new lab --reference sum.py --wording fixed", "3\n4\n").success();
    let paused = format!("input('Ready when you are')\n{solution}")
        .replace("b = int", "input('Catch your breath, then give the signal...')\nb = int");
    assert_eq!(author.judged("a.py", &paused), verdicts("", ""));
    assert_eq!(
        author.judged("a.py", &paused.replace("a + b", "a - b")),
        verdicts("transcript", "")
    );
    // A question that wants a value is no pause.
    let greedy = solution.replace("print", "c = int(input('Third: '))\nprint");
    assert!(author.judged("a.py", &greedy).0.contains("finishes"));
}
