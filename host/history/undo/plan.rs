//! Everything that an undo will do, worked out and checked before any of it is done.
//!
//! The plan always goes on past a conflict, as a forced undo would, so that all of them are found.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::difference::{difference, difference_from_after, has_same_start};
use super::operation::{Operation, Work};
use super::tree::{Item, Tree};
use crate::commit::{Place, StepId};
use crate::history::api::{Conflict, HistoryError};
use crate::history::entries::{Recorded, unavailable};
use crate::history::model::{Location, Put, State, Step, StepKind};
use crate::history::node::{Digest, Node};
use crate::history::store::Store;
use crate::path_change::{Action, PathChange};
use crate::sys::Kind;
use crate::wall::for_undo::{Author, Expected, Fault, Removal, Resolver, check_move};

type Result<T> = std::result::Result<T, HistoryError>;

pub struct Plan<'a> {
    resolver: &'a mut Resolver,
    tree: Tree,
    /// One that is `None` has been made needless by a later one.
    operations: Vec<Option<Operation>>,
    /// The operations since the last move that give a path a file's content.
    rewrites: HashMap<Place, Vec<usize>>,
    conflicts: BTreeMap<String, String>,
    /// The operations that would build on the start of a file which is no longer the same.
    without_start: Vec<usize>,
    /// The step that is being planned.
    current: Vec<StepId>,
    /// The steps that need no change to be taken back.
    settled: Vec<StepId>,
}

impl<'a> Plan<'a> {
    pub fn new(resolver: &'a mut Resolver) -> Self {
        Self {
            resolver,
            tree: Tree::default(),
            operations: Vec::new(),
            rewrites: HashMap::new(),
            conflicts: BTreeMap::new(),
            without_start: Vec::new(),
            current: Vec::new(),
            settled: Vec::new(),
        }
    }

    /// Entries are added newest first.
    pub fn add_entry(&mut self, entry: &Recorded, steps: &[Step]) -> Result<()> {
        for step in steps.iter().rev() {
            self.current = vec![entry.step_id(step)];
            match &step.kind {
                StepKind::Put(put) => self.put_back(entry, put)?,
                StepKind::Move { from, to, node } => self.move_back(entry, from, to, node)?,
                StepKind::Nothing => self.settled.append(&mut self.current),
            }
        }
        let first = steps.iter().flat_map(Step::locations).next();
        if let Some(location) = first.filter(|_| entry.header.state == State::Open) {
            let cause =
                format!("was changed by {}, which may have done more than was recorded", entry.header.id);
            self.conflicts.insert(entry.shown(location), cause);
        }
        Ok(())
    }

    /// This fails at a conflict that is not overridden, and if anything that is needed is missing or damaged.
    pub fn finish(self, is_forced: bool) -> Result<(Vec<Operation>, Vec<StepId>, Vec<Conflict>)> {
        let conflicts: Vec<_> =
            self.conflicts.into_iter().map(|(path, cause)| Conflict { path, cause }).collect();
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
        Ok((self.operations.into_iter().flatten().collect(), self.settled, conflicts))
    }

    fn put_back(&mut self, entry: &Recorded, put: &Put) -> Result<()> {
        let place = self.locate(entry, &put.at)?;
        let current = self.get(&place)?;
        let mut before = put.before.clone();
        let mut has_start = true;
        if let Some(cause) = difference_from_after(self.resolver, current.as_ref(), put) {
            self.conflict(&place, cause);
            has_start = has_same_start(self.resolver, current.as_ref(), put);
        } else {
            keep_later_attributes(before.as_mut(), put, current.as_ref());
        }
        if before.is_some() {
            self.make_folders_above(entry, &place)?;
        }
        if !before.as_ref().is_some_and(Node::is_folder) {
            self.empty(entry, &place)?;
        }
        if !has_start {
            self.without_start.push(self.operations.len());
        }
        self.put(entry, &place, before, put.is_in_place)
    }

    fn move_back(&mut self, entry: &Recorded, from: &Location, to: &Location, node: &Node) -> Result<()> {
        let (old, new) = (self.locate(entry, from)?, self.locate(entry, to)?);
        let current = self.get(&new)?;
        let Some(current) = current else {
            let cause = format!("has been removed or moved, so nothing goes back to {:?}", entry.shown(from));
            self.conflict(&new, &cause);
            self.settled.append(&mut self.current);
            return Ok(());
        };
        if let Some(cause) = difference(self.resolver, Some(&current), Some(node), false) {
            self.conflict(&new, cause);
        }
        self.require_movable(&current, &new, &old)?;
        // With the new name out of the way, a disk that ignores case shows the old one as free.
        let moved = self.tree.take(&new);
        self.make_folders_above(entry, &old)?;
        if self.get(&old)?.is_some() {
            self.conflict(&old, "has been made again");
            self.remove(entry, &old)?;
        }
        self.tree.place(moved, &old);
        self.rewrites.clear();
        let view = self.resolver.view();
        let change = PathChange::moved(view.shown(&new), view.shown(&old), current.node.kind == Kind::Folder);
        let (work, reverts) = (Work::Move { from: new }, self.current.clone());
        self.operations.push(Some(Operation {
            place: old,
            old: Expected::Absent,
            work,
            reverts,
            change: Some(change),
        }));
        Ok(())
    }

    /// A folder may hold what this grant denies or protects. The gate asks again, of the tree as it is then.
    fn require_movable(&mut self, item: &Item, from: &Place, to: &Place) -> Result<()> {
        if item.live.as_ref().is_none_or(|(origin, _)| origin != from) {
            return Ok(());
        }
        let (Ok(source), Ok(target)) = (self.resolver.entry_at(from), self.resolver.entry_at(to)) else {
            return Ok(());
        };
        let view = self.resolver.view();
        match check_move(view, &source, &target, Author::Undo) {
            Err(fault @ Fault::Refused(_)) => Err(refused(&view.shown(to), &fault)),
            _ => Ok(()),
        }
    }

    fn make_folders_above(&mut self, entry: &Recorded, place: &Place) -> Result<()> {
        let mut missing = Vec::new();
        let mut folder = place.parent();
        let nearest = loop {
            match self.get(&folder)? {
                Some(item) if item.node.kind == Kind::Folder => break item.node,
                Some(_) => self.conflict(&folder, "is no longer a folder"),
                None => self.conflict(&folder, "has been removed or moved"),
            }
            missing.push(folder.clone());
            folder.pop();
        };
        missing.iter().rev().try_for_each(|folder| self.put(entry, folder, Some(nearest.clone()), false))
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
        let is_file = |node: &Node| node.kind == Kind::File;
        if current.as_ref().is_some_and(|item| item.node.needs_content() && !is_file(&item.node)) {
            return Err(lost(
                &self.resolver.view().shown(place),
                "it is now a pipe, socket or device, which cannot be kept",
            ));
        }
        let is_rewrite =
            node.as_ref().is_some_and(is_file) && current.as_ref().is_none_or(|item| is_file(&item.node));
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
        self.operations.push(Some(Operation { place: place.clone(), old, work, reverts, change }));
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

    fn locate(&self, entry: &Recorded, location: &Location) -> Result<Place> {
        let shown = entry.shown(location);
        let place = entry.place(location).ok_or_else(|| lost(&shown, "its folder is not granted"))?;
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

    fn conflict(&mut self, place: &Place, cause: &str) {
        self.conflicts.entry(self.resolver.view().shown(place)).or_insert_with(|| cause.into());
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

/// Programs add attributes to any file that they open, so that is no conflict. It is not lost either.
fn keep_later_attributes(before: Option<&mut Node>, put: &Put, current: Option<&Item>) {
    let (Some(before), Some(after), Some(Item { node: now, .. })) = (before, &put.after, current) else {
        return;
    };
    if now.attributes != after.attributes {
        before.attributes.clone_from(&now.attributes);
    }
    if (now.owner, now.group) != (after.owner, after.group) {
        before.owner = now.owner;
        before.group = now.group;
    }
}

fn require_restorable(shown: &str, node: &Node, store: &Store) -> Result<()> {
    if !node.needs_content() {
        return Ok(());
    }
    let not_kept = || lost(shown, "the history does not have its content");
    let digest = &node.content.as_ref().ok_or_else(not_kept)?.tail;
    let kept = store.open_content(digest).map_err(unavailable(store))?.ok_or_else(not_kept)?;
    if Digest::of(kept).ok().as_ref() != Some(digest) {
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
