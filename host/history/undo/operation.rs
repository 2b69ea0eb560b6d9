//! One thing that an undo does, and the step for the wall that does it.

use std::io::{self, Read};
use std::rc::Rc;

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
    pub fn to_step(&self, resolver: &mut Resolver) -> Result<(Step, Content)> {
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
                (Action::Restore(restored), kept_tail(node, store))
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
