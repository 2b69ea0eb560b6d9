use super::{Error, Files, Pairs, answer};
use crate::wit::exports::rootbound::files::batch::{
    Deleted, Guest, NewFile, Patched, PatchedFile, Replaced, ReplacedFile, Substitution,
};
use crate::{change, patch};

impl Guest for Files {
    fn write_files(settings: Pairs, files: Vec<NewFile>, dry_run: bool) -> Result<Option<String>, Error> {
        let convert = |NewFile { path, content, mode, if_hash }| change::NewFile {
            path,
            content,
            mode: mode.into(),
            if_hash,
        };
        let files = files.into_iter().map(convert).collect();
        answer(&settings, |settings, roots| change::write_files(roots, settings, files, dry_run))
    }

    fn apply_patch(settings: Pairs, patch: String, dry_run: bool) -> Result<Patched, Error> {
        let patched = answer(&settings, |settings, roots| {
            patch::apply_patch(roots, settings, &patch, dry_run, change::Slips::Written)
        })?;
        let convert = |file: patch::PatchedFile| PatchedFile {
            action: file.action.into(),
            path: file.path,
            source: file.source,
            added_lines: file.added_lines,
            removed_lines: file.removed_lines,
        };
        Ok(Patched { files: patched.files.into_iter().map(convert).collect(), note: patched.note })
    }

    fn replace_text(
        settings: Pairs,
        path: String,
        wanted: Substitution,
        dry_run: bool,
    ) -> Result<Replaced, Error> {
        let glob = wanted.glob.as_deref().filter(|glob| !glob.is_empty());
        let wanted = change::Substitution {
            path: &path,
            pattern: &wanted.pattern,
            replacement: &wanted.replacement,
            globs: glob.as_slice(),
            literal: wanted.literal,
            ignore_case: wanted.ignore_case,
            multiline: wanted.multiline,
            include_ignored: wanted.include_ignored,
        };
        let replaced = answer(&settings, |settings, roots| {
            change::replace_text(roots, settings, &wanted, dry_run, change::Slips::Written)
        })?;
        let files = replaced.files.into_iter().map(|(path, matches)| ReplacedFile { path, matches });
        Ok(Replaced { files: files.collect(), note: replaced.note })
    }

    fn delete_tree(settings: Pairs, path: String, dry_run: bool) -> Result<Deleted, Error> {
        let change::Deleted { files, folders, bytes, note } =
            answer(&settings, |_, roots| change::delete_tree(roots, &roots.locate(&path)?, dry_run))?;
        Ok(Deleted { files, folders, bytes, note })
    }
}
