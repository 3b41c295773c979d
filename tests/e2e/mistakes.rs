//! The mistakes of other graders.

use assert_cmd::Command;
use serde_json::Value;

use crate::sums::{self, Sums, assert_has, json, stdout};
use crate::support::{LABCHECK, report, requirement, shared_cache, with_status};

fn message<'a>(report: &'a Value, id: &str) -> &'a str {
    requirement(report, id)["message"].as_str().unwrap()
}

fn assert_full_marks(report: &Value) {
    assert_eq!(report["score"], 8.0, "{report:#}");
}

#[test]
fn echoed_input_is_not_output() {
    let sums = Sums::new();
    // Its total is missing only where the total is what was typed last.
    let manifest = std::fs::read_to_string(sums.folder().join("assignment.toml")).unwrap();
    sums.write("sums/assignment.toml", manifest.replace(r#""-5", "0""#, r#""0", "-5""#));
    sums.labcheck(&["snapshot", "sums", "--accept"]).assert().success();
    let report = sums.report(sums::program(r#"if (a) printf("Total: %d\n", a + b);"#));
    assert_eq!(message(&report, "total"), "The total is not -5.");
    assert_eq!(requirement(&report, "total")["appeared"], "");
}

#[test]
fn a_carriage_return_is_not_output() {
    let sums = Sums::new();
    let windows = sums::correct().replace(r"\n", r"\r\n").replace('\n', "\r\n");
    for source in [sums::correct(), windows] {
        let done = sums.check(source, &["--exact", "--case", "small"]).code(0);
        assert!(!stdout(&done).contains(['\r', '␍']), "{done}");
    }
}

#[test]
fn any_file_name_works_and_so_does_the_command_that_repeats_a_failure() {
    let sums = Sums::new();
    for name in ["my lab + extra & more.cpp", "-o it's $(exit 3) é.cpp", "@a;b (1).CPP"] {
        let path = sums.write(&format!("Tom & Jerry/{name}"), sums::correct());
        assert_full_marks(&report(sums.folder(), path));

        sums.write(name, sums::wrong());
        let failed = sums.labcheck(&["check", "sums", "--", name]).assert().code(1);
        let repeat = stdout(&failed).lines().find_map(|line| line.trim().strip_prefix("Repeat"));
        let script = format!("labcheck() {{ \"$0\" \"$@\"; }}; {}", repeat.unwrap());
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, LABCHECK]).env("LABCHECK_CACHE", shared_cache());
        let again = shell.current_dir(sums.root()).assert().code(1);
        assert_has(stdout(&again), &["The run small", "Total: 12"]);
    }
}

#[test]
fn a_compiler_message_that_is_not_ascii_is_shown_whole() {
    let sums = Sums::new();
    let source = sums::printing("größe + 合計");
    for format in ["text", "json", "html", "junit", "gradescope"] {
        let done = sums.check(&source, &["--format", format]).code(1);
        let shown = match format {
            "html" => ["Line 8 of a.cpp", "<mark>g</mark>röße + 合計"],
            _ => ["a.cpp:8", "größe + 合計"],
        };
        assert_has(stdout(&done), &shown);
    }
}

#[test]
fn output_that_is_not_utf8_is_judged_and_shown() {
    let sums = Sums::new();
    let noisy = |source: String| source.replace("Total: ", r"Total \226 \377\351: ");
    assert_full_marks(&sums.report(noisy(sums::correct())));
    assert_has(stdout(&sums.check(noisy(sums::wrong()), &[]).code(1)), &["Total – ÿé: 12"]);
}

#[test]
fn a_program_that_floods_does_not_pass() {
    let flood = r#"for (int i = 0; i < 50000; i++) printf("%999s Total: %d\n", "", a + b);"#;
    let done = Sums::new().check(sums::program(flood), &["--format", "json"]).code(1);
    let report = json(&done);
    assert_eq!(with_status(&report, "fail"), ["finishes"]);
    assert_has(message(&report, "finishes"), &["print"]);
    assert!(stdout(&done).len() < 1_000_000, "the report floods too");
}

#[test]
fn a_logic_error_is_not_a_timeout() {
    let sums = Sums::new();
    // Other graders wait for the words that they expect, until the time is up.
    let silent = sums.report(sums::program(""));
    assert_eq!(with_status(&silent, "fail"), ["total"]);

    let greedy = sums.report(sums::program(r#"while (scanf("%d", &a) == 1) printf("More: ");"#));
    let why = message(&greedy, "finishes");
    assert!(why.contains("input") && !why.contains("seconds"), "{why}");
}

#[test]
fn a_crash_a_loop_and_a_wait_are_told_apart_and_each_shows_its_input() {
    let sums = Sums::new();
    for (rest, words) in [
        ("*(volatile int *) 0 = a;", "crash"),
        ("for (volatile long n = 0; n < 100000000000; n = n + 1) {}", "loop"),
        (r#"while (scanf("%d", &a) == 1) {}"#, "wait"),
    ] {
        let done = sums.check(sums::program(rest), &[]).code(1);
        assert_has(stdout(&done), &["FAIL finishes", words, "«3» «4»", "--case small"]);
    }
}

#[test]
fn a_failure_shows_its_input_in_every_format() {
    let sums = Sums::new();
    let source = sums::printing("a < 0 ? 99 : a + b");
    for format in ["text", "html", "junit", "gradescope"] {
        assert_has(stdout(&sums.check(&source, &["--format", format])), &["«-5» «0»", "99"]);
    }
    let report = sums.report(&source);
    let mut runs = report["runs"].as_array().unwrap().iter();
    let run = runs.find(|run| run["name"] == requirement(&report, "total")["case"]).unwrap();
    assert_eq!(run["typed"], serde_json::json!(["-5", "0"]));
}
