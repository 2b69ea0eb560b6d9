//! Whether a path is still as a step left it.

use std::rc::Rc;

use super::body::Body;
use super::tree::Item;
use crate::history::model::Put;
use crate::history::node::Node;
use crate::history::store::Store;
use crate::sys::Kind;
use crate::wall::for_undo::Resolver;

pub const OTHER_MODE: &str = "has been given another mode";

/// How `current` differs from what `put` left, if it does. It completes a sentence about the path.
pub fn difference_from_after(
    resolver: &mut Resolver,
    current: Option<&Item>,
    put: &Put,
) -> Option<&'static str> {
    let stamp = current.and_then(|item| Some((item.node.size, item.live.as_ref()?.1)));
    if put.stamp.is_some_and(|last| Some((last.size, last.changed)) == stamp) {
        return None;
    }
    difference(resolver, current, put.after.as_ref(), put.is_pending)
}

/// With `is_foreseen`, the expected node has no mode or time to go by.
pub fn difference(
    resolver: &mut Resolver,
    current: Option<&Item>,
    expected: Option<&Node>,
    is_foreseen: bool,
) -> Option<&'static str> {
    let (current, expected) = match (current, expected) {
        (None, None) => return None,
        (None, Some(_)) => return Some("has been removed or moved"),
        (Some(_), None) => return Some("has been made again"),
        (Some(current), Some(expected)) => (current, expected),
    };
    if current.node.kind != expected.kind || current.node.target != expected.target {
        return Some("has been replaced by something else");
    }
    if expected.kind == Kind::File {
        let has_same_time =
            is_foreseen || expected.is_fully_known() || current.node.modified == expected.modified;
        if current.node.size != expected.size
            || !has_same_time
            || !has_content(resolver, &current.body, expected)
        {
            return Some("has been changed");
        }
    }
    let has_mode = !is_foreseen && expected.kind != Kind::Link;
    (has_mode && current.node.mode != expected.mode).then_some(OTHER_MODE)
}

/// Whether `current` is as `old` was, but for its mode and time. The content of `old` is in `store`.
pub fn is_restored(
    resolver: &mut Resolver,
    current: Option<&Item>,
    old: Option<&Node>,
    store: &Rc<Store>,
) -> bool {
    let has_same_bytes = |resolver: &mut Resolver, (current, old): (&Item, &Node)| {
        let is_unread = old.content.as_ref().is_some_and(|content| content.tail.is_unread);
        let mut hash = |body: &Body| body.sha256(resolver, 0..old.size);
        is_unread
            && current.node.size == old.size
            && hash(&current.body).is_some_and(|own| hash(&current.body.of(old, store)) == Some(own))
    };
    matches!(difference(resolver, current, old, false), None | Some(OTHER_MODE))
        || current.zip(old).is_some_and(|both| has_same_bytes(resolver, both))
}

fn has_content(resolver: &mut Resolver, body: &Body, expected: &Node) -> bool {
    let Some(content) = expected.content.as_ref().filter(|content| !content.tail.is_unread) else {
        return true;
    };
    let has_head = content.head.is_none() || body.sha256(resolver, 0..content.start) == content.head;
    has_head
        && body.sha256(resolver, content.start..expected.size).is_some_and(|tail| tail == content.tail.sha256)
}

/// Whether `current` still starts with the bytes that `put` left alone, of which there is no copy.
pub fn has_same_start(resolver: &mut Resolver, current: Option<&Item>, put: &Put) -> bool {
    let before = put.before.as_ref().and_then(|before| before.content.as_ref());
    let Some(before) = before.filter(|before| before.start > 0) else { return true };
    let Some(current) = current.filter(|current| current.node.size >= before.start) else { return false };
    if before.head.is_some() {
        return current.body.sha256(resolver, 0..before.start) == before.head;
    }
    // The start is too long to have been hashed. What came after it must at least be where it was.
    put.is_pending || put.after.as_ref().is_some_and(|after| has_content(resolver, &current.body, after))
}
