//! Real programs, really built and run.

mod forgiving;
mod libraries;
mod limits;
mod newer;
mod older;
mod runaways;
mod server;
mod steering;
mod terminal;

use super::*;
use crate::run::{Ending, Plan, Reply, Transcript};

fn toolchains() -> Toolchains {
    let beside_the_tests = std::env::current_exe().unwrap().with_file_name("labcheck-cache");
    let mut toolchains = Toolchains::open().unwrap();
    toolchains.site.cache = Cache::at(&beside_the_tests);
    toolchains
}

fn build_in(toolchains: &Toolchains, files: &[(&str, &str)], limits: &Limits) -> Build {
    let files = files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().to_vec()));
    let submission = Submission::from_files(files.collect(), limits).unwrap();
    toolchains.build(&submission, &[], limits).unwrap()
}

pub struct Tested(Box<dyn Program>);

impl From<Build> for Tested {
    fn from(build: Build) -> Self {
        match build.outcome {
            Outcome::Built(program) => Self(program),
            Outcome::Failed(why) | Outcome::Doubtful(why) => panic!("{why}"),
        }
    }
}

impl Tested {
    fn new(name: &str, text: &str) -> Self {
        build_in(&toolchains(), &[(name, text)], &Limits::default()).into()
    }

    fn run(&mut self, plan: &Plan, lines: &[&str]) -> Transcript {
        let mut lines = lines.iter();
        let mut typist =
            |_: &[_]| Ok(lines.next().map_or(Reply::Nothing, |l| Reply::Line(l.to_string())));
        self.0.run(plan, &mut typist).unwrap()
    }

    /// The screen of a run that ends well, with typed lines in brackets.
    fn screen(&mut self, plan: &Plan, lines: &[&str]) -> String {
        let run = self.run(plan, lines);
        assert_eq!(run.ending, Ending::Exited, "{run:?}");
        screen(&run)
    }
}

fn screen(run: &Transcript) -> String {
    let typed =
        |typed: &Option<String>| typed.as_ref().map_or(String::new(), |line| format!("[{line}]"));
    run.turns.iter().map(|turn| turn.output.clone() + &typed(&turn.typed)).collect()
}

fn draws(list: &str) -> Plan {
    Plan { draws: list.split(',').map(|draw| draw.parse().unwrap()).collect(), ..Plan::default() }
}

fn start(start: u32) -> Plan {
    Plan { start, ..Plan::default() }
}

fn arg(arg: &str) -> Plan {
    Plan { args: vec![arg.to_owned()], ..Plan::default() }
}
