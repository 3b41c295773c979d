//! What an author can ask for beyond the usual comparison.

use super::*;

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
