//! The real binaries, end to end.

#![cfg(target_os = "linux")]

mod authoring;
mod bare;
mod browser;
mod check;
mod class;
mod export;
mod free_wording;
mod functions;
mod gettysburg;
mod handouts;
mod kinds;
mod labs;
mod machine;
mod mastermind;
mod mercenary;
mod mistakes;
mod project;
mod refusals;
mod released;
mod rubric_slips;
mod samples;
mod sandbox;
mod self_check;
mod serve;
mod server;
mod snapshot;
mod sums;
mod support;
mod toolchains;
mod tutorial;
