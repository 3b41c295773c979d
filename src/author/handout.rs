//! What `list` and `show` print.

use std::fmt::Write;

use crate::assignment::{Assignment, Case, Check, Manifest, in_part};
use crate::judge::{ScreenLine, ShownFile, screen_lines};
use crate::report::points;
use crate::text::{clip, shell_word, visible};

const WIDEST_CASE: usize = 70;
const LONGEST_SAMPLE: usize = 120;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// To paste into a handout
    Markdown,
}

pub fn list(assignments: &[Assignment]) -> String {
    let row = |Assignment { manifest, .. }: &Assignment| {
        let points = format!("{} points", total(manifest));
        vec![manifest.id.clone(), languages(manifest), points, manifest.title.clone()]
    };
    columns(&assignments.iter().map(row).collect::<Vec<_>>(), "")
        + "\n`labcheck show ID` gives the rubric, and `labcheck check ID FILE` checks a program.\n"
}

/// `sample` is the case whose run is shown.
pub fn show(assignment: &Assignment, sample: Option<&Case>, format: Format) -> String {
    if assignment.is_project() {
        return project(assignment, sample, format);
    }
    let sample = sample.and_then(|case| Some((case, screen(assignment, case)?)));
    visible(&match format {
        Format::Text => text(&assignment.manifest, sample),
        Format::Markdown => markdown(&assignment.manifest, sample),
    })
}

/// Its parts in a table, and then each as it is shown alone, under the names that the project gives.
fn project(project: &Assignment, sample: Option<&Case>, format: Format) -> String {
    let Manifest { id, title, summary, .. } = &project.manifest;
    let row = |Assignment { manifest, .. }: &Assignment| {
        vec![manifest.id.clone(), total(manifest), manifest.title.clone()]
    };
    let rows: Vec<_> = project.parts.iter().map(row).collect();
    let (points, languages) = (total(&project.manifest), languages(&project.manifest));
    let summary = Some(summary.trim()).filter(|summary| !summary.is_empty());
    let head = match format {
        Format::Text => {
            let summary = summary.map(|summary| format!("{summary}\n\n")).unwrap_or_default();
            let rows = columns(&rows, "  ");
            format!("{title} ({id}; {languages})\n\n{summary}Parts: {points} points\n{rows}")
        }
        Format::Markdown => {
            let summary = summary.map(|summary| escaped(summary) + "\n\n").unwrap_or_default();
            let row = |row: &Vec<String>| {
                format!("| `{}` | {} | {} |\n", row[0], row[1], escaped(&row[2]))
            };
            let rows: String = rows.iter().map(row).collect();
            format!(
                "# {}\n\n{summary}| Part | Points | Title |\n|---|--:|---|\n{rows}| **Total** | **{points}** | |\n",
                escaped(title)
            )
        }
    };
    let part = |part: &Assignment| {
        let mut part = part.clone();
        let Manifest { id, requirements, cases, .. } = &mut part.manifest;
        requirements.iter_mut().for_each(|own| own.id = in_part(id, &own.id));
        cases.iter_mut().for_each(|case| case.name = in_part(id, &case.name));
        let snapshots = std::mem::take(&mut part.snapshots).into_iter();
        part.snapshots = snapshots.map(|(name, made)| (in_part(id, &name), made)).collect();
        let asked = sample.and_then(|case| part.case(&case.name).ok());
        show(&part, asked.or(part.manifest.cases.first()), format)
    };
    project.parts.iter().map(part).fold(visible(&head), |page, part| page + "\n" + &part)
}

fn text(manifest: &Manifest, sample: Option<(&Case, String)>) -> String {
    let mut page = format!("{} ({}; {})\n", manifest.title, manifest.id, languages(manifest));
    if !manifest.summary.is_empty() {
        let _ = writeln!(page, "\n{}", manifest.summary.trim());
    }
    let _ =
        write!(page, "\nRubric: {} points\n{}", total(manifest), columns(&rubric(manifest), "  "));
    let cases: Vec<_> =
        manifest.cases.iter().map(|case| vec![case.name.clone(), given(case)]).collect();
    if !manifest.provide.is_empty() {
        let _ = writeln!(page, "\nProvided: {}", manifest.provide.join(", "));
    }
    if !cases.is_empty() {
        let _ = write!(page, "\nCases\n{}", columns(&cases, "  "));
    }
    if let Some((case, screen)) = sample {
        let _ = writeln!(page, "\nSample run: {}, with typed input in «»", case.name);
        page.extend(screen.lines().map(|line| format!("  │ {line}").trim_end().to_owned() + "\n"));
    }
    page
}

fn markdown(manifest: &Manifest, sample: Option<(&Case, String)>) -> String {
    let mut page = format!("# {}\n\n", escaped(&manifest.title));
    if !manifest.summary.is_empty() {
        let _ = writeln!(page, "{}\n", escaped(&manifest.summary));
    }
    page.push_str("## Rubric\n\n| Requirement | Points | Rule |\n|---|--:|---|\n");
    for row in rubric(manifest) {
        let _ = writeln!(page, "| `{}` | {} | {} |", row[0], row[1], escaped(&row[2]));
    }
    let _ = writeln!(page, "| **Total** | **{}** | |", total(manifest));
    if let Some((case, screen)) = sample {
        let longest = screen.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let chance = if case.draws.is_empty() { "" } else { " Your random numbers will differ." };
        let _ = write!(
            page,
            "\n## Sample run\n\nWhat the user types is shown in «».{chance}\n\n{fence}text\n{screen}{fence}\n"
        );
    }
    page
}

fn escaped(text: &str) -> String {
    let escape = |c: char| "\\`*_<>[]|#&$".contains(c).then_some('\\').into_iter().chain([c]);
    text.trim().replace('\n', " ").chars().flat_map(escape).collect()
}

fn rubric(manifest: &Manifest) -> Vec<Vec<String>> {
    let rows = manifest.requirements.iter().map(|item| {
        let who = if item.check == Check::Manual { " (Your instructor scores this.)" } else { "" };
        vec![item.id.clone(), points(item.points), item.rule.trim().replace('\n', " ") + who]
    });
    rows.collect()
}

fn total(manifest: &Manifest) -> String {
    points(manifest.requirements.iter().map(|requirement| requirement.points).sum())
}

fn languages(manifest: &Manifest) -> String {
    match &manifest.languages[..] {
        [] => "any language".to_owned(),
        languages => languages.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
    }
}

fn given(case: &Case) -> String {
    let parts = [
        ("call", case.call.iter().map(|call| call.replace('\n', " ")).collect()),
        ("args", case.args.iter().map(|arg| shell_word(arg)).collect::<Vec<_>>()),
        ("typed", case.input.iter().map(|line| shell_word(line)).collect()),
        ("draws", case.draws.iter().map(ToString::to_string).collect()),
        ("files", case.files.keys().cloned().collect()),
        ("writes", case.output_files.clone()),
    ];
    let parts = parts.iter().filter(|(_, items)| !items.is_empty());
    let text = parts.map(|(label, items)| format!("{label}: {}", items.join(" ")));
    clip(&text.collect::<Vec<_>>().join("; "), WIDEST_CASE)
}

fn screen(assignment: &Assignment, case: &Case) -> Option<String> {
    let transcript = &assignment.snapshots.get(&case.name)?.transcript;
    let lines = screen_lines(&transcript.turns, &[], false);
    let mut text = String::new();
    if !case.args.is_empty() {
        let args: Vec<_> = case.args.iter().map(|arg| shell_word(arg)).collect();
        let _ = writeln!(text, "(arguments: {})", args.join(" "));
    }
    let mut next = 1;
    let is_shown =
        |index: usize| index < LONGEST_SAMPLE / 2 || index + LONGEST_SAMPLE / 2 >= lines.len();
    for (_, ScreenLine { number, output, typed }) in
        lines.iter().enumerate().filter(|(i, _)| is_shown(*i))
    {
        if *number > next {
            let _ = writeln!(text, "({} not shown)", super::counted(number - next, "line"));
        }
        next = number + 1;
        let typed = typed.as_ref().map(|typed| format!("«{typed}»")).unwrap_or_default();
        let _ = writeln!(text, "{output}{typed}");
    }
    for ShownFile { name, written, text: content } in ShownFile::all(&case.files, &transcript.files)
    {
        let _ = writeln!(
            text,
            "\n({} the file {name})\n{content}",
            if written { "it writes" } else { "it is given" }
        );
    }
    Some(text)
}

fn columns(rows: &[Vec<String>], indent: &str) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}  ", width(column)));
        format!("{indent}{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
