//! The part of the graphics state that decides where glyphs go.

use std::rc::Rc;

use super::font::Font;
use super::geometry::{Matrix, Placement, Point, Span};

#[derive(Clone)]
pub struct State {
    pub transform: Matrix,
    pub font: Rc<Font>,
    pub font_size: f32,
    pub character_spacing: f32,
    pub word_spacing: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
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
            rise: 0.0,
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
            (b"Ts", &[rise]) => self.rise = rise,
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

    /// Moves the pen to the right, or up if the font is vertical.
    pub fn advance(&mut self, distance: f32) {
        self.pen = if self.font.is_vertical() {
            self.pen.moved(0.0, distance)
        } else {
            self.pen.moved(distance * self.stretch, 0.0)
        };
    }

    /// Where a glyph goes that takes `length` of its line, as a share of the font size.
    pub fn place(&self, length: f32) -> Placement {
        let scale = Matrix([self.font_size * self.stretch, 0.0, 0.0, self.font_size, 0.0, self.rise]);
        let [a, b, c, d, x, y] = scale.then(self.pen).then(self.transform).0;
        let (right, up) = (Point { x: a, y: b }, Point { x: c, y: d });
        let (forward, across) =
            if self.font.is_vertical() { (Point { x: -c, y: -d }, right) } else { (right, up) };
        let unit = (forward.x * forward.x + forward.y * forward.y).sqrt().max(f32::MIN_POSITIVE);
        let direction = Point { x: forward.x / unit, y: forward.y / unit };
        let origin = Point { x, y }.along(direction);
        Placement {
            direction,
            span: Span { start: origin.x, end: origin.x + length * unit },
            baseline: origin.y,
            size: across.along(direction).y.abs() * self.font.height(),
        }
    }
}
