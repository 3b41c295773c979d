//! The real binaries, end to end.

#![cfg(target_os = "linux")]

mod browser;
mod check;
mod export;
mod mistakes;
mod serve;
mod server;
mod sums;
mod class;
mod support;
