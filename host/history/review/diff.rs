//! From the versions of a file before and after to its patch.

use std::sync::Arc;

use super::documents;
use super::patch::{self, Side};
use crate::history::held::{Found, HeldFiles, HeldSide};
use crate::history::node::MAX_TEXT;
use crate::history::stores::Stores;
use crate::history::undo::{Comparison, Difference, Version};
use crate::wall::Bounds;
use crate::{Action, FileDiff, HistoryError, PathChange, Runtime};

/// The files of [`Sandbox::diff`](crate::Sandbox::diff).
pub struct Diff {
    pub(super) comparison: Comparison,
    /// What reads documents, if they are shown as text.
    reader: Option<Runtime>,
    /// The second half of a change that git takes only as a removal and a creation.
    second_half: Option<Difference>,
    /// The files of a held change, which then stand in for the comparison's.
    held: Option<HeldFiles>,
    keeps_versions: bool,
    writes_patches: bool,
}

impl Diff {
    pub(in crate::history) fn new(comparison: Comparison) -> Self {
        Self {
            comparison,
            reader: None,
            second_half: None,
            held: None,
            keeps_versions: false,
            writes_patches: true,
        }
    }

    /// Compares documents such as DOCX, XLSX and PDF by their text, as `read_document` gives it in a sandbox of
    /// `runtime`. Their patches are then only for reading. Each version is briefly in a private temporary folder.
    pub fn documents_as_text(&mut self, runtime: &Runtime) {
        self.reader = Some(runtime.clone());
    }

    /// Has each file come with its [versions](FileDiff::versions).
    pub fn keep_versions(&mut self) {
        self.keeps_versions = true;
    }

    /// Like [`Self::keep_versions`], for a caller that compares them itself. Patches are then empty, and no lines are
    /// counted.
    pub fn only_versions(&mut self) {
        (self.keeps_versions, self.writes_patches) = (true, false);
    }

    /// Like [`Iterator::next`], but a file that is not wanted is only named, as if its content had not been kept. Such a
    /// file may in fact be as it was.
    pub fn next_reading(&mut self, mut is_wanted: impl FnMut(&PathChange) -> bool) -> Option<FileDiff> {
        if let Some(files) = &mut self.held {
            return files.next().and_then(|sides| self.describe_held(sides, is_wanted));
        }
        loop {
            let mut difference = self.second_half.take().or_else(|| self.comparison.next())?;
            let is_link = |version: &Version| version.node.target.is_some();
            let both = difference.old.as_ref().zip(difference.new.as_ref());
            if both.is_some_and(|(old, new)| {
                is_link(old) != is_link(new) || (is_link(old) && old.path != new.path)
            }) {
                self.second_half = Some(Difference { old: None, new: difference.new.take() });
            }
            if let Some(file) = self.describe(&difference, &mut is_wanted) {
                return Some(file);
            }
        }
    }

    pub(super) fn show_held(
        &mut self,
        found: &Found,
        stores: &Stores,
        bounds: &Arc<Bounds>,
    ) -> Result<(), HistoryError> {
        self.forget_held();
        let files = HeldFiles::new(found, stores, bounds)?;
        let outdated = format!(
            "the files of {} have changed since it was held, so it cannot be approved",
            found.held.id
        );
        self.comparison.warnings.extend(files.is_outdated.then_some(outdated));
        self.held = Some(files);
        Ok(())
    }

    pub(super) fn forget_held(&mut self) {
        self.held = None;
    }

    /// What is wrong with the history, or that a held change can no longer be approved.
    pub fn warnings(&self) -> &[String] {
        &self.comparison.warnings
    }

    /// Returns `None` if a patch has nothing to say of it.
    fn describe(
        &mut self,
        difference: &Difference,
        is_wanted: impl FnOnce(&PathChange) -> bool,
    ) -> Option<FileDiff> {
        let is_same = difference.has_same_content();
        let change = difference.change()?;
        if !is_wanted(&change) {
            return Some(unread(change));
        }
        let old = difference.old.as_ref().map(|version| self.side(version, is_same));
        let new = difference.new.as_ref().map(|version| self.side(version, is_same));
        if old == new && old.as_ref().is_some_and(|old| old.bytes.is_some()) {
            return None;
        }
        Some(self.compare(change, old, new))
    }

    fn describe_held(
        &self,
        mut sides: [Option<HeldSide>; 2],
        is_wanted: impl FnOnce(&PathChange) -> bool,
    ) -> Option<FileDiff> {
        let [old, new] = sides.each_mut().map(|side| {
            let HeldSide { path, is_link, mode, bytes } = side.as_mut()?;
            Some(Side { path, mode: patch::mode(*is_link, *mode), bytes: bytes.take() })
        });
        let (action, side) = match (&old, &new) {
            (Some(_), Some(new)) => (Action::Modified, new),
            (Some(old), None) => (Action::Removed, old),
            (None, new) => (Action::Created, new.as_ref()?),
        };
        let change = PathChange::new(action, side.path.into(), false);
        Some(if is_wanted(&change) { self.compare(change, old, new) } else { unread(change) })
    }

    fn compare<'a>(
        &self,
        mut change: PathChange,
        mut old: Option<Side<'a>>,
        mut new: Option<Side<'a>>,
    ) -> FileDiff {
        let is_same = old.as_ref().zip(new.as_ref()).is_some_and(|(old, new)| old.bytes == new.bytes);
        let mut is_document = false;
        if let Some(runtime) = self.reader.as_ref().filter(|_| !is_same) {
            let text = |side: &Side<'_>| documents::text(runtime, side.path, side.bytes.as_ref()?);
            let texts = old.iter().chain(&new).map(text).collect::<Option<Vec<_>>>();
            // Two scans have the same text, and a diff of it would hide the change.
            if let Some(texts) = texts.filter(|texts| texts.first() != texts.get(1)) {
                old.iter_mut().chain(&mut new).zip(texts).for_each(|(side, text)| side.bytes = Some(text));
                is_document = true;
            }
        }
        let is_complete = old.iter().chain(&new).all(|side| side.bytes.is_some());
        let (patch, lines) =
            if self.writes_patches { patch::write(old.as_ref(), new.as_ref()) } else { (Vec::new(), None) };
        let modes = [&old, &new].map(|side| side.as_ref().map(|side| side.mode));
        change.lines = lines;
        let versions = [old.and_then(|old| old.bytes), new.and_then(|new| new.bytes)]
            .map(|bytes| bytes.filter(|_| self.keeps_versions));
        FileDiff { change, patch, is_complete, versions, modes, is_document }
    }

    /// Content that is the same on both sides is not read, and both stand as empty.
    fn side<'a>(&mut self, version: &'a Version, is_same: bool) -> Side<'a> {
        let bytes = match version.node.size {
            _ if is_same => Some(Vec::new()),
            ..=MAX_TEXT => self.comparison.read(version),
            _ => None,
        };
        let is_link = version.node.target.is_some();
        Side { path: &version.path, mode: patch::mode(is_link, version.node.mode), bytes }
    }
}

impl Iterator for Diff {
    type Item = FileDiff;

    fn next(&mut self) -> Option<FileDiff> {
        self.next_reading(|_| true)
    }
}

impl std::fmt::Debug for Diff {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Diff").finish_non_exhaustive()
    }
}

fn unread(change: PathChange) -> FileDiff {
    let (versions, modes) = Default::default();
    FileDiff { change, patch: Vec::new(), is_complete: false, versions, modes, is_document: false }
}
