//! Fonts with codes of one byte, which a table or the names of glyphs explain.

use std::collections::BTreeMap;

use hayro_cmap::CMap;
use hayro_syntax::object::{Array, Dict, Name, Object};
use pdf_encoding::{ForwardMap, MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};

use super::symbols::{self, Symbols};
use super::{MAX_GLYPH_TEXT, look_up, names, numbered, program};
use crate::read::flow::SymbolFont;
use crate::read::limits::Limit;
use crate::read::problem::Outcome;

pub struct Simple {
    /// None if the codes follow no table.
    table: Option<&'static ForwardMap>,
    /// Whether the file names the table. Otherwise the font's own encoding comes first.
    is_stated: bool,
    differences: BTreeMap<u8, Option<String>>,
    inferred: BTreeMap<u8, char>,
}

impl Simple {
    pub fn standard() -> Self {
        Self {
            table: Some(&STANDARD),
            is_stated: false,
            differences: BTreeMap::new(),
            inferred: BTreeMap::new(),
        }
    }

    pub fn load(
        dict: &Dict<'_>,
        symbols: Option<Symbols>,
        to_unicode: Option<&CMap>,
        room: &mut Limit,
    ) -> Outcome<Self> {
        let encoding = dict.get::<Dict<'_>>("Encoding").unwrap_or_default();
        let base = dict.get::<Name<'_>>("Encoding").or_else(|| encoding.get("BaseEncoding"));
        let stated = match base.as_ref().map(Name::as_str) {
            Some("WinAnsiEncoding") => Some(&WINANSI),
            Some("MacRomanEncoding") => Some(&MACROMAN),
            Some("MacExpertEncoding") => Some(&MACEXPERT),
            _ => None,
        };
        let is = |kind: &str| dict.get::<Name<'_>>("Subtype").is_some_and(|subtype| subtype.as_str() == kind);
        let is_embedded = program::stream_of(dict).is_some();
        // An embedded font of symbols is reached through the names in a stated table, except by Windows' codes.
        let is_by_name =
            is_embedded && stated.is_some_and(|table| !is("TrueType") || std::ptr::eq(table, &MACROMAN));
        let table = match symbols.filter(|_| !is_by_name) {
            Some(Symbols::Office(SymbolFont::Symbol)) => &SYMBOL,
            Some(Symbols::Dingbats) => &ZDINGBAT,
            Some(Symbols::Office(_)) => &WINANSI,
            _ => stated.unwrap_or(if is_embedded && is("TrueType") { &WINANSI } else { &STANDARD }),
        };

        let listed = encoding.get::<Array<'_>>("Differences").unwrap_or_default();
        room.spend(listed.data().len())?;
        let mut listed: BTreeMap<_, _> = listed_names(&listed).collect();
        room.spend(listed.len() * 16)?;
        let text = |code: u8, name: &str| match symbols {
            Some(Symbols::Dingbats) if name != "space" => {
                symbols::dingbat(name).or_else(|| ZDINGBAT.get(code)).map(String::from)
            }
            _ => names::text(name),
        };
        let differences: BTreeMap<_, _> =
            listed.iter().map(|(code, name)| (*code, text(*code, name))).collect();
        listed.retain(|code, _| differences[code].is_none());
        Ok(Self {
            table: Some(table).filter(|table| to_unicode.is_none_or(|map| agree(map, table))),
            is_stated: stated.is_some() || (symbols.is_some() && is("TrueType")),
            differences,
            inferred: numbered::characters(&listed, is("Type3")),
        })
    }

    pub fn named(&self, code: u8) -> Option<String> {
        self.differences.get(&code)?.clone()
    }

    /// What the file says of `code`.
    pub fn stated(&self, code: u8) -> Option<String> {
        self.named(code).or_else(|| self.by_table(code).filter(|_| self.is_stated))
    }

    /// Whether the file puts another glyph at `code` than a table or the font itself has there.
    pub fn replaces(&self, code: u8) -> bool {
        self.differences.contains_key(&code)
    }

    pub fn by_table(&self, code: u8) -> Option<String> {
        let table = self.table.filter(|_| !self.replaces(code))?;
        // The codes that Windows' table does not use show a bullet.
        let is_bullet = self.is_stated
            && std::ptr::eq(table, &WINANSI)
            && matches!(code, 127 | 129 | 141 | 143 | 144 | 157);
        if is_bullet { Some('•') } else { table.get(code) }.map(String::from)
    }

    pub fn inferred(&self, code: u8) -> Option<String> {
        self.inferred.get(&code).map(char::to_string)
    }
}

/// A subset may number its glyphs as they come. A table would then give wrong letters for those that `map` lacks.
fn agree(map: &CMap, table: &ForwardMap) -> bool {
    let vote = |code: u8| {
        let mapped = look_up(map, code.into())?.chars().next().filter(|mapped| mapped.is_alphanumeric())?;
        Some(if table.get(code) == Some(mapped) { 1 } else { -1 })
    };
    (b'!'..=b'~').filter_map(vote).sum::<i32>() >= 0
}

/// A `Differences` array: a code, then the names of the glyphs from that code on.
fn listed_names(listed: &Array<'_>) -> impl Iterator<Item = (u8, String)> {
    let mut next_code = None::<u8>;
    listed.iter().filter_map(move |item| {
        let Object::Name(name) = item else {
            next_code = item.into_u8();
            return None;
        };
        let code = next_code?;
        next_code = code.checked_add(1);
        Some((code, if name.len() <= MAX_GLYPH_TEXT { name.as_str().into() } else { String::new() }))
    })
}
