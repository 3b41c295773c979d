//! From each LMS's download and roster to the file that it imports.

use super::*;
use crate::support::report;

const FULL: &[&str] = &["--manual", "full"];

#[test]
fn brightspace_flat_and_in_folders() {
    for joint in [" - ", "/"] {
        let course = Course::new(&[
            (format!("40-88 - Ada Quill - {ON_TIME}{joint}a - b.c"), RIGHT),
            (format!("41-88 - Vale Bram - {ON_TIME}{joint}b.c"), WRONG),
            (format!("42-88 - 梅 李 - {LATE}{joint}m.c"), RIGHT),
            ("index.html".into(), "<table></table>"),
        ]);
        let summary = course.grade_with_roster(FULL);
        assert_eq!(course.standings(), "ada 10, bram 4, mei late, tove missing");
        assert_says(
            &summary,
            &["Missing (1)\n  Tove O'Marsh", "upload import.csv and feedback.zip"],
        );
        assert!(!summary.contains("Notices"), "{summary}");
        assert_eq!(
            course.read("out/import.csv"),
            "OrgDefinedId,Username,Lab Points Grade,End-of-Line Indicator\n\
             #001,#ada,25,#\n#002,#bram,10,#\n"
        );
        let page = format!("40-88 - Ada Quill - {ON_TIME}{joint}feedback.html");
        assert_eq!(course.feedback_names()[0], page);
        assert_eq!(course.read("out/submissions/ada/a - b.c"), RIGHT);
    }
}

#[test]
fn canvas() {
    let course = Course::new(&[
        ("quillada_5501_9001_main-2.c", "#include \"say.h\"\nint main(void) { say(); }\n"),
        ("quillada_5501_9002_say-1.h", "#include <stdio.h>\nvoid say(void) { puts(\"hello\"); }\n"),
        ("quillada_LATE_5502_9003_a.c", RIGHT),
        ("valebram_5503_text.html", "<p>Sorry</p>"),
        ("limei_5504_9004_a.c", WRONG),
    ]);
    course.write(
        "roster.csv",
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Lab (71),Final Score\n\
         \x20   Points Possible,,,,,5.00,50.00,(read only)\n\
         \"Quill, Ada\",5501,001,aq1,A,3,,\n\"Quill, Ada\",5502,002,aq2,A,4,,\n\
         \"Vale, Bram\",5503,003,bram,A,,,\n\"Li, Mei\",5504,004,mei,A,,EX,\n\
         \"Student, Test\",5599,,0f3a,A,,,\n",
    );
    assert_refused(course.grading(&["--roster", "roster.csv"]), "--column Quiz\n  --column Lab");
    let summary = course.grade_with_roster(&["--column", "lab", "--manual", "omit"]);
    assert_eq!(course.standings(), "aq1 8, aq2 late, bram missing, mei 2");
    assert_says(summary, &["its LATE flag decides", "text.html", "Mei Li is excused"]);
    assert_eq!(
        course.read("out/import.csv"),
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab (71)\n\"Quill, Ada\",5501,001,aq1,A,50\n"
    );
    assert_eq!(course.feedback_names()[0], "quillada_5501_9001_feedback.html");
}

#[test]
fn moodle() {
    let course = Course::new(&[
        ("Ada Quill_71_assignsubmission_file/a.c", RIGHT),
        ("Bram Vale_72_assignsubmission_file_/b.c", WRONG),
        ("Mei Li_73_assignsubmission_file_m.c", RIGHT),
    ]);
    let header = "Identifier,Full name,Grade,Maximum grade,Last modified (submission),\
                  Last modified (grade),Feedback comments\n";
    let (early, late) =
        ("\"Monday, 5 October 2026, 11:59 PM\"", "\"Tuesday, 6 October 2026, 12:00 AM\"");
    course.write(
        "roster.csv",
        format!(
            "\u{feff}{header}Participant 71,Ada Quill,,100.00,{early},-,Neat. labcheck: 1 of 10.\n\
             Participant 72,Bram Vale,,100.00,{early},-,\nParticipant 73,Mei Li,,100.00,{late},-,\n"
        ),
    );
    course.write("out/marks.csv", "id,comment\n72,Use <stdio.h> & more\n");
    course.grade_with_roster(FULL);
    assert_eq!(course.standings(), "71 10, 72 4, 73 late");
    assert_eq!(
        course.read("out/import.csv"),
        format!(
            "{header}Participant 71,Ada Quill,100,100.00,{early},-,Neat. labcheck: 10 of 10. (end of labcheck)\n\
             Participant 72,Bram Vale,40,100.00,{early},-,\
             labcheck: 4 of 10. greets (-6): It said bye Use &lt;stdio.h&gt; &amp; more (end of labcheck)\n"
        )
    );
    assert_eq!(course.feedback_names()[0], "Ada Quill_71_assignsubmission_file/feedback.html");
}

#[test]
fn blackboard() {
    let attempt = "Lab_1_a_quill_attempt_2026-10-05-23-59-59";
    let receipt = format!(
        "Name: Ada Quill (a_quill)\nAssignment: Lab_1\nDate Submitted: Monday, October 5, 2026 \
         11:59:59 PM EDT\n\nFiles:\n\tOriginal filename: my lab.c\n\tFilename: {attempt}_my20lab.c\n"
    );
    let course = Course::new(&[
        (format!("{attempt}.txt"), &*receipt),
        (format!("{attempt}_my20lab.c"), RIGHT),
        ("Lab_1_b_vale_attempt_2026-10-06-00-00-00_b.c".into(), RIGHT),
    ]);
    let roster = "\u{feff}\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Lab [Total Pts: 20 Score] |66\"\r\n\
                  \"Quill\"\t\"Ada\"\t\"a_quill\"\t\"\"\r\n\"Vale\"\t\"Bram\"\t\"b_vale\"\t\"\"\r\n";
    course
        .write("roster.csv", roster.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    course.grade_with_roster(FULL);
    assert_eq!(course.standings(), "a_quill 10, b_vale late");
    assert_eq!(course.student("a_quill")["files"][0], "my lab.c");
    assert_eq!(
        course.read("out/import.csv").replace('"', ""),
        "Last Name,First Name,Username,Lab [Total Pts: 20 Score] |66,Grading Notes,Notes Format,\
         Feedback to Learner,Feedback Format\n\
         Quill,Ada,a_quill,20,,SMART_TEXT,labcheck: 10 of 10.,SMART_TEXT\n"
    );
}

#[test]
fn a_plain_folder_gets_the_verdicts_of_check() {
    let course = Course::usual();
    let project = zip(&[("Lab/src/main.c", WRONG), ("__MACOSX/Lab/src/._main.c", "\0")]);
    course.write("class/Ada Quill.c", RIGHT);
    course.write("class/bram.zip", zip(&[("inner.zip", project)]));
    course.write("class/梅 李/lab.c", UNCLEAR);
    course.write("class/梅 李/.vs/index.db", vec![0; 1 << 20]);
    course.write("class/tove/essay.pdf", "%PDF-1.7");
    course.write("class/list.csv", ROSTER);
    let grade = ["grade", "./lab", "class", "--out", "out"];
    course.command(&grade).args(["--roster", "class/list.csv", "--due", DUE]).assert().success();
    let again = course.command(&grade).assert().success();
    again.stdout(predicates::str::contains("No time is known for 3 of the submissions"));
    assert_eq!(course.standings(), "ada 8, bram 2, mei 2, tove missing");
    assert_says(&course.student("tove")["notes"], &["essay.pdf"]);
    for (id, entry) in [("ada", "Ada Quill.c"), ("bram", "bram.zip"), ("mei", "梅 李")] {
        let checked = report(course.path("lab"), course.path("class").join(entry));
        for field in ["requirements", "score", "max_score", "open_points", "final"] {
            assert_eq!(course.student(id)[field], checked[field], "{id} {field}");
        }
    }
}

#[test]
fn files_sent_one_at_a_time_make_one_program() {
    let main = "void say(void);\nint main(void) { say(); }\n";
    let say = |word| format!("#include <stdio.h>\nvoid say(void) {{ puts(\"{word}\"); }}\n");
    let course = Course::new(&[
        (sent("ada", "Oct 4, 2026 900 AM", "main.c"), main),
        (sent("ada", "Oct 4, 2026 900 AM", "say.c"), &say("bye")),
        (sent("ada", ON_TIME, "say.c"), &say("hello")),
        // A broken last attempt is not rescued by a whole earlier one.
        (sent("bram", "Oct 4, 2026 900 AM", "first.c"), RIGHT),
        (sent("bram", ON_TIME, "second.c"), "int main(void) { oops }\n"),
        (sent("mei", "Oct 4, 2026 900 AM", "m.c"), RIGHT),
        (sent("mei", ON_TIME, "report.pdf"), "%PDF-1.7"),
    ]);
    let summary = course.grade_with_roster(&[]);
    assert_eq!(course.standings(), "ada 8, bram 0, mei 8, tove missing");
    assert_says(summary, &["did not build alone", "(bram): It does not compile", "report.pdf"]);
}

#[test]
fn two_entries_of_one_name_are_reported() {
    let mut bytes = zip(&[("ada/one.c", WRONG), ("ada/two.c", RIGHT), ("bram/b.c", RIGHT)]);
    while let Some(at) = bytes.windows(5).position(|name| name == b"two.c") {
        bytes[at..at + 3].copy_from_slice(b"one");
    }
    let course = Course::usual();
    course.write("download.zip", bytes);
    assert_says(course.grade(&[]), &["Not read: ada/one.c (a later entry of the same name"]);
    assert_eq!(course.standings(), "ada 8, bram 8");
}

#[test]
fn namesakes_wait_for_the_instructor() {
    let course = Course::new(&[
        (format!("40-88 - Ada Quill - {ON_TIME} - a.c"), RIGHT),
        (format!("41-88 - Ada Quill - {ON_TIME} - a.c"), WRONG),
        (format!("42-88 - Bram Vail - {ON_TIME} - a.c"), RIGHT),
    ]);
    course.grade(FULL);
    assert_eq!(course.standings(), "40 10, 41 4, 42 10");
    course.write("out/marks.csv", "id,style\n41,1\n");

    course.write("roster.csv", "id,name\naq1,Ada Quill\naq2,Ada Quill\nbram,Bram Vale\n");
    let summary = course.grade_with_roster(&[]);
    assert_says(&summary, &["Not matched to the roster (3)", "the closest is Bram Vale (bram)"]);
    assert!(!summary.contains("Missing"));
    assert_eq!(
        course.standings(),
        "aq1 unmatched, aq2 unmatched, bram unmatched, 40 unmatched, 41 unmatched, 42 unmatched"
    );
    assert_eq!(course.read("out/import.csv"), "id,name,Greeting,comment\n");
    assert!(!course.read("out/feedback/40.html").contains("aq1"));
    let asked = course.read("out/matches.csv");
    assert_says(
        &asked,
        &["40,Ada Quill,,Ada Quill (aq1) or Ada Quill (aq2)", "Vail,,Bram Vale (bram)"],
    );

    course.write("out/matches.csv", "sender,student\n40,aq1\n41,aq1\n");
    assert_refused(
        course.grading(&[]),
        "Ada Quill (40) and Ada Quill (41) would all count for `aq1`",
    );
    course.write("confirmed/matches.csv", "sender,student,same person\n40,aq1,\n41,aq1,yes\n");
    course
        .command(&[
            "grade",
            "./lab",
            "download.zip",
            "--out",
            "confirmed",
            "--roster",
            "roster.csv",
        ])
        .assert()
        .success();

    let answered = asked.replace("40,Ada Quill,", "40,Ada Quill,aq2").replace("Vail,", "Vail,bram");
    course.write("out/matches.csv", answered);
    assert_says(course.grade(&[]), &["unmatched → 10/10: matched to the roster"]);
    assert_eq!(course.standings(), "aq1 3, aq2 10, bram 10");
    assert!(!course.path("out/feedback/40.html").exists());
    assert!(!course.path("out/submissions/40").exists());
}
