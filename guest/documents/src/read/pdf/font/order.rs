//! The common fonts of Windows have their glyphs in a known order. A file that numbers glyphs as the
//! whole font does can be read by that, even if the font is left out or has lost its tables.

use std::ops::RangeInclusive;

use hayro_syntax::object::{Dict, Stream};
use pdf_encoding::MACROMAN;

use super::metrics::Metrics;
use super::program;
use super::symbols::Symbols;
use super::widths::Widths;
use crate::read::flow::SymbolFont;

const ASCII_GLYPHS: RangeInclusive<u16> = 3..=97;
/// The fonts whose widths are those of a standard font.
const MEASURED: [&str; 2] = ["Arial", "TimesNewRoman"];
const OTHERS: [&str; 6] = ["CenturyGothic", "CourierNew", "Georgia", "Tahoma", "Trebuchet", "Verdana"];
/// In thousandths of the font size.
const ROUNDING: f32 = 2.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Latin,
    Wingdings,
    Wingdings2,
}

impl Order {
    pub fn of(name: &str, descendant: &Dict<'_>, widths: &Widths) -> Option<Self> {
        if descendant.get::<Stream<'_>>("CIDToGIDMap").is_some() {
            return None;
        }
        match Symbols::named(name) {
            Some(Symbols::Office(SymbolFont::Wingdings)) => return Some(Self::Wingdings),
            Some(Symbols::Office(SymbolFont::Wingdings2)) => return Some(Self::Wingdings2),
            _ => {}
        }
        let name = name.rsplit('+').next()?.replace(' ', "");
        let is_among = |families: &[&str]| families.iter().any(|family| name.starts_with(family));
        let is_known = match program::stream_of(descendant) {
            None => is_among(&MEASURED) || is_among(&OTHERS),
            // A subset may have numbered its glyphs anew, and their widths then differ.
            Some(_) => is_among(&MEASURED) && have_usual_widths(Metrics::of(&name), widths),
        };
        is_known.then_some(Self::Latin)
    }

    pub fn text(self, glyph: u32) -> Option<String> {
        let code = match (self, u8::try_from(glyph).ok()?) {
            (_, 3) => b' ',
            (Self::Latin, glyph) if ASCII_GLYPHS.contains(&glyph.into()) => glyph - 3 + b' ',
            (Self::Latin, glyph @ 98..=171) => glyph + 30,
            // Only their ticks, boxes, bullets and the most used arrows.
            (Self::Wingdings, glyph @ 56..=59) => glyph - 56 + 0xFB,
            (Self::Wingdings, 95) => b'x',
            (Self::Wingdings, glyph @ 120..=139) => {
                b"\x9E\x9Fl\xA1\xA2\xA3\xA4\xA5\xA6m\xA0\xA7n\xA8oprqwu"[usize::from(glyph - 120)]
            }
            (Self::Wingdings, 153) => b'v',
            (Self::Wingdings, glyph @ 189..=220) => glyph - 189 + 0xD7,
            (Self::Wingdings2, glyph @ 50..=55) => glyph + 29,
            (Self::Wingdings2, glyph @ 120..=133) => glyph + 30,
            _ => return None,
        };
        let character =
            if self == Self::Latin { MACROMAN.get(code) } else { char::from_u32(0xF000 + u32::from(code)) };
        character.map(String::from)
    }
}

fn have_usual_widths(metrics: Metrics, widths: &Widths) -> bool {
    let fits = |glyph: u16| {
        let width = widths.listed(glyph).filter(|width| *width > 0.0)?;
        Some((width - metrics.width(0, &Order::Latin.text(glyph.into())?)).abs() <= ROUNDING)
    };
    let fitting: Vec<_> = ASCII_GLYPHS.filter_map(fits).collect();
    fitting.len() > 1 && !fitting.contains(&false)
}
