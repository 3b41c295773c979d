//! What to tell the student about an error that no repair removes.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use super::compiler::Compiler;
use super::repair::{MISSING_FILE, Recipe, UNKNOWN, captured};
use super::{headers, syntax};
use crate::build::additions::{self, NO_OWNER};
use crate::build::compiled::Product;
use crate::build::diagnostic::Diagnostic;
use crate::build::outline::words;
use crate::language::{Language, Source};
use crate::text::pattern;

pub fn explain(
    error: &Diagnostic,
    recipe: &Recipe,
    originals: &[Source],
    compiler: &Compiler,
) -> Result<Product> {
    let is_c = recipe.standard.is_c();
    let shown = error.show(originals);
    let missing = captured(&MISSING_FILE, error);
    if let Some(header) = missing.filter(|header| headers::is_standard(header) && !is_c) {
        bail!("the C++ compiler cannot find its own header <{header}>: install it again");
    }
    let language = if is_c { Language::C } else { Language::Cpp };
    let is_allowed = |release: &u32| {
        let standard = recipe.course.native_standard(is_c);
        let year = standard
            .and_then(|name| name.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
        year.is_none_or(|year: u32| (*release..89).contains(&year))
    };
    if let Some(release) = release_needed(error, language, originals).filter(is_allowed) {
        return Ok(Product::too_new(language, release, &compiler.version, &shown));
    }
    let is_from_elsewhere = missing.is_some_and(headers::is_from_elsewhere)
        || captured(&UNKNOWN, error).is_some_and(|name| is_foreign(name, originals))
        || (compiler.is_clang && is_for_gcc(error, is_c, originals));
    Ok(match is_from_elsewhere {
        true => {
            Product::Doubtful(format!("It seems to need another platform or compiler.\n{shown}"))
        }
        false => Product::Failed(shown),
    })
}

/// The standard that added the header, the name or the syntax that this error is about.
fn release_needed(error: &Diagnostic, language: Language, sources: &[Source]) -> Option<u32> {
    static CPP23_SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"^\s*import\s*(?:std\b|<\w+>)|\w\s*\(\s*this\s+\w+[\s&]+\w|operator\s*\[\]\s*\([^()]*,"#,
        )
    });
    let line = error.line_in(sources);
    let unowned = |name: &str| additions::release_of(language, name, |owner| owner == NO_OWNER);
    if let Some(header) = captured(&MISSING_FILE, error) {
        return unowned(header);
    }
    if language == Language::C {
        return words(line).into_iter().filter_map(unowned).max();
    }
    let includes_all =
        sources.iter().flat_map(syntax::includes).any(|header| header == "bits/stdc++.h");
    let unqualified = captured(&UNKNOWN, error).filter(|_| includes_all).map(|name| ("std", name));
    let member = missing_member(&error.message).or(unqualified).and_then(|(owner, name)| {
        additions::release_of(language, name, |candidate| candidate == owner)
    });
    member.or(CPP23_SYNTAX.is_match(line).then_some(23))
}

/// The class or namespace of the library that lacks a name, without its own qualifiers; and that name.
fn missing_member(message: &str) -> Option<(&str, &str)> {
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let owner = r"(?:const |class |struct )*(?:std::(?:\w+::)*)?(?<owner>\w+)";
        [
            format!(r"^'(?<name>\w+)' (?:is not a member of|in namespace) '{owner}"),
            r"^'(?:\w+::)*(?<owner>\w+)::(?<name>\w+)' has not been declared".to_owned(),
            format!(r"^(?:'[^']*' \{{aka )?'{owner}[^']*'\}}? has no member named '(?<name>\w+)'"),
            format!(
                r"^no (?:member|type|template) named '(?<name>\w+)' in (?:namespace )?'{owner}"
            ),
        ]
        .map(|form| pattern(&form))
    });
    let found = FORMS.iter().find_map(|form| form.captures(message))?;
    let is_the_librarys = message.contains("std::") || message.contains("'std'");
    is_the_librarys.then_some((found.name("owner")?.as_str(), found.name("name")?.as_str()))
}

/// Whether an unknown name looks like one of another platform's.
fn is_foreign(name: &str, sources: &[Source]) -> bool {
    let is_for_windows = sources.iter().flat_map(syntax::includes).any(|header| {
        ["windows.h", "conio.h"].iter().any(|theirs| header.eq_ignore_ascii_case(theirs))
    });
    let is_capitalised = name.starts_with(|c: char| c.is_ascii_uppercase()) && name.len() > 3;
    // A slip in one of their own names is near that name.
    let mut own = sources.iter().flat_map(|source| words(&source.text));
    let is_slip = own.any(|word| word != name && word.eq_ignore_ascii_case(name));
    !is_slip
        && (name.starts_with('_') || name.ends_with("_s") || (is_for_windows && is_capitalised))
}

/// Whether Clang refuses one of GCC's extensions.
fn is_for_gcc(error: &Diagnostic, is_c: bool, sources: &[Source]) -> bool {
    // A missing brace also puts one function inside another.
    let parses = |source: &Source| source.tree().is_some_and(|tree| !tree.root_node().has_error());
    match is_c {
        true => {
            error.message.contains("definition is not allowed here") && sources.iter().all(parses)
        }
        false => error.message.contains("variable-sized object may not be initialized"),
    }
}
