//! Which files a process can reach: Landlock.

use std::os::fd::{BorrowedFd, OwnedFd};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use landlock::{
    ABI, Access, AccessFs, PathBeneath, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    Scope, path_beneath_rules,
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

/// Later ones were not reviewed.
const NEWEST_ABI: u32 = 6;

pub struct FileRules {
    ruleset: Option<(RulesetCreated, ABI)>,
}

impl FileRules {
    pub fn new(confinement: Confinement, readable: &[PathBuf], writable: &Path) -> Result<Self> {
        let disk = rustix::fs::statvfs(writable)?;
        anyhow::ensure!(
            disk.f_blocks == 0 || disk.f_bavail.saturating_mul(disk.f_frsize) >= LEAST_FREE_SPACE,
            "the disk that holds {} is full (under {} MB free). Make room, or set TMPDIR to \
             another folder",
            std::env::temp_dir().display(),
            LEAST_FREE_SPACE / MB
        );
        if confinement.landlock == 0 {
            return Ok(Self { ruleset: None });
        }
        let abi = reviewed(confinement.landlock);
        let ruleset = ruleset(abi, readable, writable).context("cannot set up Landlock")?;
        Ok(Self { ruleset: Some((ruleset, abi)) })
    }

    /// The ruleset for a process on `terminal`, which it may open again as `/dev/stdin` and the like.
    /// A rule holds for an inode, so it does not pass to the next terminal that gets the same number.
    pub(super) fn with_terminal(&self, terminal: BorrowedFd<'_>) -> Result<Option<OwnedFd>> {
        let Some((ruleset, abi)) = &self.ruleset else { return Ok(None) };
        let rule = PathBeneath::new(terminal, AccessFs::from_file(*abi));
        let descriptor = Option::<OwnedFd>::from(ruleset.try_clone()?.add_rule(rule)?);
        descriptor.context("the kernel made no Landlock ruleset").map(Some)
    }
}

fn reviewed(abi: u32) -> ABI {
    ABI::from(abi.min(NEWEST_ABI) as i32)
}

/// One that allows nothing.
fn empty_ruleset(abi: ABI) -> Result<RulesetCreated> {
    let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(abi))?;
    if !Scope::from_all(abi).is_empty() {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    Ok(ruleset.create()?)
}

fn ruleset(abi: ABI, readable: &[PathBuf], writable: &Path) -> Result<RulesetCreated> {
    let read = AccessFs::from_read(abi);
    let write = AccessFs::from_all(abi)
        & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSym | AccessFs::MakeSock);
    Ok(empty_ruleset(abi)?
        .add_rules(path_beneath_rules(SYSTEM, read))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::from_file(abi)))?
        .add_rules(path_beneath_rules([writable], write))?)
}

/// The newest ABI that really confines a thread here, or 0. Some kernels claim more than they take.
pub fn working_abi() -> u32 {
    let confines = |abi: &u32| {
        let abi = reviewed(*abi);
        let attempt = move || {
            let is_applied = empty_ruleset(abi).is_ok_and(|rules| rules.restrict_self().is_ok());
            is_applied && std::fs::File::open("/dev/null").is_err()
        };
        std::thread::spawn(attempt).join().unwrap_or(false)
    };
    (1..=claimed_abi()).rev().find(confines).unwrap_or(0)
}

fn claimed_abi() -> u32 {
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
