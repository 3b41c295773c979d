//! What this machine lets labcheck do to a program, found by trying.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Budget, Event, Job, Life, Plan, Role, Sandbox, kernel_features};
use crate::limits::Limits;

/// Which guards this kernel lets labcheck apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Confinement {
    /// The Landlock ABI in force, or 0.
    pub landlock: u32,
    pub seccomp: bool,
    /// Reads are seen by seccomp notification, rather than by watching `/proc`.
    pub notification: bool,
}

impl Confinement {
    /// Seccomp closes what an early Landlock leaves open.
    pub fn is_complete(self) -> bool {
        self.landlock > 0 && self.seccomp
    }
}

impl fmt::Display for Confinement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.landlock {
            0 => write!(f, "no Landlock (files are not confined), ")?,
            abi => write!(f, "Landlock ABI {abi}, ")?,
        }
        let seccomp = if self.seccomp { "seccomp" } else { "no seccomp (the network is open)" };
        write!(f, "{seccomp}, resource limits")
    }
}

/// One part of the sandbox, and what a small program could and could not do against it.
pub struct Guard {
    pub name: &'static str,
    pub allowed: Vec<&'static str>,
    pub refused: Vec<&'static str>,
}

/// Fails where no program could be graded.
pub fn probe() -> Result<Confinement> {
    let confinement = kernel_features()?;
    if !confinement.notification {
        try_reads(confinement)?;
    }
    Ok(confinement)
}

/// Fails unless a program is seen to wait for input. Otherwise every program would seem to hang.
pub fn try_reads(confinement: Confinement) -> Result<()> {
    let usual = Budget::for_run(&Limits::default(), &Plan::default());
    let (event, printed) = Sandbox::new(confinement, &[])?.complete(&Job {
        program: "/bin/sh".into(),
        args: vec!["-c".to_owned(), "read line".to_owned()],
        env: Vec::new(),
        budget: Budget { idle: Duration::from_millis(500), ..usual },
        role: Role::Student,
        life: Life::Once,
    })?;
    ensure!(!matches!(event, Event::Ended(_)), "/bin/sh does not run in the sandbox: {printed}");
    ensure!(
        matches!(event, Event::Reading { .. }),
        "labcheck cannot see when a program waits for input here, so it can grade nothing. It needs \
         seccomp notification, or permission to read /proc/PID/task/TID/syscall; a container under gVisor \
         has neither. Use an ordinary container or a virtual machine"
    );
    Ok(())
}
