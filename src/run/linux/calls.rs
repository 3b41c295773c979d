//! The system calls that the sandbox treats specially, by kind.

use libc::c_long;

/// Refused, by what a report calls them. No runtime makes these of its own accord, but for `socket`.
pub const NAMED: &[(&str, &[c_long])] = &[
    (NETWORK, &[libc::SYS_socket]),
    ("a trace of a process", &[libc::SYS_ptrace]),
    ("a change of priority", &[libc::SYS_setpriority]),
    ("shared memory", &[libc::SYS_shmget, libc::SYS_shmat, libc::SYS_shmctl]),
    ("a semaphore", &[libc::SYS_semget, libc::SYS_semop, libc::SYS_semtimedop, libc::SYS_semctl]),
    (
        "a message queue",
        &[
            libc::SYS_msgget,
            libc::SYS_msgsnd,
            libc::SYS_msgrcv,
            libc::SYS_msgctl,
            libc::SYS_mq_open,
            libc::SYS_mq_unlink,
        ],
    ),
];

pub const NETWORK: &str = "the network";

/// Refused without a word to labcheck. Libraries try some of these, and do without.
pub const REFUSED: &[c_long] = &[
    // Another way to the network.
    libc::SYS_io_uring_setup,
    // Leaving the process group, by which everything is ended.
    libc::SYS_setsid,
    libc::SYS_setpgid,
    libc::SYS_unshare,
    libc::SYS_setns,
    // Other processes.
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_open,
    libc::SYS_tkill,
    libc::SYS_ioprio_set,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setattr,
    libc::SYS_perf_event_open,
    // Changes to a file that Landlock does not see.
    libc::SYS_fchown,
    libc::SYS_fchownat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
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
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_bpf,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
];

/// These set a file's mode or times, as copying it does. Neither Landlock nor seccomp can hold them
/// to a folder, so they succeed and change nothing.
pub const IGNORED: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_utimensat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
];

/// Their first argument is a process.
pub const AIMED: &[c_long] = &[
    libc::SYS_kill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
    libc::SYS_prlimit64,
    libc::SYS_sched_setaffinity,
];

/// Older forms of `clone`.
pub const FORKS: &[c_long] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_fork,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_vfork,
];

/// Each with the argument that holds its flags.
pub const OPENS: &[(c_long, u8)] = &[
    (libc::SYS_openat, 2),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_open, 1),
];

/// These always make a file or a folder.
pub const CREATES: &[c_long] = &[
    libc::SYS_mkdirat,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_mkdir,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_creat,
];
