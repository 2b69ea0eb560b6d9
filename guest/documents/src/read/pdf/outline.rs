//! The file's own outline, with the page that each entry leads to.

use std::collections::{BTreeMap, BTreeSet};

use hayro_syntax::object::{self, Array, Dict, Object, ObjectIdentifier};

use super::file::File;
use super::strings;
use crate::read::limits::{self, Limit};
use crate::read::overview::{self, Entry};

const MAX_ENTRIES: usize = 5000;
const MAX_DEPTH: usize = 16;

pub fn entries(file: &File) -> Vec<Entry> {
    let catalog = file.catalog();
    let first = catalog.get::<Dict<'_>>("Outlines").and_then(|outline| outline.get::<Dict<'_>>("First"));
    let Some(first) = first else { return Vec::new() };
    let mut places = Places {
        pages: file.page_objects().zip(1..).filter_map(|(object, number)| Some((object?, number))).collect(),
        by_name: catalog.get("Dests").unwrap_or_default(),
        by_string: BTreeMap::new(),
        work: limits::PDF_HELD,
    };
    if let Some(tree) = catalog.get::<Dict<'_>>("Names").and_then(|names| names.get("Dests")) {
        places.add_names(&tree, 0);
    }

    let (mut entries, mut seen) = (Vec::new(), BTreeSet::new());
    let mut pending = vec![(1, first)];
    while let Some((level, item)) = pending.pop().filter(|_| entries.len() < MAX_ENTRIES) {
        let title = strings::entry(&item, "Title").unwrap_or_default();
        if places.work.spend(item.data().len() + title.len()).is_err() {
            break;
        }
        if !seen.insert(item.data().as_ptr()) {
            continue;
        }
        let place = places.page_of_item(&item).map(|number| format!("page {number}"));
        entries.push(Entry { level, title, place });
        pending.extend(item.get("Next").map(|next| (level, next)));
        pending.extend(item.get("First").filter(|_| level < MAX_DEPTH).map(|child| (level + 1, child)));
    }
    entries.retain(|entry| !overview::title_of(&entry.title).is_empty());
    entries
}

/// The pages that destinations lead to.
struct Places<'a> {
    pages: BTreeMap<ObjectIdentifier, usize>,
    by_name: Dict<'a>,
    by_string: BTreeMap<Vec<u8>, usize>,
    /// An outline is not worth a refusal. It is cut, or lacks page numbers, when this is used up.
    work: Limit,
}

impl Places<'_> {
    fn add_names(&mut self, node: &Dict<'_>, depth: usize) -> Option<()> {
        self.work.spend(node.data().len()).ok()?;
        if let Some(pairs) = node.get::<Array<'_>>("Names") {
            let mut items = pairs.flex_iter();
            while let Some((name, target)) =
                items.next::<object::String<'_>>().zip(items.next::<Object<'_>>())
            {
                self.work.spend(name.as_bytes().len() + size_of::<Vec<u8>>()).ok()?;
                if let Some(page) = self.page_of(target) {
                    self.by_string.insert(name.as_bytes().into(), page);
                }
            }
        }
        if let Some(kids) = node.get::<Array<'_>>("Kids").filter(|_| depth < MAX_DEPTH) {
            self.work.spend(kids.data().len()).ok()?;
            kids.iter().try_for_each(|kid| self.add_names(&kid, depth + 1))?;
        }
        Some(())
    }

    fn page_of_item(&mut self, item: &Dict<'_>) -> Option<usize> {
        // An action with a file leads into another document.
        let action = || item.get::<Dict<'_>>("A").filter(|action| !action.contains_key("F"));
        match item.get("Dest").or_else(|| action()?.get("D"))? {
            Object::String(name) => self.by_string.get(name.as_bytes()).copied(),
            Object::Name(name) => self.page_of(self.by_name.get(&name)?),
            target => self.page_of(target),
        }
    }

    fn page_of(&mut self, target: Object<'_>) -> Option<usize> {
        let view: Array<'_> = match target {
            Object::Dict(dict) => {
                self.work.spend(dict.data().len()).ok()?;
                dict.get("D")?
            }
            other => other.into_array()?,
        };
        self.work.spend(view.data().len()).ok()?;
        self.pages.get(&view.raw_iter().next()?.as_obj_ref()?.into()).copied()
    }
}
