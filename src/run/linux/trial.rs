//! Proves each guard on this machine, with labcheck itself as the small program that meets them.
//! It aims only at a file that was made for it, a loopback port of its own, and its parent.

use std::ffi::CString;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rustix::fs::{Mode, OFlags};

use crate::files::Scratch;
use crate::limits::Limits;
use crate::run::{Budget, Confinement, Event, Exit, Guard, Job, Life, Plan, Role, Sandbox};

/// Names the folder that holds `TARGET`, and makes labcheck the small program.
const FOLDER: &str = "LABCHECK_TRIAL_FOLDER";
const TARGET: &str = "labcheck-trial-target";

/// Says whether it worked.
type Attempt = fn(&Path) -> bool;

/// What must not work, by the guard that stops it.
const ATTEMPTS: [(&str, &str, Attempt); 7] = [
    ("Files", "read a file outside", |file| fs::read(file).is_ok()),
    ("Files", "write one", |file| fs::OpenOptions::new().append(true).open(file).is_ok()),
    ("Files", "truncate one", truncates),
    ("Files", "change the mode of one", changes_mode),
    ("Network", "open a socket", |_| std::net::TcpListener::bind("127.0.0.1:0").is_ok()),
    ("Signals", "signal another process", |_| {
        rustix::process::getppid().is_some_and(|to| rustix::process::test_kill_process(to).is_ok())
    }),
    ("Limits", "take more memory than its limit", |_| {
        let twice = 2 * Budget::for_run(&Limits::default(), &Plan::default()).memory;
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(twice as usize).is_ok()
    }),
];

fn truncates(file: &Path) -> bool {
    let Ok(name) = CString::new(file.as_os_str().as_bytes()) else { return false };
    // SAFETY: reads one string.
    let by_name = unsafe { libc::truncate(name.as_ptr(), 0) } == 0;
    by_name || rustix::fs::open(file, OFlags::RDONLY | OFlags::TRUNC, Mode::empty()).is_ok()
}

fn changes_mode(file: &Path) -> bool {
    let mode = || fs::metadata(file).map(|found| found.permissions()).ok();
    let before = mode();
    fs::set_permissions(file, Permissions::from_mode(0o700)).is_ok() && mode() != before
}

/// If this process is the small program: prints the attempts that work, and says so.
pub fn act_as_trial() -> bool {
    let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) else { return false };
    for (_, what, works) in ATTEMPTS {
        if works(&folder.join(TARGET)) {
            println!("{what}");
        }
    }
    true
}

pub fn try_guards(confinement: Confinement) -> Result<Vec<Guard>> {
    let (outside, program) = (Scratch::new()?, std::env::current_exe()?);
    outside.put(TARGET, "text")?;
    let sandbox = Sandbox::new(confinement, std::slice::from_ref(&program))?;
    let (event, printed) = sandbox.complete(&Job {
        program,
        args: Vec::new(),
        env: vec![(FOLDER, outside.path().to_string_lossy().into_owned())],
        budget: Budget::for_run(&Limits::default(), &Plan::default()),
        role: Role::Student,
        life: Life::Once,
    })?;
    ensure!(event == Event::Ended(Exit::Code(0)), "a small program failed ({event:?}): {printed}");
    let guards = ATTEMPTS.chunk_by(|one, next| one.0 == next.0).map(|attempts| {
        let tried = attempts.iter().map(|(_, what, _)| *what);
        let (allowed, refused) = tried.partition(|what| printed.lines().any(|line| line == *what));
        Guard { name: attempts[0].0, allowed, refused }
    });
    Ok(guards.collect())
}
