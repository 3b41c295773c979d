//! The kinds of lab and of submission that are not a plain dialogue.

use predicates::str::contains;

use crate::authoring::{Author, verdicts};
use crate::sums::{json, stdout};
use crate::support::{requirement, with_status, write};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grade {
    Right,
    Asked,
    Wrong,
}
use Grade::{Asked, Right, Wrong};

/// The first file is the solution, and a `.txt` beside it is the case's. The rest are sent, in `student/`.
/// `grades` are in fixed wording, and then in free wording where that reads the output in its own way.
fn kind(typed: &str, files: &[(&str, &str)], grades: &[Grade]) {
    for (wording, expected) in ["fixed", "free"].iter().zip(grades) {
        let author = Author::with(files);
        let given = files.iter().filter(|(name, _)| name.ends_with(".txt") && !name.contains('/'));
        let given: String = given.map(|(name, _)| format!(" --input-file {name}")).collect();
        author
            .run(&format!("new lab --reference {} --wording {wording}{given}", files[0].0), typed)
            .success();
        let report = json(&author.run("check lab student --format json", ""));
        let has = |status| !with_status(&report, status).is_empty();
        let grade = if has("fail") {
            Wrong
        } else if has("review") {
            Asked
        } else {
            Right
        };
        assert_eq!(grade, *expected, "{wording}: {report:#}");
    }
}

/// A lab in fixed wording, with one case for each of `typed`.
fn fixed(name: &str, solution: &str, typed: &[&str]) -> Author {
    let author = Author::with(&[(name, solution)]);
    for typed in typed {
        author.run(&format!("new lab --reference {name} --wording fixed"), typed).success();
    }
    author
}

fn amend(author: &Author, from: &str, to: &str) {
    author.write("lab/assignment.toml", &author.read("lab/assignment.toml").replacen(from, to, 1));
}

fn add_requirement(author: &Author, id: &str, lines: &str) {
    amend(
        author,
        "[[case]]",
        &format!("[[requirement]]\nid = '{id}'\nrule = ''\npoints = 1\n{lines}\n[[case]]"),
    );
}

#[test]
fn big_integers() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("n: "))
f = 1
for i in range(2, n + 1):
    f *= i
print("Factorial", int(f))
"#,
        ),
        (
            "student/lab.py",
            r#"n = int(input("n: "))
f = 1.0
for i in range(2, n + 1):
    f *= i
print("Factorial", int(f))
"#,
        ),
    ];
    kind("23\n", &files, &[Wrong, Wrong]);
}

#[test]
fn bom_in_typed_input() {
    let files = [
        (
            "ref.cpp",
            r#"#include <iostream>
int main() { int a = 0, b = 0; std::cin >> a >> b; std::cout << "Total " << a + b << "\n"; }
"#,
        ),
        (
            "student/lab.py",
            r#"print("Total", int(input()) + int(input()))
"#,
        ),
    ];
    kind("\u{feff}4\r\n5\r\n", &files, &[Right]);
}

#[test]
fn comma_lists() {
    let files = [
        (
            "ref.py",
            r#"v = sorted(int(x) for x in input("Values: ").split())
print("Sorted:", ", ".join(map(str, v)))
"#,
        ),
        (
            "student/lab.py",
            r#"v = sorted(int(x) for x in input("Values: ").split())
print("Sorted:", ",".join(map(str, v)))
"#,
        ),
    ];
    kind("300 5 120\n", &files, &[Right, Right]);
}

#[test]
fn composed_accents() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Cups: "))
print("caf\u00e9", n * 3)
"#,
        ),
        (
            "student/lab.py",
            r#"n = int(input("Cups: "))
print("cafe\u0301", n * 3)
"#,
        ),
    ];
    kind("2\n", &files, &[Right]);
}

#[test]
fn debug_on_stderr() {
    let files = [
        (
            "ref.py",
            r#"crates = int(input("Crates: "))
print("Bottles:", crates * 12)
"#,
        ),
        (
            "student/lab.cpp",
            r#"#include <iostream>

int main() {
    int crates;
    std::cout << "Crates: ";
    std::cin >> crates;
    std::cerr << "[read " << crates << "] ";
    std::cout << "Bottles: " << crates * 12 << "\n";
}
"#,
        ),
    ];
    kind("7\n", &files, &[Right, Right]);
}

#[test]
fn drawing_spaces() {
    let files = [
        (
            "ref.py",
            r#"h = int(input("Height: "))
for i in range(1, h + 1):
    print(" " * (h - i) + "*" * (2 * i - 1))
"#,
        ),
        (
            "student/lab.py",
            r#"h = int(input("Height: "))
for i in range(1, h + 1):
    print("*" * (2 * i - 1))
"#,
        ),
    ];
    kind("4\n", &files, &[Wrong, Wrong]);
}

#[test]
fn end_of_input() {
    let files = [
        (
            "ref.py",
            r#"import sys
print("Total", sum(int(line) for line in sys.stdin))
"#,
        ),
        (
            "student/lab.py",
            r#"import sys
print("Total", sum(int(line) for line in sys.stdin))
"#,
        ),
    ];
    kind("4\n5\n", &files, &[Right, Right]);
}

#[test]
fn extra_answer_lines() {
    let files = [
        (
            "ref.py",
            r#"words = input("Words: ").split()
print("Long words:")
for w in words:
    if len(w) > 4:
        print(w)
"#,
        ),
        (
            "student/lab.py",
            r#"words = input("Words: ").split()
print("Long words:")
for w in words:
    if len(w) > 0:
        print(w)
"#,
        ),
    ];
    kind("walnut fig cherry yam\n", &files, &[Wrong, Asked]);
}

#[test]
fn file_name_case() {
    let files = [
        (
            "ref.py",
            r#"with open("Rainfall.txt") as file:
    print("Total", sum(int(line) for line in file))
"#,
        ),
        (
            "Rainfall.txt",
            r"12
30
8
",
        ),
        (
            "student/lab.py",
            r#"with open("rainfall.txt") as file:
    print("Total", sum(int(line) for line in file))
"#,
        ),
    ];
    kind("", &files, &[Right]);
}

#[test]
fn files_beside_script() {
    let files = [
        (
            "ref.py",
            r#"print("Total", sum(int(l) for l in open("sales.txt")))
"#,
        ),
        (
            "sales.txt",
            r"4
5
",
        ),
        (
            "student/lab.py",
            r#"import os
here = os.path.dirname(os.path.abspath(__file__))
print("Total", sum(int(l) for l in open(os.path.join(here, "sales.txt"))))
"#,
        ),
    ];
    kind("", &files, &[Right]);
}

#[test]
fn include_extensions() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
        (
            "student/main.cpp",
            r#"#include <iostream>
#include "twice.h"
int main() { int n; std::cout << "Number: "; std::cin >> n; std::cout << "Double is " << twice(n) << "\n"; }
"#,
        ),
        (
            "student/twice.h",
            r#"template <class T> T twice(T n);
#include "twice.tpp"
"#,
        ),
        ("student/twice.tpp", "template <class T> T twice(T n) { return 2 * n; }\n"),
    ];
    kind("21\n", &files, &[Right]);
}

#[test]
fn leading_zeros() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Value: "))
print("Eight bits:", format(n, "08b"))
"#,
        ),
        (
            "student/lab.py",
            r#"n = int(input("Value: "))
print("Eight bits:", format(n, "b"))
"#,
        ),
    ];
    kind("37\n", &files, &[Wrong, Asked]);
}

#[test]
fn meaningful_symbols() {
    let files = [
        (
            "ref.py",
            r#"s = int(input("Score: "))
print("Your grade is", "B+" if s >= 87 else "B-")
"#,
        ),
        (
            "student/lab.py",
            r#"s = int(input("Score: "))
print("Your grade is", "B+" if s < 87 else "B-")
"#,
        ),
    ];
    kind("88\n", &files, &[Wrong, Asked]);
}

#[test]
fn named_locale() {
    let files = [
        (
            "ref.py",
            r#"p = float(input("Price: "))
print(f"Total ${p * 2:,.2f}")
"#,
        ),
        (
            "student/lab.py",
            r#"import locale
locale.setlocale(locale.LC_ALL, "")
p = float(input("Price: "))
print("Total", locale.currency(p * 2, grouping=True))
"#,
        ),
    ];
    kind("617.25\n", &files, &[Right]);
}

#[test]
fn own_data_files() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
        ("student/banner.txt", "Welcome!\n"),
        (
            "student/main.py",
            r#"print(open("banner.txt").read())
n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
    ];
    kind("21\n", &files, &[Right]);
}

#[test]
fn python_env_folder() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
        (
            "student/env/Scripts/activate_this.py",
            r#"import site
site.addsitedir("Lib")
# Much longer than the program itself is, as such a script always is.
"#,
        ),
        (
            "student/env/pyvenv.cfg",
            r"home = C:\Python311
",
        ),
        (
            "student/main.py",
            r#"n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
    ];
    kind("21\n", &files, &[Right]);
}

#[test]
fn python_test_file() {
    let files = [
        (
            "ref.py",
            r#"n = int(input("Number: "))
print("Double is", 2 * n)
"#,
        ),
        (
            "student/double.py",
            r#"def twice(n):
    return 2 * n

if __name__ == "__main__":
    print("Double is", twice(int(input("Number: "))))
"#,
        ),
        (
            "student/tests.py",
            r#"import unittest
from double import twice

class Twice(unittest.TestCase):
    def test_two(self):
        self.assertEqual(twice(2), 4)

if __name__ == "__main__":
    unittest.main()
"#,
        ),
    ];
    kind("21\n", &files, &[Right]);
}

#[test]
fn rounding_ties() {
    let files = [
        (
            "ref.py",
            r#"b = float(input("Bill: "))
print(f"Share {b / 8:.2f}")
"#,
        ),
        (
            "student/Share.java",
            r#"public class Share {
  public static void main(String[] a) {
    System.out.print("Bill: ");
    System.out.printf("Share %.2f%n", new java.util.Scanner(System.in).nextDouble() / 8);
  }
}
"#,
        ),
    ];
    kind("33\n", &files, &[Right, Right]);
}

#[test]
fn signed_infinity() {
    let files = [
        (
            "ref.py",
            r#"import math

x = float(input("x: "))
print("log x is", math.log(x) if x > 0 else -math.inf)
"#,
        ),
        (
            "student/lab.py",
            r#"import math

x = float(input("x: "))
print("log x is", math.log(x) if x > 0 else math.inf)
"#,
        ),
    ];
    kind("0\n", &files, &[Wrong, Asked]);
}

#[test]
fn windows_input_flush() {
    let files = [
        (
            "ref.py",
            r#"a = int(input("Age: "))
n = input("Name: ")
print(n, "is", a)
"#,
        ),
        (
            "student/lab.c",
            r#"#include <stdio.h>
int main(void) {
    int a; char n[50];
    printf("Age: "); scanf("%d", &a);
    fflush(stdin);
    printf("Name: "); gets(n);
    printf("%s is %d\n", n, a);
}
"#,
        ),
    ];
    kind("19\nTova Brill\n", &files, &[Right]);
}

#[test]
fn other_code_pages() {
    let author = fixed("ref.py", "print('Ответ', 2 * int(input()))\n", &["21\n"]);
    write(
        author.0.path(),
        "lab.py",
        b"# -*- coding: cp1251 -*-\nprint('\xce\xf2\xe2\xe5\xf2', 2 * int(input()))\n",
    );
    author.run("check lab lab.py", "").success().stdout(contains("20 of 20"));
}

#[test]
fn a_filter_may_print_as_it_reads_or_afterwards() {
    const AFTERWARDS: &str = "import sys\nprint(sys.stdin.read().upper(), end='')\n";
    const AS_IT_READS: &str =
        "import sys\nfor line in sys.stdin:\n    print(line.upper(), end='')\n";
    for (wording, solution, other) in [
        ("fixed", AFTERWARDS, AS_IT_READS),
        ("free", AFTERWARDS, AS_IT_READS),
        ("free", AS_IT_READS, AFTERWARDS),
    ] {
        let author = Author::with(&[("ref.py", solution)]);
        author
            .run(&format!("new lab --reference ref.py --wording {wording}"), "red fox\nblue hen\n")
            .success();
        assert_eq!(author.judged("a.py", other), verdicts("", ""), "{wording}");
        assert_ne!(
            author.judged("a.py", &other.replace(".upper()", "")),
            verdicts("", ""),
            "{wording}"
        );
    }
}

#[test]
fn the_input_may_end_without_a_newline_in_every_language() {
    let author = fixed(
        "ref.py",
        "import sys\nprint(len(sys.stdin.read()), 'bytes')\n",
        &["ab\ncd\n", "ab\ncd"],
    );
    assert!(author.read("lab/snapshots/case-2.txt").contains("5 bytes"));
    let c = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; printf(\"%d bytes\", n); }\n";
    let java = "class A { public static void main(String[] a) throws Exception { System.out.println(System.in.readAllBytes().length + \" bytes\"); } }";
    assert_eq!(author.judged("a.c", c), verdicts("", ""));
    assert_eq!(author.judged("A.java", java), verdicts("", ""));
    assert_eq!(author.judged("a.c", &c.replace("!= EOF", "!= 0")).0, "finishes");

    author.write("two.c", "#include <stdio.h>\nint main(void) { int a = 0, b = 0; scanf(\"%d %d\", &a, &b); printf(\"%d\", a + b); }\n");
    author.run("new short --reference two.c", "4\n").code(2).stderr(contains("still wanted more"));
}

#[test]
fn stored_tests_become_cases_and_a_disagreement_is_told() {
    let author = Author::with(&[
        ("ref.py", "print(2 * int(input()))\n"),
        ("tests/small.in", "2\n"),
        ("tests/small.out", "4\r\n"),
        ("tests/test 2.in", "5"),
        ("tests/test 2.out", "11\n"),
    ]);
    let told = stdout(
        &author.run("new lab --reference ref.py --wording fixed --tests tests", "").success(),
    )
    .to_owned();
    assert!(
        told.contains("disagrees with test 2.out at line 1: it prints `10`, and the file has `11`"),
        "{told}"
    );
    assert!(!told.contains("small.out"), "{told}");
    assert_eq!(author.judged("a.py", "print(int(input()) + 2)\n"), verdicts("transcript", ""));
    author.run("new lab --tests lab", "").code(2).stderr(contains("no file NAME.in"));
}

#[test]
fn a_written_file_is_judged_and_shown_and_cannot_be_brought() {
    let solution =
        "import tools\nopen('out.txt', 'w').write(f'Total {tools.total(open(\"in.txt\"))}')\n";
    for wording in ["fixed", "free"] {
        let tools = "def total(lines):\n    return sum(map(int, lines))\n";
        let author =
            Author::with(&[("ref.py", solution), ("tools.py", tools), ("in.txt", "40\n85\n")]);
        let files = "--provide tools.py --input-file in.txt --output-file out.txt";
        author
            .run(&format!("new lab --reference ref.py --wording {wording} {files}"), "")
            .success();
        author
            .run("show lab", "")
            .stdout(contains("it is given the file in.txt"))
            .stdout(contains("Total 125"));
        assert_eq!(
            author.judged("a.py", &solution.replace("out.txt", "Out.txt")),
            verdicts("", "")
        );
        assert_ne!(
            author.judged("a.py", &solution.replace("{tools", "{1 + tools")).0,
            "",
            "{wording}"
        );
        author.run("check lab a.py", "").stdout(contains("Wrote")).stdout(contains("Total 126"));
        author.write("sent/out.txt", "Total 125");
        author.write("sent/a.py", "name = 'out.txt'\n");
        assert_ne!(
            json(&author.run("check lab sent --format json", ""))["score"],
            json(&author.run("check lab ref.py --format json", ""))["score"]
        );
    }
}

#[test]
fn a_wrong_value_comes_before_a_slip_and_a_slip_costs_little() {
    const SOLUTION: &str =
        "n = int(input('Number: '))\nprint('Double', 2 * n)\nprint('Square', n * n)\n";
    let author = fixed("ref.py", SOLUTION, &["7\n", "9\n"]);
    let transcript = |source: String| {
        author.write("a.py", &source);
        requirement(&json(&author.run("check lab a.py --format json", "")), "transcript").clone()
    };
    assert_eq!(transcript(SOLUTION.replace("Number", "Enter it"))["points"], 14.0);
    assert_eq!(transcript(SOLUTION.replace("Square", "Sqaure"))["points"], 14.0);
    let both = transcript(
        SOLUTION.replace("Number", "Numbr").replace("Double", "Duble").replace("n * n", "n + n"),
    );
    assert_eq!(both["message"], "`14` stands where `49` was expected.");
    assert_eq!(transcript(SOLUTION.replace("n * n", "n + n"))["points"], 6.0);
    assert_eq!(transcript("input('Number: ')\n".to_owned())["points"], 0.0);
}

#[test]
fn the_manifest_says_what_else_counts() {
    const SOLUTION: &str = "import sys\nprint('Mass 2000.50')\nprint('Done')\nsys.exit(3)\n";
    let author = fixed("ref.py", SOLUTION, &[""]);
    amend(&author, "partial_credit = true", "any_order = true");
    add_requirement(
        &author,
        "form",
        "check = 'transcript'\nany_order = true\nstrict = ['case', 'zeros', 'signs', 'layout']",
    );
    add_requirement(&author, "near", "check = 'numbers'\nrelative_tolerance = 0.01");
    add_requirement(&author, "code", "check = 'exit-code'");
    let failed = |from, to| author.judged("a.py", &SOLUTION.replace(from, to)).0;
    assert_eq!(
        failed("print('Mass 2000.50')\nprint('Done')", "print('Done')\nprint('Mass 2000.50')"),
        ""
    );
    for (from, to) in [("Done", "DONE"), (".50", ".5"), ("Mass ", "Mass = "), ("Done", "  Done")] {
        assert_eq!(failed(from, to), "form", "{to}");
    }
    assert_eq!(failed("2000.50", "2010"), "transcript form");
    assert_eq!(failed("2000.50", "2100"), "transcript form near");
    assert_eq!(failed("exit(3)", "exit()"), "code");
    let c = "#include <stdio.h>\nint main(void) { puts(\"Mass 2000.50\\nDone\"); return 3; }\n";
    let java = "class A { public static void main(String[] a) { System.out.println(\"Mass 2000.50\\nDone\"); System.exit(3); } }";
    assert_eq!([author.judged("a.c", c).0, author.judged("A.java", java).0], ["", ""]);
}

#[test]
fn the_course_chooses_its_flags_and_standard() {
    const C: &str =
        "#include <stdio.h>\nint main(void) { int n = 4; printf(\"%d\", n); return 0; }\n";
    let author = fixed("ref.c", C, &[""]);
    add_requirement(&author, "clean", "check = 'no-warnings'");
    amend(
        &author,
        "[reference]",
        "[build]\nstandard = 'c89'\nflags = ['-Wall', '-DFOUR=4']\n[reference]",
    );
    assert_eq!(author.judged("a.c", &C.replace('4', "FOUR")), verdicts("", ""));
    assert_eq!(author.judged("a.c", &C.replace("int n", "int unused, n")), verdicts("clean", ""));
    assert_eq!(
        author.judged("a.c", &C.replace("printf", "for (int i = 0; i < 1; i++) printf")).0,
        "builds"
    );
    let java = "class A { public static void main(String[] a) { new java.util.ArrayList().add(1); System.out.print(4); } }";
    assert_eq!(author.judged("A.java", java), verdicts("clean", ""));
    amend(&author, "'-Wall'", "'-o/tmp/x'");
    author.run("check lab a.c", "").code(2).stderr(contains("cannot be passed to the compiler"));
}
