//! Recognises a document by its content, and runs its reader.

use memchr::memmem;
use rootbound_kit::unread::{self, Unread};

use super::content::Content;
use super::conversion::{Conversion, Converted, Purpose, Request};
use super::package::{MISSING, Package};
use super::problem::{Outcome, Problem};
use super::{compound, docx, epub, html, listing, mail, notebook, odf, pdf, pptx, sheets};
use crate::archive;

/// Readers accept a PDF whose header comes after this many other bytes.
const HEAD: usize = 1024;
/// A mail's headers, or the comments before a page's first tag, can be this long.
const TEXT_HEAD: usize = 32 << 10;
/// First guesses at how much of a file makes a byte of text.
const XML_PER_BYTE: usize = 12;
const JSON_PER_BYTE: usize = 1;
const LEAST_SLICE: usize = 32 << 10;

/// What a format can be asked for by.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Parts {
    Pages,
    Sheets,
    None,
}

pub fn convert(file: Content<'_>, request: Request<'_>) -> Outcome<Converted> {
    convert_named(file, "", request)
}

/// A fragment of HTML can start as any text does, and a mail can lack the usual headers. Only for those does
/// the `name` count.
pub fn convert_named(file: Content<'_>, name: &str, request: Request<'_>) -> Outcome<Converted> {
    let head = file.up_to(0, HEAD)?;
    match archive::Format::of(&head) {
        Some(archive::Format::Zip) => return convert_archive(&file, request),
        Some(_) => return list(&file, request),
        None => {}
    }
    if head.starts_with(compound::SIGNATURE) {
        let workbook = compound::workbook(&file)?;
        return run(request, Parts::Sheets, |conversion| sheets::convert_xls(&workbook, conversion));
    }
    if let Some(unread) = Unread::of_start(&head) {
        return Err(unread.into());
    }
    let text_head = file.up_to(0, TEXT_HEAD)?;
    if mail::could_be(&text_head, name) {
        return run(request, Parts::None, |conversion| mail::convert(&file.into_whole()?, conversion));
    }
    // A search takes HTML as the plain text that it is.
    let is_html = request.purpose == Purpose::Reading && html::page::could_be(&text_head, name);
    if notebook::could_be(&head) && !is_html {
        return on_growing_slices(request, JSON_PER_BYTE, |slice| {
            run(request, Parts::None, |conversion| notebook::convert(&file, slice, conversion))
        });
    }
    if memmem::find(&head, b"%PDF-").is_some() {
        let bytes = file.into_whole()?;
        return run(request, Parts::Pages, |conversion| pdf::convert(bytes, conversion));
    }
    if is_html {
        return run(request, Parts::None, |conversion| html::page::convert(file, conversion));
    }
    Err(Problem::Unknown)
}

fn list(file: &Content<'_>, request: Request<'_>) -> Outcome<Converted> {
    if request.purpose == Purpose::Searching {
        return Err(Problem::Unknown);
    }
    run(request, Parts::None, |conversion| listing::convert(file, conversion))
}

fn convert_archive(file: &Content<'_>, request: Request<'_>) -> Outcome<Converted> {
    let mut package = Package::open(file)?;
    let outcome = on_growing_slices(request, XML_PER_BYTE, |slice| {
        package.start_over(slice);
        convert_package(&mut package, request)
    });
    if matches!(outcome, Err(Problem::Unknown)) { list(file, request) } else { outcome }
}

/// Runs `reader` with the length of a slice, and with longer ones until the page fits in it.
fn on_growing_slices(
    request: Request<'_>,
    per_byte: usize,
    mut reader: impl FnMut(usize) -> Outcome<Converted>,
) -> Outcome<Converted> {
    let mut slice = Conversion::new(request).most_wanted().saturating_mul(per_byte).max(LEAST_SLICE);
    loop {
        match reader(slice) {
            Err(Problem::SliceTooShort) => slice = slice.saturating_mul(4),
            outcome => return outcome,
        }
    }
}

fn convert_package(package: &mut Package<'_>, request: Request<'_>) -> Outcome<Converted> {
    if package.has("_rels/.rels") {
        package.require_readable()?;
        if let Some(main) = package.relationships("")?.first("officeDocument") {
            return convert_office(package, main, request);
        }
    }
    if package.has("META-INF/container.xml") && !package.has("content.xml") {
        package.require_readable()?;
        return run(request, Parts::None, |conversion| epub::convert(package, conversion));
    }
    if odf::could_be(package) {
        package.require_readable()?;
        return match odf::Kind::of(package)? {
            odf::Kind::Text => run(request, Parts::None, |conversion| odf::convert_text(package, conversion)),
            odf::Kind::Slides => {
                run(request, Parts::Pages, |conversion| odf::convert_slides(package, conversion))
            }
            odf::Kind::Sheets => {
                run(request, Parts::Sheets, |conversion| sheets::convert_ods(package, conversion))
            }
        };
    }
    Err(Problem::Unknown)
}

fn convert_office(package: &mut Package<'_>, main: &str, request: Request<'_>) -> Outcome<Converted> {
    if !package.has(main) {
        return Err(MISSING);
    }
    if main.ends_with(".bin") {
        return Err(unread::XLSB.into());
    }
    match &*package.root_name(main)? {
        "document" => run(request, Parts::None, |conversion| docx::convert(package, main, conversion)),
        "workbook" => {
            run(request, Parts::Sheets, |conversion| sheets::convert_xlsx(package, main, conversion))
        }
        "presentation" => run(request, Parts::Pages, |conversion| pptx::convert(package, main, conversion)),
        _ => Err(Problem::Unknown),
    }
}

fn run(
    request: Request<'_>,
    parts: Parts,
    reader: impl FnOnce(&mut Conversion<'_>) -> Outcome<()>,
) -> Outcome<Converted> {
    check_selection(request, parts)?;
    let mut conversion = Conversion::new(request);
    let is_complete = match reader(&mut conversion) {
        Ok(()) => true,
        Err(Problem::PageFull) => false,
        Err(problem) => return Err(problem),
    };
    let Conversion { mut output, findings, .. } = conversion;
    let headings = output.take_headings();
    let text = if is_complete { output.finish()? } else { output.into_string() };
    Ok(Converted { text, is_complete, headings, findings })
}

fn check_selection(request: Request<'_>, parts: Parts) -> Outcome<()> {
    let instead = match parts {
        Parts::Pages => "Use `pages`.",
        Parts::Sheets => "Use `sheet`.",
        Parts::None => "Read it from its start, or search it by grep with `documents`.",
    };
    if request.selection.has_pages() && parts != Parts::Pages {
        return Err(Problem::NoSuchPart(format!("stores no pages or slides. {instead}")));
    }
    if request.selection.sheet.is_some() && parts != Parts::Sheets {
        return Err(Problem::NoSuchPart(format!("has no sheets. {instead}")));
    }
    Ok(())
}
