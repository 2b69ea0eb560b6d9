//! Keeps the straight lines that a page paints along its edges, since they may be the rules of a table.

use super::geometry::{Matrix, Point, Span};

/// A page with more is a picture. Its tables are then found by their alignment alone.
const MAX_SEGMENTS: usize = 50_000;
/// A filled shape that is at most this many points thick is a rule, not a background.
const RULE_THICKNESS: f32 = 3.0;
const MAX_SLANT: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

#[derive(Default)]
pub struct Paths {
    painted: Vec<Segment>,
    /// The sides of the path that is being built, and the middle lines of its thin parts.
    sides: Vec<Segment>,
    middles: Vec<Segment>,
    part: Option<Part>,
}

/// A connected part of a path.
struct Part {
    first: Point,
    last: Point,
    width: Span,
    height: Span,
}

impl Paths {
    /// Follows an operator that builds a path.
    pub fn extend(&mut self, operator: &[u8], numbers: &[f32], transform: Matrix) {
        match (operator, numbers) {
            (b"m", &[x, y]) => self.start(transform.point(x, y)),
            (b"l", &[x, y]) => self.line(transform.point(x, y)),
            (b"re", &[x, y, width, height]) => {
                self.start(transform.point(x, y));
                for (x, y) in [(x + width, y), (x + width, y + height), (x, y + height), (x, y)] {
                    self.line(transform.point(x, y));
                }
            }
            (b"h", _) => {
                if let Some(part) = &self.part {
                    self.line(part.first);
                }
            }
            (_, &[.., x, y]) => {
                self.reach(transform.point(x, y));
            }
            _ => {}
        }
    }

    pub fn stroke(&mut self) {
        self.painted.append(&mut self.sides);
        self.discard();
    }

    pub fn fill(&mut self) {
        self.end_part();
        self.painted.append(&mut self.middles);
        self.discard();
    }

    pub fn discard(&mut self) {
        self.sides.clear();
        self.middles.clear();
        self.part = None;
    }

    pub fn into_rules(self) -> Vec<Segment> {
        if self.painted.len() < MAX_SEGMENTS { self.painted } else { Vec::new() }
    }

    fn start(&mut self, at: Point) {
        self.end_part();
        let (width, height) = (Span::between(at.x, at.x), Span::between(at.y, at.y));
        self.part = Some(Part { first: at, last: at, width, height });
    }

    /// Moves to `to`, and returns the point before.
    fn reach(&mut self, to: Point) -> Option<Point> {
        let part = self.part.as_mut()?;
        part.width = part.width.union(Span::between(to.x, to.x));
        part.height = part.height.union(Span::between(to.y, to.y));
        Some(std::mem::replace(&mut part.last, to))
    }

    fn line(&mut self, to: Point) {
        let Some(from) = self.reach(to) else { return };
        let is_square = (from.x - to.x).abs().min((from.y - to.y).abs()) <= MAX_SLANT;
        if is_square && self.painted.len() + self.sides.len() < MAX_SEGMENTS {
            self.sides.push(Segment { from, to });
        }
    }

    fn end_part(&mut self) {
        let Some(Part { width, height, .. }) = self.part.take() else { return };
        let is_thin = width.length().min(height.length()) <= RULE_THICKNESS;
        if !is_thin || self.painted.len() + self.middles.len() >= MAX_SEGMENTS {
            return;
        }
        let (x, y) = (width.middle(), height.middle());
        self.middles.push(if width.length() > height.length() {
            Segment { from: Point { x: width.start, y }, to: Point { x: width.end, y } }
        } else {
            Segment { from: Point { x, y: height.start }, to: Point { x, y: height.end } }
        });
    }
}
