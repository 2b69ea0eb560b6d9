//! Places on a page. Text is measured along and across its own direction, so that rotated and vertical text
//! reads like any other: a line runs towards higher `x`, and the next one has a lower `y`.

/// The cosine of the angle within which two directions count as one.
const SAME_DIRECTION: f32 = 0.9;

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}

impl Point {
    pub const RIGHT: Self = Self { x: 1.0, y: 0.0 };

    /// This point of the page as it is measured for text of `direction`.
    pub fn along(self, direction: Self) -> Self {
        Self {
            x: self.x * direction.x + self.y * direction.y,
            y: self.y * direction.x - self.x * direction.y,
        }
    }

    pub fn is_parallel_to(self, other: Self) -> bool {
        self.along(other).x > SAME_DIRECTION
    }
}

#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: f32,
    pub end: f32,
}

impl Span {
    pub fn between(one: f32, other: f32) -> Self {
        Self { start: one.min(other), end: one.max(other) }
    }

    pub fn length(self) -> f32 {
        self.end - self.start
    }

    pub fn middle(self) -> f32 {
        self.start.midpoint(self.end)
    }

    pub fn contains(self, position: f32) -> bool {
        (self.start..=self.end).contains(&position)
    }

    pub fn widened(self, margin: f32) -> Self {
        Self { start: self.start - margin, end: self.end + margin }
    }

    pub fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// The length that both cover. It is negative by their distance if they are apart.
    pub fn overlap(self, other: Self) -> f32 {
        self.end.min(other.end) - self.start.max(other.start)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub direction: Point,
    pub span: Span,
    pub baseline: f32,
    pub size: f32,
}

impl Placement {
    /// Whether both are on one line, give or take `shift` of the larger size.
    pub fn is_level_with(self, other: Self, shift: f32) -> bool {
        self.direction.is_parallel_to(other.direction)
            && (self.baseline - other.baseline).abs() <= shift * self.size.max(other.size)
    }

    /// The middle of its letters, as it is measured for text of `direction`.
    pub fn centre(self, direction: Point) -> Point {
        let own = Point { x: self.span.middle(), y: self.baseline + self.size / 3.0 };
        own.along(direction.along(self.direction))
    }
}

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    pub const MIRROR: Self = Self([1.0, 0.0, 0.0, -1.0, 0.0, 0.0]);

    /// By how much areas grow. It is negative if they are mirrored.
    pub fn determinant(self) -> f32 {
        let [a, b, c, d, ..] = self.0;
        a * d - b * c
    }

    /// This transformation, followed by `outer`.
    #[must_use]
    pub fn then(self, outer: Self) -> Self {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, outer.0);
        Self([
            a * g + b * i,
            a * h + b * j,
            c * g + d * i,
            c * h + d * j,
            e * g + f * i + k,
            e * h + f * j + l,
        ])
    }

    pub fn moved(self, x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }

    pub fn point(self, x: f32, y: f32) -> Point {
        let [.., x, y] = self.moved(x, y).0;
        Point { x, y }
    }
}

/// An upright rectangle.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub x: Span,
    pub y: Span,
}

impl Bounds {
    pub const ALL: Self = {
        let all = Span { start: f32::MIN, end: f32::MAX };
        Self { x: all, y: all }
    };

    pub fn between(one: Point, other: Point) -> Self {
        Self { x: Span::between(one.x, other.x), y: Span::between(one.y, other.y) }
    }

    pub fn at(point: Point) -> Self {
        Self::between(point, point)
    }

    /// These bounds of the page as they are measured for text of `direction`, which is along an edge.
    pub fn along(self, direction: Point) -> Self {
        let [one, _, _, other] = self.corners();
        Self::between(one.along(direction), other.along(direction))
    }

    /// `view` must keep edges upright.
    pub fn seen_through(self, view: Matrix) -> Self {
        Self::between(view.point(self.x.start, self.y.start), view.point(self.x.end, self.y.end))
    }

    pub fn corners(self) -> [Point; 4] {
        let Self { x, y } = self;
        [(x.start, y.start), (x.end, y.start), (x.start, y.end), (x.end, y.end)].map(|(x, y)| Point { x, y })
    }

    pub fn centre(self) -> Point {
        Point { x: self.x.middle(), y: self.y.middle() }
    }

    pub fn longer_side(self) -> f32 {
        self.x.length().max(self.y.length())
    }

    /// Negative if the bounds are empty.
    pub fn shorter_side(self) -> f32 {
        self.x.length().min(self.y.length())
    }

    pub fn area(self) -> f32 {
        self.x.length().max(0.0) * self.y.length().max(0.0)
    }

    pub fn contains(self, point: Point) -> bool {
        self.x.contains(point.x) && self.y.contains(point.y)
    }

    pub fn widened(self, margin: f32) -> Self {
        Self { x: self.x.widened(margin), y: self.y.widened(margin) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { x: self.x.union(other.x), y: self.y.union(other.y) }
    }

    pub fn intersection(self, other: Self) -> Self {
        let common =
            |one: Span, other: Span| Span { start: one.start.max(other.start), end: one.end.min(other.end) };
        Self { x: common(self.x, other.x), y: common(self.y, other.y) }
    }
}
