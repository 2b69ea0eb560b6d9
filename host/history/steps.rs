//! From the swaps of a call to the steps of its entry. What a swap displaced is still there under a temporary name,
//! so the history keeps what was really replaced.

use std::collections::HashMap;
use std::fs::File;

use super::model::{Header, Location, Put, Step, StepKind};
use super::node::{Content, Digest, Node};
use super::store::{Result, Store, Trouble};
use super::stores::Stores;
use crate::commit::{Blob, Ending, How, Made, Place, Record, StepId, Tail, Version, names};
use crate::sys::{self, Flow, Kind, Stat, Unreadable};

/// New content up to this size is kept as well, so that a diff can show it after it has gone.
const MAX_SHOWN: u64 = 1 << 20;
/// Content that cannot be kept is not hashed either, if it is larger than this.
const MAX_HASHED: u64 = 64 << 20;

pub struct StepWriter<'a, 'r> {
    stores: &'a Stores,
    store: &'a Store,
    header: &'a Header,
    call: &'a mut Record<'r>,
    /// The bytes of content that may still be kept.
    room: u64,
    /// Whether something that an undo would need has not been kept, and why.
    loss: Option<Trouble>,
    next: u32,
    /// The steps that the swap at hand takes back.
    reverts: Vec<StepId>,
    /// If a killed call is being taken back, its steps by their first path, oldest first.
    killed: HashMap<Location, Vec<StepId>>,
}

/// What content is kept for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Undo,
    Diff,
    /// It is only described, to be recognised later.
    Nothing,
}

impl<'a, 'r> StepWriter<'a, 'r> {
    pub fn new(
        stores: &'a Stores,
        store: &'a Store,
        header: &'a Header,
        call: &'a mut Record<'r>,
        room: u64,
    ) -> Result<Self> {
        let mut killed: HashMap<_, Vec<_>> = HashMap::new();
        if let Some(entry) = call.takes_back.map(|id| store.find(id)).transpose()?.flatten() {
            for step in store.steps(entry.sequence)? {
                let id = StepId { entry: entry.id.clone(), position: step.position };
                step.locations().first().inspect(|at| killed.entry((**at).clone()).or_default().push(id));
            }
        }
        Ok(Self { stores, store, header, call, room, loss: None, next: 0, reverts: Vec::new(), killed })
    }

    /// Returns why some of the content could not be kept, if that is so.
    pub fn write_all(mut self) -> Result<Option<Trouble>> {
        for made in self.call.changes.clone() {
            self.reverts.clone_from(&made.swap.reverts);
            self.write(&made)?;
        }
        self.reverts.clone_from(&self.call.label.settles);
        if !self.reverts.is_empty() {
            self.add(StepKind::Nothing)?;
        }
        Ok(self.loss)
    }

    fn write(&mut self, made: &Made<'_>) -> Result<()> {
        let place = &made.swap.place;
        let (old, new) = (made.swap.old.zip(made.old_at.as_ref()), made.swap.new.zip(made.new_at.as_ref()));
        match (&made.swap.how, old, new) {
            (How::InPlace(tail), Some((old, _)), Some((new, at))) => {
                self.write_in_place(place, tail, old, new, at)
            }
            (How::Move(from), _, Some((moved, at))) => {
                let node = self.describe(at, moved, moved.size, Need::Nothing)?;
                self.add(StepKind::Move { from: self.location(from), to: self.location(place), node })
            }
            _ => {
                // Each folder's step comes after those of what it held, as if they were removed one by one.
                if let Some((_, at)) = old.filter(|(old, _)| old.kind == Kind::Folder) {
                    self.write_tree(place, at, Need::Undo)?;
                }
                let before = old.map(|(old, at)| self.describe(at, old, 0, Need::Undo)).transpose()?;
                let after = new.map(|(new, at)| self.describe(at, new, 0, Need::Diff)).transpose()?;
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
            let (name, has_left) = (found.name.to_string_lossy(), need == Need::Undo);
            if names::is_ours(&name) {
                return Ok(Flow::Skip);
            }
            if found.stat.kind != Kind::Folder || found.is_done == has_left {
                let node = Some(self.node(found.folder, &name, found.stat, 0, need)?);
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
        let mut node = |blob: Blob, modified, need| {
            let journal = self.call.journal.filter(|_| now.kind == Kind::File);
            let digest = journal
                .map(|journal| self.keep(journal, blob.offset, blob.length, need))
                .transpose()?
                .flatten();
            let content =
                digest.map(|digest| Content { start: tail.start, head: head.clone(), tail: digest });
            Ok::<_, Trouble>(Some(Node { size: tail.start + blob.length, modified, content, ..now.clone() }))
        };
        let (before, after) =
            (node(tail.old, old.modified, Need::Undo)?, node(tail.new, modified, Need::Diff)?);
        self.add(StepKind::Put(Put { is_in_place: true, ..Put::new(self.location(place), before, after) }))
    }

    /// Describes `version`, which is now `at`. If it has been changed since, its size and time must stand for its content.
    fn describe(&mut self, at: &Place, version: Version, start: u64, need: Need) -> Result<Node> {
        let Some(stat) = self.call.folders.stat(at)? else {
            self.lose(need, Trouble::Unkeepable);
            return Ok(Node::of_version(&version));
        };
        let (folder, name) = self.call.folders.holding(at)?;
        if need == Need::Undo || version.fits(&stat) {
            return self.node(&folder.file, name, &stat, start, need);
        }
        let (now, _) = Node::at(&folder.file, name, &stat)?;
        Ok(Node { size: version.size, modified: version.modified, ..now })
    }

    /// Describes what has `name` in `folder`, with its content from `start` on.
    fn node(&mut self, folder: &File, name: &str, stat: &Stat, start: u64, need: Need) -> Result<Node> {
        self.call.stop.check().map_err(Trouble::Stopped)?;
        let (mut node, file) = Node::at(folder, name, stat)?;
        match file.filter(|_| node.needs_content()) {
            Some(file) => {
                let tail = self.keep(&file, start, node.size.saturating_sub(start), need)?;
                let head = Content::head(&file, start)?;
                node.content = tail.map(|tail| Content { start, head, tail });
            }
            None if node.needs_content() => self.lose(need, Trouble::Unkeepable),
            None => {}
        }
        Ok(node)
    }

    /// Returns the digest of a part of `file`, and keeps that part if it is needed and fits.
    fn keep(&mut self, file: &File, offset: u64, length: u64, need: Need) -> Result<Option<Digest>> {
        if length > self.room.max(self.stores.settings.max_size).max(MAX_HASHED) {
            self.lose(need, Trouble::Full);
            return Ok(None);
        }
        let digest = Digest::of(sys::section(file, offset, length)?)?;
        let is_wanted = need == Need::Undo || (need == Need::Diff && length <= MAX_SHOWN);
        if is_wanted && !self.store.use_again(&digest, self.header.sequence)? {
            if length <= self.room {
                self.store.keep(file, offset, &digest, self.header.sequence)?;
                self.room -= length;
            } else {
                self.lose(need, Trouble::Full);
            }
        }
        Ok(Some(digest))
    }

    fn lose(&mut self, need: Need, why: Trouble) {
        if need == Need::Undo {
            self.loss = Some(why);
        }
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
        self.store.put_step(self.header.sequence, &step)
    }

    fn location(&self, place: &Place) -> Location {
        let root = (place.root != self.call.root).then(|| self.stores.key(place.root).into());
        Location { root, path: place.path.clone() }
    }
}
