//! `check`: its formats, flags and exit codes.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::sums::{self, Sums, assert_has, assert_no_secret, json, stdout};
use crate::support::{LABCHECK, Running, labcheck, repo, requirement, shared_cache, with_status};

const FORMATS: [&str; 5] = ["text", "json", "html", "junit", "gradescope"];

#[test]
fn the_text_report_explains_a_failure() {
    let failed = Sums::new().check(sums::wrong(), &[]).code(1).stderr("");
    insta::assert_snapshot!(stdout(&failed));
}

#[test]
fn every_format_has_the_same_exit_code() {
    let sums = Sums::new();
    for (source, code) in [(sums::correct(), 0), (sums::wrong(), 1)] {
        for format in FORMATS {
            sums.check(&source, &["--format", format]).code(code).stdout(contains("total"));
        }
    }
}

#[test]
fn json_has_the_promised_fields() {
    let report = Sums::new().report(sums::wrong());
    let totals = ["version", "assignment", "score", "max_score", "open_points", "final"];
    assert_eq!(json!(totals.map(|key| &report[key])), json!([1, "sums", 4.0, 10.0, 2.0, false]));
    let total = requirement(&report, "total");
    assert_eq!(
        json!(["status", "points", "max_points", "message"].map(|key| &total[key])),
        json!(["fail", 0.0, 4.0, "The total is not 7."])
    );
    assert_eq!(with_status(&report, "manual"), ["style"]);
}

#[test]
fn junit_has_one_case_a_requirement() {
    let done = Sums::new().check(sums::wrong(), &["--format", "junit"]);
    assert_has(stdout(&done), &[r#"tests="4""#, r#"failures="1""#, "The total is not 7."]);
}

#[test]
fn junit_has_only_what_the_xunit_schema_allows() {
    let done = Sums::new().check(sums::wrong(), &["--format", "junit"]);
    let (suite, cases) = stdout(&done).split_once("<testcase").unwrap();
    assert_has(
        suite,
        &[
            r#"<testsuites name="labcheck" tests="4" failures="1" errors="0">"#,
            r#"<testsuite name="sums" tests="4" skipped="1" errors="0" failures="1">"#,
            r#"<property name="total.max_points" value="4"/>"#,
        ],
    );
    assert!(!cases.contains("<propert"), "{cases}");
}

#[test]
fn strict_fails_on_a_review_and_not_on_what_is_marked_by_hand() {
    let sums = Sums::new();
    sums.check(sums::correct(), &["--strict"]).code(0);
    sums.write(
        "sums/rules.lua",
        "function judge_runs() lab.review('total', {message = 'Odd.'}) end",
    );
    sums.check(sums::correct(), &[]).code(0);
    sums.check(sums::correct(), &["--strict"]).code(1).stdout(contains("With --strict"));
    let done = sums.check(sums::correct(), &["--strict", "--format", "json"]).code(1);
    assert_eq!(with_status(&json(&done), "review"), ["total"]);
}

#[test]
fn out_takes_the_format_and_the_text_is_still_printed() {
    let sums = Sums::new();
    let text = sums.check(sums::wrong(), &[]);
    let saved = || std::fs::read_to_string(sums.root().join("new/report")).unwrap();
    for format in FORMATS {
        let printed = sums.check(sums::wrong(), &["--format", format]);
        let both = sums.check(sums::wrong(), &["--format", format, "--out", "new/report"]).code(1);
        assert_eq!((saved().as_str(), stdout(&both)), (stdout(&printed), stdout(&text)));
    }
    sums.write("essay.docx", "words");
    let refused = ["check", "sums", "essay.docx", "--format", "gradescope", "--out", "new/report"];
    sums.labcheck(&refused).assert().code(1).stderr(contains("essay.docx"));
    assert_has(&saved(), &["Nothing was graded"]);
}

#[test]
fn the_workflow_in_the_docs_runs() {
    let docs = std::fs::read_to_string(repo("docs/students.md")).unwrap();
    let step = docs.lines().find(|line| line.contains("--strict --format")).unwrap();
    let flags: Vec<_> = step[step.find("--strict").unwrap()..].split(' ').collect();
    let sums = Sums::new();
    sums.check(sums::correct(), &flags).code(0).stdout(contains("Score:"));
    assert!(sums.root().join(flags.last().unwrap()).is_file());
}

#[test]
fn the_page_shows_both_screens_side_by_side() {
    let Some(browser) = Browser::start() else { return };
    let sums = Sums::new();
    let page = sums.check(sums::wrong(), &["--format", "html"]);
    browser.open_file(&sums.write("report.html", stdout(&page)));
    assert_has(&browser.text("#finding-total"), &["The total is not 7.", "--case small"]);
    assert_has(&browser.text(".panes .screen:first-child"), &["Total: 12"]);
    assert_has(&browser.text(".panes .screen:last-child"), &["Total: 7"]);
    let side_by_side = "const [a, b] = [...document.querySelectorAll('.panes .screen')]\
                        .map(pane => pane.getBoundingClientRect());\
                        return a.top == b.top && a.right <= b.left";
    assert_eq!(browser.evaluate(side_by_side), true);
}

#[test]
fn colour_is_for_terminals_and_respects_no_color() {
    let sums = Sums::new();
    sums.write("a.cpp", sums::wrong());
    let is_coloured = |variables: &[&str]| {
        let mut command = sums.labcheck(&["check", "sums", "a.cpp"]);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
        command.envs(variables.iter().map(|name| (name, "1")));
        stdout(&command.assert()).contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn skip_drops_a_requirement_and_exact_adds_one() {
    let sums = Sums::new();
    let skipped = sums.check(sums::wrong(), &["--skip", "total,style", "--format", "json"]).code(0);
    assert_eq!(
        (&json(&skipped)["max_score"], &json(&skipped)["final"]),
        (&json!(4.0), &json!(true))
    );
    sums.check(sums::correct(), &["--exact"]).code(0);
    let reworded = sums::correct().replace("Total:", "total");
    sums.check(&reworded, &[]).code(0);
    let exact = sums.check(&reworded, &["--exact", "--format", "json"]).code(1);
    assert_eq!(with_status(&json(&exact), "fail"), ["transcript"]);
}

#[test]
fn case_shows_a_whole_run_beside_the_references() {
    let done = Sums::new().check(sums::correct(), &["--case", "negative"]).code(0);
    assert_has(stdout(&done), &["The run negative", "First: «-5»", "The reference solution"]);
}

#[test]
fn what_labcheck_cannot_do_is_exit_code_2_and_no_report() {
    let sums = Sums::new();
    sums.write("a.cpp", sums::correct());
    sums.write("essay.docx", "words");
    for (args, cause) in [
        (&["sums", "gone.cpp"][..], "gone.cpp"),
        (&["sums", "gone.cpp", "--watch"], "gone.cpp"),
        (&["sums", "gone.cpp", "--format", "gradescope"], "gone.cpp"),
        (&["sums", "essay.docx"], "essay.docx"),
        (&["nonsense", "a.cpp"], "labcheck list"),
        (&["sums", "a.cpp", "--skip", "totl"], "total"),
        (&["sums", "a.cpp", "--case", "smal"], "small"),
        (&["sums", "a.cpp", "--format", "pdf"], "junit"),
        (&["sums", "a.cpp", "--out", "report"], "--format"),
        (&["sums", "a.cpp", "--format", "json", "--out", "./a.cpp"], "overwrite"),
        (&["sums", ".", "--format", "json", "--out", "a.cpp"], "overwrite"),
        (&["sums", "a.cpp", "--format", "json", "--out", "sums"], "cannot write sums"),
    ] {
        sums.labcheck(&["check"]).args(args).assert().code(2).stdout("").stderr(contains(cause));
    }
}

#[test]
fn hidden_cases_count_only_when_asked_for() {
    let sums = Sums::new();
    let source = sums::wrong_only_when_hidden();
    // First, so that the cache holds what must not be shown.
    sums.check(&source, &["--hidden"]).code(1).stdout(contains(sums::SECRETS[1]));
    for format in FORMATS {
        assert_no_secret(stdout(&sums.check(&source, &["--format", format]).code(0)));
    }
    let guess = sums.check(&source, &["--case", "big-surpris"]).code(2);
    assert_no_secret(&String::from_utf8_lossy(&guess.get_output().stderr));
}

#[test]
fn a_run_that_a_script_made_up_is_never_shown_beside_a_hidden_case() {
    let sums = Sums::new();
    let reference_beside = |input: &str| {
        let run = format!("lab.run{{name = 'own', input = {{{input}}}}} lab.pass('total')");
        sums.write("sums/rules.lua", format!("function judge_runs() {run} end"));
        let report = json(&sums.check(sums::correct(), &["--hidden", "--format", "json"]));
        report["runs"][0]["reference"][2]["output"].clone()
    };
    assert_eq!(reference_beside("'3', '5'"), "Total: 7");
    assert_eq!(reference_beside("'918273', '5'"), Value::Null);
}

#[test]
fn a_reader_that_leaves_early_changes_no_exit_code() {
    let sums = Sums::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(LABCHECK);
    command.arg("check").arg(sums.folder()).arg(sums.write("a.cpp", sums::wrong()));
    let done = command.env("LABCHECK_CACHE", shared_cache()).stdout(writer).output().unwrap();
    assert_eq!((done.status.code(), &*done.stderr), (Some(1), &b""[..]));
}

#[test]
fn watch_checks_again_on_each_save() {
    let sums = Sums::new();
    sums.write("project/a.cpp", sums::wrong());
    let mut command = Command::new(LABCHECK);
    command.args(["check", "sums", "project", "--watch", "--format", "json"]);
    command.current_dir(sums.root()).env("LABCHECK_CACHE", shared_cache());
    let mut watching =
        Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut reports = serde_json::Deserializer::from_reader(watching.0.stdout.take().unwrap())
        .into_iter::<Value>();
    let mut remarks = BufReader::new(watching.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut next_failures = || with_status(&reports.next().unwrap().unwrap(), "fail").join(" ");

    assert_eq!(next_failures(), "total");
    sums.write("project/a.cpp", "int main( {");
    assert_eq!(next_failures(), "builds");
    sums.write("project/b.py", "");
    std::fs::remove_file(sums.root().join("project/a.cpp")).unwrap();
    assert!(remarks.any(|line| line.starts_with("error:")));
    // As an editor saves: under another name first.
    let draft = sums.write("project/a.tmp", sums::correct());
    std::fs::rename(draft, sums.root().join("project/a.cpp")).unwrap();
    assert_eq!(next_failures(), "");
}

#[test]
fn completions_work_in_bash_and_exist_for_other_shells() {
    let script = "source <(\"$0\" completions bash); COMP_WORDS=(labcheck check --wa); COMP_CWORD=2; \
                  _labcheck labcheck --wa check; echo \"${COMPREPLY[@]}\"";
    let mut bash = assert_cmd::Command::new("bash");
    bash.args(["-c", script, LABCHECK]).assert().stdout("--watch\n");
    for shell in ["zsh", "fish", "powershell"] {
        let done = labcheck().args(["completions", shell]).assert();
        done.success().stdout(contains("watch").and(contains("gradescope")));
    }
}
