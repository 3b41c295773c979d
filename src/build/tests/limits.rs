use super::*;
use crate::run::Limit;

pub fn tight(name: &str, text: &str) -> Tested {
    let limits = Limits {
        cpu_seconds: 1,
        wall_seconds: 1,
        memory_mb: 128,
        output_mb: 1,
        file_mb: 1,
        inputs: 50,
        processes: 16,
        ..Limits::default()
    };
    build_in(&toolchains(), &[(name, text)], &limits).into()
}

fn assert_endings(mut program: Tested, limits: &[(&str, Limit)], crashes: &[(&str, &str)]) {
    for (way, words) in crashes {
        let run = program.run(&arg(way), &[]);
        assert!(
            matches!(&run.ending, Ending::Crashed(why) if why.contains(words)),
            "{way}: {run:?}"
        );
        assert_eq!(screen(&run), "before\n", "{way}");
    }
    for (way, limit) in limits {
        let run = program.run(&arg(way), &["1"; 60]);
        assert_eq!(run.ending, Ending::Limit(*limit), "{way}");
        assert!(screen(&run).starts_with("before\n"), "{way}");
    }
}

// The loops that could harm the machine have bounds of their own, far above the limits.
#[test]
fn each_way_that_native_code_goes_wrong_is_told_apart() {
    let program = tight(
        "wrong.cpp",
        r#"#include <cstring>
        #include <fstream>
        #include <iostream>
        #include <thread>
        #include <unistd.h>
        #include <vector>
        int deeper(int n) { return deeper(n + 1) + 1; }
        int main(int count, char **args) {
            std::string way = args[1];
            std::cout << "before\n";
            if (way == "spin") for (;;) sleep(1);
            if (way == "flood") for (;;) std::cout << "again" << std::endl;
            if (way == "new") for (int i = 0; i < 1000; i++) memset(new char[1 << 20], 1, 1 << 20);
            if (way == "malloc") for (int i = 0; i < 1000; i++) *(char *)malloc(1 << 20) = 1;
            if (way == "fork") for (int i = 0; i < 7; i++) fork();
            if (way == "threads") for (int i = 0; i < 100; i++) std::thread(pause).detach();
            if (way == "fork" || way == "block") pause();
            if (way == "oversleep") sleep(count - 3);
            if (way == "ask") for (;;) std::cin >> count;
            if (way == "file") std::ofstream("big") << std::string(4 << 20, 'x');
            if (way == "files") for (int i = 0; i < 500; i++) std::ofstream(std::to_string(i));
            if (way == "at") std::vector<int>(2).at(9);
            if (way == "null") *(int *)0 = 1;
            if (way == "deep") deeper(0);
        }"#,
    );
    let limits = [
        ("threads", Limit::Processes),
        ("new", Limit::Memory),
        ("malloc", Limit::Memory),
        ("flood", Limit::Output),
        ("fork", Limit::Processes),
        ("block", Limit::Wall),
        ("oversleep", Limit::Wall),
        ("ask", Limit::Inputs),
        ("file", Limit::Files),
        ("files", Limit::Files),
        ("spin", Limit::Cpu),
    ];
    let crashes =
        [("at", "outside an array"), ("null", "segmentation fault"), ("deep", "calling itself")];
    assert_endings(program, &limits, &crashes);
}

#[test]
fn each_way_that_java_goes_wrong_is_told_apart() {
    let program = tight(
        "Wrong.java",
        r#"class Wrong {
            static java.util.List<long[]> kept = new java.util.ArrayList<>();
            static int deeper(int n) { return deeper(n + 1) + 1; }
            public static void main(String[] args) throws Exception {
                System.out.println("before");
                switch (args[0]) {
                    case "spin": for (;;) Thread.sleep(1000);
                    case "flood": for (;;) System.out.println("again and again and again");
                    case "new": for (;;) kept.add(new long[10000]);
                    case "threads": for (int i = 0; i < 100; i++) new Thread(() -> new java.util.concurrent.Semaphore(0).acquireUninterruptibly()).start();
                    case "block": Thread.currentThread().join();
                    case "oversleep": Thread.sleep(Long.MAX_VALUE);
                    case "deep": deeper(0);
                    case "index": args[1].length();
                }
            }
        }"#,
    );
    let limits = [
        ("new", Limit::Memory),
        ("threads", Limit::Processes),
        ("block", Limit::Wall),
        ("oversleep", Limit::Wall),
        ("flood", Limit::Output),
        ("spin", Limit::Cpu),
    ];
    let crashes =
        [("deep", "calling itself"), ("index", "at line 14 of Wrong.java (ArrayIndexOutOfBounds")];
    assert_endings(program, &limits, &crashes);
}

#[test]
fn a_python_traceback_is_told_in_plain_words() {
    let program = tight(
        "wrong.py",
        "import sys, threading, time\nprint('before')\nif sys.argv[1] == 'add': 'a' + 1\n\
         if sys.argv[1] == 'new': kept = [bytearray(1 << 20) for _ in range(1000)]\n\
         for _ in range(100 * (sys.argv[1] == 'threads')): threading.Thread(target=threading.Event().wait).start()\n\
         if sys.argv[1] == 'oversleep': time.sleep(1e6)\nwhile True: pass",
    );
    let limits = [
        ("threads", Limit::Processes),
        ("new", Limit::Memory),
        ("oversleep", Limit::Wall),
        ("spin", Limit::Cpu),
    ];
    assert_endings(
        program,
        &limits,
        &[("add", "text where a number is needed, at line 3 of wrong.py (TypeError")],
    );
}

#[test]
fn a_flood_is_cut_at_the_same_place_every_time() {
    let [first, second] = [(); 2].map(|()| {
        let text =
            "#include <stdio.h>\nint main() { for (int i = 0;; i++) printf(\"%9d\\n\", i); }";
        let mut program = tight("flood.c", text);
        [(); 2].map(|()| program.run(&start(0), &[]))
    });
    assert!(first == second && first[0].turns[0].output.ends_with(" 11999\n"));
}
