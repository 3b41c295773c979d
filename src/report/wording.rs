//! What every format says alike.

use serde::Serialize;

use crate::judge::{Report, ScreenLine, ShownRun, Status, Verdict, hundredths};

const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 2;
const MOST_TYPED: usize = 60;
const MOST_DRAWS: usize = 24;
const WIDEST_EXCERPT: usize = 400;

/// Points with no needless decimals.
pub fn points(value: f64) -> String {
    hundredths(value).to_string()
}

pub fn points_in_words(value: f64) -> String {
    format!("{} point{}", points(value), if hundredths(value) == 1.0 { "" } else { "s" })
}

pub fn lost_points(report: &Report) -> f64 {
    hundredths(report.max_score - report.score - report.open_points).max(0.0)
}

/// The score in a sentence that keeps open points apart from lost ones.
pub fn score(report: &Report) -> String {
    let earned = format!("{} of {}", points(report.score), points_in_words(report.max_score));
    if report.is_final {
        return format!("{earned}.");
    }
    let lost = match lost_points(report) {
        0.0 => "none".to_owned(),
        lost => points(lost),
    };
    format!("{earned} so far: {lost} lost, {} still open.", points(report.open_points))
}

pub fn share(verdict: &Verdict) -> String {
    match verdict.open {
        true => format!("{} open", points(verdict.max_points)),
        false => format!("{} of {}", points(verdict.points), points(verdict.max_points)),
    }
}

/// Why a requirement has neither passed nor failed.
pub fn standing(verdict: &Verdict) -> Option<&str> {
    match (verdict.status, verdict.message.as_str()) {
        (Status::Pass | Status::Fail, _) => None,
        (Status::Review, _) => Some("labcheck cannot tell, so your instructor decides."),
        (Status::Manual, "") => Some("Your instructor scores this."),
        (Status::Skipped, "") => Some("This could not be checked."),
        (Status::Manual | Status::Skipped, message) => Some(message),
    }
}

/// The failures, then what labcheck could not tell.
pub fn findings(report: &Report) -> impl Iterator<Item = &Verdict> {
    [Status::Fail, Status::Review].into_iter().flat_map(|status| {
        report.requirements.iter().filter(move |verdict| verdict.status == status)
    })
}

pub fn run_of<'a>(report: &'a Report, verdict: &Verdict) -> Option<&'a ShownRun> {
    report.runs.iter().find(|run| Some(&run.name) == verdict.case.as_ref())
}

/// What a run was given and how it ended, as labelled facts.
pub fn circumstances(run: &ShownRun) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if !run.args.is_empty() {
        let words: Vec<_> = run.args.iter().map(|arg| crate::text::shell_word(arg)).collect();
        facts.push(("Arguments", words.join(" ")));
    }
    let typed = run.typed.iter().map(|line| match line.as_str() {
        "" => "(Enter)".to_owned(),
        line => format!("«{line}»"),
    });
    facts.push(("Typed", shortened(typed, MOST_TYPED).unwrap_or_else(|| "nothing".to_owned())));
    if let Some(draws) = shortened(run.draws.iter().cloned(), MOST_DRAWS) {
        let drawn = match run.took_draws {
            true => format!("{draws} (random numbers chosen by labcheck, from 0 up to 1)"),
            false => "The program took none of the random numbers that labcheck chose.".to_owned(),
        };
        facts.push(("Drawn", drawn));
    }
    facts.push(("Ending", run.ending.clone()));
    facts
}

fn shortened(items: impl ExactSizeIterator<Item = String>, most: usize) -> Option<String> {
    let count = items.len();
    let shown = items.take(most).collect::<Vec<_>>().join(" ");
    match count {
        0 => None,
        _ if count > most => Some(format!("{shown} and {} more", count - most)),
        _ => Some(shown),
    }
}

/// A screen line as it is shown.
#[derive(Clone, Debug, Serialize)]
pub struct Row<'a> {
    pub number: usize,
    pub output: String,
    pub typed: Option<&'a str>,
    /// A verdict points here.
    pub marked: bool,
    /// How many lines were left out just before this one.
    pub gap: usize,
}

pub fn rows<'a>(screen: &'a [ScreenLine], marked: &[usize]) -> Vec<Row<'a>> {
    let mut next = screen.first().map_or(1, |line| line.number);
    let row = |line: &'a ScreenLine| Row {
        number: line.number,
        output: line.output.clone(),
        typed: line.typed.as_deref(),
        marked: marked.contains(&line.number),
        gap: line.number.saturating_sub(std::mem::replace(&mut next, line.number + 1)),
    };
    screen.iter().map(row).collect()
}

/// A few lines around `place`, or the last few when a verdict names none.
pub fn excerpt(run: &ShownRun, place: Option<usize>) -> Vec<Row<'_>> {
    let screen = &run.screen;
    let at = screen.partition_point(|line| place.is_none_or(|place| line.number < place));
    let around = at.saturating_sub(LINES_BEFORE)..screen.len().min(at + 1 + LINES_AFTER);
    let mut rows = rows(&screen[around], place.as_slice());
    for row in &mut rows {
        if let Some((cut, _)) = row.output.char_indices().nth(WIDEST_EXCERPT) {
            row.output.replace_range(cut.., "…");
        }
    }
    rows
}

/// The lines of `run` that verdicts point to.
pub fn places(report: &Report, run: &ShownRun) -> Vec<usize> {
    let here = findings(report).filter(|verdict| verdict.case.as_ref() == Some(&run.name));
    here.filter_map(|verdict| verdict.line).collect()
}
