//! Starts a confined process.
//!
//! `std::process::Command` would have to `fork` to run code before `exec`, which costs more than a
//! small program's whole run once labcheck has grown. This shares memory with the child instead, as
//! `posix_spawn` does, so the child may only make system calls: no allocation, no locks, no panic.

use std::ffi::{CString, c_char, c_int, c_long, c_void};
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::ptr;

use anyhow::{Context, Result};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};
use rustix::process::{Pid, Resource, Rlimit, Signal};
use rustix::thread::{CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use super::filter::Filter;
use super::listener::Listener;
use super::running::Group;
use super::terminal::Terminal;
use crate::limits::MB;
use crate::run::{Job, Life, Role, Sandbox};

// The steering code knows these numbers too.
const CONTROL: RawFd = 3;
const EXPRESS: RawFd = 4;

const ENVIRONMENT: &[&str] = &[
    "PATH=/usr/bin:/bin",
    "HOME=.",
    "TMPDIR=.",
    "LC_ALL=C.UTF-8",
    "TZ=UTC0",
    "TERM=xterm",
    // Each further arena would reserve memory that counts against the limit.
    "MALLOC_ARENA_MAX=1",
];

pub struct Spawned {
    pub group: Group,
    pub control: UnixStream,
    pub listener: Option<Listener>,
}

/// Everything that the child needs, made beforehand.
struct Setup {
    program: CString,
    args: Vec<*const c_char>,
    env: Vec<*const c_char>,
    folder: CString,
    terminal: RawFd,
    control: RawFd,
    control_as: RawFd,
    express: RawFd,
    limits: Vec<(Resource, u64)>,
    ruleset: Option<RawFd>,
    filter: Option<Filter>,
    has_listener: bool,
    dies_with_thread: bool,
    failure: Option<(&'static str, io::Error)>,
}

pub fn spawn(sandbox: &Sandbox, job: &Job, terminal: &Terminal) -> Result<Spawned> {
    let (control, theirs) = UnixStream::pair()?;
    let program = CString::new(job.program.as_os_str().as_bytes())?;
    let args = job.args.iter().map(|arg| CString::new(arg.as_str()));
    let args: Vec<_> = [Ok(program.clone())].into_iter().chain(args).collect::<Result<_, _>>()?;
    let fixed = ENVIRONMENT.iter().filter(|pair| {
        job.env.iter().all(|(name, _)| pair.split_once('=').is_some_and(|(own, _)| own != *name))
    });
    let added = job.env.iter().map(|(name, value)| CString::new(format!("{name}={value}")));
    let env: Vec<_> = fixed.map(|p| CString::new(*p)).chain(added).collect::<Result<_, _>>()?;
    let pointers = |all: &[CString]| all.iter().map(|s| s.as_ptr()).chain([ptr::null()]).collect();

    let confinement = sandbox.confinement();
    let filter = confinement.seccomp.then(|| Filter::new(confinement, job.role));
    let ruleset = sandbox.file_rules.with_terminal(terminal.theirs.as_fd())?;
    let mut setup = Setup {
        program,
        args: pointers(&args),
        env: pointers(&env),
        folder: CString::new(sandbox.work().as_os_str().as_bytes())?,
        terminal: terminal.theirs.as_raw_fd(),
        control: theirs.as_raw_fd(),
        control_as: if job.life == Life::Resident { 2 } else { CONTROL },
        express: terminal.express.1.as_raw_fd(),
        limits: limits(job),
        ruleset: ruleset.as_ref().map(AsRawFd::as_raw_fd),
        filter: filter.transpose()?,
        has_listener: confinement.notification,
        // A resident compiler passes between threads. It ends when its terminal hangs up.
        dies_with_thread: !(job.life == Life::Resident && job.role == Role::Compiler),
        failure: None,
    };
    let mut group = Group::start(|| clone(&mut setup))?;
    if let Some((step, error)) = setup.failure {
        return Err(error).context(format!("cannot {step}"));
    }
    group.tie_to_labcheck()?;
    let listener = setup.has_listener.then(|| receive_listener(&control)).transpose()?;
    control.set_nonblocking(true)?;
    Ok(Spawned { group, control, listener })
}

fn limits(job: &Job) -> Vec<(Resource, u64)> {
    let mut limits = vec![
        (Resource::Data, job.budget.memory),
        (Resource::Fsize, job.budget.files),
        (Resource::Stack, 8 * MB),
        (Resource::Nofile, 256),
        (Resource::Core, 0),
    ];
    if job.life != Life::Resident {
        // Only matters if labcheck itself is stopped; the meter comes first.
        limits.push((Resource::Cpu, job.budget.cpu.as_secs() + 10));
    }
    limits
}

fn clone(setup: &mut Setup) -> io::Result<Pid> {
    const STACK_WORDS: usize = 8 * 1024;
    let mut stack = Vec::<u128>::with_capacity(STACK_WORDS);
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD;
    // SAFETY: this thread is suspended until the child has called exec or ended, so the child has
    // `setup` and `stack` to itself. Signals are blocked so that no handler of ours runs in it.
    let (pid, error) = unsafe {
        let (mut all, mut before) = (std::mem::zeroed(), std::mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let top = stack.as_mut_ptr().add(STACK_WORDS).cast();
        let pid = libc::clone(child, top, flags, ptr::from_mut(setup).cast());
        let error = io::Error::last_os_error();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        (pid, error)
    };
    Pid::from_raw(pid.max(0)).ok_or(error)
}

extern "C" fn child(setup: *mut c_void) -> c_int {
    // SAFETY: `clone` passes its exclusive reference, and waits.
    let setup = unsafe { &mut *setup.cast::<Setup>() };
    setup.failure = setup.enter().err();
    // SAFETY: ends the child without running labcheck's exit handlers.
    unsafe { libc::_exit(127) }
}

type Step<T> = Result<T, (&'static str, io::Error)>;

fn checked(step: &'static str, status: impl Into<c_long>) -> Step<c_int> {
    match status.into() {
        ..0 => Err((step, io::Error::last_os_error())),
        status => Ok(status as c_int),
    }
}

impl Setup {
    /// Returns only on failure.
    fn enter(&mut self) -> Step<()> {
        let failed = |step| move |error: rustix::io::Errno| (step, io::Error::from(error));
        rustix::process::setsid().map_err(failed("start a session"))?;
        rustix::process::chdir(&*self.folder).map_err(failed("enter the scratch folder"))?;
        rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));

        // Root keeps its id, to reach its own toolchain, and loses every privilege.
        if rustix::process::geteuid().is_root() {
            let _ = rustix::thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT);
        }
        let none = CapabilitySet::empty();
        let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
        rustix::thread::set_capabilities(None, sets).map_err(failed("drop privileges"))?;
        rustix::thread::set_no_new_privs(true).map_err(failed("drop privileges"))?;
        if self.dies_with_thread {
            let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
        }

        // SAFETY: plain system calls on descriptors and memory that the suspended parent keeps alive.
        unsafe {
            // Some containers refuse this; addresses then vary, and nothing else does.
            libc::personality(libc::ADDR_NO_RANDOMIZE as _);
            if let Some(ruleset) = self.ruleset {
                let status = libc::syscall(libc::SYS_landlock_restrict_self, ruleset, 0);
                checked("apply Landlock", status)?;
            }
            if let Some(filter) = &mut self.filter {
                let listener = checked("apply seccomp", filter.install())?;
                if self.has_listener {
                    let [control, listener] =
                        [self.control, listener].map(|fd| BorrowedFd::borrow_raw(fd));
                    send_listener(control, listener).map_err(failed("watch the program"))?;
                }
            }
            self.arrange_descriptors()?;
            for (resource, most) in &self.limits {
                let most =
                    rustix::process::getrlimit(*resource).maximum.unwrap_or(*most).min(*most);
                let limit = Rlimit { current: Some(most), maximum: Some(most) };
                rustix::process::setrlimit(*resource, limit).map_err(failed("set a limit"))?;
            }
            for signal in 1..32 {
                libc::signal(signal, libc::SIG_DFL);
            }
            libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), ptr::null_mut());
            let status = libc::execve(self.program.as_ptr(), self.args.as_ptr(), self.env.as_ptr());
            checked("start the program", status).map(drop)
        }
    }

    /// # Safety
    /// Only for the child: it closes every other descriptor.
    unsafe fn arrange_descriptors(&self) -> Step<()> {
        let step = "attach the terminal";
        // SAFETY: the child has its own table of descriptors.
        unsafe {
            // Out of the way first, in case one has one of the numbers that are wanted.
            let terminal = checked(step, libc::fcntl(self.terminal, libc::F_DUPFD, EXPRESS + 1))?;
            let control = checked(step, libc::fcntl(self.control, libc::F_DUPFD, EXPRESS + 1))?;
            let express = checked(step, libc::fcntl(self.express, libc::F_DUPFD, EXPRESS + 1))?;
            for standard in 0..3 {
                checked(step, libc::dup2(terminal, standard))?;
            }
            libc::close(CONTROL);
            checked(step, libc::dup2(control, self.control_as))?;
            checked(step, libc::dup2(express, EXPRESS))?;
            checked(step, libc::ioctl(0, libc::TIOCSCTTY, 0))?;
            if libc::syscall(libc::SYS_close_range, EXPRESS + 1, c_int::MAX, 0) < 0 {
                for descriptor in EXPRESS + 1..1024 {
                    libc::close(descriptor);
                }
            }
        }
        Ok(())
    }
}

fn send_listener(control: BorrowedFd<'_>, listener: BorrowedFd<'_>) -> rustix::io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    let descriptors = [listener];
    attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    rustix::net::sendmsg(control, &[IoSlice::new(b"\n")], &mut attached, SendFlags::empty())
}

fn receive_listener(control: &UnixStream) -> Result<Listener> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    let flags = RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT;
    rustix::net::recvmsg(control, &mut [IoSliceMut::new(&mut [0])], &mut attached, flags)?;
    let descriptor: Option<OwnedFd> = attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    descriptor.map(Listener::new).context("cannot watch the program: too many files are open")
}
