//! A class in parts.

use super::*;

const OPTIONS: [&str; 4] = ["--roster", "roster.csv", "--due", DUE];

fn grade_shard(course: &Course, shard: &str, out: &str) {
    let grade = ["grade", "./lab", "download.zip", "--shard", shard, "--out", out];
    course.command(&grade).args(OPTIONS).assert().success();
}

#[test]
fn merged_shards_equal_a_single_run() {
    let mut entries = Course::usual_entries();
    entries.push((format!("49-88 - Nuno Ferro - {ON_TIME} - n.c"), RIGHT));
    let course = Course::new(&entries);
    for out in ["out", "merged"] {
        course.write(&format!("{out}/marks.csv"), "id,style\nada,1\nbram,2\n");
    }
    course.grade(&OPTIONS);
    for number in 1..=3 {
        grade_shard(&course, &format!("{number}/3"), &format!("s{number}"));
    }
    fs::remove_file(course.path("download.zip")).unwrap();
    fs::remove_file(course.path("roster.csv")).unwrap();
    let merge = ["merge", "s3", "s1", "s2", "--out", "merged"];
    course.command(&merge).assert().success();
    assert_same_files(&course.path("out"), &course.path("merged"));

    course.write("merged/marks.csv", "id,extension\ntove,yes\n");
    assert_refused(course.command(&merge), "has an extension, which the shards did not know of");
}

#[test]
fn a_shard_that_does_not_fit_is_named() {
    let course = Course::usual();
    let merge = |shards: &[&str]| course.command(&[&["merge", "--out", "out"], shards].concat());
    grade_shard(&course, "1/3", "a");
    grade_shard(&course, "3/3", "c");
    assert_refused(merge(&["a", "c"]), "shard 2/3 is missing");
    assert_refused(merge(&["a", "c", "a"]), "shard 1/3 is given twice");
    assert_refused(merge(&["a", "lab"]), "lab holds no shard");
    course.download(&Course::usual_entries()[1..]);
    grade_shard(&course, "2/3", "b");
    assert_refused(merge(&["a", "b", "c"]), "a and b were graded with different downloads");
    fs::remove_file(course.path("b/shard/receipt.json")).unwrap();
    assert_refused(merge(&["a", "b", "c"]), "the shard in b is unfinished");
    assert_refused(course.grading(&["--shard", "0/3"]), "I is from 1 to N");
    assert!(!course.path("out").exists());
}

#[test]
fn the_documented_recipe_for_gnu_parallel_works() {
    if which::which("parallel").is_err() {
        return crate::support::skip("GNU parallel");
    }
    let page = include_str!("../../../docs/scaling.md");
    let recipe = page.split("```sh\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let course = Course::usual();
    let binaries = Path::new(LABCHECK).parent().unwrap().display();
    Command::new("sh")
        .args(["-ec", &recipe.replace("gettysburg-5", "./lab")])
        .current_dir(course.path(""))
        .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()))
        .env("HOME", course.path(""))
        .env("LABCHECK_CACHE", shared_cache())
        .assert()
        .success();
    fs::rename(course.path("results"), course.path("out")).unwrap();
    assert_eq!(course.standings(), "ada 8, bram 2, mei 2, tove late");
}
