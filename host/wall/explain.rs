//! What only the host knows of a call, in words.

use wasmtime::Trap;
use wasmtime::component::ResourceTableError;

use super::activity::Activity;
use super::layers::Advice;
use super::plan::Planned;
use super::resolve::View;
use crate::bindings;
use crate::commit::{Place, Swap};
use crate::error::{Code, Error, bounded};
use crate::grant::Limits;
use crate::stop::Limit;

/// WASI's error codes cannot say why the wall refused, so the host adds it.
pub fn guest_error(error: bindings::Error, activity: &Activity) -> Error {
    let code = Code::parse(&error.code);
    match activity.reason_for(code) {
        Some(refusal) => Error::new(refusal.code(), format!("{} {refusal}", error.message)),
        None => Error::new(code.unwrap_or(Code::Io), error.message),
    }
}

pub fn trap(error: &wasmtime::Error, limits: &Limits) -> Error {
    let crashed =
        || format!("the tool crashed ({}). Try another way.", bounded(&error.root_cause().to_string()));
    let stopped = || {
        let error_of_limit = limit(error, limits).map(Error::from);
        let advice = error.downcast_ref::<Advice>().map(Advice::to_string);
        error_of_limit.unwrap_or_else(|| Error::new(Code::Io, crashed())).followed_by(advice)
    };
    error.downcast_ref::<Error>().cloned().unwrap_or_else(stopped)
}

/// `question` says what needs approval. A dry run has no `id`.
pub fn held(question: &str, id: Option<&str>) -> Error {
    let rest = id.map_or("The real call would wait for it. This dry run stored nothing.".into(), |id| {
        format!(
            "The whole call waits as {id}, and nothing is changed until then. Do not repeat it or work around it: go on \
             with other work, and tell the person to run `rootbound review` or `rootbound approve {id}`."
        )
    });
    Error::new(Code::Held, format!("{question}. {rest}"))
}

/// The note of a report. `fallbacks` is how many more files than planned were rewritten in place.
pub fn note(planned: &Planned, fallbacks: usize) -> Option<String> {
    let hidden = |start, count| match count {
        0 => None,
        1 => Some(format!("{start} 1 hidden file.")),
        count => Some(format!("{start} {count} hidden files.")),
    };
    let in_place = match planned.rewritten + fallbacks {
        0 => None,
        _ if planned.changes.len() == 1 => Some(
            "It could not be replaced in one step, so it was rewritten in place, which is not atomic.".into(),
        ),
        count => Some(format!(
            "{count} of the files could not be replaced in one step and were rewritten in place, which is not atomic."
        )),
    };
    let remarks = [
        in_place,
        hidden("The deletion also takes", planned.hidden.files),
        hidden("The copy leaves out", planned.left_out),
    ];
    remarks.into_iter().flatten().reduce(|all, next| all + " " + &next)
}

/// What a rollback has left: the swaps that are `standing`, and what is `kept` under other names.
pub fn aftermath(view: &View, standing: &[Swap], kept: &[Place]) -> String {
    let list = |first: &Place, count: usize| match count {
        1 => format!("{:?}", view.shown(first)),
        _ => format!("{:?} and {} more", view.shown(first), count - 1),
    };
    let Some(first) = standing.first() else { return "Nothing was changed.".into() };
    let kept =
        kept.first().map(|first| format!(" What could not go back is kept as {}.", list(first, kept.len())));
    format!(
        "The call was taken back, except for {}: someone else's save stays there, or the disk refused.{}",
        list(&first.place, standing.len()),
        kept.unwrap_or_default()
    )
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
