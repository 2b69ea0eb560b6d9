//! The ways in which the wall says no.

use rustix::io::Errno;
use wasmtime::component::ResourceTableError;
use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::Code;

pub type Result<T> = std::result::Result<T, Fault>;

pub enum Fault {
    /// An ordinary failure, which the guest handles.
    Failed(ErrorCode),
    /// The guest sees an error code and goes on. The host remembers the reason.
    Refused(Refusal),
    /// The call ends.
    Ended(wasmtime::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The grant denies this path, or one that the change would affect.")]
    Denied,
    #[error(
        "Links cannot be made here, nor moved to where they would lead out of the root or to a denied path."
    )]
    Link,
    #[error("The file has other hard links, so it can be replaced but not changed in place.")]
    HardLinked,
    #[error("The file's owner or attributes could not be kept.")]
    Attributes,
    #[error("The file has no write permission, or is setuid or setgid.")]
    WriteProtected,
    #[error("The quota is {0} bytes.")]
    Quota(u64),
}

/// A limit was passed, or the call was cancelled.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Limit(pub String);

impl Refusal {
    pub fn code(self) -> Code {
        match self {
            Self::Denied | Self::Link | Self::HardLinked | Self::Attributes => Code::Denied,
            Self::WriteProtected => Code::ReadOnly,
            Self::Quota(_) => Code::Quota,
        }
    }

    pub(super) fn for_guest(self) -> ErrorCode {
        match self.code() {
            Code::ReadOnly => ErrorCode::ReadOnly,
            Code::Quota => ErrorCode::Quota,
            _ => ErrorCode::Access,
        }
    }
}

impl Limit {
    /// `name` is the limit's key in a config file.
    pub fn passed(name: &str, most: u64) -> Self {
        Self(format!("the call went past limits.{name} ({most}) and was stopped. Ask for less at a time."))
    }

    pub fn check(name: &str, used: u64, most: u64) -> std::result::Result<(), Self> {
        if used > most { Err(Self::passed(name, most)) } else { Ok(()) }
    }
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
        Errno::from_io_error(&error).unwrap_or(Errno::IO).into()
    }
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::Failed(match errno {
            // `not-permitted` is kept for leaving the root and for read-only preopens.
            Errno::PERM => ErrorCode::Access,
            Errno::ROFS => ErrorCode::ReadOnly,
            Errno::DQUOT => ErrorCode::InsufficientSpace,
            Errno::NXIO | Errno::NODEV => ErrorCode::NoDevice,
            errno => return FsError::from(std::io::Error::from(errno)).into(),
        })
    }
}
