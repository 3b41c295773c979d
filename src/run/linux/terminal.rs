//! The pseudo-terminal that a program runs on.

use std::io::{PipeReader, PipeWriter};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, OutputModes, QueueSelector, Termios,
};

/// The kernel drops what a line holds beyond this.
const LONGEST_LINE: usize = 4095;
const SIZE: termios::Winsize =
    termios::Winsize { ws_row: 24, ws_col: 80, ws_xpixel: 0, ws_ypixel: 0 };

pub struct Terminal {
    pub ours: OwnedFd,
    /// Kept open to see whether typed input is still unread.
    pub theirs: OwnedFd,
    device: u64,
    modes: Termios,
    /// A pipe, to which the steering code moves the output of a program that prints a great deal.
    /// Each write to a terminal wakes a kernel thread, which is most of the cost of a long table.
    pub express: (PipeReader, PipeWriter),
    is_express: bool,
}

impl Terminal {
    pub fn open() -> Result<Self> {
        let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC)?;
        pty::unlockpt(&ours)?;
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let theirs = rustix::fs::open(pty::ptsname(&ours, Vec::new())?, flags, Mode::empty())?;
        rustix::io::ioctl_fionbio(&ours, true)?;

        // Bytes pass unchanged both ways, and typed input is not echoed.
        let mut modes = termios::tcgetattr(&theirs)?;
        modes.local_modes -= LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN;
        modes.input_modes -= InputModes::IXON;
        modes.output_modes -= OutputModes::OPOST;
        termios::tcsetattr(&theirs, OptionalActions::Now, &modes)?;
        termios::tcsetwinsize(&theirs, SIZE)?;

        let express = std::io::pipe()?;
        rustix::io::ioctl_fionbio(&express.0, true)?;
        let device = rustix::fs::fstat(&theirs)?.st_rdev;
        Ok(Self { device, modes, ours, theirs, express, is_express: false })
    }

    /// Undoes what a program that has ended did to it, and drops what it left unread either way.
    pub fn reset(&mut self) -> Result<()> {
        rustix::fs::fcntl_setfl(&self.theirs, OFlags::empty())?;
        termios::tcflow(&self.theirs, termios::Action::OOn)?;
        termios::tcsetattr(&self.theirs, OptionalActions::Now, &self.modes)?;
        termios::tcsetwinsize(&self.theirs, SIZE)?;
        self.is_express = false;
        drain(&self.ours, &mut Vec::new(), usize::MAX)?;
        drain(&self.express.0, &mut Vec::new(), usize::MAX)?;
        self.forget_input()
    }

    /// Adds what has been printed to `output`, and returns how much that was.
    pub fn read(&mut self, output: &mut Vec<u8>, most: usize) -> Result<usize> {
        let before = output.len();
        drain(&self.ours, output, most)?;
        if !self.is_express && rustix::io::ioctl_fionread(&self.express.0)? > 0 {
            // All that went to the terminal came first.
            drain(&self.ours, output, most)?;
            self.is_express = true;
        }
        if self.is_express {
            drain_once(&self.express.0, output)?;
        }
        Ok(output.len() - before)
    }

    /// Whether that thread's descriptor is this terminal, rather than a file or a pipe.
    pub fn is_behind(&self, thread: u32, descriptor: u64) -> bool {
        match rustix::fs::stat(format!("/proc/{thread}/fd/{descriptor}")) {
            Ok(found) => found.st_rdev == self.device,
            Err(error) => error == Errno::ACCESS && descriptor == 0,
        }
    }

    /// Unlike `FIONREAD`, `poll` waits for input that is still on its way through the kernel.
    pub fn has_unread_input(&self) -> bool {
        super::is_readable(self.theirs.as_fd(), Duration::ZERO)
    }

    pub fn reads_keys(&self) -> Result<bool> {
        Ok(!termios::tcgetattr(&self.theirs)?.local_modes.contains(LocalModes::ICANON))
    }

    pub fn type_in(&self, bytes: &[u8]) -> Result<()> {
        anyhow::ensure!(
            bytes.len() <= LONGEST_LINE,
            "a typed line of {} bytes is more than a terminal takes ({LONGEST_LINE})",
            bytes.len()
        );
        // A program that restores "normal" modes turns the echo on.
        let mut modes = termios::tcgetattr(&self.theirs)?;
        if modes.local_modes.contains(LocalModes::ECHO) {
            modes.local_modes -= LocalModes::ECHO;
            termios::tcsetattr(&self.theirs, OptionalActions::Now, &modes)?;
        }
        let written = rustix::io::write(&self.ours, bytes).context("cannot type a line")?;
        anyhow::ensure!(written == bytes.len(), "the terminal took only part of a typed line");
        Ok(())
    }

    pub fn forget_input(&self) -> Result<()> {
        Ok(termios::tcflush(&self.theirs, QueueSelector::IFlush)?)
    }
}

/// One read empties a pipe. A second would only race the writer, a line at a time.
fn drain_once(pipe: &PipeReader, into: &mut Vec<u8>) -> Result<usize> {
    into.reserve(rustix::io::ioctl_fionread(pipe)? as usize);
    drain(pipe, into, 1)
}

/// Reads until nothing is left or `most` bytes have come, and returns how many came.
pub fn drain(from: impl AsFd, into: &mut Vec<u8>, most: usize) -> Result<usize> {
    let before = into.len();
    while into.len() - before < most {
        into.reserve(4096);
        match rustix::io::read(&from, rustix::buffer::spare_capacity(into)) {
            Ok(0) | Err(Errno::AGAIN | Errno::IO | Errno::CONNRESET) => break,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error).context("cannot read the program's output"),
        }
    }
    Ok(into.len() - before)
}
