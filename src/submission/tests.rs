use std::io::{Cursor, Write};

use proptest::prelude::*;
use zip::write::SimpleFileOptions;

use super::*;

const PROGRAM: &[u8] = b"#include <cstdio>\nint main() {}\n";

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        match content.strip_prefix(b"-> ") {
            Some(target) => {
                let target = String::from_utf8_lossy(target);
                zip.add_symlink(*name, &*target, SimpleFileOptions::default()).unwrap();
            }
            None => {
                zip.start_file(*name, SimpleFileOptions::default()).unwrap();
                zip.write_all(content).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

fn read(name: &str, content: &[u8], limits: &Limits) -> Result<Submission> {
    Submission::from_files(vec![(name.to_owned(), content.to_vec())], limits)
}

fn names(submission: &Submission) -> Vec<&str> {
    submission.sources.iter().map(|source| source.name.as_str()).collect()
}

#[test]
fn an_ide_project_in_nested_zips_gives_only_its_source() {
    let project = zipped(&[
        ("Lab\\Lab\\main.CPP", PROGRAM),
        ("Lab/cmake-build-debug/id.cpp", PROGRAM),
        ("__MACOSX/Lab/._main.cpp", b"\0\x05"),
        ("Lab/Debug/Lab.exe", b"MZ.."),
    ]);
    let submission =
        read("work.zip", &zipped(&[("Lab.zip", &project)]), &Limits::default()).unwrap();
    assert_eq!(names(&submission), ["Lab/Lab/main.CPP"]);
    assert_eq!(submission.others, ["Lab/Debug/Lab.exe"]);
}

#[test]
fn links_and_names_that_point_outside_are_noted_and_not_read() {
    let zip = zipped(&[
        ("../up.cpp", PROGRAM),
        ("/root.cpp", PROGRAM),
        ("link.cpp", b"-> /x"),
        ("a.cpp", PROGRAM),
    ]);
    let submission = read("work.zip", &zip, &Limits::default()).unwrap();
    assert_eq!(names(&submission), ["a.cpp"]);
    assert_eq!(submission.notes.len(), 3, "{:?}", submission.notes);
}

#[test]
fn each_limit_is_named() {
    let limits =
        Limits { archive_mb: 1, archive_entries: 4, archive_depth: 1, ..Limits::default() };
    let many = ["a.c", "b.c", "c.c", "d.c"].map(|name| (name, PROGRAM));
    for (zip, words) in [
        (zipped(&[("big.cpp", &vec![b' '; 2 << 20])]), "limit of 1 MB"),
        (zipped(&many), "more than 4 files"),
        (zipped(&[("inner.zip", &zipped(&[]))]), "more than 1 deep"),
        (b"PK\x03\x04 cut short".to_vec(), "damaged"),
    ] {
        let error = read("work.zip", &zip, &limits).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn source_under_another_name_is_recognised() {
    for (name, proper) in [("main.cpp.txt", "main.cpp"), ("project 2", "project 2.cpp")] {
        assert_eq!(names(&read(name, PROGRAM, &Limits::default()).unwrap()), [proper]);
    }
}

#[test]
fn what_was_sent_instead_of_source_is_named() {
    let why = |name, content| {
        read(name, content, &Limits::default()).unwrap().why_unusable(&[Language::Java])
    };
    assert!(why("game.exe", b"MZ\x90\0").unwrap().contains("give the source instead"));
    assert_eq!(why("a.cpp", PROGRAM).unwrap(), "there is no Java source (.java) here, only a.cpp");
    assert_eq!(why("A.java", b""), None);
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn any_name_and_any_damage_leave_only_safe_names(name in "[a./\\\\:é\n]{0,12}", at: usize, byte: u8) {
        let mut zip = zipped(&[(&format!("{name}.cpp"), PROGRAM)]);
        let at = at % zip.len();
        zip[at] = byte;
        let sources = read("work.zip", &zip, &Limits::default()).map(|s| s.sources).unwrap_or_default();
        prop_assert!(sources.iter().all(|source| crate::files::stays_inside(&source.name)));
    }
}
