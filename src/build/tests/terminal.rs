use super::*;

const COUNTERS: [(&str, &str); 3] = [
    (
        "count.cpp",
        r#"#include <cstdio>
        #include <iostream>
        int main() {
            for (int i = 0, n; i < 200; i++) {
                std::cout << i << '?';
                if (i % 2) std::cin >> n; else scanf("%d", &n);
                for (volatile int work = 0; work < i % 7 * 50000; work++) {}
                printf("=%d ", n);
            }
        }"#,
    ),
    (
        "Count.java",
        r#"class Count { public static void main(String[] args) {
            for (int i = 0; i < 200; i++) {
                System.out.print(i + "?");
                System.out.print("=" + new java.util.Scanner(System.in).nextInt() + " ");
            }
        } }"#,
    ),
    ("count.py", "for i in range(200):\n    print('=' + input(f'{i}?'), end=' ')"),
];

#[test]
fn each_line_is_typed_at_its_own_prompt_with_or_without_notifications() {
    let lines: Vec<String> = (0..200).map(|i| (i * 3).to_string()).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let expected: String =
        lines.iter().enumerate().map(|(i, n)| format!("{i}?[{n}]={n} ")).collect();
    let mut toolchains = toolchains();
    let has_notification = toolchains.confinement().notification;
    assert!(
        has_notification || std::env::var_os("CI").is_none(),
        "CI must have seccomp notification"
    );
    for notification in [has_notification, false] {
        toolchains.site.confinement.notification = notification;
        for file in COUNTERS {
            let mut program = Tested::from(build_in(&toolchains, &[file], &Limits::default()));
            assert_eq!(program.screen(&start(0), &lines), expected, "{}", file.0);
        }
    }
}

#[test]
fn keys_pipes_and_console_commands_behave_as_at_a_keyboard() {
    let mut program = Tested::new(
        "keys.cpp",
        r#"#include <conio.h>
        #include <cstdlib>
        #include <iostream>
        #include <thread>
        int main() {
            std::cout << system("CLS") << system("pause>nul") << "key?";
            while (!_kbhit()) {}
            std::cout << (char)_getch() << "enter?";
            std::cout << _getch() << std::flush;
            system("echo piped | cat");
            std::thread([] { std::string word; std::cin >> word; std::cout << word; }).join();
        }"#,
    );
    let run = program.run(&start(0), &["H", "", "word"]);
    assert_eq!(screen(&run), "00key?[H]Henter?[]13piped\n[word]word");
    assert_eq!(
        run.turns.iter().map(|turn| turn.keys).collect::<Vec<_>>(),
        [true, true, false, false]
    );
}

#[test]
fn clearing_a_windows_console_from_java_is_free() {
    let mut program = Tested::new(
        "Clear.java",
        r#"class Clear { public static void main(String[] args) throws Exception {
            System.out.print(new ProcessBuilder("cmd", "/c", "cls").inheritIO().start().waitFor());
            Runtime.getRuntime().exec("cls");
            System.out.print(java.text.NumberFormat.getCurrencyInstance().format(1234.5) + args[0]);
        } }"#,
    );
    assert_eq!(program.screen(&arg("é x"), &[]), "0$1,234.50é x");
}

#[test]
fn a_long_table_arrives_whole_or_is_cut_at_the_asked_line() {
    // Past a few thousand writes the output changes to a pipe; no line may be lost or overtaken.
    let mut program = Tested::new(
        "table.cpp",
        r#"#include <iomanip>
        #include <iostream>
        int main() {
            for (int i = 0; i < 10000; i++) (i % 999 ? std::cout : std::cerr) << std::setw(100) << i << "\n";
            std::cout << "more?";
            std::cin.get();
        }"#,
    );
    let table: String = (0..10_000).map(|i| format!("{i:100}\n")).collect();
    assert!(program.screen(&start(0), &[""]) == table.clone() + "more?[]");
    let run = program.run(&Plan { stop_after_lines: Some(3), ..start(0) }, &[]);
    assert_eq!((screen(&run).as_str(), run.ending), (&table[..303], Ending::Stopped));
}

#[test]
fn files_are_laid_out_and_read_back() {
    let mut program =
        Tested::new("copy.py", "open('out.txt', 'a').write(open('data/in.txt').read().upper())");
    let plan = Plan {
        files: [("data/in.txt".to_owned(), "abc".to_owned())].into(),
        collect: vec!["out.txt".to_owned(), "absent.txt".to_owned()],
        ..start(0)
    };
    for _ in 0..2 {
        assert_eq!(
            program.run(&plan, &[]).files,
            [("out.txt".to_owned(), "ABC".to_owned())].into()
        );
    }
}
