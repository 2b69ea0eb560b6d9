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
use crate::history::node::Node;
use crate::history::stores::Stores;
use crate::stop::Stop;
use crate::sys::Kind;
use crate::wall::Bounds;
use crate::wall::for_undo::Resolver;

pub struct Comparison {
    resolver: Resolver,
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
    Put(Place, Box<Option<Item>>),
    Move { from: Place, to: Place },
}

impl Comparison {
    pub fn new(
        stores: &Arc<Stores>,
        bounds: &Arc<Bounds>,
        selection: &Selection,
    ) -> Result<Self, HistoryError> {
        let mut selected = Selected::new(stores, bounds, selection)?;
        let resolver = Resolver::new(bounds.clone(), Stop::never(), None).without_guards();
        let mut comparison = Self {
            resolver,
            differences: Vec::new(),
            warnings: Vec::new(),
            selected_places: HashSet::new(),
            edited_between: BTreeSet::new(),
        };
        let mut before = Tree::default();
        let mut replays = Vec::new();
        while let Some(entry) = selected.next()? {
            let is_included = selected.acts_on(&entry)?;
            for step in entry.steps()?.iter().rev() {
                let replay = comparison.wind_back(&mut before, &entry, step).filter(|_| is_included);
                if let Some(Replay::Put(place, _)) = &replay {
                    comparison.selected_places.insert(place.clone());
                }
                replays.extend(replay);
            }
            if is_included && selected.is_usual() {
                break;
            }
        }
        for path in
            std::mem::take(&mut comparison.edited_between).iter().filter(|path| selected.matches_path(path))
        {
            comparison
                .warnings
                .push(format!("someone else changed {path:?} between these calls, and that is included"));
        }
        comparison.warnings.extend(selected.warnings());
        comparison.compare(before, replays);
        let is_wanted = |version: &Option<Version>| {
            version.as_ref().is_some_and(|version| selected.matches_path(&version.path))
        };
        comparison.differences.retain(|difference| is_wanted(&difference.old) || is_wanted(&difference.new));
        Ok(comparison)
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
    fn wind_back(&mut self, tree: &mut Tree, entry: &Recorded, step: &Step) -> Option<Replay> {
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
                tree.set(&place, put.before.as_ref().map(|before| from_history(before, &left)));
                Some(Replay::Put(place, left.into()))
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

    /// `replays` are newest first.
    fn compare(&mut self, mut before: Tree, replays: Vec<Replay>) {
        let mut after = before.clone();
        let mut places = BTreeSet::new();
        let mut moved = BTreeSet::new();
        for replay in replays.into_iter().rev() {
            match replay {
                Replay::Put(place, item) => {
                    after.set(&place, *item);
                    places.insert(place);
                }
                Replay::Move { from, to } => {
                    let branch = after.take(&from);
                    after.place(branch, &to);
                    moved.extend([from, to]);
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
