//! A place where a program departs from the solution, before it is known what that costs.

use std::collections::BTreeSet;

use crate::judge::read::Reading;
use crate::text::clip;

#[derive(Clone)]
pub struct Slip {
    /// Its run, among the readings.
    pub reading: usize,
    /// The reply, and the solution's line in it.
    pub at: (usize, usize),
    pub kind: Kind,
    pub message: String,
    pub expected: String,
    /// The byte to point to in the program's reply.
    pub place: Option<usize>,
    /// What has to be asked, where the run alone does not show a fault.
    pub question: Option<Ask>,
    /// How much of its requirement it stands for, where it is one example of many.
    pub share: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Something else stands in its place, and later results may follow from that.
    Wrong {
        numbers: Option<(f64, f64)>,
    },
    /// The right values, but too few or too many.
    Length,
    /// It reads on, or ends, where the solution does not.
    Flow,
    BrokeOff,
    /// It is missing, or shown in another way. Nothing later follows from that.
    Form,
    /// Two messages or labels seem to have changed places.
    Crossed,
}

impl Kind {
    pub const WRONG: Self = Self::Wrong { numbers: None };

    pub fn spreads(self) -> bool {
        !matches!(self, Self::Form | Self::Crossed)
    }
}

#[derive(Clone)]
pub struct Ask {
    /// Reads on from "Is it right or wrong".
    pub about: String,
    /// One answer holds for every program that raises it, whatever else it prints.
    pub is_general: bool,
}

impl Ask {
    pub fn general(about: String) -> Option<Self> {
        Some(Self { about, is_general: true })
    }

    /// Shared only by programs that print the very same.
    pub fn particular(about: String) -> Option<Self> {
        Some(Self { about, is_general: false })
    }
}

/// What one requirement comes to in all the runs.
#[derive(Default)]
pub struct Judged {
    /// The readings in which it could be seen.
    pub seen: BTreeSet<usize>,
    pub slips: Vec<Slip>,
    /// Each reading and reply in which a drawn number does not stand in its own place.
    pub unconfirmed: Vec<(usize, usize)>,
}

impl Judged {
    pub fn merge(mut self, other: Self) -> Self {
        self.seen.extend(other.seen);
        self.slips.extend(other.slips);
        self.unconfirmed.extend(other.unconfirmed);
        self
    }
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", clip(text.trim(), 60))
}

impl Slip {
    /// Whether it is about something that the program does not show at all, whatever its luck.
    pub fn is_never_shown(&self) -> bool {
        self.kind == Kind::Form
            && self.place.is_none()
            && self.question.as_ref().is_some_and(|ask| ask.is_general)
    }

    /// Points to the solution's line `at`, and to nothing in the program's reply.
    pub fn new(
        readings: &[Reading<'_>],
        reading: usize,
        at: (usize, usize),
        kind: Kind,
        message: String,
    ) -> Self {
        let line = readings[reading].example.replies[at.0].lines.get(at.1);
        let expected = line.map(|line| line.text()).unwrap_or_default();
        Self { reading, at, kind, message, expected, place: None, question: None, share: 0.0 }
    }
}
