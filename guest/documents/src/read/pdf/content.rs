//! Runs the drawing instructions of pages, and keeps only the text.

use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{self, Array, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::page::Page;

use super::font::Font;
use super::lines::{Line, Lines, Placement};
use super::state::{Matrix, State};
use super::streams;
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

const MAX_FORM_DEPTH: usize = 16;
const MAX_SAVED_STATES: usize = 1024;
/// The parser stops at an error as it does at the end. Reaching this operator tells them apart.
const END_MARK: &[u8] = b"\nEndOfContent\n";

#[derive(Default)]
pub struct PageText {
    pub lines: Vec<Line>,
    pub has_image: bool,
    pub has_unmapped: bool,
    pub is_damaged: bool,
}

impl PageText {
    pub fn has_text(&self) -> bool {
        let is_text =
            |character: char| !character.is_whitespace() && character != char::REPLACEMENT_CHARACTER;
        self.lines.iter().any(|line| line.text.contains(is_text))
    }
}

pub struct Interpreter {
    work: Limit,
    font_room: Limit,
    /// By the address of their source, since a font need not be a numbered object.
    fonts: BTreeMap<*const u8, Rc<Font>>,
    lines: Lines,
    page: PageText,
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

#[derive(Clone)]
struct Resources<'a> {
    fonts: Dict<'a>,
    objects: Dict<'a>,
}

impl Interpreter {
    pub fn new() -> Self {
        Self {
            work: limits::PDF_WORK,
            font_room: limits::PDF_FONTS,
            fonts: BTreeMap::new(),
            lines: Lines::new(),
            page: PageText::default(),
            forms: Vec::new(),
            replacement: None,
        }
    }

    pub fn read(&mut self, page: &Page<'_>) -> Outcome<PageText> {
        let streams: Vec<Option<Stream<'_>>> = match page.raw().get::<Array<'_>>("Contents") {
            Some(list) => {
                self.work.spend(list.data().len().saturating_mul(64))?;
                list.iter().map(Object::into_stream).collect()
            }
            None if page.raw().contains_key("Contents") => vec![page.raw().get("Contents")],
            None => Vec::new(),
        };
        let (mut content, mut room) = (Vec::new(), limits::PDF_HELD);
        for stream in streams {
            match stream {
                Some(stream) => self.append(&stream, &mut content, &mut room)?,
                None => self.page.is_damaged = true,
            }
        }
        let resources =
            Resources { fonts: page.resources().fonts.clone(), objects: page.resources().x_objects.clone() };
        self.run(content, Frame { resources, state: State::new(), saved: Vec::new(), room })?;
        self.end_replacement()?;
        Ok(PageText { lines: self.lines.take()?, ..take(&mut self.page) })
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
            ([b'T' | b'B', _] | b"cm", _) => {
                let numbers: Vec<_> =
                    operands.iter().filter_map(|&operand| operand.clone().into_f32()).collect();
                state.apply(operator, &numbers);
            }
            _ => {}
        }
        Ok(())
    }

    fn font(&mut self, resources: &Resources<'_>, name: &Name<'_>) -> Outcome<Rc<Font>> {
        let Some(dict) = resources.fonts.get::<Dict<'_>>(name) else {
            self.page.is_damaged = true;
            return Ok(Rc::default());
        };
        // Finding its end is far quicker than running as many bytes of a page.
        self.work.spend(dict.data().len() / 8)?;
        let address = dict.data().as_ptr();
        if let Some(font) = self.fonts.get(&address) {
            return Ok(font.clone());
        }
        let font = Rc::new(Font::load(&dict, &mut self.font_room, &mut self.work)?);
        self.fonts.insert(address, font.clone());
        Ok(font)
    }

    fn show(&mut self, string: &object::String<'_>, state: &mut State) -> Outcome<()> {
        for bytes in string.as_bytes().chunks(state.font.code_length()) {
            self.work.spend(4)?;
            let code = bytes.iter().fold(0, |code, byte| code << 8 | u16::from(*byte));
            let known = state.font.text(code);
            let text = known.as_deref().unwrap_or("\u{FFFD}");
            let width = state.font.width(code, text);
            // Spaced-out letters are still one word.
            let spacing = (state.character_spacing / state.font_size).clamp(-0.2, 0.2);
            let placement = state.place(width + spacing);
            if let Some(replacement) = &mut self.replacement {
                let whole = replacement.placement.get_or_insert(placement);
                (whole.start, whole.end) = (whole.start.min(placement.start), whole.end.max(placement.end));
            } else {
                self.page.has_unmapped |= known.is_none();
                self.lines.add(text, placement)?;
            }
            let word_spacing = if bytes == b" " { state.word_spacing } else { 0.0 };
            state.advance(width * state.font_size + state.character_spacing + word_spacing);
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
        let resources = match dict.get::<Dict<'_>>("Resources") {
            Some(own) => {
                let [fonts, objects] =
                    ["Font", "XObject"].map(|key| own.get::<Dict<'_>>(key).unwrap_or_default());
                self.work.spend((own.data().len() + fonts.data().len() + objects.data().len()) / 8)?;
                Resources { fonts, objects }
            }
            None => frame.resources.clone(),
        };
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
                let text =
                    properties.get::<object::String<'_>>("ActualText").map(|it| text_string(it.as_bytes()));
                self.replacement = text.map(|text| Replacement { text, placement: None, depth: 0 });
            }
            (None, _) => {}
        }
    }

    fn end_replacement(&mut self) -> Outcome<()> {
        match self.replacement.take() {
            Some(Replacement { text, placement: Some(placement), .. }) => self.lines.add(&text, placement),
            _ => Ok(()),
        }
    }
}

fn text_string(bytes: &[u8]) -> String {
    match bytes {
        [0xFE, 0xFF, rest @ ..] => {
            let units = rest.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair));
            char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
        [0xEF, 0xBB, 0xBF, rest @ ..] => String::from_utf8_lossy(rest).into(),
        latin => latin.iter().copied().map(char::from).collect(),
    }
}
