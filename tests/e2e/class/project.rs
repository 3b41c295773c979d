//! A class that hands in a project of several parts.

use serde_json::json;

use super::marking::Marker;
use super::*;
use crate::browser::Browser;
use crate::project::{GREET, SHOUT, WHISPER, gettysburg, two_parts};

const FULL: &[&str] = &["--manual", "full"];

/// One upload a day from October 1, each of one file.
fn daily<T: AsRef<str>>(id: &str, files: &[(&str, T)]) -> Vec<(String, String)> {
    let upload = |((name, text), day): (&(&str, T), u32)| {
        (sent(id, &format!("Oct {day}, 2026 100 PM"), name), text.as_ref().to_owned())
    };
    files.iter().zip(1..).map(upload).collect()
}

fn unnamed(id: &str, samples: &[&str]) -> Vec<(String, String)> {
    daily(id, &samples.iter().map(|name| ("main.cpp", gettysburg(name))).collect::<Vec<_>>())
}

impl Course {
    fn of_two_parts(entries: &[Vec<(String, String)>]) -> Self {
        let course = Self::new(&entries.concat());
        two_parts(&course.path("lab"));
        course
    }

    fn grade_as(&self, assignment: &str, out: &str, flags: &[&str]) -> String {
        let args = ["grade", assignment, "download.zip", "--out", out, "--roster", "roster.csv"];
        let done = self.command(&[&args, FULL, flags].concat()).assert().success();
        String::from_utf8(done.get_output().stdout.clone()).unwrap()
    }

    /// Each row's username and score.
    fn imported(&self, out: &str) -> String {
        let text = self.read(&format!("{out}/import.csv"));
        let rows = text.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>());
        let rows = rows.map(|row| format!("{} {}", &row[1][1..], row[row.len() - 2]));
        rows.collect::<Vec<_>>().join(", ")
    }
}

#[test]
fn gettysburg_is_graded_from_five_uploads_five_files_or_five_folders() {
    // Bram lacks part 4, Mei mends part 2 after part 3, and Tove's part 3 loses 3 points.
    let class = [
        ("ada", &["1", "2", "3", "4", "5"][..]),
        ("bram", &["1", "2", "3", "5"]),
        ("mei", &["1", "2/typed-zeros", "3", "2", "4", "5"]),
        ("tove", &["1", "2", "3/flip-one-or-two", "4", "5"]),
    ];
    let named = |name: fn(&str) -> String| {
        let mut entries = BTreeMap::new();
        for (id, samples) in class {
            for (at, sample) in samples.iter().enumerate() {
                let is_resent = samples[..at].iter().any(|earlier| earlier[..1] == sample[..1]);
                let when = if is_resent { "Oct 5, 2026 900 PM" } else { ON_TIME };
                entries.insert(sent(id, when, &name(&sample[..1])), gettysburg(sample));
            }
        }
        entries.into_iter().collect::<Vec<_>>()
    };
    let uploads = class.iter().flat_map(|(id, samples)| unnamed(id, samples)).collect();
    for entries in
        [uploads, named(|n| format!("part{n}.cpp")), named(|n| format!("Part {n}/main.cpp"))]
    {
        let course = Course::new(&entries);
        course.write("roster.csv", ROSTER.replace("MaxPoints:25", "MaxPoints:100"));
        let summary = course.grade_as("gettysburg", "out", &[]);
        assert_eq!(course.imported("out"), "ada 100, bram 80, mei 100, tove 97", "{summary}");
        assert_says(summary, &["gettysburg-4: No program was found for this part."]);
        assert_says(course.read("out/grades.csv"), &["gettysburg-3/flip"]);

        course.grade_as("gettysburg-3", "three", &[]);
        assert_eq!(course.imported("three"), "ada 100, bram 100, mei 100, tove 85");
        course.grade_as("gettysburg-4", "four", &[]);
        assert_eq!(course.imported("four"), "ada 100, mei 100, tove 100");
    }
}

#[test]
fn a_second_try_does_not_fill_a_missing_part_and_a_doubt_is_asked() {
    let mut retouched = unnamed("mei", &["1", "2", "2", "4", "5"]);
    retouched[2].1 += "// Part 3?\n";
    let course = Course::new(
        &[
            unnamed("ada", &["1", "2/typed-zeros", "2", "4", "5"]),
            unnamed("bram", &["1", "3/flip-one-or-two", "4", "5"]),
            retouched,
            unnamed("tove", &["1", "2", "3/does-not-compile", "4", "5"]),
        ]
        .concat(),
    );
    let summary = course.grade_as("gettysburg", "out", &[]);
    assert_says(summary, &["Is it right or wrong to count main.cpp of upload 3 as gettysburg-3?"]);
    assert_eq!(course.standings(), "ada 80, bram 77, mei 80, tove 82");
    assert_eq!(course.imported("out"), "ada 20, bram 19.25, tove 20.5");

    let questions = course.read("out/questions.csv");
    let marks = "id,gettysburg-3/style,gettysburg-3/wording,gettysburg-3/random\nmei,0,0,0\n";
    course.write("out/marks.csv", marks);
    for (answer, score) in [("right", 90.0), ("wrong", 80.0)] {
        course.write("out/questions.csv", format!("{}{answer}\n", questions.trim_end()));
        course.grade_as("gettysburg", "out", &[]);
        let mei = course.student("mei");
        assert_eq!((mei["score"].as_f64(), mei["final"].as_bool()), (Some(score), Some(true)));
    }
}

#[test]
fn a_second_try_does_not_push_later_parts_into_a_gap() {
    let mut entries = unnamed("ada", &["1", "2", "2", "3", "5"]);
    entries[2].1 += "// Tidied.\n";
    let course = Course::new(&entries);
    course.grade_as("gettysburg", "out", &[]);
    assert_eq!(course.imported("out"), "ada 20");
}

#[test]
fn a_draft_of_one_part_is_not_taken_for_the_part_before() {
    let course = Course::new(&unnamed("ada", &["4", "5"]));
    course.grade_as("gettysburg-5", "out", &["--due", "Oct 1"]);
    assert_eq!(course.student("ada")["score"], 16.9);
}

#[test]
fn canvas_keeps_each_copy_of_a_file_for_a_project() {
    let names = ["main.cpp", "main-1.cpp", "main-2.cpp"].into_iter().zip(["1", "2", "3"]);
    let entries = names.map(|(name, n)| (format!("quillada_5521_90441{n}_{name}"), gettysburg(n)));
    let course = Course::new(&entries.collect::<Vec<_>>());
    let grade = ["grade", "gettysburg", "download.zip", "--out", "out", "--manual", "full"];
    course.command(&grade).assert().success();
    assert_eq!(course.standings(), "5521 60");
    let own_deadline = [&grade[..], &["--due", "gettysburg-1=2026-10-05"]].concat();
    assert_refused(course.command(&own_deadline), "does not say when each part came");
}

#[test]
fn each_part_has_its_own_deadline() {
    let (greet, shout, whisper) = (("main.py", GREET), ("main.py", SHOUT), ("main.py", WHISPER));
    let course = Course::of_two_parts(&[
        daily("ada", &[greet, shout]),
        daily("bram", &[shout, greet]),
        daily("mei", &[greet, whisper, shout]),
        daily("tove", &[("notes.txt", ""), ("notes.txt", ""), greet]),
    ]);
    let summary = course.grade_as("lab", "out", &["--due", "Oct 2", "--due", "greet=Oct 1"]);
    assert_says(summary, &["greet due Thu Oct 1", "greet: This part came after its deadline"]);
    assert_eq!(course.standings(), "ada 100, bram 75, mei 70, tove late");

    // Bram's day costs a tenth of 25, and Mei's a tenth of 75, which beats her attempt on time.
    for penalty in ["10%", "10"] {
        course.grade_as("lab", "out", &["--late-penalty", penalty]);
        assert_eq!(course.standings(), "ada 100, bram 97.5, mei 92.5, tove 20");
    }
    assert_says(course.read("out/feedback/bram.html"), &["greet is 1 day late: 2.5 off"]);
    // Her notes may be what she meant for the missing part.
    assert_eq!(course.student("tove")["open_points"], 75.0);

    course.write("out/marks.csv", "id,extension\nbram,1 day\nada,Oct 1\n");
    course.grade_as("lab", "out", &["--forget", "late-penalty"]);
    assert_eq!(course.standings(), "ada 100, bram 100, mei 70, tove late");
    assert_refused(course.grading(&["--due", "great=Oct 1"]), "did you mean `greet`?");
}

#[test]
fn a_replacement_stands_in_only_for_its_own_part() {
    let course = Course::of_two_parts(&[
        daily("ada", &[("part1.py", GREET), ("part2.zip", "PK damaged")]),
        daily("bram", &[("part1.py", GREET), ("part2.py", SHOUT), ("part2.py", WHISPER)]),
    ]);
    course.grade_as("lab", "out", &[]);
    assert_eq!(course.standings(), "ada 25, bram 70, mei missing, tove missing");
    assert_eq!(course.imported("out"), "bram 17.5");
    course.write("out/replacements/ada/part2.py", SHOUT);
    course.grade_as("lab", "out", &[]);
    assert_eq!(course.imported("out"), "ada 25, bram 17.5");
}

#[test]
fn a_part_is_mended_on_the_marking_page_and_a_missing_one_gets_no_style() {
    let course = Course::of_two_parts(&[
        daily("ada", &[("part1.py", GREET)]),
        daily("bram", &[("part1.py", GREET), ("part2.py", "print('HEY!'\n")]),
    ]);
    course.grade_with_roster(&[]);
    let marker = Marker::start(&course);
    let mend = json!({"action": "mend", "student": "bram", "seen": [], "texts": [GREET, SHOUT], "points": "1"});
    marker.change("instructor", mend).unwrap();
    marker.set("instructor", "bram", "points:shout/style", "5").unwrap();
    assert_eq!(marker.get("student/bram")["student"]["score"], 94.0);

    let Some(browser) = Browser::start() else { return };
    browser.open(&marker.link);
    assert_eq!(browser.text("#name"), "Ada Quill");
    browser.press("f");
    browser.find("body[data-pending='0']");
    assert_eq!(course.imported("out"), "ada 6.25");
}

#[test]
fn parts_in_other_words_than_the_solutions_go_by_what_they_do() {
    let reworded = |(name, text): (String, String)| {
        let changes = [
            ("The result of the coin flip was", "The coin shows"),
            ("Do you predict the coin will come out", "Pick"),
            ("Stand by to fight", "Get ready"),
            ("You have chosen", "You picked"),
        ];
        (name, changes.iter().fold(text, |text, (old, new)| text.replace(old, new)))
    };
    let entries = [unnamed("ada", &["2", "3"]), unnamed("bram", &["1", "3"])].concat();
    let course = Course::new(&entries.into_iter().map(reworded).collect::<Vec<_>>());
    course.grade_as("gettysburg", "out", &[]);
    assert_eq!(
        course.student("ada")["files"],
        json!(["gettysburg-2/main.cpp", "gettysburg-3/main.cpp"])
    );
    assert_eq!(
        course.student("bram")["files"],
        json!(["gettysburg-1/main.cpp", "gettysburg-3/main.cpp"])
    );
}

#[test]
fn shards_of_a_project_merge_to_the_same_grades() {
    let course = Course::of_two_parts(&[
        daily("ada", &[("a.py", GREET), ("a.py", SHOUT)]),
        daily("bram", &[("b.py", WHISPER)]),
    ]);
    let due = ["--due", "shout=Oct 1", "--late-penalty", "10%"];
    course.grade_as("lab", "out", &due);
    assert_eq!(course.standings(), "ada 92.5, bram 45, mei missing, tove missing");
    for (out, shard) in [("a", "1/2"), ("b", "2/2")] {
        course.grade_as("lab", out, &[&due[..], &["--shard", shard]].concat());
    }
    course.command(&["merge", "a", "b", "--out", "merged"]).assert().success();
    assert_eq!(course.read("merged/grades.csv"), course.read("out/grades.csv"));
}

#[test]
fn two_programs_for_one_assignment_are_left_open() {
    let course =
        Course::new(&[(sent("ada", ON_TIME, "a.c"), RIGHT), (sent("ada", ON_TIME, "b.c"), WRONG)]);
    assert_says(course.grade_with_roster(FULL), &["Waiting for your decision", "several programs"]);
    assert_eq!(course.student("ada")["open_points"], 8.0);
}
