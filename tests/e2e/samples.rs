//! Every folder in `fixtures/` holds up: fresh snapshots, a reference with full marks, each sample
//! with its label, and each requirement failed by some sample.

use crate::support::{labcheck, repo};

#[test]
fn every_sample_gets_its_label() {
    let folders: Vec<_> =
        std::fs::read_dir(repo("fixtures")).unwrap().map(|e| e.unwrap().path()).collect();
    assert!(!folders.is_empty());
    let mut problems = String::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        // `validate` grades a folder's samples on every core.
        let output =
            labcheck().arg("validate").arg(folder).args(["--mutants", "0"]).output().unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if !output.status.success() || !said.contains("Every sample gets its label") {
            problems += &format!("{}\n{said}\n", folder.display());
        }
    }
    assert!(problems.is_empty(), "{problems}");
}
