//! The lines of the source that a report's words name, as links and as excerpts.

use std::fmt::Write;
use std::ops::Range;
use std::sync::LazyLock;

use minijinja::HtmlEscape;
use regex::Regex;
use serde::Serialize;

use crate::text::{file_name, pattern, visible};

/// The names of the files that a page lists. Line 7 of the first has the id `source-0-7` there.
pub struct Listed<'a>(pub Vec<&'a str>);

/// A piece of a message.
#[derive(Debug, PartialEq)]
pub enum Part<'a> {
    Words(&'a str),
    Error(CompileError<'a>),
}

#[derive(Debug, PartialEq, Serialize)]
pub struct CompileError<'a> {
    text: &'a str,
    file: &'a str,
    line: &'a str,
    column: &'a str,
    link: Option<String>,
    /// Its line, cut at the caret so that a narrow page can wrap it.
    code: [&'a str; 3],
}

impl Listed<'_> {
    /// `text` as HTML, in which "a.py, line 7" and "line 7 of a.py" are links.
    pub fn linked(&self, text: &str) -> String {
        static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[Ll]ine ([0-9]+)\b"));
        let text = &visible(text);
        let (mut html, mut done) = (String::new(), 0);
        for found in LINE.captures_iter(text) {
            let Some((file, words)) = self.file_beside(text, found.get_match().range()) else {
                continue;
            };
            let Some(before) = text.get(done..words.start) else { continue };
            let (link, label) = (link(file, &found[1]), HtmlEscape(&text[words.clone()]));
            let _ = write!(html, "{}<a href=\"{link}\">{label}</a>", HtmlEscape(before));
            done = words.end;
        }
        html + &HtmlEscape(&text[done..]).to_string()
    }

    /// The file that is named just before or after `line`, and the words that name both.
    fn file_beside(&self, text: &str, line: Range<usize>) -> Option<(usize, Range<usize>)> {
        let is_in_name = |c: char| c.is_alphanumeric() || "_-/".contains(c);
        let place = |name: &str| {
            let rest = text[line.end..].strip_prefix(" of ").and_then(|t| t.strip_prefix(name));
            if let Some(rest) = rest.filter(|rest| !rest.starts_with(is_in_name)) {
                return Some(line.start..text.len() - rest.len());
            }
            let lead = text[..line.start].strip_suffix(", ")?.strip_suffix(name)?;
            (!lead.ends_with(is_in_name)).then_some(lead.len()..line.end)
        };
        let all = |spelling: fn(&str) -> &str| -> Vec<_> {
            let names = self.0.iter().enumerate().filter(|(_, name)| !name.is_empty());
            names.filter_map(|(file, name)| Some((file, place(spelling(name))?))).collect()
        };
        // A crash names its file without the folder, and two files may share that name.
        let longest = all(|name| name).into_iter().max_by_key(|(_, words)| words.len());
        longest.or_else(|| <[_; 1]>::try_from(all(file_name)).ok().map(|[only]| only))
    }

    /// Tells the errors that `Diagnostic::show` has drawn in `text` from the words around them.
    pub fn parts<'t>(&self, text: &'t str) -> Vec<Part<'t>> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| {
            let (place, rule) = (r" *--> (.+):([0-9]+):([0-9]+)", r" +\|");
            pattern(&format!(r"(?m)^(error: .*)\n{place}\n{rule}\n *[0-9]+ \|(.*)\n{rule}( *)\^+$"))
        });
        let words = |text: &'t str| {
            let text = text.trim_matches('\n');
            (!text.is_empty()).then_some(Part::Words(text))
        };
        let (mut parts, mut done) = (Vec::new(), 0);
        for found in ERROR.captures_iter(text) {
            parts.extend(words(&text[done..found.get_match().start()]));
            done = found.get_match().end();
            let (_, [text, file, line, column, code, indent]) = found.extract();
            let link = self.0.iter().position(|name| *name == file).map(|file| link(file, line));
            let code = cut(code, indent.len());
            parts.push(Part::Error(CompileError { text, file, line, column, link, code }));
        }
        parts.extend(words(&text[done..]));
        parts
    }
}

fn link(file: usize, line: &str) -> String {
    format!("#source-{file}-{line}")
}

/// What stands before the caret, over it and after it.
fn cut(code: &str, caret: usize) -> [&str; 3] {
    let mut column = 0;
    let over = code.char_indices().find(|(_, c)| {
        // From here on, most letters are East Asian and take two columns.
        column += if *c >= '\u{2e80}' { 2 } else { 1 };
        column > caret
    });
    let (start, end) = over.map_or((code.len(), code.len()), |(at, c)| (at, at + c.len_utf8()));
    [code[..start].trim_start(), &code[start..end], &code[end..]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_a_listed_file_is_a_link() {
        let listed = Listed(vec!["a.py", "my a.py", "src/b.py", "x/c.py", "y/c.py"]);
        for (text, html) in [
            (
                "at line 3 of a.py (<b>)",
                r##"at <a href="#source-0-3">line 3 of a.py</a> (&lt;b&gt;)"##,
            ),
            ("my a.py, line 12: x", r##"<a href="#source-1-12">my a.py, line 12</a>: x"##),
            ("line 4 of b.py.", r##"<a href="#source-2-4">line 4 of b.py</a>."##),
        ] {
            assert_eq!(listed.linked(text), html);
        }
        for text in ["line 4 of c.py", "data.py, line 1", "line 2 of a.pyc", "line 1 of the input"]
        {
            assert_eq!(listed.linked(text), text);
        }
    }

    #[test]
    fn an_error_is_cut_at_its_caret() {
        let drawn =
            "error: no\n  --> a.cpp:12:9\n   |\n12 |     s(\"語\") x;\n   |             ^\nA hint.";
        let error = CompileError {
            text: "error: no",
            file: "a.cpp",
            line: "12",
            column: "9",
            link: Some("#source-1-12".into()),
            code: ["s(\"語\") ", "x", ";"],
        };
        let parts = Listed(vec!["a.h", "a.cpp"]).parts(drawn);
        assert_eq!(parts, [Part::Error(error), Part::Words("A hint.")]);
    }
}
