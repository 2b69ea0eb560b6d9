//! Runs the drawing instructions of pages, and keeps only the text and the rules.

use std::mem::take;
use std::rc::Rc;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{self, Array, Dict, Name, Object, ObjectIdentifier, Stream};

use super::file::{Page, Resources};
use super::font::{Font, Fonts};
use super::geometry::{Matrix, Placement};
use super::layout::Glyphs;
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
const MAX_SAVED_STATES: usize = 1024;
/// The parser stops at an error as it does at the end. Reaching this operator tells them apart.
const END_MARK: &[u8] = b"\nEndOfContent\n";

#[derive(Default)]
pub struct Drawing {
    pub glyphs: Glyphs,
    pub paths: Paths,
    pub has_image: bool,
    pub has_unmapped: bool,
    pub is_damaged: bool,
}

pub struct Interpreter {
    pub work: Limit,
    fonts: Fonts,
    page: Drawing,
    /// The forms that are being drawn.
    forms: Vec<ObjectIdentifier>,
    replacement: Option<Replacement>,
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
    state: State,
    saved: Vec<State>,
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
        }
    }

    pub fn draw_page(&mut self, page: &Page<'_>) -> Outcome<Drawing> {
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
        self.run(content, Frame { resources, state: State::new(), saved: Vec::new(), room })?;
        self.end_replacement()?;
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
                state.font = self.font(&frame.resources, name)?;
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
            (b"BI", _) => self.page.has_image = true,
            (b"BMC" | b"BDC", _) => self.start_marked(operands),
            (b"EMC", _) => match &mut self.replacement {
                Some(Replacement { depth: depth @ 1.., .. }) => *depth -= 1,
                _ => self.end_replacement()?,
            },
            ([b'T', _] | b"BT" | b"cm", _) => state.apply(operator, &numbers(operands)),
            (b"m" | b"l" | b"c" | b"v" | b"y" | b"h" | b"re", _) => {
                self.page.paths.extend(operator, &numbers(operands), state.transform);
            }
            (b"S" | b"s" | b"B" | b"B*" | b"b" | b"b*", _) => self.page.paths.stroke(),
            (b"f" | b"F" | b"f*", _) => self.page.paths.fill(),
            (b"n", _) => self.page.paths.discard(),
            _ => {}
        }
        Ok(())
    }

    fn font(&mut self, resources: &Resources<'_>, name: &Name<'_>) -> Outcome<Rc<Font>> {
        let Some(dict) = resources.fonts.get::<Dict<'_>>(name) else {
            self.page.is_damaged = true;
            return Ok(Rc::default());
        };
        self.fonts.get(&dict, &mut self.work)
    }

    fn show(&mut self, string: &object::String<'_>, state: &mut State) -> Outcome<()> {
        self.page.glyphs.start_string();
        let forward = if state.font.is_vertical() { -1.0 } else { 1.0 };
        let spacing =
            (forward * state.character_spacing / state.font_size).clamp(TIGHT_SPACING, LETTER_SPACING);
        let mut rest = string.as_bytes();
        while !rest.is_empty() {
            self.work.spend(4)?;
            let (bytes, after) = rest.split_at(state.font.code_length(rest).min(rest.len()));
            rest = after;
            let glyph = state.font.glyph(bytes);
            let placement = state.place(glyph.length + spacing);
            if let Some(replacement) = &mut self.replacement {
                let whole = replacement.placement.get_or_insert(placement);
                whole.span = whole.span.union(placement.span);
            } else {
                self.page.has_unmapped |= glyph.text.is_none();
                self.page.glyphs.add(glyph.text.as_deref().unwrap_or("\u{FFFD}"), placement)?;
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
            self.page.has_image = true;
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
                let text = properties
                    .get::<object::String<'_>>("ActualText")
                    .map(|it| strings::decode(it.as_bytes()));
                self.replacement = text.map(|text| Replacement { text, placement: None, depth: 0 });
            }
            (None, _) => {}
        }
    }

    fn end_replacement(&mut self) -> Outcome<()> {
        match self.replacement.take() {
            Some(Replacement { text, placement: Some(placement), .. }) => {
                self.page.glyphs.add(&text, placement)
            }
            _ => Ok(()),
        }
    }
}

fn numbers(operands: &[&Object<'_>]) -> Vec<f32> {
    operands.iter().filter_map(|&operand| operand.clone().into_f32()).collect()
}
