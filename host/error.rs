//! The two kinds of failure: of a call, and of setting up.

use std::path::PathBuf;

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a failed call.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* $variant,)*
        }

        impl Code {
            /// The name that agents see, such as `outside-root`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) fn parse(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    /// The path leads out of the root.
    OutsideRoot = "outside-root",
    /// The grant, the mount or the file is not writable.
    ReadOnly = "read-only",
    /// A deny pattern, a guard, the wall or the file's permissions forbid it.
    Denied = "denied",
    /// Nothing has that name.
    NotFound = "not-found",
    /// A file was expected.
    IsDirectory = "is-directory",
    /// A folder was expected.
    NotDirectory = "not-directory",
    /// It is a pipe, socket or device.
    NotRegularFile = "not-regular-file",
    /// The name is taken.
    AlreadyExists = "already-exists",
    /// The folder holds something.
    NotEmpty = "not-empty",
    /// The content or file is over a size limit.
    TooLarge = "too-large",
    /// The file is binary.
    NotText = "not-text",
    /// An edit's text is not in the file.
    NoMatch = "no-match",
    /// An edit's text is in the file more than once.
    Ambiguous = "ambiguous",
    /// The file differs from what a cursor or hash was made of.
    Changed = "changed",
    /// The tool or an argument is unknown or wrong.
    InvalidArgument = "invalid-argument",
    /// The writable roots would hold more than the quota.
    Quota = "quota",
    /// The call passed one of the [`Limits`](crate::Limits), or was cancelled.
    Limit = "limit",
    /// The change waits for a person to [approve](crate::Sandbox::approve) it.
    Held = "held",
    /// Anything else.
    Io = "io",
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A failed call. It displays as `code: message`, worded to be shown to an agent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Error {
    code: Code,
    message: String,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn followed_by(self, sentence: Option<String>) -> Self {
        Self {
            message: sentence.into_iter().fold(self.message, |message, sentence| message + " " + &sentence),
            ..self
        }
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.code
    }

    /// What happened and what to do next.
    pub fn message(&self) -> &str {
        &self.message
    }
}

/// The start of a text from a caller or a guest, short enough for a message or a log.
pub(crate) fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(1024)].into()
}

/// Why a runtime or sandbox could not be made. It is for the operator, and may name any path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// The grant contradicts itself, or names something that does not exist.
    #[error("{0}")]
    Grant(String),
    /// The grant would let a guest widen it.
    #[error("refusing to start: {0}")]
    Unsafe(String),
    /// The component cannot be run.
    #[error("cannot load the component: {0}")]
    Component(String),
    /// A file or folder could not be opened or made.
    #[error("cannot {action} {}", path.display())]
    #[non_exhaustive]
    Io {
        /// What was tried, such as "open the root".
        action: &'static str,
        /// On what.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
}

/// Two remarks as one.
pub(crate) fn joined(one: Option<String>, other: Option<String>) -> Option<String> {
    one.into_iter().chain(other).reduce(|one, other| one + " " + &other)
}
