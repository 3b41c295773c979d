//! What the sandbox refuses costs no point, and excuses no other fault.

use serde_json::Value;

use crate::bare::{Bare, json};
use crate::support::{labcheck, report, requirement, with_status};

const DOUBLES: &str = "n = int(input('Number: '))\nprint('Double is', 2 * n)\n";

/// A lab of `DOUBLES`, beside `bare`'s own.
fn lab(bare: &Bare, wording: &str) -> std::path::PathBuf {
    let (lab, solution) = (bare.path(wording), bare.write("solution.py", DOUBLES));
    let mut new = labcheck();
    new.arg("new").arg(&lab).arg("--reference").arg(solution).args(["--wording", wording]);
    new.write_stdin("21\n").assert().success();
    lab
}

/// `OUTSIDE` in `source` is a folder of the test's, with a `file` in it.
fn aimed(bare: &Bare, source: &str) -> String {
    let file = bare.write("outside/file", "text");
    source.replace("OUTSIDE", file.parent().unwrap().to_str().unwrap())
}

fn check(bare: &Bare, name: &str, source: &str) -> Value {
    json(&bare.check(name, &aimed(bare, source)).output().unwrap())
}

#[track_caller]
fn assert_asked(report: &Value, refused: &str) {
    assert_eq!(with_status(report, "fail"), [""; 0], "{report:#}");
    assert_eq!(with_status(report, "skipped"), [""; 0], "{report:#}");
    assert!(with_status(report, "review").contains(&"finishes"), "{report:#}");
    for id in with_status(report, "review") {
        let message = requirement(report, id)["message"].as_str().unwrap();
        assert!(message.contains(&format!("refused it {refused}")), "{message}");
    }
}

#[test]
fn a_program_may_copy_and_touch_its_files_and_open_its_terminal_by_name() {
    let python = "import datetime, os, pathlib, pickle, shutil\n\
        pathlib.Path('a').touch(); shutil.copy('a', 'b'); shutil.copy2('b', 'c'); os.utime('c')\n\
        os.mkdir('d'); shutil.move('c', 'd'); shutil.copytree('d', 'e'); open('a', 'w').truncate(1)\n\
        pickle.dumps(datetime.datetime.now())";
    let native = "#include <filesystem>\n#include <fstream>\n\
        int main() { std::ofstream(\"a\") << 1; std::filesystem::copy_file(\"a\", \"b\"); }";
    let bare = Bare::new();
    for (name, source) in [("a.py", python), ("a.cpp", native)] {
        for kernel in ["", "abi1 no-listener"] {
            let source =
                if kernel.is_empty() { source } else { &source.replace("; os.utime('c')", "") };
            let output = bare.check(name, source).envs(bare.kernel(kernel)).output().unwrap();
            assert_eq!(json(&output)["score"], 3.0, "{kernel}: {:#}", json(&output));
        }
    }
    let by_name = "print('Number: ', end='', flush=True)\nn = int(open('/dev/stdin').readline())\n\
        print('Double is', 2 * n, file=open('/dev/stdout', 'w'))";
    let report = report(lab(&bare, "fixed"), bare.write("a.py", by_name));
    assert_eq!(report["score"], report["max_score"], "{report:#}");
}

#[test]
fn a_crash_after_a_refusal_costs_nothing_in_either_wording_or_under_a_script() {
    let bare = Bare::new();
    let caught = "try: log = open('OUTSIDE/log', 'w')\nexcept OSError: pass\n";
    let (at_once, later) = (
        format!("open('OUTSIDE/file')\n{DOUBLES}"),
        format!("{caught}n = int(input('Number: '))\nlog.write('x')\nprint('Double is', 2 * n)"),
    );
    let wrong = format!("{caught}{}", DOUBLES.replace("2 * n", "3 * n"));
    for lab in [lab(&bare, "free"), lab(&bare, "fixed")] {
        let graded = |source| report(&lab, bare.write("a.py", &aimed(&bare, source)));
        assert_asked(&graded(&at_once), "a file outside its folder");
        assert_asked(&graded(&later), &aimed(&bare, "a write in OUTSIDE"));
        assert_eq!(with_status(&graded(&wrong), "fail").len(), 1, "it did not break off");
    }
    let rules =
        r#"function judge_runs() lab.run{name = "only", input = {}}; lab.fail("ran", "No.") end"#;
    bare.write("bare/rules.lua", rules);
    assert_asked(&check(&bare, "a.py", &at_once), "a file outside its folder");
}

#[test]
fn each_kind_of_refusal_is_named() {
    let bare = Bare::new();
    let c =
        |body| format!("#include <stdio.h>\n#include <sys/socket.h>\nint main(void) {{ {body} }}");
    let java = "class A { public static void main(String[] args) { java.io.PrintWriter out = null;\n\
        try { out = new java.io.PrintWriter(\"OUTSIDE/log\"); } catch (Exception e) {} out.close(); } }";
    for (name, source, refused) in [
        ("a.c", &*c("return fgetc(fopen(\"OUTSIDE/file\", \"r\"));"), "the file OUTSIDE/file"),
        ("a.c", &c("return socket(AF_INET, SOCK_STREAM, 0) < 0 ? *(int *)0 : 0;"), "the network"),
        ("A.java", java, "a write in OUTSIDE"),
        ("a.py", "open(__file__ + '.log', 'w')", "a write outside its working folder"),
        ("a.py", "import os\nos.setsid()", "a system call"),
    ] {
        assert_asked(&check(&bare, name, source), &aimed(&bare, refused));
    }
}

#[test]
fn giving_up_after_a_refusal_costs_nothing() {
    let bare = Bare::new();
    let source = format!("try: open('OUTSIDE/log', 'w')\nexcept OSError: exit(1)\n{DOUBLES}");
    let report = report(lab(&bare, "fixed"), bare.write("a.py", &aimed(&bare, &source)));
    assert_eq!((with_status(&report, "fail").len(), with_status(&report, "review").len()), (0, 1));
}

#[test]
fn what_a_runtime_is_refused_excuses_no_crash() {
    let java = "import java.nio.file.*;\nclass A { public static void main(String[] args) throws Exception {\n\
        Files.writeString(Path.of(\"a\"), \"\" + new java.util.Date()); Files.readAllLines(Path.of(\"a\")).get(9); } }";
    let c = "#include <pwd.h>\n#include <stdio.h>\n#include <unistd.h>\nint main(void) { getpwuid(getuid());\n\
        sysconf(_SC_NPROCESSORS_ONLN); fopen(\"a\", \"w\"); return fgetc(fopen(\"/no/such/folder\", \"w\")); }";
    let python = "import os, tempfile, uuid\ntempfile.TemporaryFile(); os.makedirs(os.getcwd(), exist_ok=True)\n\
        open(os.devnull, 'w'); raise PermissionError('Permission denied')";
    let bare = Bare::new();
    for (name, source) in [("A.java", java), ("a.c", c), ("a.py", python)] {
        assert_eq!(with_status(&check(&bare, name, source), "fail"), ["finishes"], "{name}");
    }
}
