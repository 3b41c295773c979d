use anyhow::Result;

use super::Exit;
use super::output::Output;
use crate::author::new;
pub use crate::author::new::Request as Args;

pub fn run(args: Args) -> Result<Exit> {
    new::run(&args, &mut Output).map(|()| Exit::Done)
}
