//! Assignments that release 0.1.0 made, and the verdicts that it gave by them. The archive is never
//! made again.

use std::fs::File;

use crate::support::{labcheck, repo, report, with_status};

/// An assignment in the archive, a program in it, and what that fails.
const VERDICTS: &[(&str, &str, &[&str])] = &[
    // `new --reference`
    ("own-lab", "own-lab/sum.c", &[]),
    ("own-lab", "programs/product.c", &["transcript"]),
    // `new --from gettysburg-4`
    ("copy", "programs/gettysburg-4.cpp", &[]),
    ("copy", "programs/small-t-never-wins.cpp", &["any-case", "verdict"]),
    // `export student mastermind`
    ("bundle.zip", "programs/wrong-totals.cpp", &["totals"]),
    // It extends mercenary-7, and asks for a seventh method in `[settings]`.
    ("settings", "programs/Mercenary.java", &["methods"]),
    // It extends gettysburg-4, and has a `rules_guess.lua` that forgives any guess but H and T.
    ("one-script", "programs/small-t-never-wins.cpp", &["verdict"]),
];

#[test]
fn folders_that_the_release_made_grade_as_they_did() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    let archive = File::open(repo("tests/e2e/released.zip")).unwrap();
    zip::ZipArchive::new(archive).unwrap().extract(folder.path()).unwrap();
    for (assignment, program, failed) in VERDICTS {
        let report = report(at(*assignment), at(*program));
        assert_eq!(with_status(&report, "fail"), *failed, "{assignment}: {program}");
        let open = [with_status(&report, "review"), with_status(&report, "skipped")].concat();
        assert_eq!(open, [""; 0], "{assignment}: {program}");
    }

    // Only the child with a script of its own keeps the scripts of its time.
    for (child, script, is_current) in [
        ("settings", "mercenary-7/source.lua", true),
        ("one-script", "gettysburg-1/findings.lua", false),
    ] {
        let copy = at(child).with_extension("copy");
        labcheck().arg("new").arg(&copy).arg("--from").arg(at(child)).assert().success();
        let current = repo("fixtures").join(script);
        let texts = [copy.join(current.file_name().unwrap()), current]
            .map(|path| std::fs::read(path).unwrap());
        assert_eq!(texts[0] == texts[1], is_current, "{child}");
    }
}
