//! `grade` and `merge`, on a small assignment and invented students.

mod copies;
mod deadlines;
mod downloads;
mod lms;
mod marking;
mod marks;
mod pages;
mod project;
mod questions;
mod release;
mod safety;
mod shards;
mod sheets;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::support::{LABCHECK, labcheck, shared_cache, write};

const MANIFEST: &str = r#"
version = 1
id = "greeting"
title = "Greeting"
languages = ["c"]
script = "rules.lua"
requirement = [
    { id = "builds", rule = "It compiles.", points = 2, check = "builds" },
    { id = "greets", rule = "It says hello.", points = 6, check = "script" },
    { id = "style", rule = "It is tidy.", points = 2, check = "manual" },
]
"#;

const RULES: &str = r#"
function judge_runs()
  local run = lab.run{name = "once", input = {}}
  if run.text:find("hello") then lab.pass("greets")
  elseif run.text:find("howdy") then lab.review("greets", {message = "Is that a greeting?"})
  else lab.fail("greets", {message = "It said " .. run.text, run = run}) end
end
"#;

const RIGHT: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";
const WRONG: &str = "#include <stdio.h>\nint main(void) { puts(\"bye\"); }\n";
const UNCLEAR: &str = "#include <stdio.h>\nint main(void) { puts(\"howdy\"); }\n";

const DUE: &str = "2026-10-05 11:59 pm";
const ON_TIME: &str = "Oct 5, 2026 112 PM";
const LATE: &str = "Oct 6, 2026 1204 AM";

const ROSTER: &str = "\
OrgDefinedId,Username,Last Name,First Name,Lab Points Grade <Numeric MaxPoints:25>,End-of-Line Indicator
#001,#ada,Quill,Ada,,#
#002,#bram,Vale,Bram,,#
#003,#mei,李,梅,,#
#004,#tove,O'Marsh,Tove,,#
";

/// A Brightspace entry from someone on `ROSTER`.
fn sent(id: &str, when: &str, file: &str) -> String {
    let names =
        [("ada", "Ada Quill"), ("bram", "Bram Vale"), ("mei", "梅 李"), ("tove", "Tove O'Marsh")];
    let number = names.iter().position(|(known, _)| *known == id).unwrap();
    format!("4{number}-88 - {} - {when} - {file}", names[number].1)
}

fn zip(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name.as_ref(), SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An instructor's folder: the assignment in `lab`, `download.zip`, `roster.csv`, and results in `out`.
struct Course(TempDir);

impl Course {
    fn new(entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Self {
        let course = Self(tempfile::tempdir().unwrap());
        course.write("lab/assignment.toml", MANIFEST);
        course.write("lab/rules.lua", RULES);
        course.write("roster.csv", ROSTER);
        course.download(entries);
        course
    }

    /// Ada is right, Bram wrong, Mei's needs a decision, and Tove is late.
    fn usual() -> Self {
        Self::new(&Self::usual_entries())
    }

    fn usual_entries() -> Vec<(String, &'static str)> {
        vec![
            (sent("ada", ON_TIME, "a.c"), RIGHT),
            (sent("bram", ON_TIME, "b.c"), WRONG),
            (sent("mei", ON_TIME, "m.c"), UNCLEAR),
            (sent("tove", LATE, "t.c"), RIGHT),
        ]
    }

    fn download(&self, entries: &[(impl AsRef<str>, impl AsRef<[u8]>)]) {
        self.write("download.zip", zip(entries));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(self.0.path(), name, content);
    }

    fn read(&self, name: &str) -> String {
        let text = fs::read_to_string(self.path(name)).unwrap();
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = labcheck();
        command.current_dir(self.0.path()).args(args);
        command
    }

    /// For a labcheck that runs beside the test.
    fn process(&self, args: &[&str]) -> std::process::Command {
        let mut command = std::process::Command::new(LABCHECK);
        command.args(args).current_dir(self.0.path()).env("TMPDIR", self.0.path());
        command.env("LABCHECK_CACHE", shared_cache()).env("TZ", "UTC");
        command
    }

    fn grading(&self, flags: &[&str]) -> Command {
        self.command(&[&["grade", "./lab", "download.zip", "--out", "out"], flags].concat())
    }

    /// The summary of a run that succeeds.
    fn grade(&self, flags: &[&str]) -> String {
        String::from_utf8(self.grading(flags).assert().success().get_output().stdout.clone())
            .unwrap()
    }

    fn grade_with_roster(&self, flags: &[&str]) -> String {
        self.grade(&[&["--roster", "roster.csv", "--due", DUE], flags].concat())
    }

    fn students(&self) -> Vec<Value> {
        let results: Value = serde_json::from_str(&self.read("out/results.json")).unwrap();
        results["students"].as_array().unwrap().clone()
    }

    fn student(&self, id: &str) -> Value {
        self.students().into_iter().find(|student| student["id"] == id).expect(id)
    }

    /// Each student's id, and their score or else their status.
    fn standings(&self) -> String {
        let standing = |student: &Value| {
            let status = student["status"].as_str().unwrap();
            assert_eq!(status == "graded", student["score"].is_number(), "{student:#}");
            let score = student["score"].as_f64().map_or(status.into(), |score| score.to_string());
            format!("{} {score}", student["id"].as_str().unwrap())
        };
        self.students().iter().map(standing).collect::<Vec<_>>().join(", ")
    }

    fn feedback_names(&self) -> Vec<String> {
        let zip = zip::ZipArchive::new(fs::File::open(self.path("out/feedback.zip")).unwrap());
        zip.unwrap().file_names().map(|name| name.unwrap().into_owned()).collect()
    }
}

/// Every file under `folder`, as text.
fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        let text = String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned();
        (entry.path().strip_prefix(folder).unwrap().to_owned(), text)
    });
    files.collect()
}

#[track_caller]
fn assert_same_files(a: &Path, b: &Path) {
    let (a, b) = (contents(a), contents(b));
    assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
    for (name, text) in a {
        assert_eq!(text, b[&name], "{}", name.display());
    }
}

#[track_caller]
fn assert_says(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[track_caller]
fn assert_refused(mut command: Command, cause: &str) {
    command.assert().code(2).stderr(predicates::str::contains(cause));
}
