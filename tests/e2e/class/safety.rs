//! Nothing is lost, and nothing is done twice.

use std::os::unix::fs::MetadataExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use super::*;

#[test]
fn one_bad_submission_stops_nobody() {
    let course = Course::new(&[
        (sent("ada", ON_TIME, "a.c"), RIGHT),
        (sent("bram", ON_TIME, "b.zip"), "PK\x03\x04 cut short"),
        ("../outside.c".into(), RIGHT),
        ("stray.c".into(), RIGHT),
    ]);
    let summary = course.grade_with_roster(&[]);
    assert_eq!(course.standings(), "ada 8, bram error, mei missing, tove missing");
    assert_says(
        summary,
        &["Could not be graded (1)", "b.zip", "Not read: ../outside.c", "Not read: stray.c"],
    );

    course.write("out/marks.csv", "id,builds,greets,style\nbram,2,3,1\nmei,,,1\n");
    assert_says(course.grade(&[]), &["Their marks are not used"]);
    assert_eq!(course.standings(), "ada 8, bram 6, mei missing, tove missing");
}

#[test]
fn a_broken_script_is_no_grade() {
    let course = Course::usual();
    course.write("lab/rules.lua", "function judge_runs() error('slip') end");
    assert_refused(course.grading(&["--roster", "roster.csv"]), "nothing could be graded");
    assert_eq!(course.standings(), "ada error, bram error, mei error, tove error");
    assert_eq!(course.read("out/import.csv").lines().count(), 1);
}

#[test]
fn nothing_runs_unconfined_unless_asked() {
    let course = Course::usual();
    crate::support::without_landlock(|| {
        assert_refused(course.grading(&[]), "pass --unconfined");
        assert!(!course.path("out").exists());
        assert_says(course.grade(&["--unconfined"]), &["without a full sandbox: no Landlock"]);
    });
    assert_says(course.read("out/results.json"), &["\"landlock\": 0"]);
}

/// A run on a new class of 16 that has judged some of them.
fn begin_grading(course: &Course) -> Child {
    // No cache has these, so each takes a compiler's time.
    let source = |n| format!("{RIGHT}const char *own = {:?};\n", course.path(&format!("{n}")));
    course.download(&(10..26).map(|n| (format!("s{n}.c"), source(n))).collect::<Vec<_>>());
    let mut grade = course.process(&["grade", "./lab", "download.zip", "--out", "out"]);
    let mut run =
        grade.args(["--jobs", "1", "--manual", "omit"]).stdout(Stdio::null()).spawn().unwrap();
    while fs::read_dir(course.path("out/.labcheck/work")).map_or(0, Iterator::count) < 2 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    run
}

#[test]
fn marks_saved_during_a_run_count() {
    let course = Course::usual();
    course.write("out/marks.csv", "id,style\ns10,2\n");
    let mut run = begin_grading(&course);
    course.write("out/marks.csv", "id,style\ns10,0.5\n");
    assert!(run.wait().unwrap().success());
    assert_eq!(course.student("s10")["score"], 8.5);
}

#[test]
fn damaged_files_of_labchecks_own_are_made_again() {
    let course = Course::usual();
    course.grade_with_roster(&[]);
    let whole = contents(&course.path("out"));
    let mut zip = fs::read(course.path("out/feedback.zip")).unwrap();
    zip[500..540].fill(0);
    course.write("out/feedback.zip", zip);
    course.write("out/.labcheck/roster", &ROSTER[..9]);
    course.grade(&[]);
    assert!(whole == contents(&course.path("out")));

    // Half a roster is no stand-in for a whole one.
    course.write("out/.labcheck/roster", &ROSTER[..ROSTER.find("#003").unwrap()]);
    fs::remove_file(course.path("roster.csv")).unwrap();
    assert_refused(course.grading(&[]), "roster.csv");
}

#[test]
fn a_killed_run_resumes() {
    let course = Course::usual();
    let marks = "id,style\ns10,1\ns25,2\n";
    course.write("out/marks.csv", marks);
    course.write("whole/marks.csv", marks);

    let mut run = begin_grading(&course);
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(!course.path("out/results.json").exists());

    course.grade(&[]);
    let whole = ["grade", "./lab", "download.zip", "--out", "whole", "--manual", "omit"];
    course.command(&whole).assert().success();
    assert_same_files(&course.path("out"), &course.path("whole"));
    assert_eq!(course.read("out/marks.csv"), marks);
}

#[test]
fn a_regrade_writes_only_what_changed() {
    let course = Course::usual();
    let out = course.path("out");
    let rewritten = || {
        let versions = || {
            let version = |name: PathBuf| {
                let file = fs::metadata(out.join(&name)).unwrap();
                (name.display().to_string(), file.ino(), file.modified().unwrap())
            };
            contents(&out).into_keys().map(version).collect::<Vec<_>>()
        };
        let before = versions();
        course.grade(&[]);
        let new = versions().into_iter().filter(|file| !before.contains(file));
        new.map(|(name, ..)| name).filter(|name| name != ".labcheck/lock").collect::<Vec<_>>()
    };
    course.grade_with_roster(&[]);
    assert_eq!(rewritten(), [""; 0]);
    course.write("out/marks.csv", "id,style\nada,1\n");
    assert_eq!(
        rewritten().join(" "),
        ".labcheck/marks-read.json feedback/ada.html feedback.zip grades.csv import.csv index.html results.json"
    );
    let mut zip = zip::ZipArchive::new(fs::File::open(out.join("feedback.zip")).unwrap()).unwrap();
    for (index, id) in ["ada", "bram"].iter().enumerate() {
        let packed = std::io::read_to_string(zip.by_index(index).unwrap()).unwrap();
        assert_eq!(packed, course.read(&format!("out/feedback/{id}.html")));
    }

    course.write("out/submissions/bram/b.c", RIGHT);
    assert_says(course.grade(&[]), &["submissions/bram/b.c was edited"]);
    assert_eq!(course.read("out/submissions/bram/b.c"), RIGHT);
}

#[test]
fn nothing_of_the_instructors_is_written_over() {
    let course = Course::usual();
    course.write("submissions/ada.c", RIGHT);
    assert_refused(
        course.command(&["grade", "./lab", "submissions", "--out", "."]),
        "written over submissions",
    );
    course.write("mine/grades.csv", "precious");
    assert_refused(
        course.command(&["grade", "./lab", "download.zip", "--out", "mine"]),
        "did not write",
    );

    course.grade(&[]);
    let lock = fs::File::open(course.path("out/.labcheck/lock")).unwrap();
    lock.lock().unwrap();
    assert_refused(course.grading(&[]), "another labcheck is writing out");
    lock.unlock().unwrap();

    course.write("lab/assignment.toml", MANIFEST.replace("\"greeting\"", "\"other\""));
    assert_refused(course.grading(&[]), "holds the marks and results of greeting");
    course.write("out/results.json", r#"{"version": 2}"#);
    assert_refused(course.grading(&[]), "a newer labcheck");
}
