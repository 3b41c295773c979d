//! The instructor has the last word.

use super::*;

#[test]
fn only_final_scores_are_exported() {
    let course = Course::usual();
    let summary = course.grade_with_roster(&[]);
    assert_says(
        summary,
        &["Waiting for a mark on style (3)", "--manual full", "(0 of 4 students)"],
    );
    assert_says(
        course.read("out/marks.csv"),
        &[
            "id,name,builds,greets,style,extension,comment,adjustment,final score,hold,private note\nada,Ada Quill,,,,,,,,,\n",
        ],
    );

    let summary = course.grade(&["--manual", "omit"]);
    assert_says(
        summary,
        &["Waiting for your decision (1)\n  梅 李 (mei): greets: Is that a greeting?"],
    );
    assert!(course.read("out/import.csv").ends_with("\n#001,#ada,25,#\n#002,#bram,6.25,#\n"));
    assert_says(
        course.read("out/grades.csv"),
        &["\nbram,Bram Vale,graded,2,8,0,yes,2,0,0,", "\nmei,梅 李,graded,2,8,6,no,2,,0,"],
    );
}

#[test]
fn marks_saved_by_a_spreadsheet_are_applied_and_kept() {
    let course = Course::usual();
    course.grade_with_roster(&[]);
    fs::remove_file(course.path("roster.csv")).unwrap();
    let saved = b"Lab 1\r\n\r\nID;Name;Builds;Greets;Style;Extension;Comment\r\n\
        ada;Ada Quill;;;1,5;;Tr\xe8s bien\r\n;;;;;;\r\nbram;Bram Vale;;3;2;;\r\n\
        mei;? ?;;6;0;;\r\ntove;Tove O'Marsh;;;2;06.10.2026;\r\n";
    course.write("out/marks.csv", saved);
    let summary = course.grade(&[]);
    assert_eq!(course.standings(), "ada 9.5, bram 7, mei 8, tove 10");
    assert_says(
        summary,
        &[
            "Bram Vale (bram): 2/10 so far → 7/10: greets 0/6 → 3/6 (marks.csv); style open → 2/2",
            "late → 10/10: the extension changed",
            "(4 of 4 students)",
        ],
    );
    assert_says(course.read("out/feedback/ada.html"), &["Très bien", "9.5 of 10"]);
    assert_eq!(fs::read(course.path("out/marks.csv")).unwrap(), saved);
    assert!(!course.grade(&[]).contains("Moved"));
}

#[test]
fn a_fresh_download_keeps_marks_and_replacements() {
    let mut entries = Course::usual_entries();
    let tove = entries.pop().unwrap();
    let course = Course::new(&entries);
    course.grade(&[]);
    let marks = "id;style\n40;1\n41;2";
    course.write("out/marks.csv", marks);
    course.write("out/replacements/Bram Vale.c", RIGHT);
    assert_says(course.grade(&[]), &["10/10: a replacement"]);

    entries.extend([tove, (sent("ada", "Oct 5, 2026 900 PM", "a.c"), WRONG)]);
    course.download(&entries);
    for _ in 0..2 {
        let summary = course.grade(&[]);
        assert_says(
            summary,
            &["worth a look (1)\n  Ada Quill (40): Marked on an older attempt: style"],
        );
    }
    assert_eq!(course.standings(), "40 3, 41 10, 43 8, 42 2");
    assert_eq!(course.read("out/marks.csv"), format!("{marks}\n43;\n"));
    course.grade(&["--confirm-marks"]);
    assert!(!course.grade(&[]).contains("older attempt"));

    course.write("out/replacements/nobody.c", RIGHT);
    assert_refused(course.grading(&["--roster", "roster.csv"]), "`nobody` in replacements/");
}

#[test]
fn assistants_who_disagree_hold_the_score_back() {
    let course = Course::usual();
    course.write("out/marks-ann.csv", "id,style,comment\nada,1,Tidy.\nbram,2,\n");
    course.write("out/marks-ben.csv", "id,style,comment\nada,2,Short.\nbram,2,\n");
    let summary = course.grade_with_roster(&["--manual", "full"]);
    assert_says(summary, &["1 in marks-ann.csv (line 2), 2 in marks-ben.csv (line 2)"]);
    assert!(course.read("out/import.csv").ends_with("Indicator\n#002,#bram,10,#\n"));

    course.write("out/marks.csv", "id,style\nada,0\n");
    course.grade(&[]);
    assert_says(course.read("out/import.csv"), &["#ada,20,"]);
    assert_eq!(course.student("ada")["comment"], "Tidy.\nShort.");
}

#[test]
fn a_slip_in_the_marks_changes_nothing() {
    let course = Course::usual();
    course.grade_with_roster(&["--manual", "full"]);
    course.write("out/marks.csv", "id,style\nada,20\n");
    let before = contents(&course.path("out"));
    assert_refused(course.grading(&[]), "line 2: `20` under style is not points from 0 to 2");
    assert!(before == contents(&course.path("out")));
}

#[test]
fn a_changed_rubric_is_named_as_the_cause() {
    let course = Course::usual();
    course.grade_with_roster(&["--skip", "style"]);
    course.write("lab/assignment.toml", MANIFEST.replace("points = 6", "points = 3"));
    assert_says(course.grade(&[]), &["8/8 → 5/5: greets 6/6 → 3/3 (the rubric changed)"]);
}

#[test]
fn the_further_columns_move_hold_and_explain_a_score() {
    let course = Course::usual();
    course.write(
        "out/deductions.csv",
        "id,text,points,requirement\nd1,Poor names,0.5,style\nd2,No header,1,\n",
    );
    course.write(
        "out/marks.csv",
        "id,style,deductions,adjustment,final score,hold,private note,line comments\n\
         ada,,d1 d2,+10%,,,Ask about Bram,2: One line for each step.\nbram,2,,,,see me,,\n\
         mei,,,,70%,,,\ntove,,,,5,,,\n",
    );
    let summary = course.grade_with_roster(&[]);
    assert_eq!(course.standings(), "ada 9.5, bram 4, mei 7, tove 5");
    assert!(
        course
            .read("out/import.csv")
            .ends_with("\n#001,#ada,23.75,#\n#003,#mei,17.5,#\n#004,#tove,12.5,#\n")
    );
    assert!(course.feedback_names().iter().all(|name| !name.contains("Bram")));
    assert_says(summary, &["Held, so in no export (1)\n  Bram Vale"]);
    let page = course.read("out/feedback/ada.html");
    assert_says(
        &page,
        &[
            "9.5 of 10",
            "23.75 of 25",
            "−0.5 on style: Poor names",
            "−1: No header",
            "+1: Adjusted",
            "One line for each",
        ],
    );
    assert!(!page.contains("Bram"));
}

#[test]
fn a_comment_for_the_lms_lists_every_lost_point() {
    let course = Course::new(&[("Bram Vale_72_assignsubmission_file/b.c", WRONG)]);
    course.write(
        "roster.csv",
        "Identifier,Full name,Grade,Feedback comments\nParticipant 72,Bram Vale,,\n",
    );
    course.write("out/deductions.csv", "id,text,points,requirement\nd1,Poor names,0.5,style\n");
    course.write("out/marks.csv", "id,style,deductions,adjustment\n72,1.5,d1,-1\n");
    course.grade_with_roster(&[]);
    assert_says(
        course.read("out/import.csv"),
        &["labcheck: 2 of 10. greets (-6): It said bye style (-1): Your instructor gave 1 of 2. \
           Poor names. Adjusted by your instructor (-1). (end of labcheck)\n"],
    );
}

#[test]
fn the_summary_says_whose_page_no_upload_reaches() {
    let course = Course::new(&Course::usual_entries()[..2]);
    course.write("out/matches.csv", "sender,student\n40,ada mei\n");
    course.write("out/replacements/tove.c", RIGHT);
    let summary = course.grade_with_roster(&["--manual", "full"]);
    assert_says(
        &summary,
        &["Send their page by hand (3)", "(mei): feedback/mei.html", "(tove): feedback/tove.html"],
    );
    assert_eq!(course.feedback_names().len(), 1);
}
