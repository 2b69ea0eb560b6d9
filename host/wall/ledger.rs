//! What a call has written: against its own limit, against the quota, and what is not yet on disk.
//!
//! Space is charged before it is used, and given back only after it is freed, so a failed operation
//! can only leave the count too high. The write lock keeps other calls from changing it.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustix::fs::{FileType, Stat};
use rustix::io::Errno;

use super::refusal::Result;
use super::tree::{self, Id, Unreadable};
use super::{Bounds, Limit, Refusal, Stop, staging};

/// The least that an entry counts, so that empty files cannot fill a disk.
const ENTRY_COST: u64 = 4096;
/// Each unsynced file is held open.
const MAX_UNSYNCED: usize = 32;

/// Shared, because streams outlive the WASI call that made them.
#[derive(Clone)]
pub struct Ledger(Arc<Mutex<Accounts>>);

pub struct Accounts {
    bounds: Arc<Bounds>,
    stop: Stop,
    pub read: u64,
    pub written: u64,
    /// `written`, plus holes and new entries.
    charged: u64,
    /// Measured when something first grows.
    usage: Option<Usage>,
    /// Temporary files, which may pass the quota until they replace something.
    staged: HashSet<Id>,
    /// Removing one of these frees nothing while the guest holds it.
    open: Vec<(Id, Weak<File>)>,
    unsynced: HashMap<Id, Arc<File>>,
}

#[derive(Clone, Copy)]
struct Usage {
    now: u64,
    quota: u64,
    /// The quota, or what the roots held if that was more: shrinking must stay possible.
    ceiling: u64,
}

impl Ledger {
    pub fn new(bounds: Arc<Bounds>, stop: Stop) -> Self {
        let (staged, open, unsynced) = Default::default();
        Self(Arc::new(Mutex::new(Accounts {
            bounds,
            stop,
            read: 0,
            written: 0,
            charged: 0,
            usage: None,
            staged,
            open,
            unsynced,
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Accounts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Accounts {
    pub fn add_entry(&mut self, is_staged: bool) -> Result<()> {
        self.charge(ENTRY_COST, ENTRY_COST, is_staged)
    }

    /// Before a file is given `bytes` and ends up with `size`.
    pub fn resize(&mut self, file: &Arc<File>, stat: &Stat, size: u64, bytes: u64) -> Result<()> {
        let growth = size.max(ENTRY_COST).saturating_sub(cost(stat));
        let with_holes = bytes.max(size.saturating_sub(tree::size(stat)));
        self.charge(with_holes, growth, self.staged.contains(&Id::of(stat)))?;
        self.written += bytes;
        self.mark_unsynced(file)
    }

    pub fn note_open(&mut self, file: &Arc<File>) -> Result<()> {
        if self.bounds.quota.is_some() {
            self.open.retain(|(_, file)| file.strong_count() > 0);
            self.open.push((Id::of(&rustix::fs::fstat(file)?), Arc::downgrade(file)));
        }
        Ok(())
    }

    /// After an entry has been removed or replaced.
    pub fn release(&mut self, stat: &Stat) {
        let id = Id::of(stat);
        self.staged.remove(&id);
        self.unsynced.remove(&id);
        let is_held = self.open.iter().any(|(open, file)| *open == id && file.strong_count() > 0);
        if let Some(usage) = self.usage.as_mut().filter(|_| !is_held) {
            usage.now = usage.now.saturating_sub(cost(stat));
        }
    }

    pub fn set_staged(&mut self, id: Id, is_staged: bool) {
        if is_staged {
            self.staged.insert(id);
        } else {
            self.staged.remove(&id);
        }
    }

    /// Before a temporary file takes a real name, perhaps from `replaced`.
    pub fn check_commit(&self, replaced: Option<&Stat>) -> Result<()> {
        match self.usage {
            Some(usage) if usage.now.saturating_sub(replaced.map_or(0, cost)) > usage.ceiling => {
                Err(Refusal::Quota(usage.quota).into())
            }
            _ => Ok(()),
        }
    }

    fn charge(&mut self, bytes: u64, growth: u64, is_staged: bool) -> Result<()> {
        self.stop.check()?;
        let charged = self.charged.saturating_add(bytes);
        Limit::check("bytesWritten", charged, self.bounds.limits.bytes_written)?;
        if let Some(quota) = self.bounds.quota.filter(|_| growth > 0) {
            let usage = self.usage.map_or_else(|| self.measure(quota), Ok)?;
            let usage = self.usage.insert(usage);
            let most = if is_staged { usage.ceiling.saturating_add(quota) } else { quota };
            if usage.now.saturating_add(growth) > most {
                return Err(Refusal::Quota(quota).into());
            }
            usage.now += growth;
        }
        self.charged = charged;
        Ok(())
    }

    /// No count is kept between calls, because other programs and replicas change the roots too.
    fn measure(&self, quota: u64) -> Result<Usage> {
        let mut now = 0_u64;
        for root in self.bounds.roots.iter().filter(|root| root.writable) {
            tree::walk(&root.folder, Unreadable::Skip, &self.stop, &mut |below| {
                if !staging::remove_if_leftover(below.folder, below.name, &self.stop) {
                    now = now.saturating_add(cost(below.stat));
                }
                Ok(())
            })?;
        }
        Ok(Usage { now, quota, ceiling: quota.max(now) })
    }

    /// Notes a file or folder that must be on disk before the call reports success.
    pub fn mark_unsynced(&mut self, file: &Arc<File>) -> Result<()> {
        if self.unsynced.len() >= MAX_UNSYNCED {
            self.sync_all()?;
        }
        let id = Id::of(&rustix::fs::fstat(file)?);
        // A temporary file is synced when it is renamed, with the attributes that it gets then.
        if !self.staged.contains(&id) {
            self.unsynced.insert(id, file.clone());
        }
        Ok(())
    }

    /// Does what the guest asks only where there is something to do.
    pub fn sync(&mut self, file: &File) -> Result<()> {
        let id = Id::of(&rustix::fs::fstat(file)?);
        if let Some(file) = self.unsynced.get(&id) {
            sync(file)?;
            self.unsynced.remove(&id);
        }
        Ok(())
    }

    pub fn sync_all(&mut self) -> std::io::Result<()> {
        self.unsynced.values().try_for_each(|file| sync(file))?;
        self.unsynced.clear();
        Ok(())
    }
}

fn cost(stat: &Stat) -> u64 {
    if tree::kind(stat) == FileType::RegularFile { tree::size(stat).max(ENTRY_COST) } else { ENTRY_COST }
}

pub fn sync(file: &File) -> std::io::Result<()> {
    match file.sync_all() {
        // Some network filesystems cannot sync a folder.
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::INVAL | Errno::NOTSUP)) => Ok(()),
        synced => synced,
    }
}
