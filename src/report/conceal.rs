//! The score that hidden cases give, without a word from them.

use crate::judge::{Report, Status, Verdict};

const FAILS_HIDDEN: &str = "This shows only in a hidden case, so no details are given.";
const FAILS_HIDDEN_TOO: &str = "A hidden case shows more of this.";

/// A script may carry a hidden case into any message or run, so no text is taken from `full`: all
/// of it comes from `open`, the same check made without the hidden cases.
pub fn conceal(full: &Report, mut open: Report) -> Report {
    for (shown, real) in open.requirements.iter_mut().zip(&full.requirements) {
        if shown.status != real.status {
            *shown = Verdict {
                message: match real.status {
                    Status::Pass | Status::Manual => String::new(),
                    Status::Fail | Status::Review | Status::Skipped => FAILS_HIDDEN.to_owned(),
                },
                notes: Vec::new(),
                expected: None,
                appeared: None,
                case: None,
                line: None,
                questions: Vec::new(),
                ..real.clone()
            };
        } else if real.points < shown.points {
            shown.notes.push(FAILS_HIDDEN_TOO.to_owned());
        }
        (shown.points, shown.open) = (real.points, real.open);
    }
    open.total();
    open
}
