//! Which characters a font's codes stand for, and how wide they are.

mod composite;
mod metrics;
mod names;
mod numbered;
mod order;
mod program;
mod simple;
mod symbols;
mod text;
mod widths;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use hayro_cmap::{BfString, CMap};
use hayro_syntax::object::{Array, Dict, Name, Stream};

use self::composite::{Composite, Maps};
use self::metrics::Metrics;
use self::order::Order;
use self::program::Program;
use self::simple::Simple;
use self::symbols::Symbols;
use self::text::{Code, is_named};
use self::widths::Widths;
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

/// No glyph stands for more bytes of text than this.
const MAX_GLYPH_TEXT: usize = 64;
/// Widths are thousandths of the font size, except in fonts with a matrix of their own.
const USUAL_SCALE: f32 = 0.001;
/// What a font counts for besides its tables.
const LEAST_COST: usize = 512;

/// The fonts that have been loaded.
pub struct Fonts {
    /// By the address of their source, since a font need not be a numbered object.
    loaded: BTreeMap<*const u8, Rc<Font>>,
    maps: Maps,
    room: Limit,
}

pub struct Font {
    to_unicode: Option<CMap>,
    codes: Codes,
    symbols: Option<Symbols>,
    /// Loaded at the first code that the file does not explain, which for most fonts is never.
    program: OnceCell<Program>,
    order: Option<Order>,
    widths: Widths,
    /// For the codes that have no width.
    metrics: Metrics,
    scale: f32,
    height: f32,
}

enum Codes {
    Simple(Simple),
    Composite(Composite),
}

pub struct Glyph {
    pub text: Option<String>,
    /// Whether nothing but its code tells its text.
    pub is_inferred: bool,
    /// How much of its line it takes, as a share of the font size.
    pub length: f32,
}

impl Fonts {
    pub fn new() -> Self {
        Self { loaded: BTreeMap::new(), maps: Maps::default(), room: limits::PDF_FONTS }
    }

    pub fn get(&mut self, dict: &Dict<'_>, work: &mut Limit) -> Outcome<Rc<Font>> {
        // Finding its end is far quicker than running as many bytes of a page.
        work.spend(dict.data().len() / 8)?;
        let address = dict.data().as_ptr();
        if let Some(font) = self.loaded.get(&address) {
            return Ok(font.clone());
        }
        let font = Rc::new(self.load(dict, work)?);
        self.loaded.insert(address, font.clone());
        Ok(font)
    }

    /// The glyph of the code `bytes` in `font`, which was loaded from `dict`.
    pub fn glyph(&mut self, font: &Font, dict: &Dict<'_>, bytes: &[u8], work: &mut Limit) -> Outcome<Glyph> {
        let code = Code::new(font, bytes);
        let stated = font.stated(code);
        if stated.as_ref().is_some_and(|text| is_named(text) && !text.contains(is_private)) {
            return Ok(font.glyph(code, stated, font.symbols));
        }
        let program = match font.program.get() {
            Some(program) => program,
            None => {
                let program = Program::load(dict, descendant_of(dict).as_ref(), &mut self.room, work)?;
                font.program.get_or_init(|| program)
            }
        };
        Ok(font.glyph_by_program(code, stated, program))
    }

    fn load(&mut self, dict: &Dict<'_>, work: &mut Limit) -> Outcome<Font> {
        let room = &mut self.room;
        room.spend(LEAST_COST)?;
        let name = dict.get::<Name<'_>>("BaseFont");
        let name = name.as_ref().map_or("", Name::as_str);
        let mut font = Font { metrics: Metrics::of(name), symbols: Symbols::named(name), ..Font::default() };
        if let Some(stream) = dict.get::<Stream<'_>>("ToUnicode") {
            font.to_unicode = composite::parse_map(&stream, room, work)?;
        }
        match descendant_of(dict) {
            Some(descendant) => {
                room.spend(descendant.data().len())?;
                let composite = Composite::load(dict, &descendant, &mut self.maps, room, work)?;
                font.widths = if composite.is_vertical {
                    Widths::vertical(&descendant, room)?
                } else {
                    Widths::horizontal(&descendant, room)?
                };
                font.order = Order::of(name, &descendant, &font.widths);
                font.codes = Codes::Composite(composite);
            }
            None => {
                font.codes = Codes::Simple(Simple::load(dict, font.symbols, font.to_unicode.as_ref(), room)?);
                font.widths = Widths::simple(dict, room)?;
                if let Some([scale, ..]) = dict.get::<[f32; 6]>("FontMatrix") {
                    font.scale = scale;
                    font.height = font.widths.implied_height(scale);
                }
            }
        }
        Ok(font)
    }
}

impl Default for Font {
    fn default() -> Self {
        Self {
            to_unicode: None,
            codes: Codes::Simple(Simple::standard()),
            symbols: None,
            program: OnceCell::new(),
            order: None,
            widths: Widths::default(),
            metrics: Metrics::of("Helvetica"),
            scale: USUAL_SCALE,
            height: 1.0,
        }
    }
}

impl Font {
    pub fn is_vertical(&self) -> bool {
        matches!(&self.codes, Codes::Composite(composite) if composite.is_vertical)
    }

    /// How large its letters are, as a share of the font size.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// How many of `bytes` make the first code: from 1 to 4.
    pub fn code_length(&self, bytes: &[u8]) -> usize {
        match &self.codes {
            Codes::Simple(_) => 1,
            Codes::Composite(composite) => composite.code_length(bytes),
        }
    }
}

/// Whether `character` is for private use, and so means nothing outside its font.
pub fn is_private(character: char) -> bool {
    matches!(character, '\u{E000}'..='\u{F8FF}' | '\u{F0000}'..)
}

fn descendant_of<'a>(font: &Dict<'a>) -> Option<Dict<'a>> {
    font.get::<Array<'_>>("DescendantFonts")?.iter().next()
}

fn look_up(map: &CMap, code: u32) -> Option<String> {
    Some(match map.lookup_bf_string(code)? {
        BfString::Char(character) => character.into(),
        BfString::String(text) => text,
    })
}
