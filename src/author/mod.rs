//! An author's work on an assignment: its reference, snapshots and samples.

mod copy;
pub mod handout;
mod mutants;
pub mod new;
mod record;
pub mod reference;
pub mod samples;
pub mod snapshots;
pub mod validate;

/// "1 case", "2 cases".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
