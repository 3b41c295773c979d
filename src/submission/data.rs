//! The files that come with the source: data, and what it includes.

use std::collections::BTreeMap;

use super::Submission;
use super::kind::extension;
use crate::language::{Language, Source};
use crate::text::file_name;

/// Keeps those of `texts` that the program can be seen to want. `unread` are too large, or no text.
pub fn attach(submission: &mut Submission, mut texts: BTreeMap<String, String>, unread: &[String]) {
    let is_included = |name: &str, sources: &[Source]| {
        let lines = sources
            .iter()
            .filter(|source| source.language.takes(Language::Cpp))
            .flat_map(|source| source.text.lines());
        let wanted = format!("{}\"", file_name(name).to_lowercase());
        lines.filter(|line| line.trim_start().starts_with('#')).any(|line| {
            ['"', '/', '\\']
                .iter()
                .any(|before| line.to_lowercase().contains(&format!("{before}{wanted}")))
        })
    };
    while let Some(name) = texts.keys().find(|name| is_included(name, &submission.sources)).cloned()
    {
        let text = texts.remove(&name).unwrap_or_default();
        submission.others.retain(|other| *other != name);
        submission.sources.push(Source { name, language: Language::Cpp, text });
    }
    submission.sources.sort_by(|a, b| a.name.cmp(&b.name));

    let code: String = submission.sources.iter().map(|source| source.text.to_lowercase()).collect();
    let is_quoted =
        |end: &str| ['"', '\''].iter().any(|quote| code.contains(&format!("{end}{quote}")));
    // A name may be put together, as `level3.txt` is.
    texts.retain(|name, _| match extension(name).as_str() {
        "" => is_quoted(&file_name(name).to_lowercase()),
        extension => is_quoted(&format!(".{extension}")),
    });
    submission.data = texts;
    let missed = unread.iter().filter(|name| is_quoted(&file_name(name).to_lowercase()));
    submission.notes.extend(missed.map(|name| {
        format!("{name} was left out: only text files of up to 1 MB go with a program.")
    }));
}
