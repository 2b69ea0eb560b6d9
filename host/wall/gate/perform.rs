//! The system calls of a change that has been permitted, charged and recorded.

use std::fs::File;
use std::io::ErrorKind::{CrossesDevices, QuotaExceeded, StorageFull};
use std::sync::Arc;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::temps::Temps;
use super::{attributes, leftovers};
use crate::wall::change::{Change, Write};
use crate::wall::fault::{PartlyMade, Result};
use crate::wall::names;
use crate::wall::resolve::{Entry, Resolver, Role};
use crate::wall::rules::Sources;
use crate::wall::sys::{self, Kind, Stat};

/// The umask narrows it.
pub const NEW_FILE_MODE: u32 = 0o666;

pub fn change(
    resolver: &mut Resolver,
    change: Change<'_>,
    temps: &mut Temps,
    sources: &Sources,
) -> Result<Option<Arc<File>>> {
    match change {
        Change::Make { entry, kind } => return make(resolver, entry, kind, temps, sources).map(Some),
        Change::OpenForWriting(entry) => return open_for_writing(entry, entry.existing()?).map(Some),
        Change::WriteInPlace { file, write } => write_in_place(file.file(), write)?,
        Change::Replace { temp, target } => {
            temps.commit(temp, target)?;
            resolver.release(temp.existing()?.id);
            resolver.follow_rename(temp, target);
        }
        Change::Rename { from, to } => {
            sys::change::rename(from.folder(), from.name(), to.folder(), to.name())?;
            resolver.follow_rename(from, to);
        }
        Change::Remove { entry, kind } => {
            sys::change::remove(entry.folder(), entry.name(), kind)?;
            temps.forget(entry.existing()?.id);
            resolver.release(entry.existing()?.id);
        }
        Change::RemoveTree(entry) => remove_tree(entry)?,
        Change::SetAside { entry, kept } => rename_within(entry, entry.name(), kept)?,
        Change::Put { entry, staged, .. } => rename_within(entry, staged, entry.name())?,
        Change::SetTimes { handle, accessed, modified } => {
            sys::change::set_times(handle.file(), accessed, modified)?
        }
        Change::MakeLink { entry, link } => {
            let target = link.target.as_ref().ok_or(ErrorCode::Invalid)?;
            sys::change::make_link(entry.folder(), entry.name(), &target.0)?;
            attributes::restore_link(entry, link);
        }
        Change::SetAttributes { temp, node } => temps.restore(temp, node)?,
    }
    Ok(None)
}

fn make(
    resolver: &mut Resolver,
    entry: &Entry,
    kind: Kind,
    temps: &mut Temps,
    sources: &Sources,
) -> Result<Arc<File>> {
    if let Role::Reserved { purpose, .. } = *entry.role() {
        let (id, made) = temps.make(entry, kind, purpose, sources.of(purpose, kind))?;
        resolver.claim(id, entry);
        return Ok(made);
    }
    let made = if kind == Kind::Folder {
        sys::change::make_folder(entry.folder(), entry.name())?
    } else {
        sys::change::create_file(entry.folder(), entry.name(), NEW_FILE_MODE)?
    };
    if let Role::InTemporary { id, inner } = entry.role() {
        temps.set_inner_mode(*id, inner, &made)?;
    }
    Ok(made.into())
}

/// Renames something in the folder that `entry` is in.
pub fn rename_within(entry: &Entry, from: &str, to: &str) -> std::io::Result<()> {
    sys::change::rename(entry.folder(), from, entry.folder(), to)
}

/// The rename takes the whole tree away in one step, so that a kill leaves no part of it in sight.
fn remove_tree(entry: &Entry) -> Result<()> {
    leftovers::free_name(entry.folder(), names::GONE)?;
    match rename_within(entry, entry.name(), names::GONE) {
        Ok(()) => leftovers::discard(entry.folder(), names::GONE),
        // overlayfs cannot rename a folder of a lower layer, and a new name can need room.
        Err(error) if matches!(error.kind(), CrossesDevices | StorageFull | QuotaExceeded) => {
            if let Err(error) = leftovers::remove_whole(entry.folder(), entry.name()) {
                // With part of the tree gone, the history must keep the change's steps.
                return Err(PartlyMade(error).into());
            }
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

pub fn open_for_writing(entry: &Entry, judged: &Stat) -> Result<Arc<File>> {
    let file = sys::change::open_for_writing(entry.folder(), entry.name())?;
    let opened = sys::stat(&file)?;
    // The rules were asked about what had the name when it was looked up.
    if opened.id != judged.id || opened.kind != Kind::File {
        return Err(ErrorCode::Interrupted.into());
    }
    Ok(file.into())
}

fn write_in_place(file: &File, write: Write<'_>) -> std::io::Result<()> {
    match write {
        Write::At { offset, bytes } => sys::change::write_at(file, bytes, offset),
        Write::Append(bytes) => sys::change::write_at(file, bytes, sys::stat(file)?.size),
        Write::SetSize(size) => sys::change::set_size(file, size),
    }
}
