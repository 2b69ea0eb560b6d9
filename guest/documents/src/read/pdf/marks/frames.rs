//! Finds the small squares and circles that stand by themselves, as the cells of tables, the boxes for single
//! letters and the points of charts do not. Lengths are in points.

use std::ops::RangeInclusive;

use super::index::Index;
use crate::read::limits::Limit;
use crate::read::pdf::geometry::{Bounds, Point, Span};
use crate::read::pdf::shapes::{Outline, Shape};
use crate::read::problem::Outcome;

const SIDE: RangeInclusive<f32> = 4.5..=22.0;
/// The most that one side is longer than the other.
const MAX_RATIO: f32 = 1.35;
/// How far apart the ends of lines that meet may be.
const JOINT: f32 = 1.5;
/// Frames that are closer than this share of their side hold the letters of one word.
const COMB_GAP: f32 = 0.45;
/// A page with more is a chart or a pattern.
const MAX_FRAMES: usize = 2_000;

#[derive(Clone, Copy)]
pub struct Frame {
    pub bounds: Bounds,
    pub is_round: bool,
    /// Whether it has a line around it, and is not only a fill.
    pub has_border: bool,
}

/// `vertices` are the corners of large lines that slant.
pub fn find(
    shapes: &[Shape],
    rules: &[Bounds],
    vertices: &Index<()>,
    work: &mut Limit,
) -> Outcome<Vec<Frame>> {
    let is_frame =
        |shape: &&Shape| shape.outline != Outline::Other && is_square(shape.bounds) && shape.is_seen();
    let frame = |shape: &Shape| Frame {
        bounds: shape.bounds,
        is_round: shape.outline == Outline::Circle,
        has_border: !shape.is_filled,
    };
    let mut frames: Vec<_> = shapes.iter().filter(is_frame).map(frame).collect();
    let ends = rules.iter().flat_map(|rule| [(rule.corners()[0], *rule), (rule.corners()[3], *rule)]);
    let ends = Index::new(ends.filter(|(_, rule)| rule.longer_side() > 2.0 * JOINT));
    for rule in rules.iter().filter(|rule| is_level(**rule) && SIDE.contains(&rule.x.length())) {
        frames.extend(standing_on(*rule, &ends, work)?);
    }

    let all = Index::new(frames.iter().enumerate().map(|(index, frame)| (frame.bounds.centre(), index)));
    let mut alone = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let near = all.within(frame.bounds.widened(frame.bounds.longer_side()), work)?;
        let is_hidden_by = |other: usize| frame.gives_way_to(&frames[other], other < index);
        if !near.filter(|other| *other != index).any(is_hidden_by)
            && !is_joined(frame.bounds, &ends, work)?
            && vertices.within(frame.bounds.widened(JOINT), work)?.next().is_none()
        {
            alone.push(*frame);
        }
    }
    Ok(if alone.len() > MAX_FRAMES { Vec::new() } else { alone })
}

impl Frame {
    /// Whether `other` is a better account of the same box, or shows that this is none.
    fn gives_way_to(&self, other: &Self, is_earlier: bool) -> bool {
        let (own, others) = (self.bounds, other.bounds);
        let side = own.longer_side();
        let shift = Bounds::between(own.centre(), others.centre());
        if shift.longer_side() < side / 4.0 {
            let larger = others.longer_side() - side;
            return match (self.has_border, other.has_border) {
                (true, false) => false,
                (false, true) => true,
                _ => larger > 0.0 || (larger == 0.0 && is_earlier),
            };
        }
        let is_alike = self.has_border == other.has_border;
        let is_beside = shift.y.length() < JOINT && -own.x.overlap(others.x) < COMB_GAP * side;
        is_alike && (is_beside || own.intersection(others).shorter_side() > JOINT)
    }
}

fn is_square(bounds: Bounds) -> bool {
    SIDE.contains(&bounds.longer_side()) && bounds.longer_side() <= MAX_RATIO * bounds.shorter_side()
}

fn is_level(rule: Bounds) -> bool {
    rule.x.length() > rule.y.length()
}

/// The square of four lines that has `bottom` as its lower side.
fn standing_on(bottom: Bounds, ends: &Index<Bounds>, work: &mut Limit) -> Outcome<Option<Frame>> {
    let y = bottom.y.middle();
    let mut sides = [bottom; 2];
    for (side, x) in sides.iter_mut().zip([bottom.x.start, bottom.x.end]) {
        let mut meeting = ends.within(Bounds::at(Point { x, y }).widened(JOINT), work)?;
        let rises = |rule: &Bounds| !is_level(*rule) && rule.y.middle() > y && is_square(bottom.union(*rule));
        let Some(rising) = meeting.find(rises) else { return Ok(None) };
        *side = rising;
    }
    let bounds = bottom.union(sides[0]).union(sides[1]);
    let is_top = |rule: Bounds| is_level(rule) && (rule.x.end - bounds.x.end).abs() <= JOINT;
    let has_top = ends.within(Bounds::at(bounds.corners()[2]).widened(JOINT), work)?.any(is_top);
    Ok(has_top.then_some(Frame { bounds, is_round: false, has_border: true }))
}

/// Whether rules go on from its corners as in a table, or one runs through it as in a chart's legend.
fn is_joined(bounds: Bounds, ends: &Index<Bounds>, work: &mut Limit) -> Outcome<bool> {
    let inner = bounds.y.widened(-JOINT);
    let near = Bounds { x: bounds.x.widened(2.0 * bounds.longer_side()), y: bounds.y.widened(JOINT) };
    let meets =
        |rule: Span| (rule.start - bounds.x.end).abs().min((rule.end - bounds.x.start).abs()) <= JOINT;
    let passes = |rule: Span| rule.start < bounds.x.start - JOINT && rule.end > bounds.x.end + JOINT;
    let joins = |rule: Bounds| meets(rule.x) || (inner.contains(rule.y.middle()) && passes(rule.x));
    Ok(ends.within(near, work)?.filter(|rule| is_level(*rule)).any(joins))
}
