//! Failures, as a code for programs and a message for agents.

use std::borrow::Cow;

pub type Result<T> = std::result::Result<T, Error>;

/// The kind of a failure. Open-ended, because a layer passes on codes that it does not know.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code(pub Cow<'static, str>);

impl Code {
    pub const OUTSIDE_ROOT: Self = Self::named("outside-root");
    pub const READ_ONLY: Self = Self::named("read-only");
    pub const DENIED: Self = Self::named("denied");
    pub const NOT_FOUND: Self = Self::named("not-found");
    pub const IS_DIRECTORY: Self = Self::named("is-directory");
    pub const NOT_DIRECTORY: Self = Self::named("not-directory");
    pub const NOT_REGULAR_FILE: Self = Self::named("not-regular-file");
    pub const ALREADY_EXISTS: Self = Self::named("already-exists");
    pub const NOT_EMPTY: Self = Self::named("not-empty");
    pub const TOO_LARGE: Self = Self::named("too-large");
    pub const NOT_TEXT: Self = Self::named("not-text");
    pub const NO_MATCH: Self = Self::named("no-match");
    pub const AMBIGUOUS: Self = Self::named("ambiguous");
    pub const CHANGED: Self = Self::named("changed");
    pub const INVALID_ARGUMENT: Self = Self::named("invalid-argument");
    pub const QUOTA: Self = Self::named("quota");
    pub const LIMIT: Self = Self::named("limit");
    pub const IO: Self = Self::named("io");

    const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    /// What happened and what to do next.
    pub message: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::INVALID_ARGUMENT, message)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.code.0, self.message)
    }
}

impl std::error::Error for Error {}

/// The caller's text, quoted and bounded, for use in a message.
pub fn excerpt(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(200)];
    let dots = if shown.len() < text.len() { "…" } else { "" };
    format!("{}{dots}", serde_json::Value::from(shown))
}
