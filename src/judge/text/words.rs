//! Words, with case and punctuation set aside.

use std::ops::Range;

use super::numbers::whole_end;

const APOSTROPHES: [char; 4] = ['\'', '’', '‘', '`'];

pub struct Word {
    pub text: String,
    pub span: Range<usize>,
}

/// Each run of letters or of digits, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find(|c: char| c.is_alphabetic() || c.is_ascii_digit())?;
        at = match text.as_bytes()[start].is_ascii_digit() {
            true => whole_end(text.as_bytes(), start),
            false => letters_end(text, start),
        };
        let mut word = text[start..at].to_lowercase();
        word.retain(|c| c != ',' && !APOSTROPHES.contains(&c));
        Some(Word { text: word, span: start..at })
    })
}

/// Where `phrase` first stands in `text`, and not as part of a longer word or number.
pub fn find_phrase(text: &str, phrase: &str) -> Option<usize> {
    let is_whole = |at: &usize| {
        !text[..*at].ends_with(char::is_alphanumeric)
            && !text[at + phrase.len()..].starts_with(char::is_alphanumeric)
    };
    text.match_indices(phrase).map(|(at, _)| at).find(is_whole).filter(|_| !phrase.is_empty())
}

fn letters_end(text: &str, mut at: usize) -> usize {
    loop {
        at += text[at..].find(|c: char| !c.is_alphabetic()).unwrap_or(text.len() - at);
        match text[at..].strip_prefix(APOSTROPHES) {
            Some(rest) if rest.starts_with(char::is_alphabetic) => at = text.len() - rest.len(),
            _ => return at,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn punctuation_and_case_are_set_aside() {
        let found: Vec<_> =
            words("Crow’s 'NEST' – 4,000men; 2,1900 Été-x2").map(|w| w.text).collect();
        assert_eq!(found, ["crows", "nest", "4000", "men", "2", "1900", "été", "x", "2"]);
    }
}
