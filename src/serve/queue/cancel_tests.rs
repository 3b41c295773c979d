//! Real checks that would never end, each stuck in another place.

use super::*;
use crate::assignment::Assignment;
use crate::build::Toolchains;
use crate::grader::Grader;
use crate::judge::Options;
use crate::language::{Language, Source};
use crate::submission::Submission;

const NEVER: Duration = Duration::from_secs(3600);
/// Bounds a failing test.
const PATIENCE: Duration = Duration::from_secs(120);

const MANIFEST: &str = "version = 1\nid = 'lab'\ntitle = 'Lab'\nscript = 'rules.lua'\n\
    requirement = [{ id = 'ran', rule = 'It ran.', points = 1, check = 'script' }]\n\
    limits = { cpu_seconds = 600, compile_seconds = 600 }";

/// The loop's few operations are slow ones, so the script's own limit is hours away.
const RULES: &str = r#"function judge_runs()
    local run = lab.run{name = "only", input = {}}
    while run.text:find("stay") do string.rep("x", 100000) end
    lab.pass("ran")
end"#;

/// Each of its constants takes the compiler seconds, in little memory.
fn slow_to_compile() -> String {
    let sum = "constexpr long sum(long s) { for (int i = 0; i < 900; i++) \
               for (int j = 0; j < 900; j++) s += j; return s; }\n";
    let constants: String = (0..900).map(|n| format!("static_assert(sum({n}));\n")).collect();
    format!("{sum}{constants}int main() {{}}")
}

fn check(name: &str, text: &str) -> impl FnOnce() -> Result<f64> + use<> {
    let files = vec![(name.to_owned(), text.as_bytes().to_vec())];
    move || {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("assignment.toml"), MANIFEST)?;
        std::fs::write(folder.path().join("rules.lua"), RULES)?;
        let assignment = Assignment::load(&folder.path().to_string_lossy())?;
        let submission = Submission::from_files(files, &assignment.manifest.limits)?;
        let toolchains = Toolchains::keeping_nothing()?;
        Ok(Grader::new(&toolchains, &assignment, Options::default())?.grade(&submission)?.score)
    }
}

/// With one turn and no stepping aside, the next check starts only when the last has really ended.
fn one_at_a_time(longest: Duration) -> Arc<Queue> {
    Queue::new(1, 2, Pace { slow: NEVER, longest })
}

#[tokio::test]
async fn a_check_that_never_leaves_a_script_is_ended_at_the_limit_and_the_next_is_served() {
    let limit = Duration::from_secs(3);
    let queue = one_at_a_time(limit);
    let too_long = Err(Refusal::TookTooLong(limit));
    assert_eq!(queue.join(check("a.py", "print('stay')")).unwrap().answer().await, too_long);
    // On a busy machine the next one can meet so short a limit too.
    let served = async {
        loop {
            let answer = queue.join(check("a.py", "print('go')")).unwrap().answer().await;
            if answer != too_long {
                return answer;
            }
        }
    };
    assert_eq!(timeout(PATIENCE, served).await, Ok(Ok(1.0)));
}

#[tokio::test]
async fn leaving_ends_a_check_in_a_run_or_in_the_compiler() {
    let queue = one_at_a_time(NEVER);
    for stuck in [check("a.py", "while True: pass"), check("a.cpp", &slow_to_compile())] {
        let mut stuck = queue.join(stuck).unwrap();
        assert!(timeout(Duration::from_secs(1), stuck.answer()).await.is_err());
        drop(stuck);
        let mut next = queue.join(|| Ok(1)).unwrap();
        assert_eq!(timeout(PATIENCE, next.answer()).await, Ok(Ok(1)));
    }
}

#[test]
fn a_cancelled_parse_is_an_error_and_no_garbled_source() {
    let text = "x = 1\n".repeat(1000);
    let source = Source { name: "a.py".into(), language: Language::Python, text };
    let flag = cancel::Flag::default();
    assert!(flag.clone().run(|| Ok(source.tree())).unwrap().is_some());
    flag.cancel();
    assert!(flag.run(|| Ok(source.tree())).is_err());
}
