//! Typed calls that change many files, all or none.

use wasmtime::Store;

use crate::bindings::batch;
use crate::error::bounded;
use crate::sandbox::Request;
use crate::wall::{Answer, Changes, State};
use crate::{Code, Error, Noted, Sandbox};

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
}

impl Sandbox {
    /// Applies a unified or git diff, or a `*** Begin Patch` envelope: all of it, or none.
    pub fn apply_patch(&self, patch: &str) -> Result<Noted<Vec<PatchedFile>>, Error> {
        let (patched, _) = self.batch("apply-patch", None, patch.len(), |guest, store| {
            guest.call_apply_patch(store, &self.settings, patch, false)
        })?;
        let convert = |file: batch::PatchedFile| PatchedFile {
            action: file.action,
            path: file.path,
            source: file.source,
            added_lines: file.added_lines,
            removed_lines: file.removed_lines,
        };
        Ok(Noted { value: patched.files.into_iter().map(convert).collect(), note: patched.note })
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
            include_ignored: false,
        };
        let (replaced, _) =
            self.batch("replace-text", Some(path), pattern.len() + replacement.len(), |guest, store| {
                guest.call_replace_text(store, &self.settings, path, &wanted, false)
            })?;
        let convert = |batch::ReplacedFile { path, matches }| ReplacedFile { path, matches };
        Ok(Noted { value: replaced.files.into_iter().map(convert).collect(), note: replaced.note })
    }

    /// Removes a folder and all that it holds, or nothing. It follows no link.
    pub fn delete_tree(&self, path: &str) -> Result<Deleted, Error> {
        let (batch::Deleted { files, folders, bytes }, changes) =
            self.batch("delete-tree", Some(path), 0, |guest, store| {
                guest.call_delete_tree(store, &self.settings, path, false)
            })?;
        Ok(Deleted { files, folders, bytes, hidden: changes.hidden_deleted })
    }

    fn batch<T>(
        &self,
        name: &str,
        path: Option<&str>,
        size: usize,
        call: impl FnOnce(&batch::Guest, &mut Store<State>) -> Answer<T>,
    ) -> Result<(T, Changes), Error> {
        let Some(exports) = &self.shared.runtime.0.batch else {
            return Err(Error::new(Code::InvalidArgument, "this component does not export `batch`."));
        };
        let request = Request { name, writes: true, paths: &|| path.map(bounded).into_iter().collect() };
        self.run(&request, self.check_size(size), |store, instance| {
            call(exports.load(&mut *store, instance)?.rootbound_files_batch(), store)
        })
    }
}
