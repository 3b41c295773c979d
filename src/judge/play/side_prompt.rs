//! Questions that are no part of any assignment: a pause, and an offer of another go.

use std::sync::LazyLock;

use regex::Regex;

use crate::judge::text::words::words;
use crate::text::boundary;

/// How much of the end of a text can hold the question and its choices.
const TAIL: usize = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum SidePrompt {
    Pause,
    /// With the line that declines.
    Again(String),
}

/// ASCII-only patterns, on text in lower case, take a fraction of the time to compile.
fn pattern(source: &str) -> Regex {
    crate::text::pattern(&format!("(?x){}", source.replace(r"\b", r"(?-u:\b)")))
}

pub fn side_prompt(text: &str) -> Option<SidePrompt> {
    let text = text.trim_end();
    let tail = &text[boundary(text, text.len().saturating_sub(TAIL))..];
    let lower = tail.to_ascii_lowercase();
    match decline(tail, &lower) {
        Some(line) => Some(SidePrompt::Again(line)),
        None => is_pause(&lower).then_some(SidePrompt::Pause),
    }
}

fn is_pause(lower: &str) -> bool {
    static PAUSE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?: \b(?:press|hit|push|tap|strike|click)\ +(?:the\ +)?[<\[('"]*
                   (?:enter|return|any\ ?(?:key|button|thing)|a\ key|space\ ?(?:bar)?)
                 | \b(?:enter|type)\ any\ ?(?:key|thing|(?:letter|char[a-z]*|number)\ to)
                 | (?:^|[<\[(])\ *(?:enter|return|any\ key)[>\])]?\ to\ (?:continue|begin|start|exit|go\ on|go\ back)
                 | \[enter\] )
               (?P<purpose>[^.?!:]*) [^a-z0-9]*$"#,
        )
    });
    // These make Enter the end of an answer, or one choice among several.
    static ASKS: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\b(?:enter|type|input|choose|pick|select|guess|or)\b[^.!]*$"));
    static ANSWERS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:after|done|finished|confirm|submit|default|skip|random|none|blank|or\ .*\b(?:to|for))\b",
        )
    });
    static LEAVES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\bor\ (?:any\ key|return|enter\ to|.*\b(?:quit|exit))"));
    let Some(line) = lower.lines().rfind(|line| line.contains(char::is_alphanumeric)) else {
        return false;
    };
    if !["enter", "return", "key", "any", "space"].iter().any(|word| line.contains(word)) {
        return false;
    }
    PAUSE.captures(line).is_some_and(|found| {
        let (before, purpose) = (&line[..found.get_match().start()], &found["purpose"]);
        !ASKS.is_match(before) && (!ANSWERS.is_match(purpose) || LEAVES.is_match(purpose))
    })
}

/// The line that says no, if `tail` ends with an offer of another go and its choices.
fn decline(tail: &str, lower: &str) -> Option<String> {
    const CHOICE_WORDS: &str = "y n yes no q or for to and any anything else other key enter type \
        press input choose choice select selection option please your answer a an the if so not quit \
        exit stop end play again continue game program go on thanks";
    static OFFER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?: (?:play|go|run|start|fight|battle|try|do|re-?enact)\b[^.?!\n]{0,30}?\bagain
                  | (?:another|one\ more|a\ new)\ (?:game|round|go|try|time|match|war|run)
                  | re-?play | restart | rematch | start\ over | keep\ playing )\b [^.?!:(\[\n]{0,30}?
               (?:[.?!:(\[\n]|$|\by\b|\byes\b) | \bagain\?",
        )
    });
    static NO: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\b([0-9]|[a-z])[\ '")\].:=-]+(?:for\ |to\ |if\ )?(?:no|quit|exit|stop)\b"#)
    });
    static NO_FIRST: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\byes\ *[=(:\[]\ *[0-9].*\bno\ *[=(:\[]\ *([0-9])"));
    let hints = ["again", "another", "more", "new", "play", "start", "rematch"];
    if !hints.iter().any(|hint| lower.contains(hint)) {
        return None;
    }
    let is_choice =
        |word: &str| word.len() == 1 || CHOICE_WORDS.split(' ').any(|known| known == word);
    let offer = OFFER
        .find_iter(lower)
        .find(|offer| words(&lower[offer.end()..]).all(|word| is_choice(&word.text)))?;
    let line_start = lower[..offer.start()].rfind('\n').map_or(0, |at| at + 1);
    let question = &lower[line_start..];
    let said: Vec<_> = words(question).map(|word| word.text).collect();
    let says = |word: &str| said.iter().any(|said| said == word);
    let yes_or_no = says("y") || says("yes") || says("n") || says("no");
    let asks = lower[offer.start()..].contains('?');
    // "Try again" and "play again" also follow a mistake or head a menu's line.
    let retry = offer.as_str().starts_with("try") && !(says("like") || says("want"));
    let in_menu = said.first().is_some_and(|first| first.len() == 1) && !asks;
    let named = NO_FIRST.captures(question).or_else(|| NO.captures(question));
    if in_menu || !(yes_or_no || (!retry && (asks || named.is_some()))) {
        return None;
    }
    let as_shown = |range: std::ops::Range<usize>| tail[line_start..][range].to_owned();
    if let Some(key) = named.and_then(|found| found.get(1)).filter(|key| key.as_str() != "y") {
        return Some(as_shown(key.range()));
    }
    let shown = |wanted: &str| words(question).filter(|word| word.text == wanted).last();
    Some(match shown("n").or_else(|| shown("no")) {
        Some(word) => as_shown(word.span),
        None if says("1") && says("0") => "0".to_owned(),
        None => "n".to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_are_recognised() {
        for text in [
            "Press any key to continue . . . ",
            "You won.\n\nPress ENTER to continue...\n",
            "Ready? Hit <Enter> when you are.",
            "(press the Return key to go on)\n> ",
            "Press Enter or any key to flip the coin!",
            "Press Enter to continue or Q to quit: ",
            "Enter any key to exit: ",
            "[Enter] to continue",
            "(enter to go back)",
            "Take a breath and press Enter.",
        ] {
            assert_eq!(side_prompt(text), Some(SidePrompt::Pause), "{text}");
        }
    }

    #[test]
    fn another_go_is_declined_in_the_program_s_own_terms() {
        for (text, line) in [
            ("Play again? (y/n): ", "n"),
            ("Would you like to play again (Y/N)? ", "N"),
            ("Do you want to play the game again? yes/no\n", "no"),
            ("Another round? Enter 1 for yes, 0 for no: ", "0"),
            ("Play again?\n1. Yes\n2. No\nYour choice: ", "2"),
            ("Play again? Yes (1) or No (2)", "2"),
            ("Enter Y to play again or Q to quit: ", "Q"),
            ("Fight again, General? ", "n"),
            ("Do you want to try again?", "n"),
        ] {
            assert_eq!(side_prompt(text), Some(SidePrompt::Again(line.to_owned())), "{text}");
        }
    }

    #[test]
    fn real_questions_are_neither() {
        for text in [
            "Type your guess and press Enter: ",
            "Enter a word (or press Enter for a random one): ",
            "Press Enter to continue...Choose A or B: ",
            "Press Enter to continue\nYour name: ",
            "Your age? (press Enter when done)",
            "Press Enter to play, or T for the table: ",
            "Invalid input, try again: ",
            "Wrong! Try again?",
            "Play again soon!\nYour name? ",
            "1. Play again\n2. Quit\nChoice: ",
            "Enter the return value: ",
            "",
        ] {
            assert_eq!(side_prompt(text), None, "{text}");
        }
    }
}
