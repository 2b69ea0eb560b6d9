//! The ways in which the wall says no.

use wasmtime::component::ResourceTableError;
use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::error::{Code, Error};
use crate::stop::Limit;
use crate::sys;

const LIFT: &str = "If the task needs it, ask the person to lift that with --allow.";

pub type Result<T> = std::result::Result<T, Fault>;

pub enum Fault {
    /// An ordinary failure, which the guest handles.
    Failed(ErrorCode),
    /// The guest sees an error code and goes on. The host remembers the reason.
    Refused(Refusal),
    /// The call ends.
    Ended(wasmtime::Error),
}

/// A reason that WASI's error codes cannot carry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The grant denies this path, or one that the change would affect.")]
    Denied,
    #[error("The grant lets {0:?} be read, but not made, changed, moved or removed.")]
    WriteDenied(String),
    #[error(
        "A change to {0:?} needs a person's approval, and this one cannot wait for it: that takes a history, which the \
         person can turn on with --history, and a tool that makes its change in one transaction."
    )]
    MustAsk(String),
    /// It has no path if it is about something that the guest cannot see.
    #[error("{}", guarded(*.guard, .path.as_deref()))]
    Guarded { guard: Guard, path: Option<String> },
    #[error("It holds something that {0} hides, which would be less safe at the new place. {LIFT}")]
    Unguards(Guard),
    #[error("It holds something that {0} hides, which cannot be taken along to another disk. {LIFT}")]
    StaysBehind(Guard),
    #[error(
        "What {0} hides there could not be brought back, since no history is kept. The person can turn that on \
         with --history, or lift the guard with --allow."
    )]
    NeedsHistory(Guard),
    #[error(
        "The ignore file {path:?} cannot be read ({why}), so nothing in its root is known to be safe to show. \
         The person can mend it, or pass over it with --allow."
    )]
    IgnoreFile { path: String, why: String },
    #[error(
        "Links cannot be made here, nor moved to where they would lead out of the root or to a denied path."
    )]
    Link,
    #[error("It goes through a link that is absolute or leaves its root on the way. Use {0:?} instead.")]
    LinkLeavesRoot(String),
    #[error("Names that start with .rootbound-tmp- are reserved for unfinished writes.")]
    Reserved,
    #[error("Windows does not allow {name:?}, a name that {why}.")]
    Name { name: String, why: &'static str },
    #[error("The file has other hard links, so it cannot be changed in place.")]
    HardLinked,
    #[error("The file's owner or attributes could not be kept.")]
    Attributes,
    #[error("It can only be rewritten in place, where more people could read it than can read the source.")]
    WiderThanSource,
    #[error("The file has no write permission, or is setuid or setgid.")]
    WriteProtected,
    #[error("{0:?} cannot be removed: its folder is write-protected, or it is immutable or a mount point.")]
    Unremovable(String),
    #[error(
        "It holds {0:?}, in which an interrupted call has kept old content. The person can look at it, and remove it."
    )]
    HoldsKept(String),
    #[error("Someone else has changed {0:?} meanwhile. Read it again.")]
    Changed(String),
    #[error(
        "{0:?} is no longer as this session last saw it, and replacing it would lose the difference. Read it again first."
    )]
    Stale(String),
    #[error(
        "Another program keeps {0:?} open for writing, and what it writes would be lost. Append to it, or try again \
         once it is closed."
    )]
    InUse(String),
    #[error(
        "Another program, such as Word or a virus scanner, holds it open, or something in it. Try again once that is \
         closed."
    )]
    HeldOpen,
    #[error(
        "Another change of this call is to the same entry, or to a folder that holds it, perhaps by another name."
    )]
    Overlaps,
    #[error("The quota is {0} bytes.")]
    Quota(u64),
    #[error(
        "The folder that is granted as {0:?} was moved, replaced or removed after the start. Have it put \
         back, or the server restarted."
    )]
    RootGone(String),
}

/// A rule that holds in every grant. Each has the pattern or the ignore file that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Guard {
    #[error("the built-in guard for secrets ({0})")]
    Secret(&'static str),
    #[error("the built-in guard for secrets, as a link that makes another file one")]
    SecretLink,
    #[error("the built-in guard for files that run unasked ({0})")]
    RunsUnasked(&'static str),
    #[error("the ignore file {0}")]
    Listed(&'static str),
    #[error("the built-in guard for ignore files ({0})")]
    IgnoreFile(&'static str),
}

impl Fault {
    /// The same cause, as one that ends the call.
    pub fn ending(self) -> Self {
        if let Self::Ended(_) = self { self } else { Self::Ended(self.to_error().into()) }
    }

    /// The error of a call that fails by this, where no guest words it.
    pub fn to_error(&self) -> Error {
        match self {
            Self::Refused(refusal) => Error::new(refusal.code(), refusal.to_string()),
            Self::Failed(_) => Error::new(Code::Io, format!("a change could not be made: {}.", self.cause())),
            Self::Ended(error) => match (error.downcast_ref::<Error>(), error.downcast_ref::<Limit>()) {
                (Some(error), _) => error.clone(),
                (_, Some(limit)) => limit.clone().into(),
                _ => Error::new(Code::Io, error.to_string()),
            },
        }
    }

    /// The cause, as a part of a sentence.
    pub fn cause(&self) -> String {
        let cause = match self {
            Self::Failed(ErrorCode::InsufficientSpace) => "the disk is full".into(),
            Self::Failed(ErrorCode::Access) => "permission is denied".into(),
            Self::Failed(ErrorCode::ReadOnly) => "the disk is read-only".into(),
            Self::Failed(code) => format!("the system reports {}", code.name()),
            Self::Refused(_) | Self::Ended(_) => self.to_error().message().to_owned(),
        };
        cause.trim_end_matches('.').into()
    }
}

impl Refusal {
    /// If a person's approval lifts this refusal, a clause that says what needs it.
    pub fn question(&self) -> Option<String> {
        match self {
            Self::MustAsk(path) => Some(format!("a change to {path:?} needs a person's approval")),
            Self::Guarded { guard, path } if guard.yields_to_approval() => {
                let subject =
                    path.as_ref().map_or("something in that folder".into(), |path| format!("{path:?}"));
                Some(format!(
                    "a change to {subject} needs a person's approval, by {guard}, which --allow lifts"
                ))
            }
            _ => None,
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::Denied | Self::Link | Self::Reserved | Self::HardLinked | Self::Attributes => Code::Denied,
            Self::WriteDenied(_)
            | Self::MustAsk(_)
            | Self::WiderThanSource
            | Self::WriteProtected
            | Self::Unremovable(_) => Code::ReadOnly,
            Self::Guarded { guard, .. } if !guard.hides() => Code::ReadOnly,
            Self::Guarded { .. }
            | Self::Name { .. }
            | Self::HoldsKept(_)
            | Self::Unguards(_)
            | Self::StaysBehind(_)
            | Self::NeedsHistory(_)
            | Self::IgnoreFile { .. } => Code::Denied,
            Self::LinkLeavesRoot(_) => Code::OutsideRoot,
            Self::Changed(_) | Self::Stale(_) | Self::InUse(_) | Self::HeldOpen | Self::Overlaps => {
                Code::Changed
            }
            Self::Quota(_) => Code::Quota,
            Self::RootGone(_) => Code::Io,
        }
    }

    pub fn for_guest(&self) -> ErrorCode {
        match self.code() {
            Code::ReadOnly => ErrorCode::ReadOnly,
            Code::OutsideRoot => ErrorCode::NotPermitted,
            Code::Changed => ErrorCode::Interrupted,
            Code::Quota => ErrorCode::Quota,
            Code::Io => ErrorCode::NotRecoverable,
            _ => ErrorCode::Access,
        }
    }
}

impl Guard {
    pub fn yields_to_approval(self) -> bool {
        matches!(self, Self::RunsUnasked(_))
    }

    pub fn hides(self) -> bool {
        matches!(self, Self::Secret(_) | Self::Listed(_))
    }
}

fn guarded(guard: Guard, path: Option<&str>) -> String {
    let verb = if guard.hides() { "hidden" } else { "kept from change" };
    let Some(path) = path else { return format!("Something in it is {verb} by {guard}. {LIFT}") };
    // A person may paste the flag into a shell, so it holds no name that a shell or a glob would act on.
    let is_plain = !path.starts_with('-')
        && path.chars().all(|character| character.is_alphanumeric() || "._-/".contains(character));
    let anchor = if path.contains('/') { "" } else { "/" };
    let lift = if is_plain { format!("{} {anchor}{path}", LIFT.trim_end_matches('.')) } else { LIFT.into() };
    format!("{path:?} is {verb} by {guard}. {lift}")
}

impl From<ErrorCode> for Fault {
    fn from(code: ErrorCode) -> Self {
        Self::Failed(code)
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Limit> for Fault {
    fn from(limit: Limit) -> Self {
        Self::Ended(limit.into())
    }
}

impl From<ResourceTableError> for Fault {
    fn from(error: ResourceTableError) -> Self {
        Self::Ended(error.into())
    }
}

impl From<FsError> for Fault {
    fn from(error: FsError) -> Self {
        error.downcast().map_or_else(Self::Ended, |code| Self::Failed(code.into()))
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        if sys::is_held_open(&error) {
            Refusal::HeldOpen.into()
        } else {
            Self::Failed(sys::error_code(error))
        }
    }
}
