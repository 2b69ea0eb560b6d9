//! The part of the graphics state that decides where glyphs go.

use std::rc::Rc;

use super::font::Font;
use super::lines::Placement;

#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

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

    fn moved(self, x: f32, y: f32) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y]).then(self)
    }
}

#[derive(Clone)]
pub struct State {
    pub transform: Matrix,
    pub font: Rc<Font>,
    pub font_size: f32,
    pub character_spacing: f32,
    pub word_spacing: f32,
    stretch: f32,
    leading: f32,
    line_start: Matrix,
    pen: Matrix,
}

impl State {
    pub fn new() -> Self {
        Self {
            transform: Matrix::IDENTITY,
            font: Rc::default(),
            font_size: 1.0,
            character_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
            line_start: Matrix::IDENTITY,
            pen: Matrix::IDENTITY,
        }
    }

    /// Follows an operator that takes only numbers. Those that do not affect text are ignored.
    pub fn apply(&mut self, operator: &[u8], numbers: &[f32]) {
        match (operator, numbers) {
            (b"cm", &[a, b, c, d, e, f]) => self.transform = Matrix([a, b, c, d, e, f]).then(self.transform),
            (b"BT", _) => self.start_line(Matrix::IDENTITY),
            (b"Tm", &[a, b, c, d, e, f]) => self.start_line(Matrix([a, b, c, d, e, f])),
            (b"Td", &[x, y]) => self.start_line(self.line_start.moved(x, y)),
            (b"TD", &[x, y]) => {
                self.leading = -y;
                self.start_line(self.line_start.moved(x, y));
            }
            (b"T*", _) => self.next_line(),
            (b"TL", &[leading]) => self.leading = leading,
            (b"Tc", &[spacing]) => self.character_spacing = spacing,
            (b"Tw", &[spacing]) => self.word_spacing = spacing,
            (b"Tz", &[percent]) => self.stretch = percent / 100.0,
            _ => {}
        }
    }

    pub fn next_line(&mut self) {
        self.start_line(self.line_start.moved(0.0, -self.leading));
    }

    fn start_line(&mut self, start: Matrix) {
        (self.line_start, self.pen) = (start, start);
    }

    pub fn advance(&mut self, distance: f32) {
        self.pen = self.pen.moved(distance * self.stretch, 0.0);
    }

    /// Where a glyph of this `width` goes, measured along and across the direction of its text, so
    /// that rotated pages read like any other.
    pub fn place(&self, width: f32) -> Placement {
        let scale = Matrix([self.font_size * self.stretch, 0.0, 0.0, self.font_size, 0.0, 0.0]);
        let [a, b, c, d, x, y] = scale.then(self.pen).then(self.transform).0;
        let length = (a * a + b * b).sqrt().max(f32::MIN_POSITIVE);
        let direction = (a / length, b / length);
        let start = x * direction.0 + y * direction.1;
        Placement {
            direction,
            start,
            end: start + width * length,
            baseline: y * direction.0 - x * direction.1,
            size: (d * direction.0 - c * direction.1).abs(),
        }
    }
}
