//! Which entries and steps a selection means.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::SystemTime;

use crate::commit::RECOVERY;
use crate::history::api::{HistoryError, Selection, Span, Status};
use crate::history::entries::{Entries, Recorded};
use crate::history::model::{Location, Put, Step, StepKind};
use crate::history::stores::Stores;
use crate::sys::Kind;
use crate::wall::{Bounds, Patterns, Shape};

type Result<T> = std::result::Result<T, HistoryError>;

/// An entry with some of its steps, oldest first.
pub type Chosen = (Recorded, Vec<Step>);

/// The entries as far back as a selection goes.
pub struct Selected {
    pub entries: Entries,
    span: Span,
    /// The sequence number of the entry that the span names.
    named: i64,
    paths: Patterns,
    tenant: Option<String>,
    /// The time of the oldest entry that has been read.
    reached: Option<SystemTime>,
}

impl Selected {
    pub fn new(stores: &Arc<Stores>, bounds: &Arc<Bounds>, selection: &Selection) -> Result<Self> {
        let paths = Patterns::new("path", &selection.paths, &bounds.roots, &mut Vec::new());
        let paths = paths.map_err(|error| HistoryError::Usage(error.to_string()))?;
        let entries = Entries::open(stores, bounds)?;
        let named = match &selection.span {
            Span::Entry(id) | Span::SinceEntry(id) => {
                let unknown =
                    || HistoryError::NothingSelected(format!("this root's history has no entry {id:?}"));
                entries.find(id)?.ok_or_else(unknown)?.sequence
            }
            Span::Usual | Span::Since(_) => i64::MIN,
        };
        Ok(Self {
            entries,
            span: selection.span.clone(),
            named,
            paths,
            tenant: selection.tenant.clone(),
            reached: None,
        })
    }

    /// The next entry back in time, down to the oldest that is selected.
    pub fn next(&mut self) -> Result<Option<Recorded>> {
        let is_too_old = |entry: &Recorded| match self.span {
            Span::Since(time) => entry.header.system_time() < time,
            _ => entry.header.sequence < self.named,
        };
        let entry = self.entries.next()?.filter(|entry| !is_too_old(entry));
        self.reached = entry.as_ref().map(|entry| entry.header.system_time()).or(self.reached);
        Ok(entry)
    }

    /// Whether the span includes an entry that [`Self::next`] gave. In a log, the usual span has all.
    pub fn includes(&self, entry: &Recorded) -> bool {
        let is_other_entry = matches!(&self.span, Span::Entry(id) if *id != entry.header.id);
        !is_other_entry && entry.header.may_be_of(self.tenant.as_deref())
    }

    pub fn is_usual(&self) -> bool {
        matches!(self.span, Span::Usual)
    }

    pub fn matches_path(&self, shown: &str) -> bool {
        self.paths.is_empty() || self.paths.covers(shown, Shape::Either)
    }

    pub fn matches(&self, entry: &Recorded, step: &Step) -> bool {
        self.paths.is_empty()
            || step.locations().iter().any(|location| self.matches_path(&entry.shown(location)))
    }

    /// Whether a diff or an undo takes this entry. With the usual span, they stop at the first.
    pub(super) fn acts_on(&self, entry: &Recorded) -> Result<bool> {
        if self.is_usual() { self.is_next_to_undo(entry) } else { Ok(self.includes(entry)) }
    }

    fn is_next_to_undo(&self, entry: &Recorded) -> Result<bool> {
        if entry.header.caller.is_undo || !self.includes(entry) {
            return Ok(false);
        }
        let is_open = |step: &Step| self.matches(entry, step) && !self.entries.is_undone(entry, step);
        Ok(entry.status() == Status::Elsewhere || entry.steps()?.iter().any(is_open))
    }

    pub fn warnings(&self) -> Vec<String> {
        let show = humantime::format_rfc3339_seconds;
        let mut warnings = Vec::new();
        if let Some(time) = self.last_missed() {
            warnings.push(format!("not every change could be recorded, most recently at {}", show(time)));
        }
        if let (Span::Since(since), Some(pruned)) = (&self.span, self.entries.pruned_until)
            && *since <= pruned
        {
            warnings.push(format!(
                "the calls up to {} are no longer in the history, and are left out",
                show(pruned)
            ));
        }
        warnings
    }

    /// When a change last went unrecorded, if that was after the oldest entry that has been read.
    fn last_missed(&self) -> Option<SystemTime> {
        self.entries.last_missed().filter(|missed| self.reached.is_none_or(|reached| *missed >= reached))
    }

    /// The entries come newest first, and there is at least one.
    pub(super) fn steps_to_undo(&mut self) -> Result<Vec<Chosen>> {
        let mut chosen = match self.span {
            Span::Usual | Span::Entry(_) => self.single_entry()?.into_iter().collect(),
            Span::SinceEntry(_) | Span::Since(_) => self.all_that_stands()?,
        };
        if let Some((entry, _)) = chosen.iter().find(|(entry, _)| entry.status() == Status::Elsewhere) {
            let (id, home) = (&entry.header.id, entry.header.home.as_deref().unwrap_or_default());
            return Err(HistoryError::Unavailable(format!(
                "{id} also changed {home:?}. Grant that folder too"
            )));
        }
        self.narrow_to_paths(&mut chosen);
        match (chosen.first(), &self.span) {
            (None, Span::Entry(id)) if self.paths.is_empty() => {
                Err(HistoryError::NothingSelected(format!("{id} has been undone already")))
            }
            (None, _) => Err(HistoryError::NothingSelected("there is nothing to undo".into())),
            (Some((entry, _)), Span::Usual) if self.last_missed().is_some() => {
                Err(HistoryError::Unavailable(format!(
                    "the latest change could not be recorded. To undo an earlier call, name it, such as {}",
                    entry.header.id
                )))
            }
            _ => Ok(chosen),
        }
    }

    fn single_entry(&mut self) -> Result<Option<Chosen>> {
        let mut is_newest = self.is_usual() && self.paths.is_empty();
        while let Some(entry) = self.next()? {
            // Whoever asks for an undo after a crash means the call that crashed, and not the one before it.
            let caller = &entry.header.caller;
            if std::mem::take(&mut is_newest) && caller.is_undo && caller.tool == RECOVERY {
                let why = "the latest call was killed, and has been taken back already. To undo an earlier one, name it";
                return Err(HistoryError::NothingSelected(why.into()));
            }
            if self.acts_on(&entry)? {
                let mut steps = entry.steps()?;
                steps.retain(|step| !self.entries.is_undone(&entry, step));
                return Ok(Some((entry, steps)));
            }
        }
        Ok(None)
    }

    /// Where an undo and all that it undid are selected, they cancel out. A part of an undo cannot, since the rest
    /// may need its folders.
    fn all_that_stands(&mut self) -> Result<Vec<Chosen>> {
        let mut entries = std::iter::from_fn(|| self.next().transpose()).collect::<Result<Vec<_>>>()?;
        entries.retain(|entry| self.includes(entry));
        let ids: HashSet<_> = entries.iter().map(|entry| entry.header.id.clone()).collect();
        let mut cancelled = HashSet::new();
        let mut chosen = Vec::new();
        for entry in entries {
            let mut steps = entry.steps()?;
            steps.retain(|step| !cancelled.contains(&entry.step_id(step)));
            let is_within = |step: &Step| {
                !step.reverts.is_empty() && step.reverts.iter().all(|other| ids.contains(&other.entry))
            };
            if steps.iter().all(is_within) {
                cancelled.extend(steps.into_iter().flat_map(|step| step.reverts));
            } else {
                chosen.push((entry, steps));
            }
        }
        Ok(chosen)
    }

    /// A file that comes back needs the folders that went with it, whatever the patterns match.
    fn narrow_to_paths(&self, chosen: &mut Vec<Chosen>) {
        let mut folders = HashSet::new();
        for (entry, steps) in chosen.iter() {
            let matching = steps.iter().filter(|step| !self.paths.is_empty() && self.matches(entry, step));
            for path in matching.flat_map(Step::locations).map(|location| entry.shown(location)) {
                folders.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
            }
        }
        for (entry, steps) in chosen.iter_mut() {
            let is_needed =
                |step: &Step| removed_folder(step).is_some_and(|at| folders.contains(&entry.shown(at)));
            steps.retain(|step| self.matches(entry, step) || is_needed(step));
        }
        chosen.retain(|(_, steps)| !steps.is_empty());
    }
}

fn removed_folder(step: &Step) -> Option<&Location> {
    match &step.kind {
        StepKind::Put(Put { at, before: Some(before), after: None, .. }) if before.kind == Kind::Folder => {
            Some(at)
        }
        _ => None,
    }
}
