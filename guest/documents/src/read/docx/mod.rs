//! DOCX as Markdown: the body, then notes and comments, then page headers and footers.

mod numbering;
mod styles;
#[cfg(test)]
mod tests;
mod walk;

use std::collections::BTreeSet;

use self::numbering::Numbering;
use self::styles::Styles;
use self::walk::Walker;
use super::conversion::Conversion;
use super::flow::{Blocks, BlocksState};
use super::markdown::Markdown;
use super::package::Package;
use super::problem::{Outcome, Problem};
use super::xml::Xml;

pub fn convert(package: &mut Package<'_>, main: &str, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let parts = package.relationships(main)?;
    let mut definitions = |kind| parts.first(kind).map(|part| package.read_definitions(part)).transpose();
    let styles = definitions("styles")?.map(|source| Styles::parse(&source)).transpose()?;
    let numbering = definitions("numbering")?.map(|source| Numbering::parse(&source)).transpose()?;
    let mut walker =
        Walker::new(conversion.purpose(), styles.unwrap_or_default(), numbering.unwrap_or_default());

    let source = package.read_from(main, None)?;
    let (mut xml, root) = source.open()?;
    walker.links = package.relationships(main)?;
    let mut body = Blocks::new(conversion, BlocksState::default());
    walker.blocks(&mut xml, &root, &mut body)?;
    body.finish()?;
    if walker.only_saw_images() {
        return Err(Problem::Scanned);
    }

    for part in ["footnotes", "endnotes", "comments"].into_iter().filter_map(|kind| parts.first(kind)) {
        walker.links = package.relationships(part)?;
        add_notes(&mut walker, &package.read(part)?, &mut conversion.output)?;
    }
    let mut seen = BTreeSet::new();
    for kind in ["header", "footer"] {
        for part in parts.all(kind).collect::<BTreeSet<_>>() {
            walker.links = package.relationships(part)?;
            let source = package.read(part)?;
            let (mut xml, root) = Xml::open(&source)?;
            let text = walker.flattened(&mut xml, &root)?;
            // A page number alone says nothing.
            if text.contains(char::is_alphabetic) && seen.insert(text.clone()) {
                conversion.output.block(&format!("<!-- Page {kind} -->\n{text}"))?;
            }
        }
    }
    Ok(())
}

fn add_notes(walker: &mut Walker, source: &str, output: &mut Markdown) -> Outcome<()> {
    let (mut xml, root) = Xml::open(source)?;
    while let Some(note) = xml.child(&root)? {
        let text = walker.flattened(&mut xml, &note)?;
        if !text.is_empty() {
            let author = note.attribute("author").map(|author| format!("{author}: ")).unwrap_or_default();
            output.block(&format!("{}: {author}{text}", walk::note_label(&note)))?;
        }
    }
    Ok(())
}
