//! Removing entries, for their age or to make room.
//!
//! Age first only marks. What is marked goes a day or more later, if it is still too old then, so that one wrong
//! clock erases nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use super::catalog::{self, About};
use super::held::HeldStore;
use super::model::{Header, microseconds, system_time};
use super::store::{Durability, MISSED, Result, Store};

const DAY: Duration = Duration::from_hours(24);
/// A history is looked at no more often than this.
const INTERVAL: Duration = Duration::from_hours(1);
/// An empty file whose time is that of the latest look.
const LOOKED: &str = "looked";
/// A history of format 1 does not say how long it is to be kept.
const UNKNOWN_KEEP: Duration = Duration::from_hours(365 * 24);
/// So many entries go in one transaction, which keeps no writer waiting long.
const BATCH: usize = 500;

/// Expires each history in `top`, whether or not its root is still served.
pub fn expire_all(top: &Path) {
    static DONE: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());
    let mut done = DONE.lock().unwrap_or_else(PoisonError::into_inner);
    done.retain(|_, time| time.elapsed() < INTERVAL);
    if done.contains_key(top) {
        return;
    }
    done.insert(top.into(), Instant::now());
    drop(done);
    for folder in catalog::list(top).filter(|folder| is_due(folder)) {
        // Whoever uses that history is told what is wrong with it.
        let _ = expire_folder(&folder);
    }
}

fn expire_folder(folder: &Path) -> Result<()> {
    let about = About::read(folder);
    let Some(store) = Store::open_unchanged(folder)? else { return Ok(()) };
    let is_recent = |newest: Header| newest.system_time().elapsed().unwrap_or_default() < UNKNOWN_KEEP;
    // The first release may still be writing to it.
    if about.is_none() && store.newest_before(i64::MAX)?.is_some_and(is_recent) {
        return Ok(store.folder.stamp(LOOKED)?);
    }
    store.upgrade()?;
    store.expire(about.as_ref().map_or(UNKNOWN_KEEP, About::keep))?;
    let waiting = HeldStore::open(folder)?.map(|held| held.tidy()).transpose()?.unwrap_or_default();
    if store.oldest()?.is_none()
        && waiting.is_empty()
        && about.is_some_and(|about| !Path::new(&about.path).exists())
    {
        drop(store);
        std::fs::remove_dir_all(folder)?;
    }
    Ok(())
}

fn is_due(folder: &Path) -> bool {
    let looked = folder.join(LOOKED).metadata().and_then(|stamp| stamp.modified());
    !looked.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < INTERVAL))
}

impl Store {
    pub(super) fn expire(&self, keep: Duration) -> Result<()> {
        if !is_due(&self.path) {
            return Ok(());
        }
        let now = SystemTime::now();
        let first_kept = self.first_since(now.checked_sub(keep).unwrap_or(SystemTime::UNIX_EPOCH))?;
        let query = "SELECT max(sequence) FROM entries WHERE sequence < ?";
        let too_old: Option<i64> = self.value(query, [first_kept.unwrap_or(i64::MAX)])?.flatten();
        let query = "SELECT marked_until, marked_at FROM totals WHERE marked_until IS NOT NULL";
        let mark = self.rows(query, (), |row| Ok((row.get::<_, i64>(0)?, system_time(row.get(1)?))))?.pop();
        match mark.zip(too_old).map(|((marked, at), too_old)| (marked.min(too_old), now.duration_since(at))) {
            Some((_, Ok(waited))) if waited < DAY => return Ok(self.folder.stamp(LOOKED)?),
            Some((last, Ok(_))) => while self.remove_batch(last)? {},
            _ => {}
        }
        let mark_anew =
            too_old.filter(|last| self.oldest().is_ok_and(|it| it.is_some_and(|it| it.sequence <= *last)));
        if mark.is_some() || mark_anew.is_some() {
            self.execute(
                "UPDATE totals SET marked_until = ?, marked_at = ?",
                (mark_anew, microseconds(now)),
            )?;
        }
        if self.last_missed().is_some_and(|time| time.elapsed().is_ok_and(|age| age > keep)) {
            self.folder.remove(MISSED)?;
        }
        Ok(self.folder.stamp(LOOKED)?)
    }

    /// Returns whether there may be more up to the sequence `last`.
    fn remove_batch(&self, last: i64) -> Result<bool> {
        let mut count = 0;
        let is_next = |oldest: &Header| {
            count += 1;
            Ok(count <= BATCH && oldest.sequence <= last)
        };
        let files = self.transaction(Durability::Written, || self.remove_while(is_next))?;
        self.remove_unused(&files)?;
        Ok(count > BATCH)
    }

    /// Removes the oldest entries until the rest fit into `size`, but none of the last day, so that an agent cannot
    /// flush its own activity by writing a lot. Returns the files to remove once the transaction is committed.
    pub(super) fn shrink_to(&self, size: u64, now: SystemTime) -> Result<Vec<String>> {
        let is_of_the_day = |time: SystemTime| now.duration_since(time).unwrap_or_default() < DAY;
        self.remove_while(|oldest| Ok(!is_of_the_day(oldest.system_time()) && self.size()? > size))
    }

    fn remove_while(&self, mut is_next: impl FnMut(&Header) -> Result<bool>) -> Result<Vec<String>> {
        let (mut files, mut has_removed) = (Vec::new(), false);
        while let Some(oldest) = self.oldest()? {
            if !is_next(&oldest)? {
                break;
            }
            self.remove_entry(oldest.sequence)?;
            files.extend(self.remove_contents_up_to(oldest.sequence)?);
            self.execute("UPDATE totals SET pruned_until = ?", [oldest.time])?;
            has_removed = true;
        }
        if has_removed {
            self.execute("PRAGMA incremental_vacuum", ())?;
        }
        Ok(files)
    }

    pub(super) fn pruned_until(&self) -> Result<Option<SystemTime>> {
        Ok(self.value::<Option<i64>>("SELECT pruned_until FROM totals", ())?.flatten().map(system_time))
    }
}
