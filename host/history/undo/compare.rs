//! The files before and after some entries.
//!
//! The roots are wound back from how they are now, and then forward through the selected steps. So
//! the history need not hold what is still there, such as the start of a file that was appended to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::body::Body;
use super::difference::{difference_from_after, has_same_start};
use super::select::Selected;
use super::tree::{Item, Tree};
use crate::commit::Place;
use crate::history::api::{HistoryError, Selection};
use crate::history::entries::Recorded;
use crate::history::model::{Step, StepKind};
use crate::history::node::{MAX_TEXT, Node};
use crate::history::stores::Stores;
use crate::path_change::{Action, PathChange};
use crate::stop::Stop;
use crate::sys::Kind;
use crate::wall::Bounds;
use crate::wall::for_undo::Resolver;

pub struct Comparison {
    resolver: Resolver,
    /// The roots, as far as they have been wound back.
    tree: Tree,
    /// Those that have not been given out, last first.
    differences: Vec<Difference>,
    pub warnings: Vec<String>,
    /// The paths that the selected steps seen so far have changed.
    selected_places: HashSet<Place>,
    edited_between: BTreeSet<String>,
}

/// One of the two is there. With different paths, the file was moved.
pub struct Difference {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

/// A file or a link.
pub struct Version {
    /// As the agent sees it.
    pub path: String,
    pub node: Node,
    body: Body,
    lineage: Place,
}

/// A selected step, to be made again.
enum Replay {
    Put { place: Place, found: Box<Option<Item>>, left: Box<Option<Item>> },
    Move { from: Place, to: Place },
}

impl Comparison {
    /// It has nothing to give out until it is [stepped back](Self::step_back).
    pub fn of_nothing(bounds: &Arc<Bounds>) -> Self {
        Self {
            resolver: Resolver::new(bounds.clone(), Stop::never(), None).without_guards(),
            tree: Tree::default(),
            differences: Vec::new(),
            warnings: Vec::new(),
            selected_places: HashSet::new(),
            edited_between: BTreeSet::new(),
        }
    }

    pub fn new(
        stores: &Arc<Stores>,
        bounds: &Arc<Bounds>,
        selection: &Selection,
    ) -> Result<Self, HistoryError> {
        let mut selected = Selected::new(stores, bounds, selection)?;
        let (mut comparison, mut replays, mut count) = (Self::of_nothing(bounds), Vec::new(), 0);
        while selected.count() != Some(count)
            && let Some(entry) = selected.next()?
        {
            let steps = entry.steps()?;
            let is_included = selected.acts_on(&entry, &steps);
            count += usize::from(is_included);
            for step in steps.iter().rev() {
                let replay = comparison
                    .wind_back(&entry, step)
                    .filter(|_| is_included && selected.shows(&entry, step));
                if let Some(Replay::Put { place, .. }) = &replay {
                    comparison.selected_places.insert(place.clone());
                }
                replays.extend(replay);
            }
        }
        let edited = comparison
            .edited_between
            .iter()
            .filter(|path| !selected.has_gaps() && selected.matches_path(path));
        let edited = edited
            .map(|path| format!("someone else changed {path:?} between these calls, and that is included"));
        comparison.warnings = edited.chain(selected.warnings()).collect();
        comparison.compare(replays, selected.has_gaps());
        comparison.retain_matching(&selected);
        Ok(comparison)
    }

    /// Goes back past the next older entry, and gives out what that did if it `is_shown`.
    pub fn step_back(&mut self, selected: &Selected, entry: &Recorded, steps: &[Step], is_shown: bool) {
        let replays = steps.iter().rev().filter_map(|step| self.wind_back(entry, step)).collect();
        self.differences.clear();
        if is_shown {
            self.compare(replays, false);
            self.retain_matching(selected);
        }
    }

    fn retain_matching(&mut self, selected: &Selected) {
        self.differences.retain(|difference| difference.paths().any(|path| selected.matches_path(path)));
    }

    /// Keeps the files all of whose paths are wanted, and returns how many others there were.
    pub fn retain(&mut self, is_wanted: impl Fn(&str) -> bool) -> usize {
        let count = self.differences.len();
        // A file's content comes from where it was first seen.
        let view = self.resolver.view();
        let is_wanted =
            |version: &Version| is_wanted(&version.path) && is_wanted(&view.shown(&version.lineage));
        self.differences.retain(|difference| difference.old.iter().chain(&difference.new).all(is_wanted));
        count - self.differences.len()
    }

    /// What became of each file. Only one whose path and size are as before is read.
    pub fn summary(&mut self) -> Vec<PathChange> {
        let mut differences = std::mem::take(&mut self.differences);
        differences.retain(|difference| {
            let both = difference.old.as_ref().zip(difference.new.as_ref());
            let facts = |version: &Version| (version.path.clone(), version.node.size, version.node.mode);
            let both = both.filter(|(old, new)| facts(old) == facts(new) && old.node.size <= MAX_TEXT);
            both.is_none_or(|(old, new)| self.read(old).is_none_or(|old| self.read(new) != Some(old)))
        });
        self.differences = differences;
        let mut changes: Vec<_> = self.differences.iter().rev().filter_map(Difference::change).collect();
        let mut seen = HashSet::new();
        changes.retain(|change| seen.insert(change.path.clone()));
        changes
    }

    /// They come in the order of their paths.
    pub fn next(&mut self) -> Option<Difference> {
        self.differences.pop()
    }

    /// A file's bytes or a link's target. Returns `None` if they cannot be had.
    pub fn read(&mut self, version: &Version) -> Option<Vec<u8>> {
        match &version.node.target {
            Some(target) => Some(target.0.clone()),
            None => version.body.read(&mut self.resolver, version.node.size),
        }
    }

    /// Where someone else has changed a path since, this goes by the history. A path that the grant
    /// cannot reach is left out.
    fn wind_back(&mut self, entry: &Recorded, step: &Step) -> Option<Replay> {
        let tree = &mut self.tree;
        match &step.kind {
            StepKind::Put(put) => {
                let place = entry.place(&put.at)?;
                let mut left = tree.get(&mut self.resolver, &place).ok()?;
                let from_history = |node: &Node, left: &Option<Item>| {
                    Item::from_history(node.clone(), left.as_ref(), &place, &entry.store)
                };
                if difference_from_after(&mut self.resolver, left.as_ref(), put).is_some() {
                    if self.selected_places.contains(&place) {
                        self.edited_between.insert(entry.shown(&put.at));
                    }
                    if let Some(item) =
                        left.as_mut().filter(|item| !has_same_start(&mut self.resolver, Some(item), put))
                    {
                        item.body = Body::default();
                    }
                    left = put.after.as_ref().map(|after| from_history(after, &left));
                }
                let found = put.before.as_ref().map(|before| from_history(before, &left));
                tree.set(&place, found.clone());
                Some(Replay::Put { place, found: found.into(), left: left.into() })
            }
            StepKind::Move { from, to, node } => {
                let (from, to) = (entry.place(from)?, entry.place(to)?);
                let current = tree.get(&mut self.resolver, &to).ok()?;
                if current.as_ref().is_none_or(|item| item.node.kind != node.kind) {
                    tree.set(&to, Some(Item::from_history(node.clone(), None, &to, &entry.store)));
                }
                let moved = tree.take(&to);
                tree.place(moved, &from);
                Some(Replay::Move { from, to })
            }
            StepKind::Nothing => None,
        }
    }

    /// `replays` are newest first. With `has_gaps`, what others have changed between them is left out, so a file can
    /// have several differences.
    fn compare(&mut self, replays: Vec<Replay>, has_gaps: bool) {
        let (mut before, mut after) = (self.tree.clone(), self.tree.clone());
        let (mut earlier, mut moves) = (Vec::new(), Vec::<(Place, Place)>::new());
        let mut places = BTreeSet::new();
        let mut moved = BTreeSet::new();
        for replay in replays.into_iter().rev() {
            match replay {
                Replay::Put { place, found, left } => {
                    let state = |item: &Option<Item>| {
                        item.as_ref().map(|Item { node, .. }| {
                            (node.kind, node.is_file().then_some((node.size, node.modified)))
                        })
                    };
                    if has_gaps
                        && after
                            .get(&mut self.resolver, &place)
                            .is_ok_and(|known| state(&known) != state(&found))
                    {
                        let back = |place: Place, (from, to): &(Place, Place)| {
                            place.below(to).map(|rest| from.join(rest)).unwrap_or(place)
                        };
                        let mut origin = moves.iter().rev().fold(place.clone(), back);
                        if places.contains(&place) {
                            earlier.push(Difference {
                                old: self.version(&mut before, &origin),
                                new: self.version(&mut after, &place),
                            });
                            before.set(&std::mem::replace(&mut origin, place.clone()), None);
                        }
                        before.set(&origin, *found);
                    }
                    after.set(&place, *left);
                    places.insert(place);
                }
                Replay::Move { from, to } => {
                    let branch = after.take(&from);
                    after.place(branch, &to);
                    moved.extend([from.clone(), to.clone()]);
                    moves.push((from, to));
                }
            }
        }
        for tree in [&mut before, &mut after] {
            // In this order a folder comes before what it holds, so none is visited twice.
            let mut unvisited = moved.clone();
            while let Some(place) = unvisited.pop_first() {
                unvisited.extend(
                    tree.children(&mut self.resolver, &place).map(|inner| inner.places).unwrap_or_default(),
                );
                places.insert(place);
            }
        }
        for place in places.iter().rev() {
            let (old, new) = (self.version(&mut before, place), self.version(&mut after, place));
            self.differences.extend((old.is_some() || new.is_some()).then_some(Difference { old, new }));
        }
        self.pair_moves();
        self.differences
            .extend(earlier.into_iter().rev().filter(|difference| difference.paths().next().is_some()));
    }

    fn version(&mut self, tree: &mut Tree, place: &Place) -> Option<Version> {
        let Item { node, body, lineage, .. } = tree.get(&mut self.resolver, place).ok()??;
        let path = self.resolver.view().shown(place);
        matches!(node.kind, Kind::File | Kind::Link).then_some(Version { path, node, body, lineage })
    }

    fn pair_moves(&mut self) {
        let key = |version: &Version| (version.lineage.clone(), version.node.kind == Kind::Link);
        let mut gone = HashMap::new();
        for (index, difference) in self.differences.iter().enumerate() {
            if let Difference { old: Some(old), new: None } = difference {
                gone.insert(key(old), index);
            }
        }
        for index in 0..self.differences.len() {
            let Difference { old: None, new: Some(new) } = &self.differences[index] else { continue };
            if let Some(source) = gone.remove(&key(new)) {
                self.differences[index].old = self.differences[source].old.take();
            }
        }
        self.differences.retain(|difference| difference.old.is_some() || difference.new.is_some());
    }
}

impl Difference {
    fn paths(&self) -> impl Iterator<Item = &str> {
        self.old.iter().chain(&self.new).map(|version| version.path.as_str())
    }

    /// Returns `None` if the file is as it was.
    pub fn change(&self) -> Option<PathChange> {
        Some(match (&self.old, &self.new) {
            (Some(old), Some(new)) if old.path != new.path => {
                PathChange::moved(old.path.clone(), new.path.clone(), false)
            }
            (Some(old), Some(new)) if self.has_same_content() && old.node.mode == new.node.mode => {
                return None;
            }
            (Some(old), Some(_)) => PathChange::new(Action::Modified, old.path.clone(), false),
            (Some(old), None) => PathChange::new(Action::Removed, old.path.clone(), false),
            (None, new) => PathChange::new(Action::Created, new.as_ref()?.path.clone(), false),
        })
    }

    /// Whether the content is the same, as far as that shows without reading it.
    pub fn has_same_content(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return false };
        let is_one_version = old.lineage == new.lineage && old.node.modified == new.node.modified;
        is_one_version
            && old.node.size == new.node.size
            && old.node.target == new.node.target
            && old.body == new.body
    }
}
