//! Taking back a change to one path: as it is, by a merge, or as a conflict.

use crate::commit::Place;
use crate::history::api::Overlap;
use crate::history::entries::Recorded;
use crate::history::model::Put;
use crate::history::node::{Content, Digest, MAX_TEXT, Node};
use crate::history::undo::difference::{OTHER_MODE, difference_from_after, has_same_start, is_restored};
use crate::history::undo::merge;
use crate::history::undo::tree::Item;
use crate::sys::{Kind, Time};

use super::{Plan, Result};

impl Plan<'_> {
    pub(super) fn put_back(&mut self, entry: &Recorded, put: &Put) -> Result<()> {
        let place = self.locate(entry, &put.at, put.after.is_some(), put.before.is_some())?;
        let current = self.get(&place)?;
        if let Some(guarded) = &self.guarded {
            let then = entry.place(&put.at).filter(|then| *then != place || put.after.is_some());
            let kind = put.before.iter().chain(&put.after).next().map_or(Kind::File, |node| node.kind);
            then.iter()
                .flat_map(|then| [then, &place])
                .try_for_each(|place| guarded.require_open(place, kind))?;
        }
        let mut before = put.before.clone();
        if before.take_if(|before| before.is_special()).is_some() {
            let shown = self.resolver.view().shown(&place);
            self.remarks.push(format!("{shown:?} was a pipe, socket or device, which is not made again"));
        }
        let is_edit =
            [before.as_ref(), put.after.as_ref()].iter().all(|node| node.is_some_and(Node::is_file));
        let mut has_start = true;
        match difference_from_after(self.resolver, current.as_ref(), put) {
            Some(cause) if cause != OTHER_MODE || !is_edit => {
                if is_restored(self.resolver, current.as_ref(), before.as_ref(), &entry.store) {
                    self.settled.append(&mut self.current);
                    return Ok(());
                }
                has_start = has_same_start(self.resolver, current.as_ref(), put);
                match current
                    .as_ref()
                    .filter(|_| is_edit)
                    .map(|current| (current, self.merge(entry, put, current, has_start)))
                {
                    Some((current, Ok(merged))) => return self.put_merged(entry, &place, current, merged),
                    Some((_, Err(overlaps))) => self.conflict(&place, cause).overlaps.extend(overlaps),
                    None => _ = self.conflict(&place, cause),
                }
            }
            _ => keep_later_attributes(before.as_mut(), put, current.as_ref()),
        }
        let is_new_folder = before.is_none() && put.after.as_ref().is_some_and(Node::is_folder);
        // An agent cannot force its undo, so a folder that others have come to use would stop each later one.
        if is_new_folder && self.guarded.is_some() && !self.is_empty(&place)? {
            self.settled.append(&mut self.current);
            return Ok(());
        }
        let whole = before.as_ref().filter(|_| !has_start).and_then(|before| entry.store.read_whole(before));
        if let Some((before, bytes)) = before.clone().zip(whole) {
            self.make_folders_above(entry, &place)?;
            self.empty(entry, &place)?;
            return self.put_bytes(entry, &place, before, bytes);
        }
        if before.is_some() {
            self.make_folders_above(entry, &place)?;
        }
        if !before.as_ref().is_some_and(Node::is_folder) {
            self.empty(entry, &place)?;
        }
        if !has_start {
            self.without_start.push(self.operations.len());
        }
        self.put(entry, &place, before, put.is_in_place)
    }

    /// What `current` would be without `put`, if both are about a text.
    fn merge(
        &mut self,
        entry: &Recorded,
        put: &Put,
        current: &Item,
        has_start: bool,
    ) -> std::result::Result<Vec<u8>, Vec<Overlap>> {
        let is_small = current.node.is_file() && current.node.size <= MAX_TEXT && !put.is_pending;
        let now = is_small.then(|| current.body.read(self.resolver, current.node.size)).flatten();
        let (Some(now), Some(before), Some(after)) = (now, &put.before, &put.after) else {
            return Err(Vec::new());
        };
        let appended = after
            .content
            .as_ref()
            .filter(|content| has_start && content.start == before.size && content.tail.length <= MAX_TEXT);
        let appended = appended.and_then(|content| entry.store.read_content(&content.tail).ok()?);
        if let Some(merged) =
            appended.and_then(|added| merge::take_back_append(&added, before.size as usize, &now))
        {
            return Ok(merged);
        }
        let (before, after) =
            entry.store.read_whole(before).zip(entry.store.read_whole(after)).ok_or_else(Vec::new)?;
        merge::take_back(&before, &after, &now)
    }

    fn put_merged(&mut self, entry: &Recorded, place: &Place, current: &Item, bytes: Vec<u8>) -> Result<()> {
        if current.body.read(self.resolver, bytes.len() as u64).as_ref() == Some(&bytes) {
            self.settled.append(&mut self.current);
            return Ok(());
        }
        self.put_bytes(entry, place, Node { modified: Time::now(), ..current.node.clone() }, bytes)
    }

    /// Puts a file that has these `bytes`, and is otherwise `like` that.
    fn put_bytes(&mut self, entry: &Recorded, place: &Place, like: Node, bytes: Vec<u8>) -> Result<()> {
        let tail = Digest::of(&*bytes).expect("memory can be read");
        let (size, merged) = (tail.length, entry.store.lend(&tail, bytes));
        let content = Some(Content { start: 0, head: None, tail });
        self.put(entry, place, Some(Node { size, content, ..like }), false)?;
        self.operations.last_mut().into_iter().flatten().for_each(|last| last.merged = Some(merged.clone()));
        Ok(())
    }
}

/// A later mode, owner or attribute is no conflict. It is not lost either.
fn keep_later_attributes(before: Option<&mut Node>, put: &Put, current: Option<&Item>) {
    let (Some(before), Some(after), Some(Item { node: now, .. })) = (before, &put.after, current) else {
        return;
    };
    if now.mode != after.mode && now.is_file() && !put.is_pending {
        before.mode = now.mode;
    }
    if now.attributes != after.attributes {
        before.attributes.clone_from(&now.attributes);
    }
    if (now.owner, now.group) != (after.owner, after.group) {
        before.owner = now.owner;
        before.group = now.group;
    }
}
