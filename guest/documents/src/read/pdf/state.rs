//! The part of the graphics state that decides where glyphs go, and what can be seen.

use std::rc::Rc;

use hayro_syntax::object::Dict;

use super::font::Font;
use super::geometry::{Bounds, Matrix, Placement, Point, Span};
use super::shapes::Ink;

#[derive(Clone)]
pub struct State<'a> {
    pub transform: Matrix,
    /// Around the clipping path.
    pub clip: Bounds,
    pub fill: Ink,
    pub stroke: Ink,
    line_width: f32,
    pub font: Rc<Font>,
    pub font_source: Dict<'a>,
    pub font_size: f32,
    pub character_spacing: f32,
    pub word_spacing: f32,
    stretch: f32,
    leading: f32,
    rise: f32,
    line_start: Matrix,
    pen: Matrix,
}

impl State<'_> {
    pub fn new(transform: Matrix) -> Self {
        Self {
            transform,
            clip: Bounds::ALL,
            fill: Ink::Dark,
            stroke: Ink::Dark,
            line_width: 1.0,
            font: Rc::default(),
            font_source: Dict::default(),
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

    /// Follows an operator that takes only numbers.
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
            (b"w", &[width]) => self.line_width = width,
            // One number may also be the amount of a spot colour.
            (b"scn", [_]) => self.fill = Ink::Coloured,
            (b"SCN", [_]) => self.stroke = Ink::Coloured,
            (b"g" | b"rg" | b"k" | b"sc" | b"scn", _) => self.fill = Ink::of(numbers),
            (b"G" | b"RG" | b"K" | b"SC" | b"SCN", _) => self.stroke = Ink::of(numbers),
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

    /// Whether the glyph at `place` is wholly before or after what can be seen of its line.
    pub fn cuts_off(&self, place: Placement) -> bool {
        let is_along_edge = place.direction.x.abs().max(place.direction.y.abs()) == 1.0;
        let seen = self.clip.along(place.direction).x;
        is_along_edge && (place.span.start >= seen.end || place.span.end <= seen.start)
    }

    /// In points on the page.
    pub fn line_width(&self) -> f32 {
        self.line_width * self.transform.determinant().abs().sqrt()
    }

    /// Whether glyphs are drawn as their mirror images. A font with a matrix of its own may undo that.
    pub fn is_mirrored(&self) -> bool {
        self.stretch * self.pen.then(self.transform).determinant() < 0.0
            && !self.font_source.contains_key("FontMatrix")
    }

    /// What can be seen of a picture that is drawn now.
    pub fn picture(&self) -> Bounds {
        let corner = |x, y| self.transform.point(x, y);
        let diagonal = |y| Bounds::between(corner(0.0, y), corner(1.0, 1.0 - y));
        diagonal(0.0).union(diagonal(1.0)).intersection(self.clip)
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
