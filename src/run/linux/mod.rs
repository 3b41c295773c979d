//! Terminals, Landlock and seccomp. All of labcheck's unsafe code is here.

#![allow(unsafe_code)]

mod calls;
mod filter;
mod landlock;
mod listener;
mod meter;
mod paths;
mod proc;
mod process;
mod running;
mod server;
mod spawn;
mod terminal;
mod trial;

use std::os::fd::BorrowedFd;
use std::time::Duration;

use anyhow::Result;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

pub use self::landlock::FileRules;
pub use process::Process;
pub use running::on_interrupt;
pub use trial::{act_as_trial, try_guards};

use super::Confinement;

/// Finds out which guards this kernel offers, by trying them.
pub fn kernel_features() -> Result<Confinement> {
    anyhow::ensure!(
        std::path::Path::new("/proc/self/stat").exists(),
        "/proc is not mounted, and labcheck needs it to watch a program"
    );
    keep_freed_memory();
    let all = Confinement { landlock: landlock::working_abi(), seccomp: true, notification: true };
    let notification = filter::is_accepted(all);
    let seccomp = notification || filter::is_accepted(Confinement { notification, ..all });
    Ok(Confinement { seccomp, notification, ..all })
}

fn is_readable(source: BorrowedFd<'_>, patience: Duration) -> bool {
    let mut watched = [PollFd::new(&source, PollFlags::IN)];
    let patience = Timespec::try_from(patience).unwrap_or_default();
    rustix::io::retry_on_intr(|| poll(&mut watched, Some(&patience))).is_ok()
        && watched[0].revents().contains(PollFlags::IN)
}

/// Each student's transcripts are freed and the next one's made at once. Handing that memory back
/// to the kernel in between, as glibc does by default, costs a tenth of grading a class.
fn keep_freed_memory() {
    // SAFETY: sets two thresholds of the allocator.
    #[cfg(target_env = "gnu")]
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
    }
}
