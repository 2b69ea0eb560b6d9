//! Typed calls that change many files, all or none.

use crate::bindings::batch;
use crate::error::joined;
use crate::{Error, Noted, Sandbox};

/// What [`Sandbox::apply_patch`] did to one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PatchedFile {
    /// `added`, `modified`, `deleted`, `moved` or `copied`. More may come.
    pub action: String,
    /// Its path, which for a move or a copy is the new one.
    pub path: String,
    /// Where it was moved or copied from.
    pub source: Option<String>,
    /// How many lines the patch added to it.
    pub added_lines: u64,
    /// How many it removed.
    pub removed_lines: u64,
}

/// A file in which [`Sandbox::replace_text`] replaced something.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReplacedFile {
    /// Its path.
    pub path: String,
    /// How many matches it had.
    pub matches: u64,
}

/// What [`Sandbox::delete_tree`] removed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Deleted {
    /// Links and special files count as files.
    pub files: u64,
    /// The top folder counts too.
    pub folders: u64,
    /// The size of the regular files.
    pub bytes: u64,
    /// How many more files it held, which a guard hides.
    pub hidden: u64,
    /// The remark that the tool would have added.
    pub note: Option<String>,
}

impl Sandbox {
    /// Applies a unified or git diff, or a `*** Begin Patch` envelope: all of it, or none.
    pub fn apply_patch(&self, patch: &str) -> Result<Noted<Vec<PatchedFile>>, Error> {
        let Noted { value: patched, note } =
            self.writing("apply-patch", &[], patch.len(), |(guest, store, settings)| {
                guest.rootbound_files_batch().call_apply_patch(store, settings, patch, false)
            })?;
        let convert = |file: batch::PatchedFile| PatchedFile {
            action: file.action,
            path: file.path,
            source: file.source,
            added_lines: file.added_lines,
            removed_lines: file.removed_lines,
        };
        Ok(Noted {
            value: patched.files.into_iter().map(convert).collect(),
            note: joined(patched.note, note),
        })
    }

    /// Replaces what [`Self::grep`] finds, in all files or none. In `replacement`, `$1` and `${name}` stand
    /// for groups, and `$$` for a dollar sign.
    pub fn replace_text(
        &self,
        path: &str,
        pattern: &str,
        replacement: &str,
    ) -> Result<Noted<Vec<ReplacedFile>>, Error> {
        let wanted = batch::Substitution {
            pattern: pattern.into(),
            replacement: replacement.into(),
            glob: None,
            literal: false,
            ignore_case: false,
            multiline: false,
            include_ignored: false,
        };
        let Noted { value: replaced, note } = self.writing(
            "replace-text",
            &[path],
            pattern.len() + replacement.len(),
            |(guest, store, settings)| {
                guest.rootbound_files_batch().call_replace_text(store, settings, path, &wanted, false)
            },
        )?;
        let convert = |batch::ReplacedFile { path, matches }| ReplacedFile { path, matches };
        Ok(Noted {
            value: replaced.files.into_iter().map(convert).collect(),
            note: joined(replaced.note, note),
        })
    }

    /// Removes a folder and all that it holds, or nothing. It follows no link.
    pub fn delete_tree(&self, path: &str) -> Result<Deleted, Error> {
        let (batch::Deleted { files, folders, bytes, note }, changes) =
            self.typed("delete-tree", true, &[path], 0, |(guest, store, settings)| {
                guest.rootbound_files_batch().call_delete_tree(store, settings, path, false)
            })?;
        Ok(Deleted {
            files,
            folders,
            bytes,
            hidden: changes.hidden_deleted,
            note: joined(note, changes.note),
        })
    }
}
