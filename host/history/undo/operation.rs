//! One thing that an undo does, and the step for the wall that does it.

use std::collections::HashSet;
use std::io::{self, Read};
use std::rc::Rc;
use std::sync::Arc;

use crate::commit::{Content, Piece, Place, StepId};
use crate::history::node::Node;
use crate::history::store::Store;
use crate::path_change::PathChange;
use crate::wall::for_undo::{Action, Expected, Removal, Resolver, Restored, Result, Step};

pub struct Operation {
    pub place: Place,
    /// What the plan found there.
    pub old: Expected,
    pub work: Work,
    pub reverts: Vec<StepId>,
    /// What to tell the operator.
    pub change: Option<PathChange>,
    /// The content that it writes, if that is merged. The store gives it out for as long as this holds it.
    pub merged: Option<Arc<[u8]>>,
}

pub enum Work {
    /// Makes the path be `node`. A file's tail is in `store`, and its start is in the file there.
    Put {
        node: Node,
        store: Rc<Store>,
        is_in_place: bool,
    },
    Remove(Removal),
    Move {
        from: Place,
    },
}

impl Operation {
    /// The name in its store of the file that this puts back, if that very file was kept.
    pub fn kept_file(&self) -> Option<(&Store, &String)> {
        let Work::Put { node, store, .. } = &self.work else { return None };
        node.content
            .as_ref()
            .filter(|content| content.tail.is_unread)
            .map(|content| (&**store, &content.tail.sha256))
    }

    /// A kept file goes back itself only once, and `taken` has the names of those that do.
    pub fn to_step(&self, resolver: &mut Resolver, taken: &mut HashSet<String>) -> Result<(Step, Content)> {
        let (action, content) = match &self.work {
            Work::Remove(what) => (Action::Remove(*what), None),
            Work::Move { from } => (Action::Rename { from: resolver.location(from, &[])? }, None),
            Work::Put { node, store, is_in_place } => {
                let restored = Restored {
                    kind: node.kind,
                    attributes: node.attributes(),
                    link_target: node.target.clone().map(|target| target.0).unwrap_or_default(),
                    start: node.start(),
                    was_in_place: *is_in_place,
                };
                let piece = match self.kept_file().filter(|(_, name)| taken.insert((*name).clone())) {
                    Some((_, name)) => {
                        Some(Piece::Kept(store.folder.share()?.into(), name.clone(), node.size))
                    }
                    None => kept_tail(node, store),
                };
                (Action::Restore(restored), piece)
            }
        };
        let at = resolver.location(&self.place, &[])?;
        Ok((
            Step { at, old: self.old, action, reverts: self.reverts.clone() },
            Content(content.into_iter().collect()),
        ))
    }
}

fn kept_tail(node: &Node, store: &Rc<Store>) -> Option<Piece> {
    let (digest, store) = (node.content.as_ref()?.tail.clone(), store.clone());
    let length = digest.length;
    let open = move || match store.open_content(&digest) {
        Ok(Some(kept)) => Ok(kept as Box<dyn Read>),
        Ok(None) => Err(io::ErrorKind::NotFound.into()),
        Err(trouble) => Err(io::Error::other(trouble)),
    };
    Some(Piece::Stream(Rc::new(open), length))
}
