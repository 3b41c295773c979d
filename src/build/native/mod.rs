//! C and C++.

mod compiler;
mod headers;
mod precompiled;
mod refusal;
mod repair;
pub(super) mod syntax;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::compiled::{Compiled, Files, Product};
use super::diagnostic::{self, Diagnostic};
use super::{Builder, Once, Project, Site, entry};
use crate::cache;
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{Event, Exit, Forked, Launch, Program, steer};
use compiler::Compiler;
use precompiled::Precompiled;
use repair::Recipe;

use crate::text::file_name;

/// More than any chain of repairs needs.
const MOST_ATTEMPTS: usize = 12;
const SMALL_RAND: &str = "small-rand";

pub struct Native {
    compiler: Compiler,
    precompiled: Precompiled,
    shim: Once<Vec<u8>>,
    /// `None` where this toolchain cannot compile it.
    engines: Once<Option<Vec<u8>>>,
}

enum Attempt {
    Built(Vec<u8>, Vec<Diagnostic>),
    /// Never without an error.
    Refused(Vec<Diagnostic>),
    GaveUp(Product),
}

impl Native {
    pub fn find() -> Result<Self> {
        Compiler::find().map(Self::with)
    }

    fn with(compiler: Compiler) -> Self {
        Self {
            compiler,
            precompiled: Precompiled::default(),
            shim: Once::default(),
            engines: Once::default(),
        }
    }

    /// Compiles a part of the steering code, unless the cache has it.
    fn tool(&self, site: &Site, name: &str, text: &str, flags: &str) -> Result<Vec<u8>> {
        let key = cache::key("tool", &[&self.compiler.version, text, flags]);
        if let Some(made) = site.cache.get(&key) {
            return Ok(made);
        }
        let made = self.compiler.make_tool(site, name, text, &Vec::from_iter(flags.split(' ')))?;
        site.cache.put(&key, made.clone());
        Ok(made)
    }

    fn shim(&self, site: &Site) -> Result<Arc<Vec<u8>>> {
        let flags = "-x c shim.c -w -U_FORTIFY_SOURCE -shared -fPIC -Wl,--as-needed -ldl";
        self.shim.get(|| self.tool(site, "shim.c", steer::SHIM, flags))
    }

    fn engines(&self, site: &Site) -> Result<Arc<Option<Vec<u8>>>> {
        let flags =
            "-c engines.cpp -std=gnu++17 -w -fPIC -Og -ffp-contract=off -fno-strict-aliasing";
        self.engines.get(|| Ok(self.tool(site, "engines.cpp", steer::ENGINES, flags).ok()))
    }

    pub fn load_executable(
        &self,
        site: &Site,
        program: &[u8],
        limits: &Limits,
    ) -> Result<Box<dyn Program>> {
        // It may be linked statically, and then has no shim.
        self.start(site, program, Vec::new(), false, limits)
    }

    fn start(
        &self,
        site: &Site,
        program: &[u8],
        mut env: Vec<(&'static str, String)>,
        can_serve: bool,
        limits: &Limits,
    ) -> Result<Box<dyn Program>> {
        let sandbox = self.compiler.sandbox(site, None)?;
        sandbox.install("program", program)?;
        sandbox.install("shim.so", &*self.shim(site)?)?;
        env.push(("LD_PRELOAD", "../bin/shim.so".to_owned()));
        let launch = Launch { program: "../bin/program".into(), args: Vec::new(), env, can_serve };
        Ok(Box::new(Forked::new(sandbox, launch, limits)))
    }

    fn attempt(
        &self,
        site: &Site,
        recipe: &Recipe,
        quickly: bool,
        limits: &Limits,
    ) -> Result<Attempt> {
        let header =
            quickly.then(|| self.precompiled.for_recipe(site, &self.compiler, recipe)).flatten();
        let sandbox = self.compiler.sandbox(site, header.as_deref())?;
        recipe.lay_out(&sandbox)?;
        let mut args = self.compiler.flags(recipe.standard);
        if let Some(header) = header {
            args.extend([
                "-include".to_owned(),
                header.with_extension("").to_string_lossy().into_owned(),
            ]);
        }
        args.extend(recipe.optimised.then(|| "-Og".to_owned()));
        if recipe.judges_warnings {
            args.retain(|flag| !flag.starts_with("-W") || flag.starts_with("-Wno-"));
        }
        args.extend(recipe.args());
        if recipe.steers_engines
            && let Some(engines) = &*self.engines(site)?
        {
            sandbox.install("labcheck-engines.o", engines)?;
            args.extend(["-x", "none", "../bin/labcheck-engines.o"].map(String::from));
        }
        args.extend(self.compiler.link_flags());
        let (event, printed) = sandbox.complete(&self.compiler.job(args, limits))?;
        let mut found = diagnostic::parse(&printed, &recipe.sources);
        if self.compiler.is_clang {
            found.iter_mut().for_each(|found| found.count_column_in_characters(&recipe.sources));
        }
        match (event, sandbox.take(compiler::OUTPUT)) {
            (Event::Ended(Exit::Code(0)), Some(program)) => {
                return Ok(Attempt::Built(program, found));
            }
            (Event::Limit(limit), _) => {
                return Ok(Attempt::GaveUp(Product::too_demanding(limit, limits)?));
            }
            _ => {}
        }
        if let Some(limit) = compiler::own_trouble(&printed)? {
            return Ok(Attempt::GaveUp(Product::too_demanding(limit, limits)?));
        }
        found.extend(compiler::link_errors(&printed));
        found.retain(|diagnostic| diagnostic.is_error);
        if found.is_empty() {
            bail!("{} failed, and not over the program: {}", self.compiler.version, printed.trim());
        }
        Ok(Attempt::Refused(found))
    }

    fn make(
        &self,
        site: &Site,
        project: &Project<'_>,
        optimised: bool,
        limits: &Limits,
    ) -> Result<Compiled> {
        let sources = project.sources;
        let rooted = project.roots.first().map(|root| Ok((vec![root.clone()], Vec::new())));
        let (units, unused) = match rooted.unwrap_or_else(|| plan(sources)) {
            Ok(plan) => plan,
            Err(product) => return Ok(product.into()),
        };
        let is_c = |name: &String| Language::of(name) == Some(Language::C);
        let mut recipe = Recipe::new(sources, units.iter().all(is_c), units, unused);
        recipe.optimised = optimised;
        recipe.course = project.options.clone();
        recipe.judges_warnings = project.judges_warnings;
        recipe.is_harnessed = !project.roots.is_empty();
        recipe.steers_engines &= !optimised
            && !recipe.course.flags.iter().any(|flag| flag.starts_with("-O") && flag != "-O0");
        let (product, files, warnings) = match self.in_any_standard(site, &mut recipe, limits)? {
            Attempt::Built(program, found) => {
                let entry = if recipe.small_rand { SMALL_RAND } else { "" };
                let files = Files::from([("program".to_owned(), program)]);
                (Product::Program(entry.to_owned()), files, diagnostic::warnings(&found, sources))
            }
            Attempt::Refused(errors) => (
                refusal::explain(&errors[0], &recipe, sources, &self.compiler)?,
                Files::new(),
                Vec::new(),
            ),
            Attempt::GaveUp(product) => (product, Files::new(), Vec::new()),
        };
        Ok(Compiled { product, unused: recipe.unused, notes: recipe.notes, warnings, files })
    }

    /// Compiles it as the usual standard, and then under each other reading.
    fn in_any_standard(
        &self,
        site: &Site,
        recipe: &mut Recipe,
        limits: &Limits,
    ) -> Result<Attempt> {
        let mut errors = match self.with_repairs(site, recipe, limits)? {
            Attempt::Refused(errors) => errors,
            settled => return Ok(settled),
        };
        for mut other in recipe.alternatives(&errors) {
            let is_another_cpp = other.standard != recipe.standard && !recipe.standard.is_c();
            match self.with_repairs(site, &mut other, limits)? {
                built @ Attempt::Built(..) => {
                    *recipe = other;
                    return Ok(built);
                }
                // The standard under which it gets furthest is the one that it was written in.
                Attempt::Refused(later) if is_another_cpp && is_further(&later[0], &errors[0]) => {
                    errors = later;
                }
                _ => {}
            }
        }
        Ok(Attempt::Refused(errors))
    }

    /// Compiles it as it is, then with each repair that its errors call for.
    fn with_repairs(&self, site: &Site, recipe: &mut Recipe, limits: &Limits) -> Result<Attempt> {
        let mut quickly = Precompiled::suits(&self.compiler, recipe);
        for _ in 0..MOST_ATTEMPTS {
            match self.attempt(site, recipe, quickly, limits) {
                Ok(Attempt::Refused(errors)) if recipe.repair(&errors) => {}
                // Only the plain compiler has the last word on a failure.
                Ok(Attempt::Refused(_)) | Err(_) if quickly => quickly = false,
                // The linker may be refusing labcheck's object, and not the program.
                Ok(Attempt::Refused(errors))
                    if recipe.steers_engines && errors.iter().all(|e| e.place.is_none()) =>
                {
                    recipe.steers_engines = false;
                }
                Err(_) if recipe.steers_engines => recipe.steers_engines = false,
                settled => return settled,
            }
        }
        self.attempt(site, recipe, false, limits)
    }
}

/// An error of the linker's has no place, and comes after all others.
fn is_further(error: &Diagnostic, than: &Diagnostic) -> bool {
    match (error.place, than.place) {
        (Some(new), Some(old)) => {
            new.source != old.source || (new.line, new.column) > (old.line, old.column)
        }
        (new, old) => new.is_none() && old.is_some(),
    }
}

/// The files to compile, the one with `main` first, and the files of other programs.
fn plan(sources: &[Source]) -> Result<(Vec<String>, Vec<String>), Product> {
    let is_included = |source: &Source| {
        let file = file_name(&source.name);
        sources
            .iter()
            .flat_map(syntax::includes)
            .any(|name| file_name(name).eq_ignore_ascii_case(file))
    };
    let mut units: Vec<&Source> =
        sources.iter().filter(|s| !syntax::is_header(s) && !is_included(s)).collect();
    if units.is_empty() {
        units.extend(sources.iter().filter(|source| !is_included(source)).chain(sources).take(1));
    }
    if let [only] = units[..] {
        return Ok((vec![only.name.clone()], Vec::new()));
    }
    let (mains, others): (Vec<_>, Vec<_>) =
        units.into_iter().partition(|source| syntax::has_main(source));
    // A short main that drives the project's other files is no template.
    let size = |source: &Source| {
        let includes =
            |other: &&Source| syntax::includes(source).any(|name| other.name.ends_with(name));
        source.text.len()
            + sources.iter().filter(includes).map(|other| 4 * other.text.len()).sum::<usize>()
    };
    let main = entry::choose(mains.clone(), size)?;
    let unused =
        mains.iter().filter(|source| Some(**source) != main).map(|source| source.name.clone());
    Ok((
        main.into_iter().chain(others).map(|source| source.name.clone()).collect(),
        unused.collect(),
    ))
}

impl Builder for Native {
    fn version(&self) -> &str {
        &self.compiler.version
    }

    fn release(&self) -> u32 {
        self.compiler.major
    }

    fn others(&self) -> Vec<PathBuf> {
        self.compiler.others()
    }

    fn open_other(&self, tool: &Path) -> Result<Box<dyn Builder>> {
        Ok(Box::new(Self::with(Compiler::at(tool.to_owned())?)))
    }

    fn compile(&self, site: &Site, project: &Project<'_>, limits: &Limits) -> Result<Compiled> {
        self.make(site, project, false, limits)
    }

    /// GCC sees that a variable may never be set only when it optimises, which would change what
    /// a faulty program does.
    fn examine(
        &self,
        site: &Site,
        sources: &[Source],
        limits: &Limits,
    ) -> Result<Option<Vec<String>>> {
        Ok(Some(self.make(site, &Project::plain(sources), true, limits)?.warnings))
    }

    fn load(
        &self,
        site: &Site,
        compiled: &Compiled,
        entry: &str,
        limits: &Limits,
    ) -> Result<Box<dyn Program>> {
        // The server looks up every library function once, and its children none.
        let mut env = vec![("LD_BIND_NOW", "1".to_owned())];
        env.extend((entry == SMALL_RAND).then(|| ("LABCHECK_SMALL_RAND", "1".to_owned())));
        self.start(site, &compiled.files["program"], env, true, limits)
    }
}
