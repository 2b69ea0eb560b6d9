//! The error for a failed call on a place, with the path that may have been meant.

use rootbound_kit::{Code, Error};

use super::roots::steps;
use crate::fs::codes::describe;
use crate::fs::spelling::{Misspelling, misspelling};
use crate::fs::{ErrorCode, PathFlags, Place, names, printable};

/// How many names are compared in one folder before the search for a near miss gives up.
const MAX_CANDIDATES: usize = 10_000;

impl Place<'_> {
    /// The error for a failed attempt to look at or read this place.
    pub fn failure(&self, code: ErrorCode) -> Error {
        match code {
            ErrorCode::NotPermitted => self.roots.outside(&self.shown()),
            ErrorCode::NoEntry => self.not_found(),
            code => describe(&self.shown(), code),
        }
    }

    /// The error for a failed change. WASI has one code for leaving the root and for read-only;
    /// a change looks at its path first, which reports the former.
    pub fn change_failure(&self, code: ErrorCode) -> Error {
        if code == ErrorCode::NotPermitted && !self.root.writable() {
            return self.error(Code::READ_ONLY, "is in a read-only folder, so nothing was changed.");
        }
        match code {
            ErrorCode::Interrupted => self.error(Code::CHANGED, "is not as expected."),
            code => self.failure(code),
        }
    }

    /// Like [`Self::change_failure`], for a tree, where the cause may lie in anything that it holds.
    pub fn removal_failure(&self, code: ErrorCode) -> Error {
        match code {
            ErrorCode::Access => self.error(Code::DENIED, "holds something that is off limits."),
            ErrorCode::ReadOnly => {
                self.error(Code::READ_ONLY, "is write-protected, or holds something that is.")
            }
            code => self.change_failure(code),
        }
    }

    /// The error for a failed move of this place.
    pub fn move_failure(&self, destination: &Self, code: ErrorCode) -> Error {
        match code {
            ErrorCode::Invalid => self.error(Code::INVALID_ARGUMENT, "cannot be moved into itself."),
            ErrorCode::Access => self.error(Code::DENIED, &format!("may not be moved to {destination}.")),
            ErrorCode::ReadOnly => self.error(Code::READ_ONLY, &format!("was not moved to {destination}.")),
            ErrorCode::Interrupted => self.error(Code::CHANGED, &format!("was not moved to {destination}.")),
            ErrorCode::Busy => self.error(
                Code::IO,
                &format!(
                    "or {destination} is a mount point, which cannot be renamed or replaced. Use copy_file."
                ),
            ),
            code if self.root.writable() => destination.change_failure(code),
            code => self.change_failure(code),
        }
    }

    /// An existing place whose path differs from this one only in ways that are hard to see.
    fn near_miss(&self) -> Option<Self> {
        let path = self.path.replace('\\', "/");
        let mut names = steps(&path).peekable();
        let first = names.peek().filter(|_| self.root.is_main()).map(|first| names::skeleton(first));
        let mount = self.roots.mounts().find(|mount| first == Some(names::skeleton(&mount.name)));
        let mut place = Self::new(self.roots, mount.unwrap_or(self.root), ".");
        for name in names.skip(usize::from(mount.is_some())) {
            let exact = place.join(name);
            let exists = place.root.preopen.stat_at(PathFlags::empty(), &exact.path).is_ok();
            place = if exists { exact } else { place.join(&place.child_resembling(name)?) };
        }
        (place.shown() != self.shown()).then_some(place)
    }

    fn child_resembling(&self, name: &str) -> Option<String> {
        let wanted = names::skeleton(name);
        self.names().take(MAX_CANDIDATES).filter(|candidate| names::skeleton(candidate) == wanted).min()
    }

    fn not_found(&self) -> Error {
        let is_usable = |path: &String| self.roots.locate(path).is_ok_and(|place| place.try_lstat().is_ok());
        let advice = match (self.near_miss(), self.misspelling_of(&self.shown())) {
            (Some(real), _) => format!("Did you mean {real}?"),
            (None, Some(Misspelling { why, meant })) => match meant.filter(is_usable) {
                Some(meant) => format!("It {why}. Did you mean {}?", printable(&meant)),
                None => format!("It {why}."),
            },
            (None, None) => "Use list_dir or glob to find the name.".into(),
        };
        self.error(Code::NOT_FOUND, &format!("does not exist. {advice}"))
    }

    /// `written` is the path that led here. One that is absolute has been understood as far as its root.
    pub(in crate::fs) fn misspelling_of(&self, written: &str) -> Option<Misspelling> {
        let path =
            if self.roots.is_absolute(written) { self.shown().into() } else { self.roots.plain(written) };
        misspelling(&path, self.roots)
    }
}
