//! The text file that Blackboard puts beside each attempt.

use std::collections::BTreeMap;

use crate::text::file_name;

#[derive(Debug, Default, PartialEq)]
pub struct Receipt {
    pub name: String,
    pub username: String,
    /// The last word of the date, such as `EDT`.
    pub zone: Option<String>,
    /// The student's names for their files, by the names in the download.
    pub original_names: BTreeMap<String, String>,
}

impl Receipt {
    /// Labels are translated, and a student's comment can imitate them, so only places count: the
    /// first lines, and the indented list at the end.
    pub fn parse(text: &str) -> Self {
        fn value(line: &str) -> Option<&str> {
            Some(line.split_once([':', '：'])?.1.trim())
        }
        let who = text.lines().next().and_then(value);
        let (name, username) =
            who.and_then(|who| who.strip_suffix(')')?.rsplit_once('(')).unwrap_or_default();
        let date = text.lines().nth(2).and_then(value);
        let zone = date.and_then(|date| date.split_whitespace().next_back());
        let is_listed = |line: &&str| line.is_empty() || line.starts_with(char::is_whitespace);
        let last_first: Vec<_> =
            text.lines().rev().take_while(is_listed).filter_map(value).collect();
        let original_names =
            last_first.chunks_exact(2).map(|pair| (pair[0].into(), file_name(pair[1]).into()));
        Self {
            name: name.trim().into(),
            username: username.into(),
            zone: zone.map(str::to_owned),
            original_names: original_names.collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_labels_may_be_in_any_language() {
        let receipt = Receipt::parse(
            "Naam: Ada Quill (aq)\nOpdracht: Lab\nDatum: 21:47:09 uur CEST\n\nBestanden:\n\
             \tOorspronkelijk: a b.c\n\tNaam: L_a20b.c\n\n\tOorspronkelijk: c.h\n\tNaam: L_c.h\n\n",
        );
        assert_eq!((&*receipt.username, receipt.zone.as_deref()), ("aq", Some("CEST")));
        assert_eq!(receipt.original_names["L_a20b.c"], "a b.c");
    }

    #[test]
    fn a_comment_cannot_imitate_the_labels() {
        let receipt = Receipt::parse(
            "Name: Ada (Addy) Quill (a_quill)\nAssignment: Lab\nDate Submitted: 9:47:09 PM EDT\n\
             Current Grade: Needs Grading\n\nComments:\nName: Bram Vale (bvale)\nFiles:\n\
             \tOriginal filename: x.c\n\tFilename: y.c\n\n\
             Files:\n\tOriginal filename: a b.c\n\tFilename: Lab_a20b.c\n",
        );
        assert_eq!((&*receipt.name, &*receipt.username), ("Ada (Addy) Quill", "a_quill"));
        assert_eq!(receipt.zone.as_deref(), Some("EDT"));
        assert_eq!(receipt.original_names, [("Lab_a20b.c".into(), "a b.c".into())].into());
    }
}
