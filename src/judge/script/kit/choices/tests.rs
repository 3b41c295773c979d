use super::*;
use crate::testing::{for_all, noise_of};

#[track_caller]
fn offers(text: &str, expected: &str) {
    let shown = find(text).into_iter().map(|choice| format!("{}={}", choice.answer, choice.label));
    assert_eq!(shown.collect::<Vec<_>>().join("; "), expected, "{text}");
}

#[test]
fn a_listed_menu_is_read_in_any_punctuation() {
    for line in
        ["N. L", "N) L", "[N] L", "(N) L", " N -> L", "N - L", "N – L", "N: L", "N L", "N.) L"]
            .into_iter()
            .chain(["| N. L |", "Option N: L", "L ..... N", "L = N", "L (N)", "N\tL", "║ N. L ║"])
            .chain(["N.- L", "N> L", "N · L"])
    {
        let option = |n, label| line.replace('N', n).replace('L', label);
        let menu = format!("{}\n{}\nChoose 1 or 2: ", option("1", "Add"), option("2", "Quit"));
        offers(&menu, "1=Add; 2=Quit");
    }
}

#[test]
fn choices_within_a_sentence_get_their_own_words() {
    offers("Enter A to add or S to sort: ", "A=to add or; S=to sort");
    offers("1 · Add    2 · Quit", "1=Add; 2=Quit");
    offers("1) Add · 2) Quit", "1=Add; 2=Quit");
    offers("1) Add 2) Sort 3) Quit > ", "1=Add; 2=Sort; 3=Quit");
    offers("To add press 1, to quit press 2: ", "1=To add press; 2=to quit press");
    offers("(A)dd, (S)ort or e(x)it? ", "A=Add; S=Sort or; x=exit");
    offers("Type 'add' to add or \"q\" to quit", "add=to add or; q=to quit");
    offers("Sort? (1=yes, 0=no) ", "1=yes; 0=no");
    offers("Sort? (yes=1/no=0) ", "1=Sort? (yes; 0=no");
    offers("Now? (Add:1 / Sort:2) ", "1=Now? (Add; 2=Sort");
    offers("Good (Hit:1 / Miss:2)", "");
    offers("Type a size, or press Enter for the usual: ", "=the usual");
    offers("I sort words, e.g. these\nA add, S sort: ", "A=add; S=sort");
    offers("A size (-1 to stop): ", "-1=to stop");
}

#[test]
fn bare_lists_and_ranges_are_offered() {
    offers("Sort? [Y/n] ", "Y=; n=");
    offers("Sort, yes or no? ", "yes=yes; no=no");
    offers("Mode (add/sort): ", "add=add; sort=sort");
    offers("Choose (1-3): ", "1=; 2=; 3=");
}

#[test]
fn a_request_for_a_value_offers_nothing() {
    for text in ["Enter a 4 digit number (0000-9999): ", "Type 4 digit(s): ", "What's a size? "] {
        offers(text, "");
    }
}

#[test]
fn any_bytes_give_places_inside_the_text() {
    let pieces =
        ["1", "9", "a", "(", ")", "/", "=", "-", "→", "\n", " ", " or ", " to ", "press enter"];
    for_all(256, noise_of(&pieces), |text| {
        assert!(find(&text).iter().all(|choice| choice.at <= text.len()));
    });
}
