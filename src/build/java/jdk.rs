//! The JDK on this machine, and labcheck's own classes compiled by it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::build::compiled::{Compiled, Files, Product};
use crate::build::{Once, Site, toolchain};
use crate::cache;
use crate::limits::Limits;
use crate::run::{Budget, Event, Exit, Job, Life, Role, Sandbox, steer};

const OLDEST: u32 = 11;
const COMPILER: (&str, &str) = ("Compiler.java", include_str!("Compiler.java"));

pub struct Jdk {
    home: PathBuf,
    readable: Vec<PathBuf>,
    pub version: String,
    pub release: u32,
    runtime: Once<Files>,
}

impl Jdk {
    pub fn find() -> Result<Self> {
        let packages = ["default-jdk-headless", "java-latest-openjdk-devel"];
        Self::at(&toolchain::find(&["javac"], "Java compiler", packages)?)
    }

    /// The compilers of the other JDKs on the `PATH`, and where distributions keep them.
    pub fn others(&self) -> Vec<PathBuf> {
        let mut all = toolchain::find_all(&["javac".to_owned()], Some(Path::new("/usr/lib/jvm")));
        all.retain(|javac| javac.canonicalize().is_ok_and(|real| !real.starts_with(&self.home)));
        all
    }

    pub fn at(javac: &Path) -> Result<Self> {
        let home = home_of(javac)?;
        let number = version_of(&home)?;
        let release = number
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|n| n.parse().ok())
            .unwrap_or(0);
        ensure!(
            release >= OLDEST,
            "the JDK in {} is version {number}, and labcheck needs {OLDEST} or later",
            home.display()
        );
        // Distributions keep a JDK's settings in /etc, behind links.
        let parts = ["bin", "lib", "conf", "release"].map(|part| home.join(part));
        let entries = parts[1..3].iter().flat_map(walkdir::WalkDir::new).flatten();
        let links = entries.filter(|entry| entry.file_type().is_symlink());
        let targets = links.filter_map(|link| link.path().canonicalize().ok());
        let readable = targets.chain(parts.clone()).collect();
        Ok(Self {
            version: format!("javac {number}"),
            release,
            readable,
            runtime: Once::default(),
            home,
        })
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// A sandbox with labcheck's classes in it.
    pub fn sandbox(&self, site: &Site) -> Result<Sandbox> {
        let sandbox = Sandbox::new(site.confinement, &self.readable)?;
        for (name, class) in &*self.runtime.get(|| self.build_runtime(site))? {
            sandbox.install(&format!("runtime/labcheck/{name}.class"), class)?;
        }
        Ok(sandbox)
    }

    fn build_runtime(&self, site: &Site) -> Result<Files> {
        let sources = || steer::JAVA_RUNTIME.iter().chain([&COMPILER]);
        let parts: Vec<&str> =
            sources().map(|source| source.1).chain([self.version.as_str()]).collect();
        let key = cache::key("runtime", &parts);
        if let Some(cached) = site.cache.get(&key).and_then(|bytes| Compiled::from_bytes(&bytes)) {
            return Ok(cached.files);
        }
        let sandbox = Sandbox::new(site.confinement, &self.readable)?;
        sources().try_for_each(|(name, text)| sandbox.put(name, text))?;
        let options = [
            "-J-Xmx256m",
            "-J-XX:+UseSerialGC",
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:-UsePerfData",
            "-XDstringConcat=inline",
            "-proc:none",
        ];
        let job = Job {
            program: self.tool("javac"),
            args: options
                .into_iter()
                .chain(sources().map(|source| source.0))
                .map(String::from)
                .collect(),
            env: Vec::new(),
            budget: Budget::for_compiler(&Limits::default()),
            role: Role::Compiler,
            life: Life::Once,
        };
        let (event, printed) = sandbox.complete(&job)?;
        ensure!(
            event == Event::Ended(Exit::Code(0)),
            "{} cannot build labcheck's own classes: {printed}",
            self.version
        );
        let compiled =
            Compiled { files: classes_in(&sandbox)?, ..Product::Program(String::new()).into() };
        site.cache.put(&key, compiled.to_bytes()?);
        Ok(compiled.files)
    }
}

/// Its `release` file saves starting a JVM, but not every build has one.
fn version_of(home: &Path) -> Result<String> {
    let about = fs::read_to_string(home.join("release")).unwrap_or_default();
    if let Some(number) = about.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")) {
        return Ok(number.trim_matches('"').to_owned());
    }
    let said = toolchain::ask(&home.join("bin/javac"), &["-version"])?;
    Ok(said.lines().find_map(|line| line.strip_prefix("javac ")).unwrap_or("?").to_owned())
}

fn home_of(javac: &Path) -> Result<PathBuf> {
    let real = javac.canonicalize()?;
    if let Some(home) = real.ancestors().nth(2).filter(|home| home.join("release").is_file()) {
        return Ok(home.to_owned());
    }
    // A version manager's script: only the JVM behind it knows where it is.
    let settings = toolchain::ask(javac, &["-J-XshowSettings:properties", "-version"])?;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    home.map(PathBuf::from)
        .with_context(|| format!("cannot tell which JDK {} belongs to", javac.display()))
}

/// The class files in the working folder, by their names without the extension.
pub fn classes_in(sandbox: &Sandbox) -> Result<Files> {
    let mut classes = Files::new();
    for entry in fs::read_dir(sandbox.work())? {
        let entry = entry?;
        if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".class") {
            classes.insert(name.to_owned(), fs::read(entry.path())?);
        }
    }
    Ok(classes)
}
