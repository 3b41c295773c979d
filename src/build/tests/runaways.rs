//! Runs that come after one that met a limit.

use super::limits::tight;
use super::*;
use crate::run::{Limit, Stakes};

fn staked(way: &str, stakes: Stakes) -> Plan {
    Plan { stakes, ..arg(way) }
}

/// Every kind of jump and frame, so that the JVM verifies the class with calls put into its loops.
const LOOPS: &str = r#"class Loops {
    record Pair(long a, String b) {}
    static String work(int n) {
        StringBuilder out = new StringBuilder();
        outer:
        for (int i = 0; i < n; i++) {
            double half = i / 2.0;
            switch (i) { case 0: continue; case 1: out.append('a'); case 2: out.append('b'); break; default: }
            switch (i * 100) { case 300: continue outer; case 70000: break outer; }
            try { do half -= 1 / (i - 4); while (half > 9); }
            catch (ArithmeticException e) { out.append('!'); }
            finally { for (char c : "xy".toCharArray()) out.append(c); }
        }
        return out + "" + new Pair(switch (n) { default -> { int k = 0; while (k < n) k += 4; yield k; } }, n > 2 ? "p" : "q");
    }
    public static void main(String[] args) throws Exception {
        System.out.println(work(6));
        switch (args[0]) {
            case "pid": System.out.println(ProcessHandle.current().pid()); break;
            case "crash": for (int i = 0; ; i++) args[i].length();
            case "spin": for (;;) {}
            case "flood": for (;;) System.out.println("again and again and again");
            case "block": Thread.currentThread().join();
            case "timer": new java.util.Timer().schedule(new java.util.TimerTask() {
                public void run() { System.out.println("too late"); }
            }, 60_000); break;
            case "stubborn": for (;;) try { for (;;) {} } catch (Throwable ignored) {}
        }
    }
}"#;

#[test]
fn a_java_program_that_runs_away_keeps_its_meaning_and_then_its_jvm() {
    let mut program = tight("Loops.java", LOOPS);
    let before = ["end", "crash"].map(|way| program.run(&arg(way), &[]));
    assert_eq!(screen(&before[0]), "abxybxy!xyxyPair[a=8, b=p]\n");
    for (way, limit) in [
        ("spin", Limit::Cpu),
        ("flood", Limit::Output),
        ("block", Limit::Wall),
        ("timer", Limit::Wall),
    ] {
        let mut program = tight("Loops.java", LOOPS);
        assert_eq!(program.run(&arg(way), &[]).ending, Ending::Limit(limit));
        // A busy machine may cost one JVM, but not all of them.
        let keeps_its_jvm = (0..6).any(|_| {
            let jvm = program.screen(&arg("pid"), &[]);
            assert_eq!(program.run(&arg(way), &[]).ending, Ending::Limit(limit));
            program.screen(&arg("pid"), &[]) == jvm
        });
        assert!(keeps_its_jvm, "{way}");
        assert_eq!(["end", "crash"].map(|way| program.run(&arg(way), &[])), before);
    }
    for _ in 0..2 {
        assert_eq!(program.run(&arg("stubborn"), &[]).ending, Ending::Limit(Limit::Cpu));
    }
    assert_eq!(program.run(&arg("end"), &[]), before[0]);
}

#[test]
fn a_long_output_after_a_flood_is_cut_only_if_it_costs_nothing_or_looks_the_same() {
    let mut program = tight(
        "long.c",
        r#"#include <stdio.h>
        int main(int count, char **args) {
            for (int i = 0; *args[1] == 'f'; i++) printf("%d to go, and some more\n", i);
            for (int i = 0; i < 25000; i++) printf("row %d\n", i);
        }"#,
    );
    let mut lines = |way, stakes| {
        let run = program.run(&staked(way, stakes), &[]);
        (run.turns[0].output.lines().count(), run.ending)
    };
    let flood = || Ending::Limit(Limit::Output);
    assert_eq!(lines("flood", Stakes::Probe), (12_000, flood()));
    assert_eq!(lines("flood", Stakes::Decisive), (300, flood()));
    assert_eq!(lines("rows", Stakes::Probe), (300, flood()));
    assert_eq!(lines("rows", Stakes::Decisive), (25_000, Ending::Exited));
    assert_eq!(lines("rows", Stakes::Lost), (25_000, Ending::Exited));
}

#[test]
fn a_delay_that_was_survived_is_not_taken_for_the_endless_loop_after_it() {
    let mut program = tight(
        "slow.c",
        r#"#include <stdio.h>
        #include <sys/resource.h>
        long used(void) { struct rusage r; getrusage(RUSAGE_SELF, &r); return r.ru_utime.tv_usec + r.ru_stime.tv_usec; }
        int main(int count, char **args) {
            puts("Wait");
            for (long start = used(); used() < start + 90000;) {}
            puts("Wait");
            while (*args[1] == 's') {}
        }"#,
    );
    for _ in 0..4 {
        let run = program.run(&staked("spin", Stakes::Lost), &[]);
        assert_eq!((screen(&run), run.ending), ("Wait\nWait\n".into(), Ending::Limit(Limit::Cpu)));
    }
    assert_eq!(program.screen(&staked("end", Stakes::Lost), &[]), "Wait\nWait\n");
}

#[test]
fn a_draw_just_before_a_cut_is_never_lost() {
    let mut program = tight(
        "draws.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int main(void) { getchar(); for (int side = rand() % 2;;) printf("%d\n%d\n", side, side); }"#,
    );
    let plan = Plan { stop_after_lines: Some(2), ..draws("1/2") };
    assert!((0..200).all(|_| program.run(&plan, &[""]).turns[1].draws.len() == 1));
}
