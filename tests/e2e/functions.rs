//! Labs of functions and classes: `new --call` and `new --driver`.

use assert_cmd::assert::Assert;
use predicates::str::contains;

use crate::authoring::{Author, verdicts};
use crate::sums::{json, stdout};
use crate::support::{labcheck, requirement};

fn record(author: &Author, solution: &str, calls: &[&str]) -> Assert {
    let mut command = labcheck();
    command.current_dir(author.0.path()).args(["new", "lab", "--reference", solution]);
    command.args(calls.iter().flat_map(|call| ["--call", call])).assert()
}

fn lab(name: &str, solution: &str, calls: &[&str]) -> Author {
    let author = Author::with(&[(name, solution)]);
    record(&author, name, calls).success();
    author.write(
        "lab/assignment.toml",
        &(author.read("lab/assignment.toml") + "\n[limits]\ncpu_seconds = 1\n"),
    );
    author
}

const PYTHON: &str = r#"RATE = 0.1
def tax(price):
    if price < 0:
        raise ValueError("negative")
    return price * RATE
def double_all(items):
    items[:] = [2 * item for item in items]
def max(items):
    return sorted(items)[-1]
def greet(name):
    print("Hello", name.upper())
class Account:
    def __init__(self, start):
        self.total = start
    def deposit(self, amount):
        self.total += amount
"#;

#[test]
fn python_functions_are_graded_one_by_one() {
    let calls = [
        "tax(3)",
        "tax(-1)",
        "double_all([1, 2])",
        "max([3, 9, 4])",
        "greet('bo')",
        "a = Account(5); a.deposit(2); a.total",
    ];
    let author = lab("solution.py", PYTHON, &calls);
    let changed = |from: &str, to: &str| author.judged("my-lab-1.py", &PYTHON.replace(from, to));
    let own_main = "while True:\n    try:\n        tax = tax(int(input('Price? ')))\n    except:\n        pass\nclass Account";
    assert_eq!(changed("class Account", own_main), verdicts("", ""));
    assert_eq!(
        changed("return price * RATE", "print('debug'); return price / 10"),
        verdicts("", "")
    );
    assert_eq!(changed("ValueError", "KeyError"), verdicts("tax", ""));
    assert_eq!(changed("items[:] =", "return"), verdicts("double_all", ""));
    assert_eq!(changed("def max(", "# max\ndef largest("), verdicts("max", ""));
    assert_eq!(changed("return sorted(items)", "items.sort(); return items"), verdicts("", "max"));
    assert_eq!(changed(".upper()", ""), verdicts("greet", ""));
    assert_eq!(changed("self.total += amount", "while True: pass"), verdicts("deposit", ""));
    assert_eq!(author.judged("empty.py", "pass\n").0, "tax double_all max greet deposit");

    author.write("printer.py", &PYTHON.replace("return price * RATE", "print(price * RATE)"));
    author.run("export student lab --out lab.zip", "").success();
    let report = json(&author.run("check lab.zip printer.py --format json", ""));
    let tax = requirement(&report, "tax");
    assert!(tax["message"].as_str().unwrap().starts_with("`tax(3)` returns None"), "{tax}");
    assert_eq!(tax["expected"], "returns 0.30000000000000004");
    let mutants = stdout(&author.run("validate lab --mutants 4", "").success()).to_owned();
    assert!(mutants.contains("4 mutants") && !mutants.contains(" 0 caught"), "{mutants}");
}

#[test]
fn a_lab_that_shows_nothing_is_refused() {
    let author =
        Author::with(&[("solution.py", PYTHON), ("half.c", "int half(int n) { return n / 2; }\n")]);
    record(&author, "solution.py", &[]).code(2).stderr(contains("--call"));
    record(&author, "half.c", &[]).code(2).stderr(contains("--call"));
    record(&author, "solution.py", &["Account(5)"])
        .code(2)
        .stderr(contains("any program would pass"));
    record(&author, "solution.py", &["Account(5).deposit(1)"])
        .code(2)
        .stderr(contains("changes nothing"));
    record(&author, "solution.py", &["taxes(5)"]).code(2).stderr(contains("no function or class"));
    record(&author, "solution.py", &["tax(1, 2)"]).code(2).stderr(contains("TypeError"));
    assert!(!author.0.path().join("lab").exists());
}

#[test]
fn calls_and_a_dialogue_share_a_lab_in_free_wording() {
    const SOLUTION: &str = "def middle(items):
    items.sort()
    return items[len(items) // 2] if items else None
print('Middle', middle([10, 500, 3 * int(input('Number: '))]))\n";
    let author = Author::with(&[("solution.py", SOLUTION)]);
    author.run("new lab --reference solution.py", "41\n").success();
    record(&author, "solution.py", &["middle([])", "middle([3, 1, 2])"]).success();
    let changed = |from: &str, to: &str| author.judged("a.py", &SOLUTION.replace(from, to));
    assert_eq!(changed("'Middle'", "'The median is'"), verdicts("", ""));
    assert_eq!(changed("else None", "else 0"), verdicts("middle-2", ""));
    assert_eq!(changed("items.sort()", "items = sorted(items)"), verdicts("", "middle-2"));
}

#[test]
fn c_functions_are_graded_one_by_one() {
    const C: &str = "double half(int n) { return n / 2.0; }
void fill(int *cells, int n) { while (n--) cells[n] = n; }
void shout(char *text) { *text -= 32; }\n";
    let author = lab(
        "solution.c",
        C,
        &["half(3)", "int a[3] = {9, 9, 9}; fill(a, 3);", "char s[] = \"ab\"; shout(s)"],
    );
    let own_main = C.replace("double half", "float half")
        + "#include <stdio.h>\nint main(void) { return getchar(); }\n";
    assert_eq!(author.judged("a.c", &own_main), verdicts("", ""));
    assert_eq!(
        author.judged("a.c", &C.replace("2.0", "2").replace("shout", "yell")),
        verdicts("half shout", "")
    );
    assert_eq!(
        author.judged("a.c", &C.replace("n--) cells[n] = n", "n) cells[0] = n")),
        verdicts("fill", "")
    );
}

#[test]
fn cpp_functions_are_graded_one_by_one() {
    const CPP: &str = r#"#include <stdexcept>
#include <vector>
double mean(const std::vector<int> &all) {
    if (all.empty()) throw std::invalid_argument("empty");
    double sum = 0;
    for (int one : all) sum += one;
    return sum / all.size();
}
void trade(int &a, int &b) { int kept = a; a = b; b = kept; }
int twice(int n) { return 2 * n; }
"#;
    let author = lab(
        "solution.cpp",
        CPP,
        &["mean({1, 2, 4})", "mean({})", "int a = 1, b = 2; trade(a, b)", "twice(4)"],
    );
    let own_main = CPP.to_owned() + "#include <iostream>\nint main() { int n; std::cin >> n; }\n";
    assert_eq!(author.judged("a.cpp", &own_main), verdicts("", ""));
    let faulty = CPP
        .replace("int &a, int &b", "int *a, int *b")
        .replace("int kept", "int *kept")
        .replace("return 2 * n", "for (;;) {}");
    assert_eq!(author.judged("a.cpp", &faulty), verdicts("trade twice", ""));
    assert_eq!(author.judged("a.cpp", &CPP.replace("mean", "average")), verdicts("mean", ""));
}

#[test]
fn java_methods_are_graded_one_by_one() {
    const JAVA: &str = r#"public class Tools {
    static double mean(int[] all) { return (all[0] + all[1]) / 2.0; }
    static void clear(int[] all) { all[0] = 0; }
    static String flip(String text) { return new StringBuilder(text).reverse().toString(); }
}"#;
    let author = lab(
        "Tools.java",
        JAVA,
        &["Tools.mean(new int[] {1, 2})", "clear(new int[] {1, 2})", "flip(\"ab\")"],
    );
    let own_main = "package week3; public class Main { public static void main(String[] args) { new java.util.Scanner(System.in).next(); } private";
    assert_eq!(
        author.judged("Main.java", &JAVA.replace("public class Tools {", own_main)),
        verdicts("", "")
    );
    let faulty = JAVA.replace("flip", "flop").replace("all[0] = 0;", "while (true) {}");
    assert_eq!(author.judged("Main.java", &faulty), verdicts("clear flip", ""));
}

/// `class` adds with `+=`. Each student's file has a main program of its own too.
fn under_a_driver(files: [(&str, &str); 2], own_main: &str, more: &str) {
    let [(name, class), (driver, _)] = files;
    let author = Author::with(&files);
    author.write(
        "counter.h",
        "class Counter { int total = 0; public: void add(int n); int get() { return total; } };\n",
    );
    author
        .run(&format!("new lab --reference {name} --driver {driver}{more}"), "")
        .success()
        .stdout(contains("Total 7"));
    author.run("export student lab --out bundle", "").success();
    std::fs::remove_dir_all(author.0.path().join("lab")).unwrap();
    std::fs::rename(author.0.path().join("bundle"), author.0.path().join("lab")).unwrap();
    let sent = format!("sent-{name}");
    assert_eq!(author.judged(&sent, &format!("{class}{own_main}")), verdicts("", ""));
    assert_eq!(author.judged(&sent, &class.replace("+=", "=")), verdicts("transcript", ""));
}

#[test]
fn a_java_class_runs_under_a_driver() {
    let class = "public class Counter { private int total; void add(int n) { total += n; } int get() { return total; } }\n";
    let driver = r#"public class Main { public static void main(String[] args) {
        Counter counter = new Counter(); counter.add(3); counter.add(4); System.out.println("Total " + counter.get()); } }"#;
    under_a_driver(
        [("Counter.java", class), ("Main.java", driver)],
        "class Main { public static void main(String[] args) {} }",
        "",
    );
}

#[test]
fn a_cpp_class_runs_under_a_driver_with_a_header_provided() {
    let class = "#include \"counter.h\"\nvoid Counter::add(int n) { total += n; }\n";
    let driver = "#include <iostream>\n#include \"counter.h\"
        int main() { Counter counter; counter.add(3); counter.add(4); std::cout << \"Total \" << counter.get(); }\n";
    under_a_driver(
        [("counter.cpp", class), ("main.cpp", driver)],
        "int main() {}\n",
        " --provide counter.h",
    );
}

#[test]
fn a_python_module_runs_under_a_driver_whatever_it_is_called() {
    let class = "class Counter:\n    total = 0\n    def add(self, n):\n        self.total += n\n";
    let driver =
        "from counter import Counter\nc = Counter()\nc.add(3)\nc.add(4)\nprint('Total', c.total)\n";
    under_a_driver(
        [("counter.py", class), ("drive.py", driver)],
        "print('Total', int(input()))\n",
        "",
    );
}
