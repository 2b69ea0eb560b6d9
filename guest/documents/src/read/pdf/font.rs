//! Which characters a font's codes stand for, and how wide they are.

use std::collections::BTreeMap;

use hayro_cmap::{BfString, CMap};
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use pdf_encoding::{ForwardMap, MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};

use super::streams;
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

/// No glyph stands for more bytes of text than this.
const MAX_GLYPH_TEXT: usize = 64;

pub struct Font {
    to_unicode: Option<CMap>,
    codes: Codes,
    /// The last code and the width of each range of codes, by its first code.
    widths: BTreeMap<u16, (u16, f32)>,
    default_width: Option<f32>,
    /// Turns a width into a share of the font size.
    scale: f32,
}

enum Codes {
    /// One byte each, from a table with some entries replaced.
    Bytes { table: &'static ForwardMap, differences: BTreeMap<u8, Option<String>> },
    /// Two bytes each, which are UTF-16 or mean nothing by themselves.
    Pairs { are_unicode: bool },
}

impl Default for Font {
    fn default() -> Self {
        let codes = Codes::Bytes { table: &STANDARD, differences: BTreeMap::new() };
        Self { to_unicode: None, codes, widths: BTreeMap::new(), default_width: None, scale: 0.001 }
    }
}

impl Font {
    /// Counts what the font keeps against `room`, and what it decodes against `work`.
    pub fn load(dict: &Dict<'_>, room: &mut Limit, work: &mut Limit) -> Outcome<Self> {
        room.spend(512)?;
        let mut font = Self::default();
        if let Some(stream) = dict.get::<Stream<'_>>("ToUnicode") {
            let source = streams::decode(&stream, *room, work)?.bytes;
            room.spend(source.len())?;
            font.to_unicode = CMap::parse(&source, |_| None);
        }
        match dict.get::<Array<'_>>("DescendantFonts").and_then(|fonts| fonts.iter::<Dict<'_>>().next()) {
            Some(descendant) => font.load_composite(dict, &descendant, room)?,
            None => font.load_simple(dict, room, work)?,
        }
        Ok(font)
    }

    fn load_composite(&mut self, dict: &Dict<'_>, descendant: &Dict<'_>, room: &mut Limit) -> Outcome<()> {
        let is_unicode = |name: Name<'_>| name.as_str().contains("UCS2") || name.as_str().contains("UTF16");
        let are_unicode = dict.get("Encoding").is_some_and(is_unicode);
        self.codes = Codes::Pairs { are_unicode };
        room.spend(descendant.data().len())?;
        if are_unicode {
            // The widths are listed by glyph, and only the font itself knows each code's glyph.
            return Ok(());
        }
        self.default_width = Some(descendant.get("DW").unwrap_or(1000.0));
        let Some(widths) = descendant.get::<Array<'_>>("W") else { return Ok(()) };
        room.spend(widths.data().len())?;
        let mut items = widths.iter::<Object<'_>>();
        while let Some((first, next)) = items.next().and_then(Object::into_u16).zip(items.next()) {
            if let Object::Array(list) = next {
                self.add_widths(first, &list, room)?;
            } else if let Some(range) = next.into_u16().zip(items.next().and_then(Object::into_f32)) {
                self.widths.insert(first, range);
            }
        }
        Ok(())
    }

    fn load_simple(&mut self, dict: &Dict<'_>, room: &mut Limit, work: &mut Limit) -> Outcome<()> {
        if let Some(widths) = dict.get("Widths") {
            self.add_widths(dict.get("FirstChar").unwrap_or(0), &widths, room)?;
        }
        if let Some([scale, ..]) = dict.get::<[f32; 6]>("FontMatrix") {
            self.scale = scale;
        }
        let name = dict.get::<Name<'_>>("BaseFont");
        let name = name.as_ref().map_or("", Name::as_str);
        self.default_width = name.starts_with("Courier").then_some(600.0);

        let encoding = dict.get::<Dict<'_>>("Encoding").unwrap_or_default();
        let base = dict.get::<Name<'_>>("Encoding").or_else(|| encoding.get("BaseEncoding"));
        let table = match (base.as_ref().map(Name::as_str), name) {
            (_, "Symbol") => &SYMBOL,
            (_, "ZapfDingbats") => &ZDINGBAT,
            (Some("WinAnsiEncoding"), _) => &WINANSI,
            (Some("MacRomanEncoding"), _) => &MACROMAN,
            (Some("MacExpertEncoding"), _) => &MACEXPERT,
            _ => &STANDARD,
        };
        let mut differences = BTreeMap::new();
        let program = dict.get::<Dict<'_>>("FontDescriptor").and_then(|it| it.get::<Stream<'_>>("FontFile"));
        if let Some(program) = program.filter(|_| base.is_none() && self.to_unicode.is_none()) {
            differences.extend(built_in_encoding(&streams::decode(&program, limits::PDF_FONTS, work)?.bytes));
        }
        if let Some(listed) = encoding.get::<Array<'_>>("Differences") {
            room.spend(listed.data().len())?;
            differences.extend(listed_encoding(&listed));
        }
        room.spend(differences.len() * 8)?;
        self.codes = Codes::Bytes { table, differences };
        Ok(())
    }

    fn add_widths(&mut self, first: u16, widths: &Array<'_>, room: &mut Limit) -> Outcome<()> {
        room.spend(widths.data().len() * 2)?;
        self.widths.extend((first..=u16::MAX).zip(widths.iter()).map(|(code, width)| (code, (code, width))));
        Ok(())
    }

    pub fn code_length(&self) -> usize {
        if matches!(self.codes, Codes::Bytes { .. }) { 1 } else { 2 }
    }

    pub fn text(&self, code: u16) -> Option<String> {
        let text =
            match (self.to_unicode.as_ref().and_then(|map| map.lookup_bf_string(code.into())), &self.codes) {
                (Some(BfString::Char(character)), _) => character.into(),
                (Some(BfString::String(text)), _) => text,
                (None, Codes::Pairs { are_unicode }) => {
                    char::from_u32(code.into()).filter(|_| *are_unicode)?.into()
                }
                (None, Codes::Bytes { table, differences }) => match differences.get(&(code as u8)) {
                    Some(replaced) => replaced.clone()?,
                    None => table.get(code as u8)?.into(),
                },
            };
        (text.len() <= MAX_GLYPH_TEXT).then_some(text)
    }

    /// As a share of the font size.
    pub fn width(&self, code: u16, text: &str) -> f32 {
        let listed = self.widths.range(..=code).next_back().filter(|(_, (last, _))| code <= *last);
        let width = listed.map(|(_, (_, width))| *width).or(self.default_width);
        width.map_or_else(|| text.chars().map(usual_width).sum(), |width| width * self.scale)
    }
}

/// The standard fonts come without widths. This is near enough to tell gaps between words.
fn usual_width(character: char) -> f32 {
    match character {
        ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '!' | '\'' | '/' => 0.27,
        'r' | '(' | ')' | '-' => 0.33,
        'm' | 'M' | 'W' | '%' | '@' => 0.86,
        'A'..='Z' | 'w' => 0.69,
        '\u{2E80}'.. => 1.0,
        _ => 0.53,
    }
}

/// A `Differences` array: a code, then the names of the glyphs from that code on.
fn listed_encoding(listed: &Array<'_>) -> impl Iterator<Item = (u8, Option<String>)> {
    let mut next_code = None::<u8>;
    listed.iter().filter_map(move |item| {
        let Object::Name(name) = item else {
            next_code = item.into_u8();
            return None;
        };
        let code = next_code?;
        next_code = code.checked_add(1);
        Some((code, glyph_text(name.as_str())))
    })
}

/// The lines such as `dup 12 /fi put` in a Type 1 font. TeX's fonts have no other encoding.
fn built_in_encoding(program: &[u8]) -> impl Iterator<Item = (u8, Option<String>)> {
    program.split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(|line| {
        let (code, name) =
            str::from_utf8(line).ok()?.strip_prefix("dup ")?.strip_suffix(" put")?.split_once('/')?;
        Some((code.trim().parse().ok()?, glyph_text(name)))
    })
}

/// Reads a glyph name such as `eacute`, `uni20AC`, `f_i` or `a.sc`.
fn glyph_text(name: &str) -> Option<String> {
    let part = |part: &str| {
        let numbered = || {
            let digits = part.strip_prefix("uni").or_else(|| part.strip_prefix('u'))?;
            char::from_u32(u32::from_str_radix(digits, 16).ok()?).map(String::from)
        };
        pdf_encoding::glyphname_to_unicode(part).map(String::from).or_else(numbered)
    };
    name.split('.').next().filter(|name| name.len() <= MAX_GLYPH_TEXT)?.split('_').map(part).collect()
}
