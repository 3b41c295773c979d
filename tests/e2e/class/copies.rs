//! Possible copies are shown to the instructor, and to nobody else.

use super::*;

fn long_program(name: &str) -> String {
    let steps: String = (1..30).map(|step| format!("  {name} = {name} + {step};\n")).collect();
    format!(
        "#include <stdio.h>\nint main(void) {{\n  int {name} = 0;\n{steps}  puts(\"hello\");\n}}\n"
    )
}

#[test]
fn copies_are_found_in_this_class_and_an_earlier_one() {
    let course = Course::new(&[("Oona Lindqvist.c", long_program("sum"))]);
    course.command(&["grade", "./lab", "download.zip", "--out", "spring"]).assert().success();
    assert!(!course.path("spring/copies.html").exists());

    let disguised = format!("// All my own\n{}", long_program("total").replace("\n  ", "\n\n\t"));
    course.download(&[
        ("ada.c", &*long_program("n")),
        ("bram.c", &disguised),
        ("mei.c", RIGHT),
        ("tove.c", RIGHT),
    ]);
    assert_says(
        course.grade(&["--compare", "spring", "--manual", "full"]),
        &[
            "Possible copies (2)\n  ada, bram, Oona Lindqvist (in spring): The same but for comments, layout, names and quoted text.\n",
            "mei, tove: The same, letter for letter. The program is so short that this means little.",
        ],
    );
    assert_eq!(course.standings(), "ada 10, bram 10, mei 10, tove 10");
    assert_says(course.read("out/copies.html"), &["All my own", "sum = sum"]);
    assert!(!course.read("out/feedback/ada.html").contains("Oona"));
    assert_refused(course.grading(&["--compare", "lab"]), "is no results folder");
}
