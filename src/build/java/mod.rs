//! Java.

pub(super) mod compact;
mod jdk;
mod newer;
mod project;
mod server;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::compiled::{Compiled, Files, Product};
use super::diagnostic::{self, Diagnostic};
use super::{Builder, Project, Site, entry};
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::steer::{self, classfile::ClassFile};
use crate::run::{Jvm, Program};
use jdk::Jdk;
use newer::Refusal;
use server::{Answer, Server};

const STATIC: u16 = 0x0008;

pub struct Java {
    jdk: Jdk,
    idle: Mutex<Vec<Server>>,
}

impl Java {
    pub fn find() -> Result<Self> {
        Jdk::find().map(Self::with)
    }

    fn with(jdk: Jdk) -> Self {
        Self { jdk, idle: Mutex::default() }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Server>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask(
        &self,
        site: &Site,
        sources: &[Source],
        options: &[String],
        limits: &Limits,
    ) -> Result<Answer> {
        let waiting = self.idle().pop();
        // One that has stood idle may have been ended meanwhile.
        let (server, answer) = match waiting.map(|server| server.compile(sources, options, limits))
        {
            Some(Ok(answered)) => answered,
            _ => Server::start(site, &self.jdk, limits)?.compile(sources, options, limits)?,
        };
        self.idle().extend(server);
        Ok(answer)
    }

    /// `release` is that of the language, which the assignment may hold below the JDK's.
    fn link(
        &self,
        classes: Files,
        main_file: Option<&Source>,
        release: u32,
    ) -> Result<(Product, Files)> {
        let mut files = Files::new();
        let mut mains = Vec::new();
        let mut has_dialogs = false;
        for (name, bytes) in classes {
            let class = ClassFile::parse(&bytes)
                .with_context(|| format!("cannot read the class {name}"))?;
            for (access, descriptor) in
                class.mains().filter(|main| ["([Ljava/lang/String;)V", "()V"].contains(&main.1))
            {
                let is_classic = access & STATIC != 0 && descriptor != "()V";
                let is_elsewhere = main_file.is_some_and(|file| !project::declares(file, &name));
                mains.push((!is_classic, is_elsewhere, name.clone()));
            }
            has_dialogs |= (0..class.pool.len())
                .filter_map(|at| class.member(at))
                .any(|m| m.0.starts_with("javax/swing/"));
            let steered = steer::redirect(class)
                .with_context(|| format!("the class {name} is too large to steer"))?;
            files.insert(name, steered);
        }
        let product = match mains.into_iter().min() {
            None => Product::Failed(
                "error: no class has `public static void main(String[] args)`".to_owned(),
            ),
            Some((true, ..)) if release < compact::SINCE => Product::Doubtful(format!(
                "Its main is not `public static void main(String[] args)`, which only Java {} and \
                 later allow; this is Java {release}.",
                compact::SINCE
            )),
            Some(_) if has_dialogs => Product::Doubtful(
                "It opens windows (Swing), and labcheck can only type at a console.".to_owned(),
            ),
            Some((.., name)) => Product::Program(name),
        };
        Ok((product, files))
    }

    fn refusal(&self, errors: &[Diagnostic], program: &[Source], standard: Option<u32>) -> Product {
        let lacking = |what, error: &Diagnostic| {
            let shown = error.show(program);
            Product::Doubtful(format!("It needs {what}, which is not here.\n{shown}"))
        };
        match newer::explain(errors, program, self.jdk.release, standard) {
            Refusal::Slip(error) if error.message.contains("package javafx") => {
                lacking("JavaFX", &error)
            }
            Refusal::Preview(error) => lacking("a preview of a later Java", &error),
            Refusal::Slip(slip) => Product::Failed(
                slip.show(program) + &import_hint(&slip.message).unwrap_or_default(),
            ),
            Refusal::Needs(release, error) => {
                Product::too_new(Language::Java, release, &self.jdk.version, &error.show(program))
            }
        }
    }
}

fn import_hint(message: &str) -> Option<String> {
    const PACKAGES: &[(&str, &str)] = &[
        ("java.util", "Scanner Random ArrayList List Arrays Collections HashMap Map Locale"),
        ("java.util.concurrent", "ThreadLocalRandom TimeUnit"),
        ("java.text", "DecimalFormat NumberFormat"),
        ("java.io", "BufferedReader InputStreamReader IOException File PrintWriter"),
    ];
    let name = message.split_once("; symbol: ")?.1.split([' ', ';']).nth(1)?;
    let (package, _) = PACKAGES.iter().find(|(_, names)| names.split(' ').any(|n| n == name))?;
    Some(format!("\nAdd `import {package}.{name};` at the top of the file."))
}

impl Builder for Java {
    fn version(&self) -> &str {
        &self.jdk.version
    }

    fn release(&self) -> u32 {
        self.jdk.release
    }

    fn others(&self) -> Vec<PathBuf> {
        self.jdk.others()
    }

    fn open_other(&self, tool: &Path) -> Result<Box<dyn Builder>> {
        Ok(Box::new(Self::with(Jdk::at(tool)?)))
    }

    fn compile(&self, site: &Site, project: &Project<'_>, limits: &Limits) -> Result<Compiled> {
        let sources = project.sources;
        let mut options: Vec<_> = project.options.java_flags().cloned().collect();
        if options.is_empty() {
            options.push(
                if project.judges_warnings {
                    "-Xlint:all,-serial"
                } else {
                    "-Xlint:divzero,empty,fallthrough"
                }
                .to_owned(),
            );
        }
        let standard = project.options.java_release();
        if let Some(release) = standard {
            ensure!(
                release <= self.jdk.release,
                "this assignment is for Java {release}, and this machine has {}",
                self.jdk.version
            );
            options.extend(["-source".to_owned(), release.to_string()]);
        }
        let (main_file, program) = match project::program(project) {
            Ok(found) => found,
            Err(product) => return Ok(product.into()),
        };
        let unused = entry::names_outside(&program, sources);
        let program: Vec<Source> = program.into_iter().cloned().collect();
        let mut warnings = Vec::new();
        let release = standard.unwrap_or(self.jdk.release);
        let classes = program.iter().map(|source| compact::in_a_class(source, release));
        let (product, files) =
            match self.ask(site, &classes.collect::<Vec<_>>(), &options, limits)? {
                Answer::Built(classes, printed) => {
                    warnings =
                        diagnostic::warnings(&diagnostic::parse(&printed, &program), &program);
                    self.link(classes, main_file, release)?
                }
                Answer::Refused(printed) => {
                    let mut errors = diagnostic::parse(&printed, &program);
                    errors.retain(|found| {
                        found.is_error && !found.message.starts_with("error while writing")
                    });
                    ensure!(
                        !errors.is_empty(),
                        "javac failed, and not over the program: {printed}"
                    );
                    (self.refusal(&errors, &program, standard), Files::new())
                }
                Answer::Stopped(limit) => (Product::too_demanding(limit, limits)?, Files::new()),
            };
        let notes = program.iter().flat_map(project::forgiven).collect();
        Ok(Compiled { product, unused, notes, warnings, files })
    }

    fn load(
        &self,
        site: &Site,
        compiled: &Compiled,
        entry: &str,
        limits: &Limits,
    ) -> Result<Box<dyn Program>> {
        let (sandbox, java) = (self.jdk.sandbox(site)?, self.jdk.tool("java"));
        Ok(Box::new(Jvm::new(sandbox, &java, &compiled.files, entry, limits)?))
    }
}
