//! Finds out whether this machine can grade, by building and running a small program in each language.

use anyhow::{Result, bail, ensure};

use crate::build::{Outcome, Toolchains};
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{Ending, Plan, Reply};
use crate::submission::Submission;

/// Each reads a number, and prints it plus a random digit.
const TRIALS: [(Language, &str); 3] = [
    (
        Language::Cpp,
        "#include <cstdlib>\n#include <iostream>\n\
         int main() { int n; std::cin >> n; std::cout << n + rand() % 10; }",
    ),
    (
        Language::Java,
        "class Trial { public static void main(String[] args) {\n\
         System.out.print(new java.util.Scanner(System.in).nextInt() + (int) (Math.random() * 10)); } }",
    ),
    (Language::Python, "import random\nprint(int(input()) + random.randrange(10), end='')"),
];

pub struct Finding {
    pub subject: String,
    /// What was found, or what is wrong and how to mend it.
    pub result: Result<String, String>,
}

pub fn examine(toolchains: &Toolchains) -> Vec<Finding> {
    let finding = |subject: &str, result| Finding { subject: subject.to_owned(), result };
    let mut findings: Vec<_> = TRIALS
        .iter()
        .map(|(language, text)| {
            finding(
                &language.to_string(),
                try_out(toolchains, *language, text).map_err(|error| format!("{error:#}")),
            )
        })
        .collect();

    let confinement = toolchains.confinement();
    findings.push(finding(
        "Sandbox",
        match confinement.is_complete() {
            true => Ok(confinement.to_string()),
            false => Err(format!(
                "{confinement}. `check` still works; `grade` needs --unconfined, and `serve` will not \
                 start. Use Linux 6.2 or later with Landlock enabled (on WSL, run `wsl --update`)"
            )),
        },
    ));
    let reads = match confinement.notification {
        true => "seen by seccomp notification",
        false => "seen through /proc, which is slower; a program cannot start other processes",
    };
    findings.push(finding("Reads", Ok(reads.to_owned())));
    findings.extend(toolchains.cache().map(|cache| {
        let folder = cache.folder().display();
        finding("Cache", match cache.is_writable() {
            true => Ok(folder.to_string()),
            false => Err(format!("cannot write to {folder}, so every run is slow. Set LABCHECK_CACHE to another folder")),
        })
    }));
    findings
}

fn try_out(toolchains: &Toolchains, language: Language, text: &str) -> Result<String> {
    let source =
        Source { name: format!("Trial.{}", language.extension()), language, text: text.to_owned() };
    let submission = Submission { sources: vec![source], ..Submission::default() };
    let build = toolchains.build(&submission, &[language], &Limits::default())?;
    let mut program = match build.outcome {
        Outcome::Built(program) => program,
        Outcome::Failed(why) | Outcome::Doubtful(why) => {
            bail!("{} refuses a correct program: {why}", build.toolchain)
        }
    };
    let plan =
        Plan { draws: crate::reference::Draw::new(7, 10).into_iter().collect(), ..Plan::default() };
    let run = program.run(&plan, &mut |_| Ok(Reply::Line("30".to_owned())))?;
    let printed: String = run.turns.iter().map(|turn| turn.output.as_str()).collect();
    ensure!(
        run.ending == Ending::Exited && printed == "37",
        "a program built by {} should print 37, and printed {printed:?} ({:?})",
        build.toolchain,
        run.ending
    );
    Ok(build.toolchain)
}
