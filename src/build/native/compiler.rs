//! g++ or clang++, and how it is called.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use crate::build::diagnostic::Diagnostic;
use crate::build::{Site, toolchain};
use crate::limits::Limits;
use crate::run::{Budget, Event, Exit, Job, Life, Limit, Role, Sandbox};
use crate::text::pattern;

pub const OUTPUT: &str = ".output";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    C17,
    C23,
    Cpp14,
    Cpp17,
    /// C++23, or as near as the compiler comes.
    NewestCpp,
}

impl Standard {
    pub fn is_c(self) -> bool {
        matches!(self, Self::C17 | Self::C23)
    }
}

/// What GCC 12 only warns of in C, and Clang refuses.
const OLD_C: &[&str] = &[
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=incompatible-function-pointer-types",
    "-Wno-error=return-type",
    "-Wno-error=return-mismatch",
];

pub struct Compiler {
    path: PathBuf,
    readable: Vec<PathBuf>,
    pub version: String,
    pub is_clang: bool,
    pub major: u32,
    has_gold: bool,
}

impl Compiler {
    pub fn find() -> Result<Self> {
        Self::at(toolchain::find(&["g++", "clang++"], "C++ compiler", ["g++", "gcc-c++"])?)
    }

    /// The other compilers of its family on the `PATH`.
    pub fn others(&self) -> Vec<PathBuf> {
        let family = if self.is_clang { "clang++" } else { "g++" };
        let mut names = toolchain::later_names(&format!("{family}-"), self.major);
        names.push(family.to_owned());
        let mut all = toolchain::find_all(&names, None);
        all.retain(|other| other.canonicalize().ok() != self.path.canonicalize().ok());
        all
    }

    pub fn at(path: PathBuf) -> Result<Self> {
        let version =
            toolchain::ask(&path, &["--version"])?.lines().next().unwrap_or("").to_owned();
        let mut numbers =
            version.split(' ').filter_map(|word| word.split_once('.')?.0.parse().ok());
        Ok(Self {
            readable: toolchain::installation(&path),
            is_clang: version.contains("clang"),
            major: numbers.next_back().unwrap_or(0),
            has_gold: path.with_file_name("ld.gold").exists(),
            version,
            path,
        })
    }

    /// A program's sandbox needs the installation too, for the compiler's own C++ library.
    pub fn sandbox(&self, site: &Site, also: Option<&Path>) -> Result<Sandbox> {
        let readable: Vec<_> =
            self.readable.iter().cloned().chain(also.map(Path::to_owned)).collect();
        Sandbox::new(site.confinement, &readable)
    }

    /// The standard, and what it takes to accept all that GCC 12 accepts under it.
    fn dialect(&self, standard: Standard) -> Vec<&'static str> {
        let knows_cpp23 = self.major >= if self.is_clang { 13 } else { 11 };
        let mut flags = vec![match standard {
            Standard::C17 => "-std=gnu17",
            Standard::C23 => "-std=gnu2x",
            Standard::Cpp14 => "-std=gnu++14",
            Standard::Cpp17 => "-std=gnu++17",
            Standard::NewestCpp if knows_cpp23 => "-std=gnu++2b",
            Standard::NewestCpp => "-std=gnu++2a",
        }];
        // From GCC 15 the library checks every index when it is not optimised.
        flags.extend(["-D_GLIBCXX_NO_ASSERTIONS", "-fno-stack-protector"]);
        if self.is_clang {
            flags.extend(["-Wno-unknown-warning-option", "-Wno-error=parentheses"]);
            flags.extend(["-Wno-c++11-narrowing", "-Wno-register", "-fno-strict-return"]);
            flags.push("-Wno-reserved-user-defined-literal");
            flags.extend(OLD_C.iter().filter(|_| standard.is_c()));
            return flags;
        }
        // A function whose result is never used may leave out `return`.
        flags.extend((self.major >= 13).then_some("-fno-unreachable-traps"));
        flags.extend((self.major >= 14 && standard.is_c()).then_some("-fpermissive"));
        if self.major >= 15 {
            flags.push("-fzero-init-padding-bits=unions");
            flags.extend((!standard.is_c()).then_some("-Wno-template-body"));
        }
        flags
    }

    pub fn flags(&self, standard: Standard) -> Vec<String> {
        let mut flags = Vec::new();
        // `char` is signed on students' own machines, though not on arm64 Linux.
        flags.extend(["-pipe", "-fsigned-char", "-fdiagnostics-color=never", "-fmessage-length=0"]);
        flags.extend([
            "-Wuninitialized",
            "-Wreturn-type",
            "-Wparentheses",
            "-Waddress",
            "-Wformat",
        ]);
        flags.extend(["-Wempty-body", "-Wmisleading-indentation", "-Wunused-value"]);
        flags.extend(match self.is_clang {
            true => ["-fno-caret-diagnostics", "-Wsometimes-uninitialized", "-Qunused-arguments"],
            false => ["-fno-diagnostics-show-caret", "-ftabstop=1", "-fmax-errors=50"],
        });
        flags.extend(self.dialect(standard));
        // A variable that was never set holds the same rubbish in every run, on every machine.
        flags.extend((self.major >= 12).then_some("-ftrivial-auto-var-init=pattern"));
        flags.into_iter().map(String::from).collect()
    }

    pub fn link_flags(&self) -> Vec<String> {
        // Mapping whole libraries costs gold more than reading the little that it needs.
        let gold =
            ["-fuse-ld=gold", "-Wl,--no-map-whole-files"].into_iter().filter(|_| self.has_gold);
        ["-pthread", "-s", "-Wl,--as-needed", "-ldl"]
            .into_iter()
            .chain(gold)
            .map(String::from)
            .collect()
    }

    pub fn job(&self, mut args: Vec<String>, limits: &Limits) -> Job {
        args.extend(["-o", OUTPUT].map(String::from));
        let beside = self.path.parent().unwrap_or(Path::new("/")).display();
        Job {
            program: self.path.clone(),
            args,
            env: vec![
                ("PATH", format!("{beside}:/usr/bin:/bin")),
                // Plain quotes in messages, and one value for __DATE__ and __TIME__.
                ("LC_ALL", "C".to_owned()),
                ("SOURCE_DATE_EPOCH", "1000000000".to_owned()),
            ],
            budget: Budget::for_compiler(limits),
            role: Role::Compiler,
            life: Life::Once,
        }
    }

    /// Compiles a file of labcheck's own.
    pub fn make_tool(
        &self,
        site: &Site,
        name: &str,
        text: &str,
        args: &[impl ToString],
    ) -> Result<Vec<u8>> {
        let sandbox = self.sandbox(site, None)?;
        sandbox.put(name, text)?;
        let args = args.iter().map(ToString::to_string).collect();
        let job = self.job(args, &Limits::default());
        match (crate::cancel::deferred(|| sandbox.complete(&job))?, sandbox.take(OUTPUT)) {
            ((Event::Ended(Exit::Code(0)), _), Some(made)) => Ok(made),
            ((_, printed), _) => {
                bail!("{} cannot build labcheck's {name}: {}", self.version, printed.trim())
            }
        }
    }
}

/// Fails for trouble that is the machine's or the compiler's own.
pub fn own_trouble(printed: &str) -> Result<Option<Limit>> {
    for line in printed.lines() {
        if ["No space left on device", "Disk quota exceeded"]
            .iter()
            .any(|words| line.ends_with(words))
        {
            bail!("the disk is full: {line}");
        } else if line.contains("out of memory allocating")
            || line.starts_with("virtual memory exhausted")
        {
            return Ok(Some(Limit::Memory));
        } else if line.contains("File size limit exceeded") {
            return Ok(Some(Limit::Files));
        } else if line.contains("internal compiler error")
            || line.contains("Killed signal terminated")
        {
            bail!("the compiler itself failed: {line}");
        }
    }
    Ok(None)
}

/// The linker's and the assembler's complaints, without their temporary file names.
pub fn link_errors(printed: &str) -> Vec<Diagnostic> {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        let linker = r"(undefined reference to|multiple definition of) [`'](.+?)'";
        pattern(&format!(r"{linker}|: Error: (.+)"))
    });
    let message = |found: regex::Captures<'_>| match found.get(1).map(|kind| kind.as_str()) {
        None => found[3].to_owned(),
        Some("multiple definition of") => format!("'{}' is defined more than once", &found[2]),
        Some(_) if &found[2] == "main" => "the program has no main function".to_owned(),
        Some(_) => format!("'{}' is used, but never defined", &found[2]),
    };
    let complaints = COMPLAINT.captures_iter(printed).map(message);
    complaints.map(|message| Diagnostic { is_error: true, message, place: None }).collect()
}
