//! PDF as Markdown. A PDF stores glyphs at positions, so words, lines and blocks are inferred.

mod blocks;
mod content;
mod font;
mod lines;
mod state;
mod streams;
#[cfg(test)]
mod tests;

use hayro_syntax::{LoadPdfError, Pdf};
use memchr::memmem;

use self::content::{Interpreter, PageText};
use super::conversion::Conversion;
use super::problem::{Outcome, Problem};

/// How many page numbers a remark lists.
const MAX_LISTED: usize = 10;

pub fn convert(bytes: Vec<u8>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    streams::check_index(&bytes)?;
    let is_cut_short = memmem::rfind(&bytes[bytes.len().saturating_sub(2048)..], b"%%EOF").is_none();
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Problem::Encrypted,
        LoadPdfError::Invalid => Problem::Damaged("its pages cannot be found"),
    })?;
    let mut interpreter = Interpreter::new();
    let pages = pdf.pages().iter().map(|page| interpreter.read(page)).collect::<Outcome<Vec<_>>>()?;

    if !pages.iter().any(PageText::has_text) {
        if is_cut_short || pages.is_empty() || pages.iter().any(|page| page.is_damaged) {
            return Err(Problem::Damaged("its pages cannot be read"));
        } else if pages.iter().any(|page| page.has_unmapped) {
            return Err(Problem::Unmapped);
        } else if pages.iter().any(|page| page.has_image) {
            return Err(Problem::Scanned);
        }
    }
    let remarks = [
        is_cut_short.then(|| "The file is damaged: its end is missing, so pages may be missing too.".into()),
        remark(&pages, "Damaged, so text may be missing", |page| page.is_damaged),
        remark(&pages, "Scanned, with no text", |page| page.has_image && page.lines.is_empty()),
        remark(&pages, "Characters that a font does not name are shown as \u{FFFD}", |page| {
            page.has_unmapped
        }),
        remark(&pages, "No text", |page| page.lines.is_empty() && !page.has_image && !page.is_damaged),
    ];
    remarks.into_iter().flatten().for_each(|remark| conversion.remark(remark));
    conversion.output.push(blocks::write(&pages)?.trim_end())
}

fn remark(pages: &[PageText], what: &str, applies: fn(&PageText) -> bool) -> Option<String> {
    let mut numbers = (1_usize..).zip(pages).filter(|(_, page)| applies(page)).map(|(number, _)| number);
    let listed: Vec<_> = numbers.by_ref().take(MAX_LISTED).map(|number| number.to_string()).collect();
    let more = match numbers.count() {
        0 => String::new(),
        count => format!(" and {count} more"),
    };
    (!listed.is_empty()).then(|| format!("{what}: page {}{more}.", listed.join(", ")))
}
