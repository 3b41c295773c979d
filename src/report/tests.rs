use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::judge::{ScreenLine, Verdict};
use crate::language::{Language, Source};
use crate::testing::for_all;

const REQUEST: Request =
    Request { command: Some("labcheck check sums a.cpp"), case: None, width: None };

/// One verdict of each kind, with `printed` wherever a student's text can appear.
fn example(printed: &str, hidden: bool) -> Report {
    let verdict = |id: &str, status: &str, points: f64, message: &str| {
        json!({
            "id": id, "status": status, "points": points, "max_points": 2, "message": message,
            "rule": format!("The rule about {id}, which is long enough to need a second line on a terminal."),
            "open": status == "review" || status == "manual",
        })
    };
    let mut wrong = verdict("total", "fail", 0.5, &format!("The total {printed} is wrong."));
    wrong["expected"] = "7".into();
    wrong["appeared"] = printed.into();
    wrong["notes"] = json!([format!("It printed {printed}.")]);
    wrong["case"] = "two numbers".into();
    wrong["line"] = 40.into();
    let mut report: Report = serde_json::from_value(json!({
        "version": 1, "assignment": "sums", "title": "Sums", "score": 0, "max_score": 0,
        "open_points": 0, "final": false, "warnings": ["a.cpp:3: ‘sum’ is used uninitialized"],
        "files": ["a.cpp"], "toolchain": "g++ 12",
        "sandbox": {"landlock": 3, "seccomp": true, "notification": true},
        "requirements": [
            verdict("builds", "pass", 2.0, ""),
            wrong,
            verdict("mean", "review", 0.0, "No mean was recognised."),
            verdict("largest", "skipped", 0.0, "There was no total to compare."),
            verdict("style", "manual", 0.0, ""),
        ],
        "runs": [{
            "name": "two numbers", "hidden": hidden, "args": [], "typed": ["3", "4", ""],
            "draws": ["1/2"], "took_draws": true, "ending": "It ended by itself.",
            "screen": [
                {"number": 1, "output": "First: ", "typed": "3"},
                {"number": 2, "output": "Second: ", "typed": "4"},
                {"number": 40, "output": format!("Total: {printed}")},
                {"number": 41, "output": "Press Enter", "typed": ""},
            ],
            "reference": [
                {"number": 1, "output": "A? ", "typed": "3"},
                {"number": 2, "output": "B? ", "typed": "4"},
                {"number": 3, "output": "7"},
            ],
        }],
    }))
    .unwrap();
    report.total();
    report
}

fn plain(report: &Report, request: Request) -> String {
    anstream::adapter::strip_str(&text::report(report, request)).to_string()
}

#[test]
fn text_explains_each_finding() {
    let request = Request { width: Some(80), ..REQUEST };
    insta::assert_snapshot!(plain(&example("34\x07", false), request));
}

#[test]
fn text_shows_the_run_that_was_asked_for() {
    let request = Request { case: Some("two numbers"), ..REQUEST };
    insta::assert_snapshot!(plain(&example("34", false), request));
}

#[test]
fn a_doubt_that_many_requirements_share_is_told_once() {
    let mut report = example("34", false);
    report.requirements[3] = Verdict { id: "largest".into(), ..report.requirements[2].clone() };
    let page = render(Format::Html, &report, REQUEST).unwrap();
    assert_eq!(page.matches("href=\"#finding-mean\"").count(), 2);
    for shown in [plain(&report, REQUEST), page] {
        assert_eq!(shown.matches("No mean was recognised.").count(), 1);
        assert!(shown.contains("The same goes for largest."));
    }
}

#[test]
fn an_excerpt_passes_over_blank_lines_and_keeps_tab_stops() {
    let mut report = example("34", false);
    let line = |(text, number): (&str, _)| ScreenLine { number, output: text.into(), typed: None };
    let screen = ["too early", "a\tb", "", "c", "", "d", "", "e", "here", ""];
    report.runs[0].screen = screen.into_iter().zip(32..).map(line).collect();
    let text = plain(&report, REQUEST);
    assert!(text.contains("33 │ a       b\n") && text.contains("40 │ here\n  Repeat"), "{text}");
    assert!(!text.contains("too early"));
}

#[test]
fn an_excerpt_of_a_table_has_its_headings() {
    let mut report = example("34", false);
    let line = |number, output: String| ScreenLine { number, output, typed: None };
    let rows = (3..50).map(|number| line(number, format!("{number}  1  2")));
    let top = [line(1, "Guess  Right  Sum".into()), line(2, "-----".into())];
    report.runs[0].screen = top.into_iter().chain(rows).collect();
    let text = plain(&report, REQUEST);
    assert!(text.contains(" 1 │ Guess  Right  Sum\n           ⋮ 34 not shown\n"), "{text}");
}

#[test]
fn a_finding_leads_to_its_line_in_the_listed_source() {
    let text = "int a;\nint b;\nint sum;\n".to_owned();
    let sources = [Source { name: "a.cpp".into(), language: Language::Cpp, text }];
    let mut report = example("34", false);
    report.requirements[1].id = "part/total".into();
    report.warnings = vec!["a.cpp, line 3: it is used uninitialized".into()];
    let page = html::page(&report, &html::Extras { sources: &sources, ..Default::default() });
    let page = page.unwrap().replace("&#x2f;", "/");
    for part in [
        "<a href=\"#source-0-3\">a.cpp, line 3</a>",
        "id=\"source-0-3\"",
        "href=\"#finding-part/total\"",
        "id=\"finding-part/total\"",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
}

#[test]
fn the_highest_draw_is_told_in_words() {
    let mut report = example("34", false);
    report.runs[0].draws = vec!["99999/100000".into()];
    assert!(plain(&report, REQUEST).contains("each is at the very top of its range"));
}

#[test]
fn gradescope_gives_open_points_no_score() {
    let results = gradescope::results(&example("34", false)).unwrap();
    let results: Value = serde_json::from_str(&results).unwrap();
    let scores: Vec<_> = (0..5).map(|n| results["tests"][n]["score"].as_f64()).collect();
    assert_eq!(scores, [Some(2.0), Some(0.5), None, Some(0.0), None]);
    assert_eq!(results["score"], 2.5);
}

#[test]
fn a_concealed_report_has_the_full_score_and_only_the_open_words() {
    let (mut full, mut open) = (example("9182", true), example("34", false));
    full.requirements[0].notes.push("It printed 9182.".into());
    full.requirements[1].points = 0.0;
    full.requirements[3] = Verdict { id: "largest".into(), ..full.requirements[1].clone() };
    open.requirements[3].points = 2.0;
    full.total();
    let concealed = conceal(&full, open);
    assert_eq!(concealed.score, full.score);
    let json = render(Format::Json, &concealed, REQUEST).unwrap();
    assert!(!json.contains("9182") && json.contains("The total 34 is wrong."), "{json}");
    assert!(concealed.requirements[3].message.contains("hidden case"));
}

#[test]
fn junit_counts_only_failures_as_failures() {
    let xml = render(Format::Junit, &example("<34>", false), REQUEST).unwrap();
    assert_eq!((xml.matches("<failure").count(), xml.matches("<skipped").count()), (1, 3));
    assert!(xml.contains("The total &lt;34&gt; is wrong."), "{xml}");
}

#[test]
fn a_page_shows_both_screens_and_the_source() {
    let text = "/* a\nb */ int x = 1; // <i>\n".to_owned();
    let sources = [Source { name: "a.cpp".into(), language: Language::Cpp, text }];
    let extras = html::Extras {
        heading: Some("A & B".into()),
        remarks: vec![],
        sources: &sources,
        ..Default::default()
    };
    let page = html::page(&example("34", false), &extras).unwrap();
    for part in [
        "<h1>A &amp; B</h1>",
        "Second: <kbd>4</kbd>",
        "B? <kbd>4</kbd>",
        "href=\"#run-0-40\"",
        "id=\"run-0-40\"",
        "<span class=\"n\">2</span><span><span class=\"comment\">b *&#x2f;</span> <span class=\"type\">int",
    ] {
        assert!(page.contains(part), "no {part} in {page}");
    }
}

#[test]
fn a_students_text_stays_text() {
    for_all(40, any::<Vec<u8>>(), |bytes| {
        let text = format!("<script>\x1b[2J\u{9b}{}", crate::text::utf8_or_windows(&bytes));
        let mut report = example(&text, false);
        report.requirements[1].expected = Some(format!("{text}\n1 2\n{text}"));
        report.requirements[2].message =
            format!("error: {text}\n --> {text}:1:1\n  |\n1 | {text}\n  | ^");
        report.warnings = vec![format!("{text}, line 1: {text}")];
        let sources = [Language::Cpp, Language::Java, Language::Python].map(|language| Source {
            name: text.clone(),
            language,
            text: text.clone(),
        });
        let extras = html::Extras {
            heading: Some(text.clone()),
            remarks: vec![text],
            sources: &sources,
            ..Default::default()
        };
        let page = html::page(&report, &extras).unwrap();
        assert!(!page.contains("<script"));
        assert!(!text::report(&report, REQUEST).contains("\x1b[2J"));
        let others = [Format::Json, Format::Junit, Format::Gradescope]
            .map(|format| render(format, &report, REQUEST).unwrap());
        for document in others.into_iter().chain([page, plain(&report, REQUEST)]) {
            assert!(!document.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
        }
    });
}
