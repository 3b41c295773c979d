//! Reports, one file a format.

mod cite;
mod conceal;
pub mod gradescope;
mod highlight;
pub mod html;
mod json;
mod junit;
mod sample;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod wording;

use anyhow::Result;

pub use conceal::conceal;
pub use sample::Sample;
pub use wording::points;

use crate::judge::Report;
use crate::text::shell_word;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal
    #[default]
    Text,
    /// One object, for other programs
    Json,
    /// One page that needs no other file
    Html,
    /// JUnit XML, for CI systems
    Junit,
    /// Gradescope's results.json
    Gradescope,
}

/// How the check was asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The shell command that repeats it, for a reader who has a terminal.
    pub command: Option<&'a str>,
    /// The run to show in full.
    pub case: Option<&'a str>,
    /// The column to wrap sentences at.
    pub width: Option<usize>,
}

impl Request<'_> {
    fn command_for(&self, run: &str) -> Option<String> {
        let joint = if run.starts_with('-') { '=' } else { ' ' };
        self.command.map(|command| format!("{command} --case{joint}{}", shell_word(run)))
    }
}

/// The text format carries colour codes, so print it through `anstream`.
pub fn render(format: Format, report: &Report, request: Request) -> Result<String> {
    match format {
        Format::Text => Ok(text::report(report, request)),
        Format::Json => json::document(report),
        Format::Html => html::answer(report, request),
        Format::Junit => junit::document(report, request),
        Format::Gradescope => gradescope::results(report),
    }
}
