//! Tests as other graders keep them: `NAME.in` beside `NAME.out`.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use itertools::{EitherOrBoth, Itertools};
use walkdir::WalkDir;

use super::record::input_file;
use crate::judge::plain;
use crate::run::Transcript;
use crate::text::clip;

const OUTPUTS: [&str; 5] = ["out", "ans", "expected", "OUT", "output"];

pub struct Pair {
    pub name: String,
    pub input: String,
    /// The file's name, and its text.
    expected: Option<(String, String)>,
}

pub fn find(folder: &Path) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        let path = entry.path();
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if !is_hidden
            && path.is_file()
            && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("in"))
        {
            let output =
                OUTPUTS.iter().map(|end| path.with_extension(end)).find(|path| path.is_file());
            pairs.push(Pair {
                name: path.strip_prefix(folder)?.with_extension("").to_string_lossy().into_owned(),
                input: input_file(path)?.1,
                expected: output.as_deref().map(input_file).transpose()?,
            });
        }
    }
    ensure!(
        !pairs.is_empty(),
        "{} holds no file NAME.in, so there is nothing to record",
        folder.display()
    );
    Ok(pairs)
}

impl Pair {
    /// Where the solution prints something else. Space at the end of a line or of the output is free.
    pub fn disagreement(&self, run: &Transcript) -> Option<String> {
        let Some((file, expected)) = &self.expected else {
            return Some(format!(
                "warning: {0}.in has no {0}.out to compare the solution with.\n",
                self.name
            ));
        };
        let printed = run.turns.iter().map(|turn| plain(&turn.output)).join("");
        // Some graders keep the screen, with what was typed.
        let typed = |turn: &crate::run::Turn| {
            turn.typed.as_ref().map_or(String::new(), |line| format!("{line}\n"))
        };
        let screen =
            run.turns.iter().map(|turn| plain(&turn.output).into_owned() + &typed(turn)).join("");
        let first_change = |text: &str| {
            let [ours, theirs] =
                [text, expected].map(|text| text.trim_end().lines().map(str::trim_end));
            let quoted = |line: Option<&str>| {
                line.map_or("nothing".to_owned(), |line| format!("`{}`", clip(line, 100)))
            };
            let (at, pair) = ours
                .zip_longest(theirs)
                .find_position(|pair| !matches!(pair, EitherOrBoth::Both(a, b) if a == b))?;
            let (ours, theirs) = pair.left_and_right();
            Some(format!(
                "warning: the solution disagrees with {file} at line {}: it prints {}, and the file has {}. The case \
                 follows the solution.\n",
                at + 1,
                quoted(ours),
                quoted(theirs)
            ))
        };
        first_change(&screen).and(first_change(&printed))
    }
}
