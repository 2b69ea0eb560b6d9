//! XLSX as Markdown: a heading and a table for each sheet.

mod numbers;
mod sheet;
mod strings;
#[cfg(test)]
mod tests;

use self::numbers::Formats;
use self::strings::Strings;
use super::limits;
use super::markdown::Markdown;
use super::package::{MISSING, Package};
use super::problem::Outcome;
use super::xml::{Element, Xml};

pub fn convert(
    package: &mut Package<'_>,
    main: &str,
    xml: &mut Xml<'_>,
    root: &Element<'_>,
) -> Outcome<String> {
    let parts = package.relationships(main)?;
    let mut read = |kind| parts.first(kind).map(|part| package.read(part)).transpose();
    let strings =
        read("sharedStrings")?.map(|source| Strings::parse(&source)).transpose()?.unwrap_or_default();
    let mut formats = read("styles")?.map(|source| Formats::parse(&source)).transpose()?.unwrap_or_default();

    let (mut output, mut sheets) = (Markdown::default(), limits::SHEETS);
    while let Some(element) = xml.descendant(root)? {
        match element.name() {
            "workbookPr" => formats.from_1904 |= element.flag("date1904", false),
            "sheet" => {
                sheets.spend(1)?;
                let is_hidden = element.attribute("state").is_some_and(|state| state != "visible");
                let name = element.attribute("name").unwrap_or_default();
                output.heading(2, &format!("{name}{}", if is_hidden { " (hidden)" } else { "" }))?;
                let part = element.attribute("id").and_then(|id| parts.target(&id)).ok_or(MISSING)?;
                let cells = sheet::Cells::parse(&package.read(part)?, &strings, &formats)?;
                cells.write(&mut output)?;
            }
            _ => {}
        }
    }
    output.finish()
}
