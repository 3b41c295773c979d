//! The run that shows a student what an assignment asks for.

use serde::Serialize;

use super::wording::{self, Row};
use crate::assignment::{Assignment, Case};
use crate::judge::{ScreenLine, ShownFile, screen_lines};
use crate::text::shell_word;

/// A longer run keeps its start and its end.
const MOST_LINES: usize = 50;

pub struct Sample<'a> {
    pub case: &'a Case,
    screen: Vec<ScreenLine>,
    files: Vec<ShownFile>,
}

#[derive(Serialize)]
pub struct ShownSample<'a> {
    arguments: Vec<String>,
    is_random: bool,
    rows: Vec<Row<'a>>,
    files: &'a [ShownFile],
}

impl<'a> Sample<'a> {
    /// The first open case, or the first with files if there is one: nothing else shows their form.
    pub fn of(assignment: &'a Assignment) -> Option<Self> {
        let open = assignment.manifest.cases.iter().filter(|case| !case.hidden);
        let case = open.min_by_key(|case| case.files.is_empty())?;
        let transcript = &assignment.snapshots.get(&case.name)?.transcript;
        let mut screen = screen_lines(&transcript.turns, &[], false);
        if screen.len() > MOST_LINES {
            screen.drain(MOST_LINES / 2..screen.len() - MOST_LINES / 2);
        }
        Some(Self { case, screen, files: ShownFile::all(&case.files, &transcript.files) })
    }

    pub fn shown(&self) -> ShownSample<'_> {
        ShownSample {
            arguments: self.case.args.iter().map(|argument| shell_word(argument)).collect(),
            is_random: !self.case.draws.is_empty(),
            rows: wording::rows(&self.screen, &[]),
            files: &self.files,
        }
    }
}
