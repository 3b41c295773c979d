//! Finds out whether this machine can grade, by running a small program for each language and guard.

use anyhow::{Result, bail, ensure};

use crate::build::{Outcome, Toolchains};
use crate::cache::Cache;
use crate::language::{Language, Source};
use crate::limits::Limits;
use crate::run::{self, Confinement, Ending, Guard, Plan, Reply};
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

pub struct Diagnosis {
    pub topic: String,
    /// What was found, or what is wrong and how to mend it.
    pub result: Result<String>,
}

fn diagnosis(topic: &str, result: Result<String>) -> Diagnosis {
    Diagnosis { topic: topic.to_owned(), result }
}

/// The sandbox comes first: where no program runs in it, the compilers are not to blame.
pub fn examine() -> Result<Vec<Diagnosis>> {
    let confinement = run::kernel_features()?;
    let guards = match run::try_guards(confinement) {
        Ok(guards) => guards,
        Err(error) => return Ok(vec![diagnosis("Sandbox", Err(error))]),
    };
    let mut found = vec![diagnosis("Sandbox", sandbox(confinement))];
    found.extend(guards.iter().map(|guard| diagnosis(guard.name, held(guard))));
    let reads = reads(confinement);
    let can_grade = reads.is_ok();
    found.push(diagnosis("Reads", reads));
    if can_grade {
        let toolchains = Toolchains::open()?;
        for (language, text) in TRIALS {
            found.push(diagnosis(&language.to_string(), try_out(&toolchains, language, text)));
        }
        found.extend(toolchains.cache().map(|own| diagnosis("Cache", cache(own))));
    }
    Ok(found)
}

fn sandbox(confinement: Confinement) -> Result<String> {
    ensure!(
        confinement.is_complete(),
        "{confinement}. `check` only warns; `grade` needs --unconfined, and `serve` will not start. \
         Use Linux 5.13 or later with Landlock enabled (on WSL, run `wsl --update`)"
    );
    Ok(confinement.to_string())
}

fn held(guard: &Guard) -> Result<String> {
    ensure!(guard.allowed.is_empty(), "a program could {}", guard.allowed.join(", "));
    Ok(format!("a program could not {}", guard.refused.join(", ")))
}

fn reads(confinement: Confinement) -> Result<String> {
    run::try_reads(confinement)?;
    let how = match confinement.notification {
        true => "seen by seccomp notification",
        false => "seen through /proc, which is slower; a program cannot start other processes",
    };
    Ok(how.to_owned())
}

fn cache(cache: &Cache) -> Result<String> {
    let folder = cache.folder().display();
    ensure!(
        cache.is_writable(),
        "cannot write to {folder}, so every run is slow. Set LABCHECK_CACHE to another folder"
    );
    Ok(folder.to_string())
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
