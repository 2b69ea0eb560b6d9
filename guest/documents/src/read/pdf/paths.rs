//! Keeps what a page's paths may mean for its text: the rules of tables, lines through words, and small shapes.

use std::mem::take;

use super::geometry::{Bounds, Matrix, Point};
use super::shapes::{Ink, Outline, Shape};

/// A page with more is a picture. Its tables are then found by their alignment alone.
const MAX_SEGMENTS: usize = 50_000;
/// The same for its tick boxes, which are then not looked for.
const MAX_SHAPES: usize = 20_000;
const MAX_POINTS: usize = 64;
/// A filled shape that is at most this many points thick is a rule, not a background.
const RULE_THICKNESS: f32 = 3.0;
const MAX_SLANT: f32 = 0.5;
/// In points. No tick or letter of running text is larger.
const LARGEST_SHAPE: f32 = 40.0;
/// A letter that is drawn as a path has at least this many points.
const LETTER_POINTS: usize = 10;
/// With the first again, twice if it is also closed.
const RECTANGLE_POINTS: usize = 6;

#[derive(Clone, Copy)]
pub struct Segment {
    pub from: Point,
    pub to: Point,
}

#[derive(Default)]
pub struct Paths {
    /// The straight lines along the page's edges.
    pub rules: Vec<Segment>,
    /// Those that are thin, can be seen, and are no side of a larger shape.
    pub lines: Vec<Segment>,
    /// In the order of painting.
    pub shapes: Vec<Shape>,
    /// The corners of larger lines that slant, as in a chart.
    pub vertices: Vec<Point>,
    /// How many filled shapes may be letters.
    pub letters: usize,
    path: Path,
}

/// The path that is being built.
#[derive(Default)]
struct Path {
    bounds: Option<Bounds>,
    sides: Vec<Segment>,
    /// The middle lines of its thin parts.
    middles: Vec<Segment>,
    /// Those of them that are lines or rectangles, and not the strokes of a letter.
    straight: Vec<Segment>,
    parts: Vec<Part>,
    open: Option<Part>,
}

/// A connected part of a path.
struct Part {
    points: Vec<Point>,
    last: Point,
    bounds: Bounds,
    is_slanted: bool,
}

impl Paths {
    /// Follows an operator that builds a path.
    pub fn extend(&mut self, operator: &[u8], numbers: &[f32], transform: Matrix) {
        let (path, point) = (&mut self.path, |x, y| transform.point(x, y));
        match (operator, numbers) {
            (b"m", &[x, y]) => path.start(point(x, y)),
            (b"l", &[x, y]) => path.line(point(x, y)),
            (b"re", &[x, y, width, height]) => {
                path.start(point(x, y));
                for (x, y) in [(x + width, y), (x + width, y + height), (x, y + height), (x, y)] {
                    path.line(point(x, y));
                }
            }
            (b"h", _) => path.close(),
            (b"c", &[a, b, c, d, x, y]) => path.curve(Some(point(a, b)), point(c, d), point(x, y)),
            (b"v", &[c, d, x, y]) => path.curve(None, point(c, d), point(x, y)),
            (b"y", &[a, b, x, y]) => path.curve(Some(point(a, b)), point(x, y), point(x, y)),
            _ => {}
        }
    }

    /// Ends the path, and returns its bounds.
    pub fn paint(&mut self, fill: Option<Ink>, stroke: Option<Ink>, line_width: f32) -> Option<Bounds> {
        self.path.end_part();
        let Path { bounds, sides, middles, straight, parts, .. } = take(&mut self.path);
        let Some(ink) = stroke.or(fill) else { return bounds };
        append(&mut self.rules, if stroke.is_some() { &sides } else { &middles });
        if ink != Ink::White && (stroke.is_none() || line_width <= RULE_THICKNESS) {
            append(&mut self.lines, &straight);
        }
        for part in parts.iter().filter(|part| part.is_slanted && !part.is_small()) {
            append(&mut self.vertices, &part.points);
        }
        for (ink, is_filled) in [(fill, true), (stroke, false)] {
            let Some(ink) = ink else { continue };
            let first = self.shapes.len();
            for part in parts.iter().filter(|part| part.is_small()) {
                self.letters += usize::from(is_filled && part.points.len() >= LETTER_POINTS);
                self.add(part.shape(ink, is_filled), first);
            }
        }
        bounds
    }

    /// Forgets what a picture has too much of, since a part of it would mislead.
    pub fn finish(&mut self) {
        if self.rules.len() >= MAX_SEGMENTS || self.shapes.len() >= MAX_SHAPES {
            self.shapes.clear();
            self.lines.clear();
        }
        if self.rules.len() >= MAX_SEGMENTS {
            self.rules.clear();
        }
    }

    /// The shapes of the same path start at `first`.
    fn add(&mut self, shape: Shape, first: usize) {
        let (is_same_path, is_full) = (self.shapes.len() > first, self.shapes.len() >= MAX_SHAPES);
        // A filled shape with a hole, or with a blank one on it, looks like its outline.
        match self
            .shapes
            .last_mut()
            .filter(|last| last.is_filled && shape.is_filled && last.ink != Ink::White)
        {
            Some(last) if (is_same_path || shape.ink.is_blank()) && last.is_border_of(&shape) => {
                last.is_filled = false;
            }
            Some(last) if is_same_path && shape.is_border_of(last) => {
                *last = Shape { is_filled: false, ..shape }
            }
            _ if is_full => {}
            _ => self.shapes.push(shape),
        }
    }
}

fn append<T: Copy>(list: &mut Vec<T>, more: &[T]) {
    list.extend(more.iter().take(MAX_SEGMENTS - list.len()));
}

impl Path {
    fn start(&mut self, at: Point) {
        self.end_part();
        self.open = Some(Part { points: vec![at], last: at, bounds: Bounds::at(at), is_slanted: false });
    }

    fn line(&mut self, to: Point) {
        let Some(part) = &mut self.open else { return };
        let from = part.last;
        part.reach(to);
        if Bounds::between(from, to).shorter_side() <= MAX_SLANT {
            append(&mut self.sides, &[Segment { from, to }]);
        } else {
            part.is_slanted = true;
        }
    }

    fn close(&mut self) {
        if let Some(part) = &self.open {
            self.line(part.points[0]);
        }
    }

    /// Without `first`, the curve's first control point is its start.
    fn curve(&mut self, first: Option<Point>, second: Point, to: Point) {
        let Some(part) = &mut self.open else { return };
        let (from, first) = (part.last, first.unwrap_or(part.last));
        let middle = |of: fn(Point) -> f32| (of(from) + 3.0 * (of(first) + of(second)) + of(to)) / 8.0;
        part.reach(Point { x: middle(|point| point.x), y: middle(|point| point.y) });
        part.reach(to);
    }

    fn end_part(&mut self) {
        let Some(part) = self.open.take().filter(|part| part.points.len() > 1) else { return };
        let Bounds { x, y } = part.bounds;
        self.bounds = Some(self.bounds.map_or(part.bounds, |bounds| bounds.union(part.bounds)));
        if part.bounds.shorter_side() <= RULE_THICKNESS {
            let middle = part.bounds.centre();
            let (from, to) = if x.length() > y.length() {
                (Point { x: x.start, ..middle }, Point { x: x.end, ..middle })
            } else {
                (Point { y: y.start, ..middle }, Point { y: y.end, ..middle })
            };
            append(&mut self.middles, &[Segment { from, to }]);
            if part.points.len() <= RECTANGLE_POINTS && !part.is_slanted {
                append(&mut self.straight, &[Segment { from, to }]);
            }
        }
        if self.parts.len() < MAX_SHAPES {
            self.parts.push(part);
        }
    }
}

impl Part {
    fn reach(&mut self, to: Point) {
        (self.last, self.bounds) = (to, self.bounds.union(Bounds::at(to)));
        if self.points.len() < MAX_POINTS {
            self.points.push(to);
        }
    }

    fn is_small(&self) -> bool {
        self.bounds.longer_side() <= LARGEST_SHAPE
    }

    fn shape(&self, ink: Ink, is_filled: bool) -> Shape {
        let is_closed =
            is_filled || Bounds::between(self.points[0], self.last).longer_side() <= 2.0 * MAX_SLANT;
        let outline = if is_closed { Outline::of(&self.points, self.bounds) } else { Outline::Other };
        Shape { bounds: self.bounds, outline, points: self.points.clone(), ink, is_filled }
    }
}
