//! Invented classes, made from an assignment's samples.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::measure::{Measured, labcheck, succeed};

pub const ASSIGNMENTS: [&str; 3] = ["gettysburg-5", "mercenary-7", "mastermind"];

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub struct Sample {
    pub path: PathBuf,
    /// The `fails` column of its label.
    pub fails: String,
}

pub fn samples(id: &str) -> Vec<Sample> {
    let folder = repo(&format!("fixtures/{id}/samples"));
    let labels = fs::read_to_string(folder.join("labels.tsv")).unwrap();
    let rows = labels.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    rows.map(|row| Sample { path: folder.join(row[0]), fails: row[2].to_owned() }).collect()
}

/// Correct programs, as varied as a real class's.
pub fn programs(id: &str) -> Vec<Sample> {
    let entries = fs::read_dir(repo(&format!("tests/bench/programs/{id}"))).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| Sample { path, fails: "-".into() }).collect()
}

impl Sample {
    /// Its files, each with a declaration of its own, so that no cache serves it to another student.
    pub fn for_student(&self, number: usize) -> Vec<(String, Vec<u8>)> {
        let entries = walkdir::WalkDir::new(&self.path).sort_by_file_name().into_iter().flatten();
        let unique = |(index, entry): (usize, walkdir::DirEntry)| {
            let name = entry.file_name().to_string_lossy().into_owned();
            let mark = match name.rsplit('.').next() {
                Some("java") => format!("\nclass Unused{number}x{index} {{}}\n"),
                Some("py") => format!("\nunused{number}x{index} = {number}\n"),
                _ => format!("\nint unused{number}x{index} = {number};\n"),
            };
            let mut bytes = fs::read(entry.path()).unwrap();
            match bytes.starts_with(b"\xff\xfe") {
                true => bytes.extend(mark.encode_utf16().flat_map(u16::to_le_bytes)),
                false => bytes.extend(mark.bytes()),
            }
            (name, bytes)
        };
        entries.filter(|entry| entry.file_type().is_file()).enumerate().map(unique).collect()
    }

    pub fn save(&self, number: usize, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        for (name, bytes) in self.for_student(number) {
            fs::write(folder.join(name), bytes).unwrap();
        }
    }
}

pub struct Class {
    pub folder: TempDir,
}

impl Class {
    pub fn new(samples: &[Sample], size: usize) -> Self {
        let class = Self { folder: tempfile::tempdir().unwrap() };
        for (number, sample) in samples.iter().cycle().take(size).enumerate() {
            sample.save(number, &class.path(&format!("students/Student {number:04}")));
        }
        class
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Uses the class's own `cache` and `out`, which are empty the first time.
    pub fn grade(&self, assignment: impl AsRef<Path>, jobs: &str) -> Measured {
        let mut command = labcheck(&self.path("cache"));
        command.arg("grade").arg(assignment.as_ref()).arg(self.path("students"));
        succeed(command.args(["--jobs", jobs, "--out"]).arg(self.path("out")))
    }

    pub fn students(&self) -> Vec<Value> {
        let results: Value =
            serde_json::from_slice(&fs::read(self.path("out/results.json")).unwrap()).unwrap();
        results["students"].as_array().unwrap().clone()
    }

    pub fn assert_all_correct(&self) {
        for student in self.students() {
            assert!(student["status"] == "graded" && failed(&student).is_empty(), "{student}");
        }
    }
}

pub fn failed(report: &Value) -> Vec<&str> {
    let verdicts = report["requirements"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    verdicts
        .filter(|verdict| verdict["status"] == "fail")
        .filter_map(|verdict| verdict["id"].as_str())
        .collect()
}
