//! A lab of functions as one program, whichever of its calls could be compiled.

use anyhow::{Context, Result};

use super::{Ending, Plan, Program, Transcript, Turn, Typist};

/// Begins the account of a run that could not be started.
pub const UNBUILT: &str = "this does not compile with it: ";

/// A program, or the compiler's reason why there is none.
type Part = Result<Box<dyn Program>, String>;

#[derive(Default)]
pub struct Calls {
    /// Each with the cases that it serves.
    parts: Vec<(Vec<String>, Part)>,
    /// For the cases that are no call.
    pub whole: Option<Part>,
}

impl Calls {
    pub fn add(&mut self, cases: Vec<String>, part: Part) {
        self.parts.push((cases, part));
    }
}

impl Program for Calls {
    fn run(&mut self, plan: &Plan, typist: &mut Typist<'_>) -> Result<Transcript> {
        let part = match &plan.call {
            Some(case) => {
                self.parts.iter_mut().find(|(cases, _)| cases.contains(case)).map(|(_, part)| part)
            }
            None => self.whole.as_mut(),
        };
        match part.context("this assignment only calls functions, and has no program to run")? {
            Ok(program) => {
                let args = plan.call.iter().chain(&plan.args).cloned().collect();
                program.run(&Plan { args, ..plan.clone() }, typist)
            }
            Err(why) => Ok(Transcript {
                turns: vec![Turn::default()],
                ending: Ending::Crashed(format!("{UNBUILT}{why}")),
                files: Default::default(),
                exit_code: 0,
                refusal: None,
            }),
        }
    }
}
