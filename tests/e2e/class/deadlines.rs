//! Which attempt counts, and what lateness costs.

use super::*;

#[test]
fn the_last_attempt_on_time_counts() {
    let course = Course::new(&[
        (sent("ada", "Oct 5, 2026 1102 AM", "a.c"), WRONG),
        (sent("ada", "Oct 5, 2026 112 PM", "a.c"), RIGHT),
        (sent("ada", "Oct 6, 2026 1200 AM", "a.c"), WRONG),
        (sent("bram", "Oct 5, 2026 1159 PM", "b.c"), RIGHT),
        (sent("mei", "Oct 6, 2026 1200 AM", "m.c"), RIGHT),
    ]);
    let summary = course.grade(&["--roster", "roster.csv", "--due", "Oct 5 at 11:59 p.m."]);
    assert_eq!(course.standings(), "ada 8, bram 8, mei late, tove missing");
    assert_says(summary, &["due Mon Oct 5, 2026, 11:59 PM UTC", "A later attempt came after"]);

    course.grade(&["--due", "2026-10-05 23:59 Pacific", "--lms-zone", "America/New_York"]);
    assert_eq!(course.standings(), "ada 2, bram 8, mei 8, tove missing");
    assert_refused(course.grading(&["--due", "10/11/26"]), "write 2026-10-11 or 2026-11-10");
}

#[test]
fn a_penalty_is_by_the_day_and_an_extension_lifts_it() {
    let course = Course::new(&[
        (sent("ada", LATE, "a.c"), RIGHT),
        (sent("bram", "Oct 7, 2026 1200 AM", "b.c"), RIGHT),
        (sent("mei", "Oct 30, 2026 100 PM", "m.c"), RIGHT),
    ]);
    course.grade_with_roster(&["--manual", "full", "--late-penalty", "10%"]);
    assert_eq!(course.standings(), "ada 9, bram 8, mei 0, tove missing");
    assert_says(course.read("out/feedback/bram.html"), &["8 of 10", "2 days late"]);

    course.write("out/marks.csv", "id,extension\nbram,1 day\nmei,10/30/2026\n");
    assert_says(course.grade(&[]), &["8/10 → 9/10: late penalty 2 → 1"]);
    assert_eq!(course.standings(), "ada 9, bram 9, mei 10, tove missing");

    course.grade(&["--forget", "late-penalty"]);
    assert_eq!(course.standings(), "ada late, bram late, mei 10, tove missing");
}

#[test]
fn under_a_penalty_the_better_attempt_counts_unless_the_other_is_marked() {
    let three_days_late = "Oct 8, 2026 100 PM";
    let mut entries = vec![
        (sent("ada", ON_TIME, "a.c"), RIGHT),
        (sent("ada", three_days_late, "a.c"), RIGHT),
        (sent("bram", ON_TIME, "b.c"), WRONG),
        (sent("bram", three_days_late, "b.c"), RIGHT),
        (sent("mei", ON_TIME, "m.c"), WRONG),
    ];
    let course = Course::new(&entries);
    course.grade_with_roster(&["--manual", "full", "--late-penalty", "10%"]);
    assert_eq!(course.standings(), "ada 10, bram 7, mei 4, tove missing");

    course.write("out/marks.csv", "id,style\nmei,1\n");
    entries.push((sent("mei", LATE, "m.c"), RIGHT));
    course.download(&entries);
    assert_says(
        course.grade(&[]),
        &["the late one 7 after its penalty. The one on time counts, since it has marks"],
    );
    assert_eq!(course.standings(), "ada 10, bram 7, mei 3, tove missing");
}

#[test]
fn a_students_own_deadline_is_shown() {
    let course = Course::usual();
    course.write("out/marks.csv", "id,extension\ntove,2 minutes\n");
    let own = "Tue Oct 6, 2026, 12:01 AM UTC";
    assert_says(
        course.grade_with_roster(&[]),
        &[&format!("Late even for their own deadline, {own}")],
    );
    assert_says(course.read("out/feedback/tove.html"), &[own]);
    course.write("out/marks.csv", "id,extension\ntove,10/9/2026\n");
    course.grade(&[]);
    assert_says(course.read("out/feedback/tove.html"), &["8 of 10", "Fri Oct 9, 2026, 11:59 PM"]);
}

#[test]
fn a_folder_copied_without_its_hidden_part_stops_the_run() {
    let course = Course::usual();
    course.grade_with_roster(&[]);
    fs::remove_dir_all(course.path("out/.labcheck")).unwrap();
    let lost = "give them again: --due 2026-10-05T23:59:00+00:00";
    assert_refused(course.grading(&["--roster", "roster.csv"]), lost);
    assert_refused(course.command(&["mark", "out"]), "has lost its hidden folder");
    course.grade(&["--roster", "roster.csv", "--due", "2026-10-05T23:59:00+00:00"]);
    assert_eq!(course.standings(), "ada 8, bram 2, mei 2, tove late");
}
