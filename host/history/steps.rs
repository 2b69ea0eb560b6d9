//! From the swaps of a call to the steps of its entry. What a swap displaced is still there under a temporary name,
//! so the history keeps what was really replaced.

use std::collections::HashMap;
use std::fs::File;

use super::keeper::{Keeper, Need};
use super::model::{Location, Put, Step, StepKind};
use super::node::{Content, Digest, Node};
use super::store::{Result, Trouble};
use super::stores::Stores;
use crate::commit::{Blob, Ending, How, Made, Place, Record, StepId, Tail, Version, names};
use crate::sys::{self, Flow, Kind, Stat, Unreadable};

pub struct StepWriter<'a, 'k, 'r> {
    stores: &'a Stores,
    keeper: &'a mut Keeper<'k>,
    call: &'a mut Record<'r>,
    next: u32,
    /// The steps that the swap at hand takes back.
    reverts: Vec<StepId>,
    /// If a killed call is being taken back, its steps by their first path, oldest first.
    killed: HashMap<Location, Vec<StepId>>,
}

impl<'a, 'k, 'r> StepWriter<'a, 'k, 'r> {
    pub fn new(stores: &'a Stores, keeper: &'a mut Keeper<'k>, call: &'a mut Record<'r>) -> Result<Self> {
        let store = keeper.store;
        let mut killed: HashMap<_, Vec<_>> = HashMap::new();
        if let Some(entry) = call.takes_back.map(|id| store.find(id)).transpose()?.flatten() {
            for step in store.steps(entry.sequence)? {
                let id = StepId { entry: entry.id.clone(), position: step.position };
                step.locations().first().inspect(|at| killed.entry((**at).clone()).or_default().push(id));
            }
        }
        Ok(Self { stores, keeper, call, next: 0, reverts: Vec::new(), killed })
    }

    pub fn write_all(mut self) -> Result<()> {
        for made in self.call.changes.clone() {
            self.reverts.clone_from(&made.swap.reverts);
            self.write(&made)?;
        }
        self.reverts.clone_from(&self.call.label.settles);
        if !self.reverts.is_empty() {
            self.add(StepKind::Nothing)?;
        }
        Ok(())
    }

    fn write(&mut self, made: &Made<'_>) -> Result<()> {
        let place = &made.swap.place;
        let (old, new) = (made.swap.old.zip(made.old_at.as_ref()), made.swap.new.zip(made.new_at.as_ref()));
        match (&made.swap.how, old, new) {
            (How::InPlace(tail), Some((old, _)), Some((new, at))) => {
                self.write_in_place(place, tail, old, new, at)
            }
            (How::Move(from), _, Some((moved, at))) => {
                let node = self.describe_moved(at, moved)?;
                self.add(StepKind::Move { from: self.location(from), to: self.location(place), node })
            }
            _ => {
                // Each folder's step comes after those of what it held, as if they were removed one by one.
                if let Some((_, at)) = old.filter(|(old, _)| old.kind == Kind::Folder) {
                    self.write_tree(place, at, Need::Removed)?;
                }
                let needs = if old.is_some() && new.is_some() {
                    (Need::Replaced, Need::Merge)
                } else {
                    (Need::Removed, Need::Diff)
                };
                let before = old.map(|(old, at)| self.describe(at, old, needs.0)).transpose()?;
                let after = new.map(|(new, at)| self.describe(at, new, needs.1)).transpose()?;
                self.put(place, before, after)?;
                // A copied tree that has been changed since is then a conflict. It is not copied again for its diff.
                match new.filter(|(new, _)| new.kind == Kind::Folder && !new.is_empty_folder()) {
                    Some((new, at)) if Version::at(self.call.folders, at)? == Some(new) => {
                        self.write_tree(place, at, Need::Nothing)
                    }
                    _ => Ok(()),
                }
            }
        }
    }

    /// Writes a step for each entry of the tree that is now `at`, as having left `place` if it is needed for an undo,
    /// and otherwise as having come there.
    fn write_tree(&mut self, place: &Place, at: &Place, need: Need) -> Result<()> {
        let top = self.call.folders.open(at)?;
        sys::walk::<Trouble>(&top, Unreadable::Fail, |found| {
            let (name, has_left) = (found.name.to_string_lossy(), need.is_for_undo());
            if names::is_ours(&name) {
                return Ok(Flow::Skip);
            }
            if found.stat.kind != Kind::Folder || found.is_done == has_left {
                let node = Some(self.node(found.folder, &name, found.stat, need)?);
                let (before, after) = if has_left { (node, None) } else { (None, node) };
                self.put(&place.join(found.path), before, after)?;
            }
            Ok(Flow::Go)
        })
    }

    /// The two ends of the file are in the journal, and the file that is now `at` has the start that they share.
    fn write_in_place(
        &mut self,
        place: &Place,
        tail: &Tail,
        old: Version,
        new: Version,
        at: &Place,
    ) -> Result<()> {
        let file = self.call.folders.open(at)?;
        let now = Node::of_open(&file)?;
        // The journal of a killed call does not know the new time.
        let is_unknown = self.call.ending == Ending::CutShort && new == old;
        let modified = if is_unknown { now.modified } else { new.modified };
        // If a later swap has changed the file again, its size and time must stand for that start.
        let is_last = now.size == tail.start + tail.new.length && modified == now.modified;
        let head = Content::head(&file, tail.start)?.filter(|_| is_last);
        // With it, the change can be merged out of a file whose start has been edited since.
        if head.is_some() && tail.old.length + tail.new.length > 0 {
            self.keeper.keep_part(&file, 0, tail.start, Need::Merge)?;
        }
        let mut node = |blob: Blob, modified, need| {
            let journal = self.call.journal.filter(|_| now.kind == Kind::File);
            let digest = journal
                .map(|journal| self.keeper.keep_part(journal, blob.offset, blob.length, need))
                .transpose()?
                .flatten();
            let content =
                digest.map(|digest| Content { start: tail.start, head: head.clone(), tail: digest });
            Ok::<_, Trouble>(Some(Node { size: tail.start + blob.length, modified, content, ..now.clone() }))
        };
        let (before, after) =
            (node(tail.old, old.modified, Need::Replaced)?, node(tail.new, modified, Need::Merge)?);
        self.add(StepKind::Put(Put { is_in_place: true, ..Put::new(self.location(place), before, after) }))
    }

    /// Describes `version`, which is now `at`. If it has been changed since, its size and time must stand for its content.
    fn describe(&mut self, at: &Place, version: Version, need: Need) -> Result<Node> {
        let Some(stat) = self.call.folders.stat(at)? else {
            return self.keeper.lose(need).map(|()| Node::of_version(&version));
        };
        let (folder, name) = self.call.folders.holding(at)?;
        if need.is_for_undo() || version.fits(&stat) {
            return self.node(&folder.file, name, &stat, need);
        }
        let (now, _) = Node::at(&folder.file, name, &stat)?;
        Ok(Node { size: version.size, modified: version.modified, ..now })
    }

    /// Describes a moved file by a hash of it as a head, since none of it is kept.
    fn describe_moved(&mut self, at: &Place, version: Version) -> Result<Node> {
        let stat = self.call.folders.stat(at)?.filter(|stat| version.fits(stat));
        let Some(stat) = stat else { return self.describe(at, version, Need::Nothing) };
        let (folder, name) = self.call.folders.holding(at)?;
        let (mut node, file) = Node::at(&folder.file, name, &stat)?;
        if let Some(file) = file.filter(|_| node.is_file()) {
            let (start, tail) = (node.size, Digest::of(std::io::empty())?);
            node.content = Some(Content { start, head: Content::head(&file, start)?, tail });
        }
        Ok(node)
    }

    /// Describes what has `name` in `folder`.
    fn node(&mut self, folder: &File, name: &str, stat: &Stat, need: Need) -> Result<Node> {
        self.call.stop.check().map_err(Trouble::Stopped)?;
        let (mut node, file) = Node::at(folder, name, stat)?;
        if let Some(file) = &file {
            self.keeper.require_restorable(folder, file, need)?;
        }
        if node.is_file() {
            let stat = Stat { size: node.size, ..*stat };
            let tail = self.keeper.keep_whole(folder, name, &stat, file.as_ref(), need)?;
            node.content = tail.map(|tail| Content { start: 0, head: None, tail });
        }
        Ok(node)
    }

    fn put(&mut self, place: &Place, before: Option<Node>, after: Option<Node>) -> Result<()> {
        self.add(StepKind::Put(Put::new(self.location(place), before, after)))
    }

    fn add(&mut self, kind: StepKind) -> Result<()> {
        let mut step = Step { position: self.next, kind, reverts: self.reverts.clone() };
        // A move back ends where the killed call's move began.
        let killed = step.locations().last().and_then(|at| self.killed.get_mut(*at)?.pop());
        step.reverts.extend(killed);
        self.next += 1;
        self.keeper.store.put_step(self.keeper.sequence, &step)
    }

    fn location(&self, place: &Place) -> Location {
        let root = (place.root != self.call.root).then(|| self.stores.key(place.root).into());
        Location { root, path: place.path.clone() }
    }
}
