//! The results folder.

pub mod folder;
pub mod history;
pub mod judged;
pub mod release;
pub mod sheets;
pub mod versioned;
