//! ODT as Markdown: the body with each note after its paragraph, then page headers and footers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::lists::List;
use super::numbering::{Numbering, NumberingState};
use super::styles::Styles;
use super::tables::{Row, declared_columns};
use super::walk::{Scope, Walker, is_plain_wrapper};
use super::{CONTENT, STYLES};
use crate::read::conversion::Conversion;
use crate::read::flow::{Blocks, BlocksState, Sink};
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Place, Xml};

#[derive(Deserialize, Serialize)]
struct State {
    /// It is that of a block, of a table's row or of an item in `list`.
    place: Place,
    blocks: BlocksState,
    comments: u32,
    numbering: NumberingState,
    list: Option<List>,
}

/// Writes the outermost blocks, rows and items one by one, with a bookmark before each.
struct Body<'a, 'p, 'c> {
    walker: Walker<'a, 'p>,
    blocks: Blocks<'a, 'c>,
    /// The columns of a table whose first row is still to come.
    columns: Option<usize>,
}

pub fn convert(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    add_body(package, conversion)?;
    if package.has(STYLES) { add_headers_and_footers(package, conversion) } else { Ok(()) }
}

fn add_body(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let state: Option<State> = conversion.resumed()?;
    let styles = Styles::of_content(package)?;
    let source = package.read_from(CONTENT, state.as_ref().map(|state| state.place))?;
    let (mut xml, root) = source.open()?;
    let mut body = Body {
        walker: Walker::new(package, &styles, conversion.purpose()),
        blocks: Blocks::new(conversion, state.as_ref().map(|state| state.blocks).unwrap_or_default()),
        columns: None,
    };
    if let Some(state) = state {
        body.walker.comments = state.comments;
        body.walker.numbering = Numbering::resumed(state.numbering);
        if let Some(list) = state.list {
            body.items(&mut xml, &state.place.parent(), list)?;
        }
    }
    while let Some(element) = xml.descendant(&root)? {
        body.add(&mut xml, &element)?;
    }
    body.blocks.finish()
}

impl Body<'_, '_, '_> {
    /// What is left unread of `element` is what the next calls get.
    fn add(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<()> {
        match element.name() {
            _ if is_plain_wrapper(element) => {}
            "table" => self.columns = Some(0),
            "table-column" => self.columns = self.columns.map(|before| declared_columns(before, element)),
            "table-row" => self.row(xml, element)?,
            "list" => {
                self.columns = None;
                self.bookmark(element, None)?;
                let list = self.walker.start_list(element)?;
                self.items(xml, element, list)?;
            }
            name => {
                if matches!(name, "p" | "h") {
                    self.columns = None;
                }
                self.bookmark(element, None)?;
                self.walker.block(xml, element, Scope::default(), &mut self.blocks)?;
                xml.skip(element)?;
            }
        }
        Ok(())
    }

    fn items(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>, mut list: List) -> Outcome<()> {
        let level = list.outermost();
        while let Some(item) = xml.child(parent)? {
            self.bookmark(&item, Some(&list))?;
            self.walker.item(xml, &item, &mut list, level, Scope::default(), &mut self.blocks)?;
        }
        self.walker.end_list(list)
    }

    fn row(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<()> {
        self.bookmark(element, None)?;
        let Row { cells, count } = self.walker.row(xml, element, Scope::default())?;
        for _ in 0..count {
            match self.columns.take() {
                Some(columns) => {
                    let mut header = cells.clone();
                    header.resize(columns.max(cells.len()), String::new());
                    self.blocks.table(&[header])?;
                }
                None => self.blocks.conversion.output.row(&cells)?,
            }
        }
        Ok(())
    }

    fn bookmark(&mut self, element: &Element<'_>, list: Option<&List>) -> Outcome<()> {
        if self.columns.is_some() {
            return Ok(());
        }
        self.blocks.bookmark(|blocks| State {
            place: element.place(),
            blocks,
            comments: self.walker.comments,
            numbering: self.walker.numbering.state(),
            list: list.cloned(),
        })
    }
}

fn add_headers_and_footers(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let source = package.read_from(STYLES, None)?;
    let styles = Styles::of_master_pages(&source)?;
    let mut walker = Walker::new(package, &styles, conversion.purpose());
    let mut seen = BTreeSet::new();
    let (mut xml, root) = source.open()?;
    while let Some(page) = xml.descendant(&root)? {
        while page.name() == "master-page"
            && let Some(element) = xml.child(&page)?
        {
            // There are also `header-left` and `header-first`.
            let Some(kind @ ("header" | "footer")) = element.name().split('-').next() else { continue };
            if !element.flag("display", true) {
                continue;
            }
            let text = walker.flattened(&mut xml, &element, Scope::default())?;
            // A page number alone says nothing.
            if text.contains(char::is_alphabetic) && seen.insert(text.clone()) {
                conversion.output.block(&format!("<!-- Page {kind} -->\n{text}"))?;
            }
        }
    }
    Ok(())
}
