//! Refusals that labcheck does not see happen, told by the system's own words in a program's last ones.

use std::sync::LazyLock;

use regex::Regex;

/// `strerror`'s words for each error that the sandbox gives, and what a report calls it.
const ERRORS: [(&str, &str); 4] = [
    ("Permission denied", "a file outside its folder"),
    ("Operation not permitted", "a system call"),
    ("Invalid cross-device link", "a move between folders"),
    ("Resource temporarily unavailable", "a new process"),
];

/// Exceptions whose messages leave those words out.
const EXCEPTIONS: [(&str, &str); 5] = [
    ("AccessDeniedException", "a file outside its folder"),
    ("SocketException", "the network"),
    ("UnknownHostException", "the network"),
    ("gaierror", "the network"),
    ("URLError", "the network"),
];

/// What `text` says was refused.
pub fn told_in(text: &str) -> Option<String> {
    // As `perror`, Java and Python put them after a file's name or an error's number.
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        let errors = ERRORS.map(|(words, _)| words).join("|");
        Regex::new(&format!(r"(\w*)(?:: | \(|\] |, )({errors})")).expect("a valid pattern")
    });
    // Straight after an exception's name, they are a message of the student's own.
    let is_own = |before: &str| ["rror", "Exception"].iter().any(|end| before.ends_with(end));
    let (words, what) = match QUOTED.captures_iter(text).find(|found| !is_own(&found[1])) {
        Some(found) => ERRORS.into_iter().find(|(words, _)| *words == &found[2])?,
        None => EXCEPTIONS.into_iter().find(|(name, _)| text.contains(&format!("{name}: ")))?,
    };
    Some(format!("{what} ({words})"))
}

#[cfg(test)]
mod tests {
    use super::told_in;

    #[test]
    fn the_systems_words_are_told_from_a_students_own() {
        for (text, what) in [
            ("(PermissionError: [Errno 13] Permission denied: '/etc/hosts')", Some("a file")),
            ("(FileNotFoundException: /etc/hosts (Permission denied))", Some("a file")),
            ("(AccessDeniedException: /etc/hosts)", Some("a file")),
            ("rename: Invalid cross-device link\n", Some("a move")),
            (
                "(IOException: Cannot run: error=11, Resource temporarily unavailable)",
                Some("a new"),
            ),
            ("(SocketException: Operation not permitted)", Some("the network")),
            ("(PermissionError: Permission denied)", None),
            ("(std::runtime_error: Operation not permitted on a closed account)", None),
            ("Wrong PIN. Permission denied.\n", None),
        ] {
            let told = told_in(text);
            assert_eq!(told.is_some(), what.is_some(), "{text}");
            assert!(told.unwrap_or_default().starts_with(what.unwrap_or_default()), "{text}");
        }
    }
}
