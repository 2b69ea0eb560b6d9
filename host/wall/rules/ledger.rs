//! What a call has written, against its own limit and against the quota.
//!
//! Space is charged before it is used, and given back only after it is freed, so a failed operation
//! can only leave the count too high. The write lock keeps other calls from changing it.

use std::fs::File;
use std::sync::{Arc, Weak};

use super::modes::Source;
use crate::wall::change::Change;
use crate::wall::fault::{Fault, Limit, Refusal, Result};
use crate::wall::names::{self, Purpose};
use crate::wall::resolve::{Place, Role, View};
use crate::wall::sys::{self, Flow, Id, Kind, Stat, Unreadable};

/// The least that an entry counts, so that empty files cannot fill a disk.
pub const ENTRY_COST: u64 = 4096;

#[derive(Default)]
pub struct Ledger {
    /// The bytes written, with holes and new entries.
    charged: u64,
    /// It is measured when something first grows.
    usage: Option<Usage>,
    /// Removing one of these frees nothing while the guest holds it.
    open: Vec<(Id, Weak<File>)>,
    /// Of a batch, only the net growth is held to the quota.
    pub is_in_batch: bool,
}

#[derive(Clone, Copy)]
pub struct Usage {
    now: u64,
    quota: u64,
    /// The quota, or what the roots held if that was more: shrinking must stay possible.
    ceiling: u64,
}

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
    /// This comes before the change. `measure` gives what the writable roots hold.
    pub fn charge(
        &mut self,
        view: &View,
        change: Change<'_>,
        measure: impl FnOnce() -> Result<u64>,
    ) -> Result<()> {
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
                return self.require_balance(0, target.replaced_by(temp).map_or(0, cost));
            }
            // Its bytes were charged when the guest wrote them into the batch.
            Change::Put { size, .. } => {
                Charge { written: ENTRY_COST, growth: size.max(ENTRY_COST), leeway: Leeway::Batch }
            }
            _ => return Ok(()),
        };
        self.require_room(view, &charge, measure)?;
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
        measure: impl FnOnce() -> Result<u64>,
    ) -> Result<()> {
        let charge = match &source.folder {
            Some(folder) => charge_for_tree(view, folder, place)?,
            None => Charge {
                written: source.size.saturating_add(ENTRY_COST),
                growth: source.size,
                leeway: Leeway::TemporaryFile,
            },
        };
        self.require_room(view, &charge, measure)
    }

    /// Refuses unless the roots are within the quota once `added` bytes have come and `freed` have gone.
    pub fn require_balance(&self, added: u64, freed: u64) -> Result<()> {
        match self.usage {
            Some(usage) if usage.now.saturating_add(added).saturating_sub(freed) > usage.ceiling => {
                Err(Refusal::Quota(usage.quota).into())
            }
            _ => Ok(()),
        }
    }

    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// Goes back to an earlier [`Self::usage`], once every change since has been taken back.
    pub fn reset(&mut self, usage: Option<Usage>) {
        self.usage = usage;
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

    fn require_room(
        &mut self,
        view: &View,
        charge: &Charge,
        measure: impl FnOnce() -> Result<u64>,
    ) -> Result<()> {
        let charged = self.charged.saturating_add(charge.written);
        Limit::check("bytesWritten", charged, view.bounds.limits.bytes_written)?;
        let Some(quota) = view.bounds.quota.filter(|_| charge.growth > 0) else { return Ok(()) };
        let usage = match &mut self.usage {
            Some(usage) => usage,
            unmeasured => {
                let now = measure()?;
                unmeasured.insert(Usage { now, quota, ceiling: quota.max(now) })
            }
        };
        let most = match if self.is_in_batch { Leeway::Batch } else { charge.leeway } {
            Leeway::None => quota,
            Leeway::TemporaryFile => usage.ceiling.saturating_add(quota),
            Leeway::Batch => usage.ceiling.saturating_add(quota.saturating_mul(3)),
        };
        if usage.now.saturating_add(charge.growth) > most {
            return Err(Refusal::Quota(quota).into());
        }
        Ok(())
    }

    fn release(&mut self, stat: &Stat) {
        let is_open = self.open.iter().any(|(id, file)| *id == stat.id && file.strong_count() > 0);
        let is_held = is_open && stat.kind == Kind::File;
        if !is_held {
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
