//! The real binaries, end to end.

#![cfg(target_os = "linux")]

mod bare;
mod browser;
mod check;
mod export;
mod mistakes;
mod serve;
mod server;
mod sums;
mod class;
mod machine;
mod sandbox;
mod samples;
mod support;
