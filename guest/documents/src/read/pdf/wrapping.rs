//! Joins lines that were wrapped.

use super::layout::is_ideographic;
use crate::read::conversion::Purpose;

/// Appends the `next` line of wrapped text. Only for a search is a hyphen taken out, since it may be meant.
pub fn join(text: &mut String, next: &str, purpose: Purpose) {
    let stem = text.strip_suffix(['-', '‐']).filter(|stem| stem.ends_with(char::is_alphanumeric));
    match stem {
        Some(stem) if purpose == Purpose::Searching && is_one_word(stem, next) => text.truncate(stem.len()),
        Some(_) => {}
        None if text.ends_with(is_ideographic) && next.starts_with(is_ideographic) => {}
        None => text.push(' '),
    }
    text.push_str(next);
}

/// A compound with more hyphens, such as `state-of-the-art`, is broken only at those.
fn is_one_word(before: &str, after: &str) -> bool {
    let start = before.trim_end_matches(char::is_alphabetic);
    let end = after.trim_start_matches(char::is_alphabetic);
    let is_compound = start.ends_with('-') || (end.starts_with('-') && end.len() > 1);
    start.len() < before.len() && after.starts_with(char::is_lowercase) && !is_compound
}
