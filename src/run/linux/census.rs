//! What `/proc` says about a program's processes.

use std::fs;
use std::time::Duration;

use rustix::process::Pid;

/// The parts of one `stat` file that matter here; see proc_pid_stat(5).
pub struct Member {
    pub pid: u32,
    state: char,
    session: i32,
    /// Its own and that of the children it has waited for.
    pub cpu: Duration,
    pub threads: u32,
    pub resident: u64,
}

impl Member {
    fn read(folder: &str, pid: u32) -> Option<Self> {
        let stat = fs::read(format!("{folder}/{pid}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name before it may hold anything, so fields are counted from the last bracket.
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let time = |user: usize| {
            let ticks = field(user)? + field(user + 1)?;
            Some(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
        };
        Some(Self {
            pid,
            state: fields.first()?.chars().next()?,
            session: field(6)? as i32,
            cpu: exact_cpu(pid).or(time(14))? + time(16)?,
            threads: field(20)? as u32,
            resident: field(24)? * rustix::param::page_size() as u64,
        })
    }

    fn thread_ids(&self) -> impl Iterator<Item = u32> + use<> {
        numbered(&format!("/proc/{}/task", self.pid))
    }

    /// Whether a thread is computing, or would be if it had a processor or the disk.
    pub fn is_busy(&self) -> bool {
        let busy = |member: &Self| matches!(member.state, 'R' | 'D');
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
        let sizes = fs::read_to_string(format!("/proc/{}/statm", self.pid)).ok()?;
        Some(sizes.split(' ').nth(5)?.parse::<u64>().ok()? * rustix::param::page_size() as u64)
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
pub fn only(pids: impl IntoIterator<Item = Pid>) -> Vec<Member> {
    pids.into_iter().filter_map(|pid| Member::read("/proc", pid.as_raw_pid() as u32)).collect()
}

pub fn is_in_session(pid: i32, leader: Pid) -> bool {
    // SAFETY: takes and returns a number. It is far cheaper than reading each `stat`.
    unsafe { libc::getsid(pid) == leader.as_raw_pid() }
}

/// Every process of the leader's session, orphans too. The leader is read first, so that a child that
/// it reaps meanwhile is not counted twice.
pub fn session(leader: Pid) -> Vec<Member> {
    let others = numbered("/proc").filter_map(|pid| Pid::from_raw(pid as i32));
    let others = others.filter(|pid| *pid != leader && is_in_session(pid.as_raw_pid(), leader));
    let mut members = only([leader].into_iter().chain(others));
    members.retain(|member| member.session == leader.as_raw_pid());
    members
}

/// Waits, for a second at most, until the killed session can do nothing more.
pub fn await_empty(leader: Pid) {
    for _ in 0..1000 {
        if session(leader).iter().all(|member| member.state == 'Z' && member.threads <= 1) {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
