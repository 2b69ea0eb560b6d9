//! From recorded steps to what each call did.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::diff::Diff;
use super::lines::LineDiff;
use crate::history::entries::Recorded;
use crate::history::held::Found;
use crate::history::model::{Put, Step, StepKind, system_time};
use crate::history::node::Node;
use crate::history::stores::Stores;
use crate::history::undo::{Comparison, Selected};
use crate::wall::Bounds;
use crate::{HistoryEntry, HistoryError, Lines, PathChange, Status};

const PATIENCE: Duration = Duration::from_millis(200);

/// The entries of [`Sandbox::log`](crate::Sandbox::log).
pub struct Log {
    selected: Selected,
    /// The held changes that have not been given out, oldest first.
    held: Vec<Found>,
    stores: Arc<Stores>,
    bounds: Arc<Bounds>,
    diff: Option<Diff>,
    counts_lines: bool,
    /// The sequence of the oldest entry that has been read.
    reached: i64,
    has_ended: bool,
}

impl Log {
    pub(super) fn new(
        selected: Selected,
        held: Vec<Found>,
        stores: Arc<Stores>,
        bounds: Arc<Bounds>,
    ) -> Self {
        Self {
            selected,
            held,
            stores,
            bounds,
            diff: None,
            counts_lines: true,
            reached: i64::MAX,
            has_ended: false,
        }
    }

    /// The files of the entry that was given out last. Call it once before the first entry too, since a log that is
    /// not asked for them does not keep track of the files.
    pub fn diff(&mut self) -> &mut Diff {
        self.diff.get_or_insert_with(|| Diff::new(Comparison::of_nothing(&self.bounds)))
    }

    /// Leaves out the changes' [lines](PathChange::lines), whose count takes both versions of each file.
    pub fn skip_line_counts(&mut self) {
        self.counts_lines = false;
    }

    /// Whether the history has a call of this session that is older than the entries read so far.
    pub fn has_earlier_calls(&self, session: &str) -> bool {
        let mut stores = self.selected.entries.stores().into_iter();
        // Damage shows when the log reads on.
        stores.any(|(_, store)| {
            store
                .first_of_session(session)
                .map_or(true, |first| first.is_some_and(|first| first < self.reached))
        })
    }

    /// What is wrong with the history, as far back as it has been read.
    pub fn warnings(&self) -> Vec<String> {
        self.selected.warnings()
    }

    fn try_next(&mut self) -> Result<Option<HistoryEntry>, HistoryError> {
        loop {
            let next_time = self.selected.entries.next_time();
            if let Some(found) = self.held.pop_if(|found| next_time < Some(system_time(found.held.time))) {
                return self.describe_held(&found);
            }
            let Some(entry) = self.selected.next()? else {
                return self.held.pop().map_or(Ok(None), |found| self.describe_held(&found));
            };
            self.reached = entry.header.sequence;
            let all = entry.steps()?;
            let mut steps: Vec<_> =
                all.iter().rev().filter(|step| self.selected.matches(&entry, step)).cloned().collect();
            steps.reverse();
            let is_shown =
                self.selected.includes(&entry) && (!steps.is_empty() || entry.status() == Status::Elsewhere);
            if let Some(diff) = &mut self.diff {
                diff.forget_held();
                diff.comparison.step_back(&self.selected, &entry, &all, is_shown);
            }
            if is_shown {
                return Ok(Some(self.describe(&entry, steps)));
            }
        }
    }

    fn describe_held(&mut self, found: &Found) -> Result<Option<HistoryEntry>, HistoryError> {
        if let Some(diff) = &mut self.diff {
            // The entry is still listed, and a diff of it alone says what is wrong.
            let _ = diff.show_held(found, &self.stores, &self.bounds);
        }
        Ok(Some(found.held.to_entry()))
    }

    fn describe(&self, entry: &Recorded, steps: Vec<Step>) -> HistoryEntry {
        let mut undoes: Vec<_> =
            steps.iter().flat_map(|step| &step.reverts).map(|id| id.entry.clone()).collect();
        let mut seen = std::collections::HashSet::new();
        undoes.retain(|id| seen.insert(id.clone()));
        HistoryEntry {
            id: entry.header.id.clone(),
            time: entry.header.system_time(),
            tool: entry.header.caller.tool.clone(),
            tenant: entry.header.caller.tenant.clone(),
            session: entry.header.caller.session.clone(),
            client: entry.header.caller.client.clone(),
            status: entry.status(),
            is_undone: !steps.is_empty()
                && steps.iter().all(|step| self.selected.entries.is_undone(entry, step)),
            is_restorable: !steps.is_empty() && steps.iter().all(|step| is_restorable(entry, step)),
            is_approved: entry.header.caller.approved_as.is_some(),
            undoes,
            changes: merged(steps).iter().filter_map(|step| change(entry, step, self.counts_lines)).collect(),
        }
    }
}

impl Iterator for Log {
    type Item = Result<HistoryEntry, HistoryError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let next = self.try_next();
        self.has_ended = !matches!(next, Ok(Some(_)));
        next.transpose()
    }
}

impl std::fmt::Debug for Log {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Log").finish_non_exhaustive()
    }
}

fn is_restorable(entry: &Recorded, step: &Step) -> bool {
    let StepKind::Put(Put { before: Some(before), .. }) = &step.kind else { return true };
    let is_kept =
        || before.content.as_ref().is_some_and(|content| entry.store.has(&content.tail).unwrap_or(false));
    !before.is_file() || is_kept()
}

/// Where a call wrote a whole file more than once, only its first and last versions count.
fn merged(steps: Vec<Step>) -> Vec<StepKind> {
    let mut merged = Vec::new();
    let mut latest = HashMap::new();
    for step in steps {
        let StepKind::Put(put) = &step.kind else {
            latest.clear();
            merged.push(step.kind);
            continue;
        };
        let is_whole =
            |node: &Option<Node>| node.as_ref().is_none_or(|node| node.start() == 0 && !node.is_folder());
        match latest.get(&put.at).map(|index| &mut merged[*index]) {
            Some(StepKind::Put(first)) if is_whole(&first.before) && is_whole(&put.after) => {
                first.after.clone_from(&put.after);
            }
            _ => {
                latest.insert(put.at.clone(), merged.len());
                merged.push(step.kind);
            }
        }
    }
    merged
}

fn change(entry: &Recorded, step: &StepKind, counts_lines: bool) -> Option<PathChange> {
    match step {
        StepKind::Put(Put { at, before, after, .. }) => {
            let (before, after) = (before.as_ref(), after.as_ref());
            let action = Node::action(before, after)?;
            let change = PathChange::new(action, entry.shown(at), after.or(before)?.is_folder());
            Some(PathChange { lines: counts_lines.then(|| lines(entry, before, after)).flatten(), ..change })
        }
        StepKind::Move { from, to, node } => {
            Some(PathChange::moved(entry.shown(from), entry.shown(to), node.is_folder()))
        }
        StepKind::Nothing => None,
    }
}

/// Only the tails can differ, since both versions have the same start.
fn lines(entry: &Recorded, before: Option<&Node>, after: Option<&Node>) -> Option<Lines> {
    let count = |node: Option<&Node>| node.map_or(Some(0), |node| node.content.as_ref()?.tail.lines);
    let all = Lines { added: count(after)?, removed: count(before)? };
    if all.added == 0 || all.removed == 0 {
        return Some(all);
    }
    let read = |node: Option<&Node>| entry.store.read_content(&node?.content.as_ref()?.tail).ok()?;
    let new = read(after)?;
    Some(LineDiff::new(&read(before)?, &new, PATIENCE).count())
}
