//! Runs the drawing instructions of pages, and keeps the text, and where paths and pictures are.

use std::mem::take;
use std::rc::Rc;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{self, Array, Dict, Name, Object, ObjectIdentifier, Stream};

use super::file::{Page, Resources};
use super::font::{Fonts, is_private};
use super::geometry::{Matrix, Placement};
use super::layout::Glyphs;
use super::marks::Pictures;
use super::paths::Paths;
use super::state::State;
use super::{streams, strings};
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

const MAX_FORM_DEPTH: usize = 16;
/// Letters that are spaced out by up to this share of their size are still one word.
const LETTER_SPACING: f32 = 0.2;
/// Letters that are drawn together more than this still reach as far.
const TIGHT_SPACING: f32 = -0.05;
/// A picture with no more pixels in either direction is a shade, or a rule.
const PLAIN_PIXELS: u32 = 4;
const MAX_SAVED_STATES: usize = 1024;
/// The parser stops at an error as it does at the end. Reaching this operator tells them apart.
const END_MARK: &[u8] = b"\nEndOfContent\n";

#[derive(Default)]
pub struct Drawing {
    pub glyphs: Glyphs,
    pub paths: Paths,
    pub pictures: Pictures,
    pub has_unmapped: bool,
    /// Whether the text of any glyph is inferred from its code alone.
    pub has_inferred: bool,
    pub is_damaged: bool,
    pub mirrored_glyphs: usize,
}

pub struct Interpreter {
    pub work: Limit,
    fonts: Fonts,
    page: Drawing,
    /// The forms that are being drawn.
    forms: Vec<ObjectIdentifier>,
    replacement: Option<Replacement>,
    /// Whether the path that is being built will clip.
    is_clipping: bool,
}

/// `ActualText`: what some glyphs stand for together, as with ligatures and Indic scripts.
struct Replacement {
    text: String,
    placement: Option<Placement>,
    /// How many marked sequences are open within it.
    depth: usize,
}

/// One page or form that is being drawn.
struct Frame<'a> {
    resources: Resources<'a>,
    state: State<'a>,
    saved: Vec<State<'a>>,
    /// What is left for the streams of the forms that it draws.
    room: Limit,
}

impl Interpreter {
    pub fn new() -> Self {
        Self {
            work: limits::PDF_WORK,
            fonts: Fonts::new(),
            page: Drawing::default(),
            forms: Vec::new(),
            replacement: None,
            is_clipping: false,
        }
    }

    pub fn draw_page(&mut self, page: &Page<'_>, view: Matrix) -> Outcome<Drawing> {
        let streams: Vec<Option<Stream<'_>>> = match page.dict.get::<Array<'_>>("Contents") {
            Some(list) => {
                self.work.spend(list.data().len().saturating_mul(64))?;
                list.iter().map(Object::into_stream).collect()
            }
            None if page.dict.contains_key("Contents") => vec![page.dict.get("Contents")],
            None => Vec::new(),
        };
        let (mut content, mut room) = (Vec::new(), limits::PDF_HELD);
        for stream in streams {
            match stream {
                Some(stream) => self.append(&stream, &mut content, &mut room)?,
                None => self.page.is_damaged = true,
            }
        }
        let resources = page.resources.clone();
        self.run(content, Frame { resources, state: State::new(view), saved: Vec::new(), room })?;
        self.end_replacement()?;
        self.page.paths.finish();
        Ok(take(&mut self.page))
    }

    fn append(&mut self, stream: &Stream<'_>, content: &mut Vec<u8>, room: &mut Limit) -> Outcome<()> {
        let decoded = streams::decode(stream, *room, &mut self.work)?;
        room.spend(decoded.bytes.len())?;
        self.page.is_damaged |= decoded.is_damaged;
        content.reserve(decoded.bytes.len() + 1 + END_MARK.len());
        content.extend(decoded.bytes);
        content.push(b'\n');
        Ok(())
    }

    fn run(&mut self, mut content: Vec<u8>, mut frame: Frame<'_>) -> Outcome<()> {
        content.extend(END_MARK);
        let mut instructions = UntypedIter::new(&content);
        while let Some(instruction) = instructions.next() {
            if **instruction.operator == *END_MARK.trim_ascii() {
                return Ok(());
            }
            let operands: Vec<_> = instruction.operands().collect();
            self.execute(instruction.operator, &operands, &mut frame)?;
        }
        self.page.is_damaged = true;
        Ok(())
    }

    fn execute(&mut self, operator: &[u8], operands: &[&Object<'_>], frame: &mut Frame<'_>) -> Outcome<()> {
        let state = &mut frame.state;
        match (operator, operands) {
            (b"q", _) if frame.saved.len() < MAX_SAVED_STATES => frame.saved.push(state.clone()),
            (b"Q", _) => frame.state = frame.saved.pop().unwrap_or_else(|| frame.state.clone()),
            (b"Tf", [Object::Name(name), Object::Number(size)]) => {
                self.set_font(frame.resources.fonts.get(name), state)?;
                state.font_size = size.as_f32();
            }
            (b"Tj", [Object::String(text)]) => self.show(text, state)?,
            (b"'" | b"\"", [spacings @ .., Object::String(text)]) => {
                if let [Object::Number(word), Object::Number(character)] = spacings {
                    (state.word_spacing, state.character_spacing) = (word.as_f32(), character.as_f32());
                }
                state.next_line();
                self.show(text, state)?;
            }
            (b"TJ", [Object::Array(items)]) => {
                for item in items.iter() {
                    match item {
                        Object::String(text) => self.show(&text, state)?,
                        Object::Number(shift) => state.advance(-shift.as_f32() / 1000.0 * state.font_size),
                        _ => {}
                    }
                }
            }
            (b"Do", [Object::Name(name)]) => self.draw(name, frame)?,
            (b"BI", [Object::Stream(picture)]) => self.add_picture(picture.dict(), None, state),
            (b"BMC" | b"BDC", _) => self.start_marked(operands),
            (b"EMC", _) => match &mut self.replacement {
                Some(Replacement { depth: depth @ 1.., .. }) => *depth -= 1,
                _ => self.end_replacement()?,
            },
            (b"m" | b"l" | b"c" | b"v" | b"y" | b"h" | b"re", _) => {
                self.page.paths.extend(operator, &numbers(operands), state.transform);
            }
            (b"W" | b"W*", _) => self.is_clipping = true,
            (b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*" | b"f" | b"F" | b"f*" | b"n", _) => {
                self.paint(operator[0], state)
            }
            _ => state.apply(operator, &numbers(operands)),
        }
        Ok(())
    }

    fn paint(&mut self, operator: u8, state: &mut State<'_>) {
        if matches!(operator, b's' | b'b') {
            self.page.paths.extend(b"h", &[], state.transform);
        }
        let fill = matches!(operator, b'f' | b'F' | b'B' | b'b').then_some(state.fill);
        let stroke = matches!(operator, b'S' | b's' | b'B' | b'b').then_some(state.stroke);
        let bounds = self.page.paths.paint(fill, stroke, state.line_width());
        if take(&mut self.is_clipping) {
            state.clip = state.clip.intersection(bounds.unwrap_or(state.clip));
        }
    }

    fn add_picture(&mut self, dict: &Dict<'_>, source: Option<ObjectIdentifier>, state: &State<'_>) {
        let is_few = |keys: [&str; 2]| {
            keys.iter().find_map(|key| dict.get::<u32>(key)).is_some_and(|pixels| pixels <= PLAIN_PIXELS)
        };
        if state.picture().area() > 0.0 {
            self.page.pictures.add(
                state.picture(),
                source,
                is_few(["Width", "W"]) && is_few(["Height", "H"]),
            );
        }
    }

    fn set_font<'a>(&mut self, dict: Option<Dict<'a>>, state: &mut State<'a>) -> Outcome<()> {
        self.page.is_damaged |= dict.is_none();
        state.font = match &dict {
            Some(dict) => self.fonts.get(dict, &mut self.work)?,
            None => Rc::default(),
        };
        state.font_source = dict.unwrap_or_default();
        Ok(())
    }

    fn show(&mut self, string: &object::String<'_>, state: &mut State<'_>) -> Outcome<()> {
        self.page.glyphs.start_string();
        let forward = if state.font.is_vertical() { -1.0 } else { 1.0 };
        let spacing =
            (forward * state.character_spacing / state.font_size).clamp(TIGHT_SPACING, LETTER_SPACING);
        let is_mirrored = state.is_mirrored();
        let mut rest = string.as_bytes();
        while !rest.is_empty() {
            self.work.spend(4)?;
            let (bytes, after) = rest.split_at(state.font.code_length(rest).min(rest.len()));
            rest = after;
            let glyph = self.fonts.glyph(&state.font, &state.font_source, bytes, &mut self.work)?;
            let placement = state.place(glyph.length + spacing);
            if let Some(replacement) = &mut self.replacement {
                let whole = replacement.placement.get_or_insert(placement);
                whole.span = whole.span.union(placement.span);
            } else {
                self.page.has_unmapped |= glyph.text.is_none();
                self.page.has_inferred |= glyph.is_inferred;
                self.page.mirrored_glyphs += usize::from(is_mirrored);
                let text = glyph.text.as_deref().unwrap_or("\u{FFFD}");
                self.page.glyphs.add(text, placement, state.cuts_off(placement))?;
            }
            let word_spacing = if bytes == b" " { state.word_spacing } else { 0.0 };
            state.advance(forward * glyph.length * state.font_size + state.character_spacing + word_spacing);
        }
        Ok(())
    }

    fn draw(&mut self, name: &Name<'_>, frame: &Frame<'_>) -> Outcome<()> {
        let Some(stream) = frame.resources.objects.get::<Stream<'_>>(name) else {
            self.page.is_damaged = true;
            return Ok(());
        };
        let dict = stream.dict();
        self.work.spend(dict.data().len())?;
        if dict.get::<Name<'_>>("Subtype").is_some_and(|subtype| subtype.as_str() == "Image") {
            self.add_picture(dict, Some(stream.obj_id()), &frame.state);
            return Ok(());
        }
        if self.forms.len() == MAX_FORM_DEPTH || self.forms.contains(&stream.obj_id()) {
            self.page.is_damaged = true;
            return Ok(());
        }
        let resources = Resources::of(dict, &mut self.work)?.unwrap_or_else(|| frame.resources.clone());
        let (mut content, mut room, mut state) = (Vec::new(), frame.room, frame.state.clone());
        self.append(&stream, &mut content, &mut room)?;
        state.transform = dict.get("Matrix").map_or(Matrix::IDENTITY, Matrix).then(state.transform);
        self.forms.push(stream.obj_id());
        self.run(content, Frame { resources, state, saved: Vec::new(), room })?;
        self.forms.pop();
        Ok(())
    }

    fn start_marked(&mut self, operands: &[&Object<'_>]) {
        match (&mut self.replacement, operands) {
            (Some(replacement), _) => replacement.depth += 1,
            (None, [_, Object::Dict(properties)]) => {
                // The font may know more than a writer that has given up.
                let is_unknown = |character| matches!(character, '\0' | '\u{FFFD}') || is_private(character);
                let text = properties
                    .get::<object::String<'_>>("ActualText")
                    .map(|it| strings::decode(it.as_bytes()))
                    .filter(|text| !text.contains(is_unknown));
                self.replacement = text.map(|text| Replacement { text, placement: None, depth: 0 });
            }
            (None, _) => {}
        }
    }

    fn end_replacement(&mut self) -> Outcome<()> {
        match self.replacement.take() {
            Some(Replacement { text, placement: Some(placement), .. }) => {
                self.page.glyphs.add(&text, placement, false)
            }
            _ => Ok(()),
        }
    }
}

fn numbers(operands: &[&Object<'_>]) -> Vec<f32> {
    operands.iter().filter_map(|&operand| operand.clone().into_f32()).collect()
}
