//! What the wall saw of a call, for its error and for the audit log.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::fault::Refusal;
use super::plan::Planned;
use super::resolve::View;
use crate::commit::{How, Receipt, Swap, Work};
use crate::error::Code;
use crate::path_change::{Action, PathChange};
use crate::sys::Kind;

const MAX_PATHS: usize = 64;

#[derive(Default)]
pub struct Activity {
    notes_paths: bool,
    /// Paths that were opened, listed or changed, as the agent sees them.
    pub touched: Vec<String>,
    /// Paths that led outside or were refused, as the guest wrote them.
    pub refused: Vec<String>,
    /// How many more there were than these lists hold.
    pub unlisted: u64,
    pub bytes_read: u64,
    pub bytes_written: u64,
    pub changes: Changes,
    /// For each error code, the reason why the guest last got it, if that was a refusal. Newest last.
    refusals: Vec<Refusal>,
    last_failure: Option<ErrorCode>,
}

/// What passed the gate.
#[derive(Clone, Default)]
pub struct Changes {
    pub listed: Vec<PathChange>,
    /// How many more there were.
    pub unlisted: u64,
    /// The call's id in the history.
    pub entry: Option<String>,
    /// How many files that a guard hides were deleted.
    pub hidden_deleted: u64,
    /// What the host adds to the call's result.
    pub note: Option<String>,
}

impl Changes {
    pub(super) fn new(view: &View, swaps: &[Swap], receipt: Receipt, hidden_deleted: u64) -> Self {
        let describe = |swap: &Swap| {
            let (path, is_folder) =
                (view.shown(&swap.place), swap.new.or(swap.old).is_some_and(|it| it.kind == Kind::Folder));
            let action = match (&swap.how, swap.old, swap.new) {
                (How::Move(from), ..) => return PathChange::moved(view.shown(from), path, is_folder),
                (How::InPlace(tail), ..) if tail.old.length == 0 && tail.new.length == 0 => Action::Touched,
                (How::InPlace(tail), ..) if tail.old.length == 0 => Action::Appended,
                (_, None, _) => Action::Created,
                (_, _, None) => Action::Removed,
                _ => Action::Modified,
            };
            PathChange::new(action, path, is_folder)
        };
        let listed: Vec<_> = swaps.iter().take(MAX_PATHS).map(describe).collect();
        let (entry, note) = (receipt.entry, receipt.note.map(String::from));
        Self { unlisted: (swaps.len() - listed.len()) as u64, listed, entry, hidden_deleted, note }
    }
}

impl Activity {
    pub(super) fn new(notes_paths: bool) -> Self {
        Self { notes_paths, ..Self::default() }
    }

    pub(super) fn notes_paths(&self) -> bool {
        self.notes_paths
    }

    pub(super) fn note_changes(&mut self, view: &View, planned: &Planned) {
        for change in &planned.changes {
            if let Work::Move { from, .. } = &change.work {
                self.touch(|| view.shown(from));
            }
            self.touch(|| view.shown(&change.place));
        }
        self.bytes_read += planned.cost.read;
        self.bytes_written += planned.cost.content;
    }

    /// Adds what a helper has read for this call.
    pub(super) fn add_reads(&mut self, helper: Self) {
        helper.touched.into_iter().for_each(|path| self.touch(|| path));
        helper.refused.into_iter().for_each(|path| self.refuse(|| path));
        self.unlisted += helper.unlisted;
        self.bytes_read += helper.bytes_read;
    }

    pub(super) fn touch(&mut self, path: impl FnOnce() -> String) {
        if self.notes_paths {
            self.unlisted += note(&mut self.touched, path());
        }
    }

    pub(super) fn refuse(&mut self, path: impl FnOnce() -> String) {
        if self.notes_paths {
            self.unlisted += note(&mut self.refused, path());
        }
    }

    /// Notes that an operation gave the guest `code`. Any earlier reason for that code is outdated.
    pub(super) fn fail(&mut self, code: ErrorCode, reason: Option<Refusal>) {
        self.refusals.retain(|earlier| earlier.for_guest() != code);
        self.refusals.extend(reason);
        self.last_failure = Some(code);
    }

    /// The refusal behind the error that the guest reports, whose code may be unknown to the host.
    pub(super) fn reason_for(&self, reported: Option<Code>) -> Option<&Refusal> {
        self.refusals.iter().find(|refusal| match reported {
            // Many failures are `io`, so only the latest can be taken to be its cause.
            None | Some(Code::Io) if self.last_failure != Some(refusal.for_guest()) => false,
            None => true,
            // To a guest that only reads, such a file is a failure like any other.
            Some(Code::Io) if **refusal == Refusal::HeldOpen => true,
            Some(code) => code == refusal.code(),
        })
    }
}

/// Returns how many paths did not fit.
fn note(paths: &mut Vec<String>, path: String) -> u64 {
    if paths.contains(&path) {
        return 0;
    }
    if paths.len() == MAX_PATHS {
        return 1;
    }
    paths.push(path);
    0
}
