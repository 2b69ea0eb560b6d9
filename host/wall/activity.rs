//! What the wall saw of a call, for its error and for the audit log.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::fault::Refusal;
use crate::error::Code;
use crate::history::PathChange;

pub(super) const MAX_PATHS: usize = 64;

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
    /// How many files that a guard hides were deleted, or would be by a dry run.
    pub hidden_deleted: u64,
    /// How many were left out of a copy.
    pub hidden_left_out: u64,
}

impl Changes {
    /// The guest's note with [`Self::remark`] after it.
    pub fn add_to_note(&self, note: Option<String>) -> Option<String> {
        note.into_iter().chain(self.remark()).reduce(|notes, note| notes + " " + &note)
    }

    /// What the guest could not say, since it did not see it.
    pub fn remark(&self) -> Option<String> {
        let files = |count| format!("{count} hidden {}", if count == 1 { "file" } else { "files" });
        let remarks =
            [("The deletion also takes", self.hidden_deleted), ("The copy leaves out", self.hidden_left_out)];
        let remarks = remarks.into_iter().filter(|(_, count)| *count > 0);
        remarks
            .map(|(start, count)| format!("{start} {}.", files(count)))
            .reduce(|all, next| all + " " + &next)
    }
}

impl Activity {
    pub(super) fn new(notes_paths: bool) -> Self {
        Self { notes_paths, ..Self::default() }
    }

    pub(super) fn notes_paths(&self) -> bool {
        self.notes_paths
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
