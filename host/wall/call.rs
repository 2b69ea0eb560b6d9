//! One call's authority. Each operation resolves its path, and then reads or goes to the gate.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::activity::Activity;
use super::bounds::{Bounds, Shape};
use super::fault::{Fault, Refusal, Result};
use super::gate::{self, Filled, Finished, Gate, Verdict};
use super::plain::{Drafts, SharedDraft, Sources};
use super::reads::{self, Chunk, Listing};
use super::resolve::{Entry, Folder, Links, Location, OpenFile, Resolver, View};
use crate::commit::{Ending, Locks, Place, Version};
use crate::stop::Stop;
use crate::sys::{self, Kind, Stat};

pub struct Call {
    pub(super) resolver: Resolver,
    pub(super) gate: Option<Gate>,
    pub(super) drafts: Drafts,
    pub(super) sources: Sources,
    /// The files that the call has opened, if its result shows them.
    pub shown: Option<Vec<(Place, Version)>>,
    pub activity: Activity,
}

/// It is shared because streams outlive the WASI call that made them.
#[derive(Clone)]
pub struct SharedCall(Arc<Mutex<Call>>);

/// What a guest's descriptor stands for.
#[derive(Clone)]
pub enum Handle {
    Folder(Folder),
    File(OpenFile),
    /// A file that is open for writing.
    Draft(SharedDraft),
}

/// How the guest wants something opened.
#[derive(Default)]
pub struct Opening {
    pub writes: bool,
    pub creates: bool,
    pub is_exclusive: bool,
    pub truncates: bool,
    pub wants_folder: bool,
}

impl SharedCall {
    pub fn lock(&self) -> MutexGuard<'_, Call> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Call {
    /// Without `writer`, every preopen is read-only.
    #[expect(clippy::new_ret_no_self, reason = "a call is always shared")]
    pub fn new(
        bounds: Arc<Bounds>,
        stop: Stop,
        writer: Option<(Locks, Gate)>,
        is_audited: bool,
    ) -> SharedCall {
        let (locks, gate) = writer.unzip();
        SharedCall(Arc::new(Mutex::new(Self {
            resolver: Resolver::new(bounds, stop, locks),
            gate,
            drafts: Drafts::default(),
            sources: Sources::default(),
            shown: None,
            activity: Activity::new(is_audited),
        })))
    }

    pub fn view(&self) -> &View {
        self.resolver.view()
    }

    pub fn preopens(&mut self) -> std::io::Result<Vec<(Folder, String)>> {
        let bounds = self.view().bounds.clone();
        bounds
            .roots
            .iter()
            .enumerate()
            .map(|(index, root)| Ok((self.resolver.preopen(index)?, root.name.clone())))
            .collect()
    }

    pub fn stat(&mut self, at: &Location) -> Result<Stat> {
        self.resolve_written(at, Shape::Either)?.existing().copied()
    }

    pub fn stat_open(&self, handle: &Handle) -> Result<Stat> {
        match handle {
            Handle::Folder(folder) => Ok(sys::stat(folder.file())?),
            Handle::File(open) => Ok(sys::stat(open.file())?),
            Handle::Draft(draft) => Ok(draft.lock().stat()),
        }
    }

    /// Only regular files and folders are opened.
    pub fn open(&mut self, at: &Location, how: &Opening) -> Result<Handle> {
        if how.writes {
            return self.open_draft(at, how).map(Handle::Draft);
        }
        let entry = self.resolve_written(at, Shape::Either)?;
        let stat = entry.existing()?;
        match stat.kind {
            Kind::Link => return Err(ErrorCode::Loop.into()),
            Kind::Folder => return self.resolver.open_folder(&entry).map(Handle::Folder),
            _ if how.wants_folder => return Err(ErrorCode::NotDirectory.into()),
            _ => {}
        }
        let file = reads::open_file(&entry)?;
        if self.gate.is_some() {
            self.sources.note_file(entry.place(), &file, stat);
        }
        if let Some(shown) = &mut self.shown {
            shown.push((entry.place().clone(), Version::of(stat)));
        }
        self.activity.touch(|| self.resolver.view().shown(entry.place()));
        Ok(Handle::File(self.resolver.adopt(&entry, file.into())))
    }

    pub fn read(&mut self, handle: &Handle, length: u64, offset: u64) -> Result<Chunk> {
        let chunk = match handle {
            Handle::Folder(_) => Err(ErrorCode::IsDirectory.into()),
            Handle::File(open) => reads::read(open.file(), open.opened_size(), length, offset),
            Handle::Draft(draft) => self.read_draft(draft, length, offset),
        }?;
        self.activity.bytes_read += chunk.bytes.len() as u64;
        Ok(chunk)
    }

    pub fn read_link(&mut self, at: &Location) -> Result<String> {
        let link = self.resolve(at, Shape::Either)?;
        let target = reads::read_link(&link)?;
        let followed = self.resolver.resolve(&at.base, &at.path, Links::Follow, Shape::Either);
        // As in wasmtime-wasi: an absolute target would tell of the world outside.
        if target.starts_with('/') {
            return Err(match followed {
                Err(advice @ Fault::Refused(Refusal::LinkLeavesRoot(_))) => advice,
                _ => ErrorCode::NotPermitted.into(),
            });
        }
        if let (Ok(end), Some(gate)) = (followed, &mut self.gate) {
            gate.deny_write.note_link(self.resolver.view(), &link, &end);
        }
        Ok(target)
    }

    pub fn list(&mut self, folder: &Folder) -> Result<Listing> {
        let place = self.resolver.enter(folder)?;
        if self.gate.is_some() {
            self.commit_drafts(|draft| draft.parent() == place)?;
            self.sources.note_folder(&place, folder.file())?;
        }
        self.activity.touch(|| self.resolver.view().shown(&place));
        Listing::new(self.view(), folder.clone())
    }

    /// Passes steps to the gate, which makes them unless it `is_dry_run`.
    pub fn pass(&mut self, steps: &[Filled<'_>], is_dry_run: bool, is_whole: bool) -> Verdict {
        let gate = gate::require(&mut self.gate).map_err(|fault| (0, fault))?;
        let verdict = match is_dry_run {
            true => gate.check(&mut self.resolver, steps, is_whole),
            false => gate.commit(&mut self.resolver, steps, is_whole, &mut self.activity),
        };
        if let Err((number, fault)) = &verdict {
            self.note_refusal(&steps[*number].0.at, fault);
        }
        verdict
    }

    /// Ends the call's changes, however the guest ended. Without an `ending`, they are taken back.
    pub fn finish(&mut self, ending: Option<Ending>) -> Option<Finished> {
        let unwritten = if ending.is_some() { self.commit_drafts(|_| true).err() } else { None };
        self.drafts = Drafts::default();
        let finished = self.gate.take()?.finish(self.view(), ending.filter(|_| unwritten.is_none()));
        Some(Finished { fault: unwritten.or(finished.fault), ..finished })
    }

    pub(super) fn resolve(&mut self, at: &Location, if_missing: Shape) -> Result<Entry> {
        let resolved = self.resolver.resolve(&at.base, &at.path, at.links, if_missing);
        resolved.inspect_err(|fault| self.note_refusal(at, fault))
    }

    /// Like [`Self::resolve`], once what the guest has written at that place is there.
    pub(super) fn resolve_written(&mut self, at: &Location, if_missing: Shape) -> Result<Entry> {
        let entry = self.resolve(at, if_missing)?;
        if self.commit_drafts(|draft| draft == entry.place())? {
            self.resolve(at, if_missing)
        } else {
            Ok(entry)
        }
    }

    fn note_refusal(&mut self, at: &Location, fault: &Fault) {
        let view = self.resolver.view();
        match (fault, at.base.place()) {
            (
                Fault::Refused(
                    Refusal::WriteDenied(path)
                    | Refusal::MustAsk(path)
                    | Refusal::Guarded { path: Some(path), .. },
                ),
                _,
            ) => {
                self.activity.refuse(|| path.clone());
            }
            (
                Fault::Refused(Refusal::Denied | Refusal::LinkLeavesRoot(_))
                | Fault::Failed(ErrorCode::NotPermitted),
                Ok(start),
            ) => {
                self.activity.refuse(|| view.shown(&start.join(&at.path)));
            }
            _ => {}
        }
    }
}
