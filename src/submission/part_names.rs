//! Which part of a project a file's path names.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use crate::text::pattern;

const NUMBERS: [&str; 12] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve",
];
const NUMERALS: [&str; 12] =
    ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Named {
    /// Its place in the project.
    pub part: usize,
    /// `Part 3` is; `p3` may be project 3, and `dice3` a third try.
    pub is_plain: bool,
}

/// The part that each of one upload's `paths` names, of those with these `ids`.
pub fn read(paths: &[&str], ids: &[&str]) -> Vec<Option<Named>> {
    let steps = paths.iter().map(|path| named_steps(path, ids)).collect_vec();
    // `Part1-5.zip` and `P2/` name no part, if they hold several.
    let holds_several = |folder: &str| {
        let inside = steps.iter().flatten();
        let inside = inside.filter(|(step, _)| step.starts_with(folder) && *step != folder);
        !inside.map(|(_, named)| named.part).all_equal()
    };
    // A copied file often keeps its name in a new folder, so the outer name counts.
    let best = |own: &Vec<(&str, Named)>| {
        let own = own.iter().filter(|(step, _)| !holds_several(step));
        own.map(|(_, named)| *named).min_by_key(|named| !named.is_plain)
    };
    steps.iter().map(best).collect()
}

/// Each start of `path` whose last folder or file names a part, the shortest first.
fn named_steps<'a>(path: &'a str, ids: &[&str]) -> Vec<(&'a str, Named)> {
    let mut end = 0;
    let named = |step: &str| {
        end += step.len();
        Some((&path[..end], name(step, ids)?))
    };
    path.split_inclusive('/').filter_map(named).collect()
}

fn name(step: &str, ids: &[&str]) -> Option<Named> {
    let plain = |part| Named { part, is_plain: true };
    if let Some(part) = ids.iter().position(|id| step.strip_suffix('/') == Some(id)) {
        return Some(plain(part));
    }
    let words = words(step);
    let after = |is_sign: fn(&str) -> bool| {
        let pairs = words.iter().tuple_windows().filter(|(sign, _)| is_sign(sign));
        pairs.filter_map(|(_, number)| numbered(number, ids)).next()
    };
    let by_id = || {
        let own = ids.iter().map(|id| self::words(id)).enumerate();
        let found = own.filter(|(_, id)| words.windows(id.len().max(1)).any(|some| some == id));
        found.max_by_key(|(_, id)| id.len()).map(|(part, _)| part)
    };
    let alone = || numbered(words.iter().exactly_one().ok()?, ids);
    after(|word| word == "part" || word == "pt").map(plain).or_else(|| {
        let is_sign = |word: &str| ["p", "step", "stage", "phase", "task"].contains(&word);
        let part = by_id().or_else(|| after(is_sign)).or_else(alone)?;
        Some(Named { part, is_plain: false })
    })
}

/// In lower case, without an extension or the `(2)` of a copy.
fn words(step: &str) -> Vec<String> {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\([0-9]+\)|\.[A-Za-z+]{1,4}/?$"));
    static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)part"));
    static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9]+|[A-Z]+[a-z]*|[a-z]+"));
    let bare = NOISE.replace_all(step, " ");
    let spaced = PART.replace_all(&bare, " part ");
    WORD.find_iter(&spaced).map(|word| word.as_str().to_lowercase()).collect()
}

/// Parts go by the numbers that their ids end in, if each has its own, and else by their places.
fn numbered(word: &str, ids: &[&str]) -> Option<usize> {
    let spelt = |all: [&str; 12]| Some(all.iter().position(|known| *known == word)? + 1);
    let number = word.parse().ok().or_else(|| spelt(NUMBERS)).or_else(|| spelt(NUMERALS))?;
    let own = ids.iter().map(|id| words(id).last()?.parse().ok());
    let own = own.collect::<Option<Vec<usize>>>().filter(|own| own.iter().all_unique());
    own.unwrap_or_else(|| (1..=ids.len()).collect()).iter().position(|own| *own == number)
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: [&str; 4] = ["game-1", "game-2", "game-3", "game-4"];

    fn parts(paths: &[&str], ids: &[&str]) -> String {
        let shown = |named: Option<Named>| match named {
            Some(Named { part, is_plain }) => {
                format!("{}{}", part + 1, ["?", ""][is_plain as usize])
            }
            None => "-".to_owned(),
        };
        read(paths, ids).into_iter().map(shown).join(" ")
    }

    #[test]
    fn a_path_names_its_part() {
        for (expected, paths) in [
            ("3", &["Part 3/main.cpp", "part3.cpp", "PartThree.java", "PART_III.zip/a.c"][..]),
            ("3", &["mypartthree.py", "p2_pt03.c", "P2/Part3/a.c", "Part3/part2.c", "game-3/p1.c"]),
            ("3?", &["p3.cpp", "Project2/p3/main.cpp", "Game_3.py", "3/main.cpp", "step3.c"]),
            ("-", &["main.cpp", "main-3.cpp", "game (3).cpp", "Project 3/a.c", "part9.c"]),
            ("-", &["department3.c", "mp3.c", "parts.c", "game-33.c"]),
        ] {
            for path in paths {
                assert_eq!(parts(&[path], &IDS), expected, "{path}");
            }
        }
    }

    #[test]
    fn a_folder_of_several_parts_names_none() {
        assert_eq!(parts(&["part1-4.zip/p2/a.c", "part1-4.zip/p3/a.c"], &IDS), "2? 3?");
    }

    #[test]
    fn parts_go_by_their_own_numbers_or_else_by_place() {
        assert_eq!(parts(&["part2.c", "part3.c"], &["lab-2", "lab-3"]), "1 2");
        assert_eq!(parts(&["part2.c", "dice_game.c", "dice.c"], &["dice", "dice-game"]), "2 2? 1?");
    }
}
