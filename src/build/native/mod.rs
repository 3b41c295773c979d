//! C and C++.

mod compiler;
mod headers;
mod precompiled;
mod repair;
mod syntax;

use anyhow::{Result, bail};

use super::compiled::{Compiled, Files, Product};
use super::diagnostic::{self, Diagnostic};
use super::{Builder, Once, Site, entry};
use crate::cache;
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{Event, Exit, Launch, Single, Subject, steer};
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
}

enum Attempt {
    Built(Vec<u8>, Vec<Diagnostic>),
    /// Never without an error.
    Refused(Vec<Diagnostic>),
    GaveUp(Product),
}

impl Native {
    pub fn find() -> Result<Self> {
        Ok(Self {
            compiler: Compiler::find()?,
            precompiled: Precompiled::default(),
            shim: Once::default(),
        })
    }

    fn build_shim(&self, site: &Site) -> Result<Vec<u8>> {
        let key = cache::key("shim", &[&self.compiler.version, steer::SHIM]);
        if let Some(shim) = site.cache.get(&key) {
            return Ok(shim);
        }
        let args = [
            "-x",
            "c",
            "shim.c",
            "-w",
            "-U_FORTIFY_SOURCE",
            "-shared",
            "-fPIC",
            "-Wl,--as-needed",
            "-ldl",
        ];
        let shim = self.compiler.make_tool(site, "shim.c", steer::SHIM, &args)?;
        site.cache.put(&key, shim.clone());
        Ok(shim)
    }

    pub fn load_executable(
        &self,
        site: &Site,
        program: &[u8],
        limits: &Limits,
    ) -> Result<Box<dyn Subject>> {
        self.start(site, program, false, limits)
    }

    fn start(
        &self,
        site: &Site,
        program: &[u8],
        small_rand: bool,
        limits: &Limits,
    ) -> Result<Box<dyn Subject>> {
        let room = self.compiler.room(site, None)?;
        room.install("program", program)?;
        room.install("shim.so", &*self.shim.get(|| self.build_shim(site))?)?;
        let mut env = vec![("LD_PRELOAD", "../bin/shim.so".to_owned())];
        env.extend(small_rand.then(|| ("LABCHECK_SMALL_RAND", "1".to_owned())));
        let launch = Launch { program: "../bin/program".into(), args: Vec::new(), env };
        Ok(Box::new(Single::new(room, launch, limits)))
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
        let room = self.compiler.room(site, header.as_deref())?;
        recipe.lay_out(&room)?;
        let mut args = self.compiler.flags(recipe.standard);
        if let Some(header) = header {
            args.extend([
                "-include".to_owned(),
                header.with_extension("").to_string_lossy().into_owned(),
            ]);
        }
        args.extend(recipe.optimised.then(|| "-Og".to_owned()));
        args.extend(recipe.args());
        args.extend(self.compiler.link_flags());
        let (event, printed) = room.complete(&self.compiler.job(args, limits))?;
        let mut found = diagnostic::parse(&printed, &recipe.sources);
        match (event, room.take(compiler::OUTPUT)) {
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
        sources: &[Source],
        optimised: bool,
        limits: &Limits,
    ) -> Result<Compiled> {
        let (units, unused) = match plan(sources) {
            Ok(plan) => plan,
            Err(product) => return Ok(product.into()),
        };
        let is_c = |name: &String| Language::of(name) == Some(Language::C);
        let mut recipe = Recipe::new(sources, units.iter().all(is_c), units, unused);
        recipe.optimised = optimised;
        let (product, files, warnings) = match self.persist(site, &mut recipe, limits)? {
            Attempt::Built(program, found) => {
                let entry = if recipe.small_rand { SMALL_RAND } else { "" };
                let files = Files::from([("program".to_owned(), program)]);
                (Product::Program(entry.to_owned()), files, diagnostic::warnings(&found, sources))
            }
            Attempt::Refused(errors) => {
                (recipe.refusal(&errors, sources)?, Files::new(), Vec::new())
            }
            Attempt::GaveUp(product) => (product, Files::new(), Vec::new()),
        };
        Ok(Compiled { product, unused: recipe.unused, notes: recipe.notes, warnings, files })
    }

    /// Compiles it as it is, then with each repair that its errors call for.
    fn persist(&self, site: &Site, recipe: &mut Recipe, limits: &Limits) -> Result<Attempt> {
        let mut quickly = !recipe.optimised;
        for _ in 0..MOST_ATTEMPTS {
            match self.attempt(site, recipe, quickly, limits) {
                Ok(Attempt::Refused(errors)) if recipe.repair(&errors) => {}
                // Only the plain compiler has the last word on a failure.
                Ok(Attempt::Refused(_)) | Err(_) if quickly => quickly = false,
                Ok(Attempt::Refused(errors)) => {
                    for other in recipe.alternatives(&errors) {
                        if let built @ Attempt::Built(..) =
                            self.attempt(site, &other, false, limits)?
                        {
                            *recipe = other;
                            return Ok(built);
                        }
                    }
                    return Ok(Attempt::Refused(errors));
                }
                settled => return settled,
            }
        }
        self.attempt(site, recipe, false, limits)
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

    fn compile(&self, site: &Site, sources: &[Source], limits: &Limits) -> Result<Compiled> {
        self.make(site, sources, false, limits)
    }

    /// GCC sees that a variable may never be set only when it optimises, which would change what
    /// a faulty program does.
    fn examine(
        &self,
        site: &Site,
        sources: &[Source],
        limits: &Limits,
    ) -> Result<Option<Vec<String>>> {
        Ok(Some(self.make(site, sources, true, limits)?.warnings))
    }

    fn load(
        &self,
        site: &Site,
        compiled: &Compiled,
        entry: &str,
        limits: &Limits,
    ) -> Result<Box<dyn Subject>> {
        self.start(site, &compiled.files["program"], entry == SMALL_RAND, limits)
    }
}
