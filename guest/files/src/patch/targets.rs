//! Which file a diff's two names stand for. `diff -u` prints whatever it was given: `x.orig` and `x`,
//! `old/x` and `new/x`, or `x` twice.

use super::hunk::Sign;
use super::parse::after_prefix;
use super::section::{Operation, Section, Side, Subject};

/// The two folders that a patch compares, if it does. Its new and deleted files can be placed only by these.
pub struct Folders {
    old: String,
    new: String,
    /// Whether the root holds the old folder, instead of being it.
    is_above: bool,
}

impl Folders {
    /// They show in any section whose file is there.
    pub fn of(sections: &[Section<'_>], mut exists: impl FnMut(&str) -> bool) -> Option<Self> {
        sections.iter().find_map(|section| {
            let Subject::Compared { old, new } = &section.subject else { return None };
            let (from, to) = unprefixed(old, new).unwrap_or((&old.name, &new.name));
            let rest = after_prefix(from, to)?;
            let is_above = !exists(rest);
            let top = |path: &str| path[..path.len() - rest.len()].to_owned();
            let is_move = unprefixed(old, new).is_some() && exists(from) && !exists(to);
            (!is_move && (!is_above || exists(from))).then(|| Self { old: top(from), new: top(to), is_above })
        })
    }

    fn place(&self, path: &str) -> String {
        let rest = path.strip_prefix(&self.new).or(path.strip_prefix(&self.old));
        rest.map_or(path.into(), |rest| [if self.is_above { &self.old } else { "" }, rest].concat())
    }
}

fn unprefixed<'a>(old: &'a Side, new: &'a Side) -> Option<(&'a str, &'a str)> {
    old.name.strip_prefix("a/").zip(new.name.strip_prefix("b/"))
}

pub fn operation(
    section: &Section<'_>,
    folders: Option<&Folders>,
    mut exists: impl FnMut(&str) -> bool,
) -> Operation {
    let place = |path: &str| folders.map_or(path.into(), |folders| folders.place(path));
    let (old, new) = match &section.subject {
        Subject::Stated(Operation::Add(path)) => return Operation::Add(place(path)),
        Subject::Stated(Operation::Delete { path, is_checked }) => {
            return Operation::Delete { path: place(path), is_checked: *is_checked };
        }
        Subject::Stated(operation) => return operation.clone(),
        Subject::Compared { old, new } => (old, new),
    };
    let unprefixed = unprefixed(old, new);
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
        let is_in_folders = folders.is_some_and(|folders| new.name.starts_with(&folders.new));
        Operation::Add(if is_in_folders { place(&new.name) } else { candidates[0].into() })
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
