//! Trouble with the machine is never a grade.

use std::os::unix::fs::symlink;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::bare::{Bare, json, printed};
use crate::support::{skip, with_status, without_calls, without_landlock};

const HELLO: &str = "#include <iostream>\nint main() { std::cout << \"hello\"; }";

fn assert_no_grade(output: &Output, words: &str) {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert!(
        output.stdout.is_empty() && String::from_utf8_lossy(&output.stderr).contains(words),
        "{output:?}"
    );
}

fn assert_hello(output: &Output) {
    assert_eq!(printed(&json(output)), ["hello"]);
    assert!(output.status.success());
}

#[test]
fn a_missing_compiler_is_named_with_how_to_install_it() {
    let bare = Bare::new();
    for (name, package) in
        [("a.cpp", "apt install g++"), ("A.java", "default-jdk"), ("a.py", "python3")]
    {
        assert_no_grade(
            &bare.check(name, "").env("PATH", bare.path("tmp")).output().unwrap(),
            package,
        );
    }
    let doctor = bare.labcheck().arg("doctor").env("PATH", bare.path("tmp")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&doctor.stdout).matches("apt install").count(), 3);
}

#[test]
fn doctor_tries_out_each_language() {
    let output = Bare::new().labcheck().arg("doctor").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        ["g++", "javac", "Python 3", "Landlock ABI"].iter().all(|found| text.contains(found)),
        "{text}"
    );
    assert!(!text.contains("missing"), "{text}");
}

/// What `doctor` finds missing on that kernel, apart from the compilers, which it is not shown.
fn missing(bare: &Bare, kernel: &str) -> Vec<String> {
    let mut doctor = bare.labcheck();
    doctor.arg("doctor").envs(bare.kernel(kernel)).env("PATH", bare.path("tmp"));
    let text = String::from_utf8(doctor.output().unwrap().stdout).unwrap();
    assert!(text.contains("Reads"), "{text}");
    let lines = text.lines().filter(|line| !line.contains("apt install"));
    lines.filter_map(|line| Some(line.split_once(" missing ")?.0.trim().to_owned())).collect()
}

#[test]
fn doctor_tries_out_each_guard() {
    let bare = Bare::new();
    for kernel in ["abi1", "abi2", "abi6 no-scopes", "no-listener"] {
        assert_eq!(missing(&bare, kernel), [""; 0], "{kernel}");
    }
    without_landlock(|| assert_eq!(missing(&bare, ""), ["Sandbox", "Files"]));
    assert_eq!(
        without_calls(&[libc::SYS_seccomp], || missing(&bare, "abi5")),
        ["Sandbox", "Files", "Network", "Signals"]
    );
}

#[test]
fn where_reads_cannot_be_seen_nothing_is_graded() {
    let (bare, kernel) = (Bare::new(), "no-listener no-syscall");
    let output = bare.check("a.py", "input()").envs(bare.kernel(kernel)).output().unwrap();
    assert_no_grade(&output, "cannot see when a program waits for input");
    assert_eq!(missing(&bare, kernel), ["Reads"]);
}

#[test]
fn a_compiler_that_fails_by_itself_is_no_compile_error() {
    let bare = Bare::new();
    for complaint in [
        "a.cpp:1:1: fatal error: cannot write: No space left on device",
        "cannot execute 'cc1plus'",
    ] {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo 'g++ 99.0' && exit\necho \"{complaint}\"; exit 1"
        );
        let draft = bare.write("draft", &script);
        let mut install = Command::new("install");
        assert!(
            install
                .arg("-D")
                .arg(draft)
                .arg(bare.path("tools/bin/g++"))
                .status()
                .unwrap()
                .success()
        );
        let output =
            bare.check("a.cpp", HELLO).env("PATH", bare.path("tools/bin")).output().unwrap();
        assert_no_grade(&output, complaint);
    }
}

#[test]
fn clang_serves_where_there_is_no_gcc() {
    let Ok(clang) = which::which("clang++") else {
        return skip("clang++");
    };
    let bare = Bare::new();
    std::fs::create_dir(bare.path("tools")).unwrap();
    symlink(clang, bare.path("tools/clang++")).unwrap();
    let source = "#include <iostream>\nvoid main() { std::cout << std::setw(1) << \"hello\"; }";
    let output = bare.check("a.cpp", source).env("PATH", bare.path("tools")).output().unwrap();
    assert_hello(&output);
    assert!(json(&output)["toolchain"].as_str().unwrap().contains("clang"));
}

#[test]
fn a_toolchain_that_refuses_the_steering_of_engines_builds_without_it() {
    let source =
        "#include <cstdio>\n#include <random>\nint main() { printf(\"%lu\", std::mt19937(1)()); }";
    for refused in ["engines.cpp", "engines.o"] {
        let bare = Bare::new().with_own_cache();
        let script = format!(
            "#!/bin/sh\ncase \"$*\" in *{refused}*) exit 1;; esac\nexec /usr/bin/g++ \"$@\""
        );
        let mut install = Command::new("install");
        install.arg("-D").arg(bare.write("draft", &script)).arg(bare.path("tools/bin/g++"));
        assert!(install.status().unwrap().success());
        let output =
            bare.check("a.cpp", source).env("PATH", bare.path("tools/bin")).output().unwrap();
        assert_eq!(printed(&json(&output)), ["1791095845"], "{refused}");
    }
}

#[test]
fn check_goes_on_without_kernel_features_and_says_so() {
    let bare = Bare::new();
    let calls = [
        libc::SYS_landlock_create_ruleset,
        libc::SYS_seccomp,
        libc::SYS_pidfd_open,
        libc::SYS_close_range,
    ];
    let output = without_calls(&calls, || bare.check("a.cpp", HELLO).output().unwrap());
    assert_hello(&output);
    assert_eq!(json(&output)["sandbox"]["landlock"], 0);
    assert_eq!(json(&output)["sandbox"]["seccomp"], false);
    assert!(String::from_utf8_lossy(&output.stderr).contains("no Landlock"));
}

#[test]
fn a_cache_may_be_shared_damaged_or_unwritable() {
    let mut bare = Bare::new().with_own_cache();
    let together = ["a.cpp", "b.cpp"]
        .map(|name| bare.check(name, HELLO).stdout(Stdio::piped()).spawn().unwrap());
    together.into_iter().for_each(|child| assert_hello(&child.wait_with_output().unwrap()));

    for entry in std::fs::read_dir(bare.cache.join("entries-1")).unwrap() {
        let path = entry.unwrap().path();
        let mut content = std::fs::read(&path).unwrap();
        let middle = content.len() / 2;
        content[middle] ^= 1;
        std::fs::write(path, content).unwrap();
    }
    assert_hello(&bare.check("a.cpp", HELLO).output().unwrap());

    bare.cache = bare.write("a-file", "").join("cache");
    assert_hello(&bare.check("a.cpp", HELLO).output().unwrap());
}

#[test]
fn an_executable_is_checked_and_a_foreign_one_is_sent_back() {
    let bare = Bare::new();
    let source = bare.write("a.cpp", HELLO);
    assert!(
        Command::new("g++")
            .arg(source)
            .arg("-o")
            .arg(bare.path("game"))
            .status()
            .unwrap()
            .success()
    );
    let check = |name| {
        bare.labcheck().args(["check", "./bare", name, "--format", "json"]).output().unwrap()
    };
    assert_eq!(with_status(&json(&check("game")), "pass"), ["builds", "finishes", "ran"]);
    bare.write("game.exe", "MZ");
    assert_no_grade(&check("game.exe"), "give the source instead");
}

/// Sends `signal` to a labcheck whose program and that program's child are asleep.
fn signalled(bare: &Bare, signal: Signal) -> Output {
    let manifest = std::fs::read_to_string(bare.path("bare/assignment.toml")).unwrap();
    bare.write("bare/assignment.toml", &(manifest + "[limits]\nwall_seconds = 60\n"));
    let source = "#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n\
                  int main(void) { signal(SIGHUP, SIG_IGN); if (!fork()) fopen(\"up\", \"w\"); alarm(60); pause(); }";
    let mut labcheck = bare.check("waits.c", source).stdout(Stdio::piped()).spawn().unwrap();
    let sandboxes = || std::fs::read_dir(bare.path("tmp")).unwrap().flatten();
    while !sandboxes().any(|sandbox| sandbox.path().join("work/up").exists()) {
        assert!(labcheck.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(bare.labcheck().arg("list").output().unwrap().status.success());
    assert_eq!(
        (bare.programs_running(), bare.leftovers()),
        (3, 1),
        "another labcheck lets them be"
    );
    kill_process(Pid::from_child(&labcheck), signal).unwrap();
    labcheck.wait_with_output().unwrap()
}

#[test]
fn an_interrupt_leaves_no_process_and_no_scratch_folder() {
    let bare = Bare::new();
    let output = signalled(&bare, Signal::INT);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0));
    assert_eq!((bare.programs_running(), bare.leftovers()), (0, 0));
}

#[test]
fn no_program_outlives_a_labcheck_that_is_killed_and_the_next_clears_its_folders() {
    for bare in Bare::for_each_user() {
        signalled(&bare, Signal::KILL);
        let are_gone = |_| {
            std::thread::sleep(Duration::from_millis(20));
            bare.programs_running() == 0
        };
        assert!((0..1000).any(are_gone));
        let kept = bare.write("tmp/labcheck-notes/file", "the user's own");
        assert_eq!(bare.leftovers(), 2);
        assert!(bare.labcheck().arg("list").output().unwrap().status.success());
        assert!(bare.leftovers() == 1 && kept.exists());
    }
}
