//! The door for plain WASI writes. It turns them into steps for the gate, and decides nothing.

mod drafts;
mod sources;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

pub use self::drafts::{Drafts, SharedDraft, Write};
pub use self::sources::Sources;
use super::bounds::Shape;
use super::call::{Call, Handle};
use super::fault::Result;
use super::resolve::Location;
use super::step::{Action, Expected, Removal, Step};
use crate::commit::Content;
use crate::sys::Time;

impl Call {
    pub fn make_folder(&mut self, at: &Location) -> Result<()> {
        self.resolve_written(at, Shape::Folder)?;
        self.step(
            at,
            Expected::Anything,
            Action::MakeFolder { widest: self.sources.folders },
            Content::default(),
        )
    }

    pub fn remove(&mut self, at: &Location, what: Removal) -> Result<()> {
        let entry = self.resolve(at, Shape::Either)?;
        let draft = self.drafts.at(entry.place()).filter(|_| what == Removal::File);
        if entry.stat().is_some() || draft.is_none() {
            self.commit_drafts(|draft| draft != entry.place() && draft.below(entry.place()).is_some())?;
            self.step(at, self.sources.expected(&entry), Action::Remove(what), Content::default())?;
        }
        self.drafts.unlink(entry.place());
        Ok(())
    }

    pub fn rename(&mut self, from: &Location, to: &Location) -> Result<()> {
        let source = self.resolve(from, Shape::Either)?;
        let target = self.resolve(to, source.stat().map_or(Shape::File, |stat| stat.kind.into()))?;
        let draft = self.drafts.at(source.place());
        if source.place() == target.place() && source.is_in_writable_preopen() {
            return if draft.is_some() || source.stat().is_some() {
                Ok(())
            } else {
                Err(ErrorCode::NoEntry.into())
            };
        }
        let old = self.sources.expected(&target);
        match draft.filter(|_| source.stat().is_none()) {
            // The usual way to replace a file. The new one then keeps the old one's attributes.
            Some(draft) => self.commit_draft(&draft, Some((to, old, target.place())))?,
            None => {
                self.commit_drafts(|draft| {
                    draft.below(source.place()).is_some()
                        || (draft != target.place() && draft.below(target.place()).is_some())
                })?;
                self.step(to, old, Action::Rename { from: from.clone() }, Content::default())?;
            }
        }
        self.drafts.unlink(target.place());
        self.drafts.note_rename(source.place());
        [&source, &target].iter().for_each(|entry| self.sources.forget(entry.place()));
        self.resolver.follow_rename(&source, &target);
        Ok(())
    }

    pub fn set_times(
        &mut self,
        handle: &Handle,
        accessed: Option<Time>,
        modified: Option<Time>,
    ) -> Result<()> {
        let at = match handle {
            Handle::Folder(folder) => self.resolver.location(&folder.place()?, folder.aliases())?,
            Handle::File(open) => self.resolver.location(&open.place()?, open.aliases())?,
            Handle::Draft(draft) => {
                draft.lock().set_time(modified);
                return Ok(());
            }
        };
        self.step(&at, Expected::Anything, Action::SetTimes { accessed, modified }, Content::default())
    }

    /// Everything is on disk before the call is reported as done, so only a draft has anything to do here.
    pub fn sync(&mut self, handle: &Handle) -> Result<()> {
        if let Handle::Draft(draft) = handle { self.commit_draft(draft, None) } else { Ok(()) }
    }

    /// Nothing says where a series of WASI calls ends, so a kill takes all of them back.
    fn step(&mut self, at: &Location, old: Expected, action: Action, content: Content) -> Result<()> {
        let step = Step::new(at.clone(), old, action);
        self.pass(&[(&step, content)], false, false).map(drop).map_err(|(_, fault)| fault)
    }
}
