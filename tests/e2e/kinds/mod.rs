//! The kinds of lab and of submission that are not a plain dialogue.

mod files;
mod input;
mod options;
mod output;

use predicates::str::contains;

use crate::authoring::{Author, verdicts};
use crate::sums::{json, stdout};
use crate::support::{requirement, with_status, write};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Grade {
    Right,
    Asked,
    Wrong,
}
use Grade::{Asked, Right, Wrong};

/// The first file is the solution, and a `.txt` beside it is the case's. The rest are sent, in `student/`.
/// `grades` are in fixed wording, and then in free wording where that reads the output in its own way.
fn kind(typed: &str, files: &[(&str, &str)], grades: &[Grade]) {
    for (wording, expected) in ["fixed", "free"].iter().zip(grades) {
        let author = Author::with(files);
        let given = files.iter().filter(|(name, _)| name.ends_with(".txt") && !name.contains('/'));
        let given: String = given.map(|(name, _)| format!(" --input-file {name}")).collect();
        author
            .run(&format!("new lab --reference {} --wording {wording}{given}", files[0].0), typed)
            .success();
        let report = json(&author.run("check lab student --format json", ""));
        let has = |status| !with_status(&report, status).is_empty();
        let grade = if has("fail") {
            Wrong
        } else if has("review") {
            Asked
        } else {
            Right
        };
        assert_eq!(grade, *expected, "{wording}: {report:#}");
    }
}

/// A lab in fixed wording, with one case for each of `typed`.
fn fixed(name: &str, solution: &str, typed: &[&str]) -> Author {
    let author = Author::with(&[(name, solution)]);
    for typed in typed {
        author.run(&format!("new lab --reference {name} --wording fixed"), typed).success();
    }
    author
}

fn amend(author: &Author, from: &str, to: &str) {
    author.write("lab/assignment.toml", &author.read("lab/assignment.toml").replacen(from, to, 1));
}

fn add_requirement(author: &Author, id: &str, lines: &str) {
    amend(
        author,
        "[[case]]",
        &format!("[[requirement]]\nid = '{id}'\nrule = ''\npoints = 1\n{lines}\n[[case]]"),
    );
}
