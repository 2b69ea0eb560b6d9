//! A call's part in the history: it decides what happens when recording fails, and how the entry ends.

use std::fs::File;
use std::sync::Arc;

use super::draft::Draft;
use super::intent::Intent;
use super::model::{Caller, State, StepId};
use super::store::{Durability, Marker, Trouble};
use super::stores::Stores;
use crate::wall::change::Change;
use crate::wall::fault::{Limit, Result};
use crate::wall::resolve::View;

/// By default it records nothing.
#[derive(Default)]
pub struct Recorder {
    /// It is gone once a change has been let through unrecorded.
    stores: Option<Arc<Stores>>,
    caller: Caller,
    draft: Option<Draft>,
    /// The steps that an undo's next changes take back, and whether a step says so yet.
    reverts: Vec<StepId>,
    are_reverts_recorded: bool,
    /// Whether the change that is under way was recorded.
    is_recording: bool,
    /// Whether the call has deleted something that only a history can make safe to delete.
    is_relied_on: bool,
    failure: Option<std::io::Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
    CutShort,
}

impl Recorder {
    pub fn new(stores: Option<Arc<Stores>>, caller: Caller) -> Self {
        Self { stores, caller, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.stores.is_some()
    }

    /// Makes the history a required one for the rest of the call.
    pub fn require(&mut self) {
        self.is_relied_on = true;
    }

    /// Puts on disk what is needed to take `change` back. Only a required history refuses it.
    pub fn before(&mut self, view: &View, change: Change<'_>) -> Result<()> {
        self.is_recording = self.try_to_record(view, change, Durability::OnDisk)?;
        Ok(())
    }

    /// Like [`Self::before`], for one of several changes. None may be made before [`Self::sync`].
    pub fn ahead(&mut self, view: &View, change: Change<'_>) -> Result<()> {
        self.try_to_record(view, change, Durability::Grouped).map(drop)
    }

    pub fn sync(&mut self, view: &View) -> Result<()> {
        self.with_draft(view, |draft| draft.sync())
    }

    /// Returns a mark for [`Self::strike_out_from`].
    pub fn mark(&mut self, view: &View) -> Result<u32> {
        self.with_draft(view, |draft| draft.mark(view))
    }

    /// Says that the changes since `mark` were never made, or have been taken back.
    pub fn strike_out_from(&mut self, view: &View, mark: u32) -> Result<()> {
        self.with_draft(view, |draft| draft.strike_out_from(mark))
    }

    /// Returns whether the change has been recorded.
    fn try_to_record(&mut self, view: &View, change: Change<'_>, durability: Durability) -> Result<bool> {
        let Some(stores) = self.stores.clone() else { return Ok(false) };
        let Some(intent) = Intent::of(view, change)? else { return Ok(false) };
        let root = self.draft.as_ref().map_or(intent.root(), Draft::home);
        match view.stop.pause_during(|| self.record(&stores, view, &intent, durability)) {
            Ok(()) => Ok(true),
            Err(trouble) => self.refuse_or_give_up(root, &trouble).map(|()| false),
        }
    }

    fn with_draft<T: Default>(
        &mut self,
        view: &View,
        work: impl FnOnce(&mut Draft) -> std::result::Result<T, Trouble>,
    ) -> Result<T> {
        let Some(draft) = &mut self.draft else { return Ok(T::default()) };
        let home = draft.home();
        let done = view.stop.pause_during(|| work(draft));
        done.or_else(|trouble| self.refuse_or_give_up(home, &trouble).map(|()| T::default()))
    }

    fn refuse_or_give_up(&mut self, root: usize, trouble: &Trouble) -> Result<()> {
        if let Some(stores) = self.stores.as_ref().filter(|_| self.is_required()) {
            return Err(refusal(stores, root, trouble, &self.caller).into());
        }
        self.give_up(root, trouble);
        Ok(())
    }

    /// An undo that went unrecorded could not be undone, and could be done twice.
    fn is_required(&self) -> bool {
        let is_set = self.stores.as_ref().is_some_and(|stores| stores.settings.is_required);
        is_set || self.caller.is_undo || self.is_relied_on
    }

    fn record(
        &mut self,
        stores: &Arc<Stores>,
        view: &View,
        change: &Intent<'_>,
        durability: Durability,
    ) -> std::result::Result<(), Trouble> {
        let is_required = self.is_required();
        let draft = match &mut self.draft {
            Some(draft) => draft,
            none => none.insert(Draft::begin(stores, change.root(), &self.caller)?),
        };
        draft.before(view, change, &self.reverts, is_required, durability)?;
        self.are_reverts_recorded = true;
        Ok(())
    }

    /// `made` is the change's outcome, with the file or folder that it made, if it did.
    pub fn after(&mut self, made: &Result<Option<Arc<File>>>) {
        let is_required = self.is_required();
        let was_recorded = std::mem::take(&mut self.is_recording);
        let Some(draft) = self.draft.as_mut().filter(|_| was_recorded) else { return };
        let home = draft.home();
        match draft.after(made) {
            // The steps on disk are enough to take the call back, and its next change will be refused.
            Err(_) if is_required => {}
            Err(trouble) => self.give_up(home, &trouble),
            Ok(()) => {}
        }
    }

    /// Says that the changes from here on take back `steps`.
    pub fn begin_reverting(&mut self, view: &View, steps: Vec<StepId>) -> Result<()> {
        // What an undo writes in place is one step for each that it takes back.
        if let (Some(draft), Some(stores)) = (&mut self.draft, &self.stores) {
            draft.close_all(view).map_err(|trouble| refusal(stores, draft.home(), &trouble, &self.caller))?;
        }
        self.reverts = steps;
        self.are_reverts_recorded = false;
        Ok(())
    }

    /// The steps count as taken back even if that needed no change.
    pub fn end_reverting(&mut self, view: &View, root: usize) -> Result<()> {
        let Some(stores) = self.stores.clone().filter(|_| !self.are_reverts_recorded) else { return Ok(()) };
        let recorded = self.record(&stores, view, &Intent::Nothing { root }, Durability::OnDisk);
        Ok(recorded.map_err(|trouble| refusal(&stores, root, &trouble, &self.caller))?)
    }

    /// Whether the call has an entry, with every change so far.
    pub fn has_entry(&self) -> bool {
        self.draft.is_some()
    }

    /// Leaves the entry as a kill would, to be taken back. Returns its id.
    pub fn leave_unfinished(&mut self, view: &View) -> Option<String> {
        let mut draft = self.draft.take()?;
        // A step that stays pending can be taken back too.
        let _ = draft.close_all(view);
        let id = draft.id().to_owned();
        draft.close(None);
        Some(id)
    }

    /// Returns the entry's id, if the call has one. An error means that the call could yet be taken back.
    pub fn finish(&mut self, view: &View, ending: Ending) -> std::io::Result<Option<String>> {
        let Some(draft) = &mut self.draft else { return self.failure.take().map_or(Ok(None), Err) };
        let (id, home) = (draft.id().to_owned(), draft.home());
        let state = match ending {
            Ending::Done => State::Done,
            Ending::Failed | Ending::CutShort => State::Failed,
        };
        match draft.finish(view, state) {
            Ok(has_entry) => {
                if let Some(draft) = self.draft.take() {
                    draft.close(Some(Marker::Running));
                }
                Ok(has_entry.then_some(id))
            }
            Err(trouble) => {
                self.give_up(home, &trouble);
                self.failure.take().map_or(Ok(Some(id)), Err)
            }
        }
    }

    /// The rest of the call goes unrecorded, so it must never be taken back in part.
    fn give_up(&mut self, root: usize, trouble: &Trouble) {
        if let Some(stores) = self.stores.take() {
            stores.note_missed(root, trouble);
        }
        if let Some(draft) = self.draft.take() {
            self.failure = draft.abandon().err();
        }
    }
}

/// An agent is not told where the history is.
fn refusal(stores: &Stores, root: usize, trouble: &Trouble, caller: &Caller) -> Limit {
    let sentence = trouble.about(stores.path(root));
    if caller.is_undo {
        return Limit::new(sentence);
    }
    tracing::warn!("a change was refused, because {sentence}");
    let cause = match trouble {
        Trouble::Full | Trouble::Unkeepable => trouble.to_string(),
        _ => "cannot be written".into(),
    };
    Limit::new(format!("a change was refused, since it could not be undone: the required history {cause}."))
}
