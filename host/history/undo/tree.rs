//! The roots as they would be with some steps taken back. It changes nothing, and reads only what is
//! asked about.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::body::Body;
use crate::commit::{Place, names};
use crate::history::node::Node;
use crate::history::store::Store;
use crate::sys::{self, Kind, Time};
use crate::wall::for_undo::{Resolver, Result};

#[derive(Clone, Default)]
pub struct Tree {
    /// `None` is a name that nothing has. What is not here has not been looked at.
    items: BTreeMap<Place, Option<Item>>,
    /// How each thing that was looked at was first spelt, for disks that ignore letter case.
    spellings: HashMap<Place, Place>,
}

#[derive(Clone)]
pub struct Item {
    /// Its `content` is not to be relied on: `body` has that.
    pub node: Node,
    pub body: Body,
    /// Where it really is, and when it last changed, unless it is from the history.
    pub live: Option<(Place, Time)>,
    /// Where it was first seen. This stays with a file through its moves and edits.
    pub lineage: Place,
}

/// A part of a tree on its way elsewhere, by the paths from its top.
pub struct Branch(Vec<(String, Option<Item>)>);

pub struct Children {
    pub places: Vec<Place>,
    /// Whether there are more, which are denied or have names that are not UTF-8.
    pub has_hidden: bool,
}

impl Tree {
    /// No link is followed: a link is not a folder, and so has nothing in it.
    pub fn get(&mut self, resolver: &mut Resolver, place: &Place) -> Result<Option<Item>> {
        let mut unknown = vec![place.clone()];
        while let Some(last) =
            unknown.last().filter(|last| !self.items.contains_key(last) && !last.path.is_empty())
        {
            unknown.push(last.parent());
        }
        // Usually nothing is in the way, and one lookup does for all the folders between.
        if let [_, _, .., known] = unknown.as_slice()
            && let Some(origin) = self.origin(known, place)
            && let Ok(item) = self.load(resolver, origin, place)
        {
            self.items.insert(place.clone(), item);
            unknown.truncate(1);
        }
        for place in unknown.into_iter().rev() {
            if !self.items.contains_key(&place) {
                let origin = self.origin(&place.parent(), &place);
                let item = origin.map(|origin| self.load(resolver, origin, &place)).transpose()?.flatten();
                self.items.insert(place, item);
            }
        }
        Ok(self.items[place].clone())
    }

    /// Where `place` really is, going by a `folder` above it that is a root or has been looked at.
    fn origin(&self, folder: &Place, place: &Place) -> Option<Place> {
        if folder.path.is_empty() {
            return Some(place.clone());
        }
        let item = self.items.get(folder)?.as_ref().filter(|item| item.node.is_folder())?;
        Some(item.live.as_ref()?.0.join(place.below(folder)?))
    }

    fn load(&mut self, resolver: &mut Resolver, origin: Place, place: &Place) -> Result<Option<Item>> {
        let entry = resolver.entry_at(&origin)?;
        let Some(stat) = entry.stat() else { return Ok(None) };
        let first_spelling = self.spellings.entry(origin.folded()).or_insert_with(|| place.clone());
        let has_gone = self.items.get(first_spelling).is_some_and(Option::is_none);
        if has_gone && !entry.is_listed()? {
            return Ok(None);
        }
        let Some((node, _)) = Node::if_at(entry.folder(), entry.name(), stat)? else { return Ok(None) };
        let body = Body::live(origin.clone(), node.size);
        Ok(Some(Item { node, body, live: Some((origin.clone(), stat.changed)), lineage: origin }))
    }

    pub fn children(&mut self, resolver: &mut Resolver, folder: &Place) -> Result<Children> {
        let mut has_hidden = false;
        if let Some(Item { node: Node { kind: Kind::Folder, .. }, live: Some((origin, _)), .. }) =
            self.get(resolver, folder)?
        {
            let entry = resolver.entry_at(&origin)?;
            for name in sys::names(&sys::open_folder(entry.folder(), entry.name())?)? {
                match name?.0.to_str() {
                    // These go with the folder.
                    Ok(name) if names::is_ours(name) => {}
                    Ok(name) if !names::is_reserved(name) => {
                        has_hidden |= self.get(resolver, &folder.join(name)).is_err()
                    }
                    _ => has_hidden = true,
                }
            }
        }
        let known = self
            .items
            .range(folder.inside())
            .filter(|(place, item)| item.is_some() && place.parent() == *folder);
        Ok(Children { places: known.map(|(place, _)| place.clone()).collect(), has_hidden })
    }

    /// A folder that takes the place of a folder keeps what that holds.
    pub fn set(&mut self, place: &Place, mut item: Option<Item>) {
        let is_folder = |item: &&mut Item| item.node.kind == Kind::Folder;
        let old = self.items.get_mut(place).and_then(Option::as_mut).filter(is_folder);
        match (old, item.as_mut().filter(is_folder)) {
            (Some(old), Some(new)) => new.live = old.live.take(),
            _ => self.items.extract_if(place.inside(), |_, _| true).for_each(drop),
        }
        self.items.insert(place.clone(), item);
    }

    /// Takes out what is at `place`, which must have been looked at, with all that it holds.
    pub fn take(&mut self, place: &Place) -> Branch {
        let inner: Vec<_> = self.items.extract_if(place.inside(), |_, _| true).collect();
        let relative = |(inner, item): (Place, _)| (inner.below(place).unwrap_or(".").to_owned(), item);
        let top = (".".to_owned(), self.items.insert(place.clone(), None).flatten());
        Branch(inner.into_iter().map(relative).chain([top]).collect())
    }

    pub fn place(&mut self, branch: Branch, at: &Place) {
        self.set(at, None);
        self.items.extend(branch.0.into_iter().map(|(relative, item)| (at.join(&relative), item)));
    }
}

impl Item {
    /// `node` in place of what is `current` there. Its tail is in `store`.
    pub fn from_history(node: Node, current: Option<&Self>, place: &Place, store: &Rc<Store>) -> Self {
        let body = current.map_or(&Body::default(), |item| &item.body).of(&node, store);
        Self { node, body, live: None, lineage: current.map_or(place, |item| &item.lineage).clone() }
    }
}
