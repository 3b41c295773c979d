//! JUnit XML: one test case a requirement. It keeps to the schema of Jenkins's xUnit plugin,
//! `junit-10.xsd`, which allows properties only on a suite, and no count of skips above one.

use anyhow::Result;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::wording::{self, points};
use super::{Request, text};
use crate::judge::{Report, Status, Verdict};
use crate::text::visible;

pub fn document(report: &Report, request: Request) -> Result<String> {
    let mut suite = TestSuite::new(&report.assignment);
    suite.add_properties([
        ("score", points(report.score).as_str()),
        ("max_score", points(report.max_score).as_str()),
        ("open_points", points(report.open_points).as_str()),
    ]);
    for Verdict { id, points: earned, max_points, .. } in &report.requirements {
        suite.add_properties([
            (format!("{id}.points"), points(*earned)),
            (format!("{id}.max_points"), points(*max_points)),
        ]);
    }
    suite.add_test_cases(report.requirements.iter().map(|v| test_case(report, v, request)));
    if !report.warnings.is_empty() {
        suite.set_system_err(legal(&report.warnings.join("\n")));
    }
    let mut document = quick_junit::Report::new("labcheck");
    document.add_test_suite(suite);
    let skips = format!(" skipped=\"{}\"", document.skipped);
    Ok(document.to_string()?.replacen(&skips, "", 1))
}

fn test_case(report: &Report, verdict: &Verdict, request: Request) -> TestCase {
    let mut status = match verdict.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Review | Status::Manual | Status::Skipped => TestCaseStatus::skipped(),
    };
    let message = wording::standing(verdict).unwrap_or(&verdict.message);
    status.set_message(legal(message.lines().next().unwrap_or_default()));
    status.set_description(legal(&text::plain_details(report, verdict, request)));
    let mut case = TestCase::new(&verdict.id, status);
    case.set_classname(&report.assignment);
    case
}

/// XML cannot hold control characters or these two, even escaped.
fn legal(text: &str) -> String {
    visible(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
