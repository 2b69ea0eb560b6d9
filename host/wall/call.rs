//! One call's authority. Each operation resolves its paths, and then reads or goes to the gate.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::activity::Activity;
use super::bounds::{Bounds, Shape};
use super::change::{Author, Change, Write};
use super::fault::{Fault, Guard, Refusal, Result};
use super::gate::{Finished, Gate};
use super::history::{Ending, Recorder};
use super::lock::{Locks, Tallies};
use super::names::Purpose;
use super::reads::{self, Chunk, Listing};
use super::resolve::{Access, Entry, Folder, Handle, Links, OpenFile, Resolver, Role, View};
use super::stop::Stop;
use super::sys::{Kind, NewTime, Stat};

pub struct Call {
    resolver: Resolver,
    gate: Gate,
    pub activity: Activity,
}

/// It is shared because streams outlive the WASI call that made them.
#[derive(Clone)]
pub struct SharedCall(Arc<Mutex<Call>>);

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
    #[expect(clippy::new_ret_no_self, reason = "a call is always shared")]
    pub fn new(
        bounds: Arc<Bounds>,
        stop: Stop,
        locks: Option<Locks>,
        is_audited: bool,
        recorder: Recorder,
    ) -> SharedCall {
        let gate = Gate::new(&bounds, Author::Guest, recorder);
        let resolver = Resolver::new(bounds, stop, locks);
        SharedCall(Arc::new(Mutex::new(Self { resolver, gate, activity: Activity::new(is_audited) })))
    }

    pub fn view(&self) -> &View {
        self.resolver.view()
    }

    pub fn take_over(&mut self, tallies: Tallies) {
        self.gate.take_over(self.resolver.view(), tallies);
    }

    pub fn preopens(&mut self) -> std::io::Result<Vec<(Folder, String)>> {
        let bounds = self.view().bounds.clone();
        let roots = bounds.roots.iter().enumerate();
        roots.map(|(index, root)| Ok((self.resolver.preopen(index)?, root.name.clone()))).collect()
    }

    pub fn stat(&mut self, base: &Folder, path: &str, links: Links) -> Result<Stat> {
        self.resolve(base, path, links, Shape::Either)?.existing().copied()
    }

    /// Only regular files and folders are opened.
    pub fn open(&mut self, base: &Folder, path: &str, links: Links, how: &Opening) -> Result<Handle> {
        let links = if how.is_exclusive { Links::Keep } else { links };
        let entry = self.resolve(base, path, links, if how.creates { Shape::File } else { Shape::Either })?;
        let wants_folder = how.wants_folder || entry.wants_folder();
        let file = match entry.stat().map(|stat| stat.kind) {
            None if !how.creates => return Err(ErrorCode::NoEntry.into()),
            None if wants_folder => return Err(ErrorCode::IsDirectory.into()),
            None => self.open_at_gate(&entry, Change::Make { entry: &entry, kind: Kind::File })?,
            Some(_) if how.is_exclusive => {
                self.open_at_gate(&entry, Change::Make { entry: &entry, kind: Kind::File })?
            }
            Some(Kind::Link) => return Err(ErrorCode::Loop.into()),
            Some(kind) if wants_folder && kind != Kind::Folder => return Err(ErrorCode::NotDirectory.into()),
            Some(_) if how.writes => self.open_at_gate(&entry, Change::OpenForWriting(&entry))?,
            Some(Kind::Folder) => return self.open_folder(&entry).map(Handle::Folder),
            Some(Kind::File) => self.open_for_reading(&entry)?,
            // Merely opening a device can act on it.
            Some(_) => return Err(ErrorCode::NoDevice.into()),
        };
        self.touch(&entry);
        if how.truncates {
            self.write(&file, Write::SetSize(0))?;
        }
        Ok(Handle::File(file))
    }

    pub fn read(&mut self, file: &OpenFile, length: u64, offset: u64) -> Result<Chunk> {
        let chunk = reads::read(file, length, offset)?;
        self.activity.bytes_read += chunk.bytes.len() as u64;
        Ok(chunk)
    }

    pub fn read_link(&mut self, base: &Folder, path: &str) -> Result<String> {
        let link = self.resolve(base, path, Links::Keep, Shape::Either)?;
        let target = reads::read_link(&link)?;
        let followed = self.resolver.resolve(base, path, Links::Follow, Shape::Either);
        // As in wasmtime-wasi: an absolute target would tell of the world outside.
        if target.starts_with('/') {
            return Err(match followed {
                Err(advice @ Fault::Refused(Refusal::LinkLeavesRoot(_))) => advice,
                _ => ErrorCode::NotPermitted.into(),
            });
        }
        if let Ok(end) = followed {
            self.gate.note_link(self.resolver.view(), &link, &end);
        }
        Ok(target)
    }

    pub fn list(&mut self, folder: &Folder) -> Result<Listing> {
        let place = self.resolver.enter(folder)?;
        self.activity.touch(|| self.resolver.view().shown(&place));
        Listing::new(self.view(), folder.clone())
    }

    pub fn write(&mut self, file: &OpenFile, write: Write<'_>) -> Result<()> {
        self.gate.apply(&mut self.resolver, Change::WriteInPlace { file, write })?;
        self.activity.bytes_written += write.length();
        Ok(())
    }

    pub fn make_folder(&mut self, base: &Folder, path: &str) -> Result<()> {
        let entry = self.resolve(base, path, Links::Keep, Shape::Folder)?;
        self.apply(Change::Make { entry: &entry, kind: Kind::Folder }, &[&entry])
    }

    pub fn remove(&mut self, base: &Folder, path: &str, kind: Kind) -> Result<()> {
        let entry = self.resolve(base, path, Links::Keep, Shape::Either)?;
        self.apply(Change::Remove { entry: &entry, kind }, &[&entry])
    }

    /// Some renames stand for what WASI has no call for. `docs/architecture.md` lists them.
    pub fn rename(
        &mut self,
        old_base: &Folder,
        old_path: &str,
        new_base: &Folder,
        new_path: &str,
    ) -> Result<()> {
        let from = match self.resolve(old_base, old_path, Links::Keep, Shape::Either) {
            Err(Fault::Refused(refusal @ Refusal::Guarded { guard: Guard::Listed(_), .. })) => {
                let listed = self.resolver.resolve_listed_folder(old_base, old_path)?;
                if old_path == new_path {
                    return self.judge(&listed);
                }
                return match self.resolve(new_base, new_path, Links::Keep, Shape::Folder)?.role() {
                    Role::Reserved { purpose: Purpose::Gone, .. } => {
                        self.apply(Change::RemoveTree(&listed), &[&listed])
                    }
                    _ => Err(refusal.into()),
                };
            }
            resolved => resolved?,
        };
        let shape = from.stat().map_or(Shape::Either, |stat| stat.kind.into());
        let to = self.resolve(new_base, new_path, Links::Keep, shape)?;
        let is_to_itself = from.place() == to.place();
        let change = match (from.role(), to.role()) {
            (Role::Temporary, _) if is_to_itself => return self.apply_batch(&from),
            (Role::Temporary, _) => Change::Replace { temp: &from, target: &to },
            (Role::Ordinary, _) if is_to_itself => return self.judge(&from),
            (Role::Ordinary, Role::Reserved { purpose: Purpose::Gone, .. }) => Change::RemoveTree(&from),
            _ => Change::Rename { from: &from, to: &to },
        };
        self.apply(change, &[&from, &to])
    }

    fn apply_batch(&mut self, batch: &Entry) -> Result<()> {
        let applied = self.gate.apply_batch(&mut self.resolver, batch);
        self.note_outcome(&applied, &[]);
        for place in applied? {
            self.activity.touch(|| self.resolver.view().shown(&place));
        }
        Ok(())
    }

    /// A guard's answer has a code of its own, so that a replacement in a tree can pass over the file.
    fn judge(&mut self, entry: &Entry) -> Result<()> {
        let verdict = self.gate.judge(self.resolver.view(), entry);
        self.note_outcome(&verdict, &[]);
        match verdict {
            Err(Fault::Refused(refusal @ Refusal::Guarded { guard, .. })) if !guard.hides() => {
                self.activity.fail(refusal.for_guest(), Some(refusal));
                Err(ErrorCode::NotPermitted.into())
            }
            verdict => verdict,
        }
    }

    pub fn set_times(&mut self, handle: &Handle, accessed: NewTime, modified: NewTime) -> Result<()> {
        self.apply(Change::SetTimes { handle, accessed, modified }, &[])
    }

    pub fn sync(&mut self, handle: &Handle) -> Result<()> {
        // What is temporary is synced all at once, before it gets its real name.
        if handle.place().is_ok_and(|place| self.view().is_temporary(&place)) {
            return Ok(());
        }
        self.gate.sync(handle.file())
    }

    /// Ends the call, however the guest did: removes its temporary files and puts its changes on disk.
    pub fn finish(&mut self, ending: Ending) -> (Finished, Activity) {
        (self.gate.finish(&mut self.resolver, ending), std::mem::take(&mut self.activity))
    }

    fn resolve(&mut self, base: &Folder, path: &str, links: Links, if_missing: Shape) -> Result<Entry> {
        let resolved = self.resolver.resolve(base, path, links, if_missing);
        if matches!(resolved, Err(Fault::Refused(_) | Fault::Failed(ErrorCode::NotPermitted))) {
            let start = base.place()?;
            self.activity.refuse(|| self.resolver.view().shown(&start.join(path)));
        }
        resolved
    }

    fn open_folder(&mut self, entry: &Entry) -> Result<Folder> {
        let folder = self.resolver.open_folder(entry)?;
        self.gate.note_read(&self.resolver, entry, folder.file())?;
        Ok(folder)
    }

    fn open_for_reading(&mut self, entry: &Entry) -> Result<OpenFile> {
        let file = Arc::new(reads::open_file(entry)?);
        self.gate.note_read(&self.resolver, entry, &file)?;
        Ok(self.resolver.adopt(entry, file, Access::Read))
    }

    fn open_at_gate(&mut self, entry: &Entry, change: Change<'_>) -> Result<OpenFile> {
        let applied = self.gate.apply(&mut self.resolver, change);
        self.note_outcome(&applied, &[entry]);
        let file = applied?.ok_or(ErrorCode::Invalid)?;
        Ok(self.resolver.adopt(entry, file, Access::Write))
    }

    fn apply(&mut self, change: Change<'_>, entries: &[&Entry]) -> Result<()> {
        let applied = self.gate.apply(&mut self.resolver, change);
        self.note_outcome(&applied, entries);
        applied.map(drop)
    }

    fn note_outcome<T>(&mut self, applied: &Result<T>, entries: &[&Entry]) {
        match applied {
            Ok(_) => entries.iter().for_each(|entry| self.touch(entry)),
            Err(Fault::Refused(Refusal::WriteDenied(path) | Refusal::Guarded { path: Some(path), .. })) => {
                self.activity.refuse(|| path.clone())
            }
            Err(_) => {}
        }
    }

    /// A temporary file shows under its real name, once it has one.
    fn touch(&mut self, entry: &Entry) {
        if *entry.role() == Role::Ordinary {
            self.activity.touch(|| self.resolver.view().shown(entry.place()));
        }
    }
}
