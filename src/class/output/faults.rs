//! Verdicts grouped by their cause, within one report and across the class.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::judge::{Status, Verdict};
use crate::text::pattern;

/// A failure, or a doubt that no question settles.
pub struct Cause<'a> {
    pub verdict: &'a Verdict,
    /// The requirements that it is the verdict on.
    pub ids: Vec<&'a str>,
}

pub struct Fault<'a> {
    /// As the first of them has it.
    pub cause: Cause<'a>,
    /// Positions in the class.
    pub students: Vec<usize>,
}

impl Cause<'_> {
    pub fn sentence(&self) -> &str {
        self.verdict.message.lines().next().unwrap_or_default()
    }

    pub fn subject(&self) -> String {
        match self.ids.len() {
            ..=3 => self.ids.join(", "),
            count => format!("{} and {} more", self.ids[0], count - 1),
        }
    }
}

/// One doubt about many requirements is one cause.
pub fn causes(verdicts: &[Verdict]) -> Vec<Cause<'_>> {
    let mut causes: Vec<Cause> = Vec::new();
    for verdict in verdicts.iter().filter(|verdict| verdict.questions.is_empty()) {
        let is_same = |Cause { verdict: other, .. }: &&mut Cause| {
            (other.status, verdict.status) == (Status::Review, Status::Review)
                && other.message == verdict.message
        };
        match causes.iter_mut().find(is_same) {
            Some(cause) => cause.ids.push(&verdict.id),
            None if matches!(verdict.status, Status::Fail | Status::Review) => {
                causes.push(Cause { verdict, ids: vec![&verdict.id] })
            }
            None => {}
        }
    }
    causes
}

/// Students whose messages about the same requirements start with the same sentence, apart from
/// numbers and quoted output. The most shared come first.
pub fn shared<'a>(class: impl Iterator<Item = &'a [Verdict]>) -> Vec<Fault<'a>> {
    static DETAIL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"[0-9]+|«[^»]*»|“[^”]*”|"[^"]*"|\.(?: .*|$)"#));
    let mut groups = BTreeMap::new();
    for (student, verdicts) in class.enumerate() {
        for cause in causes(verdicts) {
            let order = verdicts.iter().position(|verdict| verdict.id == cause.ids[0]);
            let sentence = DETAIL.replace_all(cause.sentence(), "").into_owned();
            let kind = (order, cause.ids.clone(), cause.verdict.open, sentence);
            groups
                .entry(kind)
                .or_insert(Fault { cause, students: Vec::new() })
                .students
                .push(student);
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|fault| Reverse(fault.students.len()));
    groups
}
