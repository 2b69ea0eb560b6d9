//! A call's temporary files and folders.
//!
//! One is readable by its owner alone. When it is renamed, it gets its final attributes and is
//! synced. Otherwise it goes with the call. Its maker holds a `flock` on it, so one without a lock is
//! the leftover of a crash.

use std::fs::File;
use std::sync::Arc;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::unsynced::Unsynced;
use super::{attributes, leftovers};
use crate::wall::fault::{Fault, Limit, Refusal, Result};
use crate::wall::names::{MODE_SAMPLE, Purpose};
use crate::wall::node::Node;
use crate::wall::resolve::Entry;
use crate::wall::rules::Source;
use crate::wall::stop::Stop;
use crate::wall::sys::{self, Id, Kind, Stat};

const MAX_TEMPS: usize = 16;
const GROUP_AND_OTHERS: u32 = 0o077;

#[derive(Default)]
pub struct Temps(Vec<Temp>);

struct Temp {
    folder: Arc<File>,
    name: String,
    file: Arc<File>,
    /// As it was when it was made.
    stat: Stat,
    purpose: Purpose,
    /// What it is a copy of.
    source: Option<Source>,
    /// Whether an undo has given it its final attributes.
    is_restored: bool,
}

impl Temps {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn make(
        &mut self,
        entry: &Entry,
        kind: Kind,
        purpose: Purpose,
        source: Option<Source>,
    ) -> Result<(Id, Arc<File>)> {
        if self.0.len() == MAX_TEMPS {
            return Err(Limit::new(format!("the call held more than {MAX_TEMPS} temporary files.")).into());
        }
        let file = Arc::new(if kind == Kind::Folder {
            sys::change::make_folder(entry.folder(), entry.name())?
        } else {
            sys::change::create_file(entry.folder(), entry.name(), 0o600)?
        });
        // Where there are no locks, the write lock on the root is all that protects it.
        let _ = file.try_lock();
        let stat = sys::stat(&file)?;
        let folder = entry.folder().clone();
        let name = entry.name().into();
        self.0.push(Temp { folder, name, file: file.clone(), stat, purpose, source, is_restored: false });
        if kind == Kind::Folder {
            attributes::set_mode(&file, stat.mode & !GROUP_AND_OTHERS)?;
        }
        Ok((stat.id, file))
    }

    /// Gives what was `made` at the path `inner` in the temporary folder `id` the mode of its source.
    pub fn set_inner_mode(&self, id: Id, inner: &str, made: &File) -> Result<()> {
        if let Some(source) = &self.get(id)?.source {
            let stat = sys::stat(made)?;
            attributes::set_mode(made, source.below(inner, stat.kind).mode_for(&stat))?;
        }
        Ok(())
    }

    pub fn restore(&mut self, entry: &Entry, node: &Node) -> Result<()> {
        let id = entry.existing()?.id;
        let temp = self.0.iter_mut().find(|temp| temp.stat.id == id).ok_or(ErrorCode::NoEntry)?;
        attributes::restore(&temp.file, node)?;
        temp.is_restored = true;
        Ok(())
    }

    /// Gives a temporary file or folder the attributes that it will have at `target`, and returns it.
    pub fn prepare(&self, entry: &Entry, target: &Entry, unsynced: &mut Unsynced) -> Result<Arc<File>> {
        let temp = self.get(entry.existing()?.id)?;
        temp.finish(target, unsynced).map_err(|fault| temp.forbid_widening(target, fault))?;
        Ok(temp.file.clone())
    }

    /// Renames a temporary file or folder that has been prepared and synced.
    pub fn commit(&mut self, entry: &Entry, target: &Entry) -> Result<()> {
        let temp = self.get(entry.existing()?.id)?;
        let renamed = sys::change::rename(entry.folder(), entry.name(), target.folder(), target.name());
        renamed.map_err(|error| temp.forbid_widening(target, error.into()))?;
        // It may be a folder that the call goes on to enter, and so to lock.
        let _ = temp.file.unlock();
        self.forget(temp.stat.id);
        Ok(())
    }

    /// Returns `None` unless `entry` is a batch that this call has written.
    pub fn batch(&self, entry: &Entry) -> Option<Arc<File>> {
        let temp = self.get(entry.stat()?.id).ok()?;
        (temp.purpose == Purpose::Batch && temp.stat.kind == Kind::File).then(|| temp.file.clone())
    }

    pub fn forget(&mut self, id: Id) {
        self.0.retain(|temp| temp.stat.id != id);
    }

    pub fn discard_all(&mut self, stop: &Stop) {
        // The newest goes first, since it may lie in an older one.
        for temp in self.0.drain(..).rev() {
            // What cannot be removed now is a leftover for a later call.
            let _ = leftovers::remove(&temp.folder, &temp.name, &temp.file, stop);
        }
    }

    fn get(&self, id: Id) -> Result<&Temp> {
        self.0.iter().find(|temp| temp.stat.id == id).ok_or(ErrorCode::NoEntry.into())
    }
}

impl Temp {
    fn finish(&self, target: &Entry, unsynced: &mut Unsynced) -> Result<()> {
        let is_move = matches!(self.purpose, Purpose::Copy { is_move: true, .. });
        match self.replaced_file(target) {
            _ if self.is_restored => {}
            Some(old) if !is_move => {
                let widest = self.source.as_ref().map_or(old.mode, |source| source.mode_for(old));
                attributes::carry_over(target, &self.file, widest)?;
            }
            _ => attributes::set_mode(&self.file, self.own_mode()?)?,
        }
        if self.stat.kind == Kind::Folder {
            unsynced.sync_all()?;
        }
        Ok(())
    }

    fn replaced_file<'a>(&self, target: &'a Entry) -> Option<&'a Stat> {
        target.stat().filter(|old| old.kind == Kind::File && self.stat.kind == Kind::File)
    }

    /// After some failures a guest may write in place, and the old mode would then stay.
    fn forbid_widening(&self, target: &Entry, fault: Fault) -> Fault {
        let invites_rewrite = matches!(
            fault,
            Fault::Refused(Refusal::Attributes) | Fault::Failed(ErrorCode::Busy | ErrorCode::Access)
        );
        if invites_rewrite && self.is_more_private_than(target) {
            Refusal::WiderThanSource.into()
        } else {
            fault
        }
    }

    fn is_more_private_than(&self, target: &Entry) -> bool {
        let (Some(source), Some(old)) = (&self.source, self.replaced_file(target)) else { return false };
        source.is_more_private_than(old)
    }

    fn own_mode(&self) -> Result<u32> {
        match &self.source {
            Some(source) => Ok(source.mode_for(&self.stat)),
            None if self.stat.kind == Kind::Folder => Ok(self.stat.mode),
            None => usual_mode(&self.folder),
        }
    }
}

/// The mode that a new file gets here. Only making one shows what umask and access lists do.
fn usual_mode(folder: &File) -> Result<u32> {
    let _ = sys::change::remove(folder, MODE_SAMPLE, Kind::File);
    let sample = sys::change::create_file(folder, MODE_SAMPLE, 0o666)?;
    // On 9p and FUSE, a file without a name may have no stat.
    let stat = sys::stat(&sample);
    drop(sample);
    let _ = sys::change::remove(folder, MODE_SAMPLE, Kind::File);
    Ok(stat?.mode)
}
