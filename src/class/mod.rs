//! A whole class: from the LMS's download to the file that its gradebook imports.
//!
//! Each part imports only those before it: `sheet`, `model`, `store`, `lms`, `matching`, `grading`
//! and `output`. `grade` calls them in order. A `shard` stops once its programs are judged, and
//! `merge` goes on from there. `reopen` takes a results folder up again, for the marking page.

mod grade;
pub mod grading;
mod lms;
pub mod matching;
pub mod model;
pub mod output;
mod reopen;
mod shard;
pub mod sheet;
pub mod store;
#[cfg(test)]
mod tests;

pub use grade::{Request, grade};
pub use grading::policy::Choices;
pub use grading::questions::read_answers;
pub use model::Shard;
pub use output::Summary;
pub use reopen::{Rejudged, judge_again, reopen};
pub use shard::merge;
