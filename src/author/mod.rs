//! An author's work on an assignment: its reference, snapshots and samples.

mod allot;
mod copy;
mod departure;
pub mod handout;
mod lessons;
mod mutants;
pub mod new;
mod pairs;
mod provide;
mod record;
pub mod reference;
mod rubric;
pub mod samples;
pub mod snapshots;
mod summary;
pub mod validate;

/// "1 case", "2 cases".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
