//! Which system calls a process may make: seccomp. A refused call returns an error.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::{LazyLock, Mutex, PoisonError};

use anyhow::Result;
use libc::{c_long, sock_filter};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::calls;
use crate::run::{Confinement, Role};

/// Stands for the process's own id until it is known.
const OWN_PID: u32 = 0x7ead_beef;
/// Calls newer than this were not reviewed, so they appear not to exist.
const NEWEST_CALL: u32 = 450;

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;
const JUMP: u16 = (libc::BPF_JMP | libc::BPF_JA) as u16;

/// Before this, Landlock does not see a file being truncated.
const TRUNCATE_ABI: u32 = 3;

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
    calls::AIMED.iter().map(|call| Ok((*call, any(&[&is_beyond])?))).collect()
}

/// The opens whose flags, under one of the masks, have its value.
fn opens_with(patterns: [(libc::c_int, libc::c_int); 2]) -> Result<Rules> {
    let rule = |&(call, flags): &(c_long, u8)| {
        let [one, other] = patterns
            .map(|(mask, value)| [(flags, SeccompCmpOp::MaskedEq(mask as u64), value as u32)]);
        Ok((call, any(&[&one, &other])?))
    };
    calls::OPENS.iter().map(rule).collect()
}

/// Setting the times of a file, by its name, to now. Python's `Path.touch` makes the file only if
/// this fails, so it cannot simply succeed.
fn touch() -> Result<Rules> {
    let by_name_to_now = [(1, SeccompCmpOp::Ne, 0), (2, SeccompCmpOp::Eq, 0)];
    Ok([(libc::SYS_utimensat, any(&[&by_name_to_now])?)].into())
}

/// What labcheck is told of in a student's program, if it can be. It refuses the rest just the same.
fn named() -> Result<Rules> {
    let mut rules = always(calls::NAMED.iter().flat_map(|(_, calls)| *calls));
    rules.extend(touch()?);
    Ok(rules)
}

/// Landlock decides these. labcheck only looks, to know what a later crash may follow from.
fn writes() -> Result<Rules> {
    use libc::{O_ACCMODE, O_RDWR, O_WRONLY};
    let mut rules = opens_with([(O_ACCMODE, O_WRONLY), (O_ACCMODE, O_RDWR)])?;
    rules.extend(always(calls::CREATES));
    Ok(rules)
}

fn refused(landlock: u32) -> Result<Rules> {
    use SeccompCmpOp::{Eq, MaskedEq};
    use libc::{O_ACCMODE, O_TRUNC};
    const F_SETOWN_EX: u32 = 15;
    let mut rules = always(calls::REFUSED);
    // Landlock takes the first for a read. It asks nothing of the second, which opens a file neither
    // to read nor to write, and yet can truncate it or control a device.
    rules.extend(opens_with([(O_ACCMODE | O_TRUNC, O_TRUNC), (O_ACCMODE, O_ACCMODE)])?);
    if landlock < TRUNCATE_ABI {
        rules.extend(always(&[libc::SYS_truncate]));
    }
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

/// The first part that matches a call decides it.
fn parts(confinement: Confinement, role: Role) -> Result<Vec<(Rules, u32)>> {
    let notify = libc::SECCOMP_RET_USER_NOTIF;
    let mut parts = vec![
        (refused(confinement.landlock)?, error(libc::EPERM)),
        // Libraries fall back on calls whose arguments can be seen and limited.
        (always(&[libc::SYS_clone3, libc::SYS_openat2]), error(libc::ENOSYS)),
        (always(&[libc::SYS_fallocate]), error(libc::EOPNOTSUPP)),
    ];
    let mut forks = always(calls::FORKS);
    if confinement.notification {
        let mut held = forks;
        let standard_input = any(&[&[(0, SeccompCmpOp::Eq, 0)]])?;
        held.insert(libc::SYS_clone, Vec::new());
        held.extend([libc::SYS_read, libc::SYS_readv].map(|call| (call, standard_input.clone())));
        // A fork server's child has an id that no filter can know beforehand.
        held.extend(aimed_beyond(&[0])?);
        parts.push((held, notify));
    } else {
        parts.push((aimed_beyond(&[0, OWN_PID])?, error(libc::EPERM)));
        if role == Role::Student {
            // Forks that cannot be counted as they happen could outrun the limit.
            let no_thread = (0, SeccompCmpOp::MaskedEq(libc::CLONE_THREAD as u64), 0);
            forks.insert(libc::SYS_clone, any(&[&[no_thread]])?);
            parts.push((forks, error(libc::EAGAIN)));
        }
    }
    let is_watched = confinement.notification && role == Role::Student;
    parts.push((named()?, if is_watched { notify } else { error(libc::EPERM) }));
    if is_watched && confinement.landlock > 0 {
        parts.push((writes()?, notify));
    }
    parts.push((always(calls::IGNORED), error(0)));
    Ok(parts)
}

fn error(number: i32) -> u32 {
    libc::SECCOMP_RET_ERRNO | number as u32
}

fn build(confinement: Confinement, role: Role) -> Result<Vec<sock_filter>> {
    let step = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut program = vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGT | libc::BPF_K, 1, NEWEST_CALL),
        step(RETURN.into(), 0, error(libc::ENOSYS)),
    ];
    // One filter installs faster than several: what a part allows goes on to the next.
    for (rules, action) in parts(confinement, role)? {
        let part = compile(rules, action)?;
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
    pub fn new(confinement: Confinement, role: Role) -> Result<Self> {
        type Built = HashMap<(Confinement, Role), Vec<sock_filter>>;
        static BUILT: LazyLock<Mutex<Built>> = LazyLock::new(Mutex::default);
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        let program = match built.entry((confinement, role)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(build(confinement, role)?).clone(),
        };
        Ok(Self { program, notify: confinement.notification })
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
pub fn is_accepted(confinement: Confinement) -> bool {
    let attempt = move || {
        rustix::thread::set_no_new_privs(true).ok()?;
        let installed = Filter::new(confinement, Role::Student).ok()?.install();
        if confinement.notification && installed >= 0 {
            // SAFETY: the descriptor was just made, and nothing else owns it.
            let owned = unsafe { std::os::fd::FromRawFd::from_raw_fd(installed as i32) };
            return Some(super::listener::Listener::new(owned).can_resume());
        }
        Some(installed >= 0)
    };
    std::thread::spawn(attempt).join().is_ok_and(|accepted| accepted == Some(true))
}
