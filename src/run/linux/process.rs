//! A running program, as a stream of events.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::SendFlags;
use rustix::process::PidfdFlags;

use super::calls;
use super::listener::{Call, Kind, Listener};
use super::meter::Meter;
use super::paths;
use super::proc::{self, Task};
use super::running::Group;
use super::server::{Server, Step};
use super::spawn::{Spawned, spawn};
use super::terminal::{Terminal, drain};
use crate::cancel;
use crate::run::{Budget, Event, Exit, Job, Life, Limit, Sandbox};

/// How often the budget is checked.
const TICK: Duration = Duration::from_millis(20);
/// How soon to look again where the kernel gives no word of reads.
const GLANCE: Duration = Duration::from_micros(300);
/// More than a terminal or a socket holds, so a writer that is blocked is drained to the end.
const GULP: usize = 512 * 1024;
const MOST_NOTES: usize = 1024 * 1024;

pub struct Process {
    /// What it has printed, for the caller to take.
    pub output: Vec<u8>,
    /// What the steering code inside it has sent, for the caller to take.
    pub notes: Vec<u8>,
    /// The first thing that the sandbox was seen to refuse it, for the caller to take.
    pub refusal: Option<String>,
    // Before the terminal, so that the processes end before it hangs up.
    group: Group,
    terminal: Terminal,
    control: UnixStream,
    control_is_open: bool,
    listener: Option<Listener>,
    exit_signal: Option<OwnedFd>,
    held_read: Option<Call>,
    reading_since: Instant,
    /// Never fewer than there are.
    tasks: u32,
    /// Whether there may be processes beyond the leader and a fork server's child.
    has_forked: bool,
    server: Option<Server>,
    life: Life,
    /// Wake-ups by output since the last typed line.
    trickles: u32,
    meter: Meter,
    next_tick: Instant,
    quiet: Duration,
}

impl Process {
    pub fn start(sandbox: &Sandbox, job: &Job) -> Result<Self> {
        let terminal = Terminal::open().context("cannot open a pseudo-terminal")?;
        let Spawned { group, control, listener } = spawn_patiently(sandbox, job, &terminal)?;
        let server = (job.life == Life::ForkServer).then(|| Server::new(group.leader()));
        Ok(Self {
            output: Vec::new(),
            notes: Vec::new(),
            refusal: None,
            life: job.life,
            exit_signal: rustix::process::pidfd_open(group.leader(), PidfdFlags::empty()).ok(),
            has_forked: listener.is_none(),
            server,
            group,
            terminal,
            control,
            control_is_open: true,
            listener,
            held_read: None,
            reading_since: Instant::now(),
            tasks: 1,
            trickles: 0,
            meter: Meter::new(job.budget, sandbox.work().to_owned(), &[]),
            next_tick: Instant::now() + TICK,
            quiet: Duration::ZERO,
        })
    }

    /// Starts the next request with a fresh budget.
    pub fn renew(&mut self, budget: Budget) -> Result<()> {
        self.meter = self.meter.renewed(budget, &self.processes());
        self.output.clear();
        self.notes.clear();
        self.refusal = None;
        self.trickles = 0;
        self.next_tick = Instant::now() + TICK;
        self.terminal.forget_input()
    }

    /// Has a fork server make its next child, which reads `request`. Says whether it is still there.
    pub fn fork(&mut self, request: &[u8], budget: Budget) -> Result<bool> {
        if self.group.exit()?.is_some() || self.terminal.reset().is_err() {
            return Ok(false);
        }
        self.hear_notes()?;
        self.renew(budget)?;
        (self.tasks, self.held_read, self.quiet) = (1, None, Duration::ZERO);
        self.tell(request)?;
        let (Some(server), Some(listener)) = (&mut self.server, &self.listener) else {
            return Ok(false);
        };
        server.release(listener)?;
        Ok(true)
    }

    /// Ends a fork server's child. Says whether nothing is left of the run, so that `fork` can follow.
    pub fn end_run(&mut self) -> Result<bool> {
        match (&mut self.server, &self.listener) {
            (Some(server), Some(listener)) if !self.has_forked && self.control_is_open => {
                Ok(server.end_run(listener)?)
            }
            _ => Ok(false),
        }
    }

    /// Answers `Event::Reading`.
    pub fn type_in(&mut self, bytes: &[u8]) -> Result<()> {
        self.meter.count_input(self.reading_since.elapsed());
        self.trickles = 0;
        self.terminal.type_in(bytes)?;
        if let (Some(listener), Some(call)) = (&self.listener, self.held_read.take()) {
            listener.resume(call)?;
        }
        Ok(())
    }

    /// Sends a short message to the steering code. It is lost if that is not listening.
    pub fn tell(&mut self, message: &[u8]) -> Result<()> {
        match rustix::net::send(&self.control, message, SendFlags::NOSIGNAL) {
            Ok(_) | Err(Errno::PIPE | Errno::AGAIN | Errno::CONNRESET) => Ok(()),
            Err(error) => Err(error).context("cannot steer the program"),
        }
    }

    pub fn next_event(&mut self) -> Result<Event> {
        loop {
            cancel::checkpoint();
            let (has_call, may_have_ended) = self.wait()?;
            let mut exit = if may_have_ended { self.group.exit()? } else { None };
            let mut reading = false;
            if has_call && exit.is_none() {
                match self.take_call()? {
                    Some(Event::Reading { .. }) => reading = true,
                    Some(Event::Ended(child)) => exit = Some(child),
                    Some(event) => return self.listen().and(Ok(event)),
                    None => {}
                }
            }
            let ticks = Instant::now() >= self.next_tick;
            if !has_call && !self.quiet.is_zero() && (ticks || self.listener.is_none()) {
                reading = self.is_blocked_on_terminal();
            }
            // Only now, so that all that came before the read or the end is in.
            let heard = self.listen()?;
            if self.meter.is_flooded() {
                return Ok(Event::Limit(Limit::Output));
            }
            if let Some(exit) = exit {
                return self.ended(exit);
            }
            if reading {
                self.quiet = Duration::ZERO;
                self.reading_since = Instant::now();
                return Ok(Event::Reading { keys: self.terminal.reads_keys()? });
            }
            if ticks {
                self.next_tick = Instant::now() + TICK;
                let quiet = std::mem::take(&mut self.quiet);
                if let Some(limit) = self.meter.check(&self.processes(), quiet)? {
                    return Ok(Event::Limit(limit));
                }
            }
            if heard {
                return Ok(Event::Progress);
            }
        }
    }

    /// Sleeps until something happens. Says whether a call waits, and whether it may have ended.
    fn wait(&mut self) -> Result<(bool, bool)> {
        // Waking for each line of a long table costs more than printing it: let lines gather.
        let gathers = self.trickles > 64;
        let watches_all = self.listener.is_some() && self.exit_signal.is_some();
        let patience = if watches_all && !gathers { TICK } else { GLANCE };
        let sources = [
            self.listener.as_ref().map(AsFd::as_fd),
            self.exit_signal.as_ref().map(AsFd::as_fd),
            (!gathers).then(|| self.terminal.ours.as_fd()),
            (!gathers).then(|| self.terminal.express.0.as_fd()),
            self.control_is_open.then(|| self.control.as_fd()),
        ];
        let mut watched: Vec<_> =
            sources.iter().flatten().map(|source| PollFd::new(source, PollFlags::IN)).collect();
        match poll(&mut watched, Some(&Timespec::try_from(patience)?)) {
            Ok(0) if !gathers => self.quiet += patience,
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error).context("cannot watch the program"),
        }
        let mut answers = watched.iter().map(PollFd::revents);
        let [calls, exit, _, _, control] =
            sources.map(|source| source.and_then(|_| answers.next()));
        if control.is_some_and(|flags| flags.contains(PollFlags::HUP)) {
            self.control_is_open = false;
        }
        let has_call = calls.is_some_and(|flags| flags.contains(PollFlags::IN));
        Ok((has_call, exit.is_none_or(|flags| !flags.is_empty())))
    }

    /// Brings `notes` up to date, for a caller that stops at some `output`: it may be newer than they.
    pub fn hear_notes(&mut self) -> Result<usize> {
        let noted = drain(&self.control, &mut self.notes, GULP)?;
        self.notes.truncate(MOST_NOTES);
        Ok(noted)
    }

    fn listen(&mut self) -> Result<bool> {
        // Notes first: one that says "done" must not overtake the output before it.
        let noted = self.hear_notes()?;
        let printed = self.terminal.read(&mut self.output, GULP)?;
        self.meter.count_output(printed);
        self.trickles = if printed > 0 { self.trickles + 1 } else { self.trickles.min(64) };
        Ok(printed + noted > 0)
    }

    fn take_call(&mut self) -> Result<Option<Event>> {
        let Some(listener) = &self.listener else { return Ok(None) };
        let Some(call) = listener.receive()? else { return Ok(None) };
        match self.server.as_mut().map_or(Ok(Step::Other), |server| server.take(call, listener))? {
            Step::Other => {}
            Step::Taken => {
                // All that came before was the runtime's start.
                self.refusal = None;
                return Ok(None);
            }
            Step::Ended(exit) => return Ok(Some(Event::Ended(exit))),
        }
        match call.kind {
            Kind::Fork | Kind::Thread => {
                self.has_forked |= call.kind == Kind::Fork;
                self.tasks += 1;
                if self.tasks > self.meter.budget.tasks {
                    self.tasks =
                        1 + self.processes().iter().map(|process| process.threads).sum::<u32>();
                }
                if self.tasks > self.meter.budget.tasks {
                    return Ok(Some(Event::Limit(Limit::Processes)));
                }
            }
            Kind::Read => {
                let thread = call.thread.as_raw_pid() as u32;
                if !self.terminal.has_unread_input() && self.terminal.is_behind(thread, 0) {
                    self.held_read = Some(call);
                    return Ok(Some(Event::Reading { keys: false }));
                }
            }
            Kind::Aimed { at, .. } if self.is_the_program(at) => {}
            Kind::Aimed { .. } => return Ok(listener.refuse(call).map(|()| None)?),
            Kind::Write(path) if self.refusal.is_none() => {
                let path = path.read(call.thread);
                self.refusal = path.and_then(|to| paths::refused_write(&to, &self.meter.folder));
            }
            Kind::Write(_) => {}
            Kind::Touch(path) => {
                let path = path.read(call.thread).ok_or(Errno::PERM.into());
                listener.pretend(call, path.and_then(std::fs::metadata).map(drop))?;
                return Ok(None);
            }
            Kind::Forbidden(name) => {
                // A JVM looks for the network when a program first uses `java.nio`, even for a file.
                let name =
                    name.filter(|name| *name != calls::NETWORK || self.life != Life::Resident);
                self.refusal = self.refusal.take().or(name.map(String::from));
                return Ok(listener.refuse(call).map(|()| None)?);
            }
        }
        listener.resume(call)?;
        Ok(None)
    }

    fn is_the_program(&self, pid: i32) -> bool {
        let leader = self.group.leader();
        let program = self.server.as_ref().map_or(Some(leader), Server::child);
        program.is_some_and(|own| own.as_raw_pid() == pid) && proc::is_in_session(pid, leader)
    }

    /// Sees the reads that give no notification. Input is checked first: a thread that has been
    /// sent a line still looks blocked until it wakes.
    fn is_blocked_on_terminal(&self) -> bool {
        let is_ours = |(thread, descriptor)| {
            (self.listener.is_none() || descriptor != 0)
                && self.terminal.is_behind(thread, descriptor)
        };
        !self.terminal.has_unread_input()
            && self.processes().iter().flat_map(Task::blocked_reads).any(is_ours)
    }

    fn has_unknown_processes(&self) -> bool {
        self.has_forked || self.server.as_ref().is_some_and(Server::has_unknown_child)
    }

    fn processes(&self) -> Vec<Task> {
        let (leader, server) = (self.group.leader(), self.server.as_ref());
        let mut processes = match self.has_unknown_processes() {
            true => proc::session(leader),
            false => proc::only([leader].into_iter().chain(server.and_then(Server::child))),
        };
        // A fork server's one thread is not the program's.
        if let Some(server) = processes.first_mut().filter(|_| server.is_some()) {
            server.threads = server.threads.saturating_sub(1);
        }
        processes
    }

    fn ended(&self, exit: Exit) -> Result<Event> {
        anyhow::ensure!(
            exit != Exit::Signal(libc::SIGKILL),
            "the program was killed from outside, perhaps because this machine ran out of memory"
        );
        let too_big = exit == Exit::Signal(libc::SIGXFSZ) || self.meter.is_folder_full();
        Ok(if too_big { Event::Limit(Limit::Files) } else { Event::Ended(exit) })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.has_unknown_processes() || self.server.as_ref().and_then(Server::child).is_some() {
            self.group.kill();
            proc::await_empty(self.group.leader());
        }
    }
}

/// A file that was just written cannot be run while another thread's child still has it open.
fn spawn_patiently(sandbox: &Sandbox, job: &Job, terminal: &Terminal) -> Result<Spawned> {
    for _ in 0..2000 {
        let error = match spawn(sandbox, job, terminal) {
            Ok(spawned) => return Ok(spawned),
            Err(error) => error,
        };
        match error.downcast_ref::<io::Error>().and_then(io::Error::raw_os_error) {
            Some(libc::ETXTBSY) => std::thread::sleep(Duration::from_millis(2)),
            Some(libc::EACCES) if job.program.is_relative() => {
                let folder = std::env::temp_dir();
                return Err(error.context(format!(
                    "programs cannot be run from {}: set TMPDIR to a folder where they can",
                    folder.display()
                )));
            }
            Some(libc::ENOEXEC | libc::ENOENT) if job.program.is_relative() => {
                return Err(error.context(
                    "this executable was made for another kind of machine: give the source instead",
                ));
            }
            _ => return Err(error.context(format!("cannot run {}", job.program.display()))),
        }
    }
    spawn(sandbox, job, terminal)
}
