//! Every reason for which an upload gets no report.

use std::fmt;
use std::time::Duration;

use axum::http::StatusCode;

use crate::text::visible;

const SECONDS_WHEN_BUSY: u64 = 30;

#[derive(Debug, PartialEq)]
pub enum Refusal {
    NoSuchPage,
    /// With the ids that are served.
    UnknownAssignment(String),
    Malformed,
    Empty,
    FilesAndPaste,
    Unusable(String),
    WrongCode,
    /// With the limit in megabytes.
    TooLarge(u16),
    UploadTooSlow(Duration),
    TooOften {
        /// The limit is the address's, not the browser's.
        shared: bool,
        per_minute: u32,
        seconds: u64,
    },
    QueueFull(usize),
    MemoryFull,
    TookTooLong(Duration),
    OwnFailure,
}

impl Refusal {
    /// The cause goes to the log only, since it may name the server's files.
    pub fn own_failure(cause: impl fmt::Display) -> Self {
        eprintln!("error: {}", visible(&format!("{cause:#}")));
        Self::OwnFailure
    }

    pub fn status(&self) -> StatusCode {
        match self {
            Self::NoSuchPage | Self::UnknownAssignment(_) => StatusCode::NOT_FOUND,
            Self::Malformed | Self::Empty | Self::FilesAndPaste => StatusCode::BAD_REQUEST,
            Self::Unusable(_) | Self::TookTooLong(_) => StatusCode::UNPROCESSABLE_ENTITY,
            Self::WrongCode => StatusCode::FORBIDDEN,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::UploadTooSlow(_) => StatusCode::REQUEST_TIMEOUT,
            Self::TooOften { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::QueueFull(_) | Self::MemoryFull => StatusCode::SERVICE_UNAVAILABLE,
            Self::OwnFailure => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }

    pub fn retry_after_seconds(&self) -> Option<u64> {
        match self {
            Self::TooOften { seconds, .. } => Some(*seconds),
            Self::QueueFull(_) | Self::MemoryFull => Some(SECONDS_WHEN_BUSY),
            _ => None,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchPage => write!(f, "There is no page at this address."),
            Self::UnknownAssignment(ids) => write!(f, "Choose one of these assignments: {ids}."),
            Self::Malformed => write!(
                f,
                "The upload could not be read. Send it again, as a multipart form with a field \
                 named file."
            ),
            Self::Empty => write!(f, "No program came. Choose a file, or paste your code."),
            Self::FilesAndPaste => {
                write!(f, "Both files and pasted code came. Send one or the other.")
            }
            Self::Unusable(why) => write!(f, "Nothing was checked: {}.", why.trim_end_matches('.')),
            Self::WrongCode => {
                write!(f, "The course code is missing or wrong. Your instructor has it.")
            }
            Self::TooLarge(mb) => write!(
                f,
                "The upload is over the limit of {mb} MB. Send only your source files, not the \
                 whole project folder."
            ),
            Self::UploadTooSlow(limit) => write!(
                f,
                "The upload took over {} seconds. Send only your source files, or try another \
                 network.",
                limit.as_secs()
            ),
            Self::TooOften { shared, per_minute, seconds } => write!(
                f,
                "Your {} has reached the limit of {per_minute} a minute. Send it again in \
                 {seconds} s.",
                if *shared { "network" } else { "browser" }
            ),
            Self::QueueFull(room) => {
                write!(f, "The queue is full, with {room} waiting. Send it again in a minute.")
            }
            Self::MemoryFull => {
                write!(f, "Too many large uploads are under way. Send it again in a minute.")
            }
            Self::TookTooLong(limit) => write!(
                f,
                "The check was stopped after {} seconds, so that others get their turn. This is \
                 not a grade. Look for a loop that does far more work than it needs to, or try \
                 again later.",
                limit.as_secs()
            ),
            Self::OwnFailure => write!(
                f,
                "labcheck itself failed. This is not your fault, and not a grade. Try again, and \
                 tell your instructor if it goes on: the server's log has the cause."
            ),
        }
    }
}
