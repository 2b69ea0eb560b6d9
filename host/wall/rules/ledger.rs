//! What a call has written, against its own limit and against the quota.
//!
//! Space is charged before it is used, and given back only after it is freed, so a failed operation
//! can only leave the count too high. The write lock keeps other calls from changing it.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::sync::{Arc, Weak};

use super::modes::Source;
use super::usage::Usage;
use crate::wall::change::Change;
use crate::wall::fault::{Fault, Limit, Refusal, Result};
use crate::wall::lock::Tallies;
use crate::wall::names::{self, Purpose};
use crate::wall::resolve::{Place, Role, View};
use crate::wall::sys::{self, Flow, Id, Kind, Stat, Unreadable};

/// The least that an entry counts, so that empty files cannot fill a disk.
pub const ENTRY_COST: u64 = 4096;

#[derive(Default)]
pub struct Ledger {
    /// The bytes written, with holes and new entries.
    charged: u64,
    /// Unless the last call handed it over, it is counted when something first grows.
    usage: Option<Usage>,
    changed_roots: BTreeSet<usize>,
    /// Removing one of these frees nothing while the guest holds it.
    open: Vec<(Id, Weak<File>)>,
    /// Those that have been removed, and their cost.
    removed: HashMap<Id, u64>,
    /// Of a batch, only the net growth is held to the quota.
    pub is_in_batch: bool,
}

/// Walks the writable roots.
pub trait Count: FnOnce() -> Result<Tallies> {}
impl<T: FnOnce() -> Result<Tallies>> Count for T {}

struct Charge {
    written: u64,
    growth: u64,
    leeway: Leeway,
}

/// How far past the quota something may go, until it has replaced what it is to replace.
#[derive(Clone, Copy)]
enum Leeway {
    None,
    TemporaryFile,
    /// A batch holds its new content twice, beside the old.
    Batch,
}

/// What an entry counts against the quota.
pub fn cost(stat: &Stat) -> u64 {
    if stat.kind == Kind::File { stat.size.max(ENTRY_COST) } else { ENTRY_COST }
}

impl Leeway {
    fn of_file(purpose: Purpose) -> Self {
        if purpose == Purpose::Batch { Self::Batch } else { Self::TemporaryFile }
    }
}

impl Ledger {
    pub fn take_over(&mut self, quota: u64, tallies: Tallies) {
        self.usage = Usage::handed_over(quota, tallies);
    }

    /// This comes before the change.
    pub fn charge(&mut self, view: &View, change: Change<'_>, count: impl Count) -> Result<()> {
        self.changed_roots.extend(change.roots()?);
        let charge = match change {
            Change::Make { entry, kind } => Charge {
                written: ENTRY_COST,
                growth: ENTRY_COST,
                leeway: match entry.role() {
                    Role::Reserved { purpose, .. } if kind == Kind::File => Leeway::of_file(*purpose),
                    _ => Leeway::None,
                },
            },
            Change::WriteInPlace { file, write } => {
                let stat = sys::stat(file.file())?;
                let new_size = write.new_size(stat.size);
                self.removed.entry(stat.id).and_modify(|held| *held = new_size.max(*held));
                Charge {
                    written: write.length().max(new_size.saturating_sub(stat.size)),
                    growth: new_size.saturating_sub(cost(&stat)),
                    leeway: if view.is_own_temp(stat.id) {
                        Leeway::of_file(names::purpose(file.place()?.name()))
                    } else {
                        Leeway::None
                    },
                }
            }
            Change::Replace { temp, target } => {
                return self.require_balance(0, target.replaced_by(temp).map_or(0, cost), count);
            }
            // Its bytes were charged when the guest wrote them into the batch.
            Change::Put { size, .. } => {
                Charge { written: ENTRY_COST, growth: size.max(ENTRY_COST), leeway: Leeway::Batch }
            }
            _ => return Ok(()),
        };
        self.require_room(view, &charge, count)?;
        self.charged += charge.written;
        if let Some(usage) = &mut self.usage {
            usage.now += charge.growth;
        }
        Ok(())
    }

    /// Refuses at once a copy of `source`, which is at `place`, that would be refused on its way.
    pub fn foresee_copy(
        &mut self,
        view: &View,
        source: &Source,
        place: &Place,
        count: impl Count,
    ) -> Result<()> {
        let charge = match &source.folder {
            Some(folder) => charge_for_tree(view, folder, place)?,
            None => Charge {
                written: source.size.saturating_add(ENTRY_COST),
                growth: source.size,
                leeway: Leeway::TemporaryFile,
            },
        };
        self.require_room(view, &charge, count)
    }

    /// Refuses unless the roots are within the quota once `added` bytes have come and `freed` have gone.
    pub fn require_balance(&mut self, added: u64, freed: u64, count: impl Count) -> Result<()> {
        let fits = |usage: &Usage| usage.now.saturating_add(added).saturating_sub(freed) <= usage.ceiling;
        self.count_unless(fits, count)?;
        self.require(fits)
    }

    /// Counts now if `added` more bytes may not fit, since the roots cannot be counted amid a batch.
    pub fn count_before_batch(&mut self, added: u64, count: impl Count) -> Result<()> {
        self.count_unless(|usage| usage.now.saturating_add(added) <= usage.ceiling, count)
    }

    pub fn usage(&self) -> Option<Usage> {
        self.usage.clone()
    }

    /// Goes back to an earlier [`Self::usage`], once every change since has been taken back.
    pub fn reset(&mut self, usage: Option<Usage>) {
        self.usage = usage;
    }

    /// What the next call can start from.
    pub fn hand_over(&mut self) -> Tallies {
        self.usage.take().map(|usage| usage.hand_over(&self.changed_roots)).unwrap_or_default()
    }

    pub fn give_back(&mut self, bytes: u64) {
        if let Some(usage) = &mut self.usage {
            usage.now = usage.now.saturating_sub(bytes);
        }
    }

    /// This comes after the change, with the file that it opened.
    pub fn settle(&mut self, view: &View, change: Change<'_>, opened: Option<&Arc<File>>) -> Result<()> {
        let freed = match change {
            Change::Replace { temp: from, target: to } | Change::Rename { from, to } => to.replaced_by(from),
            // What a tree held stays counted, which errs on the safe side.
            Change::Remove { entry, .. }
            | Change::RemoveTree(entry)
            | Change::SetAside { entry, .. }
            | Change::Put { entry, .. } => entry.stat(),
            _ => None,
        };
        if let Some(stat) = freed {
            self.release(stat);
        }
        if let Some(file) = opened {
            self.note_open(view, file)?;
        }
        Ok(())
    }

    pub fn note_open(&mut self, view: &View, file: &Arc<File>) -> Result<()> {
        if view.bounds.quota.is_some() {
            self.open.retain(|(_, file)| file.strong_count() > 0);
            self.open.push((sys::stat(file)?.id, Arc::downgrade(file)));
        }
        Ok(())
    }

    fn require_room(&mut self, view: &View, charge: &Charge, count: impl Count) -> Result<()> {
        let charged = self.charged.saturating_add(charge.written);
        Limit::check("bytesWritten", charged, view.bounds.limits.bytes_written)?;
        let Some(quota) = view.bounds.quota.filter(|_| charge.growth > 0) else { return Ok(()) };
        let leeway = if self.is_in_batch { Leeway::Batch } else { charge.leeway };
        let fits = |usage: &Usage| {
            let most = match leeway {
                Leeway::None => quota,
                Leeway::TemporaryFile => usage.ceiling.saturating_add(quota),
                Leeway::Batch => usage.ceiling.saturating_add(quota.saturating_mul(3)),
            };
            usage.now.saturating_add(charge.growth) <= most
        };
        if self.usage.is_none() {
            self.usage = Some(Usage::counted(quota, count()?, None));
        } else {
            self.count_unless(fits, count)?;
        }
        self.require(fits)
    }

    fn require(&self, fits: impl Fn(&Usage) -> bool) -> Result<()> {
        match &self.usage {
            Some(usage) if !fits(usage) => Err(Refusal::Quota(usage.quota).into()),
            _ => Ok(()),
        }
    }

    /// A tally may be too high, or another program may have made room since.
    fn count_unless(&mut self, fits: impl Fn(&Usage) -> bool, count: impl Count) -> Result<()> {
        let is_in_doubt = |usage: &&Usage| !usage.is_counted && !self.is_in_batch && !fits(usage);
        let Some(doubted) = self.usage.as_ref().filter(is_in_doubt) else { return Ok(()) };
        let mut usage = Usage::counted(doubted.quota, count()?, Some(doubted));
        // No walk finds these.
        let still_held = self.removed.iter().filter(|(id, _)| self.is_open(**id));
        usage.now = still_held.fold(usage.now, |now, (_, cost)| now.saturating_add(*cost));
        self.usage = Some(usage);
        Ok(())
    }

    fn is_open(&self, id: Id) -> bool {
        self.open.iter().any(|(open, file)| *open == id && file.strong_count() > 0)
    }

    fn release(&mut self, stat: &Stat) {
        if stat.kind == Kind::File && self.is_open(stat.id) {
            self.removed.insert(stat.id, cost(stat));
        } else {
            self.give_back(cost(stat));
        }
    }
}

/// What a copy of `folder`, which is at `place`, would take. A guest copies only what it can see.
fn charge_for_tree(view: &View, folder: &File, place: &Place) -> Result<Charge> {
    let mut charge = Charge { written: ENTRY_COST, growth: ENTRY_COST, leeway: Leeway::None };
    sys::walk::<Fault>(folder, Unreadable::Skip, |found| {
        view.stop.check()?;
        let kind = found.stat.kind;
        let is_seen = found.name.to_str().is_ok_and(|name| !names::is_reserved(name))
            && view.admit(&place.join(found.path), kind.into()).is_ok();
        if found.is_done || !is_seen || !matches!(kind, Kind::File | Kind::Folder) {
            return Ok(Flow::Skip);
        }
        let size = if kind == Kind::File { found.stat.size } else { 0 };
        charge.written = charge.written.saturating_add(size).saturating_add(ENTRY_COST);
        charge.growth = charge.growth.saturating_add(cost(found.stat));
        Ok(Flow::Go)
    })?;
    Ok(charge)
}
