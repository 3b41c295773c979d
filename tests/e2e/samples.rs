//! Every folder in `fixtures/` holds up: fresh snapshots, a reference with full marks, each sample
//! with its label, and each requirement failed by some sample.

use std::path::Path;

use crate::support::{labcheck, repo, report, with_status};

/// A project has only its parts' samples.
fn labs() -> Vec<std::path::PathBuf> {
    let folders = std::fs::read_dir(repo("fixtures")).unwrap().map(|entry| entry.unwrap().path());
    let manifest = |folder: &Path| std::fs::read_to_string(folder.join("assignment.toml")).unwrap();
    folders.filter(|folder| !manifest(folder).contains("[[part]]")).collect()
}

#[test]
fn every_sample_gets_its_label() {
    let folders = labs();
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
    // A label cannot see a `pass` turn into `review`. These reports come from the cache.
    let mut rows: Vec<_> = folders.iter().flat_map(|folder| statuses(folder)).collect();
    rows.sort();
    insta::assert_snapshot!("statuses", rows.join("\n"));
}

/// A line for each sample, with every requirement that is neither `pass` nor `manual`.
fn statuses(folder: &Path) -> Vec<String> {
    let labels = std::fs::read_to_string(folder.join("samples/labels.tsv")).unwrap();
    let row = |label: &str| {
        let sample = label.split('\t').next().unwrap();
        let report = report(folder, folder.join("samples").join(sample));
        let mut row = format!("{}/{sample}:", report["assignment"].as_str().unwrap());
        for verdict in report["requirements"].as_array().unwrap() {
            let [id, status] = ["id", "status"].map(|key| verdict[key].as_str().unwrap());
            if !["pass", "manual"].contains(&status) {
                row += &format!(" {id}={status}");
            }
        }
        row
    };
    labels.lines().skip(1).map(row).collect()
}

/// It computes for 0.6 s, which is more than a shortened run has, and spins on anything but a number.
#[test]
fn a_probe_that_spins_takes_no_time_from_a_slow_valid_run() {
    let sums = crate::sums::Sums::new();
    sums.write(
        "sums/rules.lua",
        r#"function judge_runs()
            lab.run{name = "probe", input = {"x"}, probe = true}
            local run = lab.run{name = "valid", input = {"5"}}
            if run.text:find("Done") then lab.pass("total") else lab.fail("total", "Not done.") end
        end"#,
    );
    let report = sums.report(
        r#"#include <stdio.h>
        #include <sys/resource.h>
        long used() {
            struct rusage r;
            getrusage(RUSAGE_SELF, &r);
            return (r.ru_utime.tv_sec + r.ru_stime.tv_sec) * 1000000 + r.ru_utime.tv_usec + r.ru_stime.tv_usec;
        }
        int main() {
            volatile int n = 0;
            printf("N? ");
            scanf("%d", &n);
            while (n == 0 || used() < 600000) {}
            puts("Done");
        }"#,
    );
    assert_eq!(with_status(&report, "pass"), ["builds", "finishes", "total"]);
}

#[test]
fn each_plain_solution_matches_the_snapshots_exactly() {
    for folder in labs() {
        let plain = ["samples/plain.cpp", "samples/plain"].map(|name| folder.join(name));
        let mut check = labcheck();
        check.arg("check").arg(&folder).args(plain.iter().find(|path| path.exists()));
        let report = crate::sums::json(&check.args(["--exact", "--format", "json"]).assert());
        assert!(with_status(&report, "pass").contains(&"transcript"), "{report:#}");
    }
}
