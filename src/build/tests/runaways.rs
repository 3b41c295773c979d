//! Runs that labcheck cuts short.

use super::limits::tight;
use super::*;
use crate::run::Limit;

#[test]
fn a_shortened_run_has_a_tenth_of_the_time_and_leaves_the_next_all_of_it() {
    let mut program = Tested::new(
        "slow.c",
        r#"#include <sys/resource.h>
        int main(void) {
            for (struct rusage used; !getrusage(RUSAGE_SELF, &used) && used.ru_utime.tv_usec + used.ru_stime.tv_usec < 600000;) {}
        }"#,
    );
    for (shortened, ending) in [(true, Ending::Limit(Limit::Cpu)), (false, Ending::Exited)] {
        assert_eq!(program.run(&Plan { shortened, ..start(0) }, &[]).ending, ending);
    }
}

#[test]
fn a_java_program_that_is_stopped_while_it_prints_keeps_its_jvm() {
    let mut program = tight(
        "Loops.java",
        r#"class Loops { public static void main(String[] args) {
            System.out.println(ProcessHandle.current().pid());
            while (args[0].equals("flood")) System.out.println("again");
            while (args[0].equals("stubborn")) try { System.out.println("again"); } catch (Throwable ignored) {}
        } }"#,
    );
    let mut first_line = |way, ending| {
        let run = program.run(&Plan { stop_after_lines: Some(9), ..arg(way) }, &[]);
        assert_eq!(run.ending, ending, "{way}");
        screen(&run).lines().next().unwrap().parse::<u32>().unwrap()
    };
    // A busy machine may cost one JVM, but not all of them.
    assert!(
        (0..6).any(|_| first_line("flood", Ending::Stopped) == first_line("end", Ending::Exited))
    );
    assert_ne!(first_line("stubborn", Ending::Stopped), first_line("end", Ending::Exited));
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
