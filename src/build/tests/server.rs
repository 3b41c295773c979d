//! One process serves many runs, and no run can tell.

use std::io::Write;

use super::*;

#[test]
fn nothing_passes_from_one_native_run_to_the_next() {
    let mut program = Tested::new(
        "leaky.cpp",
        r#"#include <cstdio>
        #include <cstdlib>
        #include <csignal>
        #include <ctime>
        #include <fcntl.h>
        #include <sys/resource.h>
        #include <termios.h>
        #include <unistd.h>
        int runs, first = rand();
        int main(int count, char **args) {
            rlimit files;
            getrlimit(RLIMIT_NOFILE, &files);
            printf("%d %d %p %p %d %d %d?", ++runs, first, new int, &files, access("f", F_OK), fcntl(0, F_GETFL), (int)files.rlim_cur);
            getchar();
            printf("%ld", time(0));
            fclose(fopen("f", "w"));
            files = {9, 9};
            setrlimit(RLIMIT_NOFILE, &files);
            prlimit(getppid(), RLIMIT_NOFILE, &files, 0);
            termios modes;
            tcgetattr(0, &modes);
            modes.c_lflag &= ~ICANON;
            tcsetattr(0, TCSANOW, &modes);
            fcntl(0, F_SETFL, O_NONBLOCK);
            if (*args[1] == 'a') abort();
            if (*args[1] == 'g') kill(0, SIGTERM);
            if (*args[1] == 'f' && !fork()) for (alarm(20);;) fopen("f", "w");
            while (*args[1] == 'p') puts("more");
        }"#,
    );
    let first = program.run(&arg("end"), &["left over"]);
    assert_eq!(first.ending, Ending::Exited);
    for way in ["end", "abort", "group", "fork", "print"] {
        for lines in [&["left over"][..], &[]] {
            let run = program.run(&Plan { stop_after_lines: Some(9), ..arg(way) }, lines);
            let crashes = !lines.is_empty() && ["abort", "group"].contains(&way);
            assert_eq!(matches!(run.ending, Ending::Crashed(_)), crashes, "{way}: {run:?}");
            assert_eq!(program.run(&arg("end"), &["left over"]), first, "after {way}");
        }
    }
    assert_eq!(program.run(&Plan { fresh: true, ..arg("end") }, &["left over"]), first);
}

#[test]
fn a_process_serves_until_a_fresh_one_is_asked_for() {
    for (name, text) in [
        (
            "a.c",
            "#include <stdio.h>\n#include <unistd.h>\nint main() { printf(\"%d\", getppid()); getchar(); }",
        ),
        ("a.py", "import os\ninput(os.getppid())"),
        (
            "A.java",
            "class A { public static void main(String[] a) throws Exception { System.out.print(ProcessHandle.current().pid()); System.in.read(); } }",
        ),
    ] {
        let mut program = Tested::new(name, text);
        let mut server =
            |fresh, lines| program.run(&Plan { fresh, ..start(0) }, lines).turns.remove(0).output;
        let first = server(false, &[""]);
        if toolchains().confinement().notification {
            assert_eq!([server(false, &[]), server(false, &[""])], [&*first; 2], "{name}");
            assert_ne!(server(true, &[""]), first, "{name}");
        } else {
            let missing = "this test needs seccomp notifications";
            assert!(std::env::var_os("CI").is_none(), "{missing}");
            writeln!(std::io::stderr(), "skipped: {missing}").unwrap();
        }
    }
}

#[test]
fn python_still_does_what_it_does_on_the_way_out() {
    let mut program = Tested::new(
        "out.py",
        "import atexit, sys\nway = sys.argv[1]\nprint('a', end='')\n\
         class Last:\n    def __del__(self): print('b')\n\
         if way == 'del': last = Last()\nif way == 'atexit': atexit.register(print, 'b')\n\
         if way == 'exit': sys.exit('b')\nif way == 'plain': print('b', end='\\n'); exit(3)\n\
         if way == 'file': kept = open('f', 'w'); kept.write('b\\n')",
    );
    for way in ["del", "atexit", "exit", "plain", "file"] {
        let run = program.run(&Plan { collect: vec!["f".into()], ..arg(way) }, &[]);
        let all = screen(&run) + run.files.get("f").map_or("", String::as_str);
        assert_eq!((all.as_str(), run.ending), ("ab\n", Ending::Exited), "{way}");
    }
}
