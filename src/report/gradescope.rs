//! Gradescope's `results.json`. Students read it before the deadline, so `conceal` hidden cases first.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Request, json, text, wording};
use crate::judge::{Report, Status, Verdict};
use crate::text::visible;

pub fn results(report: &Report) -> Result<String> {
    let mut output = wording::score(report);
    if !report.is_final {
        output.push_str(" Open points are not lost: your instructor decides them.");
    }
    if !report.warnings.is_empty() {
        output += &format!("\n\nThe compiler warned about this:\n{}", report.warnings.join("\n"));
    }
    let tests = (1..).zip(&report.requirements).map(|(n, verdict)| test(report, n, verdict));
    let mut results = envelope(report.score, &output, tests.collect());
    results["extra_data"] = json!({
        "version": report.version,
        "assignment": report.assignment,
        "max_score": report.max_score,
        "open_points": report.open_points,
        "final": report.is_final,
        "toolchain": report.toolchain,
        "sandbox": report.sandbox,
    });
    json::document(&results)
}

/// The results of a submission that holds nothing to grade.
pub fn refusal(why: &str) -> Result<String> {
    let output = format!("Nothing was graded: {why}\n\nSubmit again, with your source files.");
    json::document(&envelope(0.0, &output, Vec::new()))
}

/// Every format is `text`, since the default would read `List<String>` as HTML.
fn envelope(score: f64, output: &str, tests: Vec<Value>) -> Value {
    json!({
        "score": score,
        "output": visible(output),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    })
}

fn test(report: &Report, number: usize, verdict: &Verdict) -> Value {
    let mut test = json!({
        "name": verdict.id,
        "number": number.to_string(),
        "output": text::plain_details(report, verdict, Request::default()),
        "extra_data": {"id": verdict.id, "status": verdict.status},
    });
    if verdict.open {
        // With a score, Gradescope would paint it as a failure.
        let open = wording::points_in_words(verdict.max_points);
        test["name"] = format!("{} ({open} still open)", verdict.id).into();
    } else {
        test["score"] = verdict.points.into();
        test["max_score"] = verdict.max_points.into();
        test["status"] = if verdict.status == Status::Pass { "passed" } else { "failed" }.into();
    }
    test
}
