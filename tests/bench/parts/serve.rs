//! Sixty students upload at once, on loopback.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use super::class::{ASSIGNMENTS, failed, samples};
use super::measure::{JOBS, labcheck, peak_mb, table};
use super::runaways;

const STUDENTS: usize = 60;
/// First in the queue, where they do most harm.
const ENDLESS: usize = 3;

fn upload(address: &str, id: &str, files: &[(String, Vec<u8>)]) -> Value {
    let mut body = Vec::new();
    for (name, bytes) in files {
        let head = format!(
            "--part\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        body.extend([head.as_bytes(), bytes, b"\r\n"].concat());
    }
    body.extend(b"--part--\r\n");
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    let request =
        agent.post(format!("http://{address}/check/{id}")).header("accept", "application/json");
    let mut answer = request.content_type("multipart/form-data; boundary=part").send(body).unwrap();
    serde_json::from_str(&answer.body_mut().read_to_string().unwrap()).unwrap()
}

/// Seconds until the student has their own, right report.
fn student(address: &str, number: usize) -> f64 {
    let id = ASSIGNMENTS[number % ASSIGNMENTS.len()];
    let correct: Vec<_> = samples(id).into_iter().filter(|sample| sample.fails == "-").collect();
    let (endless, text) = runaways::source(id, 0);
    let mut files = match number < ENDLESS {
        true => vec![(endless.to_owned(), text.into_bytes())],
        false => correct[number / ASSIGNMENTS.len() % correct.len()].for_student(number),
    };
    let own = format!("student{number}-");
    files
        .iter_mut()
        .filter(|file| !file.0.ends_with(".h"))
        .for_each(|file| file.0.insert_str(0, &own));
    let started = Instant::now();
    let report = upload(address, id, &files);
    assert!(report["files"].to_string().contains(&own), "{report}");
    let failed = failed(&report);
    assert!(
        if number < ENDLESS { failed.contains(&"finishes") } else { failed.is_empty() },
        "{report}"
    );
    started.elapsed().as_secs_f64()
}

pub fn run() {
    let cache = tempfile::tempdir().unwrap();
    let mut command = labcheck(cache.path());
    command.args(["serve", "--listen", "127.0.0.1:0", "--jobs", JOBS]).args(ASSIGNMENTS);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.split('/').nth(2).unwrap();

    let waits: Vec<_> = std::thread::scope(|scope| {
        let students: Vec<_> =
            (0..STUDENTS).map(|number| scope.spawn(move || student(address, number))).collect();
        students.into_iter().map(|student| student.join()).collect()
    });
    let peak = peak_mb(server.id()).unwrap();
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&server),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    server.wait().unwrap();

    let mut waits: Vec<f64> = waits.into_iter().map(Result::unwrap).collect();
    waits.sort_by(f64::total_cmp);
    table(&["right reports", "first", "median", "last", "server's peak memory"]);
    let [first, median, last] = [0, STUDENTS / 2, STUDENTS - 1].map(|place| waits[place]);
    println!(
        "| {} of {STUDENTS} | {first:.1} s | {median:.1} s | {last:.1} s | {peak:.0} MB |",
        waits.len()
    );
}
