//! Code that was pasted from a page or a slide has no-break spaces, which no compiler takes.

use std::ops::Range;

use crate::language::{Source, descendants};

/// The nodes whose text is not code, in any of the grammars.
const NOT_CODE: &[&str] = &[
    "comment",
    "line_comment",
    "block_comment",
    "string_content",
    "raw_string_content",
    "string_fragment",
    "multiline_string_fragment",
    "char_literal",
    "character_literal",
    "format_specifier",
];

/// The no-break space, and Unicode's other spaces.
fn is_unusual(c: char) -> bool {
    matches!(c, '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

/// Makes them plain spaces, except in strings and comments. Returns a note for each file changed.
pub fn make_plain(sources: &mut [Source]) -> Vec<String> {
    let mut notes = Vec::new();
    for source in sources.iter_mut().filter(|source| source.text.contains(is_unusual)) {
        let text = plain_code(source);
        if text != source.text {
            source.text = text;
            notes.push(format!(
                "{} has no-break spaces, as pasted code often does; they were read as plain spaces.",
                source.name
            ));
        }
    }
    notes
}

fn plain_code(source: &Source) -> String {
    let all_plain = Source { text: source.text.replace(is_unusual, " "), ..source.clone() };
    let mut kept = strings_and_comments(&all_plain).into_iter().peekable();
    let mend = |(original, (at, plain)): (char, (usize, char))| {
        while kept.next_if(|range| range.end <= at).is_some() {}
        if kept.peek().is_some_and(|range| range.contains(&at)) { original } else { plain }
    };
    source.text.chars().zip(all_plain.text.char_indices()).map(mend).collect()
}

fn strings_and_comments(source: &Source) -> Vec<Range<usize>> {
    let Some(tree) = source.tree() else { return Vec::new() };
    let nodes = descendants(tree.root_node()).filter(|node| NOT_CODE.contains(&node.kind()));
    nodes.map(|node| node.byte_range()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    /// `~` is a no-break space that goes, and `^` one that stays.
    #[test]
    fn strings_and_comments_keep_theirs() {
        for (name, text) in [
            ("a.py", "if~1:\n~ ~ print('^é^', f'^{~1:^>3}', '''\n^a''')~#^b\n"),
            ("a.cpp", "#include~<cstdio>\nint~main() {\n~~puts(\"^a^\" R\"(^)\");~/*^*/ }"),
            ("A.java", "class A {\n~~String a =~\"^a^\"; char b = '^';~//^\n}"),
            ("a.c", "char *only = \"^\";"),
        ] {
            let language = Language::of(name).unwrap();
            let pasted = text.replace(['~', '^'], "\u{a0}");
            let mut sources = [Source { name: name.into(), language, text: pasted }];
            let notes = make_plain(&mut sources);
            assert_eq!(sources[0].text, text.replace('~', " ").replace('^', "\u{a0}"));
            assert_eq!(notes.len(), usize::from(text.contains('~')), "{name}");
        }
    }
}
