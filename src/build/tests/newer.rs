//! Code for a newer release builds, or is doubted with the release that it needs. A slip fails.

use super::*;

/// What the usual toolchain makes of it, and that toolchain's release.
fn attempt(name: &str, text: &str, toolchains: &Toolchains) -> (Outcome, u32) {
    let release = toolchains.installed(Language::of(name).unwrap()).unwrap().usual.release();
    (build_in(toolchains, &[(name, text)], &Limits::default()).outcome, release)
}

fn usual() -> Toolchains {
    Toolchains { uses_newer: false, ..toolchains() }
}

/// Each is a release, which is 0 for code that any takes, and a program.
fn assert_needs(name: &str, programs: &[(u32, String)]) {
    let toolchains = usual();
    let mut wrong = programs.iter().filter_map(|(since, text)| {
        let needed = additions::release_name(Language::of(name).unwrap(), *since);
        match attempt(name, text, &toolchains) {
            (Outcome::Built(_), release) if release >= *since => None,
            (Outcome::Doubtful(why), release) if release < *since && why.contains(&needed) => None,
            (Outcome::Built(_), _) => Some(format!("{text}\nbuilt")),
            (Outcome::Failed(why) | Outcome::Doubtful(why), _) => Some(format!("{text}\n{why}")),
        }
    });
    let wrong = wrong.join("\n\n");
    assert!(wrong.is_empty(), "{wrong}");
}

/// Each is a program, and the line of its slip.
fn assert_slips(name: &str, programs: &[(String, usize)]) {
    let toolchains = usual();
    let mut wrong =
        programs.iter().filter_map(|(text, line)| match attempt(name, text, &toolchains).0 {
            Outcome::Failed(why) if why.contains(&format!("{name}:{line}:")) => None,
            Outcome::Failed(why) | Outcome::Doubtful(why) => Some(format!("{text}\n{why}")),
            Outcome::Built(_) => Some(format!("{text}\nbuilt")),
        });
    let wrong = wrong.join("\n\n");
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn python_names_the_release_that_it_needs() {
    let programs = [
        (10, "match 1:\n    case 1: pass"),
        (10, "def f(x: int | None): pass\nzip([], [], strict=True)"),
        (10, "from collections import Counter\nCounter('a').total()"),
        (11, "try: pass\nexcept* ValueError: pass"),
        (11, "import tomllib\nfrom typing import Self"),
        (12, "print(f'{'\\n'.join('ab')}' 'c', f\"{f\"{1}\":>{len(\"a\")}}\")"),
        (12, "print(f\"{'\\t'}\")"),
        (12, "print(f'{1 +  # one\n  2}')"),
        (12, "def first[T](items: list[T]) -> T: pass\nclass Box[\n  T: (int, str)\n]: pass"),
        (12, "type Pair[T] = tuple[T, T]\ntype Row = list[int]"),
        (12, "import itertools as tools\ndef f(): return tools.batched('ab', 1)"),
        (12, "from math import *\nsumprod([], [])"),
        (12, "if __name__ == '__main__':\n    from typing import override\nhasattr(1, 'a')"),
        (0, "import math\nif hasattr(math, 'fma'): math.fma(1, 2, 3)"),
        (13, "class Box[T = int]: pass"),
        (13, "'aa'.replace('a', 'b', count=1)"),
        (14, "try: pass\nexcept ValueError, TypeError, KeyError:\n    print(f'{'a'}')"),
        (14, "x = t'{1}'"),
        (14, "from heapq import heappush_max"),
        (14, "def draw() -> Card: pass\nclass Card: pass"),
        (14, "class Node:\n    after: 'Node' | None = None"),
        (0, "from __future__ import annotations\nclass A:\n    def f(self) -> A | None: pass"),
        (0, "from typing import *\nclass A: pass\ndef f(a: A, b: List['B']) -> None: pass"),
        (
            0,
            "try:\n    from itertools import batched\nexcept ImportError:\n    def batched(): pass\nbatched",
        ),
        (0, "from itertools import *\ndef batched(): pass\nbatched()"),
        (
            0,
            "import os, logging, calendar\nfrom pathlib import Path\nos.walk('.')\nlogging.getLogger().info(calendar.MONDAY)",
        ),
    ];
    assert_needs("a.py", &programs.map(|(since, text)| (since, text.to_owned())));
}

#[test]
fn a_slip_in_python_fails_even_beside_newer_syntax() {
    let programs = [
        ("print(f\"{'a'}\")\nprint 'b'", 2),
        ("print(f\"{\"a\"}\")\nif 1\n    pass", 2),
        ("print(f'{1 +\n2}')\nif 1:\npass", 4),
        ("type Row = int\nreturn 1", 2),
        ("print(f\"{1\")", 1),
        ("print(f\"say \"hi\" {1}\")", 1),
        ("try: pass\nexcept ValueError, TypeError as e: pass", 2),
        ("from itertools import batched\nx = = 1", 2),
    ];
    assert_slips("a.py", &programs.map(|(text, line)| (text.to_owned(), line)));
}

#[test]
fn an_int_is_an_integer_in_any_python() {
    let mut program = Tested::new("a.py", "print((3).is_integer(), (2.5).is_integer())");
    assert_eq!(program.screen(&start(0), &[]), "True False\n");
}

/// The statements begin on line 2.
fn in_main(statements: &str) -> String {
    format!(
        "import java.util.*; class A {{ enum Suit {{ CLUBS, HEARTS }} static class Deck extends ArrayList<String> {{}} \
         public static void main(String[] a) throws Exception {{\n{statements}\n}} }}"
    )
}

#[test]
fn java_names_the_release_that_it_needs() {
    let statements = [
        (14, "int n = switch (1) { case 1, 2 -> 3; default -> 4; };"),
        (15, "String s = \"\"\"\n  a\"\"\".formatted();"),
        (16, "record P(int x) {} Object o = a; if (o instanceof String s) {}"),
        (17, "new Random().nextInt(1, 7); new Random().nextDouble(2);"),
        (19, "Locale.of(\"en\"); Thread.sleep(java.time.Duration.ZERO);"),
        (21, "var last = List.of(1).getLast(); Math.clamp(last, 0, 1);"),
        (21, "new Deck().removeFirst(); SequencedMap<String, String> m;"),
        (21, "\"a\".indexOf(\"a\", 0, 1);"),
        (21, "switch (Suit.CLUBS) { case Suit.CLUBS: break; }"),
        (21, "switch ((Object) a) { case String s -> {} case null, default -> {} }"),
        (21, "record P(int x) {}\nif ((Object) a instanceof P(var x)) {}"),
        (21, "int n = switch (Suit.CLUBS) { case Suit.CLUBS -> 1; case Suit.HEARTS -> 2; };"),
        (21, "List.of(List.of(1)).stream().map(List::getFirst); if (\"\" instanceof String s) {}"),
        (22, "for (var _ : a) {} List.of().forEach(_ -> {});"),
        (25, "IO.println(IO.readln());"),
        (25, "class B { B(int n) { if (n < 0) n = 0; super(); } }"),
    ];
    let files = [
        (
            25,
            "import static java.lang.IO.*;\nclass A { public static void main(String[] a) { println(1); } }",
        ),
        (
            25,
            "// A game\nimport java.util.List;\nrecord A(int x) {}\nint n;\nvoid main() { new A(n); }",
        ),
        (25, "class A { void main() {} }"),
    ];
    let statements = statements.map(|(since, text)| (since, in_main(text)));
    let files = files.map(|(since, text)| (since, text.to_owned()));
    assert_needs("A.java", &[&statements[..], &files].concat());
}

#[test]
fn a_slip_in_java_fails_even_beside_newer_code() {
    let statements = [
        ("new HashSet<String>().getFirst();", 2),
        ("\"a\".indexOf(1, 2, 3, 4);", 2),
        ("List.of(1).getFirst();\nint n = totl;", 3),
        ("for (var _ : a) {}\nint n = 1\nn++;", 3),
        ("int n = 1\nfor (var _ : a) {}", 2),
        ("switch ((Object) a) { case String s -> {} default -> {} }\nint n = (1;", 3),
    ];
    let files = [
        ("void main() {\n  IO.println(1)\n}".to_owned(), 2),
        ("class A { A other = new A().reversed(); }".to_owned(), 1),
    ];
    let statements = statements.map(|(text, line)| (in_main(text), line));
    assert_slips("A.java", &[&statements[..], &files].concat());
    let closed_early = "class A {\n  void f() {} }\n  public static void main(String[] a) {}\n}";
    assert!(matches!(attempt("A.java", closed_early, &usual()).0, Outcome::Failed(_)));
}

#[test]
fn cpp_that_this_library_lacks_is_doubted_and_a_slip_fails() {
    let toolchains = usual();
    for (headers, statements) in [
        ("<format>", "std::format(\"{}\", 1);"),
        ("<bits/stdc++.h>", "using namespace std; format(\"{}\", 1);"),
        ("<print>", "std::println(\"a\");"),
        ("<ranges>", "std::string(\"a\").starts_with('a');\nstd::views::zip(v, v);"),
        ("<algorithm>", "std::ranges::contains(v, 1);"),
        ("<vector>", "v.append_range(std::vector{1});"),
    ] {
        let text = format!(
            "#include {headers}\n#include <string>\n#include <vector>\n\
             int main() {{ std::vector<int> v;\n{statements} }}"
        );
        match attempt("a.cpp", &text, &toolchains).0 {
            Outcome::Built(_) => {}
            Outcome::Doubtful(why) => assert!(why.contains("It needs C++2"), "{why}"),
            Outcome::Failed(why) => panic!("{why}"),
        }
    }
    let slips = [
        "std::vector<std::string>().contains(\"a\");",
        "print(\"a\");",
        "std::string(\"a\").starts_with('a'); totl++;",
    ];
    let program = |slip| format!("#include <string>\n#include <vector>\nint main() {{ {slip} }}");
    assert_slips("a.cpp", &slips.map(|slip| (program(slip), 3)));
}
