//! What is typed, in its encodings, and the end of it.

use super::*;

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
