//! Running text as Markdown, for every format that has paragraphs, lists and tables.

mod blocks;
mod counting;
mod equations;
mod inline;
mod numerals;
mod phrase;
mod symbols;

pub use self::blocks::{Blocks, BlocksState, Lines, Marker, Paragraph, Role, Sink};
pub use self::equations::equation;
pub use self::inline::{Format, Line, placeholder};
pub use self::numerals::Numerals;
pub use self::phrase::{Look, Phrase, image_mark};
pub use self::symbols::SymbolFont;
