//! What every format says alike.

use serde::Serialize;

use super::table;
use crate::judge::{Report, ScreenLine, Section, ShownRun, Status, Verdict, hundredths};
use crate::reference::Draw;
use crate::run::END_OF_INPUT;
use crate::text::clip;

const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 2;
const MOST_TYPED: usize = 100;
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

pub fn part_score(part: &Section) -> String {
    let open = (part.open_points > 0.0).then(|| format!(", {} open", points(part.open_points)));
    format!("{} of {}{}", points(part.score), points(part.max_score), open.unwrap_or_default())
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

/// The failures, then what labcheck could not tell. A doubt that several share is told once.
pub fn findings(report: &Report) -> impl Iterator<Item = &Verdict> {
    let with = |status| report.requirements.iter().filter(move |verdict| verdict.status == status);
    let doubts = with(Status::Review).filter(|verdict| told_under(report, verdict) == verdict.id);
    with(Status::Fail).chain(doubts)
}

/// The id of the finding that explains `verdict`.
pub fn told_under<'a>(report: &'a Report, verdict: &'a Verdict) -> &'a str {
    &report.requirements.iter().find(|other| is_same_doubt(other, verdict)).unwrap_or(verdict).id
}

/// The other requirements that the finding for `verdict` stands for.
pub fn sharing(report: &Report, verdict: &Verdict) -> Option<String> {
    let others = report.requirements.iter().filter(|other| other.id != verdict.id);
    let ids: Vec<_> = others.filter(|v| is_same_doubt(v, verdict)).map(|v| &*v.id).collect();
    (!ids.is_empty()).then(|| format!("The same goes for {}.", ids.join(", ")))
}

fn is_same_doubt(a: &Verdict, b: &Verdict) -> bool {
    let is_bare_doubt = |verdict: &Verdict| {
        let has_evidence = verdict.expected.is_some() || verdict.appeared.is_some();
        verdict.status == Status::Review && !has_evidence && verdict.notes.is_empty()
    };
    is_bare_doubt(a)
        && is_bare_doubt(b)
        && (&a.message, &a.case, a.line) == (&b.message, &b.case, b.line)
}

pub fn run_of<'a>(report: &'a Report, verdict: &Verdict) -> Option<&'a ShownRun> {
    report.runs.iter().find(|run| Some(&run.name) == verdict.case.as_ref())
}

/// What a run was given and how it ended, as labelled facts. What was typed after `place` is left out.
pub fn circumstances(run: &ShownRun, place: Option<usize>) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    if !run.args.is_empty() {
        let words: Vec<_> = run.args.iter().map(|arg| crate::text::shell_word(arg)).collect();
        facts.push(("Arguments", words.join(" ")));
    }
    let is_later = |line: &&ScreenLine| place.is_some_and(|place| line.number > place);
    let later = run.screen.iter().filter(is_later).filter(|line| line.typed.is_some()).count();
    let typed = run.typed.iter().map(|line| match line.as_str() {
        "" => "(Enter)".to_owned(),
        line => match line.strip_suffix(END_OF_INPUT) {
            Some("") => "(end of input)".to_owned(),
            Some(line) => format!("«{line}» (end of input, with no newline)"),
            None => format!("«{line}»"),
        },
    });
    let most = run.typed.len().saturating_sub(later).clamp(1, MOST_TYPED);
    facts.push(("Typed", shortened(typed, most).unwrap_or_else(|| "nothing".to_owned())));
    if let Some(draws) = shortened(run.draws.iter().cloned(), MOST_DRAWS)
        && run.took_draws
    {
        facts.push((
            "Drawn",
            format!("{draws} (labcheck sets the random numbers: {})", meaning(&run.draws)),
        ));
    }
    for file in &run.files {
        facts.push((
            if file.written { "Wrote" } else { "Given" },
            format!("{}\n{}", file.name, file.text),
        ));
    }
    facts.push(("Ending", run.ending.clone()));
    facts
}

fn meaning(draws: &[String]) -> &'static str {
    let is_highest = |draw: &String| draw.parse().is_ok_and(|draw: Draw| draw.fraction() >= 0.9999);
    match draws.iter().all(is_highest) {
        true => "here each is at the very top of its range",
        false => "K/N picks result K of N, counting from 0",
    }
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
    pub has_columns: bool,
}

pub fn rows<'a>(
    screen: impl IntoIterator<Item = &'a ScreenLine>,
    marked: &[usize],
) -> Vec<Row<'a>> {
    let mut screen = screen.into_iter().peekable();
    let mut next = screen.peek().map_or(1, |line| line.number);
    let row = |line: &'a ScreenLine| Row {
        number: line.number,
        output: line.output.clone(),
        typed: line.typed.as_deref(),
        marked: marked.contains(&line.number),
        gap: line.number.saturating_sub(std::mem::replace(&mut next, line.number + 1)),
        has_columns: table::has_columns(&line.output),
    };
    screen.map(row).collect()
}

/// A few lines around `place`, or the last few when a verdict names none. Blank lines do not count.
/// A row of a table comes with the table's headings.
pub fn excerpt(run: &ShownRun, place: Option<usize>) -> Vec<Row<'_>> {
    let screen = &run.screen;
    let at = screen.partition_point(|line| place.is_none_or(|place| line.number < place));
    let has_text =
        |at: &usize| screen[*at].typed.is_some() || !screen[*at].output.trim().is_empty();
    let before = (0..at).rev().take(3 * LINES_BEFORE).filter(has_text).take(LINES_BEFORE);
    let after = (at + 1..screen.len()).take(3 * LINES_AFTER).filter(has_text).take(LINES_AFTER);
    let first = before.last().unwrap_or(at.saturating_sub(LINES_BEFORE));
    let around = first..screen.len().min(after.last().unwrap_or(at) + 1);
    let heading = table::heading_over(screen, around.end.saturating_sub(1).min(at))
        .filter(|heading| *heading < first);
    let shown = heading.into_iter().chain(around).map(|at| &screen[at]);
    let mut rows = rows(shown, place.as_slice());
    for row in &mut rows {
        row.output = clip(&row.output, WIDEST_EXCERPT);
    }
    rows
}

/// The lines of `run` that verdicts point to.
pub fn places(report: &Report, run: &ShownRun) -> Vec<usize> {
    let here = findings(report).filter(|verdict| verdict.case.as_ref() == Some(&run.name));
    here.filter_map(|verdict| verdict.line).collect()
}
