//! Seccomp notifications: a process is held at a read of standard input, at a fork, at a call that
//! is aimed at a process, or at one that the sandbox may refuse.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::process::Pid;

use super::calls;
use super::paths::PathArgument;

const CONTINUE: u32 = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;

pub struct Listener(OwnedFd);

/// A system call that waits for an answer.
#[derive(Clone, Copy)]
pub struct Call {
    id: u64,
    pub thread: Pid,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Read,
    Fork,
    Thread,
    /// A signal or the like, with its first two arguments.
    Aimed {
        at: i32,
        with: i32,
    },
    /// It makes a file or a folder, or opens one for writing.
    Write(PathArgument),
    /// It sets a file's times to now.
    Touch(PathArgument),
    /// With what a report calls it, unless a library may have made it of its own accord.
    Forbidden(Option<&'static str>),
}

impl Kind {
    fn of(call: &libc::seccomp_data) -> Self {
        let [first, second, ..] = call.args.map(|argument| argument as i32);
        let path_at = PathArgument { from: first, address: call.args[1] };
        match call.nr.into() {
            libc::SYS_read | libc::SYS_readv => Self::Read,
            libc::SYS_clone if first & libc::CLONE_THREAD != 0 => Self::Thread,
            libc::SYS_clone => Self::Fork,
            number if calls::FORKS.contains(&number) => Self::Fork,
            number if calls::AIMED.contains(&number) => Self::Aimed { at: first, with: second },
            libc::SYS_openat | libc::SYS_mkdirat => Self::Write(path_at),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_open | libc::SYS_mkdir | libc::SYS_creat => {
                Self::Write(PathArgument { from: libc::AT_FDCWD, address: call.args[0] })
            }
            libc::SYS_utimensat => Self::Touch(path_at),
            // The C library asks a local service for a user's name, and others look for IPv6.
            libc::SYS_socket if first != libc::AF_INET => Self::Forbidden(None),
            number => {
                let named = calls::NAMED.iter().find(|(_, calls)| calls.contains(&number));
                Self::Forbidden(named.map(|(name, _)| *name))
            }
        }
    }
}

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        const SET_FLAGS: u32 = 0x4008_2104;
        const SYNC_WAKE_UP: libc::c_ulong = 1;
        // From Linux 6.6, each side hands its processor to the other, which is much quicker.
        // SAFETY: this request takes a number.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Self(descriptor)
    }

    /// `None` when the caller was interrupted or ended meanwhile.
    pub fn receive(&self) -> io::Result<Option<Call>> {
        // SAFETY: the structure is plain data, and the kernel demands that it be zeroed.
        let mut notice: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request fills in one such structure.
        let status =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notice) };
        let thread = Pid::from_raw(notice.pid as i32).filter(|_| status == 0);
        check(status)?;
        Ok(thread.map(|thread| Call { id: notice.id, thread, kind: Kind::of(&notice.data) }))
    }

    pub fn resume(&self, call: Call) -> io::Result<()> {
        self.answer(call.id, 0, CONTINUE)
    }

    pub fn refuse(&self, call: Call) -> io::Result<()> {
        self.answer(call.id, -libc::EPERM, 0)
    }

    /// Returns from the call without making it.
    pub fn pretend(&self, call: Call, result: io::Result<()>) -> io::Result<()> {
        let error = result.map_or_else(|error| error.raw_os_error().unwrap_or(libc::EPERM), |()| 0);
        self.answer(call.id, -error, 0)
    }

    fn answer(&self, id: u64, error: i32, flags: u32) -> io::Result<()> {
        let mut answer = libc::seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: this request reads one such structure.
        let status =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
        check(status)
    }

    /// The kernel checks the flag before it looks for the call, so no real call is needed.
    pub fn can_resume(&self) -> bool {
        self.answer(0, 0, CONTINUE).is_ok()
    }
}

/// A caller that has gone meanwhile is no error.
fn check(status: libc::c_int) -> io::Result<()> {
    let error = io::Error::last_os_error();
    match status == 0 || matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EINTR)) {
        true => Ok(()),
        false => Err(error),
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
