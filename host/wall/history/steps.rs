//! From a change that is about to be made to its steps.

use std::fs::File;

use super::model::{Put, Step, StepKind};
use super::store::{Result, Trouble};
use super::writer::{Need, StepWriter};
use crate::wall::change::Write;
use crate::wall::names;
use crate::wall::node::{Content, Digest, Node};
use crate::wall::resolve::{Entry, Place};
use crate::wall::sys::{self, Flow, Kind, Stat, Time, Unreadable};

/// An empty file or folder is made. What it will be like is known only afterwards.
pub fn made(writer: &mut StepWriter<'_>, entry: &Entry, kind: Kind) -> Result<Step> {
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
    let put = Put::new(writer.location(entry.place()), None, Some(expected));
    writer.add(StepKind::Put(Put { is_pending: true, ..put }))
}

pub fn linked(writer: &mut StepWriter<'_>, entry: &Entry, link: &Node) -> Result<()> {
    put(writer, entry.place(), None, Some(link.clone()))
}

pub fn removed(writer: &mut StepWriter<'_>, entry: &Entry, stat: &Stat) -> Result<()> {
    let Some(before) = keep(writer, entry.folder(), entry.name(), stat)? else { return Ok(()) };
    put(writer, entry.place(), Some(before), None)
}

/// Each folder's step comes after those of what it holds, as if they were removed one by one.
pub fn removed_tree(writer: &mut StepWriter<'_>, entry: &Entry) -> Result<()> {
    let top = sys::open_folder(entry.folder(), entry.name())?;
    sys::walk::<Trouble>(&top, Unreadable::Fail, |found| {
        let name = found.name.to_string_lossy();
        if names::is_ours(&name) {
            return Ok(Flow::Skip);
        }
        if (found.is_done || found.stat.kind != Kind::Folder)
            && let Some(before) = keep(writer, found.folder, &name, found.stat)?
        {
            put(writer, &entry.place().join(found.path), Some(before), None)?;
        }
        Ok(Flow::Go)
    })?;
    put(writer, entry.place(), Some(Node::of_open(&top)?), None)
}

/// The file that has the name `staged` beside `target` takes its place.
pub fn staged(writer: &mut StepWriter<'_>, staged: &str, target: &Entry) -> Result<()> {
    let before = keep_replaced(writer, target)?;
    let file = sys::open_file(target.folder(), staged)?;
    let after = writer.fill(Node::of_open(&file)?, Some(&file), 0, Need::Diff)?;
    put(writer, target.place(), before, Some(after))
}

pub fn moved(writer: &mut StepWriter<'_>, from: &Entry, stat: &Stat, to: &Entry) -> Result<()> {
    if let Some(replaced) = to.replaced_by(from) {
        removed(writer, to, replaced)?;
    }
    let (node, file) = Node::at(from.folder(), from.name(), stat)?;
    let node = writer.fill(node, file.as_ref(), stat.size, Need::Nothing)?;
    let (from, to) = (writer.location(from.place()), writer.location(to.place()));
    writer.add(StepKind::Move { from, to, node }).map(drop)
}

/// What was made under a temporary name takes the name of `target`, with all that it holds.
pub fn arrived(writer: &mut StepWriter<'_>, temp: &Entry, stat: &Stat, target: &Entry) -> Result<()> {
    let mut before = keep_replaced(writer, target)?;
    if stat.kind == Kind::Folder && before.is_some() {
        put(writer, target.place(), before.take(), None)?;
    }
    let after = describe(writer, temp.folder(), temp.name(), stat, Need::Diff)?;
    put(writer, target.place(), before, Some(after))?;
    if stat.kind != Kind::Folder {
        return Ok(());
    }
    sys::walk::<Trouble>(&sys::open_folder(temp.folder(), temp.name())?, Unreadable::Fail, |found| {
        let name = found.name.to_string_lossy();
        if found.is_done || names::is_reserved(&name) {
            return Ok(Flow::Skip);
        }
        // A copied tree is not copied once more for the sake of its diff.
        let after = describe(writer, found.folder, &name, found.stat, Need::Nothing)?;
        put(writer, &target.place().join(found.path), None, Some(after))?;
        Ok(Flow::Go)
    })
}

/// An open file or folder is about to be changed, by a `write` or else in its times. Nothing
/// before the byte `start` will be.
pub fn changed_in_place(
    writer: &mut StepWriter<'_>,
    place: &Place,
    file: &File,
    start: u64,
    write: Option<Write<'_>>,
) -> Result<Step> {
    let before = writer.fill(Node::of_open(file)?, Some(file), start, Need::Undo)?;
    let expected = write.and_then(|write| foresee(&before, write)).unwrap_or_else(|| before.clone());
    let put = Put::new(writer.location(place), Some(before), Some(expected));
    writer.add(StepKind::Put(Put { is_in_place: true, is_pending: true, ..put }))
}

/// A file that has only grown is about to be overwritten. Its old bytes are all still there.
pub fn widen(writer: &mut StepWriter<'_>, step: &mut Step, file: &File) -> Result<()> {
    if let StepKind::Put(Put { before: Some(before), .. }) = &mut step.kind {
        *before = writer.fill(Node { content: None, ..before.clone() }, Some(file), 0, Need::Undo)?;
    }
    writer.update(step)
}

/// The writes of a pending step are over, and `file` is as they left it.
pub fn close(writer: &mut StepWriter<'_>, step: &mut Step, file: &File) -> Result<()> {
    if let StepKind::Put(put) = &mut step.kind {
        let start = put.before.as_ref().map_or(0, Node::start);
        put.after = Some(writer.fill(Node::of_open(file)?, Some(file), start, Need::Diff)?);
        put.is_pending = false;
        put.stamp = None;
    }
    writer.update(step)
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
fn keep(writer: &mut StepWriter<'_>, folder: &File, name: &str, stat: &Stat) -> Result<Option<Node>> {
    let Some((node, file)) = Node::if_at(folder, name, stat)? else { return Ok(None) };
    writer.fill(node, file.as_ref(), 0, Need::Undo).map(Some)
}

fn keep_replaced(writer: &mut StepWriter<'_>, target: &Entry) -> Result<Option<Node>> {
    target.stat().map_or(Ok(None), |old| keep(writer, target.folder(), target.name(), old))
}

fn describe(writer: &mut StepWriter<'_>, folder: &File, name: &str, stat: &Stat, need: Need) -> Result<Node> {
    let (node, file) = Node::at(folder, name, stat)?;
    writer.fill(node, file.as_ref(), 0, need)
}

fn put(writer: &mut StepWriter<'_>, place: &Place, before: Option<Node>, after: Option<Node>) -> Result<()> {
    writer.add(StepKind::Put(Put::new(writer.location(place), before, after))).map(drop)
}
