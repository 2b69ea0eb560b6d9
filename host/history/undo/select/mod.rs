//! Which entries and steps a selection means.

mod cast;

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use self::cast::{Cast, Role};
use super::paths::Paths;
use crate::history::api::{HistoryEntry, HistoryError, Moment, Selection, Status};
use crate::history::entries::{Entries, Recorded, unavailable};
use crate::history::model::{Step, StepKind};
use crate::history::store::Store;
use crate::history::stores::Stores;
use crate::wall::Bounds;

type Result<T> = std::result::Result<T, HistoryError>;

/// It stands for the session that made the latest call.
const LAST: &str = "last";

/// The entries as far back as a selection goes.
pub struct Selected {
    pub entries: Entries,
    selection: Selection,
    /// For each root, the sequence numbers that can be selected.
    ranges: Vec<RangeInclusive<i64>>,
    paths: Paths,
    /// The time of the oldest entry that has been read.
    reached: Option<SystemTime>,
}

impl Selected {
    pub fn new(stores: &Arc<Stores>, bounds: &Arc<Bounds>, selection: &Selection) -> Result<Self> {
        let paths = Paths::new(selection, bounds)?;
        let mut selection = selection.clone();
        if selection.session.as_deref() == Some(LAST) {
            selection.session =
                Some(last_session(Entries::open(stores, bounds)?, selection.tenant.as_deref())?);
        }
        let mut entries = Entries::open(stores, bounds)?;
        let mut ranges = vec![i64::MIN..=i64::MAX; bounds.roots.len()];
        for (root, store) in entries.stores() {
            ranges[root] = range(&entries, &store, &selection)?;
        }
        for id in &selection.ids {
            sequence_of(&entries, id)?;
        }
        entries.end_at(|root| *ranges[root].start());
        Ok(Self { entries, selection, ranges, paths, reached: None })
    }

    /// The next entry back in time, down to the oldest that is selected.
    pub fn next(&mut self) -> Result<Option<Recorded>> {
        let entry = self.entries.next()?;
        self.reached = entry.as_ref().map(|entry| entry.header.system_time()).or(self.reached);
        Ok(entry)
    }

    /// Whether the selection includes an entry that [`Self::next`] gave. In a log, the default selection has all.
    pub fn includes(&self, entry: &Recorded) -> bool {
        let (Selection { ids, session, tenant, .. }, header) = (&self.selection, &entry.header);
        self.ranges[entry.root].contains(&header.sequence)
            && (ids.is_empty() || ids.contains(&header.id))
            && (session.is_none() || header.caller.session == *session)
            && header.caller.may_be_of(tenant.as_deref())
    }

    /// Whether the session, the times and the paths of the selection include a held change.
    pub fn includes_held(&self, held: &HistoryEntry) -> bool {
        let time = |moment: &Option<Moment>| match moment.as_ref()? {
            Moment::Time(time) => Some(*time),
            Moment::Entry(id) => Some(self.entries.find(id).ok()??.system_time()),
        };
        let Selection { session, since, until, .. } = &self.selection;
        let mut paths = held.changes.iter().flat_map(|change| [&change.path].into_iter().chain(&change.to));
        (session.is_none() || held.session == *session)
            && time(since).is_none_or(|since| since <= held.time)
            && time(until).is_none_or(|until| held.time <= until)
            && paths.any(|path| self.matches_path(path.trim_end_matches('/')))
    }

    /// How many of the latest calls a diff or an undo takes, unless it takes all that are included.
    pub fn count(&self) -> Option<usize> {
        let Selection { ids, since, until, session, count, .. } = &self.selection;
        count.or((ids.is_empty() && since.is_none() && until.is_none() && session.is_none()).then_some(1))
    }

    /// Whether others' calls can lie between the selected ones.
    pub fn has_gaps(&self) -> bool {
        self.selection.session.is_some() || self.selection.ids.len() > 1
    }

    /// Whether a diff shows this step of an entry that it acts on. Of a session, it shows what stands.
    pub fn shows(&self, entry: &Recorded, step: &Step) -> bool {
        self.selection.session.is_none()
            || !(entry.header.caller.is_undo || self.entries.is_undone(entry, step))
    }

    pub fn matches_path(&self, shown: &str) -> bool {
        self.paths.matches(shown)
    }

    /// Whether the step is about a selected path. Steps must come newest first, so that a file is followed back through
    /// its moves.
    pub fn matches(&mut self, entry: &Recorded, step: &Step) -> bool {
        if let (StepKind::Move { from, to, .. }, false) = (&step.kind, self.paths.is_empty()) {
            self.paths.follow(&entry.shown(to), &entry.shown(from));
        }
        self.is_about_paths(entry, step)
    }

    fn is_about_paths(&self, entry: &Recorded, step: &Step) -> bool {
        self.paths.is_empty()
            || step.locations().iter().any(|location| self.matches_path(&entry.shown(location)))
    }

    /// Whether a diff or an undo takes this entry.
    pub(super) fn acts_on(&mut self, entry: &Recorded, steps: &[Step]) -> bool {
        let is_included = self.includes(entry);
        let mut is_open = entry.status() == Status::Elsewhere;
        for step in steps.iter().rev() {
            is_open |= self.matches(entry, step) && !self.entries.is_undone(entry, step);
        }
        is_included && (self.count().is_none() || (is_open && !entry.header.caller.is_undo))
    }

    pub fn warnings(&self) -> Vec<String> {
        let show = humantime::format_rfc3339_seconds;
        let mut warnings = Vec::new();
        if let Some(time) = self.last_missed() {
            warnings.push(format!("not every change could be recorded, most recently at {}", show(time)));
        }
        if let (Some(Moment::Time(since)), Some(pruned)) = (&self.selection.since, self.entries.pruned_until)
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
}

fn range(entries: &Entries, store: &Store, selection: &Selection) -> Result<RangeInclusive<i64>> {
    let first_since = |time| store.first_since(time).map_err(unavailable(store));
    let since = match &selection.since {
        Some(Moment::Entry(id)) => sequence_of(entries, id)?,
        Some(Moment::Time(time)) => first_since(*time)?.unwrap_or(i64::MAX),
        None => i64::MIN,
    };
    let until = match &selection.until {
        Some(Moment::Entry(id)) => sequence_of(entries, id)?,
        Some(Moment::Time(time)) => {
            first_since(*time + Duration::from_micros(1))?.map_or(i64::MAX, |next| next - 1)
        }
        None => i64::MAX,
    };
    let named = selection.ids.iter().map(|id| sequence_of(entries, id)).collect::<Result<Vec<_>>>()?;
    let of_session = selection.session.as_ref().map(|session| store.first_of_session(session));
    let of_session =
        of_session.transpose().map_err(unavailable(store))?.map(|first| first.unwrap_or(i64::MAX));
    Ok(named.into_iter().min().into_iter().chain(of_session).fold(since, i64::max)..=until)
}

fn sequence_of(entries: &Entries, id: &str) -> Result<i64> {
    let unknown = || HistoryError::NothingSelected(format!("this root's history has no entry {id:?}"));
    Ok(entries.find(id)?.ok_or_else(unknown)?.sequence)
}

fn last_session(mut entries: Entries, tenant: Option<&str>) -> Result<String> {
    while let Some(entry) = entries.next()? {
        if let Some(session) =
            entry.header.caller.session.as_ref().filter(|_| entry.header.caller.may_be_of(tenant))
        {
            return Ok(session.clone());
        }
    }
    Err(HistoryError::NothingSelected("this root's history has no session".into()))
}
