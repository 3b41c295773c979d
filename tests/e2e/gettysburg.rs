//! The five Gettysburg assignments. Their labelled samples are graded in `samples`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use predicates::prelude::*;
use predicates::str::contains;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::{labcheck, repo, report, requirement, with_status, write};

fn sample_path(part: u8, name: &str) -> PathBuf {
    repo(&format!("fixtures/gettysburg-{part}/samples/{name}.cpp"))
}

fn sample(part: u8, name: &str) -> String {
    fs::read_to_string(sample_path(part, name)).unwrap()
}

fn edited(source: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "nothing to edit: {old}");
        source.replace(old, new)
    })
}

/// The report on the plain solution of `part`, with some of its text replaced.
fn report_on_plain(part: u8, edits: &[(&str, &str)]) -> Value {
    let folder = tempdir().unwrap();
    let source = write(folder.path(), "main.cpp", edited(&sample(part, "plain"), edits));
    report(format!("gettysburg-{part}"), source)
}

fn compile(source: &Path, folder: &Path) -> PathBuf {
    let program = folder.join("program");
    let compiler = ["g++", "clang++"].into_iter().find(|name| which::which(name).is_ok());
    let mut command = Command::new(compiler.expect("these tests need g++ or clang++"));
    assert!(command.arg(source).arg("-o").arg(&program).status().unwrap().success());
    program
}

/// The requirements that are neither passed nor the instructor's, each with its status.
fn unpassed(report: &Value) -> Vec<String> {
    let named =
        |status| with_status(report, status).into_iter().map(move |id| format!("{status} {id}"));
    ["fail", "review", "skipped"].into_iter().flat_map(named).collect()
}

#[test]
fn a_correct_program_passes_each_part_as_source_and_as_an_executable() {
    let source_rules = ["skipped pledge", "skipped variables", "skipped for-loop"];
    for (part, rules) in [(1, 1), (2, 2), (3, 2), (4, 2), (5, 3)] {
        let (id, source) = (format!("gettysburg-{part}"), sample_path(part, "plain"));
        let of_source = report(&id, &source);
        assert_eq!(unpassed(&of_source), [""; 0], "{id}");
        assert_eq!(of_source["max_score"], 20.0, "{id}");

        let folder = tempdir().unwrap();
        let program = compile(&source, folder.path());
        let of_program = report(&id, &program);
        assert_eq!(unpassed(&of_program), source_rules[..rules], "{id}");
        let [score, open] = ["score", "open_points"].map(|key| of_program[key].as_f64().unwrap());
        assert_eq!(score + open, 20.0, "{id}");
    }
}

#[test]
fn a_faulty_program_fails_each_part_with_a_readable_difference() {
    for (part, old, new, id, expected, appeared) in [
        (1, "Confederates", "Confederats", "wording", "Confederates lost", "Confederats lost"),
        (2, "chosen \" << guess << \"", "chosen H", "echo", "T", "You have chosen H"),
        (3, "% 2", "% 2 + 1", "flip", "0 or 1", "The result of the coin flip was 2"),
        (4, "guess == side", "guess != side", "verdict", "goes to Meade", "I am sorry"),
        (5, "humanScore++", "humanScore += 2", "score", "Meade 1, Lee 0", "Meade 2 victories"),
    ] {
        let folder = tempdir().unwrap();
        let source =
            write(folder.path(), "main.cpp", edited(&sample(part, "plain"), &[(old, new)]));
        let line = |label, text| predicate::str::is_match(format!("{label} +.*{text}")).unwrap();
        let check = labcheck().args(["check", &format!("gettysburg-{part}")]).arg(source).assert();
        check
            .code(1)
            .stdout(contains(format!("\nFAIL {id} ")).and(contains("\nFAIL ").count(1)))
            .stdout(line("Expected", expected).and(line("Appeared", appeared)))
            .stdout(predicate::function(|text: &str| part == 1 || text.contains("«")));
    }
}

#[test]
fn the_reference_binary_plays_scripted_draws_and_refuses_an_early_end() {
    let mut game = assert_cmd::Command::new(env!("CARGO_BIN_EXE_gettysburg-4"));
    game.args(["--draws", "1/2"]);
    let won = game.write_stdin("t\n").assert().success();
    won.stdout(contains("flip was tails").and(contains("Meade 1 victories, Lee 0")));
    game.write_stdin("").assert().code(2).stderr(contains("the input ended before a guess"));
}

const WATERLOO: &[(&str, &str)] = &[
    ("George G Meade", "Arthur Wellesley, Duke of Wellington"),
    ("Robert E Lee", "Napoleon Bonaparte"),
    ("Meade", "Wellington"),
    ("Lee", "Napoleon"),
    ("BATTLES = 9", "BATTLES = 7"),
    ("Little Round Top", "Hougoumont"),
    ("Cemetry Ridge", "La Haye Sainte"),
    ("Devils Den", "Papelotte"),
    ("The Wheatfield", "Plancenoit"),
    ("The Peach Orchard", "Mont-Saint-Jean"),
    ("Culps Hill", "The Sandpit"),
    ("Zieglers Grove", "La Belle Alliance"),
    ("    \"Seminary Ridge\",\n    \"Gettysburg\",\n", ""),
    ("GETTYSBURG", "WATERLOO"),
    ("Gettysburg", "Waterloo"),
    ("July 2", "June 18"),
    ("1863", "1815"),
    ("Unionists", "Allies"),
    ("Confederates", "French"),
    ("4000", "25,000"),
];

#[test]
fn a_new_solution_and_manifest_make_another_battle() {
    let folder = tempdir().unwrap();
    let (copy, old) = (folder.path().join("waterloo"), sample_path(5, "plain"));
    let mut new = labcheck();
    new.arg("new").arg(&copy).args(["--from", "gettysburg-5", "--reference"]).arg(&old);
    new.assert().success();

    let solution = edited(&sample(5, "plain"), WATERLOO);
    let new = write(&copy, "plain.cpp", &solution);
    let manifest = fs::read_to_string(copy.join("assignment.toml")).unwrap();
    write(&copy, "assignment.toml", edited(&manifest, &[("nine battles", "seven battles")]));
    labcheck().arg("check").args([&copy, &new]).assert().code(2).stderr(contains("--accept"));
    labcheck().arg("snapshot").arg(&copy).arg("--accept").assert().success();

    assert_eq!(unpassed(&report(&copy, &new)), [""; 0]);
    let of_old = report(&copy, &old);
    let failed = ["ending", "wording", "victor", "battle-names", "nine-battles"];
    assert_eq!(with_status(&of_old, "fail"), failed);
    assert_eq!(requirement(&of_old, "battle-names")["expected"], "Battle 1 – Hougoumont");
    assert_eq!(requirement(&of_old, "nine-battles")["expected"], "7 battles");

    // A student's own words are understood with the new names, and so is a fault by one battle.
    let edits = [
        ("Well done, General Wellington...", "Hurrah!"),
        ("You have defeated Napoleon", "Wellington wins"),
        ("humanScore > computerScore", "humanScore >= 5"),
    ];
    let faulty = report(&copy, write(folder.path(), "main.cpp", edited(&solution, &edits)));
    assert_eq!(unpassed(&faulty), ["fail wording", "fail victor"]);
    assert_eq!(
        requirement(&faulty, "victor")["message"],
        "The game ended at Wellington 4, Napoleon 3, but Napoleon was declared the victor."
    );
}

#[test]
fn one_visible_case_is_enough_for_a_self_check() {
    let folder = tempdir().unwrap();
    let hide = |name| format!("[[case]]\nname = \"{name}\"\nhidden = true\n");
    let hidden = ["win-by-one", "lose-by-one", "win-all", "lose-all", "small-letters"].map(hide);
    let manifest = "version = 1\nid = \"mine\"\nextends = \"gettysburg-5\"\n".to_owned();
    let (mine, bundle) = (folder.path().join("mine"), folder.path().join("bundle"));
    write(&mine, "assignment.toml", manifest + &hidden.concat());
    labcheck().arg("snapshot").arg(&mine).arg("--accept").assert().success();
    labcheck().args(["export", "student"]).arg(&mine).arg("--out").arg(&bundle).assert().success();

    assert_eq!(unpassed(&report(&bundle, sample_path(5, "plain"))), [""; 0]);
    let faulty = edited(&sample(5, "plain"), &[(" || guess == \"t\"", "")]);
    let faulty = report(&bundle, write(folder.path(), "main.cpp", faulty));
    assert_eq!(unpassed(&faulty), ["fail any-case"]);
}

#[test]
fn a_menu_and_a_spinning_coin_cost_nothing() {
    let menu =
        r#"for (string key; key != "1"; cin >> key) cout << "1. Play\n2. Quit\nYour choice: ";"#;
    let report = report_on_plain(
        4,
        &[
            ("cout << \"Now General", &format!("{menu} cout << \"Now General")),
            ("flip was \" <<", r#"flip was tails\b\b\b\b\bheads\b\b\b\b\b" <<"#),
        ],
    );
    assert_eq!(unpassed(&report), [""; 0]);
}

#[test]
fn a_question_after_each_battle_is_answered_in_the_form_that_goes_on() {
    for question in [
        r#"char key; cout << "Go on, yes or no? "; cin >> key; if (key != 'y') return 0;"#,
        r#"string key; cout << "Go on? (yes/no) "; cin >> key; if (key != "yes") return 0;"#,
        r#"char key; cout << "Go on? (Y/N) "; cin >> key; if (key != 'Y') break;"#,
    ] {
        let score = r#"<< computerScore << "\n\n";"#;
        let report = report_on_plain(5, &[(score, &format!("{score} {question}"))]);
        assert_eq!(unpassed(&report), [""; 0], "{question}");
    }
}

#[test]
fn verdicts_in_unknown_words_are_left_for_review() {
    let report = report_on_plain(
        4,
        &[
            ("Well done, General Meade...", "The bugles sound."),
            ("You have defeated Lee", ""),
            ("I am sorry, General Meade...", "The drums fall silent."),
            ("but the battle goes to Lee", ""),
        ],
    );
    assert_eq!(unpassed(&report), ["fail wording", "review verdict"]);
}

#[test]
fn seeding_in_the_loop_passes_with_a_note() {
    let report = report("gettysburg-5", sample_path(5, "ok-srand-in-loop"));
    let random = requirement(&report, "random");
    assert_eq!(random["status"], "pass");
    assert!(random["notes"][0].as_str().unwrap().contains("Seed once, before the loop"));
}

#[test]
fn a_generator_that_takes_no_draws_still_meets_a_victory_by_one_battle() {
    let report = report_on_plain(
        5,
        &[
            ("#include <string>", "#include <string>\n#include <random>"),
            ("srand(time(0));", "ranlux24 engine(time(0));"),
            ("rand() % 2", "engine() % 2"),
            ("humanScore > computerScore", "humanScore > 5"),
        ],
    );
    assert_eq!(unpassed(&report), ["fail victor"]);
}

#[test]
fn wording_blames_only_the_lines_that_differ() {
    let missing = report("gettysburg-5", sample_path(5, "wording-blames-good-line"));
    let wording = requirement(&missing, "wording");
    assert_eq!(wording["expected"], "Choose H or T:");
    assert!(wording["notes"][0].is_null(), "{wording:#}");
    let reworded = report("gettysburg-5", sample_path(5, "verdict-names-both-sides"));
    assert_eq!(requirement(&reworded, "wording")["appeared"], "Huzzah!");
}

#[test]
fn a_note_on_wording_shows_the_student_s_line_beside_the_handout_s() {
    let edits = [("You have chosen", "You have choosen"), ("Choose H or T", "Pick H or T")];
    let report = report_on_plain(2, &edits);
    let note = requirement(&report, "wording")["notes"][0].as_str().unwrap();
    let lines: Vec<_> = note.lines().collect();
    assert!(lines[1].starts_with("Handout: You have chosen"), "{note}");
    assert!(lines[2].starts_with("Yours:   You have choosen"), "{note}");
}

#[test]
fn a_refused_capital_costs_one_requirement() {
    let read = r#"while (cin >> guess && guess != "h" && guess != "t") cout << "Nope.\n";"#;
    assert_eq!(unpassed(&report_on_plain(2, &[("cin >> guess;", read)])), ["fail echo"]);
}

#[test]
fn a_signed_pledge_with_a_blank_left_earns_half() {
    let report = report_on_plain(1, &[("author Sam Sample", "author (your name)")]);
    assert_eq!(requirement(&report, "pledge")["points"], 1.0);
}

#[test]
fn armies_with_each_other_s_figures_are_a_question() {
    let edits = [("Confederates lost", "Union mourned"), ("Unionists lost", "South mourned")];
    let report = report_on_plain(1, &edits);
    assert_eq!(unpassed(&report), ["fail wording", "review ending"]);
    assert!(requirement(&report, "ending")["questions"][0].is_object());
}

#[test]
fn a_for_loop_in_a_macro_costs_nothing() {
    let header = "for (int battle = 1; battle <= BATTLES; battle++)";
    let define = format!("#define EACH {header}\nint main()");
    let report = report_on_plain(5, &[(header, "EACH"), ("int main()", &define)]);
    assert_eq!(unpassed(&report), ["review for-loop"]);
}

/// Makes a program's `cout` add banners, spacing, colours and debug lines, as the digits after
/// `SEED` decide.
const NOISE: &str = r#"
#include <cstdio>
struct Noise : std::streambuf {
    unsigned long long state = 0;
    Noise() {
        static volatile char seed[] = "SEED0000";
        for (int i = 4; i < 8; i++) state = state * 10 + seed[i];
        std::cout.rdbuf(this);
    }
    unsigned below(unsigned n) { return ((state = state * 6364136223846793005 + 1) >> 33) % n; }
    int overflow(int c) override {
        static const char *const lines[] = {
            "", "\t", "==========", "*** Project 2, version 1.01 (c) 2015 ***", "i = 7",
            "DEBUG: coin=1 guess=heads Meade 3 Lee 2", "[debug] Lee wins, tails, 0",
        };
        std::putchar(c);
        if (c == ' ' && below(6) == 0) std::printf("%s", below(2) ? "  " : "\t");
        if (c != '\n' && below(40) == 0) std::printf("\033[%um", 30 + below(8));
        if (c == '\n' && below(5) == 0) std::printf("%s\n", lines[below(7)]);
        return c;
    }
} *noise = new Noise;
"#;

#[test]
fn banners_spacing_colours_and_debug_lines_move_no_verdict() {
    for (name, failed) in [
        ("plain", &[][..]),
        ("reworded-throughout", &["wording"]),
        ("victor-every-battle", &["victor"]),
    ] {
        let folder = tempdir().unwrap();
        let source = write(folder.path(), "main.cpp", sample(5, name) + NOISE);
        let program = compile(&source, folder.path());
        let mut bytes = fs::read(program).unwrap();
        let digits = bytes.windows(8).position(|window| window == b"SEED0000").unwrap() + 4;
        for seed in 0..6 {
            bytes[digits..digits + 4].copy_from_slice(format!("{seed:04}").as_bytes());
            let noisy = write(folder.path(), &format!("noisy-{seed}"), &bytes);
            fs::set_permissions(&noisy, fs::Permissions::from_mode(0o755)).unwrap();
            let report = report("gettysburg-5", noisy);
            assert_eq!(with_status(&report, "fail"), failed, "{name}, seed {seed}");
            assert_eq!(with_status(&report, "review"), [""; 0], "{name}, seed {seed}");
        }
    }
}

/// The reader is a parser: whatever a program prints, it ends in verdicts and not in an error.
#[test]
fn arbitrary_output_gets_a_report() {
    let babble = r#"
        #include <cstdio>
        #include <cstdlib>
        int main() {
            const char *pieces[] = {"heads", "tails", "H", "T", "or", "0", "1", "7", "4,000", "-",
                "Meade", "Lee", "you", "won", "defeated", "Battle", "So far:", "You have chosen",
                "coin flip was", "won the majority of", "Devils Den", "18,000 were wounded, and",
                "actual", "\n", "\n", "?", ".", "99999999999999999999", "Press Enter to", "y/n"};
            unsigned state = SEED + rand() % 1000;
            for (int turn = rand_r(&state) % 12; turn >= 0; turn--) {
                for (int n = rand_r(&state) % 40; n > 0; n--) {
                    if (rand_r(&state) % 9) printf("%s ", pieces[rand_r(&state) % 30]);
                    else putchar(rand_r(&state) % 256);
                }
                for (int c = 0; turn > 0 && c != '\n' && c != EOF;) c = getchar();
            }
        }"#;
    let folder = tempdir().unwrap();
    for seed in 0..4 {
        let source = babble.replace("SEED", &format!("{seed}000"));
        let source = write(folder.path(), "main.cpp", source);
        for part in [1, 3, 5] {
            let report = report(format!("gettysburg-{part}"), &source);
            assert_eq!(requirement(&report, "builds")["status"], "pass");
            assert_ne!(requirement(&report, "wording")["status"], "pass");
        }
    }
}
