//! The process groups that labcheck has started, so that none outlives its run or an interrupt.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::AsRawFd;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

use crate::run::Exit;

/// Held for reading while a group starts or ends. An interrupt takes it for good, so that no thread
/// goes on to report a program that the interrupt killed.
static CHANGING: RwLock<()> = RwLock::new(());
static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn groups() -> MutexGuard<'static, Vec<Pid>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process and all that it starts; seccomp keeps them in the group. Dropping it ends them.
pub struct Group(Pid, Option<(PipeReader, PipeWriter)>);

impl Group {
    pub fn start(start: impl FnOnce() -> io::Result<Pid>) -> Result<Self> {
        let _changing = CHANGING.read();
        let leader = start().context("cannot start a process")?;
        groups().push(leader);
        Ok(Self(leader, None))
    }

    /// Has the kernel kill the group when labcheck dies, even by signal 9: each end of a pipe that
    /// only labcheck holds is to send it `SIGKILL` when the other end closes.
    pub fn tie_to_labcheck(&mut self) -> io::Result<()> {
        const F_SETSIG: libc::c_int = 10;
        let (reader, writer) = io::pipe()?;
        for end in [reader.as_raw_fd(), writer.as_raw_fd()] {
            // SAFETY: these take numbers, and change only a descriptor that is owned here.
            unsafe {
                libc::fcntl(end, libc::F_SETOWN, -self.0.as_raw_pid());
                libc::fcntl(end, F_SETSIG, libc::SIGKILL);
                libc::fcntl(end, libc::F_SETFL, libc::O_ASYNC);
            }
        }
        self.1 = Some((reader, writer));
        Ok(())
    }

    pub fn leader(&self) -> Pid {
        self.0
    }

    /// How the leader ended, if it has. It is not reaped, so its id cannot pass to a stranger.
    pub fn exit(&self) -> Result<Option<Exit>> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let _changing = CHANGING.read();
        let status = rustix::process::waitid(WaitId::Pid(self.0), options)?;
        Ok(status.map(|status| match status.terminating_signal() {
            Some(signal) => Exit::Signal(signal),
            None => Exit::Code(status.exit_status().unwrap_or(0)),
        }))
    }

    pub fn kill(&self) {
        let _ = rustix::process::kill_process_group(self.0, Signal::KILL);
    }
}

fn end(leader: Pid) {
    let _ = rustix::process::kill_process_group(leader, Signal::KILL);
    let _ =
        rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(leader), WaitOptions::empty()));
}

impl Drop for Group {
    fn drop(&mut self) {
        let _changing = CHANGING.read();
        end(self.0);
        groups().retain(|leader| *leader != self.0);
    }
}

/// On Ctrl-C or a request to terminate: ends every program, calls `clean_up`, and exits.
pub fn on_interrupt(clean_up: fn()) {
    // SAFETY: sets dispositions that run no code. An ignored SIGCHLD would hide how programs end.
    let hang_up = unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        libc::signal(libc::SIGHUP, libc::SIG_IGN)
    };
    let _ = ctrlc::set_handler(move || {
        std::mem::forget(CHANGING.write());
        for leader in groups().iter() {
            end(*leader);
            super::proc::await_empty(*leader);
        }
        clean_up();
        std::process::exit(130);
    });
    if hang_up == libc::SIG_IGN {
        // SAFETY: as above. This keeps `nohup` working.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
}
