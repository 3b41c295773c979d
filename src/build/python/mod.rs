//! Python. Building is a check of the syntax and the imports.

mod newer;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use itertools::Itertools;

use super::compiled::{Compiled, Product};
use super::diagnostic::{self, Diagnostic};
use super::{Builder, Project, Site, additions, entry, toolchain};
use crate::language::{Language, Source, descendants};
use crate::limits::Limits;
use crate::run::{
    Budget, Event, Exit, Forked, Job, Launch, Life, Limit, Program, Role, Sandbox, steer,
};
use crate::text::file_name;

const CHECKER: &str = include_str!("check.py");
const NEWER_NAMES: &str = include_str!("labcheck_newer.py");

pub struct Python {
    interpreter: PathBuf,
    readable: Vec<PathBuf>,
    version: String,
    minor: u32,
    /// Where it looks for modules, installed packages included.
    search_path: String,
}

impl Python {
    pub fn find() -> Result<Self> {
        Self::at(&toolchain::find(&["python3"], "Python", ["python3", "python3"])?)
    }

    fn at(found: &Path) -> Result<Self> {
        // What is on the PATH may be a version manager's script, or a link in a virtual environment.
        const WHERE: &str = "import sys; print(sys.executable, sys.prefix, sys.version.split()[0], \
            ':'.join(sys.path), sep='\\n'); \
            sys.version_info < (3, 9) and sys.exit('labcheck needs Python 3.9 or later')";
        let answer = toolchain::ask(found, &["-I", "-c", WHERE])?;
        let [interpreter, prefix, version, search_path, ..] =
            answer.lines().collect::<Vec<_>>()[..]
        else {
            bail!("{} does not say where it is installed", found.display());
        };
        let mut readable = toolchain::installation(interpreter.as_ref());
        readable
            .extend(["lib", "lib64", "pyvenv.cfg"].map(|part| PathBuf::from(prefix).join(part)));
        Ok(Self {
            interpreter: interpreter.into(),
            readable,
            version: format!("Python {version}"),
            minor: version.split('.').nth(1).and_then(|minor| minor.parse().ok()).unwrap_or(0),
            search_path: search_path.to_owned(),
        })
    }

    fn launch(&self, script: &str, args: impl IntoIterator<Item = String>) -> Launch {
        // Start-up hooks of installed packages can take longer than all of a student's runs.
        let options = ["-S", "-B", "-X", "utf8", "-W", "ignore", script].map(String::from);
        Launch {
            program: self.interpreter.clone(),
            args: options.into_iter().chain(args).collect(),
            env: vec![("PYTHONHASHSEED", "0".to_owned()), ("PYTHONPATH", self.search_path.clone())],
            can_serve: true,
        }
    }

    /// What `check.py` finds, unless it meets a limit.
    fn check(
        &self,
        site: &Site,
        program: &[Source],
        limits: &Limits,
    ) -> Result<Result<Vec<Diagnostic>, Limit>> {
        let lacking = additions::of(Language::Python).filter(|added| added.release > self.minor);
        let lacking = lacking.map(|added| (added.owner, added.name, added.release));
        let lacking = lacking.map(|(owner, name, release)| format!("{owner} {name} {release}\n"));
        let sandbox = Sandbox::new(site.confinement, &self.readable)?;
        sandbox.install("check.py", CHECKER)?;
        sandbox.install("labcheck_newer.py", NEWER_NAMES)?;
        sandbox.install("lacking.txt", lacking.collect::<String>())?;
        program.iter().try_for_each(|source| sandbox.put(&source.name, &source.text))?;
        let Launch { program: python, args, env, .. } =
            self.launch("../bin/check.py", program.iter().map(|s| s.name.clone()));
        let budget = Budget::for_compiler(limits);
        let job =
            Job { program: python, args, env, budget, role: Role::Compiler, life: Life::Once };
        match sandbox.complete(&job)? {
            (Event::Ended(Exit::Code(0)), printed) => Ok(Ok(diagnostic::parse(&printed, program))),
            (Event::Limit(limit), _) => Ok(Err(limit)),
            (_, printed) => {
                bail!("{} failed, and not over the program: {}", self.version, printed.trim())
            }
        }
    }

    fn verdict(&self, site: &Site, program: &[Source], limits: &Limits) -> Result<Product> {
        let mut checked = self.check(site, program, limits)?;
        // With its newer syntax set aside, this Python can say whether the rest has a slip.
        if checked.as_ref().is_ok_and(|found| found.iter().any(is_slip))
            && let Some((older, newer_syntax)) = newer::set_aside(program, self.minor)
        {
            let slips = |found: Vec<_>| found.into_iter().filter(is_slip);
            let rest = self.check(site, &older, limits)?.map(slips);
            checked = rest.map(|slips| slips.chain([newer_syntax]).collect());
        }
        let found = match checked {
            Ok(found) => found,
            Err(limit) => return Product::too_demanding(limit, limits),
        };
        let needs = found.iter().filter_map(|error| Some((newer::release_needed(error)?, error)));
        let newest = needs.rev().max_by_key(|(release, _)| *release);
        Ok(if let Some(slip) = found.iter().find(|error| is_slip(error)) {
            Product::Failed(slip.show(program))
        } else if let Some((release, error)) = newest {
            Product::too_new(Language::Python, release, &self.version, &error.show(program))
        } else if let Some(not_installed) = found.first() {
            Product::Doubtful(not_installed.show(program))
        } else {
            Product::Program(program[0].name.clone())
        })
    }
}

/// Whether it would be an error on any machine.
fn is_slip(error: &Diagnostic) -> bool {
    !error.message.ends_with("is not installed here") && newer::release_needed(error).is_none()
}

/// Whether one of `found` imports `other`.
fn imports(found: &[&Source], other: &Source) -> bool {
    let path =
        other.name.rsplit_once('.').map_or("", |(path, _)| path).trim_end_matches("/__init__");
    let module = file_name(path);
    found.iter().filter(|source| source.text.contains(module)).any(|source| {
        let Some(tree) = source.tree() else { return false };
        let statements =
            descendants(tree.root_node()).filter(|node| node.kind().starts_with("import_"));
        statements.flat_map(descendants).any(|name| &source.text[name.byte_range()] == module)
    })
}

/// The file that no other imports, and those that it needs.
fn program(sources: &[Source]) -> Result<Vec<&Source>, Product> {
    let is_imported = |source: &&Source| {
        imports(&sources.iter().filter(|other| other != source).collect::<Vec<_>>(), source)
    };
    let is_test = |source: &&Source| file_name(&source.name).starts_with("test_");
    let whole = |main: &Source| entry::reachable(main, sources, imports);
    let leaders =
        sources.iter().filter(|source| !is_imported(source) && !is_test(source)).collect();
    let main =
        entry::choose(leaders, |main| whole(main).iter().map(|source| source.text.len()).sum())?;
    let largest =
        sources.iter().filter(|source| !is_test(source)).max_by_key(|source| source.text.len());
    Ok(whole(main.or(largest).unwrap_or(&sources[0])))
}

impl Builder for Python {
    fn version(&self) -> &str {
        &self.version
    }

    fn release(&self) -> u32 {
        self.minor
    }

    fn others(&self) -> Vec<PathBuf> {
        // pyenv keeps every Python in one folder, and puts only the chosen ones to work on the PATH.
        let shelf = self.interpreter.ancestors().nth(3).filter(|shelf| shelf.ends_with("versions"));
        toolchain::find_all(&toolchain::later_names("python3.", self.minor), shelf)
    }

    fn open_other(&self, tool: &Path) -> Result<Box<dyn Builder>> {
        Ok(Box::new(Self::at(tool)?))
    }

    fn compile(&self, site: &Site, project: &Project<'_>, limits: &Limits) -> Result<Compiled> {
        let sources = project.sources;
        let rooted = project.rooted(|root| entry::reachable(root, sources, imports));
        let program = match if rooted.is_empty() { program(sources) } else { Ok(rooted) } {
            Ok(program) => program,
            Err(product) => return Ok(product.into()),
        };
        let product =
            self.verdict(site, &program.iter().copied().cloned().collect_vec(), limits)?;
        Ok(Compiled {
            unused: entry::names_outside(&program, sources),
            files: program
                .iter()
                .map(|source| (source.name.clone(), source.text.clone().into_bytes()))
                .collect(),
            ..product.into()
        })
    }

    fn load(
        &self,
        site: &Site,
        compiled: &Compiled,
        entry: &str,
        limits: &Limits,
    ) -> Result<Box<dyn Program>> {
        let sandbox = Sandbox::new(site.confinement, &self.readable)?;
        sandbox.install("launch.py", steer::PYTHON_LAUNCHER)?;
        for (name, text) in &compiled.files {
            sandbox.install(&format!("program/{name}"), text)?;
        }
        let launch = self.launch("../bin/launch.py", [format!("../bin/program/{entry}")]);
        let mut program = Forked::new(sandbox, launch, limits);
        let folders = compiled
            .files
            .keys()
            .map(|name| name.rsplit_once('/').map_or("", |(folder, _)| folder));
        program.source_folders =
            folders.chain([""]).unique().map(|folder| format!("program/{folder}")).collect();
        Ok(Box::new(program))
    }
}
