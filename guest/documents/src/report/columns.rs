//! Chooses the type size, the page and the column widths that keep a table readable.
//!
//! Widths of text are estimates in hundredths of the type size, for a font as wide as Arial. All other
//! lengths are in twips.

use super::page::Room;

/// A longer word, such as a URL, may be broken.
const MAX_WORD: usize = 1400;
/// Running text is hard to read in a narrower column.
const NARROW_LINE: usize = 800;
/// A longer line claims no more width.
const MAX_LINE: usize = 3000;
const FULL_WIDTH: usize = 100;
const TWIPS_PER_POINT: usize = 20;

#[derive(Clone, Copy)]
pub struct TypeSize {
    /// Ends the ids of the styles that have this size.
    pub suffix: &'static str,
    points: usize,
    /// On each side of a cell.
    pub margin: usize,
}

pub const NORMAL: TypeSize = TypeSize { suffix: "", points: 10, margin: 100 };
const SMALL: TypeSize = TypeSize { suffix: "Small", points: 8, margin: 60 };
const TINY: TypeSize = TypeSize { suffix: "Tiny", points: 7, margin: 40 };

/// The widest things in a column.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    word: usize,
    line: usize,
    image: usize,
}

/// How the text of a column is wrapped.
#[derive(Clone, Copy)]
enum Wrap {
    EveryWord,
    /// The same, with a reserve for a font that is wider than the estimate.
    WideWords,
    ShortLines,
    LongLines,
}

pub struct Fit {
    pub size: TypeSize,
    pub width: usize,
    pub columns: Vec<usize>,
}

impl Extent {
    pub fn add(&mut self, text: &str, image: usize, is_bold: bool) {
        let weighted = |width: usize| if is_bold { width + width / 10 } else { width };
        for line in text.lines() {
            // East Asian text may break after any character.
            let words = line.split(|character| matches!(character, ' ' | '\t') || is_full_width(character));
            let word = words.map(text_width).max().unwrap_or(0).max(FULL_WIDTH);
            self.word = self.word.max(weighted(word).min(MAX_WORD));
            self.line = self.line.max(weighted(text_width(line)).min(MAX_LINE));
        }
        self.image = self.image.max(image);
    }

    fn width(self, size: TypeSize, wrap: Wrap) -> usize {
        let line = match wrap {
            Wrap::EveryWord => self.word,
            Wrap::WideWords => self.word + self.word / 4,
            Wrap::ShortLines => self.line.min(NARROW_LINE),
            Wrap::LongLines => self.line,
        };
        let text = line.max(self.word).max(FULL_WIDTH) * size.points * TWIPS_PER_POINT / FULL_WIDTH;
        text.max(self.image) + 2 * size.margin
    }
}

/// Takes the first setting that fits: smaller type comes before a turned page, and that before a longer one.
pub fn fit(extents: &[Extent], room: Room) -> Fit {
    let widths = |size, wrap| extents.iter().map(|extent| extent.width(size, wrap)).collect::<Vec<_>>();
    let needed = |size, wrap| widths(size, wrap).iter().sum::<usize>();
    let lengthened = needed(SMALL, Wrap::EveryWord).min(room.longest).max(room.narrow_margins);
    let settings = [
        (room.usual, NORMAL, Wrap::ShortLines),
        (room.usual, SMALL, Wrap::ShortLines),
        (room.turned, NORMAL, Wrap::ShortLines),
        (room.turned, SMALL, Wrap::ShortLines),
        (room.narrow_margins, SMALL, Wrap::EveryWord),
        (room.narrow_margins, TINY, Wrap::EveryWord),
        (lengthened, SMALL, Wrap::EveryWord),
    ];
    let fitting = settings.into_iter().find(|&(width, size, wrap)| needed(size, wrap) <= width);
    let (width, size, _) = fitting.unwrap_or((lengthened, TINY, Wrap::EveryWord));

    // Each column gets what its words need before any gets room for short lines, and so on.
    let mut columns = vec![0; extents.len()];
    for wrap in [Wrap::EveryWord, Wrap::WideWords, Wrap::ShortLines, Wrap::LongLines] {
        let wanted =
            widths(size, wrap).into_iter().zip(&columns).map(|(wanted, has)| wanted.saturating_sub(*has));
        let claims: Vec<_> = wanted.collect();
        let left = width - columns.iter().sum::<usize>();
        share(left.min(claims.iter().sum()), &claims, &mut columns);
    }
    share(width - columns.iter().sum::<usize>(), &columns.clone(), &mut columns);
    Fit { size, width, columns }
}

/// Adds `amount` to the columns in proportion to their claims.
fn share(amount: usize, claims: &[usize], columns: &mut [usize]) {
    let total = claims.iter().sum::<usize>().max(1);
    for (column, claim) in columns.iter_mut().zip(claims) {
        *column += amount * claim / total;
    }
}

fn text_width(text: &str) -> usize {
    let width = |character: char| match character {
        ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' | '.' | ',' | ':' | ';' | '\'' | '!' | '/' => 32,
        'r' | '-' | '(' | ')' => 38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 90,
        _ if is_full_width(character) => FULL_WIDTH,
        _ if character.is_uppercase() => 72,
        _ => 58,
    };
    text.chars().take(MAX_LINE).map(width).sum()
}

/// East Asian scripts and emoji, roughly.
fn is_full_width(character: char) -> bool {
    matches!(character, '\u{2E80}'..='\u{D7FF}' | '\u{FF00}'..='\u{FF60}' | '\u{1F000}'..)
}
