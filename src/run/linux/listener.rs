//! Seccomp notifications: a process is held at a read of standard input, or at a fork.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

pub struct Listener(OwnedFd);

/// A system call that waits for `resume`.
#[derive(Clone, Copy)]
pub struct Call {
    id: u64,
    pub thread: u32,
    pub is_read: bool,
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        Self(descriptor)
    }

    /// `None` when the caller was interrupted or ended meanwhile.
    pub fn receive(&self) -> io::Result<Option<Call>> {
        // SAFETY: the structure is plain data, and the kernel demands that it be zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in one such structure.
        let status =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) };
        let is_read = [libc::SYS_read, libc::SYS_readv].contains(&notice.data.nr.into());
        Ok(still_there(status)?.then_some(Call { id: notice.id, thread: notice.pid, is_read }))
    }

    pub fn resume(&self, call: Call) -> io::Result<()> {
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        let mut answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
        // SAFETY: this request reads one such structure.
        let status =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
        still_there(status).map(drop)
    }

    /// The kernel checks the flag before it looks for the call, so no real call is needed.
    pub fn can_resume(&self) -> bool {
        self.resume(Call { id: 0, thread: 0, is_read: false }).is_ok()
    }
}

fn still_there(status: libc::c_int) -> io::Result<bool> {
    let error = io::Error::last_os_error();
    match error.raw_os_error() {
        _ if status == 0 => Ok(true),
        Some(libc::ENOENT | libc::EINTR) => Ok(false),
        _ => Err(error),
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
