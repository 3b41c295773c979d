//! How a program ended, in plain words. A crash reads on from "It crashed: ".

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::bytes::Regex;

use super::{Ending, Exit, Limit};

// The same on x86-64 and arm64.
const SIGILL: i32 = 4;
const SIGTRAP: i32 = 5;
const SIGABRT: i32 = 6;
const SIGBUS: i32 = 7;
const SIGFPE: i32 = 8;
const SIGSEGV: i32 = 11;

const OUT_OF_RANGE: &str = "it used a position that is outside an array, a list or a string";
const NOT_A_NUMBER: &str = "it tried to read a number from text that is not one";
const BY_ZERO: &str = "it divided a whole number by zero";
const RECURSION: &str = "a function kept calling itself without end";
const NO_FILE: &str = "it tried to open a file that is not there";
const NO_NAME: &str = "it used a name that has not been given a value";
const BAD_FORMAT: &str = "a printf format does not fit the values given to it";

/// By the exception's name, in C++, Java and Python.
const MEANINGS: &[(&str, &str)] = &[
    ("std::out_of_range", OUT_OF_RANGE),
    ("std::invalid_argument", NOT_A_NUMBER),
    ("std::length_error", "it asked for a string or a vector of an impossible size"),
    ("ArrayIndexOutOfBoundsException", OUT_OF_RANGE),
    ("StringIndexOutOfBoundsException", OUT_OF_RANGE),
    ("IndexOutOfBoundsException", OUT_OF_RANGE),
    ("NumberFormatException", NOT_A_NUMBER),
    (
        "InputMismatchException",
        "a Scanner was asked for one kind of value, and the input held another",
    ),
    ("NoSuchElementException", "it read from input that had been closed, or from something empty"),
    ("NullPointerException", "it used a variable that holds null"),
    ("ArithmeticException", BY_ZERO),
    ("StackOverflowError", RECURSION),
    ("IllegalFormatConversionException", BAD_FORMAT),
    ("MissingFormatArgumentException", BAD_FORMAT),
    ("UnknownFormatConversionException", "a printf format has a stray %; write %% to print one"),
    ("FileNotFoundException", NO_FILE),
    ("IndexError", OUT_OF_RANGE),
    ("KeyError", "it looked up a key that is not in the dictionary"),
    ("ValueError", "a function was given a value that it cannot use"),
    ("TypeError", "it used a value of the wrong kind, such as text where a number is needed"),
    ("NameError", NO_NAME),
    ("UnboundLocalError", NO_NAME),
    ("AttributeError", "it used a method or a field that the value does not have"),
    ("ZeroDivisionError", "it divided by zero"),
    ("RecursionError", RECURSION),
    ("FileNotFoundError", NO_FILE),
    ("ModuleNotFoundError", "it imports a module that does not exist"),
];

const OUT_OF_MEMORY: &[&str] = &["std::bad_alloc", "OutOfMemoryError", "MemoryError", "no-memory"];

/// `account` is the steering code's: the exception's name, its message and its place.
pub fn uncaught(account: &str) -> Ending {
    let mut fields = account.split('\t');
    let [name, message, place] = [(); 3].map(|()| fields.next().unwrap_or("").trim());
    if matches!((name, message), ("no-threads", _) | ("RuntimeError", "can't start new thread")) {
        return Ending::Limit(Limit::Processes);
    }
    if OUT_OF_MEMORY.contains(&name) {
        return Ending::Limit(Limit::Memory);
    }
    let meaning = MEANINGS.iter().find(|(known, _)| *known == name);
    let mut words = meaning.map_or("an error was thrown and never caught", |m| m.1).to_owned();
    if !place.is_empty() {
        words += &format!(", at {place}");
    }
    let message: String = message.chars().take(200).collect();
    let colon = if message.is_empty() { "" } else { ": " };
    Ending::Crashed(format!("{words} ({name}{colon}{message})"))
}

/// The library's own last words are taken out of `output`: their numbers are not the student's.
pub fn of_exit(exit: Exit, account: Option<&str>, output: &mut Vec<u8>) -> Result<Ending> {
    static LAST_WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let thrown = r"terminate called after throwing an instance of '([^\n]*)'\n";
        Regex::new(&format!(r"(?-u){thrown}(?:  what\(\): ((?s:.*)))?\z")).expect("a valid pattern")
    });
    let said = |words: &str| output.windows(words.len()).any(|part| part == words.as_bytes());
    let crashed = |words: &str| Ok(Ending::Crashed(words.to_owned()));
    match (exit, account) {
        (_, Some("stack")) => {
            crashed(&format!("{RECURSION}, or an array is too large (stack overflow)"))
        }
        (_, Some(account)) => Ok(uncaught(account)),
        (Exit::Code(1 | 127), _)
            if output.starts_with(b"../bin/program: ")
                && (said("error while loading shared libraries")
                    || said("not found (required by")) =>
        {
            let why = String::from_utf8_lossy(output);
            bail!(
                "this executable needs libraries that are not here; give the source instead. {why}"
            )
        }
        (Exit::Code(_), _) => Ok(Ending::Exited),
        (Exit::Signal(SIGABRT), _) => match LAST_WORDS.captures(output) {
            Some(found) => {
                let field = |n| String::from_utf8_lossy(found.get(n).map_or(b"", |m| m.as_bytes()));
                let ending = uncaught(&format!("{}\t{}", field(1), field(2).replace('\t', " ")));
                let start = found.get_match().start();
                output.truncate(start);
                Ok(ending)
            }
            None if said("stack smashing") || said("free(): ") || said("malloc(): ") => {
                crashed("it damaged its own memory, usually by writing past the end of an array")
            }
            None => crashed("it aborted, as a failed assert or a call of abort() does"),
        },
        (Exit::Signal(SIGSEGV | SIGBUS), _) => crashed(
            "it used memory that is not its own, usually through an array index that is out of \
             range or a bad pointer (segmentation fault)",
        ),
        (Exit::Signal(SIGFPE), _) => crashed(&format!("{BY_ZERO}, or took a remainder by zero")),
        (Exit::Signal(SIGILL | SIGTRAP), _) => crashed(
            "it ran into code that cannot run, usually at the end of a function that should return \
             a value and does not (illegal instruction)",
        ),
        (Exit::Signal(signal), _) => crashed(&format!("it was ended by signal {signal}")),
    }
}
