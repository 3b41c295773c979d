//! How long a marker waits, in a class of 1,000.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::class::{Class, samples};
use super::measure::{JOBS, labcheck, peak_mb, succeed, table};

const ASSIGNMENT: &str = "gettysburg-5";
const STUDENTS: usize = 1000;
const MARKED: usize = 40;

pub fn run() {
    // Marking does not care whether programs differ, so each of a few is judged once.
    let (class, samples) = (Class::new(&[], 0), samples(ASSIGNMENT));
    let mut roster = "id,name\n".to_owned();
    for (number, sample) in samples.iter().step_by(4).cycle().take(STUDENTS).enumerate() {
        sample.save(0, &class.path(&format!("students/Student {number:04}")));
        roster += &format!("s{number},Student {number:04}\n");
    }
    fs::write(class.path("roster.csv"), roster).unwrap();
    let mut grade = labcheck(&class.path("cache"));
    grade.current_dir(class.path("")).args(["grade", ASSIGNMENT, "students", "--jobs", JOBS]);
    succeed(grade.args(["--roster", "roster.csv", "--out", "out"]));

    let started = Instant::now();
    let mut mark = labcheck(&class.path("cache"));
    let mut server = mark
        .arg("mark")
        .arg(class.path("out"))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut link = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut link).unwrap();
    let ready = started.elapsed();

    let http: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let url = |path: &str| format!("{}{path}", link.trim());
    let get = |path: &str| http.get(url(path)).call().unwrap().body_mut().read_to_string().unwrap();
    let wait_for_pages = || {
        while serde_json::from_str::<Value>(&get("status")).unwrap()["isWritten"] == false {
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    wait_for_pages();
    let (mut opening, mut saving) = (Vec::new(), Vec::new());
    // With no pause, so each request meets the writing of the last one's pages.
    for number in 0..MARKED {
        let key = format!("s{}", number * STUDENTS / MARKED);
        opening.push(time(|| drop(get(&format!("student/{key}")))));
        let cell = json!({"student": key, "field": "points:style", "value": "1.5", "seen": []});
        let change = json!({"who": "instructor", "action": "set", "cells": [cell]}).to_string();
        let request = http.post(url("change")).content_type("application/json");
        saving.push(time(|| {
            drop(request.send(change).unwrap().body_mut().read_to_string().unwrap())
        }));
    }
    let following = time(wait_for_pages);
    let peak = peak_mb(server.id()).unwrap_or_default();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_eq!(
        class.students().iter().filter(|s| s["marks"]["style"]["points"] == 1.5).count(),
        MARKED
    );

    table(&["with 1,000 students", "median", "slowest"]);
    for (what, mut times) in [
        ("the next student opens", opening),
        ("a mark is saved, and is in import.csv", saving),
        ("the pages and the zip follow", vec![following]),
        ("`mark` starts", vec![ready]),
    ] {
        times.sort();
        let [median, slowest] = [times.len() / 2, times.len() - 1].map(|at| times[at].as_millis());
        println!("| {what} | {median} ms | {slowest} ms |");
    }
    println!("\nPeak memory: {peak:.0} MB");
}

fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}
