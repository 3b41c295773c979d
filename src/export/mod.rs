//! An assignment packed for somewhere else.

mod archive;
mod gradescope;
mod student;

pub use gradescope::gradescope;
pub use student::student;

use std::collections::BTreeMap;

/// Contents by `/`-separated name.
type Files = BTreeMap<String, Vec<u8>>;
