//! What the guards allow of an agent's own undo. It may put back what it removed unread, and nothing more.

use super::tree::Tree;
use crate::commit::Place;
use crate::error::{Code, Error};
use crate::history::api::HistoryError;
use crate::sys::Kind;
use crate::wall::for_undo::{Resolver, check_guarded_move};

/// It holds a resolver that has the guards.
pub struct Guarded(pub Resolver);

impl Guarded {
    /// Refuses a change to what is at `place`, or putting something back anywhere else.
    pub fn require_open(&self, place: &Place, kind: Kind) -> Result<(), HistoryError> {
        let view = self.0.view();
        let guard = view.hiding(place, kind.into()).or_else(|| view.protecting(place, kind.into()));
        if guard.is_some() || view.must_ask(place, kind) { Err(refusal()) } else { Ok(()) }
    }

    /// `tree` has what the folder will hold by then, which `unguarded` can see.
    pub fn require_movable(
        &self,
        tree: &mut Tree,
        unguarded: &mut Resolver,
        from: &Place,
        to: &Place,
    ) -> Result<(), HistoryError> {
        let mut unvisited = vec![from.clone()];
        while let Some(place) = unvisited.pop() {
            let Some(item) = tree.get(unguarded, &place).map_err(|_| refusal())? else { continue };
            let new = to.join(place.below(from).unwrap_or("."));
            check_guarded_move(self.0.view(), Some(&place), &new, item.node.kind).map_err(|_| refusal())?;
            if [&place, &new].iter().any(|place| self.0.view().must_ask(place, item.node.kind)) {
                return Err(refusal());
            }
            unvisited.extend(tree.children(unguarded, &place).map_err(|_| refusal())?.places);
        }
        Ok(())
    }
}

fn refusal() -> HistoryError {
    let why = "this would change, move or show something that is guarded or needs approval. Nothing was changed. The person can use `rootbound undo`.";
    Error::new(Code::Denied, why).into()
}
