//! A compiler's messages, placed in the student's own files.

use std::sync::LazyLock;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use regex::Regex;

use crate::language::Source;
use crate::text::{boundary, clip, file_name, pattern};

const LONGEST_MESSAGE: usize = 300;
const MOST_WARNINGS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// An index into the sources.
    pub source: usize,
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

impl Place {
    /// Of a byte in the text of that source.
    pub fn at(source: usize, text: &str, byte: usize) -> Self {
        let before = &text[..byte];
        let in_line = before.rsplit('\n').next().unwrap_or_default();
        Self { source, line: before.matches('\n').count() + 1, column: in_line.chars().count() + 1 }
    }
}

/// Reads lines of the form `FILE:LINE:COLUMN: error: MESSAGE`. An error inside a library header is
/// placed at the student's line that led there.
pub fn parse(printed: &str, sources: &[Source]) -> Vec<Diagnostic> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        let lead = r"(?:In file included from | +from )?";
        let kind = r"(?: (?:fatal )?(error|warning):)?";
        pattern(&format!(r"^{lead}(.+?):([0-9]+)(?::([0-9]+))?[:,]{kind} *(.*)$"))
    });
    let mut found: Vec<Diagnostic> = Vec::new();
    let mut led_there = None;
    for parts in printed.lines().filter_map(|line| LINE.captures(line)) {
        let number = |group| parts.get(group).and_then(|digits| digits.as_str().parse().ok());
        let place = source_named(&parts[1], sources).and_then(|source| {
            Some(Place { source, line: number(2)?, column: number(3).unwrap_or(1) })
        });
        let Some(kind) = parts.get(4) else {
            // Clang names the student's line after the error, and GCC before it.
            match found.last_mut().filter(|last| last.is_error && last.place.is_none()) {
                Some(last) => last.place = place,
                None => led_there = place.or(led_there),
            }
            continue;
        };
        let is_error = kind.as_str() == "error";
        let place = place.or(led_there.take().filter(|_| is_error));
        found.push(Diagnostic { is_error, message: parts[5].to_owned(), place });
    }
    found
}

fn source_named(path: &str, sources: &[Source]) -> Option<usize> {
    let exact = sources.iter().position(|source| source.name == path.trim_start_matches("./"));
    let is_theirs = !path.starts_with('/') && !path.starts_with("../bin/");
    exact.or_else(|| {
        sources.iter().position(|source| is_theirs && file_name(&source.name) == file_name(path))
    })
}

impl Diagnostic {
    pub fn error(message: String, place: Place) -> Self {
        Self { is_error: true, message, place: Some(place) }
    }

    fn short_message(&self) -> String {
        clip(self.message.split(" [-").next().unwrap_or_default(), LONGEST_MESSAGE)
    }

    /// The line that it is about; empty if it has no place.
    pub fn line_in<'a>(&self, sources: &'a [Source]) -> &'a str {
        let line = |at: Place| sources[at.source].text.lines().nth(at.line.saturating_sub(1));
        self.place.and_then(line).unwrap_or("")
    }

    /// For a compiler that counts bytes.
    pub fn count_column_in_characters(&mut self, sources: &[Source]) {
        let line = self.line_in(sources);
        if let Some(place) = &mut self.place {
            let before = &line[..boundary(line, place.column.saturating_sub(1))];
            place.column = before.chars().count() + 1;
        }
    }

    /// The message, above the line that it is about.
    pub fn show(&self, sources: &[Source]) -> String {
        let message = self.short_message();
        let Some(place) = self.place else { return format!("error: {message}") };
        let source = &sources[place.source];
        let line = self.line_in(sources);
        let mut columns = line.char_indices().map(|(at, c)| at..at + c.len_utf8());
        let span = columns.nth(place.column.saturating_sub(1)).unwrap_or(line.len()..line.len());
        let snippet = Snippet::source(line)
            .path(source.name.as_str())
            .line_start(place.line)
            .annotation(AnnotationKind::Primary.span(span));
        Renderer::plain().render(&[Level::ERROR.primary_title(message).element(snippet)])
    }
}

/// The first few warnings about the student's own lines, one line each.
pub fn warnings(diagnostics: &[Diagnostic], sources: &[Source]) -> Vec<String> {
    let mut lines = Vec::new();
    for warning in diagnostics.iter().filter(|diagnostic| !diagnostic.is_error) {
        let Some(Place { source, line, .. }) = warning.place else { continue };
        let text = format!("{}, line {line}: {}", sources[source].name, warning.short_message());
        if !lines.contains(&text) && lines.len() < MOST_WARNINGS {
            lines.push(text);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::language::Language;

    fn source(text: &str) -> [Source; 1] {
        [Source { name: "my game+1.cpp".into(), language: Language::Cpp, text: text.into() }]
    }

    #[test]
    fn an_error_in_a_library_header_is_placed_at_the_students_line() {
        let printed = "/usr/include/a.h: In instantiation of 'f':\n\
                       ./my game+1.cpp:2:5:   required from here\n\
                       /usr/include/a.h:90:1: error: no match for 'operator<'\n";
        let found = parse(printed, &source("a\nb\n"));
        assert_eq!(found[0].place, Some(Place { source: 0, line: 2, column: 5 }));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn any_place_in_any_text_can_be_shown(text in "(?s).{0,40}", line in 0..4usize, column in 0..60usize, noise: Vec<u8>) {
            let noise = String::from_utf8_lossy(&noise);
            let printed = format!("./my game+1.cpp:{line}:{column}: error: bad\n{noise}");
            let sources = source(&text);
            prop_assert!(parse(&printed, &sources)[0].show(&sources).starts_with("error: bad"));
        }
    }
}
