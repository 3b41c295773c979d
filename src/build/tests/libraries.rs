//! Each language's own library of generators and clocks, under labcheck's steering.

use std::process::Command;

use super::*;

/// What a shell command prints, in a folder that holds this file.
fn without_labcheck(name: &str, text: &str, command: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let done = Command::new("sh").args(["-c", command]).current_dir(&folder).output().unwrap();
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stdout).unwrap()
}

#[test]
fn a_seed_gives_the_real_numbers_in_cpp() {
    let text = r#"#include <algorithm>
        #include <cstdio>
        #include <random>
        using namespace std;
        template <class Engine> void show(Engine engine) {
            int cards[] = {1, 2, 3, 4, 5, 6};
            for (int i = 0; i < 200; i++) {
                shuffle(cards, cards + 6, engine);
                printf("%lu ", engine());
                printf("%d ", uniform_int_distribution<>(-3, 6)(engine));
                printf("%lld ", uniform_int_distribution<long long>()(engine));
                printf("%a ", uniform_real_distribution<float>(1, 2)(engine));
                printf("%a %d\n", normal_distribution<>()(engine), cards[0]);
            }
        }
        int main() { show(mt19937(7)); show(mt19937_64(7)); show(minstd_rand(7)); show(default_random_engine(7)); }"#;
    let run = Tested::new("a.cpp", text).run(&start(0), &[]);
    let plainly = "$(command -v g++ || command -v clang++) a.cpp && ./a.out";
    assert!(screen(&run) == without_labcheck("a.cpp", text, plainly));
    assert_eq!(run.turns[0].draws.len(), 2000);
}

#[test]
fn the_engines_of_cpp_take_draws_and_replay_their_own() {
    let mut program = Tested::new(
        "a.cpp",
        r#"#include <algorithm>
        #include <cstdio>
        #include <random>
        using namespace std;
        template <class Engine> void show(Engine &&engine) {
            uniform_int_distribution<> ticket(1, 100);
            printf("%d ", ticket(engine));
            printf("%d ", ticket(engine));
            printf("%d ", int(uniform_real_distribution<>()(engine) * 100));
            printf("%d ", int(uniform_real_distribution<float>()(engine) * 100));
        }
        int main() {
            random_device device;
            mt19937 engine(device());
            default_random_engine small(device());
            show(engine); show(small); show(mt19937_64(device())); show(device);
            printf("%d ", int(engine() % 100));
            printf("%d ", int(small() % 100));
            char cards[] = "abcde", more[] = "abcde";
            shuffle(cards, cards + 5, engine);
            srand(device());
            random_shuffle(more, more + 5);
            printf("%s %s", cards, more);
        }"#,
    );
    let turn = program.run(&draws("29/100"), &[]).turns.remove(0);
    let expected = "30 30 29 29 ".repeat(4) + "29 29 edacb";
    assert_eq!(turn.output.rsplit_once(' ').unwrap().0, expected);
    let bounds: Vec<_> = turn.calls.iter().map(|call| call.bound).collect();
    assert_eq!(bounds[..4], [Some(100), Some(100), None, None]);
    assert_ne!(turn.calls[0].site, turn.calls[1].site);
    for n in 0..20 {
        let own = program.run(&start(n), &[]).turns.remove(0);
        assert_eq!(program.screen(&Plan { draws: own.draws, ..start(99) }, &[]), own.output);
    }
}

#[test]
fn a_seed_gives_the_real_numbers_in_python() {
    let text = "import random\nrandom.seed(7)\ncards = list(range(9))\nrandom.shuffle(cards)\n\
        print(random.getrandbits(8), random.getrandbits(70), random.randbytes(3), random.randint(1, 6),\n\
        random.gauss(0, 1), random.sample(cards, 3), random.choices(cards), random.Random('x').random())";
    let real = without_labcheck("a.py", text, "python3 a.py");
    assert_eq!(Tested::new("a.py", text).screen(&start(0), &[]), real);
}

#[test]
fn the_tokens_of_secrets_are_pinned() {
    let mut program = Tested::new("a.py", "import secrets\nprint(secrets.token_hex())");
    let [first, again, other] = [1, 1, 2].map(|n| program.screen(&start(n), &[]));
    assert!(first == again && first != other);
}

#[test]
fn a_seed_gives_the_real_numbers_in_java() {
    let mut text = r#"import java.util.*;
        class A { public static void main(String[] args) {
            Random r = new Random(7);
            SplittableRandom s = new SplittableRandom(7);
            byte[] bytes = new byte[5];
            r.nextBytes(bytes);
            System.out.println(Arrays.toString(bytes) + r.nextFloat() + " " + r.nextGaussian() + " " + r.nextGaussian()
                + " " + r.nextBoolean() + r.nextInt(6) + " " + r.nextLong() + " " + r.ints(9, 1, 9).sum()
                + " " + s.nextInt(6) + s.nextInt(1, 9) + s.nextBoolean() + s.nextDouble() + " " + s.nextLong(9));
            NEWER
        } }"#
        .to_owned();
    let newer = r#"for (var g : List.of(r, java.util.random.RandomGeneratorFactory.of("Xoshiro256PlusPlus").create(7)))
        System.out.println(g.nextInt(1, 7) + " " + g.nextInt(6) + " " + g.nextLong(9) + " " + g.nextFloat(2, 5)
            + " " + g.nextDouble(2, 5) + " " + g.nextGaussian(1, 2) + " " + g.nextExponential());"#;
    let has_factories = toolchains().installed(Language::Java).unwrap().usual.release() >= 17;
    text = text.replace("NEWER", if has_factories { newer } else { "" });
    let real = without_labcheck("A.java", &text, "java A.java");
    assert_eq!(Tested::new("A.java", &text).screen(&start(0), &[]), real);
    if has_factories {
        let text = "class A { public static void main(String[] args) {
            System.out.print(java.util.random.RandomGeneratorFactory.getDefault().create().nextInt(10)); } }";
        assert_eq!(Tested::new("A.java", text).screen(&draws("7/10"), &[]), "7");
    }
}

#[test]
fn a_scaled_fraction_lands_on_the_outcome_that_was_drawn() {
    let all: Vec<_> = (0..100).map(|k| format!("{k}/100")).collect();
    let expected: String = (0..100).map(|k| format!("{k} ")).collect();
    for (name, text) in [
        ("a.c", "#include <stdio.h>\n#include <stdlib.h>\nint main() { for (int i = 0; i < 100; i++) printf(\"%d \", (int)(drand48() * 100)); }"),
        ("a.py", "import random\nfor _ in range(100): print(int(random.random() * 100), end=' ')"),
        (
            "A.java",
            "class A { public static void main(String[] a) { for (int i = 0; i < 100; i++)
            System.out.print((i % 2 == 1 ? (int) (Math.random() * 100) : (int) (new java.util.Random().nextFloat() * 100)) + \" \"); } }",
        ),
    ] {
        assert_eq!(Tested::new(name, text).screen(&draws(&all.join(",")), &[]), expected, "{name}");
    }
}

#[test]
fn every_java_clock_tells_the_pinned_year() {
    let mut program = Tested::new(
        "A.java",
        r#"import java.time.*;
        import java.util.*;
        class A {
            static class Own extends GregorianCalendar { Own() { super(1999, 1, 1); } }
            public static void main(String[] args) {
                ZoneId zone = ZoneId.of("Asia/Tokyo");
                TimeZone old = TimeZone.getTimeZone(zone);
                java.util.function.Supplier<Date> handle = Date::new;
                System.out.print(new TreeSet<>(List.of(
                    new GregorianCalendar().get(1), new GregorianCalendar(args.length > 0 ? null : old).get(1),
                    GregorianCalendar.getInstance().get(1), Calendar.getInstance(old, Locale.UK).get(1),
                    new Date().getYear() + 1900, handle.get().getYear() + 1900, LocalDate.now(zone).getYear(),
                    ZonedDateTime.now(zone).getYear(), OffsetDateTime.now().getYear(), YearMonth.now().getYear(),
                    Year.now(Clock.systemDefaultZone()).getValue(), Clock.system(zone).instant().atZone(zone).getYear(),
                    1970 + (int) (System.currentTimeMillis() / 31_556_952_000L))).size());
                System.out.print(" " + new Own().get(1) + " " + new GregorianCalendar(2001, 1, 1).get(1) + " " + new Date(5).getTime());
            }
        }"#,
    );
    for n in [0, 1] {
        assert_eq!(program.screen(&start(n), &[]), "1 1999 2001 5");
    }
}
