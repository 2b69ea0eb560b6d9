//! From a change that is about to be made to its steps.

use std::fs::File;

use super::model::{Put, Step, StepKind};
use super::store::{Result, Trouble};
use super::writer::{Batch, Need};
use crate::wall::change::Write;
use crate::wall::names;
use crate::wall::node::{Content, Digest, Node};
use crate::wall::resolve::{Entry, Place};
use crate::wall::sys::{self, Flow, Kind, Stat, Time, Unreadable};

/// An empty file or folder is made. What it will be like is known only afterwards.
pub fn made(batch: &mut Batch<'_>, entry: &Entry, kind: Kind) -> Result<Step> {
    let content = Content { start: 0, head: None, tail: Digest::of(&[][..])? };
    let expected = Node {
        kind,
        size: 0,
        mode: 0,
        owner: 0,
        group: 0,
        modified: Time { seconds: 0, nanoseconds: 0 },
        attributes: Vec::new(),
        target: None,
        content: (kind == Kind::File).then_some(content),
    };
    let put = Put::new(batch.location(entry.place()), None, Some(expected));
    batch.add(StepKind::Put(Put { is_pending: true, ..put }))
}

pub fn linked(batch: &mut Batch<'_>, entry: &Entry, link: &Node) -> Result<()> {
    put(batch, entry.place(), None, Some(link.clone()))
}

pub fn removed(batch: &mut Batch<'_>, entry: &Entry, stat: &Stat) -> Result<()> {
    let Some(before) = keep(batch, entry.folder(), entry.name(), stat)? else { return Ok(()) };
    put(batch, entry.place(), Some(before), None)
}

/// Each folder's step comes after those of what it holds, as if they were removed one by one.
pub fn removed_tree(batch: &mut Batch<'_>, entry: &Entry) -> Result<()> {
    let top = sys::open_folder(entry.folder(), entry.name())?;
    sys::walk::<Trouble>(&top, Unreadable::Fail, |found| {
        let name = found.name.to_string_lossy();
        if names::is_ours(&name) {
            return Ok(Flow::Skip);
        }
        if (found.is_done || found.stat.kind != Kind::Folder)
            && let Some(before) = keep(batch, found.folder, &name, found.stat)?
        {
            put(batch, &entry.place().join(found.path), Some(before), None)?;
        }
        Ok(Flow::Go)
    })?;
    put(batch, entry.place(), Some(Node::of_open(&top)?), None)
}

/// The file that has the name `staged` beside `target` takes its place.
pub fn staged(batch: &mut Batch<'_>, staged: &str, target: &Entry) -> Result<()> {
    let before = keep_replaced(batch, target)?;
    let file = sys::open_file(target.folder(), staged)?;
    let after = batch.fill(Node::of_open(&file)?, Some(&file), 0, Need::Diff)?;
    put(batch, target.place(), before, Some(after))
}

pub fn moved(batch: &mut Batch<'_>, from: &Entry, stat: &Stat, to: &Entry) -> Result<()> {
    if let Some(replaced) = to.replaced_by(from) {
        removed(batch, to, replaced)?;
    }
    let (node, file) = Node::at(from.folder(), from.name(), stat)?;
    let node = batch.fill(node, file.as_ref(), stat.size, Need::Nothing)?;
    let (from, to) = (batch.location(from.place()), batch.location(to.place()));
    batch.add(StepKind::Move { from, to, node }).map(drop)
}

/// What was made under a temporary name takes the name of `target`, with all that it holds.
pub fn arrived(batch: &mut Batch<'_>, temp: &Entry, stat: &Stat, target: &Entry) -> Result<()> {
    let mut before = keep_replaced(batch, target)?;
    if stat.kind == Kind::Folder && before.is_some() {
        put(batch, target.place(), before.take(), None)?;
    }
    let after = describe(batch, temp.folder(), temp.name(), stat, Need::Diff)?;
    put(batch, target.place(), before, Some(after))?;
    if stat.kind != Kind::Folder {
        return Ok(());
    }
    sys::walk::<Trouble>(&sys::open_folder(temp.folder(), temp.name())?, Unreadable::Fail, |found| {
        let name = found.name.to_string_lossy();
        if found.is_done || names::is_reserved(&name) {
            return Ok(Flow::Skip);
        }
        // A copied tree is not copied once more for the sake of its diff.
        let after = describe(batch, found.folder, &name, found.stat, Need::Nothing)?;
        put(batch, &target.place().join(found.path), None, Some(after))?;
        Ok(Flow::Go)
    })
}

/// An open file or folder is about to be changed, by a `write` or else in its times. Nothing
/// before the byte `start` will be.
pub fn changed_in_place(
    batch: &mut Batch<'_>,
    place: &Place,
    file: &File,
    start: u64,
    write: Option<Write<'_>>,
) -> Result<Step> {
    let before = batch.fill(Node::of_open(file)?, Some(file), start, Need::Undo)?;
    let expected = write.and_then(|write| foresee(&before, write)).unwrap_or_else(|| before.clone());
    let put = Put::new(batch.location(place), Some(before), Some(expected));
    batch.add(StepKind::Put(Put { is_in_place: true, is_pending: true, ..put }))
}

/// A file that has only grown is about to be overwritten. Its old bytes are all still there.
pub fn widen(batch: &mut Batch<'_>, step: &mut Step, file: &File) -> Result<()> {
    if let StepKind::Put(Put { before: Some(before), .. }) = &mut step.kind {
        *before = batch.fill(Node { content: None, ..before.clone() }, Some(file), 0, Need::Undo)?;
    }
    batch.update(step)
}

/// The writes of a pending step are over, and `file` is as they left it.
pub fn close(batch: &mut Batch<'_>, step: &mut Step, file: &File) -> Result<()> {
    if let StepKind::Put(put) = &mut step.kind {
        let start = put.before.as_ref().map_or(0, Node::start);
        put.after = Some(batch.fill(Node::of_open(file)?, Some(file), start, Need::Diff)?);
        put.is_pending = false;
        put.stamp = None;
    }
    batch.update(step)
}

/// What an append or a truncation will leave, so that it is known even if the process is then killed.
fn foresee(before: &Node, write: Write<'_>) -> Option<Node> {
    let added = match write {
        Write::At { offset, bytes } if offset == before.size => bytes,
        Write::Append(bytes) => bytes,
        Write::SetSize(size) if size <= before.size => &[],
        _ => return None,
    };
    let content = Content { tail: Digest::of(added).ok()?, ..before.content.clone()? };
    Some(Node { size: write.new_size(before.size), content: Some(content), ..before.clone() })
}

/// Describes what is about to be destroyed, and keeps its content.
fn keep(batch: &mut Batch<'_>, folder: &File, name: &str, stat: &Stat) -> Result<Option<Node>> {
    let Some((node, file)) = Node::if_at(folder, name, stat)? else { return Ok(None) };
    batch.fill(node, file.as_ref(), 0, Need::Undo).map(Some)
}

fn keep_replaced(batch: &mut Batch<'_>, target: &Entry) -> Result<Option<Node>> {
    target.stat().map_or(Ok(None), |old| keep(batch, target.folder(), target.name(), old))
}

fn describe(batch: &mut Batch<'_>, folder: &File, name: &str, stat: &Stat, need: Need) -> Result<Node> {
    let (node, file) = Node::at(folder, name, stat)?;
    batch.fill(node, file.as_ref(), 0, need)
}

fn put(batch: &mut Batch<'_>, place: &Place, before: Option<Node>, after: Option<Node>) -> Result<()> {
    batch.add(StepKind::Put(Put::new(batch.location(place), before, after))).map(drop)
}
