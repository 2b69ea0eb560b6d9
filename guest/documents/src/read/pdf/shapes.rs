//! The small parts of paths, of which tick boxes and their ticks are made.

use super::geometry::{Bounds, Point};

/// The share of its bounds that a rectangle fills, even with round corners.
const RECTANGLE_FILL: f32 = 0.86;
/// How far the points of a circle are from its centre, as a share of its radius.
const CIRCLE_RADIUS: std::ops::Range<f32> = 0.85..1.15;
const LEAST_CIRCLE_POINTS: usize = 6;

/// As much of a colour as tells a tick from the paper, and a box from a chart's legend.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ink {
    White,
    Pale,
    Dark,
    /// Any other colour, or one that is not known.
    Coloured,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outline {
    Rectangle,
    Circle,
    Other,
}

#[derive(Clone)]
pub struct Shape {
    pub bounds: Bounds,
    pub outline: Outline,
    /// Its first corners, and the middles of its curves.
    pub points: Vec<Point>,
    pub ink: Ink,
    pub is_filled: bool,
}

impl Ink {
    /// Of a grey, RGB or CMYK colour.
    pub fn of(components: &[f32]) -> Self {
        let [red, green, blue] = match *components {
            [grey] => [grey; 3],
            [red, green, blue] => [red, green, blue],
            [cyan, magenta, yellow, black] => [cyan, magenta, yellow].map(|ink| (1.0 - ink) * (1.0 - black)),
            _ => return Self::Coloured,
        };
        match (red.min(green).min(blue), red.max(green).max(blue)) {
            (0.97.., _) => Self::White,
            (0.85.., _) => Self::Pale,
            (_, ..0.35) => Self::Dark,
            _ => Self::Coloured,
        }
    }

    pub fn is_blank(self) -> bool {
        matches!(self, Self::White | Self::Pale)
    }
}

impl Outline {
    /// Of the closed line through `points`.
    pub fn of(points: &[Point], bounds: Bounds) -> Self {
        let centre = bounds.centre();
        let scaled = |point: &Point| {
            (2.0 * (point.x - centre.x) / bounds.x.length(), 2.0 * (point.y - centre.y) / bounds.y.length())
        };
        let is_round = |(x, y): (f32, f32)| CIRCLE_RADIUS.contains(&(x * x + y * y).sqrt());
        if points.len() >= LEAST_CIRCLE_POINTS && points.iter().map(scaled).all(is_round) {
            return Self::Circle;
        }
        let sides = points.iter().map(scaled).zip(points.iter().cycle().skip(1).map(scaled));
        let filled = sides.map(|((x, y), (next_x, next_y))| x * next_y - next_x * y).sum::<f32>().abs() / 8.0;
        if filled >= RECTANGLE_FILL { Self::Rectangle } else { Self::Other }
    }
}

impl Shape {
    pub fn is_seen(&self) -> bool {
        if self.is_filled { !self.ink.is_blank() } else { self.ink != Ink::White }
    }

    /// Whether `inner` leaves only a border of this shape.
    pub fn is_border_of(&self, inner: &Self) -> bool {
        let (outer, side) = (self.bounds, self.bounds.longer_side());
        let borders = [
            inner.bounds.x.start - outer.x.start,
            outer.x.end - inner.bounds.x.end,
            inner.bounds.y.start - outer.y.start,
            outer.y.end - inner.bounds.y.end,
        ];
        self.outline != Outline::Other
            && inner.outline != Outline::Other
            && borders.iter().all(|border| *border > 0.0 && *border < side / 5.0)
    }

    /// Whether its line runs through `area`, and not only around it.
    pub fn crosses(&self, area: Bounds) -> bool {
        self.points.windows(2).any(|side| {
            let at = |share: f32| Point {
                x: side[0].x + share * (side[1].x - side[0].x),
                y: side[0].y + share * (side[1].y - side[0].y),
            };
            [0.0, 0.25, 0.5, 0.75, 1.0].into_iter().any(|share| area.contains(at(share)))
        })
    }

    #[must_use]
    pub fn along(mut self, direction: Point) -> Self {
        self.bounds = self.bounds.along(direction);
        self.points.iter_mut().for_each(|point| *point = point.along(direction));
        self
    }
}
