//! Files that a guest has open for writing. Each is private until a sync, a rename, a look at its path or the call's
//! return makes it a step.

use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::commit::{Content, Piece, Place, Scratch, names};
use crate::sys::{self, Kind, Stat, Time};
use crate::wall::bounds::Shape;
use crate::wall::call::{Call, Opening};
use crate::wall::fault::Result;
use crate::wall::gate;
use crate::wall::reads::{self, Chunk};
use crate::wall::resolve::{Entry, Links, Location, Tracked};
use crate::wall::rules::ENTRY_COST;
use crate::wall::step::{Action, Expected, Step};

/// Past this many drafts, those that the guest has closed are committed, since each holds files open.
const MAX_DRAFTS: usize = 16;

#[derive(Default)]
pub struct Drafts(Vec<SharedDraft>);

#[derive(Clone)]
pub struct SharedDraft(Arc<Mutex<Draft>>);

pub struct Draft {
    place: Tracked,
    aliases: Vec<Place>,
    /// The file on disk, if there is one, and what it was like.
    base: Option<Arc<File>>,
    stat: Stat,
    old: Expected,
    /// The content is the first `kept` bytes of the base, and then all of the scratch file.
    kept: u64,
    scratch: Option<Scratch>,
    size: u64,
    modified: Option<Time>,
    is_dirty: bool,
    /// Whether it has lost its name, so that what is written to it goes nowhere.
    is_unlinked: bool,
}

#[derive(Clone, Copy)]
pub enum Write<'a> {
    /// Without an offset, at the end.
    Bytes(Option<u64>, &'a [u8]),
    SetSize(u64),
}

impl SharedDraft {
    pub fn lock(&self) -> MutexGuard<'_, Draft> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drafts {
    pub(super) fn at(&self, place: &Place) -> Option<SharedDraft> {
        self.0.iter().find(|draft| draft.lock().place.get().is_ok_and(|own| own == *place)).cloned()
    }

    /// A rename changes a file's time of change.
    pub(super) fn note_rename(&self, place: &Place) {
        if let Some(draft) = self.at(place)
            && let Expected::Version { changed, .. } = &mut draft.lock().old
        {
            *changed = None;
        }
    }

    pub(super) fn unlink(&mut self, place: &Place) {
        let is_there = |draft: &mut SharedDraft| draft.lock().place.get().is_ok_and(|own| own == *place);
        self.0.extract_if(.., is_there).for_each(|draft| draft.lock().is_unlinked = true);
    }
}

impl Draft {
    pub fn stat(&self) -> Stat {
        Stat { size: self.size, modified: self.modified.unwrap_or(self.stat.modified), ..self.stat }
    }

    pub(super) fn set_time(&mut self, modified: Option<Time>) {
        self.modified = modified.or(self.modified);
        self.is_dirty |= modified.is_some();
    }

    /// Starts from the file at `entry`, which the wall has let be written.
    fn rebase(&mut self, entry: &Entry) -> Result<()> {
        if entry.stat().is_some() {
            let file = reads::open_file(entry)?;
            self.stat = sys::stat(&file)?;
            self.base = Some(file.into());
        }
        (self.kept, self.size, self.modified) = (self.stat.size, self.stat.size, None);
        self.old = Expected::of(self.base.as_ref().map(|_| &self.stat));
        self.is_dirty = self.base.is_none();
        Ok(self.scratch.take().map_or(Ok(()), |scratch| scratch.set_size(0))?)
    }

    fn content(&self, with_base: bool) -> Content {
        let base = self.base.iter().filter(|_| with_base).map(|base| Piece::Open(base.clone(), self.kept));
        let own =
            self.scratch.iter().map(|scratch| Piece::Open(scratch.file().clone(), self.size - self.kept));
        Content(base.chain(own).collect())
    }
}

impl Call {
    pub(in crate::wall) fn open_draft(&mut self, at: &Location, how: &Opening) -> Result<SharedDraft> {
        let at = &Location { links: if how.is_exclusive { Links::Keep } else { at.links }, ..at.clone() };
        let entry = self.resolve(at, if how.creates { Shape::File } else { Shape::Either })?;
        let open = self.drafts.at(entry.place());
        match entry.stat().map(|stat| stat.kind).or(open.as_ref().map(|_| Kind::File)) {
            _ if !entry.is_in_writable_preopen() => return Err(ErrorCode::NotPermitted.into()),
            None if !how.creates => return Err(ErrorCode::NoEntry.into()),
            Some(_) if how.is_exclusive => return Err(ErrorCode::Exist.into()),
            Some(Kind::Link) => return Err(ErrorCode::Loop.into()),
            None | Some(Kind::Folder) if how.wants_folder || entry.wants_folder() => {
                return Err(ErrorCode::IsDirectory.into());
            }
            Some(_) if how.wants_folder => return Err(ErrorCode::NotDirectory.into()),
            _ => {}
        }
        // A file under a reserved name is never committed under it, so only the name that it is renamed to counts.
        if names::is_reserved(entry.name()) {
            gate::require(&mut self.gate)?.deny_write.check_temporary(self.resolver.view(), &entry)?;
        } else {
            let old = if how.truncates { Expected::Anything } else { Expected::of(entry.stat()) };
            let step = Step::new(at.clone(), old, self.put(entry.place(), None));
            self.pass(&[(&step, Content::default())], true, false).map_err(|(_, fault)| fault)?;
        }
        let draft = open.map_or_else(|| self.begin_draft(&entry), Ok)?;
        if how.truncates {
            self.write(&draft, Write::SetSize(0))?;
        }
        Ok(draft)
    }

    fn begin_draft(&mut self, entry: &Entry) -> Result<SharedDraft> {
        if self.drafts.0.len() >= MAX_DRAFTS {
            let closed: Vec<_> =
                self.drafts.0.extract_if(.., |draft| Arc::strong_count(&draft.0) == 1).collect();
            let committed = closed.iter().try_for_each(|draft| self.commit_draft(draft, None));
            committed.map_err(|fault| fault.ending())?;
        }
        let now = Time::now();
        let stat = Stat {
            kind: Kind::File,
            size: 0,
            links: 1,
            modified: now,
            changed: now,
            ..sys::stat(entry.folder())?
        };
        let mut draft = Draft {
            place: self.resolver.track(entry.place()),
            aliases: entry.places().skip(1).cloned().collect(),
            base: None,
            stat,
            old: Expected::Absent,
            kept: 0,
            scratch: None,
            size: 0,
            modified: None,
            is_dirty: false,
            is_unlinked: false,
        };
        draft.rebase(entry)?;
        if let read @ Expected::Version { .. } = self.sources.expected(entry) {
            draft.old = read;
        }
        self.drafts.0.push(SharedDraft(Arc::new(Mutex::new(draft))));
        Ok(self.drafts.0[self.drafts.0.len() - 1].clone())
    }

    pub fn write(&mut self, draft: &SharedDraft, write: Write<'_>) -> Result<()> {
        let draft = &mut *draft.lock();
        let (start, size) = match write {
            Write::Bytes(_, []) => return Ok(()),
            Write::SetSize(size) if size == draft.size => return Ok(()),
            Write::Bytes(offset, bytes) => {
                let start = offset.unwrap_or(draft.size);
                (start, draft.size.max(start.saturating_add(bytes.len() as u64)))
            }
            Write::SetSize(size) => {
                draft.kept = draft.kept.min(size);
                (size, size)
            }
        };
        let length = if let Write::Bytes(_, bytes) = write { bytes.len() as u64 } else { 0 };
        gate::require(&mut self.gate)?
            .charge(self.resolver.view(), length.max(size.saturating_sub(draft.size)))?;
        if start < draft.kept || (draft.scratch.is_none() && size > draft.kept) {
            self.renew_scratch(draft, start < draft.kept)?;
        }
        if let Some(scratch) = &draft.scratch {
            match write {
                Write::Bytes(_, bytes) => scratch.write(bytes, start - draft.kept),
                Write::SetSize(_) => scratch.set_size(size - draft.kept),
            }?;
        }
        (draft.size, draft.modified, draft.is_dirty) = (size, None, true);
        Ok(())
    }

    /// Gives the draft a scratch file, which holds all of its content if it is to be `whole`.
    fn renew_scratch(&mut self, draft: &mut Draft, whole: bool) -> Result<()> {
        let (gate, view) = (gate::require(&mut self.gate)?, self.resolver.view());
        gate.charge(view, ENTRY_COST + if whole { draft.kept } else { 0 })?;
        let scratch = gate.transaction.scratch(&draft.place.get()?.parent())?;
        if whole {
            let filled = gate.transaction.fill(&scratch, &draft.content(true), &view.stop);
            filled.map_err(|failure| gate::as_fault(view, failure))?;
            draft.kept = 0;
        }
        draft.scratch = Some(scratch);
        Ok(())
    }

    pub(in crate::wall) fn read_draft(
        &mut self,
        draft: &SharedDraft,
        length: u64,
        offset: u64,
    ) -> Result<Chunk> {
        let draft = &*draft.lock();
        let (file, start, end) = match (&draft.base, &draft.scratch) {
            (Some(base), _) if offset < draft.kept => (base, 0, draft.kept),
            (_, Some(scratch)) if offset < draft.size => (scratch.file(), draft.kept, draft.size),
            _ => return Ok(Chunk { bytes: Vec::new(), is_last: true }),
        };
        let Chunk { bytes, .. } = reads::read(file, end - start, length.min(end - offset), offset - start)?;
        Ok(Chunk { is_last: bytes.is_empty() || offset + bytes.len() as u64 == draft.size, bytes })
    }

    /// Commits the drafts whose places `are_meant`, and returns whether there were any. The guest has asked for
    /// something else and cannot be told, so a refusal ends the call.
    pub(in crate::wall) fn commit_drafts(&mut self, are_meant: impl Fn(&Place) -> bool) -> Result<bool> {
        let is_meant = |draft: &&SharedDraft| {
            let draft = draft.lock();
            draft.is_dirty && draft.place.get().map_or(true, |place| are_meant(&place))
        };
        let meant: Vec<_> = self.drafts.0.iter().filter(is_meant).cloned().collect();
        meant.iter().try_for_each(|draft| self.commit_draft(draft, None)).map_err(|fault| fault.ending())?;
        Ok(!meant.is_empty())
    }

    /// Makes a step of the draft: at its own place, or at the one that it is `renamed` to.
    pub(super) fn commit_draft(
        &mut self,
        draft: &SharedDraft,
        renamed: Option<(&Location, Expected, &Place)>,
    ) -> Result<()> {
        let draft = &mut *draft.lock();
        let own = draft.place.get()?;
        let at_own = self.resolver.location(&own, &draft.aliases)?;
        let (at, old, place) = match renamed {
            Some(renamed) => renamed,
            None if draft.is_dirty && !draft.is_unlinked && !names::is_reserved(own.name()) => {
                (&at_own, draft.old, &own)
            }
            None => return Ok(()),
        };
        // The bytes were charged as they were written.
        let quota = &mut gate::require(&mut self.gate)?.quota;
        let charged = quota.written;
        quota.written = charged.saturating_sub(draft.size - draft.kept);
        let stepped = match (
            draft.base.is_some() && draft.kept == draft.stat.size,
            draft.size > draft.kept,
            draft.modified,
        ) {
            (true, true, None) => self.step(at, Expected::Anything, Action::Append, draft.content(false)),
            (true, false, modified) => {
                self.step(at, old, Action::SetTimes { accessed: None, modified }, Content::default())
            }
            (.., modified) => self.step(at, old, self.put(place, modified), draft.content(true)),
        };
        let quota = &mut gate::require(&mut self.gate)?.quota;
        quota.written = quota.written.max(charged);
        stepped?;
        self.sources.forget(place);
        let entry = self.resolve(at, Shape::File)?;
        draft.rebase(&entry)
    }

    fn put(&self, place: &Place, modified: Option<Time>) -> Action {
        Action::Put { like: None, widest: self.sources.widest(place), modified }
    }
}
