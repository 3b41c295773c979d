//! What each LMS gives, and what it takes back.

pub mod download;
pub mod import;
pub mod roster;
pub mod worksheet;
