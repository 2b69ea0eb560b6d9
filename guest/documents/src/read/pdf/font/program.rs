//! What an embedded font says of its own glyphs: the encoding of a Type 1 or CFF font, and the `cmap` and `post`
//! tables of a TrueType or OpenType font.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hayro_syntax::object::{Dict, Stream};
use memchr::memmem;
use ttf_parser::{GlyphId, PlatformId, RawFace, Tag, cff, cmap, head, loca, maxp, name, name_id, post};

use super::symbols::Symbols;
use super::{MAX_GLYPH_TEXT, names, numbered};
use crate::read::limits::{self, Limit};
use crate::read::pdf::streams;
use crate::read::problem::Outcome;

/// Radicals share their glyphs with the ideographs, which text is far more likely to mean.
const RADICALS: RangeInclusive<char> = '\u{2E80}'..='\u{2FDF}';
/// Where a font of symbols has its codes.
const SYMBOL_CODES: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';
/// Finding a glyph's name takes a step for each name before it. Glyphs past this many steps stay unnamed.
const MAX_NAME_STEPS: usize = 4 << 20;
/// What looking up every character counts for.
const CMAP_COST: usize = 64 << 10;
/// Spaces come early in a font. The empty glyphs past this number are those that a subset leaves out.
const MAX_BLANK: u16 = 1024;
const NAME_COST: usize = 64;

/// The texts of glyphs: by their code in a simple font, and by their number in a composite one.
#[derive(Default)]
pub struct Program {
    /// NUL where there is none.
    characters: Vec<char>,
    /// From the names of the glyphs that have no character. A name may be unknown.
    named: BTreeMap<u16, Option<String>>,
    /// By code, for the names that only repeat it.
    inferred: BTreeMap<u8, char>,
    /// By the name that the font gives itself.
    pub symbols: Option<Symbols>,
}

impl Program {
    pub fn load(
        font: &Dict<'_>,
        descendant: Option<&Dict<'_>>,
        room: &mut Limit,
        work: &mut Limit,
    ) -> Outcome<Self> {
        let Some(stream) = stream_of(descendant.unwrap_or(font)) else { return Ok(Self::default()) };
        let bytes = streams::decode(&stream, limits::PDF_HELD, work)?.bytes;
        let face = RawFace::parse(&bytes, 0).ok();
        let compact = cff::Table::parse(face.and_then(|face| table(face, b"CFF ")).unwrap_or(&bytes));
        let mut program = match (descendant, face, compact) {
            (None, _, Some(compact)) => Self::of_compact_codes(&compact, work)?,
            (None, Some(face), None) if maps(face).all(|map| map.is_unicode()) => Self::default(),
            (None, Some(face), None) => Self::of_face(face, work)?.by_codes(face),
            (None, None, None) => Self::of_encoding(type_1_encoding(&bytes).collect()),
            (Some(_), _, Some(compact)) => Self::of_compact_glyphs(&compact, work)?,
            (Some(descendant), Some(face), None) => {
                Self::of_face(face, work)?.renumbered(descendant, work)?
            }
            (Some(_), None, None) => Self::default(),
        };
        program.symbols = face.and_then(symbols_of);
        room.spend(size_of_val(&program.characters[..]) + program.named.len() * NAME_COST)?;
        Ok(program)
    }

    pub fn text(&self, number: u32) -> Option<String> {
        match self.characters.get(number as usize) {
            Some('\0') | None => self.named.get(&number.try_into().ok()?)?.clone(),
            Some(character) => Some(character.to_string()),
        }
    }

    /// Whether the font's own encoding has a glyph at `code`, so that no other encoding applies.
    pub fn encodes(&self, code: u8) -> bool {
        self.named.contains_key(&code.into())
    }

    pub fn inferred(&self, code: u8) -> Option<String> {
        self.inferred.get(&code).map(char::to_string)
    }

    fn of_encoding(glyphs: BTreeMap<u8, String>) -> Self {
        let named = glyphs.iter().map(|(code, name)| (u16::from(*code), names::text(name))).collect();
        Self { named, inferred: numbered::characters(&glyphs, false), ..Self::default() }
    }

    fn of_compact_codes(font: &cff::Table<'_>, work: &mut Limit) -> Outcome<Self> {
        work.spend(usize::from(font.number_of_glyphs()) * NAME_COST)?;
        let entry = |code: u8| {
            let glyph = font.glyph_index(code).filter(|glyph| glyph.0 != 0)?;
            Some((code, font.glyph_name(glyph).filter(|name| name.len() <= MAX_GLYPH_TEXT)?.into()))
        };
        Ok(Self::of_encoding((0..=u8::MAX).filter_map(entry).collect()))
    }

    fn of_compact_glyphs(font: &cff::Table<'_>, work: &mut Limit) -> Outcome<Self> {
        let mut program = Self::default();
        program.add_names(font.number_of_glyphs().into(), |glyph| font.glyph_name(glyph), work)?;
        Ok(program)
    }

    fn of_face(face: RawFace<'_>, work: &mut Limit) -> Outcome<Self> {
        let mut program = Self::default();
        // A font may list any ranges, so its own list of characters could take for ever.
        if let Some(map) = maps(face).filter(cmap::Subtable::is_unicode).max_by_key(has_all_planes) {
            let planes = if has_all_planes(&map) { 3 } else { 1 };
            work.spend(planes * CMAP_COST)?;
            let characters = (' '..).take_while(|character| (*character as usize) >> 16 < planes);
            program.add_characters(&map, characters.filter(|character| !RADICALS.contains(character)));
        } else if let Some(map) = maps(face).find(|map| map.platform_id == PlatformId::Windows) {
            program.add_characters(&map, SYMBOL_CODES);
        }
        if let Some(names) = table(face, b"post").and_then(post::Table::parse) {
            program.add_names(names.names().count(), |glyph| names.glyph_name(glyph), work)?;
        }
        program.add_blanks(face);
        Ok(program)
    }

    fn add_characters(&mut self, map: &cmap::Subtable<'_>, characters: impl Iterator<Item = char>) {
        for character in characters {
            let Some(GlyphId(glyph @ 1..)) = map.glyph_index(character.into()) else { continue };
            let glyph = usize::from(glyph);
            self.characters.resize(self.characters.len().max(glyph + 1), '\0');
            if self.characters[glyph] == '\0' {
                self.characters[glyph] = character;
            }
        }
    }

    /// A glyph without a name or an outline is a space of some kind.
    fn add_blanks(&mut self, face: RawFace<'_>) {
        let Some(outlines) = outlines(face) else { return };
        let count = outlines.len().saturating_sub(1).min(MAX_BLANK);
        self.characters.resize(self.characters.len().max(count.into()), '\0');
        for (glyph, character) in (0..count).zip(&mut self.characters) {
            if *character == '\0'
                && !self.named.contains_key(&glyph)
                && outlines.glyph_range(GlyphId(glyph)).is_none()
            {
                *character = ' ';
            }
        }
    }

    /// The font has `count` names of its own.
    fn add_names<'a>(
        &mut self,
        count: usize,
        name: impl Fn(GlyphId) -> Option<&'a str>,
        work: &mut Limit,
    ) -> Outcome<()> {
        let last = u16::try_from(MAX_NAME_STEPS / count.max(1)).unwrap_or(u16::MAX);
        for (glyph, name) in (1..=last).map_while(|glyph| Some((glyph, name(GlyphId(glyph))?))) {
            work.spend(NAME_COST + count / 16)?;
            if self.characters.get(usize::from(glyph)).is_none_or(|character| *character == '\0') {
                self.named.extend(names::text(name).map(|text| (glyph, Some(text))));
            }
        }
        Ok(())
    }

    /// A simple font reaches its glyphs through a table for symbols, or one for the Macintosh.
    fn by_codes(self, face: RawFace<'_>) -> Self {
        let own: Vec<_> = maps(face).filter(|map| !map.is_unicode()).collect();
        let entry = |code: u8| {
            let codes = [0xF000 + u32::from(code), code.into()];
            let glyph = own.iter().find_map(|map| codes.iter().find_map(|code| map.glyph_index(*code)))?;
            let text = self.text(glyph.0.into()).filter(|text| !text.contains(super::is_private))?;
            Some((code.into(), Some(text)))
        };
        Self { named: (0..=u8::MAX).filter_map(entry).collect(), ..Self::default() }
    }

    /// The file may number the glyphs in another way than the font does.
    fn renumbered(self, descendant: &Dict<'_>, work: &mut Limit) -> Outcome<Self> {
        let Some(numbers) = descendant.get::<Stream<'_>>("CIDToGIDMap") else { return Ok(self) };
        let numbers = streams::decode(&numbers, limits::PDF_FONTS, work)?.bytes;
        let mut program = Self::default();
        for (number, glyph) in (0..=u16::MAX).zip(numbers.as_chunks().0) {
            let glyph = u16::from_be_bytes(*glyph);
            program.characters.push(self.characters.get(usize::from(glyph)).copied().unwrap_or('\0'));
            program.named.extend(self.named.get(&glyph).map(|text| (number, text.clone())));
        }
        Ok(program)
    }
}

pub fn stream_of<'a>(font: &Dict<'a>) -> Option<Stream<'a>> {
    let descriptor = font.get::<Dict<'_>>("FontDescriptor")?;
    ["FontFile", "FontFile2", "FontFile3"].iter().find_map(|key| descriptor.get(key))
}

/// The fonts in PDF files often have their tables out of order, or cut short, which the parser's own search refuses.
fn table<'a>(face: RawFace<'a>, tag: &[u8; 4]) -> Option<&'a [u8]> {
    let record = face.table_records.into_iter().find(|record| record.tag == Tag::from_bytes(tag))?;
    let rest = face.data.get(record.offset as usize..)?;
    Some(rest.get(..record.length as usize).unwrap_or(rest))
}

fn maps(face: RawFace<'_>) -> impl Iterator<Item = cmap::Subtable<'_>> {
    const MOST: usize = 8;
    table(face, b"cmap").and_then(cmap::Table::parse).into_iter().flat_map(|maps| maps.subtables).take(MOST)
}

fn outlines(face: RawFace<'_>) -> Option<loca::Table<'_>> {
    let count = maxp::Table::parse(table(face, b"maxp")?)?.number_of_glyphs;
    let format = head::Table::parse(table(face, b"head")?)?.index_to_location_format;
    loca::Table::parse(count, format, table(face, b"loca")?)
}

fn has_all_planes(map: &cmap::Subtable<'_>) -> bool {
    matches!(map.format, cmap::Format::SegmentedCoverage(_))
}

fn symbols_of(face: RawFace<'_>) -> Option<Symbols> {
    let names = name::Table::parse(table(face, b"name")?)?.names;
    let family = names.into_iter().find(|name| name.name_id == name_id::FAMILY)?;
    // The names that matter are ASCII, in one byte or in two.
    Symbols::named(&String::from_utf8_lossy(family.name).replace('\0', ""))
}

/// The entries such as `dup 12 /fi put` before the encrypted part of a Type 1 font.
fn type_1_encoding(program: &[u8]) -> impl Iterator<Item = (u8, String)> {
    const LONGEST_ENTRY: usize = 100;
    let clear = &program[..memmem::find(program, b"eexec").unwrap_or(program.len())];
    memmem::find_iter(clear, b"dup ").filter_map(|at| {
        let entry = &clear[at + "dup ".len()..clear.len().min(at + LONGEST_ENTRY)];
        let (code, name) = str::from_utf8(&entry[..memmem::find(entry, b" put")?]).ok()?.split_once('/')?;
        let code = match code.trim().strip_prefix("8#") {
            Some(octal) => u8::from_str_radix(octal, 8),
            None => code.trim().parse(),
        };
        Some((code.ok()?, name.trim().into()))
    })
}
