//! `labcheck mark`, in Chromium and over HTTP.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use super::questions::QUESTION;
use super::*;
use crate::browser::{Browser, http};
use crate::support::Running;

const ENTER: char = '\u{e007}';
const TAB: char = '\u{e004}';
const DOWN: char = '\u{e015}';
const JSON: &str = "application/json";

/// A `labcheck mark` of the test's own, on loopback.
pub struct Marker {
    process: Running,
    pub link: String,
}

fn text_of(
    response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
) -> Result<String, String> {
    let mut response = response.unwrap();
    let text = response.body_mut().read_to_string().unwrap();
    if response.status().is_success() { Ok(text) } else { Err(text) }
}

impl Marker {
    pub fn start(course: &Course) -> Self {
        let mut command = course.process(&["mark", "out"]);
        let mut process =
            Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut link = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut link).unwrap();
        assert!(link.starts_with("http://127.0.0.1:"), "mark did not start");
        Self { process, link: link.trim().to_owned() }
    }

    fn kill(mut self) {
        self.process.0.kill().unwrap();
    }

    pub fn get(&self, path: &str) -> Value {
        serde_json::from_str(&text_of(http().get(format!("{}{path}", self.link)).call()).unwrap())
            .unwrap()
    }

    pub fn change(&self, who: &str, mut action: Value) -> Result<(), String> {
        action["who"] = who.into();
        let request = http().post(format!("{}change", self.link)).content_type(JSON);
        text_of(request.send(action.to_string())).map(drop)
    }

    /// Looks at the student first, as the page does.
    pub fn set(&self, who: &str, student: &str, field: &str, value: &str) -> Result<(), String> {
        let shown = self.get(&format!("student/{student}"));
        let cells = shown["cells"].as_array().unwrap().iter().filter(|cell| cell["field"] == field);
        let seen: Vec<_> = cells.map(|cell| &cell["text"]).collect();
        let cell = json!({"student": student, "field": field, "value": value, "seen": seen});
        self.change(who, json!({"action": "set", "cells": [cell]}))
    }

    fn undo_last(&self, who: &str) -> Result<(), String> {
        self.change(who, json!({"action": "undo", "change": self.get("history")[0]["id"]}))
    }

    pub fn wait_for_pages(&self) {
        while self.get("status")["isWritten"] == false {
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// The id and the score of each row of the import file.
fn exported(course: &Course) -> String {
    let import = course.read("out/import.csv");
    let rows = import.lines().skip(1).map(|row| row.split(',').collect::<Vec<_>>()[1..3].join(" "));
    rows.collect::<Vec<_>>().join(", ").replace('#', "")
}

/// Presses `keys`, and waits for what they started.
fn press(browser: &Browser, keys: &str) {
    browser.press(keys);
    browser.find("body[data-pending='0']");
}

#[test]
fn a_class_is_marked_by_keyboard_and_survives_a_kill() {
    let Some(browser) = Browser::start() else { return };
    let course = Course::with_a_question();
    let marker = Marker::start(&course);
    browser.open(&marker.link);
    assert_eq!(browser.text("#name"), "Ada Quill");
    press(&browser, "f");

    assert_eq!(browser.text("#name"), "Bram Vale");
    assert_says(browser.text("#finding-greets"), &["It said bye"]);
    let markup = "<img src=x onerror=alert(1)> Why bye?";
    press(&browser, &format!("{DOWN}{DOWN}l{markup}{ENTER}"));
    assert_eq!(browser.text("[data-line='2'] + .remark"), markup);
    press(&browser, &format!("dAll on one line{TAB}0.5{ENTER}"));
    press(&browser, "f");

    assert_eq!(browser.text("#name"), "梅 李");
    press(&browser, "1");
    press(&browser, &format!("cSee me{ENTER}"));
    press(&browser, "f");
    // A slip, and its undoing.
    press(&browser, "1");
    press(&browser, "z");
    assert_eq!(exported(&course), "ada 25, bram 8.75");

    browser.click("#deductions .edit");
    press(&browser, &format!("{TAB}1{ENTER}"));
    press(&browser, "g");
    assert_eq!(browser.text("#group-text"), QUESTION);
    assert_says(browser.text("#evidence"), &["梅 李", "howdy"]);
    press(&browser, "n");
    assert_says(browser.text("#evidence"), &["Tove", "howdy"]);
    press(&browser, "r");

    marker.kill();
    let marker = Marker::start(&course);
    marker.wait_for_pages();
    assert_eq!(exported(&course), "ada 25, bram 7.5, mei 22.5");
    browser.open(&marker.link);
    assert_eq!(browser.text("#name"), "Tove O'Marsh");
    assert_eq!(browser.text("#progress"), "3 of 4 marked");
    press(&browser, "a");
    assert!(!browser.text("body").contains("Tove"));

    browser.open_file(&course.path("out/feedback/bram.html"));
    assert_eq!(browser.text("#score"), "3 of 10 points.");
    assert_says(browser.text("main"), &["7.5 of 25", "−1 on style: All on one line"]);
    assert_eq!(browser.text(".source .marked + .remark"), markup);
    assert_says(course.read("out/feedback/mei.html"), &["9 of 10", "See me"]);
    assert_says(course.read("out/questions.csv"), &[",2,right"]);
}

#[test]
fn a_students_text_stays_text_and_a_refused_mark_stays_in_its_box() {
    let Some(browser) = Browser::start() else { return };
    let markup = "<img src=x onerror=alert(1)>";
    let source = format!("{}// </script>{markup}\n", WRONG.replace("bye", markup));
    let course = Course::new(&[(format!("{markup}/{markup}.c"), source)]);
    course.grade(&[]);
    let marker = Marker::start(&course);
    browser.open(&marker.link);
    assert_eq!(browser.text("#name"), markup);
    assert_says(browser.text("#middle"), &[&format!("</script>{markup}")]);
    browser.send_keys("#points-style", &format!("20{ENTER}"));
    assert_says(
        browser.text("#alerts p"),
        &["Not saved", "`20` under style is not points from 0 to 2"],
    );
    assert_eq!(browser.evaluate("return document.activeElement.value"), "20");
    for keys in ["\u{e00c}", "g", "h"] {
        assert_eq!(browser.evaluate("return document.images.length"), 0);
        press(&browser, keys);
    }
    assert_says(browser.text("#evidence"), &[markup]);
}

#[test]
fn two_markers_and_a_spreadsheet_lose_nothing() {
    let course = Course::new(&(10..22).map(|n| (format!("s{n}.c"), RIGHT)).collect::<Vec<_>>());
    course.grade(&[]);
    let marker = Marker::start(&course);
    let opened = course.read("out/marks.csv");
    std::thread::scope(|threads| {
        for (who, students) in [("instructor", 10..15), ("ann", 15..20)] {
            let marker = &marker;
            threads.spawn(move || {
                students
                    .for_each(|n| marker.set(who, &format!("s{n}"), "points:style", "1").unwrap())
            });
        }
    });
    // The spreadsheet saves the copy that it opened before all that.
    let saved = opened.replace("s20,s20,,,", "s20,s20,,,0").replace("s14,s14,,,", "s14,s14,,,2");
    course.write("out/marks.csv", saved);
    marker.wait_for_pages();
    let scores =
        || course.students().iter().map(|s| s["score"].to_string()).collect::<Vec<_>>().join(" ");
    assert_eq!(scores(), "9.0 9.0 9.0 9.0 10.0 9.0 9.0 9.0 9.0 9.0 8.0 8.0");
    assert_says(course.read("out/index.html"), &["changed `style` of s14 in marks.csv at once"]);

    // What is cleared in a copy that has the page's marks stays clear.
    course
        .write("out/marks.csv", course.read("out/marks.csv").replace("s10,s10,,,1", "s10,s10,,,"));
    marker.wait_for_pages();
    assert_eq!(course.student("s10")["final"], false);

    let unseen = json!({"student": "s15", "field": "points:style", "value": "2", "seen": []});
    let refusal = marker.change("instructor", json!({"action": "set", "cells": [unseen]}));
    assert_says(refusal.unwrap_err(), &["someone else has just changed this"]);
    marker.set("instructor", "s15", "comment", "=1+1").unwrap();
    assert_says(course.read("out/marks.csv"), &[",'=1+1,"]);
    assert_says(marker.undo_last("ann").unwrap_err(), &["only instructor"]);
}

#[test]
fn a_slip_in_a_spreadsheet_stops_the_export_until_it_is_mended() {
    let course = Course::usual();
    course.grade_with_roster(&["--manual", "full"]);
    let marker = Marker::start(&course);
    course.write("out/marks.csv", "id,style\nada,15\n");
    assert_says(&marker.get("status")["problem"], &["`15` under style"]);
    assert!(marker.set("ann", "bram", "comment", "Hm").is_err());
    assert_eq!(exported(&course), "");
    course.write("out/marks.csv", "id,style\nada,1.5\n");
    assert_eq!(marker.get("status")["problem"], Value::Null);
    assert_eq!(exported(&course), "ada 23.75, bram 10");
}

#[test]
fn an_assistant_brings_their_files_back() {
    let (course, laptop) = (Course::with_a_question(), Course::usual());
    let marker = Marker::start(&course);
    marker
        .change("instructor", json!({"action": "share", "names": ["instructor", "Ann"]}))
        .unwrap();
    marker.wait_for_pages();
    let copy = |from: &Course, to: &Course, name: &Path| {
        write(
            &to.path("out"),
            name.to_str().unwrap(),
            fs::read(from.path("out").join(name)).unwrap(),
        );
    };
    contents(&course.path("out")).keys().for_each(|name| copy(&course, &laptop, name));
    let deduction = |student, text| json!({"action": "deduction", "text": text, "points": "1", "requirement": "style", "student": student});
    marker.change("instructor", deduction("ada", "Poor names")).unwrap();

    let anns = Marker::start(&laptop);
    assert_eq!(anns.get("student/bram")["student"]["marker"], "ann");
    anns.change("ann", deduction("bram", "No comments")).unwrap();
    anns.set("ann", "tove", "points:style", "2").unwrap();
    anns.change("ann", json!({"action": "answer", "id": "q1", "answer": "wrong"})).unwrap();
    for name in ["history/ann.jsonl", "marks-ann.csv"] {
        copy(&laptop, &course, name.as_ref());
    }
    marker.wait_for_pages();
    assert_eq!(exported(&course), "ada 22.5, bram 7.5, tove 17.5");
    assert_says(
        course.read("out/deductions.csv"),
        &["d1,Poor names,1,style", "ann_1,No comments,1,style"],
    );
}

#[test]
fn mends_extensions_and_matches_are_judged_at_once() {
    let broken = RIGHT.replace(");", ")");
    let mut entries = Course::usual_entries();
    entries[0].1 = &broken;
    entries[1].0 = entries[1].0.replace("Vale", "Vail");
    let course = Course::new(&entries);
    course.grade_with_roster(&["--manual", "full"]);
    let marker = Marker::start(&course);
    assert_eq!(exported(&course), "ada 5");
    let mend =
        json!({"action": "mend", "student": "ada", "seen": [], "texts": [RIGHT], "points": "1"});
    marker.change("instructor", mend).unwrap();
    marker.set("instructor", "tove", "extension", "10 minutes").unwrap();
    marker.set("instructor", "41", "points:style", "0").unwrap();
    let matching =
        json!({"action": "match", "student": "41", "to": "bram", "is_same_person": false});
    marker.change("instructor", matching).unwrap();
    assert_eq!(exported(&course), "ada 22.5, bram 5, tove 25");
    // That mark is in the sender's row.
    marker.set("instructor", "bram", "points:style", "1").unwrap();
    assert_eq!(exported(&course), "ada 22.5, bram 7.5, tove 25");
    marker.undo_last("instructor").unwrap();
    marker.wait_for_pages();
    assert_eq!(course.read("out/submissions/ada/a.c"), broken);
    assert_says(
        course.read("out/feedback/ada.html"),
        &["What your instructor changed", "line added", "−1: Your program had"],
    );

    let undoing = json!({"action": "undo", "change": marker.get("history")[2]["id"]});
    marker.change("instructor", undoing).unwrap();
    assert_eq!(exported(&course), "ada 22.5, tove 25");
    // The next lab's download takes this one's name, and is never judged in its place.
    course.download(&Course::usual_entries()[2..]);
    marker.set("instructor", "tove", "extension", "").unwrap();
    assert_says(marker.get("class"), &["download.zip has changed"]);
    assert_eq!(exported(&course), "ada 22.5");

    assert_refused(course.grading(&[]), "stop it if it is `labcheck mark`");
    drop(marker);
    course.download(&entries);
    course.grade(&[]);
    assert_eq!(course.standings(), "ada 9, bram unmatched, mei 4, tove late, 41 unmatched");
}

#[test]
fn a_request_without_the_secret_or_from_another_site_gets_nothing() {
    let course = Course::usual();
    course.grade_with_roster(&[]);
    let marker = Marker::start(&course);
    marker.wait_for_pages();
    let before = contents(&course.path("out"));
    let root = marker.link.trim_end_matches('/').rsplit_once('/').unwrap().0;
    let cell = json!({"student": "ada", "field": "points:style", "value": "0", "seen": []});
    let change = json!({"who": "instructor", "action": "set", "cells": [cell]}).to_string();
    let tries = [
        (format!("{root}/"), ("accept", "*/*")),
        (format!("{root}/{}/", "0".repeat(32)), ("accept", "*/*")),
        (marker.link.clone(), ("origin", "http://other.example")),
        (marker.link.clone(), ("origin", "null")),
        (marker.link.clone(), ("sec-fetch-site", "same-site")),
    ];
    for (start, (name, value)) in tries {
        for path in ["", "class", "student/ada", "page/ada", "main.js"] {
            let refusal = text_of(http().get(format!("{start}{path}")).header(name, value).call());
            assert!(!refusal.unwrap_err().contains("Ada"));
        }
        let request = http().post(format!("{start}change")).header(name, value).content_type(JSON);
        text_of(request.send(&change)).unwrap_err();
    }
    // What a plain form can send.
    text_of(http().post(format!("{}change", marker.link)).content_type("text/plain").send(&change))
        .unwrap_err();
    assert!(before == contents(&course.path("out")));
}
