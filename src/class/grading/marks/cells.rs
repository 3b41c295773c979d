//! What one cell of a marks file says.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use jiff::ZonedDateTime;
use regex::Regex;

use super::columns::Field;
use crate::class::grading::deadline::Extension;
use crate::class::grading::deductions::SEPARATORS;
use crate::class::model::{Amount, Deduction, LineComment, Rubric};
use crate::class::sheet::table;
use crate::class::store::folder::DEDUCTIONS;
use crate::judge::hundredths;
use crate::report::points;
use crate::text::pattern;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Points(f64),
    Amount(Amount),
    Extension(Option<Extension>),
    Hold(bool),
    Text(String),
    Deductions(Vec<Deduction>),
    LineComments(Vec<LineComment>),
}

/// What a cell is read against.
pub struct Terms<'a> {
    pub rubric: &'a Rubric,
    pub due: Option<&'a ZonedDateTime>,
    pub deductions: &'a [Deduction],
}

pub fn is_blank(cell: &str) -> bool {
    cell.is_empty() || ["-", "–", "—", "n/a", "na", "null"].contains(&cell.to_lowercase().as_str())
}

/// Whether a cell, under whatever title, looks like a mark.
pub fn is_mark(cell: &str) -> bool {
    share(cell, 1.0).is_some()
}

impl Terms<'_> {
    pub fn read(&self, field: Field, cell: &str) -> Result<Value> {
        static ERROR: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(#N/A|#NV|#[A-ZÀ-Ý/0]+[!?]|Err:[0-9]+)$"));
        let under = || format!("`{cell}` under {}", field.title(self.rubric));
        ensure!(!ERROR.is_match(cell), "{} is a formula's error; mend the formula", under());
        let whole = self.rubric.max_score();
        Ok(match field {
            Field::Points(at) => {
                let most = self.rubric.requirements[at].max_points;
                Value::Points(hundredths(earned(cell, most, &under)?.points(most)))
            }
            Field::FinalScore => Value::Amount(earned(cell, whole, &under)?),
            Field::Adjustment => {
                let amount = Amount::parse(&without_unit(cell));
                let amount = amount.filter(|amount| amount.points(whole).abs() <= whole);
                let wanted = || {
                    format!(
                        "{} is not up to {} points or a percent, like -2 or +5%",
                        under(),
                        points(whole)
                    )
                };
                Value::Amount(amount.with_context(wanted)?)
            }
            Field::Extension => Value::Extension(Extension::parse(cell, self.due)?),
            // Anything else, such as a reason, holds.
            Field::Hold => Value::Hold(!["no", "n", "false", "0"].contains(&&*cell.to_lowercase())),
            Field::Deductions => Value::Deductions(self.deductions(cell)?),
            Field::LineComments => Value::LineComments(line_comments(cell)?),
            Field::Marker => Value::Text(cell.to_lowercase()),
            Field::Id | Field::Name | Field::Comment | Field::PrivateNote | Field::Mended => {
                Value::Text(cell.to_owned())
            }
        })
    }

    fn deductions(&self, cell: &str) -> Result<Vec<Deduction>> {
        let find = |id: &str| {
            let found = self.deductions.iter().find(|known| known.id.eq_ignore_ascii_case(id));
            found.cloned().with_context(|| format!("`{id}` is no deduction's id in {DEDUCTIONS}"))
        };
        cell.split(SEPARATORS).filter(|id| !id.is_empty()).map(find).collect()
    }
}

fn without_unit(cell: &str) -> String {
    let text = cell.to_lowercase();
    let bare = ["points", "point", "pts", "pt"].iter().find_map(|unit| text.strip_suffix(unit));
    bare.unwrap_or(&text).to_owned()
}

/// Reads `1.5`, `1,5`, `1.5 pts`, `1.5/2`, `75%`, `pass` and `fail`.
fn share(cell: &str, most: f64) -> Option<Amount> {
    let text = without_unit(cell);
    match (text.as_str(), text.split_once('/')) {
        ("pass" | "full", _) => Some(Amount::Percent(100.0)),
        ("fail", _) => Some(Amount::Points(0.0)),
        (_, Some((part, whole))) if table::number(whole) == Some(most) => {
            table::number(part).map(Amount::Points)
        }
        _ => Amount::parse(&text),
    }
}

fn earned(cell: &str, most: f64, under: &dyn Fn() -> String) -> Result<Amount> {
    let is_possible =
        |amount: &Amount| (0.0..=hundredths(most)).contains(&hundredths(amount.points(most)));
    match share(cell, most).filter(is_possible) {
        // In a column of percents, a spreadsheet turns a typed 1.5 into 1.50%.
        Some(Amount::Percent(typed)) if typed > 0.0 && typed <= most.min(24.0) && most != 100.0 => {
            let (as_points, as_share) = (points(typed), points(typed * most / 100.0));
            bail!(
                "{} may be points that a spreadsheet made a percent; write {as_points} or {as_share}",
                under()
            )
        }
        Some(amount) => Ok(amount),
        None => bail!("{} is not points from 0 to {}", under(), points(most)),
    }
}

/// One a line: `12: Why?` or `main.cpp:12: Why?`.
fn line_comments(cell: &str) -> Result<Vec<LineComment>> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(.+?):)??([0-9]{1,7}): +(.+)$"));
    let read = |line: &str| {
        let found = FORM.captures(line.trim());
        let found = found.with_context(|| {
            format!("the line comment `{line}` does not start like `12: ` or `main.c:12: `")
        })?;
        let file = found.get(1).map_or("", |file| file.as_str()).to_owned();
        Ok(LineComment { file, line: found[2].parse()?, text: found[3].to_owned() })
    };
    cell.lines().filter(|line| !line.trim().is_empty()).map(read).collect()
}
