//! Tells what a file is, by its name and its first bytes.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::language::Language;
use crate::text::{decode, pattern};

/// A Python virtual environment has this file, whatever it is called.
pub const ENVIRONMENT: &str = "pyvenv.cfg";

/// Folders that an IDE, a build tool or an operating system fills. Some hold sources of their own.
pub fn is_litter(part: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "__MACOSX",
        "__pycache__",
        "CMakeFiles",
        "DerivedData",
        "node_modules",
        "site-packages",
        "venv",
        "Thumbs.db",
        "desktop.ini",
        "module-info.java",
    ];
    let is_hidden = part.starts_with('.') && !matches!(part, "." | "..");
    is_hidden || part.starts_with("cmake-build-") || FOLDERS.contains(&part)
}

pub fn extension(name: &str) -> String {
    Path::new(name).extension().and_then(|e| e.to_str()).unwrap_or("").to_ascii_lowercase()
}

pub enum Kind {
    Source(Language),
    Zip,
    Executable,
    /// For Windows, macOS or the JVM.
    ForeignProgram,
    /// It may be source under another name.
    Text,
    Other,
}

pub fn of(name: &str, start: &[u8]) -> Kind {
    const MACH_O: [&[u8]; 3] = [b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];
    let extension = extension(name);
    match (Language::of(name), extension.as_str()) {
        (_, "o" | "so" | "obj" | "dll") => Kind::Other,
        _ if start.starts_with(b"\x7fELF") => Kind::Executable,
        (_, "jar") => Kind::ForeignProgram,
        (None, _) if start.starts_with(b"MZ") => Kind::ForeignProgram,
        _ if MACH_O.iter().any(|magic| start.starts_with(magic)) => Kind::ForeignProgram,
        (Some(_), _) | (_, "") if start.starts_with(b"PK\x03\x04") => Kind::Zip,
        (_, "zip") => Kind::Zip,
        (Some(language), _) => Kind::Source(language),
        (_, "" | "sh") if start.starts_with(b"#!/bin/") => Kind::Executable,
        (_, "" | "txt" | "text") => Kind::Text,
        // "Project 2.final", "lab.v2"
        _ if extension.len() > 4 || extension.contains(|c: char| !c.is_ascii_alphabetic()) => {
            Kind::Text
        }
        _ => Kind::Other,
    }
}

/// The language of a program saved under a name such as `Main.java.txt` or `project2`.
pub fn language_of_text(name: &str, text: &str) -> Option<Language> {
    static SIGNS: LazyLock<[(Regex, Language); 3]> = LazyLock::new(|| {
        [
            (r"(?ms)^\s*#\s*include\b.*\bmain\s*\(", Language::Cpp),
            (r"(?s)\bclass\b.*\bstatic\s+void\s+main\s*\(", Language::Java),
            (r"\A#!.*python", Language::Python),
        ]
        .map(|(sign, language)| (pattern(sign), language))
    });
    let by_content = || SIGNS.iter().find(|(sign, _)| sign.is_match(text)).map(|sign| sign.1);
    name.rsplit_once('.').and_then(|(stem, _)| Language::of(stem)).or_else(by_content)
}

/// A Python file may name its own encoding. That line then says UTF-8, which the text has become.
pub fn decode_source(name: &str, bytes: &[u8]) -> String {
    static CODING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)"));
    let guessed = decode(bytes);
    let Some(line) = CODING.captures(&guessed).filter(|_| extension(name) == "py") else {
        return guessed;
    };
    let label = line[2].to_lowercase().replace('_', "-");
    let text = match encoding_rs::Encoding::for_label(label.as_bytes()) {
        _ if label.starts_with("utf") => return guessed,
        Some(encoding) if std::str::from_utf8(bytes).is_err() => {
            decode(encoding.decode(bytes).0.as_bytes())
        }
        _ => guessed,
    };
    CODING.replace(&text, "${1}utf-8").into_owned()
}
