//! From the versions of a file before and after to its patch.

use super::documents;
use super::patch::{self, Side};
use crate::history::node::MAX_TEXT;
use crate::history::undo::{Comparison, Difference, Version};
use crate::{FileDiff, Runtime};

/// The files of [`Sandbox::diff`](crate::Sandbox::diff).
pub struct Diff {
    pub(super) comparison: Comparison,
    /// What reads documents, if they are shown as text.
    reader: Option<Runtime>,
    /// The second half of a change that git takes only as a removal and a creation.
    held: Option<Difference>,
}

impl Diff {
    pub(in crate::history) fn new(comparison: Comparison) -> Self {
        Self { comparison, reader: None, held: None }
    }

    /// Compares documents such as DOCX, XLSX and PDF by their text, as `read_document` gives it in a sandbox of
    /// `runtime`. Their patches are then only for reading. Each version is briefly in a private temporary folder.
    pub fn documents_as_text(&mut self, runtime: &Runtime) {
        self.reader = Some(runtime.clone());
    }

    /// What is wrong with the history.
    pub fn warnings(&self) -> &[String] {
        &self.comparison.warnings
    }

    /// Returns `None` if a patch has nothing to say of it.
    fn describe(&mut self, difference: &Difference) -> Option<FileDiff> {
        let is_same = difference.has_same_content();
        let mut change = difference.change()?;
        let mut old = difference.old.as_ref().map(|version| self.side(version, is_same));
        let mut new = difference.new.as_ref().map(|version| self.side(version, is_same));
        if old == new && old.as_ref().is_some_and(|old| old.bytes.is_some()) {
            return None;
        }
        if let Some(runtime) = self.reader.as_ref().filter(|_| !is_same) {
            let text = |side: &Side<'_>| documents::text(runtime, side.path, side.bytes.as_ref()?);
            let texts = old.iter().chain(&new).map(text).collect::<Option<Vec<_>>>();
            // Two scans have the same text, and a diff of it would hide the change.
            if let Some(texts) = texts.filter(|texts| texts.first() != texts.get(1)) {
                old.iter_mut().chain(&mut new).zip(texts).for_each(|(side, text)| side.bytes = Some(text));
            }
        }
        let is_complete = old.iter().chain(&new).all(|side| side.bytes.is_some());
        let (patch, lines) = patch::write(old.as_ref(), new.as_ref());
        change.lines = lines;
        Some(FileDiff { change, patch, is_complete })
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
        loop {
            let mut difference = self.held.take().or_else(|| self.comparison.next())?;
            let is_link = |version: &Version| version.node.target.is_some();
            let both = difference.old.as_ref().zip(difference.new.as_ref());
            if both.is_some_and(|(old, new)| {
                is_link(old) != is_link(new) || (is_link(old) && old.path != new.path)
            }) {
                self.held = Some(Difference { old: None, new: difference.new.take() });
            }
            if let Some(file) = self.describe(&difference) {
                return Some(file);
            }
        }
    }
}

impl std::fmt::Debug for Diff {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Diff").finish_non_exhaustive()
    }
}
