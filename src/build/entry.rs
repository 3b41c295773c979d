//! Which file a program starts in, when a project holds several that could.

use super::compiled::Product;
use crate::language::Source;

/// How the doubt begins, by which the grader knows it.
pub const SEVERAL_PROGRAMS: &str = "There are several programs here";

/// Picks from the files that have a `main`. Copies count once, and a file under a quarter of the
/// size of the largest is taken for an IDE's template. Beyond that, labcheck does not guess.
pub fn choose(
    mut candidates: Vec<&Source>,
    size: impl Fn(&Source) -> usize,
) -> Result<Option<&Source>, Product> {
    let largest = candidates.iter().map(|source| size(source)).max().unwrap_or(0);
    candidates.retain(|source| size(source) * 4 >= largest);
    match candidates.split_first() {
        Some((first, rest)) if rest.iter().any(|other| other.text.trim() != first.text.trim()) => {
            let names: Vec<&str> = candidates.iter().map(|source| source.name.as_str()).collect();
            Err(Product::Doubtful(format!(
                "{SEVERAL_PROGRAMS} ({}), and labcheck cannot tell which one is meant. Give only \
                 that one.",
                names.join(", ")
            )))
        }
        _ => Ok(candidates.first().copied()),
    }
}

/// `start` and every file that it leads to, where `uses(found, other)` says that the files found so
/// far need `other`.
pub fn reachable<'a>(
    start: &Source,
    sources: &'a [Source],
    uses: impl Fn(&[&'a Source], &Source) -> bool,
) -> Vec<&'a Source> {
    let mut found: Vec<&Source> =
        sources.iter().filter(|source| source.name == start.name).collect();
    while let Some(next) =
        sources.iter().find(|other| !found.contains(other) && uses(&found, other))
    {
        found.push(next);
    }
    found
}

pub fn names_outside(program: &[&Source], sources: &[Source]) -> Vec<String> {
    sources
        .iter()
        .filter(|source| !program.contains(source))
        .map(|source| source.name.clone())
        .collect()
}
