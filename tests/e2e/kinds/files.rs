//! The files that come with a program, and those that it writes.

use super::*;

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
