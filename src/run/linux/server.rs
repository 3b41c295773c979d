//! labcheck's side of a fork server.
//!
//! The server is as confined as its children, and is not trusted: a program can run code of its own
//! before the steering code does. So labcheck follows it by system calls alone, whose callers the
//! kernel names. The server forks; the child signals `HANDSHAKE`, which tells labcheck its id; when
//! the child has ended the server signals `HANDSHAKE` with the wait status, and is held in that call
//! until the next run is wanted.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use rustix::process::{Pid, PidfdFlags, Signal};

use super::is_readable;
use super::listener::{Call, Kind, Listener};
use crate::run::Exit;

/// No process has this id. The steering code knows it too.
const HANDSHAKE: i32 = i32::MAX;
/// A server is replaced well before its own forking adds up to its limit on processor time.
const MOST_RUNS: u32 = 2000;
/// A server that takes longer over a killed child is replaced.
const PATIENCE: Duration = Duration::from_secs(2);

enum State {
    MayFork,
    /// Its child has not made itself known yet.
    Forked,
    Running(Pid, Option<OwnedFd>),
    Resting(Call),
    /// It did something that labcheck's steering code does not do.
    Unsound,
}

pub struct Server {
    pid: Pid,
    state: State,
    runs: u32,
}

/// What a call meant.
pub enum Step {
    /// It is no part of the protocol.
    Other,
    Taken,
    Ended(Exit),
}

impl Server {
    pub fn new(pid: Pid) -> Self {
        Self { pid, state: State::MayFork, runs: 1 }
    }

    pub fn child(&self) -> Option<Pid> {
        match self.state {
            State::Running(pid, _) => Some(pid),
            _ => None,
        }
    }

    /// Whether it may have a child that labcheck does not know by its id.
    pub fn has_unknown_child(&self) -> bool {
        matches!(self.state, State::Forked | State::Unsound)
    }

    pub fn take(&mut self, call: Call, listener: &Listener) -> io::Result<Step> {
        let is_its_own = call.thread == self.pid;
        match (&self.state, call.kind, is_its_own) {
            (State::MayFork, Kind::Fork, true) => {
                self.state = State::Forked;
                listener.resume(call)?;
            }
            (State::Forked, Kind::Aimed { at: HANDSHAKE, .. }, false) => {
                let handle = rustix::process::pidfd_open(call.thread, PidfdFlags::empty());
                self.state = State::Running(call.thread, handle.ok());
                listener.refuse(call)?;
            }
            (State::Running(_, handle), Kind::Aimed { at: HANDSHAKE, with: status }, true) => {
                let is_gone =
                    handle.as_ref().is_some_and(|child| is_readable(child.as_fd(), Duration::ZERO));
                self.state = if is_gone { State::Resting(call) } else { State::Unsound };
                return Ok(Step::Ended(match libc::WIFSIGNALED(status) {
                    true => Exit::Signal(libc::WTERMSIG(status)),
                    false => Exit::Code(libc::WEXITSTATUS(status)),
                }));
            }
            (_, Kind::Fork | Kind::Thread | Kind::Aimed { at: HANDSHAKE, .. }, true) => {
                self.state = State::Unsound;
                return Ok(Step::Other);
            }
            _ => return Ok(Step::Other),
        }
        Ok(Step::Taken)
    }

    /// Kills its child if that still runs. Says whether the server can make another.
    pub fn end_run(&mut self, listener: &Listener) -> io::Result<bool> {
        if let State::Running(_, Some(child)) = &self.state {
            let _ = rustix::process::pidfd_send_signal(child, Signal::KILL);
            while self.child().is_some() && is_readable(listener.as_fd(), PATIENCE) {
                // The child's own last calls need no answer.
                if let Some(call) = listener.receive()? {
                    self.take(call, listener)?;
                }
            }
        }
        Ok(matches!(self.state, State::Resting(_)) && self.runs < MOST_RUNS)
    }

    /// Lets a resting server fork.
    pub fn release(&mut self, listener: &Listener) -> io::Result<()> {
        if let State::Resting(call) = self.state {
            (self.state, self.runs) = (State::MayFork, self.runs + 1);
            listener.refuse(call)?;
        }
        Ok(())
    }
}
