//! An author's mistake, shown at its line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::text::{boundary, closest};

/// A manifest or a script.
#[derive(Clone, Debug)]
pub struct Document {
    /// How a message names it.
    pub label: String,
    pub text: String,
}

impl Document {
    pub fn mistake(&self, span: Range<usize>, problem: &str, help: Option<&str>) -> anyhow::Error {
        let start = boundary(&self.text, span.start);
        let line_end = self.text[start..].find('\n').map_or(self.text.len(), |end| start + end);
        let span = start..boundary(&self.text, span.end).clamp(start, line_end);
        let snippet = Snippet::source(&self.text).path(&self.label);
        let group = Level::ERROR
            .no_name()
            .primary_title(problem)
            .element(snippet.annotation(AnnotationKind::Primary.span(span)))
            .elements(help.map(|help| Level::HELP.message(help)));
        anyhow::Error::msg(Renderer::plain().render(&[group]))
    }

    /// The text of line `number`, from 1, without its indentation.
    pub fn line(&self, number: usize) -> Range<usize> {
        let mut lines = self.text.split_inclusive('\n');
        let start: usize = lines.by_ref().take(number.saturating_sub(1)).map(str::len).sum();
        let line = lines.next().unwrap_or_default().trim_end();
        start + line.len() - line.trim_start().len()..start + line.len()
    }
}

/// The likely meaning of `typed`, or else the choices.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_CHOICES: usize = 20;
    let known: Vec<_> = known.into_iter().collect();
    match closest(typed, known.iter().copied()) {
        Some(word) => format!("did you mean `{word}`?"),
        None if known.is_empty() => "there are none to choose from".to_owned(),
        None if known.len() > MOST_CHOICES => {
            format!("the choices include {}", known[..MOST_CHOICES].join(", "))
        }
        None => format!("the choices are {}", known.join(", ")),
    }
}
