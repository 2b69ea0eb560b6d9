//! Workbooks as Markdown: for each sheet a heading, a table, and then its comments and text boxes.
//!
//! A format's reader is a [`model::Workbook`]. All that they show is set by `book` and `table`. Spreadsheet
//! libraries load whole sheets, and so could not go on from a bookmark.

mod book;
pub mod cells;
mod format;
mod literals;
mod model;
mod numbers;
mod ods;
mod range;
mod scan;
mod starts;
mod style;
mod table;
#[cfg(test)]
mod tests;
mod xls;
mod xlsx;

pub use self::format::{Clock, Format};
pub use self::model::column_letters;
pub use self::numbers::{Epoch, show_written};
pub use self::xlsx::strings::{rich_text, unescape};
use super::content::Content;
use super::conversion::Conversion;
use super::package::Package;
use super::problem::Outcome;

pub fn convert_xlsx(package: &mut Package<'_>, main: &str, conversion: &mut Conversion<'_>) -> Outcome<()> {
    book::convert(xlsx::Xlsx::new(package, main)?, conversion)
}

pub fn convert_xls(stream: &Content<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    book::convert(xls::Xls::new(stream)?, conversion)
}

pub fn convert_ods(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    book::convert(ods::Ods::new(package), conversion)
}
