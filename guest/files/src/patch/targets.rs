//! Which file a diff's two names stand for. `diff -u` prints whatever it was given: `x.orig` and `x`,
//! `old/x` and `new/x`, or `x` twice.

use super::hunk::Sign;
use super::parse::after_prefix;
use super::section::{Operation, Section, Side, Subject};

pub fn operation(section: &Section<'_>, mut exists: impl FnMut(&str) -> bool) -> Operation {
    let (old, new) = match &section.subject {
        Subject::Stated(operation) => return operation.clone(),
        Subject::Compared { old, new } => (old, new),
    };
    let unprefixed = old.name.strip_prefix("a/").zip(new.name.strip_prefix("b/"));
    if let Some((from, to)) = unprefixed.filter(|(from, to)| from != to && exists(from) && !exists(to)) {
        return Operation::Move { from: from.into(), to: to.into() };
    }
    let candidates = candidates(old, new, unprefixed);
    let existing = candidates.iter().find(|path| exists(path));
    let path = existing.unwrap_or(&candidates[0]).to_string();

    let has_no_context = section.count(Sign::Context) == 0;
    let is_from_nothing = has_no_context && section.count(Sign::Removed) == 0;
    let starts_at_zero =
        section.hunks.iter().all(|hunk| hunk.numbers.is_some_and(|numbers| numbers.start == 0));
    if is_from_nothing && starts_at_zero && (old.is_absent() || existing.is_none()) {
        Operation::Add(candidates[0].into())
    } else if new.is_absent() && has_no_context && section.count(Sign::Added) == 0 {
        Operation::Delete { path, is_checked: true }
    } else {
        Operation::Update(path)
    }
}

/// The likeliest comes first.
fn candidates<'a>(old: &'a Side, new: &'a Side, unprefixed: Option<(&'a str, &'a str)>) -> Vec<&'a str> {
    let (from, to) = unprefixed.unwrap_or((&old.name, &new.name));
    let mut candidates = Vec::from_iter(after_prefix(from, to));
    // Of `x.orig` and `x`, the first is a copy that was made to compare with.
    if from.starts_with(to) {
        candidates.push(to);
    }
    candidates.extend([from, to, &old.name]);
    candidates.extend(from.strip_prefix("a/").or(from.strip_prefix("b/")));
    candidates
}
