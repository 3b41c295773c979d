//! Turns a submission into a program.

mod additions;
mod compiled;
mod diagnostic;
mod entry;
mod harness;
mod installed;
mod java;
mod lab;
mod native;
mod outline;
mod python;
mod spaces;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::assignment::BuildOptions;
use crate::cache::{self, BUILD_STAMP, Cache};
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{self, Builtin, Confinement, Program};
use crate::submission::Submission;
use compiled::{Compiled, Product};
pub use entry::SEVERAL_PROGRAMS;
pub use harness::functions_called;
use installed::Installed;
pub use installed::{Newest, newest_toolchain};

pub enum Outcome {
    /// Drop it on the thread that ran it.
    Built(Box<dyn Program>),
    /// The student's error, shown once, at their own file and line.
    Failed(String),
    /// It needs another platform or a newer compiler, so it may well be right.
    Doubtful(String),
}

pub struct Build {
    pub outcome: Outcome,
    /// The files that make up the program; empty for an executable.
    pub sources: Vec<Source>,
    /// What was forgiven, in the student's terms.
    pub notes: Vec<String>,
    /// The compiler's, from the build itself.
    pub warnings: Vec<String>,
    /// The compiler and its version.
    pub toolchain: String,
}

impl Build {
    fn without_source(program: Box<dyn Program>, toolchain: &str) -> Self {
        Self {
            outcome: Outcome::Built(program),
            sources: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            toolchain: toolchain.to_owned(),
        }
    }
}

/// What a builder is given.
#[derive(Serialize)]
struct Project<'a> {
    sources: &'a [Source],
    /// The files that must be part of the program, which starts in the first. If there are none, the
    /// builder finds the program.
    roots: &'a [String],
    options: &'a BuildOptions,
    /// Only the course's own warnings are wanted then.
    judges_warnings: bool,
}

impl<'a> Project<'a> {
    fn plain(sources: &'a [Source]) -> Self {
        static USUAL: BuildOptions = BuildOptions { standard: None, flags: Vec::new() };
        Self { sources, roots: &[], options: &USUAL, judges_warnings: false }
    }

    /// The roots, and all that `whole` finds from each.
    fn rooted(&self, whole: impl Fn(&Source) -> Vec<&'a Source>) -> Vec<&'a Source> {
        let roots = self
            .roots
            .iter()
            .filter_map(|root| self.sources.iter().find(|source| source.name == *root));
        roots.flat_map(whole).unique_by(|source| &source.name).collect()
    }
}

fn left_out(unused: &[Source]) -> Option<String> {
    let names = unused.iter().map(|source| &source.name).join(", ");
    (!unused.is_empty()).then(|| format!("Not part of the program, and left out: {names}."))
}

/// How one language is built and run.
trait Builder: Send + Sync {
    fn version(&self) -> &str;
    /// Orders the toolchains of one kind.
    fn release(&self) -> u32;
    /// The tools of its kind on this machine that may be newer.
    fn others(&self) -> Vec<PathBuf>;
    fn open_other(&self, tool: &Path) -> Result<Box<dyn Builder>>;
    fn compile(&self, site: &Site, project: &Project<'_>, limits: &Limits) -> Result<Compiled>;
    /// Compiles for the warnings alone, if this compiler can look more closely than a build does.
    fn examine(&self, _: &Site, _: &[Source], _: &Limits) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
    /// `entry` is what `compile` named in `Product::Program`.
    fn load(
        &self,
        site: &Site,
        compiled: &Compiled,
        entry: &str,
        limits: &Limits,
    ) -> Result<Box<dyn Program>>;
}

/// What every builder works with.
struct Site {
    confinement: Confinement,
    cache: Cache,
}

/// A value that is made on first use; a failure is tried again.
struct Once<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Once<T> {
    fn get(&self, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match &*slot {
            Some(value) => value.clone(),
            None => slot.insert(Arc::new(make()?)).clone(),
        })
    }
}

/// The compilers, the cache and the sandbox. One serves every thread.
pub struct Toolchains {
    site: Site,
    keeps_work: bool,
    uses_newer: bool,
    native: Once<Installed>,
    java: Once<Installed>,
    python: Once<Installed>,
}

impl Toolchains {
    /// Fails where programs cannot be run at all.
    pub fn open() -> Result<Self> {
        Ok(Self {
            site: Site { confinement: run::probe()?, cache: Cache::open() },
            keeps_work: true,
            uses_newer: installed::may_use_newer(),
            native: Once::default(),
            java: Once::default(),
            python: Once::default(),
        })
    }

    /// One that caches its own tools, and nothing made from a submission.
    pub fn keeping_nothing() -> Result<Self> {
        Ok(Self { keeps_work: false, ..Self::open()? })
    }

    pub fn confinement(&self) -> Confinement {
        self.site.confinement
    }

    /// Where what is made from a submission may be kept.
    pub fn cache(&self) -> Option<&Cache> {
        self.keeps_work.then_some(&self.site.cache)
    }

    fn installed(&self, language: Language) -> Result<Arc<Installed>> {
        let slot = match language {
            Language::C | Language::Cpp => &self.native,
            Language::Java => &self.java,
            Language::Python => &self.python,
        };
        slot.get(|| Installed::find(language, self.uses_newer))
    }

    /// The version of the compiler for `language`, then a line for each other that may be used.
    /// An error says how to install one.
    pub fn version(&self, language: Language) -> Result<String> {
        Ok(self.installed(language)?.fingerprint())
    }

    /// Builds a program by itself, from the sources that are in one of `languages` (any, if empty).
    pub fn build(
        &self,
        submission: &Submission,
        languages: &[Language],
        limits: &Limits,
    ) -> Result<Build> {
        let mut sources = submission.sources_in(languages);
        if sources.is_empty() {
            let Some(executable) = &submission.executable else {
                anyhow::bail!(submission.why_unusable(languages).unwrap_or_default());
            };
            let program =
                native::Native::find()?.load_executable(&self.site, executable, limits)?;
            return Ok(Build::without_source(program, "none: an executable was given"));
        }
        let respaced = spaces::make_plain(&mut sources);
        let mut build = self.make(&Project::plain(&sources), limits)?;
        let unused =
            sources.into_iter().filter(|source| !build.sources.contains(source)).collect_vec();
        build.notes.splice(..0, submission.notes.iter().cloned().chain(respaced));
        build.notes.extend(left_out(&unused));
        Ok(build)
    }

    fn compile(
        &self,
        builder: &dyn Builder,
        project: &Project<'_>,
        limits: &Limits,
    ) -> Result<Compiled> {
        let key = self.key("build", builder, project, limits)?;
        if let Some(kept) = self.cache().and_then(|cache| Compiled::from_bytes(&cache.get(&key)?)) {
            return Ok(kept);
        }
        let compiled = builder.compile(&self.site, project, limits)?;
        if let Some(cache) = self.cache() {
            cache.put(&key, compiled.to_bytes()?);
        }
        Ok(compiled)
    }

    /// What the usual toolchain does not build goes to a newer one, if there is one that works.
    fn compile_with_either<'a>(
        &self,
        installed: &'a Installed,
        project: &Project<'_>,
        limits: &Limits,
    ) -> Result<(&'a dyn Builder, Compiled)> {
        let usual = &*installed.usual;
        let first = self.compile(usual, project, limits);
        let first_product = first.as_ref().ok().map(|compiled| &compiled.product);
        if !matches!(first_product, Some(Product::Program(_)))
            && let Some(newer) = installed.newer()
            && let Ok(mut second) = self.compile(newer, project, limits)
        {
            match (first_product, &second.product) {
                (Some(Product::Failed(_)), Product::Failed(_)) => {}
                (_, Product::Program(_)) => {
                    let (old, new) = (usual.version(), newer.version());
                    second.notes.push(format!("{old} could not build it, so {new} was used."));
                    return Ok((newer, second));
                }
                _ => return Ok((newer, second)),
            }
        }
        Ok((usual, first?))
    }

    fn make(&self, project: &Project<'_>, limits: &Limits) -> Result<Build> {
        let installed = self.installed(project.sources[0].language)?;
        let (builder, compiled) = self.compile_with_either(&installed, project, limits)?;
        let outcome = match &compiled.product {
            Product::Program(entry) => {
                Outcome::Built(builder.load(&self.site, &compiled, entry, limits)?)
            }
            Product::Failed(why) => Outcome::Failed(why.clone()),
            Product::Doubtful(why) => Outcome::Doubtful(why.clone()),
        };
        let sources = project
            .sources
            .iter()
            .filter(|source| !compiled.unused.contains(&source.name))
            .cloned()
            .collect();
        let toolchain = builder.version().to_owned();
        Ok(Build {
            outcome,
            sources,
            notes: compiled.notes,
            warnings: compiled.warnings,
            toolchain,
        })
    }

    /// Warnings that could explain a wrong result, where another, slower compile finds more of them.
    pub fn closer_warnings(
        &self,
        sources: &[Source],
        limits: &Limits,
    ) -> Result<Option<Vec<String>>> {
        let Some(first) = sources.first() else { return Ok(None) };
        let builder = &*self.installed(first.language)?.usual;
        let mut sources = sources.to_vec();
        spaces::make_plain(&mut sources);
        let key = self.key("warnings", builder, &Project::plain(&sources), limits)?;
        self.remembered(&key, || builder.examine(&self.site, &sources, limits))
    }

    /// What `make` gave for this key before, or else what it gives now.
    pub fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(cache) = self.cache() else { return make() };
        if let Some(known) = cache.get(key).and_then(|kept| serde_json::from_slice(&kept).ok()) {
            return Ok(known);
        }
        let made = make()?;
        cache.put(key, serde_json::to_vec(&made)?);
        Ok(made)
    }

    fn key(
        &self,
        kind: &str,
        builder: &dyn Builder,
        project: &Project<'_>,
        limits: &Limits,
    ) -> Result<String> {
        let made_from =
            serde_json::to_string(&(project, limits.compile_seconds, self.confinement()))?;
        Ok(cache::key(kind, &[&BUILD_STAMP, builder.version(), &made_from]))
    }

    /// A built-in reference, run and steered like any submission.
    pub fn builtin(&self, id: &str, limits: &Limits) -> Result<Build> {
        Ok(Build::without_source(Box::new(Builtin::new(id, limits)?), "the built-in reference"))
    }
}
