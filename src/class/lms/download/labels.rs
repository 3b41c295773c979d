//! What each LMS says in the name of a downloaded file.

use std::sync::LazyLock;

use jiff::civil::DateTime;
use regex::Regex;

use crate::class::model::Lms;
use crate::class::sheet::dates;
use crate::text::pattern;

/// One entry's name, taken apart.
#[derive(Debug, Default, PartialEq)]
pub struct Label {
    /// The same for all that one student sent.
    pub sender: String,
    pub name: String,
    /// The same for all the files of one attempt.
    pub attempt: String,
    pub time: Option<DateTime>,
    pub flagged_late: Option<bool>,
    /// Canvas's attachment id, which grows with each upload.
    pub upload: u64,
    /// Blackboard's word for an attempt, in the instructor's language.
    pub word: String,
    /// The student's own name for it: empty for their folder itself, or for a receipt.
    pub file: String,
}

impl Lms {
    /// The strictest first, since an entry may fit several.
    pub const DETECTED: [Self; 4] =
        [Self::Moodle, Self::Blackboard, Self::Brightspace, Self::Canvas];

    pub fn label(self, entry: &str) -> Option<Label> {
        match self {
            Self::Brightspace => brightspace(entry),
            Self::Canvas => canvas(entry),
            Self::Moodle => moodle(entry),
            Self::Blackboard => blackboard(entry),
            Self::Plain => plain(entry),
        }
    }
}

/// Anchored on the ids and the date, because ` - ` also occurs in names.
fn brightspace(entry: &str) -> Option<Label> {
    static DATED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xs)^([0-9]+)-[0-9]+\ -\ ([^/]+?)(?:\ ?-\ |_)
            ((?:[^\s/_0-9]+\ [0-9]{1,2},?|[0-9]{1,2}\.?\ [^\s/0-9]+)\ [0-9]{4}),?
            \ ([0-9]{1,2})[:_]?([0-9]{2})(\s?[AaPp]\.?[Mm]\.?)?(?:\ -\ |/)(.*)$",
        )
    });
    static UNDATED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^([0-9]+)-[0-9]+ - ([^/]+)/(.*)$"));
    let label = |sender: &str, name: &str, file: &str| Label {
        sender: sender.into(),
        name: name.replace('_', " ").trim().into(),
        file: file.into(),
        ..Label::default()
    };
    if let Some(found) = DATED.captures(entry) {
        let half = found.get(6).map_or("", |half| half.as_str());
        let attempt = format!("{} {}:{}{half}", &found[3], &found[4], &found[5]);
        let time = dates::parse(&attempt, None).ok().map(|moment| moment.time);
        return Some(Label { attempt, time, ..label(&found[1], &found[2], &found[7]) });
    }
    let (_, [sender, name, file]) = UNDATED.captures(entry)?.extract();
    Some(Label { attempt: name.into(), ..label(sender, name, file) })
}

fn canvas(entry: &str) -> Option<Label> {
    // Long ids are tried first, because a group's name may end in a short number.
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?s)^(?<late>LATE_)?(?<name>anon)_(?<id>[0-9A-Za-z]+)_(?<upload>[0-9]+)_(?<file>.+)$",
            r"(?s)^(?<name>[^ /]*?)(?<late>_LATE|_late)?_(?<id>[0-9]{3,})_(?<upload>[0-9]{3,})_(?<file>.+)$",
            r"(?s)^(?<name>[^ /A-Z]*?)(?<late>_LATE|_late)?_(?<id>[0-9]+)_(?<upload>[0-9]+)_(?<file>[^/]+)$",
            r"^(?<name>[^ /]*?)(?<late>_LATE|_late)?_(?<id>[0-9]+)_(?<file>(?:text|link)\.html)$",
        ]
        .map(pattern)
    });
    let found = FORMS.iter().find_map(|form| form.captures(entry))?;
    Some(Label {
        sender: found["id"].into(),
        name: found["name"].into(),
        flagged_late: Some(found.name("late").is_some()),
        upload: found.name("upload").and_then(|id| id.as_str().parse().ok()).unwrap_or(0),
        file: found["file"].into(),
        ..Label::default()
    })
}

fn moodle(entry: &str) -> Option<Label> {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?s)^([^/]+?)_([0-9]*)_?assignsubmission_[a-z]+(?:_?/|_)(.*)$"));
    let (_, [name, id, file]) = FORM.captures(entry)?.extract();
    let sender = if id.is_empty() { name } else { id };
    Some(Label { sender: sender.into(), name: name.into(), file: file.into(), ..Label::default() })
}

/// The sender is the title and the username together; only the receipt tells them apart for sure.
fn blackboard(entry: &str) -> Option<Label> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^([^/]+?_[^/]+?)_([^_/0-9]+)_([0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(.+))$")
    });
    let found = FORM.captures(entry)?;
    Some(Label {
        sender: found[1].into(),
        word: found[2].into(),
        attempt: found[3].into(),
        time: DateTime::strptime("%Y-%m-%d-%H-%M-%S", &found[3]).ok(),
        file: found.get(4).map_or("", |file| file.as_str()).into(),
        ..Label::default()
    })
}

fn plain(entry: &str) -> Option<Label> {
    let stem = || entry.rsplit_once('.').map_or(entry, |(stem, _)| stem);
    let (name, file) = entry.split_once('/').unwrap_or_else(|| (stem(), entry));
    let name = name.trim();
    (!name.is_empty() && !name.starts_with('.')).then(|| Label {
        sender: name.into(),
        name: name.into(),
        file: file.into(),
        ..Label::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(lms: Lms, entry: &str) -> String {
        let Label { sender, name, time, flagged_late, file, .. } = lms.label(entry).expect(entry);
        let time = time.map(|time| time.strftime("%m-%d %H:%M").to_string()).unwrap_or_default();
        let late = if flagged_late == Some(true) { "late" } else { "" };
        format!("{sender}|{name}|{time}{late}|{file}")
    }

    #[test]
    fn brightspace_names() {
        for (entry, expected) in [
            ("Ada Quill - Oct 5, 2025 112 PM - a - b.cpp", "Ada Quill|10-05 13:12|a - b.cpp"),
            ("Ada Quill - Oct 5, 2025 1204 AM/src/A.java", "Ada Quill|10-05 00:04|src/A.java"),
            ("Oak - Ada - Sept 5, 2025 9_47 PM/a.c", "Oak - Ada|09-05 21:47|a.c"),
            ("Quill Ada 1004- 5 October 2025 9:47 PM/a.c", "Quill Ada 1004|10-05 21:47|a.c"),
            ("A004_Ada_Quill_Oct 5, 2025 947\u{202f}PM - a.c", "A004 Ada Quill|10-05 21:47|a.c"),
            (" 李 明 - 5 Oct 2025 2147 - a.c", "李 明|10-05 21:47|a.c"),
            ("Ada Quill - 5 ottobre 2025 2147 - a.c", "Ada Quill||a.c"),
            ("Ada-Quill/Log-Oct 5, 2025 947 PM.html", "Ada-Quill||Log-Oct 5, 2025 947 PM.html"),
        ] {
            assert_eq!(read(Lms::Brightspace, &format!("7-8 - {entry}")), format!("7|{expected}"));
        }
    }

    #[test]
    fn other_names() {
        for (lms, entry, expected) in [
            (Lms::Canvas, "quillada_LATE_5521_904417_A-1.java", "5521|quillada|late|A-1.java"),
            (Lms::Canvas, "team_1_5521_904417_200_a.c", "5521|team_1||200_a.c"),
            (Lms::Canvas, "quillada_5521_text.html", "5521|quillada||text.html"),
            (Lms::Canvas, "LATE_anon_aB3x9_904417_a.c", "aB3x9|anon|late|a.c"),
            (Lms::Moodle, "Ada Quill_73_assignsubmission_file_a_b.c", "73|Ada Quill||a_b.c"),
            (Lms::Moodle, "Ada Quill_73_assignsubmission_file_/s/a.c", "73|Ada Quill||s/a.c"),
            (Lms::Moodle, "Ada Quill_73_assignsubmission_file/_a.c", "73|Ada Quill||_a.c"),
            (Lms::Blackboard, "L_3_aq_attempt_2025-10-05-21-47-09_a.c", "L_3_aq||10-05 21:47|a.c"),
            (Lms::Plain, "a.quill.zip", "a.quill|a.quill||a.quill.zip"),
            (Lms::Plain, "Ada Quill/src/a.c", "Ada Quill|Ada Quill||src/a.c"),
        ] {
            assert_eq!(read(lms, entry), expected);
        }
    }
}
