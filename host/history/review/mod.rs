//! The operator's view of a history: the log, the diff, and asking for an undo.

mod binary;
mod diff;
mod documents;
mod lines;
mod log;
mod patch;

use std::sync::Arc;
use std::time::Instant;

pub use self::diff::Diff;
pub use self::log::Log;
use super::held::{self, Found};
use super::stores::Stores;
use super::undo::{Comparison, Selected, Undo};
use crate::commit::Caller;
use crate::sandbox::Request;
use crate::wall::Activity;
use crate::{HistoryEntry, HistoryError, Sandbox, Selection, UndoOptions, Undone};

const UNDO: &str = "undo";

impl Selection {
    /// Like [`Self::path`] for a name that an agent chose: no path of this selection is then taken as a pattern.
    pub fn exact_path(self, path: &str) -> Self {
        // A path of only spaces would count as empty.
        Self { has_only_plain_paths: true, ..self.path(format!("{path}/")) }
    }
}

/// These need a grant with a [`History`](crate::History). They work while other sandboxes and processes
/// use the same roots.
impl Sandbox {
    /// The calls that changed something or are [held](crate::Status::Held), newest first. They are read as they are asked for.
    pub fn log(&self, selection: &Selection) -> Result<Log, HistoryError> {
        let (mut selection, mut held) = (self.own(selection), self.waiting()?);
        let has_ids = !selection.ids.is_empty();
        held.retain(|found| !has_ids || selection.ids.contains(&found.held.id));
        selection.ids.retain(|id| held.iter().all(|found| found.held.id != *id));
        let mut selected = Selected::new(self.stores()?, &self.shared.bounds, &selection)?;
        if has_ids && selection.ids.is_empty() {
            selected.entries.end_at(|_| i64::MAX);
        }
        held.retain(|found| selected.includes_held(&found.held.to_entry()));
        Ok(Log::new(selected, held, self.stores()?.clone(), self.shared.bounds.clone()))
    }

    /// The [held](crate::Status::Held) changes, oldest first, however far back in the log they are.
    pub fn held_changes(&self) -> Result<Vec<HistoryEntry>, HistoryError> {
        Ok(self.waiting()?.iter().map(|found| found.held.to_entry()).collect())
    }

    /// The net change of the selected entries, one file at a time, in the order of their paths. For the id of a held
    /// change, it is what an approval would do.
    pub fn diff(&self, selection: &Selection) -> Result<Diff, HistoryError> {
        let (stores, bounds) = (self.stores()?, &self.shared.bounds);
        let Some(found) = self.waiting_among(selection)? else {
            return Comparison::new(stores, bounds, &self.own(selection)).map(Diff::new);
        };
        if selection.ids.len() > 1 || !selection.paths.is_empty() {
            return Err(HistoryError::Usage(format!(
                "{} is held, and is shown only whole and by itself",
                found.held.id
            )));
        }
        let mut diff = Diff::new(Comparison::of_nothing(bounds));
        diff.show_held(&found, stores, bounds).map(|()| diff)
    }

    /// Takes the selected entries back, all or none. The undo gets an entry too, and undoing that is a redo.
    ///
    /// ```
    /// use rootbound::{Grant, History, Runtime, Selection, UndoOptions};
    ///
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let (root, state) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// let grant = Grant::new().root(root.path()).history(History::new(state.path()));
    /// let sandbox = Runtime::new()?.sandbox(grant)?;
    /// sandbox.write("thesis.md", "Three years of work")?;
    /// sandbox.write("thesis.md", "A summary")?;
    ///
    /// sandbox.undo(&Selection::new(), UndoOptions::new())?;
    /// assert_eq!(sandbox.read_to_string("thesis.md")?.value, "Three years of work");
    /// # Ok(())
    /// # }
    /// ```
    pub fn undo(&self, selection: &Selection, options: UndoOptions) -> Result<Undone, HistoryError> {
        let started = Instant::now();
        let mut activity = Activity::default();
        let undone = self.undo_as(
            Caller { session: None, client: None, ..self.caller(UNDO) },
            selection,
            options,
            &mut activity,
        );
        let request = Request { name: UNDO, writes: true, shows: false, is_typed: true, paths: &Vec::new };
        self.audit(&request, &activity, undone.as_ref().err().map(HistoryError::code), started);
        undone
    }

    /// A `caller` with a session is an agent.
    pub(super) fn undo_as(
        &self,
        caller: Caller,
        selection: &Selection,
        options: UndoOptions,
        activity: &mut Activity,
    ) -> Result<Undone, HistoryError> {
        let stores = self.stores()?;
        if self.shared.is_read_only {
            return Err(HistoryError::Usage("this grant is read-only, and an undo changes files".into()));
        }
        if let Some(Found { held, .. }) = self.waiting_among(selection)? {
            let why = format!("{0} is held, and has changed nothing. To drop it, reject {0}", held.id);
            return Err(HistoryError::NothingSelected(why));
        }
        let agent = self.session.clone().filter(|_| caller.session.is_some());
        let caller = Caller { is_undo: true, ..caller };
        let undo = Undo { bounds: &self.shared.bounds, stores, caller, cancel: self.cancel.clone(), agent };
        undo.run(&self.own(selection), options, activity)
    }

    /// Oldest first, whatever became of them.
    pub(super) fn held(&self) -> Result<Vec<Found>, HistoryError> {
        held::list(self.stores()?, &self.shared.bounds, self.shared.grant.tenant.as_deref())
    }

    fn waiting(&self) -> Result<Vec<Found>, HistoryError> {
        Ok(self.held()?.into_iter().filter(|found| found.held.is_waiting()).collect())
    }

    fn waiting_among(&self, selection: &Selection) -> Result<Option<Found>, HistoryError> {
        let waiting = if selection.ids.is_empty() { Vec::new() } else { self.waiting()? };
        Ok(waiting.into_iter().find(|found| selection.ids.contains(&found.held.id)))
    }

    pub(super) fn stores(&self) -> Result<&Arc<Stores>, HistoryError> {
        self.shared.history.as_ref().ok_or_else(|| HistoryError::Usage("this grant has no history".into()))
    }

    fn own(&self, selection: &Selection) -> Selection {
        Selection { tenant: self.shared.grant.tenant.clone(), ..selection.clone() }
    }
}
