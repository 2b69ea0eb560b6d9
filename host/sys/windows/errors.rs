//! The system's errors as WASI names them.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use windows_sys::Win32::Foundation::{
    ERROR_CALL_NOT_IMPLEMENTED, ERROR_FILENAME_EXCED_RANGE, ERROR_INVALID_FUNCTION, ERROR_INVALID_OWNER,
    ERROR_INVALID_PARAMETER, ERROR_LOCK_VIOLATION, ERROR_NOT_SUPPORTED, ERROR_PRIVILEGE_NOT_HELD,
    ERROR_SHARING_VIOLATION, ERROR_USER_MAPPED_FILE,
};

/// A virus scanner or an indexer has mostly let go of a file by then.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(10);

/// Unlike wasmtime-wasi's own conversion, this keeps every cause that a guest can act on.
pub fn error_code(error: io::Error) -> ErrorCode {
    match error.kind() {
        // `not-permitted` is kept for leaving the root and for read-only preopens.
        _ if has_code(&error, &[ERROR_PRIVILEGE_NOT_HELD]) => ErrorCode::Access,
        _ if has_code(&error, &[ERROR_FILENAME_EXCED_RANGE]) => ErrorCode::NameTooLong,
        ErrorKind::PermissionDenied => ErrorCode::Access,
        ErrorKind::ReadOnlyFilesystem => ErrorCode::ReadOnly,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => ErrorCode::InsufficientSpace,
        ErrorKind::FileTooLarge => ErrorCode::FileTooLarge,
        ErrorKind::CrossesDevices => ErrorCode::CrossDevice,
        ErrorKind::Interrupted => ErrorCode::Interrupted,
        _ => FsError::from(error).downcast().map_or(ErrorCode::Io, Into::into),
    }
}

/// Whether this user or this filesystem cannot do such a thing at all.
pub fn is_forbidden(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::Unsupported)
        || is_unsupported(error)
        || has_code(error, &[ERROR_INVALID_OWNER, ERROR_PRIVILEGE_NOT_HELD])
}

/// Whether another program has the file open, and lets nobody else do that to it.
pub fn is_held_open(error: &io::Error) -> bool {
    has_code(error, &[ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION, ERROR_USER_MAPPED_FILE])
}

pub(in crate::sys) fn interrupted() -> io::Error {
    ErrorKind::Interrupted.into()
}

pub(super) fn is_unsupported(error: &io::Error) -> bool {
    let codes =
        [ERROR_NOT_SUPPORTED, ERROR_INVALID_FUNCTION, ERROR_INVALID_PARAMETER, ERROR_CALL_NOT_IMPLEMENTED];
    has_code(error, &codes)
}

pub(super) fn error(code: u32) -> io::Error {
    io::Error::from_raw_os_error(code.cast_signed())
}

pub(super) fn has_code(error: &io::Error, codes: &[u32]) -> bool {
    error.raw_os_error().is_some_and(|code| codes.contains(&code.cast_unsigned()))
}

/// Tries again for a short while as long as another program holds the file open.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_held_open(&error) && started.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            done => return done,
        }
    }
}
