//! The error of a failed call, with what only the host knows of its cause.

use wasmtime::Trap;
use wasmtime::component::ResourceTableError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::activity::Activity;
use super::fault::{Fault, Limit, PartlyMade};
use crate::bindings;
use crate::error::{Code, Error, bounded};
use crate::grant::Limits;

/// WASI's error codes cannot say why the wall refused, so the host adds it.
pub fn guest_error(error: bindings::Error, activity: &Activity) -> Error {
    let code = Code::parse(&error.code);
    match activity.reason_for(code) {
        Some(refusal) => Error::new(refusal.code(), format!("{} {refusal}", error.message)),
        None => Error::new(code.unwrap_or(Code::Io), error.message),
    }
}

/// Why the host's own operation failed, for the operator.
pub fn fault(fault: &Fault) -> String {
    let cause = match fault {
        Fault::Failed(ErrorCode::InsufficientSpace) => "the disk is full".into(),
        Fault::Failed(ErrorCode::Access) => "permission is denied".into(),
        Fault::Failed(ErrorCode::ReadOnly) => "the disk is read-only".into(),
        Fault::Failed(code) => format!("the system reports {}", code.name()),
        Fault::Refused(refusal) => refusal.to_string(),
        Fault::Ended(error) => error.to_string(),
    };
    cause.trim_end_matches('.').into()
}

pub fn failed_sync(error: &std::io::Error) -> Error {
    Error::new(Code::Io, format!("the change may not be on disk: {error}"))
}

/// `standing` is a sentence on the changes that the call had made before it ended.
pub fn trap(error: &wasmtime::Error, limits: &Limits, standing: Option<String>) -> Error {
    let (code, cause, advice) = match limit(error, limits) {
        Some(limit) => (Code::Limit, limit.cause, limit.advice),
        None if error.is::<PartlyMade>() => (Code::Io, error.to_string(), " Look at what is there now."),
        None => {
            let cause = format!("the tool crashed ({}).", bounded(&error.root_cause().to_string()));
            (Code::Io, cause, " Try another way.")
        }
    };
    match standing {
        Some(standing) => Error::new(code, format!("{cause} {standing}")),
        None => Error::new(code, format!("{cause}{advice}")),
    }
}

fn limit(error: &wasmtime::Error, limits: &Limits) -> Option<Limit> {
    // wasmtime does not export the types of its own two limits.
    let cause = error.root_cause().to_string();
    let is_table_full = matches!(error.downcast_ref(), Some(ResourceTableError::Full));
    if is_table_full || cause.contains("handle limit") {
        Some(Limit::passed("handles", limits.handles as u64))
    } else if cause.contains("fuel allocated for hostcalls") {
        Some(Limit::passed("bytesReturned", limits.bytes_returned))
    } else if error.downcast_ref() == Some(&Trap::StackOverflow) {
        Some(Limit::new("the call ran out of stack. Its input may be nested too deeply."))
    } else {
        error.downcast_ref().cloned()
    }
}
