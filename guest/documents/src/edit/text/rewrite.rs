//! Carries out a plan on a part's XML.

use std::collections::BTreeSet;
use std::mem::take;
use std::ops::Range;

use super::flow::{Kind, PARAGRAPH};
use super::parts::Part;
use super::plan::{Cut, NewParagraph, Plan, Work};
use super::properties::{self, Ids, copied_tag, paragraph_start};
use super::runs::{Mode, Runs};
use crate::edit::tree::{MALFORMED, Node};
use crate::edit::{Outcome, limits, refuse};
use crate::read::limits::Limit;

struct Rewriter<'a> {
    part: &'a Part,
    is_word: bool,
    is_tracked: bool,
    ids: &'a mut Ids,
    /// Ranges of the source and their replacements. Those at one offset are in order.
    splices: Vec<(Range<usize>, String)>,
    /// The elements that said that a content control is empty, and have been removed.
    removed_flags: BTreeSet<usize>,
    room: Limit,
}

/// A paragraph of the output whose start is written when its end is known, since that holds its mark's properties.
struct Open<'a> {
    /// The splice for its start.
    splice: usize,
    /// The paragraph whose formatting it has.
    model: Node<'a>,
    is_copy: bool,
    has_text: bool,
}

pub fn apply(
    part: &Part,
    plan: &Plan<'_>,
    is_word: bool,
    is_tracked: bool,
    ids: &mut Ids,
) -> Outcome<String> {
    let (splices, removed_flags, room) = (Vec::new(), BTreeSet::new(), limits::TEXT_PARTS);
    let mut rewriter = Rewriter { part, is_word, is_tracked, ids, splices, removed_flags, room };
    for (index, work) in plan {
        // A paragraph that is joined to the next one is finished with that.
        if !rewriter.joins_next(plan, index.wrapping_sub(1)) {
            let mut open = rewriter.paragraph(*index, work, None)?;
            for next in index + 1.. {
                let Some(joined) = open else { break };
                open = rewriter.paragraph(next, plan.get(&next).unwrap_or(&Work::default()), Some(joined))?;
            }
        }
    }
    let mut splices = rewriter.splices;
    splices.sort_by_key(|(range, _)| range.start);
    let added: usize = splices.iter().map(|(_, new)| new.len()).sum();
    let (mut source, mut done) = (String::with_capacity(part.source.len() + added), 0);
    for (range, new) in splices {
        source += part.source.get(done..range.start).ok_or(MALFORMED)?;
        source += &new;
        done = range.end;
    }
    Ok(source + &part.source[done..])
}

impl<'a> Rewriter<'a> {
    fn node(&self, piece: usize) -> Node<'a> {
        self.part.root().at(self.part.flow.pieces[piece].node)
    }

    fn push(&mut self, range: Range<usize>, new: String) -> Outcome<usize> {
        self.room.spend(new.len())?;
        self.splices.push((range, new));
        Ok(self.splices.len() - 1)
    }

    fn loses_mark(&self, work: &Work<'_>) -> bool {
        work.cuts.last_key_value().is_some_and(|(piece, cuts)| {
            self.part.flow.pieces[*piece].kind == Kind::Mark && cuts.iter().any(|cut| !cut.range.is_empty())
        })
    }

    fn joins_next(&self, plan: &Plan<'_>, index: usize) -> bool {
        !self.is_tracked && plan.get(&index).is_some_and(|work| self.loses_mark(work))
    }

    /// Returns the paragraph of the output, if it goes on in the next one of the source.
    fn paragraph(
        &mut self,
        index: usize,
        work: &Work<'_>,
        joined: Option<Open<'a>>,
    ) -> Outcome<Option<Open<'a>>> {
        let paragraph = self.part.flow.paragraphs.get(index).ok_or(MALFORMED)?;
        let node = self.part.root().at(paragraph.node);
        let Range { start, end } = node.range();
        self.add_paragraphs(node, start, &work.before)?;
        let head = start
            ..node
                .children()
                .next()
                .filter(|it| it.name() == "pPr")
                .map_or(node.inner().start, |it| it.range().end);
        let splice = self.push(head.clone(), String::new())?;
        let mut open = match joined {
            Some(open) if open.has_text => open,
            Some(open) => Open { model: node, ..open },
            None => Open { splice, model: node, is_copy: false, has_text: false },
        };
        let cuts = || work.cuts.values().flatten();
        let loses_mark = self.loses_mark(work);
        let deleted = cuts().map(|cut| cut.range.len()).sum::<usize>() - usize::from(loses_mark);
        open.has_text |= deleted < paragraph.range.len() || cuts().any(|cut| !cut.new.is_empty());

        let pieces: Vec<_> = work.cuts.keys().copied().collect();
        let is_adjacent =
            |left, right| self.is_word && self.node(left).next_sibling() == Some(self.node(right));
        for group in pieces.chunk_by(|left, right| is_adjacent(*left, *right)).collect::<Vec<_>>() {
            self.group(node, group, work, &mut open)?;
        }
        if loses_mark && !self.is_tracked {
            self.push(content_end(node)..end, String::new())?;
            return Ok(Some(open));
        }
        let is_deleted = node.child("pPr").and_then(|it| it.child("rPr")?.child("del")).is_some();
        if open.splice == splice && !loses_mark && !node.is_one_tag() {
            self.splices[splice].1 = self.part.source[head].into();
        } else {
            self.close(&open, Some(node), (loses_mark && !is_deleted).then_some("del"))?;
        }
        if node.is_one_tag() {
            self.push(end..end, node.end_tag())?;
        }
        self.add_paragraphs(node, end, &work.after)?;
        Ok(None)
    }

    fn close(&mut self, open: &Open<'a>, owner: Option<Node<'a>>, revision: Option<&str>) -> Outcome<()> {
        let tag = if open.is_copy { copied_tag(open.model) } else { open.model.tag().into() };
        let revision =
            revision.map(|kind| format!("<{}/>", self.ids.revision(open.model, kind))).unwrap_or_default();
        let start = paragraph_start(&tag, Some(open.model), owner, &revision);
        self.room.spend(start.len())?;
        self.splices[open.splice].1 = start;
        Ok(())
    }

    /// Rewrites `pieces`, which are neighbours in one run, or a paragraph's mark.
    fn group(
        &mut self,
        paragraph: Node<'a>,
        pieces: &[usize],
        work: &Work<'_>,
        open: &mut Open<'a>,
    ) -> Outcome<()> {
        let (first, last) = (self.node(pieces[0]), self.node(pieces[pieces.len() - 1]));
        let mut runs = match first == paragraph {
            true => Runs::between(paragraph, content_end(paragraph)..content_end(paragraph), self.is_word),
            false => Runs::replacing(paragraph, first, last, self.is_word),
        };
        if let Some(flag) =
            properties::placeholder_flag(first).filter(|flag| self.removed_flags.insert(flag.index))
        {
            self.push(flag.range(), String::new())?;
        }
        let is_tracked = self.is_tracked && !runs.is_own_insertion();
        for piece in pieces {
            let (node, kind) = (self.node(*piece), self.part.flow.pieces[*piece].kind);
            let text = if kind == Kind::Text { node.text()? } else { "".into() };
            let copy = |runs: &mut Runs<'_>, range: Range<usize>, mode, ids: &mut Ids| match kind {
                Kind::Text => runs.push_text(&text[range], &mode, ids),
                Kind::Character if !range.is_empty() => runs.push_element(node.xml(), &mode, ids),
                _ => {}
            };
            let mut done = 0;
            for cut in &work.cuts[piece] {
                copy(&mut runs, done..cut.range.start, Mode::Kept, self.ids);
                if is_tracked {
                    copy(&mut runs, cut.range.clone(), Mode::Deleted, self.ids);
                }
                self.insert(&mut runs, paragraph, node, cut, is_tracked, open)?;
                self.room.check(runs.output.len())?;
                done = cut.range.end;
            }
            copy(&mut runs, done..self.part.flow.range(*piece).len(), Mode::Kept, self.ids);
        }
        let (range, new) = runs.finish(self.ids);
        self.push(range, new).map(drop)
    }

    fn insert(
        &mut self,
        runs: &mut Runs<'a>,
        paragraph: Node<'a>,
        host: Node<'a>,
        cut: &Cut<'_>,
        is_tracked: bool,
        open: &mut Open<'a>,
    ) -> Outcome<()> {
        if cut.new.is_empty() {
            return Ok(());
        }
        let (model, piece) = (self.node(cut.model), &self.part.flow.pieces[cut.model]);
        let mode = match model.parent().filter(|parent| parent.name() == "r") {
            Some(run) if !is_tracked && host.parent() == Some(run) => Mode::Kept,
            Some(run) => Mode::New(properties::for_new_text(run), is_tracked),
            None => Mode::New(self.usual_properties(piece.paragraph), is_tracked),
        };
        for (index, text) in cut.new.split(PARAGRAPH).enumerate() {
            if index > 0 {
                if !runs.can_end_paragraph() {
                    let place = self.part.place(piece.start);
                    return refuse(format!(
                        "the paragraph ({place}) cannot be split inside a content control."
                    ));
                }
                runs.leave(0);
                let at = runs.range.start;
                self.push(at..at, take(&mut runs.output) + &paragraph.end_tag())?;
                self.close(open, None, self.is_tracked.then_some("ins"))?;
                *open = Open {
                    splice: self.push(at..at, String::new())?,
                    model: paragraph,
                    is_copy: true,
                    has_text: true,
                };
            }
            runs.push_new(text, &mode, self.ids)?;
        }
        Ok(())
    }

    fn add_paragraphs(
        &mut self,
        beside: Node<'a>,
        at: usize,
        paragraphs: &[NewParagraph<'_>],
    ) -> Outcome<()> {
        for NewParagraph { text, model } in paragraphs {
            let node = model.map(|model| self.part.root().at(self.part.flow.paragraphs[model].node));
            let revision = self.is_tracked.then(|| format!("<{}/>", self.ids.revision(beside, "ins")));
            let start = paragraph_start(
                &copied_tag(node.unwrap_or(beside)),
                node,
                None,
                &revision.unwrap_or_default(),
            );
            let mode = Mode::New(
                model.map(|model| self.usual_properties(model)).unwrap_or_default(),
                self.is_tracked,
            );
            let mut runs = Runs::between(beside, at..at, self.is_word);
            runs.push_new(text, &mode, self.ids)?;
            let (range, new) = runs.finish(self.ids);
            self.push(range, start + &new + &node.unwrap_or(beside).end_tag())?;
        }
        Ok(())
    }

    /// The properties of the longest of a paragraph's first runs that are not links, fields or notation.
    fn usual_properties(&self, index: usize) -> String {
        let flow = &self.part.flow;
        let paragraph = &flow.paragraphs[index];
        let is_plain = |piece: &usize| {
            let (found, node) = (&flow.pieces[*piece], self.node(*piece));
            found.kind == Kind::Text
                && found.lock.is_none()
                && !properties::is_in_link(node)
                && !properties::has_notation(node)
        };
        let longest =
            flow.within(&paragraph.range).take(100).filter(is_plain).max_by_key(|it| flow.range(*it).len());
        match longest.and_then(|piece| self.node(piece).parent()) {
            Some(run) => properties::for_new_text(run),
            None => properties::of_mark(self.part.root().at(paragraph.node)),
        }
    }
}

/// Where the runs of a paragraph end.
fn content_end(paragraph: Node<'_>) -> usize {
    paragraph
        .last_child()
        .filter(|last| last.name() == "endParaRPr")
        .map_or(paragraph.inner().end, |properties| properties.range().start)
}
