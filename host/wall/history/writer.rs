//! One entry while it is being written.

use std::fs::File;
use std::sync::Arc;
use std::time::SystemTime;

use super::model::{Caller, Header, Location, State, Step, StepId, StepKind, microseconds, random_id};
use super::store::{Durability, Marker, Result, Store, Trouble};
use super::stores::Stores;
use crate::wall::node::{Content, Node};
use crate::wall::resolve::{Place, View};

/// Steps take room too. Past its size and this much more, a history records nothing.
const ROOM_FOR_STEPS: u64 = 64 << 20;
/// New content up to this size is kept as well, so that a diff can show it after it has gone.
const MAX_SHOWN: u64 = 1 << 20;
/// Content that cannot be kept is not hashed either, if it is larger than this.
const MAX_HASHED: u64 = 64 << 20;

pub struct Writer {
    stores: Arc<Stores>,
    /// The root in whose history the steps are.
    pub home: usize,
    pub store: Store,
    pub header: Header,
    /// The other roots whose histories point to this entry.
    others: Vec<usize>,
}

/// The steps of one change, within their transaction.
pub struct StepWriter<'a> {
    writer: &'a Writer,
    view: &'a View,
    /// The bytes of content that may still be kept.
    room: u64,
    /// Whether something that an undo would need has not been kept, and why.
    pub loss: Option<Trouble>,
    pub next: u32,
    reverts: &'a [StepId],
}

/// What content is kept for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Undo,
    Diff,
    /// It is only described, to be recognised later.
    Nothing,
}

impl Writer {
    /// The entry reaches the database with its first steps.
    pub fn begin(stores: &Arc<Stores>, home: usize, caller: &Caller) -> Result<Self> {
        let store = stores.take(home)?;
        let time = microseconds(SystemTime::now());
        let sequence = store.newest_before(i64::MAX)?.map_or(time, |newest| time.max(newest.sequence + 1));
        let mut id = random_id();
        while store.find(&id)?.is_some() {
            id = random_id();
        }
        store.folder.put(Marker::Running.name(), format!("{id} {}", stores.boot_id).as_bytes())?;
        let header = Header {
            id,
            sequence,
            time,
            caller: caller.clone(),
            state: State::Open,
            has_several_changes: false,
            home: None,
        };
        Ok(Self { stores: stores.clone(), home, store, header, others: Vec::new() })
    }

    /// Makes the entry show in the history of `root` too.
    pub fn point_from(&mut self, view: &View, root: usize) -> Result<()> {
        if root == self.home || self.others.contains(&root) {
            return Ok(());
        }
        let home = Some(view.bounds.roots[self.home].history_key.to_string_lossy().into_owned());
        let pointer = Header { home, ..self.header.clone() };
        let other = self.stores.take(root)?;
        other.prune(&self.stores.settings, 0)?;
        other.transaction(Durability::Written, || other.put_header(&pointer))?;
        self.stores.put_back(root, other);
        self.others.push(root);
        Ok(())
    }

    /// From here on, even a power cut leaves the call to be taken back.
    pub fn note_several_changes(&mut self) -> Result<()> {
        if !self.header.has_several_changes {
            self.header.has_several_changes = true;
            self.store.folder.sync()?;
            self.store.transaction(Durability::Written, || self.store.put_header(&self.header))?;
        }
        Ok(())
    }

    /// Makes room for `wanted` bytes of content as far as may be, and returns how much there is.
    pub fn make_room(&self, wanted: u64) -> Result<u64> {
        // An undo must be able to keep what it replaces, and must not prune what it is restoring.
        if self.header.caller.is_undo {
            return Ok(u64::MAX);
        }
        let settings = &self.stores.settings;
        // What could never fit must not push everything else out.
        self.store.prune(settings, if wanted <= settings.max_size { wanted } else { 0 })?;
        let size = self.store.size()?;
        if size > settings.max_size.saturating_add(ROOM_FOR_STEPS) {
            return Err(Trouble::Full);
        }
        Ok(settings.max_size.saturating_sub(size))
    }

    /// `next` is the position of the change's first step, and each of its steps `reverts` those.
    pub fn for_change<'a>(
        &'a self,
        view: &'a View,
        room: u64,
        next: u32,
        reverts: &'a [StepId],
    ) -> StepWriter<'a> {
        StepWriter { writer: self, view, room, loss: None, next, reverts }
    }

    /// Ends the entry, or with no `state` removes it.
    pub fn finish(&mut self, state: Option<State>) -> Result<()> {
        let Some(state) = state else { return self.remove() };
        self.header.state = state;
        // Otherwise a power cut could have a call taken back that was reported as done.
        let durability =
            if self.header.has_several_changes { Durability::OnDisk } else { Durability::Written };
        self.store.transaction(durability, || self.store.put_header(&self.header))
    }

    fn remove(&self) -> Result<()> {
        let remove = |store: &Store| {
            store.transaction(Durability::Written, || store.remove_entry(self.header.sequence))
        };
        remove(&self.store)?;
        for root in self.others.iter().copied() {
            let other = self.stores.take(root)?;
            remove(&other)?;
            self.stores.put_back(root, other);
        }
        Ok(())
    }

    /// Makes sure that the call is not taken back, though its entry could not be ended.
    pub fn abandon(&self) -> std::io::Result<()> {
        self.store.unmark(Marker::Running)?;
        self.store.folder.sync()
    }

    pub fn close(self) {
        self.stores.put_back(self.home, self.store);
    }
}

impl StepWriter<'_> {
    pub fn location(&self, place: &Place) -> Location {
        let key = || self.view.bounds.roots[place.root].history_key.to_string_lossy().into_owned();
        Location { root: (place.root != self.writer.home).then(key), path: place.path.clone() }
    }

    pub fn add(&mut self, kind: StepKind) -> Result<Step> {
        let step = Step { position: self.next, kind, reverts: self.reverts.to_vec() };
        self.update(&step)?;
        self.next += 1;
        Ok(step)
    }

    pub fn update(&self, step: &Step) -> Result<()> {
        self.writer.store.put_step(self.writer.header.sequence, step)
    }

    /// Adds to `node` the content of `file` from `start` on, and keeps that if it is needed and fits.
    pub fn fill(&mut self, mut node: Node, file: Option<&File>, start: u64, need: Need) -> Result<Node> {
        if !node.needs_content() {
            return Ok(node);
        }
        let Some(file) = file else {
            self.lose(need, Trouble::Unkeepable);
            return Ok(node);
        };
        let length = node.size.saturating_sub(start);
        if length > self.room.max(self.writer.stores.settings.max_size).max(MAX_HASHED) {
            self.lose(need, Trouble::Full);
            return Ok(node);
        }
        let content = node.content.insert(Content::of(file, start, node.size)?);
        let is_wanted = need == Need::Undo || (need == Need::Diff && length <= MAX_SHOWN);
        let Writer { store, header, .. } = self.writer;
        if is_wanted && !store.use_again(&content.tail, header.sequence)? {
            if length <= self.room {
                store.keep(file, content, header.sequence)?;
                self.room -= length;
            } else {
                self.lose(need, Trouble::Full);
            }
        }
        Ok(node)
    }

    fn lose(&mut self, need: Need, why: Trouble) {
        if need == Need::Undo {
            self.loss = Some(why);
        }
    }
}
