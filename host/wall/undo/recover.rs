//! Ending the calls that never finished. Each is taken back, where the files are still as it left them.
//!
//! Each step is struck out once it is taken back, so this can itself be killed at any point.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

use super::difference::difference;
use super::plan::Plan;
use super::restore::Restorer;
use super::tree::{Item, Tree};
use crate::history::{PathChange, Undone};
use crate::wall::bounds::Bounds;
use crate::wall::history::{
    Durability, Ending, Header, Location, Marker, Recorded, Recorder, Standing, State, Step, StepKind, Store,
    Stores, Trouble,
};
use crate::wall::lock::Locks;
use crate::wall::node::Node;
use crate::wall::resolve::Place;
use crate::wall::stop::Cancel;
use crate::wall::sys::Kind;

const MAX_LISTED: usize = 1000;

pub struct Recovered {
    pub header: Header,
    pub standing_steps: usize,
    /// The first changes that took it back.
    changes: Vec<PathChange>,
}

/// Which call is unfinished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whose {
    /// The one that holds the lock now, and has been cut short.
    Own,
    Earlier,
}

struct Recovery {
    entry: Recorded,
    restorer: Restorer,
    takes_back: bool,
    /// The folders that have been cleared of leftovers.
    swept: HashSet<Place>,
}

pub fn recover(bounds: &Arc<Bounds>, locks: &Locks, stores: &Stores, whose: Whose) -> Vec<Recovered> {
    let mut recovered = Vec::new();
    for root in (0..bounds.roots.len()).filter(|root| bounds.roots[*root].writable) {
        let path = stores.path(root);
        for marker in
            [Marker::TakenBack, Marker::Running].into_iter().filter(|marker| stores.is_marked(root, *marker))
        {
            match end_call(bounds, locks, stores, root, marker, whose) {
                Ok(call) => recovered.extend(call),
                Err(trouble) => tracing::warn!("an unfinished call stands, because {}", trouble.about(path)),
            }
        }
    }
    for call in recovered.iter().filter(|call| whose == Whose::Earlier && !call.changes.is_empty()) {
        let (id, tool) = (&call.header.id, &call.header.caller.tool);
        let extent = if call.standing_steps == 0 { "" } else { " in part: the log shows what stands" };
        tracing::warn!("the call {id} to {tool:?} had never finished, and has been taken back{extent}");
    }
    recovered
}

fn end_call(
    bounds: &Arc<Bounds>,
    locks: &Locks,
    stores: &Stores,
    root: usize,
    marker: Marker,
    whose: Whose,
) -> Result<Option<Recovered>, Trouble> {
    let Some(store) = Store::open(stores.path(root))? else { return Ok(None) };
    let store = Rc::new(store);
    let header = store.marked_id(marker).map(|id| store.find(&id)).transpose()?.flatten();
    store.sweep()?;
    let Some(header) = header.filter(|header| header.state == State::Open) else {
        store.unmark(marker)?;
        return Ok(None);
    };
    // After a power cut, a call of one change may have been reported as done.
    let is_surely_unfinished =
        whose == Whose::Own || header.has_several_changes || stores.has_all_of_call(&store);
    let mut recovery = Recovery {
        takes_back: marker == Marker::Running && is_surely_unfinished,
        entry: Recorded {
            header,
            standing: Standing::Unfinished,
            store: store.clone(),
            root,
            bounds: bounds.clone(),
        },
        restorer: Restorer::new(bounds, locks, &Cancel::default(), Recorder::default()),
        swept: HashSet::new(),
    };
    let walked = recovery.walk_back(marker);
    recovery.restorer.finish(Ending::Done);
    match walked.as_ref().is_ok_and(|(_, is_struck_out)| *is_struck_out) {
        true => store.unmark(marker)?,
        // A later call that does the same again must not be taken for this one.
        false => store.change_marker(marker, Marker::TakenBack)?,
    }
    Ok(Some(walked?.0))
}

impl Recovery {
    /// Also returns whether the database could be told.
    fn walk_back(&mut self, marker: Marker) -> Result<(Recovered, bool), Trouble> {
        let (store, mut header) = (self.entry.store.clone(), self.entry.header.clone());
        let mut call = Recovered { header: header.clone(), standing_steps: 0, changes: Vec::new() };
        let mut is_struck_out = true;
        let mut position = u32::MAX;
        while let Some(step) = store.step_before(header.sequence, position)? {
            position = step.position;
            self.clear_leftovers(&step);
            if self.was_never_made(&step)
                || (self.takes_back && self.take_back(&step, &mut call.changes).is_some())
            {
                let strike_out = || store.remove_steps(header.sequence, position..position + 1);
                is_struck_out &= store.transaction(Durability::Written, strike_out).is_ok();
                continue;
            }
            call.standing_steps += 1;
            if !self.takes_back && marker == Marker::Running {
                break;
            }
        }
        header.state = State::CutShort;
        let end = || {
            if call.standing_steps == 0 {
                store.remove_entry(header.sequence)
            } else {
                store.put_header(&header)
            }
        };
        is_struck_out = is_struck_out && store.transaction(Durability::OnDisk, end).is_ok();
        Ok((call, is_struck_out))
    }

    fn was_never_made(&mut self, step: &Step) -> bool {
        match &step.kind {
            StepKind::Put(put) => self.current(&put.at).is_some_and(|current| {
                // A folder's time changes with all that happens in it.
                let has_time =
                    put.is_in_place || put.before.as_ref().is_some_and(|node| node.kind != Kind::Folder);
                let is_as_before =
                    difference(&mut self.restorer.resolver, current.as_ref(), put.before.as_ref(), false)
                        .is_none();
                is_as_before && (!has_time || has_same_time(current.as_ref(), put.before.as_ref()))
            }),
            StepKind::Move { from, node, .. } => self.current(from).is_some_and(|current| {
                difference(&mut self.restorer.resolver, current.as_ref(), Some(node), false).is_none()
            }),
            StepKind::Nothing => true,
        }
    }

    /// Returns `None` if the step stands.
    fn take_back(&mut self, step: &Step, changes: &mut Vec<PathChange>) -> Option<()> {
        // The same bytes could have been written again since, by a call that was not recorded.
        if let StepKind::Put(put) = &step.kind {
            let written = put.after.as_ref().filter(|after| after.kind == Kind::File && !put.is_pending);
            if written.is_some() && !has_same_time(self.current(&put.at)?.as_ref(), written) {
                return None;
            }
        }
        let mut plan = Plan::new(&mut self.restorer.resolver);
        plan.add_entry(&self.entry, std::slice::from_ref(step)).ok()?;
        let (operations, _) = plan.finish(false).ok()?;
        for operation in operations {
            self.restorer.run(&operation).ok()?;
            changes.extend(operation.change.filter(|_| changes.len() < MAX_LISTED));
        }
        self.restorer.gate.sync_all().ok()
    }

    /// The call may have been killed with a temporary file beside the step's path.
    fn clear_leftovers(&mut self, step: &Step) {
        let places = step.locations().into_iter().filter_map(|location| self.entry.place(location));
        for place in places.filter(|place| self.entry.bounds.roots[place.root].writable) {
            if self.swept.insert(place.parent())
                && let Ok(entry) = self.restorer.resolver.entry_at(&place)
            {
                self.restorer.gate.clear_leftovers_beside(self.restorer.resolver.view(), &entry);
            }
        }
    }

    /// Returns `None` if this grant cannot tell.
    fn current(&mut self, location: &Location) -> Option<Option<Item>> {
        Tree::default().get(&mut self.restorer.resolver, &self.entry.place(location)?).ok()
    }
}

fn has_same_time(current: Option<&Item>, node: Option<&Node>) -> bool {
    current.map(|item| item.node.modified) == node.map(|node| node.modified)
}

impl Recovered {
    /// Whether it had changed something, and all of that is gone again.
    pub fn is_taken_back(&self) -> bool {
        self.standing_steps == 0 && !self.changes.is_empty()
    }
}

impl From<Recovered> for Undone {
    fn from(call: Recovered) -> Self {
        Self {
            id: None,
            entries: vec![call.header.id],
            changes: call.changes,
            overridden: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
