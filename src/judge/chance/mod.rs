//! Judges randomness.

pub mod reach;
pub mod sequential;
pub mod trust;
