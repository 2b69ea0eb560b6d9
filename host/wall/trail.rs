//! What the wall saw of a call, for its error and for the audit log.

use super::Refusal;

const MAX_PATHS: usize = 64;

#[derive(Default)]
pub struct Trail {
    notes_paths: bool,
    /// Paths that were opened, listed or changed, as the agent sees them.
    pub touched: Vec<String>,
    /// Paths that led outside or were denied, as the guest wrote them.
    pub refused: Vec<String>,
    /// How many more there were than these lists hold.
    pub unlisted: u64,
    /// The last time that the wall said no.
    pub refusal: Option<Refusal>,
    pub bytes_read: u64,
    pub bytes_written: u64,
}

impl Trail {
    pub(super) fn new(notes_paths: bool) -> Self {
        Self { notes_paths, ..Self::default() }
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
