//! Finds a page by the counts in the tree of pages, without loading the others.

use std::collections::BTreeMap;
use std::rc::Rc;

use hayro_syntax::object::{Array, Dict, ObjRef};
use hayro_syntax::xref::XRef;

use super::{Page, Resources};
use crate::read::limits::{self, Limit};

const MAX_DEPTH: usize = 64;

pub struct Tree<'a> {
    objects: &'a XRef,
    /// The nodes that have been reached and not opened, by the index of their first page.
    nodes: BTreeMap<usize, Node<'a>>,
    work: Limit,
}

#[derive(Clone)]
struct Node<'a> {
    object: ObjRef,
    count: usize,
    inherited: Rc<Resources<'a>>,
}

impl<'a> Tree<'a> {
    pub fn new(objects: &'a XRef, catalog: &Dict<'a>, count: usize) -> Self {
        let mut nodes = BTreeMap::new();
        if let Some(object) = catalog.get_ref("Pages") {
            nodes.insert(0, Node { object, count, inherited: Rc::default() });
        }
        Self { objects, nodes, work: limits::PDF_WORK }
    }

    /// There is none if the counts are wrong.
    pub fn page(&mut self, index: usize) -> Option<Page<'a>> {
        for _ in 0..MAX_DEPTH {
            let (&first, node) = self.nodes.range(..=index).next_back()?;
            let node = node.clone();
            let dict = self.load(node.object)?;
            let resources = Resources::of(&dict, &mut self.work).ok()?.map_or(node.inherited, Rc::new);
            match dict.get::<Array<'a>>("Kids") {
                Some(kids) => self.open(&kids, first, node.count, &resources)?,
                None => return (first == index).then(|| Page { dict, resources: (*resources).clone() }),
            }
        }
        None
    }

    /// Replaces the node that has `count` pages from `first` on by its `kids`.
    fn open(
        &mut self,
        kids: &Array<'a>,
        first: usize,
        count: usize,
        inherited: &Rc<Resources<'a>>,
    ) -> Option<()> {
        self.work.spend(kids.data().len().saturating_mul(8)).ok()?;
        let kids: Vec<_> = kids.raw_iter().map(|kid| kid.as_obj_ref()).collect::<Option<_>>()?;
        // Many files list all their pages in one node, and those need not be loaded to be counted.
        let is_flat = kids.len() == count;
        let mut next = first;
        for object in kids {
            let count = if is_flat { 1 } else { self.load(object)?.get("Count").unwrap_or(1) };
            if count > 0 {
                self.nodes.insert(next, Node { object, count, inherited: inherited.clone() });
            }
            next = next.checked_add(count)?;
        }
        (next - first == count).then_some(())
    }

    fn load(&mut self, object: ObjRef) -> Option<Dict<'a>> {
        let dict: Dict<'a> = self.objects.get(object.into())?;
        self.work.spend(dict.data().len()).ok()?;
        Some(dict)
    }
}
