//! An assignment that runs any program once, for tests of the machinery around the program.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

use crate::support::{LABCHECK, repo, shared_cache, write};

const NOBODY: u32 = 65534;

const MANIFEST: &str = r#"
version = 1
id = "bare"
title = "Runs once"
script = "rules.lua"

[[requirement]]
id = "builds"
rule = "It compiles."
points = 1
check = "builds"

[[requirement]]
id = "finishes"
rule = "It ends."
points = 1
check = "finishes"

[[requirement]]
id = "ran"
rule = "It ran."
points = 1
check = "script"
"#;

const RULES: &str =
    r#"function judge_runs() lab.run{name = "only", input = {}}; lab.pass("ran") end"#;

/// A folder with the assignment, and a `tmp` for labcheck's scratch folders.
pub struct Bare {
    folder: tempfile::TempDir,
    binary: PathBuf,
    pub cache: PathBuf,
    pub user: Option<u32>,
}

impl Bare {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "bare/assignment.toml", MANIFEST);
        write(folder.path(), "bare/rules.lua", RULES);
        std::fs::create_dir(folder.path().join("tmp")).unwrap();
        Self { folder, binary: LABCHECK.into(), cache: shared_cache(), user: None }
    }

    /// As whoever runs the tests and, if that is root, as an ordinary user too.
    pub fn for_each_user() -> Vec<Self> {
        let ordinary = rustix::process::geteuid().is_root().then(|| {
            let mut bare = Self::new().with_own_cache();
            bare.binary = bare.path("labcheck");
            // Copied by another process, so that no thread here holds it open for writing.
            assert!(Command::new("cp").arg(LABCHECK).arg(&bare.binary).status().unwrap().success());
            for open in ["", "tmp"] {
                std::fs::set_permissions(bare.path(open), PermissionsExt::from_mode(0o777))
                    .unwrap();
            }
            bare.user = Some(NOBODY);
            bare
        });
        [Self::new()].into_iter().chain(ordinary).collect()
    }

    pub fn with_own_cache(self) -> Self {
        Self { cache: self.path("cache"), ..self }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// A file that belongs to the user whom labcheck runs as.
    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = write(self.folder.path(), name, content);
        std::os::unix::fs::chown(&path, self.user, self.user).unwrap();
        path
    }

    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        if let Some(user) = self.user {
            command.uid(user).gid(user).env("PATH", "/usr/bin:/bin");
        }
        command.current_dir(self.folder.path());
        command
    }

    pub fn labcheck(&self) -> Command {
        let mut command = self.command(&self.binary);
        command.env("LABCHECK_CACHE", &self.cache).env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn check(&self, name: &str, source: &str) -> Command {
        let mut command = self.labcheck();
        command.args(["check", "./bare", "--format", "json"]).arg(self.write(name, source));
        command
    }

    /// The environment in which labcheck meets another kernel; `kernels.c` has the words.
    pub fn kernel(&self, words: &str) -> [(&str, OsString); 2] {
        let library = self.path("kernels.so");
        if !library.exists() {
            let mut compile = Command::new("g++");
            compile
                .args(["-x", "c", "-D_GNU_SOURCE", "-w", "-shared", "-fPIC", "-o"])
                .arg(&library);
            assert!(compile.arg(repo("tests/e2e/kernels.c")).status().unwrap().success());
        }
        [("LD_PRELOAD", library.into()), ("PRETEND", words.into())]
    }

    /// How many students' programs run from this `tmp`.
    pub fn programs_running(&self) -> usize {
        let processes = std::fs::read_dir("/proc").unwrap().flatten();
        let programs = processes.filter_map(|process| process.path().join("exe").read_link().ok());
        programs.filter(|program| program.starts_with(self.path("tmp"))).count()
    }

    pub fn leftovers(&self) -> usize {
        std::fs::read_dir(self.path("tmp")).unwrap().count()
    }
}

pub fn json(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report: {output:?}"))
}

pub fn printed(report: &Value) -> Vec<&str> {
    let lines = report["runs"][0]["screen"].as_array().unwrap_or_else(|| panic!("{report:#}"));
    lines
        .iter()
        .map(|line| line["output"].as_str().unwrap())
        .filter(|line| !line.is_empty())
        .collect()
}
