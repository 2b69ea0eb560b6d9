//! The system's errors as WASI names them.

use std::io;

use rustix::io::Errno;
use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

/// Unlike wasmtime-wasi's own conversion, this keeps every cause that a guest can act on.
pub fn error_code(error: io::Error) -> ErrorCode {
    match Errno::from_io_error(&error) {
        // `not-permitted` is kept for leaving the root and for read-only preopens.
        Some(Errno::PERM) => ErrorCode::Access,
        Some(Errno::ROFS) => ErrorCode::ReadOnly,
        Some(Errno::DQUOT) => ErrorCode::InsufficientSpace,
        Some(Errno::NXIO | Errno::NODEV) => ErrorCode::NoDevice,
        Some(Errno::XDEV) => ErrorCode::CrossDevice,
        Some(Errno::TXTBSY) => ErrorCode::TextFileBusy,
        _ => FsError::from(error).downcast().map_or(ErrorCode::Io, Into::into),
    }
}

/// Whether this user or this filesystem cannot do such a thing at all.
pub fn is_forbidden(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    matches!(error.kind(), PermissionDenied | Unsupported | InvalidInput)
        || Errno::from_io_error(error).is_some_and(is_unsupported)
}

/// On macOS, ENOTSUP is 45 and EOPNOTSUPP is 102. Its filesystems give the first, which has no `ErrorKind`.
pub fn is_unsupported(errno: Errno) -> bool {
    [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOSYS].contains(&errno)
}

#[test]
fn either_number_for_an_unsupported_call_counts_as_forbidden() {
    assert!(is_forbidden(&Errno::NOTSUP.into()) && is_forbidden(&Errno::OPNOTSUPP.into()));
    assert!(!is_forbidden(&Errno::IO.into()));
}
