//! Terminals, Landlock and seccomp. All of labcheck's unsafe code is here.

#![allow(unsafe_code)]

mod census;
mod filter;
mod listener;
mod meter;
mod process;
mod running;
mod spawn;
mod terminal;
mod walls;

use anyhow::Result;

pub use process::Process;
pub use running::on_interrupt;
pub use walls::Walls;

use super::Confinement;

/// Finds out which guards this kernel offers, by trying them.
pub fn probe() -> Result<Confinement> {
    anyhow::ensure!(
        std::path::Path::new("/proc/self/stat").exists(),
        "/proc is not mounted, and labcheck needs it to watch a program"
    );
    let notification = filter::is_accepted(true);
    Ok(Confinement {
        landlock: walls::landlock_abi(),
        seccomp: notification || filter::is_accepted(false),
        notification,
    })
}
