//! The real binaries, end to end.

#![cfg(target_os = "linux")]

mod bare;
mod browser;
mod check;
mod class;
mod export;
mod mistakes;
mod samples;
mod serve;
mod server;
mod sums;
mod class;
mod machine;
mod sandbox;
mod samples;
mod support;
