//! What an LMS knows beside who sent what, and inputs that are big or wrong.

use super::*;

const FULL: &[&str] = &["--manual", "full"];
const MONDAY: &str = "\"Monday, 5 October 2026, 11:59 PM\"";
const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Lab 3 (77120)\n\
    \x20   Points Possible,,,,,20.00\n\"Quill, Ada\",5521,1,aq,A,\n\"Vale, Bram\",5522,2,bv,A,\n\
    \"Ashby, Cy\",5523,3,ca,A,\n\"Moss, Dee\",5524,4,dm,A,\n";

/// A right program from each of `senders`, and a worksheet with `columns` after the names.
fn moodle(senders: &[&str], columns: &str, rows: &str) -> Course {
    let entries = senders.iter().map(|who| (format!("{who}_assignsubmission_file/a.c"), RIGHT));
    let course = Course::new(&entries.collect::<Vec<_>>());
    course.write("roster.csv", format!("Identifier,Full name,Grade,{columns}\n{rows}"));
    course
}

#[test]
fn a_deadline_is_checked_against_its_weekday_and_the_work() {
    let course = Course::usual();
    course.grade(&["--roster", "roster.csv", "--due", "Mon. 10/5/2026"]);
    assert_eq!(course.standings(), "ada 8, bram 2, mei 2, tove late");
    assert_refused(course.grading(&["--due", "Oct 5 2359"]), "cannot read the date");
    assert_refused(course.grading(&["--due", "May 10"]), "days from all the work");
}

#[test]
fn moodle_gives_own_deadlines_and_drafts() {
    let day = |day| format!("\"{day} October 2026, 9:47 PM\"");
    let (seventh, eighth, ninth) = (day("Wednesday, 7"), day("Thursday, 8"), day("Friday, 9"));
    let course = moodle(
        &["Ada Quill_71", "Bram Vale_72", "Cy Ashby_73", "Dee Holt_74"],
        "Maximum grade,Status,Due date,Last modified (submission)",
        &format!(
            "Participant 71,Ada Quill,,100,Submitted for grading,{MONDAY},{seventh}\n\
             Participant 72,Bram Vale,,100,\"Submitted for grading - Extension granted until: \
             Thursday, 8 October 2026, 11:59 PM - Graded\",{MONDAY},{seventh}\n\
             Participant 73,Cy Ashby,,100,Submitted for grading,{ninth},{eighth}\n\
             Participant 74,Dee Holt,,100,Draft (not submitted),{MONDAY},{MONDAY}\n"
        ),
    );
    assert_says(
        course.grade_with_roster(FULL),
        &["Dee Holt (74): Moodle has it as a draft", "import.csv before feedback.zip", "tick"],
    );
    assert_eq!(course.standings(), "71 late, 72 10, 73 10, 74 10");
    course.write("out/marks.csv", "id,extension\n71,2 days\n73,1 day\n");
    course.grade(&[]);
    assert_eq!(course.standings(), "71 10, 72 10, 73 10, 74 10");
    assert_says(course.read("out/feedback/73.html"), &["Fri Oct 9, 2026, 9:47 PM"]);
}

#[test]
fn moodle_names_work_after_groups() {
    let course = moodle(
        &["Team A-Ky Oru_74", "Team B_77"],
        "Maximum grade,Group",
        "Participant 74,Ky Oru,,10,Team A\nParticipant 75,Ada Quill,,10,Team B\n\
         Participant 76,Bram Vale,,10,Team B\nParticipant 77,Cy Ashby,,10,Team C\n",
    );
    course.grade_with_roster(FULL);
    assert_eq!(course.standings(), "74 10, 75 10, 76 10, 77 missing");
}

#[test]
fn moodle_keeps_a_locked_grade_and_the_teachers_comment() {
    let course = moodle(
        &["Ada Quill_71", "Bram Vale_72", "Cy Ashby_73"],
        "Maximum grade,Grade can be changed,Feedback comments",
        "Participant 71,Ada Quill,55,100,No,\n\
         Participant 72,Bram Vale,,100,Yes,<p>labcheck: 4 of 20.</p><p>See me on Friday.</p>\n\
         Participant 73,Cy Ashby,,100,Yes,Hi. labcheck: 4 of 20. Old. (end of labcheck) Bye.\n",
    );
    assert_says(course.grade_with_roster(FULL), &["Ada Quill's grade is locked"]);
    let (import, ours) = (course.read("out/import.csv"), "labcheck: 10 of 10. (end of labcheck)");
    assert!(!import.contains("Ada"), "{import}");
    assert_says(
        import,
        &[&format!(",<p>{ours}</p><p>See me on Friday.</p>\n"), &format!(",Hi. {ours} Bye.\n")],
    );
}

#[test]
fn a_scale_gets_no_points() {
    let course =
        moodle(&["Ada Quill_71"], "Scale", "Participant 71,Ada Quill,,\"Not yet\nCompetent\"\n");
    let summary = course.grade_with_roster(FULL);
    assert!(summary.contains("is a scale") && !summary.contains("upload"), "{summary}");
    assert!(!course.path("out/import.csv").exists());
}

#[test]
fn blackboard_in_dutch_and_with_a_percentage_column() {
    let attempt = |who| format!("Lab 3_{who}_poging_2026-10-05-21-47-09");
    let course = Course::new(&[
        (attempt("aquill") + ".txt", "Naam: X Y (aquill)\n"),
        (attempt("aquill") + "_a.c", RIGHT),
        (attempt("bvale") + "_a.c", WRONG),
    ]);
    let roster = "Last Name\tFirst Name\tUsername\tLab 3 [Total Pts: 20 Score] |664001\n\
                  Quill\tAda\taquill\t\nVale\tBram\tbvale\t\n";
    course.write("roster.csv", roster);
    assert_says(course.grade_with_roster(FULL), &["Blackboard download", "(2 of 2 students)"]);
    assert_eq!(course.standings(), "aquill 10, bvale 4");

    course.write("roster.csv", roster.replace("Score", "Percentage"));
    assert_says(course.grade_with_roster(FULL), &["shows Lab 3 as Percentage"]);
    assert!(!course.path("out/import.csv").exists());
}

#[test]
fn blackboard_needs_no_receipts_and_fills_a_cell_that_needs_grading() {
    let attempt = |who| format!("Lab 3_{who}_attempt_2026-10-05-21-47-09_a.c");
    let course = Course::new(&[(attempt("aquill"), RIGHT), (attempt("bvale"), WRONG)]);
    let roster = "'Last Name'\t'First Name'\t'Username'\t'Lab 3 [Total Pts: 20 Score] |664001'\n\
                  'Quill'\t'Ada'\t'aquill'\t'Needs Grading'\n'Vale'\t'Bram'\t'bvale'\t'Needs Grading'\n";
    course.write("roster.csv", roster.replace('\'', "\""));
    assert_says(course.grade_with_roster(FULL), &["(2 of 2 students)"]);
    assert_says(course.read("out/import.csv").replace('"', ""), &["aquill,20", "bvale,8"]);
}

#[test]
fn canvas_numbers_are_not_always_copies() {
    let double = "n = int(input(\"Number: \"))\nprint(\"Double is\", 2 * n)\n";
    let (other, old) = ("print(\"hello from the warm-up\")\n", double.replace("2 *", "3 *"));
    let course = Course::new(&[
        ("quillada_5521_904417_lab-1.py", double),
        ("quillada_5521_904418_lab-2.py", other),
        ("valebram_5522_904419_lab1.py", double),
        ("valebram_5522_904420_lab2.py", other),
        ("ashbycy_5523_999999_lab-1.py", &old),
        ("ashbycy_5523_1000000_lab.py", double),
    ]);
    course.write("roster.csv", CANVAS);
    course.write("ref.py", double);
    fs::remove_dir_all(course.path("lab")).unwrap();
    let mut new = course.command(&["new", "lab", "--reference", "ref.py", "--wording", "fixed"]);
    new.write_stdin("21\n").assert().success();
    let summary = course.grade_with_roster(&["--manual", "full", "--late-penalty", "1"]);
    assert_says(summary, &["its own late policy", "lab-1.py was set aside for lab.py"]);
    let [ada, bram, cy] = ["aq", "bv", "ca"].map(|id| course.student(id));
    assert_eq!(ada["files"], serde_json::json!(["lab-1.py", "lab-2.py"]));
    assert_eq!((&ada["score"], &ada["final"]), (&bram["score"], &bram["final"]));
    assert_eq!(cy["score"], cy["max_score"]);
}

#[test]
fn canvas_group_work_is_said_to_be_so() {
    let course =
        Course::new(&[("teamoak_5521_904417_a.c", RIGHT), ("teamelm_5523_904418_a.c", WRONG)]);
    course.write("roster.csv", CANVAS);
    let summary = course.grade_with_roster(FULL);
    assert_says(&summary, &["This is group work", "one member's score", "upload import.csv"]);
    assert_eq!(course.standings(), "aq 10, bv unmatched, ca 4, dm unmatched");

    course.write("out/matches.csv", "sender,student\n5521,aq bv\n5523,ca\n");
    course.grade(&[]);
    assert_eq!(course.standings(), "aq 10, bv 10, ca 4, dm missing");
}

#[test]
fn repositories_are_matched_by_login() {
    let course = Course::new(&[("dice-aquill-gh/a.c", RIGHT), ("dice-bvale99/a.c", WRONG)]);
    course.write(
        "roster.csv",
        "identifier,github_username,github_id,name\nAda Quill,aquill-gh,101,Ada Q\n\
         Bram Vale,bvale99,102,\nGil Ho,gh,103,\n",
    );
    course.grade_with_roster(FULL);
    assert_eq!(course.standings(), "Ada Quill 10, Bram Vale 4, Gil Ho missing");
}

#[test]
fn a_program_beside_a_large_video_is_graded() {
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut work = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("demo.mp4", &vec![0; 70 << 20][..]), ("a.c", RIGHT.as_bytes())] {
        work.start_file(name, stored).unwrap();
        work.write_all(bytes).unwrap();
    }
    let course = Course::usual();
    course.write("class/ada.zip", work.finish().unwrap().into_inner());
    course.command(&["grade", "./lab", "class", "--out", "out"]).assert().success();
    assert_eq!(course.standings(), "ada 8");
}

#[test]
fn a_roster_that_fits_few_is_said_to_look_wrong() {
    let course =
        Course::new(&["Cy Ashby", "Dee Holt", "Ky Oru"].map(|who| (format!("{who}.c"), RIGHT)));
    assert_says(course.grade_with_roster(&[]), &["The roster looks wrong: 3 of the 3 senders"]);
}
