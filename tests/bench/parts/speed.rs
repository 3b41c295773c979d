//! Grading a class, grading it again, and checking one edit.

use std::fs;
use std::process::Command;

use super::baselines::{check50, shell_loop};
use super::class::{ASSIGNMENTS, Class, programs};
use super::measure::{JOBS, labcheck, succeed, table};

const SIZE: usize = 100;

pub fn classes() {
    table(&[
        "100 students",
        "programs",
        "shell loop",
        "check50",
        "labcheck, cold",
        "× loop",
        "× faster than check50",
        "peak memory",
        "regrade",
        "after a mark",
        "after a points change",
    ]);
    for id in ASSIGNMENTS {
        let samples = programs(id);
        let class = Class::new(&samples, SIZE);
        let bare = shell_loop(id, &class);
        let cold = class.grade(id, JOBS);
        class.assert_all_correct();
        let share =
            |seconds: f64| format!("{seconds:.2} s ({:.1}%)", 100.0 * seconds / cold.seconds);
        let again = share(class.grade(id, JOBS).seconds);
        give_a_comment(&class);
        let marked = share(class.grade(id, JOBS).seconds);
        let rescored = after_a_points_change(id, &class);
        let (theirs, faster) = match check50(id, &samples).map(|each| each * SIZE as f64) {
            Some(seconds) => (format!("{seconds:.0} s"), format!("{:.1}", seconds / cold.seconds)),
            None => ("not installed".to_owned(), "-".to_owned()),
        };
        println!(
            "| `{id}` | {} | {bare:.1} s | {theirs} | {:.1} s | {:.2} | {faster} | {:.0} MB | {again} | {marked} | {rescored} |",
            samples.len(),
            cold.seconds,
            cold.seconds / bare,
            cold.peak_mb,
        );
    }
}

/// `comment` is the last column.
fn give_a_comment(class: &Class) {
    let marks = fs::read_to_string(class.path("out/marks.csv")).unwrap();
    fs::write(class.path("out/marks.csv"), marks.trim_end().to_owned() + "Well done\n").unwrap();
}

fn after_a_points_change(id: &str, class: &Class) -> String {
    let builds = || {
        let entries = fs::read_dir(class.path("cache/entries-1")).unwrap().flatten();
        entries.filter(|entry| entry.path().extension().is_some_and(|kind| kind == "build")).count()
    };
    let copy = class.path(id);
    succeed(labcheck(&class.path("cache")).arg("new").arg(&copy).args(["--from", id]));
    let manifest = fs::read_to_string(copy.join("assignment.toml")).unwrap();
    let changed = manifest.replacen("\npoints = ", "\npoints = 1", 1);
    assert_ne!(changed, manifest);
    fs::write(copy.join("assignment.toml"), changed).unwrap();
    let before = builds();
    let seconds = class.grade(&copy, JOBS).seconds;
    format!("{seconds:.1} s, {} compiles", builds() - before)
}

pub fn one_edit() {
    const EDITS: usize = 5;
    let id = ASSIGNMENTS[0];
    let samples = programs(id);
    let home = tempfile::tempdir().unwrap();
    let (mut plain, mut checks, mut slowest) = (0.0, 0.0, 0.0_f64);
    for (index, sample) in samples.iter().enumerate() {
        let folder = home.path().join(index.to_string());
        let time = |edit| {
            sample.save(edit, &folder);
            let mut compile = Command::new("bash");
            compile.args(["-c", "exec g++ -o ../game ./*.cpp"]).current_dir(&folder);
            let check =
                succeed(labcheck(&home.path().join("cache")).args(["check", id]).arg(&folder));
            (succeed(&mut compile).seconds, check.seconds)
        };
        // The first check is not one after an edit.
        let times: Vec<_> = (0..=EDITS).map(time).skip(1).collect();
        let median = |mut all: Vec<f64>| *all.select_nth_unstable_by(EDITS / 2, f64::total_cmp).1;
        let (compile, check) = times.into_iter().unzip();
        let (compile, check) = (median(compile), median(check));
        (plain, checks, slowest) = (plain + compile, checks + check, slowest.max(check / compile));
    }
    let each = |seconds: f64| 1000.0 * seconds / samples.len() as f64;
    table(&["one student", "plain compile", "`check` after an edit", "× compile", "worst program"]);
    println!(
        "| `{id}` | {:.0} ms | {:.0} ms | {:.2} | {slowest:.2} |",
        each(plain),
        each(checks),
        checks / plain
    );
}

pub fn scale() {
    let id = ASSIGNMENTS[0];
    let samples = programs(id);
    let [small, large] = [SIZE, 10 * SIZE].map(|size| {
        let class = Class::new(&samples, size);
        let cold = class.grade(id, JOBS);
        class.assert_all_correct();
        cold
    });
    table(&["cold", "100 students", "1,000 students", "× the time", "peak memory"]);
    let times = large.seconds / small.seconds;
    println!(
        "| `{id}` | {:.1} s | {:.1} s | {times:.1} | {:.0} MB |",
        small.seconds, large.seconds, large.peak_mb
    );
}
