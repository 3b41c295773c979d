//! Learning a lab: its rubric, its questions, its dialogue and its randomness.

use std::fs;

use predicates::prelude::PredicateBooleanExt;
use predicates::str::contains;

use crate::authoring::{Author, verdicts};
use crate::sums::{assert_has, json, stdout};
use crate::support::{requirement, with_status};

const TICKET: &str = "age = int(input('Age: '))\nprice = 4 if age < 18 else 9\n\
    print('Too young.' if age < 18 else 'Come in.')\nprint('Price:', price * 2 + age)\n\
    if age > 64:\n    print('Ask for a discount.')\n";

fn ticket_lab() -> Author {
    let author = Author::with(&[("ticket.py", TICKET)]);
    author.run("new lab --reference ticket.py", "10\n").success();
    author.run("new lab", "41\n").success();
    author
}

#[test]
fn the_rubric_follows_the_solution_and_keeps_the_instructor_s_changes() {
    let author = Author::with(&[("ticket.py", TICKET)]);
    let made = author.run("new lab --reference ticket.py", "10\n").success();
    assert_has(
        stdout(&made),
        &["No case reaches `Come in.`. To add one:\n  printf '%s\\n' ", " | labcheck new lab\n"],
    );
    author.run("new lab", "41\n").success().stdout(contains("No case reaches `Come in.`").not());
    let manifest = author.read("lab/assignment.toml");
    assert_has(&manifest, &["line = \"Price: {}\"", "outcomes = [\"Too young.\", \"Come in.\"]"]);
    author.run("snapshot lab --check", "").success();

    // The instructor reweighs one requirement and deletes another, and then the solution changes.
    let discount = manifest.split("\n\n").find(|table| table.contains("discount")).unwrap();
    let price = manifest.split("\n\n").find(|table| table.contains("Price")).unwrap();
    let reweighed = format!("# Mine.\n{}", price.replace("points = ", "points = 1"));
    author.write("lab/assignment.toml", &manifest.replace(discount, "").replace(price, &reweighed));
    author.write("lab/ticket.py", &format!("{TICKET}print('Days:', age * 365)\n"));
    author.run("snapshot lab --accept", "").success().stdout(contains("`days` is new"));
    let revised = author.read("lab/assignment.toml");
    assert!(revised.contains(&reweighed) && !revised.contains("discount"), "{revised}");
}

#[test]
fn one_fault_costs_one_requirement_and_is_shown_on_the_smallest_input() {
    let author = ticket_lab();
    let late = "n = int(input())\nif n <= 18: print('zu jung')\nelse: print('herein')\n\
        print(n + (8 if n <= 18 else 18), 'Euro')\nif n > 64: print('Rabatt')";
    author.write("late.py", late);
    let report = json(&author.run("check lab late.py --format json", "").code(1));
    assert_eq!(with_status(&report, "fail"), ["too-young-or-come-in"]);
    let failed = requirement(&report, "too-young-or-come-in");
    assert_eq!((&failed["expected"], &failed["appeared"]), (&"Come in.".into(), &"zu jung".into()));
    assert_eq!(failed["points"].as_f64(), failed["max_points"].as_f64().map(|most| most * 0.75));
    let run = report["runs"].as_array().unwrap().iter().find(|run| run["name"] == failed["case"]);
    assert_eq!(run.unwrap()["typed"], serde_json::json!(["18"]));
    assert_eq!(author.judged("right.py", &late.replace("<= 18", "< 18")), verdicts("", ""));
}

#[test]
fn an_answer_settles_everyone_who_shares_a_question_and_travels_with_a_bundle() {
    let author = ticket_lab();
    let swapped = TICKET.replace(
        "'Too young.' if age < 18 else 'Come in.'",
        "'Come in.' if age < 18 else 'Too young.'",
    );
    author.write("a.py", &swapped);
    author.write("b.py", &format!("print('Bea')\n{swapped}"));
    let [a, b] = ["a", "b"].map(|name| {
        let report = json(&author.run(&format!("check lab {name}.py --format json"), "").success());
        requirement(&report, "too-young-or-come-in")["questions"][0].clone()
    });
    assert_eq!(
        a["text"],
        "Is it right or wrong to say `come in.` where the solution says `Too young.`?"
    );
    assert_eq!(a["id"], b["id"]);
    let answered = |answer: &str| {
        format!(
            "id,question,students,answer\n{},A secret,Bea,{answer}\n",
            a["id"].as_str().unwrap()
        )
    };
    author.write("lab/questions.csv", &answered("right"));
    assert_eq!(author.judged("a.py", &swapped), verdicts("", ""));
    author.write("lab/questions.csv", &answered("wrong"));
    author.run("new copy --from lab", "").success();
    assert_eq!(
        author.read("copy/questions.csv"),
        format!("id,answer\n{},wrong\n", a["id"].as_str().unwrap())
    );
    author.run("export student lab --out bundle.zip", "").success();
    let report = json(&author.run("check bundle.zip b.py --format json", "").code(1));
    assert_eq!(with_status(&report, "fail"), ["too-young-or-come-in"]);
}

#[test]
fn a_hidden_case_leaves_no_trace_in_a_bundle() {
    let author = ticket_lab();
    author.run("new lab --hidden --case secret", "7777\n").success();
    author.run("export student lab --out bundle.zip", "").success();
    let mut bundle =
        zip::ZipArchive::new(fs::File::open(author.0.path().join("bundle.zip")).unwrap()).unwrap();
    for index in 0..bundle.len() {
        let text = std::io::read_to_string(bundle.by_index(index).unwrap()).unwrap();
        assert!(!text.contains("7777") && !text.contains("secret"), "{text}");
    }
    author.write("a.py", &TICKET.replace("+ age", "+ age % 1000"));
    author.run("check bundle.zip a.py", "").success();
    author.run("check lab a.py --hidden", "").code(1);
    // The other runs were made from the open cases, so hiding one of those takes new ones.
    author.write(
        "lab/assignment.toml",
        &author.read("lab/assignment.toml").replace("\"case-2\"", "\"case-2\"\nhidden = true"),
    );
    author.run("check lab a.py", "").code(2).stderr(contains("stale"));
}

#[test]
fn a_stranger_s_program_is_answered_as_its_user_would() {
    let call = "import random\nside = random.choice(['heads', 'tails'])\n";
    let solution = format!(
        "{call}call = input('Call: ')\nprint('It is', side)\nprint('You win' if call == side else 'You lose')"
    );
    let author = Author::with(&[("coin.py", &solution)]);
    author.run("new lab --reference coin.py --draws 0/2", "heads\n").success();
    author.run("new lab --draws 0/2", "tails\n").success();
    let game = "print('Coin:', side)\nprint('won' if call == side else 'lost')\n";
    for (before, ask, after) in [
        ("", "input()", ""),
        ("while input('Ready? YES or NO ') != 'yes': pass\n", "input('> ')", ""),
        ("", "input('Wahl: ')\ninput('Weiter mit der Eingabetaste')", ""),
        ("", "{'Heads': 'heads', 'Tails': 'tails'}[input('Heads or Tails? ')]", ""),
        ("", "input('> ')", "while input('Once more, friend? ') != 'N': print('Again, then')"),
        ("", "input('> ')", "while int(input('Press 1 for more ')) == 1: pass"),
        (
            "print('Type Quit to leave')\n",
            "input('> ')",
            "while input('> ') != 'Quit': print('Coin:', side)",
        ),
    ] {
        let program = format!("{call}{before}call = {ask}\n{game}{after}");
        assert_eq!(author.judged("a.py", &program), verdicts("", ""), "{program}");
    }
    // One that cannot be steered loses nothing.
    let unsteered = "import os\nside = ['heads', 'tails'][os.urandom(1)[0] % 2]\n";
    assert_eq!(author.judged("a.py", &format!("{unsteered}call = input()\n{game}")).0, "");
}

#[test]
fn a_question_that_the_case_answers_gets_the_case_s_answer() {
    let squares = "while True:\n    n = int(input('Number: '))\n    print('Square:', n * n)\n    \
        if input('Continue? (y/n) ') != 'y': break";
    for wording in ["free", "fixed"] {
        let author = Author::with(&[("ref.py", squares)]);
        author
            .run(&format!("new lab --reference ref.py --wording {wording}"), "3\ny\n4\nn\n")
            .success();
        author.write(
            "lab/assignment.toml",
            &author
                .read("lab/assignment.toml")
                .replace("check = \"transcript\"", "check = \"numbers\"")
                .replace("partial_credit = true", ""),
        );
        assert_eq!(
            author.judged("a.py", &squares.replace("Continue", "Go again")),
            verdicts("", "")
        );
    }
}

#[test]
fn range_odds_and_seeding_are_judged() {
    let author =
        Author::with(&[("ref.py", "import random\nprint('You rolled', random.randint(1, 6))")]);
    author.run("new lab --reference ref.py", "").success();
    let python = |roll: &str| author.judged("a.py", &format!("import random\n{roll}")).0;
    assert_eq!(
        author.judged("a.py", "import random\nprint(6 - int(random.random() * 6))"),
        verdicts("", "")
    );
    assert_eq!(python("random.seed(3)\nprint(random.randint(1, 6))"), "random");
    assert_eq!(python("print(random.randint(1, 5))"), "random");
    assert_eq!(python("print(random.randint(1, 7))"), "random");
    assert_eq!(python("print(random.choice([1, 2, 3, 4, 5, 6] + [6] * 14))"), "random");
    assert_eq!(python("print(4)"), "random");
    let negative = "public class Main { public static void main(String[] args) {
        System.out.println(\"You rolled \" + (new java.util.Random().nextInt() % 6 + 1)); } }";
    assert_eq!(author.judged("Main.java", negative), verdicts("random", ""));
}

#[test]
fn a_bare_total_is_no_die_out_of_range_and_a_rounded_result_is_asked_about() {
    let solution = "import random\ntotal = 20\nwhile input('Roll? ') == 'y':\n    die = random.randint(1, 6)\n    \
        total += die\n    print('Die:', die)\nprint('Half:', round(total / 2.1))";
    let author = Author::with(&[("ref.py", solution)]);
    author.run("new lab --reference ref.py", "y\ny\nn\n").success();
    let bare = solution.replace("'Die:', ", "").replace("'Half:', ", "").replace("'Roll? '", "");
    assert_eq!(author.judged("a.py", &bare), verdicts("", ""));
    assert_eq!(author.judged("a.py", &solution.replace("round", "")), verdicts("", "half"));
}

#[test]
fn a_draw_on_the_edge_of_its_outcome_is_that_outcome() {
    let author =
        Author::with(&[("ref.py", "import random\nprint('Lucky:', random.randint(1, 100))")]);
    author.run("new lab --reference ref.py --draws 29/100", "").success();
    assert_eq!(
        author.judged("a.py", "import random\nprint(int(random.random() * 100) + 1)"),
        verdicts("", "")
    );
}

#[test]
fn a_typed_seed_must_be_used() {
    let solution = "import random\nrandom.seed(int(input('Seed: ')))\nprint('Roll', random.randint(1, 6), random.randint(1, 6))";
    for (wording, failed) in [("free", "random"), ("fixed", "transcript")] {
        let author = Author::with(&[("ref.py", solution)]);
        // What plain Python prints for this seed.
        author
            .run(&format!("new lab --reference ref.py --wording {wording}"), "7\n")
            .success()
            .stdout(contains("Roll 3 2"));
        assert_eq!(author.judged("a.py", solution), verdicts("", ""));
        assert_eq!(author.judged("a.py", &solution.replace("random.seed", "")).0, failed);
        let (failed, asked) = author.judged(
            "a.py",
            &solution.replace("random.randint(1, 6)", "int(random.random() * 6) + 1"),
        );
        assert!(failed.is_empty() && !asked.is_empty(), "{failed}");
    }
}

#[test]
fn a_solution_that_reads_the_clock_grades_a_program_that_reads_it_another_way() {
    let solution =
        "import datetime\nprint('Age:', datetime.date.today().year - int(input('Planted: ')))";
    let author = Author::with(&[("ref.py", solution)]);
    author.run("new lab --reference ref.py", "1950\n").success();
    let java = "import java.util.*; public class Tree { public static void main(String[] args) {
        System.out.println(new GregorianCalendar().get(Calendar.YEAR) - new Scanner(System.in).nextInt()); } }";
    assert_eq!(author.judged("Tree.java", java), verdicts("", ""));
}

#[test]
fn numbers_are_read_as_people_print_them() {
    let author =
        Author::with(&[("ref.py", "print(f\"Total: {int(input('Items: ')) * 12.35:.2f}\")")]);
    author.run("new lab --reference ref.py", "3\n").success();
    author.run("new lab", "400\n").success();
    let shown = |text: &str| {
        author.judged("a.py", &format!("n = int(input())\nc = n * 1235\nprint({text})"))
    };
    assert_eq!(shown("f'${c / 100:,.2f}'"), verdicts("", ""));
    assert_eq!(shown("f'{c / 100:.2f} EUR'.replace('.', ',')"), verdicts("", ""));
    assert_eq!(shown("c // 100, 'dollars and', c % 100, 'cents'"), verdicts("", "total"));
    assert_eq!(shown("f'{c / 100:.1f}'"), verdicts("", "total"));
    assert_eq!(shown("'thinking\\n' * 1500, f'{c / 100:.2f}'"), verdicts("", ""));
    assert_eq!(shown("f'7,{c / 100:.2f}'"), verdicts("", ""));
    assert_eq!(shown("'thanks'"), verdicts("", "total"));
    assert_eq!(shown("f'{c / 100 + 1:.2f}'"), verdicts("total", ""));
}

#[test]
fn a_solution_that_cannot_be_learned_is_refused_and_nothing_is_left() {
    let many_paths: String =
        (0..320).map(|n| format!("print('Line {} is', n * {n})\n", "x".repeat(n + 1))).collect();
    for (solution, why) in [
        ("print(1 // 0)", "crashed"),
        ("while True: print('more')", "flooded"),
        ("import os\nprint('Token', os.urandom(4).hex())", "varies by itself"),
        (&format!("n = 3\n{many_paths}"), "too many paths"),
        ("pass", "printed nothing"),
    ] {
        let author = Author::with(&[("ref.py", solution)]);
        author.run("new lab --reference ref.py", "").code(2).stderr(contains(why));
        assert!(!author.0.path().join("lab").exists());
    }
}

#[test]
fn validate_counts_the_mutants_of_a_learned_lab() {
    let author = Author::with(&[(
        "age.py",
        "age = int(input('Age? '))\nprint('adult' if age >= 18 else 'minor')\n",
    )]);
    author.run("new lab --reference age.py", "30\n").success();
    author.run("new lab", "7\n").success();
    author
        .run("validate lab", "")
        .success()
        .stdout(contains(" 0 missed"))
        .stdout(contains(" 0 caught").not());
}

#[test]
fn a_state_shown_once_more_and_a_draw_with_a_narrower_range_cost_nothing() {
    let solution = "import random\nleft = int(input('Pile: '))\nwhile left:\n    \
        left -= min(int(input('Take: ')), left)\n    if not left: print('You lose'); break\n    \
        print('Left:', left)\n    take = min(random.randint(1, 3), left)\n    left -= take\n    \
        print('I take', take)\n    print(f'Left: {left}' if left else 'You win')";
    let author = Author::with(&[("ref.py", solution)]);
    author.run("new lab --reference ref.py --draws 2/3", "14\n1\n3\n2\n").success();
    let shows_zero = solution
        .replace("    print(f'Left", "    if not left: print('Left:', 0)\n    print(f'Left");
    assert_eq!(author.judged("a.py", &shows_zero), verdicts("", ""));
    let narrower =
        solution.replace("min(random.randint(1, 3), left)", "random.randint(1, min(3, left))");
    assert_eq!(
        author
            .judged(
                "a.py",
                &narrower.replace(
                    "'I take', take",
                    "'I take', take, 'stick' if take == 1 else 'of them'"
                )
            )
            .0,
        ""
    );
}
