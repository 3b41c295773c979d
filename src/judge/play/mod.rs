//! What a program is given in a run: its answers and its draws.

pub mod closing;
pub mod draws;
pub mod habits;
pub mod lines;
pub mod pauses;
pub mod player;
pub mod search;
pub mod side_prompt;
