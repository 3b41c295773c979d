//! A results folder that labcheck 0.1.0 wrote.

use super::marking::Marker;
use super::*;
use crate::support::repo;

fn released() -> Course {
    let mut entries = Course::usual_entries();
    entries[1].1 = "#include <stdio.h>\nint main(void) { puts(\"<bye> & so on\"); }\n";
    entries.push((format!("49-88 - Nuno Ferro - {ON_TIME} - n.c"), RIGHT));
    let course = Course::new(&entries);
    let folder = repo("tests/e2e/class/release-0.1.0");
    for name in contents(&folder).into_keys() {
        write(&course.path("out"), name.to_str().unwrap(), fs::read(folder.join(&name)).unwrap());
    }
    course
}

/// Each field that the release wrote is still there, with its value.
#[track_caller]
fn assert_holds(now: &Value, before: &Value) {
    match before {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, value)| assert_holds(&now[name], value))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().unwrap().len(), items.len(), "{now}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&now[at], item));
        }
        _ => assert_eq!(now, before),
    }
}

#[test]
fn it_opens_whole_for_marking_with_nothing_else_at_hand() {
    let course = released();
    fs::remove_dir_all(course.path("lab")).unwrap();
    fs::remove_file(course.path("download.zip")).unwrap();
    let runs = || {
        course
            .read("out/feedback/bram.html")
            .split("<h2")
            .find(|part| part.starts_with(">Runs"))
            .map(String::from)
    };
    let (students, import, names, run) =
        (course.students(), course.read("out/import.csv"), course.feedback_names(), runs());

    let marker = Marker::start(&course);
    marker.wait_for_pages();
    assert_holds(&course.students().into(), &students.into());
    assert_eq!(
        (course.read("out/import.csv"), course.feedback_names(), runs()),
        (import, names, run)
    );

    marker.set("instructor", "bram", "points:style", "1").unwrap();
    marker.set("instructor", "mei", "points:greets", "").unwrap();
    marker.set("instructor", "tove", "extension", "1").unwrap();
    assert_says(marker.get("class"), &["does not say where the download is"]);
    // Mei's doubt is open again, and Tove's score waits for the extension.
    assert!(
        course.read("out/import.csv").ends_with("Indicator\n#001,#ada,23.75,#\n#002,#bram,7.5,#\n")
    );
}

#[test]
fn it_is_graded_again_as_it_was() {
    let course = released();
    let (import, marks) = (course.read("out/import.csv"), course.read("out/marks.csv"));
    assert!(!course.grade(&["--roster", "roster.csv"]).contains("Moved"));
    assert_eq!((course.read("out/import.csv"), course.read("out/marks.csv")), (import, marks));
}
