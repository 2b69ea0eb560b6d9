//! Fonts with many glyphs. A CMap turns their codes, of one to four bytes, into the numbers of glyphs. In
//! Adobe's collections for Chinese, Japanese and Korean, such a number also tells the character.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::iter::successors;
use std::rc::Rc;

use hayro_cmap::{CMap, CMapName, CidFamily, CodespaceRange, WritingMode, load_embedded};
use hayro_syntax::object::{self, Dict, Name, Stream};
use memchr::memmem;

use crate::read::limits::Limit;
use crate::read::pdf::streams;
use crate::read::problem::Outcome;

/// The predefined maps have at most five.
const MAX_CODE_RANGES: usize = 16;
const USUAL_CODE_LENGTH: usize = 2;
/// What a copy of a predefined map counts for, which a map of the file can ask for.
const BASE_COST: usize = 256 << 10;

/// A map that is unpacked when it is first needed, which for most fonts is never.
struct Predefined {
    name: Vec<u8>,
    map: OnceCell<Option<CMap>>,
}

/// The predefined maps by name, which fonts share.
#[derive(Default)]
pub struct Maps(BTreeMap<Vec<u8>, Rc<Predefined>>);

pub struct Composite {
    pub is_vertical: bool,
    /// Whether its CMap is missing, so that the numbers of its glyphs are not known.
    pub is_unknown: bool,
    /// Without one, a code is the number of its glyph.
    encoding: Option<Rc<Predefined>>,
    code_ranges: Vec<CodespaceRange>,
    are_codes_unicode: bool,
    /// The characters of the glyphs.
    collection: Option<Rc<Predefined>>,
}

impl Predefined {
    fn get(&self) -> Option<&CMap> {
        let unpack = || CMap::parse(load_embedded(CMapName::from_bytes(&self.name))?, load_embedded);
        self.map.get_or_init(unpack).as_ref()
    }
}

impl Maps {
    fn get(&mut self, name: CMapName<'_>) -> Option<Rc<Predefined>> {
        if matches!(name, CMapName::Custom(_) | CMapName::IdentityH | CMapName::IdentityV) {
            return None;
        }
        let new = || Rc::new(Predefined { name: name.to_bytes().into(), map: OnceCell::new() });
        Some(self.0.entry(name.to_bytes().into()).or_insert_with(new).clone())
    }
}

impl Composite {
    pub fn load(
        font: &Dict<'_>,
        descendant: &Dict<'_>,
        maps: &mut Maps,
        room: &mut Limit,
        work: &mut Limit,
    ) -> Outcome<Self> {
        let name = font.get::<Name<'_>>("Encoding");
        let name = name.as_ref().map_or("", Name::as_str);
        let encoding = match font.get::<Stream<'_>>("Encoding") {
            Some(own) => {
                Some(Rc::new(Predefined { name: Vec::new(), map: parse_map(&own, room, work)?.into() }))
            }
            None => maps.get(CMapName::from_bytes(name.as_bytes())),
        };
        let map = encoding.as_deref().and_then(Predefined::get);
        let chain = || successors(map, |map| map.base());
        let of_map =
            || chain().find_map(|map| map.metadata().character_collection.as_ref()?.family.ucs2_cmap());
        let is_identity = |name: Name<'_>| name.as_str().starts_with("Identity");
        let is_unknown = map.is_none() && !name.starts_with("Identity");
        let collection = of_map().or_else(|| collection_of(descendant)).filter(|_| !is_unknown);
        Ok(Self {
            is_unknown,
            is_vertical: name.ends_with("-V")
                || map.is_some_and(|map| map.metadata().writing_mode == Some(WritingMode::Vertical)),
            code_ranges: chain().flat_map(CMap::codespace_ranges).take(MAX_CODE_RANGES).cloned().collect(),
            are_codes_unicode: name.contains("UCS2")
                || name.contains("UTF16")
                || (collection.is_none() && font.get("ToUnicode").is_some_and(is_identity)),
            collection: collection.and_then(|name| maps.get(name)),
            encoding,
        })
    }

    pub fn code_length(&self, bytes: &[u8]) -> usize {
        let lengths = || self.code_ranges.iter().map(|range| usize::from(range.byte_len()));
        let fitting = self.code_ranges.iter().find(|range| starts_within(bytes, range));
        let length = fitting.map(|range| range.byte_len().into()).or_else(|| lengths().min());
        length.unwrap_or(USUAL_CODE_LENGTH).clamp(1, size_of::<u32>())
    }

    /// Glyph 0 is the one for a missing character.
    pub fn glyph_number(&self, code: u32, length: usize) -> u32 {
        match self.encoding.as_deref().and_then(Predefined::get) {
            Some(map) => map.lookup_cid_code(code, length as u8).unwrap_or(0),
            None => code,
        }
    }

    pub fn text(&self, code: u32, glyph_number: u32) -> Option<String> {
        if self.are_codes_unicode {
            let units = [(code >> 16) as u16, code as u16];
            return String::from_utf16(units.strip_prefix(&[0]).unwrap_or(&units)).ok();
        }
        super::look_up(self.collection.as_ref()?.get()?, glyph_number).filter(|text| text != "\u{FFFD}")
    }
}

/// Reads a map that the file holds.
pub fn parse_map(stream: &Stream<'_>, room: &mut Limit, work: &mut Limit) -> Outcome<Option<CMap>> {
    let mut source = streams::decode(stream, *room, work)?.bytes;
    room.spend(source.len())?;
    room.spend(memmem::find_iter(&source, b"usecmap").count().saturating_mul(BASE_COST))?;
    // The parser takes other first bytes for its own packed format, which is not meant for untrusted data.
    source.insert(0, b'\n');
    Ok(CMap::parse(&source, load_embedded))
}

fn collection_of(descendant: &Dict<'_>) -> Option<CMapName<'static>> {
    let info = descendant.get::<Dict<'_>>("CIDSystemInfo")?;
    let [registry, ordering] = ["Registry", "Ordering"].map(|key| info.get::<object::String<'_>>(key));
    CidFamily::from_registry_ordering(registry?.as_bytes(), ordering?.as_bytes()).ucs2_cmap()
}

/// A range bounds each byte of a code by itself.
fn starts_within(bytes: &[u8], range: &CodespaceRange) -> bool {
    let Some(code) = bytes.get(..range.byte_len().into()) else { return false };
    let bounds = range.low().to_le_bytes().into_iter().zip(range.high().to_le_bytes());
    code.iter().rev().zip(bounds).all(|(byte, (low, high))| (low..=high).contains(byte))
}
