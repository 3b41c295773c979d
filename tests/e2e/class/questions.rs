//! One answer settles everyone who shares a question.

use serde_json::json;

use super::*;

pub const QUESTION: &str = "Is «howdy» a greeting?";

impl Course {
    /// Ada is right and Bram wrong; Mei and Tove share a question. The class is a merged shard,
    /// whose reports are given the question here, so no program can be run again to settle it.
    pub(super) fn with_a_question() -> Self {
        let mut entries = Self::usual_entries();
        entries[3] = (sent("tove", ON_TIME, "t.c"), UNCLEAR);
        let course = Self::new(&entries);
        let grade = ["grade", "./lab", "download.zip", "--shard", "1/1", "--out", "part"];
        course.command(&grade).args(["--roster", "roster.csv", "--due", DUE]).assert().success();
        for file in ["part/shard/2.json", "part/shard/3.json"] {
            let mut work: Value = serde_json::from_str(&course.read(file)).unwrap();
            work["report"]["requirements"][1]["questions"] = json!([{"id": "q1", "text": QUESTION, "fault": "It does not greet.", "credit": 0.5, "case": "once", "line": 1}]);
            course.write(file, work.to_string());
        }
        course.merge();
        course
    }

    fn merge(&self) -> String {
        let merged = self.command(&["merge", "part", "--out", "out"]).assert().success();
        String::from_utf8(merged.get_output().stdout.clone()).unwrap()
    }
}

#[test]
fn an_answer_settles_everyone_who_shares_it() {
    let course = Course::with_a_question();
    course.write("out/marks.csv", "id,style\nada,2\nbram,2\nmei,2\ntove,1\n");
    let summary = course.merge();
    assert_says(
        &summary,
        &[
            "Open questions (1)\n  q1 (2 students): Is «howdy»",
            "> howdy",
            "into the assignment's folder",
        ],
    );
    assert!(!summary.contains("upload") && !summary.contains("Waiting for your decision"));
    assert_says(course.read("out/index.html"), &[QUESTION, "<span>howdy</span>"]);
    assert_eq!(
        course.read("out/questions.csv"),
        format!("id,question,students,answer\nq1,{QUESTION},2,\n")
    );

    for (answer, standings) in [("Right", "mei 10, tove 9"), ("wrong", "mei 7, tove 6")] {
        course.write("out/questions.csv", format!("id;answer\nq1;{answer}\n"));
        assert_says(course.merge(), &["(4 of 4 students)", "upload"]);
        assert_says(course.standings(), &[standings]);
    }
    assert_says(course.read("out/feedback/mei.html"), &["It does not greet."]);
}

#[test]
fn answers_kept_with_the_assignment_hold_until_they_are_overruled() {
    let asking = "side = int(input('Side: '))\n";
    let area = |label| format!("{asking}print('{label}:', side * side)\n");
    let whole = format!("{}print('Perimeter:', 4 * side)\n", area("Area"));
    let course = Course::new(&[
        ("ada.py", whole.clone()),
        ("bram.py", area("Area")),
        ("mei.py", area("It covers")),
    ]);
    course.write("square.py", whole);
    course
        .command(&["new", "square", "--reference", "square.py"])
        .write_stdin("7\n")
        .assert()
        .success();
    course.command(&["new", "square", "--case", "larger"]).write_stdin("25\n").assert().success();
    let finals = |out: &str| {
        let grade = ["grade", "./square", "download.zip", "--manual", "omit", "--out", out];
        course.command(&grade).assert().success();
        let grades = course.read(&format!("{out}/grades.csv"));
        let standing = |row: &str| match row.split(',').collect::<Vec<_>>()[3..7] {
            [_, _, _, "no"] => "open",
            [score, most, ..] if score == most => "full",
            _ => "less",
        };
        grades.lines().skip(1).map(standing).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(finals("out"), "full open open");
    let asked = course.read("out/questions.csv");
    assert!(asked.lines().count() == 2 && asked.ends_with(",2,\n"), "{asked}");

    course.write("square/questions.csv", asked.replace(",2,\n", ",2,right\n"));
    assert_eq!(finals("spring"), "full full full");
    course.write(
        "spring/questions.csv",
        course.read("spring/questions.csv").replace(",right\n", ",wrong\n"),
    );
    assert_eq!(finals("spring"), "full less less");
    assert_says(course.read("spring/index.html"), &["overrules the assignment"]);
}
