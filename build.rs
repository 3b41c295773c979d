//! Embeds the assignments in `fixtures/`. Samples are solutions, so only what grading reads goes in.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten();
    let mut paths: Vec<_> =
        listing.map(|entry| entry.expect("fixtures are readable").path()).collect();
    paths.sort();
    paths
}

fn main() {
    println!("cargo::rerun-if-changed=fixtures");
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let fixtures = folder("CARGO_MANIFEST_DIR").join("fixtures");
    let mut table = String::from("&[\n");
    for assignment in entries(&fixtures) {
        let rules = entries(&assignment).into_iter().filter(|path| {
            path.ends_with("assignment.toml") || path.extension().is_some_and(|end| end == "lua")
        });
        let snapshots = entries(&assignment.join("snapshots")).into_iter();
        for path in
            rules.chain(snapshots.filter(|path| path.extension().is_some_and(|end| end == "txt")))
        {
            let id = assignment.file_name().unwrap_or_default();
            let name = path.strip_prefix(&assignment).expect("it was listed there");
            let name = name.to_string_lossy().replace('\\', "/");
            writeln!(table, "({id:?}, {name:?}, include_str!({path:?})),").expect("it is a string");
        }
    }
    fs::write(folder("OUT_DIR").join("builtins.rs"), table + "]").expect("OUT_DIR is writable");
}
