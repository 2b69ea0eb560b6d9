//! Takes a report's [`Design`] from a Word file.
//!
//! No part of the template is carried over. Its styles, lists, theme, settings, headers and footers are read, and
//! what `allowed.txt` lists of them is written anew. The only bytes that are kept as they are belong to images.

mod copy;
mod drawings;
mod fields;
mod grammar;
mod runs;
mod section;
mod styles;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use rootbound_kit::{Code, Error, Result, excerpt};

use self::copy::{Copier, PartCopy};
use self::grammar::{Grammar, Name, local};
use super::design::{Design, Edge, MarginText};
use super::front::Front;
use super::images::Images;
use super::lists::Numbering;
use super::sources::{OTHER_MOUNT, Refusal, Sources};
use crate::read::content::Content;
use crate::read::limits;
use crate::read::package::{MISSING, Package};
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::Xml;

pub fn load(sources: Sources<'_>, path: &str, front: &Front<'_>, images: &mut Images<'_>) -> Result<Design> {
    let bytes = sources.read(path, limits::FILE).map_err(|refusal| not_read(path, refusal))?;
    read(bytes, front, images).map_err(|problem| not_usable(path, &problem))
}

fn not_read(path: &str, refusal: Refusal) -> Error {
    let advice = if refusal == OTHER_MOUNT { " First put it beside the report with copy_file." } else { "" };
    Error::new(
        refusal.code,
        format!("the template {} cannot be used: {}.{advice}", excerpt(path), refusal.reason),
    )
}

fn not_usable(path: &str, problem: &Problem) -> Error {
    if *problem == Problem::Unknown {
        let advice = "Ask for a copy that is saved as DOCX, without a password.";
        let message =
            format!("the template {} is not a DOCX, DOTX, DOCM or DOTM file. {advice}", excerpt(path));
        return Error::new(Code::NOT_TEXT, message);
    }
    let error = problem.about(path);
    Error::new(error.code, format!("the template {}", error.message))
}

fn read(bytes: Vec<u8>, front: &Front<'_>, images: &mut Images<'_>) -> Outcome<Design> {
    if !bytes.starts_with(b"PK") {
        return Err(Problem::Unknown);
    }
    let file = Content::Held(bytes);
    let mut package = Package::open(&file)?;
    package.require_readable()?;
    let main = package.relationships("")?.first("officeDocument").ok_or(Problem::Unknown)?.to_owned();
    if package.root_name(&main)? != "document" {
        return Err(Problem::Unknown);
    }
    let mut copier = Copier {
        package,
        images,
        front,
        grammar: &Grammar::new(),
        style_ids: BTreeMap::new(),
        image_parts: BTreeMap::new(),
        numbering: Numbering::default(),
        drawings: 0,
        numbers_pages: false,
        left_out: BTreeSet::new(),
        part: PartCopy::default(),
    };
    copier.design(&main)
}

impl Copier<'_, '_> {
    fn design(&mut self, main: &str) -> Outcome<Design> {
        let related = self.package.relationships(main)?;
        let mut design = Design::default();
        self.left_out.extend(related.first("vbaProject").map(|_| "macros"));
        // The styles come first, since the other parts name them.
        if let Some(source) = self.source(related.first("styles"))? {
            design.styles = self.styles(&source)?;
        }
        if let Some(source) = self.source(related.first("numbering"))? {
            self.lists(&source)?;
        }
        if let Some(source) = self.source(related.first("theme"))? {
            design.theme = self.theme(&source)?;
        }
        if let Some(source) = self.source(related.first("settings"))? {
            self.settings(&source, &mut design)?;
        }
        let document = self.package.read(main)?;
        let section = self.last_section(&document)?;
        drop(document);
        for ((edge, pages), id) in section.references {
            design.margin_texts.push(self.margin_text(related.target(&id).ok_or(MISSING)?, edge, pages)?);
        }
        design.page = section.page;
        design.numbering = take(&mut self.numbering);
        design.numbers_pages = self.numbers_pages;
        let left_out: Vec<_> = self.left_out.iter().copied().collect();
        design.remark =
            (!left_out.is_empty()).then(|| format!("Left out of the template: {}.", left_out.join("; ")));
        Ok(design)
    }

    /// The text of a part that a document need not have.
    fn source(&mut self, part: Option<&str>) -> Outcome<Option<String>> {
        part.filter(|part| self.package.has(part)).map(|part| self.package.read_definitions(part)).transpose()
    }

    fn lists(&mut self, source: &str) -> Outcome<()> {
        self.numbering.schemes = self.all(source, "w:abstractNum")?;
        self.numbering.lists = self.all(source, "w:num")?;
        Ok(())
    }

    /// Copies each child of the root that is a `name`.
    fn all(&mut self, source: &str, name: Name) -> Outcome<String> {
        let (mut xml, root) = Xml::open(source)?;
        while let Some(element) = xml.child(&root)? {
            if element.name() == local(name) {
                self.element(&mut xml, &element, name)?;
            }
        }
        Ok(self.take())
    }

    /// Its colours and fonts. A theme is not valid without both.
    fn theme(&mut self, source: &str) -> Outcome<String> {
        let (mut xml, root) = Xml::open(source)?;
        let Some(elements) = xml.child_if(&root, "themeElements")? else { return Ok(String::new()) };
        let theme = self.content_apart(&mut xml, &elements, "a:themeElements")?;
        let is_whole = theme.starts_with("<a:clrScheme") && theme.ends_with("</a:fontScheme>");
        Ok(if is_whole { theme } else { String::new() })
    }

    fn settings(&mut self, source: &str, design: &mut Design) -> Outcome<()> {
        let (mut xml, root) = Xml::open(source)?;
        design.settings = self.content_apart(&mut xml, &root, "w:settings")?;
        design.theme_languages = self.all(source, "w:themeFontLang")?;
        Ok(())
    }

    fn margin_text(&mut self, part: &str, edge: Edge, pages: &'static str) -> Outcome<MarginText> {
        let source = self.package.read_definitions(part)?;
        self.part = PartCopy { relationships: self.package.relationships(part)?, ..PartCopy::default() };
        let (mut xml, root) = Xml::open(&source)?;
        self.content(&mut xml, &root, edge.root())?;
        let PartCopy { xml, relations, .. } = take(&mut self.part);
        Ok(MarginText { edge, pages, xml, relations })
    }
}
