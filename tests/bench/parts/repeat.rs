//! Every sample gets the same verdicts and messages, however busy the machine is.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use super::class::{ASSIGNMENTS, Class, samples};
use super::measure::{JOBS, table};

const HOGS_A_CORE: usize = 3;

fn under_load<T>(work: impl FnOnce() -> T + Send) -> T
where
    T: Send,
{
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..HOGS_A_CORE * std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = scope.spawn(work).join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap()
    })
}

pub fn run() {
    table(&["assignment", "samples", "differ with one job and warm builds", "differ under load"]);
    for id in ASSIGNMENTS {
        let samples = samples(id);
        let class = Class::new(&samples, samples.len());
        let verdicts = |jobs| {
            let _ = fs::remove_dir_all(class.path("out"));
            let entries =
                fs::read_dir(class.path("cache/entries-1")).into_iter().flatten().flatten();
            for entry in entries
                .filter(|entry| entry.path().extension().is_some_and(|kind| kind == "report"))
            {
                fs::remove_file(entry.path()).unwrap();
            }
            class.grade(id, jobs);
            class
                .students()
                .into_iter()
                .map(|student| student["requirements"].clone())
                .collect::<Vec<_>>()
        };
        let first = verdicts(JOBS);
        let differing = |other: Vec<_>| {
            let differs = samples
                .iter()
                .zip(first.iter().zip(other))
                .filter(|(_, (first, other))| *first != other);
            differs.inspect(|(sample, _)| eprintln!("differs: {}", sample.path.display())).count()
        };
        let warm = differing(verdicts("1"));
        fs::remove_dir_all(class.path("cache")).unwrap();
        let loaded = differing(under_load(|| verdicts("4")));
        println!("| `{id}` | {} | {warm} | {loaded} |", samples.len());
    }
}
