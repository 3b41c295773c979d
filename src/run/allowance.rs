//! How long a program that never ends may hold labcheck up.

use super::{Budget, Ending, Limit, Plan, Transcript, Turn};

/// One kind of run may meet this many full limits' worth: 12 s by default.
const FULL_LIMITS: u32 = 4;

/// What one kind of run has spent on meeting limits. Each is counted at its stated size, so that load
/// changes nothing.
#[derive(Default)]
pub struct Allowance {
    /// In shortened runs.
    spent: u32,
    last: Option<Limit>,
}

impl Allowance {
    pub fn is_untouched(&self) -> bool {
        self.last.is_none()
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= FULL_LIMITS * Budget::SHORTENED_BY
    }

    pub fn charge(&mut self, plan: &Plan, ending: &Ending) {
        if let Ending::Limit(limit) = ending {
            self.spent += if plan.shortened { 1 } else { Budget::SHORTENED_BY };
            self.last = Some(*limit);
        }
    }

    /// Once it is spent, what stands for a run that is not made: it got nowhere.
    pub fn refusal(&self) -> Option<Transcript> {
        let ending = Ending::Limit(self.last.filter(|_| self.is_spent())?);
        Some(Transcript {
            turns: vec![Turn::default()],
            ending,
            files: Default::default(),
            exit_code: 0,
            refusal: None,
        })
    }
}
