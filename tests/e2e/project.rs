//! A project in parts: making one, finding each part, and the commands that take one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use predicates::str::{contains, starts_with};
use serde_json::Value;
use tempfile::TempDir;

use crate::server::{Form, Server};
use crate::support::{
    LABCHECK, labcheck, repo, report, requirement, shared_cache, with_status, write,
};

pub const GREET: &str = "print('hello')\n";
pub const SHOUT: &str = "print('HEY!')\n";
/// Part 2, with a fault.
pub const WHISPER: &str = "print('hey!')\n";

/// A sample, as `3` for the plain one or `3/many-faults`.
pub fn gettysburg(sample: &str) -> String {
    let (part, name) = sample.split_once('/').unwrap_or((sample, "plain"));
    fs::read_to_string(repo(&format!("fixtures/gettysburg-{part}/samples/{name}.cpp"))).unwrap()
}

/// `greet` is worth 25 points, and `shout` 75.
pub fn two_parts(folder: &Path) {
    let parts = "[{ assignment = 'greet', weight = 1 }, { assignment = 'shout', weight = 3 }]";
    let manifest = format!("version = 2\nid = 'voices'\ntitle = 'Voices'\npart = {parts}\n");
    write(folder, "assignment.toml", manifest);
    for (id, word, exact) in [("greet", "hello", "hello"), ("shout", "hey", "HEY")] {
        let manifest = format!(
            "version = 2\nid = '{id}'\ntitle = 'To {id}'\nlanguages = ['python']\nscript = 'rules.lua'\n\
             requirement = [\n\
             {{ id = 'builds', rule = 'It compiles.', points = 1, check = 'builds' }},\n\
             {{ id = 'word', rule = 'It has the word.', points = 4, check = 'script' }},\n\
             {{ id = 'case', rule = 'It has the case.', points = 4, check = 'script' }},\n\
             {{ id = 'style', rule = 'It is tidy.', points = 1, check = 'manual' }}]\n"
        );
        let rules = format!(
            "function judge_runs()
               local run = lab.run{{name = 'once', input = {{}}}}
               local wrong = {{message = 'It said ' .. run.text, run = run}}
               if run.text:lower():find('{word}') then lab.pass('word') else lab.fail('word', wrong) end
               if run.text:find('{exact}') then lab.pass('case') else lab.fail('case', wrong) end
             end"
        );
        write(folder, &format!("{id}/assignment.toml"), manifest);
        write(folder, &format!("{id}/rules.lua"), rules);
    }
}

/// The project `lab`, and a student's `work`.
struct Home(TempDir);

impl Home {
    fn new(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        two_parts(&home.path("lab"));
        files.iter().for_each(|(name, text)| drop(write(&home.path("work"), name, text)));
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, command: &str) -> assert_cmd::assert::Assert {
        labcheck().current_dir(self.0.path()).args(command.split(' ')).assert()
    }

    fn report(&self, assignment: &str) -> Value {
        report(self.path(assignment), self.path("work"))
    }
}

/// Each part's score, with `?` where more than its style is open.
fn scores(report: &Value) -> String {
    let doubts = with_status(report, "review");
    let score = |part: &Value| {
        let is_open = doubts.iter().any(|id| id.starts_with(part["id"].as_str().unwrap()));
        format!("{}{}", part["score"].as_f64().unwrap(), if is_open { "?" } else { "" })
    };
    report["parts"].as_array().unwrap().iter().map(score).collect::<Vec<_>>().join(" ")
}

#[test]
fn parts_are_found_by_name_and_else_by_fit() {
    let importing = "from words import word\nprint(word)\n";
    for (expected, files) in [
        ("22.5 37.5", &[("PartOne.py", GREET), ("p2/main.py", WHISPER)][..]),
        ("22.5 37.5", &[("b.py", GREET), ("a.py", WHISPER)]),
        ("0 67.5", &[("main.py", SHOUT)]),
        // A name is the student's own word, whatever the program does.
        ("2.5 7.5", &[("part2.py", GREET), ("part1.py", SHOUT)]),
        ("22.5 67.5", &[("a/part1.py", GREET), ("b/part1.py", SHOUT)]),
        ("22.5 0?", &[("part1.py", GREET), ("part2.py", SHOUT), ("part2 new.py", WHISPER)]),
        ("22.5 0?", &[("part1.py", GREET), ("part2.rar", "")]),
        (
            "22.5 67.5",
            &[("part1.py", GREET), ("part2.py", importing), ("words.py", "word = 'HEY'")],
        ),
        ("22.5 67.5", &[("part1.py", GREET), ("part2.py", "import part1\nprint('HEY')")]),
        (
            "22.5 67.5",
            &[
                ("x/main.py", importing),
                ("x/words.py", "word = 'hello'"),
                ("y/main.py", importing),
                ("y/words.py", "word = 'HEY'"),
            ],
        ),
    ] {
        assert_eq!(scores(&Home::new(files).report("lab")), expected, "{files:?}");
    }
}

#[test]
fn the_report_has_a_section_a_part_and_says_what_was_chosen() {
    let home = Home::new(&[("part1.py", GREET), ("main.py", WHISPER)]);
    let report = home.report("lab");
    assert_eq!(report["max_score"], 100.0);
    assert_eq!(report["files"], serde_json::json!(["greet/part1.py", "shout/main.py"]));
    assert_eq!(requirement(&report, "shout/case")["case"], "shout/once");
    for format in ["text", "html"] {
        home.run(&format!("check lab work --format {format}"))
            .code(1)
            .stdout(contains("To greet"))
            .stdout(contains("Took part1.py for this part, by its name."));
    }
    home.run("check lab work --skip shout/case --case shout/once")
        .success()
        .stdout(contains("The run shout/once"));
    home.run("check lab work --case once").code(2).stderr(contains("such as greet/once"));
}

#[test]
fn checking_one_part_picks_its_work() {
    let home = Home::new(&[("a.py", GREET), ("b.py", SHOUT)]);
    for (part, file) in [("lab/greet", "a.py"), ("lab/shout", "b.py")] {
        let report = home.report(part);
        assert_eq!((&report["score"], &report["files"][0]), (&9.0.into(), &file.into()));
    }

    let home = Home::new(&[("3", "Part3"), ("5", "Part5")].map(|(n, name)| (name, gettysburg(n))));
    home.run("check gettysburg-3 work").success().stdout(contains("Took Part3.cpp"));
    home.run("check gettysburg-4 work").code(2).stderr(contains("none of them is this part"));
}

#[test]
fn zips_keep_the_names_of_their_parts() {
    let home = Home::new(&[("Part1/main.py", SHOUT), ("Part2/main.py", SHOUT)]);
    for part in ["Part1", "Part2"] {
        let mut zip = Command::new("python3");
        zip.args(["-m", "zipfile", "-c", &format!("../{part}.zip"), "main.py"]);
        assert!(zip.current_dir(home.path("work").join(part)).status().unwrap().success());
        fs::remove_dir_all(home.path("work").join(part)).unwrap();
    }
    assert_eq!(scores(&home.report("lab")), "2.5 67.5");
}

#[test]
fn two_programs_for_one_assignment_are_refused() {
    let home = Home::new(&[("a.py", SHOUT), ("b.py", WHISPER)]);
    home.run("check lab/shout work")
        .code(2)
        .stdout("")
        .stderr(starts_with("error: nothing was checked. There are several programs here"));
    home.run("check lab/shout work --format gradescope")
        .code(1)
        .stdout(contains("Nothing was graded: There are several programs"));
}

#[test]
fn the_self_check_page_takes_a_project_and_refuses_two_programs() {
    let home = Home::new(&[("a.py", GREET)]);
    let server = Server::start(home.path("lab"), &[home.path("lab/shout").to_str().unwrap()]);
    let send = |id: &str, first: &str| {
        let form = Form::with_file("main.py", first).file("main.py", SHOUT);
        server.post(&format!("/check/{id}"), &[("Accept", "application/json")], &form)
    };
    assert_eq!(scores(&send("voices", GREET).json()), "22.5 67.5");
    send("shout", WHISPER).assert_refused(422, "Nothing was checked: There are several programs");
}

#[test]
fn c_files_go_with_the_programs_that_use_them() {
    let pledge = gettysburg("1");
    let using =
        format!("#include \"pause.h\"\n{}", gettysburg("2").replace("return 0;", "return done();"));
    let home = Home::new(&[
        ("a.cpp", &*pledge),
        ("b.cpp", &using),
        ("pause.h", "int done();\n"),
        ("ending.cpp", "#include \"pause.h\"\nint done() { return 0; }\n"),
        ("part3.cpp", "int mian( {\n"),
    ]);
    let report = report("gettysburg", home.path("work"));
    assert_eq!(with_status(&report, "fail")[0], "gettysburg-3/builds");
    assert!(scores(&report).starts_with("17 18 0"), "{}", scores(&report));
    assert!(report["files"].as_array().unwrap().contains(&"gettysburg-2/ending.cpp".into()));
}

#[test]
fn a_project_is_shown_copied_and_exported() {
    let home = Home::new(&[("part1.py", GREET), ("part2.py", WHISPER)]);
    home.run("show lab")
        .success()
        .stdout(contains("Parts: 100 points"))
        .stdout(contains("shout/case"));
    home.run("show gettysburg --format markdown")
        .success()
        .stdout(contains("| `gettysburg-3/flip` | 3 |"));
    home.run("reference gettysburg").code(2).stderr(contains("labcheck reference gettysburg-1"));
    for (command, copy) in [
        ("export student lab --out bundle", "bundle"),
        ("export student lab --out bundle.zip", "bundle.zip"),
        ("new copy --from lab", "copy"),
    ] {
        home.run(command).success();
        assert_eq!(scores(&home.report(copy)), "22.5 37.5", "{command}");
    }
}

#[test]
fn a_mistake_in_a_project_is_named() {
    let home = Home::new(&[("a.py", GREET)]);
    let manifest = fs::read_to_string(home.path("lab/assignment.toml")).unwrap();
    for (old, new, cause) in [
        ("weight = 3", "weight = 0", "this weight is out of range"),
        ("'shout'", "'shoot'", "the part `shoot` in lab/assignment.toml: it is neither a folder"),
        ("'shout'", "'greet'", "another part has the id `greet`"),
        ("'shout'", "'.'", "it is a project itself"),
        ("version = 2", "version = 1", "parts need version 2"),
        ("title", "languages = ['c']\ntitle", "a project has no `languages` of its own"),
    ] {
        write(&home.path("lab"), "assignment.toml", manifest.replace(old, new));
        home.run("check lab work").code(2).stderr(contains(cause));
    }
}

#[test]
fn a_project_of_ones_own_is_made_and_graded_as_the_manual_says() {
    let page = fs::read_to_string(repo("docs/projects.md")).unwrap();
    let home = tempfile::tempdir().unwrap();
    let mut copy = Command::new("cp");
    assert!(
        copy.arg("-r").arg(repo("docs/project/.")).arg(home.path()).status().unwrap().success()
    );
    let binaries = Path::new(LABCHECK).parent().unwrap().display();
    let path = format!("{binaries}:{}", std::env::var("PATH").unwrap());
    let shell = |script: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(home.path()).env("PATH", &path);
        let output = shell.env("LABCHECK_CACHE", shared_cache()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let own = page.split("## Your own project").nth(1).unwrap();
    shell(own.split("```sh\n").nth(1).unwrap().split("```").next().unwrap());
    let grades = fs::read_to_string(home.path().join("results/grades.csv")).unwrap();
    for row in ["ada,ada,graded,100,100,0,yes", "ben,ben,graded,40,100,0,yes"] {
        assert!(grades.contains(row), "{grades}");
    }

    // A hidden case counts on Gradescope, and is in no bundle and no result.
    let manifest = home.path().join("shapes/box/assignment.toml");
    let hidden = "\n[[case]]\nname = 'secret'\ninput = ['7919', '2']\nhidden = true\n";
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap() + hidden).unwrap();
    let cheat =
        "w, h = int(input('Width: ')), int(input('Height: '))\nprint('Area:', w * h % 999)\n";
    write(home.path(), "submission/part2.py", cheat);
    shell(
        "labcheck snapshot shapes --accept
         labcheck validate shapes --mutants 0
         labcheck export student shapes --out bundle
         labcheck reference bundle | grep 'Sample run: square/case-1'
         if grep -r 7919 bundle; then exit 1; fi
         labcheck export gradescope shapes --out auto.zip --binary /bin/true
         python3 -m zipfile -e auto.zip auto
         labcheck check auto/assignment submission --hidden --format gradescope > auto.json || true",
    );
    let results = fs::read_to_string(home.path().join("auto.json")).unwrap();
    assert!(results.contains("only in a hidden case") && !results.contains("7919"), "{results}");
}
