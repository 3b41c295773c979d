//! Text as people save and print it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::Regex;

/// Reads a saved file, in whatever encoding. Line ends become `\n`.
pub fn decode(bytes: &[u8]) -> String {
    decode_with_encoding(bytes).0
}

pub fn decode_with_encoding(bytes: &[u8]) -> (String, &'static Encoding) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // The hint makes Windows-1252 win where a few accents say too little.
    let (text, encoding, _) = detector.guess(Some(b"uk"), Utf8Detection::Allow).decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), encoding)
}

/// Saves `text` in `encoding`, or as UTF-8 if that lacks one of its letters. Unicode gets the mark
/// that spreadsheets know it by.
pub fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match encoding.encode(text) {
        _ if [UTF_16LE, UTF_16BE].contains(&encoding) => {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        }
        (bytes, _, false) if encoding != UTF_8 => bytes.into_owned(),
        _ => marked.into_bytes(),
    }
}

/// A program's output: UTF-8, with any stray byte read as Windows-1252. Nothing is guessed, so
/// the same bytes read the same in every piece of it.
pub fn utf8_or_windows(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// Makes control characters visible, so that a student's text cannot drive a terminal or reorder a
/// page. Line breaks and tabs stay.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\0'..='\x1f' => shown.extend(char::from_u32(0x2400 + c as u32)),
            '\x7f' => shown.push('␡'),
            '\u{80}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                shown.extend(c.escape_unicode());
            }
            _ => shown.push(c),
        }
    }
    shown
}

/// The last place at or before `at` where `text` can be cut.
pub fn boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)
}

/// At most `most` characters, and a mark if there were more.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// The last part of a path, as any system writes it.
pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Compiles a pattern that is part of labcheck, never one that a user wrote.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// The known word that `typed` is most likely a slip for.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
}

/// `word` as one argument of a POSIX shell.
pub fn shell_word(word: &str) -> String {
    // The crate would quote `--size=3` and `1,2`, which no shell needs in an argument.
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:,=+@".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    let quoted = shlex::Quoter::new().allow_nul(true).quote(word);
    quoted.expect("only a zero byte is ever refused").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_reads_the_same() {
        let utf16 = |mark: &[u8], bytes: fn(u16) -> [u8; 2]| {
            [mark.to_vec(), "a – b\r\n".encode_utf16().flat_map(bytes).collect()].concat()
        };
        for saved in [
            "a – b\n".as_bytes().to_vec(),
            "\u{feff}a – b\r\n".as_bytes().to_vec(),
            b"a \x96 b\r".to_vec(),
            utf16(b"\xff\xfe", u16::to_le_bytes),
            utf16(b"\xfe\xff", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&saved), "a – b\n", "{saved:?}");
        }
    }

    #[test]
    fn a_code_page_is_known_by_its_letters() {
        for (text, encoding) in [
            ("Très bien", WINDOWS_1252),
            ("Søren,Inés,Müller", WINDOWS_1252),
            ("cout << \"It’s 5 °C, £3\";", WINDOWS_1252),
            (
                "// Программа считает сумму двух чисел и выводит результат",
                encoding_rs::WINDOWS_1251,
            ),
        ] {
            assert_eq!(decode(&encode(text, encoding)), text);
        }
    }

    #[test]
    fn a_shell_word_is_quoted_only_where_it_must_be() {
        for (word, quoted) in [
            ("--size=1,2", "--size=1,2"),
            ("", "''"),
            ("my game (1).py", "'my game (1).py'"),
            ("Ada's lab", "\"Ada's lab\""),
            ("$HOME; *", "'$HOME; *'"),
        ] {
            assert_eq!(shell_word(word), quoted);
        }
    }

    #[test]
    fn control_characters_are_shown() {
        assert_eq!(visible("\x1b[2Ja\r\n\u{202e}"), "␛[2Ja␍\n\\u{202e}");
    }
}
