//! What people read: the pages in Chromium, the terminal and the spreadsheets.

use serde_json::json;

use super::*;
use crate::browser::Browser;
use crate::support::repo;

#[test]
fn the_class_report_works_from_a_file() {
    let Some(browser) = Browser::start() else { return };
    let markup = "<img src=x onerror=document.title=1>";
    let mut entries = Course::usual_entries();
    entries.push((format!("49-88 - {markup} - {ON_TIME} - {markup}.c"), WRONG));
    let course = Course::new(&entries);
    course.grade(&["--due", DUE, "--manual", "full"]);
    browser.open_file(&course.path("out/index.html"));

    assert_says(
        browser.text("#todo"),
        &["Waiting for your decision", "Is that a greeting?", "Tove"],
    );
    assert_says(browser.text("#rates"), &["greets", "2 · 50%", "Nobody failed builds"]);
    assert_says(browser.text("#faults section"), &["It said bye", "Bram Vale", markup]);
    let texts = |selector: &str| {
        let all = format!("[...document.querySelectorAll('{selector}')]");
        browser.evaluate(&format!("return {all}.map(node => node.textContent).join('|')"))
    };
    assert_eq!(texts("#histogram .count"), "||||||||2||||||||||||2");
    for order in ["43|41|49|42|40", "40|41|49|42|43"] {
        browser.click("#students th:nth-child(4) button");
        assert_eq!(texts("#students td:nth-child(2)"), order);
    }
    let loaded = "return [document.images.length, performance.getEntriesByType('resource').length]";
    assert_eq!(browser.evaluate(loaded), json!([0, 0]));
    browser.resize(390, 800);
    let fits = "return document.documentElement.scrollWidth <= innerWidth";
    assert_eq!(browser.evaluate(fits), true);

    // A fault leads to each student who has it, and a student to their source.
    assert_says(texts("#faults .screen"), &["bye"]);
    let shown =
        || browser.evaluate("return document.querySelector('#viewer iframe').getAttribute('src')");
    browser.click("#faults a[href$='41.html#finding-greets']");
    browser.click("#viewer-next");
    assert_eq!(shown(), "feedback/49.html#finding-greets");
    browser.click("#viewer-source");
    assert_eq!(shown(), "feedback/49.html#source");

    browser.open_file(&course.path("out/feedback/41.html"));
    assert_eq!(browser.text("#score"), "4 of 10 points.");
    assert_eq!(browser.text(".source .string"), "<stdio.h>");
    let page = course.read("out/feedback/41.html");
    assert!(["Quill", "梅", "Tove", "index.html"].iter().all(|other| !page.contains(other)));
}

#[test]
fn a_students_text_stays_text() {
    let course = Course::new(&[("=SUM(1,2)\x1b[2J/a.c", RIGHT), ("B/@x\x1b[2J.pdf", "")]);
    let output = course.grading(&[]).env("CLICOLOR_FORCE", "1").assert().success();
    assert!(!String::from_utf8_lossy(&output.get_output().stdout).contains("\x1b[2J"));
    for sheet in ["out/grades.csv", "out/marks.csv"] {
        assert_says(course.read(sheet), &["\n\"'=SUM(1,2)␛[2J\",\"'=SUM"]);
    }
    course.write("out/marks.csv", course.read("out/marks.csv").replace("\",,,,,", "\",,,2,,"));
    course.grade(&[]);
    assert_eq!(course.student("=SUM(1,2)\x1b[2J")["score"], 10.0);
}

#[test]
fn the_example_class_is_graded_as_its_page_says() {
    let course = Course::usual();
    let example = repo("docs/example-class");
    let mut grade = course.command(&["grade", "gettysburg-5", "--out", "out", "--due", DUE]);
    grade.arg(example.join("download.zip")).arg("--roster").arg(example.join("roster.csv"));
    grade.assert().success();
    let page = fs::read_to_string(example.join("README.md")).unwrap();
    for student in course.students() {
        let failed = crate::support::with_status(&student, "fail").join(", ");
        let [name, status] = ["name", "status"].map(|field| student[field].as_str().unwrap());
        assert_says(&page, &[&format!("| {name} | {status} | {failed} |").replace("  ", " ")]);
    }
}

#[test]
fn one_cause_is_told_once_and_every_link_leads_somewhere() {
    let mut entries = Course::usual_entries();
    entries[0].1 = "#include <graphics.h>\nint main(void) { return 0; }\n";
    let course = Course::new(&entries);
    course.grade_with_roster(&[]);
    let index = course.read("out/index.html");
    assert_eq!(index.matches("could not be built here").count(), 1);
    for link in
        index.split("<a ").filter_map(|tag| tag.split("href=\"feedback").nth(1)?.split('"').next())
    {
        let (page, anchor) = link.split_once("html").unwrap();
        let page = course.read(&format!("out/feedback/{}html", page.trim_start_matches("&#x2f;")));
        assert!(anchor.is_empty() || page.contains(&format!("id=\"{}\"", &anchor[1..])), "{link}");
    }
    assert_says(course.read("out/feedback/tove.html"), &["Not graded: late", "hello"]);
}
