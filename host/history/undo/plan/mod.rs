//! Everything that an undo will do, worked out and checked before any of it is done.
//!
//! The plan always goes on past a conflict, as a forced undo would, so that all of them are found.

mod moves;
mod puts;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::guarded::Guarded;
use super::later::Later;
use super::operation::{Operation, Work};
use super::runs::Runs;
use super::select::Role;
use super::tree::{Item, Tree};
use crate::commit::{Place, StepId};
use crate::history::api::{Conflict, HistoryError};
use crate::history::entries::{Recorded, unavailable};
use crate::history::model::{Location, State, Step, StepKind};
use crate::history::node::{Digest, Node};
use crate::history::store::Store;
use crate::path_change::{Action, PathChange};
use crate::sys::Kind;
use crate::wall::for_undo::{Expected, Fault, Removal, Resolver};

type Result<T> = std::result::Result<T, HistoryError>;

pub struct Plan<'a> {
    resolver: &'a mut Resolver,
    /// Only an agent's undo has this.
    guarded: Option<Guarded>,
    tree: Tree,
    later: Later,
    runs: Runs,
    /// One that is `None` has been made needless by a later one.
    operations: Vec<Option<Operation>>,
    /// The operations since the last move that give a path a file's content.
    rewrites: HashMap<Place, Vec<usize>>,
    conflicts: BTreeMap<String, Conflict>,
    remarks: Vec<String>,
    /// The operations that would build on the start of a file which is no longer the same.
    without_start: Vec<usize>,
    /// The step that is being planned.
    current: Vec<StepId>,
    /// The steps that need no change to be taken back.
    settled: Vec<StepId>,
}

pub struct Planned {
    pub operations: Vec<Operation>,
    /// The steps that need no change to be taken back.
    pub settled: Vec<StepId>,
    pub conflicts: Vec<Conflict>,
    pub remarks: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(resolver: &'a mut Resolver, guarded: Option<Guarded>, runs: Runs) -> Self {
        Self {
            resolver,
            guarded,
            runs,
            tree: Tree::default(),
            later: Later::default(),
            remarks: Vec::new(),
            operations: Vec::new(),
            rewrites: HashMap::new(),
            conflicts: BTreeMap::new(),
            without_start: Vec::new(),
            current: Vec::new(),
            settled: Vec::new(),
        }
    }

    /// Entries are added newest first.
    pub fn add_entry(&mut self, entry: &Recorded, steps: &[(Step, Role)]) -> Result<()> {
        for (step, role) in steps.iter().rev() {
            self.current = vec![entry.step_id(step)];
            match (&step.kind, role) {
                _ if self.runs.absorbed.contains(&self.current[0]) => {}
                (StepKind::Put(put), Role::Taken) => {
                    let (put, others) = self
                        .runs
                        .joined
                        .remove(&self.current[0])
                        .unwrap_or_else(|| (put.clone(), Vec::new()));
                    self.current.extend(others);
                    self.put_back(entry, &put)?;
                }
                (StepKind::Move { from, to, node }, Role::Taken) => self.move_back(entry, from, to, node)?,
                (StepKind::Nothing, Role::Taken) => self.settled.append(&mut self.current),
                (_, Role::Cancelled) => self.later.pass_cancelled(entry, step),
                _ => self.later.pass(entry, step, *role == Role::Standing),
            }
        }
        let first = steps
            .iter()
            .filter(|(_, role)| *role == Role::Taken)
            .flat_map(|(step, _)| step.locations())
            .next();
        if let Some(place) =
            first.filter(|_| entry.header.state == State::Open).and_then(|first| entry.place(first))
        {
            self.conflict(
                &place,
                &format!("was changed by {}, which may have done more than was recorded", entry.header.id),
            );
        }
        Ok(())
    }

    /// This fails at a conflict that is not overridden, and if anything that is needed is missing or damaged.
    pub fn finish(self, is_forced: bool) -> Result<Planned> {
        let conflicts: Vec<_> = self.conflicts.into_values().collect();
        if !conflicts.is_empty() && !is_forced {
            return Err(HistoryError::Conflict(conflicts));
        }
        for (index, operation) in self.operations.iter().enumerate() {
            let Some(Operation { place, work: Work::Put { node, store, .. }, .. }) = operation else {
                continue;
            };
            let shown = self.resolver.view().shown(place);
            if self.without_start.binary_search(&index).is_ok() {
                return Err(lost(
                    &shown,
                    "the call changed only its end, so only that was kept, and its start has been changed since",
                ));
            }
            require_restorable(&shown, node, store)?;
        }
        let operations = self.operations.into_iter().flatten().collect();
        Ok(Planned { operations, settled: self.settled, conflicts, remarks: self.remarks })
    }

    fn make_folders_above(&mut self, entry: &Recorded, place: &Place) -> Result<()> {
        let mut missing = Vec::new();
        let mut folder = place.parent();
        let nearest = loop {
            match self.get(&folder)? {
                Some(item) if item.node.kind == Kind::Folder => break item.node,
                Some(_) => self.conflict(&folder, "is no longer a folder"),
                None => self.conflict(&folder, "has been removed or moved"),
            };
            missing.push(folder.clone());
            folder.pop();
        };
        missing.iter().rev().try_for_each(|folder| self.put(entry, folder, Some(nearest.clone()), false))
    }

    fn is_empty(&mut self, folder: &Place) -> Result<bool> {
        let children = self.tree.children(self.resolver, folder);
        let children = children.map_err(|fault| refused(&self.resolver.view().shown(folder), &fault))?;
        Ok(children.places.is_empty() && !children.has_hidden)
    }

    /// Whatever a folder holds by now is a conflict.
    fn empty(&mut self, entry: &Recorded, folder: &Place) -> Result<()> {
        let children = self.tree.children(self.resolver, folder);
        let shown = self.resolver.view().shown(folder);
        let children = children.map_err(|fault| refused(&shown, &fault))?;
        if children.has_hidden {
            return Err(lost(&shown, "it now holds something that this grant cannot reach"));
        }
        for child in children.places {
            self.conflict(&child, "has been added to a folder that would be removed");
            self.remove(entry, &child)?;
        }
        Ok(())
    }

    fn remove(&mut self, entry: &Recorded, place: &Place) -> Result<()> {
        self.empty(entry, place)?;
        self.put(entry, place, None, false)
    }

    fn put(&mut self, entry: &Recorded, place: &Place, node: Option<Node>, is_in_place: bool) -> Result<()> {
        let current = self.get(place)?;
        if let Some((guarded, item)) =
            self.guarded.as_ref().zip(current.as_ref()).filter(|(_, item)| item.live.is_some())
        {
            guarded.require_open(place, item.node.kind)?;
        }
        if current.as_ref().is_some_and(|item| item.node.is_special()) {
            return Err(lost(
                &self.resolver.view().shown(place),
                "it is now a pipe, socket or device, which cannot be kept",
            ));
        }
        let is_rewrite = node.as_ref().is_some_and(Node::is_file)
            && current.as_ref().is_none_or(|item| item.node.is_file());
        // Versions in between are never written, and so need not have been kept.
        let is_whole = node.as_ref().is_none_or(|node| node.start() == 0);
        let needless = if is_whole { self.take_rewrites(place) } else { Vec::new() };
        let first_action =
            needless.first().and_then(|first| first.change.as_ref()).map(|change| change.action);
        let found = current.as_ref().filter(|_| first_action != Some(Action::Created));
        let change = self.describe(place, found, node.as_ref());
        let old = needless.first().map_or_else(|| expected(current.as_ref()), |first| first.old);
        let is_absent = found.is_none();
        let mut reverts = self.current.clone();
        reverts.extend(needless.into_iter().flat_map(|operation| operation.reverts));
        if is_rewrite {
            self.rewrites.entry(place.clone()).or_default().push(self.operations.len());
        }
        self.tree.set(
            place,
            node.clone().map(|node| Item::from_history(node, current.as_ref(), place, &entry.store)),
        );
        let work = match node {
            Some(node) => Work::Put { node, store: Rc::clone(&entry.store), is_in_place },
            None if is_absent => {
                self.settled.extend(reverts);
                return Ok(());
            }
            None if current.is_some_and(|item| item.node.is_folder()) => Work::Remove(Removal::EmptyFolder),
            None => Work::Remove(Removal::File),
        };
        self.operations.push(Some(Operation {
            place: place.clone(),
            old,
            work,
            reverts,
            change,
            merged: None,
        }));
        Ok(())
    }

    fn take_rewrites(&mut self, place: &Place) -> Vec<Operation> {
        let indices = self.rewrites.remove(place).unwrap_or_default();
        indices.into_iter().filter_map(|index| self.operations[index].take()).collect()
    }

    fn describe(&self, place: &Place, current: Option<&Item>, wanted: Option<&Node>) -> Option<PathChange> {
        let current = current.map(|item| &item.node);
        let action = Node::action(current, wanted)?;
        let is_folder = wanted.or(current)?.kind == Kind::Folder;
        Some(PathChange::new(action, self.resolver.view().shown(place), is_folder))
    }

    /// Where a step's path is now. The flags say whether something was there after the step, and before it.
    fn locate(
        &mut self,
        entry: &Recorded,
        location: &Location,
        is_taken: bool,
        was_taken: bool,
    ) -> Result<Place> {
        let shown = entry.shown(location);
        let then = entry.place(location).ok_or_else(|| lost(&shown, "its folder is not granted"))?;
        if !is_taken {
            self.later.was_free(&then);
        }
        let place = self.later.present(&then);
        if !was_taken {
            self.later.was_free(&then);
        }
        let view = self.resolver.view();
        if !view.bounds.roots[place.root].writable || view.is_write_denied(&place, Kind::Link) {
            return Err(lost(&shown, "this grant does not let it be changed"));
        }
        Ok(place)
    }

    fn get(&mut self, place: &Place) -> Result<Option<Item>> {
        self.tree
            .get(self.resolver, place)
            .map_err(|fault| refused(&self.resolver.view().shown(place), &fault))
    }

    /// Forcing it takes back the later calls on that path too.
    fn conflict(&mut self, place: &Place, cause: &str) -> &mut Conflict {
        let (path, steps) = (self.resolver.view().shown(place), self.later.take_steps(place));
        let mut calls: Vec<_> = steps.iter().map(|step| step.entry.clone()).collect();
        calls.dedup();
        self.current.extend(steps);
        self.conflicts.entry(path.clone()).or_insert(Conflict {
            path,
            cause: cause.into(),
            calls,
            overlaps: Vec::new(),
        })
    }
}

/// What must still be at a path when the undo comes to it. The wall itself knows what the undo has put there.
fn expected(current: Option<&Item>) -> Expected {
    match current {
        None => Expected::Absent,
        Some(Item { live: None, .. }) => Expected::Anything,
        // A move changes the time of change.
        Some(Item { node, .. }) => Expected::Version {
            kind: node.kind,
            size: node.size,
            modified: Some(node.modified),
            changed: None,
        },
    }
}

fn require_restorable(shown: &str, node: &Node, store: &Store) -> Result<()> {
    if !node.is_file() {
        return Ok(());
    }
    let not_kept = || lost(shown, "the history does not have its content");
    let digest = &node.content.as_ref().ok_or_else(not_kept)?.tail;
    let kept = store.open_content(digest).map_err(unavailable(store))?.ok_or_else(not_kept)?;
    if !digest.is_unread && Digest::of(kept).ok().as_ref() != Some(digest) {
        return Err(lost(shown, &format!("its copy in {} is damaged", store.path.display())));
    }
    Ok(())
}

fn refused(shown: &str, fault: &Fault) -> HistoryError {
    lost(shown, &fault.cause())
}

fn lost(shown: &str, cause: &str) -> HistoryError {
    let advice = "The rest can be undone by a selection that leaves this path out";
    HistoryError::Unavailable(format!("{shown:?} cannot be restored: {cause}. Nothing was changed. {advice}"))
}
