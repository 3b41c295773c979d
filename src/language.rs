//! The languages that students write in, and their source files.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::pattern;

pub static MODULE_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)(\bimport\s+)module(\s+[\w.]+\s*;)"));

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Cpp,
    C,
    Java,
    Python,
}

impl Language {
    /// The language of a source or header file, by its extension.
    pub fn of(path: &str) -> Option<Self> {
        match Path::new(path).extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "cpp" | "cc" | "cxx" | "c++" | "cp" | "h" | "hpp" | "hh" | "hxx" => Some(Self::Cpp),
            "c" => Some(Self::C),
            "java" => Some(Self::Java),
            "py" => Some(Self::Python),
            _ => None,
        }
    }

    /// C and C++ files are built together, so an assignment in one takes the other.
    pub fn takes(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::C, Self::Cpp) | (Self::Cpp, Self::C))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Cpp => "cpp",
            Self::C => "c",
            Self::Java => "java",
            Self::Python => "py",
        }
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Cpp | Self::C => tree_sitter_cpp::LANGUAGE.into(),
            Self::Java => tree_sitter_java::LANGUAGE.into(),
            Self::Python => tree_sitter_python::LANGUAGE.into(),
        }
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cpp => "C++",
            Self::C => "C",
            Self::Java => "Java",
            Self::Python => "Python",
        })
    }
}

/// One of a student's source files, decoded, with `\n` line ends.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// Its path inside the submission, with `/` between folders.
    pub name: String,
    pub language: Language,
    pub text: String,
}

impl Source {
    pub fn tree(&self) -> Option<tree_sitter::Tree> {
        // Error recovery can be very slow on noise. Counting checkpoints bounds it without a clock.
        const MOST_CHECKPOINTS: u32 = 20_000;
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&self.language.grammar()).ok()?;
        let mut checkpoints = 0;
        let mut progress = |_: &tree_sitter::ParseState| {
            checkpoints += 1;
            match checkpoints > MOST_CHECKPOINTS {
                true => std::ops::ControlFlow::Break(()),
                false => crate::cancel::progress(),
            }
        };
        let text = self.parsable_text();
        let bytes = text.as_bytes();
        let tree = parser.parse_with_options(
            &mut |at, _| bytes.get(at..).unwrap_or_default(),
            None,
            Some(tree_sitter::ParseOptions::new().progress_callback(&mut progress)),
        );
        crate::cancel::checkpoint();
        tree
    }

    /// Java's grammar does not know `import module`, which it can read as any other import.
    fn parsable_text(&self) -> Cow<'_, str> {
        match self.language {
            Language::Java => MODULE_IMPORT.replace_all(&self.text, "${1}      ${2}"),
            _ => Cow::Borrowed(&self.text),
        }
    }
}

/// Every node under `root`, itself first, in source order.
pub fn descendants(root: tree_sitter::Node<'_>) -> impl Iterator<Item = tree_sitter::Node<'_>> {
    let mut cursor = root.walk();
    let mut done = false;
    std::iter::from_fn(move || {
        let node = (!done).then(|| cursor.node())?;
        if !cursor.goto_first_child() {
            while !done && !cursor.goto_next_sibling() {
                done = !cursor.goto_parent();
            }
        }
        Some(node)
    })
}
