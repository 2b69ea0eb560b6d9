//! A call's steps while it runs. One change is one transaction, which is on disk before the change is made.
//!
//! A batch's changes share one sync.
//!
//! Writes to an open file share one step, which stays pending until a name changes or the call ends.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use super::intent::{Intent, start_of};
use super::model::{Caller, Location, Put, Stamp, State, Step, StepId, StepKind};
use super::steps;
use super::store::{Durability, Marker, Result};
use super::stores::Stores;
use super::writer::{StepWriter, Writer};
use crate::wall::node::Node;
use crate::wall::resolve::View;
use crate::wall::sys::{self, Id};

/// Each of them is held open.
const MAX_PENDING: usize = 16;
/// A failed call with more steps than this is not looked at for whether they cancel out.
const MAX_CANCELLING: u32 = 1024;

pub struct Draft {
    writer: Writer,
    /// The position of the next step, and of the first of the change that is under way.
    next: u32,
    first_of_change: u32,
    pending: Vec<Pending>,
    under_way: UnderWay,
    /// A call of many changes tells the operator of only its first loss.
    has_warned: bool,
}

struct Pending {
    id: Id,
    file: Arc<File>,
    step: Step,
}

/// What is left to do once the change has been made.
enum UnderWay {
    Nothing,
    Making(Box<Step>),
    Writing(Id),
}

impl Draft {
    pub fn begin(stores: &Arc<Stores>, home: usize, caller: &Caller) -> Result<Self> {
        let writer = Writer::begin(stores, home, caller)?;
        Ok(Self {
            writer,
            next: 0,
            first_of_change: 0,
            pending: Vec::new(),
            under_way: UnderWay::Nothing,
            has_warned: false,
        })
    }

    pub fn id(&self) -> &str {
        &self.writer.header.id
    }

    pub fn home(&self) -> usize {
        self.writer.home
    }

    pub fn before(
        &mut self,
        view: &View,
        change: &Intent<'_>,
        reverts: &[StepId],
        is_required: bool,
        durability: Durability,
    ) -> Result<()> {
        if self.next > 0 || self.writer.header.caller.is_undo || matches!(change, Intent::RemoveTree(_)) {
            self.writer.note_several_changes()?;
        }
        if let Some(id) = self.absorbed_by(change) {
            self.under_way = UnderWay::Writing(id);
            return Ok(());
        }
        let grown = self.take_grown(change);
        if !matches!(change, Intent::Make { .. }) || self.pending.len() == MAX_PENDING {
            self.close_all(view)?;
        }
        for root in change.roots() {
            self.writer.point_from(view, root)?;
        }
        let room = self.writer.make_room(change.bytes_at_stake())?;
        let record = |room| {
            self.writer.store.transaction(durability, || {
                let mut writer = self.writer.for_change(view, room, self.next, reverts);
                self.writer.store.put_header(&self.writer.header)?;
                let step = add_steps(&mut writer, change, grown.clone())?;
                match writer.loss {
                    Some(loss) if is_required => Err(loss),
                    loss => Ok((step, writer.next, loss)),
                }
            })
        };
        let (step, next, loss) = record(room).or_else(|trouble| {
            self.writer.store.sweep()?;
            // A disk that has no room for the content may still have some for the step.
            if is_required {
                Err(trouble)
            } else {
                record(0).map(|(step, next, loss)| (step, next, loss.map(|_| trouble)))
            }
        })?;
        if let Some(loss) = loss.filter(|_| !self.has_warned) {
            self.has_warned = true;
            tracing::warn!("a change cannot be undone, because {}", loss.about(&self.writer.store.path));
        }
        self.first_of_change = std::mem::replace(&mut self.next, next);
        self.under_way = match (change, step) {
            (Intent::InPlace { file, stat, .. }, Some(step)) => {
                self.pending.push(Pending { id: stat.id, file: Arc::clone(file), step });
                UnderWay::Writing(stat.id)
            }
            (_, Some(step)) => UnderWay::Making(step.into()),
            (_, None) => UnderWay::Nothing,
        };
        Ok(())
    }

    pub fn after(&mut self, made: &crate::wall::fault::Result<Option<Arc<File>>>) -> Result<()> {
        match (std::mem::replace(&mut self.under_way, UnderWay::Nothing), made) {
            // A write that failed may have been made in part.
            (UnderWay::Writing(id), _) => self.stamp(id),
            (UnderWay::Making(step), Ok(Some(file))) => {
                self.pending.push(Pending { id: sys::stat(file)?.id, file: file.clone(), step: *step });
                Ok(())
            }
            (_, Ok(_)) => Ok(()),
            (_, Err(fault)) if fault.is_partly_made() => Ok(()),
            (_, Err(_)) => self.strike_out_from(self.first_of_change),
        }
    }

    pub fn sync(&self) -> Result<()> {
        self.writer.store.sync()
    }

    /// Returns the position of the next step. No later change is merged into a step before it.
    pub fn mark(&mut self, view: &View) -> Result<u32> {
        self.close_all(view)?;
        Ok(self.next)
    }

    /// Removes the steps from `position` on, whose changes were never made or have been taken back.
    pub fn strike_out_from(&mut self, position: u32) -> Result<()> {
        self.pending.retain(|open| open.step.position < position);
        let Writer { store, header, .. } = &self.writer;
        store
            .transaction(Durability::Written, || store.remove_steps(header.sequence, position..self.next))?;
        self.next = position;
        Ok(())
    }

    pub fn close_all(&mut self, view: &View) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let mut pending = std::mem::take(&mut self.pending);
        let mut close = |room| {
            self.writer.store.transaction(Durability::Written, || {
                let mut writer = self.writer.for_change(view, room, self.next, &[]);
                pending.iter_mut().try_for_each(|open| steps::close(&mut writer, &mut open.step, &open.file))
            })
        };
        close(self.writer.make_room(0)?).or_else(|_| close(0))
    }

    /// Returns false if the call changed nothing after all, and so has no entry.
    pub fn finish(&mut self, view: &View, state: State) -> Result<bool> {
        self.close_all(view)?;
        let may_cancel_out = state != State::Done && self.next <= MAX_CANCELLING;
        let steps = || self.writer.store.steps(self.writer.header.sequence);
        let is_empty = self.next == 0 || (may_cancel_out && cancel_out(&steps()?));
        self.writer.finish((!is_empty).then_some(state))?;
        Ok(!is_empty)
    }

    pub fn close(self, spent: Option<Marker>) {
        if let Some(marker) = spent {
            // The entry has ended, so the next call would only remove a marker that stayed.
            let _ = self.writer.store.unmark(marker);
        }
        self.writer.close();
    }

    pub fn abandon(self) -> std::io::Result<()> {
        self.writer.abandon()
    }

    /// The pending step that already has all that `change` could destroy.
    fn absorbed_by(&self, change: &Intent<'_>) -> Option<Id> {
        let Intent::InPlace { stat, write, .. } = change else { return None };
        let start = write.map_or(stat.size, |write| start_of(write, stat.size));
        let kept_from =
            before(&self.pending.iter().find(|open| open.id == stat.id)?.step).map_or(0, Node::start);
        (kept_from <= start).then_some(stat.id)
    }

    /// The pending step of a file that has so far only grown, if `change` is to that file.
    fn take_grown(&mut self, change: &Intent<'_>) -> Option<Step> {
        let Intent::InPlace { stat, .. } = change else { return None };
        let has_only_grown = |step| before(step).is_some_and(|before| before.start() == before.size);
        let index = self.pending.iter().position(|open| open.id == stat.id && has_only_grown(&open.step))?;
        Some(self.pending.remove(index).step)
    }

    fn stamp(&mut self, id: Id) -> Result<()> {
        let Some(open) = self.pending.iter_mut().find(|open| open.id == id) else { return Ok(()) };
        let stat = sys::stat(&open.file)?;
        if let StepKind::Put(put) = &mut open.step.kind {
            put.stamp = Some(Stamp { size: stat.size, changed: stat.changed });
        }
        let Writer { store, header, .. } = &self.writer;
        store.transaction(Durability::Written, || store.put_step(header.sequence, &open.step))
    }
}

/// Returns the step that stays pending, if there is one.
fn add_steps(writer: &mut StepWriter<'_>, change: &Intent<'_>, grown: Option<Step>) -> Result<Option<Step>> {
    match (change, grown) {
        (Intent::InPlace { file, .. }, Some(mut step)) => {
            steps::widen(writer, &mut step, file)?;
            return Ok(Some(step));
        }
        (Intent::InPlace { place, file, stat, write }, None) => {
            let start = write.map_or(stat.size, |write| start_of(write, stat.size));
            return steps::changed_in_place(writer, place, file, start, *write).map(Some);
        }
        (Intent::Make { entry, kind }, _) => return steps::made(writer, entry, *kind).map(Some),
        (Intent::Link { entry, link }, _) => steps::linked(writer, entry, link)?,
        (Intent::Remove { entry, stat }, _) => steps::removed(writer, entry, stat)?,
        (Intent::RemoveTree(entry), _) => steps::removed_tree(writer, entry)?,
        (Intent::Put { staged, target }, _) => steps::staged(writer, staged, target)?,
        (Intent::Move { from, stat, to }, _) => steps::moved(writer, from, stat, to)?,
        (Intent::Arrive { temp, stat, target }, _) => steps::arrived(writer, temp, stat, target)?,
        (Intent::Nothing { .. }, _) => drop(writer.add(StepKind::Nothing)?),
    }
    Ok(None)
}

fn before(step: &Step) -> Option<&Node> {
    if let StepKind::Put(put) = &step.kind { put.before.as_ref() } else { None }
}

/// Whether each path is back where it began, as after a tool has cleaned up a failure.
fn cancel_out(steps: &[Step]) -> bool {
    let mut ends: HashMap<&Location, [&Option<Node>; 2]> = HashMap::new();
    for step in steps {
        let StepKind::Put(Put { at, before, after, .. }) = &step.kind else { return false };
        ends.entry(at).or_insert([before, after])[1] = after;
    }
    ends.values().all(|[first, last]| first == last)
}
