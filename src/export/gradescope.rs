//! An autograder zip: the assignment, labcheck itself, and the two scripts that Gradescope runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{Files, archive};
use crate::assignment::Assignment;
use crate::build::{Newest, newest_toolchain};
use crate::files;
use crate::language::Language;

/// `binary` stands in for this labcheck, which may be for another platform.
pub fn gradescope(assignment: Assignment, binary: Option<&Path>, out: &Path) -> Result<()> {
    assignment.ensure_fresh()?;
    let mut zip = match binary {
        Some(binary) => Files::from([("bin/labcheck".to_owned(), linux_binary(binary)?)]),
        None => this_labcheck()?,
    };
    let (setup, warnings) = setup(&assignment.manifest.languages);
    warnings.iter().for_each(|why| eprintln!("warning: {why}"));
    for (name, script) in [
        ("setup.sh", &*setup),
        ("run_autograder", include_str!("gradescope/run_autograder")),
        ("labcheck", include_str!("gradescope/labcheck")),
    ] {
        zip.insert(name.to_owned(), script.replace("\r\n", "\n").into());
    }
    for (name, bytes) in assignment.without_reference().standalone_files()? {
        zip.insert(format!("assignment/{name}"), bytes);
    }
    files::write(out, archive::zip(&zip, |name| !name.starts_with("assignment/"))?)
}

/// The packages that Ubuntu 22.04 has for a language, with their releases. The first is always installed.
fn offered(language: Language) -> &'static [(u32, &'static str)] {
    match language {
        Language::Cpp | Language::C => &[(11, "g++"), (12, "g++-12")],
        Language::Java => &[
            (17, "openjdk-17-jdk-headless"),
            (21, "openjdk-21-jdk-headless"),
            (25, "openjdk-25-jdk-headless"),
        ],
        Language::Python => &[(10, "python3"), (11, "python3.11")],
    }
}

/// The package that is as new as the author's toolchain; or else the newest, with a warning.
fn package_like(language: Language, own: Option<&Newest>) -> (&'static str, Option<String>) {
    let offered = offered(language);
    let (_, newest) = offered[offered.len() - 1];
    let Some(own) = own else { return (newest, None) };
    let as_new = offered.iter().find(|(release, _)| *release >= own.release);
    if let Some((_, package)) = as_new.filter(|_| !own.version.contains("clang")) {
        return (package, None);
    }
    let warning = format!(
        "this machine has {}, which the autograder cannot install. It gets Ubuntu 22.04's \
         {newest}, and leaves a program that needs more for review.",
        own.version
    );
    (newest, Some(warning))
}

/// The script that installs the compilers, and what to tell the author about them.
fn setup(languages: &[Language]) -> (String, BTreeSet<String>) {
    let any = [Language::Cpp, Language::Java, Language::Python];
    let languages = if languages.is_empty() { &any } else { languages };
    let (mut usual, mut newer, mut warnings) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for &language in languages {
        let (package, warning) = package_like(language, newest_toolchain(language).as_ref());
        usual.insert(offered(language)[0].1);
        newer.insert(package);
        warnings.extend(warning);
    }
    let script = include_str!("gradescope/setup.sh")
        .replace("@PACKAGES@", &usual.iter().join(" "))
        .replace("@NEWER@", &newer.difference(&usual).join(" "));
    (script, warnings)
}

fn linux_binary(path: &Path) -> Result<Vec<u8>> {
    const MACHINE: usize = 18;
    const X86_64: [u8; 2] = [62, 0];
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(
        bytes.starts_with(b"\x7fELF") && bytes.get(MACHINE..MACHINE + 2) == Some(&X86_64),
        "{} is not a program for x86-64 Linux, which Gradescope runs; give --binary the labcheck \
         that `.ci/release` builds on such a machine",
        path.display()
    );
    Ok(bytes)
}

/// With the libraries that it runs on here, since Gradescope's C library may be older.
fn this_labcheck() -> Result<Files> {
    let path = std::env::current_exe().context("cannot find labcheck's own file")?;
    let mut files = Files::from([("bin/labcheck".to_owned(), linux_binary(&path)?)]);
    if cfg!(target_feature = "crt-static") {
        return Ok(files);
    }
    let listing = Command::new("ldd").arg(&path).env_remove("LD_PRELOAD").output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    for (name, library) in libraries(&String::from_utf8_lossy(&listing)) {
        let bytes = fs::read(library).with_context(|| format!("cannot read {library}"))?;
        files.insert(format!("lib/{name}"), bytes);
    }
    ensure!(
        files.contains_key("lib/loader"),
        "`ldd` did not list labcheck's libraries; give --binary the static labcheck that \
         `.ci/release` builds"
    );
    Ok(files)
}

/// Each library's name and path, from what `ldd` prints.
fn libraries(listing: &str) -> impl Iterator<Item = (&str, &str)> {
    listing.lines().filter_map(|line| {
        let (entry, _address) = line.trim().rsplit_once(" (")?;
        let (name, path) = entry.split_once(" => ").unwrap_or((entry, entry));
        // Only the loader is asked for by its whole path.
        path.starts_with('/').then_some((if name.contains('/') { "loader" } else { name }, path))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_packages_are_as_new_as_the_authors_or_it_is_said() {
        for (language, version, release, package, warns) in [
            (Language::Java, "javac 11.0.2", 11, "openjdk-17-jdk-headless", false),
            (Language::Java, "javac 22", 22, "openjdk-25-jdk-headless", false),
            (Language::Java, "javac 26", 26, "openjdk-25-jdk-headless", true),
            (Language::Python, "Python 3.11.7", 11, "python3.11", false),
            (Language::Python, "Python 3.14.0", 14, "python3.11", true),
            (Language::C, "g++ 11.4.0", 11, "g++", false),
            (Language::Cpp, "g++ 15.2.0", 15, "g++-12", true),
            (Language::Cpp, "clang version 11.0.1", 11, "g++-12", true),
        ] {
            let own = Newest { version: version.to_owned(), release };
            let (chosen, warning) = package_like(language, Some(&own));
            assert_eq!(
                (chosen, warning.is_some_and(|why| why.contains(version))),
                (package, warns)
            );
        }
    }

    #[test]
    fn libraries_keep_the_names_that_they_are_asked_for_by() {
        let listing = "\tlinux-vdso.so.1 (0x1)\n\tlibc.so.6 => /a (b)/libc-2.31.so (0x2)\n\
                       \t/lib64/ld-linux-x86-64.so.2 => /usr/lib/ld.so (0x3)\n\t/lib/ld.so (0x4)\n";
        assert_eq!(
            Vec::from_iter(libraries(listing)),
            [
                ("libc.so.6", "/a (b)/libc-2.31.so"),
                ("loader", "/usr/lib/ld.so"),
                ("loader", "/lib/ld.so")
            ]
        );
    }
}
