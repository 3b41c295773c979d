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
    /// A student's comment can imitate any label, so only the first lines and the last list count.
    pub fn parse(text: &str) -> Self {
        let field = |label| text.lines().take(4).find_map(|line| line.strip_prefix(label));
        let (name, username) = field("Name:")
            .and_then(|who| who.trim().strip_suffix(')')?.rsplit_once('('))
            .unwrap_or_default();
        let zone = field("Date Submitted:").and_then(|date| date.split_whitespace().next_back());
        let files = text.rsplit_once("\nFiles:").map_or("", |(_, files)| files);
        let lines: Vec<_> = files.lines().map(str::trim).collect();
        let original_names = lines.windows(2).filter_map(|pair| {
            let original = pair[0].strip_prefix("Original filename: ")?;
            let stored = pair[1].strip_prefix("Filename: ")?;
            Some((stored.into(), file_name(original).into()))
        });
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
