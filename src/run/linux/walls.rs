//! Which files a process can reach: Landlock.

use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use crate::limits::MB;
use crate::run::Confinement;

/// Not all of `/usr` or `/etc`: people keep work in `/usr/src` and `/usr/local`, and secrets in `/etc`.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/include",
    "/usr/local/lib",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/crypto-policies",
    "/dev/random",
    "/dev/urandom",
];

/// Below this a program's writes could fail through no fault of its own.
const LEAST_FREE_SPACE: u64 = 64 * MB;

pub struct Walls {
    pub(super) ruleset: Option<OwnedFd>,
}

impl Walls {
    pub fn new(confinement: Confinement, readable: &[PathBuf], writable: &Path) -> Result<Self> {
        let disk = rustix::fs::statvfs(writable)?;
        anyhow::ensure!(
            disk.f_blocks == 0 || disk.f_bavail.saturating_mul(disk.f_frsize) >= LEAST_FREE_SPACE,
            "the disk that holds {} is full (under {} MB free). Make sandbox, or set TMPDIR to \
             another folder",
            std::env::temp_dir().display(),
            LEAST_FREE_SPACE / MB
        );
        let ruleset = match confinement.landlock {
            0 => None,
            _ => Some(ruleset(readable, writable).context("cannot set up Landlock")?),
        };
        Ok(Self { ruleset })
    }
}

fn ruleset(readable: &[PathBuf], writable: &Path) -> Result<OwnedFd> {
    // The crate leaves out whatever an older kernel lacks.
    let abi = ABI::V6;
    let read = AccessFs::from_read(abi);
    let write = AccessFs::from_all(abi)
        & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSym | AccessFs::MakeSock);
    let created = Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::from_file(abi)))?
        .add_rules(path_beneath_rules([writable], write))?;
    Option::<OwnedFd>::from(created).context("the kernel made no ruleset")
}

pub fn landlock_abi() -> u32 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call takes a null pointer and only returns a number.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0usize,
            ASK_VERSION,
        )
    };
    u32::try_from(version).unwrap_or(0)
}
