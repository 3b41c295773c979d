//! How a run ended, in words for a first-year student.

use crate::limits::Limits;
use crate::run::{Ending, Limit};

pub fn is_fault(ending: &Ending) -> bool {
    !matches!(ending, Ending::Exited | Ending::Stopped)
}

/// Whether the program was cut off in the middle of its work.
pub fn is_abrupt(ending: &Ending) -> bool {
    matches!(ending, Ending::Crashed(_) | Ending::Limit(_))
}

pub fn summary(ending: &Ending) -> &'static str {
    match ending {
        Ending::Exited => "The program ended by itself.",
        Ending::Stopped => "labcheck stopped the program, having seen enough.",
        Ending::Waiting => "The program was still waiting for input.",
        Ending::Crashed(_) => "The program crashed.",
        Ending::Limit(Limit::Cpu) => "The program was stopped at the limit on processor time.",
        Ending::Limit(Limit::Wall) => "The program was stopped after sitting idle.",
        Ending::Limit(Limit::Memory) => "The program was stopped at the limit on memory.",
        Ending::Limit(Limit::Output) => "The program was stopped at the limit on output.",
        Ending::Limit(Limit::Inputs) => "The program was stopped at the limit on typed lines.",
        Ending::Limit(Limit::Processes) => "The program was stopped at the limit on processes.",
        Ending::Limit(Limit::Files) => "The program was stopped at the limit on file size.",
    }
}

/// What went wrong, and where to look.
pub fn explanation(ending: &Ending, limits: &Limits) -> String {
    let Limits {
        cpu_seconds, wall_seconds, memory_mb, output_mb, inputs, processes, file_mb, ..
    } = limits;
    match ending {
        Ending::Exited | Ending::Stopped => summary(ending).to_owned(),
        Ending::Crashed(how) => format!("The program crashed: {how}"),
        Ending::Waiting => "The program was still waiting for input after everything had been \
                            typed. Look for a read too many, or a loop that goes round once too often."
            .to_owned(),
        Ending::Limit(Limit::Cpu) => format!(
            "The program kept computing and never ended (the limit is {cpu_seconds} s of processor \
             time). Look for an endless loop: one whose condition never becomes false."
        ),
        Ending::Limit(Limit::Wall) => format!(
            "The program was blocked: it sat idle without computing, asking for input or ending \
             (the limit is {wall_seconds} s). Look for a wait on something that never happens."
        ),
        Ending::Limit(Limit::Memory) => format!(
            "The program ran out of memory (the limit is {memory_mb} MB). Look for a huge array, or \
             a loop that keeps adding to a list or a string."
        ),
        Ending::Limit(Limit::Output) => format!(
            "The program flooded the screen: it printed without end (the limit is {output_mb} MB of \
             output). Look for a loop that prints and never stops."
        ),
        Ending::Limit(Limit::Inputs) => format!(
            "The program kept asking for input and never ended (the limit is {inputs} lines). Look \
             for a loop around a read whose condition never becomes false."
        ),
        Ending::Limit(Limit::Processes) => format!(
            "The program started too many processes or threads (the limit is {processes}). Look for \
             a loop that forks or starts threads without end."
        ),
        Ending::Limit(Limit::Files) => format!(
            "The program wrote too much to files (the limit is {file_mb} MB). Look for a loop that \
             writes and never stops."
        ),
    }
}
