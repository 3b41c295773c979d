//! The self-check page as a student works in it, in a real browser.

use predicates::str::contains;

use crate::browser::Browser;
use crate::server::Server;
use crate::sums::{self, Sums, assert_has};

const ENTER: &str = "\u{e007}";
const NONE_LOST: &str = "8 of 10 points so far: none lost, 2 still open.";
const PASSED: &str = "#requirement-total[data-status=pass]";

const PRICES: &str = r#"
version = 1
id = "prices"
title = "The dearest price"
languages = ["python"]
reference = { source = "solution.py" }
requirement = [
    { id = "finishes", rule = "It ends by itself.", points = 1, check = "finishes" },
    { id = "total", rule = "It prints the highest price.", points = 3, check = "numbers" },
]
case = [{ name = "three", files = { "prices.txt" = "12 870 45" } }]
"#;

/// A second assignment, whose case has a file, in `prices/`.
fn add_prices(sums: &Sums) {
    sums.write("prices/assignment.toml", PRICES);
    sums.write("prices/solution.py", "print(max(map(int, open('prices.txt').read().split())))\n");
    sums.labcheck(&["snapshot", "prices", "--accept"]).assert().success();
}

/// A long program, whose long line 48 lacks its semicolon.
fn with_a_slip() -> String {
    let slip = r#"printf("The total of the two numbers that you typed is %d\n", a + b)"#;
    "// A remark.\n".repeat(40) + &sums::program(slip) + &"// Another.\n".repeat(40)
}

#[test]
fn on_a_phone_a_compile_error_leads_to_its_line_and_is_mended_there() {
    let Some(browser) = Browser::start() else { return };
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &[]);
    browser.become_a_phone();
    browser.open(&server.url("/"));
    assert_has(&browser.text("#handout"), &["It prints the total.", "First: 3", "Total: 7"]);

    browser.click("#text");
    browser.paste(&with_a_slip());
    browser.click("#check");
    assert_has(&browser.text("#finding-builds"), &["expected", "Go to line 48 of main.cpp"]);
    assert!(browser.shows("#finding-builds mark") && browser.fits());

    assert!(!browser.shows("#source-0-48"));
    browser.click("#finding-builds a");
    assert!(browser.shows("#source-0-48.marked") && browser.shows("#reminder"));
    browser.press(";");
    browser.click("#check");
    browser.find(PASSED);
    assert_eq!(browser.text("#score"), NONE_LOST);
    assert!(browser.shows("#score") && browser.fits());

    let mended = with_a_slip().replace("a + b)", "a + b);");
    assert_eq!(browser.value("#text"), mended);
    browser.open(&server.url("/check/sums"));
    assert_eq!(browser.value("#text"), mended, "it outlasts a reload");
    browser.evaluate("window.confirm = () => true");
    browser.click("#start-over");
    browser.find("#text:placeholder-shown");
}

#[test]
fn without_scripts_the_code_comes_back_to_be_mended_and_a_refusal_says_what_to_choose() {
    let Some(browser) = Browser::start_without_javascript() else { return };
    let sums = Sums::new();
    let server = Server::start(sums.folder(), &["--code", "falcon", "--upload-mb", "1"]);
    let upload = |name: &str, content: String| {
        browser.send_keys("#file", sums.write(name, content).to_str().unwrap());
        browser.send_keys("#check", ENTER);
    };
    browser.become_a_phone();
    browser.open(&server.url("/"));
    browser.send_keys("#code", "Falco");
    upload("my sum.cpp", with_a_slip());
    assert_has(&browser.text("#problem"), &["course code", "not kept my sum.cpp: choose"]);

    browser.send_keys("#code", "n ");
    upload("my sum.cpp", with_a_slip());
    browser.send_keys("#finding-builds a", ENTER);
    assert!(browser.shows("#source-0-48") && browser.fits());
    assert_eq!(browser.text("#waiting"), "", "the queue gives way to the report");

    upload("huge.zip", " ".repeat(12 << 20));
    assert_has(&browser.text("#problem"), &["over the limit of 1 MB", "not kept huge.zip"]);
    assert_eq!(browser.value("#text"), with_a_slip());

    upload("wrong.cpp", sums::wrong());
    assert_has(&browser.text("#finding-total"), &["The total is not 7.", "«3» «4»", "Total: 12"]);
    // At the end of the text, since that is where a driver types.
    let (left, backspace) = ("\u{e012}", "\u{e003}");
    browser.send_keys("#text", &format!("{}{backspace}+", left.repeat(" b);\n}\n".len())));
    browser.send_keys("#check", ENTER);
    browser.find(PASSED);
    assert_eq!(browser.value("#text"), sums::correct());
}

#[test]
fn of_a_dropped_folder_only_source_and_data_are_sent_and_a_crash_leads_into_its_file() {
    let Some(browser) = Browser::start() else { return };
    let sums = Sums::new();
    add_prices(&sums);
    let prices = sums.root().join("prices");
    let flags = [prices.to_str().unwrap(), "--code", "falcon", "--upload-mb", "1"];
    let server = Server::start(sums.folder(), &flags);
    sums.write(
        "lab/main.py",
        "from tools import read\nprint(open('label.csv').read(), max(read.all()))\n",
    );
    sums.write(
        "lab/tools/read.py",
        "def all():\n    ap(int, [])\n    return map(int, open('prices.txt').read().split())\n",
    );
    sums.write("lab/label.csv", "Dearest:");
    sums.write("lab/demo.mp4", vec![0; 2 << 20]);
    for unwanted in ["diary.md", ".git/hook.py", "env/pyvenv.cfg", "env/lib/tool.py"] {
        sums.write(&format!("lab/{unwanted}"), "private");
    }
    browser.open(&server.url("/"));
    browser.click("option[value=prices]");
    browser.find("#sample");
    assert_has(&browser.text("#handout"), &["prices.txt", "12 870 45", "870"]);

    browser.send_keys("#code", "falco");
    browser.drop_on_page(&sums.root().join("lab"));
    assert_eq!(
        browser.text("#problem"),
        "The course code is missing or wrong. Your instructor has it."
    );
    let sent = browser.text("#chosen");
    let mut sent: Vec<_> = sent.trim_start_matches("To be checked: ").split(", ").collect();
    sent.sort();
    assert_eq!(sent, ["label.csv", "main.py", "tools/read.py"]);

    browser.send_keys("#code", &format!("n{ENTER}"));
    assert_eq!(browser.text("#finding-finishes .problem a"), "line 2 of read.py");
    browser.click("#finding-finishes .problem a");
    assert!(browser.shows("#source-1-2.marked"));
    browser.press("m");
    browser.click("#check");
    browser.find(PASSED);
    assert_eq!(browser.text("#score"), "4 of 4 points.");
}

#[test]
fn an_open_page_outlasts_a_restart_and_asks_for_a_new_code() {
    let Some(browser) = Browser::start() else { return };
    let sums = Sums::new();
    add_prices(&sums);
    let start = |address: &str, code| {
        Server::start_at(address, sums.root().join("prices"), &["--code", code])
    };
    let server = start("127.0.0.1:0", "falcon");
    let address = server.address.clone();
    browser.open(&server.url("/"));
    browser.send_keys("#code", "falcon");
    browser.send_keys("#text", "print(87)#");
    browser.click("#check");
    browser.find("#finding-total");

    drop(server);
    browser.send_keys("#text", &format!("{}0)", "\u{e003}".repeat(2)));
    browser.click("#check");
    assert_has(&browser.text("#problem"), &["did not answer", "still here"]);

    let server = start(&address, "falcon");
    browser.click("#check");
    browser.find(PASSED);

    drop(server);
    let _server = start(&address, "heron");
    browser.click("#check");
    assert_has(&browser.text("#problem"), &["course code"]);
    assert_eq!((&*browser.value("#code"), &*browser.value("#text")), ("", "print(870)"));
}

#[test]
fn a_wrong_table_can_be_read_on_a_phone_and_stands_beside_the_references_on_a_laptop() {
    let Some(browser) = Browser::start() else { return };
    let sums = Sums::new();
    let rules = r#"function judge_runs() lab.fail("total", {
      message = "A row is wrong.", run = lab.run{case = lab.cases[1]}, turn = 3, at = 10008 * 9,
      expected = "Code   Guess  #right  #right in wrong spot   Sum\n1234   0011     0     1     1",
      appeared = "Secret     Attempt     Correct     Misplaced     Total\n1234\t0011\t0\t2\t2",
    }) end"#;
    sums.write("sums/rules.lua", rules);
    let long = sums::program(r#"for (a = 0; a < 10020; a++) puts("1234 0 2");"#);
    let page = sums.check(long, &["--format", "html"]);
    browser.open_file(&sums.write("report.html", sums::stdout(&page)));
    let boxes = |selector: &str, test: &str| {
        let all = format!("[...document.querySelectorAll('{selector}')]");
        browser.evaluate(&format!("const all = {all}; return all.length > 1 && {test}")) == true
    };
    let row = ".pair:last-child > div";
    assert!(boxes(row, "all[0].offsetTop == all[1].offsetTop"));

    browser.become_a_phone();
    assert!(boxes(row, "all[0].offsetTop < all[1].offsetTop") && browser.fits());
    assert_has(&browser.text(".pair.heading"), &["#right in wrong spot", "Misplaced"]);
    assert_eq!(browser.text(".pair > :last-child mark"), "2");
    let is_whole = "all.every(it => it.scrollWidth <= it.clientWidth)";
    assert!(boxes(".pairs, .pair span, .finding .n", is_whole));
}

#[test]
fn a_bundle_shows_its_files_and_a_recorded_run_in_place_of_the_solution() {
    let sums = Sums::new();
    add_prices(&sums);
    sums.labcheck(&["export", "student", "prices", "--out", "prices.zip"]).assert().success();
    for command in ["show", "reference"] {
        let shown = sums.labcheck(&[command, "prices.zip"]).assert().success();
        shown.stdout(contains("│ 870\n")).stdout(contains("prices.txt)\n  │ 12 870 45"));
    }
}
