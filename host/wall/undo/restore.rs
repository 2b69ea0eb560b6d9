//! Carrying out a plan, by changes that pass the gate as a guest's do.

use std::io::{BufRead, BufReader, Read};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::history::PathChange;
use crate::wall::bounds::Bounds;
use crate::wall::change::{Author, Change, Write};
use crate::wall::explain;
use crate::wall::fault::{Fault, Limit, Refusal, Result};
use crate::wall::gate::{Finished, Gate};
use crate::wall::history::{Ending, Recorder, StepId, Store};
use crate::wall::lock::Locks;
use crate::wall::names;
use crate::wall::node::Node;
use crate::wall::reads;
use crate::wall::resolve::{Access, Entry, Handle, OpenFile, Place, Resolver};
use crate::wall::stop::{Cancel, Stop};
use crate::wall::sys::{self, Kind, NewTime};

pub struct Operation {
    pub root: usize,
    pub work: Work,
    pub reverts: Vec<StepId>,
    /// What to tell the operator.
    pub change: Option<PathChange>,
}

pub enum Work {
    /// Makes the path be `node`. A file's tail is in `store`, and its start is in the file there.
    Put {
        place: Place,
        node: Option<Node>,
        store: Rc<Store>,
        is_in_place: bool,
    },
    Move {
        from: Place,
        to: Place,
    },
    Nothing,
}

pub struct Restorer {
    pub resolver: Resolver,
    pub gate: Gate,
}

impl Restorer {
    /// It has no deadline: its work is as large as what the history has kept, and must not end half done.
    pub fn new(bounds: &Arc<Bounds>, locks: &Locks, cancel: &Cancel, recorder: Recorder) -> Self {
        let resolver =
            Resolver::new(bounds.clone(), Stop::new(Duration::MAX, cancel.clone()), Some(locks.clone()))
                .without_guards();
        Self { resolver, gate: Gate::new(bounds, Author::Undo, recorder) }
    }

    /// The error names the path and the cause.
    pub fn run(&mut self, operation: &Operation) -> std::result::Result<(), String> {
        self.try_run(operation).map_err(|fault| {
            let path = operation.change.as_ref().map_or(".", |change| &change.path);
            format!("{path:?} could not be restored: {}", explain::fault(&fault))
        })
    }

    pub fn finish(&mut self, ending: Ending) -> Finished {
        self.gate.finish(&mut self.resolver, ending)
    }

    fn try_run(&mut self, operation: &Operation) -> Result<()> {
        self.gate.recorder.begin_reverting(self.resolver.view(), operation.reverts.clone())?;
        match &operation.work {
            Work::Put { place, node: None, .. } => self.remove(place)?,
            Work::Put { place, node: Some(node), store, is_in_place } => {
                self.put(place, node, store, *is_in_place)?
            }
            Work::Move { from, to } => {
                let (from, to) = (self.resolver.entry_at(from)?, self.resolver.entry_at(to)?);
                self.apply(Change::Rename { from: &from, to: &to })?;
            }
            Work::Nothing => {}
        }
        self.gate.recorder.end_reverting(self.resolver.view(), operation.root)
    }

    fn remove(&mut self, place: &Place) -> Result<()> {
        let entry = self.resolver.entry_at(place)?;
        let Some(stat) = entry.stat() else { return Ok(()) };
        self.apply(Change::Remove { entry: &entry, kind: stat.kind })
    }

    fn put(&mut self, place: &Place, node: &Node, store: &Store, was_in_place: bool) -> Result<()> {
        let entry = self.resolver.entry_at(place)?;
        match (entry.stat().map(|stat| stat.kind), node.kind) {
            (Some(Kind::Folder), Kind::Folder) => {
                let folder = Handle::Folder(self.resolver.open_folder(&entry)?);
                self.set_time(&folder, node)
            }
            (Some(Kind::File), Kind::File) if was_in_place => self.put_file_back(&entry, node, store),
            (Some(Kind::File), Kind::File) => self.replace(place, node, store, false),
            (_, Kind::Link) => {
                self.remove(place)?;
                let entry = self.resolver.entry_at(place)?;
                self.apply(Change::MakeLink { entry: &entry, link: node })
            }
            _ => {
                self.remove(place)?;
                self.replace(place, node, store, false)
            }
        }
    }

    /// A file that was changed in place may be one that cannot be replaced, or only by a long copy.
    fn put_file_back(&mut self, entry: &Entry, node: &Node, store: &Store) -> Result<()> {
        let is_obstacle = |fault: &Fault| {
            matches!(fault, Fault::Refused(_) | Fault::Failed(ErrorCode::Access | ErrorCode::Busy))
        };
        if node.start() > 0 {
            return match self.rewrite(entry, node, store) {
                Err(fault) if is_obstacle(&fault) => self.replace(entry.place(), node, store, false),
                rewritten => rewritten,
            };
        }
        match self.replace(entry.place(), node, store, true) {
            Err(fault) if is_obstacle(&fault) => self.rewrite(entry, node, store),
            replaced => replaced,
        }
    }

    /// Makes the file or folder under a temporary name, so that it appears whole.
    fn replace(&mut self, place: &Place, node: &Node, store: &Store, needs_owner: bool) -> Result<()> {
        let (temp_place, file) = self.make_temp(&place.parent(), node.kind)?;
        let mut fill_and_rename = || {
            let target = self.resolver.entry_at(place)?;
            if node.start() > 0 {
                self.append(&file, sys::section(&reads::open_file(&target)?, 0, node.start())?)?;
            }
            self.append_tail(&file, node, store)?;
            let temp = self.resolver.entry_at(&temp_place)?;
            self.apply(Change::SetAttributes { temp: &temp, node })?;
            let made = sys::stat(file.file())?;
            if needs_owner && (made.owner, made.group) != (node.owner, node.group) {
                return Err(Refusal::Attributes.into());
            }
            let temp = self.resolver.entry_at(&temp_place)?;
            self.apply(Change::Replace { temp: &temp, target: &target })
        };
        fill_and_rename().inspect_err(|_| _ = self.remove(&temp_place))
    }

    fn make_temp(&mut self, folder: &Place, kind: Kind) -> Result<(Place, OpenFile)> {
        for name in names::replacement_names() {
            let entry = self.resolver.entry_at(&folder.join(&name))?;
            match self.open(&entry, Change::Make { entry: &entry, kind }) {
                Err(Fault::Failed(ErrorCode::Exist)) => {}
                made => return Ok((entry.place().clone(), made?)),
            }
        }
        Err(ErrorCode::Exist.into())
    }

    fn rewrite(&mut self, entry: &Entry, node: &Node, store: &Store) -> Result<()> {
        let file = self.open(entry, Change::OpenForWriting(entry))?;
        if entry.existing()?.size != node.start() {
            self.apply(Change::WriteInPlace { file: &file, write: Write::SetSize(node.start()) })?;
        }
        self.append_tail(&file, node, store)?;
        self.set_time(&Handle::File(file), node)
    }

    fn append_tail(&mut self, file: &OpenFile, node: &Node, store: &Store) -> Result<()> {
        let Some(content) = &node.content else { return Ok(()) };
        let kept =
            store.open_content(&content.tail).map_err(|trouble| Limit::new(trouble.about(&store.path)))?;
        self.append(file, kept.ok_or(ErrorCode::NoEntry)?)
    }

    fn append(&mut self, file: &OpenFile, bytes: impl Read) -> Result<()> {
        let mut reader = BufReader::with_capacity(reads::MAX_TRANSFER, bytes);
        while let block @ [_, ..] = reader.fill_buf()? {
            let length = block.len();
            self.apply(Change::WriteInPlace { file, write: Write::Append(block) })?;
            reader.consume(length);
        }
        Ok(())
    }

    fn set_time(&mut self, handle: &Handle, node: &Node) -> Result<()> {
        let (accessed, modified) = (NewTime::Unchanged, NewTime::At(node.modified));
        match self.apply(Change::SetTimes { handle, accessed, modified }) {
            // Only the owner may.
            Err(Fault::Failed(ErrorCode::Access)) => Ok(()),
            set => set,
        }
    }

    fn open(&mut self, entry: &Entry, change: Change<'_>) -> Result<OpenFile> {
        let file = self.gate.apply(&mut self.resolver, change)?.ok_or(ErrorCode::Invalid)?;
        Ok(self.resolver.adopt(entry, file, Access::Write))
    }

    fn apply(&mut self, change: Change<'_>) -> Result<()> {
        self.gate.apply(&mut self.resolver, change).map(drop)
    }
}
