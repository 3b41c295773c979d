use super::*;

#[test]
fn a_remainder_and_a_scaling_of_rand_land_on_the_same_outcome() {
    let mut program = Tested::new(
        "dice.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int main(void) {
            srand(5);
            for (int i = 0; i < 11; i++) {
                int r = i % 2 ? rand() : random();
                printf("%d%d ", r % 10, (int)(r / (RAND_MAX + 1.0) * 10));
            }
        }"#,
    );
    let all: Vec<_> = (0..10).map(|k| format!("{k}/10")).collect();
    assert_eq!(program.screen(&draws(&all.join(",")), &[]), "00 11 22 33 44 55 66 77 88 99 00 ");
}

#[test]
fn every_java_generator_takes_the_draw() {
    let mut program = Tested::new(
        "Dice.java",
        r#"import java.util.*;
        import java.util.concurrent.ThreadLocalRandom;
        public class Dice {
            static class Mine extends Random {}
            static Random pick(boolean safe) throws Exception {
                return safe ? java.security.SecureRandom.getInstanceStrong() : ThreadLocalRandom.current();
            }
            public static void main(String[] args) throws Exception {
                for (Random r : new Random[] {new Random(), new Random(4), new Mine(), pick(true), pick(false)}) {
                    System.out.println(r.nextInt(10) + " " + r.nextDouble() + " " + r.nextFloat() + " " + r.nextBoolean()
                        + " " + r.nextInt() % 10 + " " + r.nextLong() % 10 + " " + r.ints(1, 10, 20).sum()
                        + " " + r.doubles(1).sum() + " " + r.longs(1, 0, 100).sum() + " " + Math.round(r.nextGaussian() * 10));
                }
                java.util.function.DoubleSupplier handle = Math::random;
                List<Integer> list = new ArrayList<>(List.of(1, 2, 3, 4));
                Collections.shuffle(list);
                Collections.shuffle(list, new Random());
                Collections.shuffle(list);
                System.out.print(Math.random() + " " + handle.getAsDouble() + " " + new SplittableRandom().nextInt(10, 20)
                    + " " + ThreadLocalRandom.current().nextDouble(0, 20) + " " + list);
            }
        }"#,
    );
    let each = "7 0.7000000000000002 0.70000005 true 7 7 17 0.7000000000000002 70 5\n".repeat(5);
    assert_eq!(
        program.screen(&draws("7/10"), &[]),
        each + "0.7000000000000002 0.7000000000000002 17 14.000000000000004 [1, 2, 4, 3]"
    );
}

#[test]
fn python_random_takes_the_draw() {
    let mut program = Tested::new(
        "dice.py",
        "import random, secrets\nfrom random import randint\nrandom.seed(1)\n\
         print(randint(1, 10), random.random(), random.choice('abcdefghij'), random.uniform(0, 10),\n\
               random.Random().randrange(100), secrets.randbelow(10), random.choices('abcdefghij'))",
    );
    assert_eq!(
        program.screen(&draws("7/10"), &[]),
        "8 0.7000000000000002 h 7.000000000000002 70 7 ['h']\n"
    );
}

/// Each prints a seeded draw, then values that would differ from run to run if they were not pinned.
const NOSY: [(&str, &str); 3] = [
    (
        "nosy.cpp",
        r#"#include <chrono>
        #include <fstream>
        #include <iostream>
        #include <random>
        #include <thread>
        #include <unistd.h>
        int main() {
            time_t before = time(0);
            std::this_thread::sleep_for(std::chrono::hours(1));
            while (time(0) < before + 3602) {}
            std::cin.get();
            long waited = time(0) - before;
            std::cout << (waited >= 3604 && waited < 3610) << ' ';
            std::cout << rand() % 100 << ' ';
            unsigned bytes;
            std::ifstream("/dev/urandom").read((char *)&bytes, 4);
            srand(time(0));
            std::cout << rand() << ' ' << std::random_device()() << ' ' << getpid() << ' ' << bytes << ' '
                      << std::chrono::steady_clock::now().time_since_epoch().count() << ' ' << clock()
                      << '|' << &bytes << new int << __TIME__;
        }"#,
    ),
    (
        "Nosy.java",
        r#"import java.util.*;
        class Nosy { public static void main(String[] args) throws Exception {
            long before = System.currentTimeMillis();
            Thread.sleep(1_800_000);
            java.util.concurrent.TimeUnit.MINUTES.sleep(30);
            while (System.currentTimeMillis() < before + 3_602_000) {}
            System.in.read();
            long waited = (new Date().getTime() - before) / 1000;
            System.out.print((waited >= 3604 && waited < 3610 ? 1 : 0) + " " + new Random(42).nextInt(100) + " "
                + Math.random() + " " + new java.security.SecureRandom().nextInt() + " " + System.nanoTime() + " "
                + java.time.LocalDateTime.now() + " " + Calendar.getInstance().getTimeInMillis() + "|");
        } }"#,
    ),
    (
        "nosy.py",
        "import datetime, os, random, time\nbefore = time.time()\ntime.sleep(3600)\n\
         while time.time() < before + 3602: pass\ninput()\n\
         print(int(3604 <= time.time() - before < 3610), random.Random(42).randrange(100), random.random(),\n\
               os.getpid(), os.urandom(4).hex(), datetime.datetime.now().isoformat(), datetime.date.today(),\n\
               time.strftime('%s'), '|', hash('a'), {'a', 'b', 'c'})",
    ),
];

#[test]
fn an_unsteered_run_repeats_exactly_and_differs_by_its_start() {
    // The second figure is what each language's own generator gives for that seed.
    for ((name, text), lead) in NOSY.into_iter().zip(["[]1 83 ", "[]1 30 ", "[]1 81 "]) {
        let mut program = Tested::new(name, text);
        let [first, other] = [1, 2].map(|n| program.screen(&start(n), &[""]));
        assert_eq!(Tested::new(name, text).screen(&start(1), &[""]), first);
        let values = |screen: &str| -> Vec<String> {
            let pinned = screen.strip_prefix(lead).unwrap_or_else(|| panic!("{screen}"));
            pinned.split('|').next().unwrap().split_whitespace().map(String::from).collect()
        };
        assert!(
            values(&first).iter().zip(values(&other)).all(|(a, b)| *a != b),
            "{first}\n{other}"
        );
    }
}

#[test]
fn other_entropy_leaves_the_clock_alone() {
    // Which of the values that each prints come from the clock.
    for ((name, text), clocks) in NOSY.into_iter().zip([&[2, 6, 7][..], &[4, 5, 6], &[5, 6, 7]]) {
        let mut program = Tested::new(name, text);
        let [plain, other] =
            [0, 1].map(|entropy| program.screen(&Plan { entropy, ..start(1) }, &[""]));
        let values = |screen: &str| -> Vec<String> {
            screen.split('|').next().unwrap().split_whitespace().map(String::from).collect()
        };
        for (at, (a, b)) in values(&plain).into_iter().zip(values(&other)).enumerate().skip(2) {
            assert_eq!(a == b, clocks.contains(&at), "{at}: {plain}\n{other}");
        }
    }
}

/// Each rolls twice on one line through one helper, 70 times over, and then draws with no bound.
const ROLLERS: &[(&str, &str)] = &[
    (
        "roll.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int roll(void) { return arc4random_uniform(6); }
        int main(void) { for (int i = 0; i < 70; i++) { int a = roll(), b = roll(); printf("%d%d ", a, b); } rand(); }"#,
    ),
    (
        "Roll.java",
        r#"class Roll {
            static int roll() { return new java.util.Random().nextInt(6); }
            public static void main(String[] args) {
                for (int i = 0; i < 70; i++) System.out.print(roll() + "" + roll() + " ");
                Math.random();
            }
        }"#,
    ),
    (
        "roll.py",
        "import random\ndef roll(): return sum(random.randint(0, 5) for _ in 'x')\n\
         for _ in range(70): print(roll(), roll(), sep='', end=' ')\nrandom.random()",
    ),
];

#[test]
fn a_draw_names_its_site_and_bound_and_a_site_can_be_held() {
    for (name, text) in ROLLERS {
        let mut program = Tested::new(name, text);
        let calls = program.run(&start(1), &[]).turns.remove(0).calls;
        let (first, second) = (calls[0], calls[1]);
        assert_eq!(calls[..140], [first, second].repeat(70), "{name}");
        assert_ne!(first.site, second.site, "{name}");
        assert_eq!([first.bound, second.bound, calls[140].bound], [Some(6), Some(6), None]);

        let plan = Plan { held_sites: vec![7, first.site], ..draws("1/2,5/6") };
        let held = Tested::new(name, text).run(&plan, &[]).turns.remove(0);
        assert_eq!(held.calls[..70], [second; 70], "{name}");
        assert_eq!(held.draws[..70], plan.draws.repeat(35), "{name}");
        let (early, late) = held.output.split_at(64 * 3);
        assert_eq!(early, "03 05 ".repeat(32), "{name}");
        assert!(late.split_whitespace().any(|pair| !pair.starts_with('0')), "{name}");
    }
}

#[test]
fn a_built_in_reference_names_its_calls_too() {
    let mut program =
        Tested::from(toolchains().builtin("gettysburg-4", &Limits::default()).unwrap());
    let calls = |run: Transcript| run.turns.into_iter().flat_map(|turn| turn.calls);
    let call = calls(program.run(&start(0), &["H"; 9])).next().unwrap();
    assert_eq!(call.bound, Some(2));
    let held = program.run(&Plan { held_sites: vec![call.site], ..draws("1/2") }, &["H"; 9]);
    assert_eq!(screen(&held), program.screen(&draws("0/2"), &["H"; 9]));
    assert_eq!(calls(held).count(), 0);
}

#[test]
fn recorded_draws_replay_the_same_game() {
    for (name, text) in [
        (
            "a.c",
            "#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\nint main() { srand(time(0)); for (int i = 0; i < 5; i++) printf(\"%d \", rand() % 1000); }",
        ),
        (
            "A.java",
            "class A { public static void main(String[] a) { for (int i = 0; i < 5; i++) System.out.println(new java.util.Random().nextInt(1000)); } }",
        ),
        ("a.py", "import random\nprint([random.randint(1, 1000) for _ in range(5)])"),
    ] {
        let mut program = Tested::new(name, text);
        let run = program.run(&start(3), &[]);
        assert_eq!(run.turns[0].draws.len(), 5);
        let again = Plan { draws: run.turns[0].draws.clone(), ..start(4) };
        assert_eq!(program.screen(&again, &[]), screen(&run));
    }
}

#[test]
fn nothing_passes_from_one_java_run_to_the_next() {
    let mut program = Tested::new(
        "Leaky.java",
        r#"import java.util.*;
        public class Leaky {
            static int runs;
            public static void main(String[] args) throws Exception {
                System.out.printf("%d %.1f %s %b ", ++runs, 0.5, System.getProperty("x"), new java.io.File("f").createNewFile());
                Locale.setDefault(Locale.GERMANY);
                System.setProperty("x", "y");
                try (Scanner in = new Scanner(System.in)) {
                    if (in.nextInt() == 1) System.exit(3);
                    System.out.close();
                } catch (Throwable caught) {
                    System.out.print("after the end");
                }
            }
        }"#,
    );
    for line in ["1 left over", "2", "1"] {
        assert_eq!(program.screen(&start(0), &[line]), format!("1 0.5 null true [{line}]"));
        let cut_short = program.run(&start(0), &[]);
        assert_eq!(
            (screen(&cut_short).as_str(), cut_short.ending),
            ("1 0.5 null true ", Ending::Waiting)
        );
    }
}
