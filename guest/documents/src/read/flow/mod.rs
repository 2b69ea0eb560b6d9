//! Running text as Markdown, for every format that has paragraphs, lists and tables.

mod blocks;
mod equations;
mod inline;
mod numerals;
mod symbols;

pub use self::blocks::{Blocks, BlocksState, Lines, Marker, Paragraph, Role, Sink};
pub use self::equations::equation;
pub use self::inline::{Format, Line, placeholder};
pub use self::numerals::Numerals;
pub use self::symbols::SymbolFont;
