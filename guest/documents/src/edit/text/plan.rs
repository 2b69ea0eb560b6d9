//! Assigns changes to the paragraphs and pieces that they touch, and refuses those that are unsafe.

use std::collections::BTreeMap;
use std::ops::Range;

use super::changes::{Change, check_lock};
use super::flow::{CELL, EDGE, GAP, Kind, PARAGRAPH, Piece, Role};
use super::parts::Part;
use super::properties::is_in_link;
use crate::edit::{Outcome, Report, refuse};

/// How many paragraphs on each side are looked at for one that a new paragraph can be modelled on.
const NEIGHBOURS: usize = 500;

/// By the index of the paragraph.
pub type Plan<'a> = BTreeMap<usize, Work<'a>>;

#[derive(Default)]
pub struct Work<'a> {
    pub before: Vec<NewParagraph<'a>>,
    /// By the index of the piece, in order.
    pub cuts: BTreeMap<usize, Vec<Cut<'a>>>,
    pub after: Vec<NewParagraph<'a>>,
}

pub struct Cut<'a> {
    /// What goes, as offsets in the piece.
    pub range: Range<usize>,
    pub new: &'a str,
    /// The piece whose formatting the new text takes.
    pub model: usize,
}

pub struct NewParagraph<'a> {
    pub text: &'a str,
    /// The paragraph whose formatting it takes. Without one it has the default.
    pub model: Option<usize>,
}

struct Planner<'a, 'b> {
    part: &'b Part,
    roles: &'b BTreeMap<String, Role>,
    plan: Plan<'a>,
}

pub fn make<'a>(
    part: &Part,
    changes: &'a [Change],
    roles: &BTreeMap<String, Role>,
    is_tracked: bool,
    report: &mut Report,
) -> Outcome<Plan<'a>> {
    let (flow, mut planner) = (&part.flow, Planner { part, roles, plan: Plan::new() });
    for change in changes {
        let range = &change.range;
        let is_at_border = range.start >= flow.text.len() || flow.piece(range.start).kind == Kind::Border;
        if is_at_border || flow.text[range.clone()].contains([EDGE, CELL, GAP]) {
            return refuse(format!(
                "the edit ({}) would join text across a table cell, an image, a section break, a content control or \
                the end of a text. Edit each side by itself.",
                part.place(range.start)
            ));
        }
        let new = planner.add_paragraphs(change)?;
        let pieces = flow.within(range);
        if flow.pieces[pieces.clone()].iter().skip(1).any(|piece| piece.follows_object) {
            report.remark("Images, note marks and other objects within the replaced text were kept.");
        }
        let is_link = |piece: &Piece| is_in_link(part.root().at(piece.node));
        if !new.is_empty() && flow.pieces[pieces.clone()].iter().any(is_link) {
            report.remark("A link's text changed. It still leads to its old address.");
        }
        for index in pieces.clone() {
            let whole = flow.range(index);
            // A tracked insertion follows the deletion.
            let takes_new = index == if is_tracked { pieces.end - 1 } else { pieces.start };
            let cut = range.start.max(whole.start)..range.end.min(whole.end);
            planner.cut(index, cut, if takes_new { new } else { "" }, pieces.start)?;
        }
        if range.is_empty() && !new.is_empty() {
            let index = planner.host(range.start, new, change.leads);
            planner.cut(index, range.clone(), new, index)?;
        }
    }
    Ok(planner.plan)
}

impl<'a> Planner<'a, '_> {
    fn cut(&mut self, index: usize, range: Range<usize>, new: &'a str, model: usize) -> Outcome<()> {
        let piece = &self.part.flow.pieces[index];
        check_lock(self.part, piece.start, piece.lock)?;
        if new.contains(PARAGRAPH) {
            self.check_room_for_paragraphs(piece.paragraph)?;
        }
        let cut = Cut { range: range.start - piece.start..range.end - piece.start, new, model };
        self.plan.entry(piece.paragraph).or_default().cuts.entry(index).or_default().push(cut);
        Ok(())
    }

    /// The piece that takes an insertion: as in typing, the one before, unless the text does not belong to it.
    fn host(&self, at: usize, new: &str, leads: bool) -> usize {
        let flow = &self.part.flow;
        let next = flow.index(at);
        if flow.starts_paragraph(at) || flow.pieces[next].start < at {
            return next;
        }
        let (before, after) = (&flow.pieces[next - 1], &flow.pieces[next]);
        let is_link = is_in_link(self.part.root().at(before.node));
        let stands_apart = new.starts_with(char::is_whitespace) && (after.follows_object || is_link);
        if before.lock.is_some() || (after.lock.is_none() && (leads || stands_apart)) {
            next
        } else {
            next - 1
        }
    }

    /// Plans the whole paragraphs that `change` adds beside its own, and returns the rest of its new text.
    fn add_paragraphs(&mut self, change: &'a Change) -> Outcome<&'a str> {
        let (flow, Change { range, new, .. }) = (&self.part.flow, change);
        let node = |at| self.part.root().at(flow.piece(at).node);
        let ends_section = || node(range.end).child("pPr").is_some_and(|it| it.child("sectPr").is_some());
        let (rest, added, at, is_after) = match new.split_once(PARAGRAPH).zip(new.rsplit_once(PARAGRAPH)) {
            Some(((rest, added), _)) if flow.ends_paragraph(range.end) && !ends_section() => {
                (rest, added, range.end, true)
            }
            Some((_, (added, rest))) if flow.starts_paragraph(range.start) => {
                (rest, added, range.start, false)
            }
            _ => return Ok(new),
        };
        let index = flow.piece(at).paragraph;
        check_lock(self.part, at, if is_after { flow.piece(at).lock } else { flow.paragraphs[index].lock })?;
        self.check_room_for_paragraphs(index)?;
        for text in added.split(PARAGRAPH) {
            crate::edit::limits::MATCHES
                .check(self.plan.get(&index).map_or(0, |work| work.before.len() + work.after.len()))?;
            let model = self.model(index, self.roles.get(text).copied(), is_after)?;
            let work = self.plan.entry(index).or_default();
            if is_after { &mut work.after } else { &mut work.before }.push(NewParagraph { text, model });
        }
        Ok(rest)
    }

    /// The nearest paragraph with the role that a new one beside `index` should have.
    fn model(&self, index: usize, marked: Option<Role>, is_after: bool) -> Outcome<Option<usize>> {
        let paragraphs = &self.part.flow.paragraphs;
        let own = paragraphs[index].role;
        let wanted = marked.unwrap_or(if matches!(own, Role::Heading(_)) { Role::Body } else { own });
        // The paragraphs of slides have no roles to choose from.
        if wanted == own
            || self.part.root().at(paragraphs[index].node).ancestors().any(|it| it.name() == "txBody")
        {
            return Ok(Some(index));
        }
        let parent = |index: usize| self.part.root().at(paragraphs[index].node).parent();
        let fits = |other: &usize| {
            paragraphs
                .get(*other)
                .is_some_and(|it| it.role == wanted && !it.range.is_empty() && it.lock.is_none())
                && parent(*other) == parent(index)
        };
        let sides = |distance| {
            let (earlier, later) = (index.checked_sub(distance), Some(index + distance));
            if is_after { [later, earlier] } else { [earlier, later] }
        };
        match (1..=NEIGHBOURS).flat_map(sides).flatten().find(fits) {
            None if wanted != Role::Body => refuse(
                "a new heading or list item takes its formatting from one of the same kind and level, and there is \
                none nearby. Leave out its mark to add an ordinary paragraph.",
            ),
            found => Ok(found),
        }
    }

    fn check_room_for_paragraphs(&self, index: usize) -> Outcome<()> {
        let paragraph = &self.part.flow.paragraphs[index];
        let control = self.part.root().at(paragraph.node).ancestors().find(|node| node.name() == "sdt");
        if control.and_then(|control| control.child("sdtPr")?.child("text")).is_some() {
            let place = self.part.place(paragraph.range.start);
            return refuse(format!(
                "the text ({place}) is in a content control that holds only one paragraph."
            ));
        }
        Ok(())
    }
}
