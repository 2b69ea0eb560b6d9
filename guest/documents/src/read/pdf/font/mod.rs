//! Which characters a font's codes stand for, and how wide they are.

mod composite;
mod metrics;
mod simple;
mod truetype;
mod widths;

use std::collections::BTreeMap;
use std::rc::Rc;

use hayro_cmap::{BfString, CMap};
use hayro_syntax::object::{Array, Dict, Name, Stream};

use self::composite::{Composite, Maps};
use self::metrics::Metrics;
use self::simple::Simple;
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

    fn load(&mut self, dict: &Dict<'_>, work: &mut Limit) -> Outcome<Font> {
        let room = &mut self.room;
        room.spend(LEAST_COST)?;
        let name = dict.get::<Name<'_>>("BaseFont");
        let name = name.as_ref().map_or("", Name::as_str);
        let mut font = Font { metrics: Metrics::of(name), ..Font::default() };
        if let Some(stream) = dict.get::<Stream<'_>>("ToUnicode") {
            font.to_unicode = composite::parse_map(&stream, room, work)?;
        }
        match dict.get::<Array<'_>>("DescendantFonts").and_then(|fonts| fonts.iter::<Dict<'_>>().next()) {
            Some(descendant) => {
                room.spend(descendant.data().len())?;
                let composite = Composite::load(dict, &descendant, &mut self.maps, room, work)?;
                font.widths = if composite.is_vertical {
                    Widths::vertical(&descendant, room)?
                } else {
                    Widths::horizontal(&descendant, room)?
                };
                font.codes = Codes::Composite(composite);
            }
            None => {
                font.codes = Codes::Simple(Simple::load(dict, name, room, work)?);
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

    pub fn glyph(&self, bytes: &[u8]) -> Glyph {
        let code = bytes.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
        let mapped = self.to_unicode.as_ref().and_then(|map| look_up(map, code));
        let (text, number) = match &self.codes {
            Codes::Simple(simple) => (mapped.or_else(|| simple.text(code as u8)), code),
            Codes::Composite(composite) => {
                let number = composite.glyph_number(code, bytes.len());
                let numbered = || look_up_number(self.to_unicode.as_ref()?, code, bytes.len());
                (mapped.or_else(|| composite.text(code, number)).or_else(numbered), number)
            }
        };
        let text = text.filter(|text| text.len() <= MAX_GLYPH_TEXT);
        let length = match self.widths.get(number) {
            Some(width) => width * self.scale,
            None => self.metrics.width(code, text.as_deref().unwrap_or("?")) * USUAL_SCALE,
        };
        Glyph { text, length }
    }
}

/// Some writers list characters in the form that is meant for the numbers of glyphs.
fn look_up_number(map: &CMap, code: u32, length: usize) -> Option<String> {
    let number = map.lookup_cid_code(code, length as u8).filter(|_| map.base().is_none())?;
    char::from_u32(number).map(String::from)
}

fn look_up(map: &CMap, code: u32) -> Option<String> {
    Some(match map.lookup_bf_string(code)? {
        BfString::Char(character) => character.into(),
        BfString::String(text) => text,
    })
}
