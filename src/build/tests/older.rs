//! What GCC 12 takes, any compiler takes.

use super::*;

fn assert_prints_7(name: &str, texts: &[&str]) {
    let toolchains = Toolchains { uses_newer: false, ..toolchains() };
    for text in texts {
        let text = format!("#include <stdio.h>\n{text}");
        let build = build_in(&toolchains, &[(name, &text)], &Limits::default());
        assert_eq!(Tested::from(build).screen(&start(0), &[]), "7", "{text}");
    }
}

#[test]
fn loose_c_runs() {
    assert_prints_7(
        "a.c",
        &[
            "main() { show('7'); hide(); }\nvoid show(char c) { putchar(c); }\nvoid hide() { return 1; }",
            "int show(n) { printf(\"%d\", n); return; }\nvoid main() { int *p = 7; show(p); }",
            "int main() { char *p = malloc(2); strcpy(p, \"7\"); int *q = p; printf(q); }",
            "int main() { int n = 5; if (1 < n < 3) putchar('7'); }",
            "#include <stdlib.h>\nint main() { bool *b = malloc(1); *b = true; printf(\"%d\", 6 + *b); }",
        ],
    );
}

#[test]
fn loose_cpp_runs() {
    assert_prints_7(
        "a.cpp",
        &[
            "// A game\nmain()\n{ int n = 5; if (1 < n < 3) putchar('7'); }",
            "int main() { int n = 3; int a[n] = {0}, b[n][n] = {}; printf(\"%d\", 7 + a[2] + b[2][1]); }",
            "#include <iostream>\n#include <functional>\n\
             int main() { int a[] = {7, 7}; std::unique(a, a + 2); uint8_t n = *a; std::cout << n % INT32_MAX; }",
            "#include <string>\nint main() { std::string s; s[1] = '7'; putchar(s[1]); }",
        ],
    );
}
