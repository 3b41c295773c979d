//! Which system calls a process may make: seccomp. A refused call returns an error.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use anyhow::Result;
use libc::{c_long, sock_filter};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::run::Role;

/// Stands for the process's own id until it is known.
const OWN_PID: u32 = 0x7ead_beef;
/// Calls newer than this were not reviewed, so they appear not to exist.
const NEWEST_CALL: u32 = 450;

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
const JUMP: u16 = (libc::BPF_JMP | libc::BPF_JA) as u16;

const NEVER: &[c_long] = &[
    // The network.
    libc::SYS_socket,
    libc::SYS_io_uring_setup,
    // Leaving the process group, by which everything is ended.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_unshare,
    libc::SYS_setns,
    // Other processes.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_open,
    libc::SYS_tkill,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_perf_event_open,
    // Changes to a file that Landlock does not see.
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    libc::SYS_inotify_add_watch,
    libc::SYS_fanotify_init,
    // Storage that outlives the process or escapes its limits.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_bpf,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
];

/// Older forms of the calls above and of `clone`, which arm64 never had.
#[cfg(target_arch = "x86_64")]
const OLD: (&[c_long], &[c_long]) = (
    &[
        libc::SYS_chmod,
        libc::SYS_chown,
        libc::SYS_lchown,
        libc::SYS_utime,
        libc::SYS_utimes,
        libc::SYS_futimesat,
    ],
    &[libc::SYS_fork, libc::SYS_vfork],
);
#[cfg(not(target_arch = "x86_64"))]
const OLD: (&[c_long], &[c_long]) = (&[], &[]);

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// A call matches when all the conditions of any one alternative hold.
fn any(alternatives: &[&[(u8, SeccompCmpOp, u32)]]) -> Result<Vec<SeccompRule>> {
    let condition = |(argument, op, value): &(u8, SeccompCmpOp, u32)| {
        SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, op.clone(), (*value).into())
    };
    let rule = |all: &&[_]| SeccompRule::new(all.iter().map(condition).collect::<Result<_, _>>()?);
    Ok(alternatives.iter().map(rule).collect::<Result<_, _>>()?)
}

fn always<'a>(calls: impl IntoIterator<Item = &'a c_long>) -> Rules {
    calls.into_iter().map(|call| (*call, Vec::new())).collect()
}

/// The calls that are aimed at a process by its id, when that is none of `allowed`.
fn aimed_beyond(allowed: &[u32]) -> Result<Rules> {
    let is_beyond: Vec<_> = allowed.iter().map(|pid| (0, SeccompCmpOp::Ne, *pid)).collect();
    let calls = [
        libc::SYS_kill,
        libc::SYS_tgkill,
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_rt_tgsigqueueinfo,
        libc::SYS_prlimit64,
        libc::SYS_sched_setaffinity,
    ];
    calls.into_iter().map(|call| Ok((call, any(&[&is_beyond])?))).collect()
}

fn refused() -> Result<Rules> {
    use SeccompCmpOp::{Eq, MaskedEq};
    const F_SETOWN_EX: u32 = 15;
    let mut rules = always(NEVER.iter().chain(OLD.0));
    // A datagram pair could still send to any socket by name.
    let datagrams =
        [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| [(1, MaskedEq(0xf), kind as u32)]);
    rules.insert(libc::SYS_socketpair, any(&[&datagrams[0], &datagrams[1]])?);
    let owner = [libc::F_SETOWN as u32, F_SETOWN_EX].map(|command| [(1, Eq, command)]);
    rules.insert(libc::SYS_fcntl, any(&[&owner[0], &owner[1]])?);
    // The families of requests to file systems and sockets.
    let family = [0x58, 0x66, 0x76, 0x89, 0x94].map(|kind| [(1, MaskedEq(0xff00), kind << 8)]);
    rules.insert(libc::SYS_ioctl, any(&family.each_ref().map(|rule| &rule[..]))?);
    let flag = |flag: libc::c_int| [(0, MaskedEq(flag as u64), flag as u32)];
    rules.insert(libc::SYS_clone, any(&[&flag(libc::CLONE_NEWUSER), &flag(libc::CLONE_PARENT)])?);
    Ok(rules)
}

fn compile(rules: Rules, action: u32) -> Result<BpfProgram> {
    // seccompiler has no action for a notification, so every action is put in afterwards.
    let arch = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Log, arch)?;
    let mut program = BpfProgram::try_from(filter)?;
    for step in program.iter_mut().filter(|s| s.code == RETURN && s.k == libc::SECCOMP_RET_LOG) {
        step.k = action;
    }
    Ok(program)
}

fn build(notify: bool, role: Role) -> Result<Vec<sock_filter>> {
    let error = |number: i32| libc::SECCOMP_RET_ERRNO | number as u32;
    let mut parts = vec![
        compile(refused()?, error(libc::EPERM))?,
        // The C library falls back on calls whose arguments can be seen and limited.
        compile(always(&[libc::SYS_clone3]), error(libc::ENOSYS))?,
        compile(always(&[libc::SYS_fallocate]), error(libc::EOPNOTSUPP))?,
    ];
    if notify {
        let mut forks = always(OLD.1);
        let standard_input = any(&[&[(0, SeccompCmpOp::Eq, 0)]])?;
        forks.insert(libc::SYS_clone, Vec::new());
        forks.extend([libc::SYS_read, libc::SYS_readv].map(|call| (call, standard_input.clone())));
        // A fork server's child has an id that no filter can know beforehand.
        forks.extend(aimed_beyond(&[0])?);
        parts.push(compile(forks, libc::SECCOMP_RET_USER_NOTIF)?);
    } else {
        parts.push(compile(aimed_beyond(&[0, OWN_PID])?, error(libc::EPERM))?);
    }
    if !notify && role == Role::Student {
        let mut forks = always(OLD.1);
        // Forks that cannot be counted as they happen could outrun the limit.
        let no_thread = (0, SeccompCmpOp::MaskedEq(libc::CLONE_THREAD as u64), 0);
        forks.insert(libc::SYS_clone, any(&[&[no_thread]])?);
        parts.push(compile(forks, error(libc::EAGAIN))?);
    }

    let step = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut program = vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGT | libc::BPF_K, 1, NEWEST_CALL),
        step(RETURN.into(), 0, error(libc::ENOSYS)),
    ];
    // One filter installs faster than several: what a part allows goes on to the next.
    for part in parts {
        let length = part.len();
        program.extend(part.into_iter().enumerate().map(|(at, s)| {
            match s.code == RETURN && s.k == libc::SECCOMP_RET_ALLOW {
                true => step(JUMP.into(), 0, (length - at - 1) as u32),
                false => sock_filter { code: s.code, jt: s.jt, jf: s.jf, k: s.k },
            }
        }));
    }
    program.push(step(RETURN.into(), 0, libc::SECCOMP_RET_ALLOW));
    Ok(program)
}

pub struct Filter {
    program: Vec<sock_filter>,
    notify: bool,
}

impl Filter {
    pub fn new(notify: bool, role: Role) -> Result<Self> {
        static BUILT: [OnceLock<Vec<sock_filter>>; 4] = [const { OnceLock::new() }; 4];
        let slot = &BUILT[usize::from(notify) * 2 + usize::from(role == Role::Student)];
        let program = match slot.get() {
            Some(program) => program,
            None => {
                let program = build(notify, role)?;
                slot.get_or_init(|| program)
            }
        };
        Ok(Self { program: program.clone(), notify })
    }

    /// Confines the calling thread for good. Returns the listener's descriptor if there is one, or
    /// -1 on failure. It allocates nothing.
    pub fn install(&mut self) -> c_long {
        let pid = rustix::process::getpid().as_raw_pid() as u32;
        self.program.iter_mut().filter(|step| step.k == OWN_PID).for_each(|step| step.k = pid);
        let program =
            libc::sock_fprog { len: self.program.len() as u16, filter: self.program.as_mut_ptr() };
        let flags = if self.notify { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
        // SAFETY: `program` points to `len` instructions, which the kernel copies.
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) }
    }
}

/// Tries the filter on a thread that then ends. A listener is refused where a container or WSL
/// already has one, and is of no use before Linux 5.5, which cannot let the call go on.
pub fn is_accepted(notify: bool) -> bool {
    let attempt = move || {
        rustix::thread::set_no_new_privs(true).ok()?;
        let installed = Filter::new(notify, Role::Student).ok()?.install();
        if notify && installed >= 0 {
            // SAFETY: the descriptor was just made, and nothing else owns it.
            let owned = unsafe { std::os::fd::FromRawFd::from_raw_fd(installed as i32) };
            return Some(super::listener::Listener::new(owned).can_resume());
        }
        Some(installed >= 0)
    };
    std::thread::spawn(attempt).join().is_ok_and(|accepted| accepted == Some(true))
}
