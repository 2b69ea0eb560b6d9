//! Taking back a move.

use crate::commit::Place;
use crate::history::entries::Recorded;
use crate::history::model::Location;
use crate::history::node::Node;
use crate::history::undo::difference::difference;
use crate::history::undo::operation::{Operation, Work};
use crate::history::undo::tree::Item;
use crate::path_change::PathChange;
use crate::sys::Kind;
use crate::wall::for_undo::{Author, Expected, Fault, check_move};

use super::{Plan, Result, lost, refused};

impl Plan<'_> {
    pub(super) fn move_back(
        &mut self,
        entry: &Recorded,
        from: &Location,
        to: &Location,
        node: &Node,
    ) -> Result<()> {
        let (new, old) = (self.locate(entry, to, true, false)?, self.locate(entry, from, false, true)?);
        let current = self.get(&new)?;
        let Some(current) = current.filter(|_| new != old) else {
            let back = self.get(&old)?.filter(|back| back.node.modified == node.modified || new == old);
            if back.is_none_or(|back| back.node.kind != node.kind) {
                self.conflict(
                    &new,
                    &format!("has been removed or moved, so nothing goes back to {:?}", entry.shown(from)),
                );
            }
            self.settled.append(&mut self.current);
            return Ok(());
        };
        if let Some(guarded) = &self.guarded {
            guarded.require_movable(&mut self.tree, self.resolver, &new, &old)?;
        }
        // A file that has been edited since goes back with its edits.
        if let Some(cause) = difference(self.resolver, Some(&current), Some(node), false)
            .filter(|_| current.node.kind != node.kind || current.node.target != node.target)
        {
            self.conflict(&new, cause);
        }
        if self.later.is_replaced(&new) {
            self.conflict(&new, "has been replaced by something else");
        }
        if old.below(&new).is_some() {
            return Err(lost(&entry.shown(from), "a later call has moved its folder into it"));
        }
        self.require_movable(&current, &new, &old)?;
        // With the new name out of the way, a disk that ignores case shows the old one as free.
        let moved = self.tree.take(&new);
        self.make_folders_above(entry, &old)?;
        if self.get(&old)?.is_some() {
            self.conflict(&old, "has been made again");
            self.remove(entry, &old)?;
        }
        self.tree.place(moved, &old);
        self.rewrites.clear();
        let view = self.resolver.view();
        let change = PathChange::moved(view.shown(&new), view.shown(&old), current.node.kind == Kind::Folder);
        let (work, reverts) = (Work::Move { from: new }, self.current.clone());
        self.operations.push(Some(Operation {
            place: old,
            old: Expected::Absent,
            work,
            reverts,
            change: Some(change),
            merged: None,
        }));
        Ok(())
    }

    /// A folder may hold what this grant denies or protects. The gate asks again, of the tree as it is then.
    fn require_movable(&mut self, item: &Item, from: &Place, to: &Place) -> Result<()> {
        if item.live.as_ref().is_none_or(|(origin, _)| origin != from) {
            return Ok(());
        }
        let (Ok(source), Ok(target)) = (self.resolver.entry_at(from), self.resolver.entry_at(to)) else {
            return Ok(());
        };
        let view = self.resolver.view();
        match check_move(view, &source, &target, Author::Undo) {
            Err(fault @ Fault::Refused(_)) => Err(refused(&view.shown(to), &fault)),
            _ => Ok(()),
        }
    }
}
