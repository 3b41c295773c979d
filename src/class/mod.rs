//! A whole class: from the LMS's download to the file that its gradebook imports.
//!
//! `download` says who sent what, and `seating` joins that to the `roster`. `assess` picks and
//! judges each student's attempt, `score` applies the instructor's `marks`, and `output` writes the
//! `folder`. A `shard` stops after `assess`, and `merge` goes on from there.

mod assess;
mod dates;
mod deadline;
mod download;
mod folder;
mod grade;
mod marks;
mod matches;
mod names;
mod output;
mod policy;
mod results;
mod roster;
mod score;
mod seating;
mod shard;
mod stored;
mod table;
#[cfg(test)]
mod tests;

pub use grade::{Request, grade};
pub use output::Summary;
pub use policy::Choices;
pub use shard::{Shard, merge};
