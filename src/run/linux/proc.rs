//! What `/proc` says about a program's processes.

use std::fs;
use std::time::Duration;

use procfs::FromRead;
use procfs::process::{Stat, StatM};
use rustix::process::Pid;

/// A process or one of its threads, as its `stat` file has it.
pub struct Task {
    pub pid: u32,
    state: char,
    session: i32,
    /// Its own and that of the children it has waited for.
    pub cpu: Duration,
    pub threads: u32,
    pub resident: u64,
}

impl Task {
    fn read(folder: &str, pid: u32) -> Option<Self> {
        // By its path: a `procfs::Process` would open and examine the folder first, in every run.
        let stat = Stat::from_file(format!("{folder}/{pid}/stat")).ok()?;
        let time = |ticks: u64| Duration::from_millis(ticks * 1000 / procfs::ticks_per_second());
        let own = exact_cpu(pid).unwrap_or_else(|| time(stat.utime + stat.stime));
        Some(Self {
            pid,
            state: stat.state,
            session: stat.session,
            cpu: own + time((stat.cutime + stat.cstime) as u64),
            threads: stat.num_threads as u32,
            resident: stat.rss * procfs::page_size(),
        })
    }

    fn thread_ids(&self) -> impl Iterator<Item = u32> + use<> {
        numbered(&format!("/proc/{}/task", self.pid))
    }

    /// Whether a thread is computing, or would be if it had a processor or the disk.
    pub fn is_busy(&self) -> bool {
        let busy = |task: &Self| matches!(task.state, 'R' | 'D');
        let folder = format!("/proc/{}/task", self.pid);
        busy(self) || self.thread_ids().filter_map(|id| Self::read(&folder, id)).any(|t| busy(&t))
    }

    /// The thread and descriptor of each read that is blocked.
    pub fn blocked_reads(&self) -> impl Iterator<Item = (u32, u64)> {
        self.thread_ids().filter_map(|thread| {
            let call =
                fs::read_to_string(format!("/proc/{}/task/{thread}/syscall", self.pid)).ok()?;
            let mut fields = call.split(' ');
            let number: libc::c_long = fields.next()?.parse().ok()?;
            let descriptor = u64::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok()?;
            [libc::SYS_read, libc::SYS_readv].contains(&number).then_some((thread, descriptor))
        })
    }

    /// The memory that counts against `RLIMIT_DATA`, touched or not.
    pub fn claimed(&self) -> Option<u64> {
        let sizes = StatM::from_file(format!("/proc/{}/statm", self.pid)).ok()?;
        Some(sizes.data * procfs::page_size())
    }
}

/// `stat` counts in hundredths of a second, which is too coarse for a short silence.
fn exact_cpu(pid: u32) -> Option<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call writes only to the local that it is given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn numbered(folder: &str) -> impl Iterator<Item = u32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// These processes alone, which are quick to read.
pub fn only(pids: impl IntoIterator<Item = Pid>) -> Vec<Task> {
    pids.into_iter().filter_map(|pid| Task::read("/proc", pid.as_raw_pid() as u32)).collect()
}

pub fn is_in_session(pid: i32, leader: Pid) -> bool {
    // SAFETY: takes and returns a number. It is far cheaper than reading each `stat`.
    unsafe { libc::getsid(pid) == leader.as_raw_pid() }
}

/// Every process of the leader's session, orphans too. The leader is read first, so that a child that
/// it reaps meanwhile is not counted twice.
pub fn session(leader: Pid) -> Vec<Task> {
    let others = numbered("/proc").filter_map(|pid| Pid::from_raw(pid as i32));
    let others = others.filter(|pid| *pid != leader && is_in_session(pid.as_raw_pid(), leader));
    let mut processes = only([leader].into_iter().chain(others));
    processes.retain(|process| process.session == leader.as_raw_pid());
    processes
}

/// Waits, for a second at most, until the killed session can do nothing more.
pub fn await_empty(leader: Pid) {
    for _ in 0..1000 {
        if session(leader).iter().all(|process| process.state == 'Z' && process.threads <= 1) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
