//! Fonts with codes of one byte, which a table or the names of glyphs explain.

use std::collections::BTreeMap;

use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use pdf_encoding::{ForwardMap, MACEXPERT, MACROMAN, STANDARD, SYMBOL, WINANSI, ZDINGBAT};

use super::MAX_GLYPH_TEXT;
use crate::read::limits::{self, Limit};
use crate::read::pdf::streams;
use crate::read::problem::Outcome;

pub struct Simple {
    table: &'static ForwardMap,
    differences: BTreeMap<u8, Option<String>>,
}

impl Simple {
    pub fn standard() -> Self {
        Self { table: &STANDARD, differences: BTreeMap::new() }
    }

    pub fn load(dict: &Dict<'_>, name: &str, room: &mut Limit, work: &mut Limit) -> Outcome<Self> {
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
        if let Some(program) = program.filter(|_| base.is_none() && !dict.contains_key("ToUnicode")) {
            differences.extend(built_in_encoding(&streams::decode(&program, limits::PDF_FONTS, work)?.bytes));
        }
        if let Some(listed) = encoding.get::<Array<'_>>("Differences") {
            room.spend(listed.data().len())?;
            differences.extend(listed_encoding(&listed));
        }
        room.spend(differences.len() * 8)?;
        Ok(Self { table, differences })
    }

    pub fn text(&self, code: u8) -> Option<String> {
        match self.differences.get(&code) {
            Some(replaced) => replaced.clone(),
            None => self.table.get(code).map(String::from),
        }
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
