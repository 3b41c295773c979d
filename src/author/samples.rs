//! Labelled samples: solutions whose verdicts are known, listed in `samples/labels.tsv`.

use std::io::Write;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::counted;
use crate::assignment::Assignment;
use crate::build::Toolchains;
use crate::grader::Grader;
use crate::judge::{Options, Report, Status};
use crate::submission::Submission;
use crate::text::{decode, visible};

pub const LABELS: &str = "samples/labels.tsv";

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// Relative to the labels file.
    pub name: String,
    /// Empty when the row is for the folder's own assignment.
    assignment: String,
    /// At least one requirement of each group must fail.
    fails: Vec<Vec<String>>,
    /// Requirements that may fail too.
    may: Vec<String>,
    note: String,
}

pub struct Sample {
    pub label: Label,
    pub path: PathBuf,
}

/// Reads the rows under a heading that has `path` and `fails`, with tabs, commas or semicolons.
fn parse(text: &str) -> Result<Vec<Label>> {
    let is_heading =
        |line: &str| ["path", "fails"].iter().all(|word| line.to_lowercase().contains(word));
    let mut lines = text.lines().skip_while(|line| !is_heading(line)).peekable();
    let heading = lines.peek().context("it needs a heading row with `path` and `fails`")?;
    let separator = [b'\t', b';'].into_iter().find(|byte| heading.as_bytes().contains(byte));
    let body = lines.collect::<Vec<_>>().join("\n");
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator.unwrap_or(b','))
        .quoting(separator != Some(b'\t'))
        .flexible(true)
        .from_reader(body.as_bytes());
    let heading = reader.headers()?.clone();
    let mut labels = Vec::new();
    for row in reader.records() {
        let row = row?;
        let cell = |name: &str| {
            let column = heading
                .iter()
                .position(|title| title.trim_matches([' ', '"']).eq_ignore_ascii_case(name));
            column.and_then(|column| row.get(column)).unwrap_or_default().trim_matches([' ', '"'])
        };
        let ids = |text: &str, separator| -> Vec<String> {
            let ids = text.split(separator).map(str::trim);
            ids.filter(|id| !["", "-"].contains(id)).map(String::from).collect()
        };
        if !cell("path").is_empty() {
            labels.push(Label {
                name: cell("path").to_owned(),
                assignment: cell("assignment").to_owned(),
                fails: ids(cell("fails"), ',').iter().map(|group| ids(group, '|')).collect(),
                may: ids(cell("may"), ','),
                note: cell("note").replace(['\t', '\n'], " "),
            });
        }
    }
    Ok(labels)
}

/// The samples in the assignment's folder that are labelled for it.
pub fn of(assignment: &Assignment) -> Result<Vec<Sample>> {
    let Some(folder) = &assignment.folder else { return Ok(Vec::new()) };
    let file = folder.join(LABELS);
    let text = match fs::read(&file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        read => read.map(|bytes| decode(&bytes)).map_err(anyhow::Error::from),
    };
    let labels = text.and_then(|text| parse(&text));
    let labels = labels.with_context(|| format!("cannot read {}", file.display()))?;
    let id = &assignment.manifest.id;
    let sample = |label: Label| match &label.assignment {
        other if !other.is_empty() && other != id => bail!(
            "{} labels {} for `{other}`, but this assignment's id is `{id}`; mend the row's \
             `assignment` cell, or empty it",
            file.display(),
            label.name
        ),
        _ => Ok(Sample { path: file.with_file_name(&label.name), label }),
    };
    labels.into_iter().map(sample).collect()
}

/// A labels file whose rows are for whichever assignment holds it.
pub fn render(labels: &[Label]) -> String {
    let cell = |ids: String| if ids.is_empty() { "-".to_owned() } else { ids };
    let row = |Label { name, fails, may, note, .. }: &Label| {
        let fails: Vec<_> = fails.iter().map(|group| group.join("|")).collect();
        format!("{name}\t{}\t{}\t{note}\n", cell(fails.join(",")), cell(may.join(",")))
    };
    "path\tfails\tmay\tnote\n".to_owned() + &labels.iter().map(row).collect::<String>()
}

impl Label {
    pub fn is_correct(&self) -> bool {
        self.fails.is_empty()
    }

    /// Where a report departs from this label.
    pub fn disagreements(&self, report: &Report) -> Vec<String> {
        let failed = || report.requirements.iter().filter(|verdict| verdict.status == Status::Fail);
        let missed =
            self.fails.iter().filter(|group| !failed().any(|fault| group.contains(&fault.id)));
        let mut found: Vec<_> =
            missed.map(|group| format!("should fail {}", group.join(" or "))).collect();
        let is_allowed = |id| self.fails.iter().flatten().chain(&self.may).any(|known| known == id);
        for verdict in failed().filter(|verdict| !is_allowed(&verdict.id)) {
            let why = verdict.message.lines().next().unwrap_or_default();
            found.push(format!("fails {} ({why})", verdict.id));
        }
        let open = report
            .requirements
            .iter()
            .filter(|verdict| verdict.status == Status::Review && !is_allowed(&verdict.id));
        found.extend(
            open.filter(|_| self.is_correct())
                .map(|verdict| format!("is correct, but {} is left for review", verdict.id)),
        );
        found
    }
}

impl Sample {
    pub fn open(&self, assignment: &Assignment) -> Result<Submission> {
        Submission::open(&self.path, &assignment.manifest.limits)
    }
}

/// The samples' reports, in their order.
pub fn grade(
    toolchains: &Toolchains,
    assignment: &Assignment,
    samples: &[Sample],
) -> Result<Vec<Report>> {
    let grader = Grader::new(toolchains, assignment, Options::default())?;
    let grade = |sample: &Sample| {
        let report = sample.open(assignment).and_then(|submission| grader.grade(&submission));
        report.with_context(|| format!("cannot grade the sample {}", sample.label.name))
    };
    samples.par_iter().map(grade).collect()
}

/// A line for each sample that did not get its label.
pub fn mislabelled(samples: &[Sample], reports: &[Report]) -> Vec<String> {
    let line = |(sample, report): (&Sample, &Report)| {
        let found = sample.label.disagreements(report);
        (!found.is_empty())
            .then(|| visible(&format!("  {}: {}", sample.label.name, found.join("; "))))
    };
    samples.iter().zip(reports).filter_map(line).collect()
}

pub fn report_out_of_date(
    toolchains: &Toolchains,
    assignment: &Assignment,
    out: &mut dyn Write,
) -> Result<()> {
    let samples = of(assignment)?;
    if samples.is_empty() {
        return Ok(());
    }
    let all = counted(samples.len(), "sample");
    writeln!(out, "Grading {all} by the new snapshots...")?;
    let stale = mislabelled(&samples, &grade(toolchains, assignment, &samples)?);
    match stale.len() {
        0 => writeln!(out, "Every sample still gets its label.")?,
        count => writeln!(
            out,
            "Out of date: {count} of {all}. Mend or remove each, or change its row in {LABELS}.\n{}",
            stale.join("\n")
        )?,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{for_all, noise_of};

    #[test]
    fn arbitrary_rows_are_read_or_refused() {
        let pieces = ["\t", ",", ";", "\n", "\"", "|", "-", "a.c", "path", "é"];
        for_all(300, noise_of(&pieces), |rows| {
            for heading in ["path\tfails\n", "path,fails,may", ""] {
                let labels = parse(&format!("{heading}{rows}")).unwrap_or_default();
                assert!(labels.iter().all(|label| !label.name.is_empty()));
            }
        });
    }

    #[test]
    fn labels_read_alike_however_they_were_saved() {
        let clean =
            parse("path\tassignment\tfails\tmay\na.c\tlab\tx,y|z\t-\nb.c\tlab\t-\tx\n").unwrap();
        assert_eq!(clean[0].fails, [vec!["x"], vec!["y", "z"]]);
        assert!(clean[1].is_correct() && clean[1].may == ["x"]);
        for saved in [
            "My samples\n\nPath,Assignment,Fails,May\na.c,lab,\"x, y|z\",\n,,,\nb.c,lab,,x\n",
            "may;fails;path;assignment\n-;x,y|z;a.c;lab\nx;-;b.c;lab",
            "\"path\"\t\"assignment\"\t\"fails\"\t\"may\"\na.c\tlab\t\"x,y|z\"\nb.c\tlab\t\tx\n",
        ] {
            assert_eq!(parse(saved).unwrap(), clean, "{saved}");
        }
    }
}
