//! WASI's error codes as messages that say what to do next.

use rootbound_kit::{Code, Error};

use super::{ErrorCode, printable};

pub(super) fn describe(shown: &str, code: ErrorCode) -> Error {
    let (kind, predicate) = match code {
        ErrorCode::Access => (Code::DENIED, "is off limits. Work without it."),
        ErrorCode::ReadOnly => (Code::READ_ONLY, "is write-protected, so it was not changed."),
        ErrorCode::Exist => (Code::ALREADY_EXISTS, "already exists. Choose another name."),
        ErrorCode::IsDirectory => (Code::IS_DIRECTORY, "is a folder. Use list_dir to see what it holds."),
        ErrorCode::NotDirectory => {
            (Code::NOT_DIRECTORY, "names a folder where there is none. Check with list_dir.")
        }
        // The tools have already refused a folder that holds anything they can see.
        ErrorCode::NotEmpty => {
            (Code::NOT_EMPTY, "is a folder that holds entries which the grant hides, so it must stay.")
        }
        ErrorCode::NoDevice => (Code::NOT_REGULAR_FILE, "is a pipe, socket or device."),
        ErrorCode::Quota => (Code::QUOTA, "does not fit in the quota. Delete files or write less."),
        ErrorCode::NameTooLong => (Code::INVALID_ARGUMENT, "has a name that is too long for the filesystem."),
        ErrorCode::InsufficientSpace => (Code::IO, "was not written: the disk is full."),
        ErrorCode::FileTooLarge => (Code::IO, "was not written: it would be larger than the system allows."),
        ErrorCode::Loop => (Code::IO, "goes through a loop of links."),
        ErrorCode::Interrupted => (Code::IO, "is being changed by another program. Try again."),
        ErrorCode::Busy => (Code::IO, "is a mount point. It can be edited, but not moved or removed."),
        ErrorCode::TextFileBusy => {
            (Code::IO, "is a program that is running, so it cannot be changed in place.")
        }
        ErrorCode::NotRecoverable => (Code::IO, "cannot be reached: its root is no longer there."),
        code => {
            return Error::new(
                Code::IO,
                format!("{} failed with the error {}.", printable(shown), code.name()),
            );
        }
    };
    Error::new(kind, format!("{} {predicate}", printable(shown)))
}
