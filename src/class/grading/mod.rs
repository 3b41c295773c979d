//! From a student's attempts and the instructor's marks to a score.

pub mod assess;
mod attempts;
pub mod copies;
pub mod deadline;
pub mod deductions;
pub mod marks;
pub mod mends;
mod parts;
pub mod policy;
pub mod questions;
pub mod score;

use anyhow::{Context, Result};

use self::marks::Marks;
use self::policy::Policy;
use crate::class::matching::matches;
use crate::class::model::{Class, Deduction};
use crate::class::store::folder::{DEDUCTIONS, QUESTIONS};
use crate::class::store::sheets::Sheets;
use crate::judge::Answers;

/// All that the instructor's sheets say about scores.
pub struct Decisions {
    pub marks: Marks,
    pub deductions: Vec<Deduction>,
    pub answers: Answers,
    /// A fingerprint of the matches.
    pub matches: String,
}

impl Decisions {
    pub fn read(sheets: &Sheets, class: &Class, policy: &Policy) -> Result<Self> {
        let blame = |file| move || format!("cannot use {}", sheets.path(file).display());
        let deductions =
            sheets.table(DEDUCTIONS).map(|table| deductions::read(table, &class.rubric));
        let deductions =
            deductions.transpose().with_context(blame(DEDUCTIONS))?.unwrap_or_default();
        let answers = sheets.table(QUESTIONS).map(questions::answers);
        let answers = answers.transpose().with_context(blame(QUESTIONS))?.unwrap_or_default();
        Ok(Self {
            marks: Marks::read(sheets, class, policy, &deductions)?,
            deductions,
            answers,
            matches: matches::fingerprint(sheets),
        })
    }
}
