//! The real binaries, end to end.

#![cfg(target_os = "linux")]

mod browser;
mod support;
