//! `export`, and what must never be handed out.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use predicates::str::contains;
use serde_json::{Value, json};

use crate::sums::{self, SOLUTION_MARK, Sums, assert_has, assert_no_secret, json};
use crate::support::{LABCHECK, labcheck, repo, without_landlock};

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}

/// Every file's name and text.
fn everything_in(folder: &Path) -> String {
    let read = |path: PathBuf| {
        let name = path.strip_prefix(folder).unwrap().display();
        format!("{name}\n{}\n", String::from_utf8_lossy(&fs::read(&path).unwrap()))
    };
    files_under(folder).into_iter().map(read).collect()
}

fn unzip(zip: &Path, folder: &Path) {
    zip::ZipArchive::new(fs::File::open(zip).unwrap()).unwrap().extract(folder).unwrap();
}

#[test]
fn a_student_bundle_checks_alike_without_hidden_cases_samples_or_solution() {
    let sums = Sums::new();
    sums.write("sums/samples/ok.cpp", "// A sample's text.");
    let expected = sums.report(sums::wrong());
    for out in ["out/bundle", "bundle.zip"] {
        let mut export = sums.labcheck(&["export", "student", "sums", "--out", out]);
        export.assert().success().stdout(contains("Hidden cases left out: 1"));
    }
    fs::remove_dir_all(sums.folder()).unwrap();
    for bundle in ["out/bundle", "bundle.zip"] {
        let mut check = sums.labcheck(&["check", bundle, "a.cpp", "--hidden", "--format", "json"]);
        assert_eq!(json(&check.assert().code(1)), expected);
    }
    unzip(&sums.root().join("bundle.zip"), &sums.root().join("out/unzipped"));
    let handed_out = everything_in(&sums.root().join("out"));
    assert_has(&handed_out, &["negative", "Total: 7"]);
    assert_no_secret(&handed_out);
    for private in [SOLUTION_MARK, "scanf", "A sample's text"] {
        assert!(!handed_out.contains(private), "{private}");
    }
}

#[test]
fn a_bundle_replaces_nothing_and_is_never_stale() {
    let sums = Sums::new();
    let export = |out| sums.labcheck(&["export", "student", "sums", "--out", out]).assert();
    let before = everything_in(&sums.folder());
    export("sums").code(2).stderr(contains("already exists"));
    assert_eq!(everything_in(&sums.folder()), before);
    sums.write("sums/solution.cpp", sums::wrong());
    export("bundle").code(2).stderr(contains("--accept"));
    assert!(!sums.root().join("bundle").exists());
}

/// A sample's end, which is always code. Its middle may be the handout's screen, as in a snapshot.
fn telltale(sample: &Path) -> String {
    let bytes = fs::read(sample).unwrap();
    let stretch = &bytes[bytes.len() - 200..];
    stretch.iter().map(|byte| format!("\\x{byte:02x}")).collect()
}

#[test]
fn no_sample_is_in_the_binary_or_in_a_built_in_bundle() {
    let bundles = tempfile::tempdir().unwrap();
    let mut samples = Vec::new();
    for entry in fs::read_dir(repo("fixtures")).unwrap().map(Result::unwrap) {
        if entry.path().join("assignment.toml").exists() {
            let mut export = labcheck();
            export.args(["export", "student"]).arg(entry.file_name());
            export.arg("--out").arg(bundles.path().join(entry.file_name())).assert().success();
        }
        // A project has only its parts' samples.
        if entry.path().join("samples").exists() {
            samples.extend(files_under(&entry.path().join("samples")));
        }
    }
    samples.retain(|sample| sample.metadata().unwrap().len() >= 400);
    assert!(samples.len() > 20);
    let stretches: Vec<_> = samples.iter().map(|sample| telltale(sample)).collect();
    let any = regex::bytes::Regex::new(&format!("(?-u){}", stretches.join("|"))).unwrap();
    assert!(samples.iter().all(|sample| any.is_match(&fs::read(sample).unwrap())));
    for file in files_under(bundles.path()).into_iter().chain([LABCHECK.into()]) {
        assert!(!any.is_match(&fs::read(&file).unwrap()), "a sample is in {}", file.display());
    }
}

/// Gradescope's `/autograder`, set up from an exported zip.
struct Autograder {
    sums: Sums,
    root: PathBuf,
}

impl Autograder {
    fn set_up() -> Self {
        let sums = Sums::new();
        sums.labcheck(&["export", "gradescope", "sums", "--out", "a.zip"]).assert().success();
        fs::remove_dir_all(sums.folder()).unwrap();
        let root = sums.root().join("autograder");
        unzip(&sums.root().join("a.zip"), &root.join("source"));
        fs::copy(root.join("source/run_autograder"), root.join("run_autograder")).unwrap();
        fs::create_dir(root.join("results")).unwrap();
        let apt = sums.write("bin/apt-get", "#!/bin/sh\necho \"apt-get $*\"\n");
        fs::set_permissions(apt, fs::Permissions::from_mode(0o755)).unwrap();
        let autograder = Self { sums, root };
        autograder.run("source/setup.sh").success().stdout(contains("recommends g++\n"));
        autograder
    }

    fn run(&self, script: &str) -> assert_cmd::assert::Assert {
        let bin = self.sums.root().join("bin");
        let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-c", "\"$0\""]).arg(self.root.join(script)).current_dir(&self.root);
        bash.env_clear().env("PATH", path).env("AUTOGRADER", &self.root).assert()
    }

    fn grade(&self, name: &str, content: &str) -> Value {
        let _ = fs::remove_dir_all(self.root.join("submission"));
        self.sums.write(&format!("autograder/submission/{name}"), content);
        self.run("run_autograder").success();
        let results = fs::read_to_string(self.root.join("results/results.json")).unwrap();
        assert_no_secret(&results);
        let results = serde_json::from_str(&results).unwrap();
        assert_documented(&results);
        results
    }
}

/// Holds results to Gradescope's "Autograder Specifications".
fn assert_documented(results: &Value) {
    let tests = results["tests"].as_array().unwrap();
    let top = results.as_object().unwrap().iter().map(|field| (true, field));
    let inner = tests.iter().flat_map(|test| test.as_object().unwrap()).map(|field| (false, field));
    for (is_top, (key, value)) in top.chain(inner) {
        let one_of = |words: &[&str]| words.iter().any(|word| value == word);
        let fits = match (is_top, key.as_str()) {
            (_, "score") | (false, "max_score") => value.is_number(),
            (_, "output") | (false, "name" | "number") => value.is_string(),
            (_, "extra_data") => value.is_object(),
            (true, "tests") => true,
            (false, "status") => one_of(&["passed", "failed"]),
            (_, "visibility") | (true, "stdout_visibility") => {
                one_of(&["visible", "hidden", "after_due_date", "after_published"])
            }
            (_, "output_format") | (true, "test_output_format" | "test_name_format") => {
                one_of(&["text", "html", "simple_format", "md", "ansi"])
            }
            _ => false,
        };
        assert!(fits, "{key}: {value}");
    }
    let sum: f64 = tests.iter().filter_map(|test| test["score"].as_f64()).sum();
    assert_eq!(results["score"].as_f64(), Some(sum));
}

#[test]
fn the_gradescope_zip_grades_in_that_services_layout() {
    let autograder = Autograder::set_up();
    assert_eq!(autograder.grade("a.cpp", &sums::correct())["score"], 8.0);
    for (source, words) in
        [(sums::wrong(), "The total is not 7."), (sums::wrong_only_when_hidden(), "a hidden case")]
    {
        let results = autograder.grade("Lab 1/a.cpp", &source);
        let total = &results["tests"][2];
        assert_eq!(
            json!([results["score"], total["name"], total["status"]]),
            json!([4.0, "total", "failed"])
        );
        assert_has(total["output"].as_str().unwrap(), &[words]);
    }
    assert_has(
        autograder.grade("essay.docx", "words")["output"].as_str().unwrap(),
        &["essay.docx"],
    );

    // Gradescope runs its graders as root, perhaps on a kernel without Landlock.
    if rustix::process::geteuid().is_root() {
        let manifest = autograder.root.join("source/assignment/assignment.toml");
        let prying =
            sums::program(&format!(r#"puts(fopen({manifest:?}, "r") ? "read" : "refused");"#));
        without_landlock(|| {
            let results = autograder.grade("a.cpp", &prying);
            assert_eq!(results["extra_data"]["sandbox"]["landlock"], 0);
            assert_has(results["tests"][2]["output"].as_str().unwrap(), &["refused"]);
        });
    }

    // Gradescope's C library may be older than this machine's, so none of this machine's is used.
    let mut packed = Command::new(autograder.root.join("source/labcheck"));
    let started = packed.arg("--version").env_clear().env("LD_DEBUG", "libs").assert().success();
    let log = String::from_utf8_lossy(&started.get_output().stderr);
    let (_the_shell, log) = log.split_once("transferring control").unwrap();
    let loaded: Vec<_> = log.lines().filter(|line| line.contains("calling init:")).collect();
    assert!(!loaded.is_empty() && loaded.iter().all(|line| line.contains("source/lib/")), "{log}");

    autograder.sums.write("autograder/source/assignment/assignment.toml", "broken");
    autograder.run("run_autograder").code(2);
    assert!(!autograder.root.join("results/results.json").exists(), "an error is no grade");
}

#[test]
fn a_binary_for_another_platform_is_refused() {
    let sums = Sums::new();
    sums.write("labcheck.exe", "MZ");
    let mut export = sums.labcheck(&["export", "gradescope", "sums", "--out", "a.zip"]);
    export.args(["--binary", "labcheck.exe"]).assert().code(2).stderr(contains("x86-64 Linux"));
}
