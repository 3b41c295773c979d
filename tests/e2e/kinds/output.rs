//! What carries meaning in the output, and what does not.

use super::*;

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
