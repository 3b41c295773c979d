//! `deductions.csv`: reasons to take points off, each written once for everyone who gets it.

use anyhow::{Result, bail, ensure};

use crate::class::model::{Deduction, Rubric};
use crate::class::sheet::table::{self, Table};
use crate::judge::hundredths;

/// What separates the ids in a cell of a marks file.
pub const SEPARATORS: [char; 4] = [' ', ',', ';', '\n'];

pub fn read(table: &Table, rubric: &Rubric) -> Result<Vec<Deduction>> {
    let columns = ["id", "text", "points", "requirement"].map(|title| table.column(&[title]));
    let mut all: Vec<Deduction> = Vec::new();
    for row in &table.rows {
        let ([id, text, cell, requirement], line) = (columns.map(|at| row.get(at)), row.line);
        if text.is_empty() && cell.is_empty() {
            continue;
        }
        ensure!(!id.is_empty() && !id.contains(SEPARATORS), "line {line} needs an id of one word");
        let is_new = all.iter().all(|other| !other.id.eq_ignore_ascii_case(id));
        ensure!(is_new, "line {line} has the id `{id}` again; give each deduction its own");
        ensure!(!text.is_empty(), "line {line} needs a text, which the student will read");
        // People write a deduction with and without its minus.
        let Some(points) = table::number(cell).map(|points| hundredths(points.abs())) else {
            bail!("line {line}: `{cell}` is not a number of points");
        };
        // A list from another assignment may name a requirement that this one lacks.
        let item =
            rubric.requirements.iter().find(|item| item.id.eq_ignore_ascii_case(requirement));
        let requirement = item.map(|item| item.id.clone());
        all.push(Deduction { id: id.into(), text: text.into(), points, requirement });
    }
    Ok(all)
}
