//! An autograder zip: the assignment, labcheck itself, and the two scripts that Gradescope runs.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::{Files, archive};
use crate::assignment::Assignment;
use crate::files;
use crate::language::Language;

/// `binary` stands in for this labcheck, which may be for another platform.
pub fn gradescope(assignment: Assignment, binary: Option<&Path>, out: &Path) -> Result<()> {
    assignment.ensure_fresh()?;
    let mut zip = match binary {
        Some(binary) => Files::from([("bin/labcheck".to_owned(), linux_binary(binary)?)]),
        None => this_labcheck()?,
    };
    let setup = include_str!("gradescope/setup.sh");
    for (name, script) in [
        ("setup.sh", &*setup.replace("@PACKAGES@", &packages(&assignment.manifest.languages))),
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

/// Ubuntu's names for the compilers.
fn packages(languages: &[Language]) -> String {
    let any = [Language::Cpp, Language::Java, Language::Python];
    let languages = if languages.is_empty() { &any } else { languages };
    let packages = languages.iter().map(|language| match language {
        Language::Cpp | Language::C => "g++",
        Language::Java => "openjdk-17-jdk-headless",
        Language::Python => "python3",
    });
    Vec::from_iter(BTreeSet::from_iter(packages)).join(" ")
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
