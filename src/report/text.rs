//! The report on a terminal, written for a first-year student.

use anstyle::{AnsiColor, Style};

use super::Request;
use super::wording::{self, Row};
use crate::judge::{Report, ShownRun, Status, Verdict};
use crate::text::visible;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const TYPED: Style = AnsiColor::Cyan.on_default().bold();
const WRONG: Style = AnsiColor::Red.on_default().bold();
/// Where the value of a labelled field starts.
const MARGIN: usize = 13;

pub fn report(report: &Report, request: Request) -> String {
    let mut page = Page { text: String::new(), request };
    page.line(paint(BOLD, &report.title));
    if !report.files.is_empty() {
        page.line(paint(DIM, &format!("Checked: {}", report.files.join(", "))));
    }
    page.line("");
    if report.parts.is_empty() {
        page.list(&report.requirements);
    }
    for (at, part) in report.parts.iter().enumerate() {
        let heading = paint(BOLD, &format!("{}: {}", part.title, wording::part_score(part)));
        page.line(format!("{}{heading}", if at == 0 { "" } else { "\n" }));
        page.line(format!("  {}", paint(DIM, &part.chosen)));
        let own = report.requirements.iter().filter(|verdict| part.has(verdict));
        page.list(
            &own.filter(|verdict| verdict.message != part.chosen).cloned().collect::<Vec<_>>(),
        );
    }
    for verdict in wording::findings(report) {
        let (word, style) = badge(verdict.status);
        let heading = paint(BOLD, &format!("{} ({})", verdict.id, wording::share(verdict)));
        page.line(format!("\n{} {heading}", paint(style, word)));
        page.finding(report, verdict);
        page.sentence("Also", &wording::sharing(report, verdict).unwrap_or_default());
    }
    if !report.warnings.is_empty() {
        page.line(format!("\n{}", paint(BOLD, "The compiler warned about this:")));
        for line in report.warnings.iter().flat_map(|warning| warning.lines()) {
            page.line(format!("  {}", visible(line)));
        }
    }
    if let Some(run) = report.runs.iter().find(|run| Some(run.name.as_str()) == request.case) {
        page.whole_run(report, run);
    }
    page.line(format!("\n{} {}", paint(BOLD, "Score:"), wording::score(report)));
    page.text
}

/// One requirement's details with no colour, for the formats that embed text.
pub fn plain_details(report: &Report, verdict: &Verdict, request: Request) -> String {
    let mut page = Page { text: String::new(), request };
    page.finding(report, verdict);
    anstream::adapter::strip_str(&page.text).to_string()
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", visible(text))
}

fn badge(status: Status) -> (&'static str, Style) {
    match status {
        Status::Pass => ("pass", AnsiColor::Green.on_default()),
        Status::Fail => ("FAIL", WRONG),
        Status::Review => ("review", AnsiColor::Yellow.on_default()),
        Status::Manual => ("manual", AnsiColor::Blue.on_default()),
        Status::Skipped => ("skipped", DIM),
    }
}

struct Page<'a> {
    text: String,
    request: Request<'a>,
}

impl Page<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.push_str(line.as_ref().trim_end_matches(' '));
        self.text.push('\n');
    }

    fn list(&mut self, verdicts: &[Verdict]) {
        let widest = |text: fn(&Verdict) -> String| {
            verdicts.iter().map(|verdict| text(verdict).chars().count()).max().unwrap_or(0)
        };
        let (ids, shares) = (widest(|verdict| verdict.id.clone()), widest(wording::share));
        let mut last_standing = None;
        for verdict in verdicts {
            let (word, style) = badge(verdict.status);
            let (id, share) = (visible(&verdict.id), wording::share(verdict));
            // One failure often blocks many requirements; the reason is given once.
            let standing = wording::standing(verdict);
            let repeated = std::mem::replace(&mut last_standing, standing) == standing;
            let remark = standing.filter(|_| !repeated).map(|why| paint(DIM, why));
            self.line(format!(
                "  {}  {id:ids$}  {share:shares$}  {}",
                paint(style, &format!("{word:7}")),
                remark.unwrap_or_default()
            ));
            if !matches!(verdict.status, Status::Fail | Status::Review) {
                verdict.notes.iter().for_each(|note| self.sentence("", &format!("Note: {note}")));
            }
        }
    }

    fn finding(&mut self, report: &Report, verdict: &Verdict) {
        self.sentence("Rule", &verdict.rule);
        match verdict.status {
            Status::Fail => self.sentence("Problem", &verdict.message),
            Status::Review => self.sentence("Doubt", &verdict.message),
            _ => self.sentence("Status", wording::standing(verdict).unwrap_or(&verdict.message)),
        }
        for (label, value) in [("Expected", &verdict.expected), ("Appeared", &verdict.appeared)] {
            if let Some(value) = value {
                self.field(label, if value.is_empty() { "(nothing)" } else { value });
            }
        }
        verdict.questions.iter().for_each(|question| self.sentence("Question", &question.text));
        verdict.notes.iter().for_each(|note| self.sentence("Note", note));
        let Some(run) = wording::run_of(report, verdict) else { return };
        self.field("Run", &run.name);
        self.circumstances(run, verdict.line);
        self.screen(&wording::excerpt(run, verdict.line));
        if let Some(command) = self.request.command_for(&run.name) {
            self.field("Repeat", &command);
        }
    }

    fn whole_run(&mut self, report: &Report, run: &ShownRun) {
        self.line(format!("\n{}", paint(BOLD, &format!("The run {}", run.name))));
        self.circumstances(run, None);
        self.screen(&wording::rows(&run.screen, &wording::places(report, run)));
        if !run.reference.is_empty() {
            self.line(format!("\n{}", paint(BOLD, "The reference solution, for comparison")));
            self.screen(&wording::rows(&run.reference, &[]));
        }
    }

    fn circumstances(&mut self, run: &ShownRun, place: Option<usize>) {
        for (label, fact) in wording::circumstances(run, place) {
            self.sentence(label, &fact);
        }
    }

    fn screen(&mut self, rows: &[Row]) {
        if rows.is_empty() {
            return self.field("Screen", "The program printed nothing.");
        }
        self.field("Screen", "(the lines of output; what labcheck typed is in «»)");
        for row in rows {
            if row.gap > 0 {
                self.line(paint(DIM, &format!("{:10} ⋮ {} not shown", "", row.gap)));
            }
            let pointer = if row.marked { paint(WRONG, ">") } else { " ".to_owned() };
            let number = paint(DIM, &format!("{:>7} │", row.number));
            let output = without_tabs(&row.output);
            let output = if row.marked { paint(BOLD, &output) } else { visible(&output) };
            let typed = row.typed.map(|typed| paint(TYPED, &format!("«{typed}»")));
            self.line(format!("  {pointer}{number} {output}{}", typed.unwrap_or_default()));
        }
    }

    /// Only the first line is wrapped: what follows it is laid out, as a compiler's message is.
    fn sentence(&mut self, label: &str, text: &str) {
        let (first, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
        let room = self.request.width.map_or(usize::MAX, |width| width.saturating_sub(MARGIN));
        self.field(label, &(wrap(first, room) + rest));
    }

    fn field(&mut self, mut label: &str, value: &str) {
        for line in visible(value).lines() {
            let label = format!("  {:1$}", std::mem::take(&mut label), MARGIN - 2);
            self.line(format!("{}{line}", paint(DIM, &label)));
        }
    }
}

/// As the student's own terminal showed it, where no margin moved the tab stops.
fn without_tabs(line: &str) -> String {
    const TAB_STOP: usize = 8;
    let mut column = 0;
    let widen = |c| {
        let (shown, width) = if c == '\t' { (' ', TAB_STOP - column % TAB_STOP) } else { (c, 1) };
        column += width;
        std::iter::repeat_n(shown, width)
    };
    line.chars().flat_map(widen).collect()
}

fn wrap(sentence: &str, room: usize) -> String {
    let mut wrapped = String::new();
    let mut column = 0;
    for word in sentence.split_inclusive(' ') {
        if column > 0 && column + word.trim_end().chars().count() > room {
            wrapped.push('\n');
            column = 0;
        }
        wrapped.push_str(word);
        column += word.chars().count();
    }
    wrapped
}
