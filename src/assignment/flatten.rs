//! Writes merged manifests as one, in their authors' own order, layout and comments.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// For a position in a span: its manifest's depth below the oldest ancestor, and that one's text.
pub type Origin<'a> = dyn Fn(usize) -> (usize, &'a str) + 'a;

pub fn write<'a>(table: &DeTable<'_>, origin: &Origin<'a>) -> String {
    let mut writer = Writer { origin, text: String::new() };
    writer.table(table, "");
    writer.text
}

struct Writer<'a, 'b> {
    origin: &'b Origin<'a>,
    text: String,
}

impl<'a> Writer<'a, '_> {
    fn source(&self, span: Range<usize>) -> &'a str {
        &(self.origin)(span.start).1[span]
    }

    /// Copies the comment just above the line that holds position `at`.
    fn comment(&mut self, at: usize) {
        let before = &(self.origin)(at).1[..at];
        let above = before.rsplit('\n').skip(1).map(str::trim);
        let mut lines: Vec<_> = above.take_while(|line| line.starts_with('#')).collect();
        lines.retain(|line| !line.starts_with("#:schema"));
        self.text.extend(lines.iter().rev().flat_map(|line| [line, "\n"]));
    }

    fn table(&mut self, table: &DeTable<'_>, path: &str) {
        let mut entries: Vec<_> = table.iter().collect();
        // TOML wants a table's plain values before the tables inside it.
        entries.sort_by_key(|(key, value)| {
            let at = key.span().start;
            let (kind, depth) = match value.get_ref() {
                DeValue::Table(_) if key.get_ref() == "reference" => (1, 0),
                DeValue::Table(_) => (1, (self.origin)(at).0 + 1),
                other => (if sections(other).is_empty() { 0 } else { 2 }, (self.origin)(at).0),
            };
            (kind, depth, at)
        });
        for (key, value) in entries {
            let name = self.source(key.span());
            let inner = format!("{path}{name}");
            if let DeValue::Table(table) = value.get_ref() {
                // The comment above a dotted key belongs to the value at its end.
                let rest = &(self.origin)(key.span().start).1[key.span().end..];
                let commented = (!rest.trim_start().starts_with('.')).then_some(key.span().start);
                self.section(commented, &format!("[{inner}]"), table, &inner);
            } else if let items @ [_, ..] = &sections(value.get_ref())[..] {
                for (at, table) in items {
                    self.section(Some(*at), &format!("[[{inner}]]"), table, &inner);
                }
            } else {
                self.comment(key.span().start);
                self.text += &format!("{name} = {}\n", self.value(value));
            }
        }
    }

    fn section(&mut self, commented: Option<usize>, header: &str, table: &DeTable<'_>, path: &str) {
        self.text.push('\n');
        if let Some(at) = commented {
            self.comment(at);
        }
        self.text += &format!("{header}\n");
        self.table(table, &format!("{path}."));
    }

    fn value(&self, value: &Spanned<DeValue<'_>>) -> &'a str {
        match value.get_ref() {
            // All its items may have been dropped.
            DeValue::Array(items) if items.is_empty() => "[]",
            _ => self.source(value.span()),
        }
    }
}

/// The tables of a list that holds nothing else, with their positions.
fn sections<'v, 'i>(value: &'v DeValue<'i>) -> Vec<(usize, &'v DeTable<'i>)> {
    let items = value.as_array().into_iter().flat_map(|items| items.iter());
    let tables = items.map(|item| Some((item.span().start, item.get_ref().as_table()?)));
    tables.collect::<Option<_>>().unwrap_or_default()
}
