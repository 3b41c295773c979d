//! A tiny assignment that is cheap to check: read two numbers, print their total.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::support::{labcheck, write};

/// The hidden case's name, input and total.
pub const SECRETS: [&str; 3] = ["big-surprise", "918273", "918274"];
pub const SOLUTION_MARK: &str = "The instructor's own solution.";

const MANIFEST: &str = r#"
version = 1
id = "sums"
title = "Adding two numbers"
languages = ["cpp"]
reference = { source = "solution.cpp" }
script = "rules.lua"
requirement = [
    { id = "builds", rule = "It compiles.", points = 2, check = "builds" },
    { id = "finishes", rule = "It ends by itself.", points = 2, check = "finishes" },
    { id = "total", rule = "It prints the total.", points = 4, check = "script" },
    { id = "style", rule = "It reads well.", points = 2, check = "manual" },
]
case = [
    { name = "small", input = ["3", "4"] },
    { name = "negative", input = ["-5", "0"] },
    { name = "big-surprise", input = ["918273", "1"], hidden = true },
]
"#;

/// It is as careless with hidden cases as an author might be: it runs them under another name, and
/// tells of them in a note.
const RULES: &str = r#"
local function last_number(run)
  local numbers = lab.numbers(run.turns[#run.turns].text)
  return numbers[#numbers]
end

function judge_runs()
  for _, case in ipairs(lab.cases) do
    local run = case.hidden and lab.run{name = "like " .. case.name, input = case.input}
      or lab.run{case = case}
    if case.hidden then lab.note("total", "Also tried: " .. case.input[1]) end
    local expected, appeared = last_number(case.snapshot), last_number(run)
    if run.ending ~= "exited" then return end
    if not appeared or appeared.value ~= expected.value then
      return lab.fail("total", {
        message = "The total is not " .. expected.text .. ".", run = run, turn = #run.turns,
        at = appeared and appeared.from, expected = expected.text,
        appeared = appeared and appeared.text or "",
      })
    end
  end
  lab.pass("total")
end
"#;

/// A program that reads `a` and `b`, and then does `rest`.
pub fn program(rest: &str) -> String {
    format!(
        "#include <stdio.h>\nint main() {{\n  int a, b;\n  printf(\"First: \");\n  \
         scanf(\"%d\", &a);\n  printf(\"Second: \");\n  scanf(\"%d\", &b);\n  {rest}\n}}\n"
    )
}

/// A program that prints `total`, an expression in `a` and `b`.
pub fn printing(total: &str) -> String {
    program(&format!(r#"printf("Total: %d\n", {total});"#))
}

pub fn correct() -> String {
    printing("a + b")
}

pub fn wrong() -> String {
    printing("a * b")
}

pub fn wrong_only_when_hidden() -> String {
    printing("(short) a + b")
}

/// A temporary folder, with the assignment in `sums/`.
pub struct Sums(TempDir);

impl Sums {
    pub fn new() -> Self {
        let sums = Self(tempfile::tempdir().unwrap());
        sums.write("sums/assignment.toml", MANIFEST);
        sums.write("sums/rules.lua", RULES);
        sums.write("sums/solution.cpp", format!("// {SOLUTION_MARK}\n{}", correct()));
        sums.labcheck(&["snapshot", "sums", "--accept"]).assert().success();
        sums
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn folder(&self) -> PathBuf {
        self.root().join("sums")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write(self.root(), name, content)
    }

    pub fn labcheck(&self, args: &[&str]) -> assert_cmd::Command {
        let mut command = labcheck();
        command.current_dir(self.root()).args(args);
        command
    }

    /// Checks `source`, saved as `a.cpp`.
    pub fn check(&self, source: impl AsRef<[u8]>, flags: &[&str]) -> assert_cmd::assert::Assert {
        self.write("a.cpp", source);
        self.labcheck(&["check", "sums", "a.cpp"]).args(flags).assert()
    }

    pub fn report(&self, source: impl AsRef<[u8]>) -> serde_json::Value {
        json(&self.check(source, &["--format", "json"]))
    }
}

/// What a command printed, which must be UTF-8.
pub fn stdout(done: &assert_cmd::assert::Assert) -> &str {
    str::from_utf8(&done.get_output().stdout).unwrap()
}

pub fn json(done: &assert_cmd::assert::Assert) -> serde_json::Value {
    serde_json::from_str(stdout(done)).unwrap_or_else(|_| panic!("no JSON: {done}"))
}

pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

pub fn assert_no_secret(text: &str) {
    for secret in SECRETS {
        assert!(!text.contains(secret), "`{secret}` leaked in:\n{text}");
    }
}
