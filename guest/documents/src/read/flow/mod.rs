//! Running text as Markdown, for every format that has paragraphs, lists and tables.

mod blocks;
mod inline;
mod numerals;

pub use self::blocks::{Blocks, BlocksState, Lines, Marker, Paragraph, Role, Sink};
pub use self::inline::{Format, Line};
pub use self::numerals::Numerals;
