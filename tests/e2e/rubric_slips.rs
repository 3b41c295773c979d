//! Slips in an assignment that would give a wrong grade in silence.

use std::fs;

use predicates::str::contains;

use crate::authoring::{Author, verdicts};
use crate::sums::json;
use crate::support::requirement;

const HELLO: &str = "name = input('Name? ')\nprint('Hello', name)\n";

fn lab_with(top: &str, requirements: &str) -> Author {
    let author = Author::with(&[("ref.py", HELLO)]);
    author.run("new lab --reference ref.py --wording fixed", "Al\n").success();
    author.run("new lab", "Bo\n").success();
    author.write(
        "lab/assignment.toml",
        &format!("{top}\n{}\n{requirements}", author.read("lab/assignment.toml")),
    );
    author
}

fn requirement_with(id: &str, keys: &str) -> String {
    format!("[[requirement]]\nid = '{id}'\nrule = 'A rule.'\npoints = 2\n{keys}\n")
}

#[test]
fn a_requirement_that_compares_nothing_is_refused() {
    for keys in ["check = 'numbers'", "check = 'words'\nlines_with = 'goodbye'"] {
        let author = lab_with("", &requirement_with("idle", keys));
        author.run("check lab ref.py", "").code(2).stderr(contains("`idle` compares nothing"));
        author
            .run("validate lab --mutants 0", "")
            .code(1)
            .stdout(contains("`idle` compares nothing"));
    }
}

#[test]
fn every_case_counts_for_finishes_beside_a_script() {
    let author = lab_with("script = 'rules.lua'", &requirement_with("greets", "check = 'script'"));
    author.write(
        "lab/rules.lua",
        "function judge_runs() lab.run{name = 'al', input = {'Al'}} lab.pass('greets') end",
    );
    assert_eq!(author.judged("a.py", HELLO), verdicts("", ""));
    assert_eq!(
        author.judged("a.py", &format!("{HELLO}assert name == 'Al'")),
        verdicts("finishes", "")
    );
}

#[test]
fn a_misspelt_setting_or_id_is_a_warning_and_fails_validate() {
    let author = lab_with(
        "script = 'rules.lua'\nsettings.greting = 'Hi'",
        &requirement_with("greets", "check = 'script'"),
    );
    author.write("lab/rules.lua", "function judge_runs() print(lab.settings.greeting) lab.pass('greets') lab.fail('greet', 'No.') end");
    for slip in ["no script reads `greting`", "`greet`, which is no requirement"] {
        author.run("check lab ref.py", "").success().stderr(contains(slip));
        author.run("validate lab --mutants 0", "").code(1).stdout(contains(slip));
    }
}

#[test]
fn a_skip_loses_points_only_to_the_failure_that_it_names() {
    let requirements =
        ["first", "blocked", "unrelated"].map(|id| requirement_with(id, "check = 'script'"));
    let author = lab_with("script = 'rules.lua'", &requirements.concat());
    let script = "lab.fail('first', 'No.') lab.skip('blocked', {message = 'Not reached.', by = 'first'}) lab.skip('unrelated', 'Not tried.')";
    author.write("lab/rules.lua", &format!("function judge_runs() {script} end"));
    let report = json(&author.run("check lab ref.py --format json", ""));
    let [blocked, unrelated] = ["blocked", "unrelated"].map(|id| requirement(&report, id));
    assert_eq!(
        (&blocked["open"], &blocked["message"]),
        (&false.into(), &"Not reached. See `first`.".into())
    );
    assert_eq!(unrelated["open"], true);
}

#[test]
fn a_correct_sample_that_is_left_for_review_does_not_get_its_label() {
    let author = lab_with("script = 'rules.lua'", &requirement_with("greets", "check = 'script'"));
    author.write("lab/rules.lua", "function judge_runs() if not lab.run{name = 'al', input = {'Al'}}.turns[1].text:find('^Name') then return end lab.pass('greets') end");
    author.write("lab/samples/banner.py", &format!("print('Mine')\n{HELLO}"));
    author.write("lab/samples/labels.tsv", "path\tfails\nbanner.py\t-\n");
    author
        .run("validate lab --mutants 0", "")
        .code(1)
        .stdout(contains("is correct, but greets is left for review"));
}

#[test]
fn the_stamp_is_written_last_so_that_an_interrupt_leaves_the_snapshots_stale() {
    let author = lab_with("", "");
    author.write("lab/ref.py", &HELLO.replace("Hello", "Hi"));
    let stamp = author.0.path().join("lab/snapshots/_made-by.txt");
    author.run("snapshot lab --accept", "").success();
    let written =
        |name: &str| fs::metadata(stamp.with_file_name(name)).unwrap().modified().unwrap();
    assert!(
        ["case-1.txt", "case-2.txt"].iter().all(|name| written(name) <= written("_made-by.txt"))
    );
    fs::remove_file(&stamp).unwrap();
    author.run("check lab ref.py", "").code(2).stderr(contains("stale"));
}
