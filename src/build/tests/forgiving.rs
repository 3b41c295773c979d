use super::*;

fn build(files: &[(&str, &str)]) -> Build {
    build_in(&toolchains(), files, &Limits::default())
}

fn assert_runs(files: &[(&str, &str)], notes: &[&str], screen: &str) {
    let build = build(files);
    let noted = build.notes.clone();
    assert_eq!(Tested::from(build).screen(&draws("1/2"), &["x 7"]), screen);
    assert_eq!(noted.len(), notes.len(), "{noted:?}");
    assert!(notes.iter().all(|words| noted.iter().any(|note| note.contains(words))), "{noted:?}");
}

fn refusal(files: &[(&str, &str)]) -> (&'static str, String) {
    match build(files).outcome {
        Outcome::Built(_) => panic!("it built: {files:?}"),
        Outcome::Failed(why) => ("failed", why),
        Outcome::Doubtful(why) => ("doubtful", why),
    }
}

#[test]
fn what_visual_studio_forgave_is_forgiven_with_a_note() {
    let text = r#"#include "stdafx.h"
        #include <iostream>
        #include <Windows.h>
        using namespace std;
        int count;
        int random() { return rand() / (double)(RAND_MAX + 1) * 2; }
        void main() {
            char letter, name[9];
            scanf_s(" %c %d", &letter, 1, &count);
            strcpy_s(name, "LEE");
            Sleep(60000);
            cout << letter << setw(2) << count << _stricmp(name, "lee") << random();
            return;
        }"#;
    let notes =
        ["stdafx.h", "Windows.h", "RAND_MAX", "void main", "`random`", "scanf_s", "<iomanip>"];
    assert_runs(&[("a.cpp", text)], &notes, "[x 7]x 701");
}

#[test]
fn a_precompiled_header_takes_no_name_from_the_student() {
    let text = "#include <iostream>\nusing namespace std;\nint count = 1, sort = 2, vector = 3;\n\
                int main() { int max = 4, sized[max]; cout << count + sort + vector + max; }";
    assert_runs(&[("-o a+b&c.CPP", text)], &[], "10");
}

#[test]
fn older_and_newer_standards_are_tried() {
    let older =
        "#include <iostream>\nusing namespace std;\nint size = 4;\nint main() { cout << size; }";
    assert_runs(&[("a.cpp", older)], &["C++14"], "4");
    let newer =
        "#include <iostream>\nint main() { std::cout << std::string(\"ab\").starts_with('a'); }";
    assert_runs(&[("a.cpp", newer)], &["C++20"], "1");
}

#[test]
fn a_project_of_several_files_builds_wherever_they_lie() {
    let files = [
        (
            "src/main.cpp",
            "#include <cstdio>\n#include \"Coin.h\"\nint main() { printf(\"%d\", flip()); /* long enough */ }",
        ),
        ("include/coin.h", "int flip();"),
        ("src/coin.cpp", "#include <cstdlib>\nint flip() { return rand() % 2; }"),
        ("template.cpp", "int main() {}"),
    ];
    assert_runs(&files, &["template.cpp"], "1");
}

#[test]
fn a_java_project_may_be_misnamed_packaged_and_hold_an_old_broken_lab() {
    let files = [
        (
            "Main-1.java",
            "package a.b; public class Main { public static void main(String[] x) { System.out.print(Coin.flip()); } }",
        ),
        (
            "Coin.java",
            "package a.b; class Coin { static int flip() { return (int) (Math.random() * 2); } public static void main(String[] x) {} }",
        ),
        ("Old.java", "class Old { int x = ; }"),
    ];
    assert_runs(&files, &["Main.java", "Main-1.java was compiled", "Coin.java", "Old.java"], "1");
}

#[test]
fn a_python_project_starts_in_the_file_that_nothing_imports() {
    let files = [
        ("coin.py", "import random\ndef flip():\n    return random.randrange(2)"),
        ("game.py", "from coin import flip\nprint(flip())"),
    ];
    assert_runs(&files, &[], "1\n");
}

#[test]
fn an_error_is_shown_once_at_the_students_own_line() {
    for (name, text, words) in [
        (
            "my game.cpp",
            "#include <iostream>\nvoid main() {\n\tstd::cout << \"é\" << totl;\n totl++; }",
            "my game.cpp:3:22",
        ),
        ("a.cpp", "#include <iostream>\nint main() { cout << 1; }", "a.cpp:2:14"),
        ("a.cpp", "#include <iostrem>\nint main() {}", "iostrem"),
        ("a.cpp", "void f();\nint main() { f(); }", "'f()' is used, but never defined"),
        ("a.cpp", "", "no main function"),
        (
            "A.java",
            "class A { public static void main(String[] a) {\n new Random(); new Random(); } }",
            "A.java:2:6",
        ),
        ("A.java", "class A { Scanner in; }", "`import java.util.Scanner;`"),
        ("a.py", "x = 1\nprint 'x'", "a.py:2:1"),
        ("a.py", "# To do\n", "no statements"),
        ("a.py", "", "no statements"),
        ("a.py", "import randon", "did you mean 'random'"),
    ] {
        let (kind, why) = refusal(&[(name, text)]);
        assert!(
            kind == "failed" && why.contains(words) && why.matches("error").count() == 1,
            "{kind}: {why}"
        );
    }
}

#[test]
fn what_may_be_right_elsewhere_is_left_for_review() {
    for files in [
        &[("a.cpp", "#include <windows.h>\nint main() { MessageBoxA(0, \"a\", \"b\", 0); }")][..],
        &[("a.cpp", "#include <graphics.h>\nint main() {}")],
        &[("a.cpp", "int main() { return 1; }"), ("b.cpp", "int main() { return 2; }")],
        &[(
            "A.java",
            "class A { public static void main(String[] a) { javax.swing.JOptionPane.showInputDialog(1); } }",
        )],
        &[("a.py", "import a_package_that_is_not_here")],
    ] {
        let (kind, why) = refusal(files);
        assert_eq!(kind, "doubtful", "{why}");
    }
}

#[test]
fn a_variable_that_was_never_set_is_warned_of() {
    let text = "#include <cstdio>\nint main() { int score;\nfor (int i = 0; i < 9; i++) if (getchar()) score++;\nprintf(\"%d\", score); }";
    let source = Source { name: "a.cpp".into(), language: Language::Cpp, text: text.into() };
    let warnings = toolchains().closer_warnings(&[source], &Limits::default()).unwrap().unwrap();
    assert!(
        warnings[0].starts_with("a.cpp, line ") && warnings[0].contains("uninitialized"),
        "{warnings:?}"
    );
}
