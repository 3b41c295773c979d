use anyhow::Result;

use super::Outcome;
use super::output::Output;
use crate::author::new;
pub use crate::author::new::Request as Args;

pub fn run(args: Args) -> Result<Outcome> {
    new::run(&args, &mut Output).map(|()| Outcome::Done)
}
