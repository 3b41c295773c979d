//! A built-in's handout changes, and the instructor brings only a solution and its cases.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tempfile::TempDir;

use crate::sums::{assert_has, stdout};
use crate::support::{labcheck, repo, report, requirement, with_status, write};

type Edits<'a> = &'a [(&'a str, &'a str)];

const GETTYSBURG: &str = "gettysburg-5/samples/plain.cpp";
const MERCENARY: &str = "mercenary-7/samples/plain/Mercenary.java";

const GETTYSBURG_REWORDED: Edits = &[
    ("Do you predict the coin will come out", "Will the coin land"),
    ("Choose H or T: ", "Your call? "),
    ("You have chosen ", "You picked "),
    ("   The result of the coin flip was ", "The toss came up "),
    ("Well done, General Meade...", "Hurrah!"),
    ("You have defeated Lee", "You win this one"),
    ("I am sorry, General Meade...", "Bad luck."),
    ("but the battle goes to Lee", "Lee wins this one"),
];
const MERCENARY_REWORDED: Edits = &[
    ("Enter the base salary for ", "What wage is asked by "),
    (" is shackled and imprisoned!", " goes to the dungeon in chains."),
    ("Negotiated salary: ", "Agreed wage = "),
    ("Percent of loot: ", "Share of the plunder = "),
    ("Enter the number of months in battle: ", "How many months? "),
    (
        "Actual pay: %.3f Solidus, if 100%% salary: %.3f, difference:",
        "Earned %.3f; wages alone %.3f; gap",
    ),
    (
        "Actual pay: %.3f Solidus, if 100%% loot: %.3f, difference:",
        "Earned %.3f; loot alone %.3f; gap",
    ),
    ("Militia size: ", "Members: "),
];

fn edited(text: String, edits: Edits) -> String {
    edits.iter().fold(text, |text, (old, new)| {
        assert!(text.contains(old), "nothing to edit: {old}");
        text.replace(old, new)
    })
}

/// A copy of a built-in, whose solution is its plain one after some edits.
struct Handout {
    home: TempDir,
    plain: PathBuf,
    solution: String,
    /// What labcheck last said.
    said: String,
}

impl Handout {
    fn new(plain: &str, edits: Edits) -> Self {
        let (id, plain) = (plain.split('/').next().unwrap(), repo(&format!("fixtures/{plain}")));
        let solution = edited(fs::read_to_string(&plain).unwrap(), edits);
        let mut handout =
            Self { home: tempfile::tempdir().unwrap(), plain, solution, said: String::new() };
        let mut new = labcheck();
        new.arg("new")
            .arg(handout.folder())
            .args(["--from", id, "--reference"])
            .arg(handout.program(&[]));
        handout.said = stdout(&new.assert().success()).to_owned();
        handout
    }

    fn folder(&self) -> PathBuf {
        self.home.path().join("lab")
    }

    fn program(&self, edits: Edits) -> PathBuf {
        let name = self.plain.file_name().unwrap().to_str().unwrap();
        write(self.home.path(), name, edited(self.solution.clone(), edits))
    }

    fn accept(&mut self, edit: impl FnOnce(String) -> String) {
        let manifest = fs::read_to_string(self.folder().join("assignment.toml")).unwrap();
        write(&self.folder(), "assignment.toml", edit(manifest));
        let accepted = labcheck().arg("snapshot").arg(self.folder()).arg("--accept").assert();
        self.said = stdout(&accepted.success()).to_owned();
    }

    /// The report of the solution after further edits.
    fn student(&self, edits: Edits) -> Value {
        report(self.folder(), self.program(edits))
    }

    fn old_solution(&self) -> Value {
        report(self.folder(), &self.plain)
    }
}

#[track_caller]
fn assert_fails_only(report: &Value, ids: &[&str]) {
    let all = report["requirements"].as_array().unwrap().iter();
    let open = all.filter(|row| row["status"] != "pass" && row["status"] != "manual");
    let open: Vec<_> = open.collect();
    let shown = serde_json::to_string_pretty(&open).unwrap();
    assert_eq!((with_status(report, "fail"), open.len()), (ids.to_vec(), ids.len()), "{shown}");
}

#[test]
fn gettysburg_asks_again_after_a_bad_guess() {
    let again = r#"cin >> guess;
        while (guess != "H" && guess != "h" && guess != "T" && guess != "t")
        {
            cout << "That is neither H nor T.\nChoose H or T: ";
            cin >> guess;
        }"#;
    let mut handout = Handout::new(GETTYSBURG, &[("cin >> guess;", again)]);
    assert_has(&handout.said, &["does not finish the case `invalid-guesses`"]);
    let longer = r#""7", "H", "T", "T", "H", "x", "7", "H", "T", "H"]"#;
    handout.accept(|manifest| edited(manifest, &[(r#""7", "H", "x", "7"]"#, longer)]));
    assert_has(
        &handout.said,
        &["breaks these built-in rules", "  invalid-guess: ", "how many lines are read"],
    );

    let own_words = [("That is neither H nor T.", "Try again, General!")];
    assert_fails_only(&handout.student(&own_words), &[]);
    // `wording` is the one rule that asks for the handout's words.
    assert_fails_only(&handout.student(&[&own_words, GETTYSBURG_REWORDED].concat()), &["wording"]);
    assert_fails_only(&handout.old_solution(), &["invalid-guess"]);
    let eight = handout.student(&[("battle <= BATTLES", "battle < BATTLES")]);
    assert_eq!(with_status(&eight, "fail"), ["nine-battles"]);
    assert_fails_only(
        &handout.student(&[("if (guess == side)", "if (guess != side)")]),
        &["verdict"],
    );
    labcheck().arg("snapshot").arg(handout.folder()).arg("--check").assert().success();
}

#[test]
fn gettysburg_ends_at_five_wins() {
    let edits = [("battle <= BATTLES;", "humanScore < 5 && computerScore < 5;")];
    let handout = Handout::new(GETTYSBURG, &edits);
    assert_has(
        &handout.said,
        &["  nine-battles: ", "the case `win-all` ends with 4 lines untyped"],
    );
    assert!(handout.said.lines().count() < 80, "{}", handout.said);

    assert_fails_only(&handout.student(GETTYSBURG_REWORDED), &["wording"]);
    let old = handout.old_solution();
    assert_fails_only(&old, &["nine-battles"]);
    assert_eq!([&requirement(&old, "nine-battles")["max_points"], &old["max_score"]], [1.0, 20.0]);
    assert_fails_only(
        &handout.student(&[("if (guess == side)", "if (guess != side)")]),
        &["verdict"],
    );
}

#[test]
fn mercenary_has_a_tax_on_the_loot() {
    let handout = Handout::new(MERCENARY, &[("loot * (percent", "loot * 0.9 * (percent")]);
    assert_has(
        &handout.said,
        &["  pay: ", "Now judged by `Actual pay: {} Solidus, if 100% salary: _, difference: _`."],
    );
    assert!(
        handout.said.lines().count() < 50 && !handout.said.contains("the old solution"),
        "{}",
        handout.said
    );

    assert_fails_only(&handout.student(MERCENARY_REWORDED), &[]);
    assert_fails_only(&handout.old_solution(), &["pay"]);
    // What the script still judges is not charged to the engine's rule as well.
    assert_fails_only(&handout.student(&[("2 * b * c", "3 * b * c")]), &["angles"]);
    // The rulings let a program imprison the traitor without reading a salary.
    let unasked =
        "if (name.equals(TRAITOR)) { System.out.println(name + \" is imprisoned!\"); continue; }
        System.out.print(\"Enter the base";
    assert_fails_only(&handout.student(&[("System.out.print(\"Enter the base", unasked)]), &[]);
}

#[test]
fn mercenary_has_typed_names_and_a_sentinel() {
    let edits = [
        ("for (int i = 0; i < args.length; i++) {", "while (true) {"),
        (
            "String name = args[i];",
            "System.out.print(\"Enter a name, or done: \");
            String name = input.next();
            if (name.equals(\"done\")) break;",
        ),
    ];
    let mut handout = Handout::new(MERCENARY, &edits);
    let cases = r#"
        [[case]]
        name = "two"
        input = ["Arvok", "1343", "7", "5137", "14", "19", "26", "Borak", "437", "9", "28643", "59", "34", "46", "done"]
        draws = ["2/5", "3/5"]
        [[case]]
        name = "traitor"
        input = ["Kalinga", "1787", "Dovan", "3571", "11", "3853", "27", "61", "44", "done"]
        draws = ["4/5"]
        [[case]]
        name = "nobody"
        input = ["done"]"#;
    handout.accept(|manifest| manifest[..manifest.find("[[case]]").unwrap()].to_owned() + cases);
    assert_has(&handout.said, &["  arguments: ", "how many lines are read"]);

    let own_words =
        [&[("Enter a name, or done: ", "Who is next (done ends it)? ")], MERCENARY_REWORDED]
            .concat();
    assert_fails_only(&handout.student(&own_words), &[]);
    assert!(with_status(&handout.old_solution(), "fail").contains(&"arguments"));
    assert_fails_only(
        &handout.student(&[("totSalaries + salary", "totSalaries + 2 * salary")]),
        &["totals"],
    );
}

#[test]
fn a_change_that_no_check_sees_is_warned_of() {
    let edits = [("Gettysburg", "Vicksburg"), ("GETTYSBURG", "VICKSBURG")];
    assert_has(&Handout::new(GETTYSBURG, &edits).said, &["the title says \"Gettysburg\""]);
    let handout = Handout::new(MERCENARY, &[("To battle, for the empire!", "Onward!")]);
    assert_has(&handout.said, &["the old solution still fails nothing"]);
}

#[test]
fn a_rule_about_a_table_that_is_too_long_to_learn_is_left_to_the_instructor() {
    let handout = Handout::new("mastermind/samples/plain.cpp", &[("code[place] = 'c';", "")]);
    assert_has(&handout.said, &["  wrong-spot: ", "Now yours to score"]);
    let graded = handout.student(&[]);
    assert_fails_only(&graded, &[]);
    assert!(with_status(&graded, "manual").contains(&"wrong-spot"), "{graded:#}");
}
