//! What a call has written, against its own limit and against the quota. The write lock keeps other calls from
//! changing what the roots hold.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::commit::{Tallies, Tally, names};
use crate::stop::Limit;
use crate::sys::{self, Flow, Kind, Stat, Unreadable};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::resolve::View;

/// The least that an entry counts, so that empty files cannot fill a disk.
pub const ENTRY_COST: u64 = 4096;
/// What a call replaces stays on the disk until it ends, so it may write only this many times the quota.
const QUOTAS_A_CALL: u64 = 4;

#[derive(Default)]
pub struct Quota {
    /// The bytes written, with holes and new entries.
    pub written: u64,
    /// What the roots hold. Unless the last call handed it over, it is counted when something first grows.
    pub tallies: Option<Tallies>,
    /// Whether this call has walked the roots itself. Nothing is refused on another call's word.
    is_counted: bool,
}

/// What an entry counts against the quota.
pub fn cost(stat: &Stat) -> u64 {
    if stat.kind == Kind::File { stat.size.max(ENTRY_COST) } else { ENTRY_COST }
}

impl Quota {
    pub fn new(tallies: Option<Tallies>) -> Self {
        Self { tallies, ..Self::default() }
    }

    /// Refuses to write this much more, or to let the roots grow by `growth`. Overfull roots can still shrink.
    pub fn require_room(&mut self, view: &View, written: u64, growth: i64) -> Result<()> {
        let written = self.written.saturating_add(written);
        Limit::check("bytesWritten", written, view.bounds.limits.bytes_written)?;
        let Some(quota) = view.bounds.quota else { return Ok(()) };
        let fits = |tallies: &Tallies| {
            tallies.values().fold(growth.unsigned_abs(), |sum, tally| sum.saturating_add(tally.bytes))
                <= quota
        };
        // A tally may be too high, or another program may have made room since.
        if growth > 0 && !self.is_counted && !self.tallies.as_ref().is_some_and(fits) {
            (self.tallies, self.is_counted) = (Some(count(view)?), true);
        }
        if written > quota.saturating_mul(QUOTAS_A_CALL)
            || (growth > 0 && !self.tallies.as_ref().is_some_and(fits))
        {
            return Err(Refusal::Quota(quota).into());
        }
        Ok(())
    }

    /// Notes by how much each root has grown.
    pub fn grow(&mut self, growth: &BTreeMap<usize, i64>) {
        for (root, tally) in self.tallies.iter_mut().flatten() {
            tally.bytes = tally.bytes.saturating_add_signed(growth.get(root).copied().unwrap_or(0));
        }
    }

    /// For a change whose effect on each root is not known.
    pub fn forget(&mut self) {
        (self.tallies, self.is_counted) = (None, false);
    }
}

fn count(view: &View) -> Result<Tallies> {
    let mut tallies = Tallies::new();
    for (index, root) in view.bounds.roots.iter().enumerate().filter(|(_, root)| root.writable) {
        let mut tally = Tally { bytes: 0, counted: SystemTime::now() };
        sys::walk::<Fault>(&root.folder.file, Unreadable::Skip, |found| {
            view.stop.check()?;
            let name = found.name.to_string_lossy();
            if found.is_done || names::is_ours(&name) || names::is_history(&name) {
                return Ok(Flow::Skip);
            }
            tally.bytes = tally.bytes.saturating_add(cost(found.stat));
            Ok(Flow::Go)
        })?;
        tallies.insert(index, tally);
    }
    Ok(tallies)
}
