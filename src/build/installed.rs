//! The toolchains that this machine has for one language.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;

use super::{Builder, java, native, python};
use crate::language::Language;

/// Whether the user lets labcheck go beyond the usual toolchains.
pub fn may_use_newer() -> bool {
    std::env::var_os("LABCHECK_NEWER_TOOLCHAINS").is_none_or(|value| value != "no")
}

pub struct Installed {
    /// The first on the `PATH`.
    pub usual: Box<dyn Builder>,
    /// Tools that may be newer. None is run until a program needs it.
    others: Vec<PathBuf>,
    newer: OnceLock<Option<Box<dyn Builder>>>,
}

impl Installed {
    pub fn find(language: Language, uses_newer: bool) -> Result<Self> {
        let usual: Box<dyn Builder> = match language {
            Language::C | Language::Cpp => Box::new(native::Native::find()?),
            Language::Java => Box::new(java::Java::find()?),
            Language::Python => Box::new(python::Python::find()?),
        };
        let others = if uses_newer { usual.others() } else { Vec::new() };
        Ok(Self { usual, others, newer: OnceLock::new() })
    }

    /// The newest that starts, if it is newer than the usual one.
    pub fn newer(&self) -> Option<&dyn Builder> {
        let newest = || {
            let opened = self.others.iter().filter_map(|tool| self.usual.open_other(tool).ok());
            let newer = opened.filter(|other| other.release() > self.usual.release());
            newer.min_by_key(|other| std::cmp::Reverse(other.release()))
        };
        self.newer.get_or_init(newest).as_deref()
    }

    /// Changes when any of them does.
    pub fn fingerprint(&self) -> String {
        let stamp = |tool: &PathBuf| {
            let changed = tool.metadata().and_then(|about| about.modified()).ok();
            format!("\n{} {changed:?}", tool.display())
        };
        self.usual.version().to_owned() + &self.others.iter().map(stamp).collect::<String>()
    }
}

pub struct Newest {
    pub version: String,
    /// The major version of a compiler or a JDK, or the minor one of Python.
    pub release: u32,
}

/// The newest toolchain that labcheck would use for `language` here.
pub fn newest_toolchain(language: Language) -> Option<Newest> {
    let installed = Installed::find(language, may_use_newer()).ok()?;
    let newest = installed.newer().unwrap_or(&*installed.usual);
    Some(Newest { version: newest.version().to_owned(), release: newest.release() })
}
